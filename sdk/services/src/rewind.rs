//! Lag compensation.

use playset_sdk::{Actor, Context, Result, Service};

use crate::Scene;

/// Runs `look` with the other actors standing where the player of `pawn` saw them, and then puts them back.
///
/// A remote player sees the others as they were a moment ago, so this is how a server judges its aim. For
/// a local player or a bot it only runs `look`.
///
/// ```
/// use playset_sdk::prelude::*;
/// use playset_services::{Hit, Ray, Scene, as_seen_by};
///
/// fn shoot(cx: &mut Context, scene: Service<dyn Scene>, pawn: Actor, ray: Ray) -> Result<Option<Hit>> {
///     as_seen_by(cx, scene, pawn, |cx| scene.raycast(cx, ray))
/// }
/// ```
#[doc(alias = "lag_compensation", alias = "rewind")]
pub fn as_seen_by<T>(
    cx: &mut Context,
    scene: Service<dyn Scene>,
    pawn: Actor,
    look: impl FnOnce(&mut Context) -> Result<T>,
) -> Result<T> {
    let Some(player) = cx.player_of(pawn) else { return look(cx) };
    let mut moved = Vec::new();
    let rewound = cx.sightings(player).try_for_each(|(actor, then)| {
        let now = scene.position(cx, actor)?;
        if now == then {
            return Ok(());
        }
        moved.push((actor, now));
        scene.set_position(cx, actor, then)
    });
    let result = rewound.and_then(|()| look(cx));
    moved.into_iter().try_for_each(|(actor, now)| scene.set_position(cx, actor, now))?;
    result
}
