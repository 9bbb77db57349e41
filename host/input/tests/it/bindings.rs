use playset_input::{Bindings, BindingsFile, Definitions, Key};

use crate::rig::{Rig, define, play, use_on_e};

fn rebound(context: &str, action: &str, default: Key, key: Key) -> Bindings {
    let mut bindings = Bindings::default();
    bindings.set(context.into(), action.into(), default, key);
    bindings
}

#[test]
fn a_rebound_key_replaces_the_default_until_it_is_cleared() {
    let mut rig = play(&use_on_e(""), "tick");
    let mut bindings = rebound("main", "Use", Key::E, Key::F);
    rig.player.set_bindings(bindings.clone());
    assert_eq!(rig.player.keys("Use".into()), [Key::F]);
    rig.run("tap E; tick; tap F; tick 2");
    assert!(bindings.clear("main".into(), "Use".into(), Key::E));
    rig.player.set_bindings(bindings);
    assert_eq!(rig.run("tap F; tick; tap E; tick").triggered("Use"), [3, 6]);
}

#[test]
fn the_press_that_chose_a_key_does_not_trigger_its_action() {
    let mut rig = play(&use_on_e(""), "press F; tick");
    rig.player.set_bindings(rebound("main", "Use", Key::E, Key::F));
    assert_eq!(rig.run("tick; release F; tick; press F; tick").triggered("Use"), [4]);
}

#[test]
fn hiding_follows_the_rebound_key() {
    let menu = "input_actions.Accept = {}
        input_contexts.menu = { priority = 1, mappings = [{ action = 'Accept', key = 'Enter' }] }";
    let mut rig = play(&(use_on_e("") + menu), "add menu");
    rig.player.set_bindings(rebound("menu", "Accept", Key::Enter, Key::E));
    rig.run("press E; tick");
    assert_eq!((rig.triggered("Accept"), rig.triggered("Use")), (vec![1], vec![]));
}

#[test]
fn a_saved_binding_outlives_its_context_being_undefined() {
    let mut file = BindingsFile::default();
    file.players.insert("one".into(), rebound("main", "Use", Key::E, Key::Digit1));
    file.players.insert("\"two\"\n[x]\u{1b}".into(), rebound("other", "Use", Key::E, Key::PadSouth));
    let read = BindingsFile::from_toml(&format!("\u{feff}{}", file.to_toml())).unwrap();
    assert_eq!(read, file);

    let mut rig = Rig::new(&Definitions::default());
    rig.player.set_bindings(read.players["one"].clone());
    assert_eq!(
        rig.run("tap 1; tick").redefine(&define(&use_on_e(""))).run("tap 1; tick").triggered("Use"),
        [2]
    );
}

#[test]
fn a_newer_or_damaged_file_is_refused_with_what_to_do() {
    let entry = "version = 1\n[[bindings]]\nplayer = 'p'\ncontext = 'c'\naction = 'A'\ndefault = 'E'\n";
    for (text, expected) in [
        ("version = 2\nanything = 1", "upgrade"),
        ("bindings = []", "`version = 1`"),
        ("version = 1\n[[bindings", "line 2"),
        (entry, "`key` is missing"),
        (&entry.replace("'c'", &format!("'{}c'", "c.".repeat(500_000))), "at most 255 bytes"),
        (&entry.replace("'A'", "'A '"), "not a name"),
        (&format!("{entry}key = 'Spcae'"), "did you mean `Space`?"),
    ] {
        let fault = BindingsFile::from_toml(text).unwrap_err().to_string();
        assert!(fault.contains(expected), "{fault}");
    }
    assert_eq!(BindingsFile::from_toml(""), Ok(BindingsFile::default()));
}
