//! `run --watch`

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use crate::game::{Game, JETPACK, Live, Printed};
use crate::source::{GREETER, LIB, WORDS, package, studio};

fn watching(game: &Game, mode: &str) -> Live {
    let mut live = game.live(&["run", mode, "--watch", "--script", "-"]);
    live.send("tick").ok();
    live
}

fn change(printed: Printed) -> String {
    printed.ok().all("committed")[0]["change"].as_str().unwrap().to_owned()
}

#[test]
fn a_saved_manifest_applies_and_a_broken_one_leaves_the_old_running() {
    let game = Game::with_jetpack();
    let mut live = watching(&game, "main");
    game.feature("jetpack", "1.0.0", "actions = [");
    live.outcome().refused(&["feature.toml:3"]);
    live.send("press Space; tick; release Space; tick; expect ability what=committed").ok();
    game.feature("jetpack", "1.0.0", &JETPACK.replace("Space", "J"));
    live.outcome().ok();
    live.send("press J; tick; expect input action=Fly phase=started").ok();
}

#[test]
fn a_saved_asset_restarts_its_pack() {
    let game = Game::with_jetpack();
    let mut live = watching(&game, "main");
    game.write("features/jetpack-1.0.0/assets/flame.txt", "hot");
    assert_eq!(live.outcome().ok().all("committed")[0]["change"], "reload jetpack");
}

#[test]
fn in_real_time_a_saved_experience_applies_once_its_pack_has_arrived() {
    let game = Game::new();
    let mut live = game.live(&["run", "main", "--watch"]);
    live.outcome().ok();
    game.experience("main", &["jetpack"]);
    live.outcome().refused(&["`jetpack` is not installed"]);
    game.feature("jetpack", "1.0.0", JETPACK);
    let printed = live.until(|event| event["name"] == "jetpack" && event["state"] == "active");
    assert!(printed.events.last().unwrap()["tick"].as_u64() > Some(0));
}

#[test]
fn a_mode_that_is_broken_at_the_start_loads_when_it_is_mended() {
    let game = Game::with_jetpack();
    game.experience("main", &["jetpak"]);
    let mut live = game.live(&["run", "main", "--watch", "--script", "-"]);
    live.send("tick").refused(&["jetpak"]);
    game.experience("main", &["jetpack"]);
    live.outcome().ok();
    assert_eq!(live.send("tick").ok().features(), ["jetpack 1.0.0"]);
}

#[test]
fn a_half_written_library_leaves_the_old_one_running_until_it_is_whole() {
    let game = Game::sample();
    let mut live = watching(&game, "explore");
    let library = format!("features/dash/{DLL_PREFIX}dash{DLL_SUFFIX}");
    let whole = std::fs::read(game.root.join(&library)).unwrap();
    game.write(&library, &whole[..whole.len() / 2]);
    live.outcome().refused(&["dash"]);
    live.send("press Space; tick; expect ability ability=dash what=committed").ok();
    game.write(&library, whole);
    assert_eq!(live.outcome().ok().all("committed")[0]["change"], "reload dash");
}

#[test]
fn saved_source_is_rebuilt_and_swapped_with_its_state_and_errors_leave_the_old_build() {
    let (_turn, game) = studio();
    let mut live = watching(&game, "main");
    let greet = |live: &mut Live| live.send("greet you").ok().messages("answer").concat();
    assert_eq!(greet(&mut live), "hello you 1");

    game.write(LIB, GREETER.replace("+= 1", "+= one"));
    live.outcome().refused(&["does not compile", "`one`"]);
    assert_eq!(greet(&mut live), "hello you 2");

    game.write(
        LIB,
        GREETER.replace("saved.read().map(|count| self.0 = count)", "saved.read::<String>().map(drop)"),
    );
    live.outcome().refused(&["restoring"]);
    assert_eq!(greet(&mut live), "hello you 3");

    game.write(LIB, GREETER.replace("+= 1", "+= 10"));
    live.outcome().ok();
    assert_eq!(greet(&mut live), "hello you 13");

    game.write(WORDS, "pub const HELLO: &str = \"hail\";");
    live.outcome().ok();
    assert_eq!(greet(&mut live), "hail you 23");
}

