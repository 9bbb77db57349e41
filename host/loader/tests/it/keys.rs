//! The system's keys for thread-local values, of which each library takes one for good.
#![allow(unsafe_code)]

use std::process::Command;
use std::{fs, iter};

use playset_loader::Loader;

use crate::fixture::{Game, ask, assert_has, build, pack};
use crate::probe::{argument, this_binary};

#[test]
#[ignore = "the child process of another test"]
fn game_that_runs_out_of_keys() {
    let Some(file) = argument() else { return };
    let take = || {
        let mut key = 0;
        // SAFETY: `key` outlives the call, and there is no destructor.
        (unsafe { libc::pthread_key_create(&raw mut key, None) } == 0).then_some(key)
    };
    let mut keys = Vec::from_iter(iter::from_fn(take));
    let mut give_back = |count| {
        for key in keys.split_off(keys.len() - count) {
            // SAFETY: it was made above, and nothing else knows it.
            unsafe { libc::pthread_key_delete(key) };
        }
    };
    give_back(10);
    let refusal = Loader::default().load(&file, pack("alpha")).unwrap_err();
    assert_has(&refusal.to_string(), "thread keys");
    assert_has(refusal.help(), "restart");
    give_back(100);
    assert_eq!(ask(&Loader::default().load(&file, pack("alpha")).unwrap()).code, 1);
    println!("refused, and then loaded");
}

#[test]
fn a_library_is_refused_before_the_keys_run_out() {
    let game = Game::new();
    fs::write(&game.file, build("alpha")).unwrap();
    let child = this_binary("keys::game_that_runs_out_of_keys");
    let output = Command::new(child.program).args(child.args).arg(&game.file).output().unwrap();
    assert_has(
        &String::from_utf8_lossy(&[output.stdout, output.stderr].concat()),
        "refused, and then loaded",
    );
}
