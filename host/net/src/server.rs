//! The side with authority.

mod changes;
mod config;
mod connection;
mod holdings;
mod inputs;
mod names;
mod seats;
mod secrets;
mod shadow;
mod shelf;
mod stats;
mod view;

use std::any::Any;
use std::net::SocketAddr;
use std::time::Duration;

use playset::catalog::Game;
use playset::sdk::Account;
use playset::{Change, Diagnostic, Diagnostics, Loading, Player, Progress, Role, TickRate, World};
use serde_json::Value;

use self::changes::Modes;
pub use self::config::{Applicant, ServerConfig};
pub(crate) use self::connection::Origin;
pub use self::connection::Peer;
use self::connection::{Connection, Connections, Ending, Phase};
use self::seats::Seats;
use self::secrets::Secrets;
use self::shadow::Shadow;
use self::shelf::Shelf;
pub use self::stats::{ClientInfo, Stats};
use self::view::{LINGER, Limits, Scratch};
use crate::events::{report, tell};
use crate::motion::Motion;
use crate::protocol::{Packet, Stamp, Terms, ToClient};
use crate::query::ServerInfo;
use crate::refusal::{Refusal, RefusalKind};

/// How many connections past its limit a server hears out, since they may have come for a seat that they have.
pub(crate) const SPARE_CONNECTIONS: usize = 4;

/// Ticks a world for remote players, and keeps their worlds in step with it.
///
/// It takes over the changes that are [requested](World::request) of the world, so that every client
/// prepares them first. It tells of its clients through the world's events, as `client` and as warnings.
pub struct Server {
    config: ServerConfig,
    terms: Terms,
    rate: TickRate,
    game: Option<Game>,
    /// Counts its ticks. The world's count can jump, when a save is loaded.
    now: u64,
    /// How often the world had been loaded when it last looked.
    loads: u32,
    /// Whether a tick has begun and not ended.
    is_in_tick: bool,
    connections: Connections,
    peers_made: u64,
    seats: Seats,
    modes: Modes,
    shelf: Shelf,
    shadow: Shadow,
    scratch: Scratch,
    stats: Stats,
    /// The names of the world's players, for a status query.
    players: Vec<String>,
    /// For the next tick's events.
    warnings: Vec<Diagnostic>,
    refused: Vec<Value>,
}

impl Server {
    /// Serves a world, which only this server may tick from now on. Changes are prepared on another thread
    /// unless its loading was [blocking](Loading::Blocking).
    ///
    /// # Errors
    /// The world's role is not a server's, or its packs or the game's assets cannot be read.
    pub fn new(world: &mut World, config: ServerConfig) -> Result<Self, Diagnostics> {
        if !matches!(world.config().role, Role::DedicatedServer | Role::ListenServer) {
            let error = Diagnostic::error(format!("the world `{}` is no server", world.name()));
            return Err(error.help("make it with `Role::DedicatedServer` or `Role::ListenServer`").into());
        }
        let modes = Modes::new(world, &config)?;
        world.set_loading(Loading::Manual);
        let rate = world.config().tick_rate;
        Ok(Self {
            terms: config.terms(rate),
            shelf: Shelf::new(&config, rate),
            config,
            rate,
            game: world.host().game().cloned(),
            now: world.ticks(),
            loads: world.replica().loads(),
            is_in_tick: false,
            connections: Connections::new(),
            peers_made: 0,
            seats: Seats::new(),
            modes,
            shadow: Shadow::default(),
            scratch: Scratch::default(),
            stats: Stats::default(),
            players: Vec::new(),
            warnings: Vec::new(),
            refused: Vec::new(),
        })
    }

    /// Sends this state in place of position and aim, for each actor that has it. Clients must add it too.
    pub fn add_motion<M: Motion>(&mut self) {
        self.shadow.motions.add::<M>();
    }

    /// Opens a connection. If the server is full, it is closed with a packet that says so: at once, unless the
    /// client may have come for a seat that it has.
    pub fn connect(&mut self) -> Peer {
        self.connect_from(Origin::default())
    }

