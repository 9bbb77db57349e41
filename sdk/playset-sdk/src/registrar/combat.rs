//! Rules that hold across packs: hooks before changes and effects, and listeners by tag.

use playset_abi::capability::Hooks;
use playset_abi::code::hook;
use playset_abi::{Answer, Guest, Message, RVec};
use playset_core::{Actor, DefinitionKind, Name};

use super::require;
use crate::error::Crossed;
use crate::events::Coded;
use crate::{
    AbilityEvent, AbilityStep, Context, EffectEvent, EffectStep, ErrorKind, PendingChange, Registrar, Result,
};

/// # Combat
///
/// A game on Playset 1.0 refuses these as [`Unsupported`](ErrorKind::Unsupported), apart from `on_ability`
/// for a visible ability.
impl<F: Send + 'static> Registrar<F> {
    /// `handle` gets the message's actor and name, and says whether to stop what it is asked about.
    fn hook(
        &mut self,
        (hook, kind, priority): (u32, Name, i32),
        mut handle: impl FnMut(&mut F, &mut Context, (Actor, Name), &Message<'_>, &mut RVec<u8>) -> Result<bool>
        + Send
        + 'static,
    ) -> Result<()> {
        Guest::here().declare_hook(hook, kind, priority, self.callbacks.len() as u32).crossed()?;
        self.callbacks.push(Box::new(move |state, cx, message, reply| {
            let Some(about) = message.actor.into_option().zip(message.name.into()) else {
                return Ok(Answer::default());
            };
            handle(state, cx, about, message, reply).map(|stops| u32::from(stops).into())
        }));
        Ok(())
    }

    /// Runs before the base of an attribute changes, on every actor and whatever the source, and may alter or
    /// stop the change. Hooks run by `priority`, lowest first, and then by the name of their feature.
    ///
    /// No code is re-entered. So a change that this feature or action makes itself, or that any hook makes,
    /// waits until that call has returned, and then passes every hook.
    ///
    /// ```
    /// # use playset_sdk::prelude::*;
    /// fn resist_fire<F: Send + 'static>(registrar: &mut Registrar<F>) -> Result<()> {
    ///     registrar.before_change("Health", 0, |_, cx, change| {
    ///         if change.amount < 0.0 && change.cause.has_tag("Damage.Fire") {
    ///             change.amount *= 1.0 - cx.attribute(change.actor, "FireResistance").unwrap_or(0.0);
    ///         }
    ///         Ok(())
    ///     })
    /// }
    /// ```
    #[doc(alias = "hook", alias = "damage")]
    pub fn before_change(
        &mut self,
        attribute: impl Into<Name>,
        priority: i32,
        mut handler: impl FnMut(&mut F, &mut Context, &mut PendingChange) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.hook(
            (hook::BEFORE_CHANGE, attribute.into(), priority),
            move |state, cx, (actor, _), message, reply| {
                let mut change =
                    PendingChange { actor, amount: message.numbers[0], cause: cx.cause(), is_stopped: false };
                handler(state, cx, &mut change)?;
                if change.amount != message.numbers[0] {
                    reply.extend_from_copy_slice(&change.amount.to_le_bytes());
                }
                Ok(change.is_stopped)
            },
        )
    }

    /// Runs before an effect with this name or tag is applied, with its target and its name, and says whether it
    /// may be. `""` covers all effects. The order and the waiting are those of [`before_change`](Self::before_change).
    #[doc(alias = "hook", alias = "immunity")]
    pub fn before_effect(
        &mut self,
        kind: impl Into<Name>,
        priority: i32,
        mut allows: impl FnMut(&mut F, &mut Context, Actor, Name) -> Result<bool> + Send + 'static,
    ) -> Result<()> {
        self.hook((hook::BEFORE_EFFECT, kind.into(), priority), move |state, cx, (actor, effect), _, _| {
            allows(state, cx, actor, effect).map(|allows| !allows)
        })
    }

    /// Hears what happens to the effects with this name or tag, on every actor. `""` covers all.
    pub fn on_effect(
        &mut self,
        kind: impl Into<Name>,
        mut handler: impl FnMut(&mut F, &mut Context, EffectEvent) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.hook((hook::EFFECT_EVENT, kind.into(), 0), move |state, cx, (actor, effect), message, _| {
            let event = EffectStep::from_code(message.detail).map(|what| EffectEvent { actor, effect, what });
            event.map_or(Ok(()), |event| handler(state, cx, event)).map(|()| false)
        })
    }

    /// Hears when an actor gets (`true`) its first count of this tag or of one under it, and loses its last.
    pub fn on_tag(
        &mut self,
        tag: impl Into<Name>,
        mut handler: impl FnMut(&mut F, &mut Context, Actor, bool) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.hook((hook::TAG, tag.into(), 0), move |state, cx, (actor, _), message, _| {
            handler(state, cx, actor, message.detail == 1).map(|()| false)
        })
    }

    /// Hears what happens to the abilities with this name or tag, on every actor, whichever pack defines them.
    /// `""` covers all. What looks like a misspelling of a visible ability is refused.
    pub fn on_ability(
        &mut self,
        ability: impl Into<Name>,
        mut handler: impl FnMut(&mut F, &mut Context, AbilityEvent) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let kind = ability.into();
        let mut tell = move |state: &mut F, cx: &mut Context, (actor, ability), message: &Message<'_>| {
            let event =
                AbilityStep::from_code(message.detail).map(|what| AbilityEvent { actor, ability, what });
            event.map_or(Ok(()), |event| handler(state, cx, event))
        };
        let declared = Guest::here()
            .declare_hook(hook::ANY_ABILITY_EVENT, kind, 0, self.callbacks.len() as u32)
            .crossed();
        let callback =
            Box::new(move |state: &mut F, cx: &mut Context, message: &Message<'_>, _: &mut RVec<u8>| {
                let about = message.actor.into_option().zip(message.name.into());
                about.map_or(Ok(()), |about| tell(state, cx, about, message)).map(|()| Answer::default())
            });
        match declared {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                self.declare(hook::ABILITY_EVENT, require(DefinitionKind::Ability, kind)?, 0.0, "", callback)
            }
            declared => declared.map(|()| self.callbacks.push(callback)),
        }
    }
}
