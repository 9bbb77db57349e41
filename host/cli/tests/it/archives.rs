//! `playset pack`, `install` and `uninstall`

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use playset::testing::TestWorld;
use playset::{Change, Host};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::game::{Game, JETPACK, Printed, repository};

pub type Files = BTreeMap<String, Vec<u8>>;

/// All that is under a folder. An empty folder is listed with a `/` at its end.
pub fn tree(folder: &Path) -> Files {
    let mut files = Files::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = tree(&entry.path());
            files.extend(inner.is_empty().then(|| (format!("{name}/"), Vec::new())));
            files.extend(inner.into_iter().map(|(path, bytes)| (format!("{name}/{path}"), bytes)));
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

/// The path of a library of `alpha 1.0.0` for another platform.
pub fn foreign(file: &str) -> String {
    repository().join("tests/fixtures/loader/foreign").join(file).to_str().unwrap().to_owned()
}

#[track_caller]
pub fn pack(game: &Game, arguments: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("pack.zip");
    game.command(&[&["pack", "--out", out.to_str().unwrap()], arguments].concat()).ok();
    fs::read(out).unwrap()
}

pub fn install(game: &Game, archive: &[u8]) -> Printed {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pack.zip");
    fs::write(&file, archive).unwrap();
    game.command(&["install", file.to_str().unwrap()])
}

fn rezip(archive: &[u8], edit: impl FnOnce(&mut Value, &mut Files)) -> Vec<u8> {
    let (mut zip, mut files) = (ZipArchive::new(Cursor::new(archive)).unwrap(), Files::new());
    for place in 0..zip.len() {
        let mut entry = zip.by_index(place).unwrap();
        let path = String::from_utf8(entry.name_raw().to_vec()).unwrap();
        entry.read_to_end(files.entry(path).or_default()).unwrap();
    }
    let mut index = serde_json::from_slice(&files.remove("pack.json").unwrap()).unwrap();
    edit(&mut index, &mut files);
    files.insert("pack.json".into(), index.to_string().into());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The archive with other files, and a true list of them.
pub fn repack(archive: &[u8], edit: impl FnOnce(&mut Files)) -> Vec<u8> {
    rezip(archive, |index, files| {
        edit(files);
        for (path, bytes) in files {
            index["files"][path] = json!({ "size": bytes.len(), "blake3": blake3::hash(bytes).to_string() });
        }
    })
}

/// An archive of the jetpack, with an asset of 1 MiB that is written after a small one.
fn jetpack(version: &str) -> Vec<u8> {
    let studio = Game::new();
    studio.feature("jetpack", version, JETPACK);
    studio.write(&format!("features/jetpack-{version}/assets/hiss.txt"), "hiss");
    studio.write(&format!("features/jetpack-{version}/assets/sounds/roar.raw"), vec![7; 1 << 20]);
    pack(&studio, &["jetpack"])
}

#[test]
fn the_same_files_give_the_same_archive() {
    let files = [("assets/a.txt", "a"), ("assets/z/é.txt", "z"), ("LICENSE", "free")];
    let (one, other) = (Game::with_jetpack(), Game::new());
    files.iter().for_each(|(path, text)| one.write(&format!("features/jetpack-1.0.0/{path}"), text));
    for (path, text) in files.iter().rev().chain(&[("assets/.DS_Store", ""), ("notes.txt", "private")]) {
        let path = format!("features/elsewhere/{path}");
        other.write(&path, text);
        let file = File::options().write(true).open(other.root.join(path)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    let manifest = one.read("features/jetpack-1.0.0/feature.toml");
    other.write("features/elsewhere/feature.toml", manifest.replace('\n', "\r\n"));
    assert!(pack(&one, &["jetpack"]) == pack(&other, &["jetpack"]));
    other.write("features/elsewhere/assets/a.txt", "b");
    assert!(pack(&one, &["jetpack"]) != pack(&other, &["jetpack"]));
}

#[test]
fn a_faulty_pack_is_not_packed_and_no_other_file_is_overwritten() {
    let studio = Game::with_jetpack();
    studio.feature("faulty", "1.0.0", "abilities.a.cooldwn = 1");
    studio.write("notes.txt", "mine");
    let before = tree(&studio.root);
    let pack = |name, out| studio.command(&["pack", name, "--out", studio.root.join(out).to_str().unwrap()]);
    pack("faulty", "out.zip").refused(&["cooldwn"]);
    pack("jetpak", "out.zip").refused(&["jetpack"]);
    pack("jetpack@2.0.0", "out.zip").refused(&["1.0.0"]);
    pack("jetpack", "notes.txt").refused(&["not a pack's archive"]);
    assert!(tree(&studio.root) == before);
    pack("jetpack", "out.zip").ok();
    pack("jetpack", "out.zip").ok();
}

#[test]
fn archives_for_other_platforms_merge_but_do_not_install_here() {
    let studio = Game::new();
    studio.feature("alpha", "1.0.0", "library = 'alpha'");
    let [dll, dylib] = ["alpha.dll", "libalpha.dylib"].map(foreign);
    studio.write("windows.zip", pack(&studio, &["alpha", "--library", &dll]));
    let windows = studio.root.join("windows.zip");
    let merge = ["alpha", "--library", &dylib, "--merge", windows.to_str().unwrap()];
    let both = pack(&studio, &merge);
    assert!(both == pack(&studio, &["alpha", "--library", &dll, "--library", &dylib]));
    if cfg!(target_os = "linux") {
        let player = Game::new();
        install(&player, &both).refused(&["macos-", "windows-x86_64", "this platform is linux"]);
        assert!(tree(&player.root.join("features")).is_empty());
    }
    studio.write("features/alpha-1.0.0/assets/new.txt", "");
    studio.command(&[&["pack"], &merge[..]].concat()).refused(&["assets/new.txt differs"]);
}

#[test]
fn a_refused_archive_leaves_nothing_behind() {
    let (good, player) = (jetpack("1.0.0"), Game::new());
    let with = |path: &str| repack(&good, |files| _ = files.insert(path.into(), b"text".into()));
    let stating =
        |size: u64| rezip(&good, |index, _| index["files"]["assets/sounds/roar.raw"]["size"] = size.into());
    let many = (0..20_001).map(|number| (format!("assets/{number}"), json!({ "size": 0, "blake3": "" })));
    let above = player.root.parent().unwrap();
    let before = tree(above);
    for (archive, words) in [
        (Vec::new(), "not a zip file"),
        (good[..good.len() / 2].to_vec(), "cut short"),
        (
            rezip(&good, |_, files| files.get_mut("assets/hiss.txt").unwrap()[0] ^= 1),
            "does not match its hash",
        ),
        (rezip(&good, |index, _| index["format"] = 2.into()), "upgrade Playset"),
        (with("../../../outside"), "leaves the pack's folder"),
        (with(above.join("outside").to_str().unwrap()), "the path"),
        (with("Cargo.toml"), "no part of a pack"),
        (with("feature.toml"), "feature.toml"),
        (stating(100), "past its stated size"),
        (stating(2 << 30), "over 1024 MiB"),
        (rezip(&good, |index, _| index["files"] = Value::from_iter(many)), "over 20000 files"),
    ] {
        install(&player, &archive).refused(&["pack.zip", words]);
        assert!(tree(above) == before, "{words}");
    }
    player.command(&["install", "missing.zip"]).refused(&["missing.zip"]);
    player.command(&["install", above.to_str().unwrap()]).refused(&["not a file"]);
}

#[test]
fn versions_install_side_by_side_and_a_running_game_moves_between_them() {
    let (player, first) = (Game::new(), jetpack("1.0.0"));
    install(&player, &first).ok();
    assert_eq!(player.read("features/jetpack-1.0.0/assets/hiss.txt"), "hiss");
    assert_eq!(install(&player, &first).ok().all("install")[0]["new"], false);
    let changed = repack(&first, |files| files.get_mut("assets/hiss.txt").unwrap().push(b'!'));
    install(&player, &changed).refused(&["a different jetpack 1.0.0", "uninstall"]);

    let mut running = player.live(&["run", "main", "--script", "-"]);
    assert_eq!(running.send("enable jetpack").ok().features(), ["jetpack 1.0.0"]);
    install(&player, &jetpack("1.1.0")).ok();
    assert_eq!(running.send("reload jetpack").ok().features(), ["jetpack 1.1.0"]);
    player.command(&["uninstall", "jetpack"]).refused(&["1.0.0, 1.1.0"]);
    player.command(&["uninstall", "jetpack@1.1.0"]).ok();
    assert_eq!(running.send("reload jetpack").ok().features(), ["jetpack 1.0.0"]);
}

#[test]
fn uninstall_deletes_nobodys_work_and_says_who_is_left_wanting() {
    let player = Game::new();
    player.feature("own", "1.0.0", "dependencies.jetpack = '1'");
    player.experience("main", &["jetpack"]);
    let before = tree(&player.root);
    install(&player, &jetpack("1.0.0")).ok();
    player.command(&["uninstall", "own"]).refused(&["did not make"]);
    player.command(&["uninstall", "nothing"]).refused(&["not installed"]);
    player.write("features/jetpack-1.0.0/assets/hiss.txt", "my own hiss");
    player.command(&["uninstall", "jetpack"]).refused(&["hiss.txt", "--force"]);
    let removed = player.command(&["uninstall", "jetpack", "--force"]).ok();
    let warnings = removed.messages("warning").join("\n");
    assert!(
        warnings.contains("own 1.0.0 still needs") && warnings.contains("`main` still needs"),
        "{warnings}"
    );
    assert!(tree(&player.root) == before);
}

#[test]
fn a_missing_dependency_is_a_warning() {
    let studio = Game::with_jetpack();
    studio.feature("tank", "1.0.0", "dependencies.jetpack = '1'");
    let warned = install(&Game::new(), &pack(&studio, &["tank"])).ok();
    assert!(warned.messages("warning")[0].contains("needs jetpack"));
}

#[test]
fn installs_at_the_same_time_all_succeed() {
    let (player, archives) = (Game::new(), ["1.0.0", "1.1.0"].map(jetpack));
    std::thread::scope(|scope| {
        for archive in archives.iter().cycle().take(6) {
            scope.spawn(|| install(&player, archive).ok());
        }
    });
    assert_eq!(fs::read_dir(player.root.join("features")).unwrap().count(), 2);
}

#[cfg(unix)]
mod interrupted {
    use std::process::{Command, Output};

    use super::*;

    /// Runs a shell script in a game with the jetpack's archive. In it, `$0` is the program.
    fn in_shell(game: &Game, mut shell: Command, script: &str) -> Output {
        game.write("pack.zip", jetpack("1.0.0"));
        shell.args(["-c", script, env!("CARGO_BIN_EXE_playset")]).current_dir(&game.root).output().unwrap()
    }

    /// The limit on a file's size makes the system kill it in the middle of the second asset.
    #[test]
    fn a_killed_install_is_never_seen_and_the_next_one_clears_it_away() {
        let player = Game::new();
        let killed =
            in_shell(&player, Command::new("sh"), "ulimit -c 0; ulimit -f 200; exec \"$0\" install pack.zip");
        assert_eq!(killed.status.code(), None, "{killed:?}");
        assert!(tree(&player.root.join("features")).keys().any(|path| path.ends_with("hiss.txt")));
        assert!(player.command(&["check"]).ok().messages("warning").is_empty());
        player.run("enable jetpack").refused(&["not installed"]);

        install(&player, &jetpack("1.0.0")).ok();
        assert_eq!(fs::read_dir(player.root.join("features")).unwrap().count(), 1);
        player.run("enable jetpack").ok();
    }

    #[test]
    fn a_failed_write_leaves_nothing_behind() {
        let player = Game::new();
        let script = "trap '' XFSZ; ulimit -f 200; exec \"$0\" install pack.zip --json";
        Printed::of(in_shell(&player, Command::new("sh"), script)).refused(&["cannot write", "roar.raw"]);
        assert!(tree(&player.root.join("features")).is_empty());
    }

    /// The disk is a small file system in memory, which only the child sees.
    #[test]
    fn a_full_disk_leaves_nothing_behind() {
        let (player, mount) = (Game::new(), "mount -t tmpfs -o size=256k none features");
        let private = || {
            let mut unshare = Command::new("unshare");
            unshare.args(["--map-root-user", "--mount", "sh"]).current_dir(&player.root);
            unshare
        };
        if !private().args(["-c", mount]).output().is_ok_and(|output| output.status.success()) {
            // Not `eprintln!`, which the harness would hide.
            return writeln!(std::io::stderr(), "note: no full disk was tried, as `unshare` is not allowed")
                .unwrap();
        }
        let script =
            format!("{mount}; \"$0\" install pack.zip --json; status=$?; ls -A features >left; exit $status");
        Printed::of(in_shell(&player, private(), &script)).refused(&["roar.raw", "make room on the disk"]);
        assert_eq!(player.read("left"), "");
    }
}

#[test]
fn a_game_approves_or_refuses_each_library() {
    let game = Game::sample();
    let allowed = Arc::new(Mutex::new(std::collections::BTreeSet::new()));
    let allow = |name: &str| {
        let library = game.root.join("features").join(name).join(format!(
            "{}{name}{}",
            std::env::consts::DLL_PREFIX,
            std::env::consts::DLL_SUFFIX
        ));
        allowed.lock().unwrap().insert(blake3::hash(&fs::read(library).unwrap()).to_string());
    };
    let list = allowed.clone();
    let mut play = TestWorld::new(Host::builder().root(&game.root).approve(move |library| {
        let is_allowed = list.lock().unwrap().contains(library.hash.to_hex().as_str());
        if is_allowed { Ok(()) } else { Err(format!("{} is not on the list", library.name)) }
    }));

    allow("movement");
    let refusal = play.world().apply(Change::enable("dash")).unwrap_err().to_string();
    assert!(refusal.contains("dash is not on the list") && !refusal.contains("movement is not"), "{refusal}");
    assert!(!play.world().is_active("movement"));
    allow("dash");
    assert!(play.world().apply(Change::enable("dash")).is_ok());
    assert!(play.world().is_active("dash"));
}
