//! `rebind` and `unbind`.

use crate::game::Game;

const ON_J: &str = "press Space; tick; expect no input; press J; tick; expect input action=Fly";
const ON_SPACE: &str = "press J; tick; expect no input; press Space; tick; expect input action=Fly";

#[test]
fn a_binding_outlasts_a_restart_and_its_feature_being_off() {
    let game = Game::with_jetpack();
    game.run(&format!("rebind Fly J; {ON_J}")).ok();
    game.run(&format!("disable jetpack; enable jetpack; {ON_J}")).ok();
    game.run(&format!("world lobby main; {ON_J}")).ok();
    game.run(&format!("player ann; {ON_SPACE}")).ok();
    game.run("disable jetpack; unbind Fly").ok();
    game.run(ON_SPACE).ok();
}

#[test]
fn a_new_key_leaves_the_gamepad_alone() {
    let printed = Game::with_jetpack().run("rebind Fly J; rebind; rebind Fly PadEast; rebind Fly").ok();
    assert_eq!(printed.messages("bindings"), ["Fly: J, PadSouth", "Fly: J, PadEast"]);
}

#[test]
fn an_action_with_several_keys_needs_to_be_told_which_and_a_clash_is_pointed_out() {
    let game = Game::with_jetpack();
    let walk = "input_actions.Move = {}\n\
                input_contexts.walk.mappings = [{ action = 'Move', key = 'W' }, { action = 'Move', key = 'S' }]";
    game.feature("walk", "1.0.0", walk);
    game.run("enable walk; rebind Move Up").refused(&["S, W", "--from"]);
    let printed =
        game.run("enable walk; rebind Move Up --from W; rebind Move Space --from Up; rebind Move").ok();
    assert_eq!(printed.messages("bindings"), ["Move: S, Space"]);
    assert!(printed.messages("warning")[0].contains("`Fly` is on Space too"));
}

#[test]
fn two_games_that_rebind_at_once_keep_every_binding() {
    let game = Game::with_jetpack();
    std::thread::scope(|scope| {
        for name in ["ann", "bob"] {
            let (file, lines) =
                (format!("{name}.txt"), (0..20).map(|n| format!("player {name}{n}\nrebind Fly J\n")));
            game.write(&file, String::from_iter(lines));
            let game = &game;
            scope.spawn(move || {
                game.command(&["run", "main", "--script", game.root.join(file).to_str().unwrap()]).ok()
            });
        }
    });
    let saved = playset::input::BindingsFile::from_toml(&game.read("bindings.toml")).unwrap();
    assert_eq!(saved.players.len(), 40);
}

#[test]
fn a_file_that_cannot_be_read_is_never_overwritten() {
    let game = Game::with_jetpack();
    for (text, word) in [("version = 99", "upgrade"), ("version = [", "bindings.toml:1")] {
        game.write("bindings.toml", text);
        assert!(game.run(ON_SPACE).ok().messages("warning")[0].contains(word));
        assert_eq!(game.run(&format!("rebind Fly J; {ON_SPACE}")).refused(&[word]).all("error").len(), 1);
        assert_eq!(game.read("bindings.toml"), text);
    }
}

#[test]
fn the_console_adds_swaps_removes_and_toggles() {
    let game = Game::with_jetpack();
    game.feature(
        "bag",
        "1.0.0",
        "input_actions.Bag = {}\ninput_contexts.bag.mappings = [{ action = 'Bag', key = 'B' }]",
    );
    game.run("enable bag; rebind Fly B --swap; rebind Bag LeftAlt+I --add; rebind Fly none --from PadSouth --toggle").ok();
    let listed = game
        .run("enable bag; rebind; rebind Bag B --from Space --replace; rebind Fly; unbind Fly; rebind Fly")
        .ok();
    let expected = ["Bag: LeftAlt+I, Space\nFly: B (toggle)", "Fly: none (toggle)", "Fly: Space, PadSouth"];
    assert_eq!(listed.messages("bindings"), expected);
}

#[test]
fn a_bad_entry_is_named_with_its_line_and_costs_only_itself() {
    let game = Game::with_jetpack();
    game.run("rebind Fly J").ok();
    let bad = "[[bindings]]\nplayer = 'player'\ncontext = 'c'\naction = 'A'\ndefault = 'E'\nkey = 'Spcae'\n";
    game.write("bindings.toml", game.read("bindings.toml") + bad);
    let printed = game.run(&format!("{ON_J}; rebind Fly K")).ok();
    assert!(matches!(printed.messages("warning")[..], [only] if only.contains("bindings.toml:14")));
    assert!(game.read("bindings.toml").contains("Spcae") && game.read("bindings.toml").contains("\"K\""));
}

#[test]
fn a_binding_of_a_pack_that_is_off_stays_where_it_is_and_one_that_is_lost_is_named_once() {
    let game = Game::with_jetpack();
    let boat =
        |mappings: &str| format!("dependencies.jetpack = '1'\ninput_contexts.boat.mappings = [{mappings}]");
    game.feature("boat", "1.0.0", &boat("{ action = 'Fly', key = 'B' }"));
    game.run("enable boat; rebind Fly J --from B").ok();
    assert!(game.run(ON_SPACE).ok().messages("warning").is_empty());
    game.feature("boat", "1.1.0", &boat("{ action = 'Fly', key = 'N' }, { action = 'Fly', key = 'M' }"));
    let printed = game.run("enable boat; tick; disable boat; enable boat").ok();
    assert!(matches!(printed.messages("warning")[..], [only] if only.contains("M in `boat` or N in `boat`")));
}

#[test]
fn an_option_reaches_a_packs_own_trigger_and_is_replayed_but_not_saved_again() {
    let game = Game::sample();
    let slow = "dependencies.gestures = '1'\n\
                player_options.gap = { default = 0.05, min = 0.01, max = 2 }\n\
                input_actions.Twice.triggers = [{ type = 'double_tap', time = '$player.gap' }]\n\
                input_contexts.twice.mappings = [{ action = 'Twice', key = 'T' }]\n\
                actions = [{ type = 'add_input_config', target = 'Pawn', context = 'twice' }]";
    game.feature("slow", "1.0.0", slow);
    game.experience("main", &["slow"]);
    let taps = "press T; tick; release T; tick 30; press T; tick; release T; tick 200";
    let (script, tape) =
        (game.script(&format!("{taps}; option gap 1; {taps}; option")), game.root.join("tape.jsonl"));
    let played = game.command(&["run", "main", "--script", &script, "--record", tape.to_str().unwrap()]).ok();
    let fired = Vec::from_iter(played.all("input").into_iter().filter(|event| event["phase"] == "triggered"));
    assert!(matches!(fired[..], [only] if only["tick"] == 264), "{fired:?}");
    assert_eq!(played.messages("options"), ["gap: 1"]);
    std::fs::remove_file(game.root.join("bindings.toml")).unwrap();
    assert_eq!(
        game.command(&["run", "--replay", tape.to_str().unwrap()]).ok().all("input"),
        played.all("input")
    );
    assert!(!game.root.join("bindings.toml").exists());
}
