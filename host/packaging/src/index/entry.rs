//! What an index or a server says of an archive, and how the archive is held to that.

use std::io::{Read, Seek};
use std::sync::Arc;

use playset_catalog::{Diagnostic, MANIFEST, Pack};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::archive::Archive;
use crate::fault::{Outcome, Span, size_text};
use crate::keys::PublicKey;
use crate::summary::{Arrival, Builds, Summary};
use crate::trust::Trust;

/// The keys of a manifest that choosing versions and asking the player need.
const OUTLINE: [&str; 9] = [
    "name",
    "version",
    "description",
    "side",
    "library",
    "permissions",
    "dependencies",
    "conflicts",
    "exclusive",
];
/// A zip is a little larger than files that do not compress.
const LARGEST: u64 = Archive::MAX_BYTES + (64 << 20);

/// As it is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub manifest: Map<String, Value>,
    pub size: u64,
    pub unpacked: u64,
    pub blake3: String,
    pub platforms: Vec<String>,
    pub signers: Vec<String>,
}

impl Facts {
    /// `zip` is the file that the archive was read from, or written as.
    pub fn of(archive: &Archive, zip: &[u8]) -> Self {
        Self {
            manifest: outline(archive.pack().origin.value().and_then(Value::as_object)),
            size: zip.len() as u64,
            unpacked: archive.bytes(),
            blake3: blake3::hash(zip).to_string(),
            platforms: archive.platforms().collect(),
            signers: archive.signers().iter().map(PublicKey::to_hex).collect(),
        }
    }
}

fn outline(manifest: Option<&Map<String, Value>>) -> Map<String, Value> {
    let entry = |key: &str| Some((key.to_owned(), manifest?.get(key)?.clone()));
    OUTLINE.into_iter().filter_map(entry).collect()
}

/// Facts that have been found to make sense.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// It has only the outline of the manifest.
    pub pack: Arc<Pack>,
    pub size: u64,
    pub unpacked: u64,
    pub hash: blake3::Hash,
    pub builds: Builds,
}

impl Entry {
    pub fn new(facts: Facts) -> Result<Self, Diagnostic> {
        let Facts { manifest, size, unpacked, blake3, platforms, signers } = facts;
        let text = toml::to_string(&outline(Some(&manifest)))
            .map_err(|error| Diagnostic::error(format!("its manifest is not one: {error}")))?;
        let word = |key| manifest.get(key).and_then(Value::as_str).unwrap_or_default();
        let label = format!("index/{}-{}/{MANIFEST}", word("name"), word("version"));
        let pack = Pack::parse(&label, &text).map_err(|faults| {
            Diagnostic::error(faults.first().map_or(String::new(), |fault| fault.message.clone()))
        })?;
        let hash = blake3.parse().map_err(|_| Diagnostic::error(format!("the hash of {pack} is not one")))?;
        let signers = signers.iter().map(|key| PublicKey::from_hex(key)).collect::<Option<_>>();
        let signers = signers.ok_or_else(|| Diagnostic::error(format!("a signer of {pack} is not a key")))?;
        if size > LARGEST || unpacked > Archive::MAX_BYTES {
            return Err(Diagnostic::error(format!("{pack} is over {} MiB", Archive::MAX_BYTES >> 20)));
        }
        Ok(Self { pack, size, unpacked, hash, builds: Builds { platforms, signers } })
    }

    /// Where its archive is in an index.
    pub fn path(&self) -> String {
        format!("packs/{}.zip", self.hash)
    }

    pub fn summary(&self, trust: &Trust, arrival: Arrival) -> Summary {
        let summary = self.builds.summary(&self.pack, trust, arrival);
        Summary { download_bytes: self.size, unpacked_bytes: self.unpacked, ..summary }
    }

    /// Reports that this many of its bytes are here, and refuses more than it has.
    pub fn arrived(&self, bytes: u64, span: Span<'_>) -> Outcome {
        if bytes > self.size {
            return Err(not_as_listed("is longer than").into());
        }
        let (done, total) = (size_text(bytes), size_text(self.size));
        span.step(format!("downloading {}: {done} of {total}", self.pack), bytes, self.size)
    }

    /// Reads what has been fetched, whose hash is `hash`. It must be this very archive, and be as it was described.
    pub fn open(&self, hash: blake3::Hash, zip: impl Read + Seek) -> Outcome<Archive> {
        if hash != self.hash {
            return Err(not_as_listed("has another hash than").into());
        }
        let archive = Archive::read(zip)?;
        let outline_of = |pack: &Pack| outline(pack.origin.value().and_then(Value::as_object));
        if outline_of(archive.pack()) != outline_of(&self.pack)
            || archive.bytes() != self.unpacked
            || Builds::of(&archive) != self.builds
        {
            return Err(not_as_listed("has another manifest, other code or other signers than").into());
        }
        Ok(archive)
    }
}

impl Builds {
    pub fn of(archive: &Archive) -> Self {
        Self { platforms: archive.platforms().collect(), signers: archive.signers().to_vec() }
    }
}

fn not_as_listed(how: &str) -> Diagnostic {
    Diagnostic::error(format!("what arrived {how} was listed, so it is not used"))
        .help("try again; if it happens again, tell whoever offers the pack")
}
