//! `playset token`

use std::path::PathBuf;
use std::time::Duration;

use playset::sdk::Account;
use playset_net::{PrivateKey, resolve};
use serde_json::json;

use crate::app::App;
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
    /// Who the player is, for the server's game and packs to read
    #[arg(long, value_name = "ID")]
    account: Option<String>,
    /// More about that player; may be repeated. The claim `name` is their name in the game
    #[arg(long, value_name = "KEY=VALUE", requires = "account", value_parser = claim)]
    claim: Vec<(String, String)>,
    /// Write a new key to this file, which must not exist
    #[arg(long, value_name = "FILE", conflicts_with_all = ["address", "key", "expires", "account"])]
    new_key: Option<PathBuf>,
}

fn claim(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE, as in role=moderator")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl Token {
    pub fn run(self, app: &mut App) -> Outcome {
        if let Some(file) = &self.new_key {
            PrivateKey::generate().write_new(file)?;
            let file = file.display().to_string();
            app.output
                .result(&json!({ "event": "key", "file": file }), &format!("wrote a new key to {file}"));
        }
        if let Some((address, key)) = self.address.zip(self.key) {
            let (address, key) = (resolve(&address)?, PrivateKey::read(key)?);
            let lifetime = Duration::from_secs(self.expires.into());
            let token = match self.account {
                Some(id) => {
                    let mut account = Account::new(id);
                    account.claims.extend(self.claim);
                    key.issue_for(address, lifetime, &account)?
                }
                None => key.issue(address, lifetime)?,
            };
            let token = token.to_text();
            app.output.result(&json!({ "event": "token", "address": address, "token": token }), &token);
        }
        Ok(())
    }
}
