//! Settings, visibility, pruning and lints.

use playset_catalog::{Side, SourceId, link};
use playset_core::DefinitionKind;
use serde_json::json;

use crate::game::{Game, refused, says};

const USE_BURN: &str = "[abilities.roll]\neffects = ['burn']\n";
const DASH: &str =
    "[settings]\nwait = 1.0\nlook = { hue = 1, tags = ['a'] }\n[abilities.dash]\ncooldown = '$settings.wait'";

#[test]
fn a_mode_overrides_settings_and_the_experience_wins_over_its_sets() {
    let game = Game::new();
    game.pack("dash", DASH)
        .write("experiences/sets/a.toml", "features.dash.settings = { wait = 2, look.hue = 5 }");
    game.write("experiences/sets/b.toml", "features.dash.settings.wait = 3");
    refused(game.mode("action_sets = ['a', 'b']").plan(), &["`wait`", "sets/a.toml:1", "sets/b.toml:1"]);
    game.mode("action_sets = ['a', 'b']\nfeatures.dash.settings.wait = 6");
    assert_eq!(
        game.plan().unwrap().features[0].settings,
        json!({ "wait": 6.0, "look": { "hue": 5, "tags": ["a"] } })
    );
    assert_eq!(game.link().unwrap().abilities[&"dash".into()].definition.cooldown.get(), 6.0);
}

#[test]
fn a_faulty_setting_is_shown_where_it_is_given() {
    let game = Game::new();
    game.pack("dash", DASH);
    let given = |setting: &str| game.mode(&format!("\nfeatures.dash.settings.{setting}")).link();
    refused(given("wiat = 2"), &["main.toml:2", "`wait`"]);
    refused(given("wait = 'long'"), &["main.toml:2", "feature.toml:4", "expected a number"]);
    refused(given("look.tags = [1]"), &["main.toml:2", "expected text"]);
    refused(given("wait = -1"), &["feature.toml:7", "main.toml:2", "the setting is given here"]);
    game.pack("dash", &DASH.replace(".wait", ".wiat")).wants(&["dash"]);
    refused(game.link(), &["feature.toml:7", "`wait`"]);
    refused(game.mode("abilities.a.cooldown = '$settings.wait'").link(), &["only a feature's manifest"]);
}

#[test]
fn settings_cannot_multiply_a_file_without_end() {
    let game = Game::new();
    let body =
        format!("settings.big = '{}'\nabilities.a.tags = {:?}", "x".repeat(100_000), ["$settings.big"; 200]);
    refused(game.pack("dash", &body).wants(&["dash"]).link(), &["16 MiB"]);
}

#[test]
fn a_manifest_sees_its_required_dependencies_and_a_mode_sees_everything() {
    let game = Game::new();
    game.pack("base", "[effects.burn]").pack("mid", "dependencies.base = '1'");
    game.pack("user", &format!("dependencies.mid = '1'\n{USE_BURN}")).pack("lone", "");
    let linked = game.mode(&format!("features = ['user', 'lone']\n{USE_BURN}")).link().unwrap();
    let require = |pack: &str, name: &str| {
        linked.require(SourceId::Feature(pack.into()), DefinitionKind::Effect, name.into())
    };
    assert_eq!(require("user", "burn"), Ok(()));
    assert_eq!(require("user", "brun").unwrap_err().help.unwrap(), "did you mean `burn`?");
    assert!(require("lone", "burn").unwrap_err().help.unwrap().contains("add `base` to [dependencies]"));

    game.pack("user", &format!("dependencies.base.optional = true\n{USE_BURN}"));
    refused(
        game.wants(&["user", "base"]).link(),
        &["user-1.0.0/feature.toml:5", "does not see", "[dependencies]"],
    );
    refused(game.mode(USE_BURN).link(), &["main.toml:2", "add `base` to `features`"]);
}

#[test]
fn two_files_may_define_one_name_only_identically() {
    let game = Game::new();
    game.pack("one", "abilities.roll.cooldown = 1").pack("two", "abilities.roll.cooldown = 1.0");
    assert_eq!(game.wants(&["one", "two"]).link().unwrap().abilities[&"roll".into()].sources.len(), 2);
    game.pack("two", "abilities.roll.cooldown = 2");
    refused(game.link(), &["`roll`", "one-1.0.0/feature.toml:3", "two-1.0.0/feature.toml:3"]);
}

#[test]
fn actions_come_in_activation_order_with_their_side_and_provider() {
    let game = Game::new();
    let action = "[[actions]]\ntype = 'add_weapon'\nside = 'server'\nnote = '$$settings.x'";
    game.pack("guns", &format!("provides.actions = ['add_weapon']\n{action}"))
        .write("experiences/sets/s.toml", action);
    let linked = game.mode("features = ['guns']\naction_sets = ['s']").link().unwrap();
    let ids = Vec::from_iter(linked.sources.iter().map(|source| source.id.to_string()));
    assert_eq!(ids, ["feature `guns`", "experience `main`", "action set `s`"]);
    let entry = &linked.source(SourceId::Set("s".into())).unwrap().actions[0];
    assert_eq!((entry.side, entry.provider), (Side::Server, Some("guns".into())));
    assert_eq!(entry.config, json!({ "note": "$settings.x" }));
    refused(
        game.pack("rifle", action).wants(&["rifle", "guns"]).link(),
        &["add_weapon", "add `guns` to [dependencies]"],
    );
}

