//! The targeters, on the scene service or in a pack's code.

use playset_abi::code::{hook, message};
use playset_abi::{Message, RSome, RVec};
use playset_abilities::{TargetData, Targeter};
use playset_catalog::Diagnostic;
use playset_core::{Actor, Vec3};
use playset_sdk::{Context, Result, Service};
use playset_services::{Ray, Scene, vector};

use super::state::Engine;

const SCENE: Service<dyn Scene> = Service::new();

impl Engine<'_> {
    /// The candidates, nearest first, or `None` to refuse the confirmation.
    pub(super) fn find_targets(&mut self, actor: Actor, targeter: &Targeter) -> Option<TargetData> {
        if let Targeter::Custom { name, settings } = targeter {
            let target = self.hooks.one(hook::TARGETER, *name)?;
            let (settings, mut reply) = (settings.to_string(), RVec::new());
            let message = Message {
                callback: target.callback,
                actor: RSome(actor),
                bytes: settings.as_bytes().into(),
                ..Message::new(message::HOOK)
            };
            let answer = self
                .call(target.unit, None, &message, &mut reply)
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
