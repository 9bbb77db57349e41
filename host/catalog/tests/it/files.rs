//! Files as people save them, and as people get them wrong.

use std::sync::Arc;

use playset_catalog::{
    Catalog, Origin, Pack, PackKind, decode_stream, decode_text, read_text, write_atomically,
};

use crate::game::{Game, refused, says};

#[test]
fn windows_encodings_and_line_ends_read_the_same() {
    let text = "name = 'dash'\nversion = '1.0.0'\ndescription = 'Élan 冲刺'\n";
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    let game = Game::new();
    for bytes in [
        crlf.clone().into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        game.write("features/My Dash (é)/feature.toml", bytes).wants(&["dash"]);
        assert_eq!(game.plan().unwrap().features[0].pack.text(), text);
    }
}

#[test]
fn a_pipe_reads_as_a_file_does() {
    let marked = "\u{feff}say é\n";
    for bytes in [
        marked.as_bytes()[3..].to_vec(),
        marked.as_bytes().to_vec(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(std::io::read_to_string(decode_stream(&bytes[..])).unwrap(), "say é\n");
    }
}

#[test]
fn other_encodings_are_refused_by_name() {
    for (bytes, word) in
        [(&b"a\n\xe9"[..], "line 2"), (b"a\0b\0", "byte-order mark"), (b"\xff\xfea", "cut short")]
    {
        says(&[decode_text(bytes).unwrap_err()], &[word, "UTF-8"]);
    }
}

#[test]
fn every_fault_in_the_outline_is_located_with_a_suggestion() {
    let game = Game::new();
    game.pack(
        "dash",
        "Side = 'both'\n[dependancies]\ncore = '1'\n[uses]\nscene = 1\nhud.optinal = true\n[[actions]]",
    );
    let found = game.check();
    says(&found, &["feature.toml:4", "dependancies", "dependencies"]);
    says(&found, &["feature.toml:3:1", "`side`", "Letter case"]);
    says(&found, &["feature.toml:7", "write \"1\""]);
    says(&found, &["feature.toml:8", "`optional`"]);
    says(&found, &["feature.toml:9", "`type` is missing"]);
    assert_eq!(found.len(), 5);
}

#[test]
fn check_reports_every_broken_file_used_or_not() {
    let game = Game::new();
    game.pack(
        "one",
        "[input_actions.Jump]\n[input_contexts.keys]\nmappings = [{ action = 'Jump', key = 'Spcae' }]",
    );
    game.pack("two", "[abilities.roll]\ncooldown = -1").pack("three", "[abilities.roll]\nduration = nan");
    game.pack("four", "[[actions]]\ntype = 'add_abilites'\ntarget = 'Pawn'");
    game.pack("five", "dependencies.gone = '1'\neffects.burn.perod = 1");
    game.write("experiences/sets/spare.toml", "features = ['on']").mode("action_sets = ['spar']");
    let found = game.check();
    says(&found, &["Spcae", "Space"]);
    says(&found, &["two-1.0.0/feature.toml:4"]);
    says(&found, &["three-1.0.0/feature.toml:4", "finite"]);
    says(&found, &["add_abilites", "add_abilities"]);
    says(&found, &["`gone` is not installed"]);
    says(&found, &["perod", "period"]);
    says(&found, &["sets/spare.toml:1", "`one`"]);
    says(&found, &["main.toml:1", "`spare`"]);
    assert_eq!(found.len(), 8, "{found}");
}

#[test]
fn huge_and_deep_files_are_refused() {
    let game = Game::new();
    game.wants(&["dash"]).pack("dash", &format!("[settings]\nx = {}", "[".repeat(100_000)));
    refused(game.plan(), &["feature.toml:4", "64 deep"]);
    assert!(game.check().to_string().len() < 1000);
    let path = game.root().join("features/dash-1.0.0/feature.toml");
    std::fs::File::create(path).unwrap().set_len(200_000_000).unwrap();
    refused(game.plan(), &["feature.toml", "16 MiB"]);

    let nested = |depth| format!("x = {}1.5{}", "[".repeat(depth), "]".repeat(depth));
    assert!(Origin::parse("a", &nested(64)).is_ok());
    refused(Origin::parse("a", &nested(65)), &["64 deep"]);
    let dotted = format!("{}a = {{ ", "a.".repeat(70));
    refused(Origin::parse("a", &format!("{}{}", dotted.repeat(70), "}".repeat(70))), &["64 deep"]);
}

#[test]
fn a_library_name_cannot_leave_its_folder() {
    let game = Game::new();
    game.pack("dash", "library = '../../elsewhere'").wants(&["dash"]);
    refused(game.plan(), &["feature.toml:3", "library"]);
}

#[test]
fn typing_slips_are_named() {
    for (line, word) in [
        ("description = “Fast”", "curly quotes"),
        ("settings.speed = 1,5", "decimal comma"),
        ("settings = { speed = 1,5 }", "decimal comma"),
        ("description\u{a0}= 'a'", "non-breaking space"),
        ("exclusive = ['a\u{a0}']", "non-breaking space"),
        ("settings.on = True", "write `true`"),
        ("side = 'Server'", "Letter case"),
        ("settings.far = -inf", "finite"),
        ("settings.far = 1e999", "finite"),
        ("settings.far = 99999999999999999999", "too large"),
        ("name = 'again'", "once"),
        ("[actions]", "[[actions]]"),
        ("format = 2\nnew_key = 1", "upgrade"),
    ] {
        refused(Pack::parse("f", &format!("name = 'a'\nversion = '1.0.0'\n{line}")), &["f:3", word]);
    }
}

#[test]
fn control_characters_from_a_file_stay_text() {
    let errors = Pack::parse("f", "name = \"a\\u001b[2J\"\nversion = '1.0.0'").unwrap_err();
    assert!(errors.to_string().contains("a\\u{1b}[2J") && !errors.colored().contains("\x1b[2J"));
    assert!(!Pack::parse("f\x1b", "\x1b[2J").unwrap_err().to_string().contains('\x1b'));
}

#[test]
fn a_misplaced_manifest_is_pointed_out_and_other_folders_are_passed_over() {
    let game = Game::new();
    game.write("features/a/feature.toml.txt", "").write("features/b/b/feature.toml", "");
    game.write("features/.git/feature.toml", "?")
        .write("features/api/Cargo.toml", "")
        .write("features/x.md", "");
    let catalog = Catalog::scan(game.root());
    says(catalog.warnings(), &["rename feature.toml.txt"]);
    says(catalog.warnings(), &["move features/b/b up"]);
    assert_eq!(catalog.warnings().len(), 2);
}

#[test]
fn a_rescan_keeps_what_is_unchanged_and_finds_what_is_new() {
    let game = Game::new();
    game.pack("same", "").pack("edited", "").pack("dash", "library = 'dash'");
    game.write("experiences/sets/ui.toml", "").mode("action_sets = ['ui']");
    let first = Catalog::scan(game.root());
    let pack = |catalog: &Catalog, name: &str| catalog.versions(name.into())[0].clone();
    assert!(matches!(pack(&first, "dash").kind, PackKind::Built { .. }));
    assert!(Arc::ptr_eq(&first.experience("main").unwrap(), &first.rescan().experience("main").unwrap()));

    game.pack("edited", "description = 'new'").pack("new", "").write("features/dash-1.0.0/Cargo.toml", "");
    game.write("experiences/sets/ui.toml", "title = 'UI'");
    let second = first.rescan();
    assert!(Arc::ptr_eq(&pack(&first, "same"), &pack(&second, "same")));
    assert_eq!(
        (pack(&second, "edited").description.as_str(), &pack(&second, "new").kind),
        ("new", &PackKind::Data)
    );
    assert!(matches!(pack(&second, "dash").kind, PackKind::Source { .. }));
    assert_eq!(second.experience("main").unwrap().sets[0].title, "UI");
}

#[test]
fn a_linked_pack_replaces_its_folder_twin_but_takes_its_folder() {
    let game = Game::new();
    game.pack("dash", "library = 'dash'");
    let linked = Pack::parse("dash", "name = 'dash'\nversion = '1.0.0'\nlibrary = 'dash'").unwrap();
    let first = Catalog::scan(game.root()).with_pack(linked);
    let second = first.rescan();
    let [pack] = second.versions("dash".into()) else { panic!("expected one pack") };
    assert_eq!(
        (&pack.kind, &pack.folder),
        (&PackKind::Linked, &Some(game.root().join("features/dash-1.0.0")))
    );
    assert!(Arc::ptr_eq(pack, &first.versions("dash".into())[0]));
}

#[test]
fn an_experience_is_found_by_name_or_by_path() {
    let game = Game::new();
    game.write("drafts/new.toml", "pawn = 'Pawn.Hero'");
    let catalog = Catalog::scan(game.root());
    assert_eq!(
        catalog.experience(game.root().join("drafts/new.toml")).unwrap().origin.file(),
        "drafts/new.toml"
    );
    assert_eq!(catalog.experience("drafts/new.toml").unwrap().name, "new");
    refused(catalog.experience("mian"), &["`mian`", "`main`"]);
}

#[test]
fn text_is_found_at_its_first_place_in_the_file() {
    let file = Origin::parse("f", "z = 1\ny = ['a',\n'b']\nb = 2").unwrap();
    assert_eq!(["b", "y", "none"].map(|text| file.find_text(text).line()), [3, 2, 1]);
}

#[test]
fn an_atomic_write_replaces_the_file_and_leaves_nothing_else() {
    let game = Game::new();
    let path = game.root().join("saves/keys.toml");
    write_atomically(&path, "old").unwrap();
    write_atomically(&path, "new").unwrap();
    assert_eq!(read_text(&path).unwrap(), "new");
    assert_eq!(std::fs::read_dir(game.root().join("saves")).unwrap().count(), 1);
    says(&[write_atomically(path.join("under"), "").unwrap_err()], &["cannot write"]);
    says(&[read_text(game.root()).unwrap_err()], &["it is a folder"]);
}

#[test]
fn a_line_end_in_a_file_cannot_forge_a_diagnostic() {
    let game = Game::new();
    game.pack("a", r#""x\nerror: forged" = 1"#).pack("b", r#"abilities.a.start = "x\nerror: forged""#);
    game.mode(r#"action_sets = ["x\nerror: forged"]"#);
    let text = game.check().to_string();
    assert_eq!(text.lines().filter(|line| line.trim_start().starts_with("error:")).count(), 3, "{text}");
}

#[test]
fn dotted_keys_cannot_make_tables_without_end() {
    let parse = |lines: usize, line: &dyn Fn(usize) -> String| {
        Origin::parse("big.toml", &String::from_iter((0..lines).map(line)))
    };
    let deep = ".a".repeat(59);
    refused(parse(7900, &|at| format!("k{at}{deep} = 1\n")), &["big.toml:1695", "100,000 tables"]);
    refused(parse(7900, &|at| format!("[k{at}{deep}]\n")), &["100,000 tables"]);
    refused(parse(7000, &|at| format!("k{at} = [1.5, {{ a{deep} = 1 }}]\n")), &["100,000 tables"]);
    assert!(parse(2000, &|at| format!("a{deep}.k{at} = 1.5\n")).is_ok());
}

#[test]
fn a_fault_in_a_manifest_says_whose_it_is() {
    let game = Game::new();
    game.pack("one", "typo = 1").pack("two", "abilities.roll.cooldown = -1").mode("typo = 1");
    let features = Vec::from_iter(game.check().iter().map(|fault| Some(fault.feature?.as_str())));
    assert_eq!(features, [Some("one"), None, Some("two")]);
}
