//! Archives that were zipped again, unzipped by hand, or dropped between the packs.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::signing::keygen;
use super::{Studio, folders, text};
use crate::archives::{Files, foreign, install, pack, tree};
use crate::game::Game;

const LITTER: [&str; 6] = [
    "__MACOSX/lamp/._feature.toml",
    "__MACOSX/lamp/._pack.json",
    ".DS_Store",
    "lamp/.DS_Store",
    "lamp/assets/Thumbs.db",
    "lamp/desktop.ini",
];

fn unzip(archive: &[u8]) -> Files {
    let (mut zip, mut files) = (ZipArchive::new(Cursor::new(archive)).unwrap(), Files::new());
    for place in 0..zip.len() {
        let mut entry = zip.by_index(place).unwrap();
        let path = String::from_utf8(entry.name_raw().to_vec()).unwrap();
        entry.read_to_end(files.entry(path).or_default()).unwrap();
    }
    files
}

/// A path that ends with a slash is a folder's entry.
fn zip(files: &Files, rename: impl Fn(&str) -> String, more: &[&str]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let more = more.iter().map(|path| ((*path).to_owned(), &[][..]));
    for (path, bytes) in more.chain(files.iter().map(|(path, bytes)| (rename(path), &bytes[..]))) {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A signed archive, whose author's folder had litter too.
fn lamp() -> Vec<u8> {
    let Studio { game, .. } = Studio::new();
    game.feature("lamp", "1.0.0", "");
    game.write("features/lamp-1.0.0/assets/light/glow.txt", "glow");
    game.write("features/lamp-1.0.0/assets/light/Thumbs.db", "");
    pack(&game, &["lamp", "--sign", &keygen(&game, "studio")[0]])
}

#[test]
fn an_archive_that_was_zipped_again_installs_as_the_clean_one_does() {
    let (archive, clean) = (lamp(), Game::new());
    install(&clean, &archive).ok();
    let files = unzip(&archive);
    assert!(files.keys().all(|path| !path.contains("Thumbs")));
    for again in [
        zip(&files, |path| format!("lamp/{path}"), &[&LITTER[..], &["lamp/", "lamp/assets/"]].concat()),
        zip(&files, |path| format!("Downloads/lamp (1)/{path}"), &[]),
        zip(&files, |path| format!("./{path}"), &["./"]),
        zip(&files, |path| format!("lamp/{path}").replace('/', "\\"), &["lamp\\assets\\"]),
    ] {
        let player = Game::new();
        install(&player, &again).ok();
        assert!(tree(&player.root) == tree(&clean.root));
    }

    let player = Game::new();
    files.iter().for_each(|(path, bytes)| player.write(&format!("../unzipped/{path}"), bytes));
    player.command(&["install", &text(player.root.with_file_name("unzipped"))]).ok();
    assert!(tree(&player.root) == tree(&clean.root));
    player.write("features/lamp-1.0.0/assets/Thumbs.db", "");
    player.write("features/lamp-1.0.0/.DS_Store", "");
    player.command(&["uninstall", "lamp"]).ok();
}

#[test]
fn a_zip_that_is_something_else_says_what() {
    let (archive, player) = (lamp(), Game::new());
    let (files, same) = (unzip(&archive), |path: &str| path.to_owned());
    let nested = Files::from([("lamp-1.0.0.zip".to_owned(), archive)]);
    install(&player, &zip(&nested, same, &[])).refused(&["another zip file", "unzip it"]);
    install(&player, &zip(&Files::new(), same, &["lamp/feature.toml"]))
        .refused(&["pack's folder", "features/"]);
    install(&player, &zip(&files, |path| format!("a/{path}"), &["b/pack.json"])).refused(&["several packs"]);
    install(&player, &zip(&files, |path| format!("a/{path}"), &["setup.exe"]))
        .refused(&["setup.exe", "not on its list"]);
    assert!(folders(&player).is_empty());
}

#[test]
fn what_was_put_in_features_by_hand_works_or_says_what_to_do() {
    let put = |files: &Files, folder: &str| {
        let player = Game::new();
        files.iter().for_each(|(path, bytes)| player.write(&format!("features/{folder}{path}"), bytes));
        player.write("features/__MACOSX/lamp/._feature.toml", "");
        player
    };
    let told = |player: Game, words: [&str; 2]| {
        let warnings = player.run("tick").ok().messages("warning").join("\n");
        assert!(words.iter().all(|word| warnings.contains(word)), "{warnings}");
        player
    };
    let (archive, studio) = (lamp(), Game::new());
    let files = unzip(&archive);
    assert!(put(&files, "lamp/").run("enable lamp").ok().messages("warning").is_empty());
    told(put(&files, "lamp/lamp/"), ["features/lamp has no feature.toml", "move features/lamp/lamp up"]);
    told(put(&files, ""), ["not in a folder of its own", "playset install"]);
    let dropped = put(&Files::from([("lamp-1.0.0.zip".to_owned(), archive)]), "");
    let dropped = told(dropped, ["features/lamp-1.0.0.zip is an archive", "playset install"]);
    dropped.run("enable lamp").refused(&["lamp-1.0.0.zip is an archive"]);
    dropped.command(&["check"]).ok();

    studio.feature("alpha", "1.0.0", "library = 'alpha'");
    let files = unzip(&pack(&studio, &["alpha", "--library", &foreign("alpha.dll")]));
    told(put(&files, "alpha/"), ["unzipped by hand", "playset install"]);
    told(put(&files, "alpha/alpha/"), ["has no feature.toml", "playset install"]);
}
