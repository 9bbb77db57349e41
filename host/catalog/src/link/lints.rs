//! Warnings about modes that load, but are unlikely to play as meant.

use std::collections::BTreeMap;

use playset_abilities::Confirm;
use playset_core::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linked;
use crate::source::SourceId;
use crate::{Diagnostic, Origin};

struct Taker {
    context: Name,
    action: Name,
    source: SourceId,
    origin: Origin,
}

/// Keys that two files map to different actions at one priority, where one player can have both.
pub(super) fn shared_keys(linked: &Linked) -> Vec<Diagnostic> {
    let mut targets = FxHashMap::<&str, Vec<Name>>::default();
    for action in linked.sources.iter().flat_map(|source| &source.actions) {
        if let (Some(context), Some(target)) =
            (action.config["context"].as_str(), action.config["target"].as_str())
        {
            targets.entry(context).or_default().push(Name::new(target));
        }
    }
    // A context that only code adds may go to any actor. A player has a controller and a pawn at once.
    let controller = Name::new("Controller");
    let meet = |a: Name, b: Name| a.is_a(b) || b.is_a(a) || a.is_a(controller) != b.is_a(controller);
    let together = |a: Name, b: Name| match (targets.get(a.as_str()), targets.get(b.as_str())) {
        (Some(a), Some(b)) => a.iter().any(|&a| b.iter().any(|&b| meet(a, b))),
        _ => true,
    };

    let mut takers = BTreeMap::<_, Vec<Taker>>::new();
    for (&context, defined) in &linked.input_contexts {
        let (source, origin) = &defined.sources[0];
        for (index, mapping) in defined.definition.mappings().iter().enumerate() {
            let action = mapping.action();
            let chorded = linked.input_actions.get(&action).is_some_and(|it| it.definition.is_chorded());
            let origin = origin.child("mappings").child(index).child("key");
            let key = (mapping.key(), defined.definition.priority(), chorded || mapping.is_chorded());
            takers.entry(key).or_default().push(Taker { context, action, source: *source, origin });
        }
    }
    let clash =
        |a: &Taker, b: &Taker| a.source != b.source && a.action != b.action && together(a.context, b.context);
    Vec::from_iter(takers.iter().filter_map(|((key, priority, _), takers)| {
        let mut pairs =
            takers.iter().enumerate().flat_map(|(at, b)| takers[..at].iter().map(move |a| (a, b)));
        let (a, b) = pairs.find(|(a, b)| clash(a, b))?;
        let message = format!("{} and {} both take the key {key} at priority {priority}", a.source, b.source);
        let label = |taker: &Taker| format!("`{}` in context `{}`", taker.action, taker.context);
        let warning = Diagnostic::warning(message).at(&a.origin, label(a)).at(&b.origin, label(b));
        Some(warning.help("one press does both: give one another key, or its context a higher priority"))
    }))
}

pub(super) fn unreachable_confirms(linked: &Linked) -> Vec<Diagnostic> {
    let mappings = linked.input_contexts.values().flat_map(|context| context.definition.mappings());
    let combos =
        linked.input_actions.iter().filter(|(_, it)| it.definition.is_combo()).map(|(name, _)| *name);
    let reached = FxHashSet::from_iter(mappings.map(|mapping| mapping.action()).chain(combos));
    Vec::from_iter(linked.abilities.iter().filter_map(|(name, ability)| {
        let targeting = ability.definition.targeting.as_ref()?;
        let input = targeting.confirm_input;
        (targeting.confirm == Confirm::User && !reached.contains(&input)).then(|| {
            Diagnostic::warning(format!("no key reaches `{input}`, which confirms the ability `{name}`"))
                .at(&ability.sources[0].1.child("targeting").child("confirm_input"), "")
                .help(format!("map a key to `{input}` in an input context"))
        })
    }))
}

/// Classes need no definition, so an action for `pawn` is valid, and reaches nobody.
pub(super) fn miscased_targets(linked: &Linked) -> Vec<Diagnostic> {
    let pawns = linked.sources.iter().filter_map(|source| source.origin.value()?.get("pawn")?.as_str());
    let classes = pawns.chain(["Pawn", "Controller.Player"]).filter_map(|class| Name::parse(class).ok());
    let known = Vec::from_iter(classes.flat_map(Name::ancestors));
    Vec::from_iter(linked.sources.iter().flat_map(|source| &source.actions).filter_map(|action| {
        let target =
            action.config["target"].as_str().filter(|target| !known.iter().any(|it| it == target))?;
        let meant = known.iter().find(|class| class.as_str().to_lowercase() == target.to_lowercase())?;
        let warning = Diagnostic::warning(format!("the class `{target}` is not `{meant}`"));
        Some(
            warning
                .at(&action.origin.child("target"), "")
                .help(format!("letter case matters: write `{meant}`")),
        )
    }))
}
