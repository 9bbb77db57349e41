//! What the worlds of a process share.

mod sandbox;

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use playset_catalog::{Catalog, Diagnostics, Folders, Game, Overrides, Pack, Provided};
use playset_core::Name;
use playset_loader::Loader;
use semver::Version;

pub(crate) use self::sandbox::Sandbox;
use crate::code::Code;
use crate::{ComponentType, Progress};

/// The catalog and the loaded libraries. Clones share both, and worlds share nothing else.
///
/// ```
/// use playset::{Host, WorldConfig};
///
/// let host = Host::builder()
///     .manifest("name = 'stamina'\nversion = '1.4.0'")
///     .manifest("name = 'dash'\nversion = '1.0.0'\ndependencies.stamina = '1'")
///     .experience("explore", "features = ['dash']")
///     .build()?;
/// let order: Vec<_> = host.plan("explore")?.features.iter().map(|planned| planned.pack.name).collect();
/// assert_eq!(order, ["stamina", "dash"]);
///
/// let lobby = host.world(WorldConfig::default().name("lobby").tick_rate(20));
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Host(pub(crate) Arc<Shared>);

pub(crate) type Compiler =
    Box<dyn Fn(&[Arc<Pack>], &Progress) -> Result<Vec<PathBuf>, Diagnostics> + Send + Sync>;
pub(crate) type GameState = Box<dyn Fn() -> Box<dyn Any + Send> + Send + Sync>;

pub(crate) struct Shared {
    pub(crate) folders: Folders,
    pub(crate) game: Option<Game>,
    pub(crate) files: Mutex<Files>,
    pub(crate) loader: Loader,
    pub(crate) compiler: Option<Compiler>,
    pub(crate) sandbox: Sandbox,
    pub(crate) linked: BTreeMap<(Name, Version), Arc<dyn Code>>,
    /// The stock kinds and the game's own.
    pub(crate) kinds: Arc<dyn Code>,
    pub(crate) features: Vec<(&'static str, Box<dyn Code>)>,
    pub(crate) states: Vec<GameState>,
    pub(crate) sections: Vec<crate::save::Section>,
    pub(crate) components: BTreeMap<Name, ComponentType>,
    pub(crate) provided: Provided,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) profiles: Option<Box<dyn crate::ProfileStore>>,
}

/// What the game has for packs that only its own code knows of.
#[derive(Default)]
pub(crate) struct Vocabulary {
    pub(crate) actions: BTreeMap<&'static str, playset_sdk::__private::Schema>,
    pub(crate) classes: Vec<Name>,
    pub(crate) tags: Vec<Name>,
}

pub(crate) struct Files {
    pub(crate) catalog: Catalog,
    pub(crate) overrides: Overrides,
}

impl Host {
    /// The game folder.
    pub fn root(&self) -> Option<&Path> {
        self.0.folders.root()
    }

    /// The folders that it reads packs from, and the one that it writes to.
    pub fn folders(&self) -> &Folders {
        &self.0.folders
    }

    /// The game's id and version, from [`HostBuilder::game`](crate::HostBuilder::game) or `playset.toml`.
    pub fn game(&self) -> Option<&Game> {
        self.0.game.as_ref()
    }

    /// Where a save of this name is. A relative path is in the folder that the host writes to: the game folder,
    /// unless it has a [user folder](crate::HostBuilder::user_folder).
    pub fn save_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folders().user().unwrap_or(Path::new("")).join(name)
    }

    /// The packs and experiences, as last read.
    pub fn catalog(&self) -> Catalog {
        self.files().catalog.clone()
    }

    /// Reads the packs and experiences again. Every change but a disable does this by itself.
    pub fn rescan(&self) -> Catalog {
        // Read without the lock, so that a game's thread never waits for the disk.
        let catalog = self.catalog().rescan();
        self.files().catalog = catalog.clone();
        catalog
    }

    /// The blocks and pins, as last read.
    pub fn overrides(&self) -> Overrides {
        self.files().overrides.clone()
    }

    /// Reads the blocks and pins again. Every change does this by itself.
    ///
    /// # Errors
    /// The file is damaged. The last good overrides stay in force.
    pub(crate) fn reread_overrides(&self) -> Result<Overrides, Diagnostics> {
        let Some(user) = self.folders().user() else { return Ok(self.overrides()) };
        let overrides = Overrides::load(user)?;
        self.files().overrides = overrides.clone();
        Ok(overrides)
    }

    /// Saves new blocks and pins. Each world follows with its next change, such as
    /// [`Change::Refresh`](crate::Change::Refresh). To try them first, see
    /// [`Preparation::with_overrides`](crate::Preparation::with_overrides).
    ///
    /// # Errors
    /// The file cannot be written, and nothing has changed.
    pub fn set_overrides(&self, overrides: Overrides) -> Result<(), Diagnostics> {
        self.folders().user().map_or(Ok(()), |user| overrides.save(user))?;
        self.files().overrides = overrides;
        Ok(())
    }

    /// The services and kinds that the game itself brings.
    pub fn provided(&self) -> &Provided {
        &self.0.provided
    }

    /// The components that the game has given types, by name.
    #[doc(hidden)]
    pub fn component_types(&self) -> impl Iterator<Item = &ComponentType> {
        self.0.components.values()
    }

    /// One of those.
    #[doc(hidden)]
    pub fn component_type(&self, name: Name) -> Option<&ComponentType> {
        self.0.components.get(&name)
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Host").field("root", &self.root()).finish_non_exhaustive()
    }
}
