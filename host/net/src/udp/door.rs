//! Judges each connection request before netcode does.
//!
//! netcode knows one key, and takes a token from one address until it expires. A server needs several keys, and a
//! client that reconnects brings an old token from a new address. So each token is opened and judged here, and
//! netcode gets a copy that is sealed under a key of this process, is good for a few seconds, and has a random id.
//! netcode's challenge holds that id, so a recording of an earlier handshake cannot answer it.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::Range;

use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce};
use renetcode::{NETCODE_KEY_BYTES, NETCODE_USER_DATA_BYTES, generate_random_bytes};

use super::seal::{Key, REQUEST, Seal};
use super::token::{PrivateKey, read_account};
use crate::server::{Origin, Server};

/// The parts of a request. The header has the version, the protocol's id and the time of expiry.
const HEADER: Range<usize> = 1..30;
const EXPIRY: Range<usize> = 22..30;
const NONCE: Range<usize> = 30..54;
const SEALED: Range<usize> = 54..1078;
/// How many seconds a handshake may take.
const HANDSHAKE_TIME: u64 = 20;
const MOST_HANDSHAKES: usize = 4096;
/// The server that netcode's copy of a token names.
pub(super) const INNER_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 1);

pub(super) struct Door {
    keys: Vec<XChaCha20Poly1305>,
    /// The addresses that a token may name. With none, the server is open, and the keys are no secret.
    public: Vec<SocketAddr>,
    inner_key: Key,
    visits: HashMap<SocketAddr, Visit>,
    /// For each token that has got in and has not expired: from where, and when it does.
    used: HashMap<u64, (SocketAddr, u64)>,
    /// The second in which those two were last cleared out.
    swept: u64,
}

/// An address that has brought a good token.
struct Visit {
    /// What netcode knows it by.
    id: u64,
    token: Opened,
    seal: Option<Seal>,
    /// When its handshake runs out, unless it has connected.
    deadline: Option<u64>,
}

#[derive(Clone, PartialEq)]
struct Opened {
    id: u64,
    expires: u64,
    named: Vec<SocketAddr>,
    /// For what the client sends, and for what the server does.
    client_key: Key,
    key: Key,
    user_data: [u8; NETCODE_USER_DATA_BYTES],
}

pub(super) enum Verdict {
    /// netcode may have the datagram.
    Pass,
    Ignore,
    Refuse(&'static str),
}

impl Door {
    pub fn open() -> Self {
        Self::new(&PrivateKey([0; NETCODE_KEY_BYTES]), Vec::new())
    }

    pub fn new(key: &PrivateKey, public: Vec<SocketAddr>) -> Self {
        let (keys, inner_key) = (vec![XChaCha20Poly1305::new(&key.0.into())], generate_random_bytes());
        Self { keys, public, inner_key, visits: HashMap::new(), used: HashMap::new(), swept: 0 }
    }

    pub fn inner_key(&self) -> Key {
        self.inner_key
    }

    /// An open server stays open.
    pub fn add_key(&mut self, key: &PrivateKey) {
        if !self.public.is_empty() {
            self.keys.push(XChaCha20Poly1305::new(&key.0.into()));
        }
    }

