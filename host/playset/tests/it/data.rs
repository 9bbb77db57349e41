//! Components with types, and references to packs' files.

use std::fs;
use std::sync::{Arc, Mutex};

use playset::sdk::GameFeatureAction;
use playset::services::{Asset, Look};
use playset::{AssetLoader, Change, Host, Progress, Value, World, WorldConfig};
use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;

#[derive(Deserialize)]
#[expect(dead_code)]
struct Hat {
    model: Asset,
    label: Option<String>,
    #[serde(default)]
    feathers: Vec<Asset>,
}

#[derive(Deserialize)]
struct Music {
    #[expect(dead_code)]
    track: Asset,
}

impl GameFeatureAction for Music {}

/// A game with the pack `props`, which has `crate.glb`, and `hats`, which has `hat.glb` and these lines from
/// line 3 of its manifest on.
fn game(lines: &str) -> (TempDir, Host) {
    let folder = tempfile::tempdir().unwrap();
    for (pack, lines, file) in [("hats", lines, "hat.glb"), ("props", "", "crate.glb")] {
        let home = folder.path().join("features").join(pack);
        fs::create_dir_all(home.join("assets")).unwrap();
        fs::write(home.join("feature.toml"), format!("name = '{pack}'\nversion = '1.0.0'\n{lines}")).unwrap();
        fs::write(home.join("assets").join(file), pack).unwrap();
    }
    let host = Host::builder().root(folder.path()).component::<Hat>("Hat").component::<Look>("Look");
    let host = host.action::<Music>("music").build().unwrap();
    (folder, host)
}

/// The component is on line 6.
fn adding(component: &str) -> String {
    format!("[[actions]]\ntype = 'add_components'\ntarget = 'Pawn'\ncomponents.{component}\n")
}

fn faults(lines: &str) -> Vec<String> {
    let (_folder, host) = game(lines);
    let checked = host.check(None, &Progress::default());
    let refused = host.world(WorldConfig::default()).apply(Change::enable("hats")).err().unwrap_or_default();
    assert_eq!(checked, refused);
    checked.into_iter().map(|fault| fault.to_string()).collect()
}

#[track_caller]
fn assert_faults(lines: &str, expected: &[&[&str]]) {
    let found = faults(lines);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for parts in expected {
        assert!(
            found.iter().any(|fault| parts.iter().all(|part| fault.contains(part))),
            "{parts:?} in {found:#?}"
        );
    }
}

#[test]
fn every_fault_of_a_component_is_reported_with_its_line() {
    assert_faults(
        &adding("Look = { shape = 'banana', raduis = 3 }"),
        &[&["`banana`", "`Look`", "feature.toml:6"], &["`raduis`", "`radius`", "feature.toml:6"]],
    );
    assert_faults(&adding("Hat = { label = 'x' }"), &[&["`model` is missing", "feature.toml:6"]]);
    assert_faults(&adding("Hat = { model = 3 }"), &[&["the path of a file"]]);
    assert_faults(&adding("Unregistered = { shape = 'banana' }"), &[]);
}

#[test]
fn a_reference_must_lead_to_a_file_of_the_pack_or_of_a_dependency() {
    assert_faults(
        &adding("Hat.model = 'hatt.glb'"),
        &[&["no asset `hatt.glb`", "`hat.glb`", "feature.toml:6"]],
    );
    assert_faults(&adding("Hat.model = '../feature.toml'"), &[&["outside assets/"]]);
    assert_faults(&adding("Hat.model = ''"), &[&["no asset"]]);
    assert_faults(&adding("Unregistered.any = ['pack://hats/gone.png']"), &[&["no asset `gone.png`"]]);
    let borrowed = adding("Hat.model = 'pack://props/crate.glb'");
    assert_faults(&borrowed, &[&["`props`", "[dependencies]"]]);
    assert_faults(&format!("dependencies.props = '1'\n{borrowed}"), &[]);
    assert_faults(
        "[[actions]]\ntype = 'music'\ntrack = 'song.ogg'",
        &[&["no asset `song.ogg`", "feature.toml:5"]],
    );
}

