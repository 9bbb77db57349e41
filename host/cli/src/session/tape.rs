//! How a session records, and how it replays.

use std::path::Path;

use playset::{DeviceEvent, Loading, Player, Step};

use super::{Recorder, Replay, Session};
use crate::command::Outcome;

/// The commands that change nothing, so that a replay can go on after them.
const ONLOOKERS: [&str; 8] = ["", "state", "why", "ledger", "expect", "help", "tick", "quit"];

impl Session {
    /// Call it before anything has been done to the world.
    pub(crate) fn record(&mut self, path: &Path) -> Outcome {
        self.recorder = Some(Recorder::start(path, &self.console, self.output.clone())?);
        Ok(())
    }

    /// Writes what has been recorded, if anything was to be.
    pub(crate) fn save_recording(&mut self) -> Outcome {
        self.recorder.take().map_or(Ok(()), |recorder| recorder.save(&self.console))
    }

    /// Plays a recording up to its first mode, so that nobody has to watch the recorded load.
    pub(crate) fn replay(&mut self, replay: Replay) {
        self.left = Some(self.left.unwrap_or(u64::MAX).min(replay.ticks));
        self.replay = Some(replay);
        while self.console.world().experience().is_none() && !self.is_over() {
            _ = self.take_replayed() || self.take_tick();
            self.flush();
        }
    }

    /// Records a device event, or with `None` the release of every key, and gives the player whom it is
    /// for. A replay is deaf to devices.
    pub(super) fn admit(&mut self, event: Option<DeviceEvent>) -> Option<Player> {
        if let Some(recorder) = &mut self.recorder {
            recorder.device(&self.console, event);
        }
        self.console.player().filter(|_| self.replay.is_none())
    }

    /// Records a line that has been run. One that may have changed something ends a replay.
    pub(super) fn tape_line(&mut self, line: &str, step: Step) {
        if step == Step::Failed {
            return;
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.line(&self.console, line);
        }
        let command = line.split('#').next().and_then(|line| line.split_whitespace().next());
        if !ONLOOKERS.contains(&command.unwrap_or_default()) && self.replay.take().is_some() {
            self.output.note("The replay ends here, and the game is yours.");
            self.console.worlds_mut().for_each(|world| world.set_loading(Loading::Background));
            self.left = None;
            self.release_keys();
        }
    }

    pub(super) fn is_replay_due(&self) -> bool {
        self.replay.as_ref().is_some_and(|replay| replay.is_due(self.console.world()))
    }

    pub(super) fn take_replayed(&mut self) -> bool {
        let Some(replay) = &mut self.replay else { return false };
        replay.step(&mut self.console, &self.output).unwrap_or_else(|faults| {
            self.output.diagnostics(&faults);
            self.quit = true;
            true
        })
    }
}
