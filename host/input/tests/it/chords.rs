use crate::rig::{NEVER, Rig, play};

/// `K` is `Plain` in `main`, and `One` with Ctrl in `other`.
fn keys(priority: i32, script: &str) -> Rig {
    let file = format!(
        "[input_actions]
        Ctrl = {{}}
        Alt = {{}}
        Plain = {{}}
        One.triggers = [{{ type = 'chord', action = 'Ctrl' }}]
        Two.triggers = [{{ type = 'chord', action = 'Ctrl' }}, {{ type = 'chord', action = 'Alt' }}]
        [input_contexts]
        main.mappings = [{{ action = 'Plain', key = 'K' }}, {{ action = 'Ctrl', key = 'LeftCtrl' }}]
        other = {{ priority = {priority}, mappings = [{{ action = 'One', key = 'K' }}] }}
        third.mappings = [{{ action = 'Two', key = 'K' }}, {{ action = 'Alt', key = 'LeftAlt' }}]"
    );
    play(&file, &format!("add other; add third; {script}; tick 2"))
}

fn fired(rig: &Rig) -> Vec<&'static str> {
    ["Plain", "One", "Two"].into_iter().filter(|action| rig.triggered(action) != NEVER).collect()
}

#[test]
fn a_chord_that_is_met_hides_shorter_ones_of_equal_or_lower_priority() {
    assert_eq!(fired(&keys(0, "press LeftCtrl; press K")), ["One"]);
    assert_eq!(fired(&keys(1, "press LeftCtrl; press K")), ["One"]);
    assert_eq!(fired(&keys(0, "press LeftCtrl; press LeftAlt; press K")), ["Two"]);
    assert_eq!(fired(&keys(-1, "press LeftCtrl; press K")), ["Plain"]);
}

#[test]
fn a_chord_that_is_not_met_hides_nothing() {
    assert_eq!(fired(&keys(1, "press K")), ["Plain"]);
    assert_eq!(fired(&keys(1, "remove other; press LeftCtrl; press K")), ["Plain"]);
}
