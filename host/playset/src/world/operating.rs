//! A world as its operator sees it: what it costs, who is connected, and how it is brought to an end.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use playset_catalog::{Diagnostic, Diagnostics};
use playset_core::{Actor, Name, Player};
use playset_sdk::__private::DRAIN_MESSAGE;
use playset_sdk::{PlayerKind, Role};
use serde_json::json;

use super::driver::World;
use super::operations::Connection;
use super::output::Outgoing;
use super::profiler::Cost;
use super::queue::Job;
use super::replica::Replica;
use super::state::own_event;
use crate::Change;

/// For so many seconds after an overrun, a profile times every tick.
const CLOSE_LOOK: f64 = 60.0;

/// What the code of one feature has cost. Its actions count with it, and so does the time in the game's services
/// that it calls. A mode's own actions stand under the mode's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FeatureCost {
    /// The feature.
    pub name: &'static str,
    /// How often its code was called.
    pub calls: u64,
    /// The time in its code while the world was [profiled](World::set_profiling), without that in other packs.
    pub time: Duration,
    /// How many of those calls failed or panicked.
    pub failures: u64,
}

/// What a world has counted since it was made.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub last_tick: Duration,
    pub overruns: u64,
    pub commits: u64,
    pub refusals: u64,
}

fn dearest_first(costs: BTreeMap<&'static str, Cost>) -> Vec<FeatureCost> {
    let used = costs.into_iter().filter(|(_, cost)| *cost != Cost::default());
    let mut list = Vec::from_iter(used.map(|(name, Cost { calls, time, failures })| FeatureCost {
        name,
        calls,
        time,
        failures,
    }));
    list.sort_by_key(|cost| std::cmp::Reverse((cost.time, cost.calls)));
    list
}

/// # Operating
impl World {
    /// Begins a new [profile](Self::profile), or ends it. While it is on, ticks read the clock, which changes
    /// nothing in the game.
    pub fn set_profiling(&mut self, is_on: bool) {
        let (now, second) = (self.ticks(), self.config().tick_rate.ticks(1.0));
        self.0.operations.profiled = if is_on { self.0.units.costs() } else { self.profiled() };
        self.0.operations.profiler.switch(is_on, now);
        self.0.operations.profiler.time_every_tick_until(now + second);
    }

    /// Whether a profile is being taken.
    pub fn is_profiling(&self) -> bool {
        self.0.operations.profiler.is_on()
    }

