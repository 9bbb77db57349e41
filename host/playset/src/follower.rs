//! Keeps worlds in step with what is saved beside the game: blocks, pins and players' profiles.

mod profiles;

use std::any::Any;
use std::time::{Duration, Instant};

use playset_catalog::{Diagnostics, Overrides, Severity};
use playset_core::Player;
use playset_input::ProfileEdit;

use self::profiles::Profiles;
use crate::{Change, Host, Loading, World};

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
    pub(crate) profiles: Profiles,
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
    /// It gives a warning, once, for a file that is damaged, and for a saved key or option that no longer fits.
    #[must_use = "a damaged file would go unnoticed"]
    pub fn poll(&mut self, world: &mut World) -> Diagnostics {
        self.poll_with(world, &mut ())
    }

    /// The same, with the game's state lent as by [`World::with`].
    #[must_use = "a damaged file would go unnoticed"]
    pub fn poll_with(&mut self, world: &mut World, game: &mut dyn Any) -> Diagnostics {
        self.follow(std::slice::from_mut(world), game)
    }

    /// Changes a player's keys or options, and saves them. [`World::input`] lists what there is to change.
    ///
    /// # Errors
    /// The edit is [refused](playset_input::PlayerInput::edited), or the profile cannot be read or saved. Nothing
    /// is saved then.
    pub fn edit_profile(
        &mut self,
        world: &mut World,
        player: Player,
        edit: &ProfileEdit,
    ) -> Result<(), Diagnostics> {
        self.profiles.edit(std::slice::from_mut(world), 0, player, edit)
    }

    pub(crate) fn of(host: &Host) -> Self {
        Self {
            host: host.clone(),
            followed: host.overrides(),
            read: None,
            damage: Diagnostics::new(),
            profiles: Profiles::new(host),
            warnings: Diagnostics::new(),
        }
    }

    pub(crate) fn start(&mut self, worlds: &mut [World]) -> Diagnostics {
        as_warnings(self.profiles.start(worlds))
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
        warnings.extend(self.give_profiles(worlds));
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

    /// Gives new local players their profiles, and says once what in a profile is not in use.
    pub(crate) fn give_profiles(&mut self, worlds: &mut [World]) -> Diagnostics {
        as_warnings(self.profiles.give(worlds))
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
