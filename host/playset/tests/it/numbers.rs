//! Computed numbers and combat rules, as files give them.

use playset::testing::TestWorld;

use crate::rig::*;

/// A pawn called `player` under one data pack.
struct Game(TestWorld);

impl Game {
    fn new(body: &str, granted: &str) -> Self {
        let manifest = data("rules", &format!("{body}\n{}", grant(granted)));
        let mut game = TestWorld::new(Host::builder().manifest(manifest));
        game.enable("rules");
        Self(game)
    }

    fn edit<T>(&mut self, actor: &str, body: impl FnOnce(&mut Context, Actor) -> Result<T>) -> T {
        let actor = self.0.actor(actor);
        self.0.world().edit(|cx| body(cx, actor)).unwrap()
    }

    fn cast(&mut self, ability: &str) -> &mut Self {
        self.edit("player", |cx, pawn| cx.activate(pawn, ability));
        self
    }

    fn apply(&mut self, effect: &str, by: &str, magnitudes: &[(&str, f64)]) -> &mut Self {
        let (by, all) =
            (self.0.actor(by), Vec::from_iter(magnitudes.iter().map(|&(name, it)| (name.into(), it))));
        self.edit("player", |cx, pawn| cx.apply_with_all(pawn, effect, Some(by), &all));
        self
    }

    fn set(&mut self, actor: &str, attribute: &str, value: f64) -> &mut Self {
        self.edit(actor, |cx, actor| cx.set_attribute(actor, attribute, value));
        self
    }

    fn spawn(&mut self, name: &str, [x, y]: [f32; 2]) -> &mut Self {
        self.0.spawn(name, "Pawn", [x, y, 0.0]);
        self
    }

    fn tick(&mut self, ticks: u32) -> &mut Self {
        self.0.tick(ticks);
        self
    }

    fn get(&mut self, attribute: &str) -> f64 {
        self.0.attribute("player", attribute).unwrap()
    }

    fn ticks(&mut self, what: &str) -> Value {
        self.0.events("ability").with("what", what).column("tick").into()
    }
}

#[test]
fn a_cost_follows_a_rank_within_its_table_and_is_never_negative() {
    let body =
        "abilities.bolt.cost.Mana = { attribute = 'Rank', table = [40, 60], times = 'Scale', offset = -5 }";
    let mut game = Game::new(
        body,
        "attributes = { Mana = 999, Rank = 0, Scale = 1 }\nabilities = [{ ability = 'bolt' }]",
    );
    let costs = [(-3.0, 1.0), (1.9, 1.0), (2.0, 1.0), (1e30, 0.5), (1.0, -1.0)].map(|(rank, scale)| {
        100.0
            - game
                .set("player", "Rank", rank)
                .set("player", "Scale", scale)
                .set("player", "Mana", 100.0)
                .cast("bolt")
                .get("Mana")
    });
    assert_eq!(costs, [35.0, 35.0, 55.0, 25.0, 0.0]);
}

#[test]
fn all_numbers_of_a_commit_are_worked_out_before_it_pays() {
    let body = "abilities.all_in = { cost.Mana = { attribute = 'Mana' }, cooldown = { attribute = 'Mana', scale = 0.1 }, \
                duration = { attribute = 'Mana', scale = 0.05 } }";
    let mut game = Game::new(body, "attributes.Mana = 20\nabilities = [{ ability = 'all_in' }]");
    assert_eq!(game.cast("all_in").edit("player", |cx, pawn| Ok(cx.cooldown(pawn, "all_in").left)), 2.0);
    assert_eq!((game.tick(99).get("Mana"), game.ticks("ended")), (0.0, json!([60])));
}

#[test]
fn a_group_cools_together_and_so_does_a_member_that_comes_later() {
    let body = "abilities.fire = { cooldown = 1, cooldown_group = 'Hot' }
        abilities.ash = { cooldown = 9, cooldown_group = 'Hot' }
        effects.urn = { duration = 5, grants_abilities = [{ ability = 'ash' }] }";
    let mut game = Game::new(body, "abilities = [{ ability = 'fire' }]");
    game.cast("fire")
        .apply("urn", "player", &[])
        .tick(59)
        .cast("ash")
        .tick(1)
        .cast("ash")
        .tick(120)
        .cast("fire");
    assert_eq!((game.ticks("activated"), game.ticks("failed")), (json!([0, 60]), json!([59, 180])));
}

