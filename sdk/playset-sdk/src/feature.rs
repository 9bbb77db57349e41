//! The code of a pack.

use playset_abi::code::create;
use playset_abi::{Instance, Outcome};
use playset_core::Value;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::input::{stage_modifier, stage_trigger};
use crate::instance::{Lifecycle, Staged, read_config};
use crate::{Context, GameFeatureAction, Modifier, Registrar, Result, Trigger};

/// The code of a pack. Each world in which the pack is active has its own instance.
#[doc(alias = "plugin", alias = "mod")]
pub trait Feature: Sized + Send + 'static {
    /// Read from the manifest's `[settings]`, with the experience's overrides. Use `()` for none.
    type Settings: DeserializeOwned;

    /// Makes the instance and declares what it handles. It may run on any thread, and an error refuses
    /// the whole change before the world is touched.
    #[doc(alias = "init", alias = "register")]
    fn stage(settings: Self::Settings, registrar: &mut Registrar<Self>) -> Result<Self>;

    /// Names the kinds of action, trigger and modifier that the pack brings. List them in the manifest's
    /// `[provides]` too.
    fn kinds(kinds: &mut Kinds) {
        let _ = kinds;
    }

    /// Called once the feature is installed, before its extension handlers hear of any actor.
    fn start(&mut self, cx: &mut Context) -> Result<()> {
        let _ = cx;
        Ok(())
    }

    /// Called before the feature is undone. It has nothing to clean up.
    fn stop(&mut self, cx: &mut Context) -> Result<()> {
        let _ = cx;
        Ok(())
    }

    /// The state to carry over a reload, and to put into a save. What the feature added to the world is undone,
    /// unless it was added [as play](Context::as_play).
    fn save(&self) -> Result<Option<Saved>> {
        Ok(None)
    }

    /// Takes over the state of the build before, or of a save, ahead of `start`. An error refuses that change.
    fn restore(&mut self, saved: Saved) -> Result<()> {
        let _ = saved;
        Ok(())
    }
}

/// A feature's state between two builds or in a save, with a version so that the new one knows how to read it.
///
/// ```
/// # use playset_sdk::Saved;
/// let saved = Saved::new(2, &[10, 7])?;
/// assert_eq!((saved.version(), saved.read::<Vec<u32>>()?), (2, vec![10, 7]));
/// # Ok::<(), playset_sdk::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    version: u32,
    state: Value,
}

impl Saved {
    /// Saves a state. Raise `version` when its shape changes.
    pub fn new(version: u32, state: &impl Serialize) -> Result<Self> {
        Ok(Self { version, state: serde_json::to_value(state)? })
    }

    /// The version that it was saved with.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Reads the state.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(&self.state)?)
    }
}

/// Makes an instance from its configuration.
pub type Stager = fn(&str) -> Outcome<Instance>;

/// The kinds that a pack or a game adds to the `type` keys of the files.
#[derive(Debug, Default)]
#[doc(alias = "registry")]
pub struct Kinds {
    stagers: Vec<(u32, &'static str, Stager)>,
    schemas: Vec<(&'static str, Schema)>,
}

/// Gives the JSON Schema of a kind's keys.
pub type Schema = fn() -> playset_core::Value;

impl Kinds {
    /// Adds a kind for `[[actions]]`.
    pub fn action<A: GameFeatureAction>(&mut self, name: &'static str) -> &mut Self {
        self.schemas.push((name, playset_core::schema_of::<A>));
        self.stagers.push((create::ACTION, name, crate::action::stage_action::<A>));
        self
    }

    /// Adds a kind for `triggers`.
    pub fn trigger<T: Trigger>(&mut self, name: &'static str) -> &mut Self {
        self.stagers.push((create::TRIGGER, name, stage_trigger::<T>));
        self
    }

    /// Adds a kind for `modifiers`.
    pub fn modifier<M: Modifier>(&mut self, name: &'static str) -> &mut Self {
        self.stagers.push((create::MODIFIER, name, stage_modifier::<M>));
        self
    }
}

/// Each kind: what it makes, its name, and how.
pub fn stagers(kinds: Kinds) -> Vec<(u32, &'static str, Stager)> {
    kinds.stagers
}

/// Each kind of action, by name.
pub fn action_schemas(kinds: &Kinds) -> &[(&'static str, Schema)] {
    &kinds.schemas
}

/// Stages a feature in the host call that is in progress.
pub fn stage_feature<F: Feature>(settings: &str) -> Outcome<Instance> {
    // Settings may serve the manifest alone, so the code need not know them all.
    let settings = playset_core::from_value_ignoring_unknown(&read_config(settings)?)?;
    let mut registrar = Registrar::new();
    let feature = F::stage(settings, &mut registrar)?;
    let lifecycle =
        Lifecycle { start: F::start, stop: F::stop, save: F::save, restore: F::restore, ..Lifecycle::NONE };
    Ok(Instance::new(Staged::new(feature, registrar, lifecycle)))
}
