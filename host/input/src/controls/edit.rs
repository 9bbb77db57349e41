//! The changes that a player makes to their profile.

use std::collections::BTreeSet;

use playset_core::{Fault, Name, Value};

use super::{ControlId, Menu, Row};
use crate::bindings::MOST_KEYS;
use crate::{Bindings, Shortcut, ValueKind};

/// What becomes of the other controls that have a key already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnConflict {
    /// The edit is refused, so that the player can be asked.
    #[default]
    Refuse,
    /// They get the key that this control gives up.
    Swap,
    /// They lose the key.
    Replace,
    /// They keep it, and one press does both.
    KeepBoth,
}

/// A change of one player's profile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ProfileEdit {
    /// Changes one key of a control.
    Key {
        /// The control.
        control: ControlId,
        /// The key that goes, or `None` to add one.
        old: Option<Shortcut>,
        /// The key that comes, or `None` to unbind.
        new: Option<Shortcut>,
        /// What to do if another control has the new key.
        on_conflict: OnConflict,
    },
    /// Makes a press of a button action last until the next press.
    Toggle(Name),
    /// Makes it last while the key is held, as by default.
    Hold(Name),
    /// Sets an option.
    Option(Name, Value),
    /// Gives one control its default keys, and makes its action be held.
    ResetControl(ControlId),
    /// The same for all of an action, which need not be defined.
    ResetAction(Name),
    /// Gives an option its default. It need not be defined.
    ResetOption(Name),
    /// Forgets the whole profile, with what it has for packs that are off.
    ResetAll,
}

impl ProfileEdit {
    /// Puts one key in the place of another.
    pub fn rebind(control: ControlId, old: impl Into<Shortcut>, new: impl Into<Shortcut>) -> Self {
        Self::Key { control, old: Some(old.into()), new: Some(new.into()), on_conflict: OnConflict::Refuse }
    }

    /// Adds a key, on any device.
    pub fn add(control: ControlId, new: impl Into<Shortcut>) -> Self {
        Self::Key { control, old: None, new: Some(new.into()), on_conflict: OnConflict::Refuse }
    }

    /// Takes a key away.
    pub fn unbind(control: ControlId, old: impl Into<Shortcut>) -> Self {
        Self::Key { control, old: Some(old.into()), new: None, on_conflict: OnConflict::Refuse }
    }

    /// Says how a change of a key settles a conflict.
    #[must_use]
    pub fn on_conflict(mut self, choice: OnConflict) -> Self {
        if let Self::Key { on_conflict, .. } = &mut self {
            *on_conflict = choice;
        }
        self
    }
}

