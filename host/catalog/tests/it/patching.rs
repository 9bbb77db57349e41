//! Patches: their paths, their order, their clashes and their faults.

use playset_catalog::{Diagnostics, Plan, Planned};
use playset_core::{DefinitionKind, Value};
use serde_json::json;

use crate::game::{Game, refused, says};

const KIT: &str = r#"provides.actions = ["add_weapon", "add_hat"]
settings = { range = 20, wait = 2.0, look = { hue = 1, size = 2 } }
abilities.fire = { cooldown = "$settings.wait", effects = ["burn"], tags = ["A"] }
abilities."Ability.Roll".cooldown = 1
effects.burn.duration = 3
actions = [
  { type = "add_weapon", name = "rifle", damage = 10, range = "$settings.range" },
  { type = "add_weapon", name = "pistol", damage = 100, look = "$settings.look" },
  { type = "add_hat", size = 1 },
]"#;

fn game() -> Game {
    let game = Game::new();
    game.pack("kit", KIT);
    game
}

impl Game {
    /// A pack that patches `kit`. The body starts on line 6.
    fn patcher(&self, name: &str, body: &str) -> &Self {
        self.pack(name, &format!("dependencies.kit = '1'\n[[patches]]\npack = 'kit'\n{body}"))
    }

    fn patched(&self, body: &str) -> Result<Plan, Diagnostics> {
        self.patcher("mod", body).wants(&["mod"]).plan()
    }
}

fn kit(plan: &Plan) -> &Planned {
    plan.feature("kit".into()).unwrap()
}

/// What `kit` has at a path, or null.
fn at(plan: &Plan, path: &str) -> Value {
    kit(plan).values().into_iter().find(|it| it.path == path).map_or(Value::Null, |it| it.value)
}

#[test]
fn each_operation_reaches_settings_definitions_and_actions() {
    let game = game();
    let plan = game.patched(
        r#"set = { "settings.range" = 40, "abilities.fire.duration" = 1, "ability_sets.new" = { tags = ["B"] } }
        multiply = { "actions.pistol.damage" = 1.1, "abilities.Ability.Roll.cooldown" = 0.25, "actions.3.size" = 3 }
        append = { "abilities.fire.tags" = ["B"], actions = [{ type = "add_hat", size = 9 }] }
        remove = ["effects.burn.duration"]"#,
    );
    let plan = plan.unwrap();
    assert_eq!(kit(&plan).settings["range"], 40);
    assert_eq!(at(&plan, "actions.pistol.damage").to_string(), "110");
    assert_eq!([at(&plan, "actions.3.size"), at(&plan, "actions.4.size")], [3, 9]);
    assert_eq!(at(&plan, "effects.burn"), json!({}));
    let linked = game.link().unwrap();
    assert_eq!(linked.sources[0].actions[0].config, json!({ "name": "rifle", "damage": 10, "range": 40 }));
    assert_eq!(linked.abilities[&"fire".into()].definition.tags, ["A", "B"]);
    assert_eq!(linked.abilities[&"Ability.Roll".into()].definition.cooldown.get(), 0.25);
    assert_eq!(linked.ability_sets[&"new".into()].definition.tags, ["B"]);
}

