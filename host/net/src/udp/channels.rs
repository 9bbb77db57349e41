//! Packets in and out of renet's channels.

use std::time::Duration;

use renet::{ChannelConfig, ClientId, ConnectionConfig, RenetClient, RenetServer, SendType};

use crate::client::Client;
use crate::protocol::MAX_SERVER_PACKET;
use crate::server::{Peer, Server};

const UNRELIABLE: u8 = 0;
const RELIABLE: u8 = 1;
/// Any less, and a link with a round trip of 100 ms would carry everything twice.
const RESEND_TIME: Duration = Duration::from_millis(180);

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

/// Says whether renet should send now. Between updates it would send only a datagram of acknowledgements.
pub(crate) fn send_to_client(server: &mut Server, peer: Peer, renet: &mut RenetServer, id: ClientId) -> bool {
    let packets = server.take_packets(peer);
    let is_due = !packets.is_empty() || !server.is_connected(peer);
    for packet in packets {
        renet.send_message(id, if packet.reliable { RELIABLE } else { UNRELIABLE }, packet.bytes);
    }
    is_due
}

pub(crate) fn send_to_server(client: &mut Client, renet: &mut RenetClient) {
    for packet in client.take_packets() {
        renet.send_message(if packet.reliable { RELIABLE } else { UNRELIABLE }, packet.bytes);
    }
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
    if let Some(reason) = renet.disconnect_reason(id) {
        server.expel(peer, &format!("its channels broke down: {reason}"));
    }
    reliable
}

pub(crate) fn deliver_to_client(client: &mut Client, renet: &mut RenetClient) {
    for channel in [RELIABLE, UNRELIABLE] {
        std::iter::from_fn(|| renet.receive_message(channel)).for_each(|bytes| client.receive(&bytes));
    }
}
