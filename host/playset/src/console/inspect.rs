//! Commands that only answer, and those that packs add.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use playset_core::{Actor, Name, Value, nearest};
use playset_sdk::Service;
use playset_services::{Content, Hud};
use serde_json::json;

use super::grammar::{Call, Outcome, error};
use super::line::Step;
use super::report::Report;
use super::state::Attached;
use super::words::Word;
use crate::{ActorSnapshot, LedgerEntry, World};

pub(super) fn state(call: &mut Call<'_, '_>) -> Outcome {
    let mut widgets = call.lent().edit(|cx| Service::<dyn Hud>::new().widgets(cx)).unwrap_or_default();
    widgets.retain(|widget| widget.content != Content::Hidden);
    let (snapshot, world) = (call.lent().snapshot(), call.world());
    let features = snapshot.features.iter().map(|feature| format!("{} {}", feature.name, feature.version));
    let experience = snapshot.experience.map_or("no experience", Name::as_str);
    let mut lines = vec![format!("world {} runs {experience}, at tick {}", world.name(), world.ticks())];
    lines.extend(list("features", features));
    lines.extend(snapshot.actors.iter().flat_map(|(name, actor)| actor_lines(name, actor)));
    let mut json = json!(snapshot);
    if !widgets.is_empty() {
        lines.push("widgets".to_owned());
        lines.extend(
            widgets.iter().map(|widget| format!("  {:<10}  {}", widget.slot, shown(&widget.content))),
        );
        json["widgets"] = Value::from_iter(widgets.iter().map(|widget| {
            let player = widget.player.and_then(|player| world.player_name(player));
            json!({ "slot": widget.slot, "player": player, "text": shown(&widget.content) })
        }));
    }
    let report = Report::answer("state", json, lines.join("\n"), world);
    call.console.say(report);
    Ok(Step::Done)
}

/// What a widget shows, on one line.
fn shown(content: &Content) -> String {
    let text = match content {
        Content::Hidden => String::new(),
        Content::Text(text) => text.clone(),
        Content::Bar { label, value, max } => format!("{label} {}/{max}", value.ceil()),
        Content::Cooldown { label, left, .. } if *left > 0.0 => format!("{label} {left:.1} s"),
        Content::Cooldown { label, .. } => label.clone(),
        Content::List { title, rows, .. } => format!("{title} {}", rows.join(", ")),
    };
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn actor_lines(name: &str, actor: &ActorSnapshot) -> Vec<String> {
    let short = |number: f64| (number * 100.0).round() / 100.0 + 0.0;
    let at = actor.position.map(|[x, y, _]| format!(" at ({}, {})", short(x), short(y))).unwrap_or_default();
    let names = |title, names: &BTreeSet<Name>| list(title, names.iter().map(Name::to_string));
    let parts = [
        list("attributes", actor.attributes.iter().map(|(name, value)| format!("{name} {}", short(*value)))),
        names("contexts", &actor.contexts),
        names("abilities", &actor.abilities),
        names("running", &actor.active_abilities),
        names("effects", &actor.effects),
        names("tags", &actor.tags),
        list("components", actor.components.keys().map(Name::to_string)),
    ];
    [format!("{name}: {}{at}", actor.class)].into_iter().chain(parts.into_iter().flatten()).collect()
}

fn list(title: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items = Vec::from_iter(items);
    (!items.is_empty()).then(|| format!("  {title:<10}  {}", items.join(", ")))
}

fn only_actor(call: &Call<'_, '_>) -> Outcome<Option<Actor>> {
    call.flag("--actor").map(|name| call.actor(name)).transpose()
}

pub(super) fn describe(call: &mut Call<'_, '_>) -> Outcome {
    let world = call.world();
    let mut found = world.host().describe();
    for actor in world.actors() {
        if let Some(class) = world.class(actor) {
            found.classes.entry(class.to_string()).or_default();
        }
        for tag in world.abilities().tags(actor) {
            found.tags.entry(tag.to_string()).or_default();
        }
    }
    let report = Report::answer("describe", json!(found), found.to_string(), world);
    call.console.say(report);
    Ok(Step::Done)
}

pub(super) fn why(call: &mut Call<'_, '_>) -> Outcome {
    let message = call.world().why(call.word(0), only_actor(call)?)?;
    call.console.answer("why", message);
    Ok(Step::Done)
}

pub(super) fn ledger(call: &mut Call<'_, '_>) -> Outcome {
    let world = call.world();
    let mut entries = only_actor(call)?.map_or_else(|| world.ledger(), |actor| world.ledger_of(actor));
    if let Some(source) = call.optional(0) {
        if !sources(world).any(|known| known == source) {
            let help = nearest(source, sources(world)).map(|near| format!("did you mean `{near}`?"));
            let help =
                help.unwrap_or_else(|| "to see what is on an actor, write `ledger --actor NAME`".to_owned());
            return Err(error(format!("there is no feature, experience or action set `{source}`"), help));
        }
        entries.retain(|entry| entry.source.is_some_and(|own| own == source));
    }
    let text = if entries.is_empty() { "nothing has been added".to_owned() } else { by_owner(&entries) };
    let report = Report::answer("ledger", json!({ "entries": entries }), text, world);
    call.console.say(report);
    Ok(Step::Done)
}

/// The names that an owner may belong to.
pub(super) fn sources(world: &World) -> std::vec::IntoIter<Name> {
    let catalog = world.host().catalog();
    let installed = catalog.feature_names().chain(catalog.experience_names());
    let active =
        world.features().map(|feature| feature.pack.name).chain(world.experience().map(|mode| mode.name));
    Vec::from_iter(installed.chain(catalog.action_sets().map(|set| set.name)).chain(active)).into_iter()
}

fn by_owner(entries: &[LedgerEntry]) -> String {
    let mut owners = BTreeMap::<_, BTreeMap<_, Vec<&str>>>::new();
    for LedgerEntry { owner, place, actor, kind, name, .. } in entries {
        owners.entry((owner, place)).or_default().entry((kind, name)).or_default().extend(actor.as_deref());
    }
    let mut lines = Vec::new();
    for ((owner, place), things) in owners {
        lines.push(place.as_ref().map_or_else(|| owner.clone(), |place| format!("{owner} ({place})")));
        lines.extend(things.into_iter().map(|((kind, name), actors)| {
            let name = name.map(|name| format!(" {name}")).unwrap_or_default();
            let on = if actors.is_empty() { String::new() } else { format!(" on {}", actors.join(", ")) };
            format!("  {kind}{name}{on}")
        }));
    }
    lines.join("\n")
}

pub(super) fn pack_command(
    console: &mut Attached<'_>,
    game: &mut dyn Any,
    name: &str,
    words: &[Word],
) -> Outcome {
    let words = Vec::from_iter(words.iter().map(|word| word.text.clone()));
    let message = console.world_mut().with(game).run_command(name, &words)?;
    if !message.is_empty() {
        let fields = json!({ "command": name, "message": message });
        console.say(Report::answer("answer", fields, message, console.world()));
    }
    Ok(Step::Done)
}
