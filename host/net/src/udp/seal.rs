//! Gives each sealed datagram a nonce that its key has never had.
//!
//! netcode's keys come from the token, and its nonce is the datagram's sequence number. renetcode counts
//! those from 0 in the handshake, again in each connection, and again when a server restarts. So before a
//! datagram leaves, it is opened and sealed anew under the next number of a count that starts at random. It
//! is still netcode 1.02, and the other side needs to know nothing of this.

use chacha20poly1305::{AeadInPlace, ChaCha20Poly1305, KeyInit, Nonce, Tag};
use renetcode::{NETCODE_KEY_BYTES, generate_random_bytes};

use super::netcode::PROTOCOL_ID;

pub(super) type Key = [u8; NETCODE_KEY_BYTES];

const VERSION: &[u8; 13] = b"NETCODE 1.02\0";
/// The first byte of a connection request, which is the one packet that is not sealed.
pub(super) const REQUEST: u8 = 0;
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

    /// Goes on with its count under another key.
    pub fn rekey(&mut self, key: Key) {
        self.cipher = ChaCha20Poly1305::new(&key.into());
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
