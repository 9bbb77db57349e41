//! Takes a save, with what packs, the scene and the game have to say.

use std::sync::Arc;

use playset_abi::code::{failure, message};
use playset_abi::{Message, RVec};
use playset_catalog::Diagnostic;
use playset_core::{Actor, Name, Vec3};
use playset_sdk::Service;
use playset_services::Scene;

use super::Engine;
use super::handover::describe;
use crate::Save;
use crate::mode::Identity;
use crate::save::{Body, Section, Things};
use crate::world::units::UnitId;

impl Engine<'_> {
    pub(in crate::world) fn save(&mut self) -> Result<Save, Diagnostic> {
        self.need_authority()?;
        self.settle();
        let sections = self.save_sections();
        let places = self.places();
        let states = self.save_states();
        self.settle();
        let (sections, states, saver) = (sections?, states?, self.saver());
        let mut body = saver.world(places);
        body.things
            .states
            .extend(states.into_iter().filter_map(|(unit, state)| Some((saver.who(unit)?, state))));
        body.things.sections.extend(sections);
        finish(body)
    }

    pub(in crate::world) fn save_actor(&mut self, actor: Actor) -> Result<Save, Diagnostic> {
        self.need_authority()?;
        self.settle();
        let saver = self.saver();
        let saved = saver.actor(actor, None).filter(|saved| !saved.class.is_a("Controller".into()));
        let mut saved = saved.ok_or_else(|| {
            Diagnostic::error("that actor cannot be saved: it is gone, or is a controller")
                .help("give a living pawn")
        })?;
        saved.spawner = None;
        finish(saver.body(Things { actors: vec![saved], ..Things::default() }))
    }

    pub(super) fn need_authority(&self) -> Result<(), Diagnostic> {
        let refusal = || Diagnostic::error("a client neither saves nor loads").help("do it on the server");
        if self.has_authority() { Ok(()) } else { Err(refusal()) }
    }

    pub(super) fn sections(&self) -> Vec<Section> {
        self.saves.plugin_section.iter().chain(&self.setup.host.0.sections).cloned().collect()
    }

    fn save_sections(&mut self) -> Result<Vec<(String, String)>, Diagnostic> {
        let sections = self.sections().into_iter().map(|Section { name, write, .. }| {
            let json = self.as_game(|cx| write(cx)).map_err(|error| {
                let mut error = Diagnostic::from(error.fault());
                error.message = format!("the game cannot save its section `{name}`: {}", error.message);
                error
            })?;
            Ok((name.to_owned(), json))
        });
        let sections = sections.collect();
        self.settle();
        sections
    }

    /// One for each actor.
    fn places(&mut self) -> Vec<Option<[Vec3; 2]>> {
        let (scene, controller) = (Service::<dyn Scene>::new(), Name::new("Controller"));
        let actors =
            Vec::from_iter(self.actors.iter().map(|(id, it)| (!it.class.is_a(controller)).then_some(id)));
        self.as_game(|cx| {
            let has_scene = scene.is_provided(cx);
            Vec::from_iter(actors.into_iter().map(|actor| {
                let actor = actor.filter(|_| has_scene)?;
                let place = [scene.position(cx, actor).ok()?, scene.aim(cx, actor).ok()?];
                place.as_flattened().iter().all(|number| number.is_finite()).then_some(place)
            }))
        })
    }

    /// A save that lacked a pack's state would lose it, so there is none.
    fn save_states(&mut self) -> Result<Vec<(UnitId, String)>, Diagnostic> {
        let mut states = Vec::new();
        for id in self.units.order().to_vec() {
            let Some(unit) = self.units.get_mut(id).filter(|unit| unit.takes_calls()) else { continue };
            let (identity, mut reply) = (unit.declared.identity.clone(), RVec::new());
            let Some(instance) =
                unit.instance.as_mut().filter(|_| !matches!(identity, Identity::Action { .. }))
            else {
                continue;
            };
            match instance.call(None, &Message::new(message::SAVE), &mut reply) {
                Ok(answer) if answer.code == 1 => {
                    states.push((id, String::from_utf8_lossy(&reply).into_owned()))
                }
                Ok(_) => {}
                Err(failure) => {
                    if failure.code() == failure::PANICKED {
                        self.blame(id, &failure);
                    }
                    let error = Diagnostic::error(format!(
                        "nothing is saved: {}",
                        describe(&identity, "saving", &failure)
                    ));
                    let error = error.help("mend it, or save again once it is off");
                    return Err(identity.blamed().into_iter().fold(error, Diagnostic::about));
                }
            }
        }
        Ok(states)
    }
}

/// It must pass what its file would.
fn finish(mut body: Body) -> Result<Save, Diagnostic> {
    body.check()
        .map_err(|why| Diagnostic::error(format!("nothing is saved: {why}")).help("keep fewer actors"))?;
    Ok(Save(Arc::new(body)))
}
