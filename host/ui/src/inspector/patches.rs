//! Who has changed what in each feature, and from which value.

use egui::{CollapsingHeader, RichText, Ui};
use playset::World;

use crate::theme::MUTED;

/// How many changes of one feature are drawn. `why` lists them all.
const MOST_SHOWN: usize = 200;

pub(super) fn count(world: &World) -> usize {
    world.features().map(|feature| feature.edits().len()).sum()
}

pub(super) fn show(ui: &mut Ui, world: &World) {
    if count(world) == 0 {
        ui.colored_label(MUTED, "No feature is patched.");
    }
    for feature in world.features().filter(|feature| !feature.edits().is_empty()) {
        CollapsingHeader::new(feature.pack.to_string()).default_open(true).show(ui, |ui| {
            for edit in feature.edits().iter().take(MOST_SHOWN) {
                ui.label(RichText::new(edit.to_string()).monospace());
                ui.add_space(4.0);
            }
            if feature.edits().len() > MOST_SHOWN {
                ui.colored_label(MUTED, format!("`why {}` lists the rest.", feature.pack.name));
            }
        });
    }
}
