//! `playset token`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use playset::Diagnostic;
use playset_net::PrivateKey;
use serde_json::json;

use crate::app::App;
use crate::network::{read_secret, resolve};
use crate::outcome::Outcome;

/// Print a connect token that lets one client into a server, or make the key for such tokens
#[derive(clap::Args)]
pub(crate) struct Token {
    /// The address at which the client will reach the server
    #[arg(value_name = "ADDR", required_unless_present = "new_key", requires = "key")]
    address: Option<String>,
    /// The file with the server's key
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// For how many seconds the token can be used to connect
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    expires: u32,
    /// Write a new key to this file, which must not exist
    #[arg(long, value_name = "FILE", conflicts_with_all = ["address", "key", "expires"])]
    new_key: Option<PathBuf>,
}

impl Token {
    pub fn run(self, app: &mut App) -> Outcome {
        if let Some(file) = &self.new_key {
            write_key(file).map_err(|error| {
                Diagnostic::error(format!("cannot write a key to {}: {error}", file.display()))
                    .help("name a new file in a folder that exists; a key is never overwritten")
            })?;
            let file = file.display().to_string();
            app.output
                .result(&json!({ "event": "key", "file": file }), &format!("wrote a new key to {file}"));
        }
        if let Some((address, key)) = self.address.zip(self.key) {
            let (address, key) = (resolve(&address)?, read_secret::<PrivateKey>(&key)?);
            let token = key.issue(address, Duration::from_secs(self.expires.into()))?.to_text();
            app.output.result(&json!({ "event": "token", "address": address, "token": token }), &token);
        }
        Ok(())
    }
}

/// A temporary file is readable by its owner alone, and stays so.
fn write_key(file: &Path) -> io::Result<()> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(draft, "{}", PrivateKey::generate().to_text())?;
    draft.persist_noclobber(file).map(drop).map_err(|failure| failure.error)
}
