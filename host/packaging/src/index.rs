//! A folder of static files that packs are installed from.
//!
//! `index.json` lists each archive, and `packs/<its hash>.zip` is that archive.

mod entry;
mod location;
mod publish;
mod web;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use playset::{Name, Progress};
use playset_catalog::{Diagnostic, Diagnostics, Folders, Game, MAX_FILE_BYTES, Severity, decode_text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::entry::{Entry, Facts};
pub use self::location::Location;
pub use self::publish::{Published, publish};
use crate::fault::{Outcome, about, go_on, newer_format};
use crate::summary::{Arrival, Summary};
use crate::trust::Trust;

const FILE: &str = "index.json";
const FORMAT: u64 = 1;
/// How many of the entries that cannot be read are warned of.
const MOST_WARNINGS: usize = 10;
/// How long a web server may be silent, unless its [`Location`] says otherwise.
const PATIENCE: Duration = Duration::from_secs(20);

/// What one or more indexes list. It is cheap to clone.
///
/// ```no_run
/// use playset::Progress;
/// use playset_packaging::{Index, Trust};
///
/// let index = Index::open(["https://mods.example.com/packs".parse()?], &Progress::default())?;
/// for pack in index.search("rocket", &Trust::default()) {
///     println!("{} {}: {}", pack.name, pack.version, pack.description);
/// }
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// Newest first.
    packs: Arc<BTreeMap<Name, Vec<Offered>>>,
    locations: Vec<Location>,
    warnings: Diagnostics,
}

/// An archive, and the index that has it.
#[derive(Clone, Debug)]
pub(crate) struct Offered {
    pub entry: Entry,
    pub location: Location,
}

/// The file. Its entries stay as they are written, so that publishing keeps what a later release put there.
#[derive(Serialize, Deserialize)]
struct File {
    format: u64,
    packs: Vec<Value>,
}

impl File {
    fn parse(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let refuse = |why: String| {
            Diagnostic::error(format!("its {FILE} is damaged, or is not an index of packs: {why}"))
                .help("give a folder that `playset publish` wrote, or the URL of one")
        };
        let text = decode_text(bytes).map_err(|error| refuse(error.message))?;
        let value: Value = serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        match value["format"].as_u64() {
            Some(format) if format > FORMAT => Err(newer_format("it", format, FORMAT)),
            _ => serde_json::from_value(value).map_err(|error| refuse(error.to_string())),
        }
    }
}

impl Index {
    /// Reads these indexes. A pack's name belongs to the first that has it, so that no later one can offer a
    /// newer version of it.
    ///
    /// # Errors
    /// One cannot be reached, is damaged or in a newer format, or `progress` was canceled.
    pub fn open(
        locations: impl IntoIterator<Item = Location>,
        progress: &Progress,
    ) -> Result<Self, Diagnostics> {
        let mut index = Self::default();
        for location in locations {
            go_on(progress, format!("reading {location}"))?;
            let read = location.read(FILE, MAX_FILE_BYTES, progress);
            read.and_then(|bytes| index.add(&location, &bytes))
                .map_err(about(format!("cannot read the index {location}")))?;
        }
        Ok(index)
    }

    /// The indexes that the game lists under `indexes` in its `playset.toml`. A folder is relative to the game's.
    ///
    /// # Errors
    /// That file is at fault.
    pub fn listed_by(folders: &Folders) -> Result<Vec<Location>, Diagnostics> {
        let Some(root) = folders.root() else { return Ok(Vec::new()) };
        let location = |text: &String| Ok(text.parse::<Location>()?.relative_to(root));
        Game::indexes(root)?.iter().map(location).collect()
    }

    /// Reads the bytes of an `index.json`, for a fuzzer.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    #[doc(hidden)]
    pub fn parse(bytes: &[u8]) -> Result<Self, Diagnostics> {
        let mut index = Self::default();
        index.add(&"index".parse()?, bytes).map(|()| index)
    }

    /// Why entries were passed over.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The newest version of each pack that has this word in its name or description, in any letter case. Those
    /// that have it in their name come first. An empty word finds all.
    pub fn search(&self, word: &str, trust: &Trust) -> Vec<Summary> {
        let word = word.trim().to_lowercase();
        let has_word = |text: &str| text.to_lowercase().contains(&word);
        let newest = self.packs.values().filter_map(|versions| {
            versions.iter().find(|it| it.entry.pack.version.pre.is_empty()).or(versions.first())
        });
        let found = newest.map(|it| &it.entry);
        let found = found.filter(|it| has_word(it.pack.name.as_str()) || has_word(&it.pack.description));
        let mut found = Vec::from_iter(found.map(|entry| entry.summary(trust, Arrival::Installed)));
        found.sort_by_key(|pack| !has_word(pack.name.as_str()));
        found
    }

    pub(crate) fn versions(&self, name: Name) -> &[Offered] {
        self.packs.get(&name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = Name> {
        self.packs.keys().copied()
    }

    pub(crate) fn locations(&self) -> &[Location] {
        &self.locations
    }

    fn add(&mut self, location: &Location, bytes: &[u8]) -> Outcome {
        let mut own = BTreeMap::<Name, Vec<Offered>>::new();
        for (place, value) in (1..).zip(File::parse(bytes)?.packs) {
            let facts = serde_json::from_value(value).map_err(|error| Diagnostic::error(error.to_string()));
            match facts.and_then(Entry::new) {
                Ok(entry) => own
                    .entry(entry.pack.name)
                    .or_default()
                    .push(Offered { entry, location: location.clone() }),
                Err(mut fault) if self.warnings.len() < MOST_WARNINGS => {
                    fault.message = format!("entry {place} of {location} is passed over: {}", fault.message);
                    let help = "it may need a newer Playset; if not, tell whoever keeps that index";
                    self.warnings.push(fault.with_severity(Severity::Warning).help(help));
                }
                Err(_) => {}
            }
        }
        for (name, mut versions) in own {
            versions.sort_by(|a, b| b.entry.pack.version.cmp(&a.entry.pack.version));
            versions.dedup_by(|a, b| a.entry.pack.version == b.entry.pack.version);
            Arc::make_mut(&mut self.packs).entry(name).or_insert(versions);
        }
        self.locations.push(location.clone());
        Ok(())
    }
}
