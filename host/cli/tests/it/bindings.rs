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
