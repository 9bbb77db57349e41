//! The list of a pack's files, as an archive and an installed pack carry it.

use std::collections::BTreeMap;

use playset_catalog::{Diagnostic, Pack, Version};
use serde::{Deserialize, Serialize};

use crate::fault::damaged;

const FORMAT: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Index {
    format: u64,
    pub name: String,
    pub version: Version,
    pub files: BTreeMap<String, Listed>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub size: u64,
    blake3: String,
}

impl Listed {
    pub fn matches(&self, bytes: &[u8]) -> bool {
        *self == Self::of(bytes)
    }

    fn of(bytes: &[u8]) -> Self {
        Self { size: bytes.len() as u64, blake3: blake3::hash(bytes).to_string() }
    }
}

impl Index {
    pub fn of(pack: &Pack, files: &BTreeMap<String, impl AsRef<[u8]>>) -> Self {
        let files = files.iter().map(|(path, bytes)| (path.clone(), Listed::of(bytes.as_ref()))).collect();
        Self { format: FORMAT, name: pack.name.to_string(), version: pack.version.clone(), files }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Diagnostic> {
        /// Read first, since a newer format may differ in all the rest.
        #[derive(Deserialize)]
        struct Head {
            format: u64,
        }

        let unreadable = |error| damaged(format!("its list of files cannot be read: {error}"));
        let Head { format } = serde_json::from_slice(bytes).map_err(unreadable)?;
        if format > FORMAT {
            let error =
                Diagnostic::error(format!("it is in format {format}, and this Playset reads up to {FORMAT}"));
            return Err(error.help("upgrade Playset"));
        }
        serde_json::from_slice(bytes).map_err(unreadable)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("its keys are text") + "\n"
    }
}
