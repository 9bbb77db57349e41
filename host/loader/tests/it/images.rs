//! Which code runs, and how often it is mapped.

use std::sync::{Arc, Barrier, Mutex};
use std::{fs, ptr, thread};

use playset_loader::{Candidate, Options};

use crate::fixture::{Game, ask, assert_has, build, constructor, pack};

#[test]
fn two_packs_load_as_themselves() {
    let game = Game::new();
    let alpha = game.load("alpha", &build("alpha")).unwrap();
    let beta = game.load("beta", &build("beta")).unwrap();
    assert_eq!([ask(&alpha).code, ask(&beta).code], [1, 3]);
}

#[test]
fn a_library_that_holds_two_packs_gives_the_one_asked_for() {
    let (game, bytes) = (Game::new(), build("twins"));
    assert_eq!(["pollux", "castor"].map(|name| ask(&game.load(name, &bytes).unwrap()).code), [6, 5]);
}

#[test]
fn new_content_at_the_same_path_runs_the_new_code_beside_the_old() {
    let game = Game::new();
    let builds = [build("alpha"), build("alpha_rebuilt")];
    let [old, new] = builds.each_ref().map(|bytes| game.load("alpha", bytes).unwrap());
    assert_eq!([ask(&old).code, ask(&new).code], [1, 2]);
    assert_eq!([old.hash(), new.hash()], builds.each_ref().map(|bytes| blake3::hash(bytes)));
    assert!(
        ptr::eq(game.load("alpha", &builds[0]).unwrap().entry(), old.entry()),
        "going back reuses the image"
    );
}

#[test]
fn a_loaded_library_outlives_its_file_and_its_loader() {
    let game = Game::new();
    let alpha = game.load("alpha", &build("alpha")).unwrap();
    fs::File::options().write(true).open(&game.file).unwrap().set_len(100).unwrap();
    assert_eq!(ask(&alpha).code, 1);
    assert_has(&game.loader.load(&game.file, pack("alpha")).unwrap_err().to_string(), "damaged");
    drop(game);
    assert_eq!(ask(&alpha).code, 1);
}

#[test]
fn loaders_on_several_threads_share_one_image_and_connect_it_once() {
    let (bytes, start) = (build("alpha"), Barrier::new(4));
    let load = || {
        let game = Game::new();
        start.wait();
        game.load("alpha", &bytes).unwrap()
    };
    let libraries = thread::scope(|scope| [(); 4].map(|()| scope.spawn(load)).map(|t| t.join().unwrap()));
    assert!(libraries.iter().all(|library| ptr::eq(library.entry(), libraries[0].entry())));
    assert_eq!(ask(&libraries[0]).value[0], 1.0);
}

#[test]
#[cfg(target_os = "linux")]
fn loading_again_adds_no_mapping_or_handle_even_when_it_is_refused() {
    for (name, loads) in [("alpha", true), ("changed_table", false), ("panics_on_connect", false)] {
        let (game, bytes) = (Game::new(), build(name));
        let first = game.load(name, &bytes).map(drop);
        assert_eq!(first.is_ok(), loads);
        let (mappings, handles) = game.footprint();
        assert!(mappings > 0 && handles == 0);
        for _ in 0..3 {
            assert_eq!(game.load(name, &bytes).map(drop), first);
        }
        assert_eq!(game.footprint(), (mappings, 0));
    }
}

#[test]
fn a_panic_while_connecting_refuses_the_pack() {
    let refusal = Game::new().refusal("panics_on_connect", &build("panics_on_connect"));
    assert_eq!(refusal, "failed to start: no connection today");
}

#[test]
fn a_library_that_is_not_approved_runs_no_code() {
    let approve = Arc::new(|_: &Candidate<'_>| Err("it is not signed".to_owned()));
    let game = Game::with(Options { approve: Some(approve), ..Options::default() });
    assert_eq!(
        game.refusal("constructor", &constructor("abort")),
        "was refused by the game: it is not signed"
    );
}

#[test]
fn approval_is_asked_on_every_load_and_covers_the_bytes_that_run() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let record = Arc::clone(&asked);
    let approve = Arc::new(move |it: &Candidate<'_>| {
        let mut asked = record.lock().unwrap();
        asked.push((format!("{} {}", it.name, it.version), it.path.to_owned(), it.hash));
        fs::write(it.path, build("alpha_rebuilt")).unwrap();
        if asked.len() == 1 { Ok(()) } else { Err("revoked".to_owned()) }
    });
    let (game, bytes) =
        (Game::with(Options { approve: Some(approve), ..Options::default() }), build("alpha"));
    assert_eq!(ask(&game.load("alpha", &bytes).unwrap()).code, 1);
    assert_has(&game.refusal("alpha", &bytes), "revoked");
    let each = ("alpha 1.0.0".to_owned(), game.file.clone(), blake3::hash(&bytes));
    assert_eq!(*asked.lock().unwrap(), [each.clone(), each]);
}
