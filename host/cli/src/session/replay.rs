//! `--replay`: does to a world what a recording says, each thing on its tick.

use std::collections::{BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use playset::input::Bindings;
use playset::{Console, Diagnostic, Diagnostics, Loading, Name, World, WorldConfig};
use playset_catalog::Overrides;

use super::recorder::{mode_hash, pack_hashes};
use super::recording::{self, Commit, Deed, Entry, Recording};
use crate::command::Outcome;
use crate::output::Output;

pub(crate) struct Replay {
    /// What the world must be made with.
    pub config: WorldConfig,
    /// How long it is.
    pub ticks: u64,
    entries: VecDeque<Entry>,
    /// The differences that have been named.
    named: BTreeSet<String>,
}

impl Replay {
    pub fn open(path: &Path) -> Outcome<Self> {
        let bytes = read(path).map_err(|error| Diagnostic::error(error.to_string()).help("check the path"));
        let parsed = bytes.and_then(|bytes| Recording::parse(&bytes));
        let Recording { header, entries, ticks } = parsed.map_err(|mut error| {
            error.message = format!("cannot replay {}: {}", path.display(), error.message);
            error
        })?;
        let config = WorldConfig::default().tick_rate(header.tick_rate).seed(header.seed);
        Ok(Self {
            config: config.loading(Loading::Manual),
            ticks,
            entries: entries.into(),
            named: BTreeSet::new(),
        })
    }

    /// Whether something must be done before the next tick.
    pub fn is_due(&self, world: &World) -> bool {
        self.entries.front().is_some_and(|entry| entry.0 <= world.ticks())
    }

    /// Does the next thing if it is due, and says whether it was.
    pub fn step(&mut self, console: &mut Console, output: &Output) -> Outcome<bool> {
        // What packs ask for comes from the recording, on the tick on which it was committed.
        while console.world_mut().take_request().is_some() {}
        let now = console.world().ticks();
        let Some(Entry(_, deed)) = self.entries.pop_front_if(|entry| entry.0 <= now) else {
            return Ok(false);
        };
        match (deed, console.player()) {
            (Deed::Device(event), Some(player)) => console.world_mut().feed(player, [event]),
            (Deed::ReleaseKeys, Some(player)) => console.world_mut().release_keys(player),
            (Deed::Device(_) | Deed::ReleaseKeys, None) => {}
            (Deed::Line(line), _) => _ = console.execute(line.as_str()),
            (Deed::Bindings(bindings), _) => bind(console.world_mut(), &bindings)?,
            (Deed::Commit(recorded), _) => {
                commit(console.world_mut(), &recorded).map_err(|mut faults| {
                    let message =
                        format!("the replay stops at tick {now}, where `{}` is refused", recorded.change);
                    faults.push(Diagnostic::error(message).help("install what it was recorded with"));
                    faults
                })?;
                for difference in differences(console.world(), &recorded) {
                    if self.named.insert(difference.clone()) {
                        let help = "the replay may go otherwise than the recorded game did";
                        output.diagnostics(&[Diagnostic::warning(difference).help(help)]);
                    }
                }
            }
        }
        Ok(true)
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Asked before opening, since opening a pipe waits for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(recording::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn name(text: &str) -> Result<Name, Diagnostics> {
    Name::parse(text).map_err(|why| Diagnostic::error(format!("the recording is damaged: {why}")).into())
}

fn bind(world: &mut World, recorded: &recording::Bindings) -> Outcome {
    for player in Vec::from_iter(world.players()) {
        let Some(chosen) = world.player_name(player).and_then(|name| recorded.get(name)) else { continue };
        let mut bindings = Bindings::default();
        for (context, action, default, key) in chosen {
            bindings.set(name(context)?, name(action)?, *default, *key);
        }
        world.set_bindings(player, bindings);
    }
    Ok(())
}

/// With the blocks and pins of that time, whatever the game folder's are now.
fn commit(world: &mut World, recorded: &Commit) -> Outcome {
    let mut overrides = Overrides::default();
    for feature in &recorded.blocks {
        overrides.blocks.insert(name(feature)?);
    }
    for (feature, version) in &recorded.pins {
        overrides.pins.insert(name(feature)?, version.clone());
    }
    let prepared = world.prepare(recorded.change.clone()).with_overrides(overrides).run()?;
    world.commit(prepared)
}

fn differences(world: &World, recorded: &Commit) -> Vec<String> {
    let mut found = Vec::new();
    if let Some(mode) = world.experience().filter(|_| mode_hash(world) != recorded.mode) {
        found.push(format!("experience `{}`, or one of its sets, differs from the recorded one", mode.name));
    }
    for (name, (version, hash)) in pack_hashes(world) {
        match recorded.packs.get(&name) {
            Some((then, _)) if *then != version => {
                found.push(format!("pack `{name}` is {version} here, and was {then} when recorded"));
            }
            Some((_, then)) if *then != hash => {
                found.push(format!(
                    "pack `{name}` {version} differs from the recorded one in its manifest or code"
                ));
            }
            _ => {}
        }
    }
    found
}
