//! The way into a match, and out again.

use std::net::SocketAddr;

use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use playset::{Change, Diagnostics, EventKind, Name, Role, WorldConfig};
use playset_net::{Network, Refusal, Status};

use super::connect::{Connect, Goal, OpenServer, Wanted};
use super::roles::WorldRole;
use super::tick::PlaysetNetwork;
use super::{motion, tick};
use crate::control::{Playset, PlaysetWorld};
use crate::events::WorldEvent;
use crate::step;

/// Where the app stands. It changes in `PreUpdate`, and only then counts as changed.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Connection {
    /// It plays alone.
    #[default]
    Offline,
    /// A client waits for its server's answer. The app's own world still runs.
    Connecting,
    /// The match's mode is being loaded. [`Playset::progress`] says how far that has come.
    Loading,
    /// A client is in the match.
    Playing,
    /// A server runs the match.
    #[non_exhaustive]
    Serving {
        /// Where it listens, unless the transport is the game's own.
        address: Option<SocketAddr>,
    },
    /// The match could not be had, or is lost, for these reasons. The app plays alone again.
    Ended(Diagnostics),
    /// A client has lost a server that keeps its seat, and tries to get back.
    Reconnecting,
}

/// Why this client's last match ended, or why it was not let in. It is there until the next [`Connect`].
#[derive(Resource, Clone, Debug, PartialEq, Eq)]
pub struct Refused(pub Refusal);

/// What the app ran before the match.
#[derive(Resource)]
struct Home {
    config: WorldConfig,
    experience: Option<Name>,
}

/// A client that has no world yet.
#[derive(Resource)]
struct Greeting(SyncCell<Network>);

/// The errors of a server that is loading its first mode.
#[derive(Resource, Default)]
pub(super) struct Starting(Diagnostics);

pub(super) fn note_error(event: On<WorldEvent>, starting: Option<ResMut<Starting>>) {
    if let (EventKind::Diagnostic(fault), Some(mut starting)) = (&event.0.kind, starting)
        && fault.is_error()
    {
        starting.0.push((**fault).clone());
    }
}

pub(super) fn advance(ecs: &mut World) {
    let next = match ecs.remove_resource::<Wanted>() {
        Some(Wanted(wanted)) => {
            leave(ecs);
            SyncCell::to_inner(wanted).map_or(Ok(Connection::Offline), |connect| start(ecs, connect))
        }
        None if ecs.contains_resource::<Greeting>() => greet(ecs),
        None if ecs.contains_resource::<PlaysetNetwork>() => follow(ecs),
        None => return,
    };
    let next = next.unwrap_or_else(|reasons| {
        tracing::error!("{reasons}");
        if let Some(refusal) = refusal(ecs) {
            ecs.insert_resource(Refused(refusal));
        }
        leave(ecs);
        Connection::Ended(reasons)
    });
    if let Connection::Serving { address: Some(address) } = next
        && *ecs.resource::<Connection>() != next
    {
        tracing::info!("listening on {address}");
    }
    let mut connection = ecs.resource_mut::<Connection>();
    // To fail in the same way again is news too.
    if *connection != next || matches!(next, Connection::Ended(_)) {
        *connection = next;
    }
}

fn refusal(ecs: &mut World) -> Option<Refusal> {
    if let Some(mut greeting) = ecs.get_resource_mut::<Greeting>() {
        return greeting.0.get().refusal().cloned();
    }
    ecs.get_resource_mut::<PlaysetNetwork>()?.get().refusal().cloned()
}

fn start(ecs: &mut World, Connect { goal, name, token }: Connect) -> Result<Connection, Diagnostics> {
    ecs.remove_resource::<Refused>();
    match goal {
        Goal::Serve { role, experience, open } => serve(ecs, role, &experience, open),
        Goal::Join(open) => {
            ecs.insert_resource(Greeting(SyncCell::new(open(name.as_deref(), token)?)));
            Ok(Connection::Connecting)
        }
    }
}

fn serve(ecs: &mut World, role: Role, experience: &str, open: OpenServer) -> Result<Connection, Diagnostics> {
    let mut world = new_world(ecs, |config| config.role(role));
    let network = open(&mut world)?;
    enter(ecs, world, network);
    ecs.insert_resource(Starting::default());
    ecs.resource_mut::<Playset>().switch(experience);
    Ok(Connection::Loading)
}

fn greet(ecs: &mut World) -> Result<Connection, Diagnostics> {
    let Some(rate) = ecs.resource_mut::<Greeting>().0.get().greet()? else {
        return Ok(Connection::Connecting);
    };
    let world = new_world(ecs, |config| config.role(Role::Client).tick_rate(rate.hertz()));
    if let Some(Greeting(network)) = ecs.remove_resource() {
        enter(ecs, world, SyncCell::to_inner(network));
    }
    Ok(Connection::Loading)
}

fn follow(ecs: &mut World) -> Result<Connection, Diagnostics> {
    let network = ecs.resource_mut::<PlaysetNetwork>().into_inner().get();
    if let Some(reasons) = network.ended() {
        return Err(reasons.clone());
    }
    if let Some(client) = network.client() {
        return Ok(match client.status() {
            Status::Playing => Connection::Playing,
            Status::Reconnecting => Connection::Reconnecting,
            _ => Connection::Loading,
        });
    }
    let (address, playset) = (network.address(), ecs.resource::<Playset>());
    let (is_loading, has_mode) = (playset.is_loading(), playset.experience().is_some());
    if is_loading && ecs.contains_resource::<Starting>() {
        return Ok(Connection::Loading);
    }
    match ecs.remove_resource() {
        Some(Starting(faults)) if !has_mode => Err(faults),
        _ => Ok(Connection::Serving { address }),
    }
}

/// A world like the app's own, but for this change.
fn new_world(ecs: &mut World, change: impl FnOnce(WorldConfig) -> WorldConfig) -> playset::World {
    let own = ecs.resource_mut::<PlaysetWorld>().into_inner().get();
    own.host().world(change(own.config().clone()))
}

fn enter(ecs: &mut World, world: playset::World, mut network: Network) {
    // On the way from one match to the next, the menu may not have loaded.
    let earlier = ecs.get_resource::<Home>().and_then(|home| home.experience);
    let own = ecs.resource_mut::<PlaysetWorld>().into_inner().get();
    let experience = own.experience().map(|experience| experience.name).or(earlier);
    let home = Home { config: own.config().clone(), experience };
    ecs.insert_resource(home);

    motion::add_all(ecs, &mut network);
    let role = world.config().role;
    step::replace_world(ecs, world);
    ecs.insert_resource(WorldRole(role));
    tick::attach(ecs, network);
}

fn leave(ecs: &mut World) {
    ecs.remove_resource::<Greeting>();
    ecs.remove_resource::<Starting>();
    // Dropping it tells the other side.
    if ecs.remove_resource::<PlaysetNetwork>().is_none() {
        return;
    }
    let Home { ref config, experience } = *ecs.resource::<Home>();
    let config = config.clone();
    let asked = ecs.resource::<Playset>().asked_switch().cloned();
    ecs.insert_resource(WorldRole(config.role));
    let world = new_world(ecs, |_| config);
    step::replace_world(ecs, world);
    if let Some(switch) = asked.or(experience.map(|name| Change::switch(name.as_str()))) {
        ecs.resource_mut::<Playset>().request(switch);
    }
}
