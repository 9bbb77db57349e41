//! Listing and changing what an actor has: attributes, effects, abilities and their cooldowns.

use playset_abi::capability::Holdings;
use playset_abi::code::cooldown;
use playset_abi::{Guest, Outcome, ROption};
use playset_core::{Actor, DefinitionKind, Name, Seconds, Value};

use crate::error::Crossed;
use crate::{Context, Cooldown, Result};

/// A lasting effect on an actor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ActiveEffect")]
pub struct HeldEffect {
    /// The effect.
    pub name: Name,
    /// Who applied it last.
    pub instigator: Option<Actor>,
    /// How many stacks it has.
    pub stacks: u32,
    /// Whether its ongoing requirements are unmet.
    pub suspended: bool,
    /// The seconds that are left, and those in all, if it expires.
    pub time: Option<Cooldown>,
}

/// An ability of an actor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "GrantedAbility")]
pub struct HeldAbility {
    /// The ability.
    pub name: Name,
    /// The first input action that starts it.
    pub input: Option<Name>,
    /// How often it can be used now.
    pub charges: u32,
    /// How many charges it has when it lacks none.
    pub max_charges: u32,
    /// How long the next charge takes to come back, if it lacks one.
    pub recharge: Cooldown,
}

/// # What an actor has
///
/// In a game on Playset 1.0 the lists are empty, and the rest is [`Unsupported`](crate::ErrorKind::Unsupported).
/// Without authority, the changes do nothing.
impl Context {
    fn list<T, F>(&self, at: F) -> impl Iterator<Item = T> + use<T, F>
    where
        F: Fn(Guest, u32) -> Outcome<ROption<T>>,
    {
        let guest = self.guest();
        (0..).map_while(move |place| at(guest, place).ok()?.into_option())
    }

    /// The names of an actor's attributes, sorted.
    pub fn attributes(&self, actor: Actor) -> impl Iterator<Item = Name> + use<> {
        self.list(move |mut guest, place| guest.attribute_at(actor, place))
    }

    /// An actor's lasting effects, oldest first. Each is read when it is reached, so collect them before
    /// removing any.
    pub fn effects(&self, actor: Actor) -> impl Iterator<Item = HeldEffect> + use<> {
        self.list(move |mut guest, place| guest.effect_at(actor, place)).map(|it| HeldEffect {
            name: it.name,
            instigator: it.instigator.into(),
            stacks: it.stacks,
            suspended: it.suspended,
            time: it.time.into_option().map(|[left, total]| Cooldown { left, total }),
        })
    }

    /// An actor's abilities, sorted by name.
    pub fn abilities(&self, actor: Actor) -> impl Iterator<Item = HeldAbility> + use<> {
        self.list(move |mut guest, place| guest.ability_at(actor, place)).map(|it| HeldAbility {
            name: it.name,
            input: it.input.into(),
            charges: it.charges[0],
            max_charges: it.charges[1],
            recharge: Cooldown { left: it.time[0], total: it.time[1] },
        })
    }

    /// Takes up to `count` stacks off the effects with this name or tag, whoever applied them, oldest first, and
    /// counts them. An effect goes with its last.
    pub fn remove_stacks(&mut self, actor: Actor, kind: impl Into<Name>, count: u32) -> Result<u32> {
        self.guest().remove_stacks(actor, kind.into(), count).crossed()
    }

    /// Makes an ability's next charge come back after this long. If it lacks none, it loses one. This and the
    /// next two reach its whole `cooldown_group`, and pass over an ability that the actor lacks.
    pub fn set_cooldown(
        &mut self,
        actor: Actor,
        ability: impl Into<Name>,
        left: impl Into<Seconds>,
    ) -> Result<()> {
        self.guest().change_cooldown(actor, ability.into(), cooldown::SET, left.into().get()).crossed()
    }

    /// Lets this much of an ability's cooldown pass at once.
    pub fn shorten_cooldown(
        &mut self,
        actor: Actor,
        ability: impl Into<Name>,
        by: impl Into<Seconds>,
    ) -> Result<()> {
        self.guest().change_cooldown(actor, ability.into(), cooldown::SHORTEN, by.into().get()).crossed()
    }

    /// Sets how many charges an ability has, up to its most.
    pub fn set_charges(&mut self, actor: Actor, ability: impl Into<Name>, charges: u32) -> Result<()> {
        self.guest().change_cooldown(actor, ability.into(), cooldown::SET_CHARGES, charges.into()).crossed()
    }

    /// Makes an ability answer to this input action alone, or to none, as a hotbar does. It keeps its cooldown.
    /// The move goes with the caller, and with the ability's last grant.
    pub fn move_ability(
        &mut self,
        actor: Actor,
        ability: impl Into<Name>,
        input: Option<Name>,
    ) -> Result<()> {
        self.guest().move_ability(actor, ability.into(), input.into()).crossed()
    }

    /// The table of any ability of the mode, with its `label` and `data`, after settings and patches. Its
    /// `icon` is a full path.
    pub fn ability_definition(&self, ability: impl Into<Name>) -> Result<Value> {
        self.definition(DefinitionKind::Ability, ability.into())
    }

    /// The same for an effect.
    pub fn effect_definition(&self, effect: impl Into<Name>) -> Result<Value> {
        self.definition(DefinitionKind::Effect, effect.into())
    }

    fn definition(&self, kind: DefinitionKind, name: Name) -> Result<Value> {
        Ok(serde_json::from_str(&self.guest().definition(kind as u32, name).crossed()?)?)
    }
}
