//! The game in real time, with a console on standard input, hot reload and a recording.

use std::io::stdin;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::{env, thread};

use playset::{Diagnostic, Diagnostics, PlayerKind, Prominence, Shell, Step, WorldConfig};
use playset_dev::{Cargo, Input, Recorder, Replay, Watch};
use playset_net::Pace;
use ropeworks::engine::Engine;

fn main() -> ExitCode {
    let (mut engine, cargo) = (Engine::default(), Cargo::new());
    let outcome = match &Vec::from_iter(env::args().skip(1))[..] {
        [verb, game, file] if verb == "play" => play(game, file, &mut engine, &cargo),
        [verb, game, file] if verb == "replay" => replay(game, file, &mut engine, &cargo),
        _ => {
            Err(Diagnostic::error("give `play` or `replay`, the game folder, and a recording's file").into())
        }
    };
    cargo.shut_down();
    if let Err(faults) = outcome {
        eprintln!("{faults}");
        return ExitCode::FAILURE;
    }
    println!("{engine}");
    ExitCode::SUCCESS
}

fn play(game: &str, recording: &str, engine: &mut Engine, cargo: &Cargo) -> Result<(), Diagnostics> {
    let host = ropeworks::builder().root(game).compiler(cargo.compiler()).build()?;
    let mut world = host.world(WorldConfig::default());
    world.add_player(PlayerKind::Local);
    let mut shell = Shell::new(&mut world);
    let mut watch = Watch::start(&host, cargo)?.first_experience("yard");
    let mut recorder = Recorder::start(recording, &world)?;
    world.switch("yard");

    let (lines, mut pace, mut next_line_at) = (read_lines(), Pace::new(world.config().tick_rate), 0);
    loop {
        pace.wait();
        warn(&watch.poll(&mut world).warnings);
        shell.poll_with(&mut world, engine);
        world.with(engine).tick();
        engine.step();
        for event in Vec::from_iter(world.drain_events()) {
            watch.observe(&event);
            recorder.observe(&world, &event);
            shell.hear(&world, &event);
        }
        warn(&recorder.take_warnings());
        show(&mut shell);

        if world.is_loading() || world.ticks() < next_line_at {
            continue;
        }
        let line = match lines.try_recv() {
            Ok(line) => line,
            Err(TryRecvError::Empty) => continue,
            Err(TryRecvError::Disconnected) => break,
        };
        match shell.execute_with(&mut world, engine, line.as_str()) {
            Step::Done => recorder.input(&world, &Input::Line(line)),
            Step::Tick(ticks) => next_line_at = world.ticks().saturating_add(ticks),
            Step::Quit => break,
            _ => {}
        }
    }
    recorder.save(&world).map(drop)
}

fn replay(game: &str, recording: &str, engine: &mut Engine, cargo: &Cargo) -> Result<(), Diagnostics> {
    let mut replay = Replay::open(recording)?;
    let mut world =
        ropeworks::builder().root(game).compiler(cargo.compiler()).build()?.world(replay.config());
    world.add_player(PlayerKind::Local);
    let mut shell = Shell::new(&mut world);
    loop {
        while let Some(input) = replay.next_input(&mut world, engine)? {
            if let Input::Line(line) = input {
                shell.execute_with(&mut world, engine, line.as_str());
            }
        }
        warn(&replay.take_warnings());
        if world.ticks() == replay.ticks() {
            return Ok(());
        }
        world.with(engine).tick();
        engine.step();
    }
}

/// Reads on a thread, so that the game goes on while somebody types.
fn read_lines() -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    lines
}

fn show(shell: &mut Shell) {
    for report in shell.drain_reports().iter().filter(|report| report.prominence >= Prominence::Mode) {
        println!("{}", report.text());
    }
}

fn warn(warnings: &Diagnostics) {
    for warning in warnings {
        eprintln!("{warning}");
    }
}