    /// The same, for a client whose account the transport has checked, as a platform's relay does.
    pub fn connect_as(&mut self, account: Account) -> Peer {
        self.connect_from(Origin { account: Some(account), ..Origin::default() })
    }

    pub(crate) fn connect_from(&mut self, origin: Origin) -> Peer {
        let may_have_seat = !self.config.keep_seat.is_zero() || origin.account.is_some();
        let most = self.config.max_clients.saturating_add(if may_have_seat { SPARE_CONNECTIONS } else { 0 });
        let mut connection = Connection::new(origin, self.now, self.rate);
        if self.connections.values().filter(|it| it.is_open()).count() >= most {
            connection.close(self.full(), Ending::Fault);
        }
        self.peers_made += 1;
        self.connections.insert(Peer(self.peers_made), connection);
        Peer(self.peers_made)
    }

    /// Takes in a packet. A client whose packets are malformed, too large or too many is dropped.
    pub fn receive(&mut self, peer: Peer, bytes: &[u8]) {
        self.stats.bytes_received += bytes.len() as u64;
        if let Some(connection) = self.connections.get_mut(&peer).filter(|it| it.is_open())
            && let Err(refusal) = connection.receive(bytes, self.now, self.terms)
        {
            connection.close(refusal, Ending::Fault);
        }
    }

    /// Takes the packets for a client. Those of a closed connection, which say why, are kept for a second.
    pub fn take_packets(&mut self, peer: Peer) -> Vec<Packet> {
        let packets = self.connections.get_mut(&peer).map(|it| std::mem::take(&mut it.outbox));
        let packets = packets.unwrap_or_default();
        self.stats.bytes_sent += packets.iter().map(|packet| packet.bytes.len() as u64).sum::<u64>();
        packets
    }

    /// Closes a connection. Its player and pawn go in the next tick.
    pub fn disconnect(&mut self, peer: Peer, reason: &str) {
        self.refuse(peer, RefusalKind::Other.because(reason));
    }

    /// The same, with a reason that the client's game can act on.
    #[doc(alias = "kick")]
    pub fn refuse(&mut self, peer: Peer, refusal: Refusal) {
        self.close(peer, refusal, Ending::Wanted);
    }

    /// Closes a connection that has broken down. Its player is away for as long as the server
    /// [keeps seats](ServerConfig::keep_seat).
    pub fn lose(&mut self, peer: Peer, reason: &str) {
        self.close(peer, RefusalKind::TimedOut.because(reason), Ending::Lost);
    }

    /// Whether a connection is open.
    pub fn is_connected(&self, peer: Peer) -> bool {
        self.connections.get(&peer).is_some_and(Connection::is_open)
    }

    /// The player of a connection, once it has loaded the mode.
    pub fn player(&self, peer: Peer) -> Option<Player> {
        self.connections.get(&peer)?.player
    }

    /// The open connections, oldest first.
    pub fn clients(&self) -> impl Iterator<Item = ClientInfo> {
        self.connections.iter().filter(|(_, it)| it.is_open()).map(|(&peer, it)| ClientInfo {
            peer,
            player: it.player,
            address: it.origin.address,
            round_trip: it.round_trip,
            loss: it.loss,
        })
    }

    /// Its totals so far.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// What it answers to a status query.
    pub fn info(&self) -> ServerInfo {
        let outline = self.modes.outline();
        ServerInfo {
            game: self.game.clone(),
            experience: outline.experience.as_ref().map(|(name, _)| name.clone()),
            clients: self.seats.len(),
            max_clients: self.config.max_clients,
            players: self.players.clone(),
            packs: outline.packs.iter().map(|pack| (pack.name.clone(), pack.version.clone())).collect(),
        }
    }

    /// Whether a change that it has taken from the world has yet to be committed or refused.
    pub fn is_loading(&self) -> bool {
        self.progress().is_some()
    }

