//! All that a feature could leave behind, as lines of text.

use std::collections::BTreeMap;

use super::TestWorld;

/// Each line, and how often it holds.
pub(super) type Trace = BTreeMap<String, usize>;

pub(super) fn of(game: &mut TestWorld) -> Trace {
    let snapshot = game.world.snapshot();
    let mut lines =
        Vec::from_iter(snapshot.features.iter().map(|feature| format!("feature `{}`", feature.name)));
    for (name, actor) in &snapshot.actors {
        lines.push(format!("actor `{name}` of class {}", actor.class));
        let parts = [
            ("attribute", Vec::from_iter(actor.attributes.keys())),
            ("component", Vec::from_iter(actor.components.keys())),
            ("context", Vec::from_iter(&actor.contexts)),
            ("ability", Vec::from_iter(&actor.abilities)),
            ("running ability", Vec::from_iter(&actor.active_abilities)),
            ("effect", Vec::from_iter(&actor.effects)),
            ("tag", Vec::from_iter(&actor.tags)),
        ];
        for (kind, parts) in parts {
            lines.extend(parts.iter().map(|part| format!("{kind} `{part}` on `{name}`")));
        }
    }
    lines.extend(game.world.ledger().into_iter().map(|entry| {
        let name = entry.name.map(|name| format!(" `{name}`")).unwrap_or_default();
        let actor = entry.actor.map(|actor| format!(" on `{actor}`")).unwrap_or_default();
        format!("{}{name}{actor}, owned by {}", entry.kind, entry.owner)
    }));
    lines.extend(game.widgets().iter().map(|widget| format!("widget in the slot `{}`", widget.slot)));

    let mut trace = Trace::new();
    lines.into_iter().for_each(|line| *trace.entry(line).or_default() += 1);
    trace
}

pub(super) fn difference(before: &Trace, after: &Trace) -> Vec<String> {
    let only_in = |word: &str, one: &Trace, other: &Trace| {
        let more = one.iter().filter(|&(line, count)| Some(count) > other.get(line));
        Vec::from_iter(more.map(|(line, _)| format!("  {word}: {line}")))
    };
    [only_in("new", after, before), only_in("gone", before, after)].concat()
}
