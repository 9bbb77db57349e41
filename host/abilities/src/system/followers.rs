//! What follows a lasting effect or an attribute: lent abilities, and live magnitudes.
//!
//! Whatever may put these out of date only marks its actor. They are brought up to date before any reaction.

use playset_core::{Actor, CauseKind};
use smallvec::SmallVec;

use super::active::ActiveEffect;
use crate::{AbilityGrant, AbilitySystem, Application, EffectHandle, Error, Notice, Owner, Subject};

/// The owner of the abilities that effects lend.
pub(super) const LENT: Owner = Owner(u64::MAX - 1);

/// Live magnitudes that still move each other after this many changes apiece never settle.
const CHANGES: usize = 32;

impl ActiveEffect {
    fn subject(&self, of: Subject) -> Option<Actor> {
        match of {
            Subject::Target => Some(self.actor),
            Subject::Instigator => self.cause.instigator,
        }
    }
}

impl AbilitySystem {
    /// Makes an effect's live magnitudes follow the actors that they read.
    pub(super) fn follow(&mut self, handle: EffectHandle) {
        let effect = &self.effects[handle.0];
        for subject in effect.definition.live_formulas().filter_map(|(_, it)| effect.subject(it.of)) {
            let Ok(state) = self.actors.get_mut(subject) else { continue };
            state.is_followed = true;
            let followers = self.followers.entry(subject).or_default();
            followers.retain(|other| *other != handle && self.effects.get(other.0).is_some());
            followers.push(handle);
            self.out.mark_stale(subject);
        }
    }

    /// Lets the live magnitudes that follow an actor keep their values, while it is taken apart.
    #[doc(hidden)]
    #[inline]
    pub fn release_followers(&mut self, actor: Actor) {
        self.followers.remove(&actor);
    }

    pub(super) fn follow_up(&mut self) {
        let (mut next, mut changes) = (0, 0);
        let mut moved = SmallVec::<[EffectHandle; 16]>::new();
        while let Some(&actor) = self.out.stale.get(next) {
            next += 1;
            // One that is marked again from here on must come again.
            if next == self.out.stale.len() {
                self.out.stale.clear();
                next = 0;
            }
            self.update_loans(actor);
            let followers = self.followers.get(&actor).map(|all| SmallVec::<[_; 16]>::from_slice(all));
            for handle in followers.into_iter().flatten() {
                if !self.refresh(handle) || !self.moves_another(handle) {
                    continue;
                }
                if !moved.contains(&handle) {
                    moved.push(handle);
                }
                changes += 1;
                if changes > moved.len() * (CHANGES + moved.len()) {
                    let ActiveEffect { actor, name, .. } = self.effects[handle.0];
                    self.out.push(Notice::Error { actor, error: Error::Runaway { actor, name } });
                    self.end_effect(handle, CauseKind::Removal);
                    changes = 0;
                }
            }
        }
    }

    /// Works an effect's live magnitudes out again, and says whether any changed. One whose instigator is gone
    /// keeps its value, and a mirrored one has the server's.
    fn refresh(&mut self, handle: EffectHandle) -> bool {
        let effect = self.effects.get(handle.0).filter(|effect| !self.mirrors.contains_key(&effect.actor));
        let Some(effect) = effect else { return false };
        let by = Application { owner: None, instigator: effect.cause.instigator, magnitudes: &effect.given };
        let mut amounts = effect.amounts.clone();
        for (at, formula) in effect.definition.live_formulas() {
            if effect.subject(formula.of).is_some_and(|subject| self.actors.get(subject).is_ok()) {
                amounts[at] = self.amount(effect.actor, effect.name, formula, by).unwrap_or(amounts[at]);
            }
        }
        let effect = &mut self.effects[handle.0];
        if amounts == effect.amounts {
            return false;
        }
        (effect.amounts, effect.cause.kind) = (amounts, CauseKind::Lasting);
        effect.replace_modifiers(effect.age, self.actors.living(effect.actor), &mut self.out);
        true
    }

    /// Whether a live magnitude may read what an effect changes. That can be through a limit, so the names
    /// of the attributes count only if the actor has no limit that follows one.
    fn moves_another(&self, handle: EffectHandle) -> bool {
        let effect = &self.effects[handle.0];
        let limits = self.actors.view(effect.actor).attributes.iter().map(|it| it.grants[0].1);
        let changes = |name| effect.definition.modifiers.iter().any(|modifier| modifier.attribute == name);
        let reaches =
            |name| changes(name) || limits.clone().any(|it| it.name == name && it.follows().next().is_some());
        let others = self.followers.get(&effect.actor).into_iter().flatten();
        others.filter_map(|other| self.effects.get(other.0)).any(|other| {
            other
                .definition
                .live_formulas()
                .any(|(_, formula)| formula.attributes().any(|(_, name)| reaches(name)))
        })
    }

    /// Gives an actor exactly the abilities that its effects lend. A mirrored one gets them from its image.
    fn update_loans(&mut self, actor: Actor) {
        if self.mirrors.contains_key(&actor) {
            return;
        }
        let state = self.actors.view(actor);
        let effects = state.effects.iter().map(|handle| &self.effects[handle.0]).filter(|it| !it.suspended);
        let mut wanted: SmallVec<[AbilityGrant; 4]> =
            effects.flat_map(|effect| &effect.definition.grants_abilities).copied().collect();
        let mut over = SmallVec::<[AbilityGrant; 4]>::new();
        for granted in &state.abilities {
            for &(_, input) in granted.grants.iter().filter(|grant| grant.0 == LENT) {
                let grant = AbilityGrant::new(granted.name, input);
                match wanted.iter().position(|&other| other == grant) {
                    Some(at) => _ = wanted.remove(at),
                    None => over.push(grant),
                }
            }
        }
        for grant in wanted {
            if let Err(error) = self.give_ability(actor, grant, LENT) {
                self.out.push(Notice::Error { actor, error });
            }
        }
        for grant in over {
            self.take_ability(actor, grant, LENT);
        }
    }
}
