use playset_input::{BindingsFile, Device, Key, KeyboardLayout, OnConflict, ProfileEdit, Shortcut};

use crate::rig::{NEVER, Rig, define};

const FILE: &str = "
    input_actions = { Move.value = 'axis2', Jump = { label = 'Leap', group = 'Legs' }, UseItem = {}, Pause = {}, Pick = {} }
    input_contexts.main.mappings = [
        { action = 'Move', key = 'W', modifiers = [{ type = 'swizzle' }], label = 'Forward' },
        { action = 'Move', key = 'A', modifiers = [{ type = 'negate' }] },
        { action = 'Move', key = 'LeftStick' },
        { action = 'Jump', key = 'Space' },
        { action = 'Jump', key = 'PadSouth' },
        { action = 'UseItem', key = 'E' },
        { action = 'Pause', key = 'P', rebindable = false },
    ]
    input_contexts.menu = { priority = 5, mappings = [{ action = 'Pick', key = 'Enter' }] }";

fn rig() -> Rig {
    Rig::new(&define(FILE))
}

fn keys(rig: &Rig, label: &str) -> String {
    Vec::from_iter(rig.control(label).keys.iter().map(Shortcut::to_string)).join(" ")
}

#[test]
fn the_list_has_a_line_for_each_thing_that_a_key_can_do() {
    let rig = rig();
    let labels = Vec::from_iter(rig.player.controls().into_iter().map(|control| control.label));
    assert_eq!(labels, ["Forward", "Move left", "Move", "Use item", "Pause", "Pick", "Leap"]);
    let leap = rig.control("Leap");
    assert_eq!((leap.defaults_on(Device::Gamepad), leap.toggles), (vec![Key::PadSouth.into()], Some(false)));
    assert!(rig.control("Move").is_axis && !rig.control("Pause").rebindable);
    assert!(rig.refusal(ProfileEdit::rebind(rig.control("Pause").id, Key::P, Key::O)).contains("rebindable"));
}

#[test]
fn a_second_key_a_chord_unbinding_and_resets_all_hold_and_are_saved() {
    let (mut rig, chord) = (rig(), "LeftCtrl+Space".parse::<Shortcut>().unwrap());
    let [forward, item, leap] = ["Forward", "Use item", "Leap"].map(|label| rig.control(label).id);
    rig.edit(ProfileEdit::add(forward, Key::Up)).edit(ProfileEdit::rebind(item, Key::E, chord));
    rig.edit(ProfileEdit::unbind(leap, Key::PadSouth)).edit(ProfileEdit::add(item, Key::RightStickUp));
    rig.run("tap Up; tick; tap W; tick; tap PadSouth; tap E; tick; tap Space; tick 2");
    rig.run("press LeftCtrl; tap Space; tick 2; axis RightStick 0 1; tick");
    assert_eq!(rig.values("Move"), [[0.0, 1.0, 0.0]; 2]);
    assert_eq!((rig.triggered("Jump"), rig.triggered("UseItem")), (vec![4], vec![6, 8]));

    let mut file = BindingsFile::default();
    file.players.insert("ann".into(), rig.edit(ProfileEdit::Toggle("Jump".into())).player.bindings().clone());
    assert_eq!(BindingsFile::from_toml(&file.to_toml()), Ok(file));
    rig.edit(ProfileEdit::ResetControl(leap));
    assert_eq!([keys(&rig, "Leap"), keys(&rig, "Forward")], ["Space PadSouth", "W Up"]);
    assert!(rig.edit(ProfileEdit::ResetAll).player.bindings().is_empty());
}

