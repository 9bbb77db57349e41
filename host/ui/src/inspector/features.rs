//! The modes to pick from, and a tick box for each feature.

use egui::{Align, Button, Checkbox, Layout, Rect, RichText, ScrollArea, TextWrapMode, Ui, UiBuilder, vec2};
use playset::{Name, World};

use crate::theme::{MUTED, TEXT, heading};

const ROW: f32 = 18.0;

pub(super) fn show_modes(ui: &mut Ui, world: &World) -> Option<String> {
    heading(ui, "Mode");
    let (catalog, current) = (world.host().catalog(), world.experience().map(|mode| mode.name));
    let (names, mut line) = (Vec::from_iter(catalog.experience_names()), None);
    grid(ui, "modes", &names, [3, 3], |ui, name| {
        let button = Button::new(name.as_str()).selected(current == Some(name)).truncate();
        let response = ui.add_sized(ui.available_size(), button).on_hover_ui(|ui| {
            let mode = catalog.experiences().find(|mode| mode.name == name);
            ui.label(
                mode.map_or_else(|| name.to_string(), |mode| format!("{}\n{}", mode.title, mode.description)),
            );
        });
        if response.clicked() {
            line = Some(format!("switch {name}{}", if current == Some(name) { " --fresh" } else { "" }));
        }
    });
    ui.add_space(6.0);
    line
}

pub(super) fn show_features(ui: &mut Ui, world: &World) -> Option<String> {
    heading(ui, "Features");
    let catalog = world.host().catalog();
    let (names, mut line) = (Vec::from_iter(catalog.feature_names()), None);
    grid(ui, "features", &names, [2, 9], |ui, name| {
        let mut is_on = world.is_active(name.as_str());
        let label = RichText::new(name.as_str()).color(if is_on { TEXT } else { MUTED });
        let response = ui.add(Checkbox::new(&mut is_on, label)).on_hover_ui(|ui| {
            let active = world.features().map(|feature| &feature.pack).find(|pack| pack.name == name);
            if let Some(pack) = active.or(catalog.versions(name).first()) {
                ui.label(format!("{name} {}\n{}", pack.version, pack.description));
            }
            let users = Vec::from_iter(dependants(world, name).iter().map(|name| name.as_str()));
            if !users.is_empty() {
                ui.colored_label(MUTED, format!("Unticking it also takes out {}.", users.join(", ")));
            }
        });
        if response.changed() {
            line = Some(if is_on {
                format!("enable {name} --cascade")
            } else {
                format!("disable {name} --cascade")
            });
        }
    });
    line
}

/// The active features that require this one, directly or not.
fn dependants(world: &World, name: Name) -> Vec<Name> {
    let mut found = Vec::new();
    // Each comes after what it requires.
    for feature in world.features() {
        if feature.requires.iter().any(|required| *required == name || found.contains(required)) {
            found.push(feature.pack.name);
        }
    }
    found
}

/// Cells of equal size, row by row. More rows than asked for scroll.
fn grid(
    ui: &mut Ui,
    id: &str,
    names: &[Name],
    [columns, rows]: [usize; 2],
    mut cell: impl FnMut(&mut Ui, Name),
) {
    let gap = ui.spacing().item_spacing;
    let size = vec2((ui.available_width() - gap.x * (columns - 1) as f32) / columns as f32, ROW);
    let area =
        ScrollArea::vertical().id_salt(id).max_height((ROW + gap.y) * rows as f32).min_scrolled_height(ROW);
    area.show_rows(ui, ROW, names.len().div_ceil(columns), |ui, shown| {
        for row in names.chunks(columns).skip(shown.start).take(shown.len()) {
            let (_, line) = ui.allocate_space(vec2(ui.available_width(), ROW));
            for (column, &name) in row.iter().enumerate() {
                let place = Rect::from_min_size(line.min + vec2((size.x + gap.x) * column as f32, 0.0), size);
                let builder = UiBuilder::new().id_salt(name.as_str()).max_rect(place);
                let mut ui = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
                ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
                ui.spacing_mut().interact_size.y = ROW;
                ui.spacing_mut().button_padding.y = 1.0;
                cell(&mut ui, name);
            }
        }
    });
}
