//! What a console remembers between lines, whoever owns its worlds.

use std::collections::{BTreeMap, BTreeSet};
use std::thread::JoinHandle;

use playset_catalog::{Diagnostics, Overrides};
use playset_core::Player;
use playset_sdk::PlayerKind;

use super::expect::History;
use super::report::Report;
use crate::{Follower, Host, Override, Prepared, Progress, World};

pub(super) struct State {
    pub host: Host,
    /// The place of the selected world.
    pub selected: usize,
    /// By the place of its world, the player that was last selected.
    pub players: BTreeMap<usize, Player>,
    pub reports: Vec<Report>,
    pub history: History,
    pub follower: Follower,
    pub pending: Option<Pending>,
    /// The save that is being written, and what to say when it is.
    pub saving: Option<(crate::autosave::Writing, Report)>,
    /// `None` allows every command.
    allowed: Option<BTreeSet<String>>,
}

/// An override that is being prepared while the worlds tick on.
pub(super) struct Pending {
    pub change: Override,
    pub overrides: Overrides,
    pub progress: Vec<Progress>,
    pub thread: JoinHandle<Result<Vec<Prepared>, Diagnostics>>,
}

impl State {
    pub fn new(host: &Host) -> Self {
        Self {
            host: host.clone(),
            selected: 0,
            players: BTreeMap::new(),
            reports: Vec::new(),
            history: History::default(),
            follower: Follower::of(host),
            pending: None,
            saving: None,
            allowed: None,
        }
    }

    pub fn allow_only(&mut self, commands: impl IntoIterator<Item = impl Into<String>>) {
        self.allowed = Some(commands.into_iter().map(Into::into).collect());
    }

    pub fn allows(&self, command: &str) -> bool {
        command == "help" || self.allowed.as_ref().is_none_or(|allowed| allowed.contains(command))
    }

    pub fn record(&mut self, report: Report) {
        if self.allows("expect") {
            self.history.record(&report.json);
        }
        self.reports.push(report);
    }

    /// The player that was last selected in the selected world, or else its first local one.
    pub fn player(&self, world: &World) -> Option<Player> {
        let local = || world.players().find(|&player| world.player_kind(player) == Some(PlayerKind::Local));
        let chosen = self.players.get(&self.selected).copied();
        chosen.filter(|&player| world.player_kind(player).is_some()).or_else(local)
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.pending.iter().flat_map(|pending| &pending.progress).for_each(Progress::cancel);
    }
}

/// The worlds of a console, oldest first. There is at least one.
pub(super) enum Worlds<'a> {
    /// The console takes their events, and may add more worlds.
    Owned(&'a mut Vec<World>),
    /// The game's.
    Borrowed(&'a mut World),
}

impl std::ops::Deref for Worlds<'_> {
    type Target = [World];

    fn deref(&self) -> &[World] {
        match self {
            Self::Owned(worlds) => worlds,
            Self::Borrowed(world) => std::slice::from_ref(world),
        }
    }
}

impl std::ops::DerefMut for Worlds<'_> {
    fn deref_mut(&mut self) -> &mut [World] {
        match self {
            Self::Owned(worlds) => worlds,
            Self::Borrowed(world) => std::slice::from_mut(world),
        }
    }
}

/// A console with its worlds, for the length of a call.
pub(super) struct Attached<'a> {
    pub state: &'a mut State,
    pub worlds: Worlds<'a>,
}

impl Attached<'_> {
    pub fn world(&self) -> &World {
        &self.worlds[self.state.selected]
    }

    pub fn world_mut(&mut self) -> &mut World {
        &mut self.worlds[self.state.selected]
    }

    /// Moves its own worlds' events into the reports, so that what is said next comes after them.
    pub fn gather(&mut self) {
        let Worlds::Owned(worlds) = &mut self.worlds else { return };
        for world in worlds.iter_mut() {
            for event in Vec::from_iter(world.drain_events()) {
                self.state.record(Report::of_event(event, world));
            }
        }
    }

    pub fn say(&mut self, report: Report) {
        self.gather();
        self.state.record(report);
    }

    pub fn answer(&mut self, event: &str, message: String) {
        self.say(Report::message(event, message, self.world()));
    }

    pub fn complain(&mut self, faults: impl Into<Diagnostics>) {
        for fault in faults.into() {
            self.say(Report::of_diagnostic(fault, self.world()));
        }
    }
}