#[test]
fn charges_come_back_one_after_the_other() {
    let mut game =
        Game::new("abilities.hop = { cooldown = 1, charges = 2 }", "abilities = [{ ability = 'hop' }]");
    for pause in [60, 300, 0] {
        game.cast("hop").cast("hop").cast("hop").tick(pause);
    }
    assert_eq!(game.ticks("activated"), json!([0, 0, 60, 360, 360]));
}

#[test]
fn a_kept_cooldown_runs_on_while_the_ability_is_away_and_a_plain_one_does_not() {
    let body = "abilities.zap = { cooldown = 3, keep_cooldown = true }\nabilities.pop.cooldown = 3
        effects.wand = { duration = 1, grants_abilities = [{ ability = 'zap' }, { ability = 'pop' }] }";
    let mut game = Game::new(body, "");
    for _ in 0..3 {
        game.apply("wand", "player", &[]).cast("zap").cast("pop").tick(90);
    }
    let mut started =
        |name| game.0.events("ability").with("what", "activated").with("ability", name).column("tick");
    assert_eq!(
        (started("zap"), started("pop")),
        (vec![json!(0), json!(180)], vec![json!(0), json!(90), json!(180)])
    );
}

#[test]
fn a_suspended_effect_lends_nothing_and_a_tag_cancels_what_runs() {
    let body = "abilities.channel = { duration = 9, canceled_by = ['Stunned'] }
        effects.wand = { duration = 9, ongoing_blocked_by = ['Mute'], grants_abilities = [{ ability = 'channel' }] }";
    let mut game = Game::new(body, "");
    game.apply("wand", "player", &[])
        .cast("channel")
        .tick(5)
        .edit("player", |cx, pawn| cx.add_tag(pawn, "Stunned.Hard"));
    assert_eq!(game.ticks("canceled"), json!([5]));
    game.edit("player", |cx, pawn| cx.add_tag(pawn, "Mute"));
    assert!(!game.edit("player", |cx, pawn| Ok(cx.has_ability(pawn, "channel"))));
    game.edit("player", |cx, pawn| cx.remove_tag(pawn, "Mute"));
    assert!(game.edit("player", |cx, pawn| Ok(cx.has_ability(pawn, "channel"))));
}

#[test]
fn only_the_strongest_application_counts_whether_it_lasts_or_repeats() {
    let body = "[effects.slow]
        duration = { caller = 'Time' }
        combine = 'strongest'
        modifiers = [{ attribute = 'Speed', op = 'multiply', value = { caller = 'By' } }]
        [effects.poison]
        duration = { caller = 'Time' }
        period = 1
        act_on_apply = false
        combine = 'strongest'
        modifiers = [{ attribute = 'Health', value = { caller = 'By', scale = -1 } }]";
    let mut game = Game::new(body, "attributes = { Speed = 10, Health = 100 }");
    game.apply("slow", "player", &[("Time", 1.5), ("By", 0.2)]).apply(
        "slow",
        "player",
        &[("Time", 3.0), ("By", 0.8)],
    );
    game.apply("poison", "player", &[("Time", 1.0), ("By", 9.0)]).apply(
        "poison",
        "player",
        &[("Time", 2.0), ("By", 2.0)],
    );
    let seen = [0, 60, 60, 60].map(|ticks| (game.tick(ticks).get("Speed"), game.get("Health")));
    assert_eq!(seen, [(2.0, 100.0), (2.0, 91.0), (8.0, 89.0), (10.0, 89.0)]);
}

#[test]
fn each_source_has_its_own_stack() {
    let body = "effects.chill = { duration = 9, stack_limit = 2, stack_by = 'source', modifiers = [{ attribute = 'Speed', value = -1 }] }";
    let mut game = Game::new(body, "attributes.Speed = 10");
    game.spawn("imp", [1.0, 0.0]);
    let speeds = ["imp", "imp", "imp", "player"].map(|by| game.apply("chill", by, &[]).get("Speed"));
    assert_eq!(speeds, [9.0, 8.0, 8.0, 7.0]);
}

