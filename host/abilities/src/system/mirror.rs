//! Following another system's actors, with this one's predictions laid over them.
//!
//! Nothing is replayed, since an ability's code cannot be. Each change that was made here is noted under a
//! key. An image replaces all that its key covers, accepted or refused, and leaves the rest standing.

use std::sync::Arc;

use playset_core::{Actor, Cause, CauseKind, Name};
use smallvec::SmallVec;

use super::activation::Instance;
use super::active::ActiveEffect;
use super::targeting::Aim;
use crate::state::{Granted, finite};
use crate::timers::Due;
use crate::{
    AbilityEvent, AbilityImage, AbilitySystem, Activation, AttributeDefinition, EffectEvent, EffectHandle,
    EffectImage, Image, Moment, Notice, Op, Owner, Recharge, Result, RunImage,
};

/// The owner of whatever is mirrored.
pub(super) const REMOTE: Owner = Owner(u64::MAX);

/// What is remembered of a mirrored actor. Each `key` is that of the last change that was made here.
#[derive(Default)]
pub(super) struct Mirror {
    bases: Vec<(Name, f64)>,
    /// Predicted changes of base values, oldest first.
    changes: Vec<(u64, Name, f64)>,
    abilities: Vec<Watched>,
    effects: Vec<Bound>,
}

struct Watched {
    name: Name,
    recharge: Recharge,
    ready_key: u64,
    run: Option<(Activation, RunImage)>,
    run_key: u64,
    /// The last run that was started from an image, and so has no code and no timer.
    copy: Option<Activation>,
}

struct Bound {
    /// The other system's id, once it is known.
    id: Option<u64>,
    handle: EffectHandle,
    /// `None` once the effect is gone here.
    age: Option<u64>,
    key: u64,
}

impl Moment {
    fn covers(self, key: u64) -> bool {
        self.confirmed.is_none_or(|confirmed| key <= confirmed)
    }
}

