//! Where each slot of the HUD lies. What is in it comes from packs alone.

mod card;
mod icons;
mod key_caps;
mod widgets;

use std::time::{Duration, Instant};

use eframe::egui::{Align2, Color32, Painter, Rect, pos2, vec2};
use playset::services::{Content, Widget};
use playset::{Console, World};

use self::card::Card;
use self::icons::Icons;
use self::widgets::Designer;
use super::theme::{MUTED, TEXT};
use crate::Arena;

const SLOTS: [&str; 8] = ["score", "feed", "status", "abilities", "weapon", "keys", "prompt", "menu"];
/// The bands above and below the level, which keep the usual widgets off it.
const TOP_BAND: f32 = 54.0;
const BOTTOM_BAND: f32 = 116.0;
const KEYS_HEIGHT: f32 = 34.0;
const MARGIN: f32 = 18.0;
/// A load that is over sooner is not announced, since that would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(400);

/// The part of the window's arena that is left for the level.
pub(super) fn between_bands(area: Rect) -> Rect {
    Rect::from_min_max(area.min + vec2(MARGIN, TOP_BAND), area.max - vec2(MARGIN, BOTTOM_BAND))
}

#[derive(Default)]
pub(super) struct Hud {
    icons: Icons,
    /// Whether prompts name the gamepad's buttons, and not the keyboard's.
    pub shows_gamepad: bool,
    loading_since: Option<Instant>,
}

impl Hud {
    /// How long the world has been preparing changes.
    fn loading_time(&mut self, world: &World) -> Duration {
        self.loading_since = world.progress().map(|_| self.loading_since.unwrap_or_else(Instant::now));
        self.loading_since.map(|since| since.elapsed()).unwrap_or_default()
    }

    /// `level` is where the floor is drawn.
    pub fn draw(&mut self, painter: &Painter, level: Rect, console: &Console) {
        let waited = self.loading_time(console.world());
        let (world, area) = (console.world(), painter.clip_rect());
        let (field, middle) = (between_bands(area), area.center().x);
        let seen = world.state::<Arena>().zip(console.player()).map(|(arena, player)| arena.widgets(player));
        let widgets =
            Vec::from_iter(seen.into_iter().flatten().filter(|widget| widget.content != Content::Hidden));
        self.icons.keep_only(&widgets);
        let mut designer = Designer { painter, icons: &mut self.icons, shows_gamepad: self.shows_gamepad };

        let (title, hint) = (world.experience().map_or("", |mode| &mode.title), "F1 inspector   ` console");
        let heading = [designer.text(title, 17.0, TEXT), designer.text(hint, 11.0, MUTED)];
        Card::column(heading, 1.0, Align2::LEFT_TOP).draw(
            painter,
            Align2::LEFT_CENTER,
            pos2(field.left(), area.top() + TOP_BAND / 2.0),
        );

        let mut cards = |in_slot: &dyn Fn(&str) -> bool| {
            let widgets = widgets.iter().filter(|widget| in_slot(&widget.slot));
            Vec::from_iter(widgets.map(|widget: &&Widget| designer.widget(widget)))
        };
        let [score, feed, status, abilities, weapon, keys, mut prompt, mut menu] =
            SLOTS.map(|name| cards(&|slot| slot == name));
        let others = cards(&|slot| !SLOTS.contains(&slot));
        match (world.progress(), world.experience()) {
            (Some((change, progress)), None) => menu.push(designer.loading(change, progress, waited)),
            (Some((change, progress)), Some(_)) if waited > NOTICEABLE => {
                prompt.push(designer.loading(change, progress, waited));
            }
            (None, None) if world.config().role.has_authority() => {
                menu.push(designer.text("No mode is loaded. Pick one in the inspector.", 16.0, TEXT));
            }
            (None, None) => menu.push(designer.text("Waiting for the server's mode", 16.0, TEXT)),
            _ => {}
        }

        Card::row(score, 16.0).draw(
            painter,
            Align2::CENTER_CENTER,
            pos2(middle, area.top() + TOP_BAND / 2.0),
        );
        let keys = Card::wrapped(keys, 16.0, field.width());
        let floor = area.bottom() - KEYS_HEIGHT.max(keys.size.y + 12.0);

        let band = Rect::from_x_y_ranges(field.x_range(), floor - (BOTTOM_BAND - KEYS_HEIGHT)..=floor);
        for (card, corner) in [
            (Card::column(status, 4.0, Align2::LEFT_TOP), Align2::LEFT_CENTER),
            (Card::row(abilities, 8.0), Align2::CENTER_CENTER),
            (Card::column(weapon, 4.0, Align2::RIGHT_TOP), Align2::RIGHT_CENTER),
        ] {
            // What is too tall for the band grows upwards.
            let lift = (card.size.y - band.height()).max(0.0) / 2.0;
            card.draw(painter, corner, corner.pos_in_rect(&band) - vec2(0.0, lift));
        }

        let inside = level.shrink(10.0);
        for (cards, corner) in
            [(others, Align2::LEFT_TOP), (feed, Align2::RIGHT_TOP), (prompt, Align2::CENTER_BOTTOM)]
        {
            let plates = cards.into_iter().map(|card| card.on_plate(vec2(10.0, 6.0)));
            Card::column(plates, 4.0, corner).draw(painter, corner, corner.pos_in_rect(&inside));
        }
        let plates = Vec::from_iter(menu.into_iter().map(|card| card.on_plate(vec2(22.0, 18.0))));
        if !plates.is_empty() {
            painter.rect_filled(level, 0.0, Color32::from_black_alpha(110));
            Card::row(plates, 16.0).draw(painter, Align2::CENTER_CENTER, level.center());
        }
        keys.draw(painter, Align2::CENTER_CENTER, pos2(middle, (floor + area.bottom()) / 2.0 - 2.0));
    }
}
