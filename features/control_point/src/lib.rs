//! Control points: one at each `objective` marker. The team with more living pawns on a point takes it.

use std::num::NonZeroU32;

use playset_sdk::Saved;
use playset_sdk::prelude::*;
use playset_services::{Color, Look, Scene, Shape, vector};
use serde::{Deserialize, Serialize};
use teams_api::{Team, Teams};
use teams_round::{Round, Rules, Scoring};

playset_sdk::export!(ControlPoint);

/// How often pawns are counted, in seconds.
const PERIOD: f64 = 0.1;
const NEUTRAL: Color = [190, 190, 200];

#[derive(Deserialize)]
struct Settings {
    score_limit: NonZeroU32,
    time_limit: Seconds,
    result_time: Seconds,
    next: String,
    radius: f32,
    capture_time: Seconds,
}

struct ControlPoint {
    round: Round,
    scene: Service<dyn Scene>,
    teams: Teams,
    radius: f32,
    /// How many periods it takes to capture a neutral point.
    steps: i32,
    zones: Vec<(Actor, Vec3)>,
    /// One for each zone.
    claims: Vec<Claim>,
    pawns: Vec<Actor>,
    pawn_class: Name,
    dead: Name,
    look: Name,
}

/// Whose a point is.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Claim {
    /// Positive towards red, negative towards blue.
    progress: i32,
    owner: Option<Team>,
}

/// The fields of the event `point`.
#[derive(Serialize)]
struct Report {
    what: &'static str,
    team: Team,
}

impl Feature for ControlPoint {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        let Settings { score_limit, time_limit, result_time, next, radius, capture_time } = settings;
        if radius <= 0.0 {
            return Err(Error::new("nobody could stand on a point this small")
                .help("give more than 0")
                .at("radius"));
        }
        if registrar.role().has_authority() {
            registrar.every(PERIOD, Self::contest)?;
            registrar.every(1.0, |this, _| {
                this.claims.iter().filter_map(|claim| claim.owner).for_each(|team| this.round.score(team));
                Ok(())
            })?;
        }
        Ok(Self {
            round: Round::stage(Rules { score_limit, time_limit, result_time, next }, registrar)?,
            scene: registrar.service()?,
            teams: Teams::new(),
            radius,
            steps: (capture_time.get() / PERIOD).round().clamp(1.0, 1e6) as i32,
            zones: Vec::new(),
            claims: Vec::new(),
            pawns: Vec::new(),
            pawn_class: "Pawn".into(),
            dead: "State.Dead".into(),
            look: Look::COMPONENT.into(),
        })
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        if !cx.role().has_authority() {
            return Ok(());
        }
        let mut places = self.scene.markers(cx, "objective")?;
        if places.is_empty() {
            places.push([0.0; 3]);
        }
        self.claims.resize(places.len(), Claim::default());
        for (place, &claim) in places.into_iter().zip(&self.claims) {
            let zone = cx.spawn("Objective.ControlPoint")?;
            self.scene.set_position(cx, zone, place)?;
            cx.add_component(zone, self.look, &self.look_of(claim))?;
            claim.owner.map_or(Ok(()), |team| cx.add_tag(zone, self.teams.tag(team)))?;
            self.zones.push((zone, place));
        }
        Ok(())
    }

    fn save(&self) -> Result<Option<Saved>> {
        self.round.save(&self.claims)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        self.round.restore(&saved).map(|claims| self.claims = claims)
    }
}

impl Scoring for ControlPoint {
    fn round(&mut self) -> &mut Round {
        &mut self.round
    }
}

impl ControlPoint {
    fn contest(&mut self, cx: &mut Context) -> Result<()> {
        if !self.round.is_running() {
            return Ok(());
        }
        cx.actors(self.pawn_class, &mut self.pawns);
        for (index, &(zone, place)) in self.zones.iter().enumerate() {
            let before = self.claims[index];
            let claim = before.pushed(self.balance(cx, place)?, self.steps);
            if claim == before || cx.class(zone).is_none() {
                continue;
            }
            self.claims[index] = claim;
            cx.set_component(zone, self.look, &self.look_of(claim))?;
            if let Some(team) = before.owner.filter(|_| claim.owner != before.owner) {
                cx.remove_tag(zone, self.teams.tag(team))?;
                cx.emit("point", Some(zone), &Report { what: "lost", team })?;
            }
            if let Some(team) = claim.owner.filter(|_| claim.owner != before.owner) {
                cx.add_tag(zone, self.teams.tag(team))?;
                cx.emit("point", Some(zone), &Report { what: "captured", team })?;
            }
        }
        Ok(())
    }

    /// The living red pawns on a point, less the blue ones.
    fn balance(&self, cx: &mut Context, place: Vec3) -> Result<i32> {
        let mut balance = 0;
        for &pawn in &self.pawns {
            if vector::distance(self.scene.position(cx, pawn)?, place) <= self.radius
                && !cx.has_tag(pawn, self.dead)
            {
                balance += self.teams.of(cx, pawn).map_or(0, |team| if team == Team::Red { 1 } else { -1 });
            }
        }
        Ok(balance)
    }

    fn look_of(&self, claim: Claim) -> Look {
        let fill = (claim.progress.abs() as f32 / self.steps as f32).min(1.0);
        Look {
            shape: Shape::Zone,
            radius: self.radius,
            color: claim.leaning().map_or(NEUTRAL, Team::color),
            fill,
        }
    }
}

impl Claim {
    fn leaning(self) -> Option<Team> {
        (self.progress != 0).then_some(if self.progress > 0 { Team::Red } else { Team::Blue })
    }

    /// One step towards the stronger team. An owner keeps the point until it is back at neutral.
    fn pushed(self, balance: i32, steps: i32) -> Self {
        let next = Self { progress: (self.progress + balance.signum()).clamp(-steps, steps), ..self };
        let owner = next.leaning().filter(|&team| next.progress.abs() == steps || self.owner == Some(team));
        Self { owner, ..next }
    }
}
