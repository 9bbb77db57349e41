//! From a path to a connected pack.

use std::collections::BTreeMap;
use std::env::consts::DLL_SUFFIX;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};
use std::time::Duration;
use std::{env, fmt};

use blake3::Hash;
use playset_abi::Entry;

use crate::copy::{self, Folder, PrivateCopy};
use crate::error::REPLACE;
use crate::image::Image;
use crate::{Expected, LoadError, Platform, Probe, inspect, system};

/// The size in bytes of the largest library that is read.
pub const MAX_LIBRARY_SIZE: u64 = 512 << 20;

/// With this variable set, every library's private copy is kept.
const KEEP_VARIABLE: &str = "PLAYSET_KEEP_LIBRARIES";
/// How many of the system's thread keys must be free for another library to be opened. A library takes one
/// for good, and on Linux only when it first uses threads, so others may be about to.
const SPARE_THREAD_KEYS: usize = 64;

/// What becomes of a library's private copy once it is open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Afterwards {
    Remove,
    Keep,
}

/// Locked while its image is being opened, so that it is opened once and holds up no other.
type Slot = Arc<Mutex<Option<Image>>>;

static IMAGES: Mutex<BTreeMap<[u8; blake3::OUT_LEN], Slot>> = Mutex::new(BTreeMap::new());

static MAPPED: AtomicUsize = AtomicUsize::new(0);

/// How many builds of packs this process has mapped. None is ever unmapped.
pub fn images_mapped() -> usize {
    MAPPED.load(Ordering::Relaxed)
}

/// Decides whether a library may be opened. An `Err` refuses it, and gives the reason.
pub type Approve = Arc<dyn Fn(&Candidate<'_>) -> Result<(), String> + Send + Sync>;

/// A library that has passed inspection, and awaits approval.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// The pack's name.
    pub name: &'a str,
    /// The pack's version.
    pub version: &'a str,
    /// The file that was read. It may have changed since.
    pub path: &'a Path,
    /// The BLAKE3 hash of the very bytes that would be opened.
    pub hash: Hash,
}

/// What a [`Loader`] does beyond its own checks. The default is nothing.
#[derive(Clone, Default)]
pub struct Options {
    /// Tries each new image in a child process first.
    pub probe: Option<Probe>,
    /// Asked on every load, even of an image that is open already, before any of the library's code runs.
    pub approve: Option<Approve>,
    /// A folder for private copies, which is made if need be, and tried before the system's.
    pub cache: Option<PathBuf>,
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("probe", &self.probe)
            .field("approve", &self.approve.is_some())
            .field("cache", &self.cache)
            .finish()
    }
}

/// A checked and connected pack. Its code stays mapped until the process ends.
#[derive(Clone)]
pub struct Library {
    entry: &'static Entry,
    hash: Hash,
    sdk_minor: u16,
}

impl Library {
    /// What makes the pack's instances.
    pub fn entry(&self) -> &'static Entry {
        self.entry
    }

    /// The BLAKE3 hash of the bytes that were loaded.
    pub fn hash(&self) -> Hash {
        self.hash
    }

    /// The minor version of the ABI that it was built against.
    pub fn sdk_minor(&self) -> u16 {
        self.sdk_minor
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").field("hash", &self.hash).finish_non_exhaustive()
    }
}

/// Loads pack libraries, from any thread. All loaders of a process share their images.
///
/// ```
/// use playset_loader::{Expected, Loader, Options};
///
/// let loader = Loader::new(Options::default());
/// let error = loader.load("libdash.so", Expected { name: "dash", version: "1.2.0" }).unwrap_err();
/// assert_eq!(error.to_string(), "`libdash.so` does not exist");
/// ```
#[derive(Debug)]
pub struct Loader {
    options: Options,
    probe_timeout: Duration,
    folders: Vec<PathBuf>,
    swept: Once,
    /// The folder of its copies, for as long as one of them is there.
    shared: Mutex<Weak<Folder>>,
}

impl Default for Loader {
    fn default() -> Self {
        Self::new(Options::default())
    }
}

impl Loader {
    /// A loader that touches no file until its first load.
    pub fn new(options: Options) -> Self {
        let mut folders = Vec::from_iter(options.cache.clone());
        folders.push(env::temp_dir());
        folders.extend(system::fallback_folders());
        Self {
            options,
            probe_timeout: Duration::from_secs(10),
            folders,
            swept: Once::new(),
            shared: Mutex::default(),
        }
    }

    /// Sets how long the probe may take for one library. The default is 10 seconds.
    #[must_use]
    pub fn probe_timeout(mut self, timeout: Duration) -> Self {
        self.probe_timeout = timeout;
        self
    }

    /// Sets the folders under which private copies are made. The first that works is used. The default is
    /// the temporary folder, then the user's runtime and cache folders.
    #[must_use]
    pub fn copy_under(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.folders = folders.into_iter().map(Into::into).collect();
        self
    }

    /// Loads what the file holds now. Nothing that happens to the file afterwards affects the result.
    ///
    /// # Errors
    /// If the file is not a whole library of this pack for this platform and ABI, is not approved, fails
    /// the probe, or cannot be opened.
    pub fn load(&self, path: impl AsRef<Path>, expected: Expected<'_>) -> Result<Library, LoadError> {
        let path = path.as_ref();
        let keeps =
            !system::UNLINKS_MAPPED_FILES || env::var_os(KEEP_VARIABLE).is_some_and(|set| !set.is_empty());
        let afterwards = if keeps { Afterwards::Keep } else { Afterwards::Remove };
        self.check_and_open(path, expected, afterwards).map_err(|error| error.in_file(path))
    }

