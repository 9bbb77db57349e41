//! What pack code adds as play.

use crate::rig::*;

/// Its commands act on the pawn `player`. A ticket is a number.
fn druid() -> &'static Pack {
    pack!(
        "druid",
        "settings.edge = 5
        effects.slow = { duration = 10, stack_limit = 3, modifiers = [{ attribute = 'Speed', value = -1 }] }
        abilities.trip.effects = ['slow']
        ability_sets.sword.attributes.Edge = '$settings.edge'
        actions = [{ type = 'add_abilities', target = 'Pawn', abilities = [{ ability = 'trip' }] }]",
        |registrar| {
            let sword = registrar.ability_set("sword")?;
            registrar.command("druid", "", move |_, cx, words| {
                let pawn = cx.find("player").unwrap();
                let act = |cx: &mut Context| match words[1].as_str() {
                    "slow" => Ok(json!(cx.apply(pawn, "slow", None)?).to_string()),
                    "summon" => cx
                        .spawn_named("Wolf", "wolf")
                        .and_then(|wolf| cx.add_tag(wolf, "Tame"))
                        .map(|()| String::new()),
                    "loot" => cx.give(pawn, sword).map(|()| String::new()),
                    "drop" => cx.take_back(pawn, sword).map(|()| String::new()),
                    ticket => cx.withdraw(serde_json::from_str(ticket)?).map(|()| String::new()),
                };
                if words[0] == "play" { cx.as_play(act) } else { act(cx) }
            })
        }
    )
}

fn rig() -> Rig {
    let mode = |features: &str| format!("pawn = 'Pawn'\n{features}\n{}", grant("attributes.Speed = 10"));
    let sharp = mode("features.druid = { version = '1', settings.edge = 8 }");
    Rig::new(Host::builder().link(druid()).experience("sharp", sharp), &mode(""))
}

fn run(rig: &mut Rig, how: &str, what: &str) -> String {
    rig.world.run_command("druid", &[how.to_owned(), what.to_owned()]).unwrap()
}

/// The pawn's speed and edge, and whether there is a wolf.
fn look(rig: &mut Rig) -> (f64, Option<f64>, bool) {
    let pawn = rig.pawn();
    (
        rig.attribute(pawn, "Speed").unwrap(),
        rig.attribute(pawn, "Edge"),
        rig.world.find_actor("wolf").is_some(),
    )
}

#[test]
fn it_outlasts_reloads_with_its_tickets_and_goes_when_the_pack_does() {
    let mut rig = rig();
    let before = (rig.world.snapshot(), rig.world.ledger());
    rig.apply(Change::enable("druid"));
    let [ticket, ..] = ["slow", "slow", "summon", "loot"].map(|what| run(&mut rig, "play", what));
    rig.rebuild("druid").unwrap();
    assert_eq!(look(&mut rig), (8.0, Some(5.0), true));
    assert!(rig.world.why("Tame", None).unwrap().contains("feature `druid`, as play"));

    run(&mut rig, "plain", &ticket);
    run(&mut rig, "plain", "drop");
    assert_eq!(look(&mut rig), (9.0, None, true));
    rig.apply(Change::disable("druid"));
    assert_eq!((rig.world.snapshot(), rig.world.ledger(), rig.errors()), (before.0, before.1, vec![]));
}

#[test]
fn what_is_added_otherwise_goes_with_each_build() {
    let mut rig = rig();
    rig.apply(Change::enable("druid"));
    _ = ["slow", "summon", "loot"].map(|what| run(&mut rig, "plain", what));
    assert_eq!(look(&mut rig), (9.0, Some(5.0), true));
    rig.rebuild("druid").unwrap();
    assert_eq!(look(&mut rig), (10.0, None, false));
}

#[test]
fn a_looted_set_follows_its_definition_and_a_fresh_switch_ends_all_play() {
    let mut rig = rig();
    rig.apply(Change::enable("druid"));
    _ = ["summon", "loot"].map(|what| run(&mut rig, "play", what));
    rig.apply(Change::switch("sharp"));
    assert_eq!(look(&mut rig), (10.0, Some(8.0), true));
    rig.apply(Change::Switch { experience: "sharp".into(), fresh: true });
    assert_eq!(look(&mut rig), (10.0, None, false));
}

#[test]
fn such_an_effect_stacks_with_those_of_abilities() {
    let mut rig = rig();
    rig.apply(Change::enable("druid"));
    let (pawn, before) = (rig.pawn(), rig.world.ledger());
    rig.world.edit(|cx| cx.activate(pawn, "trip")).unwrap();
    _ = ["slow"; 3].map(|what| run(&mut rig, "play", what));
    assert_eq!(Vec::from_iter(rig.world.abilities().effects(pawn).map(|effect| effect.stacks)), [3]);
    rig.tick(600);
    assert_eq!((look(&mut rig).0, rig.world.ledger()), (10.0, before));
}

#[test]
fn a_ticket_withdraws_one_application_of_a_stack_once() {
    let mut rig = rig();
    rig.apply(Change::enable("druid"));
    let tickets = ["slow"; 5].map(|what| run(&mut rig, "plain", what));
    let speeds = [0, 0, 1, 4, 2].map(|at| {
        run(&mut rig, "plain", &tickets[at]);
        look(&mut rig).0
    });
    assert_eq!(speeds, [8.0, 8.0, 9.0, 10.0, 10.0]);
}
