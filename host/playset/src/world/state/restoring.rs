//! Puts back what saved actors had. What the files granted comes back as if its owner were being reloaded.

use std::collections::BTreeMap;
use std::sync::Arc;

use playset_abilities::{SetEffect, Timing};
use playset_catalog::SourceId;
use playset_core::{Actor, Name};

use super::State;
use super::returning::Restorer;
use crate::mode::AbilitySet;
use crate::save::{Held, HeldEffect, Holdings, SavedGrant, Who};
use crate::world::ledger::{Author, Grant, Named, Token};
use crate::world::saves::Returning;

/// By the file of its sets, what has become of the effects that they gave an actor.
type OfSets = BTreeMap<Option<SourceId>, Vec<(Name, SetEffect)>>;

impl Restorer<'_> {
    fn stand_in(&mut self, source: Option<SourceId>) -> Author {
        let unit =
            *self.returning.stand_ins.entry(source).or_insert_with(|| self.state.units.add_stand_in(source));
        Author { owner: unit, maker: unit, timing: Timing::Play }
    }

    fn carried(&mut self, actor: Actor) -> &mut Holdings {
        self.state.saves.carried.parts.entry(actor).or_default()
    }

    /// Every actor has its attributes before any has an effect, which may read another's.
    pub(super) fn put_back_holdings(&mut self, mut all: Vec<(Actor, Holdings)>) {
        let effects = all.iter_mut().flat_map(|(_, has)| &mut has.effects);
        self.state.abilities.renumber(effects.map(|held| &mut held.effect));
        for (actor, has) in &mut all {
            self.put_back_granted(*actor, has);
        }
        for (actor, has) in all {
            self.put_back_played(actor, has);
        }
        self.state.abilities.lend_abilities();
    }

    fn put_back_granted(&mut self, actor: Actor, has: &mut Holdings) {
        for cooldown in &has.cooldowns {
            if !self.state.abilities.restore_kept_cooldown(actor, cooldown) {
                self.returning.homeless.insert(format!("the cooldown of `{}`", cooldown.name));
                self.carried(actor).cooldowns.push(cooldown.clone());
            }
        }
        let definitions = self.state.mode.abilities.clone();
        for gone in has.abilities.extract_if(.., |ability| definitions.ability(ability.name).is_none()) {
            self.returning.homeless.insert(format!("ability `{}`", gone.name));
            if gone.cooldown.is_some() {
                self.carried(actor).abilities.push(gone);
            }
        }
        if has.attributes.len() + has.tags.len() + has.abilities.len() > 0 {
            let by = self.stand_in(None);
            let set = self.state.abilities.stand_in(
                (actor, by.owner.owner()),
                &has.attributes,
                &has.tags,
                &has.abilities,
            );
            self.state.ledger.add(Grant::Set(None, set), Some(actor), by);
            self.returning.actors.push(actor);
        }
    }

    fn put_back_played(&mut self, actor: Actor, has: Holdings) {
        let mut of_sets = OfSets::new();
        for used in has.used {
            let effect = if used.lasted { SetEffect::Ended } else { SetEffect::Once };
            match used.owner.source() {
                Some(source) if !self.has_file(source) => self.carried(actor).used.push(used),
                source => of_sets.entry(source).or_default().push((used.name, effect)),
            }
        }
        for mut held in has.effects {
            // Each application that has an owner must be one that can be taken back.
            if held.owner.is_some() {
                let known = held.in_sets.min(MOST_SETS) + held.tickets.len() as u32;
                held.effect.applications = held.effect.applications.min(known);
            }
            if held.effect.applications > 0 && self.put_back_effect(actor, &held, &mut of_sets).is_none() {
                self.returning.homeless.insert(format!("effect `{}`", held.effect.name));
                self.carried(actor).effects.push(held);
            }
        }
        for (source, effects) in of_sets {
            let by = self.stand_in(source);
            let set = self.state.abilities.stand_in_for_effects(actor, by.owner.owner(), &effects);
            self.state.ledger.add(Grant::Set(None, set), Some(actor), by);
        }
        for grant in has.grants {
            if let Some(left) = self.put_back_grant(Some(actor), grant) {
                self.carried(actor).grants.push(left);
            }
        }
        if !has.presses.is_empty() {
            self.returning.presses.push((actor, has.presses));
        }
    }

    /// `None` if it has no home.
    fn put_back_effect(&mut self, actor: Actor, held: &HeldEffect, of_sets: &mut OfSets) -> Option<()> {
        let authors: Vec<Author> =
            held.tickets.iter().map(|ticket| self.author(ticket.by)).collect::<Option<_>>()?;
        let source = held.owner.and_then(Who::source);
        let owner = match held.owner {
            Some(_) if source.is_some_and(|source| !self.has_file(source)) => return None,
            Some(who) if !authors.is_empty() => Some(self.unit(who)?),
            Some(_) => Some(self.stand_in(source).owner),
            None => None,
        };
        let (state, name) = (&mut *self.state, held.effect.name);
        let handle =
            state.abilities.restore_effect(actor, owner.map(|unit| unit.owner()), &held.effect).ok()?;
        let in_sets = held.in_sets.min(held.effect.applications).min(MOST_SETS) as usize;
        if in_sets > 0 {
            let effect = (name, handle.map_or(SetEffect::Ended, SetEffect::Lasting));
            of_sets.entry(source).or_default().extend(std::iter::repeat_n(effect, in_sets));
        }
        let Some(handle) = handle else { return Some(()) };
        for (ticket, by) in held.tickets.iter().zip(authors) {
            state.abilities.set_up_with_effect(handle, by.timing);
            state.ledger.put_back(
                ticket.token.map(Token::from_bits),
                Grant::Effect(name, handle),
                Some(actor),
                by,
            );
        }
        Some(())
    }

    /// Gives it back if it is to be carried.
    pub(super) fn put_back_grant(&mut self, actor: Option<Actor>, grant: SavedGrant) -> Option<SavedGrant> {
        let by = self.author(grant.by);
        // What a build has replicated is for that version alone.
        if matches!(grant.by.owner, Who::Feature(_) | Who::Action(..))
            && !(by.is_some() && self.is_as_it_was(grant.by.owner))
        {
            return None;
        }
        if by.and_then(|by| self.grant(actor, &grant, by)).is_some() {
            return None;
        }
        self.returning.homeless.insert(grant.what.label());
        Some(grant)
    }

    fn is_as_it_was(&self, who: Who) -> bool {
        let Some(SourceId::Feature(name)) = who.source() else { return !self.versions.is_empty() };
        self.state
            .mode
            .feature(name)
            .is_some_and(|it| self.versions.get(&name) == Some(&it.planned.pack.version))
    }

    /// `None` if it has no home.
    fn grant(&mut self, actor: Option<Actor>, grant: &SavedGrant, by: Author) -> Option<()> {
        if let Held::Replicated(key, bytes) = &grant.what {
            self.state.replicate(*key, actor, bytes, by);
            return Some(());
        }
        let actor = actor?;
        let named = match grant.what {
            Held::Context(name) => Named::Context(name),
            Held::Tag(name) => Named::Tag(name),
            Held::InputBlock(name) => Named::InputBlock(name),
            Held::Inhibition => Named::Inhibition,
            Held::Hold(state) => Named::Hold(state),
            Held::PawnClass(name) => Named::PawnClass(name),
            Held::Move(ability, input) => Named::Move(ability, input),
            Held::NamedSet(name) => {
                let definition =
                    Arc::clone(&self.state.mode.linked.as_ref()?.ability_sets.get(&name)?.definition);
                return self.state.give(actor, &AbilitySet { name: Some(name), definition }, by).ok();
            }
            Held::Set(ref set) => {
                return self
                    .state
                    .give(actor, &AbilitySet { name: None, definition: Arc::clone(set) }, by)
                    .ok();
            }
            Held::Component(name, ref json) => {
                self.state.add_component(actor, name, json, by);
                return Some(());
            }
            Held::ComponentValue(name, ref json) => {
                let stand_in = self.stand_in(None);
                self.state.add_component(actor, name, json, stand_in);
                self.state.write_component(actor, name, json, by);
                self.returning.written.push((actor, grant.clone()));
                return Some(());
            }
            Held::Replicated(..) => return None,
        };
        self.state.grant(actor, named, by).ok()
    }
}

