//! Abilities in code.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Poll, Waker};

use playset_abi::capability::{Holdings, Tasks};
use playset_abi::code::{message, task};
use playset_abi::{Answer, Message};
use playset_core::{Actor, Name, Seconds, Vec3};
use serde::{Deserialize, Serialize};

use crate::context::with_magnitudes;
use crate::error::Crossed;
use crate::instance::AbilityCallback;
use crate::task::{Mailbox, attribute_change, gameplay_event};
use crate::{AttributeChange, Context, ErrorKind, GameplayEvent, Result, Task};

/// The code of an ability. Its tags, cost, cooldown and targeting stay in the files.
///
/// ```
/// use playset_sdk::prelude::*;
///
/// struct ChargedShot;
///
/// impl Ability for ChargedShot {
///     async fn activate(&self, cx: &mut AbilityContext, pawn: Actor) -> Result<()> {
///         cx.input_released().await?;
///         let target = cx.target().await?;
///         cx.commit()?;
///         cx.delay(0.25).await?;
///         target.actors.iter().try_for_each(|&hit| cx.add_to_attribute(hit, "Health", -40.0, Some(pawn)))
///     }
/// }
/// ```
pub trait Ability: Send + Sync + 'static {
    /// The last check before it starts.
    fn can_activate(&self, cx: &mut Context, pawn: Actor) -> bool {
        let _ = (cx, pawn);
        true
    }

    /// Runs the ability. Await only the tasks of `cx`.
    ///
    /// When it returns, the ability ends, unless it has committed and its `duration` is still running.
    /// An error cancels it. If the ability finishes for any other reason, the code stops at its `await`.
    fn activate(&self, cx: &mut AbilityContext, pawn: Actor) -> impl Future<Output = Result<()>> + Send;

    /// Called once for each activation, however it finished.
    fn finished(&self, cx: &mut Context, pawn: Actor, canceled: bool) -> Result<()> {
        let _ = (cx, pawn, canceled);
        Ok(())
    }
}

/// What a targeter found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TargetData {
    /// The targets.
    pub actors: Vec<Actor>,
    /// The point that was aimed at or hit.
    pub point: Option<Vec3>,
}

impl TargetData {
    /// These targets, and perhaps a point.
    pub fn new(actors: Vec<Actor>, point: Option<Vec3>) -> Self {
        Self { actors, point }
    }
}

/// A [`Context`] with the controls of one running ability.
pub struct AbilityContext {
    cx: Context,
    activation: u64,
    event: Option<GameplayEvent>,
    mailbox: Mailbox,
}

impl AbilityContext {
    /// Checks cost and cooldown again, then applies both and the ability's effects. If that check fails,
    /// the ability is canceled; pass the error on with `?`.
    pub fn commit(&mut self) -> Result<()> {
        self.cx.guest().commit(self.activation).crossed()
    }

    /// Ends the ability now, whatever is left of its `duration`.
    pub fn end(&mut self) -> Result<()> {
        self.cx.guest().finish(self.activation, false).crossed()
    }

    /// Cancels the ability.
    pub fn cancel(&mut self) -> Result<()> {
        self.cx.guest().finish(self.activation, true).crossed()
    }

    /// The gameplay event that started it, if one did.
    pub fn event(&self) -> Option<GameplayEvent> {
        self.event
    }

    /// Waits this long.
    pub fn delay(&mut self, time: impl Into<Seconds>) -> Task<()> {
        self.wait(task::DELAY, None, time.into().get(), |_| Some(()))
    }

    /// Waits for the next tick.
    pub fn next_tick(&mut self) -> Task<()> {
        self.delay(self.tick_rate().seconds(1))
    }

    /// Waits for the next press of the ability's input.
    pub fn input_pressed(&mut self) -> Task<()> {
        self.wait(task::INPUT_PRESSED, None, 0.0, |_| Some(()))
    }

    /// Waits for the release of the ability's input.
    pub fn input_released(&mut self) -> Task<()> {
        self.wait(task::INPUT_RELEASED, None, 0.0, |_| Some(()))
    }

    /// Waits for a gameplay event on the owner, with this tag or one under it.
    pub fn gameplay_event(&mut self, tag: impl Into<Name>) -> Task<GameplayEvent> {
        self.wait(task::EVENT, Some(tag.into()), 0.0, gameplay_event)
    }

