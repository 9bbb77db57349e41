//! Who gets in, which player each client is, and what becomes of that player when the client goes.

use std::any::Any;
use std::collections::BTreeMap;

use playset::sdk::Account;
use playset::{Diagnostic, Player, PlayerKind, World};
use serde_json::json;

use super::Server;
use super::config::Applicant;
use super::connection::{Connection, Ending, Origin, Peer, Phase};
use crate::events::{report, tell};
use crate::protocol::{bad_name, is_name};
use crate::refusal::{Refusal, RefusalKind};

/// A player who has had a client here, and has not left. One who is away because a save says so has no entry, and
/// waits without limit.
pub(super) struct Seat {
    /// That of the last client.
    token: Option<u64>,
    /// While the player is away, the tick on which the seat is given up.
    until: Option<u64>,
}

pub(super) type Seats = BTreeMap<Player, Seat>;

impl Server {
    /// Whether the client that brought this token may bring it again, though it is used or has expired.
    pub(crate) fn keeps_seat_of(&self, token: u64) -> bool {
        !self.config.keep_seat.is_zero() && self.seats.values().any(|seat| seat.token == Some(token))
    }

    pub(super) fn full(&self) -> Refusal {
        RefusalKind::Full.because(format!("the server is full: it takes {} clients", self.config.max_clients))
    }

