//! Carries what the ability system says to the game and to packs, and their answers back.

use std::sync::Arc;

use playset_abi::code::{hook, message};
use playset_abi::{Message, RSome};
use playset_abilities::{
    AbilityEvent, Activation, AttributeChange, CueEvent, Definitions, EffectEvent, GameplayEvent, Notice,
    Outcome,
};
use playset_core::{Actor, Cause, CauseKind, Name};
use playset_sdk::{AbilityStep, Cue, EffectStep};

use super::Engine;
use crate::EventKind;
use crate::world::units::{Hooks, Target};

fn about_event(event: &GameplayEvent, message: Message<'static>) -> Message<'static> {
    Message {
        name: RSome(event.tag),
        other: event.instigator.into(),
        numbers: [event.magnitude, 0.0, 0.0, 0.0, 0.0, 0.0],
        ..message
    }
}

fn about_change(change: &AttributeChange, message: Message<'static>) -> Message<'static> {
    Message {
        other: change.instigator.into(),
        numbers: [change.old, change.new, 0.0, 0.0, 0.0, 0.0],
        ..message
    }
}

fn to(actor: Actor, kind: u32) -> Message<'static> {
    Message { actor: RSome(actor), ..Message::new(kind) }
}

fn step(what: AbilityEvent) -> Option<AbilityStep> {
    match what {
        AbilityEvent::Activated => Some(AbilityStep::Activated),
        AbilityEvent::Committed => Some(AbilityStep::Committed),
        AbilityEvent::Ended => Some(AbilityStep::Ended),
        AbilityEvent::Canceled => Some(AbilityStep::Canceled),
        AbilityEvent::Failed { .. } => Some(AbilityStep::Failed),
        AbilityEvent::InputPressed => Some(AbilityStep::InputPressed),
        AbilityEvent::InputReleased => Some(AbilityStep::InputReleased),
        _ => None,
    }
}

fn effect_step(what: EffectEvent, cause: &Cause) -> Option<EffectStep> {
    match what {
        EffectEvent::Applied => Some(EffectStep::Applied),
        EffectEvent::Stacked => Some(EffectStep::Stacked),
        EffectEvent::Blocked => Some(EffectStep::Blocked),
        EffectEvent::Suspended => Some(EffectStep::Suspended),
        EffectEvent::Resumed => Some(EffectStep::Resumed),
        EffectEvent::Removed if cause.kind == CauseKind::Expiry => Some(EffectStep::Expired),
        EffectEvent::Removed => Some(EffectStep::Dispelled),
        _ => None,
    }
}

impl Engine<'_> {
    #[inline]
    pub(super) fn hear_abilities(&mut self) {
        loop {
            match self.abilities.poll() {
                Some(notice) => self.hear(notice),
                None if self.abilities.next_proposal().is_some() => self.run_hooks(),
                None => return,
            }
        }
    }

    fn hear(&mut self, notice: Notice) {
        if !self.operations.traced.is_empty() {
            self.trace(&notice);
        }
        match notice {
            Notice::Check(check) => {
                let allowed =
                    self.ask_ability(check.ability, to(check.actor, message::ABILITY_CHECK)) == Some(true);
                let attempt = self.abilities.answer_check(check, allowed);
                self.check(attempt);
            }
            Notice::Started { actor, ability, activation } => {
                let message = to(actor, message::ABILITY_START);
                let event = self.abilities.running(activation).and_then(|running| running.event);
                self.run_code(
                    ability,
                    activation,
                    event.map_or(message, |event| about_event(&event, message)),
                );
            }
            Notice::Task { actor, activation, task, outcome } => self.resume(
                activation,
                Message { task: task.0, ..to(actor, message::ABILITY_RESUME) },
                &outcome,
            ),
            Notice::FindTargets { actor, activation, targeter, .. } => {
                let found = self.targets_for(actor, activation, &targeter);
                let answered = self.abilities.answer_targets(activation, found);
                self.check(answered);
            }
            Notice::Ability { actor, ability, activation, what } => {
                self.emit(EventKind::Ability { actor, ability, what });
                if let (Some(activation), AbilityEvent::Ended | AbilityEvent::Canceled) = (activation, what) {
                    let detail = u32::from(what == AbilityEvent::Canceled);
                    self.ask_ability(
                        ability,
                        Message { token: activation.to_bits(), detail, ..to(actor, message::ABILITY_FINISH) },
                    );
                }
                if let Some(step) = step(what) {
                    let message =
                        Message { name: RSome(ability), detail: step as u32, ..to(actor, message::HOOK) };
                    self.broadcast(hook::ABILITY_EVENT, ability, message);
                    self.tell_kinds(
                        |hooks| &hooks.abilities,
                        message,
                        |all, kind| {
                            kind == ability
                                || all.ability(ability).is_some_and(|it| it.is_of_kind(ability, kind))
                        },
                    );
                }
            }
            Notice::Target { actor, ability, activation, what } => {
                self.follow_targeting(actor, ability, activation, &what);
                self.emit(EventKind::Target { actor, ability, what: Box::new(what) })
            }
            Notice::Effect { actor, effect, handle, what, .. } => {
                while let Some(handle) = handle.filter(|_| what == EffectEvent::Removed) {
                    let Some((token, _)) = self.ledger.applications(actor, handle).next() else { break };
                    self.ledger.remove(token);
                }
                if let Some(step) =
                    effect_step(what, self.abilities.cause()).filter(|_| self.actors.get(actor).is_some())
                {
                    let message =
                        Message { name: RSome(effect), detail: step as u32, ..to(actor, message::HOOK) };
                    self.tell_kinds(
                        |hooks| &hooks.effects,
                        message,
                        |all, kind| {
                            kind == effect || all.effect(effect).is_some_and(|it| it.is_of_kind(effect, kind))
                        },
                    );
                }
            }
            Notice::Tag { actor, tag, present } => {
                let message =
                    Message { name: RSome(tag), detail: present.into(), ..to(actor, message::HOOK) };
                self.broadcast(hook::TAG, tag, message);
            }
            Notice::Attribute(change) => self.broadcast(
                hook::ATTRIBUTE,
                change.attribute,
                about_change(&change, to(change.actor, message::HOOK)),
            ),
            Notice::Event { actor, event } => {
                let message = about_event(&event, to(actor, message::HOOK));
                self.tell_kinds(|hooks| &hooks.events, message, |_, tag| event.tag.is_a(tag));
            }
            Notice::Cue { actor, cue, what, magnitude, .. } => {
                let cue = Box::new(
                    Cue::new(cue).on(actor).magnitude(magnitude).with_cause(*self.abilities.cause()),
                );
                // A lasting cue follows its effect, which is replicated.
                self.show(EventKind::Cue { cue, what }, what == CueEvent::Executed);
            }
            Notice::Error { actor, error } => self.report_ability_error(Some(actor), &error),
            _ => {}
        }
    }

    /// Fires the hooks of a list whose name or tag fits.
    #[inline]
    fn tell_kinds(
        &mut self,
        list: impl Fn(&Hooks) -> &[(Name, Target)],
        message: Message<'_>,
        fits: impl Fn(&Definitions, Name) -> bool,
    ) {
        if list(self.units.hooks()).is_empty() {
            return;
        }
        for &(kind, target) in list(&Arc::clone(self.units.hooks())) {
            if fits(self.abilities.definitions(), kind) {
                self.notify(target, message);
            }
        }
    }

    fn resume(&mut self, activation: Activation, message: Message<'static>, outcome: &Outcome) {
        let Some(running) = self.abilities.running(activation) else { return };
        let targets;
        let message = match outcome {
            Outcome::Event(event) => about_event(event, message),
            Outcome::Attribute(change) => about_change(change, message),
            Outcome::TargetingCanceled => Message { detail: 1, ..message },
            Outcome::Targets(data) => {
                targets = serde_json::to_vec(data).unwrap_or_default();
                Message { bytes: targets[..].into(), ..message }
            }
            _ => message,
        };
        self.run_code(running.name, activation, message);
    }

    /// Runs an ability's code up to its next wait.
    fn run_code(&mut self, ability: Name, activation: Activation, message: Message<'_>) {
        match self.ask_ability(ability, Message { token: activation.to_bits(), ..message }) {
            Some(true) => self.abilities.finish_code(activation),
            Some(false) => {}
            None => {
                let canceled = self.abilities.cancel(activation);
                self.check(canceled);
            }
        }
    }

    /// `None` if the ability has no code, or that failed.
    fn ask_ability(&mut self, ability: Name, message: Message<'_>) -> Option<bool> {
        let target = self.units.hooks().one(hook::ABILITY, ability)?;
        let cause = self.abilities.definitions().ability(ability).map(|definition| definition.cause(ability));
        self.abilities.because(cause);
        let answer = self.send(target.unit, &Message { callback: target.callback, ..message });
        self.abilities.because(None);
        Some(answer?.code == 1)
    }
}
