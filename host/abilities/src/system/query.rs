//! Reading the state. An actor that is gone has nothing.

use playset_core::{Actor, Name};

use super::followers::LENT;
use super::mirror::REMOTE;
use crate::{AbilitySystem, Activation, EffectHandle, GameplayEvent, Owner, TargetData, Targeting};

/// The two values of an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttributeValue {
    /// With the lasting effects counted in.
    pub current: f64,
    /// Without them.
    pub base: f64,
}

/// An ability's cooldown, in ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cooldown {
    /// How much of it is left; 0 if the ability is ready.
    pub left: u64,
    /// How long it is in all.
    pub total: u64,
    /// How often the ability can be used now.
    pub charges: u32,
    /// How many charges it has when it lacks none.
    pub max_charges: u32,
    /// How long the next one takes to come back; 0 if it lacks none.
    pub next: u64,
}

/// A lasting effect on an actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectInfo {
    /// Its handle.
    pub handle: EffectHandle,
    /// Its name.
    pub name: Name,
    /// The actor that has it.
    pub actor: Actor,
    /// Whose grant it is.
    pub owner: Option<Owner>,
    /// Who applied it last.
    pub instigator: Option<Actor>,
    /// How many stacks it has.
    pub stacks: u32,
    /// The ticks until it expires; `None` if it is infinite.
    pub ticks_left: Option<u64>,
    /// The ticks that it lasts in all; `None` if it is infinite.
    pub ticks_total: Option<u64>,
    /// Whether its ongoing requirements are unmet.
    pub suspended: bool,
}

/// A running ability.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityInfo {
    /// This run.
    pub activation: Activation,
    /// The ability.
    pub name: Name,
    /// The owner.
    pub actor: Actor,
    /// The gameplay event that started it.
    pub event: Option<GameplayEvent>,
    /// Whether it has committed.
    pub committed: bool,
    /// The ticks until its duration is over, if that is running and not infinite.
    pub ticks_left: Option<u64>,
}

/// Targeting that waits for a confirmation: what a prompt or a preview should show.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prompt<'a> {
    /// The run that waits.
    pub activation: Activation,
    /// The ability.
    pub ability: Name,
    /// Its targeter, its confirmation type, and its confirm and cancel inputs.
    pub targeting: &'a Targeting,
}

impl AbilitySystem {
    /// One attribute of an actor.
    #[inline]
    pub fn attribute(&self, actor: Actor, attribute: Name) -> Option<AttributeValue> {
        let found = self.actors.view(actor).attributes.iter().find(|other| other.name == attribute)?;
        Some(AttributeValue { current: found.current, base: found.base })
    }

    /// An actor's attributes, sorted by name.
    pub fn attributes(&self, actor: Actor) -> impl Iterator<Item = (Name, AttributeValue)> + use<> {
        let all = self.actors.view(actor).attributes.iter();
        let mut all: Vec<_> =
            all.map(|it| (it.name, AttributeValue { current: it.current, base: it.base })).collect();
        all.sort_unstable_by_key(|&(name, _)| name);
        all.into_iter()
    }

    /// Whether an actor has this tag, or one under it.
    pub fn has_tag(&self, actor: Actor, tag: Name) -> bool {
        self.actors.view(actor).has_tag(tag)
    }

    /// How many counts an actor has of this tag and those under it.
    pub fn tag_count(&self, actor: Actor, tag: Name) -> u32 {
        self.actors.view(actor).tag_count(tag)
    }

    /// An actor's tags as they were granted, without their parents, each once, sorted.
    pub fn tags(&self, actor: Actor) -> impl Iterator<Item = Name> {
        self.actors.view(actor).tags.iter().filter(|tag| tag.exact > 0).map(|tag| tag.name)
    }

    /// Whether an actor has been granted this ability.
    pub fn has_ability(&self, actor: Actor, ability: Name) -> bool {
        self.actors.view(actor).granted(ability).is_some()
    }

    /// An actor's abilities, sorted.
    pub fn abilities(&self, actor: Actor) -> impl Iterator<Item = Name> {
        self.actors.view(actor).abilities.iter().filter(|it| it.ability.is_some()).map(|it| it.name)
    }

    /// An actor's running abilities, sorted by name.
    pub fn active_abilities(&self, actor: Actor) -> impl Iterator<Item = AbilityInfo> {
        self.actors.view(actor).abilities.iter().filter_map(|granted| self.running(granted.running?))
    }

    /// The run of this ability that is under way.
    pub fn activation(&self, actor: Actor, ability: Name) -> Option<Activation> {
        self.actors.view(actor).granted(ability)?.running
    }

