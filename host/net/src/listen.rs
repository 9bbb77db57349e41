//! Where a server listens, and whom it lets in.

use std::net::SocketAddr;

use playset::Diagnostic;
use playset::delivery::Supplier;

use crate::address::resolve;
use crate::server::{Server, ServerConfig};
use crate::udp::{Access, PrivateKey, UdpServer};

/// A UDP server that [`Network::serve`](crate::Network::serve) is to open.
///
/// Any address but loopback needs a [key](Self::key), or [`insecure`](Self::insecure).
#[derive(Clone, Debug)]
#[must_use]
pub struct Listen {
    address: SocketAddr,
    key: Option<PrivateKey>,
    other_keys: Vec<PrivateKey>,
    public: Vec<SocketAddr>,
    is_insecure: bool,
    pub(crate) config: ServerConfig,
}

impl Listen {
    /// On this host and port. Port 0 takes any that is free.
    ///
    /// # Errors
    /// As for [`resolve`].
    pub fn new(address: &str) -> Result<Self, Diagnostic> {
        let (address, config) = (resolve(address)?, ServerConfig::default());
        Ok(Self {
            address,
            key: None,
            other_keys: Vec::new(),
            public: Vec::new(),
            is_insecure: false,
            config,
        })
    }

    /// Lets in only those who bring a token that was made with this key, and encrypts their traffic.
    pub fn key(self, key: PrivateKey) -> Self {
        Self { key: Some(key), ..self }
    }

    /// Also takes the tokens that were made with this key, as while one key replaces another.
    pub fn add_key(mut self, key: PrivateKey) -> Self {
        self.other_keys.extend(self.key.replace(key));
        self
    }

    /// Adds a host and port that tokens may name, where clients reach the server by another than its own.
    ///
    /// # Errors
    /// As for [`resolve`].
    pub fn public(mut self, address: &str) -> Result<Self, Diagnostic> {
        self.public.push(resolve(address)?);
        Ok(self)
    }

    /// With no key, lets in anybody who can reach it. Whoever sees the traffic can read and forge it.
    pub fn insecure(self) -> Self {
        Self { is_insecure: true, ..self }
    }

    /// Sets the server's limits.
    pub fn config(self, config: ServerConfig) -> Self {
        Self { config, ..self }
    }

    /// As [`ServerConfig::share`]. Call it after [`config`](Self::config).
    pub fn share(self, sharing: impl Supplier) -> Self {
        Self { config: self.config.share(sharing), ..self }
    }

    /// Finds what serving would refuse, before a mode is loaded for nothing.
    ///
    /// # Errors
    /// Anybody could join without that having been asked for, or no token could name the server.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Diagnostic> {
        let address = self.address;
        match self.key {
            Some(_) if self.public.is_empty() && address.ip().is_unspecified() => {
                Err(Diagnostic::error(format!("no token can name {address}, which is every address"))
                    .help("give the one that clients connect to with `Listen::public`"))
            }
            None if !self.is_insecure && !address.ip().is_loopback() => {
                Err(Diagnostic::error(format!("{address} is not loopback, so anybody could join"))
                    .help("give a key with `Listen::key`, or allow it with `Listen::insecure`"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn bind(self, server: &Server) -> Result<UdpServer, Diagnostic> {
        self.check()?;
        let access = self.key.map_or(Access::Open, |key| Access::Tokens { key, public: self.public });
        let mut udp = UdpServer::bind(server, self.address, access)?;
        self.other_keys.iter().for_each(|key| udp.add_key(key));
        Ok(udp)
    }
}