    /// Rewrites a connection request that is to be answered. `now` is netcode's time, in seconds.
    pub fn judge(&mut self, from: SocketAddr, datagram: &mut [u8], now: u64, server: &Server) -> Verdict {
        if datagram[0] & 15 != REQUEST {
            return Verdict::Pass;
        }
        if datagram.len() < SEALED.end || self.visits.get(&from).is_some_and(|visit| visit.deadline.is_none())
        {
            return Verdict::Ignore;
        }
        let Some(token) = self.keys.iter().find_map(|key| open(key, datagram)) else {
            return Verdict::Refuse(match self.public.is_empty() {
                true => "it brought a token, and this server has no key",
                false => "it has no token that was made with this server's key",
            });
        };
        if let Err(reason) = self.check(from, &token, now, server) {
            return Verdict::Refuse(reason);
        }
        if std::mem::replace(&mut self.swept, now) != now {
            self.visits.retain(|_, visit| visit.deadline.is_none_or(|deadline| deadline + 1 >= now));
            self.used.retain(|_, &mut (_, expires)| expires > now);
        }
        if self.visits.len() >= MOST_HANDSHAKES && !self.visits.contains_key(&from) {
            return Verdict::Ignore;
        }
        let visit = match self.visits.remove(&from) {
            // netcode has begun a handshake with this address, and keeps to its first token.
            Some(visit) if visit.deadline.is_some_and(|deadline| deadline >= now) => visit,
            old => {
                // An address that comes back goes on with its count.
                let mut seal = old.and_then(|old| old.seal);
                seal.iter_mut().for_each(|seal| seal.rekey(token.key));
                let seal = seal.or_else(|| (!self.public.is_empty()).then(|| Seal::new(token.key)));
                let id = u64::from_le_bytes(generate_random_bytes());
                Visit { id, token: token.clone(), seal, deadline: Some(now + HANDSHAKE_TIME) }
            }
        };
        let visit = self.visits.entry(from).insert_entry(visit).into_mut();
        if visit.token != token {
            return Verdict::Ignore;
        }

        // The server has its own time-out, so netcode gets none. Then comes the one address, as IPv4.
        let (id, address) = (visit.id.to_le_bytes(), [1, 0, 0, 0, 1, 127, 0, 0, 1, 1, 0]);
        let mut plain =
            [&id[..], &(-1_i32).to_le_bytes(), &address, &token.client_key, &token.key, &id].concat();
        plain.resize(SEALED.len() - 16, 0);
        datagram[EXPIRY].copy_from_slice(&visit.deadline.unwrap_or(now).to_le_bytes());
        datagram[NONCE].copy_from_slice(&generate_random_bytes::<24>());
        let payload = Payload { msg: &plain, aad: &datagram[HEADER] };
        let sealed = XChaCha20Poly1305::new(&self.inner_key.into())
            .encrypt(XNonce::from_slice(&datagram[NONCE]), payload);
        sealed.map_or(Verdict::Ignore, |sealed| {
            datagram[SEALED].copy_from_slice(&sealed);
            Verdict::Pass
        })
    }

    fn check(&self, from: SocketAddr, token: &Opened, now: u64, server: &Server) -> Result<(), &'static str> {
        if self.public.is_empty() || server.keeps_seat_of(token.id) {
            Ok(())
        } else if token.expires <= now {
            Err("its token has expired")
        } else if !token.named.iter().any(|named| self.public.contains(named))
            || self.used.get(&token.id).is_some_and(|used| used.0 != from)
        {
            Err("its token is for another address, or another client has used it")
        } else {
            Ok(())
        }
    }

    /// netcode has connected this address, with the user data of the challenge that was answered. `None` if that
    /// was not this visit's, or if another client has got in with the token meanwhile.
    pub fn enter(&mut self, from: SocketAddr, answered: &[u8], now: u64, server: &Server) -> Option<Origin> {
        let visit = self.visits.get(&from).filter(|visit| answered.starts_with(&visit.id.to_le_bytes()))?;
        let token = &visit.token;
        self.check(from, token, now.min(token.expires.saturating_sub(1)), server).ok()?;
        // Anybody can make the token of an open server, so its account would mean nothing.
        let account = read_account(&token.user_data).filter(|_| !self.public.is_empty());
        if !self.public.is_empty() {
            self.used.insert(token.id, (from, token.expires));
        }
        let origin = Origin { address: Some(from), account, token: Some(token.id) };
        self.visits.get_mut(&from)?.deadline = None;
        Some(origin)
    }

    /// Its next request begins another visit.
    pub fn leave(&mut self, from: SocketAddr, now: u64) {
        if let Some(visit) = self.visits.get_mut(&from) {
            visit.deadline = Some(now.saturating_sub(1));
        }
    }

    /// What to send in place of netcode's datagram.
    pub fn seal<'a>(&'a mut self, to: SocketAddr, datagram: &'a [u8]) -> Option<&'a [u8]> {
        if self.public.is_empty() {
            return Some(datagram);
        }
        self.visits.get_mut(&to)?.seal.as_mut()?.renumber(datagram)
    }
}

fn open(key: &XChaCha20Poly1305, request: &[u8]) -> Option<Opened> {
    fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
        bytes.split_off(..N)?.try_into().ok()
    }
    let sealed = Payload { msg: request.get(SEALED)?, aad: &request[HEADER] };
    let plain = key.decrypt(XNonce::from_slice(&request[NONCE]), sealed).ok()?;
    let rest = &mut &plain[..];
    let (id, _timeout) = (u64::from_le_bytes(take(rest)?), take::<4>(rest)?);
    let mut named = Vec::new();
    for _ in 0..u32::from_le_bytes(take(rest)?) {
        let ip = if take(rest)? == [1] { take::<4>(rest)?.into() } else { take::<16>(rest)?.into() };
        named.push(SocketAddr::new(ip, u16::from_le_bytes(take(rest)?)));
    }
    let expires = u64::from_le_bytes(take(&mut &request[EXPIRY])?);
    Some(Opened { id, expires, named, client_key: take(rest)?, key: take(rest)?, user_data: take(rest)? })
}
