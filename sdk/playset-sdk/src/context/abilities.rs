//! Tags, attributes, effects and abilities.

use playset_abi::capability::{Abilities, Actors, Magnitude};
use playset_abi::code::grant;
use playset_core::{Actor, Name};

use crate::error::Crossed;
use crate::{Context, Cue, GameplayEvent, Result, Ticket};

/// Attributes, abilities, effects and tags to grant together. It comes from
/// [`Registrar::ability_set`](crate::Registrar::ability_set), and serves only the instance that asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AbilitySet(pub(crate) u32);

/// The cooldown of an ability, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cooldown {
    /// What is left. Zero when it is ready.
    pub left: f64,
    /// Its whole length.
    pub total: f64,
}

/// # Abilities
impl Context {
    /// Grants an ability set. Without authority over the actor, this does nothing.
    #[doc(alias = "grant")]
    pub fn give(&mut self, actor: Actor, set: AbilitySet) -> Result<()> {
        self.guest().give(actor, set.0).crossed()
    }

    /// Takes back what [`give`](Self::give) granted.
    #[doc(alias = "revoke")]
    pub fn take_back(&mut self, actor: Actor, set: AbilitySet) -> Result<()> {
        self.guest().take_back(actor, set.0).crossed()
    }

    /// Adds one count of a tag.
    pub fn add_tag(&mut self, actor: Actor, tag: impl Into<Name>) -> Result<()> {
        self.guest().grant(actor, grant::TAG, tag.into()).crossed()
    }

    /// Takes back one of the caller's counts of a tag, and says whether it had one.
    pub fn remove_tag(&mut self, actor: Actor, tag: impl Into<Name>) -> Result<bool> {
        self.guest().revoke(actor, grant::TAG, tag.into()).crossed()
    }

    /// Whether an actor has this tag or one under it.
    pub fn has_tag(&self, actor: Actor, tag: impl Into<Name>) -> bool {
        self.guest().has_tag(actor, tag.into()).unwrap_or(false)
    }

    /// The current value of an attribute, if the actor has it.
    #[doc(alias = "stat")]
    pub fn attribute(&self, actor: Actor, attribute: impl Into<Name>) -> Option<f64> {
        self.guest().attribute(actor, attribute.into()).ok()?.into()
    }

    /// Sets the base of an attribute, if the actor has it. Like damage, this is not undone.
    pub fn set_attribute(&mut self, actor: Actor, attribute: impl Into<Name>, value: f64) -> Result<()> {
        self.guest().change_base(actor, attribute.into(), value, false, None.into()).crossed()
    }

    /// Adds to the base of an attribute, if the actor has it, and says who did.
    pub fn add_to_attribute(
        &mut self,
        actor: Actor,
        attribute: impl Into<Name>,
        amount: f64,
        instigator: Option<Actor>,
    ) -> Result<()> {
        self.guest().change_base(actor, attribute.into(), amount, true, instigator.into()).crossed()
    }

    /// Applies an effect. Gives a ticket if it lasts, its tag requirements let it in, and it need not
    /// wait for a [hook](crate::Registrar::before_effect) of the caller's own.
    #[doc(alias = "apply_effect", alias = "buff")]
    pub fn apply(
        &mut self,
        target: Actor,
        effect: impl Into<Name>,
        instigator: Option<Actor>,
    ) -> Result<Option<Ticket>> {
        self.apply_with(target, effect, instigator, [])
    }

    /// Applies an effect, with the magnitudes that it leaves to its caller.
    pub fn apply_with<const N: usize>(
        &mut self,
        target: Actor,
        effect: impl Into<Name>,
        instigator: Option<Actor>,
        magnitudes: [(Name, f64); N],
    ) -> Result<Option<Ticket>> {
        self.apply_with_all(target, effect, instigator, &magnitudes)
    }

