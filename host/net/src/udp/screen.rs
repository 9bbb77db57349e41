//! Looks at a client's datagram before netcode and renet do.
//!
//! renet 2.0 panics on a slice whose index is out of range, and keeps any number of empty messages that come
//! ahead of their turn. An honest client sends neither.

const SMALL_RELIABLE: u8 = 0;
const SMALL_UNRELIABLE: u8 = 1;
const ACK: u8 = 4;
/// How far ahead of those delivered a reliable message may be.
const WINDOW: u64 = 8192;

/// Whether netcode can take this datagram apart. It trusts the length that the first byte gives the sequence
/// number, before it has checked who sent it, and panics if that is too long. No honest one needs 8 bytes.
pub(super) fn is_well_framed(datagram: &[u8]) -> bool {
    const SIGNATURE: usize = 16;
    let sequence = datagram.first().map_or(0, |first| usize::from(first >> 4));
    sequence < 8 && datagram.len() > sequence + SIGNATURE
}

/// An error is the reason to drop the client.
pub(super) fn screen(datagram: &[u8], delivered: u64) -> Result<(), &'static str> {
    match datagram.split_first() {
        Some((&SMALL_UNRELIABLE | &ACK, _)) => Ok(()),
        Some((&SMALL_RELIABLE, rest)) if is_in_window(rest, delivered) == Some(true) => Ok(()),
        Some((2 | 3, _)) => Err("it sent a packet that is too large"),
        _ => Err("it sent a malformed packet"),
    }
}

fn is_in_window(mut bytes: &[u8], delivered: u64) -> Option<bool> {
    let _sequence = varint(&mut bytes)?;
    let &[_channel, high, low] = bytes.split_off(..3)? else { return None };
    for _ in 0..u16::from_be_bytes([high, low]) {
        if varint(&mut bytes)? > delivered + WINDOW {
            return Some(false);
        }
        let length = usize::try_from(varint(&mut bytes)?).ok()?;
        bytes.split_off(..length)?;
    }
    Some(true)
}

/// As QUIC writes them: the first two bits give the length.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let first = *bytes.split_off_first()?;
    let rest = bytes.split_off(..(1 << (first >> 6)) - 1)?;
    Some(rest.iter().fold(u64::from(first & 63), |value, &byte| value << 8 | u64::from(byte)))
}
