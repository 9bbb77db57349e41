//! The game's own part of a save.

use playset::sdk::prelude::*;
use playset::{Entities, HostBuilder};

use crate::engine::Engine;

/// The game, with its bodies in each save.
pub fn builder() -> HostBuilder {
    crate::builder().save_section("bodies", save_bodies, load_bodies)
}

/// A load gives each actor a new body, so a save needs only what the physics has done with it.
fn save_bodies(cx: &mut Context) -> Result<Vec<(Actor, [f32; 2])>> {
    let (mut actors, mut places) = (Vec::new(), Vec::new());
    cx.actors("Pawn", &mut actors);
    for actor in actors {
        let entity = cx.entity(actor)?;
        places.extend(cx.with_game(|engine: &mut Engine| engine.position(entity))?.map(|at| (actor, at)));
    }
    Ok(places)
}

fn load_bodies(cx: &mut Context, places: Option<Vec<(Actor, [f32; 2])>>) -> Result<()> {
    places.into_iter().flatten().try_for_each(|(actor, at)| {
        let entity = cx.entity(actor)?;
        cx.with_game(|engine: &mut Engine| engine.place(entity, at))
    })
}
