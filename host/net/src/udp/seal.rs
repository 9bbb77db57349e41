//! Gives each sealed datagram a nonce that its key has never had.
//!
//! netcode's keys come from the token, and its nonce is the datagram's sequence number. renetcode counts
//! those from 0 in the handshake, again in each connection, and again when a server restarts. So before a
//! datagram leaves, it is opened and sealed anew under the next number of a count that starts at random. It
//! is still netcode 1.02, and the other side needs to know nothing of this.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{AeadInPlace, ChaCha20Poly1305, KeyInit, Nonce, Tag, XChaCha20Poly1305, XNonce};
use renetcode::{NETCODE_KEY_BYTES, generate_random_bytes};

use super::netcode::PROTOCOL_ID;
use super::token::PrivateKey;

type Key = [u8; NETCODE_KEY_BYTES];

const VERSION: &[u8; 13] = b"NETCODE 1.02\0";
/// The first byte of a connection request, which is the one packet that is not sealed.
const REQUEST: u8 = 0;
/// The bytes of a sequence number. A server of the first release drops one of eight.
const DIGITS: u8 = 7;

/// Seals all that one side sends under one token.
pub(super) struct Seal {
    cipher: ChaCha20Poly1305,
    next: u64,
    datagram: Vec<u8>,
}

impl Seal {
    pub fn new(key: Key) -> Self {
        // One bit is left for the count to grow into.
        let next = u64::from_le_bytes(generate_random_bytes()) >> (65 - 8 * DIGITS);
        Self { cipher: ChaCha20Poly1305::new(&key.into()), next, datagram: Vec::new() }
    }

    /// What to send in place of netcode's datagram. One that was sealed under another key must not leave.
    pub fn renumber<'a>(&'a mut self, datagram: &'a [u8]) -> Option<&'a [u8]> {
        let (&first, rest) = datagram.split_first()?;
        if first == REQUEST {
            return Some(datagram);
        }
        let (old_number, rest) = rest.split_at_checked((first >> 4).into())?;
        let (sealed, tag) = rest.split_last_chunk()?;
        let (new_first, digits) = (DIGITS << 4 | first & 15, self.next.to_le_bytes());
        let new_number = &digits[..DIGITS.into()];
        self.next += 1;

        self.datagram.clear();
        self.datagram.push(new_first);
        self.datagram.extend_from_slice(new_number);
        self.datagram.extend_from_slice(sealed);
        let (body, cipher) = (&mut self.datagram[1 + new_number.len()..], &self.cipher);
        cipher.decrypt_in_place_detached(&nonce(old_number), &signed(first), body, &Tag::from(*tag)).ok()?;
        let tag = cipher.encrypt_in_place_detached(&nonce(new_number), &signed(new_first), body).ok()?;
        self.datagram.extend_from_slice(&tag);
        Some(&self.datagram)
    }
}

fn nonce(number: &[u8]) -> Nonce {
    let mut nonce = Nonce::default();
    nonce[4..4 + number.len()].copy_from_slice(number);
    nonce
}

/// What netcode signs along with a datagram that starts with this byte.
fn signed(first: u8) -> [u8; 22] {
    let mut signed = [first; 22];
    signed[..13].copy_from_slice(VERSION);
    signed[13..21].copy_from_slice(&PROTOCOL_ID.to_le_bytes());
    signed
}

/// A server's seals, one for each address that has brought a token.
pub(super) struct Seals {
    tokens: XChaCha20Poly1305,
    by_address: HashMap<SocketAddr, Entry>,
}

struct Entry {
    seal: Seal,
    /// When its token expires, in seconds.
    expires: u64,
    is_connected: bool,
}

/// What a connection request holds.
pub(super) enum Request {
    Token(Opened),
    /// Nothing that was made with the server's key.
    Foreign,
}

/// What a server needs of a token.
pub(super) struct Opened {
    key: Key,
    pub expires: u64,
}

impl Seals {
    pub fn new(key: &PrivateKey) -> Self {
        Self { tokens: XChaCha20Poly1305::new(&key.0.into()), by_address: HashMap::new() }
    }

    /// `None` if the datagram is no connection request, or a late one of a client that has connected.
    pub fn read_request(&self, from: SocketAddr, datagram: &[u8]) -> Option<Request> {
        let request = datagram.strip_prefix(&[REQUEST])?;
        let is_connected = self.by_address.get(&from).is_some_and(|entry| entry.is_connected);
        (!is_connected).then(|| self.open(request).map_or(Request::Foreign, Request::Token))
    }

    fn open(&self, request: &[u8]) -> Option<Opened> {
        // The version, the protocol's id and the time of expiry.
        let (header, rest) = request.split_first_chunk::<29>()?;
        let (nonce, rest) = rest.split_first_chunk::<24>()?;
        let sealed = Payload { msg: rest.get(..1024)?, aad: header };
        let token = self.tokens.decrypt(&XNonce::from(*nonce), sealed).ok()?;

        // The client's id and the time-out come first, then the addresses, and then the client's key.
        let (count, mut rest) = token.get(12..)?.split_first_chunk()?;
        for _ in 0..u32::from_le_bytes(*count) {
            let is_ipv4 = *rest.split_off_first()? == 1;
            rest.split_off(..if is_ipv4 { 4 + 2 } else { 16 + 2 })?;
        }
        let key = *rest.get(NETCODE_KEY_BYTES..)?.first_chunk()?;
        Some(Opened { key, expires: u64::from_le_bytes(*header.last_chunk()?) })
    }

    /// netcode is about to answer this token. An address that comes back goes on with its count.
    pub fn accept(&mut self, address: SocketAddr, Opened { key, expires }: Opened, now: Duration) {
        if let Some(entry) = self.by_address.get_mut(&address) {
            entry.seal.cipher = ChaCha20Poly1305::new(&key.into());
            entry.expires = entry.expires.max(expires);
        } else {
            self.by_address.retain(|_, entry| entry.is_connected || entry.expires >= now.as_secs());
            self.by_address.insert(address, Entry { seal: Seal::new(key), expires, is_connected: false });
        }
    }

    /// The seal of a connection outlasts its token.
    pub fn keep(&mut self, address: SocketAddr) {
        if let Some(entry) = self.by_address.get_mut(&address) {
            entry.is_connected = true;
        }
    }

    pub fn release(&mut self, address: SocketAddr) {
        if let Some(entry) = self.by_address.get_mut(&address) {
            entry.is_connected = false;
        }
    }

    pub fn renumber<'a>(&'a mut self, to: SocketAddr, datagram: &'a [u8]) -> Option<&'a [u8]> {
        self.by_address.get_mut(&to)?.seal.renumber(datagram)
    }
}
