//! The side that follows a server, and predicts its own player.

mod clock;
mod fetch;
mod follow;
mod mirror;
mod names;
mod outgoing;
mod prediction;
mod track;
mod transfer;

use std::any::Any;
use std::collections::VecDeque;

use playset::delivery::Receiver;
use playset::{
    Actor, Change, Diagnostic, Diagnostics, Name, Player, PlayerKind, Progress, Role, TickRate, World,
};
use serde_json::json;

use self::clock::Clock;
use self::follow::Follower;
use self::mirror::{Mirror, Moves};
use self::outgoing::Frames;
use self::prediction::Prediction;
use self::track::Past;
use crate::delta::Delta;
use crate::events::{report, tell};
use crate::motion::Motion;
use crate::protocol::{
    MAX_CLIENT_PACKET, MAX_SERVER_PACKET, MAX_TICK, PROTOCOL_VERSION, Packet, Stamp, Terms, ToClient,
    ToServer, clip, malformed, version_mismatch, version_of,
};
use crate::refusal::{Refusal, RefusalKind};

/// How long a server may be silent before it has said otherwise.
const TIMEOUT_SECONDS: u64 = 5;
/// How long each attempt to reconnect may stay without an answer.
const RETRY_SECONDS: u64 = 2;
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
    /// It has lost a server that keeps its seat, and tries to get back. Its world stays as it last heard of it.
    Reconnecting,
}

/// Why a client ends.
type End = (RefusalKind, Diagnostics);

fn invalid(faults: Diagnostics) -> End {
    (RefusalKind::Invalid, faults)
}

/// Ticks a world that follows a server's.
///
/// The world needs [`Role::Client`] and the server's [tick rate](Self::tick_rate). The client speaks for its
/// first local player, and adds one if there is none. Changes are prepared on another thread unless the
/// world's loading is [blocking](playset::Loading::Blocking).
pub struct Client {
    status: Status,
    refusal: Option<Refusal>,
    rate: Option<TickRate>,
    /// What the server has said on this connection, or else on the last.
    terms: Option<Terms>,
    /// Whether the server has answered on this connection, and whether it has been told the game.
    is_welcome: bool,
    has_named_game: bool,
    /// That of the server's last fresh start.
    era: Option<u8>,
    /// While it reconnects: for how many more ticks it tries.
    patience: u64,
    /// The ticks until it gives up this attempt.
    retry: u64,
    /// Whether this connection is past saving, and not only silent.
    is_broken: bool,
    /// What the world has been told last.
    is_told_lost: bool,
    outbox: Vec<Packet>,
    /// The reliable packets that have not been acted on, each with its size.
    inbox: VecDeque<(ToClient, usize)>,
    moves: Vec<(u8, Stamp, Moves)>,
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
            refusal: None,
            rate: None,
            terms: None,
            is_welcome: false,
            has_named_game: false,
            era: None,
            patience: 0,
            retry: 0,
            is_broken: false,
            is_told_lost: false,
            outbox: vec![Packet::reliable(&ToServer::Hello {
                version: PROTOCOL_VERSION,
                name,
                is_back: false,
            })],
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

    /// Gets the packs that it lacks from a server that [shares](crate::ServerConfig::share) them. Give it a
    /// `playset_packaging::Downloads`. From now on the server's changes are always prepared on another thread.
    pub fn download(&mut self, downloads: impl Receiver) {
        self.follower.fetcher.set_receiver(std::sync::Arc::new(downloads));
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

    /// Once it has ended, why: for a game that shows its own text, or acts on the reason.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.refusal.as_ref()
    }

    /// Whether its transport should open a new connection now, and call [`reconnect`](Self::reconnect).
    pub fn needs_connection(&self) -> bool {
        self.status == Status::Reconnecting && self.retry == 0
    }

    /// Starts over on a new connection, to get its seat back. Hand it nothing more from the old one.
    pub fn reconnect(&mut self) {
        let (Some(rate), Status::Reconnecting) = (self.rate, &self.status) else { return };
        let name = self.mirror.own_name().map(str::to_owned);
        self.outbox =
            vec![Packet::reliable(&ToServer::Hello { version: PROTOCOL_VERSION, name, is_back: true })];
        (self.is_welcome, self.has_named_game, self.is_broken, self.era) = (false, false, false, None);
        (self.inbox, self.moves, self.waiting_bytes, self.frames) = Default::default();
        self.retry = RETRY_SECONDS * u64::from(rate.hertz());
        self.follower.abandon();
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
        if !self.has_ended() && !self.is_broken {
            self.silence = 0;
            self.accept(bytes).unwrap_or_else(|end| self.fail(end));
        }
    }

