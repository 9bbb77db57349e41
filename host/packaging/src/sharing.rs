//! What a server gives the clients that lack its packs.

use std::sync::Arc;

use playset::delivery::{Supplier, Supply};
use playset::{Host, Progress};
use playset_catalog::{Diagnostic, Diagnostics, Pack, PackKind, Side};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::archive::{Archive, Libraries, Target};
use crate::dist::LEFT_OUT;
use crate::fault::{Outcome, size_text};
use crate::gather::read_file;
use crate::index::{Facts, Location};
use crate::pack::files_of;

/// How a server shares its packs. Give it to `playset_net::ServerConfig::share`.
///
/// It shares only packs of the mode in play, and never one with `side = "server"`. Native code travels only as the
/// signed archive that it was installed from.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Sharing {
    index: Option<Location>,
}

/// What a server says of a pack.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Label {
    /// The server has its archive.
    Archive(Facts),
    /// This index has.
    Index(String),
    /// It has only native code, with no signature.
    Native,
}

impl Sharing {
    /// The most bytes in the archive of a pack that a server sends itself. It keeps each in memory.
    pub const MAX_BYTES: u64 = 256 << 20;

    /// The server sends the packs itself.
    pub fn new() -> Self {
        Self::default()
    }

    /// The server sends none, and points at this index. A client follows only if its game lists that index.
    pub fn from_index(index: Location) -> Self {
        Self { index: Some(index) }
    }
}

impl Supplier for Sharing {
    fn supply(&self, host: &Host, pack: &Arc<Pack>, progress: &Progress) -> Result<Supply, Diagnostics> {
        let supply = |label: Label, bytes| Supply { label: json!(label).to_string(), bytes };
        if pack.side == Side::Server {
            return Err(Diagnostic::error("it runs on the server alone").into());
        }
        if let Some(index) = &self.index {
            return Ok(supply(Label::Index(index.to_string()), Vec::new()));
        }
        let Some(archive) = archive_of(host, pack, progress)? else {
            return Ok(supply(Label::Native, Vec::new()));
        };
        let zip = archive.to_zip().map_err(|error| Diagnostic::error(error.to_string()))?;
        if zip.len() as u64 > Self::MAX_BYTES {
            let error = Diagnostic::error(format!("its archive is over {}", size_text(Self::MAX_BYTES)));
            return Err(error.help("publish it, and point clients at that index").into());
        }
        Ok(supply(Label::Archive(Facts::of(&archive, &zip)), zip))
    }
}

/// `None` if it has code, and no client would take that.
fn archive_of(host: &Host, pack: &Arc<Pack>, progress: &Progress) -> Outcome<Option<Archive>> {
    if pack.folder.as_ref().is_some_and(|folder| folder.join(LEFT_OUT).exists()) {
        let error = Diagnostic::error("`playset dist --side server` has left out its code and assets");
        return Err(error.help("ship the server without --side, or point clients at an index").into());
    }
    if let Some(signed) = Archive::signed_of(pack) {
        return Ok(Some(signed));
    }
    let mut libraries = Libraries::new();
    if pack.library.is_some() {
        let module = match pack.kind {
            PackKind::Source { .. } if host.runs_sandboxed(pack) => {
                host.build_packs(std::slice::from_ref(pack), progress)?.pop()
            }
            _ => pack.module(),
        };
        let Some(file) = module else { return Ok(None) };
        libraries.insert(Target::Sandbox, read_file(&file)?);
    }
    Archive::new(files_of(pack, progress)?, libraries).map(Some)
}