#[test]
fn a_pack_that_panicked_comes_back_with_the_next_save() {
    let (_turn, game) = studio();
    let mut live = watching(&game, "main");
    assert_eq!(live.send("greet").refused(&["greeter", "out of bounds"]).features(), [""]);
    game.write(LIB, GREETER.replace("names[0]", "names.concat()"));
    live.outcome().ok();
    assert_eq!(live.send("greet").ok().messages("answer"), ["hello  1"]);
}

const ARMOUR: &str = "effects.plate.modifiers = [{ attribute = 'Armour', op = 'add', value = 5 }]";
const KNIGHT: &str = "dependencies.armour = '1'\nabilities.brace.effects = ['plate']";

/// Two packs that must rename an effect together.
fn with_knight() -> Game {
    let game = Game::new();
    game.feature("armour", "1.0.0", ARMOUR);
    game.feature("knight", "1.0.0", KNIGHT);
    game.experience("main", &["knight"]);
    game
}

#[test]
fn saves_that_come_together_are_one_change() {
    let game = with_knight();
    let mut live = watching(&game, "main");
    // Both come into view in one step, however busy the machine is.
    let next = with_knight();
    next.feature("armour", "1.0.0", &ARMOUR.replace("plate", "mail"));
    next.feature("knight", "1.0.0", &KNIGHT.replace("plate", "mail"));
    let features = game.root.join("features");
    std::fs::rename(&features, game.root.join("old")).unwrap();
    std::fs::rename(next.root.join("features"), features).unwrap();
    let printed = live.until(|event| event["event"] == "committed");
    assert_eq!(printed.all("committed")[0]["change"], "reload armour knight");
    live.send("why mail").ok();
}

#[test]
fn a_refused_save_is_tried_again_with_the_next() {
    let game = with_knight();
    let mut live = watching(&game, "main");
    game.feature("armour", "1.0.0", &ARMOUR.replace("plate", "mail"));
    live.outcome().refused(&["plate"]);
    game.feature("knight", "1.0.0", &KNIGHT.replace("plate", "mail"));
    assert_eq!(change(live.outcome()), "reload armour knight");
    game.feature("armour", "1.0.0", &ARMOUR.replace("plate", "mail").replace('5', "6"));
    assert_eq!(change(live.outcome()), "reload armour");
}

#[test]
fn a_pack_and_the_mode_that_sets_its_settings_change_together() {
    let game = Game::new();
    let mode = |key| game.write("experiences/main.toml", format!("features.kit.settings.{key} = 2"));
    game.feature("kit", "1.0.0", "settings.size = 1");
    mode("size");
    let mut live = watching(&game, "main");
    mode("weight");
    live.outcome().refused(&["weight"]);
    game.feature("kit", "1.0.0", "settings.weight = 1");
    assert_eq!(change(live.outcome()), "reload");
}

#[test]
#[cfg(unix)]
fn saves_behind_links_are_seen() {
    use std::os::unix::fs::symlink;

    let (game, elsewhere) = (Game::new(), Game::with_jetpack());
    elsewhere.feature("cape", "1.0.0", "");
    std::fs::create_dir(game.root.join("features/cape")).unwrap();
    let manifest = elsewhere.root.join("features/cape-1.0.0/feature.toml");
    symlink(manifest, game.root.join("features/cape/feature.toml")).unwrap();
    symlink(game.root.join("features"), game.root.join("features/cape/loop")).unwrap();
    game.experience("main", &["cape"]);
    let mut live = watching(&game, "main");
    elsewhere.feature("cape", "1.0.0", "description = 'red'");
    assert_eq!(change(live.outcome()), "reload cape");

    symlink(elsewhere.root.join("features/jetpack-1.0.0"), game.root.join("features/jetpack")).unwrap();
    live.outcome().ok();
    live.send("enable jetpack").ok();
    elsewhere.feature("jetpack", "1.0.0", &JETPACK.replace("Space", "J"));
    assert_eq!(change(live.outcome()), "reload jetpack");
    live.send("press J; tick; expect input action=Fly phase=started").ok();
}

