use playset_abilities::*;

use crate::rig::*;

fn running() -> (Rig, Activation) {
    let mut rig = Rig::new(
        "abilities = { coded = {}, punch = {} }",
        r#"attributes.Health = 100
        abilities = [{ ability = "coded", input = "G" }, { ability = "punch", input = "P" }]"#,
    );
    rig.press("G");
    let activation = rig.activation(HERO, n("coded")).unwrap();
    (rig, activation)
}

#[test]
fn several_delays_can_be_open_and_each_takes_at_least_a_tick() {
    let (mut rig, it) = running();
    let [slow, none, dropped] = [0.1, 0.0, 0.05].map(|time| rig.wait(it, Task::Delay(time.into())).unwrap());
    assert!(rig.cancel_task(it, dropped) && !rig.cancel_task(it, dropped));
    rig.ticks(300);
    assert_eq!(rig.outcomes(), [(1, none, Outcome::Elapsed), (6, slow, Outcome::Elapsed)]);
}

#[test]
fn a_task_waits_for_a_release_and_knows_how_long_that_took() {
    let (mut rig, it) = running();
    let first = rig.wait(it, Task::InputRelease(None)).unwrap();
    rig.ticks(30);
    rig.release("G");
    let second = rig.wait(it, Task::InputRelease(None)).unwrap();
    let released = |time: f64| Outcome::Released { waited: time.into() };
    assert_eq!(rig.outcomes(), [(30, first, released(0.5)), (30, second, released(0.0))]);
}

#[test]
fn a_press_that_a_task_waits_for_starts_no_ability() {
    let (mut rig, it) = running();
    let [own, other] = [None, Some(n("P"))].map(|input| rig.wait(it, Task::InputPress(input)).unwrap());
    rig.press("P");
    assert!(rig.tries("punch").is_empty());
    rig.press("P");
    rig.press("G");
    assert_eq!(rig.tries("punch"), ["activated"]);
    assert_eq!(rig.outcomes().iter().map(|it| it.1).collect::<Vec<_>>(), [other, own]);
}

#[test]
fn a_task_waits_for_a_tag_to_come_or_go_unless_that_is_so_already() {
    let (mut rig, it) = running();
    for change in ["+A.B", "-A.B"] {
        rig.wait(it, Task::TagAdded(n("A"))).unwrap();
        rig.wait(it, Task::TagRemoved(n("A"))).unwrap();
        rig.ticks(1);
        rig.tag(change);
    }
    let (added, removed) = (Outcome::TagAdded, Outcome::TagRemoved);
    assert_eq!(
        rig.outcomes().into_iter().map(|(tick, _, outcome)| (tick, outcome)).collect::<Vec<_>>(),
        [(0, removed.clone()), (1, added.clone()), (1, added), (2, removed)]
    );
}

#[test]
fn a_task_waits_for_an_attribute_to_change() {
    let (mut rig, it) = running();
    rig.wait(it, Task::AttributeChange(n("Health"))).unwrap();
    for health in [100.0, 70.0, 50.0] {
        rig.set_base(HERO, n("Health"), health, None).unwrap();
    }
    assert!(matches!(
        rig.outcomes()[..],
        [(_, _, Outcome::Attribute(AttributeChange { old: 100.0, new: 70.0, .. }))]
    ));
}

#[test]
fn code_that_waits_in_a_loop_misses_no_event() {
    let (mut rig, it) = running();
    rig.wait(it, Task::Event(n("Hit"))).unwrap();
    for (tag, magnitude) in [("Hit.A", 1.0), ("Miss", 2.0), ("Hit", 3.0)] {
        rig.send_event(HERO, n(tag), None, magnitude).unwrap();
    }
    let mut heard = Vec::new();
    rig.drain_with(|system, notice| {
        if let Notice::Task { outcome: Outcome::Event(event), .. } = notice {
            heard.push(event.magnitude);
            system.wait(it, Task::Event(n("Hit"))).unwrap();
        }
    });
    assert_eq!(heard, [1.0, 3.0]);
}

#[test]
fn code_runs_for_each_of_two_events_at_once_and_can_read_its_own() {
    let mut rig = Rig::new(r#"abilities.coded.start.event = "Hit""#, "");
    rig.send_event(HERO, n("Hit"), None, 1.0).unwrap();
    rig.send_event(HERO, n("Hit"), None, 2.0).unwrap();
    let mut heard = Vec::new();
    rig.drain_with(|system, notice| {
        if let Notice::Started { activation, .. } = *notice {
            heard.push(system.running(activation).unwrap().event.unwrap().magnitude);
            system.commit(activation).unwrap();
            system.finish_code(activation);
        }
    });
    assert_eq!(heard, [1.0, 2.0]);
}

#[test]
fn tasks_end_with_their_ability_and_do_not_reach_its_next_run() {
    let (mut rig, it) = running();
    for task in [Task::Delay(0.1.into()), Task::InputPress(Some(n("P"))), Task::TagRemoved(n("A"))] {
        rig.wait(it, task).unwrap();
    }
    assert_eq!(rig.wait(it, Task::TargetData), Err(Error::NoTargeting(n("coded"))));
    rig.cancel(it).unwrap();
    assert_ne!(rig.start("coded"), it);
    rig.press("P");
    rig.ticks(10);
    assert_eq!((rig.outcomes(), rig.tries("punch")), (vec![], vec!["activated"]));
    assert_eq!(rig.wait(it, Task::Delay(1.0.into())), Err(Error::NotRunning));
}
