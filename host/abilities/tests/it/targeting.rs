use playset_abilities::*;

use crate::rig::*;

const ALIVE: &str = "attributes.Health = 100";

/// The hero, one actor near and one far.
fn spells(one: &str, two: &str) -> (Rig, Actor, Actor) {
    let mut rig = Rig::new(
        &format!(
            r#"effects.hit.modifiers = [{{ attribute = "Health", value = -10 }}]
            [abilities]
            one = {{ cost.Mana = 10, targeting = {{ effects = ["hit"], {one} }} }}
            coded = {{ cost.Mana = 10, targeting = {{ effects = ["hit"], {one} }} }}
            two = {{ duration = 1, targeting = {{ effects = ["hit"], {two} }} }}
            punch = {{}}"#
        ),
        r#"attributes = { Health = 100, Mana = 100 }
        abilities = [{ ability = "punch", input = "Confirm" }]"#,
    );
    let (near, far) = (rig.spawn(3.0, ALIVE), rig.spawn(30.0, ALIVE));
    (rig, near, far)
}

const INSTANT: &str = "radius = 5";
const USER: &str = r#"radius = 5, confirm = "user""#;

fn confirmed(rig: &mut Rig) -> Vec<TargetData> {
    rig.seen(|_, notice| match notice {
        Notice::Target { what: TargetEvent::Confirmed(data), .. } => Some(data.clone()),
        _ => None,
    })
}

#[test]
fn instant_targeting_confirms_at_once_and_takes_the_other_actors_that_have_attributes() {
    let (mut rig, near, far) = spells(INSTANT, INSTANT);
    rig.spawn(1.0, "tags = [\"Crate\"]");
    rig.activate("one");
    assert_eq!((rig.aiming(), &confirmed(&mut rig)[0].actors), (vec!["one confirmed".into()], &vec![near]));
    assert_eq!([HERO, near, far].map(|actor| rig.of(actor, "Health")), [100.0, 90.0, 100.0]);
    assert_eq!(rig.life("one"), ["activated", "committed", "ended"]);
}

#[test]
fn confirm_is_consumed_only_while_something_waits() {
    let (mut rig, ..) = spells(USER, USER);
    rig.activate("one");
    let prompts: Vec<_> = rig.prompts(HERO).map(|it| (it.ability, it.targeting.confirm_input)).collect();
    assert_eq!((prompts, rig.get("Mana")), (vec![(n("one"), n("Confirm"))], 100.0));
    rig.press("Confirm");
    assert_eq!((rig.get("Mana"), rig.tries("punch"), rig.prompts(HERO).count()), (90.0, vec![], 0));
    rig.release("Confirm");
    rig.press("Confirm");
    assert_eq!(rig.tries("punch"), ["activated"]);
}

#[test]
fn cancel_costs_nothing() {
    let (mut rig, ..) = spells(USER, USER);
    rig.activate("one");
    rig.press("Cancel");
    assert_eq!(rig.aiming(), ["one waiting", "one canceled"]);
    assert_eq!((rig.get("Mana"), rig.life("one")), (100.0, vec!["activated", "canceled"]));
}

#[test]
fn one_confirm_reaches_every_waiting_ability_and_a_duration_runs_from_there() {
    let (mut rig, near, _) = spells(USER, USER);
    rig.activate("one");
    rig.activate("two");
    rig.ticks(100);
    rig.press("Confirm");
    rig.ticks(100);
    assert_eq!((rig.of(near, "Health"), rig.when("two", "ended")), (80.0, vec![160]));
}

#[test]
fn an_ability_can_have_its_own_confirm_input() {
    let (mut rig, ..) = spells(USER, &format!("{USER}, confirm_input = \"Alt\""));
    rig.activate("one");
    rig.activate("two");
    rig.press("Alt");
    rig.press("Confirm");
    assert_eq!(rig.aiming()[2..], ["two confirmed", "one confirmed"]);
}

