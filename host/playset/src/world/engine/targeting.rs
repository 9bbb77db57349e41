//! The targeters, on the scene service or in a pack's code, and how a remote player's targeting is judged.

use playset_abi::code::{hook, message};
use playset_abi::{Message, RSome, RVec};
use playset_abilities::{Activation, Confirm, TargetData, Targeter};
use playset_catalog::Diagnostic;
use playset_core::{Actor, Name, Vec3};
use playset_sdk::{Context, Result, Service};
use playset_services::{Ray, Scene, vector};

use super::Engine;
use crate::world::call::Terms;

const SCENE: Service<dyn Scene> = Service::new();

impl Engine<'_> {
    /// The candidates of a run. For a remote player they are found among the others as it saw them.
    pub(super) fn targets_for(
        &mut self,
        actor: Actor,
        activation: Activation,
        targeter: &Targeter,
    ) -> Option<TargetData> {
        let Some(player) = self
            .players
            .of(actor)
            .map(|player| player.id())
            .filter(|player| self.link.views.contains_key(player))
        else {
            return self.find_targets(actor, targeter);
        };
        let now = self.clock.now();
        self.link.asked.retain(|it| it.1 == now);
        self.link.asked.push((activation, now));
        if let Some(at) = self.link.early.iter().position(|it| it.0 == activation) {
            return self.link.early.remove(at).1;
        }
        let mut places: Vec<_> = self.sightings(player).collect();
        self.swap_places(&mut places);
        let found = self.find_targets(actor, targeter);
        self.swap_places(&mut places);
        found
    }

    fn swap_places(&mut self, places: &mut Vec<(Actor, Vec3)>) {
        self.as_game(|cx| {
            places.retain_mut(|(actor, place)| {
                let Ok(was) = SCENE.position(cx, *actor) else { return false };
                SCENE.set_position(cx, *actor, std::mem::replace(place, was)).is_ok()
            });
        });
    }

    /// A confirmation that this tick's input did not bring about came too soon. What it aims at now is
    /// kept until the ability asks.
    pub(super) fn take_early_targets(&mut self, actor: Actor, ability: Name) {
        let Some(activation) = self.abilities.activation(actor, ability) else { return };
        let targeting = self.abilities.definitions().ability(ability).and_then(|it| it.targeting.as_ref());
        let Some(targeter) = targeting.filter(|it| it.confirm == Confirm::User).map(|it| it.targeter.clone())
        else {
            return;
        };
        if self.link.asked.contains(&(activation, self.clock.now())) {
            return;
        }
        let found = self.targets_for(actor, activation, &targeter);
        let state = &mut *self.state;
        state.link.early.retain(|it| state.abilities.is_running(it.0));
        state.link.early.push((activation, found));
        _ = state.abilities.confirm(activation);
    }

    /// The candidates, nearest first, or `None` to refuse the confirmation.
    fn find_targets(&mut self, actor: Actor, targeter: &Targeter) -> Option<TargetData> {
        if let Targeter::Custom { name, settings } = targeter {
            let target = self.units.hooks().one(hook::TARGETER, *name)?;
            let (settings, mut reply) = (settings.to_string(), RVec::new());
            let message = Message {
                callback: target.callback,
                actor: RSome(actor),
                bytes: settings.as_bytes().into(),
                ..Message::new(message::HOOK)
            };
            let answer = self
                .call(target.unit, Terms::PLAY, &message, &mut reply)
                .inspect_err(|failure| self.blame(target.unit, failure))
                .ok()?;
            return serde_json::from_slice(&reply).ok().filter(|_| answer.code == 1);
        }
        self.as_game(|cx| in_scene(cx, actor, targeter)).unwrap_or_else(|error| {
            self.report(Diagnostic::error(format!("targeting needs the scene service: {error}")));
            None
        })
    }
}

fn in_scene(cx: &mut Context, actor: Actor, targeter: &Targeter) -> Result<Option<TargetData>> {
    let origin = SCENE.position(cx, actor)?;
    Ok(Some(match *targeter {
        Targeter::Radius { radius } => TargetData { actors: around(cx, origin, radius)?, point: None },
        Targeter::Cone { radius, degrees } => {
            // The little more lets in whoever stands right on the edge.
            let (aim, least) = (SCENE.aim(cx, actor)?, libm::cosf((degrees / 2.0).to_radians()) - 1e-5);
            let mut actors = around(cx, origin, radius)?;
            actors.retain(|&other| {
                let offset = SCENE.position(cx, other).map(|at| vector::sub(at, origin));
                offset.is_ok_and(|offset| vector::dot(offset, aim) >= least * vector::length(offset))
            });
            TargetData { actors, point: None }
        }
        Targeter::Ground { range, radius } => {
            let point = SCENE.aim_point(cx, actor, range)?;
            TargetData { actors: around(cx, point, radius)?, point: Some(point) }
        }
        Targeter::Ray { range } => {
            let direction = SCENE.aim(cx, actor)?;
            let hit = SCENE
                .raycast(cx, Ray { origin, direction, range, ignore: Some(actor), hits_actors: true })?;
            let point = hit.map_or(vector::add(origin, vector::scale(direction, range)), |hit| hit.point);
            TargetData { actors: hit.and_then(|hit| hit.actor).into_iter().collect(), point: Some(point) }
        }
        _ => return Ok(None),
    }))
}

fn around(cx: &mut Context, center: Vec3, radius: f32) -> Result<Vec<Actor>> {
    let found = SCENE.within(cx, center, radius)?.into_iter();
    let mut found = found
        .map(|actor| Ok((vector::distance(center, SCENE.position(cx, actor)?), actor)))
        .collect::<Result<Vec<_>>>()?;
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(found.into_iter().map(|(_, actor)| actor).collect())
}