const COUNTING: &str = r#"
use playset_sdk::prelude::*;

#[playset_sdk::service(name = "counting", version = "1.0.0")]
pub trait Counting {
    fn twice(&mut self, cx: &mut Context, number: u32) -> Result<u32>;
}
"#;

const COUNTER: &str = r#"
use playset_sdk::prelude::*;

playset_sdk::export!(Counter);

struct Counter;

impl Feature for Counter {
    type Settings = ();

    fn stage(_: (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.provide::<dyn counting::Counting>()?;
        registrar.command("trip", "panic", |_, _, _| panic!("tripped"))?;
        Ok(Self)
    }
}

impl counting::Counting for Counter {
    fn twice(&mut self, _: &mut Context, number: u32) -> Result<u32> {
        Ok(number + number)
    }
}
"#;

const CALLER: &str = r#"
use playset_sdk::prelude::*;

playset_sdk::export!(Caller);

struct Caller(Service<dyn counting::Counting>);

impl Feature for Caller {
    type Settings = ();

    fn stage(_: (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.command("double", "double a number", |this, cx, _| {
            Ok(this.0.twice(cx, 1.25 as u32)?.to_string())
        })?;
        Ok(Self(registrar.service()?))
    }
}
"#;

#[test]
fn a_service_changes_its_signature_in_its_crate_provider_and_consumer() {
    let (_turn, game) = studio();
    let sdk = game.read("features/greeter/Cargo.toml").lines().last().unwrap().to_owned();
    game.write("services/counting/Cargo.toml", format!("{}[dependencies]\n{sdk}", package("counting")));
    for (name, manifest) in [
        ("counter", "provides.services.counting = '1.0.0'"),
        ("caller", "dependencies.counter = '1'\nuses.counting = '1'"),
    ] {
        let rest = format!(
            "[lib]\ncrate-type = ['cdylib']\n[dependencies]\ncounting.path = '../../services/counting'\n{sdk}"
        );
        game.write(&format!("features/{name}/Cargo.toml"), package(name) + &rest);
        game.write(
            &format!("features/{name}/feature.toml"),
            format!("name = '{name}'\nversion = '1.0.0'\n{manifest}"),
        );
    }
    game.write("Cargo.toml", game.read("Cargo.toml").replace("features/greeter", "features/*"));
    let sources = [
        ("services/counting/src/lib.rs", COUNTING),
        ("features/counter/src/lib.rs", COUNTER),
        ("features/caller/src/lib.rs", CALLER),
    ];
    for (file, text) in sources {
        game.write(file, text);
    }
    game.experience("main", &["caller"]);
    game.write(sources[0].0, "half written");
    let mut live = game.live(&["run", "main", "--watch", "--script", "-"]);
    live.send("tick").refused(&["`counting` does not compile"]);
    game.write(sources[0].0, COUNTING);
    live.outcome().ok();
    assert_eq!(live.send("double").ok().messages("answer"), ["2"]);

    for (file, text) in sources {
        game.write(file, text.replace("u32", "f32"));
    }
    // On a busy machine a build may start between the saves, and fail.
    let printed = live.until(|event| event["event"] == "committed");
    assert_eq!(printed.all("committed")[0]["change"], "reload caller counter");
    assert_eq!(live.send("double").ok().messages("answer"), ["2.5"]);

    assert_eq!(live.send("trip").refused(&["tripped"]).features(), [""]);
    game.write("features/counter/src/lib.rs", COUNTER.replace("u32", "f32").replace("+ number", "* 4.0"));
    live.until(|event| event["name"] == "caller" && event["state"] == "active").ok();
    assert_eq!(live.send("double").ok().messages("answer"), ["5"]);
}
