//! Saving a world, and moving one actor between worlds.

use playset_catalog::Diagnostic;
use playset_core::{Actor, Player};
use playset_sdk::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::driver::{Lent, World};
use crate::Save;
use crate::save::{Moment, Section};

/// # Saves
impl Lent<'_> {
    /// Takes all that play has done, and changes nothing. [`Change::load`](crate::Change::load) puts it back.
    ///
    /// # Errors
    /// This is a client, or a pack or a section of the game's cannot give its state.
    pub fn save(&mut self) -> Result<Save, Diagnostic> {
        self.0.save()
    }

    /// Takes one actor with its attributes, effects and cooldowns, and with what was added to it as play. What
    /// packs keep about it in their own state stays behind.
    ///
    /// # Errors
    /// This is a client, or the actor is gone or is a controller.
    pub fn save_actor(&mut self, actor: Actor) -> Result<Save, Diagnostic> {
        self.0.save_actor(actor)
    }

    /// Spawns the actor of [`save_actor`](Self::save_actor), which this mode then sets up as any other. With a
    /// player, it takes the place of that player's pawn.
    ///
    /// # Errors
    /// It is the save of a world, this is a client, or the player is gone. Nothing has changed.
    pub fn load_actor(&mut self, save: &Save, player: Option<Player>) -> Result<Actor, Diagnostic> {
        self.0.load_actor(save, player)
    }
}

/// # Saves
impl World {
    /// See [`Lent::save`].
    pub fn save(&mut self) -> Result<Save, Diagnostic> {
        self.alone().save()
    }

    /// See [`Lent::save_actor`].
    pub fn save_actor(&mut self, actor: Actor) -> Result<Save, Diagnostic> {
        self.alone().save_actor(actor)
    }

    /// See [`Lent::load_actor`].
    pub fn load_actor(&mut self, save: &Save, player: Option<Player>) -> Result<Actor, Diagnostic> {
        self.alone().load_actor(save, player)
    }

    /// Like [`HostBuilder::save_section`](crate::HostBuilder::save_section), for an engine's plugin that keeps its
    /// own record of actors. `load` comes before anybody has heard of the loaded ones.
    #[doc(hidden)]
    pub fn set_plugin_section<T: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        save: fn(&mut Context) -> playset_sdk::Result<T>,
        load: fn(&mut Context, Option<T>) -> playset_sdk::Result<()>,
    ) {
        self.0.saves.plugin_section = Some(Section::new(name, Moment::First, save, load));
    }
}
