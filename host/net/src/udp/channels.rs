//! Packets in and out of renet's channels, and renet's packets in and out of datagrams.
//!
//! renet makes a packet for each channel and one for acknowledgements. Each datagram costs about 50 bytes and a
//! system call, so they travel in bundles, once the other side is known to speak this protocol.

use std::time::Duration;

use renet::{
    ChannelConfig, ClientId, ConnectionConfig, DisconnectReason, RenetClient, RenetServer, SendType,
};

use crate::client::{Client, Status};
use crate::protocol::MAX_SERVER_PACKET;
use crate::server::{Peer, Server};

const UNRELIABLE: u8 = 0;
const RELIABLE: u8 = 1;
/// Any less, and a link with a round trip of 100 ms would carry everything twice.
const RESEND_TIME: Duration = Duration::from_millis(200);
/// The first byte of a bundle, which no packet of renet's has. Each packet in it follows two bytes of length.
const BUNDLE: u8 = 0x80;
/// With its headers, a datagram then fits the least that IPv6 carries.
const MOST_BUNDLED: usize = 1200;

pub(crate) fn config() -> ConnectionConfig {
    let channels = |max_memory_usage_bytes| {
        let reliable = SendType::ReliableOrdered { resend_time: RESEND_TIME };
        vec![
            ChannelConfig {
                channel_id: UNRELIABLE,
                max_memory_usage_bytes: 1 << 20,
                send_type: SendType::Unreliable,
            },
            ChannelConfig { channel_id: RELIABLE, max_memory_usage_bytes, send_type: reliable },
        ]
    };
    ConnectionConfig {
        available_bytes_per_tick: 60_000,
        server_channels_config: channels(2 * MAX_SERVER_PACKET),
        client_channels_config: channels(1 << 20),
    }
}

/// Gives the payloads of the datagrams for a client. Between updates there would be only acknowledgements, so there are
/// none.
pub(crate) fn send_to_client(
    server: &mut Server,
    peer: Peer,
    renet: &mut RenetServer,
    id: ClientId,
    send: impl FnMut(&[u8]),
) {
    let packets = server.take_packets(peer);
    if packets.is_empty() && server.is_connected(peer) {
        return;
    }
    for packet in packets {
        renet.send_message(id, if packet.reliable { RELIABLE } else { UNRELIABLE }, packet.bytes);
    }
    server.note_link(peer, Duration::from_secs_f64(renet.rtt(id)), renet.packet_loss(id) as f32);
    let packets = renet.get_packets_to_send(id).unwrap_or_default();
    bundle(&packets, if server.has_welcomed(peer) { MOST_BUNDLED } else { 0 }, send);
}

/// The same for the server.
pub(crate) fn send_to_server(client: &mut Client, renet: &mut RenetClient, send: impl FnMut(&[u8])) {
    let packets = client.take_packets();
    if packets.is_empty() && *client.status() == Status::Playing {
        return;
    }
    for packet in packets {
        renet.send_message(if packet.reliable { RELIABLE } else { UNRELIABLE }, packet.bytes);
    }
    bundle(&renet.get_packets_to_send(), if client.is_welcome() { MOST_BUNDLED } else { 0 }, send);
}

/// A packet that fits no bundle of `room` bytes goes alone.
fn bundle(packets: &[Vec<u8>], room: usize, mut send: impl FnMut(&[u8])) {
    let (mut bytes, mut held) = ([BUNDLE; MOST_BUNDLED], 1);
    for packet in packets {
        let size = 2 + packet.len();
        if 1 + size > room {
            send(packet);
            continue;
        }
        if held + size > room {
            send(&bytes[..std::mem::replace(&mut held, 1)]);
        }
        bytes[held..][..2].copy_from_slice(&(packet.len() as u16).to_le_bytes());
        bytes[held..][2..size].copy_from_slice(packet);
        held += size;
    }
    if held > 1 {
        send(&bytes[..held]);
    }
}

/// renet's packets in a datagram. What is wrong with a bundle gives an empty one, which is malformed.
pub(crate) fn unbundle(payload: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (alone, mut rest) =
        payload.strip_prefix(&[BUNDLE]).map_or((Some(payload), &[][..]), |rest| (None, rest));
    alone.into_iter().chain(std::iter::from_fn(move || {
        let bytes = Some(std::mem::take(&mut rest)).filter(|bytes| !bytes.is_empty())?;
        let parts = bytes
            .split_first_chunk()
            .and_then(|(&length, bytes)| bytes.split_at_checked(u16::from_le_bytes(length).into()));
        let packet;
        (packet, rest) = parts.unwrap_or_default();
        Some(packet)
    }))
}

/// Gives the number of reliable packets.
pub(crate) fn deliver_to_server(
    server: &mut Server,
    peer: Peer,
    renet: &mut RenetServer,
    id: ClientId,
) -> u64 {
    let mut deliver = |channel: u8| {
        let packets = std::iter::from_fn(|| renet.receive_message(id, channel));
        packets.map(|bytes| server.receive(peer, &bytes)).count() as u64
    };
    let reliable = deliver(RELIABLE);
    deliver(UNRELIABLE);
    match renet.disconnect_reason(id) {
        Some(DisconnectReason::SendChannelError { .. }) => server.lose(peer, "it has fallen too far behind"),
        Some(reason) => server.expel(peer, &format!("its channels broke down: {reason}")),
        None => {}
    }
    reliable
}

pub(crate) fn deliver_to_client(client: &mut Client, renet: &mut RenetClient) {
    for channel in [RELIABLE, UNRELIABLE] {
        std::iter::from_fn(|| renet.receive_message(channel)).for_each(|bytes| client.receive(&bytes));
    }
}
