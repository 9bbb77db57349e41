//! From a host and a port to an address.

use std::net::{SocketAddr, ToSocketAddrs};

use playset::Diagnostic;

/// The address of a host and a port, such as `localhost:7777`. Looking up a name can take a while.
///
/// A name that has both kinds of address gives its IPv4 one, so that it means the same to both sides.
///
/// # Errors
/// The text is no host and port, or the host is not known.
#[doc(hidden)]
pub fn resolve(address: &str) -> Result<SocketAddr, Diagnostic> {
    let found = address.to_socket_addrs().map_err(|error| error.to_string());
    let found =
        found.and_then(|found| found.min_by_key(SocketAddr::is_ipv6).ok_or("it has no address".to_owned()));
    found.map_err(|why| {
        Diagnostic::error(format!("`{address}` is not an address: {why}"))
            .help("give a host and a port, as in 127.0.0.1:7777")
    })
}
