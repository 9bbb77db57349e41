//! Does to a world what a recording says, each thing on its tick.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use playset::input::{Bindings, BindingsFile};
use playset::{Diagnostic, Diagnostics, Loading, Name, World, WorldConfig};
use playset_catalog::Overrides;

use super::file::{self, Commit, Deed, Entry, Recording};
use super::hashes::{mode_hash, pack_hashes};
use super::held::{Held, slot_of};
use super::input::Input;

/// Plays what a [`Recorder`](crate::Recorder) or `playset run --record` wrote.
///
/// ```no_run
/// use playset::{Host, PlayerKind};
/// use playset_dev::{Input, Replay};
///
/// let mut replay = Replay::open("match.jsonl")?;
/// let mut world = Host::builder().root("game").build()?.world(replay.config());
/// let player = world.add_player(PlayerKind::Local);
/// loop {
///     while let Some(input) = replay.next_input(&mut world, &mut ())? {
///         if let Input::Device(event) = input {
///             world.feed(player, [event]);
///         }
///     }
///     if world.ticks() == replay.ticks() {
///         break;
///     }
///     world.tick();
/// }
/// # Ok::<(), playset::Diagnostics>(())
/// ```
pub struct Replay {
    config: WorldConfig,
    ticks: u64,
    warnings: Diagnostics,
    entries: VecDeque<Entry>,
    held: Held,
    /// The differences that have been named.
    named: BTreeSet<String>,
}

impl Replay {
    /// Reads a recording.
    ///
    /// # Errors
    /// It cannot be read, is damaged, or is in a newer format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let path = path.as_ref();
        let bytes = read(path).map_err(|error| Diagnostic::error(error.to_string()).help("check the path"));
        let parsed = bytes.and_then(|bytes| Recording::parse(&bytes));
        let Recording { header, entries, ticks } = parsed.map_err(|mut error| {
            error.message = format!("cannot replay {}: {}", path.display(), error.message);
            error
        })?;
        let config = WorldConfig::default().tick_rate(header.tick_rate).seed(header.seed).role(header.role());
        Ok(Self {
            config: config.loading(Loading::Manual),
            ticks,
            warnings: Diagnostics::new(),
            entries: entries.into(),
            held: Held::new(),
            named: BTreeSet::new(),
        })
    }

    /// What the world must be made with: the recorded tick rate, seed and role, and no loading of its own.
    pub fn config(&self) -> WorldConfig {
        self.config.clone()
    }

    /// How long the recording is.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Takes the warnings so far. Each names a pack or a mode that differs from the recorded one.
    pub fn take_warnings(&mut self) -> Diagnostics {
        std::mem::take(&mut self.warnings)
    }

    /// Whether something must be done before the next tick.
    #[doc(hidden)]
    pub fn is_due(&self, world: &World) -> bool {
        self.entries.front().is_some_and(|entry| entry.0 <= world.ticks())
    }

    /// Makes the commits that are due, with `game` lent as by [`World::with`], and gives the next input that
    /// is due. The game treats that as it did when it recorded. Call it until it gives `None`, then tick.
    ///
    /// # Errors
    /// A recorded change is refused, as when a pack is missing. The replay cannot go on.
    pub fn next_input(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
    ) -> Result<Option<Input>, Diagnostics> {
        let now = world.ticks();
        loop {
            // What packs ask for comes from the recording, on the tick on which it was committed.
            while world.take_request().is_some() {}
            let Some(Entry(_, deed)) = self.entries.pop_front_if(|entry| entry.0 <= now) else {
                self.held.values().for_each(|deed| world.redo(game, deed));
                return Ok(None);
            };
            match deed {
                Deed::Device(event) => return Ok(Some(Input::Device(event))),
                Deed::ReleaseKeys => return Ok(Some(Input::ReleaseKeys)),
                Deed::Line(line) if file::sets_option(world, &line) => {}
                Deed::Line(line) => return Ok(Some(Input::Line(line))),
                Deed::Bindings(bindings) => bind(world, &bindings)?,
                Deed::Profiles(profiles) => give_profiles(world, &profiles)?,
                Deed::Commit(recorded) => self.commit(world, game, &recorded)?,
                Deed::Server(deed) => match slot_of(&deed) {
                    Some(slot) => _ = self.held.insert(slot, deed),
                    None => world.redo(game, &deed),
                },
                Deed::Free(slot) => _ = self.held.remove(&slot),
            }
        }
    }

    fn commit(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        recorded: &Commit,
    ) -> Result<(), Diagnostics> {
        if let Err(mut faults) = commit(world, game, recorded) {
            let message =
                format!("the replay stops at tick {}, where `{}` is refused", world.ticks(), recorded.change);
            faults.push(Diagnostic::error(message).help("install what it was recorded with"));
            return Err(faults);
        }
        for difference in differences(world, recorded) {
            if self.named.insert(difference.clone()) {
                let help = "the replay may go otherwise than the recorded game did";
                self.warnings.push(Diagnostic::warning(difference).help(help));
            }
        }
        Ok(())
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Asked before opening, since opening a pipe waits for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(file::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn name(text: &str) -> Result<Name, Diagnostics> {
    Name::parse(text).map_err(|why| Diagnostic::error(format!("the recording is damaged: {why}")).into())
}

fn bind(world: &mut World, recorded: &file::Bindings) -> Result<(), Diagnostics> {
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

fn give_profiles(world: &mut World, recorded: &BTreeMap<String, String>) -> Result<(), Diagnostics> {
    for player in Vec::from_iter(world.players()) {
        let Some((name, text)) = world.player_name(player).and_then(|name| recorded.get_key_value(name))
        else {
            continue;
        };
        let mut file = BindingsFile::from_toml(text)
            .map_err(|why| Diagnostic::error(format!("the recording is damaged: {why}")))?;
        world.set_bindings(player, file.players.remove(name).unwrap_or_default());
    }
    Ok(())
}

/// With the blocks and pins of that time, whatever the game folder's are now.
fn commit(world: &mut World, game: &mut dyn Any, recorded: &Commit) -> Result<(), Diagnostics> {
    let mut overrides = Overrides::default();
    for feature in &recorded.blocks {
        overrides.blocks.insert(name(feature)?);
    }
    for (feature, version) in &recorded.pins {
        overrides.pins.insert(name(feature)?, version.clone());
    }
    let prepared = world.prepare(recorded.change.clone()).with_overrides(overrides).run()?;
    world.with(game).commit(prepared)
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
