//! A spell that is aimed at the ground, and then confirmed or canceled.

use playset_sdk::prelude::*;
use playset_sdk::{AbilityEvent, AbilityStep, Cue, Either};
use playset_services::{Content, Hud, Panel, Widget};
use teams_api::Teams;

playset_sdk::export!(MeteorFeature);

#[derive(serde::Deserialize)]
struct Settings {
    radius: f64,
    damage: f64,
}

struct MeteorFeature {
    hud: Service<dyn Hud>,
    context: Name,
    /// The pawns that are aiming, each with its player's prompt.
    aiming: Vec<(Actor, Panel<()>)>,
}

impl Feature for MeteorFeature {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        let meteor = Meteor { settings, burn: registrar.effect("burn")?, teams: Teams::new() };
        registrar.ability("meteor", meteor)?;
        registrar.on_ability("meteor", Self::follow)?;
        let context = registrar.input_context("meteor_aiming")?;
        Ok(Self { hud: registrar.service()?, context, aiming: Vec::new() })
    }
}

impl MeteorFeature {
    /// Offers the confirm and cancel keys, and a prompt that names them, for as long as the ability runs.
    fn follow(&mut self, cx: &mut Context, event: AbilityEvent) -> Result<()> {
        let pawn = event.actor;
        match event.what {
            AbilityStep::Activated => {
                let Some(player) = cx.player_of(pawn) else { return Ok(()) };
                cx.add_context(pawn, self.context)?;
                let mut prompt = Panel::new(self.hud);
                prompt.show(cx, (), |cx| {
                    let rows = [("Confirm", "Call the meteor"), ("Cancel", "Cancel")]
                        .map(|(action, label)| format!("{}\t{label}", cx.keys(player, action).join(" ")));
                    let keys = Content::List { title: String::new(), rows: rows.into(), selected: None };
                    Ok(Widget { player: Some(player), ..Widget::new("prompt", keys) })
                })?;
                self.aiming.push((pawn, prompt));
            }
            AbilityStep::Ended | AbilityStep::Canceled => {
                let Some(at) = self.aiming.iter().position(|entry| entry.0 == pawn) else { return Ok(()) };
                self.aiming.remove(at).1.hide(cx)?;
                if cx.class(pawn).is_some() {
                    cx.remove_context(pawn, self.context)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

struct Meteor {
    settings: Settings,
    burn: Name,
    teams: Teams,
}

impl Ability for Meteor {
    async fn activate(&self, cx: &mut AbilityContext, pawn: Actor) -> Result<()> {
        let Either::First(target) = cx.target().or(cx.tag_added("State.Dead")).await? else {
            return cx.cancel();
        };
        cx.commit()?;
        if let Some(point) = target.point {
            cx.cue(Cue::new("Cue.Explosion").at(point).magnitude(self.settings.radius))?;
        }
        if !cx.role().has_authority() {
            return Ok(());
        }
        for victim in target.actors {
            if victim != pawn && !self.teams.allied(cx, pawn, victim) {
                cx.add_to_attribute(victim, "Health", -self.settings.damage, Some(pawn))?;
                cx.as_play(|cx| cx.apply(victim, self.burn, Some(pawn)))?;
            }
        }
        Ok(())
    }
}
