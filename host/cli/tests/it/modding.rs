//! What a modder has who has only the shipped game: `describe`, service crates and schemas.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::archives::{install, pack, tree};
use crate::game::{Game, Printed, playset, scratch};
use crate::studio::cargo;

const DOORS: &str = r#"
pub mod api {
    use playset_sdk::prelude::*;

    #[playset_sdk::service(name = "doors", version = "1.2.0")]
    pub trait Doors {
        /// Opens one.
        fn open(
            &mut self,
            cx: &mut Context,
            door: Actor,
        ) -> Result<()>;
    }
}
"#;

/// Adds a service crate of the game's own, with these dependencies.
fn add_doors(game: &Game, dependencies: &str) {
    let manifest = "[package]\nname = 'doors-api'\nedition = '2024'\n[dependencies]";
    game.write("services/doors/Cargo.toml", format!("{manifest}\n{dependencies}\n"));
    game.write("services/doors/src/lib.rs", DOORS);
}

fn dist(game: &Game) -> (Game, Printed) {
    let shipped = Game::at(game.root.join("dist"));
    let printed = game.command(&["dist", shipped.root.to_str().unwrap()]).ok();
    (shipped, printed)
}

#[test]
fn describe_lists_what_the_game_and_its_packs_offer() {
    let game = Game::sample();
    let printed = game.command(&["describe"]).ok();
    let found = printed.all("describe")[0];
    assert_eq!(found["services"]["scene"]["in_game"], true);
    assert_eq!(found["services"]["weapons"]["sources"], json!(["shooter_core"]));
    assert_eq!(found["services"]["weapons"]["crate"]["trait"], "shooter_api::Weapons");
    assert!(found["actions"]["add_weapon"]["example"].as_str().unwrap().contains("feature.toml:"));
    assert!(found["classes"]["Pawn.Hero"]["sources"].as_array().unwrap().contains(&json!("explore")));
    assert!(found["tags"]["State.Dead"]["sources"].as_array().unwrap().contains(&json!("dash")));
    assert!(found["components"]["Look"]["schema"]["properties"]["shape"]["enum"].is_array());
    let text = game.text(&["describe"]);
    assert!(text.contains("fn status(&mut self, cx: &mut Context, pawn: Actor) -> Result<Option<Status>>"));
}

#[test]
fn in_a_dist_a_new_pack_has_the_shipped_services_and_builds() {
    let game = Game::sample();
    add_doors(&game, "playset-sdk = { git = 'https://example.invalid/playset', tag = 'v1' }");
    game.write("services/doors/notes.txt", "not for modders");
    let (shipped, printed) = dist(&game);
    assert_eq!(
        printed.all("dist")[0]["service_crates"],
        json!(["services/doors", "features/shooter_core/api"])
    );
    assert!(tree(&shipped.root.join("services/doors")).keys().eq(["Cargo.toml.shipped", "src/lib.rs"]));
    assert!(!tree(&shipped.root).keys().any(|file| file.ends_with("Cargo.toml")));

    let made = shipped.command(&["new", "feature", "quartermaster"]).ok();
    assert_eq!(made.all("new")[0]["uses"], json!(["doors", "weapons"]));
    let (file, call) = ("features/quartermaster/src/lib.rs", "weapons_service.status(cx, input.actor)?;");
    let code = shipped.read(file);
    assert!(code.contains(call) && code.contains("doors_service.open(cx, input.actor)?;"), "{code}");
    let show = r#"cx.emit("clip", None, &std::collections::BTreeMap::from([("size", _answer.unwrap().clip_size)]))?;"#;
    shipped.write(file, code.replace(call, &format!("{call} {show}")));
    let key = made.all("new")[0]["key"].as_str().unwrap();
    let script = shipped.script(&format!(
        "enable small_arms; enable quartermaster; tick; press {key}; tick; expect clip size>0"
    ));
    assert!(shipped.command(&["run", "explore", "--script", &script]).ok().all("warning").is_empty());
}