#[test]
fn a_live_magnitude_follows_its_instigator_until_that_is_gone() {
    let body = "[effects.link]
        duration = 'infinite'
        modifiers = [
          { attribute = 'Armor', value = { caller = 'Share', times = 'Power', of = 'instigator', live = true } },
          { attribute = 'Guard', value = { attribute = 'Armor', scale = 2, live = true } },
        ]";
    let mut game = Game::new(body, "attributes = { Armor = 0, Guard = 0, Power = 10 }");
    assert_eq!(game.spawn("imp", [1.0, 0.0]).apply("link", "imp", &[("Share", 0.5)]).get("Guard"), 10.0);
    assert_eq!(game.set("imp", "Power", 30.0).get("Guard"), 30.0);
    game.edit("imp", |cx, imp| cx.despawn(imp));
    assert_eq!(game.set("player", "Armor", 1.0).get("Guard"), 32.0);
}

#[test]
fn live_magnitudes_that_feed_each_other_are_cut_off() {
    let feed = |name, from, to| {
        format!(
            "effects.{name} = {{ duration = 9, modifiers = [{{ attribute = '{to}', value = {{ attribute = '{from}', live = true }} }}] }}\n"
        )
    };
    let body = feed("there", "A", "B")
        + &feed("back", "B", "A")
        + &feed("aside", "A", "C")
        + &grant("attributes = { A = 1, B = 1, C = 0 }");
    let mut rig = Rig::new(Host::builder(), &format!("pawn = 'Pawn'\n{body}"));
    let pawn = rig.pawn();
    for effect in ["aside", "there", "back"] {
        rig.world.edit(|cx| cx.apply(pawn, effect, None)).unwrap();
    }
    rig.one_error(&["re-triggers itself without end"]);
    let left = Vec::from_iter(rig.world.abilities().effects(pawn).map(|effect| effect.name.as_str()));
    assert!(left.len() == 2 && left[0] == "aside", "{left:?}");
}

#[test]
fn a_live_limit_keeps_what_play_has_done_through_a_change() {
    let mode = |each: u32| {
        let sturdy = format!(
            "{{ attribute = 'Most', value = {{ attribute = 'Rank', scale = {each}, live = true }} }}"
        );
        let granted = grant(
            "attributes = { Rank = 1, Most = 0, Health = { value = 999, max = 'Most' } }\neffects = ['sturdy']",
        );
        format!(
            "pawn = 'Pawn'\neffects.sturdy = {{ duration = 'infinite', modifiers = [{sturdy}] }}\n{granted}"
        )
    };
    let mut rig = Rig::new(Host::builder().experience("more", mode(60)), &mode(50));
    let pawn = rig.pawn();
    assert_eq!(rig.attribute(pawn, "Health"), Some(50.0));
    rig.world
        .edit(|cx| cx.set_attribute(pawn, "Rank", 3.0).and_then(|()| cx.set_attribute(pawn, "Health", 140.0)))
        .unwrap();
    rig.apply(Change::switch("more"));
    assert_eq!((rig.attribute(pawn, "Most"), rig.attribute(pawn, "Health")), (Some(180.0), Some(140.0)));
}

#[test]
fn a_buffed_resource_is_spent_and_then_clamped() {
    let body = "effects.well = { duration = 1, modifiers = [{ attribute = 'Mana', value = 100 }] }\nabilities.bolt.cost.Mana = 60";
    let mut game =
        Game::new(body, "attributes.Mana = { value = 0, min = 0 }\nabilities = [{ ability = 'bolt' }]");
    assert_eq!(game.apply("well", "player", &[]).cast("bolt").cast("bolt").get("Mana"), 40.0);
    game.edit("player", |cx, pawn| cx.add_to_attribute(pawn, "Mana", -500.0, None));
    assert_eq!((game.get("Mana"), game.tick(60).apply("well", "player", &[]).get("Mana")), (0.0, 100.0));
}

