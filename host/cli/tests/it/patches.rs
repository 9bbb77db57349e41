//! `playset show`, `new feature --patch`, and the sample's patches.

use serde_json::json;

use crate::game::Game;

#[test]
fn show_gives_a_pack_as_the_mode_runs_it() {
    let game = Game::sample();
    let shown = game
        .command(&["show", "small_arms", "elimination", "--with", "fast_cooldowns", "--with", "instagib"])
        .ok();
    let values = &shown.all("show")[0]["values"];
    assert_eq!(
        (&values["actions.rifle.time_between_shots"], &values["actions.pistol.clip"]),
        (&json!(0.5), &json!(null))
    );
}

#[test]
fn the_plan_says_who_changed_what() {
    let game = Game::sample();
    game.write("experiences/quick.toml", "features = ['dash', 'fast_cooldowns']");
    let printed = game.command(&["plan", "quick"]).ok();
    let features = printed.all("plan")[0]["features"].as_array().unwrap();
    let patch = &features.iter().find(|feature| feature["name"] == "dash").unwrap()["patches"][0];
    assert_eq!(
        (&patch["by"], &patch["before"], &patch["after"]),
        (&json!("fast_cooldowns"), &json!(1.0), &json!(0.5))
    );
}

#[test]
fn a_new_patch_of_any_sample_pack_works_as_it_is() {
    let game = Game::sample();
    let packs = Vec::from_iter(
        std::fs::read_dir(game.root.join("features")).unwrap().map(|it| it.unwrap().file_name()),
    );
    assert!(packs.len() > 10);
    for pack in packs.iter().map(|pack| pack.to_str().unwrap()) {
        game.command(&["new", "feature", &format!("more_{pack}"), "--patch", pack]).ok();
    }
    game.command(&["check"]).ok();
    let shown = game.command(&["show", "small_arms", "--with", "more_small_arms"]).ok();
    assert_eq!(shown.all("show")[0]["values"]["actions.rifle.damage"], 22);
    game.command(&["run", "--script", game.root.join("features/more_dash/test.txt").to_str().unwrap()]).ok();
    game.command(&["new", "feature", "typo", "--patch", "dahs"]).refused(&["did you mean `dash`?"]);
    assert!(!game.root.join("features/typo").exists());
}
