//! What the rest of the plugin knows of a network.

use bevy_ecs::prelude::*;
use playset::{Change, Progress};

/// It is there while a server or a client ticks the world.
#[derive(Resource)]
#[cfg_attr(not(feature = "net"), allow(dead_code))]
pub(crate) struct Driver {
    pub tick: fn(&mut playset::World, &mut World),
    /// Whether the server decides which actors there are.
    pub is_client: bool,
    pub is_loading: bool,
    /// The change that is under way, of which the world itself does not know.
    pub change: Option<(Change, Progress)>,
    /// The actors that have got another entity since the last tick.
    pub rebound: Vec<playset::Actor>,
}

pub(crate) fn is_client(ecs: &World) -> bool {
    ecs.get_resource::<Driver>().is_some_and(|driver| driver.is_client)
}