    /// Waits until the owner has this tag.
    pub fn tag_added(&mut self, tag: impl Into<Name>) -> Task<()> {
        self.wait(task::TAG_ADDED, Some(tag.into()), 0.0, |_| Some(()))
    }

    /// Waits until the owner lacks this tag.
    pub fn tag_removed(&mut self, tag: impl Into<Name>) -> Task<()> {
        self.wait(task::TAG_REMOVED, Some(tag.into()), 0.0, |_| Some(()))
    }

    /// Waits for a change of an attribute of the owner.
    pub fn attribute_changed(&mut self, attribute: impl Into<Name>) -> Task<AttributeChange> {
        self.wait(task::ATTRIBUTE, Some(attribute.into()), 0.0, attribute_change)
    }

    /// Starts the ability's `targeting` and waits for its data. If the targeting is canceled, so is the
    /// ability.
    pub fn target(&mut self) -> Task<TargetData> {
        self.wait(task::TARGET, None, 0.0, |message| serde_json::from_slice(&message.bytes).ok())
    }

    /// Confirms a `custom` or `custom_multi` targeting. Call it after [`target`](Self::target), and then
    /// await that task.
    pub fn confirm(&mut self) -> Result<()> {
        self.cx.guest().confirm(self.activation).crossed()
    }

    /// Applies the `effects` of the ability's targeting to the targets last confirmed.
    pub fn apply_to_targets(&mut self) -> Result<()> {
        self.cx.guest().apply_to_targets(self.activation).crossed()
    }

    /// The same, with the magnitudes that those effects leave to their caller.
    pub fn apply_to_targets_with(&mut self, magnitudes: &[(Name, f64)]) -> Result<()> {
        with_magnitudes(magnitudes, |all| {
            self.cx.guest().apply_to_targets_with(self.activation, all.into()).crossed()
        })
    }

    fn wait<T>(
        &mut self,
        task: u32,
        name: Option<Name>,
        seconds: f64,
        read: fn(&Message<'_>) -> Option<T>,
    ) -> Task<T> {
        let started = self.cx.guest().wait(self.activation, task, name.into(), seconds).crossed();
        Task::new(started, self.mailbox.clone(), read)
    }
}

impl Deref for AbilityContext {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.cx
    }
}

impl DerefMut for AbilityContext {
    fn deref_mut(&mut self) -> &mut Context {
        &mut self.cx
    }
}

type Code = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

/// Drives one future for each activation.
pub(crate) fn callback(ability: impl Ability) -> AbilityCallback {
    let ability = Arc::new(ability);
    let mut running: BTreeMap<u64, (Code, Mailbox)> = BTreeMap::new();
    Box::new(move |cx, message| {
        let Some(pawn) = message.actor.into_option() else { return Ok(Answer::default()) };
        match message.kind {
            message::ABILITY_CHECK => return Ok(u32::from(ability.can_activate(cx, pawn)).into()),
            message::ABILITY_FINISH => {
                running.remove(&message.token);
                return ability.finished(cx, pawn, message.detail == 1).map(|()| Answer::default());
            }
            message::ABILITY_START => {
                let (ability, mailbox) = (Arc::clone(&ability), Mailbox::default());
                let (activation, event) = (message.token, gameplay_event(message));
                let mut cx =
                    AbilityContext { cx: Context::LASTING, activation, event, mailbox: mailbox.clone() };
                running.insert(
                    activation,
                    (Box::pin(async move { ability.activate(&mut cx, pawn).await }), mailbox),
                );
            }
            _ => running.get(&message.token).into_iter().for_each(|(_, mailbox)| mailbox.deliver(message)),
        }
        let Some((code, _)) = running.get_mut(&message.token) else { return Ok(Answer::default()) };
        let Poll::Ready(result) = code.as_mut().poll(&mut std::task::Context::from_waker(Waker::noop()))
        else {
            return Ok(Answer::default());
        };
        running.remove(&message.token);
        if let Err(error) = result {
            // It may be over already, which is what this is for.
            let _ = cx.guest().finish(message.token, true);
            if error.kind() != ErrorKind::AbilityOver {
                return Err(error);
            }
        }
        Ok(Answer::from(1))
    })
}
