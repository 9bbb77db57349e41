//! Reporting what goes wrong in play, and marking the units that have to be taken out for it.

use playset_abi::Failure;
use playset_abi::code::failure;
use playset_abilities::Error;
use playset_catalog::Diagnostic;
use playset_core::{Actor, DefinitionKind, Name};

use super::State;
use crate::mode::Identity;
use crate::world::units::{Life, UnitId};

impl State {
    /// Reports a failed callback. A panic also fails its unit.
    #[cold]
    pub(in crate::world) fn blame(&mut self, id: UnitId, failure: &Failure) {
        if failure.code() == failure::PANICKED {
            return self.fail(id, failure, "panicked");
        }
        let fault = failure.fault();
        self.units.get_mut(id).into_iter().for_each(|unit| unit.cost.failures += 1);
        let Some(unit) =
            self.units.get_mut(id).filter(|it| it.life() <= Life::Started && it.last_error != fault.message)
        else {
            return;
        };
        unit.last_error.clone_from(&fault.message);
        let mut error = Diagnostic::from(fault);
        error.message = format!("{}: {}", unit.declared.identity, error.message);
        let error = unit.declared.origin.iter().fold(error, |error, origin| error.at(origin, ""));
        let error = about(error, &unit.declared.identity);
        self.report(error);
    }

    /// Stops calling a unit, and marks it to be taken out. The game's own features are only reported.
    #[cold]
    pub(in crate::world) fn fail(&mut self, id: UnitId, failure: &Failure, what: &str) {
        let Some(identity) = self.units.declared(id).map(|unit| &unit.identity) else { return };
        let what = if failure.code() == failure::PANICKED { "panicked" } else { what };
        let who = match identity {
            Identity::Action { provider: Some(pack), .. } => format!("feature `{pack}`, in {identity},"),
            _ => identity.to_string(),
        };
        self.fail_with(id, format!("{who} {what}: {}", failure.fault()));
    }

    /// For a panic in a trigger or a modifier of this pack, or else of the game.
    #[cold]
    pub(in crate::world) fn fail_input_code(&mut self, pack: Option<Name>, message: &str) {
        let Some(pack) = pack else {
            return self.report(Diagnostic::error(format!("the game panicked {message}")));
        };
        let is_it = |&id: &UnitId| {
            self.units.declared(id).is_some_and(|unit| unit.identity.as_feature() == Some(pack))
        };
        if let Some(id) = self.units.order().iter().copied().find(is_it) {
            self.fail_with(id, format!("feature `{pack}` panicked {message}"));
        }
    }

    fn fail_with(&mut self, id: UnitId, message: String) {
        let Some(unit) = self.units.get_mut(id).filter(|unit| unit.life() != Life::Failed) else { return };
        unit.cost.failures += 1;
        let identity = unit.declared.identity.clone();
        let mut error = about(Diagnostic::error(message), &identity);
        if matches!(identity, Identity::Game(_)) {
            if std::mem::replace(&mut unit.last_error, error.message.clone()) == error.message {
                return;
            }
        } else {
            if !unit.is_outgoing {
                error = error.help(match identity.blamed() {
                    Some(name) => format!(
                        "it is off in this world, with what requires it; once it is fixed, `enable {name} --cascade`"
                    ),
                    None => "that action is off until the next switch".to_owned(),
                });
            }
            self.units.fail(id);
        }
        self.report(error);
    }

    /// Reports what the ability system refused the host itself. That an actor or an ability has ended in
    /// the meantime is no fault.
    #[inline]
    pub(in crate::world) fn check<T>(&mut self, result: playset_abilities::Result<T>) {
        match result {
            Ok(_) | Err(Error::NoSuchActor(_) | Error::NotRunning | Error::NotTargeting(_)) => {}
            Err(error) => self.report_ability_error(None, &error),
        }
    }

    #[cold]
    pub(in crate::world) fn report_ability_error(&mut self, actor: Option<Actor>, error: &Error) {
        let on = actor.and_then(|actor| self.actors.name(actor)).map(|name| format!("on `{name}`: "));
        let mut diagnostic = Diagnostic::error(format!("{}{error}", on.unwrap_or_default()));
        if let Error::Runaway { name, .. } | Error::MissingMagnitude { effect: name, .. } = error
            && let Some(linked) = &self.mode.linked
            && let Some((_, origin)) =
                DefinitionKind::ALL.iter().find_map(|&kind| linked.definers(kind, *name).first())
        {
            diagnostic = diagnostic.at(origin, "");
        }
        self.report(diagnostic);
    }
}

fn about(error: Diagnostic, identity: &Identity) -> Diagnostic {
    identity.blamed().into_iter().fold(error, Diagnostic::about)
}