    /// That change, and how far it has come on this machine. It stands in for [`World::progress`].
    pub fn progress(&self) -> Option<(&Change, &Progress)> {
        self.modes.progress()
    }

    /// Advances the world by one tick, with one tick of each client's input.
    pub fn tick(&mut self, world: &mut World) {
        self.tick_with(world, &mut ());
    }

    /// The same, with the game's state lent as by [`World::with`].
    pub fn tick_with(&mut self, world: &mut World, game: &mut dyn Any) {
        self.begin_tick(world, game);
        self.end_tick(world, game);
    }

    /// The first half of [`tick_with`](Self::tick_with), which ticks the world. Step the game's physics next.
    pub fn begin_tick(&mut self, world: &mut World, game: &mut dyn Any) {
        self.warnings.drain(..).for_each(|warning| report(world, warning));
        self.refused.drain(..).for_each(|fields| tell(world, fields));
        self.follow_world(world, game);
        self.drop_the_absent(world);
        self.vet(world);
        self.modes.advance_joins(&mut self.connections);
        self.seat_the_loaded(world, game);
        self.modes.advance(world, game, &mut self.connections, self.now);
        self.follow_world(world, game);
        let seated = self.clients().filter_map(|it| Some((it.player?, it.address, it.round_trip)));
        world.replica().set_connections(seated);
        let rewind = self.ticks(self.config.max_rewind);
        for connection in self.connections.values_mut() {
            connection.play(world, &self.shadow.names, rewind);
        }
        world.with(game).tick();
        (self.now, self.is_in_tick) = (self.now + 1, true);
    }

    /// The second half, which tells the clients where everything is now.
    pub fn end_tick(&mut self, world: &mut World, game: &mut dyn Any) {
        if !std::mem::take(&mut self.is_in_tick) {
            return;
        }
        self.follow_world(world, game);
        if self.now.is_multiple_of(self.terms.interval.into()) {
            self.send_state(world, game);
        }
        self.shelf.serve(world, &self.modes, &mut self.connections, self.now);
    }

    pub(crate) fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    /// Has the world tell of a client that the transport did not let in.
    pub(crate) fn tell_refusal(&mut self, refusal: &Refusal, address: SocketAddr) {
        self.refused.push(seats::refused(refusal, Some(address)));
    }

    pub(crate) fn disconnect_all(&mut self, reason: &str) {
        for connection in self.connections.values_mut() {
            connection.close(RefusalKind::Closing.because(reason), Ending::Wanted);
        }
    }

    pub(crate) fn tick_rate(&self) -> TickRate {
        self.rate
    }

    pub(crate) fn config(&self) -> &ServerConfig {
        &self.config
    }

    /// Whether a client has said hello in this version of the protocol.
    pub(crate) fn has_welcomed(&self, peer: Peer) -> bool {
        self.connections.get(&peer).is_some_and(|connection| connection.is_welcome)
    }

    /// Whether the last tick has served a client's download.
    pub(crate) fn is_downloading(&self, peer: Peer) -> bool {
        self.connections.get(&peer).is_some_and(|connection| connection.orders.served == Some(self.now))
    }

    pub(crate) fn note_link(&mut self, peer: Peer, round_trip: Duration, loss: f32) {
        if let Some(connection) = self.connections.get_mut(&peer) {
            (connection.round_trip, connection.loss) = (round_trip, loss);
        }
    }

    /// Closes a connection for what its transport has seen it do.
    pub(crate) fn expel(&mut self, peer: Peer, reason: &str) {
        self.close(peer, RefusalKind::Invalid.because(reason), Ending::Fault);
    }

    fn close(&mut self, peer: Peer, refusal: Refusal, ending: Ending) {
        if let Some(connection) = self.connections.get_mut(&peer) {
            connection.close(refusal, ending);
        }
    }

    fn ticks(&self, time: Duration) -> u64 {
        self.rate.ticks(time.as_secs_f64())
    }

