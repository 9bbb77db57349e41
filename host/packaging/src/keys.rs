//! Ed25519 keys as one line of text each, and signatures.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use playset_catalog::{Diagnostic, Diagnostics, read_text, write_atomically};
use serde::{Deserialize, Serialize};

use crate::fault::{cannot, newer_format};

const FORMAT: u64 = 1;
const SECRET: &str = "playset-secret-key-";
const PUBLIC: &str = "playset-public-key-";
const LONGEST_NAME: usize = 64;

/// What an author signs packs with. `Debug` shows only its public half.
#[derive(Clone)]
pub struct SecretKey(SigningKey);

/// What checks an author's signatures. It displays as the line that its file holds, and parses from that.
///
/// Two are equal if their keys are, whatever their names.
#[derive(Clone, Debug)]
pub struct PublicKey {
    key: [u8; 32],
    name: String,
}

/// As an archive holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Signature {
    format: u64,
    #[serde(default)]
    key: String,
    #[serde(default)]
    ed25519: String,
}

impl SecretKey {
    /// A new key, from the system's random numbers.
    ///
    /// # Errors
    /// The system gives none.
    pub fn generate() -> Result<Self, Diagnostic> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)
            .map_err(|error| Diagnostic::error(format!("the system gives no random numbers: {error}")))?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    /// The key in a file.
    ///
    /// # Errors
    /// It cannot be read, holds no secret key, or can be read by others. The error never quotes the file.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let file = file.as_ref();
        let (seed, _) = parse(&read_text(file)?, SECRET).map_err(in_file(file))?;
        #[cfg(unix)]
        if file.metadata().is_ok_and(|about| std::os::unix::fs::MetadataExt::mode(&about) & 0o077 != 0) {
            let error =
                Diagnostic::error(format!("the secret key {} is open to other users", file.display()));
            return Err(error.help("keep it to yourself, with `chmod 600`"));
        }
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    /// Writes it to a new file that only its owner can read, and its public half to that name with `.pub` added.
    /// Gives the path of that. The public half is named after the file.
    ///
    /// # Errors
    /// One of the two exists, or cannot be made. Neither has been.
    pub fn write_new(&self, file: impl AsRef<Path>) -> Result<PathBuf, Diagnostics> {
        let (file, public) = (file.as_ref(), file.as_ref().with_added_extension("pub"));
        if let Some(taken) = [file, &public].into_iter().find(|path| path.symlink_metadata().is_ok()) {
            let error = Diagnostic::error(format!("{} exists already", taken.display()));
            return Err(error.help("name a new file; a key is never overwritten").into());
        }
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // A temporary file is its owner's alone from the start.
        let written = tempfile::NamedTempFile::new_in(folder).and_then(|mut new| {
            writeln!(new, "{SECRET}{FORMAT} {}", hex::encode(self.0.as_bytes()))?;
            new.as_file().sync_all()?;
            new.persist_noclobber(file).map_err(|error| error.error)
        });
        written.map_err(cannot("write a key to", file))?;
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        write_atomically(&public, format!("{}\n", self.public().named(&name)))
            .inspect_err(|_| _ = std::fs::remove_file(file))?;
        Ok(public)
    }

    /// Its public half.
    pub fn public(&self) -> PublicKey {
        PublicKey { key: self.0.verifying_key().to_bytes(), name: String::new() }
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Signature {
        let ed25519 = hex::encode(self.0.sign(message).to_bytes());
        Signature { format: FORMAT, key: self.public().to_hex(), ed25519 }
    }
}

impl PublicKey {
    /// The key in a file.
    ///
    /// # Errors
    /// It cannot be read, or holds no public key. The error never quotes the file.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        read_text(&file)?.parse().map_err(in_file(file.as_ref()))
    }

    /// What its file calls it. It may be empty, and proves nothing.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The key alone, in hexadecimal.
    pub fn to_hex(&self) -> String {
        hex::encode(self.key)
    }

    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        Some(Self { key: from_hex(text)?, name: String::new() })
    }

    fn named(self, name: &str) -> Self {
        let plain = name.chars().filter(|&c| c.is_alphanumeric() || " _-.@".contains(c));
        Self { name: plain.take(LONGEST_NAME).collect::<String>().trim().to_owned(), ..self }
    }
}

impl Signature {
    /// Gives the key that made it.
    pub fn verify(&self, message: &[u8]) -> Result<PublicKey, Diagnostic> {
        if self.format > FORMAT {
            return Err(newer_format("its signature", self.format, FORMAT));
        }
        let verified =
            PublicKey::from_hex(&self.key).zip(from_hex(&self.ed25519)).filter(|(public, bytes)| {
                let signature = ed25519_dalek::Signature::from_bytes(bytes);
                VerifyingKey::from_bytes(&public.key)
                    .is_ok_and(|key| key.verify_strict(message, &signature).is_ok())
            });
        verified.map(|(key, _)| key).ok_or_else(|| {
            Diagnostic::error("its signature is bad: it has been changed since it was signed")
                .help("do not use it; get the archive again from its author")
        })
    }
}

fn from_hex<const N: usize>(text: &str) -> Option<[u8; N]> {
    hex::decode(text).ok()?.try_into().ok()
}

/// Gives the key, and the rest of its line.
fn parse<'a>(text: &'a str, kind: &str) -> Result<([u8; 32], &'a str), Diagnostic> {
    let word = |text: &'a str| text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    let (head, rest) = word(text);
    let Some(format) = head.strip_prefix(kind).and_then(|format| format.parse().ok()) else {
        let (problem, help) = match head {
            _ if head.starts_with(SECRET) && kind == PUBLIC => (
                "it is a secret key",
                "give its public half, whose file ends with .pub, and keep this one secret",
            ),
            _ if head.starts_with(PUBLIC) && kind == SECRET => {
                ("it is a public key", "give the secret one, whose file has no .pub at its end")
            }
            _ => ("it is not a key for packs", "make one with `playset keygen FILE`"),
        };
        return Err(Diagnostic::error(problem).help(help));
    };
    if format > FORMAT {
        return Err(newer_format("it", format, FORMAT));
    }
    let (key, name) = word(rest);
    let cut = || Diagnostic::error("its key is damaged or cut short").help("copy the whole line again");
    Ok((from_hex(key).ok_or_else(cut)?, name))
}

fn in_file(file: &Path) -> impl Fn(Diagnostic) -> Diagnostic {
    move |mut error| {
        error.message = format!("cannot use {}: {}", file.display(), error.message);
        error
    }
}

impl FromStr for PublicKey {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, name) = parse(text, PUBLIC)?;
        if name.contains('\n') {
            return Err(Diagnostic::error("it has more than one line").help("give one key at a time"));
        }
        Ok(Self { key, name: String::new() }.named(name))
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{PUBLIC}{FORMAT} {} {}", self.to_hex(), self.name).trim_end())
    }
}

impl PartialEq for PublicKey {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for PublicKey {}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SecretKey").field(&self.public().to_hex()).finish()
    }
}
