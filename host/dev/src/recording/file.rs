//! The file of a recording. Nothing here touches a disk or changes a world.
//!
//! It is JSON, one value a line: a [`Header`], the [`Entry`]s in order, and a [`Seal`].

use std::collections::{BTreeMap, BTreeSet};

use playset::{Change, DeviceEvent, Diagnostic, Key, Name, Role, replica};
use serde::{Deserialize, Serialize};

/// A player, and one of its input actions or else its lag.
pub type Slot = (String, Option<Name>);

/// The newest. A recording that holds nothing of it is written in format 1, which release 1.0 reads.
const FORMAT: u64 = 2;
/// The size of the largest recording, which is some hours of play.
pub const MAX_BYTES: usize = 64 << 20;
/// More than the seal ever takes.
const SEAL_BYTES: usize = 200;
const TICK_RATES: std::ops::RangeInclusive<u32> = 1..=10_000;

/// Commands that move time, write files or leave the world, and those that are recorded as their commit.
const NOT_REPLAYED: &[&str] = &[
    "tick", "enable", "disable", "reload", "switch", "block", "unblock", "pin", "unpin", "world", "rebind",
    "unbind", "expect", "help", "quit",
];

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    playset_recording: u64,
    pub tick_rate: u32,
    pub seed: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    server: Option<Server>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Server {
    Dedicated,
    Listen,
}

impl Header {
    pub fn role(&self) -> Role {
        match self.server {
            Some(Server::Dedicated) => Role::DedicatedServer,
            Some(Server::Listen) => Role::ListenServer,
            None => Role::Standalone,
        }
    }
}

/// What was done once the world had run this many ticks.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry(pub u64, pub Deed);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    Device(DeviceEvent),
    ReleaseKeys,
    Line(String),
    Bindings(Bindings),
    /// By local player, the text of a profile. It stands for `Bindings` where one has more than those can hold.
    Profiles(BTreeMap<String, String>),
    Commit(Box<Commit>),
    /// One that has a [`Slot`] is done before every tick, until the slot gets another or is freed.
    Server(replica::Deed),
    Free(Slot),
}

impl Deed {
    fn is_in_format_1(&self) -> bool {
        match self {
            Self::Commit(commit) => matches!(
                commit.change,
                Change::Switch { .. }
                    | Change::Enable(_)
                    | Change::Disable { .. }
                    | Change::Reload(_)
                    | Change::Refresh
            ),
            Self::Device(_) | Self::ReleaseKeys | Self::Line(_) | Self::Bindings(_) => true,
            Self::Profiles(_) | Self::Server(_) | Self::Free(_) => false,
        }
    }
}

