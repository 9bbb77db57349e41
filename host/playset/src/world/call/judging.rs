//! Runs the hooks before changes and effects.
//!
//! They run as soon as something is proposed, so that code reads back what it has changed. If one of them is
//! further up the call stack, that proposal and those behind it wait until it has returned.

use playset_abi::code::{hook, message};
use playset_abi::{Message, RSome};
use playset_abilities::{Proposal, Proposed};
use playset_core::{Actor, Fault, Name};
use smallvec::SmallVec;

use super::{Caller, Terms};
use crate::world::ledger::{Author, Token};
use crate::world::units::{Life, Target};

impl Caller<'_> {
    #[inline]
    pub(in crate::world) fn run_hooks(&mut self) {
        if self.abilities.next_proposal().is_some() {
            self.run_hooks_for(None);
        }
    }

    /// Gives the ticket of this application, if it comes through now and lasts.
    pub(super) fn run_hooks_for(&mut self, wanted: Option<Proposed>) -> Option<Token> {
        let mut ticket = None;
        let supplied = self.abilities.because(None);
        while let Some(&Proposal { actor, name, what, .. }) = self.abilities.next_proposal() {
            let targets = match what {
                Proposed::Change(..) => {
                    SmallVec::from_slice(self.units.hooks().all(hook::BEFORE_CHANGE, name))
                }
                Proposed::Effect(_) => self.hooks_before(name),
            };
            let is_busy = |it: &Target| {
                self.units.get(it.unit).is_some_and(|it| it.takes_calls() && it.instance.is_none())
            };
            if targets.iter().any(is_busy) {
                break;
            }
            let Some(asked) = self.abilities.open_proposal() else { break };
            let authors = &mut self.judging.authors;
            let by = authors.iter().position(|it| it.0 == what).map(|at| authors.swap_remove(at).1);
            let amount = self.judge(actor, name, asked, &targets);
            // Nothing is added for an owner that is being undone.
            let stays =
                |by: Author| self.units.life(by.owner).max(self.units.life(by.maker)) <= Life::Started;
            let amount = amount.filter(|_| by.is_none_or(stays));
            if let Some((handle, by)) = self.abilities.answer_proposal(amount).zip(by) {
                let token = self.enter_application(actor, name, handle, by);
                ticket = ticket.or((wanted == Some(what)).then_some(token));
            }
        }
        self.abilities.because(supplied);
        ticket
    }

    fn hooks_before(&self, name: Name) -> SmallVec<[Target; 4]> {
        let effect = self.abilities.definitions().effect(name);
        let fits = |kind| effect.is_some_and(|effect| effect.is_of_kind(name, kind));
        self.units.hooks().before_effects.iter().filter(|it| fits(it.0)).map(|it| it.1).collect()
    }

    /// The amount that the hooks leave, or `None` if one stops it. A hook that fails changes nothing.
    fn judge(&mut self, actor: Actor, name: Name, asked: f64, targets: &[Target]) -> Option<f64> {
        let (mut amount, mut reply) = (Some(asked), std::mem::take(&mut self.judging.reply));
        let mut message = Message { actor: RSome(actor), name: RSome(name), ..Message::new(message::HOOK) };
        for &Target { unit, callback } in targets {
            let Some(so_far) = amount else { break };
            if self.units.life(unit) != Life::Started {
                continue;
            }
            (message.callback, message.numbers[0]) = (callback, so_far);
            reply.clear();
            let answer = self.call(unit, Terms::PLAY, &message, &mut reply);
            match (&answer, reply[..].try_into().map_or(so_far, f64::from_le_bytes)) {
                (Ok(answer), _) if answer.code == 1 => amount = None,
                (Ok(_), altered) if altered.is_finite() => amount = Some(altered),
                (Ok(_), altered) => {
                    let fault = Fault::new(format!("its hook made a change of `{name}` {altered}"));
                    self.blame(unit, &fault.help("leave a finite amount").into());
                }
                (Err(failure), _) => {
                    self.abilities.because(None);
                    self.blame(unit, failure);
                }
            }
        }
        self.judging.reply = reply;
        amount
    }
}
