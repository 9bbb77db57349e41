use crate::rig::*;

const ON_G: &str = r#"attributes.Ammo = 3
    abilities = [{ ability = "it", input = "G" }]"#;

#[test]
fn a_press_tries_an_idle_ability_and_goes_to_a_running_one() {
    let mut rig = Rig::new("abilities.it.duration = 5", ON_G);
    rig.release("G");
    rig.press("Other");
    rig.press("G");
    rig.ticks(3);
    rig.release("G");
    rig.press("G");
    assert_eq!(rig.life("it"), ["activated", "committed", "input_released", "input_pressed"]);
}

#[test]
fn one_press_tries_abilities_in_the_order_of_their_names_with_code_or_without() {
    let mut rig = Rig::new(
        r#"abilities = { coded.blocks = ["Late"], late.tags = ["Late"] }"#,
        r#"abilities = [{ ability = "late", input = "G" }, { ability = "coded", input = "G" }]"#,
    );
    rig.press("G");
    assert_eq!((rig.tries("coded"), rig.tries("late")), (vec!["activated"], vec!["tags_blocked"]));
}

#[test]
fn a_held_ability_starts_again_and_again_and_reports_a_lasting_failure_once() {
    let mut rig = Rig::new(r#"abilities.it = { start = "held", cooldown = 0.1, cost.Ammo = 1 }"#, ON_G);
    rig.press("G");
    rig.ticks(60);
    assert_eq!(rig.when("it", "activated"), [0, 6, 12]);
    assert_eq!(rig.tries("it")[3..], ["cost"]);
    rig.set_base(HERO, n("Ammo"), 9.0, None).unwrap();
    rig.ticks(1);
    rig.release("G");
    rig.ticks(60);
    assert_eq!(rig.when("it", "activated"), [0, 6, 12, 61]);
}

#[test]
fn a_held_ability_starts_once_in_the_tick_of_its_press() {
    let mut rig = Rig::new(r#"abilities.it.start = "held""#, ON_G);
    rig.press("G");
    rig.retry_held();
    rig.ticks(2);
    assert_eq!(rig.when("it", "activated"), [0, 1, 2]);
}

#[test]
fn a_press_that_confirms_does_not_start_a_held_ability_either() {
    let mut rig = Rig::new(
        r#"abilities.it.start = "held"
        abilities.aim.targeting = { radius = 1, confirm = "user", confirm_input = "G" }"#,
        ON_G,
    );
    rig.activate("aim");
    rig.press("G");
    rig.ticks(5);
    assert_eq!((rig.life("it"), rig.when("aim", "ended")), (vec![], vec![0]));
}

#[test]
fn releasing_every_input_ends_what_lasts_only_while_held() {
    let mut rig = Rig::new(r#"abilities.it = { duration = "infinite", end_on_release = true }"#, ON_G);
    rig.press("G");
    rig.ticks(300);
    rig.release_inputs(HERO).unwrap();
    assert_eq!(rig.timeline("it")[2..], [(300, "input_released"), (300, "ended")]);
    assert!(!rig.is_input_held(HERO, n("G")));
}
