//! What happens when pack code fails: errors are reported, and a feature that panics is taken out.

use playset_abi::Failure;
use playset_abi::code::failure;
use playset_catalog::{Diagnostic, SourceId};
use playset_core::Name;

use super::state::{Engine, State};
use super::units::{Life, UnitId};
use crate::Change;
use crate::mode::Identity;

/// What has failed, and waits to be taken out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Casualty {
    Feature(Name),
    /// An action of the experience or a set, whose code is the game's.
    Action(SourceId, usize),
}

impl State {
    /// Reports a failed callback. A panic also fails its unit.
    #[cold]
    pub(super) fn blame(&mut self, id: UnitId, failure: &Failure) {
        if failure.code() == failure::PANICKED {
            return self.fail(id, failure, "panicked");
        }
        let fault = failure.fault();
        let Some(unit) = self
            .units
            .get_mut(id)
            .filter(|unit| unit.life <= Life::Started && unit.last_error != fault.message)
        else {
            return;
        };
        unit.last_error.clone_from(&fault.message);
        let mut error = Diagnostic::from(fault);
        error.message = format!("{}: {}", unit.declared.identity, error.message);
        let error = unit.declared.origin.iter().fold(error, |error, origin| error.at(origin, ""));
        self.report(error);
    }

    /// Stops calling a unit, and marks it to be taken out. The game's own features are only reported.
    #[cold]
    pub(super) fn fail(&mut self, id: UnitId, failure: &Failure, what: &str) {
        let Some(unit) = self.units.get_mut(id).filter(|unit| unit.life != Life::Failed) else { return };
        let identity = unit.declared.identity.clone();
        let what = if failure.code() == failure::PANICKED { "panicked" } else { what };
        let casualty = match (identity.code().or(identity.feature()), &identity) {
            (Some(feature), _) => Some(Casualty::Feature(feature)),
            (None, &Identity::Action { source, index, .. }) => Some(Casualty::Action(source, index)),
            (None, _) => None,
        };
        let who = match identity {
            Identity::Action { provider: Some(pack), .. } => format!("feature `{pack}`, in {identity},"),
            _ => identity.to_string(),
        };
        let mut error = Diagnostic::error(format!("{who} {what}: {}", failure.fault()));
        let on_its_way_out = unit.life == Life::Leaving;
        if casualty.is_some() {
            unit.life = Life::Failed;
        } else if std::mem::replace(&mut unit.last_error, error.message.clone()) == error.message {
            return;
        }
        if let Some(casualty) = casualty.filter(|_| !on_its_way_out) {
            error = advise(error, casualty);
            self.casualties.push(casualty);
        }
        self.report(error);
    }

    #[cold]
    pub(super) fn fail_input_code(&mut self, pack: Option<Name>, message: &str) {
        match pack.map(|pack| (pack, Casualty::Feature(pack))) {
            None => self.report(Diagnostic::error(format!("the game panicked {message}"))),
            Some((_, casualty)) if self.casualties.contains(&casualty) => {}
            Some((pack, casualty)) => {
                self.report(advise(
                    Diagnostic::error(format!("feature `{pack}` panicked {message}")),
                    casualty,
                ));
                self.casualties.push(casualty);
            }
        }
    }
}

fn advise(error: Diagnostic, casualty: Casualty) -> Diagnostic {
    error.help(match casualty {
        Casualty::Feature(name) => {
            format!("it is off in this world, with what requires it; once it is fixed, `enable {name}`")
        }
        Casualty::Action(..) => "that action is off until the next switch".to_owned(),
    })
}

impl Engine<'_> {
    /// Takes out what has failed, by the same commit as any other change.
    pub(super) fn contain(&mut self) {
        let (mut features, mut actions) = (Vec::new(), Vec::new());
        for casualty in std::mem::take(&mut self.casualties) {
            match casualty {
                Casualty::Feature(name) => features.extend(self.mode.feature(name).map(|_| name)),
                Casualty::Action(source, index) => actions.push((source, index)),
            }
        }
        if features.is_empty() && actions.is_empty() {
            return;
        }
        let contained = self
            .preparation(Change::Refresh)
            .contain(&features, &actions)
            .and_then(|prepared| self.commit(prepared, false));
        if let Err(faults) = contained {
            // The mode cannot do without it. What it added still goes, and it gets no more calls.
            faults.into_iter().for_each(|fault| self.report(fault));
            let failed: Vec<UnitId> =
                self.order.iter().copied().filter(|&unit| self.units.life(unit) == Life::Failed).collect();
            failed.into_iter().for_each(|unit| self.undo_all(unit, true));
        }
    }
}
