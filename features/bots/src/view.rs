//! Where everybody is, looked up once a tick for all bots.

use playset_sdk::prelude::*;
use playset_services::Scene;
use teams_api::{Team, Teams};

/// A living pawn, or an objective.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sighting {
    pub actor: Actor,
    pub at: Vec3,
    pub team: Option<Team>,
}

impl Sighting {
    /// With no teams, everybody is against everybody.
    pub(crate) fn opposes(&self, other: &Self) -> bool {
        self.actor != other.actor && (self.team.is_none() || self.team != other.team)
    }
}

pub(crate) struct View {
    pub pawns: Vec<Sighting>,
    /// The actors of class `Objective`, which a scoring pack puts where it wants players to stand.
    pub objectives: Vec<Sighting>,
    teams: Teams,
    classes: [Name; 2],
    dead: Name,
    actors: Vec<Actor>,
}

impl View {
    pub(crate) fn new() -> Self {
        Self {
            pawns: Vec::new(),
            objectives: Vec::new(),
            teams: Teams::new(),
            classes: ["Pawn".into(), "Objective".into()],
            dead: "State.Dead".into(),
            actors: Vec::new(),
        }
    }

    pub(crate) fn refresh(&mut self, cx: &mut Context, scene: Service<dyn Scene>) -> Result<()> {
        for (class, list) in self.classes.into_iter().zip([&mut self.pawns, &mut self.objectives]) {
            list.clear();
            cx.actors(class, &mut self.actors);
            for &actor in &self.actors {
                if !cx.has_tag(actor, self.dead) {
                    list.push(Sighting {
                        actor,
                        at: scene.position(cx, actor)?,
                        team: self.teams.of(cx, actor),
                    });
                }
            }
        }
        Ok(())
    }

    pub(crate) fn pawn(&self, actor: Actor) -> Option<Sighting> {
        self.pawns.iter().find(|pawn| pawn.actor == actor).copied()
    }
}
