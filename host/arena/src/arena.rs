//! What the arena keeps for one world.

use playset::services::Widget;
use playset::{Actor, Player, Vec3, Widgets};

/// Where one world's actors stand and what its HUD shows. Get it with `world.state::<Arena>()`.
#[derive(Debug, Default)]
pub struct Arena {
    /// By the actor's index.
    poses: Vec<Option<(Actor, Pose)>>,
    pub(crate) widgets: Widgets,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    pub(crate) position: Vec3,
    /// Of length one.
    pub(crate) aim: Vec3,
    /// How far away the point is that it aims at.
    pub(crate) reach: f32,
}

impl Pose {
    const UNPLACED: Self = Self { position: [0.0; 3], aim: [1.0, 0.0, 0.0], reach: f32::INFINITY };
}

impl Arena {
    /// Where an actor is. One that was never placed is at the origin.
    pub fn position(&self, actor: Actor) -> Vec3 {
        self.pose(actor).position
    }

    /// The direction in which an actor aims, of length one.
    pub fn aim(&self, actor: Actor) -> Vec3 {
        self.pose(actor).aim
    }

    /// The widgets that a player sees, oldest first.
    pub fn widgets(&self, player: Player) -> impl Iterator<Item = &Widget> {
        self.widgets.seen_by(player)
    }

    /// For a save, which has positions and aims by itself: how far off the points are that actors aim at.
    pub(crate) fn reaches(&self) -> Vec<(Actor, Vec3, f32)> {
        let aiming = self.poses.iter().flatten().filter(|(_, pose)| pose.reach.is_finite());
        aiming.map(|&(actor, pose)| (actor, pose.aim, pose.reach)).collect()
    }

    /// After a load, when the handles of the world before mean nothing.
    pub(crate) fn keep_only(&mut self, mut living: Vec<Actor>, reaches: &[(Actor, Vec3, f32)]) {
        living.sort_unstable();
        let is_alive = |actor: &Actor| living.binary_search(actor).is_ok();
        for slot in &mut self.poses {
            *slot = slot
                .filter(|it| is_alive(&it.0))
                .map(|(id, pose)| (id, Pose { reach: f32::INFINITY, ..pose }));
        }
        for &(actor, aim, reach) in reaches.iter().filter(|it| is_alive(&it.0)) {
            let pose = self.pose_mut(actor);
            (pose.aim, pose.reach) = (aim, reach);
        }
    }

    pub(crate) fn pose(&self, actor: Actor) -> Pose {
        match self.poses.get(actor.index()) {
            Some(&Some((owner, pose))) if owner == actor => pose,
            _ => Pose::UNPLACED,
        }
    }

    /// The actor must be alive: this drops the pose of any other with its index.
    pub(crate) fn pose_mut(&mut self, actor: Actor) -> &mut Pose {
        if self.poses.len() <= actor.index() {
            self.poses.resize(actor.index() + 1, None);
        }
        let slot = &mut self.poses[actor.index()];
        slot.take_if(|(owner, _)| *owner != actor);
        &mut slot.get_or_insert((actor, Pose::UNPLACED)).1
    }
}
