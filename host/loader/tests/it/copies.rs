//! The private copies: who can write them, and that none stays behind.
#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use playset_loader::{Loader, Options};

use crate::fixture::{Game, ask, assert_has, build, constructor, pack, wait_until};
use crate::probe::{argument, probing, this_binary};

fn mapped_by_any_process(folder: &Path) -> bool {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes
        .flat_map(|process| fs::read_to_string(process.path().join("maps")))
        .any(|maps| maps.contains(folder.to_str().unwrap()))
}

#[test]
#[ignore = "the child process of another test"]
fn game_that_hangs_while_loading() {
    if let Some(file) = argument() {
        let loader = Loader::new(probing()).probe_timeout(Duration::from_secs(120));
        loader.load(file, pack("constructor")).unwrap_err();
    }
}

#[test]
fn no_copy_remains_once_a_library_is_open() {
    let game = Game::new();
    let alpha = game.load("alpha", &build("alpha")).unwrap();
    assert_eq!((game.leftovers().len(), ask(&alpha).code), (0, 1));
}

#[test]
fn a_copy_is_private_while_its_process_lives_and_swept_after_that_is_killed() {
    let game = Game::new();
    let hanging = game.file.with_file_name("hanging.so");
    fs::write(&hanging, constructor("sleep")).unwrap();
    let other = this_binary("copies::game_that_hangs_while_loading");
    let mut command = Command::new(other.program);
    command.args(other.args).arg(hanging).env("TMPDIR", &game.copies).stdout(Stdio::null());
    let mut other = command.spawn().unwrap();
    let copies = dunce::canonicalize(&game.copies).unwrap();
    wait_until(|| mapped_by_any_process(&copies));
    let [folder] = &game.leftovers()[..] else { panic!("expected one folder") };
    let mode = fs::metadata(folder).unwrap().permissions().mode() & 0o777;

    game.load("alpha", &build("alpha")).unwrap();
    let spared = folder.exists();
    other.kill().unwrap();
    other.wait().unwrap();
    assert_eq!((mode, spared, folder.exists()), (0o700, true, true));

    wait_until(|| !mapped_by_any_process(&dunce::canonicalize(folder).unwrap()));
    fs::write(&game.file, build("beta")).unwrap();
    Loader::default().copy_under([&game.copies]).load(&game.file, pack("beta")).unwrap();
    assert_eq!(game.leftovers().len(), 0);
}

#[test]
fn a_sweep_takes_only_private_folders_of_its_own_naming() {
    let game = Game::new();
    for (name, mode) in [("saves", 0o700), ("playset-library-shared", 0o777), ("playset-library-dead", 0o700)]
    {
        fs::create_dir(game.copies.join(name)).unwrap();
        fs::write(game.copies.join(name).join("file"), "").unwrap();
        fs::set_permissions(game.copies.join(name), Permissions::from_mode(mode)).unwrap();
    }
    symlink(game.copies.join("saves"), game.copies.join("playset-library-link")).unwrap();
    game.load("alpha", &build("alpha")).unwrap();
    let mut left = game.leftovers();
    left.sort();
    assert_eq!(
        left,
        ["playset-library-link", "playset-library-shared", "saves"].map(|name| game.copies.join(name))
    );
    assert!(left.iter().all(|folder| fs::read_dir(folder).unwrap().count() == 1));
}

#[test]
fn a_folder_that_will_not_do_is_explained_or_passed_over() {
    let mut game = Game::new();
    let (missing, bytes) = (game.file.with_file_name("missing"), build("alpha"));

    game.loader = Loader::new(Options::default()).copy_under([&missing]);
    assert_has(&game.refusal("alpha", &bytes), "missing`: No such file");

    game.loader = Loader::new(Options::default()).copy_under([&missing, &game.copies]);
    assert_eq!(ask(&game.load("alpha", &bytes).unwrap()).code, 1);
}

/// Kubernetes makes an `emptyDir` so.
#[test]
fn in_a_folder_where_anybody_may_rename_a_copy_is_reached_through_its_handle() {
    let mut game = Game::new();
    fs::set_permissions(&game.copies, Permissions::from_mode(0o777)).unwrap();
    game.loader = Loader::new(probing()).copy_under([&game.copies]);
    assert_eq!((ask(&game.load("alpha", &build("alpha")).unwrap()).code, game.leftovers().len()), (1, 0));

    // Copies that are kept share a folder, so the second goes where the first is, whatever has its name by now.
    let keep = |name| {
        fs::write(&game.file, build(name)).unwrap();
        game.loader.load_debuggable(&game.file, pack(name)).unwrap();
    };
    keep("alpha");
    let (folder, moved) = (game.leftovers().remove(0), game.copies.join("moved"));
    fs::rename(&folder, &moved).and_then(|()| fs::create_dir(&folder)).unwrap();
    keep("beta");
    assert_eq!([moved, folder].map(|it| fs::read_dir(it).unwrap().count()), [2, 0]);
}
