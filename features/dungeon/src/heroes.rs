//! The party: who plays which class, and falling and getting up again.

use playset_sdk::prelude::*;
use playset_sdk::{Cue, EffectEvent, EffectStep, InputEvent};

use crate::Dungeon;

pub(crate) fn stage(registrar: &mut Registrar<Dungeon>) -> Result<()> {
    registrar.on_extension("Controller", Dungeon::on_controller)?;
    registrar.on_extension("Pawn.Hero", |this, cx, hero, event| match event {
        Extension::BindInputsNow => this.place(cx, hero),
        _ => Ok(()),
    })?;
    registrar.on_input("SwapClass", Dungeon::swap_class)?;
    registrar.on_effect("fallen", Dungeon::revive)?;
    // Nothing heals the fallen, and nothing hurts them.
    registrar.before_change("Health", i32::MIN, |this, cx, change| {
        if cx.has_tag(change.actor, this.dead) {
            change.stop();
        }
        Ok(())
    })
}

impl Dungeon {
    fn on_controller(&mut self, cx: &mut Context, controller: Actor, event: Extension) -> Result<()> {
        let (player, classes) = (Player::from_controller(controller), &mut self.progress.classes);
        if event == Extension::ReceiverRemoved {
            classes.retain(|member| member.0 != player);
        }
        if !event.is_arrival() || cx.player_kind(player).is_none() {
            return Ok(());
        }
        let takers = |class: &usize| classes.iter().filter(|member| member.1 == *class).count();
        let rarest = (0..self.settings.classes.len()).min_by_key(takers).unwrap_or(0);
        let class = classes.iter().find(|member| member.0 == player).map_or(rarest, |member| member.1);
        self.choose(cx, player, class)
    }

    /// A new class is a new pawn, with no experience or loot, so it is only for the start.
    fn swap_class(&mut self, cx: &mut Context, input: InputEvent) -> Result<()> {
        let member = self.progress.classes.iter().find(|member| member.0 == input.player);
        match member.filter(|_| input.phase == Phase::Triggered && self.progress.wave == 0) {
            Some(&(player, class)) => self.choose(cx, player, class + 1),
            None => Ok(()),
        }
    }

    fn choose(&mut self, cx: &mut Context, player: Player, class: usize) -> Result<()> {
        let class = class % self.settings.classes.len();
        match self.progress.classes.iter_mut().find(|member| member.0 == player) {
            Some(member) => member.1 = class,
            None => self.progress.classes.push((player, class)),
        }
        cx.set_pawn_class(player, self.settings.classes[class])
    }

    fn place(&mut self, cx: &mut Context, hero: Actor) -> Result<()> {
        let points = self.spawn_points(cx, true)?;
        let place = self.progress.classes.iter().position(|member| Some(member.0) == cx.player_of(hero));
        self.scene.set_position(cx, hero, points[place.unwrap_or(0) % points.len()])
    }

    pub(crate) fn fell(&mut self, cx: &mut Context, hero: Actor) -> Result<()> {
        cx.cue(Cue::new("Cue.Death").on(hero))?;
        cx.as_play(|cx| cx.apply(hero, "fallen", None)).map(drop)
    }

    fn revive(&mut self, cx: &mut Context, event: EffectEvent) -> Result<()> {
        match cx.attribute(event.actor, "MaxHealth").filter(|_| event.what == EffectStep::Expired) {
            Some(most) => cx.set_attribute(event.actor, "Health", most / 2.0),
            None => Ok(()),
        }
    }

    pub(crate) fn has_party_fallen(&self, cx: &Context) -> bool {
        !self.heroes.is_empty() && self.heroes.iter().all(|&hero| cx.has_tag(hero, self.dead))
    }
}
