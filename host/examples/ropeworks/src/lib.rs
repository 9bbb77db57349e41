//! Playset in an engine of its own. This file and the loop in `main.rs` are all that joins the two.
//! `scene.rs` is for network play, `saves.rs` for saves, and `bin/` has the tools.

pub mod engine;
pub mod saves;
pub mod scene;

use engine::Engine;
use playset::sdk::prelude::*;
use playset::{Entities, Host, HostBuilder};

/// What packs can reach in this game.
pub fn builder() -> HostBuilder {
    Host::builder()
        .mirror(Engine::spawn, Engine::despawn)
        .service::<dyn ropes::Ropes, _>(Physics)
        .action::<SpawnTable>("spawn_table")
}

#[derive(Clone)]
struct Physics;

impl ropes::Ropes for Physics {
    fn tie(&mut self, cx: &mut Context, actor: Actor, anchor: Actor, length: f32) -> Result<u64> {
        let (entity, anchor) = (cx.entity(actor)?, cx.entity(anchor)?);
        let rope = cx.with_game(|engine: &mut Engine| engine.tie(entity, anchor, length))?;
        cx.on_undo(Some(actor), move |physics: &mut Self, cx| physics.cut(cx, rope)).map(|_| rope)
    }

    fn cut(&mut self, cx: &mut Context, rope: u64) -> Result<()> {
        cx.with_game(|engine: &mut Engine| engine.cut(rope))
    }
}

#[derive(serde::Deserialize)]
struct SpawnTable {
    class: Name,
    at: Vec<[f32; 2]>,
}

impl GameFeatureAction for SpawnTable {
    fn start(&mut self, cx: &mut Context) -> Result<()> {
        self.at.iter().try_for_each(|&at| {
            let entity = cx.with_game(|engine: &mut Engine| engine.spawn_at(self.class.as_str(), at))?;
            cx.spawn_for(self.class, entity).map(drop)
        })
    }
}