#[test]
fn custom_triggers_and_targeters_need_a_provider() {
    let game = Game::new();
    let body = "input_actions.A.triggers = [{ type = 'presed' }]\nabilities.a.targeting.custom = 'cone'";
    let errors = game.pack("p", body).wants(&["p"]).link().unwrap_err();
    says(&errors, &["feature.toml:3", "`pressed`"]);
    says(&errors, &["feature.toml:4", "targeter type `cone`"]);
    game.pack("p", &format!("provides = {{ triggers = ['presed'], targeters = ['cone'] }}\n{body}"));
    assert!(game.link().is_ok());
}

#[test]
fn a_cycle_between_definitions_is_located() {
    let chord = |a, b| format!("input_actions.{a}.triggers = [{{ type = 'chord', action = '{b}' }}]\n");
    refused(Game::new().mode(&(chord("A", "B") + &chord("B", "A"))).link(), &["main.toml:", "A", "B"]);
}

#[test]
fn a_lenient_link_prunes_what_dangles_in_the_mode_and_what_uses_that() {
    let game = Game::new();
    game.pack("fire", "[effects.burn]").pack("traps", "provides.actions = ['add_trap']");
    let trap = |effect| format!("[[actions]]\ntype = 'add_trap'\neffect = '{effect}'\n");
    let head = "features = ['fire', 'traps']\nabilities.roll.effects = ['burn']\n[effects.chill]\n";
    game.mode(&[head, &trap("roll"), &trap("burn"), &trap("chill")].concat());
    let plan = game.plan_with(|request| request.disabled.extend([playset_core::Name::new("fire")])).unwrap();
    refused(link(&plan, false), &["`burn`", "fire 1.0.0", "--cascade"]);
    let linked = link(&plan, true).unwrap();
    assert_eq!(Vec::from_iter(linked.pruned.iter().map(|pruned| pruned.origin.line())), [2, 4, 7]);
    assert_eq!(Vec::from_iter(linked.sources[1].actions.iter().map(|action| action.index)), [2]);
    assert!(linked.abilities.is_empty());

    game.pack("traps", "provides = { actions = ['add_trap'], exact_actions = ['add_trap'] }");
    let plan = game.plan_with(|request| request.disabled.extend([playset_core::Name::new("fire")])).unwrap();
    assert_eq!(link(&plan, true).unwrap().sources[1].actions.len(), 3);
    game.pack("traps", "provides = { actions = ['add_trap'], exact_actions = ['add_tarp'] }");
    says(&game.check(), &["feature.toml:3", "`add_tarp` is not among `actions`"]);
}

#[test]
fn lints_find_a_shared_key_and_a_confirm_input_without_one() {
    let game = Game::new();
    let keys = |action: &str, priority: i32, target: &str| {
        format!(
            "[input_actions.{action}]\n[input_contexts.{action}]\npriority = {priority}\n\
             mappings = [{{ action = '{action}', key = 'Space' }}]\n\
             [[actions]]\ntype = 'add_input_config'\ntarget = '{target}'\ncontext = '{action}'"
        )
    };
    game.pack("jump", &keys("Jump", 0, "Pawn.Hero")).pack("roll", &keys("Roll", 0, "Pawn"));
    game.pack("car", &keys("Brake", 0, "Pawn.Car")).pack("menu", &keys("Confirm", 1, "Pawn"));
    game.pack("meteor", "abilities.meteor.targeting = { radius = 5, confirm = 'user' }");
    let lints = |features: &[&str]| game.wants(features).link().unwrap().lints();
    says(&lints(&["jump", "roll"]), &["warning", "`jump`", "`roll`", "Space", "feature.toml:6"]);
    says(&lints(&["meteor"]), &["warning", "`Confirm`", "`meteor`"]);
    assert_eq!(lints(&["jump", "car", "menu", "meteor"]), []);
}

#[test]
fn a_target_in_the_wrong_letter_case_gets_a_warning() {
    let game = Game::new();
    game.mode("pawn = 'Pawn.Hero'\nfeatures = ['kit']");
    let check = |target: &str| {
        game.pack("kit", &format!("[[actions]]\ntype = 'add_abilities'\ntarget = '{target}'")).check()
    };
    says(&check("PAWN"), &["warning", "feature.toml:5", "write `Pawn`"]);
    says(&check("Pawn.hero"), &["write `Pawn.Hero`"]);
    assert!(check("Pawn.Hero").is_empty() && check("Crate").is_empty());
}

#[test]
fn a_name_that_nothing_gives_is_warned_of_if_a_near_one_is_given() {
    let game = Game::new();
    let giver = "actions = [{ type = 'add_abilities', target = 'Pawn', attributes.Health = 1, tags = ['State.Stunned'] }]
        effects.blow.events = ['Event.Struck']";
    let user = "effects.cut = { requires = ['State', 'State.Burning'], modifiers = [{ attribute = 'Helth', value = 1 }] }
        abilities.thorns = { start.event = 'Event.Struk', blocked_by = ['State.Stuned'], cost.Mana = 1 }";
    game.pack("giver", giver).pack("user", user).mode("features = ['giver', 'user']");
    let hints = Vec::from_iter(game.link().unwrap().lints().into_iter().map(|lint| lint.to_string()));
    assert_eq!(hints.len(), 3, "{hints:#?}");
    for (hint, meant) in hints.iter().zip(["Health", "Event.Struck", "State.Stunned"]) {
        assert!(
            hint.contains(&format!("did you mean `{meant}`?")) && hint.contains("user-1.0.0/feature.toml:"),
            "{hint}"
        );
    }
}