impl Menu<'_> {
    pub fn edited(&self, edit: &ProfileEdit) -> Result<Bindings, Fault> {
        let mut profile = self.profile.clone();
        match *edit {
            ProfileEdit::Key { control, old, new, on_conflict } => {
                let row = self.defined(control)?;
                self.change_key(&mut profile, row, old, new)?;
                if let Some(new) = new.filter(|new| !row.keys(&self.profile, |_| true).contains(new)) {
                    self.settle_conflicts(&mut profile, row, [old, Some(new)], on_conflict)?;
                }
                self.forget_lost(&mut profile, row.action());
            }
            ProfileEdit::Toggle(name) => {
                if self.sources.actions.get(&name).is_none_or(|action| action.value != ValueKind::Button) {
                    let fault = Fault::new(format!("`{name}` is not a button action"));
                    return Err(fault.help("only a button can be toggled"));
                }
                profile.toggles.insert(name);
            }
            ProfileEdit::Hold(name) => _ = profile.toggles.remove(&name),
            ProfileEdit::Option(name, ref value) => {
                let option = self.sources.options.get(&name).ok_or_else(|| {
                    let fault = Fault::new(format!("there is no player option `{name}`"));
                    fault
                        .help("enable a feature that has it")
                        .suggest(name.as_str(), self.sources.options.keys())
                })?;
                profile.options.insert(name, option.check(name, value)?);
                self.sources.try_options(&profile).map_err(|fault| {
                    Fault::new(format!("the option `{name}` cannot be {value}: {}", fault.message))
                        .help("choose another value")
                })?;
            }
            ProfileEdit::ResetControl(control) => {
                let row = self.defined(control)?;
                for (context, mapping) in &row.mappings {
                    profile.clear(*context, mapping.action, mapping.key());
                }
                profile.toggles.remove(&row.action());
                self.forget_lost(&mut profile, row.action());
            }
            ProfileEdit::ResetAction(name) => {
                profile.keys.retain(|&(_, action, _), _| action != name);
                profile.toggles.remove(&name);
            }
            ProfileEdit::ResetOption(name) => _ = profile.options.remove(&name),
            ProfileEdit::ResetAll => profile = Bindings::default(),
        }
        Ok(profile)
    }

    fn defined(&self, control: ControlId) -> Result<&Row<'_>, Fault> {
        self.row(control).ok_or_else(|| {
            Fault::new(format!("this control of `{}` is gone", control.0.1)).help("list the controls again")
        })
    }

    /// A player who has chosen anew has no use for what an update left behind.
    fn forget_lost(&self, profile: &mut Bindings, action: Name) {
        profile.keys.retain(|id, _| id.1 != action || !self.lost.contains(id));
    }

    fn settle_conflicts(
        &self,
        profile: &mut Bindings,
        row: &Row<'_>,
        [old, new]: [Option<Shortcut>; 2],
        choice: OnConflict,
    ) -> Result<(), Fault> {
        let Some(new) = new else { return Ok(()) };
        for rival in self.rivals(row, new) {
            let given = match choice {
                OnConflict::KeepBoth => continue,
                OnConflict::Replace => None,
                OnConflict::Swap if old.is_some_and(|old| old.key().is_pressable() != rival.is_axis) => old,
                OnConflict::Swap => {
                    return Err(Fault::new("there is no key to swap for").help("replace it, or keep both"));
                }
                OnConflict::Refuse => {
                    let fault = Fault::new(format!("`{}` is on {new} already", rival.action()));
                    return Err(fault.help("swap them, replace it, or keep both"));
                }
            };
            for taken in rival.keys(&self.profile, |_| true).into_iter().filter(|own| own.overlaps(new)) {
                self.change_key(profile, rival, Some(taken), given)?;
            }
        }
        Ok(())
    }

    fn change_key(
        &self,
        profile: &mut Bindings,
        row: &Row<'_>,
        old: Option<Shortcut>,
        new: Option<Shortcut>,
    ) -> Result<(), Fault> {
        let (action, free) = (row.action(), row.keys(profile, |mapping| mapping.rebindable));
        let is_fixed = |keys| row.keys(profile, |mapping| !mapping.rebindable).contains(&keys);
        if let Some(old) = old.filter(|old| !free.contains(old) && !is_fixed(*old)) {
            return Err(Fault::new(format!("`{action}` is not on {old}")).help("list the controls again"));
        }
        if old.is_some_and(|old| !free.contains(&old)) || row.mappings.iter().all(|(_, it)| !it.rebindable) {
            let fault = Fault::new(format!("that key of `{action}` cannot be changed"));
            return Err(fault.help("its pack has marked it with `rebindable = false`"));
        }
        for context in BTreeSet::from_iter(row.mappings.iter().map(|&(context, _)| context)) {
            let own = row.mappings.iter().filter(|(own, mapping)| *own == context && mapping.rebindable);
            let mut lists = Vec::from_iter(own.map(|(_, it)| (it.key(), profile.keys_of(context, it))));
            let new =
                new.filter(|&new| old == Some(new) || !lists.iter().any(|(_, keys)| keys.contains(&new)));
            if let Some(old) = old {
                for (_, keys) in &mut lists {
                    *keys = keys.iter().filter_map(|&own| if own == old { new } else { Some(own) }).collect();
                }
            } else if let Some(new) = new {
                // It takes the modifiers and triggers of a mapping on its own device, best of one that is unbound.
                let is_fixed_here = lists.is_empty();
                let roomy = lists.iter_mut().filter(|(_, keys)| keys.len() < MOST_KEYS);
                match roomy.max_by_key(|(default, keys)| (default.device() == new.device(), keys.is_empty()))
                {
                    Some((_, keys)) => keys.push(new),
                    None if is_fixed_here => {}
                    None => {
                        let fault = Fault::new(format!("`{action}` has no room for another key"));
                        return Err(fault.help("replace one of its keys"));
                    }
                }
            }
            for (default, keys) in lists {
                profile.set_keys((context, action, default), keys);
            }
        }
        Ok(())
    }
}
