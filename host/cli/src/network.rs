//! The arguments of a server.

use std::path::PathBuf;

use playset_net::{Agones, Listen, PrivateKey, ServerConfig};

use crate::interrupt;
use crate::outcome::Outcome;

/// Where a server listens, and a client looks, unless told.
pub(crate) const DEFAULT_ADDRESS: &str = "127.0.0.1:7777";

/// Who may connect to a server.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Admission {
    /// Let in only those who bring a token that was made with the key in this file
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The address that those tokens name, if it is not the one listened on; may be repeated
    #[arg(long, value_name = "ADDR", requires = "key")]
    public: Vec<String>,
    /// Let in anybody who can reach an address other than loopback, with no secrecy
    #[arg(long, conflicts_with = "key")]
    insecure: bool,
    /// The most clients at once
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..=1000))]
    max_clients: u16,
}

impl Admission {
    /// Checks all that can be checked before anything is built.
    pub fn listen(&self, address: &str, agones: Option<&Agones>) -> Outcome<Listen> {
        let mut config = ServerConfig::default();
        config.max_clients = self.max_clients.into();
        let mut listen = Listen::new(address)?.config(config);
        let mut help =
            "make a key with `playset token --new-key FILE` and give --key FILE, or give --insecure";
        if let Some(file) = &self.key {
            listen = listen.key(PrivateKey::read(file)?);
            help = "give the one that clients connect to with --public ADDR";
            let public = match agones.filter(|_| self.public.is_empty()) {
                Some(agones) => agones
                    .public_addresses(interrupt::requested)
                    .map_err(|fault| fault.help("check that the sidecar runs, or give --public ADDR"))?,
                None => self.public.clone(),
            };
            for address in &public {
                listen = listen.public(address)?;
            }
        } else if self.insecure {
            listen = listen.insecure();
        }
        listen.check().map_err(|fault| fault.help(help))?;
        Ok(listen)
    }
}