    /// What each feature has cost in the present or the last profile, dearest first. Calls are exact. The time
    /// of quick ticks is estimated from a sample of them.
    ///
    /// ```
    /// use playset::{Change, Host, WorldConfig};
    ///
    /// let armour = r#"
    ///     name = "armour"
    ///     version = "1.0.0"
    ///     actions = [{ type = "add_abilities", target = "Pawn", attributes = { Armour = 50 } }]
    /// "#;
    /// let mut world = Host::builder().manifest(armour).build()?.world(WorldConfig::default());
    /// world.apply(Change::enable("armour"))?;
    /// world.set_profiling(true);
    /// world.edit(|cx| cx.spawn("Pawn"))?;
    /// assert_eq!(world.profile()[0].name, "armour");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn profile(&self) -> Vec<FeatureCost> {
        dearest_first(self.profiled())
    }

    fn profiled(&self) -> BTreeMap<&'static str, Cost> {
        let noted = &self.0.operations.profiled;
        if !self.is_profiling() {
            return noted.clone();
        }
        let since = |(name, cost)| (name, cost - noted.get(name).copied().unwrap_or_default());
        self.0.units.costs().into_iter().map(since).collect()
    }

    /// Starts or stops the events `attribute`, `effect` and `tag` for an actor, each with its cause.
    pub fn set_tracing(&mut self, actor: Actor, is_on: bool) {
        let mut traced = std::mem::take(&mut self.0.operations.traced);
        traced.retain(|&other| other != actor && self.class(other).is_some());
        traced.extend(is_on.then_some(actor));
        self.0.abilities.set_watch_all(!traced.is_empty());
        self.0.operations.traced = traced;
    }

    /// Drops a remote player's client in the server's next tick, and tells it why. No seat is kept for it.
    ///
    /// # Errors
    /// This is no server, or the player is not remote.
    pub fn kick(&mut self, player: Player, reason: &str) -> Result<(), Diagnostic> {
        self.need_server("has no clients to kick")?;
        if self.player_kind(player) != Some(PlayerKind::Remote) {
            let name = self.player_name(player).unwrap_or("?");
            let error = Diagnostic::error(format!("`{name}` is no remote player"));
            return Err(error.help("despawn its controller to remove it"));
        }
        if self.connection(player).is_some() {
            self.0.operations.kicks.push((player, reason.to_owned()));
        } else if self.0.link.is_on {
            self.remove_player(player);
        }
        Ok(())
    }

    /// Makes the server refuse new clients, and tells the packs and the players. End it once it
    /// [is drained](Self::is_drained). A second call sets another limit.
    ///
    /// # Errors
    /// This is no server.
    pub fn drain(&mut self, limit: Option<Duration>) -> Result<(), Diagnostic> {
        self.need_server("has nothing to drain")?;
        let seconds = limit.map(|limit| limit.as_secs_f64());
        let ticks = seconds.map_or(u64::MAX, |seconds| self.config().tick_rate.ticks(seconds));
        self.0.operations.drain_ends = Some(self.ticks().saturating_add(ticks));
        let (name, payload) = (Name::new(DRAIN_MESSAGE), json!(seconds).to_string().into_bytes());
        self.0.show(own_event("drain", None, json!({ "seconds": seconds })), true);
        self.0.queue.push(Job::Message(name, None, payload.clone()));
        self.0.output.messages.push(Outgoing { name, player: None, payload });
        Ok(())
    }

    /// Whether [`drain`](Self::drain) has been called.
    pub fn is_draining(&self) -> bool {
        self.0.operations.drain_ends.is_some()
    }

    /// Whether it is draining, and its last client has left or its time is up.
    pub fn is_drained(&self) -> bool {
        let operations = &self.0.operations;
        operations.drain_ends.is_some_and(|end| operations.connections.is_empty() || self.ticks() >= end)
    }

    fn need_server(&self, lack: &str) -> Result<(), Diagnostic> {
        if matches!(self.config().role, Role::DedicatedServer | Role::ListenServer) {
            return Ok(());
        }
        let error = Diagnostic::error(format!("the world `{}` is no server, so it {lack}", self.name()));
        Err(error.help("give the command at a server's console"))
    }

    /// The address and the round trip of a player who is connected.
    pub(crate) fn connection(&self, player: Player) -> Option<(Option<SocketAddr>, Duration)> {
        let found = self.0.operations.connections.iter().find(|it| it.player == player)?;
        Some((found.address, found.round_trip))
    }

    #[doc(hidden)]
    pub fn counts(&self) -> Counts {
        let it = &self.0.operations;
        Counts {
            last_tick: it.last_tick,
            overruns: it.overruns.total,
            commits: it.commits,
            refusals: it.refusals,
        }
    }

    /// What each feature has cost since the world was made.
    #[doc(hidden)]
    pub fn total_costs(&self) -> Vec<FeatureCost> {
        dearest_first(self.0.units.costs())
    }
}

/// # For a server's operator
impl Replica<'_> {
    /// Says who is connected now, from where, and with which round trip.
    pub fn set_connections(&mut self, all: impl IntoIterator<Item = (Player, Option<SocketAddr>, Duration)>) {
        let connections = &mut self.0.operations.connections;
        connections.clear();
        connections.extend(all.into_iter().map(|(player, address, round_trip)| Connection {
            player,
            address,
            round_trip,
        }));
    }

    /// Takes the players whose clients are to be dropped, each with the reason.
    pub fn take_kicks(&mut self) -> Vec<(Player, String)> {
        std::mem::take(&mut self.0.operations.kicks)
    }

    /// Whether a change that was taken from the world came from a pack.
    pub fn is_asked_by_pack(&self, change: &Change) -> bool {
        self.0.requests.is_asked_by_pack(change)
    }

    /// Reports that a change which was taken from the world is refused, and tells the packs that asked.
    pub fn refuse(&mut self, change: &Change, faults: Diagnostics) {
        self.0.refuse(change, faults);
    }

    /// Says how long the last tick took, with the game's physics and the network. Overruns are told once a second.
    pub fn note_tick_time(&mut self, took: Duration) {
        let (now, rate) = (self.0.clock.now(), self.0.config().tick_rate);
        let (budget, operations) = (Duration::from_secs(1) / rate.hertz(), &mut self.0.operations);
        let overruns = &mut operations.overruns;
        operations.last_tick = took;
        if took > budget {
            overruns.total += 1;
            (overruns.untold, overruns.longest) = (overruns.untold + 1, overruns.longest.max(took));
            operations.profiler.time_every_tick_until(now + rate.ticks(CLOSE_LOOK));
        }
        if overruns.untold > 0 && now >= overruns.quiet_until {
            overruns.quiet_until = now + u64::from(rate.hertz());
            let (count, longest) =
                (std::mem::take(&mut overruns.untold), std::mem::take(&mut overruns.longest));
            let (micros, budget) = (longest.as_micros() as u64, budget.as_micros() as u64);
            self.emit(own_event(
                "overrun",
                None,
                json!({ "count": count, "micros": micros, "budget": budget }),
            ));
        }
    }
}
