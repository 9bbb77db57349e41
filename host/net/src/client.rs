//! The side that follows a server, and predicts its own player.

mod clock;
mod follow;
mod mirror;
mod names;
mod outgoing;
mod prediction;
mod track;

use std::any::Any;
use std::collections::VecDeque;

use playset::{
    Actor, Change, Diagnostic, Diagnostics, Name, Player, PlayerKind, Progress, Role, TickRate, World,
};

use self::clock::Clock;
use self::follow::Follower;
use self::mirror::{Mirror, Moves, Stamp};
use self::outgoing::Frames;
use self::prediction::Prediction;
use crate::events::report;
use crate::motion::Motion;
use crate::protocol::{
    MAX_CLIENT_PACKET, MAX_SERVER_PACKET, MAX_TICK, PROTOCOL_VERSION, Packet, ToClient, ToServer, clip,
    decode, malformed, version_mismatch, version_of,
};

/// How long a server may be silent.
const TIMEOUT_SECONDS: u64 = 5;
/// How many bytes may wait, as they do while a mode that was forced on it is being loaded.
const MOST_WAITING: usize = 8 * MAX_SERVER_PACKET;

/// Where a [`Client`] stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The server has not answered yet.
    Connecting,
    /// It is loading the server's mode, or waits for the first state.
    Joining,
    /// Its world follows the server's.
    Playing,
    /// It is over, for these reasons.
    Ended(Diagnostics),
}

/// Ticks a world that follows a server's.
///
/// The world needs [`Role::Client`] and the server's [tick rate](Self::tick_rate). The client speaks for its
/// first local player, and adds one if there is none. Changes are prepared on another thread unless the
/// world's loading is [blocking](playset::Loading::Blocking).
pub struct Client {
    status: Status,
    rate: Option<TickRate>,
    outbox: Vec<Packet>,
    /// The reliable packets that have not been acted on, each with its size.
    inbox: VecDeque<(ToClient, usize)>,
    moves: Vec<(Stamp, Moves)>,
    waiting_bytes: usize,
    /// The ticks since the last packet.
    silence: u64,
    /// Whether a tick has begun and not ended.
    is_in_tick: bool,
    player: Option<Player>,
    follower: Follower,
    mirror: Mirror,
    clock: Clock,
    prediction: Prediction,
    frames: Frames,
}

impl Client {
    /// A client whose first packet is ready. Its player gets this name on the server, if that is free.
    pub fn new(name: Option<&str>) -> Self {
        let name = name.map(|name| clip(name, 256).to_owned());
        Self {
            status: Status::Connecting,
            rate: None,
            outbox: vec![Packet::reliable(&ToServer::Hello { version: PROTOCOL_VERSION, name })],
            inbox: VecDeque::new(),
            moves: Vec::new(),
            waiting_bytes: 0,
            silence: 0,
            is_in_tick: false,
            player: None,
            follower: Follower::default(),
            mirror: Mirror::default(),
            clock: Clock::default(),
            prediction: Prediction::default(),
            frames: Frames::default(),
        }
    }

    /// Predicts, corrects and blends this state, which the server sends in place of position and aim.
    pub fn add_motion<M: Motion>(&mut self) {
        self.mirror.motions.add::<M>();
    }

    /// Puts an actor where the server has it in the next tick, even if it is at rest. That is needed when the
    /// game has given it another entity, as when a level is loaded late.
    pub fn place_again(&mut self, actor: Actor) {
        self.mirror.place_again(actor);
    }

    /// Where it stands.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The change that the server has asked for, and how far it has come. It stands in for [`World::progress`].
    pub fn progress(&self) -> Option<(&Change, &Progress)> {
        self.follower.progress()
    }

    /// The local player that it speaks for, from its first tick on.
    pub fn player(&self) -> Option<Player> {
        self.player
    }

    /// What the server calls a player. In this world the own one has its local name, such as `player`.
    pub fn player_name(&self, player: Player) -> Option<&str> {
        self.mirror.player_name(player)
    }

    /// The server's tick rate, once it has answered. Packets can be exchanged for it before there is a world.
    pub fn tick_rate(&self) -> Option<TickRate> {
        self.rate
    }

    /// Takes in a packet. One that is malformed or too large ends the connection.
    pub fn receive(&mut self, bytes: &[u8]) {
        if !self.has_ended() {
            self.silence = 0;
            self.accept(bytes).unwrap_or_else(|faults| self.end(faults));
        }
    }

    /// Takes the packets for the server.
    pub fn take_packets(&mut self) -> Vec<Packet> {
        std::mem::take(&mut self.outbox)
    }

