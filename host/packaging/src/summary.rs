//! What a player is told of a pack before it is installed or downloaded.

use std::fmt;

use playset::Name;
use playset_catalog::{Diagnostic, Pack, Permission, Version};

use crate::archive::Target;
use crate::keys::PublicKey;
use crate::trust::Trust;

/// A pack, for a mod menu or a question to the player.
///
/// Where an index or a server has said these things, a pack that turns out otherwise is refused.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Its name.
    pub name: Name,
    /// Its version.
    pub version: Version,
    /// What its author says that it is for. It may be empty.
    pub description: String,
    /// How many bytes have to be fetched: none for an archive that is at hand.
    pub download_bytes: u64,
    /// How many it unpacks to.
    pub unpacked_bytes: u64,
    /// What would run here.
    pub code: Code,
    /// What it asks to be allowed in the sandbox.
    pub permissions: Vec<Permission>,
    /// Who has signed it.
    pub signers: Vec<Signer>,
}

/// What kind of code a pack has. It displays as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// None.
    Data,
    /// WebAssembly, which reaches only its world.
    Sandboxed,
    /// A library with all the game's rights.
    Native,
}

/// A key that has signed a pack. It displays as its name and the start of the key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signer {
    /// The key. It has a name only if it is trusted: the one under which the game keeps it.
    pub key: PublicKey,
    /// Whether the game trusts it.
    pub is_trusted: bool,
}

/// Whether native code needs a trusted signature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrival {
    /// Somebody here has asked for the pack, so that is up to the game's [`Trust`].
    Installed,
    /// A server has, so it does.
    Downloaded,
}

/// What decides whether a pack can be had, and which of its libraries.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Builds {
    pub platforms: Vec<String>,
    pub signers: Vec<PublicKey>,
}

impl Builds {
    /// The libraries to unpack. Native code that may not run is left out if the pack has a sandboxed build.
    pub fn choose(&self, pack: &Pack, trust: &Trust, arrival: Arrival) -> Result<Vec<Target>, Diagnostic> {
        let has = |target: Target| self.platforms.contains(&target.to_string());
        let may_be_native = arrival == Arrival::Installed && trust.takes_unsigned()
            || self.signers.iter().any(|key| trust.keys().contains(key));
        let wanted = may_be_native.then(Target::host).into_iter().chain([Target::Sandbox]);
        let targets = Vec::from_iter(wanted.filter(|&target| has(target)));
        if !targets.is_empty() || self.platforms.is_empty() {
            Ok(targets)
        } else if has(Target::host()) {
            Err(untrusted(self.signers.first()))
        } else {
            let (others, here) = (self.platforms.join(" and "), Target::host());
            let error = Diagnostic::error(format!("it is for {others}, and this platform is {here}"));
            Err(error.help(format!("ask the author of {pack} for a build for {here}, or a sandboxed one")))
        }
    }

    /// With the sizes left at nothing.
    pub fn summary(&self, pack: &Pack, trust: &Trust, arrival: Arrival) -> Summary {
        let code = match self.choose(pack, trust, arrival).as_deref() {
            Ok([]) => Code::Data,
            Ok([Target::Sandbox]) => Code::Sandboxed,
            _ => Code::Native,
        };
        Summary {
            name: pack.name,
            version: pack.version.clone(),
            description: pack.description.clone(),
            download_bytes: 0,
            unpacked_bytes: 0,
            code,
            permissions: pack.permissions.clone(),
            signers: self.signers.iter().map(|key| trust.signer(key)).collect(),
        }
    }
}

/// The error for native code that this key, or none, has signed.
pub(crate) fn untrusted(signer: Option<&PublicKey>) -> Diagnostic {
    let (who, help) = match signer {
        Some(key) => (
            format!("it is signed by {}, which is not a trusted key", &key.to_hex()[..16]),
            "if you trust its author, get their public key and run `playset trust FILE.pub`",
        ),
        None => (
            "it is not signed by a trusted key".to_owned(),
            "ask its author for a sandboxed build, or a signed archive",
        ),
    };
    Diagnostic::error(format!("it is native code, and {who}")).help(help)
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Data => "data",
            Self::Sandboxed => "sandboxed",
            Self::Native => "native",
        })
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.key.name() {
            _ if !self.is_trusted => "an unknown key",
            "" => "a trusted key",
            name => name,
        };
        write!(f, "{name} ({})", &self.key.to_hex()[..16])
    }
}
