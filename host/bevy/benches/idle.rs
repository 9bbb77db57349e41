//! What the plugin adds to a frame that has one fixed step, with 1,000 idle actors.

use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use playset::{Host, Loading, WorldConfig};
use playset_bevy::{Actor, Attributes, LocalPlayer, Playset, PlaysetPlugin, PlaysetWorld};

const ACTORS: usize = 1000;
const FRAMES: usize = 20_000;
const MODE: &str = r#"
    pawn = "Pawn.Hero"
    abilities.shout.cooldown = 1
    effects.armour = { duration = "infinite", modifiers = [{ attribute = "Health", op = "add", value = 5 }] }

    [[actions]]
    type = "add_abilities"
    target = "Pawn"
    attributes = { Health = 100, Speed = 5, Stamina = 50 }
    abilities = [{ ability = "shout" }]
    effects = ["armour"]
    tags = ["Team.Red"]

    [[actions]]
    type = "add_components"
    target = "Pawn"
    components.Mass = 80
"#;

fn app() -> App {
    let mut app = App::new();
    app.add_plugins(TimePlugin).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.world_mut().spawn(LocalPlayer::default());
    app.world_mut().spawn_batch([Actor::new("Pawn.Guard"); ACTORS]);
    app
}

fn time(app: &mut App) -> Duration {
    let start = Instant::now();
    app.update();
    start.elapsed()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // With a game folder, so that following its blocks and pins is counted.
    let folder = tempfile::tempdir()?;
    let host = Host::builder().root(folder.path()).experience("crowd", MODE).build()?;
    let (mut without, mut with) = (app(), app());
    with.add_plugins(PlaysetPlugin::new(host).config(WorldConfig::default().loading(Loading::Blocking)));
    with.world_mut().resource_mut::<Playset>().switch("crowd");
    for _ in 0..100 {
        with.update();
        without.update();
    }
    let ecs = with.world_mut();
    let mut guards = ecs.query_filtered::<&Attributes, Without<LocalPlayer>>();
    assert_eq!(guards.iter(ecs).filter(|guard| guard.get("Health") == Some(105.0)).count(), ACTORS + 1);
    let ticks = |app: &mut App| app.world_mut().resource_mut::<PlaysetWorld>().get().ticks();
    let before = ticks(&mut with);

    let (mut bare, mut full): (Vec<_>, Vec<_>) =
        (0..FRAMES).map(|_| (time(&mut without), time(&mut with))).unzip();
    assert_eq!(ticks(&mut with) - before, FRAMES as u64);
    bare.sort_unstable();
    full.sort_unstable();
    for (what, at) in [("median", FRAMES / 2), ("99th percentile", FRAMES * 99 / 100)] {
        let (bare, full) = (bare[at], full[at]);
        println!(
            "{what}: {bare:.1?} without the plugin, {full:.1?} with it, {:.1?} added",
            full.saturating_sub(bare)
        );
    }
    Ok(())
}
