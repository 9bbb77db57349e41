//! The game. Each line that it reads is a second of play, and names the keys to tap first. Given a file, it
//! goes on from the save there, and saves there when its input ends.

use std::error::Error;
use std::io::{BufRead, Write, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use playset::{Change, DeviceEvent, Event, Key, PlayerKind, Save, WorldConfig};
use ropeworks::engine::Engine;
use ropeworks::saves;

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/game");

fn main() -> ExitCode {
    play().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn play() -> Result<(), Box<dyn Error>> {
    let mut engine = Engine::default();
    let host = saves::builder().root(GAME).compiler(playset_dev::Cargo::new().compiler()).build()?;
    let mut world = host.world(WorldConfig::default());
    let file = std::env::args_os().nth(1).map(PathBuf::from);
    let save = file.as_ref().filter(|file| file.exists()).map(Save::open).transpose()?;
    let player = world.add_player(PlayerKind::Local);
    world.with(&mut engine).apply(save.map_or(Change::switch("yard"), Change::load))?;
    for line in stdin().lock().lines() {
        for key in line?.split_whitespace().map(str::parse::<Key>) {
            let key = key?;
            world.feed(player, [DeviceEvent::Press(key), DeviceEvent::Release(key)]);
        }
        for _ in 0..60 {
            world.with(&mut engine).tick();
            engine.step();
        }
        world.drain_events().filter_map(Event::into_diagnostic).for_each(|fault| eprintln!("{fault}"));
        writeln!(stdout(), "{engine}")?;
    }
    if let Some(file) = file {
        world.with(&mut engine).save()?.write(file)?;
    }
    Ok(())
}
