//! One bot. It decides a few times a second, and holds its keys in between.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use playset_sdk::TickRate;
use playset_sdk::prelude::*;
use playset_services::vector;
use serde::{Deserialize, Serialize};
use shooter_api::{State, Status, Weapons};
use ways::Map;

use crate::view::{Sighting, View};
use crate::{Bots, Settings};

/// Seconds between decisions. A bot aims at where its enemy was at the last one, so moving helps.
const THINK: f64 = 0.13;
/// The distance at which a bot likes to fight.
const DUEL_DISTANCE: f32 = 8.0;
/// A bot that is this near an objective stands on it.
const ON_OBJECTIVE: f32 = 1.8;
/// How many of the nearest enemies a bot looks for in one decision.
const GLANCES: usize = 4;
const PRESS: Vec3 = [1.0, 0.0, 0.0];

/// The input actions.
pub(crate) struct Controls {
    walk: Name,
    aim: Name,
    fire: Name,
    reload: Name,
    next_weapon: Name,
    /// The ability and the action of the `dash` pack, which bots use if it happens to be on.
    dash: (Name, Name),
}

impl Controls {
    pub(crate) fn new(registrar: &mut Registrar<Bots>) -> Result<Self> {
        Ok(Self {
            walk: registrar.input_action("Move")?,
            aim: registrar.input_action("Aim")?,
            fire: registrar.input_action("Fire")?,
            reload: registrar.input_action("Reload")?,
            next_weapon: registrar.input_action("NextWeapon")?,
            dash: ("dash".into(), "Dash".into()),
        })
    }
}

/// What all bots go by.
pub(crate) struct Senses<'s> {
    pub settings: &'s Settings,
    pub weapons: Service<dyn Weapons>,
    pub map: &'s mut Map,
    pub view: &'s View,
    pub now: u64,
    pub rate: TickRate,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Bot {
    pub player: Player,
    /// Staggers the bots' decisions over the ticks.
    turn: u64,
    /// `None` while it is dead.
    mind: Option<Mind>,
}

/// What a bot has in mind during one life. Whole numbers that are times are ticks.
#[derive(Default, Serialize, Deserialize)]
struct Mind {
    enemy: Option<Sighting>,
    fire_from: u64,
    fire_until: u64,
    firing: bool,
    goal: Vec3,
    /// The objective that the goal is, if it is one.
    objective: Option<Actor>,
    goal_until: u64,
    stop: Vec3,
    /// To the left (1) or the right (-1) of the enemy.
    strafe: f32,
    strafe_until: u64,
    /// A direction that overrides the way, in a fight or to come unstuck.
    sidestep: Option<Vec3>,
    unstuck_until: u64,
    was_at: Vec3,
    facing: f32,
    aim_error: f32,
    /// Which of its weapons it likes, from 0 to 1.
    taste: f32,
}

impl Bot {
    pub(crate) fn new(player: Player, index: usize) -> Self {
        Self { player, turn: index as u64, mind: None }
    }

