//! A fixed step in a match.

use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use bevy_time::{Time, Virtual};
use playset_net::Network;

use crate::driver::Driver;
use crate::step;

/// The server or the client, while the app is in a match. It is out of Bevy's `World` while packs run.
#[derive(Resource)]
pub struct PlaysetNetwork(SyncCell<Network>);

impl PlaysetNetwork {
    /// For what the other resources do not cover, such as dropping a client with a reason. Do not tick it.
    pub fn get(&mut self) -> &mut Network {
        self.0.get()
    }
}

/// From now on this ticks the app's world.
pub(super) fn attach(ecs: &mut World, network: Network) {
    let (is_client, is_loading) = (network.client().is_some(), network.is_loading());
    ecs.insert_resource(Driver { tick: begin, is_client, is_loading, change: None, rebound: Vec::new() });
    ecs.insert_resource(PlaysetNetwork(SyncCell::new(network)));
}

fn begin(world: &mut playset::World, ecs: &mut World) {
    ecs.resource_scope(|ecs, mut network: Mut<PlaysetNetwork>| {
        let (network, rebound) = (network.get(), std::mem::take(&mut ecs.resource_mut::<Driver>().rebound));
        if let Some(client) = network.client_mut() {
            rebound.into_iter().for_each(|actor| client.place_again(actor));
        }
        network.begin_tick(world, ecs);
        let mut driver = ecs.resource_mut::<Driver>();
        driver.change = network.progress().map(|(change, progress)| (change.clone(), progress.clone()));
        driver.is_loading = network.is_loading() || driver.change.is_some();
    });
}

pub(crate) fn end(ecs: &mut World) {
    step::exchange(ecs, |world, ecs| {
        ecs.resource_scope(|ecs, mut network: Mut<PlaysetNetwork>| network.get().end_tick(world, ecs));
    });
}

/// With no fixed steps, the other side would hear nothing and give up.
pub(super) fn keep_time(mut time: ResMut<Time<Virtual>>, mut has_warned: Local<bool>) {
    if time.is_paused() || time.relative_speed() != 1.0 {
        time.unpause();
        time.set_relative_speed(1.0);
        if !std::mem::replace(&mut has_warned, true) {
            tracing::warn!("`Time<Virtual>` cannot be paused or scaled in a match");
        }
    }
}