    /// Takes the packets for the server.
    pub fn take_packets(&mut self) -> Vec<Packet> {
        std::mem::take(&mut self.outbox)
    }

    /// Ends the connection, as when its transport has. An earlier reason stays.
    pub fn disconnect(&mut self, reason: Diagnostic) {
        self.end((RefusalKind::Other, reason.into()));
    }

    /// The connection has broken down. It reconnects if the server keeps its seat, and otherwise ends.
    pub fn lose(&mut self, reason: Diagnostic) {
        self.fail((RefusalKind::TimedOut, reason.into()));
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
            self.catch_up(world, game).unwrap_or_else(|end| self.fail(end));
        }
        world.with(game).tick();
        while self.has_ended() && world.take_request().is_some() {}
        self.is_in_tick = true;
    }

    /// The second half, which notes where the own pawn is now and sends its input.
    pub fn end_tick(&mut self, world: &mut World, game: &mut dyn Any) {
        if !std::mem::take(&mut self.is_in_tick) {
            return;
        }
        self.mirror.motions.take_faults().into_iter().for_each(|fault| report(world, fault));
        match self.player.zip(self.terms).filter(|_| self.status == Status::Playing) {
            Some((player, terms)) => self.send_input(world, game, player, terms),
            None => {
                world.replica().take_shown();
                world.replica().take_requests();
                if self.status == Status::Reconnecting {
                    world.drain_messages();
                }
                let alive = ToServer::Input { key: 0, frames: Vec::new() };
                self.outbox.extend((!self.has_ended()).then(|| Packet::unreliable(&alive)));
            }
        }
    }

    /// Whether the server has answered on this connection.
    pub(crate) fn is_welcome(&self) -> bool {
        self.is_welcome
    }

    pub(crate) fn is_changing_own_packs(&self) -> bool {
        self.follower.is_changing_own_packs()
    }

    fn has_ended(&self) -> bool {
        matches!(self.status, Status::Ended(_))
    }

    /// Ends, unless it is only the connection that has failed and the server keeps the seat.
    pub(crate) fn fail(&mut self, end: End) {
        let may_retry = match (&self.status, end.0) {
            (Status::Playing, RefusalKind::TimedOut) => self.begin_reconnecting(),
            // After a welcome on a new connection, it means that the seat has gone.
            (Status::Reconnecting, RefusalKind::TimedOut) => !self.is_welcome || self.era.is_some(),
            // Until its old connections time out, a server can be full of them.
            (Status::Reconnecting, RefusalKind::Full) => !self.is_welcome,
            _ => false,
        };
        if may_retry {
            (self.inbox, self.waiting_bytes, self.is_broken) = (VecDeque::new(), 0, true);
        } else {
            self.end(end);
        }
    }

    /// Says whether the server keeps its seat.
    fn begin_reconnecting(&mut self) -> bool {
        let Some(terms) = self.terms.filter(|terms| terms.seat > 0) else { return false };
        (self.status, self.patience, self.retry) = (Status::Reconnecting, terms.seat.into(), 0);
        true
    }

    fn end(&mut self, end: End) {
        if !self.has_ended() {
            // If it could not load the mode, that is why the server lets it go.
            let is_own = self.status == Status::Joining && end.0 != RefusalKind::Game;
            let (kind, reasons) = self.follower.refusal().filter(|_| is_own).unwrap_or(end);
            let message = reasons.iter().find(|fault| fault.is_error()).map_or("", |fault| &fault.message);
            self.refusal.get_or_insert_with(|| kind.because(message));
            self.status = Status::Ended(reasons);
            (self.inbox, self.moves, self.follower) = Default::default();
        }
    }

    fn accept(&mut self, bytes: &[u8]) -> Result<(), End> {
        if let Some(version) = version_of(bytes).filter(|&version| version != PROTOCOL_VERSION) {
            let error = Diagnostic::error(version_mismatch(version, PROTOCOL_VERSION));
            return Err((RefusalKind::Protocol, error.into()));
        }
        let malformed = || invalid(malformed());
        let message = Some(bytes).filter(|bytes| bytes.len() <= MAX_SERVER_PACKET).and_then(ToClient::read);
        match (message.ok_or_else(malformed)?, self.is_welcome) {
            (ToClient::Bye { reason }, _) => self.hear_refusal(RefusalKind::Protocol.because(reason)),
            (ToClient::Refused(refusal), _) => self.hear_refusal(refusal),
            (ToClient::Welcome { tick_rate: hertz @ 1..=10_000, terms, .. }, false) => {
                (self.rate, self.terms, self.is_welcome) = (Some(TickRate::new(hertz)), Some(terms), true);
                if self.status == Status::Connecting {
                    self.status = Status::Joining;
                }
            }
            (ToClient::Alive, _) => {}
            // These two do not wait in the inbox, which may itself be waiting for the download.
            (ToClient::Label { serial, name, answer }, true) => {
                self.follower.fetcher.hear_label(serial, &name, answer)
            }
            (ToClient::Chunk { parcel, place, bytes }, _) => {
                self.follower.fetcher.hear_chunk(parcel, place, bytes)
            }
            (ToClient::Poses { own: Some((_, pose)), .. }, _) if !pose.is_finite() => return Err(malformed()),
            (ToClient::Poses { era, stamp, own, moving }, _) => {
                let moves = Moves::Poses(own, moving.unpack().ok_or_else(malformed)?);
                self.keep_moves(era, stamp, moves, bytes.len()).ok_or_else(malformed)?;
            }
            (ToClient::States { era, stamp, own, moving }, _) => {
                self.keep_moves(era, stamp, Moves::States(own, moving), bytes.len()).ok_or_else(malformed)?;
            }
            (ToClient::Welcome { .. }, _) | (_, false) => return Err(malformed()),
            (message, true) => {
                let size = bytes.len() + size_of::<ToClient>();
                self.waiting_bytes += size;
                if self.waiting_bytes > MOST_WAITING {
                    let error = Diagnostic::error("this client has fallen too far behind the server");
                    return Err((RefusalKind::TimedOut, error.into()));
                }
                self.inbox.push_back((message, size));
            }
        }
        Ok(())
    }

    fn hear_refusal(&mut self, Refusal { kind, message }: Refusal) {
        let message = clip(&message, 2000).replace('\n', " ");
        let error = Diagnostic::error(format!("the server closed the connection: {message}"));
        let help = match kind {
            RefusalKind::Game => Some("install the version of the game that the server runs"),
            RefusalKind::Packs => Some("install the server's packs, and join again"),
            _ => None,
        };
        self.fail((kind, help.into_iter().fold(error, Diagnostic::help).into()));
        if self.has_ended() {
            self.refusal = Some(kind.because(message));
        }
    }

    fn keep_moves(&mut self, era: u8, stamp: Stamp, moves: Moves, size: usize) -> Option<()> {
        (stamp.tick.max(stamp.confirmed) <= MAX_TICK && size <= MAX_CLIENT_PACKET).then_some(())?;
        if self.moves.len() >= 1024 {
            self.moves.drain(..512);
        }
        self.moves.push((era, stamp, moves));
        Some(())
    }

    fn catch_up(&mut self, world: &mut World, game: &mut dyn Any) -> Result<(), End> {
        let (role, rate) = (world.config().role, world.config().tick_rate);
        if role != Role::Client || self.rate.is_some_and(|servers| servers != rate) {
            let hertz = self.rate.unwrap_or(rate).hertz();
            let error = Diagnostic::error(format!("the world `{}` cannot follow this server", world.name()));
            let error = error.help(format!("make it with `Role::Client` and a tick rate of {hertz}"));
            return Err((RefusalKind::Other, error.into()));
        }
        self.wait(rate);
        if self.has_ended() {
            return Ok(());
        }
        let player = *self.player.get_or_insert_with(|| {
            let local = world.players().find(|&player| world.player_kind(player) == Some(PlayerKind::Local));
            local.unwrap_or_else(|| world.add_player(PlayerKind::Local))
        });
        self.follower.take_over(world);
        if !std::mem::replace(&mut self.has_named_game, true) {
            self.outbox.push(Packet::reliable(&ToServer::Game(world.host().game().cloned())));
        }

        // What was done since the last tick goes to the server with the next.
        let key = world.ticks() + 1;
        self.mirror.note_predictions(world, player, key);
        let read = self.read_inbox(world, game, player);
        self.outbox.extend(self.follower.poll());
        self.follower.fetcher.advance(world, &mut self.outbox);
        read?;
        let is_lost = self.status == Status::Reconnecting;
        if std::mem::replace(&mut self.is_told_lost, is_lost) != is_lost {
            let what = if is_lost { "away" } else { "back" };
            tell(world, json!({ "what": what, "player": world.player_name(player) }));
        }
        let Some(terms) = self.terms else { return Ok(()) };
        if self.status != Status::Joining && self.follower.advance_own(world, game, terms.allows_own_packs) {
            self.mirror.touch_all();
        }
        self.move_actors(world, game, player, terms).map_err(invalid)
    }

    /// Lets a tick of silence pass.
    fn wait(&mut self, rate: TickRate) {
        let timeout = self.terms.map_or(TIMEOUT_SECONDS * u64::from(rate.hertz()), |it| it.timeout.into());
        let silent = |ticks: u64| {
            let seconds = (rate.seconds(ticks) * 10.0).round() / 10.0;
            let error = Diagnostic::error(format!("the server has not answered for {seconds} seconds"));
            (
                RefusalKind::TimedOut,
                error.help("check that it still runs, and that this machine can reach it").into(),
            )
        };
        self.silence += 1;
        if self.status != Status::Reconnecting {
            if self.silence > timeout && !(self.status == Status::Playing && self.begin_reconnecting()) {
                self.end(silent(timeout));
            }
        } else if self.is_welcome && self.era.is_none() && self.silence <= timeout {
            // It is joining again, which takes as long as the mode does to load.
            self.retry = 1;
        } else {
            (self.retry, self.patience) = (self.retry.saturating_sub(1), self.patience.saturating_sub(1));
            if self.patience == 0 {
                self.end(silent(self.silence));
            }
        }
    }

    fn read_inbox(&mut self, world: &mut World, game: &mut dyn Any, player: Player) -> Result<(), End> {
        while let Some((message, size)) = self.inbox.pop_front() {
            match message {
                ToClient::Prepare { serial, change, offer } => {
                    self.mirror.names.charge_offer(&offer).map_err(invalid)?;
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
                ToClient::Update { stamp, you, deltas } => {
                    if let Some(&Delta::Anew(era)) = deltas.first() {
                        (self.era, self.clock, self.prediction) =
                            (Some(era), Clock::default(), Prediction::default());
                    }
                    self.status = Status::Playing;
                    if stamp.tick > MAX_TICK || stamp.confirmed > world.ticks() || self.era.is_none() {
                        return Err(invalid(malformed()));
                    }
                    self.clock.hear(stamp.tick);
                    self.mirror.apply(world, game, (you, player), stamp, deltas).map_err(invalid)?;
                }
                ToClient::Message { name, payload } => {
                    if let Some(name) = Name::find(&name) {
                        world.replica().deliver(name, None, payload);
                    }
                }
                _ => return Err(invalid(malformed())),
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
        terms: Terms,
    ) -> Result<(), Diagnostics> {
        let (rate, pawn) = (world.config().tick_rate, world.pawn(player));
        self.prediction.follow(pawn);
        let mut correction = None;
        for (_, stamp, moves) in self.moves.drain(..).filter(|(era, ..)| Some(*era) == self.era) {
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
        let past = Past { view: self.clock.view(terms), rate, interval: terms.interval.into() };
        world.with(game).edit(|cx| {
            self.mirror.place_others(cx, pawn, past);
            self.prediction.correct(cx, correction, &mut self.mirror.motions);
        });
        Ok(())
    }

    fn send_input(&mut self, world: &mut World, game: &mut dyn Any, player: Player, terms: Terms) {
        let key = world.ticks();
        self.mirror.note_predictions(world, player, key);
        world.with(game).edit(|cx| self.prediction.record(cx, key, &mut self.mirror.motions));
        self.outbox.extend(self.frames.next(world, player, &self.mirror.names, self.clock.view(terms)));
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
