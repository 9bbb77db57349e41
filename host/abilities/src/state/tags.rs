//! Counted, hierarchical tags.

use playset_core::{Cause, CauseKind, Name};

use super::{Granted, State};
use crate::outbox::{Outbox, Work};
use crate::{Notice, Outcome, TagRequirements, Task};

pub(crate) struct Tag {
    pub name: Name,
    /// Grants of this very tag.
    pub exact: u32,
    /// Grants of it and of those under it.
    pub total: u32,
}

impl State {
    pub fn tag_count(&self, tag: Name) -> u32 {
        self.tags.iter().find(|other| other.name == tag).map_or(0, |tag| tag.total)
    }

    pub fn has_tag(&self, tag: Name) -> bool {
        self.tags.iter().any(|other| other.name == tag)
    }

    pub fn has_forbidden(&self, tags: &TagRequirements) -> bool {
        tags.blocked_by.iter().any(|&tag| self.has_tag(tag))
    }

    pub fn lacks_required(&self, tags: &TagRequirements) -> bool {
        !tags.requires.iter().all(|&tag| self.has_tag(tag))
    }

    pub fn meets(&self, tags: &TagRequirements) -> bool {
        !self.has_forbidden(tags) && !self.lacks_required(tags)
    }

    /// Whether `other` has one of the tags that this actor has under `parent`.
    pub fn shares(&self, parent: Name, other: &Self) -> bool {
        self.tags.iter().any(|tag| tag.exact > 0 && tag.name.is_a(parent) && other.has_tag(tag.name))
    }

    pub fn add_tags(&mut self, tags: &[Name], by: impl Fn() -> Cause, out: &mut Outbox) {
        for (name, exact) in tags.iter().copied().flat_map(lineage) {
            if let Some(tag) = self.tags.iter_mut().find(|tag| tag.name == name) {
                tag.exact += exact;
                tag.total += 1;
            } else {
                let at = self.tags.partition_point(|tag| tag.name < name);
                self.tags.insert(at, Tag { name, exact, total: 1 });
                self.tag_changed(name, true, &by, out);
            }
        }
    }

    /// The inverse of [`Self::add_tags`].
    pub fn remove_tags(&mut self, tags: &[Name], by: impl Fn() -> Cause, out: &mut Outbox) {
        for (name, exact) in tags.iter().copied().flat_map(lineage) {
            let Some(at) = self.tags.iter().position(|tag| tag.name == name) else { continue };
            self.tags[at].exact -= exact;
            self.tags[at].total -= 1;
            if self.tags[at].total == 0 {
                self.tags.remove(at);
                self.tag_changed(name, false, &by, out);
            }
        }
    }

    fn tag_changed(&mut self, tag: Name, present: bool, by: &dyn Fn() -> Cause, out: &mut Outbox) {
        if out.tags.has(tag) && out.guard(self.actor, tag).is_ok() {
            let mut cause = by();
            if !matches!(cause.kind, CauseKind::Expiry | CauseKind::Removal) {
                cause.kind = CauseKind::Lasting;
            }
            out.push_because(Notice::Tag { actor: self.actor, tag, present }, Some(&cause));
        }
        if present && !self.running.is_empty() {
            let yields = |it: &&Granted| {
                it.ability.as_ref().is_some_and(|it| it.definition.canceled_by.contains(&tag))
            };
            for activation in self.abilities.iter().rev().filter(yields).filter_map(|granted| granted.running)
            {
                out.next(Work::Cancel(activation));
            }
        }
        self.wake(out, |wait, _| match wait.task {
            Task::TagAdded(wanted) if present && wanted == tag => Some(Outcome::TagAdded),
            Task::TagRemoved(wanted) if !present && wanted == tag => Some(Outcome::TagRemoved),
            _ => None,
        });
    }
}

/// A tag with 1, then its parents with 0.
fn lineage(tag: Name) -> impl Iterator<Item = (Name, u32)> {
    tag.ancestors().filter(|name| !name.as_str().is_empty()).map(move |name| (name, u32::from(name == tag)))
}
