//! One client, whose every word is checked.

use std::collections::BTreeMap;

use playset::replica::Request;
use playset::{Name, Player, PlayerKind, TickRate, World};
use serde_json::json;

use super::inputs::Inputs;
use super::names::Names;
use crate::events::tell;
use crate::protocol::{
    Asked, MAX_CLIENT_PACKET, MAX_SERVER_PACKET, PROTOCOL_VERSION, Packet, ToClient, ToServer, clip, decode,
    version_mismatch, version_of,
};

/// A client sends one packet of input a tick. The rest is for its packs' messages.
const PACKETS_A_TICK: u64 = 4;
/// A stall of the server or the link lets packets heap up, so the allowance of this long can be saved.
const SAVED_SECONDS: u64 = 4;
const LONGEST_NAME: usize = 32;

/// One connection of a [`Server`](crate::Server). No two have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Peer(pub(super) u64);

pub(super) type Connections = BTreeMap<Peer, Connection>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// It has not said hello.
    Opening,
    /// It is loading the mode.
    Joining,
    Playing,
    Closed,
}

pub(super) struct Connection {
    pub phase: Phase,
    /// The name that it asked for, and then its player's.
    pub name: Option<String>,
    pub player: Option<Player>,
    pub outbox: Vec<Packet>,
    pub inputs: Inputs,
    /// Whether it has been sent the whole state.
    pub is_current: bool,
    /// The mode that it was last asked to prepare.
    pub asked: Option<u32>,
    /// What it said to that.
    pub answer: Option<Result<(), String>>,
    /// Why it was closed and whether that was its fault, until the world has been told.
    pub farewell: Option<(String, bool)>,
    pub opened: u64,
    pub heard: u64,
    pub closed: u64,
    rate: TickRate,
    allowance: u64,
    messages: Vec<(Name, Vec<u8>)>,
}

impl Connection {
    pub fn new(now: u64, rate: TickRate) -> Self {
        Self {
            phase: Phase::Opening,
            name: None,
            player: None,
            outbox: Vec::new(),
            inputs: Inputs::new(rate),
            is_current: false,
            asked: None,
            answer: None,
            farewell: None,
            opened: now,
            heard: now,
            closed: now,
            rate,
            allowance: most_saved(rate),
            messages: Vec::new(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.phase != Phase::Closed
    }

    pub fn send(&mut self, packet: Packet) {
        if packet.bytes.len() > MAX_SERVER_PACKET {
            self.close(&format!("a packet for it would be over {MAX_SERVER_PACKET} bytes"), true);
        } else if self.is_open() {
            self.outbox.push(packet);
        }
    }

    pub fn close(&mut self, reason: &str, is_fault: bool) {
        if self.is_open() {
            self.send(Packet::reliable(&ToClient::Bye { reason: reason.to_owned() }));
            (self.phase, self.farewell) = (Phase::Closed, Some((reason.to_owned(), is_fault)));
        }
    }

    pub fn refill(&mut self) {
        self.allowance = (self.allowance + PACKETS_A_TICK).min(most_saved(self.rate));
    }

    /// An error is the reason to drop it.
    pub fn receive(&mut self, bytes: &[u8], now: u64) -> Result<(), String> {
        if bytes.len() > MAX_CLIENT_PACKET {
            return Err(format!(
                "it sent a packet of {} bytes, and the most is {MAX_CLIENT_PACKET}",
                bytes.len()
            ));
        }
        self.allowance = self.allowance.checked_sub(1).ok_or("it flooded the server with packets")?;
        self.heard = now;
        if let Some(version) = version_of(bytes).filter(|&version| version != PROTOCOL_VERSION) {
            return Err(version_mismatch(PROTOCOL_VERSION, version));
        }
        match (decode(bytes).ok_or("it sent a malformed packet")?, self.phase) {
            (ToServer::Hello { name, .. }, Phase::Opening) => {
                let is_plain = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
                let is_name =
                    |name: &String| (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_plain);
                if !name.as_ref().is_none_or(is_name) {
                    return Err(format!(
                        "a player's name is 1 to {LONGEST_NAME} bytes of letters, digits, _ and -"
                    ));
                }
                (self.name, self.phase) = (name, Phase::Joining);
                let welcome = ToClient::Welcome { version: PROTOCOL_VERSION, tick_rate: self.rate.hertz() };
                self.send(Packet::reliable(&welcome));
            }
            (ToServer::Input { key, frames }, Phase::Playing) => self.inputs.receive(key, frames)?,
            // A sign of life may overtake the hello.
            (ToServer::Input { .. }, _) => {}
            (ToServer::Prepared { serial, refusal }, Phase::Joining | Phase::Playing) => {
                if self.asked == Some(serial) {
                    self.answer =
                        Some(refusal.map_or(Ok(()), |why| Err(clip(&why, 1000).replace('\n', " "))));
                }
            }
            // A name that does not exist here is one that no pack listens for.
            (ToServer::Message { name, payload }, Phase::Playing) => {
                self.messages.extend(Name::find(&name).map(|name| (name, payload)));
            }
            _ => return Err("it sent a packet out of turn".to_owned()),
        }
        Ok(())
    }

    /// Gives a client that has loaded the mode its player.
    pub fn admit(&mut self, world: &mut World) {
        let named = self.name.as_ref().and_then(|name| world.add_named_player(name, PlayerKind::Remote).ok());
        let player = named.unwrap_or_else(|| world.add_player(PlayerKind::Remote));
        self.name = world.player_name(player).map(str::to_owned);
        (self.player, self.phase) = (Some(player), Phase::Playing);
        tell(world, json!({ "what": "joined", "player": self.name }));
    }

    /// Hands the world this tick's input and messages.
    pub fn play(&mut self, world: &mut World, names: &Names, rewind: u64) {
        let Some(player) = self.player.filter(|_| self.is_open()) else { return };
        let (now, mut replica) = (world.ticks(), world.replica());
        self.messages.drain(..).for_each(|(name, payload)| replica.deliver(name, Some(player), payload));
        let frame = self.inputs.next();
        for action in frame.actions {
            let Some(name) = names.name(action.name) else { continue };
            replica.drive(player, name, action.state(), action.value());
        }
        replica.set_view(player, Some(frame.view.clamp(now.saturating_sub(rewind), now)));
        for asked in frame.requests {
            let request = match asked {
                Asked::Activate(ability) => names.name(ability).map(Request::Activate),
                Asked::Targeted(ability) => names.name(ability).map(Request::Targeted),
                Asked::Confirm => Some(Request::Confirm),
                Asked::Cancel => Some(Request::Cancel),
            };
            request.into_iter().for_each(|request| replica.request(player, request));
        }
    }
}

fn most_saved(rate: TickRate) -> u64 {
    PACKETS_A_TICK * SAVED_SECONDS * u64::from(rate.hertz().max(30))
}
