//! What each feature costs.

use std::time::Duration;

use egui::{Checkbox, Grid, ProgressBar, RichText, Ui};
use playset::ConsoleView;

use crate::theme::{ACCENT, MUTED, PANEL};

/// Gives the line that turns the profile on or off, if that was asked for.
pub(super) fn show(ui: &mut Ui, console: ConsoleView<'_>) -> Option<String> {
    let (mut is_on, costs) = (console.world().is_profiling(), console.world().profile());
    let is_toggled =
        ui.add_enabled(console.allows("profile"), Checkbox::new(&mut is_on, "Measure")).changed();
    if costs.is_empty() {
        ui.colored_label(MUTED, "The time in each feature's code will be listed here.");
    }
    let total = costs.iter().map(|cost| cost.time).sum::<Duration>().max(Duration::from_nanos(1));
    Grid::new("playset profile").show(ui, |ui| {
        for cost in &costs {
            ui.label(cost.name);
            let time = RichText::new(format!("{:.1?}", cost.time)).size(11.0);
            let bar =
                ProgressBar::new(cost.time.div_duration_f32(total)).fill(PANEL.lerp_to_gamma(ACCENT, 0.35));
            ui.add(bar.desired_width(100.0).desired_height(16.0).text(time));
            ui.colored_label(MUTED, format!("{} calls", cost.calls));
            ui.end_row();
        }
    });
    is_toggled.then(|| format!("profile {}", if is_on { "on" } else { "off" }))
}
