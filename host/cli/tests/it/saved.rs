//! Files as people save them. Each reads like the clean one, or gets an error that names the cause.

use std::fs::File;

use crate::game::{Game, JETPACK, Printed};

const SCRIPT: &str =
    "# Élan 冲刺\nspawn \"Ωmega 一\" Prop 1.5 2\npress j\ntick 2\nexpect input action=Fly\nstate\n";

fn encodings(text: &str) -> [Vec<u8>; 6] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        text.replace('\n', " \t\n\n").into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

fn piped(game: &Game, script: &[u8]) -> Printed {
    game.write("piped.txt", script);
    let mut command = game.playset(&["run", "--json", "--script", "-"]);
    Printed::of(command.stdin(File::open(game.root.join("piped.txt")).unwrap()).output().unwrap())
}

#[test]
fn every_kind_of_file_reads_the_same_in_every_encoding_and_with_any_line_ends() {
    let manifest =
        format!("name = 'jetpack'\nversion = '1.0.0'\ndescription = 'Реактивный ранец'\n{JETPACK}");
    let binding = "player = 'player'\ncontext = 'jet'\naction = 'Fly'\ndefault = 'space'\nkey = 'J'\n";
    let files = [
        ("features/Jet Pack (ранец)/feature.toml", manifest.as_str()),
        ("experiences/main.TOML", "title = '探索'\npawn = 'Pawn.Hero'\nfeatures = ['jetpack', 'spare']\n"),
        ("overrides.toml", "# Not this one.\nblocks = ['spare']\n"),
        ("bindings.toml", &format!("version = 1\n[[bindings]]\n{binding}")),
        ("my script.txt", SCRIPT),
    ];
    let game = Game::new();
    std::fs::remove_file(game.root.join("experiences/main.toml")).unwrap();
    game.feature("spare", "1.0.0", "");
    let play =
        || game.command(&["run", "main", "--script", game.root.join("my script.txt").to_str().unwrap()]).ok();
    files.iter().for_each(|(path, text)| game.write(path, text));
    let clean = play();
    assert_eq!(clean.features(), ["jetpack 1.0.0"]);
    for variant in 0..encodings("").len() {
        files.iter().for_each(|(path, text)| game.write(path, &encodings(text)[variant]));
        assert_eq!(play().all("state"), clean.all("state"), "variant {variant}");
        assert_eq!(piped(&game, &encodings(SCRIPT)[variant]).ok().all("state"), clean.all("state"));
    }
}

#[test]
fn a_slip_in_a_script_is_named_and_the_script_goes_on() {
    let game = Game::with_jetpack();
    for (line, cause) in [
        ("spawn “red” Prop".as_bytes(), "curly quotes"),
        ("disable jetpack –cascade".as_bytes(), "long dash"),
        ("spawn red Prop −1 0".as_bytes(), "long dash"),
        ("spawn red\u{200b} Prop".as_bytes(), "invisible"),
        (b"spawn red Prop 1,5 0", "not a comma"),
        (b"spawn caf\xe9 Prop", "UTF-8"),
        (b"t\0i\0c\0k\0", "UTF-8"),
        (b"Tick", "`tick`"),
    ] {
        let printed = piped(&game, &[b"tick\n", line, b"\nstate"].concat()).refused(&["<stdin>:2", cause]);
        assert_eq!(printed.all("state")[0]["actors"].as_object().unwrap().len(), 2);
    }
    game.run("spawn \"“red”\" Prop; spawn it’s\u{a0}Prop # “fine” — here").ok();
}

#[test]
fn a_slip_in_any_other_file_is_named_with_its_line() {
    for (file, text, cause) in [
        ("experiences/main.toml", "\npawn = “Pawn.Hero”", "curly quotes"),
        ("experiences/main.toml", "\neffects.slow.duration = 1,5", "decimal comma"),
        ("experiences/main.toml", "\nFeatures = []", "Letter case"),
        ("overrides.toml", "\nblocks = [‘jetpack’]", "curly quotes"),
        ("overrides.toml", "\n[Pins]", "Letter case"),
        ("bindings.toml", "version = 1\nbindings = [{ key = “J” }]", "curly quotes"),
        ("bindings.toml", "version = 1\n[[Bindings]]", "Letter case"),
    ] {
        let game = Game::with_jetpack();
        game.write(file, text);
        game.run("rebind Fly J").refused(&[&format!("{file}:2"), cause]);
        assert_eq!(game.read(file), text);
    }
}
