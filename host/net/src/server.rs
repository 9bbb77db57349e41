//! The side with authority.

mod changes;
mod connection;
mod inputs;
mod names;
mod shadow;

use std::any::Any;
use std::time::Duration;

use playset::{Change, Diagnostic, Diagnostics, Loading, Player, Progress, Role, TickRate, World};
use serde_json::json;

use self::changes::Modes;
pub use self::connection::Peer;
use self::connection::{Connection, Connections, Phase};
use self::shadow::Shadow;
use crate::events::{report, tell};
use crate::ids::id_of;
use crate::motion::Motion;
use crate::protocol::{Packet, ToClient, encode, encode_in_parts, update_interval};

/// The limits of a [`Server`]. Start from the default and set what you need. Time passes by its ticks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerConfig {
    /// The default is 64.
    pub max_clients: usize,
    /// How long a client may be silent. The default is 10 seconds.
    pub timeout: Duration,
    /// How long a change waits for a client to prepare it. The default is 60 seconds, and a client that
    /// joins gets ten times as long.
    pub prepare_timeout: Duration,
    /// How far back a player's aim is judged. The default is 0.4 seconds.
    pub max_rewind: Duration,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            max_clients: 64,
            timeout: Duration::from_secs(10),
            prepare_timeout: Duration::from_secs(60),
            max_rewind: Duration::from_millis(400),
        }
    }
}

/// Ticks a world for remote players, and keeps their worlds in step with it.
///
/// It takes over the changes that are [requested](World::request) of the world, so that every client
/// prepares them first. It tells of its clients through the world's events, as `client` and as warnings.
pub struct Server {
    config: ServerConfig,
    rate: TickRate,
    now: u64,
    /// Whether a tick has begun and not ended.
    is_in_tick: bool,
    connections: Connections,
    peers_made: u64,
    modes: Modes,
    shadow: Shadow,
    /// For the next tick's events.
    warnings: Vec<Diagnostic>,
}

impl Server {
    /// Serves a world, which only this server may tick from now on. Changes are prepared on another thread
    /// unless its loading was [blocking](Loading::Blocking).
    ///
    /// # Errors
    /// The world's role is not a server's, or its packs cannot be read.
    pub fn new(world: &mut World, config: ServerConfig) -> Result<Self, Diagnostics> {
        if !matches!(world.config().role, Role::DedicatedServer | Role::ListenServer) {
            let error = Diagnostic::error(format!("the world `{}` is no server", world.name()));
            return Err(error.help("make it with `Role::DedicatedServer` or `Role::ListenServer`").into());
        }
        let modes = Modes::new(world, config.prepare_timeout)?;
        world.set_loading(Loading::Manual);
        let (rate, now) = (world.config().tick_rate, world.ticks());
        Ok(Self {
            config,
            rate,
            now,
            is_in_tick: false,
            connections: Connections::new(),
            peers_made: 0,
            modes,
            shadow: Shadow::default(),
            warnings: Vec::new(),
        })
    }

    /// Sends this state in place of position and aim, for each actor that has it. Clients must add it too.
    pub fn add_motion<M: Motion>(&mut self) {
        self.shadow.motions.add::<M>();
    }

    /// Opens a connection. If the server is full, it is closed at once with a packet that says so.
    pub fn connect(&mut self) -> Peer {
        let mut connection = Connection::new(self.now, self.rate);
        if self.connections.values().filter(|it| it.is_open()).count() >= self.config.max_clients {
            connection
                .close(&format!("the server is full: it takes {} clients", self.config.max_clients), true);
        }
        self.peers_made += 1;
        self.connections.insert(Peer(self.peers_made), connection);
        Peer(self.peers_made)
    }

    /// Takes in a packet. A client whose packets are malformed, too large or too many is dropped.
    pub fn receive(&mut self, peer: Peer, bytes: &[u8]) {
        if let Some(connection) = self.connections.get_mut(&peer).filter(|it| it.is_open()) {
            connection.receive(bytes, self.now).unwrap_or_else(|reason| connection.close(&reason, true));
        }
    }

    /// Takes the packets for a client. Those of a closed connection, which say why, are kept for a second.
    pub fn take_packets(&mut self, peer: Peer) -> Vec<Packet> {
        self.connections.get_mut(&peer).map(|it| std::mem::take(&mut it.outbox)).unwrap_or_default()
    }

    /// Closes a connection. Its player and pawn go in the next tick.
    pub fn disconnect(&mut self, peer: Peer, reason: &str) {
        self.connections.get_mut(&peer).into_iter().for_each(|connection| connection.close(reason, false));
    }

    /// Whether a connection is open.
    pub fn is_connected(&self, peer: Peer) -> bool {
        self.connections.get(&peer).is_some_and(Connection::is_open)
    }

