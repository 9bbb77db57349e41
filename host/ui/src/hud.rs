//! Where each slot of the HUD lies. What is in it comes from packs alone.

mod card;
mod icons;
mod key_caps;
mod widgets;

use std::time::{Duration, Instant};

use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Ui, pos2, vec2};
use playset::input::{Device, KeyboardLayout, PlayerInput};
use playset::services::{Content, Widget};
use playset::{DeviceEvent, Key, World};

use self::card::Card;
use self::icons::Icons;
use self::widgets::Designer;
use crate::theme::{BACKDROP, MUTED, TEXT};

const SLOTS: [&str; 9] =
    ["score", "feed", "status", "effects", "abilities", "weapon", "keys", "prompt", "menu"];
/// The bands above and below the level, which keep the usual widgets off it.
const TOP_BAND: f32 = 54.0;
const BOTTOM_BAND: f32 = 116.0;
const KEYS_HEIGHT: f32 = 34.0;
const MARGIN: f32 = 18.0;
/// A load that is over sooner is not announced, since that would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(400);

/// The default look of the HUD's widgets, with the mode's title and a bar for a change that is loading.
#[derive(Default)]
#[non_exhaustive]
pub struct HudPainter {
    /// Whether prompts name the gamepad's buttons, and not the keyboard's.
    pub shows_gamepad: bool,
    /// What prompts call the keys.
    pub layout: KeyboardLayout,
    /// Whether an action of the player's has [`Key::MenuRow`], as of a revision of the player's keys.
    takes_clicks: Option<(u32, bool)>,
    /// The rows of the newest menu, as last drawn.
    menu_rows: Vec<(usize, Rect)>,
    hint: String,
    icons: Icons,
    loading_since: Option<Instant>,
}

impl HudPainter {
    /// Sets a line of small print to show under the mode's title.
    #[must_use]
    #[doc(hidden)]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Call it each frame with the input of the HUD's player. Prompts then follow the device that was used last,
    /// and a menu whose pack maps [`Key::MenuRow`] takes [clicks](Self::click).
    pub fn follow(&mut self, input: &PlayerInput) {
        self.shows_gamepad = input.last_device() == Device::Gamepad;
        if self.takes_clicks.is_none_or(|(revision, _)| revision != input.keys_revision()) {
            let is_mapped = input.actions().any(|(action, ..)| input.keys(action).contains(&Key::MenuRow));
            self.takes_clicks = Some((input.keys_revision(), is_mapped));
        }
    }

    /// What the player should get in place of a press of the left mouse button, if that is on a row of a menu.
    pub fn click(&self, at: Pos2) -> Option<DeviceEvent> {
        self.menu_row(at).map(|(row, _)| DeviceEvent::Axis(Key::MenuRow, [(row + 1) as f32, 0.0]))
    }

    fn menu_row(&self, at: Pos2) -> Option<(usize, Rect)> {
        self.takes_clicks.filter(|&(_, is_mapped)| is_mapped)?;
        self.menu_rows.iter().copied().find(|(_, rect)| rect.contains(at))
    }

    /// The part of an area that is left between the rows of widgets at its top and bottom.
    #[doc(hidden)]
    pub fn free_area(area: Rect) -> Rect {
        Rect::from_min_max(area.min + vec2(MARGIN, TOP_BAND), area.max - vec2(MARGIN, BOTTOM_BAND))
    }

