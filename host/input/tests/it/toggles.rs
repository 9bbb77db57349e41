use playset_input::{Key, ProfileEdit};

use crate::rig::{Rig, define, use_on_e};

fn toggled(triggers: &str) -> Rig {
    let mut rig = Rig::new(&define(&use_on_e(triggers)));
    rig.edit(ProfileEdit::Toggle("Use".into()));
    rig
}

#[test]
fn a_press_lasts_until_the_next_one() {
    let mut rig = toggled("");
    rig.run("press E; tick 2; release E; tick 2; press E; tick 2; release E; tick; tap E; tick 2; unfocus; tick 2");
    assert_eq!(rig.triggered("Use"), [1, 2, 3, 4, 8, 9]);
    assert!(rig.player.is_idle());
    assert_eq!(rig.edit(ProfileEdit::Hold("Use".into())).run("tap E; tick 3").triggered("Use")[6..], [12]);
}

#[test]
fn either_key_ends_it() {
    let mut rig = toggled("");
    rig.edit(ProfileEdit::add(rig.control("Use").id, Key::PadSouth));
    assert_eq!(rig.run("tap PadSouth; tick 3; tap E; tick 3").triggered("Use"), [1, 2, 3]);
    assert_eq!(rig.run("tap E; tick 3; tap PadSouth; tick 3").triggered("Use")[3..], [7, 8, 9]);
}

#[test]
fn triggers_see_a_held_key_and_an_action_that_has_ended_starts_on_the_next_press() {
    let hold = toggled("{ type = 'hold', time = 0.05, once = true }")
        .run("tap E; tick 5; tap E; tick 5")
        .triggered("Use");
    assert_eq!(hold, [3, 8]);
    assert_eq!(toggled("{ type = 'pressed' }").run("tap E; tick 2; tap E; tick 2").triggered("Use"), [1, 3]);
    assert_eq!(toggled("{ type = 'released' }").run("tap E; tick 5; tap E; tick 5").triggered("Use"), [6]);
}
