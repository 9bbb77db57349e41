//! One tick, in its order.

use playset_abi::code::{hook, message};
use playset_abi::{Message, RSome};
use playset_core::{Actor, Player};
use playset_input::InputEvent;
use playset_sdk::Phase;

use super::Engine;
use crate::EventKind;
use crate::world::timers::Timer;

#[inline]
fn phase(phase: playset_input::Phase) -> Phase {
    match phase {
        playset_input::Phase::Started => Phase::Started,
        playset_input::Phase::Ongoing => Phase::Ongoing,
        playset_input::Phase::Triggered => Phase::Triggered,
        playset_input::Phase::Completed => Phase::Completed,
        playset_input::Phase::Canceled => Phase::Canceled,
    }
}

impl Engine<'_> {
    pub(in crate::world) fn tick(&mut self) {
        if self.output.limit() {
            self.actors.forget_old_names();
        }
        self.commit_what_is_ready();

        self.clock.begin_tick();
        let now = self.clock.now();
        self.operations.profiler.begin_tick(now);
        self.abilities.tick();
        self.settle();
        self.run_timers();

        self.evaluate_input();
        for (pack, message) in self.setup.input_panics.take() {
            self.fail_input_code(pack, &message);
        }
        let mut inputs = std::mem::take(self.inputs);
        for (player, actor, input) in inputs.drain(..) {
            self.react(player, actor, &input);
        }
        *self.inputs = inputs;
        self.abilities.retry_held();
        self.settle();

        // A failure replaces the hooks in mid-loop. The old list then skips the units that have gone.
        if !self.units.hooks().ticks.is_empty() {
            for &target in &std::sync::Arc::clone(self.units.hooks()).ticks {
                self.notify(target, Message::new(message::HOOK));
                self.settle();
            }
        }
        self.operations.profiler.end_tick();
        self.start_loading();
    }

    /// Evaluates every player's input before anything reacts to it.
    fn evaluate_input(&mut self) {
        let state = &mut *self.caller.state;
        let (tick, hears_input) = (state.clock.now(), state.units.hooks().hears_input);
        for player in state.players.iter_mut() {
            let (id, actor) = (player.id(), player.pawn().unwrap_or(player.id().controller()));
            player.input.tick(|input| {
                // Taken apart, since copying the array whole into the event stalls the processor.
                let (action, phase, [x, y, z]) = (input.action, phase(input.phase), input.value);
                state.output.emit(tick, move || EventKind::Input { actor, action, phase, value: [x, y, z] });
                if hears_input || input.is_press() || input.is_release() {
                    self.inputs.push((id, actor, input));
                }
            });
        }
    }

    fn run_timers(&mut self) {
        let now = self.clock.now();
        while let Some(timer) = self.timers.pop(now) {
            match timer {
                Timer::Repeating(target, _) => self.notify(target, Message::new(message::HOOK)),
                Timer::Once(token) => {
                    if let Some(entry) = self.ledger.remove(token) {
                        self.send(
                            entry.by.maker,
                            &Message { token: token.to_bits(), ..Message::new(message::RUN_DEFERRED) },
                        );
                    }
                }
            }
            self.settle();
        }
    }

    fn react(&mut self, player: Player, actor: Actor, input: &InputEvent) {
        let controller = player.controller();
        if input.is_press() || input.is_release() {
            let equipped =
                actor != controller && self.actors.get(controller).is_some_and(|record| record.equipped);
            for actor in [actor].into_iter().chain(equipped.then_some(controller)) {
                let told = if input.is_press() {
                    self.abilities.input_pressed(actor, input.action)
                } else {
                    self.abilities.input_released(actor, input.action)
                };
                self.check(told);
            }
            self.settle();
        }
        if self.units.hooks().hears_input && self.actors.get(actor).is_some() {
            let [x, y, z] = input.value.map(f64::from);
            let message = Message {
                actor: RSome(actor),
                other: RSome(controller),
                detail: phase(input.phase) as u32,
                numbers: [x, y, z, 0.0, 0.0, 0.0],
                ..Message::new(message::HOOK)
            };
            self.broadcast(hook::INPUT, input.action, message);
            self.settle();
        }
    }
}
