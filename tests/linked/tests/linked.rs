//! One pack source, linked in and as a dylib. Run it with `--release` too: an optimised link is where two
//! packs with one symbol would both run as the second.

use std::collections::HashMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use playset::catalog::PackKind;
use playset::sdk::prelude::*;
use playset::services::{Hit, Ray, Scene};
use playset::{Change, DeviceEvent, Host, HostBuilder, Key, PlayerKind, Value, WorldConfig};

/// The packs are dependencies of this package, so cargo has put their dylibs beside this test.
fn folder() -> HostBuilder {
    Host::builder().root(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).compiler(|packs, _| {
        let test = std::env::current_exe().unwrap();
        Ok(packs
            .iter()
            .map(|pack| test.with_file_name(format!("{DLL_PREFIX}{}{DLL_SUFFIX}", pack.name)))
            .collect())
    })
}

/// An empty plain, on which everybody faces east.
#[derive(Clone, Default)]
struct Plain(HashMap<Actor, Vec3>);

impl Scene for Plain {
    fn position(&mut self, _: &mut Context, actor: Actor) -> Result<Vec3> {
        Ok(self.0.get(&actor).copied().unwrap_or_default())
    }

    fn set_position(&mut self, _: &mut Context, actor: Actor, position: Vec3) -> Result<()> {
        self.0.insert(actor, position);
        Ok(())
    }

    fn aim(&mut self, _: &mut Context, _: Actor) -> Result<Vec3> {
        Ok([1.0, 0.0, 0.0])
    }

    fn set_aim(&mut self, _: &mut Context, _: Actor, _: Vec3) -> Result<()> {
        Err(Error::unsupported())
    }

    fn raycast(&mut self, _: &mut Context, _: Ray) -> Result<Option<Hit>> {
        Err(Error::unsupported())
    }

    fn within(&mut self, _: &mut Context, _: Vec3, _: f32) -> Result<Vec<Actor>> {
        Err(Error::unsupported())
    }
}

struct Run {
    /// Whether each feature was linked in, in activation order.
    linked: Vec<bool>,
    events: Vec<Value>,
    /// Where the pawn stood after each key.
    path: Vec<[f64; 3]>,
}

/// Walks, dashes, is refused a dash, and dashes again after a toggle.
fn play(builder: HostBuilder) -> Run {
    let builder = builder.service::<dyn Scene, _>(Plain::default());
    let host = builder.experience("mode", "pawn = 'Pawn'\nfeatures = ['dash']").build().unwrap();
    let mut world = host.world(WorldConfig::default());
    let player = world.add_player(PlayerKind::Local);
    world.apply(Change::switch("mode")).unwrap();
    let linked = world.features().map(|feature| matches!(feature.pack.kind, PackKind::Linked)).collect();

    let mut path = Vec::new();
    for (step, key) in [Key::W, Key::Space, Key::Space, Key::Space].into_iter().enumerate() {
        if step == 3 {
            let toggle = [Change::enable("movement"), Change::disable("dash"), Change::enable("dash")];
            toggle.into_iter().for_each(|change| world.apply(change).unwrap());
        }
        world.feed(player, [DeviceEvent::Press(key)]);
        (0..12).for_each(|_| world.tick());
        world.feed(player, [DeviceEvent::Release(key)]);
        world.tick();
        path.push(world.snapshot().actors["player"].position.unwrap());
    }
    Run { linked, events: world.drain_json(), path }
}

#[test]
fn two_linked_packs_each_run_as_themselves() {
    let run = play(Host::builder().link(&movement::PACK).link(&dash::PACK));
    let path: Vec<_> = run.path.iter().map(|point| point.map(|axis| (axis * 1e3).round() / 1e3)).collect();
    assert_eq!(path, [[0.0, 1.0, 0.0], [4.0, 1.0, 0.0], [4.0, 1.0, 0.0], [8.0, 1.0, 0.0]]);
    assert_eq!(run.events.iter().filter(|event| event["name"] == "Cue.Dash").count(), 2);
}

#[test]
fn packs_give_the_same_events_whether_linked_or_loaded() {
    let loaded = play(folder());
    assert_eq!(loaded.linked, [false, false]);
    assert!(loaded.events.iter().any(|event| event["reason"] == "cooldown"));

    for (builder, linked) in [
        (Host::builder().link(&movement::PACK).link(&dash::PACK), [true, true]),
        (folder().link(&movement::PACK), [true, false]),
        (folder().link(&dash::PACK), [false, true]),
    ] {
        let run = play(builder);
        assert_eq!(run.linked, linked);
        assert_eq!((&run.events, &run.path), (&loaded.events, &loaded.path));
    }
}
