//! Where an index is, and how its files are read.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use playset::Progress;
use playset::delivery::Sink;
use playset_catalog::Diagnostic;

use super::entry::Entry;
use super::{FILE, PATIENCE, web};
use crate::fault::{Outcome, cannot, unless_canceled};

/// How often one download may break and go on.
const MOST_ATTEMPTS: usize = 20;

/// Where an index is. It parses from a folder's path, or an `http://` or `https://` URL. The second needs the
/// cargo feature `https`.
#[derive(Clone, Debug)]
pub struct Location {
    place: Place,
    patience: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Place {
    Folder(PathBuf),
    /// With no `/` at its end.
    Web(String),
}

impl Location {
    /// Gives up on a web server that is silent for this long. The default is 20 seconds.
    #[must_use]
    pub fn timeout(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub(super) fn relative_to(mut self, root: &Path) -> Self {
        if let Place::Folder(folder) = &mut self.place {
            *folder = root.join(&*folder);
        }
        self
    }

    /// A whole file, of at most `limit` bytes.
    pub(super) fn read(&self, path: &str, limit: u64, progress: &Progress) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        self.stream(path, 0, progress, &mut |more| {
            bytes.extend_from_slice(more);
            if bytes.len() as u64 > limit {
                let error = Diagnostic::error(format!("its {path} is over {} MiB", limit >> 20));
                return Err(error.help("split it into several indexes").into());
            }
            Ok(())
        })?;
        Ok(bytes)
    }

    /// The bytes of an archive from this offset on. If the download breaks, it goes on for as long as each
    /// attempt gets further.
    pub(crate) fn fetch(
        &self,
        entry: &Entry,
        mut at: u64,
        progress: &Progress,
        sink: &mut Sink<'_>,
    ) -> Outcome {
        for attempt in 1.. {
            let (from, mut is_refused) = (at, false);
            let result = self.stream(&entry.path(), from, progress, &mut |bytes| {
                at += bytes.len() as u64;
                sink(bytes).inspect_err(|_| is_refused = true)
            });
            if is_refused || at >= entry.size || at == from || attempt == MOST_ATTEMPTS {
                return if at == entry.size && !is_refused { Ok(()) } else { result };
            }
        }
        Ok(())
    }

    fn stream(&self, path: &str, from: u64, progress: &Progress, sink: &mut Sink<'_>) -> Outcome {
        let file = match &self.place {
            Place::Web(url) => return web::get(format!("{url}/{path}"), from, self.patience, progress, sink),
            Place::Folder(folder) => folder.join(path),
        };
        if !file.is_file() {
            let error = Diagnostic::error(format!("there is no file {}", file.display()));
            return Err(error.help("give a folder that `playset publish` wrote, or the URL of one").into());
        }
        let open = || -> io::Result<File> {
            let mut file = File::open(&file)?;
            file.seek(SeekFrom::Start(from)).map(|_| file)
        };
        let (mut reader, mut buffer) = (open().map_err(cannot("read", &file))?, vec![0; 1 << 18]);
        loop {
            unless_canceled(progress)?;
            match reader.read(&mut buffer).map_err(cannot("read", &file))? {
                0 => return Ok(()),
                length => sink(&buffer[..length])?,
            }
        }
    }
}

impl FromStr for Location {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let Some((scheme, rest)) = text.split_once("://") else { return Ok(Path::new(text).into()) };
        let scheme = scheme.to_ascii_lowercase();
        let rest = rest.strip_suffix(&format!("/{FILE}")).unwrap_or(rest).trim_end_matches('/');
        let url = format!("{scheme}://{rest}");
        let has_host = url.parse::<ureq::http::Uri>().is_ok_and(|uri| uri.host().is_some());
        if !["http", "https"].contains(&&*scheme) || !has_host || url.contains(['?', '#']) {
            return Err(Diagnostic::error(format!("`{text}` is not the URL of an index"))
                .help("write it as https://HOST/PATH, or give a folder"));
        }
        Ok(Self { place: Place::Web(url), patience: PATIENCE })
    }
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        let folder = path.parent().filter(|_| path.ends_with(FILE)).unwrap_or(path);
        Self { place: Place::Folder(folder.to_owned()), patience: PATIENCE }
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Folder(folder) => folder.display().fmt(f),
            Place::Web(url) => f.write_str(url),
        }
    }
}
