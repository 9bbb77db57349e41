//! Kinds of `[[actions]]`.

use playset_abi::{Instance, Outcome};
use serde::de::DeserializeOwned;

use crate::instance::{Lifecycle, Staged, read_config};
use crate::{Context, Registrar, Result};

/// A kind of action. Each `[[actions]]` table of that `type` is read into one, for each world.
///
/// An action has its own state and its own entries in the ledger. It reaches the feature that brought
/// its kind as anybody else would, through a service.
///
/// ```
/// use playset_sdk::prelude::*;
///
/// #[derive(serde::Deserialize)]
/// struct SpawnTable { class: Name, count: u32 }
///
/// impl GameFeatureAction for SpawnTable {
///     fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
///         registrar.on_loaded(playset_sdk::Priority::Normal, |table, cx| {
///             (0..table.count).try_for_each(|_| cx.spawn(table.class).map(drop))
///         })
///     }
/// }
/// ```
pub trait GameFeatureAction: DeserializeOwned + Send + 'static {
    /// First step of staging: check the keys.
    fn registering(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let _ = registrar;
        Ok(())
    }

    /// Second step of staging: read assets and do other slow work.
    fn loading(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let _ = registrar;
        Ok(())
    }

    /// Last step of staging: declare the handlers that do the action's work.
    fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        let _ = registrar;
        Ok(())
    }

    /// Called once the action is installed, before its extension handlers hear of any actor.
    fn start(&mut self, cx: &mut Context) -> Result<()> {
        let _ = cx;
        Ok(())
    }

    /// Called before the action is undone. It has nothing to clean up in the world.
    fn deactivating(&mut self, cx: &mut Context) -> Result<()> {
        let _ = cx;
        Ok(())
    }

    /// The reverse of `loading`. It also comes if the change is refused after that step.
    fn unloading(&mut self) {}

    /// The reverse of `registering`, and the last call.
    fn unregistering(&mut self) {}
}

/// Stages an action in the host call that is in progress.
pub fn stage_action<A: GameFeatureAction>(config: &str) -> Outcome<Instance> {
    let mut action: A = playset_core::from_value(&read_config(config)?)?;
    let mut registrar = Registrar::new();
    action.registering(&mut registrar)?;
    action.loading(&mut registrar).inspect_err(|_| action.unregistering())?;
    let unload = |action: &mut A| {
        action.unloading();
        action.unregistering();
    };
    let lifecycle = Lifecycle { start: A::start, stop: A::deactivating, unload, ..Lifecycle::NONE };
    Ok(Instance::new(Staged::new(action, registrar, lifecycle).declaring(A::activating)?))
}