#[test]
fn a_reference_gets_its_packs_name_and_an_equal_text_does_not() {
    let (_folder, host) =
        game(&adding("Hat = { model = 'hat.glb', label = 'hat.glb', feathers = ['hat.glb'] }"));
    let mut world = host.world(WorldConfig::default());
    let pawn = world.edit(|cx| cx.spawn("Pawn")).unwrap();
    world.apply(Change::enable("hats")).unwrap();
    let long = "pack://hats/hat.glb";
    let expected = json!({ "model": long, "label": "hat.glb", "feathers": [long] });
    assert_eq!(world.component::<Value>(pawn, "Hat"), Some(expected));
    assert_eq!(fs::read_to_string(world.pack_files().find(&long.into()).unwrap()).unwrap(), "hats");
}

/// Its loader refuses a file that says `broken`. The count of the `Arc` tells how many assets are held.
fn loading_world(host: &Host) -> (World, Arc<()>, Arc<Mutex<Vec<String>>>) {
    let (mut world, held, log) =
        (host.world(WorldConfig::default()), Arc::new(()), Arc::<Mutex<Vec<_>>>::default());
    let (handle, loaded) = (Arc::downgrade(&held), Arc::clone(&log));
    world.set_asset_loader(AssetLoader::new(move |asset, files| {
        loaded.lock().unwrap().push(asset.to_string());
        let is_broken = fs::read_to_string(files.find(asset).unwrap()).unwrap() == "broken";
        if is_broken { Err("it is no model".to_owned()) } else { Ok(handle.upgrade()) }
    }));
    (world, held, log)
}

#[test]
fn assets_are_loaded_before_the_commit_and_held_until_their_pack_goes() {
    let (_folder, host) = game(&adding("Hat = { model = 'hat.glb', feathers = ['hat.glb'] }"));
    let (mut world, held, log) = loading_world(&host);
    let held = || Arc::strong_count(&held) - 1;

    let prepared = world.prepare(Change::enable("hats")).run().unwrap();
    assert_eq!((held(), world.is_active("hats")), (1, false));
    drop(prepared);
    assert_eq!(held(), 0);

    world.apply(Change::enable("hats")).unwrap();
    world.apply(Change::enable("props")).unwrap();
    assert_eq!((held(), &*log.lock().unwrap()), (1, &vec!["pack://hats/hat.glb".to_owned(); 2]));
    world.apply(Change::disable("hats")).unwrap();
    assert_eq!(held(), 0);
}

#[test]
fn an_asset_that_cannot_be_loaded_refuses_the_change() {
    let (folder, host) = game(&adding("Hat.model = 'hat.glb'"));
    fs::write(folder.path().join("features/hats/assets/hat.glb"), "broken").unwrap();
    let (mut world, ..) = loading_world(&host);
    let refusal = world.apply(Change::enable("hats")).unwrap_err().to_string();
    assert!(refusal.contains("it is no model") && refusal.contains("feature.toml:6"), "{refusal}");
    assert!(!world.is_active("hats"));
}

#[test]
fn a_name_has_one_type() {
    let twice = Host::builder().component::<Hat>("Hat").component::<Look>("Hat").build();
    assert!(twice.unwrap_err().to_string().contains("`Hat`"));
}

#[test]
fn a_game_hears_of_what_changed_and_of_nothing_else() {
    let (_folder, host) = game(&adding("Mass = 3"));
    let mut world = host.world(WorldConfig::default());
    let [pawn, rock] = ["Pawn", "Rock"].map(|class| world.edit(|cx| cx.spawn(class)).unwrap());
    let changes = |world: &mut World| {
        (Vec::from_iter(world.drain_changed_actors()), Vec::from_iter(world.drain_changed_components()))
    };
    assert_eq!(changes(&mut world), (vec![pawn, rock], vec![]));

    world.apply(Change::enable("hats")).unwrap();
    assert_eq!(changes(&mut world).1, [(pawn, "Mass".into())]);
    world.tick();
    world.edit(|cx| cx.set_component(pawn, "Mass", &3)).unwrap();
    assert_eq!(changes(&mut world), (vec![], vec![]));

    world.edit(|cx| cx.add_tag(rock, "Wet").and(cx.set_component(pawn, "Mass", &4))).unwrap();
    assert_eq!(changes(&mut world), (vec![rock], vec![(pawn, "Mass".into())]));
    world.edit(|cx| cx.despawn(rock)).unwrap();
    assert_eq!(changes(&mut world).0, [rock]);
}
