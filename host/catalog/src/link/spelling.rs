//! Attributes, tags and events that one file names, and another gives in nearly the same spelling.

use std::collections::BTreeSet;

use playset_abilities::{AbilitySetDefinition, Mention, Word};
use playset_core::{Name, Value, nearest};

use super::{Defined, Linked};
use crate::{Diagnostic, Origin};

pub(super) fn misspelt_names(linked: &Linked) -> Vec<Diagnostic> {
    fn at<T>(defined: &Defined<T>, mentions: fn(&T) -> Vec<Mention>) -> (&Origin, Vec<Mention>) {
        (&defined.sources[0].1, mentions(&defined.definition))
    }
    let actions = linked.sources.iter().flat_map(|source| &source.actions);
    let mut places =
        Vec::from_iter(actions.filter_map(|it| Some((&it.origin, set_of(&it.config)?.mentions()))));
    places.extend(linked.effects.values().map(|it| at(it, |it| it.mentions())));
    places.extend(linked.abilities.values().map(|it| at(it, |it| it.mentions())));
    places.extend(linked.ability_sets.values().map(|it| at(it, |it| it.mentions())));
    let mentions =
        || places.iter().flat_map(|(origin, all)| all.iter().map(move |mention| (*origin, mention)));

    let mut given = BTreeSet::new();
    for (_, &Mention { word, name, .. }) in mentions().filter(|(_, mention)| mention.gives) {
        let depth = if word == Word::Attribute { 1 } else { usize::MAX };
        given.extend(name.ancestors().take(depth).map(|name| (word, name)));
    }
    let mut told = BTreeSet::new();
    let warnings = mentions().filter_map(|(origin, Mention { word, name, path, .. })| {
        if given.contains(&(*word, *name)) || !told.insert((*word, *name)) {
            return None;
        }
        let meant = given.iter().find(|other| other.0 == *word && is_near(*name, other.1))?.1;
        let (noun, verb) = match word {
            Word::Attribute => ("attribute", "grants"),
            Word::Tag => ("tag", "grants"),
            Word::Event => ("event", "sends"),
        };
        let place = path.iter().fold(origin.clone(), |place, step| place.child(step.clone()));
        let warning = Diagnostic::warning(format!("no file {verb} the {noun} `{name}`")).at(&place, "");
        Some(warning.help(format!("did you mean `{meant}`?")))
    });
    warnings.take(playset_reader::MAX_FAULTS).collect()
}

/// The keys of an ability set among those of an action, as `add_abilities` has them.
fn set_of(config: &Value) -> Option<AbilitySetDefinition> {
    let keys = ["attributes", "tags"].into_iter().filter_map(|key| Some((key, config.get(key)?.clone())));
    AbilitySetDefinition::parse(&Value::from_iter(keys)).ok()
}

/// They differ in one part, and only a little. A long parent does not make `State.Dead` near to `State.Hot`.
fn is_near(name: Name, other: Name) -> bool {
    let [parts, others] = [name, other].map(|name| name.as_str().split('.'));
    let mut differing = parts.clone().zip(others.clone()).filter(|(own, other)| own != other);
    parts.count() == others.count()
        && differing.next().is_some_and(|(own, other)| nearest(own, [other]).is_some())
        && differing.next().is_none()
}