#[test]
fn a_ward_keeps_off_effects_by_their_tags() {
    let body = "effects.ward = { duration = 1, blocks_effects = ['Debuff'] }
        effects.hex = { tags = ['Debuff.Mind'], modifiers = [{ attribute = 'Wit', value = -1 }] }";
    let mut game = Game::new(body, "attributes.Wit = 5");
    assert_eq!(game.apply("ward", "player", &[]).apply("hex", "player", &[]).get("Wit"), 5.0);
    assert_eq!(game.tick(60).apply("hex", "player", &[]).get("Wit"), 4.0);
}

#[test]
fn targets_are_chosen_by_team_and_by_cone() {
    let body = "effects.touch = {}
        abilities.rally.targeting = { radius = 5, include_self = true, shares = 'Team' }
        abilities.cleave.targeting = { radius = 5, cone = 90, differs = 'Team' }";
    let mut game =
        Game::new(body, "attributes.Health = 1\nabilities = [{ ability = 'rally' }, { ability = 'cleave' }]");
    game.spawn("ally", [1.0, 0.0])
        .spawn("edge", [2.0, 2.0])
        .spawn("beside", [1.0, 2.0])
        .spawn("stray", [3.0, 0.0]);
    for (name, team) in
        [("player", "Team.Red"), ("ally", "Team.Red"), ("edge", "Team.Blue"), ("beside", "Team.Blue")]
    {
        game.edit(name, |cx, actor| cx.add_tag(actor, team));
    }
    let found = game.cast("rally").cast("cleave").0.events("target").column("targets");
    assert_eq!(found, [json!(["ally", "player"]), json!(["edge", "stray"])]);
}

#[test]
fn thorns_answer_by_chance_and_a_lost_roll_is_no_failure() {
    let body = "effects.blow = { events = ['Hit'], cues = ['Cue.Blow'] }
        effects.prick.modifiers = [{ attribute = 'Health', value = -1 }]
        abilities.thorns = { start.event = 'Hit', chance = 0.25, targeting = { event = 'instigator', effects = ['prick'] } }";
    let mut game = Game::new(body, "attributes.Health = 0\nabilities = [{ ability = 'thorns' }]");
    game.spawn("orc", [99.0, 0.0]);
    (0..400).for_each(|_| _ = game.apply("blow", "orc", &[]));
    let pricks = -game.0.attribute("orc", "Health").unwrap();
    assert!((70.0..130.0).contains(&pricks), "{pricks}");
    assert_eq!((game.get("Health"), game.ticks("failed")), (0.0, json!([])));
    assert_eq!(game.0.events("cue").with("instigator", "orc").len(), 400);
}

#[test]
fn keys_that_cannot_work_are_refused_with_what_to_do() {
    let live = "modifiers = [{ attribute = 'A', value = { attribute = 'A', live = true } }]";
    for (body, words) in [
        ("abilities.a = { charges = 2, cooldown_group = 'G' }", "cannot share a cooldown"),
        ("abilities.a.charges = 0", "give 1 or more"),
        ("abilities.a.chance = 25", "0.25 for one in four"),
        ("abilities.a.cooldown = { value = 1, table = [] }", "the table has no entries"),
        ("abilities.a.cooldown = { value = 1, live = true }", "unknown key `live`"),
        ("abilities.a.cost.Mana = { caller = 'Price' }", "nobody gives this ability the number `Price`"),
        ("abilities.a.targeting.event = 'instigator'", "no event starts this ability"),
        ("abilities.a.targeting = { ray = 3, cone = 90 }", "narrows a `radius`"),
        ("effects.a = { duration = 1, stack_by = 'source' }", "without a `stack_limit`"),
        ("effects.a = { duration = 1, act_on_apply = false }", "without a `period`"),
        ("effects.a.blocks_effects = ['Debuff']", "does nothing in an instant effect"),
        ("effects.a = { duration = 1, grants_abilities = [{ ability = 'nowhere' }] }", "nowhere"),
        (&format!("effects.a = {{ duration = 1, {live} }}"), "would follow itself"),
        (&format!("effects.a = {{ {live} }}"), "`live` does nothing"),
    ] {
        let root = folder(&[("experiences/main.toml", body)]);
        let mut world = Host::builder().root(root.path()).build().unwrap().world(WorldConfig::default());
        let message = world.apply(Change::switch("main")).unwrap_err().to_string();
        assert!(message.contains(words) && message.contains("main.toml:1"), "{body}: {message}");
    }
}
