use playset_input::{InputState, ProfileEdit};

use crate::rig::{NEVER, Rig, define};

const FILE: &str = "
    input_actions = { Sprint = {}, Throw.triggers = [{ type = 'hold', time = 0.1, once = true }, { type = 'released' }] }
    input_contexts.main.mappings = [{ action = 'Sprint', key = 'LeftShift' }, { action = 'Throw', key = 'G' }]";

fn restored(with_keys: bool) -> Rig {
    let (mut old, mut new) = (Rig::new(&define(FILE)), Rig::new(&define(FILE)));
    old.edit(ProfileEdit::Toggle("Sprint".into())).run("tap LeftShift; press G; tick 4");
    let saved: InputState =
        serde_json::from_str(&serde_json::to_string(&old.player.save_state()).unwrap()).unwrap();
    new.player.set_bindings(old.player.bindings().clone());
    old.player.held_keys().into_iter().filter(|_| with_keys).for_each(|event| new.player.feed(event));
    new.player.restore_state(&saved);
    new.run("tick 3");
    new
}

#[test]
fn a_hold_goes_on_where_it_was_if_its_key_is_down_and_a_toggle_stays_on() {
    assert_eq!(restored(true).phases("Throw"), "1 ongoing, 2 triggered, 3 ongoing");
    let rig = restored(false);
    assert_eq!((rig.phases("Throw").as_str(), rig.triggered("Throw")), ("1 canceled", NEVER.to_vec()));
    assert_eq!(rig.phases("Sprint"), "1 triggered, 2 triggered, 3 triggered");
}