/// By local player: context, action, default key and chosen key.
pub type Bindings = BTreeMap<String, Vec<(String, String, Key, Key)>>;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commit {
    pub change: Change,
    pub blocks: BTreeSet<String>,
    pub pins: BTreeMap<String, semver::Version>,
    /// A hash of the experience's file and those of its sets.
    pub mode: String,
    /// The version and hash of each pack that was active afterwards.
    pub packs: BTreeMap<String, (semver::Version, String)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Seal {
    ticks: u64,
    /// Of every byte before this line, and then of `ticks`.
    blake3: String,
}

impl Seal {
    fn new(body: &[u8], ticks: u64) -> Self {
        let hash = blake3::Hasher::new().update(body).update(&ticks.to_le_bytes()).finalize();
        Self { ticks, blake3: hash.to_string() }
    }
}

/// Whether a line is the built-in `option`, which writes a file, and not a pack's command of that name.
pub fn sets_option(world: &playset::World, line: &str) -> bool {
    line.split(' ').next() == Some("option") && world.commands().all(|(name, _)| name != "option")
}

/// Whether a replay may run this console line.
pub fn is_replayable(line: &str) -> bool {
    let command = line.split(' ').next().unwrap_or_default();
    let is_plain = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    !command.is_empty() && command.chars().all(is_plain) && !NOT_REPLAYED.contains(&command)
}

#[derive(Debug, PartialEq)]
pub struct Recording {
    pub header: Header,
    /// Their ticks never fall.
    pub entries: Vec<Entry>,
    /// How long it is.
    pub ticks: u64,
}

impl Recording {
    /// The error's message is a clause that follows the file's name.
    pub fn parse(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let damaged = |why: String| Diagnostic::error(why).help("use another copy, or record it again");
        if bytes.len() > MAX_BYTES {
            return Err(Diagnostic::error("it is over 64 MiB").help("give a file from `run --record`"));
        }
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let first = serde_json::from_slice::<serde_json::Value>(lines.next().unwrap_or_default());
        let first = first.unwrap_or_default();
        match first["playset_recording"].as_u64() {
            Some(1..=FORMAT) => {}
            Some(newer @ 1..) => {
                let message = format!("it is in format {newer}, and this Playset reads format {FORMAT}");
                return Err(Diagnostic::error(message).help("upgrade Playset"));
            }
            _ => {
                return Err(
                    Diagnostic::error("it is not a recording").help("give a file from `run --record`")
                );
            }
        }
        let header = Header::deserialize(first).ok().filter(|header| TICK_RATES.contains(&header.tick_rate));
        let header = header.ok_or_else(|| damaged("line 1 is damaged".to_owned()))?;

        let last = lines.next_back().unwrap_or_default();
        let seal: Seal = serde_json::from_slice(last).map_err(|_| damaged("it is cut short".to_owned()))?;
        let mut entries = Vec::<Entry>::new();
        for (line, number) in lines.zip(2..) {
            let ticks = entries.last().map_or(0, |entry| entry.0)..=seal.ticks;
            let entry = serde_json::from_slice::<Entry>(line).ok().filter(|entry| ticks.contains(&entry.0));
            match entry.ok_or_else(|| damaged(format!("line {number} is damaged")))? {
                Entry(_, Deed::Line(line)) if !is_replayable(&line) => {
                    return Err(damaged(format!("line {number} has a command that no recording holds")));
                }
                entry => entries.push(entry),
            }
        }
        if Seal::new(&bytes[..bytes.len() - last.len()], seal.ticks).blake3 != seal.blake3 {
            return Err(damaged("it has been changed since it was recorded".to_owned()));
        }
        Ok(Self { header, entries, ticks: seal.ticks })
    }
}

/// A recording in the making.
pub struct Writer(Vec<u8>);

impl Writer {
    pub fn new(tick_rate: u32, seed: u64, role: Role) -> Self {
        let server = match role {
            Role::DedicatedServer => Some(Server::Dedicated),
            Role::ListenServer => Some(Server::Listen),
            _ => None,
        };
        let playset_recording = if server.is_some() { FORMAT } else { 1 };
        Self(line_of(&Header { playset_recording, tick_rate, seed, server }))
    }

    /// Says whether there was room for it.
    pub fn add(&mut self, entry: &Entry) -> bool {
        let line = line_of(entry);
        let fits = self.0.len() + line.len() + SEAL_BYTES <= MAX_BYTES;
        if fits {
            self.0.extend(line);
            if !entry.1.is_in_format_1() {
                self.0[r#"{"playset_recording":"#.len()] = b'0' + FORMAT as u8;
            }
        }
        fits
    }

    pub fn finish(mut self, ticks: u64) -> Vec<u8> {
        self.0.extend(line_of(&Seal::new(&self.0, ticks)));
        self.0
    }
}

fn line_of(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("every key is a string");
    line.push(b'\n');
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(entries: &[Entry]) -> Vec<u8> {
        let mut writer = Writer::new(60, 7, Role::Standalone);
        entries.iter().for_each(|entry| assert!(writer.add(entry)));
        writer.finish(10)
    }

    #[test]
    fn no_cut_and_no_changed_byte_goes_unnoticed() {
        let entries = [
            Entry(1, Deed::Device(DeviceEvent::Axis(Key::Pointer, [0.1, -2.0]))),
            Entry(9, Deed::ReleaseKeys),
        ];
        let bytes = written(&entries);
        assert_eq!(Recording::parse(&bytes).unwrap().entries, entries);
        // Only the last line end may go.
        for place in 0..bytes.len() - 1 {
            let mut changed = bytes.clone();
            changed[place] ^= 1;
            assert!(
                Recording::parse(&bytes[..place]).is_err() && Recording::parse(&changed).is_err(),
                "{place}"
            );
        }
    }

    #[test]
    fn only_a_recording_that_needs_the_second_format_has_it() {
        let format = |deed| Recording::parse(&written(&[Entry(0, deed)])).unwrap().header.playset_recording;
        assert_eq!([format(Deed::ReleaseKeys), format(Deed::Free(("ann".into(), None)))], [1, 2]);
        assert_eq!(format(Deed::Profiles(BTreeMap::new())), 2);
        let commit = |change| {
            let (blocks, pins, mode, packs) = Default::default();
            format(Deed::Commit(Box::new(Commit { change, blocks, pins, mode, packs })))
        };
        assert_eq!([commit(Change::Refresh), commit(Change::ReloadChanged)], [1, 2]);
    }

    #[test]
    fn a_recording_cannot_hold_a_command_that_writes_files() {
        for line in ["block dash", "\"block\" dash", " pin dash@1.0.0", "rebind\tDash K", "tick 5", ""] {
            let error = Recording::parse(&written(&[Entry(0, Deed::Line(line.into()))])).unwrap_err();
            assert!(error.message.contains("line 2 has a command"), "{line}");
        }
    }

    #[test]
    fn a_full_recording_is_still_read() {
        let (mut writer, entry) =
            (Writer::new(60, 0, Role::Standalone), Entry(0, Deed::Line("why".to_owned())));
        writer.0.pop();
        writer.0.resize(MAX_BYTES - 1000, b' ');
        writer.0.push(b'\n');
        let added = (0..).take_while(|_| writer.add(&entry)).count();
        assert_eq!(Recording::parse(&writer.finish(u64::MAX)).unwrap().entries.len(), added);
    }
}