    /// The same, for a number of magnitudes that is not known in advance.
    pub fn apply_with_all(
        &mut self,
        target: Actor,
        effect: impl Into<Name>,
        instigator: Option<Actor>,
        magnitudes: &[(Name, f64)],
    ) -> Result<Option<Ticket>> {
        with_magnitudes(magnitudes, |all| {
            let token =
                self.guest().apply_effect(target, effect.into(), instigator.into(), all.into()).crossed()?;
            Ok(token.into_option().map(Ticket))
        })
    }

    /// Queues an attempt at an ability. A refusal is an ability event, not an error.
    pub fn activate(&mut self, actor: Actor, ability: impl Into<Name>) -> Result<()> {
        self.guest().activate(actor, ability.into()).crossed()
    }

    /// Cancels an ability if it runs.
    pub fn cancel_ability(&mut self, actor: Actor, ability: impl Into<Name>) -> Result<()> {
        self.guest().cancel_ability(actor, ability.into()).crossed()
    }

    /// Whether an actor has been granted an ability.
    pub fn has_ability(&self, actor: Actor, ability: impl Into<Name>) -> bool {
        self.guest().ability_state(actor, ability.into()).is_ok_and(|state| state >= 1)
    }

    /// Whether an ability runs on an actor.
    pub fn is_running(&self, actor: Actor, ability: impl Into<Name>) -> bool {
        self.guest().ability_state(actor, ability.into()).is_ok_and(|state| state >= 2)
    }

    /// The cooldown of an ability.
    pub fn cooldown(&self, actor: Actor, ability: impl Into<Name>) -> Cooldown {
        let [left, total] = self.guest().cooldown(actor, ability.into()).unwrap_or_default();
        Cooldown { left, total }
    }

    /// Confirms for every ability of an actor that waits for its user.
    pub fn confirm_targeting(&mut self, actor: Actor) -> Result<()> {
        self.guest().settle_targeting(actor, true).crossed()
    }

    /// Cancels the targeting of every ability of an actor.
    pub fn cancel_targeting(&mut self, actor: Actor) -> Result<()> {
        self.guest().settle_targeting(actor, false).crossed()
    }

    /// Keeps an input action from starting an actor's abilities, or takes that back.
    pub fn block_input(&mut self, actor: Actor, action: impl Into<Name>, blocked: bool) -> Result<()> {
        self.toggle(actor, grant::INPUT_BLOCK, action.into(), blocked)
    }

    /// Keeps the user from starting any of an actor's abilities, or takes that back.
    #[doc(alias = "disable_abilities")]
    pub fn inhibit(&mut self, actor: Actor, inhibited: bool) -> Result<()> {
        self.toggle(actor, grant::INHIBITION, Name::new(""), inhibited)
    }

    /// Sends a gameplay event.
    pub fn send_event(&mut self, event: GameplayEvent) -> Result<()> {
        self.guest().send_event(event.actor, event.tag, event.instigator.into(), event.magnitude).crossed()
    }

    /// Tells the game what to show or play.
    pub fn cue(&mut self, cue: Cue) -> Result<()> {
        self.guest().cue(cue.name, cue.actor.into(), cue.at.into(), cue.to.into(), cue.magnitude).crossed()
    }

    fn toggle(&mut self, actor: Actor, what: u32, name: Name, on: bool) -> Result<()> {
        if on {
            self.guest().grant(actor, what, name)
        } else {
            self.guest().revoke(actor, what, name).map(drop)
        }
        .crossed()
    }
}

/// Lends them as they cross. Only an unusual number of them needs the heap.
pub(crate) fn with_magnitudes<T>(magnitudes: &[(Name, f64)], body: impl FnOnce(&[Magnitude]) -> T) -> T {
    const USUAL: usize = 8;
    let crossed = |&(name, value): &(Name, f64)| Magnitude { name, value };
    match magnitudes.len() {
        0 => body(&[]),
        count @ 1..=USUAL => {
            body(&std::array::from_fn::<_, USUAL, _>(|at| crossed(&magnitudes[at.min(count - 1)]))[..count])
        }
        _ => body(&Vec::from_iter(magnitudes.iter().map(crossed))),
    }
}
