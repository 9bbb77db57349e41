//! A server's socket, which answers from the address that a client wrote to.
//!
//! One that listens on every address would otherwise answer from whichever the system prefers, and the client
//! would not know the answer. That is put right on Linux only.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr, UdpSocket};

/// Room for what a thousand clients send in a tick. The system may give less.
const RECEIVE_BUFFER: usize = 4 << 20;

pub(super) struct Socket {
    udp: UdpSocket,
    /// Who sent the last datagram, and to which of this machine's addresses.
    last: Option<(SocketAddr, IpAddr)>,
    /// The same for each connection.
    kept: HashMap<SocketAddr, IpAddr>,
}

impl Socket {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let udp = UdpSocket::bind(address)?;
        udp.set_nonblocking(true)?;
        // A system that refuses keeps its default.
        _ = socket2::SockRef::from(&udp).set_recv_buffer_size(RECEIVE_BUFFER);
        if address.ip().is_unspecified() {
            system::ask_for_destinations(&udp, address)?;
        }
        Ok(Self { udp, last: None, kept: HashMap::new() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }

    pub fn receive(&mut self, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr)> {
        let (length, from, to) = system::receive(&self.udp, buffer)?;
        self.last = to.map(|to| (from, to));
        Ok((length, from))
    }

    pub fn send(&self, datagram: &[u8], to: SocketAddr) -> io::Result<usize> {
        let last = self.last.filter(|last| last.0 == to).map(|last| last.1);
        match self.kept.get(&to).copied().or(last) {
            Some(from) => system::send_from(&self.udp, datagram, from, to),
            None => self.udp.send_to(datagram, to),
        }
    }

    /// The sender of the last datagram has connected.
    pub fn keep_last(&mut self) {
        self.kept.extend(self.last);
    }

    pub fn forget(&mut self, client: SocketAddr) {
        self.kept.remove(&client);
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::io::{self, IoSlice, IoSliceMut};
    use std::net::{IpAddr, SocketAddr, UdpSocket};
    use std::os::fd::AsRawFd;

    use nix::libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo};
    use nix::sys::socket::sockopt::{Ipv4PacketInfo, Ipv6RecvPacketInfo};
    use nix::sys::socket::{
        ControlMessage, ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg, sendmsg, setsockopt,
    };

    /// Room for one control message, aligned as its header is.
    #[repr(align(8))]
    struct Control([u8; 64]);

    pub fn ask_for_destinations(udp: &UdpSocket, own: SocketAddr) -> io::Result<()> {
        match own {
            SocketAddr::V4(_) => Ok(setsockopt(udp, Ipv4PacketInfo, &true)?),
            SocketAddr::V6(_) => Ok(setsockopt(udp, Ipv6RecvPacketInfo, &true)?),
        }
    }

    pub fn receive(udp: &UdpSocket, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr, Option<IpAddr>)> {
        let (mut parts, mut control) = ([IoSliceMut::new(buffer)], Control([0; 64]));
        let message =
            recvmsg::<SockaddrStorage>(udp.as_raw_fd(), &mut parts, Some(&mut control.0), MsgFlags::empty())?;
        let from = message.address.and_then(|from| {
            from.as_sockaddr_in().map(|&from| from.into()).or(from.as_sockaddr_in6().map(|&from| from.into()))
        });
        let to = message.cmsgs()?.find_map(|control| match control {
            ControlMessageOwned::Ipv4PacketInfo(info) => Some(info.ipi_spec_dst.s_addr.to_ne_bytes().into()),
            ControlMessageOwned::Ipv6PacketInfo(info) => Some(info.ipi6_addr.s6_addr.into()),
            _ => None,
        });
        Ok((message.bytes, from.ok_or(io::ErrorKind::InvalidData)?, to))
    }

    pub fn send_from(udp: &UdpSocket, datagram: &[u8], from: IpAddr, to: SocketAddr) -> io::Result<usize> {
        let send = |control: ControlMessage| {
            let to = SockaddrStorage::from(to);
            Ok(sendmsg(udp.as_raw_fd(), &[IoSlice::new(datagram)], &[control], MsgFlags::empty(), Some(&to))?)
        };
        match from {
            IpAddr::V4(from) => {
                let from = in_addr { s_addr: u32::from_ne_bytes(from.octets()) };
                send(ControlMessage::Ipv4PacketInfo(&in_pktinfo {
                    ipi_ifindex: 0,
                    ipi_spec_dst: from,
                    ipi_addr: from,
                }))
            }
            IpAddr::V6(from) => {
                let from = in6_addr { s6_addr: from.octets() };
                send(ControlMessage::Ipv6PacketInfo(&in6_pktinfo { ipi6_ifindex: 0, ipi6_addr: from }))
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::io;
    use std::net::{IpAddr, SocketAddr, UdpSocket};

    pub fn ask_for_destinations(_: &UdpSocket, _: SocketAddr) -> io::Result<()> {
        Ok(())
    }

    pub fn receive(udp: &UdpSocket, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr, Option<IpAddr>)> {
        udp.recv_from(buffer).map(|(length, from)| (length, from, None))
    }

    pub fn send_from(udp: &UdpSocket, datagram: &[u8], _: IpAddr, to: SocketAddr) -> io::Result<usize> {
        udp.send_to(datagram, to)
    }
}
