//! Versions, order, conflicts and services.

use playset_catalog::{Catalog, Pack, Request, Version, link, resolve};

use crate::game::{Game, names, refused, says, versions};

#[test]
fn dependencies_go_first_and_ties_are_alphabetical() {
    let game = Game::new();
    game.pack("zeta", "").pack("alpha", "dependencies.zeta = '1'").pack("mid", "").pack("unused", "");
    assert_eq!(names(&game.wants(&["alpha", "mid"]).plan().unwrap()), ["mid", "zeta", "alpha"]);
}

#[test]
fn the_newest_version_that_fits_is_chosen_and_a_pre_release_is_the_last_resort() {
    let game = Game::new();
    for version in ["1.2.0", "1.10.0", "2.0.0", "1.11.0-beta.1", "3.0.0-rc.1"] {
        game.pack(&format!("core@{version}"), "");
    }
    game.pack("app", "dependencies.core = '1.2'").pack("early@0.1.0-alpha", "");
    assert_eq!(versions(&game.wants(&["app"]).plan().unwrap()), ["core 1.10.0", "app 1.0.0"]);
    assert_eq!(
        versions(&game.wants(&["core", "early"]).plan().unwrap()),
        ["core 2.0.0", "early 0.1.0-alpha"]
    );
}

#[test]
fn a_newest_version_that_cannot_work_is_backed_off() {
    let game = Game::new();
    game.pack("core", "").pack("core@2.0.0", "").pack("hud", "dependencies.core = '1'");
    game.pack("guns", "dependencies.core = '1'").pack("guns@1.1.0", "dependencies.core = '2'");
    let plan = game.wants(&["guns", "hud"]).plan().unwrap();
    assert_eq!(versions(&plan), ["core 1.0.0", "guns 1.0.0", "hud 1.0.0"]);
}

#[test]
fn no_fit_names_who_asks_and_what_is_there() {
    let game = Game::new();
    game.pack("physics@4.11.19", "").pack("ragdoll", "dependencies.physics = '~4.8'");
    refused(game.wants(&["ragdoll"]).plan(), &["ragdoll", "physics", "4.8", "4.11.19"]);
    refused(game.mode("features.physics = '5'").plan(), &["main.toml:1", "physics ^5", "4.11.19"]);

    game.pack("movement@1.4.0", "").pack("movement@2.0.0", "").pack("guns", "dependencies.movement = '1'");
    game.pack("dash@1.2.0", "[dependencies]\nmovement = \"2\"").wants(&["dash", "guns"]);
    let expected = "\
error: no version of `movement` fits experience `main`
  ╭─[features/guns-1.0.0/feature.toml:3:25]
3 │ dependencies.movement = '1'
  ╰─ guns 1.0.0 needs movement ^1
  ╭─[features/dash-1.2.0/feature.toml:4:12]
4 │ movement = \"2\"
  ╰─ dash 1.2.0 needs movement ^2
help: installed: movement 2.0.0 (features/movement-2.0.0), movement 1.4.0 (features/movement-1.4.0).
    │ Install a version that fits, or change or disable what asks for another.";
    assert_eq!(game.plan().unwrap_err().to_string(), expected);
}

#[test]
fn every_missing_feature_is_reported_with_the_nearest_name() {
    let game = Game::new();
    game.pack("shooter_core", "").pack("addon", "dependencies = { shooter_cor = '1', other = '1' }");
    let errors = game.wants(&["shoter_core", "nothing"]).plan().unwrap_err();
    says(&errors, &["shoter_core", "shooter_core", "main.toml:1"]);
    says(&errors, &["`nothing` is not installed"]);
    let errors = game.wants(&["addon"]).plan().unwrap_err();
    says(&errors, &["`shooter_cor`", "`shooter_core`", "addon-1.0.0/feature.toml:3"]);
    says(&errors, &["`other` is not installed"]);
}

#[test]
fn a_cycle_of_required_dependencies_is_named() {
    let game = Game::new();
    game.pack("rock", "dependencies.paper = '1'").pack("paper", "dependencies.scissors = '1'");
    game.pack("scissors", "dependencies.rock = '1'").pack("ego", "dependencies.ego = '1'");
    refused(game.wants(&["rock"]).plan(), &["paper → scissors → rock → paper"]);
    refused(game.wants(&["ego"]).plan(), &["ego → ego"]);
}