impl AbilitySystem {
    /// Refills `image` with what an actor has.
    #[doc(hidden)]
    pub fn capture(&self, actor: Actor, image: &mut Image) {
        fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
            list.clear();
            list.extend(items);
        }
        let state = self.actors.view(actor);
        let attributes = state.attributes.iter();
        refill(
            &mut image.attributes,
            attributes.map(|it| AttributeDefinition { value: it.base, ..it.grants[0].1 }),
        );
        refill(&mut image.tags, state.loose_tags.iter().map(|&(tag, _)| tag));
        refill(&mut image.blocked_inputs, state.blocked_inputs.iter().map(|&(action, _)| action));
        image.inhibited = !state.inhibitors.is_empty();
        let abilities = state.abilities.iter().filter(|it| it.ability.is_some()).map(|it| AbilityImage {
            name: it.name,
            inputs: it.inputs().collect(),
            recharge: if self.ignore_cooldowns { Recharge::default() } else { it.recharge },
            run: self.run_of(it).map(|(_, run)| run),
        });
        refill(&mut image.abilities, abilities);
        let effects = state.effects.iter().map(|handle| {
            let effect = &self.effects[handle.0];
            EffectImage {
                id: handle.to_bits(),
                name: effect.name,
                owned: effect.owner.is_some(),
                applications: effect.applications,
                amounts: effect.amounts.to_vec(),
                ends: self.timers.tick_of(effect.expiry),
                length: effect.length,
                instigator: effect.cause.instigator,
            }
        });
        refill(&mut image.effects, effects);
        image.effects.sort_unstable_by_key(|image| {
            let effect = &self.effects[EffectHandle::from_bits(image.id).0];
            (effect.rank, effect.age)
        });
    }

    /// Makes an actor match an image, apart from the predictions that the image does not cover yet.
    /// Periodic effects do not act here, and what is not defined here is passed over.
    ///
    /// # Errors
    /// If the actor is gone, or the image's attributes could not be granted.
    #[doc(hidden)]
    pub fn mirror(&mut self, actor: Actor, image: &Image, moment: Moment) -> Result<()> {
        self.actors.get(actor)?;
        let mut mirror = self.mirrors.remove(&actor).unwrap_or_default();
        self.actors.living(actor).may_act = moment.confirmed.is_some();
        let granted = self.mirror_limits(actor, image);
        self.mirror_tags(actor, image);
        self.mirror_abilities(actor, &mut mirror, image, moment);
        self.mirror_effects(actor, &mut mirror, image, moment);

        // Last, so that no base is clamped to a limit which an effect is about to move.
        mirror.changes.retain(|&(key, ..)| !moment.covers(key));
        let state = self.actors.living(actor);
        for attribute in image.attributes.iter().filter(|_| granted.is_ok()) {
            let predicted = mirror.changes.iter().filter(|change| change.1 == attribute.name);
            let base = predicted.fold(attribute.value, |base, change| finite(base + change.2));
            state.change_base(attribute.name, Op::Override, base, &Cause::NONE, &mut self.out);
        }
        self.watch(actor, &mut mirror, None);
        self.mirrors.insert(actor, mirror);
        self.settle();
        granted
    }

    /// Notes all that has changed on a mirrored actor since the last call, or the last image, as predicted
    /// under this key. Keys start at 1 and never go down.
    #[doc(hidden)]
    pub fn note_predictions(&mut self, actor: Actor, key: u64) {
        if let Some(mut mirror) = self.mirrors.remove(&actor) {
            self.watch(actor, &mut mirror, Some(key));
            self.mirrors.insert(actor, mirror);
        }
    }

    pub(super) fn only_follows(&self, actor: Actor) -> bool {
        !self.actors.view(actor).may_act && self.mirrors.contains_key(&actor)
    }

    fn run_of(&self, granted: &Granted) -> Option<(Activation, RunImage)> {
        let activation = granted.running?;
        let instance = &self.instances[activation.0];
        Some((activation, RunImage { committed: instance.committed, aiming: instance.aim.open }))
    }

    /// Brings the memory up to date. With a key, each difference is a prediction.
    fn watch(&self, actor: Actor, mirror: &mut Mirror, key: Option<u64>) {
        let state = self.actors.view(actor);
        for (&(name, old), key) in mirror.bases.iter().zip(key.into_iter().cycle()) {
            let new = state.find_attribute(name).map_or(old, |at| state.attributes[at].base);
            mirror.changes.extend((new != old).then(|| (key, name, finite(new - old))));
        }
        mirror.bases.clear();
        mirror.bases.extend(state.attributes.iter().map(|it| (it.name, it.base)));

        for watched in &mut mirror.abilities {
            let Some(granted) = state.granted(watched.name) else { continue };
            if std::mem::replace(&mut watched.recharge, granted.recharge) != granted.recharge {
                watched.ready_key = key.unwrap_or(watched.ready_key);
            }
            let run = self.run_of(granted);
            if std::mem::replace(&mut watched.run, run) != run {
                watched.run_key = key.unwrap_or(watched.run_key);
            }
        }

        for &handle in &state.effects {
            if !mirror.effects.iter().any(|bound| bound.handle == handle) {
                mirror.effects.push(Bound { id: None, handle, age: None, key: 0 });
            }
        }
        for bound in &mut mirror.effects {
            let age = self.effects.get(bound.handle.0).map(|effect| effect.age);
            if std::mem::replace(&mut bound.age, age) != age {
                bound.key = key.unwrap_or(bound.key);
            }
        }
    }

    fn mirror_limits(&mut self, actor: Actor, image: &Image) -> Result<()> {
        let state = self.actors.living(actor);
        let same = |a: &AttributeDefinition, b: &AttributeDefinition| {
            (a.name, a.min, a.max) == (b.name, b.min, b.max)
        };
        let held = state.attributes.iter().map(|it| &it.grants[0].1);
        let stale: Vec<Name> = held
            .filter(|old| !image.attributes.iter().any(|new| same(old, new)))
            .map(|old| old.name)
            .collect();
        if !stale.is_empty() {
            state.revoke_attributes(stale, REMOTE, &mut self.out);
        }
        let new: Vec<_> =
            image.attributes.iter().filter(|it| state.find_attribute(it.name).is_none()).copied().collect();
        if !new.is_empty() {
            state.check_attributes(&new)?;
            state.grant_attributes(&new, REMOTE, &mut self.out);
        }
        Ok(())
    }

    fn mirror_tags(&mut self, actor: Actor, image: &Image) {
        let state = self.actors.living(actor);
        let old: SmallVec<[Name; 8]> =
            state.loose_tags.extract_if(.., |it| it.1 == REMOTE).map(|(tag, _)| tag).collect();
        state.loose_tags.extend(image.tags.iter().map(|&tag| (tag, REMOTE)));
        // Adding first keeps a tag that stays from going and coming.
        state.add_tags(&image.tags, Default::default, &mut self.out);
        state.remove_tags(&old, Default::default, &mut self.out);
        state.blocked_inputs.retain(|it| it.1 != REMOTE);
        state.blocked_inputs.extend(image.blocked_inputs.iter().map(|&action| (action, REMOTE)));
        state.inhibitors.retain(|&owner| owner != REMOTE);
        state.inhibitors.extend(image.inhibited.then_some(REMOTE));
        self.update_suspensions(actor);
    }

    fn mirror_abilities(&mut self, actor: Actor, mirror: &mut Mirror, image: &Image, moment: Moment) {
        let stays = |name: Name| image.abilities.iter().any(|it| it.name == name);
        mirror.abilities.retain(|watched| stays(watched.name));
        let gone = self.actors.living(actor).abilities.extract_if(.., |it| !stays(it.name));
        let cut_short: Vec<Activation> = gone.filter_map(|it| it.running).collect();
        cut_short.into_iter().for_each(|activation| self.finish(activation, AbilityEvent::Canceled));

        for wanted in &image.abilities {
            let name = wanted.name;
            let Some(ability) = self.definitions.get_ability(name) else { continue };
            let abilities = &mut self.actors.living(actor).abilities;
            let at = abilities.binary_search_by_key(&name, |it| it.name).unwrap_or_else(|at| {
                abilities.insert(at, Granted::new(name, ability));
                at
            });
            let granted = &mut abilities[at];
            let inputs =
                wanted.inputs.iter().copied().map(Some).chain(wanted.inputs.is_empty().then_some(None));
            granted.grants = inputs.map(|input| (REMOTE, input)).collect();

            let watched = match mirror.abilities.iter().position(|it| it.name == name) {
                Some(at) => &mut mirror.abilities[at],
                None => mirror.abilities.push_mut(Watched {
                    name,
                    recharge: Recharge::default(),
                    ready_key: 0,
                    run: None,
                    run_key: 0,
                    copy: None,
                }),
            };
            if moment.covers(watched.ready_key) {
                granted.recharge = wanted.recharge.moved(moment.tick, self.now);
            }
            if !moment.covers(watched.run_key) {
                continue;
            }
            let is_copy = granted.running == watched.copy;
            match (granted.running, wanted.run) {
                (None, Some(run)) => watched.copy = self.start_copy(actor, name, run),
                (Some(activation), Some(run)) if is_copy => {
                    let instance = &mut self.instances[activation.0];
                    (instance.committed, instance.aim.open) = (run.committed, run.aiming);
                }
                (Some(activation), None) => {
                    let ended = is_copy && self.instances[activation.0].committed;
                    self.finish(activation, if ended { AbilityEvent::Ended } else { AbilityEvent::Canceled });
                }
                _ => {}
            }
        }
        self.note_holding(actor);
    }

    /// Starts a run that holds its tags and blocks, and does nothing else.
    fn start_copy(&mut self, actor: Actor, name: Name, run: RunImage) -> Option<Activation> {
        let definition = Arc::clone(&self.definitions.get_ability(name)?.definition);
        let activation = Activation(self.instances.insert(Instance {
            actor,
            name,
            definition: Arc::clone(&definition),
            has_code: false,
            event: None,
            committed: run.committed,
            lasting: true,
            timer: None,
            aim: Aim { open: run.aiming, ..Aim::default() },
        }));
        let what = AbilityEvent::Activated;
        self.out.push(Notice::Ability { actor, ability: name, activation: Some(activation), what });
        let state = self.actors.living(actor);
        state.running.push(activation);
        state.granted_mut(name)?.running = Some(activation);
        state.add_tags(&definition.grants_tags, || definition.cause(name), &mut self.out);
        self.update_suspensions(actor);
        Some(activation)
    }

    fn mirror_effects(&mut self, actor: Actor, mirror: &mut Mirror, image: &Image, moment: Moment) {
        let lasting = || image.effects.iter().filter(|it| it.ends.is_none_or(|ends| ends > moment.tick));
        for (rank, wanted) in (0..).zip(lasting()) {
            // An accepted prediction becomes the real thing where it stands, so its cue does not restart.
            let predicted = |bound: &Bound| {
                bound.id.is_none()
                    && self.effects.get(bound.handle.0).is_some_and(|it| it.name == wanted.name)
            };
            let known = mirror.effects.iter().position(|bound| bound.id == Some(wanted.id));
            let at =
                known.or_else(|| mirror.effects.iter().position(|it| predicted(it) && moment.covers(it.key)));
            if at.is_some_and(|at| !moment.covers(mirror.effects[at].key)) {
                continue;
            }
            let old = at.map(|at| mirror.effects.remove(at).handle);
            let Some(handle) = self.copy_effect(actor, old, wanted, moment) else { continue };
            self.put_at(handle, rank, None);
            mirror.effects.push(Bound { id: Some(wanted.id), handle, age: None, key: 0 });
        }
        let over =
            |bound: &mut Bound| moment.covers(bound.key) && !lasting().any(|it| Some(it.id) == bound.id);
        for bound in mirror.effects.extract_if(.., over) {
            self.drop_effect(bound.handle);
        }
        self.update_suspensions(actor);
    }

    fn copy_effect(
        &mut self,
        actor: Actor,
        old: Option<EffectHandle>,
        wanted: &EffectImage,
        moment: Moment,
    ) -> Option<EffectHandle> {
        let amounts = wanted.amounts.iter().copied().collect();
        let applications = wanted.applications.max(1);
        let handle = match old.filter(|old| self.effects.get(old.0).is_some()) {
            Some(handle) => {
                let effect = &mut self.effects[handle.0];
                if (effect.applications, &effect.amounts) != (applications, &amounts) {
                    (effect.applications, effect.amounts) = (applications, amounts);
                    effect.replace_modifiers(effect.age, self.actors.living(actor), &mut self.out);
                }
                handle
            }
            None => {
                let definition = Arc::clone(self.definitions.find_effect(wanted.name).ok()?);
                let mut effect = ActiveEffect {
                    owner: wanted.owned.then_some(REMOTE),
                    applications,
                    age: self.next_age(),
                    ..ActiveEffect::new(wanted.name, definition, actor, amounts)
                };
                (effect.cause.instigator, effect.cause.kind) = (wanted.instigator, CauseKind::Lasting);
                let handle = EffectHandle(self.effects.insert(effect));
                let (effect, state) = (&mut self.effects[handle.0], self.actors.living(actor));
                state.effects.push(handle);
                state.conditional_effects += u32::from(!effect.definition.ongoing.is_empty());
                effect.report(Some(handle), EffectEvent::Applied, &mut self.out);
                if state.meets(&effect.definition.ongoing) {
                    effect.switch(true, state, &mut self.out);
                }
                handle
            }
        };
        let effect = &mut self.effects[handle.0];
        (effect.cause.instigator, effect.length) = (wanted.instigator, wanted.length);
        self.timers.cancel(effect.period.take().map(|(_, timer)| timer));
        self.timers.cancel(effect.expiry);
        effect.expiry = wanted.ends.map(|ends| {
            self.timers.set(self.now.saturating_add(ends - moment.tick), effect.age, Due::Expiry(handle))
        });
        Some(handle)
    }
}
