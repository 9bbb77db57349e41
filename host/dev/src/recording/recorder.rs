//! Notes what is done to a world, and on which tick.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use playset::input::{Bindings, BindingsFile};
use playset::{Change, DeviceEvent, Diagnostic, Diagnostics, Event, EventKind, PlayerKind, World, replica};
use playset_catalog::write_atomically;

use super::file::{Commit, Deed, Entry, Writer, is_replayable, sets_option};
use super::hashes::{mode_hash, pack_hashes};
use super::held::{Held, slot_of};
use super::input::Input;

/// Records the input and the commits of one world, for a [`Replay`](crate::Replay).
///
/// What else the game does to the world is not recorded, so it must follow from those and the tick.
pub struct Recorder {
    path: PathBuf,
    writer: Writer,
    /// As last recorded.
    profiles: BTreeMap<String, Bindings>,
    has_mode: bool,
    /// Once it follows the world: up to which tick, and what the server held before that one.
    followed: Option<(u64, Held)>,
    /// The tick of the last thing that it has noted.
    latest: u64,
    /// The tick on which it reached the size limit, or a load.
    full_since: Option<u64>,
    warnings: Diagnostics,
}

impl Recorder {
    /// Starts on a world that has its players, and no mode yet.
    ///
    /// # Errors
    /// The file could not be written. That is found now, and not after the match.
    pub fn start(path: impl AsRef<Path>, world: &World) -> Result<Self, Diagnostics> {
        let path = path.as_ref();
        let refuse = |why: &dyn std::fmt::Display| {
            Diagnostic::error(format!("cannot record to {}: {why}", path.display()))
                .help("give a file in a folder that this user may write to")
        };
        if path.exists() && !path.is_file() {
            return Err(refuse(&"it is not a regular file").into());
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        tempfile::tempfile_in(folder.unwrap_or(Path::new("."))).map_err(|error| refuse(&error.kind()))?;
        let config = world.config();
        let mut recorder = Self {
            path: path.to_owned(),
            writer: Writer::new(config.tick_rate.hertz(), config.seed, config.role),
            profiles: BTreeMap::new(),
            has_mode: false,
            followed: None,
            latest: 0,
            full_since: None,
            warnings: Diagnostics::new(),
        };
        recorder.note_bindings(world);
        Ok(recorder)
    }

    /// Notes an input that the world gets before its next tick. Of console lines, those that change the mode
    /// are left out, since the commit is recorded, and so are those that move time or write files.
    pub fn input(&mut self, world: &World, input: &Input) {
        let finite = |number: f32| if number.is_finite() { number } else { 0.0 };
        let deed = match input {
            Input::Device(DeviceEvent::Axis(key, value)) => {
                Deed::Device(DeviceEvent::Axis(*key, value.map(finite)))
            }
            Input::Device(event) => Deed::Device(*event),
            Input::ReleaseKeys => Deed::ReleaseKeys,
            Input::Line(line) => return self.line(world, line),
        };
        self.add(world.ticks(), deed);
    }

    fn line(&mut self, world: &World, line: &str) {
        let line = line.trim();
        let (command, rest) =
            line.split_at(line.find(|c: char| c.is_whitespace() || c == '#').unwrap_or(line.len()));
        let line = format!("{} {}", command.replace('"', ""), rest.trim_start());
        if is_replayable(&line) && !sets_option(world, &line) {
            self.add(world.ticks(), Deed::Line(line.trim_end().to_owned()));
        }
        self.note_bindings(world);
    }

    /// Notes a commit. Give it every event of the world, before the next input.
    pub fn observe(&mut self, world: &World, event: &Event) {
        if let (EventKind::Committed(change), None) = (&event.kind, &self.followed) {
            match **change {
                Change::Load(_) => self.end(self.latest, "a save has been loaded"),
                _ => self.commit(world, event.tick, (**change).clone()),
            }
        }
    }

    /// Notes all that [`observe`](Self::observe) does, and also what a server does for its remote players, and
    /// the refusals that packs hear of. Call it once at the start, and then after each tick and before each input.
    pub fn follow(&mut self, world: &mut World) {
        let (from, mut held) = self.followed.take().unwrap_or((world.ticks(), Held::new()));
        let mut journal = world.take_journal();
        journal.retain(|entry| !matches!(entry.1, replica::Deed::Refused(Change::Load(_), _)));
        // Ticks count from elsewhere after a load, which comes on a tick of the world before.
        let load =
            journal.iter().position(|entry| matches!(entry.1, replica::Deed::Committed(Change::Load(_))));
        let end = match load {
            _ if self.full_since.is_some() => from,
            Some(load) => journal[..load].last().map_or(from, |entry| entry.0.max(from)),
            None => world.ticks(),
        };
        let mut journal = journal.into_iter().take(load.unwrap_or(usize::MAX)).peekable();
        for tick in from..=end {
            let mut now = Held::new();
            while let Some((_, deed)) = journal.next_if(|entry| entry.0 <= tick) {
                match (slot_of(&deed), deed) {
                    (Some(slot), deed) => _ = now.insert(slot, deed),
                    (None, replica::Deed::Committed(change)) => self.commit(world, tick, change),
                    (None, deed) => self.add(tick, Deed::Server(deed)),
                }
            }
            if tick < end {
                self.note_held(tick, &held, &now);
                held = now;
            }
        }
        self.followed = Some((end, held));
        if load.is_some() {
            self.end(end, "a save has been loaded");
        }
    }

    fn end(&mut self, tick: u64, why: &str) {
        if self.full_since.is_none() {
            self.full_since = Some(tick);
            self.warnings
                .push(Diagnostic::warning(format!("the recording ends at tick {tick}, since {why}")));
        }
    }

    fn note_held(&mut self, tick: u64, before: &Held, now: &Held) {
        for slot in before.keys().filter(|slot| !now.contains_key(slot)) {
            self.add(tick, Deed::Free(slot.clone()));
        }
        for (_, deed) in now.iter().filter(|&(slot, deed)| before.get(slot) != Some(deed)) {
            self.add(tick, Deed::Server(deed.clone()));
        }
    }

    fn commit(&mut self, world: &World, tick: u64, change: Change) {
        let overrides = world.overrides();
        let commit = Commit {
            change,
            blocks: overrides.blocks.iter().map(ToString::to_string).collect(),
            pins: overrides.pins.iter().map(|(name, pin)| (name.to_string(), pin.clone())).collect(),
            mode: mode_hash(world),
            packs: pack_hashes(world),
        };
        self.add(tick, Deed::Commit(Box::new(commit)));
        self.has_mode = true;
    }

    /// Takes the warnings so far. There is one when the recording is full.
    pub fn take_warnings(&mut self) -> Diagnostics {
        std::mem::take(&mut self.warnings)
    }

    /// Writes the file, and gives its length in ticks. If no mode ever loaded, it leaves an older file alone
    /// and gives `None`.
    ///
    /// # Errors
    /// The file cannot be written.
    pub fn save(self, world: &World) -> Result<Option<u64>, Diagnostics> {
        if !self.has_mode {
            return Ok(None);
        }
        let ticks = self.full_since.unwrap_or(world.ticks());
        write_atomically(&self.path, self.writer.finish(ticks))?;
        Ok(Some(ticks))
    }

    /// Notes the keys and options that local players have chosen, if they have changed. A console line does this by
    /// itself: call it after [`World::set_bindings`].
    pub fn note_bindings(&mut self, world: &World) {
        let local = world.players().filter(|&player| world.player_kind(player) == Some(PlayerKind::Local));
        let profile =
            |player| Some((world.player_name(player)?.to_owned(), world.input(player)?.bindings().clone()));
        let profiles = BTreeMap::from_iter(local.filter_map(profile));
        if profiles != self.profiles {
            self.add(world.ticks(), deed_of(&profiles));
            self.profiles = profiles;
        }
    }

    fn add(&mut self, tick: u64, deed: Deed) {
        self.latest = tick;
        if self.full_since.is_none() && !self.writer.add(&Entry(tick, deed)) {
            self.full_since = Some(tick);
            let warning =
                Diagnostic::warning(format!("the recording has reached 64 MiB, and ends at tick {tick}"));
            self.warnings.push(warning);
        }
    }
}

/// In the form of the first release, if that can hold them.
fn deed_of(profiles: &BTreeMap<String, Bindings>) -> Deed {
    let is_plain = |profile: &Bindings| {
        let mut plain = Bindings::default();
        profile.iter().for_each(|own| plain.set(own.context, own.action, own.default, own.key));
        plain == *profile
    };
    if profiles.values().all(is_plain) {
        let keys = |profile: &Bindings| {
            profile
                .iter()
                .map(|own| (own.context.to_string(), own.action.to_string(), own.default, own.key))
                .collect()
        };
        return Deed::Bindings(
            profiles.iter().map(|(name, profile)| (name.clone(), keys(profile))).collect(),
        );
    }
    Deed::Profiles(BTreeMap::from_iter(profiles.iter().map(|(name, profile)| {
        let mut file = BindingsFile::default();
        file.players.insert(name.clone(), profile.clone());
        (name.clone(), file.to_toml())
    })))
}
