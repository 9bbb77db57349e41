//! Why a library was refused.

use std::fmt;
use std::path::{Path, PathBuf};

use playset_core::printable;

/// Why a library was refused, and what to do. Its text is safe to print in a terminal.
///
/// ```
/// let error = playset_loader::inspect(b"").unwrap_err().in_file("libdash.so");
/// assert_eq!(error.to_string(), "`libdash.so` is empty");
/// assert!(error.help().contains("again"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    path: Option<PathBuf>,
    problem: String,
    help: String,
}

impl LoadError {
    /// `problem` continues a sentence whose subject is the file.
    pub(crate) fn new(problem: impl AsRef<str>, help: impl AsRef<str>) -> Self {
        Self {
            path: None,
            problem: printable(problem.as_ref()).into(),
            help: printable(help.as_ref()).into(),
        }
    }

    pub(crate) fn damaged(how: impl fmt::Display) -> Self {
        Self::new(format!("is damaged or incomplete: {how}"), REPLACE)
    }

    /// Names the file that the bytes came from.
    #[must_use]
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.path = Some(path.as_ref().to_owned());
        self
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.help
    }
}

pub(crate) const REPLACE: &str = "build or install the pack again";
pub(crate) const REBUILD: &str = "rebuild the pack with the SDK that came with this game";
pub(crate) const UPGRADE: &str = "upgrade the game, or use a build of the pack that was made for it";

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "`{}` {}", printable(&path.to_string_lossy()), self.problem),
            None => write!(f, "the file {}", self.problem),
        }
    }
}

impl std::error::Error for LoadError {}