    pub(crate) fn tick(
        &mut self,
        cx: &mut Context,
        senses: &mut Senses<'_>,
        controls: &Controls,
    ) -> Result<()> {
        let Some(me) = cx.pawn(self.player).and_then(|pawn| senses.view.pawn(pawn)) else {
            self.mind = None;
            return Ok(());
        };
        let mind = self.mind.get_or_insert_with(|| Mind {
            stop: me.at,
            facing: bearing(me.at, [0.0; 3]),
            // Squared, so that most bots like the first weapon.
            taste: cx.random_fraction().powi(2),
            ..Mind::default()
        });
        if (senses.now + self.turn).is_multiple_of(senses.rate.ticks(THINK).max(2)) {
            let weapon = senses.weapons.status(cx, me.actor)?;
            mind.look(cx, senses, me, weapon.map_or(0.0, |weapon| weapon.range))?;
            mind.choose_goal(cx, senses, me);
            mind.steer(cx, senses, me)?;
            if let Some(action) = weapon.and_then(|weapon| mind.handle_weapon(cx, me, weapon, controls)) {
                cx.inject(self.player, action, PRESS)?;
            }
            if mind.enemy.is_some()
                && cx.random_fraction() < 0.03
                && cx.has_ability(me.actor, controls.dash.0)
            {
                cx.inject(self.player, controls.dash.1, PRESS)?;
            }
        }

        let way = mind.sidestep.or_else(|| heading(me.at, mind.stop));
        let wanted = match mind.enemy {
            Some(enemy) => bearing(me.at, enemy.at) + mind.aim_error,
            None => way.map_or(mind.facing, |way| bearing([0.0; 3], way)),
        };
        let most = senses.settings.turn_speed.to_radians() * senses.rate.step();
        mind.facing += angle_between(mind.facing, wanted).clamp(-most, most);
        cx.inject(self.player, controls.aim, vector::turn([DUEL_DISTANCE, 0.0, 0.0], mind.facing))?;
        way.map_or(Ok(()), |way| cx.inject(self.player, controls.walk, way))?;
        if mind.firing { cx.inject(self.player, controls.fire, PRESS) } else { Ok(()) }
    }
}

impl Mind {
    /// Keeps its enemy while it can see it, or else takes the nearest that it can.
    fn look(&mut self, cx: &mut Context, senses: &Senses<'_>, me: Sighting, range: f32) -> Result<()> {
        let reach = senses.settings.sight.min(range);
        let distance = |other: &Sighting| vector::distance(me.at, other.at);
        self.enemy = self
            .enemy
            .and_then(|enemy| senses.view.pawn(enemy.actor))
            .filter(|enemy| distance(enemy) <= reach);
        if let Some(enemy) = self.enemy
            && !senses.map.can_see(cx, me.at, enemy.at)?
        {
            self.enemy = None;
        }
        let mut beyond = -1.0;
        for _ in 0..if self.enemy.is_some() { 0 } else { GLANCES } {
            let others =
                senses.view.pawns.iter().filter(|other| me.opposes(other) && distance(other) > beyond);
            let nearest = others.min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let Some(&other) = nearest.filter(|other| distance(other) <= reach) else { break };
            if senses.map.can_see(cx, me.at, other.at)? {
                let reaction = senses.settings.reaction_time.get();
                (self.enemy, self.fire_from, self.fire_until) =
                    (Some(other), later(cx, reaction * 0.6, reaction * 1.4), 0);
                break;
            }
            beyond = distance(&other);
        }
        self.aim_error = (cx.random_fraction() * 2.0 - 1.0) * senses.settings.aim_error.to_radians();
        Ok(())
    }

    /// An objective that its team lacks; else where some enemy is; else any marker.
    fn choose_goal(&mut self, cx: &mut Context, senses: &Senses<'_>, me: Sighting) {
        let View { pawns, objectives, .. } = senses.view;
        let done = match self.objective {
            Some(actor) => {
                !objectives.iter().any(|objective| objective.actor == actor && me.opposes(objective))
            }
            None => vector::distance(me.at, self.goal) < 1.0,
        };
        if !done && senses.now < self.goal_until {
            return;
        }
        // Nearer ones are likelier, but the team does not all run to the same.
        let mut pick = |sightings: &[Sighting]| {
            let open = sightings.iter().filter(|other| me.opposes(other));
            let costs =
                open.map(|other| (vector::distance(me.at, other.at) * (0.4 + cx.random_fraction()), *other));
            costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
        };
        let (objective, enemy) = (pick(objectives), pick(pawns));
        self.objective = objective.map(|objective| objective.actor);
        let roam = senses.map.any_place(cx.random_fraction());
        let hunt = enemy.map(|enemy| enemy.at).filter(|_| roam.is_none() || cx.random_fraction() < 0.65);
        self.goal = objective.map(|objective| objective.at).or(hunt).or(roam).unwrap_or(me.at);
        self.goal_until = if objective.is_some() { later(cx, 6.0, 10.0) } else { later(cx, 2.0, 4.0) };
    }