    /// Whether this run is under way.
    pub fn is_running(&self, activation: Activation) -> bool {
        self.instance(activation).is_ok()
    }

    /// A run that is under way, with the gameplay event that started it.
    pub fn running(&self, activation: Activation) -> Option<AbilityInfo> {
        let it = self.instance(activation).ok()?;
        let ticks_left = self.timers.tick_of(it.timer).map(|end| end - self.now);
        let (name, actor, event, committed) = (it.name, it.actor, it.event, it.committed);
        Some(AbilityInfo { activation, name, actor, event, committed, ticks_left })
    }

    /// The targets of a run: those that it confirmed, or was handed by a task, last.
    pub fn targets(&self, activation: Activation) -> Option<&TargetData> {
        self.instance(activation).ok()?.aim.latest.as_ref()
    }

    /// An actor's targeting that waits for a confirmation, oldest first.
    pub fn prompts(&self, actor: Actor) -> impl Iterator<Item = Prompt<'_>> {
        self.actors.view(actor).running.iter().filter_map(|&activation| {
            let instance = &self.instances[activation.0];
            Some(Prompt { activation, ability: instance.name, targeting: instance.waiting()? })
        })
    }

    /// The input actions that start an ability of an actor.
    pub fn inputs(&self, actor: Actor, ability: Name) -> impl Iterator<Item = Name> {
        self.actors.view(actor).granted(ability).into_iter().flat_map(|granted| granted.inputs())
    }

    /// Whether this input action is pressed for an actor.
    pub fn is_input_held(&self, actor: Actor, action: Name) -> bool {
        self.actors.view(actor).is_held(action)
    }

    /// An actor's lasting effects, oldest first.
    pub fn effects(&self, actor: Actor) -> impl Iterator<Item = EffectInfo> {
        self.actors.view(actor).effects.iter().filter_map(|&handle| self.effect(handle))
    }

    /// A lasting effect, if it is still there.
    pub fn effect(&self, handle: EffectHandle) -> Option<EffectInfo> {
        let effect = self.effects.get(handle.0)?;
        Some(EffectInfo {
            handle,
            name: effect.name,
            actor: effect.actor,
            owner: effect.owner,
            instigator: effect.cause.instigator,
            stacks: effect.stacks(),
            ticks_left: self.timers.tick_of(effect.expiry).map(|end| end - self.now),
            ticks_total: effect.length,
            suspended: effect.suspended,
        })
    }

    /// Everything that an actor holds for an owner here: its kind, its name and that owner.
    #[doc(hidden)]
    pub fn held(&self, actor: Actor) -> impl Iterator<Item = (&'static str, Option<Name>, Owner)> {
        let state = self.actors.view(actor);
        let attributes = state
            .attributes
            .iter()
            .flat_map(|it| it.grants.iter().map(|grant| ("attribute", it.name, grant.0)));
        let abilities =
            state.abilities.iter().flat_map(|it| it.grants.iter().map(|grant| ("ability", it.name, grant.0)));
        let effects = self.effects(actor).filter_map(|effect| Some(("effect", effect.name, effect.owner?)));
        let tags = state.loose_tags.iter().map(|&(tag, owner)| ("tag", tag, owner));
        let blocks = state.blocked_inputs.iter().map(|&(action, owner)| ("input_block", action, owner));
        let moves =
            state.abilities.iter().flat_map(|it| it.moves.iter().map(|by| ("ability_input", it.name, by.0)));
        let named = attributes.chain(abilities).chain(moves).chain(effects).chain(tags).chain(blocks);
        let inhibitions = state.inhibitors.iter().map(|&owner| ("inhibition", None, owner));
        named
            .map(|(kind, name, owner)| (kind, Some(name), owner))
            .chain(inhibitions)
            .filter(|held| held.2 != REMOTE && held.2 != LENT)
    }

    /// The owner of each grant of an attribute, oldest first.
    pub fn attribute_owners(&self, actor: Actor, attribute: Name) -> impl Iterator<Item = Owner> {
        let found = self.actors.view(actor).attributes.iter().filter(move |it| it.name == attribute);
        found.flat_map(|attribute| &attribute.grants).map(|&(owner, _)| owner)
    }

    /// The owner and the input of each grant of an ability, oldest first.
    pub fn ability_owners(&self, actor: Actor, ability: Name) -> impl Iterator<Item = (Owner, Option<Name>)> {
        self.actors.view(actor).granted(ability).into_iter().flat_map(|it| it.grants.iter().copied())
    }
}