#[test]
fn conflicts_and_exclusive_slots_are_refused() {
    let game = Game::new();
    game.pack("guns", "[conflicts]\npacifist = '<2'").pack("pacifist@1.0.0-beta", "");
    game.pack("frags", "exclusive = ['scoring']").pack("flags", "exclusive = ['scoring']");
    refused(
        game.wants(&["guns", "pacifist"]).plan(),
        &["`guns` conflicts with `pacifist`", "feature.toml:4"],
    );
    refused(game.wants(&["frags", "flags"]).plan(), &["frags", "flags", "scoring"]);
    assert_eq!(names(&game.wants(&["frags", "guns"]).plan().unwrap()), ["frags", "guns"]);
}

#[test]
fn an_optional_dependency_orders_and_must_fit_but_is_not_pulled_in() {
    let game = Game::new();
    game.pack("addon", "[dependencies]\nzoo = { version = '1', optional = true }\nabsent.optional = true");
    game.pack("zoo", "").pack("zoo@2.0.0", "");
    assert_eq!(names(&game.wants(&["addon"]).plan().unwrap()), ["addon"]);
    let plan = game.wants(&["addon", "zoo"]).plan().unwrap();
    assert_eq!(versions(&plan), ["zoo 1.0.0", "addon 1.0.0"]);
    assert_eq!(plan.features[1].optional_present, ["zoo"]);
    refused(
        game.mode("features = { addon = '1', zoo = '2' }").plan(),
        &["addon 1.0.0 works only with zoo ^1"],
    );
}

#[test]
fn a_cycle_is_broken_at_its_optional_edge_with_a_warning() {
    let game = Game::new();
    game.pack("a", "dependencies.b = '1'").pack("b", "dependencies.a.optional = true").pack("c", "");
    let plan = game.wants(&["a", "c"]).plan().unwrap();
    assert_eq!(names(&plan), ["b", "a", "c"]);
    says(&plan.warnings, &["warning", "a → b → a", "b-1.0.0/feature.toml:3"]);
}

#[test]
fn one_version_in_two_folders_names_both() {
    let game = Game::new();
    for folder in ["dash", "dash (copy)"] {
        game.write(&format!("features/{folder}/feature.toml"), "name = 'dash'\nversion = '1.0.0'");
    }
    assert!(game.plan().is_ok());
    says(&game.check(), &["dash/", "dash (copy)"]);
    refused(game.wants(&["dash"]).plan(), &["dash/", "dash (copy)"]);
}

#[test]
fn a_broken_pack_is_skipped_with_a_warning_that_a_missing_feature_repeats() {
    let game = Game::new();
    game.pack("good", "").pack("bad@1.2.3b", "");
    assert_eq!(names(&game.wants(&["good"]).plan().unwrap()), ["good"]);
    says(Catalog::scan(game.root()).warnings(), &["warning", "1.2.3b"]);
    says(&game.check(), &["error", "feature.toml:2"]);
    refused(game.wants(&["bad"]).plan(), &["`bad` is not installed", "bad-1.2.3b/feature.toml:2"]);
}

#[test]
fn a_service_needs_exactly_one_provider_that_fits() {
    let game = Game::new();
    game.pack("user", "[uses]\nweapons = '1'\nhud = { version = '1', optional = true }");
    game.pack("guns", "provides.services.weapons = '1'").pack("bows", "provides.services.weapons = '2.1'");
    refused(game.wants(&["user"]).plan(), &["nobody provides the service `weapons`", "`bows` and `guns`"]);
    refused(game.wants(&["user", "bows"]).plan(), &["^1", "bows 1.0.0 has 2.1.0"]);
    refused(game.wants(&["guns", "bows"]).plan(), &["both provide the service `weapons`"]);
    assert_eq!(game.wants(&["user", "guns"]).plan().unwrap().features[1].service_providers, ["guns"]);
    let from_game = |request: &mut Request| {
        request.game.services.insert("weapons".into(), Version::new(1, 3, 0));
    };
    refused(game.plan_with(from_game), &["the game and guns 1.0.0"]);
    assert_eq!(names(&game.wants(&["user"]).plan_with(from_game).unwrap()), ["user"]);
    assert_eq!(*game.mode("").check(), []);
}