#[test]
fn a_conflict_is_reported_first_and_settled_as_the_player_says() {
    let leap = rig().control("Leap").id;
    let edit = ProfileEdit::rebind(leap, Key::Space, Key::E);
    assert_eq!(rig().player.conflicts(leap, Key::E.into())[0].label, "Use item");
    assert!(rig().refusal(edit.clone()).contains("`UseItem` is on E already"));
    for (choice, left) in
        [(OnConflict::Swap, "Space"), (OnConflict::Replace, ""), (OnConflict::KeepBoth, "E")]
    {
        let mut rig = rig();
        rig.edit(edit.clone().on_conflict(choice));
        assert_eq!([keys(&rig, "Leap"), keys(&rig, "Use item")], ["E PadSouth", left]);
    }
    let fixed = ProfileEdit::rebind(leap, Key::Space, Key::P).on_conflict(OnConflict::Swap);
    assert!(rig().refusal(fixed).contains("`Pause` cannot be changed"));

    let mut rig = rig();
    assert_eq!(rig.player.conflicts(leap, Key::LeftStickUp.into())[0].label, "Move");
    assert!(rig.player.conflicts(leap, Key::Enter.into()).is_empty());
    assert_eq!(rig.run("add menu").player.conflicts(leap, Key::Enter.into())[0].label, "Pick");
}

#[test]
fn a_prompt_follows_the_last_device_and_the_layout() {
    let (mut rig, mut german) = (rig(), KeyboardLayout::default());
    [(Key::Y, 'z'), (Key::Minus, 'ß'), (Key::E, 'у')]
        .into_iter()
        .for_each(|(key, sign)| german.learn(key, sign));
    let leap = rig.control("Leap").id;
    rig.edit(ProfileEdit::rebind(leap, Key::Space, Key::Y)).edit(ProfileEdit::add(leap, Key::Minus));
    let prompt = |rig: &Rig, action: &str| rig.player.prompt(action.into(), &german);
    assert_eq!(prompt(rig.run("axis LeftStick 0.2 0.1"), "Jump"), ["Z", "ß"]);
    assert_eq!(prompt(rig.run("axis LeftStick 1 0; axis Pointer 3 3"), "Jump"), ["PadSouth"]);
    assert_eq!(prompt(&rig, "UseItem"), ["E"]);
    assert_eq!(prompt(rig.run("axis MouseMotion 2 0"), "Jump"), ["Z", "ß"]);
}

#[test]
fn a_binding_follows_an_update_if_one_mapping_can_be_meant() {
    let updated = |label: &str, from: Key, update: &str| {
        let mut rig = rig();
        rig.edit(ProfileEdit::rebind(rig.control(label).id, from, Key::J)).redefine(&define(update));
        rig.run("add walking; tap J; tick");
        rig
    };
    let (moved, renamed) = (FILE.replace("'Space'", "'V'"), FILE.replace("main", "walking"));
    for update in [&moved, &renamed, &moved.replace("main", "walking")] {
        let rig = updated("Leap", Key::Space, update);
        assert_eq!((rig.triggered("Jump"), rig.player.profile_warnings()), (vec![1], vec![]));
    }
    assert_eq!(updated("Forward", Key::W, &renamed).values("Move"), [[0.0, 1.0, 0.0]]);

    let mut rig = updated("Forward", Key::W, &FILE.replace("'W'", "'I'"));
    assert_eq!(rig.triggered("Move"), NEVER);
    assert!(rig.player.profile_warnings()[0].message.contains("A in `main` or I in `main`"));
    rig.edit(ProfileEdit::rebind(rig.control("Forward").id, Key::I, Key::J));
    assert_eq!(rig.player.profile_warnings(), []);
}

#[test]
fn an_entry_that_cannot_be_used_costs_only_itself_and_is_written_back() {
    let entry = |action: &str, key: &str| {
        format!(
            "[[bindings]]\nplayer = 'p'\ncontext = 'c'\naction = '{action}'\ndefault = 'E'\nkey = {key}\n"
        )
    };
    let entries = [entry("A", "'Spcae'"), entry("B", "'J'"), entry("C", "unquoted"), entry("D", "nan")];
    let mut text = format!("version = 1\n{}", entries.concat());
    for _ in 0..2 {
        let (file, faults) = BindingsFile::salvage(&text).unwrap();
        assert_eq!((file.players["p"].iter().count(), faults.len()), (1, 3));
        text = file.to_toml();
        assert!(
            ["Spcae", "key = unquoted", "nan"].iter().all(|kept| text.matches(kept).count() == 1),
            "{text}"
        );
    }
}
