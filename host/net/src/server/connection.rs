//! One client, whose every word is checked.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use playset::catalog::Game;
use playset::replica::Request;
use playset::sdk::Account;
use playset::{Name, Player, TickRate, World};

use super::inputs::Inputs;
use super::names::Names;
use super::shelf::Orders;
use super::view::View;
use crate::protocol::{
    Asked, MAX_CLIENT_PACKET, MAX_SERVER_PACKET, PROTOCOL_VERSION, Packet, Terms, ToClient, ToServer,
    bad_name, clip, decode, is_name, version_mismatch, version_of,
};
use crate::refusal::{Refusal, RefusalKind};

/// A client sends at most one packet of input a tick. The rest is for its packs' messages.
const PACKETS_A_TICK: u64 = 4;
/// A stall of the server or the link lets packets heap up, so the allowance of this long can be saved.
const SAVED_SECONDS: u64 = 4;

/// One connection of a [`Server`](crate::Server). No two have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Peer(pub(super) u64);

pub(super) type Connections = BTreeMap<Peer, Connection>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// It has not said hello.
    Opening,
    /// It has, and has yet to be admitted.
    Applying,
    /// It is loading the mode.
    Joining,
    /// It has the mode, and gets its seat next.
    Loaded,
    Playing,
    Closed,
}

/// What a transport knows of a client.
#[derive(Default)]
pub(crate) struct Origin {
    pub address: Option<SocketAddr>,
    pub account: Option<Account>,
    /// Tells its token from others. A client that reconnects brings the same.
    pub token: Option<u64>,
}

/// In which way a connection has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// The client or the server wanted it so.
    Wanted,
    /// The client is at fault, which is worth a warning.
    Fault,
    /// It may come back.
    Lost,
}

pub(super) struct Connection {
    pub phase: Phase,
    pub origin: Origin,
    /// The name that it asked for, and then its player's.
    pub name: Option<String>,
    /// Whether it wants the seat that it had, or nothing.
    pub is_back: bool,
    /// What it has said of its game.
    pub game: Option<Option<Game>>,
    /// While it loads, the seat that it has come for.
    pub seat: Option<Player>,
    pub player: Option<Player>,
    pub outbox: Vec<Packet>,
    pub inputs: Inputs,
    pub view: View,
    pub orders: Orders,
    /// The mode that it was last asked to prepare.
    pub asked: Option<u32>,
    /// What it said to that.
    pub answer: Option<Result<(), Refusal>>,
    /// Why it was closed, until the world has been told.
    pub farewell: Option<(Refusal, Ending)>,
    pub opened: u64,
    pub heard: u64,
    pub closed: u64,
    pub round_trip: Duration,
    pub loss: f32,
    /// Whether it has said hello in this version of the protocol.
    pub is_welcome: bool,
    rate: TickRate,
    allowance: u64,
    messages: Vec<(Name, Vec<u8>)>,
}

impl Connection {
    pub fn new(origin: Origin, now: u64, rate: TickRate) -> Self {
        Self {
            phase: Phase::Opening,
            origin,
            name: None,
            is_back: false,
            game: None,
            seat: None,
            player: None,
            outbox: Vec::new(),
            inputs: Inputs::new(rate),
            view: View::default(),
            orders: Orders::default(),
            asked: None,
            answer: None,
            farewell: None,
            opened: now,
            heard: now,
            closed: now,
            round_trip: Duration::ZERO,
            loss: 0.0,
            is_welcome: false,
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
            let reason = format!("a packet for it would be over {MAX_SERVER_PACKET} bytes");
            self.close(RefusalKind::Invalid.because(reason), Ending::Fault);
        } else if self.is_open() {
            self.outbox.push(packet);
        }
    }

    pub fn close(&mut self, refusal: Refusal, ending: Ending) {
        if self.is_open() {
            let reason = clip(&refusal.message, 2000).to_owned();
            self.send(Packet::reliable(&match refusal.kind {
                RefusalKind::Protocol => ToClient::Bye { reason },
                kind => ToClient::Refused(kind.because(reason)),
            }));
            (self.phase, self.farewell) = (Phase::Closed, Some((refusal, ending)));
        }
    }

    pub fn refill(&mut self) {
        self.allowance = (self.allowance + PACKETS_A_TICK).min(most_saved(self.rate));
    }

