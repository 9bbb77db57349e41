//! A mind for every pawn that no person plays. It knows no ability: each says in its `data` when to use it.

use std::collections::BTreeMap;

use playset_sdk::prelude::*;
use playset_sdk::{PlayerKind, Saved};
use playset_services::{Scene, vector};
use serde::Deserialize;
use ways::Map;

playset_sdk::export!(Tactics);

const SAVED_VERSION: u32 = 1;
const MOST_COMPANIONS: usize = 16;
/// Seconds between two decisions of a pawn.
const THINK: f64 = 0.15;
/// Pawns make room for others that are nearer than this.
const ELBOW_ROOM: f32 = 1.1;

#[derive(Deserialize)]
struct Settings {
    companions: usize,
    hurt_below: f64,
}

/// The `data` of an ability.
#[derive(Clone, Copy, Deserialize)]
struct Advice {
    range: f32,
    #[serde(default)]
    when: When,
}

/// What must be within the range.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum When {
    #[default]
    Enemy,
    AllyHurt,
    AllyAfflicted,
}

/// A living pawn.
#[derive(Clone, Copy)]
struct Fighter {
    actor: Actor,
    at: Vec3,
    is_monster: bool,
}

struct Tactics {
    settings: Settings,
    scene: Service<dyn Scene>,
    map: Map,
    /// What has been read of the definitions since the mode last changed.
    advice: BTreeMap<Name, Option<Advice>>,
    afflictions: BTreeMap<Name, bool>,
    /// Where each is walking to.
    goals: BTreeMap<Actor, Vec3>,
    fighters: Vec<Fighter>,
    /// Kept only for its memory.
    actors: Vec<Actor>,
    pawn: Name,
    monster: Name,
    loot: Name,
    dead: Name,
    speed: Name,
    health: [Name; 2],
}

impl Feature for Tactics {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        if settings.companions > MOST_COMPANIONS {
            let error = Error::new(format!("{} companions are too many", settings.companions));
            return Err(error.help(format!("give at most {MOST_COMPANIONS}")).at("companions"));
        }
        registrar.on_tick(Self::tick)?;
        registrar.on_committed(|this, _| {
            this.advice.clear();
            this.afflictions.clear();
            Ok(())
        })?;
        let scene = registrar.service()?;
        Ok(Self {
            settings,
            scene,
            map: Map::new(scene),
            advice: BTreeMap::new(),
            afflictions: BTreeMap::new(),
            goals: BTreeMap::new(),
            fighters: Vec::new(),
            actors: Vec::new(),
            pawn: "Pawn".into(),
            monster: "Pawn.Monster".into(),
            loot: "Loot".into(),
            dead: "State.Dead".into(),
            speed: "Speed".into(),
            health: ["Health".into(), "MaxHealth".into()],
        })
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        self.map.survey(cx)?;
        let names = (1..).map(|number| format!("companion{number}")).filter(|name| cx.find(name).is_none());
        for name in Vec::from_iter(names.take(self.settings.companions)) {
            cx.add_bot(&name)?;
        }
        Ok(())
    }

    fn save(&self) -> Result<Option<Saved>> {
        Saved::new(SAVED_VERSION, &Vec::from_iter(&self.goals)).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        if saved.version() > SAVED_VERSION {
            return Err(Error::new("a newer build saved the goals").help("upgrade this pack"));
        }
        saved.read::<Vec<_>>().map(|goals| self.goals = goals.into_iter().collect())
    }
}

impl Tactics {
    fn tick(&mut self, cx: &mut Context) -> Result<()> {
        cx.actors(self.pawn, &mut self.actors);
        self.fighters.clear();
        for &actor in &self.actors {
            if !cx.has_tag(actor, self.dead) {
                let is_monster = cx.class(actor).is_some_and(|class| class.is_a(self.monster));
                self.fighters.push(Fighter { actor, at: self.scene.position(cx, actor)?, is_monster });
            }
        }
        self.goals.retain(|&actor, _| cx.class(actor).is_some());
        let pause = cx.tick_rate().ticks(THINK).max(1);
        for turn in 0..self.fighters.len() {
            let me = self.fighters[turn];
            let kind = cx.player_of(me.actor).and_then(|player| cx.player_kind(player));
            if kind.map_or(me.is_monster, |kind| kind == PlayerKind::Bot) {
                if (cx.tick() + turn as u64).is_multiple_of(pause) {
                    self.think(cx, me)?;
                }
                self.walk(cx, me)?;
            }
        }
        Ok(())
    }

