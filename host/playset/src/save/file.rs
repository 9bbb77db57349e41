//! A save as bytes: the line `playset-save VERSION LENGTH HASH`, and then that many bytes of JSON.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use playset_catalog::{Diagnostic, write_atomically};
use playset_core::{Names, one_line, with_names};

use super::{Body, Save};

const MARK: &str = "playset-save ";
pub(super) const VERSION: u32 = 1;
const LONGEST_HEADER: usize = 128;
const ANOTHER_COPY: &str = "load another copy, such as an autosave's FILE.previous";

fn header(json: &[u8]) -> String {
    format!("{MARK}{VERSION} {} {}\n", json.len(), blake3::hash(json))
}

fn too_large() -> Diagnostic {
    Diagnostic::error(format!("it is over {} MiB", Save::MAX_BYTES >> 20))
}

pub(super) fn unreadable(what: impl Display, mut why: Diagnostic) -> Diagnostic {
    why.message = format!("cannot load {what}: {}", why.message);
    why
}

pub(super) fn encode(body: &Body) -> Result<Vec<u8>, Diagnostic> {
    let refuse = |why: &dyn Display| {
        Diagnostic::error(format!("the save cannot be written: {why}"))
            .help("keep fewer actors, or less in the packs' saved state")
    };
    let json = serde_json::to_vec(body).map_err(|error| refuse(&error))?;
    let bytes = [header(&json).as_bytes(), &json].concat();
    if bytes.len() > Save::MAX_BYTES { Err(refuse(&too_large().message)) } else { Ok(bytes) }
}

pub(super) fn decode(bytes: &[u8]) -> Result<Body, Diagnostic> {
    let damaged = |why: &dyn Display| Diagnostic::error(why.to_string()).help(ANOTHER_COPY);
    if bytes.len() > Save::MAX_BYTES {
        return Err(too_large().help("check that it is the right file"));
    }
    if !is_save(bytes) {
        let error = Diagnostic::error(if bytes.is_empty() {
            "it is empty"
        } else {
            "it does not start as a save does"
        });
        return Err(error
            .help("check that it is the right file, that it is unzipped, and that no editor has saved it"));
    }
    let end = bytes.iter().take(LONGEST_HEADER).position(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    let (line, json) = bytes.split_at(end);
    let line = String::from_utf8_lossy(line);
    let number =
        |place: usize| line.split(' ').nth(place).and_then(|word| word.trim_end().parse::<u64>().ok());
    if let Some(version) = number(1).filter(|&version| version > VERSION.into()) {
        let error =
            format!("a newer release made it, in version {version} of the format; this one reads {VERSION}");
        return Err(Diagnostic::error(error).help("upgrade the game"));
    }
    if end == 0 || number(2).is_some_and(|length| length > json.len() as u64) {
        return Err(damaged(&"it is cut short"));
    }
    if line != header(json) {
        return Err(damaged(&"it has been changed or damaged, as by an editor or by a transfer as text"));
    }
    let body = with_names(Names::Any, || serde_json::from_slice::<Body>(json));
    let mut body =
        body.map_err(|error| damaged(&format!("it is damaged: {}", one_line(&error.to_string()))))?;
    body.check().map_err(|why| damaged(&format!("it is damaged: {why}")))?;
    Ok(body)
}

fn is_save(bytes: &[u8]) -> bool {
    !bytes.is_empty() && bytes.iter().zip(MARK.as_bytes()).all(|(a, b)| a == b)
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Diagnostic::error("there is no such file").help("check the path"),
        _ => Diagnostic::error(error.to_string()).help("check that this user may read it"),
    };
    // Asked before opening, since opening a pipe waits for a writer.
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(Diagnostic::error("it is not a regular file").help("give the file of a save"));
    }
    if metadata.len() > Save::MAX_BYTES as u64 {
        return Err(too_large().help("check that it is the right file"));
    }
    fs::read(path).map_err(failed)
}

/// A slip in a name must not cost some other file.
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let start = || {
        let mut start = Vec::new();
        File::open(path)?.take(MARK.len() as u64).read_to_end(&mut start).map(|_| start)
    };
    if path.exists() && !(path.is_file() && start().is_ok_and(|start| start.is_empty() || is_save(&start))) {
        let error = Diagnostic::error(format!(
            "cannot write {}: it is there already, and is no save",
            path.display()
        ));
        return Err(error.help("choose another name, or remove it"));
    }
    write_atomically(path, bytes)
}

/// A damaged save does not take the place of a sound one.
pub(super) fn keep_previous(path: &Path) -> Result<(), Diagnostic> {
    let is_whole = |bytes: &Vec<u8>| {
        let parts = bytes.iter().position(|&byte| byte == b'\n').map(|at| bytes.split_at(at + 1));
        parts.is_some_and(|(line, json)| line.ends_with(format!(" {}\n", blake3::hash(json)).as_bytes()))
    };
    read(path).ok().filter(is_whole).map_or(Ok(()), |old| write(&path.with_added_extension("previous"), &old))
}
