//! Blocks and pins.

use std::time::{Duration, Instant};

use playset::{Change, Console, Host, Step, WorldConfig};

use crate::game::{Game, PATIENCE};

fn with_two_versions() -> Game {
    let game = Game::new();
    game.feature("core", "1.0.0", "");
    game.feature("core", "2.0.0", "");
    game.feature("addon", "1.0.0", "dependencies.core = '2'");
    game.experience("main", &["core"]);
    game.experience("more", &["addon"]);
    game
}

#[test]
fn a_block_reaches_every_world() {
    let printed = with_two_versions()
        .run("world lobby more; block core; state; world main; state; unblock core; state");
    assert_eq!(printed.ok().features(), ["", "", "core 2.0.0"]);
}

#[test]
fn a_pin_that_one_world_refuses_changes_no_world_and_is_not_saved() {
    let game = with_two_versions();
    let printed = game.run("world lobby more; world main; pin core@1.0.0; state").refused(&["addon", "core"]);
    assert_eq!(printed.features(), ["core 2.0.0"]);
    assert!(!game.root.join("overrides.toml").exists());
}

#[test]
fn a_running_game_follows_the_subcommands() {
    let game = with_two_versions();
    let mut live = game.live(&["run", "main", "--script", "-"]);
    live.send("tick").ok();
    assert!(
        game.command(&["pin", "core@1.0.0"]).ok().messages("warning")[0].contains("`more` no longer loads")
    );
    assert_eq!(live.send("tick").ok().features(), ["core 1.0.0"]);
    game.command(&["block", "core"]).ok();
    assert_eq!(live.send("tick").ok().features(), [""]);
}

#[test]
fn a_damaged_file_is_reported_once_and_left_alone() {
    let game = with_two_versions();
    let mut live = game.live(&["run", "main", "--script", "-"]);
    live.send("block core").ok();
    game.write("overrides.toml", "blocks = [");
    let printed = live.send("tick; tick; unblock core").refused(&["overrides.toml:1"]);
    assert_eq!((printed.all("warning").len(), printed.features()), (1, vec![String::new()]));
    assert_eq!(game.read("overrides.toml"), "blocks = [");
}

#[test]
fn a_block_can_be_lifted_after_its_pack_has_gone() {
    let game = with_two_versions();
    game.command(&["block", "addon"]).ok();
    std::fs::remove_dir_all(game.root.join("features/addon-1.0.0")).unwrap();
    assert_eq!(game.command(&["unblock", "addon"]).ok().all("overrides")[0]["blocks"], serde_json::json!([]));
}

#[test]
fn in_real_time_an_override_is_prepared_aside_and_builds_on_what_was_committed_meanwhile() {
    let game = with_two_versions();
    game.feature("extra", "1.0.0", "");
    let mut world = Host::builder().root(&game.root).build().unwrap().world(WorldConfig::default());
    world.apply(Change::switch("main")).unwrap();
    let mut console = Console::new(world);
    assert_eq!(console.execute("block core"), Step::Done);
    assert!(console.world().is_active("core"));
    console.world_mut().apply(Change::enable("extra")).unwrap();
    let start = Instant::now();
    while console.is_loading() && start.elapsed() < PATIENCE {
        console.poll();
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(console.world().is_active("extra") && !console.world().is_active("core"));
    assert!(game.read("overrides.toml").contains("core"));
}
