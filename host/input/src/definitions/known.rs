//! The custom kinds that definitions were made with, kept to make each player's own from them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use playset_core::{Fault, Name, Value};

use crate::{Kinds, ModifierKind, TriggerKind};

/// By `type`, and then by the text of the table. A table that was refused is `None`.
type Made<T> = BTreeMap<Name, BTreeMap<String, Option<Arc<T>>>>;

#[derive(Default)]
pub(crate) struct Known {
    triggers: Made<dyn TriggerKind>,
    modifiers: Made<dyn ModifierKind>,
}

fn find<T: ?Sized>(
    made: &Made<T>,
    name: Name,
    config: &Value,
    with_config: impl Fn(&T) -> Option<Arc<T>>,
) -> Result<Arc<T>, Fault> {
    let found = made.get(&name).and_then(|uses| match uses.get(&config.to_string()) {
        Some(same) => same.clone(),
        None => with_config(uses.values().flatten().next()?),
    });
    found.ok_or_else(|| Fault::new(format!("`{name}` does not take {config}")).help("choose another value"))
}

impl Kinds for Known {
    fn trigger(&self, name: Name, config: &Value) -> Result<Arc<dyn TriggerKind>, Fault> {
        find(&self.triggers, name, config, |kind| kind.with_config(config))
    }

    fn modifier(&self, name: Name, config: &Value) -> Result<Arc<dyn ModifierKind>, Fault> {
        find(&self.modifiers, name, config, |kind| kind.with_config(config))
    }
}

/// Passes on to the game's kinds, and notes what they give.
pub(super) struct Noting<'a> {
    pub kinds: &'a dyn Kinds,
    pub known: RefCell<Known>,
}

fn note<T: ?Sized>(made: &mut Made<T>, name: Name, config: &Value, kind: &Result<Arc<T>, Fault>) {
    made.entry(name).or_default().insert(config.to_string(), kind.as_ref().ok().cloned());
}

impl Kinds for Noting<'_> {
    fn trigger(&self, name: Name, config: &Value) -> Result<Arc<dyn TriggerKind>, Fault> {
        let kind = self.kinds.trigger(name, config);
        note(&mut self.known.borrow_mut().triggers, name, config, &kind);
        kind
    }

    fn modifier(&self, name: Name, config: &Value) -> Result<Arc<dyn ModifierKind>, Fault> {
        let kind = self.kinds.modifier(name, config);
        note(&mut self.known.borrow_mut().modifiers, name, config, &kind);
        kind
    }
}