#[test]
fn a_kind_that_two_provide_is_refused() {
    let game = Game::new();
    game.pack("one", "provides.triggers = ['shake']").pack("two", "provides.triggers = ['shake']");
    refused(game.wants(&["one", "two"]).plan(), &["one-1.0.0", "two-1.0.0", "trigger `shake`"]);
}

#[test]
fn a_plan_says_why_and_renders_as_a_tree_and_a_graph() {
    let game = Game::new();
    game.pack("core", "").pack("move", "dependencies.core = '1'").pack("hud", "");
    game.pack("dash", "dependencies = { move = '1', hud.optional = true }");
    game.write("experiences/sets/ui.toml", "features = ['hud', 'move']");
    let text = "features = ['dash']\naction_sets = ['ui']";
    let catalog = Catalog::scan(game.root()).with_experience("a\"b\\", text);
    let plan = resolve(&catalog, &Request::new(catalog.experience("a\"b\\").unwrap())).unwrap();
    let why = Vec::from_iter(plan.feature("move".into()).unwrap().wanted_by.iter().map(ToString::to_string));
    assert_eq!(
        why,
        [
            "listed by action set `ui` (experiences/sets/ui.toml:1)",
            "required by feature `dash` (features/dash-1.0.0/feature.toml:3)"
        ]
    );
    let tree = "a\"b\\
├── dash 1.0.0
│   ├── move 1.0.0
│   │   └── core 1.0.0
│   └── hud 1.0.0 (optional)
├── hud 1.0.0
└── move 1.0.0 (*)
";
    assert_eq!(plan.tree(), tree);
    let graph = plan.graphviz();
    assert!(
        graph.contains(r#"label="a\"b\\""#) && graph.contains(r#""dash" -> "hud" [style=dashed];"#),
        "{graph}"
    );
}

fn in_memory(packs: impl IntoIterator<Item = (String, u32, String)>) -> Catalog {
    packs.into_iter().fold(Catalog::empty(), |catalog, (name, major, body)| {
        catalog.with_pack(
            Pack::parse(&name, &format!("name = '{name}'\nversion = '{major}.0.0'\n{body}")).unwrap(),
        )
    })
}

#[test]
fn a_long_chain_with_two_versions_of_each_link_resolves_or_fails_without_blowing_up() {
    let next = |at: usize| format!("dependencies.p{} = '*'", at + 1);
    let catalog = in_memory((0..5000).flat_map(|at| [1, 2].map(|major| (format!("p{at}"), major, next(at)))));
    let mut request = Request::default();
    request.enabled.insert("p0".into());
    refused(resolve(&catalog, &request), &["`p5000` is not installed"]);

    let catalog = catalog.with_pack(Pack::parse("end", "name = 'p5000'\nversion = '1.0.0'").unwrap());
    let plan = resolve(&catalog, &request).unwrap();
    assert_eq!((plan.tree().lines().count(), link(&plan, false).unwrap().sources.len()), (5002, 5001));
    request.disabled.insert("p5000".into());
    request.cascade = true;
    assert_eq!(resolve(&catalog, &request).unwrap().dropped.len(), 5000);
}

#[test]
fn thousands_of_packs_that_each_hold_another_back_resolve() {
    let trio = |at| {
        let user = (format!("z{at}"), 1, format!("dependencies.a{at} = '1'"));
        [(format!("a{at}"), 1, String::new()), (format!("a{at}"), 2, String::new()), user]
    };
    let catalog = in_memory((0..3000).flat_map(trio));
    let mut request = Request::default();
    request.enabled.extend(catalog.feature_names());
    let plan = resolve(&catalog, &request).unwrap();
    assert_eq!(plan.features.iter().filter(|feature| feature.pack.version.major == 1).count(), 6000);
}

#[test]
fn a_search_that_would_take_for_ever_gives_up() {
    // Sixteen features, each of which can take any of fifteen slots.
    let pigeon = |at| (1..16).map(move |hole| (format!("p{at}"), hole, format!("exclusive = ['s{hole}']")));
    let catalog = in_memory((0..16).flat_map(pigeon));
    let mut request = Request::default();
    request.enabled.extend(catalog.feature_names());
    refused(resolve(&catalog, &request), &["gave up", "pin"]);
}
