//! Trying a library in a child process. This test binary is the child too.

use std::ffi::OsString;
use std::process::{self, ExitCode};
use std::time::Duration;
use std::{env, fs};

use playset_loader::{Loader, Options, Probe, probe_main};

use crate::fixture::{Game, ask, assert_has, build, constructor};

/// Runs one ignored test of this binary. A further argument is a filter that matches nothing.
pub fn this_binary(test: &str) -> Probe {
    Probe::new(env::current_exe().unwrap(), ["--ignored", "--nocapture", "--exact", test])
}

pub fn probing() -> Options {
    Options { probe: Some(this_binary("probe::child")), ..Options::default() }
}

/// The library that an ignored test was given, unless it runs as part of `--ignored`.
pub fn argument() -> Option<OsString> {
    env::args_os().skip(1).last().filter(|path| fs::metadata(path).is_ok_and(|file| file.is_file()))
}

#[test]
#[ignore = "the child process of other tests"]
fn child() {
    if let Some(code) = argument().map(probe_main) {
        process::exit((0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap().into());
    }
}

#[test]
fn a_sound_library_passes_and_is_tried_only_while_it_is_new() {
    let bytes = constructor("rests");
    assert_eq!(ask(&Game::with(probing()).load("constructor", &bytes).unwrap()).code, 7);
    let probe = Probe::new("no-such-program", ["--probe"]);
    let broken = Game::with(Options { probe: Some(probe), ..Options::default() });
    assert!(broken.load("constructor", &bytes).is_ok());
    assert_has(&broken.refusal("alpha", &build("alpha")), "because `no-such-program` did not run");
}

#[test]
fn a_constructor_that_aborts_is_refused_with_its_last_words() {
    let game = Game::with(probing());
    let refusal = game.refusal("constructor", &constructor("abort"));
    assert_has(&refusal, "ended the process that tried to open it");
    assert_has(&refusal, r"no licence \u{1b}[2J server");
    assert_eq!(game.leftovers().len(), 0);
}

#[test]
fn a_constructor_that_exits_with_success_is_refused() {
    assert_has(&Game::with(probing()).refusal("constructor", &constructor("leave")), "ended the process");
}

#[test]
fn a_constructor_that_hangs_is_refused_after_the_time_out() {
    let mut game = Game::new();
    game.loader = Loader::new(probing()).copy_under([&game.copies]).probe_timeout(Duration::from_millis(300));
    assert_eq!(game.refusal("constructor", &constructor("sleep")), "did not finish opening within 300ms");
    assert_eq!(game.leftovers().len(), 0);
}

#[test]
fn an_orderly_refusal_reads_the_same_with_a_probe() {
    let [with, without] = [probing(), Options::default()]
        .map(|options| Game::with(options).refusal("changed_table", &build("changed_table")));
    assert_eq!(with, without);
}
