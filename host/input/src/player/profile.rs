//! What a menu asks of one player's input.

use playset_core::{Fault, Name, Value};

use super::PlayerInput;
use crate::controls::{Mapped, Menu};
use crate::{Bindings, Control, ControlId, Device, KeyboardLayout, PlayerOption, ProfileEdit, Shortcut};

/// # For menus and prompts
impl PlayerInput {
    /// Every action that has a key, with this player's keys: a row for each line of a controls screen. Those of one
    /// group are together.
    pub fn controls(&self) -> Vec<Control> {
        self.menu(&self.bindings).controls()
    }

    /// Every option, with this player's value, by group and name.
    pub fn options(&self) -> Vec<PlayerOption> {
        self.menu(&self.bindings).options()
    }

    /// This player's value of an option, or `None` if that is not defined.
    pub fn option(&self, name: Name) -> Option<Value> {
        self.definitions.sources().option(&self.bindings, name)
    }

    /// The other controls that `keys` would also reach, or hide, if it were given to this one. They are those in a
    /// context of the same priority, or in one that the player has now.
    pub fn conflicts(&self, control: ControlId, keys: Shortcut) -> Vec<Control> {
        self.menu(&self.bindings).conflicts(control, keys)
    }

    /// A profile after an edit, by this player's definitions. Nothing changes until it is
    /// [set](Self::set_bindings), so this also tries an edit out.
    ///
    /// # Errors
    /// The control or option is not defined or cannot be changed, the value is out of range, or there is a
    /// conflict that the edit does not say how to settle.
    pub fn edited(&self, profile: &Bindings, edit: &ProfileEdit) -> Result<Bindings, Fault> {
        self.menu(profile).edited(edit)
    }

    /// What in this player's profile is not in use though its pack is on: a binding that an update has left
    /// without a mapping, or an option that is out of range.
    pub fn profile_warnings(&self) -> Vec<Fault> {
        let sources = self.definitions.sources();
        let lost = sources.follow(&self.bindings).lost.into_iter().map(|(_, fault)| fault);
        let options = self.bindings.options.iter();
        let refused =
            options.filter_map(|(&name, value)| sources.options.get(&name)?.check(name, value).err());
        let refused = refused.chain(sources.try_options(&self.bindings).err()).map(|mut fault| {
            fault.message.push_str(", so the default holds");
            fault
        });
        lost.chain(refused).collect()
    }

    /// The kind of device that the player last pressed or pushed something on. Drift does not count.
    pub fn last_device(&self) -> Device {
        self.devices.last_device()
    }

    /// The names of the keys that reach an action now, for a prompt such as "Press E". They are those on the
    /// [last device](Self::last_device), or if it has none, those on the other.
    pub fn prompt(&self, action: Name, layout: &KeyboardLayout) -> Vec<String> {
        let mut keys = self.shortcuts(action);
        if keys.iter().any(|keys| keys.device() == self.last_device()) {
            keys.retain(|keys| keys.device() == self.last_device());
        }
        keys.into_iter().map(|keys| layout.name(keys)).collect()
    }

    /// Every option with its value, if one may have changed since the last call. For a client to tell its server.
    #[doc(hidden)]
    #[inline]
    pub fn take_new_options(&mut self) -> Vec<PlayerOption> {
        if std::mem::take(&mut self.has_new_options) { self.options() } else { Vec::new() }
    }

    /// Takes the options of a player whose actions are evaluated elsewhere, for [`option`](Self::option) to give.
    /// One that is not defined is passed over, and one that is out of range has its default.
    #[doc(hidden)]
    pub fn adopt_options(&mut self, values: impl IntoIterator<Item = (Name, Value)>) {
        for (name, value) in values {
            let Some(option) = self.definitions.sources().options.get(&name) else { continue };
            match option.admit(&value).filter(|value| *value != option.default) {
                Some(value) => self.bindings.options.insert(name, value),
                None => self.bindings.options.remove(&name),
            };
        }
    }

    #[doc(hidden)]
    pub fn mapped(&self, profile: &Bindings) -> Vec<Mapped> {
        self.menu(profile).mapped()
    }

    fn menu(&self, profile: &Bindings) -> Menu<'_> {
        Menu::new(self.definitions.sources(), profile, self.contexts())
    }
}
