//! Keeps worlds in step with what is saved beside the game: blocks, pins and the keys that players chose.

use std::any::Any;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use playset_catalog::{Diagnostics, Origin, Overrides, Severity, lock_folder, read_text, write_atomically};
use playset_core::Player;
use playset_input::{Bindings, BindingsFile};
use playset_sdk::PlayerKind;
use rustc_hash::FxHashSet;

use crate::{Change, Host, Loading, World};

const BINDINGS: &str = "bindings.toml";
const READ_INTERVAL: Duration = Duration::from_millis(200);

/// Makes a world follow `playset block` and `pin`, and gives its local players their saved bindings. Make one
/// for each world. A [`Shell`](crate::Shell) or [`Console`](crate::Console) has one already.
///
/// ```
/// use playset::{Change, Follower, Host, Loading, Override, WorldConfig};
///
/// let host = Host::builder().manifest("name = 'dash'\nversion = '1.0.0'").build()?;
/// let mut world = host.world(WorldConfig::default().loading(Loading::Blocking));
/// let mut follower = Follower::new(&mut world);
/// world.apply(Change::enable("dash"))?;
///
/// host.set_overrides(Override::Block("dash".into()).applied(&host)?)?;
/// // Each frame:
/// for warning in follower.poll(&mut world) {
///     eprintln!("{warning}");
/// }
/// assert!(!world.is_active("dash"));
/// # Ok::<(), playset::Diagnostics>(())
/// ```
pub struct Follower {
    host: Host,
    /// The overrides that the worlds were last asked to follow.
    pub(crate) followed: Overrides,
    /// When `overrides.toml` was last read.
    read: Option<Instant>,
    /// What was last said about that file being damaged, so that it is said once.
    damage: Diagnostics,
    /// The file as it was last read or written.
    bindings: BindingsFile,
    /// By the place of their world, the players that have been given their saved bindings.
    bound: Vec<FxHashSet<Player>>,
    /// What the next poll has to say.
    warnings: Diagnostics,
}

impl Follower {
    /// Loads the saved bindings, and gives them to the players that the world has so far.
    pub fn new(world: &mut World) -> Self {
        let mut follower = Self::of(world.host());
        follower.warnings = follower.start(std::slice::from_mut(world));
        follower
    }

    /// Gives new players their bindings, and requests a [`Change::Refresh`] if the blocks or pins have changed.
    /// Call it once a frame: it reads `overrides.toml` at most five times a second. A client follows its
    /// server's blocks and pins, and not these.
    ///
    /// It gives a warning, once, for a file that is damaged.
    #[must_use = "a damaged file would go unnoticed"]
    pub fn poll(&mut self, world: &mut World) -> Diagnostics {
        self.poll_with(world, &mut ())
    }

    /// The same, with the game's state lent as by [`World::with`].
    #[must_use = "a damaged file would go unnoticed"]
    pub fn poll_with(&mut self, world: &mut World, game: &mut dyn Any) -> Diagnostics {
        self.follow(std::slice::from_mut(world), game)
    }

    pub(crate) fn of(host: &Host) -> Self {
        Self {
            host: host.clone(),
            followed: host.overrides(),
            read: None,
            damage: Diagnostics::new(),
            bindings: BindingsFile::default(),
            bound: Vec::new(),
            warnings: Diagnostics::new(),
        }
    }

    pub(crate) fn start(&mut self, worlds: &mut [World]) -> Diagnostics {
        let loaded = self.read_bindings().map(|file| self.bindings = file);
        self.give_bindings(worlds);
        as_warnings(loaded.err().unwrap_or_default())
    }

    /// Makes the next poll read the overrides, however soon it comes.
    pub(crate) fn make_due(&mut self) {
        self.read = None;
    }

    pub(crate) fn follow(&mut self, worlds: &mut [World], game: &mut dyn Any) -> Diagnostics {
        let mut warnings = std::mem::take(&mut self.warnings);
        if self.read.is_none_or(|read| read.elapsed() >= READ_INTERVAL) {
            self.read = Some(Instant::now());
            let damage = self.host.reread_overrides().err().unwrap_or_default();
            if damage != self.damage {
                warnings.extend(as_warnings(damage.clone()));
                self.damage = damage;
            }
        }
        if self.host.overrides() != self.followed {
            self.refresh(worlds, game);
        }
        self.give_bindings(worlds);
        warnings
    }

    /// Asks each world to follow the host's overrides.
    pub(crate) fn refresh(&mut self, worlds: &mut [World], game: &mut dyn Any) {
        self.followed = self.host.overrides();
        for world in with_authority(worlds).filter(|world| *world.overrides() != self.followed) {
            world.request(Change::Refresh);
            if world.config().loading == Loading::Blocking {
                world.with(game).finish_loading();
            }
        }
    }

    /// Gives each local player its saved bindings, once.
    pub(crate) fn give_bindings(&mut self, worlds: &mut [World]) {
        if self.bindings.players.is_empty() {
            return;
        }
        self.bound.resize_with(worlds.len(), FxHashSet::default);
        for (world, bound) in worlds.iter_mut().zip(&mut self.bound) {
            bound.retain(|&player| world.player_kind(player).is_some());
            let local =
                world.players().filter(|&player| world.player_kind(player) == Some(PlayerKind::Local));
            for player in Vec::from_iter(local.filter(|&player| bound.insert(player))) {
                if let Some(saved) =
                    world.player_name(player).and_then(|name| self.bindings.players.get(name))
                {
                    world.set_bindings(player, saved.clone());
                }
            }
        }
    }

    /// Saves first, so that a failure changes nothing. The file is read again, since others may share it.
    pub(crate) fn change_bindings(
        &mut self,
        worlds: &mut [World],
        name: &str,
        change: impl FnOnce(&mut Bindings),
    ) -> Result<(), Diagnostics> {
        let _lock = self.host.folders().user().map(lock_folder).transpose()?;
        let mut file = self.read_bindings()?;
        let bindings = file.players.entry(name.to_owned()).or_default();
        change(bindings);
        let bindings = bindings.clone();
        if let Some(path) = self.bindings_path() {
            write_atomically(path, file.to_toml())?;
        }
        self.bindings = file;
        for world in worlds {
            let same = world.players().find(|&player| world.player_name(player) == Some(name));
            if let Some(player) = same {
                world.set_bindings(player, bindings.clone());
            }
        }
        Ok(())
    }

    fn bindings_path(&self) -> Option<PathBuf> {
        self.host.folders().user().map(|user| user.join(BINDINGS))
    }

    fn read_bindings(&self) -> Result<BindingsFile, Diagnostics> {
        let Some(path) = self.bindings_path() else { return Ok(self.bindings.clone()) };
        if matches!(path.try_exists(), Ok(false)) {
            return Ok(BindingsFile::default());
        }
        let text = read_text(path)?;
        let origin = Origin::parse(BINDINGS, &text)?;
        BindingsFile::from_toml(&text).map_err(|fault| origin.diagnose(&fault).into())
    }
}

impl std::fmt::Debug for Follower {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Follower").field("followed", &self.followed).finish_non_exhaustive()
    }
}

/// Those that follow this host's overrides. A client follows its server, whatever its own folder says.
pub(crate) fn with_authority(worlds: &mut [World]) -> impl Iterator<Item = &mut World> {
    worlds.iter_mut().filter(|world| world.config().role.has_authority())
}

fn as_warnings(faults: Diagnostics) -> Diagnostics {
    faults.into_iter().map(|fault| fault.with_severity(Severity::Warning)).collect()
}
