//! Monsters come in waves, and leave experience and loot. All of it is play, so a reload keeps it.

use playset_sdk::Cue;
use playset_sdk::prelude::*;
use playset_services::{Look, Shape, vector};

use crate::Dungeon;

/// How near a hero must come to pick something up.
const REACH: f32 = 1.2;

/// The fields of the event `loot`.
#[derive(serde::Serialize)]
struct Found<'a> {
    item: &'a str,
}

impl Dungeon {
    pub(crate) fn begin_wave(&mut self, cx: &mut Context) -> Result<()> {
        let points = self.spawn_points(cx, false)?;
        let wave = &self.settings.waves[self.progress.wave as usize];
        let classes = wave.iter().flat_map(|(&class, &count)| std::iter::repeat_n(class, count.into()));
        for (class, &point) in classes.zip(points.iter().cycle()) {
            let monster = cx.as_play(|cx| cx.spawn(class))?;
            self.scene.set_position(cx, monster, point)?;
        }
        (self.progress.wave, self.progress.rested) = (self.progress.wave + 1, 0);
        self.report(cx, "wave")
    }

    /// The whole party learns from a kill.
    pub(crate) fn slay(&mut self, cx: &mut Context, monster: Actor) -> Result<()> {
        let (at, bounty) =
            (self.scene.position(cx, monster)?, cx.attribute(monster, "Bounty").unwrap_or(0.0));
        cx.cue(Cue::new("Cue.Death").at(at))?;
        cx.despawn(monster)?;
        cx.actors(self.hero, &mut self.heroes);
        for &hero in &self.heroes {
            cx.add_to_attribute(hero, "Experience", bounty, None)?;
        }
        if self.loot.is_empty() || cx.roll("drop")? >= self.settings.drop_chance {
            return Ok(());
        }
        let item = (cx.roll("item")? * self.loot.len() as f64) as usize;
        let look = Look { shape: Shape::Zone, radius: 0.4, color: [255, 212, 94], fill: 1.0 };
        let drop = cx.as_play(|cx| {
            let drop = cx.spawn("Loot")?;
            cx.add_component(drop, Look::COMPONENT, &look).map(|()| drop)
        })?;
        self.progress.drops.push((drop, item));
        self.scene.set_position(cx, drop, at)
    }

    pub(crate) fn pick_up_loot(&mut self, cx: &mut Context) -> Result<()> {
        self.progress.drops.retain(|&(drop, _)| cx.class(drop).is_some());
        for &(drop, item) in &self.progress.drops {
            let at = self.scene.position(cx, drop)?;
            for &hero in &self.heroes {
                if !cx.has_tag(hero, self.dead)
                    && vector::distance(at, self.scene.position(cx, hero)?) < REACH
                {
                    cx.despawn(drop)?;
                    if let Some((&set, item)) = self.loot.get(item).zip(self.settings.loot.get(item)) {
                        cx.as_play(|cx| cx.give(hero, set))?;
                        cx.emit("loot", Some(hero), &Found { item })?;
                    }
                    break;
                }
            }
        }
        Ok(())
    }
}
