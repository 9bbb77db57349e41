//! A player's keys and options, for a game's own menus.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use playset::input::{KeyboardLayout, PlayerInput, ProfileEdit};
use playset::{Diagnostic, Diagnostics, Name, Player};

use crate::console::Console;
use crate::input::Layout;
use crate::{ActorId, PlaysetWorld};

/// Lists and changes the keys and options of a [`LocalPlayer`](crate::LocalPlayer), by its entity. For "press a key",
/// see [`LocalPlayer::capture`](crate::LocalPlayer::capture).
///
/// ```
/// # use bevy_ecs::prelude::*;
/// use playset::input::{Captured, Device, OnConflict, ProfileEdit};
/// use playset_bevy::{Controls, LocalPlayer};
///
/// /// Makes what the player has captured the first control's first key.
/// fn rebind(mut controls: Controls, mut player: Single<(Entity, &mut LocalPlayer)>) -> Result {
///     let Some(Captured::Keys(new)) = player.1.capture().take() else { return Ok(()) };
///     let first = controls.input(player.0).ok_or("it has not joined yet")?.controls().remove(0);
///     let edit = ProfileEdit::rebind(first.id, first.keys_on(Device::Keyboard)[0], new);
///     Ok(controls.edit(player.0, &edit.on_conflict(OnConflict::Swap))?)
/// }
/// ```
#[derive(SystemParam)]
pub struct Controls<'w, 's> {
    world: ResMut<'w, PlaysetWorld>,
    console: ResMut<'w, Console>,
    layout: Res<'w, Layout>,
    actors: Query<'w, 's, &'static ActorId>,
}

impl Controls<'_, '_> {
    /// The player's input, which lists the [controls](PlayerInput::controls), the [options](PlayerInput::options)
    /// and the [conflicts](PlayerInput::conflicts). It is `None` until the entity's first fixed step.
    pub fn input(&mut self, player: Entity) -> Option<&PlayerInput> {
        let player = self.player(player)?;
        self.world.bypass_change_detection().get().input(player)
    }

    /// The names of an action's keys on the device that the player used last, for a prompt such as "Press E".
    pub fn prompt(&mut self, player: Entity, action: impl Into<Name>) -> Vec<String> {
        let input =
            self.player(player).and_then(|player| self.world.bypass_change_detection().get().input(player));
        input.map(|input| input.prompt(action.into(), &self.layout.0)).unwrap_or_default()
    }

    /// What is printed on the keys. It learns each key as that is pressed, and with a plugin of the feature `ui` it
    /// also asks an X server.
    pub fn layout(&self) -> &KeyboardLayout {
        &self.layout.0
    }

    /// Changes the player's profile now, and saves it.
    ///
    /// # Errors
    /// The edit is [refused](PlayerInput::edited) or cannot be saved, or the entity is no player.
    pub fn edit(&mut self, player: Entity, edit: &ProfileEdit) -> Result<(), Diagnostics> {
        let (player, shell) = self.player(player).zip(self.console.shell()).ok_or_else(|| {
            Diagnostic::error(format!("the entity {player} is no player"))
                .help("give it a `LocalPlayer`, and wait for a fixed step")
        })?;
        shell.edit_profile(self.world.get(), player, edit)
    }

    fn player(&self, entity: Entity) -> Option<Player> {
        self.actors.get(entity).ok().map(|actor| Player::from_controller(actor.get()))
    }
}
