//! The list of a pack's files, as an archive and an installed pack carry it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use playset_catalog::{Diagnostic, Pack, Version, decode_text, read_text};
use serde::{Deserialize, Serialize};

use crate::fault::{damaged, newer_format};
use crate::keys::{PublicKey, SecretKey, Signature};

const FORMAT: u64 = 1;
/// Checking one takes time, and nobody needs more.
const MOST_SIGNATURES: usize = 16;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileList {
    format: u64,
    pub name: String,
    pub version: Version,
    pub files: BTreeMap<String, Listed>,
    /// Release 1.0 passes over them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signatures: Vec<Signature>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub size: u64,
    pub blake3: String,
}

impl Listed {
    pub fn matches(&self, bytes: &[u8]) -> bool {
        *self == Self::of(bytes)
    }

    pub fn of(bytes: &[u8]) -> Self {
        Self { size: bytes.len() as u64, blake3: blake3::hash(bytes).to_string() }
    }
}

impl FileList {
    pub fn of(pack: &Pack, files: &BTreeMap<String, impl AsRef<[u8]>>) -> Self {
        let files = files.iter().map(|(path, bytes)| (path.clone(), Listed::of(bytes.as_ref()))).collect();
        let (name, version) = (pack.name.to_string(), pack.version.clone());
        Self { format: FORMAT, name, version, files, signatures: Vec::new() }
    }

    pub fn read(file: &Path) -> Result<Self, Diagnostic> {
        Self::parse(read_text(file)?.as_bytes())
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Diagnostic> {
        /// Read first, since a newer format may differ in all the rest.
        #[derive(Deserialize)]
        struct Head {
            format: u64,
        }

        let unreadable = |why: String| damaged(format!("its list of files cannot be read: {why}"));
        let text = decode_text(bytes).map_err(|error| unreadable(error.message))?;
        let Head { format } = serde_json::from_str(&text).map_err(|error| unreadable(error.to_string()))?;
        if format > FORMAT {
            return Err(newer_format("it", format, FORMAT));
        }
        serde_json::from_str(&text).map_err(|error| unreadable(error.to_string()))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("its keys are text") + "\n"
    }

    pub fn bytes(&self) -> u64 {
        self.files.values().map(|listed| listed.size).fold(0, u64::saturating_add)
    }

    /// Whether this folder has each of the files, as listed.
    pub fn is_intact_in(&self, folder: &Path) -> bool {
        let is_same =
            |path, listed: &Listed| fs::read(folder.join(path)).is_ok_and(|now| listed.matches(&now));
        self.files.iter().all(|(path, listed)| is_same(path, listed))
    }

    pub fn signature_by(&self, key: &SecretKey) -> Signature {
        key.sign(&self.signed_message())
    }

    /// Who has signed it. One bad signature is an error, whoever's it is.
    pub fn signers(&self) -> Result<Vec<PublicKey>, Diagnostic> {
        if self.signatures.len() > MOST_SIGNATURES {
            return Err(damaged(format!("it has over {MOST_SIGNATURES} signatures")));
        }
        let message = self.signed_message();
        self.signatures.iter().map(|signature| signature.verify(&message)).collect()
    }

    /// The name, the version, and each file's path, size and hash. Every part follows its length.
    fn signed_message(&self) -> Vec<u8> {
        let head = ["playset pack signature 1".to_owned(), self.name.clone(), self.version.to_string()];
        let files = self.files.iter();
        let files = files.flat_map(|(path, it)| [path.clone(), it.size.to_string(), it.blake3.clone()]);
        let mut message = Vec::new();
        for part in head.into_iter().chain(files) {
            message.extend((part.len() as u64).to_le_bytes());
            message.extend(part.as_bytes());
        }
        message
    }
}
