//! The palette. The level is dark and cool, so that the colours which packs choose stand out.

use eframe::egui::{Color32, Context, Theme};
use playset::services::Color;

pub(super) const BACKDROP: Color32 = Color32::from_rgb(10, 13, 20);
pub(super) const EDGE: Color32 = Color32::from_rgb(49, 60, 84);
pub(super) const FLOOR: Color32 = Color32::from_rgb(22, 28, 41);
pub(super) const GRID: Color32 = Color32::from_rgb(28, 35, 51);
pub(super) const WALL: Color32 = Color32::from_rgb(55, 68, 96);
pub(super) const WALL_RIM: Color32 = Color32::from_rgb(92, 111, 150);
pub(super) const TEXT: Color32 = Color32::from_rgb(232, 237, 246);
pub(super) const MUTED: Color32 = Color32::from_rgb(146, 158, 182);
pub(super) const ACCENT: Color32 = Color32::from_rgb(88, 220, 186);
pub(super) const SPARK: Color32 = Color32::from_rgb(255, 222, 140);
pub(super) const FIRE: Color32 = Color32::from_rgb(255, 138, 52);

pub(super) fn color([red, green, blue]: Color) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub(super) fn install(context: &Context) {
    context.set_theme(Theme::Dark);
    // Nothing is dragged or held, so a click that spans a slow frame is still a click.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
}