/// Keeps a small file from asking for gigabytes.
const MOST_SETS: u32 = 256;

impl State {
    /// Carries what only a stand-in holds, now that today's grants have been made.
    pub(in crate::world) fn carry_the_homeless(&mut self, returning: &mut Returning) {
        let Some(&stand_in) = returning.stand_ins.get(&None) else { return };
        let (abilities, parts, owner) = (&self.abilities, &mut self.saves.carried.parts, stand_in.owner());
        for &actor in &returning.actors {
            let mut left = Holdings::default();
            for attribute in abilities.save_attributes(actor) {
                if abilities.attribute_owners(actor, attribute.name).all(|it| it == owner) {
                    returning.homeless.insert(format!("attribute `{}`", attribute.name));
                    left.attributes.extend(attribute.played.then_some(attribute));
                }
            }
            for ability in abilities.save_abilities(actor) {
                if abilities.ability_owners(actor, ability.name).all(|it| it.0 == owner) {
                    returning.homeless.insert(format!("ability `{}`", ability.name));
                    left.abilities.extend(ability.cooldown.is_some().then_some(ability));
                }
            }
            if !left.is_empty() {
                parts.entry(actor).or_default().add(&left);
            }
        }
        for (actor, grant) in returning.written.drain(..).filter(|it| self.actors.get(it.0).is_some()) {
            let Held::ComponentValue(name, _) = grant.what else { continue };
            if self
                .ledger
                .named(actor)
                .all(|(named, by)| named != Named::Component(name) || by.owner == stand_in)
            {
                returning.homeless.insert(grant.what.label());
                parts.entry(actor).or_default().grants.push(grant);
            }
        }
    }
}
