//! A session's first world as a server or a client.

pub(crate) mod agones;

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use playset::{Diagnostic, Diagnostics, World};
use playset_catalog::read_text;
use playset_net::{Access, Client, Server, ServerConfig, Status, UdpClient, UdpServer};
use serde_json::json;

use self::agones::Agones;
use crate::outcome::Outcome;
use crate::output::Output;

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

/// A server that is yet to be opened.
pub(crate) struct Listener {
    address: SocketAddr,
    access: Access,
    config: ServerConfig,
}

pub(crate) enum Network {
    Serving { server: Box<Server>, udp: Box<UdpServer>, agones: Option<Agones> },
    Joined { client: Box<Client>, udp: Box<UdpClient> },
}

impl Admission {
    /// Checks all that can be checked before anything is built. `assigned` gives the public address if
    /// one is needed and none was given.
    pub fn listener(
        &self,
        address: &str,
        assigned: Option<&dyn Fn() -> Outcome<SocketAddr>>,
    ) -> Outcome<Listener> {
        let address = resolve(address)?;
        let access = match &self.key {
            Some(file) => {
                let key = read_secret(file)?;
                let mut public = self.public.iter().map(|it| resolve(it)).collect::<Outcome<Vec<_>>>()?;
                if let Some(assigned) = assigned.filter(|_| public.is_empty()) {
                    public.push(assigned()?);
                }
                if public.is_empty() && address.ip().is_unspecified() {
                    let error =
                        Diagnostic::error(format!("no token can name {address}, which is every address"));
                    return Err(error.help("give the one that clients connect to with --public ADDR").into());
                }
                Access::Tokens { key, public }
            }
            None if self.insecure || address.ip().is_loopback() => Access::Open,
            None => {
                let error = Diagnostic::error(format!("{address} is not loopback, so anybody could join"));
                let help =
                    "make a key with `playset token --new-key FILE` and give --key FILE, or give --insecure";
                return Err(error.help(help).into());
            }
        };
        let mut config = ServerConfig::default();
        config.max_clients = self.max_clients.into();
        Ok(Listener { address, access, config })
    }
}

impl Listener {
    /// Serves a world that has its mode, and says where.
    pub fn open(self, world: &mut World, output: &Output, agones: Option<Agones>) -> Outcome<Network> {
        let server = Box::new(Server::new(world, self.config)?);
        let udp = Box::new(UdpServer::bind(&server, self.address, self.access)?);
        let address = udp.address();
        output
            .result(&json!({ "event": "listening", "address": address }), &format!("listening on {address}"));
        Ok(Network::Serving { server, udp, agones })
    }
}

impl Network {
    /// Runs one tick. Once the run should end, it gives the errors that say why, if any.
    pub fn tick(&mut self, world: &mut World) -> Option<Diagnostics> {
        match self {
            Self::Serving { server, udp, agones } => {
                udp.receive(server);
                server.tick(world);
                udp.send(server);
                agones.as_mut()?.follow(world)
            }
            Self::Joined { client, udp } => {
                udp.receive(client);
                client.tick(world);
                udp.send(client);
                if let Status::Ended(reasons) = client.status() { Some(reasons.clone()) } else { None }
            }
        }
    }

    /// Whether a script should wait before its next line.
    pub fn is_loading(&self) -> bool {
        match self {
            Self::Serving { server, .. } => server.is_loading(),
            Self::Joined { client, .. } => *client.status() != Status::Playing,
        }
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        if let Self::Serving { server, udp, .. } = self {
            udp.close(server, "the server is shutting down");
        }
    }
}

/// A name that has both kinds of address gives its IPv4 one, so that `localhost` means the same to both sides.
pub(crate) fn resolve(address: &str) -> Outcome<SocketAddr> {
    let found = address.to_socket_addrs().map_err(|error| error.to_string());
    let found =
        found.and_then(|found| found.min_by_key(SocketAddr::is_ipv6).ok_or("it has no address".to_owned()));
    found.map_err(|why| {
        Diagnostic::error(format!("`{address}` is not an address: {why}"))
            .help(format!("give a host and a port, as in {DEFAULT_ADDRESS}"))
            .into()
    })
}

/// A key or a token. Its errors never quote the file.
pub(crate) fn read_secret<T: FromStr<Err = Diagnostic>>(file: &Path) -> Outcome<T> {
    read_text(file)?.parse().map_err(|mut fault: Diagnostic| {
        fault.message = format!("{}: {}", file.display(), fault.message);
        fault.into()
    })
}
