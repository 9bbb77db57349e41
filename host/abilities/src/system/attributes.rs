//! Changing base values directly, and watching attributes and tags.

use playset_core::{Actor, Name};

use crate::{AbilitySystem, Error, Op, Result};

impl AbilitySystem {
    /// Adds to an attribute's base value, as an instant effect would.
    ///
    /// # Errors
    /// If the actor or its attribute is missing, or the number is not finite.
    pub fn add_to_base(
        &mut self,
        actor: Actor,
        attribute: Name,
        value: f64,
        instigator: Option<Actor>,
    ) -> Result<()> {
        self.change_base(actor, attribute, (Op::Add, value), instigator)
    }

    /// Sets an attribute's base value, within its limits.
    ///
    /// # Errors
    /// As [`add_to_base`](Self::add_to_base).
    pub fn set_base(
        &mut self,
        actor: Actor,
        attribute: Name,
        value: f64,
        instigator: Option<Actor>,
    ) -> Result<()> {
        self.change_base(actor, attribute, (Op::Override, value), instigator)
    }

    /// Asks for a [notice](crate::Notice::Attribute) when this attribute changes on any actor. Counted.
    pub fn watch_attribute(&mut self, attribute: Name) {
        self.out.attributes.add(attribute);
    }

    /// The inverse of [`watch_attribute`](Self::watch_attribute).
    pub fn unwatch_attribute(&mut self, attribute: Name) {
        self.out.attributes.remove(attribute);
    }

    /// Asks for a [notice](crate::Notice::Tag) when this tag comes or goes on any actor. Counted.
    pub fn watch_tag(&mut self, tag: Name) {
        self.out.tags.add(tag);
    }

    /// The inverse of [`watch_tag`](Self::watch_tag).
    pub fn unwatch_tag(&mut self, tag: Name) {
        self.out.tags.remove(tag);
    }

    /// Asks for notices about every attribute and tag, watched or not.
    pub fn set_watch_all(&mut self, all: bool) {
        (self.out.attributes.all, self.out.tags.all) = (all, all);
    }

    fn change_base(&mut self, actor: Actor, name: Name, change: (Op, f64), by: Option<Actor>) -> Result<()> {
        let (op, value) = change;
        self.actors.get(actor)?.find_attribute(name).ok_or(Error::NoSuchAttribute(name))?;
        if !value.is_finite() {
            return Err(Error::NotFinite(name));
        }
        let mut cause = self.supplied_cause(by);
        self.actors.living(actor).ask_for_change(name, op, value, &mut cause, &mut self.out);
        self.settle();
        Ok(())
    }
}