    /// Ends the connection, as when its transport has. An earlier reason stays.
    pub fn disconnect(&mut self, reason: Diagnostic) {
        self.end(reason.into());
    }

    /// Brings the world up to the server's newest state, and advances it by one tick.
    pub fn tick(&mut self, world: &mut World) {
        self.tick_with(world, &mut ());
    }

    /// The same, with the game's state lent as by [`World::with`].
    pub fn tick_with(&mut self, world: &mut World, game: &mut dyn Any) {
        self.begin_tick(world, game);
        self.end_tick(world, game);
    }

    /// The first half of [`tick_with`](Self::tick_with), which ticks the world. Step the game's physics next, for
    /// the own pawn alone.
    pub fn begin_tick(&mut self, world: &mut World, game: &mut dyn Any) {
        if !self.has_ended() {
            self.catch_up(world, game).unwrap_or_else(|faults| self.end(faults));
        }
        world.with(game).tick();
        // Only the server changes the mode.
        while world.take_request().is_some() {}
        self.is_in_tick = true;
    }

    /// The second half, which notes where the own pawn is now and sends its input.
    pub fn end_tick(&mut self, world: &mut World, game: &mut dyn Any) {
        if !std::mem::take(&mut self.is_in_tick) {
            return;
        }
        self.mirror.motions.take_faults().into_iter().for_each(|fault| report(world, fault));
        match self.player.filter(|_| self.status == Status::Playing) {
            Some(player) => self.send_input(world, game, player),
            None => {
                world.replica().take_shown();
                let alive = ToServer::Input { key: 0, frames: Vec::new() };
                self.outbox.extend((!self.has_ended()).then(|| Packet::unreliable(&alive)));
            }
        }
    }

    fn has_ended(&self) -> bool {
        matches!(self.status, Status::Ended(_))
    }

    fn end(&mut self, reasons: Diagnostics) {
        if !self.has_ended() {
            // If it could not load the mode, that is why the server lets it go.
            let own = self.follower.refusal().filter(|_| self.status == Status::Joining);
            self.status = Status::Ended(own.unwrap_or(reasons));
            (self.inbox, self.moves, self.follower) = Default::default();
        }
    }

    fn accept(&mut self, bytes: &[u8]) -> Result<(), Diagnostics> {
        if let Some(version) = version_of(bytes).filter(|&version| version != PROTOCOL_VERSION) {
            return Err(Diagnostic::error(version_mismatch(version, PROTOCOL_VERSION)).into());
        }
        let message = Some(bytes).filter(|bytes| bytes.len() <= MAX_SERVER_PACKET).and_then(decode);
        match (message.ok_or_else(malformed)?, self.rate) {
            (ToClient::Bye { reason }, _) => {
                let reason = clip(&reason, 2000).replace('\n', " ");
                return Err(Diagnostic::error(format!("the server closed the connection: {reason}")).into());
            }
            (ToClient::Welcome { tick_rate: hertz @ 1..=10_000, .. }, None) => {
                (self.rate, self.status) = (Some(TickRate::new(hertz)), Status::Joining);
            }
            (ToClient::Alive, _) => {}
            (ToClient::Poses { own: Some((_, pose)), .. }, _) if !pose.is_finite() => return Err(malformed()),
            (ToClient::Poses { tick, confirmed, own, moving }, _) => {
                self.keep_moves(Stamp { tick, confirmed }, Moves::Poses(own, moving), bytes.len())?;
            }
            (ToClient::States { tick, confirmed, own, moving }, _) => {
                self.keep_moves(Stamp { tick, confirmed }, Moves::States(own, moving), bytes.len())?;
            }
            (ToClient::Welcome { .. }, _) | (_, None) => return Err(malformed()),
            (message, Some(_)) => {
                let size = bytes.len() + size_of::<ToClient>();
                self.waiting_bytes += size;
                if self.waiting_bytes > MOST_WAITING {
                    return Err(Diagnostic::error("this client has fallen too far behind the server").into());
                }
                self.inbox.push_back((message, size));
            }
        }
        Ok(())
    }

    fn keep_moves(&mut self, stamp: Stamp, moves: Moves, size: usize) -> Result<(), Diagnostics> {
        if stamp.tick.max(stamp.confirmed) > MAX_TICK || size > MAX_CLIENT_PACKET {
            return Err(malformed());
        }
        if self.moves.len() >= 1024 {
            self.moves.drain(..512);
        }
        self.moves.push((stamp, moves));
        Ok(())
    }

