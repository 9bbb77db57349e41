//! What a library is built for.

use std::fmt;

use playset_catalog::{Diagnostic, Pack};
use playset_loader::{Expected, Inspection, LoadError, Platform, inspect};

/// The folder of an archive that holds its libraries.
pub(super) const LIBRARIES: &str = "lib/";

/// It displays as its folder's name in an archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Native(Platform),
    Sandbox,
}

impl Target {
    pub fn host() -> Self {
        Self::Native(Platform::host())
    }

    fn on(platform: Platform) -> Self {
        if platform == Platform::WASM { Self::Sandbox } else { Self::Native(platform) }
    }

    /// That of a library, which messages call `file`.
    pub fn of(file: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        inspect(bytes).map(|found| Self::on(found.platform())).map_err(|error| refused(error, file))
    }

    /// The same, once it is found to hold this pack and to fit this host's ABI.
    pub fn verified(pack: &Pack, file: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let expected = Expected { name: pack.name.as_str(), version: &pack.version.to_string() };
        let verified = |found: Inspection| found.verify(expected).map(|()| Self::on(found.platform()));
        inspect(bytes).and_then(verified).map_err(|error| refused(error, file))
    }

    /// The name of the pack's library, as it lies beside the manifest.
    pub fn file(self, pack: &Pack) -> String {
        let name = pack.library.as_deref().unwrap_or_default();
        match self {
            Self::Native(Platform { os: "windows", .. }) => format!("{name}.dll"),
            Self::Native(Platform { os: "macos", .. }) => format!("lib{name}.dylib"),
            Self::Native(_) => format!("lib{name}.so"),
            Self::Sandbox => format!("{name}.wasm"),
        }
    }

    /// Its path in an archive.
    pub fn path(self, pack: &Pack) -> String {
        format!("{LIBRARIES}{self}/{}", self.file(pack))
    }
}

fn refused(error: LoadError, file: &str) -> Diagnostic {
    let error = error.in_file(file);
    Diagnostic::error(error.to_string()).help(error.help())
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Native(platform) => platform.fmt(f),
            Self::Sandbox => Platform::WASM.fmt(f),
        }
    }
}