    /// Draws over what is left of `ui`, and takes none of its input.
    pub fn draw<'a>(&mut self, ui: &Ui, world: &World, widgets: impl IntoIterator<Item = &'a Widget>) {
        self.draw_around(ui, Self::free_area(ui.available_rect_before_wrap()), world, widgets);
    }

    /// How long the world has been preparing changes.
    fn loading_time(&mut self, world: &World) -> Duration {
        self.loading_since = world.progress().map(|_| self.loading_since.unwrap_or_else(Instant::now));
        self.loading_since.map(|since| since.elapsed()).unwrap_or_default()
    }

    /// Like [`draw`](Self::draw), for a game whose level fills only this part of the [free area](Self::free_area).
    /// The feed, the prompts and the menus then lie on the level.
    #[doc(hidden)]
    pub fn draw_around<'a>(
        &mut self,
        ui: &Ui,
        level: Rect,
        world: &World,
        widgets: impl IntoIterator<Item = &'a Widget>,
    ) {
        let (waited, area) = (self.loading_time(world), ui.available_rect_before_wrap());
        let (painter, field, middle) = (&ui.painter_at(area), Self::free_area(area), area.center().x);
        let widgets = Vec::from_iter(widgets.into_iter().filter(|widget| widget.content != Content::Hidden));
        if !widgets.is_empty() {
            shade(painter, area, [area.top(), field.top()]);
            shade(painter, area, [area.bottom(), field.bottom()]);
        }
        self.icons.keep_only(&widgets);
        let device = if self.shows_gamepad { Device::Gamepad } else { Device::Keyboard };
        let mut designer = Designer { painter, icons: &mut self.icons, device, layout: &self.layout };

        let title = world.experience().map_or("", |mode| &mode.title);
        let heading = [designer.text(title, 17.0, TEXT), designer.text(&self.hint, 11.0, MUTED)];
        Card::column(heading, 1.0, Align2::LEFT_TOP).draw(
            painter,
            Align2::LEFT_CENTER,
            pos2(field.left(), area.top() + TOP_BAND / 2.0),
        );

        let mut cards = |in_slot: &dyn Fn(&str) -> bool| {
            let widgets = widgets.iter().filter(|widget| in_slot(&widget.slot));
            Vec::from_iter(widgets.map(|widget: &&Widget| designer.widget(widget)))
        };
        let [score, feed, status, effects, abilities, weapon, keys, mut prompt, mut menu] =
            SLOTS.map(|name| cards(&|slot| slot == name));
        let others = cards(&|slot| !SLOTS.contains(&slot));
        match (world.progress(), world.experience()) {
            (Some((change, progress)), None) => menu.push(designer.loading(change, progress, waited)),
            (Some((change, progress)), Some(_)) if waited > NOTICEABLE => {
                prompt.push(designer.loading(change, progress, waited));
            }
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
        Card::row(effects, 6.0).draw(painter, Align2::LEFT_BOTTOM, inside.left_bottom());
        for (cards, corner) in
            [(others, Align2::LEFT_TOP), (feed, Align2::RIGHT_TOP), (prompt, Align2::CENTER_BOTTOM)]
        {
            let plates = cards.into_iter().map(|card| card.on_plate(vec2(10.0, 6.0)));
            Card::column(plates, 4.0, corner).draw(painter, corner, corner.pos_in_rect(&inside));
        }
        menu.iter_mut().filter(|card| !card.rows.is_empty()).rev().skip(1).for_each(|card| card.rows.clear());
        self.menu_rows.clear();
        let plates = Vec::from_iter(menu.into_iter().map(|card| card.on_plate(vec2(22.0, 18.0))));
        if !plates.is_empty() {
            painter.rect_filled(area, 0.0, BACKDROP.gamma_multiply(0.45));
            self.menu_rows = Card::row(plates, 16.0).draw(painter, Align2::CENTER_CENTER, level.center());
        }
        if let Some((_, row)) = ui.input(|input| input.pointer.hover_pos()).and_then(|at| self.menu_row(at)) {
            painter.rect_filled(row, 5.0, TEXT.gamma_multiply(0.08));
            ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
        }
        keys.draw(painter, Align2::CENTER_CENTER, pos2(middle, (floor + area.bottom()) / 2.0 - 2.0));
    }
}

/// Darkens a band from an edge of the area inwards, so that light text can be read over a bright scene.
fn shade(painter: &Painter, area: Rect, [edge, inner]: [f32; 2]) {
    let (dark, mut mesh) = (BACKDROP.gamma_multiply(0.8), Mesh::default());
    for (y, color) in [(edge, dark), (edge + (inner - edge) * 0.75, dark), (inner, Color32::TRANSPARENT)] {
        mesh.colored_vertex(pos2(area.left(), y), color);
        mesh.colored_vertex(pos2(area.right(), y), color);
    }
    for corner in 0..4 {
        mesh.add_triangle(corner, corner + 1, corner + 2);
    }
    painter.add(mesh);
}
