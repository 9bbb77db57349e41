//! The arguments of a server.

use std::path::PathBuf;
use std::time::Duration;

use playset_net::{Agones, Listen, PrivateKey, ServerConfig};
use playset_packaging::{Location, Sharing};

use crate::interrupt;
use crate::outcome::Outcome;

/// Where a server listens, and a client looks, unless told.
pub(crate) const DEFAULT_ADDRESS: &str = "127.0.0.1:7777";

/// Who may connect to a server, and what they are sent.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Admission {
    /// Let in only those who bring a token that was made with the key in this file; may be repeated
    #[arg(long, value_name = "FILE")]
    key: Vec<PathBuf>,
    /// The address that those tokens name, if it is not the one listened on; may be repeated
    #[arg(long, value_name = "ADDR", requires = "key")]
    public: Vec<String>,
    /// Let in anybody who can reach an address other than loopback, with no secrecy
    #[arg(long, conflicts_with = "key")]
    insecure: bool,
    /// The most clients at once
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..=1000))]
    max_clients: u16,
    /// Name each player as their token says, and never as they ask
    #[arg(long, requires = "key")]
    names_from_tokens: bool,
    /// Keep the player and pawn of a client that is lost for this long, so that it can come back
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    keep_seat: Option<Duration>,
    /// Count a client as lost after this much silence [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    timeout: Option<Duration>,
    /// Have clients give up, or reconnect, after this much silence [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    client_timeout: Option<Duration>,
    /// Updates a second for each client
    #[arg(long, value_name = "HZ", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    send_rate: u32,
    /// How far in the past clients show the others [default: three updates]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    interpolation_delay: Option<Duration>,
    /// Send each client about this many bytes a second at most, near actors first
    #[arg(long, value_name = "BYTES", value_parser = clap::value_parser!(u32).range(1000..))]
    budget: Option<u32>,
    /// Tell a client of no actor that is further from its pawn
    #[arg(long, value_name = "METRES", value_parser = metres)]
    view_distance: Option<f32>,
    /// Let players enable client-only packs of their own
    #[arg(long)]
    allow_own_packs: bool,
    /// Send the packs of the mode to clients that lack them and join with --download
    #[arg(long)]
    share: bool,
    /// Point such clients at this index instead
    #[arg(long, value_name = "URL", value_parser = crate::delivery::location)]
    share_from: Option<Location>,
    /// Send about this many bytes of packs a second at most, to all clients together [default: 4 MiB]
    #[arg(long, value_name = "BYTES", requires = "share", value_parser = clap::value_parser!(u32).range(10_000..))]
    share_rate: Option<u32>,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or_else(|| "give a number of seconds, such as 30 or 0.5".to_owned())
}

fn timeout(text: &str) -> Result<Duration, String> {
    let time = seconds(text)?;
    if time < Duration::from_millis(500) { Err("give at least 0.5 seconds".to_owned()) } else { Ok(time) }
}

fn metres(text: &str) -> Result<f32, String> {
    let metres = text.parse().ok().filter(|metres: &f32| metres.is_finite() && *metres > 0.0);
    metres.ok_or_else(|| "give a number above 0, such as 80".to_owned())
}

impl Admission {
    fn config(&self) -> ServerConfig {
        let mut config = ServerConfig::default();
        config.max_clients = self.max_clients.into();
        config.names_from_tokens = self.names_from_tokens;
        config.keep_seat = self.keep_seat.unwrap_or_default();
        config.timeout = self.timeout.unwrap_or(config.timeout);
        config.client_timeout = self.client_timeout.unwrap_or(config.client_timeout);
        config.send_rate = self.send_rate;
        config.interpolation_delay = self.interpolation_delay;
        config.budget = self.budget;
        config.view_distance = self.view_distance;
        config.allows_own_packs = self.allow_own_packs;
        config.share_rate = self.share_rate.unwrap_or(config.share_rate);
        match self.share_from.clone() {
            Some(index) => config.share(Sharing::from_index(index)),
            None if self.share => config.share(Sharing::new()),
            None => config,
        }
    }

    /// Checks all that can be checked before anything is built.
    pub fn listen(&self, address: &str, agones: Option<&Agones>) -> Outcome<Listen> {
        let mut listen = Listen::new(address)?.config(self.config());
        let mut help =
            "make a key with `playset token --new-key FILE` and give --key FILE, or give --insecure";
        if !self.key.is_empty() {
            for file in &self.key {
                listen = listen.add_key(PrivateKey::read(file)?);
            }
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
