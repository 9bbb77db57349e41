//! What an actor's set-up gives when it is granted in order to an actor that has never played.

use std::sync::Arc;

use playset_core::{Actor, Name};
use smallvec::SmallVec;

use super::active::{ActiveEffect, Amounts};
use crate::given::{Applied, Gift, Given};
use crate::{AbilitySetDefinition, AbilitySystem, AttributeDefinition, Owner, Timing};

/// Most actors are set up like some other, so this many results are remembered.
const MOST_REMEMBERED: usize = 32;

pub(super) struct Fresh {
    steps: Vec<(Owner, Step)>,
    /// The grant that counts for each attribute, and the base that it ends with.
    pub attributes: Vec<(AttributeDefinition, f64)>,
    /// For each effect of each set of the set-up, in order.
    pub effects: Vec<FreshEffect>,
}

pub(super) enum FreshEffect {
    KeptOff,
    Once,
    Lasting(Amounts),
}

/// All of a grant that the result depends on.
#[derive(PartialEq)]
enum Step {
    Set(Same),
    /// Of a set from play, only the starting values and limits count.
    Attributes(Same),
    Tag(Name),
    Effect(Name, Amounts),
}

/// Compares by address, which is cheap and errs on the safe side.
struct Same(Arc<AbilitySetDefinition>);

impl PartialEq for Same {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl AbilitySystem {
    /// The actor's grants must be in their order.
    pub(super) fn fresh(&mut self, actor: Actor) -> Arc<Fresh> {
        let given = self.actors.view(actor).given.iter();
        let steps: SmallVec<[_; 16]> =
            given.filter_map(|given| Some((given.owner, self.step(given)?))).collect();
        if let Some(known) = self.fresh.iter().find(|known| known.steps[..] == steps[..]) {
            return Arc::clone(known);
        }
        let fresh = Arc::new(Self::new(&self.definitions).rehearse(steps.into_vec()));
        self.fresh.truncate(MOST_REMEMBERED - 1);
        self.fresh.insert(0, Arc::clone(&fresh));
        fresh
    }

    fn step(&self, given: &Given) -> Option<Step> {
        Some(match &given.what {
            Gift::Set(set) if given.timing != Timing::Play => Step::Set(Same(Arc::clone(&set.definition))),
            Gift::Set(set) if set.definition.attributes.is_empty() => return None,
            Gift::Set(set) => Step::Attributes(Same(Arc::clone(&set.definition))),
            Gift::Tag(tag) => Step::Tag(*tag),
            Gift::Effect(handle) => {
                let effect = self.effects.get(handle.0)?;
                Step::Effect(effect.name, effect.amounts.clone())
            }
        })
    }

    /// Takes the steps in an empty system.
    fn rehearse(mut self, steps: Vec<(Owner, Step)>) -> Fresh {
        let actor = Actor::from_parts(0, 0);
        self.add_actor(actor).expect("the system is empty");
        self.begin_change();
        for &(owner, ref step) in &steps {
            match step {
                Step::Set(set) => {
                    _ = self.give_all_but_abilities(actor, &set.0, owner, Timing::Setup, |_| false)
                }
                Step::Attributes(set) => {
                    self.actors.living(actor).grant_attributes(&set.0.attributes, owner, &mut self.out);
                }
                Step::Tag(tag) => self.give_tags(actor, &[*tag], owner),
                Step::Effect(name, amounts) => {
                    if let Ok(definition) = self.definitions.find_effect(*name) {
                        let effect = ActiveEffect::new(*name, Arc::clone(definition), actor, amounts.clone());
                        self.put_in_place(ActiveEffect { owner: Some(owner), ..effect });
                    }
                }
            }
        }
        self.follow_up();
        self.out.open_changes = 0;
        self.actors.living(actor).apply_limits(&mut self.out);

        let state = self.actors.view(actor);
        let effects =
            state.given.iter().filter_map(Given::set).flat_map(|set| &set.effects).map(
                |applied| match applied {
                    Applied::Lasting(handle) => self
                        .effects
                        .get(handle.0)
                        .map_or(FreshEffect::KeptOff, |it| FreshEffect::Lasting(it.amounts.clone())),
                    Applied::Once => FreshEffect::Once,
                    Applied::No => FreshEffect::KeptOff,
                },
            );
        let attributes = state.attributes.iter().map(|attribute| (attribute.grants[0].1, attribute.base));
        Fresh { steps, attributes: attributes.collect(), effects: effects.collect() }
    }
}
