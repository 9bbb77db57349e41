//! The console language.

use playset::{Console, Host, Loading, PlayerKind, WorldConfig};

use crate::game::Game;

#[test]
fn a_failed_command_is_located_says_what_to_do_and_changes_nothing() {
    let failures = [
        ("enabel jetpack", "did you mean `enable`?"),
        ("enable jetpak", "did you mean `jetpack`?"),
        ("enable", "write `enable FEATURE [--cascade] [--force] [--keep]`"),
        ("disable jetpack --now", "[--cascade]"),
        ("switch mian", "did you mean `main`?"),
        ("tick -1", "whole number"),
        ("tick 1 2", "a word too many"),
        ("spawn player Pawn", "already"),
        ("spawn box Pawn 1", "give both"),
        ("spawn box Pawn 1 NaN", "not a number"),
        ("spawn box Pawn..Hero", "not a name"),
        ("spawn \"box Pawn", "quote"),
        ("despawn playr", "did you mean `player`?"),
        ("possess controller", "possess a pawn"),
        ("press Spcae", "did you mean `Space`?"),
        ("axis W 1", "LeftStick"),
        ("apply player leek", "did you mean `leak`?"),
        ("tag player Gear", "`+Gear`"),
        ("tag player -Gear", "`why Gear`"),
        ("cheat costs maybe", "on|off"),
        ("world lobby", "`world lobby EXPERIENCE`"),
        ("world lobby nowhere", "no experience `nowhere`"),
        ("why fly --actor", "lacks its ACTOR"),
        ("ledger jetpak", "did you mean `jetpack`?"),
        ("pin jetpack@2.0.0", "`jetpack@1.0.0`"),
        ("block jetpak", "did you mean `jetpack`?"),
        ("rebind Fli J", "did you mean `Fly`?"),
        ("expect ability", "no such event"),
    ];
    let lines = Vec::from_iter(failures.iter().map(|(line, _)| *line)).join("; ");
    let printed = Game::with_jetpack().run(&format!("state; ledger; {lines}; state; ledger")).refused(&[]);
    assert_eq!(printed.messages("error").len(), failures.len());
    for ((error, (_, help)), number) in printed.messages("error").iter().zip(failures).zip(3..) {
        assert!(error.contains(help) && error.contains(&format!("script.txt:{number}:")), "{error}");
    }
    for kind in ["state", "ledger"] {
        assert_eq!(printed.all(kind)[0], printed.all(kind)[1]);
    }
}

#[test]
fn a_name_with_spaces_is_quoted_and_a_comment_is_skipped() {
    let script = "# a crate; spawn \"red #1\" Prop 2 -1.5 # here; tag \"red #1\" +Heavy; state; \
                  expect state \"actors.red #1.position=2,-1.5,0\" \"actors.red #1.tags=Heavy\"";
    Game::new().run(script).ok();
}

#[test]
fn quit_ends_the_script() {
    assert_eq!(Game::new().run("state; quit; state; nonsense").ok().all("state").len(), 1);
}

#[test]
fn cheats_lift_cooldowns_and_costs_until_they_are_switched_off() {
    let script = "activate player fly; activate player fly; expect ability reason=cooldown; \
                  cheat cooldowns on; apply player leak; activate player fly; expect ability reason=cost; \
                  cheat costs on; activate player fly; expect ability what=committed and no ability what=failed; \
                  cheat costs off; activate player fly; expect ability reason=cost";
    Game::with_jetpack().run(script).ok();
}

#[test]
fn keys_go_to_the_selected_player() {
    let script = "player ann; press Space; tick; expect ability actor=ann and no ability actor=player; \
                  player robot --bot; player player; press Space; tick; expect ability actor=player; \
                  state; expect state actors.robot.controller.class=Controller.Bot";
    Game::with_jetpack().run(script).ok();
}

#[test]
fn only_the_selected_world_ticks() {
    let script = "tick 3; world lobby main; tick 2; state; expect state world=lobby tick=2; \
                  world main; state; expect state world=main tick=3";
    Game::new().run(script).ok();
}

