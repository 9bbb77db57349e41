//! The palette. It is dark and cool, so that the colours which packs choose stand out.

use egui::{Color32, FontId, RichText, Stroke, Style, TextStyle, Ui, Visuals, vec2};
use playset::services::Color;

pub(super) const BACKDROP: Color32 = Color32::from_rgb(10, 13, 20);
pub(super) const PANEL: Color32 = Color32::from_rgb(17, 21, 31);
pub(super) const RAISED: Color32 = Color32::from_rgb(30, 37, 53);
pub(super) const EDGE: Color32 = Color32::from_rgb(49, 60, 84);
pub(super) const LINE: Color32 = Color32::from_rgb(92, 111, 150);
pub(super) const TEXT: Color32 = Color32::from_rgb(232, 237, 246);
pub(super) const MUTED: Color32 = Color32::from_rgb(146, 158, 182);
pub(super) const ACCENT: Color32 = Color32::from_rgb(88, 220, 186);
pub(super) const SPARK: Color32 = Color32::from_rgb(255, 222, 140);
pub(super) const ERROR: Color32 = Color32::from_rgb(255, 116, 116);

pub(super) fn color([red, green, blue]: Color) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// The inspector's own, whatever the game's other egui panels look like.
pub(super) fn style() -> Style {
    let mut style = Style { visuals: Visuals::dark(), ..Style::default() };
    style.text_styles.insert(TextStyle::Body, FontId::proportional(13.0));
    style.text_styles.insert(TextStyle::Button, FontId::proportional(13.0));
    style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.0));
    style.spacing.item_spacing = vec2(6.0, 2.0);
    style.interaction.selectable_labels = false;
    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, BACKDROP);
    visuals.selection.bg_fill = PANEL.lerp_to_gamma(ACCENT, 0.25);
    visuals.selection.stroke = Stroke::new(1.0, ACCENT);
    let widgets = &mut visuals.widgets;
    for state in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
        state.corner_radius = 4.into();
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, RAISED);
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.inactive.fg_stroke.color = TEXT;
    (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (RAISED, RAISED);
    for lit in [&mut widgets.hovered, &mut widgets.active, &mut widgets.open] {
        (lit.bg_fill, lit.weak_bg_fill) = (EDGE, EDGE);
    }
    style
}

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).size(10.5).extra_letter_spacing(1.2).color(ACCENT));
}