    /// The player of a connection, once it has loaded the mode.
    pub fn player(&self, peer: Peer) -> Option<Player> {
        self.connections.get(&peer)?.player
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
        self.drop_the_absent(world);
        self.modes.advance(world, game, &mut self.connections);
        if self.modes.take_news() {
            world.replica().input_actions().for_each(|action| _ = self.shadow.names.id(action));
        }
        let rewind = self.ticks(self.config.max_rewind);
        for connection in self.connections.values_mut() {
            connection.play(world, &self.shadow.names, rewind);
        }
        world.with(game).tick();
        (self.now, self.is_in_tick) = (world.ticks(), true);
    }

    /// The second half, which tells the clients where everything is now.
    pub fn end_tick(&mut self, world: &mut World, game: &mut dyn Any) {
        if !std::mem::take(&mut self.is_in_tick) {
            return;
        }
        self.modes.follow_own_commits(world, &mut self.connections);
        if self.now.is_multiple_of(update_interval(self.rate)) {
            self.send_state(world, game);
        }
    }

    pub(crate) fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    pub(crate) fn disconnect_all(&mut self, reason: &str) {
        self.connections.values_mut().for_each(|connection| connection.close(reason, false));
    }

    pub(crate) fn tick_rate(&self) -> TickRate {
        self.rate
    }

    pub(crate) fn max_clients(&self) -> usize {
        self.config.max_clients
    }

    /// Closes a connection for what its transport has seen it do.
    pub(crate) fn expel(&mut self, peer: Peer, reason: &str) {
        self.connections.get_mut(&peer).into_iter().for_each(|connection| connection.close(reason, true));
    }

    fn ticks(&self, time: Duration) -> u64 {
        self.rate.ticks(time.as_secs_f64())
    }

    fn drop_the_absent(&mut self, world: &mut World) {
        let (now, second) = (self.now, u64::from(self.rate.hertz()));
        let (timeout, join_time) =
            (self.ticks(self.config.timeout), self.ticks(self.config.prepare_timeout).saturating_mul(10));
        self.connections.retain(|_, connection| {
            let age = now - connection.opened;
            if now - connection.heard > timeout {
                connection.close("it timed out", true);
            } else if age > timeout && connection.phase == Phase::Opening {
                connection.close("it never said hello", true);
            } else if age > join_time && connection.phase == Phase::Joining {
                connection.close("it took too long to load the mode", true);
            } else if connection.player.is_some_and(|player| world.player_kind(player).is_none()) {
                connection.close("the server removed its player", false);
            }
            connection.refill();
            if let Some((reason, is_fault)) = connection.farewell.take() {
                connection.closed = now;
                let name = &connection.name;
                if is_fault {
                    let who = name.as_ref().map_or("a client".to_owned(), |name| format!("client `{name}`"));
                    report(world, Diagnostic::warning(format!("{who} was dropped: {reason}")));
                }
                if let Some(player) = connection.player.take() {
                    world.replica().set_view(player, None);
                    world.remove_player(player);
                    tell(world, json!({ "what": "left", "player": name, "reason": reason }));
                }
            }
            connection.is_open() || now - connection.closed <= second
        });
    }

    fn send_state(&mut self, world: &mut World, game: &mut dyn Any) {
        let (tick, rewind) = (self.now, self.ticks(self.config.max_rewind));
        let changes = encode(&self.shadow.advance(world, game, rewind));
        self.shadow.motions.take_faults().into_iter().for_each(|fault| report(world, fault));
        let poses = encode_in_parts(self.shadow.moving_poses());
        let has_states = self.shadow.moving_states().next().is_some();
        let states = encode_in_parts(self.shadow.moving_states());
        let messages = Vec::from_iter(world.drain_messages().map(|message| {
            let (name, payload) = (message.name.to_string(), message.payload);
            (message.player, Packet::reliable(&ToClient::Message { name, payload }))
        }));

        let mut everything = None;
        for connection in self.connections.values_mut().filter(|it| it.is_open()) {
            let Some(player) = connection.player else {
                connection.send(Packet::unreliable(&ToClient::Alive));
                continue;
            };
            let (confirmed, you) = (connection.inputs.confirmed, id_of(player.controller()));
            let changes = match std::mem::replace(&mut connection.is_current, true) {
                true => &changes,
                false => &*everything.get_or_insert_with(|| encode(&self.shadow.everything())),
            };
            connection.send(Packet::update(tick, confirmed, you, changes));
            let pawn = world.pawn(player);
            let mut own = pawn.and_then(|pawn| self.shadow.pose(pawn));
            for part in &poses {
                connection.send(Packet::poses(tick, confirmed, own.take(), part));
            }
            let mut own = pawn.and_then(|pawn| self.shadow.state(pawn));
            if has_states || own.is_some() {
                for part in &states {
                    connection.send(Packet::states(tick, confirmed, own.take(), part));
                }
            }
            for (_, packet) in messages.iter().filter(|(to, _)| to.is_none_or(|to| to == player)) {
                connection.send(packet.clone());
            }
        }
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server").field("connections", &self.connections.len()).finish_non_exhaustive()
    }
}
