//! Saves: what one holds, its file, and asking for it to be loaded.

mod body;
mod file;
mod holdings;
mod renames;
mod section;
mod summary;
mod who;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use playset_catalog::Diagnostic;
use serde::de::DeserializeOwned;

pub(crate) use self::body::{Body, SavedActor, SavedPlayer, SavedWorld, Spawner, Things};
pub(crate) use self::holdings::{By, Held, HeldEffect, Holdings, SavedGrant, Ticket, UsedEffect};
pub(crate) use self::renames::rename;
pub(crate) use self::section::{Apply, Moment, Section};
pub use self::summary::{SaveSummary, SavedPack};
pub(crate) use self::who::Who;
use crate::Change;

/// A world, or one actor, as it was on some tick. Clones share it, and any thread can write it.
///
/// ```
/// use playset::{Change, Host, Save, WorldConfig};
///
/// let mode = "actions = [{ type = 'add_abilities', target = 'Pawn', attributes.Gold = 0 }]";
/// let host = Host::builder().experience("town", mode).build()?;
/// let mut world = host.world(WorldConfig::default());
/// world.apply(Change::switch("town"))?;
/// let miner = world.edit(|cx| cx.spawn("Pawn"))?;
/// world.edit(|cx| cx.add_to_attribute(miner, "Gold", 7.0, None))?;
/// let bytes = world.save()?.to_bytes()?;
///
/// let mut later = host.world(WorldConfig::default());
/// later.apply(Change::load(Save::from_bytes(&bytes)?))?;
/// assert_eq!(later.edit(|cx| cx.attribute(miner, "Gold")), Some(7.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[doc(alias = "snapshot", alias = "savegame")]
pub struct Save(pub(crate) Arc<Body>);

impl Save {
    /// The size of the largest save that is read or written: 128 MiB.
    pub const MAX_BYTES: usize = 128 << 20;

    /// Reads what [`to_bytes`](Self::to_bytes) gave. No pack code runs.
    ///
    /// # Errors
    /// It is no save, or is cut short, changed, too large or from a newer release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostic> {
        file::decode(bytes).map(|body| Self(Arc::new(body))).map_err(|why| file::unreadable("the save", why))
    }

    /// Its file's content. This is the slow part of saving, so do it on another thread.
    ///
    /// # Errors
    /// It is too large to be loaded again.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        file::encode(&self.0)
    }

    /// Reads a file.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes), or it cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let body = file::read(path).and_then(|bytes| file::decode(&bytes));
        body.map(|body| Self(Arc::new(body))).map_err(|why| file::unreadable(path.display(), why))
    }

    /// Writes a file, whole or not at all.
    ///
    /// # Errors
    /// It cannot be written, or is some other file than a save. The old file is then as it was.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        file::write(path.as_ref(), &self.to_bytes()?)
    }

    /// Like [`write`](Self::write), and what the file held goes to `FILE.previous`.
    pub(crate) fn write_keeping_previous(&self, path: &Path) -> Result<(), Diagnostic> {
        let bytes = self.to_bytes()?;
        file::keep_previous(path).and_then(|()| file::write(path, &bytes))
    }

    /// What it holds and needs.
    pub fn summary(&self) -> SaveSummary {
        SaveSummary::of(&self.0)
    }

    /// What the game has added with [`HostBuilder::save_section`](crate::HostBuilder::save_section), as for a
    /// menu of saves.
    ///
    /// # Errors
    /// It is no `T`.
    pub fn section<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Diagnostic> {
        section::read(name, self.0.things.sections.get(name).map(String::as_str))
    }
}

/// Two are equal if one is a clone of the other.
impl PartialEq for Save {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Save {}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Save").field("actors", &self.0.things.actors.len()).finish_non_exhaustive()
    }
}

/// Which save to load, and how. It becomes a [`Change`] with `into`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Load {
    source: Source,
    pub(crate) fresh: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Source {
    Save(Save),
    File(PathBuf),
}

impl Load {
    /// This save.
    pub fn of(save: Save) -> Self {
        Self { source: Source::Save(save), fresh: BTreeSet::new() }
    }

    /// The save in a file, which is read while the change is prepared. See [`Host::save_path`](crate::Host::save_path).
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { source: Source::File(path.into()), fresh: BTreeSet::new() }
    }

    /// Leaves out the saved state of this feature, or this section of the game's. If the feature is missing, it
    /// is no longer waited for.
    #[must_use]
    pub fn fresh(mut self, feature: impl Into<String>) -> Self {
        self.fresh.insert(feature.into());
        self
    }

    pub(crate) fn read(&self, host: &crate::Host) -> Result<Save, Diagnostic> {
        match &self.source {
            Source::Save(save) => Ok(save.clone()),
            Source::File(path) => Save::open(host.save_path(path)),
        }
    }
}

impl From<Load> for Change {
    fn from(load: Load) -> Self {
        Self::Load(Box::new(load))
    }
}

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("load")?;
        if let Source::File(path) = &self.source {
            write!(f, " {}", path.display())?;
        }
        self.fresh.iter().try_for_each(|feature| write!(f, " --fresh {feature}"))
    }
}
