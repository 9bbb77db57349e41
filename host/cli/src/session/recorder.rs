//! `--record`: notes what is done to the first world, and on which tick.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use playset::{Console, DeviceEvent, Diagnostic, EventKind, PlayerKind, Report, World};
use playset_catalog::{Pack, PackKind, write_atomically};

use super::recording::{Bindings, Commit, Deed, Entry, Writer, is_replayable};
use crate::command::Outcome;
use crate::output::Output;

pub(crate) struct Recorder {
    path: PathBuf,
    output: Output,
    writer: Writer,
    /// As last recorded.
    bindings: Bindings,
    has_mode: bool,
    /// The tick on which it reached the size limit.
    full_since: Option<u64>,
}

impl Recorder {
    /// Refuses a place that cannot be written now, and not after the match.
    pub fn start(path: &Path, console: &Console, output: Output) -> Outcome<Self> {
        let refuse = |why: &dyn std::fmt::Display| {
            Diagnostic::error(format!("cannot record to {}: {why}", path.display()))
                .help("give a file in a folder that this user may write to")
        };
        if path.exists() && !path.is_file() {
            return Err(refuse(&"it is not a regular file").into());
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        tempfile::tempfile_in(folder.unwrap_or(Path::new("."))).map_err(|error| refuse(&error.kind()))?;
        let config = first(console).config();
        let mut recorder = Self {
            path: path.to_owned(),
            output,
            writer: Writer::new(config.tick_rate.hertz(), config.seed),
            bindings: Bindings::new(),
            has_mode: false,
            full_since: None,
        };
        recorder.note_bindings(first(console));
        Ok(recorder)
    }

    /// `None` is the release of every key.
    pub fn device(&mut self, console: &Console, event: Option<DeviceEvent>) {
        let finite = |number: f32| if number.is_finite() { number } else { 0.0 };
        let deed = match event {
            Some(DeviceEvent::Axis(key, value)) => Deed::Device(DeviceEvent::Axis(key, value.map(finite))),
            event => event.map_or(Deed::ReleaseKeys, Deed::Device),
        };
        if is_selected(console) {
            self.add(first(console).ticks(), deed);
        }
    }

    /// Notes a line that has just succeeded.
    pub fn line(&mut self, console: &Console, line: &str) {
        let line = line.trim();
        let (command, rest) =
            line.split_at(line.find(|c: char| c.is_whitespace() || c == '#').unwrap_or(line.len()));
        let line = format!("{} {}", command.replace('"', ""), rest.trim_start());
        if is_selected(console) && is_replayable(&line) {
            self.add(first(console).ticks(), Deed::Line(line.trim_end().to_owned()));
        }
        self.note_bindings(first(console));
    }

    /// Notes the commits among these reports.
    pub fn observe(&mut self, console: &Console, reports: &[Report]) {
        let world = first(console);
        for (report, event) in reports.iter().filter_map(|report| Some((report, report.event()?))) {
            if let EventKind::Committed(change) = &event.kind
                && report.json["world"] == world.name()
            {
                let overrides = world.overrides();
                let commit = Commit {
                    change: (**change).clone(),
                    blocks: overrides.blocks.iter().map(ToString::to_string).collect(),
                    pins: overrides.pins.iter().map(|(name, pin)| (name.to_string(), pin.clone())).collect(),
                    mode: mode_hash(world),
                    packs: pack_hashes(world),
                };
                self.add(event.tick, Deed::Commit(Box::new(commit)));
                self.has_mode = true;
            }
        }
    }

    /// A run in which no mode loaded leaves an older file alone.
    pub fn save(self, console: &Console) -> Outcome {
        if self.has_mode {
            let ticks = self.full_since.unwrap_or(first(console).ticks());
            write_atomically(&self.path, self.writer.finish(ticks))?;
            self.output.note(&format!("Recorded {ticks} ticks in {}", self.path.display()));
        }
        Ok(())
    }

    fn note_bindings(&mut self, world: &World) {
        let local = world.players().filter(|&player| world.player_kind(player) == Some(PlayerKind::Local));
        let bindings = Bindings::from_iter(local.filter_map(|player| {
            let chosen = world.input(player)?.bindings().iter();
            let chosen =
                chosen.map(|own| (own.context.to_string(), own.action.to_string(), own.default, own.key));
            Some((world.player_name(player)?.to_owned(), chosen.collect()))
        }));
        if bindings != self.bindings {
            self.bindings = bindings.clone();
            self.add(world.ticks(), Deed::Bindings(bindings));
        }
    }

    fn add(&mut self, tick: u64, deed: Deed) {
        if self.full_since.is_none() && !self.writer.add(&Entry(tick, deed)) {
            self.full_since = Some(tick);
            let warning =
                Diagnostic::warning(format!("the recording has reached 64 MiB, and ends at tick {tick}"));
            self.output.diagnostics(&[warning]);
        }
    }
}

fn first(console: &Console) -> &World {
    console.worlds().next().unwrap_or(console.world())
}

fn is_selected(console: &Console) -> bool {
    first(console).name() == console.world().name()
}

/// Of the experience's file and those of its sets.
pub(super) fn mode_hash(world: &World) -> String {
    let mut hasher = blake3::Hasher::new();
    if let Some(mode) = world.experience() {
        hasher.update(mode.text().as_bytes());
        mode.sets.iter().for_each(|set| _ = hasher.update(&[0]).update(set.text().as_bytes()));
    }
    short(&hasher)
}

/// The version and hash of each active pack.
pub(super) fn pack_hashes(world: &World) -> BTreeMap<String, (semver::Version, String)> {
    let packs = world.features().map(|feature| &feature.pack);
    packs.map(|pack| (pack.name.to_string(), (pack.version.clone(), pack_hash(pack)))).collect()
}

/// Of the manifest and the source. The library stands in for a source that is not known.
fn pack_hash(pack: &Pack) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(pack.origin.text().as_bytes());
    match (pack.source_digest(), &pack.kind) {
        (Ok(Some(digest)), _) => _ = hasher.update(digest.as_bytes()),
        (_, PackKind::Built { library }) => _ = hasher.update(&fs::read(library).unwrap_or_default()),
        _ => {}
    }
    short(&hasher)
}

fn short(hasher: &blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..16].to_owned()
}
