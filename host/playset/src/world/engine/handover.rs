//! Hands saved state to the new instances of a change, which no world has seen yet.

use playset_abi::code::{failure, message};
use playset_abi::{Failure, Message, RVec};
use playset_catalog::Diagnostic;
use playset_core::Name;
use rustc_hash::FxHashMap;

use super::Engine;
use crate::Prepared;
use crate::mode::Identity;
use crate::save::Who;
use crate::world::units::{Life, UnitId};

impl Engine<'_> {
    /// A build that cannot save is no reason to keep it, or no fix could ever be loaded.
    ///
    /// # Errors
    /// A new build cannot take over the state.
    pub(super) fn hand_over_states(
        &mut self,
        outgoing: &[UnitId],
        prepared: &mut Prepared,
    ) -> Result<(), Diagnostic> {
        let mut panics = Vec::new();
        let outcome = self.save_and_restore(outgoing, prepared, &mut panics);
        for (id, panic) in panics {
            match outcome {
                Ok(()) => self.units.advance(id, Life::Failed),
                Err(_) => self.blame(id, &panic),
            }
        }
        outcome
    }

    fn save_and_restore(
        &mut self,
        outgoing: &[UnitId],
        prepared: &mut Prepared,
        panics: &mut Vec<(UnitId, Failure)>,
    ) -> Result<(), Diagnostic> {
        let carries =
            |name: &Name| prepared.change.as_ref().is_none_or(|change| change.carries_state(name.as_str()));
        let named =
            |&id: &UnitId| Some((self.units.declared(id)?.identity.as_feature().filter(carries)?, id));
        let old: FxHashMap<Name, UnitId> = outgoing.iter().filter_map(named).collect();
        let incoming = &prepared.mode.units[prepared.kept_units()..];
        for (declared, new) in incoming.iter().zip(&mut prepared.incoming) {
            let Some((name, new)) = declared.identity.as_feature().zip(new.as_mut()) else { continue };
            let Some(&id) = old.get(&name) else { continue };
            let Some(old) =
                self.units.get_mut(id).filter(|it| it.takes_calls()).and_then(|it| it.instance.as_mut())
            else {
                continue;
            };
            let mut saved = RVec::new();
            match old.call(None, &Message::new(message::SAVE), &mut saved) {
                Ok(answer) if answer.code == 1 => {
                    let restore = Message { bytes: saved.as_rslice(), ..Message::new(message::RESTORE) };
                    if let Err(failure) = new.call(None, &restore, &mut RVec::new()) {
                        let help = format!(
                            "the old build goes on; `reload {name} --fresh` starts the new one without that state"
                        );
                        return Err(Diagnostic::error(describe(&declared.identity, "restoring", &failure))
                            .help(help)
                            .about(name));
                    }
                }
                Ok(_) => {}
                Err(failure) => {
                    let warning = Diagnostic::warning(describe(&declared.identity, "saving", &failure));
                    prepared
                        .warnings
                        .push(warning.help("the new build starts without that state").about(name));
                    if failure.code() == failure::PANICKED {
                        panics.push((id, failure));
                    }
                }
            }
        }
        Ok(())
    }
}

/// Gives the new instances their states from a save, and says whose it has given.
///
/// # Errors
/// One cannot take its state over.
pub(super) fn restore_states(
    states: &[(Who, String)],
    prepared: &mut Prepared,
) -> Result<Vec<Who>, Diagnostic> {
    let mut given = Vec::new();
    if states.is_empty() {
        return Ok(given);
    }
    let states: FxHashMap<Who, &str> = states.iter().map(|(who, state)| (*who, state.as_str())).collect();
    let incoming = Who::all(&prepared.mode).zip(&prepared.mode.units).skip(prepared.kept_units());
    for ((who, declared), instance) in incoming.zip(&mut prepared.incoming) {
        let Some((state, instance)) = states.get(&who).zip(instance.as_mut()) else { continue };
        let restore = Message { bytes: state.as_bytes().into(), ..Message::new(message::RESTORE) };
        if let Err(failure) = instance.call(None, &restore, &mut RVec::new()) {
            let error = Diagnostic::error(describe(&declared.identity, "restoring", &failure));
            let error =
                error.help(format!("`load FILE --fresh {}` loads the save without that state", who.name()));
            return Err(declared.identity.blamed().into_iter().fold(error, Diagnostic::about));
        }
        given.push(who);
    }
    Ok(given)
}

pub(super) fn describe(unit: &Identity, doing: &str, failure: &Failure) -> String {
    let verb = if failure.code() == failure::PANICKED { "panicked" } else { "failed" };
    format!("{unit} {verb} while {doing} its state: {}", failure.fault())
}
