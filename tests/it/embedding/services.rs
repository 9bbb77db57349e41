//! A service changes, and the packs on either side of it are not built again.

use playset::{Change, Host, World, WorldConfig};
use tempfile::TempDir;

use super::{TALLY, built};

fn world(counter: &str, caller: &str) -> (World, TempDir) {
    let game = built::game(&TALLY);
    let host = Host::builder().root(game.path());
    let host = host.experience("mode", format!("features.counter = '={counter}'")).build().unwrap();
    let mut world = host.world(WorldConfig::default());
    world.apply(Change::switch("mode")).unwrap();
    if !caller.is_empty() {
        world.apply(Change::enable(caller)).unwrap();
    }
    (world, game)
}

fn answers<const N: usize>(world: &mut World, commands: [&str; N]) -> [String; N] {
    commands.map(|command| world.run_command(command, &[]).unwrap())
}

#[test]
fn an_added_method_works_between_packs_that_both_have_it() {
    let (mut world, _game) = world("1.1.0", "new_caller");
    assert_eq!(answers(&mut world, ["add", "add", "reset", "add"]), ["2", "4", "4", "2"]);
}

#[test]
fn an_older_consumer_works_with_a_provider_that_has_an_added_method() {
    let (mut world, _game) = world("1.1.0", "old_caller");
    assert_eq!(answers(&mut world, ["add", "add"]), ["2", "4"]);
}

#[test]
fn an_older_provider_serves_a_newer_consumer_and_calls_the_added_method_unsupported() {
    let (mut world, _game) = world("1.0.0", "new_caller");
    assert_eq!(
        answers(&mut world, ["add", "reset", "add"]),
        ["2", "Unsupported: the provider of the service `tally` does not support `reset`", "4"]
    );
}

#[test]
fn a_changed_signature_is_refused_in_one_sentence_and_the_mode_goes_on() {
    let (mut world, _game) = world("1.1.0", "");
    let faults = world.apply(Change::enable("changed_caller")).unwrap_err();
    assert_eq!(
        faults.iter().map(|fault| fault.message.as_str()).collect::<Vec<_>>(),
        ["feature `changed_caller` calls `tally.add` as (f32) -> u32, \
          but feature `counter` provides it as (u32) -> u32"]
    );
    assert_eq!((world.is_active("counter"), world.is_active("changed_caller")), (true, false));
}
