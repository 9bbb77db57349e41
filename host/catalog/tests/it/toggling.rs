//! Requests of a running world: enable, disable, reload, block and pin.

use playset_catalog::{Overrides, Request, Version};

use crate::game::{Game, names, refused, says, versions};

fn stack() -> Game {
    let game = Game::new();
    game.pack("base", "").pack("core", "dependencies.base = '1'").pack("other", "");
    game.pack("addon", "dependencies.core = '1'").pack("top", "dependencies.addon = '1'");
    game.wants(&["top", "other"]);
    game
}

fn disable(name: &'static str, cascade: bool) -> impl Fn(&mut Request) {
    move |request| {
        request.disabled.insert(name.into());
        request.cascade = cascade;
    }
}

#[test]
fn disabling_what_is_required_names_the_dependants_and_cascade_drops_them() {
    let game = stack();
    refused(game.plan_with(disable("core", false)), &["`core`", "`addon` and `top`", "--cascade"]);
    let plan = game.plan_with(disable("core", true)).unwrap();
    assert_eq!(names(&plan), ["other"]);
    assert_eq!(plan.dropped, ["addon", "top"]);
    let later =
        game.plan_with(|request| request.disabled.extend(plan.dropped.iter().chain([&"core".into()])));
    assert_eq!(names(&later.unwrap()), ["other"]);
}

#[test]
fn a_dependency_leaves_with_its_last_user_unless_it_was_enabled() {
    let game = stack();
    assert_eq!(names(&game.plan_with(disable("top", false)).unwrap()), ["other"]);
    let plan = game.plan_with(|request| {
        request.enabled.insert("core".into());
        request.disabled.insert("top".into());
    });
    assert_eq!(names(&plan.unwrap()), ["base", "core", "other"]);
}

#[test]
fn enabling_a_feature_brings_back_the_disabled_ones_that_it_requires() {
    let plan = stack().plan_with(|request| {
        request.disabled.extend(["core", "top"].map(playset_core::Name::new));
        request.just_enabled = Some("addon".into());
    });
    let plan = plan.unwrap();
    assert_eq!(names(&plan), ["base", "core", "addon", "other"]);
    assert_eq!(plan.revived, ["core"]);
}

#[test]
fn disabling_does_not_downgrade_a_dependant_to_get_round_it() {
    let game = Game::new();
    game.pack("core", "").pack("addon", "").pack("addon@2.0.0", "dependencies.core = '1'").wants(&["addon"]);
    refused(game.plan_with(disable("core", false)), &["addon", "--cascade"]);
}

#[test]
fn the_user_of_a_service_goes_with_its_only_provider() {
    let game = Game::new();
    game.pack("guns", "provides.services.weapons = '1'").pack("kit", "dependencies.guns = '1'");
    game.pack("user", "uses.weapons = '1'").pack("fan", "uses.weapons.optional = true");
    game.wants(&["kit", "user", "fan"]);
    refused(game.plan_with(disable("kit", false)), &["`user`", "--cascade"]);
    assert_eq!(names(&game.plan_with(disable("guns", true)).unwrap()), ["fan"]);
    let plan = game.plan_with(|request| request.overrides.blocks.extend([playset_core::Name::new("guns")]));
    assert_eq!(plan.unwrap().blocked, ["guns", "kit", "user"]);
}

#[test]
fn a_block_leaves_out_a_feature_and_its_dependants_even_if_it_is_broken() {
    let game = stack();
    let block = |enable: Option<&'static str>| {
        game.plan_with(|request| {
            request.overrides.blocks.insert("core".into());
            request.just_enabled = enable.map(Into::into);
        })
    };
    for body in ["", "dependencies.gone = '1'", "not toml"] {
        game.pack("core", body);
        let plan = block(None).unwrap();
        assert_eq!(names(&plan), ["other"]);
        assert_eq!(plan.blocked, ["addon", "core", "top"]);
        says(&plan.warnings, &["`core` is blocked", "`addon` and `top`"]);
    }
    refused(block(Some("core")), &["cannot enable `core`", "unblock core"]);
    refused(block(Some("top")), &["cannot enable `top`", "unblock core"]);
}

#[test]
fn a_block_leaves_the_version_that_can_do_without_it() {
    let game = Game::new();
    game.pack("core", "").pack("addon", "").pack("addon@2.0.0", "dependencies.core = '1'").wants(&["addon"]);
    let block = |request: &mut Request| _ = request.overrides.blocks.insert("core".into());
    assert_eq!(versions(&game.plan_with(block).unwrap()), ["addon 1.0.0"]);
    game.mode("features.addon = '2'");
    assert_eq!(game.plan_with(block).unwrap().blocked, ["addon", "core"]);
}

#[test]
fn the_active_version_stays_until_a_reload_or_a_pin() {
    let game = Game::new();
    let active = game.pack("dash", "").wants(&["dash"]).plan().unwrap().features[0].pack.clone();
    game.pack("dash@1.1.0", "").pack("dash@0.9.0", "");
    let with = |change: &dyn Fn(&mut Request)| {
        game.plan_with(|request| {
            request.active = vec![active.clone()];
            change(request);
        })
    };
    let reload = |request: &mut Request| request.reload.extend([active.name]);
    let pin = |minor| {
        move |request: &mut Request| {
            request.overrides.pins.extend([("dash".into(), Version::new(0, minor, 0))])
        }
    };
    assert_eq!(versions(&with(&|_| {}).unwrap()), ["dash 1.0.0"]);
    assert_eq!(versions(&with(&reload).unwrap()), ["dash 1.1.0"]);
    assert_eq!(versions(&with(&pin(9)).unwrap()), ["dash 0.9.0"]);
    refused(with(&pin(8)), &["no version of `dash`", "0.8.0", "unpin dash"]);

    game.pack("dash", "oops");
    assert!(std::sync::Arc::ptr_eq(&with(&|_| {}).unwrap().features[0].pack, &active));
    refused(with(&reload), &["error", "dash-1.0.0/feature.toml:3"]);
    std::fs::remove_dir_all(game.root().join("features")).unwrap();
    assert_eq!(versions(&with(&|_| {}).unwrap()), ["dash 1.0.0"]);
}

#[test]
fn overrides_are_saved_and_a_damaged_or_newer_file_is_never_overwritten() {
    let game = Game::new();
    let mut overrides = Overrides::load(game.root()).unwrap();
    overrides.blocks.insert("冲刺".into());
    overrides.pins.insert("élan".into(), "1.2.0-rc.1".parse().unwrap());
    overrides.save(game.root()).unwrap();
    assert_eq!(Overrides::load(game.root()).unwrap(), overrides);
    for (text, word) in [("blocks = [", "overrides.toml:1"), ("format = 2", "upgrade")] {
        game.write("overrides.toml", text);
        refused(Overrides::load(game.root()), &[word]);
        refused(overrides.save(game.root()), &[word]);
        assert_eq!(std::fs::read_to_string(game.root().join("overrides.toml")).unwrap(), text);
    }
}