    fn steer(&mut self, cx: &mut Context, senses: &mut Senses<'_>, me: Sighting) -> Result<()> {
        let meant_to_move = self.sidestep.is_some() || heading(me.at, self.stop).is_some();
        let stuck =
            vector::distance(std::mem::replace(&mut self.was_at, me.at), me.at) < 0.1 && meant_to_move;
        if senses.now < self.unstuck_until && !stuck {
            return Ok(());
        }
        if stuck || senses.now >= self.strafe_until {
            self.strafe = if self.strafe > 0.0 { -1.0 } else { 1.0 };
            self.strafe_until = later(cx, 0.4, 1.3);
        }
        if stuck {
            self.sidestep = Some(vector::turn(PRESS, cx.random_fraction() * TAU));
            self.unstuck_until = later(cx, 0.2, 0.4);
            return Ok(());
        }
        let has_arrived = self.objective.is_some() && vector::distance(me.at, self.goal) < ON_OBJECTIVE;
        self.stop = if has_arrived { me.at } else { senses.map.next_stop(cx, me.at, self.goal)? };
        self.sidestep = self.enemy.and_then(|enemy| {
            let ahead = heading(me.at, enemy.at)?;
            let onward = match self.objective {
                Some(_) => vector::scale(heading(me.at, self.stop).unwrap_or_default(), 1.5),
                None => vector::scale(
                    ahead,
                    ((vector::distance(me.at, enemy.at) - DUEL_DISTANCE) / 3.0).clamp(-1.0, 1.0),
                ),
            };
            vector::normalize(vector::add(onward, vector::turn(ahead, self.strafe * FRAC_PI_2)))
        });
        Ok(())
    }

    /// Decides whether to hold fire down. Gives another key to tap, if there is need.
    fn handle_weapon(
        &mut self,
        cx: &mut Context,
        me: Sighting,
        weapon: Status,
        controls: &Controls,
    ) -> Option<Name> {
        let now = cx.tick();
        if self.fire_until != 0 && now >= self.fire_until {
            (self.fire_from, self.fire_until) = (later(cx, 0.2, 0.5), 0);
        }
        let on_target =
            self.enemy.is_some_and(|enemy| angle_between(self.facing, bearing(me.at, enemy.at)).abs() < 0.4);
        let must_let_go = self.firing && !weapon.automatic;
        self.firing = on_target && now >= self.fire_from && !must_let_go && !weapon.is_spent();
        if self.firing && self.fire_until == 0 {
            self.fire_until = later(cx, 0.4, 0.9);
        }

        if weapon.is_spent() {
            self.taste = (((weapon.slot + 1) % weapon.slots) as f32 + 0.5) / weapon.slots as f32;
        }
        if weapon.state != State::Equipping && weapon.slot != (self.taste * weapon.slots as f32) as u32 {
            return Some(controls.next_weapon);
        }
        let is_low = weapon.clip <= weapon.clip_size / 2 && weapon.reserve != Some(0);
        (self.enemy.is_none() && weapon.state == State::Idle && is_low).then_some(controls.reload)
    }
}

/// A tick between so many seconds from now.
fn later(cx: &mut Context, least: f64, most: f64) -> u64 {
    let seconds = least + (most - least) * f64::from(cx.random_fraction());
    cx.tick().saturating_add(cx.tick_rate().ticks(seconds))
}

/// The direction to a point, unless that has been reached.
fn heading(from: Vec3, to: Vec3) -> Option<Vec3> {
    vector::normalize(vector::sub(to, from)).filter(|_| vector::distance(from, to) > 0.15)
}

fn bearing(from: Vec3, to: Vec3) -> f32 {
    libm::atan2f(to[1] - from[1], to[0] - from[0])
}

/// The shortest turn from one bearing to another.
fn angle_between(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}