#[test]
fn a_crate_that_would_not_build_in_a_dist_is_left_out_with_those_that_need_it() {
    let game = Game::new();
    add_doors(&game, "keys.path = '../keys'");
    game.write("services/keys/Cargo.toml", "[package]\nname = 'keys'\n");
    let (shipped, _) = dist(&game);
    assert!(shipped.read("services/doors/Cargo.toml.shipped").contains("\"../keys\""));

    game.write("engine/Cargo.toml", "[package]\nname = 'engine'\n");
    game.write(
        "services/keys/Cargo.toml",
        "[package]\nname = 'keys'\n[dependencies]\nengine.path = '../../engine'",
    );
    let (shipped, printed) = dist(&game);
    let warnings = printed.messages("warning");
    assert!(warnings[0].contains("`engine`") && warnings[1].contains("`keys`"), "{warnings:?}");
    assert!(!shipped.root.join("services").exists());
}

#[test]
fn an_archive_carries_a_service_crate_on_request_and_a_new_pack_uses_it_on_request() {
    let (author, studio) = (Game::sample(), Game::new());
    let (modder, _) = dist(&studio);
    let nowhere = author.root.join("dash.zip");
    author.command(&["pack", "dash", "--service-crate", "-o", nowhere.to_str().unwrap()]).refused(&["api/"]);
    install(&modder, &pack(&author, &["shooter_core"])).ok();
    modder.command(&["new", "feature", "gun", "--uses", "weapons"]).refused(&["no crate", "`weapons`"]);
    modder.command(&["uninstall", "shooter_core"]).ok();

    install(&modder, &pack(&author, &["shooter_core", "--service-crate"])).ok();
    assert_eq!(modder.command(&["new", "feature", "hat"]).ok().all("new")[0]["uses"], json!([]));
    modder.command(&["new", "feature", "gun", "--uses", "weapons"]).ok();
    let crates = cargo(&modder.root.join("features/gun"), &["tree", "--offline"]);
    assert!(crates.contains("shooter-api v1.0.0"), "{crates}");
}

/// A repository that holds the SDK. It keeps its place, since cargo keeps a clone for each URL.
fn sdk_by_git() -> String {
    let (game, folder) = (Game::new(), scratch("sdk-by-git"));
    game.command(&["new", "sdk"]).ok();
    let _ = fs::remove_dir_all(&folder);
    fs::rename(game.root.join(".playset/sdk"), &folder).unwrap();
    for words in ["init -q", "add .", "-c user.name=test -c user.email=test@example.invalid commit -qm SDK"] {
        assert!(Command::new("git").args(words.split(' ')).current_dir(&folder).status().unwrap().success());
    }
    format!("file:///{}", folder.to_str().unwrap().trim_start_matches('/').replace('\\', "/"))
}

#[test]
fn there_is_one_sdk_when_the_games_service_crate_takes_it_by_git() {
    let url = sdk_by_git();
    let the_one_sdk = |game: &Game| {
        game.command(&["new", "feature", "porter", "--uses", "doors"]).ok();
        let crates = cargo(&game.root.join("features/porter"), &["tree", "--prefix", "none", "--no-dedupe"]);
        let mut sdks = Vec::from_iter(crates.lines().filter(|line| line.starts_with("playset-sdk ")));
        sdks.dedup();
        assert!(sdks.len() == 1 && crates.contains("doors-api"), "{crates}");
        sdks[0].to_owned()
    };
    let by_git = format!("playset-sdk = {{ git = '{url}' }}");

    let engine = Game::new();
    add_doors(&engine, &by_git);
    assert!(the_one_sdk(&engine).contains("sdk-by-git"));
    assert!(!engine.root.join(".playset/sdk").exists());

    for (options, place) in [(&[][..], ".playset"), (&["--from-git", &url], "sdk-by-git")] {
        let parent = Game::new();
        let game = Game::at(parent.root.join("new"));
        Printed::of(
            playset().args(["new", "game", "--json"]).arg(&game.root).args(options).output().unwrap(),
        )
        .ok();
        add_doors(&game, &by_git);
        assert!(the_one_sdk(&game).contains(place));
    }
}
