//! `--record` and `--replay`, which are about a console's first world.

use std::path::{Path, PathBuf};

use playset::{Console, World};
use playset_dev::{Input, Recorder};

use crate::outcome::Outcome;
use crate::output::Output;

/// The commands that change nothing, so that a replay can go on after them.
const ONLOOKERS: [&str; 12] =
    ["", "state", "why", "ledger", "expect", "help", "tick", "quit", "players", "profile", "trace", "save"];

/// A recording in the making.
pub(super) struct Tape {
    recorder: Recorder,
    path: PathBuf,
}

impl Tape {
    pub fn start(path: &Path, console: &Console) -> Outcome<Self> {
        Ok(Self { recorder: Recorder::start(path, first(console))?, path: path.to_owned() })
    }

    /// Notes an input, if it is for the first world.
    pub fn input(&mut self, console: &Console, input: &Input) {
        let world = first(console);
        if world.name() == console.world().name() {
            self.recorder.input(world, input);
        } else if let Input::Line(_) = input {
            self.recorder.note_bindings(world);
        }
    }

    pub fn follow(&mut self, console: &mut Console, output: &Output) {
        if let Some(world) = console.worlds_mut().next() {
            self.recorder.follow(world);
        }
        output.diagnostics(&self.recorder.take_warnings());
    }

    pub fn save(self, console: &Console, output: &Output) -> Outcome {
        if let Some(ticks) = self.recorder.save(first(console))? {
            output.note(&format!("Recorded {ticks} ticks in {}", self.path.display()));
        }
        Ok(())
    }
}

/// Whether a line may have changed something, so that a replay cannot go on.
pub(super) fn ends_a_replay(line: &str) -> bool {
    let command = line.split('#').next().and_then(|line| line.split_whitespace().next());
    !ONLOOKERS.contains(&command.unwrap_or_default())
}

/// Gives an input to the console, or to its player.
pub(super) fn play(console: &mut Console, input: Input) {
    match (input, console.player()) {
        (Input::Device(event), Some(player)) => console.world_mut().feed(player, [event]),
        (Input::ReleaseKeys, Some(player)) => console.world_mut().release_keys(player),
        (Input::Line(line), _) => _ = console.execute(line.as_str()),
        _ => {}
    }
}

fn first(console: &Console) -> &World {
    console.worlds().next().unwrap_or(console.world())
}
