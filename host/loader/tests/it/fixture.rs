//! Builds the fixture packs, and lays out copies of them.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use playset_abi::code::{create, message};
use playset_abi::{Answer, Message, RVec};
use playset_loader::{Expected, Library, LoadError, Loader, Options};
use tempfile::TempDir;

pub const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/loader");

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("fixtures");
    let cargo = |args: &str| {
        let output = Command::new(env!("CARGO"))
            .args(args.split(' '))
            .current_dir(SOURCES)
            .env("CARGO_TARGET_DIR", &target)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    cargo("build --workspace --lib --examples");
    // A flag for the last crate alone, where a profile would build every dependency again.
    cargo("rustc --package by_hand --example aborts --features aborts -- -C panic=abort");
    target.join("debug")
});

/// A fixture library, with a trailer that no other call gives: the tests share a process, and so its images.
pub fn build(name: &str) -> Vec<u8> {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    let file = format!("{DLL_PREFIX}{name}{DLL_SUFFIX}");
    let mut bytes =
        fs::read(BUILT.join("examples").join(&file)).or_else(|_| fs::read(BUILT.join(&file))).unwrap();
    bytes.extend(SERIAL.fetch_add(1, Ordering::Relaxed).to_le_bytes());
    bytes
}

pub fn patched(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    let at = bytes.windows(from.len()).position(|window| window == from).expect("the bytes to patch");
    bytes[at..at + from.len()].copy_from_slice(to);
    bytes
}

/// The `constructor` pack, told what to do when it is opened.
pub fn constructor(plan: &str) -> Vec<u8> {
    patched(build("constructor"), b"plan:?????", format!("plan:{plan}").as_bytes())
}

pub fn pack(name: &str) -> Expected<'_> {
    Expected { name, version: "1.0.0" }
}

pub fn ask(library: &Library) -> Answer {
    let mut instance = library.entry().create(None, create::FEATURE, "", "{}").unwrap();
    instance.call(None, &Message::new(message::START), &mut RVec::new()).unwrap()
}

/// One library file, a loader, and a folder for that loader's private copies.
pub struct Game {
    pub loader: Loader,
    pub file: PathBuf,
    pub copies: PathBuf,
    _folder: TempDir,
}

impl Game {
    pub fn new() -> Self {
        Self::with(Options::default())
    }

    pub fn with(options: Options) -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let copies = folder.path().join("copies");
        fs::create_dir(&copies).unwrap();
        let loader = Loader::new(options).copy_under([&copies]);
        Self { loader, file: folder.path().join("libpack.so"), copies, _folder: folder }
    }

    pub fn load(&self, name: &str, bytes: &[u8]) -> Result<Library, LoadError> {
        fs::write(&self.file, bytes).unwrap();
        self.loader.load(&self.file, pack(name))
    }

    /// What the refusal says after the name of the file.
    #[track_caller]
    pub fn refusal(&self, name: &str, bytes: &[u8]) -> String {
        let error = self.load(name, bytes).unwrap_err();
        assert!(!error.help().is_empty());
        let message = error.to_string();
        assert_eq!(message.lines().count(), 1, "{message}");
        message.strip_prefix(&format!("`{}` ", self.file.display())).expect("the file's name").to_owned()
    }

    pub fn leftovers(&self) -> Vec<PathBuf> {
        fs::read_dir(&self.copies).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    /// This process's mappings of, and handles to, anything in this game's folder.
    #[cfg(target_os = "linux")]
    pub fn footprint(&self) -> (usize, usize) {
        let folder = dunce::canonicalize(self._folder.path()).unwrap();
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        let handles =
            fs::read_dir("/proc/self/fd").unwrap().flatten().flat_map(|fd| fs::read_link(fd.path()));
        (
            maps.matches(folder.to_str().unwrap()).count(),
            handles.filter(|file| file.starts_with(&folder)).count(),
        )
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in {text:?}");
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}