    fn catch_up(&mut self, world: &mut World, game: &mut dyn Any) -> Result<(), Diagnostics> {
        let (role, rate) = (world.config().role, world.config().tick_rate);
        if role != Role::Client || self.rate.is_some_and(|servers| servers != rate) {
            let hertz = self.rate.unwrap_or(rate).hertz();
            let error = Diagnostic::error(format!("the world `{}` cannot follow this server", world.name()));
            return Err(error.help(format!("make it with `Role::Client` and a tick rate of {hertz}")).into());
        }
        self.silence += 1;
        if self.silence > TIMEOUT_SECONDS * u64::from(rate.hertz()) {
            let error =
                Diagnostic::error(format!("the server has not answered for {TIMEOUT_SECONDS} seconds"));
            return Err(error.help("check that it still runs, and that this machine can reach it").into());
        }
        let player = *self.player.get_or_insert_with(|| {
            let local = world.players().find(|&player| world.player_kind(player) == Some(PlayerKind::Local));
            local.unwrap_or_else(|| world.add_player(PlayerKind::Local))
        });
        self.follower.take_over(world);

        // What was done since the last tick goes to the server with the next.
        let key = world.ticks() + 1;
        self.mirror.note_predictions(world, player, key);
        self.read_inbox(world, game, player)?;
        self.outbox.extend(self.follower.poll());
        self.move_actors(world, game, player)
    }

    fn read_inbox(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        player: Player,
    ) -> Result<(), Diagnostics> {
        while let Some((message, size)) = self.inbox.pop_front() {
            match message {
                ToClient::Prepare { serial, change, offer } => {
                    self.mirror.names.charge_offer(&offer)?;
                    self.follower.prepare(world, serial, change, *offer);
                }
                ToClient::Abandon => self.follower.abandon(),
                ToClient::Commit { serial } => {
                    self.outbox.extend(self.follower.poll());
                    if !self.follower.commit(world, game, serial)? {
                        self.inbox.push_front((ToClient::Commit { serial }, size));
                        break;
                    }
                    self.mirror.touch_all();
                }
                ToClient::Update { tick, confirmed, you, changes } => {
                    if tick > MAX_TICK || confirmed > world.ticks() {
                        return Err(malformed());
                    }
                    self.clock.hear(tick);
                    self.mirror.apply(world, game, (you, player), Stamp { tick, confirmed }, changes)?;
                    self.status = Status::Playing;
                }
                ToClient::Message { name, payload } => {
                    Name::find(&name).into_iter().zip([payload]).for_each(|(name, payload)| {
                        world.replica().deliver(name, None, payload);
                    });
                }
                _ => return Err(malformed()),
            }
            self.waiting_bytes -= size;
        }
        Ok(())
    }

    fn move_actors(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        player: Player,
    ) -> Result<(), Diagnostics> {
        let (rate, pawn) = (world.config().tick_rate, world.pawn(player));
        self.prediction.follow(pawn);
        let mut correction = None;
        for (stamp, moves) in self.moves.drain(..) {
            self.clock.hear(stamp.tick);
            if let Some((id, place)) = self.mirror.note_moves(stamp.tick, moves)?
                && pawn.is_some()
                && self.mirror.actor(id) == pawn
                && self.prediction.is_news(stamp.tick)
            {
                correction = Some((stamp.confirmed, place));
            }
        }
        self.clock.advance(rate);
        let unconfirmed = world.ticks().saturating_sub(self.mirror.confirmed());
        world.replica().set_clock(self.clock.now(), unconfirmed.try_into().unwrap_or(u32::MAX));
        world.with(game).edit(|cx| {
            self.mirror.place_others(cx, pawn, self.clock.view(rate), rate);
            self.prediction.correct(cx, correction, &mut self.mirror.motions);
        });
        Ok(())
    }

    fn send_input(&mut self, world: &mut World, game: &mut dyn Any, player: Player) {
        let key = world.ticks();
        self.mirror.note_predictions(world, player, key);
        world.with(game).edit(|cx| self.prediction.record(cx, key, &mut self.mirror.motions));
        let view = self.clock.view(world.config().tick_rate);
        self.outbox.push(self.frames.next(world, player, &self.mirror.names, view));
        for message in Vec::from_iter(world.drain_messages()) {
            let packet = Packet::reliable(&ToServer::Message {
                name: message.name.to_string(),
                payload: message.payload,
            });
            if packet.bytes.len() <= MAX_CLIENT_PACKET {
                self.outbox.push(packet);
            } else {
                let error = Diagnostic::error(format!("the message `{}` is too large to send", message.name));
                report(
                    world,
                    error.help(format!("with its name it may have {MAX_CLIENT_PACKET} bytes: split it")),
                );
            }
        }
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client").field("status", &self.status).finish_non_exhaustive()
    }
}