#[test]
fn the_generic_confirm_and_cancel_need_no_input() {
    let (mut rig, ..) = spells(&format!("{USER}, confirm_input = \"Alt\""), r#"ray = 5, confirm = "custom""#);
    rig.activate("one");
    rig.activate("two");
    assert!(rig.confirm_all(HERO));
    rig.drain();
    assert!(!rig.confirm_all(HERO) && rig.cancel_targeting(HERO) && !rig.cancel_targeting(HERO));
    assert_eq!(rig.aiming()[2..], ["one confirmed", "two canceled"]);
}

#[test]
fn a_wait_that_begins_during_a_press_needs_a_new_press() {
    let (mut rig, ..) = spells(USER, USER);
    let activation = rig.start("coded");
    rig.wait(activation, Task::TargetData).unwrap();
    rig.input_pressed(HERO, n("Confirm")).unwrap();
    rig.drain_with(|system, notice| {
        if let Notice::Task { .. } = notice {
            system.wait(activation, Task::TargetData).unwrap();
        }
    });
    assert_eq!(rig.aiming(), ["coded waiting", "coded confirmed", "coded waiting"]);
}

#[test]
fn an_ability_that_cannot_pay_on_confirmation_is_canceled_and_hits_nobody() {
    let (mut rig, near, _) = spells(USER, USER);
    rig.activate("one");
    rig.set_base(HERO, n("Mana"), 0.0, None).unwrap();
    rig.press("Confirm");
    assert_eq!((rig.life("one"), rig.of(near, "Health")), (vec!["activated", "cost", "canceled"], 100.0));
}

#[test]
fn custom_targeting_waits_for_the_code_which_commits_and_applies_by_itself() {
    let (mut rig, near, _) = spells(r#"radius = 5, confirm = "custom""#, USER);
    let activation = rig.start("coded");
    assert_eq!(rig.confirm(activation), Err(Error::NotTargeting(n("coded"))));
    rig.target(activation).unwrap();
    rig.press("Confirm");
    assert_eq!((rig.aiming(), rig.tries("punch")), (vec!["coded waiting".into()], vec!["activated"]));
    rig.confirm(activation).unwrap();
    rig.drain();
    assert_eq!((rig.of(near, "Health"), rig.get("Mana")), (100.0, 100.0));
    rig.apply_to_targets(activation, &[]).unwrap();
    assert_eq!(rig.of(near, "Health"), 90.0);
    assert_eq!(rig.confirm(activation), Err(Error::NotTargeting(n("coded"))));
}

#[test]
fn custom_multi_stays_for_more_and_data_that_comes_before_its_task_is_kept() {
    let (mut rig, near, far) = spells(r#"radius = 5, confirm = "custom_multi""#, USER);
    let activation = rig.start("coded");
    rig.target(activation).unwrap();
    for place in [3.0, 30.0] {
        rig.places[0] = place;
        rig.confirm(activation).unwrap();
        rig.drain();
    }
    rig.stop_targeting(activation).unwrap();
    for expected in [near, far, far] {
        rig.wait(activation, Task::TargetData).unwrap();
        rig.drain();
        assert_eq!(rig.targets(activation).unwrap().actors, [expected]);
    }
    assert_eq!(rig.outcomes()[2].2, Outcome::TargetingCanceled);
    assert!(rig.is_running(activation));
}

#[test]
fn custom_multi_without_code_pays_once_and_hits_each_time() {
    let (mut rig, near, _) = spells(r#"radius = 5, confirm = "custom_multi""#, USER);
    let activation = rig.start("one");
    rig.confirm(activation).unwrap();
    rig.confirm(activation).unwrap();
    rig.drain();
    rig.stop_targeting(activation).unwrap();
    assert_eq!((rig.of(near, "Health"), rig.get("Mana")), (80.0, 90.0));
    assert_eq!(rig.life("one"), ["activated", "committed", "ended"]);
}

#[test]
fn rays_ground_points_and_custom_targeters_fit_the_same_seat() {
    let aim = |targeter| {
        let (mut rig, ..) = spells(targeter, USER);
        rig.activate("one");
        let data = confirmed(&mut rig).remove(0);
        (data.actors.iter().map(|actor| actor.index()).collect::<Vec<_>>(), data.point)
    };
    assert_eq!(aim("ray = 40, max_targets = 1"), (vec![1], None));
    assert_eq!(aim("ground = 29, radius = 2"), (vec![2], Some([29.0, 0.0, 0.0])));
    assert_eq!(aim("custom = \"everyone\""), (vec![1, 2], None));
}

#[test]
fn a_targeter_filters_by_tags() {
    let (mut rig, ..) = spells(r#"radius = 5, requires = ["Team.Blue"], blocked_by = ["Dead"]"#, USER);
    let blue = rig.spawn(1.0, &format!("{ALIVE}\ntags = [\"Team.Blue.Lead\"]"));
    rig.spawn(1.0, &format!("{ALIVE}\ntags = [\"Team.Blue\", \"Dead\"]"));
    rig.activate("one");
    assert_eq!(confirmed(&mut rig)[0].actors, [blue]);
}

#[test]
fn a_refused_confirmation_goes_on_waiting_unless_it_was_instant() {
    let (mut rig, ..) = spells(&format!("{USER}, min_targets = 2"), INSTANT);
    rig.activate("one");
    rig.press("Confirm");
    rig.spawn(1.0, ALIVE);
    rig.refuse = true;
    rig.press("Confirm");
    rig.activate("two");
    rig.refuse = false;
    rig.press("Confirm");
    assert_eq!(rig.aiming(), ["one waiting", "one refused", "one refused", "two canceled", "one confirmed"]);
    assert_eq!((rig.get("Mana"), rig.life("two")), (90.0, vec!["activated", "canceled"]));
}

#[test]
fn canceling_an_ability_cancels_its_targeting_and_withdraws_its_question() {
    let (mut rig, ..) = spells(USER, USER);
    let activation = rig.start("one");
    rig.confirm(activation).unwrap();
    rig.cancel(activation).unwrap();
    assert_eq!(rig.aiming(), ["one waiting", "one canceled"]);
}