    /// Takes note of the commits and the loads since it last looked.
    fn follow_world(&mut self, world: &mut World, game: &mut dyn Any) {
        self.modes.follow_own_commits(world, &mut self.connections);
        if self.modes.take_news() {
            world.replica().input_actions().for_each(|action| _ = self.shadow.names.id(action));
            self.shadow.secrets = Secrets::new(world);
        }
        let loads = world.replica().loads();
        if std::mem::replace(&mut self.loads, loads) != loads {
            self.shadow.clear();
            world.replica().forget_past();
            self.seat_again(world, game);
        }
    }

    fn drop_the_absent(&mut self, world: &mut World) {
        for (player, reason) in world.replica().take_kicks() {
            match self.connections.values_mut().find(|it| it.is_open() && it.player == Some(player)) {
                Some(connection) => connection.close(RefusalKind::Kicked.because(reason), Ending::Wanted),
                None => world.remove_player(player),
            }
        }
        let (now, second) = (self.now, u64::from(self.rate.hertz()));
        let (timeout, join_time) =
            (self.ticks(self.config.timeout), self.ticks(self.config.prepare_timeout).saturating_mul(10));
        for connection in self.connections.values_mut() {
            let (age, late) = (now - connection.opened, |reason| RefusalKind::TimedOut.because(reason));
            if now - connection.heard > timeout {
                connection.close(late("it timed out"), Ending::Lost);
            } else if age > timeout && connection.phase == Phase::Opening {
                connection.close(late("it never said hello"), Ending::Fault);
            } else if age > join_time && connection.phase == Phase::Joining {
                connection.close(late("it took too long to load the mode"), Ending::Fault);
            } else if connection.player.is_some_and(|player| world.player_kind(player).is_none()) {
                connection
                    .close(RefusalKind::Kicked.because("the server removed its player"), Ending::Wanted);
            }
            connection.refill();
        }
        self.see_off(world);
        self.connections.retain(|_, connection| connection.is_open() || now - connection.closed <= second);
    }

    fn send_state(&mut self, world: &mut World, game: &mut dyn Any) {
        // A pack's rule may show what is far away.
        let sight = self.config.view_distance.filter(|_| !world.replica().has_relevancy_rules());
        self.shadow.advance(world, game, self.ticks(self.config.max_rewind), sight.map(|it| it * LINGER));
        self.shadow.motions.take_faults().into_iter().for_each(|fault| report(world, fault));
        let names = || world.players().filter_map(|player| world.player_name(player));
        if !names().eq(&self.players) {
            self.players = names().map(str::to_owned).collect();
        }
        let messages = Vec::from_iter(world.drain_messages().map(|message| {
            let (name, payload) = (message.name.to_string(), message.payload);
            (message.player, Packet::reliable(&ToClient::Message { name, payload }))
        }));
        let updates_a_second = self.rate.hertz() as f32 / self.terms.interval as f32;
        let limits = Limits {
            distance: self.config.view_distance,
            budget: self.config.budget.map(|budget| budget as f32 / updates_a_second),
            updates_a_second,
            has_rules: world.replica().has_relevancy_rules(),
        };

        self.scratch.begin_round();
        let (shadow, scratch, mut packets) = (&mut self.shadow, &mut self.scratch, Vec::new());
        for connection in self.connections.values_mut().filter(|it| it.is_open()) {
            let Some(player) = connection.player else {
                connection.send(Packet::unreliable(&ToClient::Alive));
                continue;
            };
            let (view, stamp) =
                (&mut connection.view, Stamp { tick: world.ticks(), confirmed: connection.inputs.confirmed });
            view.look((world, game), player, shadow, limits, scratch);
            view.update((player, world.pawn(player), stamp), shadow, limits, scratch, |it| packets.push(it));
            for (_, packet) in messages.iter().filter(|(to, _)| to.is_none_or(|to| to == player)) {
                view.spend(packet.bytes.len());
                packets.push(packet.clone());
            }
            packets.drain(..).for_each(|packet| connection.send(packet));
        }
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("connections", &self.connections.len()).finish_non_exhaustive()
    }
}
