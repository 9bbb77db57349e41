//! The weapon in each local player's hands, on the HUD.

use std::sync::Arc;

use playset_sdk::PlayerKind;
use playset_sdk::prelude::*;
use playset_services::{Content, Hud, Panel, Widget};
use shooter_api::{State, Status, Weapon};

use crate::Shooter;

pub(crate) struct Display {
    hud: Service<dyn Hud>,
    dead: Name,
    viewers: Vec<Viewer>,
}

struct Viewer {
    player: Player,
    weapon: Panel<(Actor, Status, Arc<Weapon>)>,
    notice: Panel<()>,
}

impl Display {
    pub(crate) fn stage(registrar: &mut Registrar<Shooter>) -> Result<Self> {
        if registrar.role().has_display() {
            registrar.on_tick(Shooter::draw_hud)?;
            registrar.on_extension("Controller", |this, cx, controller, event| {
                let (player, Self { hud, viewers, .. }) =
                    (Player::from_controller(controller), &mut this.display);
                if event.is_arrival() && cx.player_kind(player) == Some(PlayerKind::Local) {
                    viewers.push(Viewer { player, weapon: Panel::new(*hud), notice: Panel::new(*hud) });
                } else if event.is_departure() {
                    viewers.retain(|viewer| viewer.player != player);
                }
                Ok(())
            })?;
        }
        Ok(Self { hud: registrar.service()?, dead: "State.Dead".into(), viewers: Vec::new() })
    }
}

impl Shooter {
    pub(crate) fn draw_hud(&mut self, cx: &mut Context) -> Result<()> {
        for viewer in &mut self.display.viewers {
            let (player, pawn) = (Some(viewer.player), cx.pawn(viewer.player));
            let armed = self.armed.iter().find(|armed| Some(armed.pawn) == pawn);
            let status = armed.and_then(|armed| armed.arsenal.status());
            match armed
                .zip(status)
                .and_then(|(armed, status)| Some((armed.pawn, status, armed.arsenal.weapon(status.slot)?)))
            {
                Some((pawn, status, weapon)) => {
                    viewer.weapon.show(cx, (pawn, status, Arc::clone(weapon)), |_| {
                        Ok(Widget {
                            player,
                            icon: weapon.icon.clone(),
                            ..Widget::new("weapon", rounds(weapon, status))
                        })
                    })?
                }
                None => viewer.weapon.hide(cx)?,
            }
            if pawn.is_some_and(|pawn| cx.has_tag(pawn, self.display.dead)) {
                let text = || Content::Text("Eliminated. Respawning…".into());
                viewer.notice.show(cx, (), |_| Ok(Widget { player, ..Widget::new("prompt", text()) }))?;
            } else {
                viewer.notice.hide(cx)?;
            }
        }
        Ok(())
    }
}

fn rounds(weapon: &Weapon, status: Status) -> Content {
    let name = weapon.label.as_ref().unwrap_or(&weapon.name);
    let label = match (status.state, status.reserve) {
        (State::Reloading, _) => format!("{name}: reloading"),
        _ if status.is_spent() => format!("{name}: empty"),
        (_, Some(reserve)) => format!("{name} (+{reserve})"),
        (_, None) => name.clone(),
    };
    Content::Bar { label, value: status.clip as f32, max: status.clip_size as f32 }
}