    /// The same, but the private copy stays until another process sweeps it. Debuggers, backtraces and
    /// profilers read their names from it, some only after this process has ended.
    ///
    /// # Errors
    /// As [`Loader::load`].
    pub fn load_debuggable(&self, path: &Path, expected: Expected<'_>) -> Result<Library, LoadError> {
        self.check_and_open(path, expected, Afterwards::Keep).map_err(|error| error.in_file(path))
    }

    /// Reads a pack's WebAssembly build, and makes the checks of [`Loader::load`] up to the game's approval.
    ///
    /// # Errors
    /// If the file is over `most` bytes, is not a whole module of this pack and ABI, or is not approved.
    pub fn read_module(
        &self,
        path: &Path,
        expected: Expected<'_>,
        most: usize,
    ) -> Result<(Vec<u8>, Hash), LoadError> {
        let check = || {
            if fs::metadata(path).is_ok_and(|file| file.len() > most as u64) {
                let help =
                    "move its data to `assets/`; a game can raise `module_size` in its `SandboxLimits`";
                return Err(LoadError::new(format!("is over the limit of {most} bytes for a module"), help));
            }
            let bytes = read(path)?;
            if !bytes.starts_with(crate::module::MAGIC) {
                return Err(LoadError::new("is not a WebAssembly module", REPLACE));
            }
            inspect(&bytes)?.verify(expected)?;
            self.approve(path, expected, &bytes).map(|hash| (bytes, hash))
        };
        check().map_err(|error| error.in_file(path))
    }

    /// Gives the hash of the bytes, unless the game refuses them.
    fn approve(&self, path: &Path, expected: Expected<'_>, bytes: &[u8]) -> Result<Hash, LoadError> {
        let candidate =
            Candidate { name: expected.name, version: expected.version, path, hash: blake3::hash(bytes) };
        match self.options.approve.as_ref().map(|approve| approve(&candidate)) {
            Some(Err(why)) => Err(LoadError::new(
                format!("was refused by the game: {why}"),
                "use a pack that this game accepts",
            )),
            _ => Ok(candidate.hash),
        }
    }

    fn check_and_open(
        &self,
        path: &Path,
        expected: Expected<'_>,
        afterwards: Afterwards,
    ) -> Result<Library, LoadError> {
        let bytes = read(path)?;
        let inspection = inspect(&bytes)?;
        let (platform, host) = (inspection.platform(), Platform::host());
        if platform != host {
            let problem = format!("was built for {platform}, and this is {host}");
            return Err(LoadError::new(problem, format!("get a build of the pack for {host}")));
        }
        let pack = inspection.find(expected)?;
        let hash = self.approve(path, expected, &bytes)?;
        let slot = Arc::clone(lock(&IMAGES).entry(*hash.as_bytes()).or_default());
        let mut slot = lock(&slot);
        let image = match &mut *slot {
            Some(image) => image,
            empty => {
                let image = self.open(expected.name, hash, &bytes, afterwards)?;
                MAPPED.fetch_add(1, Ordering::Relaxed);
                empty.insert(image)
            }
        };
        Ok(Library { entry: image.entry(&pack.symbol)?, hash, sdk_minor: pack.stamp.sdk_minor() })
    }

    /// A failure here maps nothing and may pass, so it is not remembered.
    fn open(&self, name: &str, hash: Hash, bytes: &[u8], afterwards: Afterwards) -> Result<Image, LoadError> {
        if !system::has_thread_keys(SPARE_THREAD_KEYS) {
            return Err(LoadError::new(
                "cannot be opened: this process has nearly used up the system's thread keys",
                "restart the game: each build of a pack that was ever loaded keeps one",
            ));
        }
        self.swept.call_once(|| {
            // If it cannot be made, the next folder is tried.
            let _ = self.options.cache.as_ref().map(fs::create_dir_all);
            for folder in &self.folders {
                copy::sweep(folder);
            }
        });
        // The name is for debuggers and crash reports. The hash keeps two builds from ever sharing a path.
        let name: String = name.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(64).collect();
        let name = format!("{name}-{:.16}{DLL_SUFFIX}", hash.to_hex());
        let copy = PrivateCopy::write(&self.shared, &self.folders, &name, bytes)?;
        if let Some(probe) = &self.options.probe {
            probe.run(copy.path(), self.probe_timeout)?;
        }
        let image = Image::open(copy.path())?;
        if afterwards == Afterwards::Keep {
            copy.keep();
        }
        Ok(image)
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn read(path: &Path) -> Result<Vec<u8>, LoadError> {
    let unreadable = |error: io::Error| match error.kind() {
        ErrorKind::NotFound => LoadError::new(
            "does not exist",
            "build or install the pack, or correct `library` in feature.toml",
        ),
        _ => LoadError::new(format!("cannot be read: {error}"), "check the file's permissions"),
    };
    // Asked before opening, which would wait for ever on a named pipe.
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(LoadError::new("is not a regular file", REPLACE));
    }
    if metadata.len() > MAX_LIBRARY_SIZE {
        let problem = format!("is larger than {} MiB", MAX_LIBRARY_SIZE >> 20);
        return Err(LoadError::new(problem, "strip its debug information, and move its data to `assets/`"));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    match File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes)) {
        Ok(length) if (length as u64) < metadata.len() => {
            Err(LoadError::damaged("it shrank while it was being read"))
        }
        read => read.map(|_| bytes).map_err(unreadable),
    }
}
