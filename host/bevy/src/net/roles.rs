//! Who decides what, and who plays.

use bevy_ecs::prelude::*;
use playset::{PlayerKind, Role};

use super::tick::PlaysetNetwork;
use crate::actor::ActorId;
use crate::control::PlaysetWorld;
use crate::links::Links;

/// What this app is: alone, a server of either kind, or a client.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldRole(pub(super) Role);

impl WorldRole {
    /// The role of the app's world.
    pub fn get(self) -> Role {
        self.0
    }
}

/// A run condition: this app decides what happens, as all but a client do.
pub fn has_authority(role: Res<WorldRole>) -> bool {
    role.0.has_authority()
}

/// Who moves an actor. The plugin gives it to the entity of each.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[non_exhaustive]
pub enum NetRole {
    /// This app, which is alone or a server.
    Authority,
    /// This client, ahead of its server. It is the own pawn or its player.
    Predicted,
    /// The server. This client shows it as it was a moment ago, and the game's physics should leave it alone.
    Simulated,
}

/// On the entity of each player: local, remote or a bot. [`Playset::pawn`](crate::Playset::pawn) gives its pawn.
///
/// On a server, despawning a remote player drops its client.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NetPlayer {
    /// What the server calls it.
    pub name: String,
    /// Where its input comes from, as seen from this app.
    pub kind: PlayerKind,
    /// Whether its client is lost, while the server keeps its seat.
    pub is_away: bool,
}

pub(super) fn give(added: On<Add, ActorId>, role: Res<WorldRole>, mut commands: Commands) {
    let role = if role.0.has_authority() { NetRole::Authority } else { NetRole::Simulated };
    commands.entity(added.entity).try_insert(role);
}

pub(super) fn take(removed: On<Remove, ActorId>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(NetRole, NetPlayer)>();
}

pub(super) fn update(
    mut world: ResMut<PlaysetWorld>,
    mut network: Option<ResMut<PlaysetNetwork>>,
    links: Res<Links>,
    (players, roles): (Query<&NetPlayer>, Query<&NetRole>),
    mut predicted: Local<Vec<Entity>>,
    mut commands: Commands,
) {
    let world = world.bypass_change_detection().get();
    let client = network.as_mut().and_then(|network| network.bypass_change_detection().get().client());
    let own = client.and_then(|client| client.player());
    for player in world.players() {
        let name = client.and_then(|client| client.player_name(player)).or(world.player_name(player));
        let is_away = world.is_away(player);
        if let Some(((name, kind), entity)) =
            name.zip(world.player_kind(player)).zip(links.entity(player.controller()))
            && !players.get(entity).is_ok_and(|known| known.name == name && known.is_away == is_away)
        {
            commands.entity(entity).try_insert(NetPlayer { name: name.to_owned(), kind, is_away });
        }
    }

    let own = [own.map(|player| player.controller()), own.and_then(|player| world.pawn(player))];
    let own = own.map(|actor| links.entity(actor?));
    for entity in predicted.drain(..).filter(|&entity| !own.contains(&Some(entity))) {
        if roles.get(entity) == Ok(&NetRole::Predicted) {
            commands.entity(entity).try_insert(NetRole::Simulated);
        }
    }
    for entity in own.into_iter().flatten() {
        predicted.push(entity);
        if roles.get(entity) != Ok(&NetRole::Predicted) {
            commands.entity(entity).try_insert(NetRole::Predicted);
        }
    }
}
