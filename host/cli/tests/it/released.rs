//! What users have from earlier releases goes on working. See `tests/fixtures/release-1.0` and `release-1.1`.

use std::fs;

use crate::game::{Game, copy, repository, scratch};

const RELEASE: &str = "tests/fixtures/release-1.0";

/// The release's game folder, without the pack that needs a build.
fn data_only() -> Game {
    let game = Game::new();
    copy(&repository().join(RELEASE), &game.root);
    fs::remove_dir_all(game.root.join("features/veteran")).unwrap();
    game
}

fn path(game: &Game, file: &str) -> String {
    game.root.join(file).to_str().unwrap().to_owned()
}

#[test]
fn a_pack_on_the_first_abi_plays_with_the_first_manifests_overrides_and_bindings() {
    // One folder, so that its path, and with that its build, stays the same.
    let game = Game::at(scratch("release-1.0"));
    let _ = fs::remove_dir_all(&game.root);
    copy(&repository().join(RELEASE), &game.root);
    // Stored under another name, or cargo would warn of two SDKs in this repository.
    for sdk_crate in fs::read_dir(game.root.join("sdk")).unwrap().map(|entry| entry.unwrap().path()) {
        fs::rename(sdk_crate.join("Cargo.toml.frozen"), sdk_crate.join("Cargo.toml")).unwrap();
    }
    // Today's versions of other crates, which the other tests' packs have built already.
    game.write("Cargo.lock", fs::read(repository().join("Cargo.lock")).unwrap());
    let printed = game.command(&["run", "parade", "--script", &path(&game, "parade.txt")]).ok();
    assert!(printed.stderr.contains("[info veteran] reporting"), "{}", printed.stderr);
    assert!(printed.messages("warning").iter().any(|warning| warning.contains("`retired`")));

    let body = "dependencies.veteran = '1'\npatches = [{ pack = 'veteran', multiply.'settings.cost' = 3 }]";
    game.feature("weary", "1.0.0", body);
    let march = "enable weary; spawn friend Pawn.Hero 2 0; press M; tick 2; forward player; tick 10; state";
    let march = game.script(&format!("{march}; expect state actors.player.attributes.Vigour=75"));
    game.command(&["run", "parade", "--script", &march]).ok();

    let deserted = game.command(&["run", "parade", "--script", &game.script("desert; state")]);
    assert_eq!(deserted.refused(&["veteran", "gone home"]).features(), ["cape 1.0.0"]);
}

#[test]
fn an_archive_of_the_first_format_installs() {
    let game = data_only();
    game.command(&["install", &path(&game, "stored/sash-1.0.0.zip")]).ok();
    assert_eq!(game.read("features/sash-1.0.0/assets/motto.txt"), "Onward\n");
    game.run("enable sash; state; expect state actors.player.tags~Worn.Sash").ok();
}

#[test]
fn a_pack_that_the_first_release_installed_is_uninstalled() {
    let game = data_only();
    copy(&game.root.join("stored/installed"), &game.root.join("features/sash-1.0.0"));
    game.command(&["uninstall", "sash"]).ok();
    assert!(!game.root.join("features/sash-1.0.0").exists());
}

#[test]
fn a_recording_of_the_first_format_replays() {
    let game = data_only();
    let printed =
        game.command(&["run", "--headless", "--replay", &path(&game, "stored/barracks.jsonl")]).ok();
    assert_eq!(printed.messages("warning"), [""; 0]);
    let swirls = printed.all("input").into_iter().filter(|event| event["phase"] == "started");
    assert_eq!(Vec::from_iter(swirls.map(|event| event["tick"].as_u64().unwrap())), [3]);
    assert_eq!(printed.all("committed").last().unwrap()["change"], "disable cape");
}