    /// The name that a token gives its player, whatever the client asks for.
    fn given_name<'a>(&self, account: Option<&'a Account>) -> Option<&'a str> {
        let account = account?;
        let id = Some(&account.id).filter(|id| self.config.names_from_tokens && is_name(id));
        account.claims.get("name").or(id).map(String::as_str)
    }

    fn name_for<'a>(&self, connection: &'a Connection) -> Option<&'a str> {
        let account = connection.origin.account.as_ref();
        let asked = connection.name.as_deref().filter(|_| !self.config.names_from_tokens);
        self.given_name(account).or(asked).or(account.map(|it| &*it.id).filter(|id| is_name(id)))
    }

    /// A client is known by its account. With none it is known by its token or its name, but never as a player
    /// who has an account.
    fn seat_for(&self, world: &World, connection: &Connection) -> Option<Player> {
        let Origin { account, token, .. } = &connection.origin;
        let id = account.as_ref().map(|account| &account.id);
        let candidates = || {
            world.players().filter(move |&player| {
                world.player_kind(player) == Some(PlayerKind::Remote)
                    && world.account(player).map(|account| &account.id) == id
            })
        };
        let keeps = !self.config.keep_seat.is_zero();
        let has_token = |player: &Player| {
            id.is_some()
                || keeps && token.is_some() && self.seats.get(player).is_some_and(|it| it.token == *token)
        };
        candidates().find(has_token).or_else(|| {
            let name = self
                .name_for(connection)
                .or(connection.name.as_deref().filter(|_| connection.player.is_some()))?;
            candidates().find(|&it| world.player_name(it) == Some(name) && (keeps || world.is_away(it)))
        })
    }

    /// Decides about the clients that have said hello, and sends away the joiners of another game or of a
    /// server that is draining.
    pub(super) fn vet(&mut self, world: &World) {
        while let Some(peer) = self.first_in(Phase::Applying) {
            let verdict = self.verdict(world, peer);
            let Some(connection) = self.connections.get_mut(&peer) else { break };
            match verdict {
                Ok(seat) => (connection.seat, connection.phase) = (seat, Phase::Joining),
                Err(refusal) => connection.close(refusal, Ending::Fault),
            }
        }
        for connection in self.connections.values_mut().filter(|it| it.phase == Phase::Joining) {
            if let Some(game) = connection.game.as_ref().filter(|&game| *game != self.game) {
                let [own, theirs] = [&self.game, game].map(|game| {
                    game.as_ref().map_or("a game with no id".to_owned(), |game| format!("`{game}`"))
                });
                let reason = format!("the server runs {own}, and the client {theirs}");
                connection.close(RefusalKind::Game.because(reason), Ending::Fault);
            } else if world.is_draining() && connection.seat.is_none() {
                let reason = "the server takes no new players, and will shut down";
                connection.close(RefusalKind::Closing.because(reason), Ending::Fault);
            }
        }
    }

    fn first_in(&self, phase: Phase) -> Option<Peer> {
        self.connections.iter().find(|(_, connection)| connection.phase == phase).map(|(&peer, _)| peer)
    }

    fn verdict(&self, world: &World, peer: Peer) -> Result<Option<Player>, Refusal> {
        let connection = &self.connections[&peer];
        let (account, name) = (connection.origin.account.as_ref(), self.name_for(connection));
        if !name.is_none_or(is_name) {
            return Err(bad_name());
        }
        let seat = self.seat_for(world, connection);
        if connection.is_back && seat.is_none() {
            return Err(RefusalKind::TimedOut.because("its seat is no longer kept"));
        }
        let is_counted = |seat: &Player| self.seats.contains_key(seat);
        let joiners = self.connections.values().filter(|it| it.phase == Phase::Joining);
        let taken = self.seats.len() + joiners.filter(|it| !it.seat.as_ref().is_some_and(is_counted)).count();
        let own = usize::from(seat.as_ref().is_some_and(is_counted));
        let free_places = self.config.max_clients.saturating_sub(taken) + own;
        if free_places == 0 {
            return Err(self.full());
        }
        let (address, has_seat) = (connection.origin.address, seat.is_some());
        let applicant = Applicant { account, name, address, has_seat, free_places };
        self.config.admission.as_ref().map_or(Ok(()), |hook| hook.0(&applicant)).map(|()| seat)
    }

    /// Gives each client that has loaded the mode its player.
    pub(super) fn seat_the_loaded(&mut self, world: &mut World, game: &mut dyn Any) {
        while let Some(peer) = self.first_in(Phase::Loaded) {
            let seat = self.seat_for(world, &self.connections[&peer]);
            let player = seat.unwrap_or_else(|| self.add_player(world, game, peer));
            for other in self.connections.values_mut().filter(|it| it.player == Some(player)) {
                other.let_go(world, &self.shadow.names);
                let reason =
                    RefusalKind::Replaced.because("the same player has joined on another connection");
                other.close(reason, Ending::Wanted);
            }
            let what = if seat.is_some() { "back" } else { "joined" };
            let fields = self.take_seat(world, peer, player, what);
            tell(world, fields);
        }
    }

    /// Gives the fields of the event that says so.
    fn take_seat(&mut self, world: &mut World, peer: Peer, player: Player, what: &str) -> serde_json::Value {
        let Some(connection) = self.connections.get_mut(&peer) else { return json!({}) };
        let Origin { address, ref account, token } = connection.origin;
        connection.name = world.player_name(player).map(str::to_owned);
        (connection.player, connection.seat, connection.phase) = (Some(player), None, Phase::Playing);
        self.seats.insert(player, Seat { token, until: None });
        world.replica().set_account(player, account.clone());
        world.replica().set_away(player, false);
        let account = account.as_ref().map(|account| &account.id);
        json!({ "what": what, "player": connection.name, "address": address, "account": account })
    }

    /// A name that a token gives is taken away from a remote player who has only asked for it.
    fn add_player(&mut self, world: &mut World, game: &mut dyn Any, peer: Peer) -> Player {
        let connection = &self.connections[&peer];
        let name = self.name_for(connection).map(str::to_owned);
        let squatter = self.given_name(connection.origin.account.as_ref()).and_then(|name| {
            world.players().find(|&player| {
                (world.player_name(player), world.player_kind(player))
                    == (Some(name), Some(PlayerKind::Remote))
                    && self.given_name(world.account(player)) != Some(name)
            })
        });
        if let Some(squatter) = squatter {
            let refusal = RefusalKind::Name.because("its name is that of another player, who has joined");
            for other in self.connections.values_mut().filter(|it| it.player == Some(squatter)) {
                other.let_go(world, &self.shadow.names);
                other.close(refusal.clone(), Ending::Wanted);
            }
            self.remove_player(world, squatter, None, &refusal);
            world.with(game).edit(|_| ());
        }
        let named = name.and_then(|name| world.add_named_player(&name, PlayerKind::Remote).ok());
        named.unwrap_or_else(|| world.add_player(PlayerKind::Remote))
    }

    fn remove_player(&mut self, world: &mut World, player: Player, name: Option<&str>, why: &Refusal) {
        let (name, reason, code) = (name.or(world.player_name(player)), &why.message, why.kind.as_str());
        let fields = json!({ "what": "left", "player": name, "reason": reason, "code": code });
        self.seats.remove(&player);
        world.remove_player(player);
        tell(world, fields);
    }

    /// After a load, no handle means what it did. Each client gets the player that it is known as, and the rest
    /// are away.
    pub(super) fn seat_again(&mut self, world: &mut World, game: &mut dyn Any) {
        self.seats.clear();
        for player in Vec::from_iter(world.players()) {
            if world.player_kind(player) == Some(PlayerKind::Remote) {
                world.replica().set_away(player, true);
            }
        }
        for peer in Vec::from_iter(self.connections.keys().copied()) {
            let connection = &self.connections[&peer];
            let (phase, seat) = (connection.phase, self.seat_for(world, connection));
            let seat = seat.filter(|&seat| world.is_away(seat));
            if phase == Phase::Playing {
                let player = seat.unwrap_or_else(|| self.add_player(world, game, peer));
                self.take_seat(world, peer, player, "");
            }
            let Some(connection) = self.connections.get_mut(&peer) else { continue };
            match phase {
                Phase::Playing => connection.view.start_over(),
                _ => (connection.player, connection.seat) = (None, seat),
            }
        }
    }

    /// Tells the world of the connections that have been closed, and gives up the seats whose time is over.
    pub(super) fn see_off(&mut self, world: &mut World) {
        loop {
            let farewells = self.connections.values_mut().find(|it| it.farewell.is_some());
            let Some(connection) = farewells else { break };
            let Some((refusal, ending)) = connection.farewell.take() else { break };
            connection.closed = self.now;
            let (name, player) = (connection.name.clone(), connection.let_go(world, &self.shadow.names));
            let Origin { address, account, .. } = std::mem::take(&mut connection.origin);
            let keep = self.ticks(self.config.keep_seat);
            let kept =
                player.filter(|_| ending == Ending::Lost && keep > 0).and_then(|it| self.seats.get_mut(&it));
            if ending != Ending::Wanted && kept.is_none() {
                let who = name.as_ref().map_or("a client".to_owned(), |name| format!("client `{name}`"));
                report(world, Diagnostic::warning(format!("{who} was dropped: {refusal}")));
            }
            match (player, kept) {
                (Some(player), Some(seat)) => {
                    seat.until = Some(self.now.saturating_add(keep));
                    world.replica().set_away(player, true);
                    tell(world, json!({ "what": "away", "player": name, "reason": refusal.message }));
                }
                (Some(player), None) => self.remove_player(world, player, name.as_deref(), &refusal),
                (None, _) if ending == Ending::Fault => {
                    self.count_refusal(refusal.kind);
                    let mut fields = refused(&refusal, address);
                    (fields["player"], fields["account"]) = (name.into(), account.map(|it| it.id).into());
                    tell(world, fields);
                }
                (None, _) => {}
            }
        }
        loop {
            let is_awaited =
                |player| self.connections.values().any(|it| it.is_open() && it.seat == Some(player));
            let over = self.seats.iter().find(|&(&player, seat)| {
                seat.until.is_some_and(|until| {
                    world.player_kind(player).is_none() || until <= self.now && !is_awaited(player)
                })
            });
            let Some((&player, _)) = over else { break };
            if world.player_kind(player).is_some() {
                self.remove_player(
                    world,
                    player,
                    None,
                    &RefusalKind::TimedOut.because("it did not come back"),
                );
            }
            self.seats.remove(&player);
        }
    }

    pub(crate) fn count_refusal(&mut self, kind: RefusalKind) {
        *self.stats.refusals.entry(kind).or_default() += 1;
    }
}

/// The fields of the event for a client that is not let in.
pub(super) fn refused(refusal: &Refusal, address: Option<std::net::SocketAddr>) -> serde_json::Value {
    json!({ "what": "refused", "code": refusal.kind.as_str(), "reason": refusal.message, "address": address })
}