#[test]
fn the_ledger_lists_what_a_feature_added_until_it_goes() {
    let script = "ledger jetpack --actor player; expect ledger entries~fly entries~jet entries~Fuel; \
                  disable jetpack; ledger jetpack; expect ledger entries=";
    Game::with_jetpack().run(script).ok();
}

#[test]
fn a_misspelt_ability_is_a_refusal_with_a_hint() {
    Game::with_jetpack()
        .run("activate player fli; expect ability reason=not_granted and warning message~`fly`")
        .ok();
}

#[test]
fn an_error_about_a_pack_names_it() {
    let game = Game::with_jetpack();
    game.feature("typo", "1.0.0", "abilities.a.cooldwn = 1");
    game.feature("hollow", "1.0.0", "library = 'missing'");
    game.feature("needy", "1.0.0", "dependencies.nowhere = '1'");
    game.feature("barred", "1.0.0", "");
    let script = "enable typo; enable hollow; enable needy; block barred; enable barred; reload typo; tick x";
    let printed = game.run(script).refused(&[]);
    let named = Vec::from_iter(printed.all("error").into_iter().map(|error| error["feature"].as_str()));
    assert_eq!(named, [Some("typo"), Some("hollow"), Some("needy"), Some("barred"), Some("typo"), None]);

    let checked = game.command(&["check"]).refused(&[]);
    let mut named = Vec::from_iter(checked.all("error").into_iter().map(|error| error["feature"].as_str()));
    named.sort();
    named.dedup();
    assert_eq!(named, ["hollow", "needy", "typo"].map(Some));
}

#[test]
fn every_command_is_in_the_manual() {
    let manual = std::fs::read_to_string(crate::game::repository().join("docs/console.md")).unwrap();
    for line in Game::new().run("help").ok().messages("help")[0].lines() {
        let usage = line.split("  ").next().unwrap().replace('|', "\\|");
        assert!(manual.contains(&format!("`{usage}`")), "{usage}");
    }
}

#[test]
fn completion_knows_what_each_word_stands_for() {
    let game = Game::with_jetpack();
    let host = Host::builder().root(&game.root).build().unwrap();
    let mut world = host.world(WorldConfig::default().loading(Loading::Blocking));
    world.add_player(PlayerKind::Local);
    let mut console = Console::new(world);
    console.execute("switch main");
    console.execute("spawn \"red box\" Prop");
    game.feature("late", "1.0.0", "");
    for (line, start, candidates) in [
        ("dis", 0, &["disable"][..]),
        ("enable ", 7, &["late"]),
        ("disable ", 8, &["jetpack"]),
        ("disable jetpack ", 16, &["--cascade", "--force", "--keep"]),
        ("enable late ", 12, &["--cascade", "--force", "--keep"]),
        ("reload ", 7, &["jetpack"]),
        ("reload other j", 13, &["jetpack"]),
        ("reload jetpack ", 15, &[]),
        ("reload jetpack --fr", 15, &["--fresh"]),
        ("pin l", 4, &["late@1.0.0"]),
        (
            "press lefts",
            6,
            &[
                "LeftShift",
                "LeftStick",
                "LeftStickDown",
                "LeftStickLeft",
                "LeftStickPress",
                "LeftStickRight",
                "LeftStickUp",
            ],
        ),
        ("axis lefts", 5, &["LeftStick", "LeftStickDown", "LeftStickLeft", "LeftStickRight", "LeftStickUp"]),
        ("despawn \"red b", 8, &["\"red box\""]),
        ("activate player ", 16, &["fly"]),
        ("tag player -", 11, &["-Gear"]),
        ("why --actor player fl", 19, &["fly"]),
        ("why fly --actor p", 16, &["player"]),
        ("cheat costs ", 12, &["off", "on"]),
        ("state # dis", 11, &[]),
    ] {
        let found = console.complete(line);
        assert_eq!(
            (found.start, found.candidates),
            (start, candidates.iter().map(|&c| c.to_owned()).collect()),
            "{line}"
        );
    }
}