#[test]
fn a_key_of_the_first_format_issues_tokens() {
    let game = data_only();
    let token = game.text(&["token", "127.0.0.1:7777", "--key", &path(&game, "stored/example.key")]);
    assert!(token.trim().parse::<playset_net::Token>().is_ok());
    assert!(game.read("stored/expired.token").trim().parse::<playset_net::Token>().is_ok());
}

#[test]
fn a_dist_of_the_first_format_is_replaced_and_keeps_what_was_added() {
    let (game, shipped) = (data_only(), Game::new());
    for mode in ["main", "parade"] {
        fs::remove_file(game.root.join(format!("experiences/{mode}.toml"))).unwrap();
    }
    shipped.write(".playset-dist", game.read("stored/dist-record.json"));
    shipped.write("bindings.toml", game.read("bindings.toml"));
    game.command(&["dist", shipped.root.to_str().unwrap()]).ok();
    assert_eq!(shipped.read("bindings.toml"), game.read("bindings.toml"));
    assert!(!shipped.root.join("experiences/main.toml").exists());
}

#[test]
fn a_source_digest_of_the_first_format_is_read_and_still_fits_its_source() {
    let game = data_only();
    game.write("features/retired/source-digest.toml", game.read("stored/source-digest.toml"));
    let digest = |folder| playset_catalog::Pack::read(folder).unwrap().source_digest().unwrap().unwrap();
    assert_eq!(
        digest(game.root.join("features/retired")),
        digest(repository().join(RELEASE).join("features/veteran"))
    );
}

/// The game folder of the second release.
fn quarry() -> Game {
    let game = Game::new();
    copy(&repository().join("tests/fixtures/release-1.1/quarry"), &game.root);
    game
}

#[test]
fn a_save_a_lock_file_and_a_profile_of_the_second_release_open_whole() {
    let game = quarry();
    let script = game.script(
        "state; expect state actors.player.attributes.Gold=6 actors.player.attributes.Breath=98
        press F; tick; expect ability what=failed reason=cooldown
        release F; tick 60; press G; tick; state; expect state actors.player.attributes.Gold=12
        press C; tick; release C; tick 2; expect input action=Crouch phase=triggered tick=137
        load-actor stored/miner.save --player player; state; expect state actors.player.attributes.Gold=6
        option stride",
    );
    let printed =
        game.command(&["run", "--locked", "--load", "stored/quarry.save", "--script", &script]).ok();
    assert_eq!(printed.messages("warning"), [""; 0]);
    assert_eq!(printed.messages("options"), ["stride: 2.5"]);
}

#[test]
fn an_index_a_signature_and_the_keys_of_the_second_release_still_fit() {
    let game = quarry();
    let printed = game.text(&["install", "lamp", "--from", &path(&game, "stored/index")]);
    assert!(printed.contains("6486c7dbe54ea493"), "{printed}");
    assert_eq!(game.read("features/lamp-1.0.0/assets/motto.txt"), "Bright\n");

    let [key, archive] = ["stored/example-signing.key", "miner.zip"].map(|file| path(&game, file));
    // Git keeps no permissions.
    #[cfg(unix)]
    fs::set_permissions(&key, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
    game.command(&["pack", "miner", "--sign", &key, "--out", &archive]).ok();
    game.command(&["publish", &archive, "--to", &path(&game, "stored/index")]).ok();
    game.command(&["trust", &format!("{key}.pub"), "--remove"]).ok();
    assert!(!game.read("trusted-keys.txt").contains("example-signing"));
}

#[test]
fn the_recordings_of_the_second_release_replay() {
    let game = quarry();
    for (recording, actor) in [("stored/quarry.jsonl", "player"), ("stored/served.jsonl", "ann")] {
        let printed = game.command(&["run", "--headless", "--replay", &path(&game, recording)]).ok();
        assert_eq!(printed.messages("warning"), [""; 0]);
        let digs = printed.all("ability").into_iter().filter(|event| event["what"] == "committed");
        assert_eq!(Vec::from_iter(digs.map(|event| &event["actor"])), [actor]);
    }
}
