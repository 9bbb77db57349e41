//! Reads text as people save it, and writes files whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytes;

use crate::Diagnostic;

/// The size of the largest text file that is read.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// How the name of a file begins until it is whole.
const UNFINISHED: &str = ".playset-unfinished-";
/// One that nobody has written to for this long was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(600);

/// The empty file whose lock stands for its folder's. It stays, since removing it could let two hold the lock.
const LOCK: &str = ".playset-lock";
/// A holder that takes longer than this has been stopped.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Reads a text file: see [`decode_text`].
///
/// # Errors
/// It cannot be read, is not text, or is over [`MAX_FILE_BYTES`]. The message names the file.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Diagnostic> {
    let path = path.as_ref();
    read_labelled(path, &label_of(path))
}

pub(crate) fn label_of(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub(crate) fn read_labelled(path: &Path, label: &str) -> Result<String, Diagnostic> {
    read(path).map_err(|error| unreadable(label, error))
}

pub(crate) fn unreadable(label: &str, mut why: Diagnostic) -> Diagnostic {
    why.message = format!("cannot read {label}: {}", why.message);
    why
}

fn read(path: &Path) -> Result<String, Diagnostic> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Diagnostic::error("there is no such file").help("check the path"),
        _ => Diagnostic::error(error.to_string()).help("check that this user may read it"),
    };
    // Asked before opening, since opening a pipe waits for a writer.
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" };
        return Err(Diagnostic::error(what).help("give a text file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(failed)?;
    decode_text(&bytes)
}

fn too_large() -> Diagnostic {
    Diagnostic::error("it is over 16 MiB").help("keep bulky data in the pack's assets folder")
}

/// Decodes UTF-8, with or without a byte-order mark, or UTF-16 with one. Every line end becomes `\n`.
///
/// ```
/// assert_eq!(playset_catalog::decode_text(b"\xff\xfea\0\r\0\n\0").unwrap(), "a\n");
/// ```
///
/// # Errors
/// The bytes are in another encoding, or are over [`MAX_FILE_BYTES`].
pub fn decode_text(bytes: &[u8]) -> Result<String, Diagnostic> {
    let refuse = |why: &str| Diagnostic::error(why).help("save it as UTF-8");
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let (text, encoding, damaged) = UTF_8.decode(bytes);
    if text.chars().take(2).any(|c| c == '\0') {
        return Err(refuse("it is binary, UTF-32, or UTF-16 without a byte-order mark"));
    }
    if damaged {
        let line = text.chars().take_while(|&c| c != '\u{fffd}').filter(|&c| c == '\n').count() + 1;
        return Err(refuse(&format!("line {line} is not {}, or is cut short", encoding.name())));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

/// Gives a pipe's text as UTF-8 as it arrives, from the encodings that [`decode_text`] reads.
/// Line ends are left as they are.
pub fn decode_stream(pipe: impl Read) -> impl Read {
    DecodeReaderBytes::new(pipe)
}

/// Writes a file so that a reader, or a crash, finds the old content or the new and never a part.
/// Missing folders are made, a symbolic link is followed, and an existing file keeps its permissions.
///
/// # Errors
/// It cannot be written. The old file is then as it was.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
    let path = path.as_ref();
    write(&dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()), bytes.as_ref()).map_err(|error| {
        Diagnostic::error(format!("cannot write {}: {error}", label_of(path)))
            .help("check that this user may write to its folder, and that the disk has room")
    })
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    sweep(folder);
    // Opened like any new file, so that the umask decides who may read it.
    let mut file =
        tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// The lock of [`lock_folder`]. Dropping it lets go, and so does the end of the process.
#[derive(Debug)]
#[must_use]
pub struct FolderLock {
    _file: File,
}

/// Waits until no other thread or program holds the lock of this folder. Hold it from reading a file there
/// to writing it back, so that two changes at once are both kept. A missing folder is made.
///
/// # Errors
/// The folder cannot be written to, or another has held the lock for ten seconds.
pub fn lock_folder(folder: impl AsRef<Path>) -> Result<FolderLock, Diagnostic> {
    let path = folder.as_ref().join(LOCK);
    let failed = |error: io::Error| {
        Diagnostic::error(format!("cannot write to {}: {error}", label_of(folder.as_ref())))
            .help("check that this user may write to that folder, and that the disk has room")
    };
    fs::create_dir_all(&folder).map_err(failed)?;
    // Another user may have made it.
    let file = File::options().append(true).create(true).open(&path);
    let file = file.or_else(|error| File::open(&path).map_err(|_| error)).map_err(failed)?;
    let start = Instant::now();
    // On a file system that has no locks, the later of two changes wins.
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if start.elapsed() > LONGEST_WAIT {
            let error = Diagnostic::error(format!("another program holds the lock {}", label_of(&path)));
            return Err(error.help("let it finish, or end it, and try again"));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(FolderLock { _file: file })
}

fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let idle = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes()) && idle() > Some(ABANDONED)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
