//! One actor: what it has, and who gave it that.

use std::collections::BTreeSet;

use egui::{Align2, Color32, ComboBox, FontId, Rect, Sense, Ui, vec2};
use playset::input::TriggerState;
use playset::{Actor, LedgerEntry, Name, World};

use crate::theme::{ACCENT, MUTED, SPARK, TEXT, heading};

/// A name, how it stands now, and its owners.
struct Row {
    name: Name,
    state: (String, Color32),
    owners: String,
}

pub(super) fn show(ui: &mut Ui, world: &World, actor: Option<Actor>, chosen: &mut Option<Actor>) {
    let title = |actor: Actor| {
        format!(
            "{}  ({})",
            world.actor_name(actor).unwrap_or_default(),
            world.class(actor).map_or("", Name::as_str)
        )
    };
    let list = ComboBox::from_id_salt("actor").width(ui.available_width() - 10.0).truncate();
    list.selected_text(actor.map(title).unwrap_or_default()).show_ui(ui, |ui| {
        ui.selectable_value(chosen, None, "My pawn");
        let has_attributes = |&other: &Actor| world.abilities().attributes(other).next().is_some();
        let mut others = Vec::from_iter(world.actors().filter(has_attributes).take(256));
        others.sort_by_key(|&other| world.actor_name(other));
        for other in others {
            ui.selectable_value(chosen, Some(other), title(other));
        }
    });
    let Some(actor) = actor else { return };
    let (abilities, player) = (world.abilities(), world.player_of(actor));
    let mut ledger = world.ledger_of(actor);
    ledger.extend(player.iter().flat_map(|player| world.ledger_of(player.controller())));
    let row = |kind: &str, name: Name, state: (String, Color32)| Row {
        name,
        state,
        owners: owners(&ledger, kind, [name]),
    };
    let seconds = |ticks: u64| format!("{:.1} s", world.config().tick_rate.seconds(ticks));

    let attributes = abilities.attributes(actor);
    table(
        ui,
        "Attributes",
        attributes.map(|(name, value)| {
            let number = format!("{:.1}", value.current);
            row("attribute", name, (number.trim_end_matches(".0").to_owned(), TEXT))
        }),
    );
    table(
        ui,
        "Abilities",
        abilities.abilities(actor).map(|name| {
            let waiting = abilities.cooldown(actor, name).filter(|cooldown| cooldown.left > 0);
            let state = match (abilities.activation(actor, name), waiting) {
                (Some(_), _) => ("running".to_owned(), ACCENT),
                (None, Some(cooldown)) => (seconds(cooldown.left), SPARK),
                (None, None) => ("ready".to_owned(), MUTED),
            };
            row("ability", name, state)
        }),
    );
    table(
        ui,
        "Tags",
        abilities.tags(actor).map(|name| {
            let mut row = row("tag", name, (String::new(), MUTED));
            if row.owners.is_empty() {
                row.owners = indirect_owners(world, &ledger, actor, name);
            }
            row
        }),
    );
    if let Some(input) = player.and_then(|player| world.input(player)) {
        let (contexts, definitions) = (input.contexts(), input.definitions());
        table(ui, "Contexts", contexts.iter().map(|&name| row("context", name, (String::new(), MUTED))));
        table(
            ui,
            "Triggers",
            input.actions().filter_map(|(name, state, _)| {
                let maps_it = |context: &Name| {
                    definitions
                        .context(*context)
                        .is_some_and(|own| own.mappings().iter().any(|own| own.action() == name))
                };
                let owners = owners(&ledger, "context", contexts.iter().copied().filter(maps_it));
                let (word, color) = match state {
                    TriggerState::Triggered => ("triggered", ACCENT),
                    TriggerState::Ongoing => ("ongoing", SPARK),
                    _ if owners.is_empty() => return None,
                    _ => ("none", MUTED),
                };
                Some(Row { name, state: (word.to_owned(), color), owners })
            }),
        );
    }
    table(
        ui,
        "Effects",
        abilities.effects(actor).map(|effect| {
            row("effect", effect.name, (effect.ticks_left.map(seconds).unwrap_or_default(), SPARK))
        }),
    );
}

fn owners(ledger: &[LedgerEntry], kind: &str, names: impl IntoIterator<Item = Name>) -> String {
    let names = Vec::from_iter(names);
    let entries = ledger
        .iter()
        .filter(|entry| entry.kind == kind && entry.name.is_some_and(|name| names.contains(&name)));
    let sources = BTreeSet::from_iter(entries.map(|entry| entry.source.map_or("the game", Name::as_str)));
    Vec::from_iter(sources).join(", ")
}

fn table(ui: &mut Ui, title: &str, rows: impl Iterator<Item = Row>) {
    let mut rows = rows.peekable();
    if rows.peek().is_some() {
        ui.add_space(3.0);
        heading(ui, title);
    }
    for Row { name, state: (state, color), owners } in rows {
        let (line, response) =
            ui.allocate_exact_size(vec2(ui.available_width() - 10.0, 12.0), Sense::hover());
        if !ui.is_rect_visible(line) {
            continue;
        }
        let cells =
            [(name.as_str(), 0.0..0.43, TEXT), (&state, 0.44..0.65, color), (&owners, 0.66..1.0, MUTED)];
        for (text, span, color) in cells {
            let [left, right] = [span.start, span.end].map(|part| line.left() + line.width() * part);
            let cell = Rect::from_x_y_ranges(left..=right, line.y_range().expand(2.0));
            let painter = ui.painter().with_clip_rect(cell);
            painter.text(cell.left_center(), Align2::LEFT_CENTER, text, FontId::proportional(12.0), color);
        }
        response.on_hover_text(format!("{name}: {owners}"));
    }
}

/// For a tag that a running ability or a lasting effect grants, which the ledger does not list by itself.
fn indirect_owners(world: &World, ledger: &[LedgerEntry], actor: Actor, tag: Name) -> String {
    let (system, definitions) = (world.abilities(), world.abilities().definitions());
    let abilities = system.active_abilities(actor).map(|ability| ability.name);
    let abilities =
        abilities.filter(|&name| definitions.ability(name).is_some_and(|own| own.grants_tags.contains(&tag)));
    let effects = system.effects(actor).map(|effect| effect.name);
    let effects =
        effects.filter(|&name| definitions.effect(name).is_some_and(|own| own.grants_tags.contains(&tag)));
    let mut found = vec![owners(ledger, "ability", abilities), owners(ledger, "effect", effects)];
    found.retain(|owners| !owners.is_empty());
    found.join(", ")
}