#[test]
fn every_path_that_is_shown_can_be_set() {
    let game = game();
    let values = kit(&game.wants(&["kit"]).plan().unwrap()).values();
    assert!(values.iter().any(|it| it.to_string() == r#""actions.add_hat.size" = 1"#));
    let lines = Vec::from_iter(values.iter().map(ToString::to_string)).join("\n");
    let plan = game.patched(&format!("[patches.set]\n{lines}")).unwrap();
    assert_eq!(kit(&plan).edits().len(), values.len());
    assert!(kit(&plan).edits().iter().all(|edit| edit.before == edit.after));
    assert!(kit(&plan).is_patched_like(kit(&game.wants(&["kit"]).plan().unwrap())));
}

#[test]
fn a_path_goes_through_a_setting_with_its_final_value_and_leaves_the_setting_alone() {
    let game = game();
    game.patcher("mod", r#"multiply = { "abilities.fire.cooldown" = 0.5, "actions.pistol.look.size" = 4 }"#);
    let plan = game.mode("features = { mod = '1', kit.settings.wait = 6 }").plan().unwrap();
    assert_eq!((at(&plan, "abilities.fire.cooldown"), at(&plan, "settings.wait")), (json!(3.0), json!(6.0)));
    assert_eq!([at(&plan, "actions.pistol.look.size"), at(&plan, "settings.look.size")], [8, 2]);
}

#[test]
fn a_patchs_values_use_its_own_packs_settings_and_text_stays_text() {
    let game = game();
    let body = "multiply.'settings.range' = '$settings.range'\nset.'actions.rifle.note' = '$$settings.wait'";
    game.patcher("mod", &format!("{body}\n[settings]\nrange = 2"));
    game.pack("meta", "dependencies.mod = '1'\npatches = [{ pack = 'mod', multiply.'settings.range' = 5 }]");
    let linked = game.wants(&["meta"]).link().unwrap();
    let rifle = &linked.sources[0].actions[0].config;
    assert_eq!((&rifle["range"], &rifle["note"]), (&json!(200), &json!("$settings.wait")));
}

#[test]
fn the_removals_of_one_patch_count_places_as_they_were() {
    let plan =
        game().patched("remove = ['actions.1', 'actions.2', 'actions.rifle', 'actions.1.damage']").unwrap();
    let values = kit(&plan).values();
    let actions = values.iter().map(|it| &it.path).filter(|path| path.starts_with("actions"));
    assert_eq!(Vec::from_iter(actions), ["actions.add_hat.size", "actions.add_hat.type"]);
}

#[test]
fn patches_go_by_priority_then_dependency_then_name_and_the_mode_goes_last() {
    let game = game();
    let append =
        |tag: &str, priority: i32| format!("priority = {priority}\nappend.'abilities.fire.tags' = ['{tag}']");
    let pack = |name: &str, priority, needs: &str| {
        game.pack(
            name,
            &format!(
                "dependencies = {{ kit = '1'{needs} }}\n[[patches]]\npack = 'kit'\n{}",
                append(name, priority)
            ),
        );
    };
    game.pack("zlib", "").pack("between", "dependencies.d = '1'");
    pack("a", 1, "");
    pack("b", 0, ", between = '1'");
    pack("c", 0, ", zlib = '1'");
    pack("d", 0, "");
    pack("e", 0, "");
    pack("f", -1, ", a = '1'");
    game.write("experiences/sets/s.toml", format!("[[patches]]\npack = 'kit'\n{}", append("set", -5)));
    let head = "features = ['a', 'b', 'c', 'e', 'f']\naction_sets = ['s']";
    let plan =
        game.mode(&format!("{head}\n[[patches]]\npack = 'kit'\n{}", append("mode", -9))).plan().unwrap();
    assert_eq!(at(&plan, "abilities.fire.tags"), json!(["A", "f", "c", "d", "b", "e", "a", "set", "mode"]));
}

#[test]
fn an_experiences_settings_win_over_the_patches_of_packs_and_sets() {
    let game = game();
    game.patcher("mod", "set = { 'settings.range' = 1, 'settings.look.hue' = 7 }");
    game.write("experiences/sets/s.toml", "patches = [{ pack = 'kit', set.'settings.wait' = 8.0 }]");
    let mode = "action_sets = ['s']\nfeatures = { mod = '1', kit.settings = { range = 5, wait = 4, look.size = 3 } }";
    let plan = game.mode(mode).plan().unwrap();
    assert_eq!(kit(&plan).settings, json!({ "range": 5, "wait": 4.0, "look": { "hue": 7, "size": 3 } }));
    let edits = Vec::from_iter(kit(&plan).edits().iter().map(ToString::to_string));
    let undone = "experience `main` sets settings.range from 1 to 5 (experiences/main.toml:2)";
    assert!(edits.iter().any(|edit| edit == undone), "{edits:#?}");
    let plan =
        game.mode(&format!("{mode}\npatches = [{{ pack = 'kit', multiply.'settings.range' = 2 }}]")).plan();
    assert_eq!(kit(&plan.unwrap()).settings["range"], 10);
}

#[test]
fn two_packs_that_set_one_thing_differently_clash_unless_something_orders_them() {
    let game = game();
    let with = |body: &str| game.patcher("two", body).wants(&["one", "two"]).plan();
    game.patcher("one", "set.'actions.pistol.damage' = 1\nremove = ['actions.rifle']");
    for body in [
        "set.'actions.pistol.damage' = 2",
        "set.'actions.1.damage' = 2",
        "set.'actions.1' = { type = 'add_hat' }",
    ] {
        refused(
            with(body),
            &["`one` and `two`", "one-1.0.0/feature.toml:6", "two-1.0.0/feature.toml:6", "`priority`"],
        );
    }
    let damage = |body| at(&with(body).unwrap(), "actions.pistol.damage");
    assert_eq!(damage("set.'actions.pistol.damage' = 1.0"), 1.0);
    assert_eq!(damage("set.'actions.pistol.damage' = 2\npriority = -1"), 1);
    assert_eq!(damage("multiply.'actions.pistol.damage' = 3"), 3);
    let needs = "dependencies = { kit = '1', two = { optional = true } }";
    game.pack("one", &format!("{needs}\npatches = [{{ pack = 'kit', set.'actions.pistol.damage' = 5 }}]"));
    assert_eq!(damage("set.'actions.pistol.damage' = 2"), 5);
}

#[test]
fn a_wrong_path_or_type_is_an_error_at_the_patchs_line() {
    let game = game();
    for (body, words) in [
        ("set.'abilities.fier.cooldown' = 1", "did you mean `fire`?"),
        ("set.'abilites.fire.cooldown' = 1", "did you mean `abilities`?"),
        ("set.version = '2.0.0'", "cannot reach `version`"),
        ("remove = ['dependencies.x']", "cannot reach `dependencies`"),
        ("set.abilities.fire.cooldown = 1", "one pair of quotes"),
        ("set.'effects.not a name' = {}", "not a name"),
        ("set.'abilities..fire' = 1", "no path"),
        ("set.'settings.range.x' = 1", "is a number"),
        ("multiply.'actions.rifel.damage' = 2", "did you mean `rifle`?"),
        ("multiply.'actions.add_weapon.damage' = 2", "`pistol`, `rifle`"),
        ("multiply.'actions.0.damage' = 2", "count from 1"),
        ("multiply.'actions.rifle.name' = 2", "it is text"),
        ("multiply.'actions.rifle.damage' = '2'", "the factor is text"),
        ("multiply.'actions.rifle.damage' = 1e308", "not a finite number"),
        ("multiply.'actions.rifle.speed' = 2", "has no `speed`"),
        ("append.'actions.rifle.damage' = [1]", "not a list"),
        ("append.'abilities.fire.tags' = 'B'", "put it in [ ]"),
        ("set.'settings.range' = '$settings.x'", "no setting `x`"),
        ("assets.'../x' = 'y'", "outside assets/"),
    ] {
        refused(game.patched(body), &["mod-1.0.0/feature.toml:6", words]);
    }
    game.patcher("gone", "remove = ['actions.pistol']")
        .patcher("mod", "multiply.'actions.pistol.damage' = 2");
    refused(
        game.wants(&["gone", "mod"]).plan(),
        &["mod-1.0.0/feature.toml:6", "gone-1.0.0/feature.toml:6", "removed it"],
    );
    says(&game.patched("set.'settings.rnage' = 1").unwrap().warnings, &["warning", "did you mean `range`?"]);
}

#[test]
fn a_patched_pack_is_checked_as_if_written_so_and_its_faults_point_at_the_patch() {
    let game = game();
    for (body, words) in [
        ("multiply.'abilities.fire.cooldown' = -1", "0 or more"),
        ("set.'settings.wait' = 'long'", "expected a number"),
        ("set.'abilities.fire.cooldwn' = 1", "did you mean `cooldown`?"),
        ("append.'abilities.fire.effects' = ['brun']", "did you mean `burn`?"),
        ("append.'abilities.fire.effects' = ['mine']\n[effects.mine]", "set = { \"effects.mine\""),
        ("append.actions = [{ type = 'add_wepon' }]", "did you mean `add_weapon`?"),
        ("append.actions = [1]", "expected a table"),
        ("remove = ['effects.burn']", "no effect `burn`"),
        ("remove = ['settings.wait']", "no setting `wait`"),
        ("remove = ['actions.rifle.type']", "`type` is missing"),
    ] {
        refused(game.patcher("mod", body).wants(&["mod"]).link(), &["mod-1.0.0/feature.toml:6", words]);
    }
    game.patcher("mod", "set.'effects.burn.duration' = 1").pack("twin", "effects.burn.duration = 3");
    refused(game.wants(&["mod", "twin"]).link(), &["two different definitions", "mod-1.0.0/feature.toml:6"]);
}

#[test]
fn a_pack_patches_only_what_it_depends_on_and_a_mode_only_what_is_installed() {
    let game = game();
    let patch = "patches = [{ pack = 'kit', set.'settings.range' = 1 }]";
    refused(game.pack("mod", patch).wants(&["mod", "kit"]).plan(), &["feature.toml:3", "does not depend"]);
    game.pack("mod", &format!("dependencies.kit.optional = true\n{patch}"));
    assert_eq!(kit(&game.plan().unwrap()).settings["range"], 1);
    assert_eq!(game.wants(&["mod"]).plan().unwrap().features.len(), 1);

    says(&game.mode(patch).plan().unwrap().warnings, &["`kit` is not in this mode"]);
    let disabled = game.plan_with(|request| _ = request.disabled.insert("kit".into()));
    assert_eq!(disabled.unwrap().warnings, []);
    refused(game.mode(&patch.replace("kit", "kti")).plan(), &["main.toml:1", "did you mean `kit`?"]);
}

#[test]
fn check_finds_the_patch_that_an_update_has_broken() {
    let game = game();
    game.pack(
        "mod",
        "dependencies.kit.optional = true\n[[patches]]\npack = 'kit'\nremove = ['actions.pistol']",
    );
    assert_eq!(game.check().to_string(), "");
    game.pack("kit@1.1.0", &KIT.replace("pistol", "pistols"));
    says(&game.check(), &["mod-1.0.0/feature.toml:6", "kit 1.1.0", "did you mean `pistols`?"]);
}

#[test]
fn an_asset_is_replaced_by_the_last_patch_that_does() {
    let game = game();
    for file in ["kit-1.0.0/assets/ui/rifle.png", "one-1.0.0/assets/gold.png", "two-1.0.0/assets/pink.png"] {
        game.write(&format!("features/{file}"), "");
    }
    let with = |body: &str| game.patcher("two", body).wants(&["one", "two"]).plan();
    game.patcher("one", "assets.'ui/rifle.png' = 'gold.png'");
    let file = |body, path| kit(&with(body).unwrap()).asset(path).unwrap();
    assert!(file("", "ui//rifle.png").ends_with("one-1.0.0/assets/gold.png"));
    assert!(file("priority = 1\nassets.'ui/rifle.png' = 'pink.png'", "ui/rifle.png").ends_with("pink.png"));
    assert!(
        file("set.'actions.rifle.icon' = 'new.png'\nassets.'new.png' = 'pink.png'", "new.png")
            .ends_with("pink.png")
    );
    refused(with("assets.'ui/rifle.png' = 'pink.png'"), &["`one` and `two`", "`ui/rifle.png`"]);
    refused(with("assets.'ui/rifel.png' = 'pink.png'"), &["feature.toml:6", "did you mean `ui/rifle.png`?"]);
    refused(with("assets.'ui/rifle.png' = 'pnik.png'"), &["feature.toml:6", "did you mean `pink.png`?"]);
}

#[test]
fn a_pack_of_one_side_cannot_make_the_sides_differ() {
    let game = game();
    game.write("features/kit-1.0.0/assets/a.png", "").write("features/mod-1.0.0/assets/b.png", "");
    let with = |side: &str, body: &str| {
        game.pack(
            "mod",
            &format!("side = '{side}'\ndependencies.kit = '1'\npatches = [{{ pack = 'kit', {body} }}]"),
        );
        game.wants(&["mod"]).plan()
    };
    refused(with("client", "set.'settings.range' = 1"), &["feature.toml:5", "client-only"]);
    refused(with("server", "assets.'a.png' = 'b.png'"), &["feature.toml:5", "server-only"]);
    assert!(
        with("client", "assets.'a.png' = 'b.png'").is_ok()
            && with("server", "set.'settings.range' = 1").is_ok()
    );
}

#[test]
fn the_plan_says_who_changed_what_and_from_which_value() {
    let plan = game().patched("multiply = { 'settings.wait' = 0.5, 'effects.burn.duration' = 2 }").unwrap();
    let of_fire = kit(&plan).edits_of(DefinitionKind::Ability, "fire".into()).map(ToString::to_string);
    assert_eq!(
        Vec::from_iter(of_fire),
        ["feature `mod` multiplies settings.wait from 2.0 to 1.0 (features/mod-1.0.0/feature.toml:6)"]
    );
    assert!(plan.tree().contains("kit 1.0.0, patched by mod") && plan.graphviz().contains("label=patches"));
}