    fn think(&mut self, cx: &mut Context, me: Fighter) -> Result<()> {
        let enemies = self.fighters.iter().filter(|other| other.is_monster != me.is_monster);
        let enemy = nearest(me.at, enemies.map(|enemy| enemy.at));
        let in_sight = enemy.map(|enemy| self.map.can_see(cx, me.at, enemy)).transpose()? == Some(true);
        let distance =
            enemy.filter(|_| in_sight).map_or(f32::INFINITY, |enemy| vector::distance(me.at, enemy));
        if let Some(enemy) = enemy {
            self.scene.set_aim(cx, me.actor, vector::sub(enemy, me.at))?;
        }

        // It keeps to the range of the attack that it can use most often.
        let mut staple = (f64::INFINITY, 0.0);
        for held in cx.abilities(me.actor) {
            let Some(Advice { range, when }) = self.advice(cx, held.name) else { continue };
            if when == When::Enemy && held.recharge.total < staple.0 {
                staple = (held.recharge.total, range);
            }
            let is_wanted =
                if when == When::Enemy { distance <= range } else { self.ally_needs(cx, me, range, when) };
            if is_wanted && held.charges > 0 && !cx.is_running(me.actor, held.name) {
                cx.activate(me.actor, held.name)?;
            }
        }

        let goal = match enemy {
            Some(enemy) => Some(enemy).filter(|_| distance > staple.1 * 0.9),
            None if me.is_monster => None,
            None => self.nearest_loot(cx, me)?,
        };
        let stop = goal.map(|goal| self.map.next_stop(cx, me.at, goal)).transpose()?;
        self.goals.insert(me.actor, stop.unwrap_or(me.at));
        Ok(())
    }

    fn advice(&mut self, cx: &Context, ability: Name) -> Option<Advice> {
        let read = || Advice::deserialize(&cx.ability_definition(ability).ok()?["data"]).ok();
        *self.advice.entry(ability).or_insert_with(read)
    }

    fn ally_needs(&mut self, cx: &Context, me: Fighter, range: f32, when: When) -> bool {
        let mut is_affliction = |effect: Name| {
            *self.afflictions.entry(effect).or_insert_with(|| {
                let tags = cx
                    .effect_definition(effect)
                    .ok()
                    .and_then(|it| Vec::<Name>::deserialize(&it["tags"]).ok());
                tags.is_some_and(|tags| tags.iter().any(|tag| tag.is_a("Debuff".into())))
            })
        };
        let is_near =
            |ally: &&Fighter| ally.is_monster == me.is_monster && vector::distance(me.at, ally.at) <= range;
        self.fighters.iter().filter(is_near).any(|ally| match when {
            When::AllyAfflicted => cx.effects(ally.actor).any(|effect| is_affliction(effect.name)),
            _ => {
                let [health, most] = self.health.map(|name| cx.attribute(ally.actor, name).unwrap_or(0.0));
                health < most * self.settings.hurt_below
            }
        })
    }

    fn nearest_loot(&mut self, cx: &mut Context, me: Fighter) -> Result<Option<Vec3>> {
        cx.actors(self.loot, &mut self.actors);
        let places =
            self.actors.iter().map(|&loot| self.scene.position(cx, loot)).collect::<Result<Vec<_>>>()?;
        Ok(nearest(me.at, places.into_iter()))
    }

    fn walk(&mut self, cx: &mut Context, me: Fighter) -> Result<()> {
        let way = vector::sub(self.goals.get(&me.actor).copied().unwrap_or(me.at), me.at);
        let mut heading = vector::normalize(way).filter(|_| vector::length(way) > 0.2).unwrap_or_default();
        for other in self.fighters.iter().filter(|other| other.actor != me.actor) {
            let away = vector::sub(me.at, other.at);
            if vector::length(away) < ELBOW_ROOM {
                let aside = [0.0, if me.actor < other.actor { 1.0 } else { -1.0 }, 0.0];
                heading = vector::add(heading, vector::scale(vector::normalize(away).unwrap_or(aside), 0.5));
            }
        }
        let pace = cx.attribute(me.actor, self.speed).unwrap_or(0.0) as f32 * cx.tick_rate().step();
        if heading == [0.0; 3] || pace == 0.0 {
            return Ok(());
        }
        self.scene
            .move_by(cx, me.actor, vector::scale(heading, pace / vector::length(heading).max(1.0)))
            .map(drop)
    }
}

fn nearest(to: Vec3, places: impl Iterator<Item = Vec3>) -> Option<Vec3> {
    places.min_by(|&a, &b| vector::distance(to, a).total_cmp(&vector::distance(to, b)))
}