    /// An error is the reason to drop it.
    pub fn receive(&mut self, bytes: &[u8], now: u64, terms: Terms) -> Result<(), Refusal> {
        let invalid = |reason: &str| RefusalKind::Invalid.because(reason);
        if bytes.len() > MAX_CLIENT_PACKET {
            let size = bytes.len();
            return Err(invalid(&format!(
                "it sent a packet of {size} bytes, and the most is {MAX_CLIENT_PACKET}"
            )));
        }
        self.allowance =
            self.allowance.checked_sub(1).ok_or_else(|| invalid("it flooded the server with packets"))?;
        self.heard = now;
        if let Some(version) = version_of(bytes).filter(|&version| version != PROTOCOL_VERSION) {
            return Err(RefusalKind::Protocol.because(version_mismatch(PROTOCOL_VERSION, version)));
        }
        match (decode(bytes).ok_or_else(|| invalid("it sent a malformed packet"))?, self.phase) {
            (ToServer::Hello { name, is_back, .. }, Phase::Opening) => {
                if !name.as_deref().is_none_or(is_name) {
                    return Err(bad_name());
                }
                (self.name, self.is_back, self.is_welcome, self.phase) =
                    (name, is_back, true, Phase::Applying);
                let tick_rate = self.rate.hertz();
                self.send(Packet::reliable(&ToClient::Welcome {
                    version: PROTOCOL_VERSION,
                    tick_rate,
                    terms,
                }));
            }
            (ToServer::Game(game), Phase::Applying | Phase::Joining) if self.game.is_none() => {
                if game.as_ref().is_some_and(|game| Game::new(&game.id, &game.version).is_err()) {
                    return Err(invalid("it sent a malformed packet"));
                }
                self.game = Some(game);
            }
            (ToServer::Input { key, frames }, Phase::Playing) => {
                self.inputs.receive(key, frames).map_err(invalid)?;
            }
            // A sign of life may overtake the hello.
            (ToServer::Input { .. }, _) => {}
            (ToServer::Prepared { serial, refusal }, Phase::Joining | Phase::Playing)
                if self.game.is_some() =>
            {
                if self.asked == Some(serial) {
                    self.answer = Some(refusal.map_or(Ok(()), |Refusal { kind, message }| {
                        let kind = if kind == RefusalKind::Game { kind } else { RefusalKind::Packs };
                        Err(kind.because(clip(&message, 1000).replace('\n', " ")))
                    }));
                }
            }
            // A name that does not exist here is one that no pack listens for.
            (ToServer::Message { name, payload }, Phase::Playing) => {
                self.messages.extend(Name::find(&name).map(|name| (name, payload)));
            }
            (ToServer::Want { serial, name }, Phase::Joining | Phase::Loaded | Phase::Playing)
                if self.game.is_some() =>
            {
                if !self.orders.ask(serial, name) {
                    return Err(invalid("it flooded the server with packets"));
                }
            }
            (ToServer::Fetch { parcel, chunks }, Phase::Joining | Phase::Loaded | Phase::Playing)
                if self.game.is_some() =>
            {
                self.orders.fetch(parcel, chunks);
            }
            _ => return Err(invalid("it sent a packet out of turn")),
        }
        Ok(())
    }

    /// Gives up its player, who then holds no key.
    pub fn let_go(&mut self, world: &mut World, names: &Names) -> Option<Player> {
        let (player, mut replica) = (self.player.take()?, world.replica());
        for action in self.inputs.release() {
            if let Some(name) = names.name(action.name) {
                replica.drive(player, name, action.state(), action.value());
            }
        }
        replica.set_view(player, None);
        Some(player)
    }

    /// Hands the world this tick's input and messages.
    pub fn play(&mut self, world: &mut World, names: &Names, rewind: u64) {
        let Some(player) = self.player.filter(|_| self.is_open()) else { return };
        let (now, mut replica) = (world.ticks(), world.replica());
        self.messages.drain(..).for_each(|(name, payload)| replica.deliver(name, Some(player), payload));
        let frame = self.inputs.next();
        for action in &frame.actions {
            let Some(name) = names.name(action.name) else { continue };
            replica.drive(player, name, action.state(), action.value());
        }
        replica.set_view(player, Some(frame.view.clamp(now.saturating_sub(rewind), now)));
        for &asked in &frame.requests {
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
