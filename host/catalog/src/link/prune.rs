//! Takes out of a mode what cannot work without the features that are off.

use playset_core::{DefinitionKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Pruned;
use super::scope::Scope;
use super::unit::{Body, Unit};
use crate::Diagnostic;
use crate::source::SourceId;

/// Removes the units of the experience and its sets that dangle, then those that use them, and so on.
pub(super) fn prune(scope: &mut Scope, units: &mut Vec<Unit>) -> Vec<Pruned> {
    let of_mode =
        || units.iter().enumerate().filter(|(_, unit)| !matches!(unit.source, SourceId::Feature(_)));
    let mut users = FxHashMap::<_, Vec<usize>>::default();
    let mut next = Vec::new();
    for (at, unit) in of_mode() {
        for to in &unit.references {
            users.entry((to.kind, to.name)).or_default().push(at);
            if !scope.sees_definition(unit.source, to.kind, to.name) {
                next.push((at, format!("the {} `{}`", to.kind, to.name)));
            }
        }
        let unknown = unit.kinds.iter().filter(|(kind, name, _)| !scope.sees_kind(unit.source, *kind, *name));
        next.extend(unknown.map(|(kind, name, _)| (at, format!("the {} type `{name}`", kind.word()))));
    }

    let mut lost = FxHashSet::default();
    let mut lacks = FxHashMap::default();
    while let Some((at, lack)) = next.pop() {
        let fresh = !lacks.contains_key(&at);
        lacks.entry(at).or_insert(lack);
        let Some((kind, name)) = units[at].defines.filter(|_| fresh) else { continue };
        let definers = scope.definers.entry((kind, name)).or_default();
        definers.retain(|definer| *definer != units[at].source);
        if definers.is_empty() {
            scope.definers.remove(&(kind, name));
            lost.insert(name.as_str());
            let users = users.get(&(kind, name)).into_iter().flatten();
            next.extend(users.map(|&user| (user, format!("the {kind} `{name}`"))));
        }
    }

    // An exact kind asks for its definitions when it is staged. Another may use any text as a name later.
    for pack in &scope.absent {
        let sections =
            DefinitionKind::ALL.iter().filter_map(|kind| pack.origin.value()?[kind.section()].as_object());
        lost.extend(sections.flat_map(|section| section.keys()).map(String::as_str));
    }
    for (_, name) in scope.definers.keys() {
        lost.remove(name.as_str());
    }
    for (at, unit) in of_mode() {
        if let Body::Action(action) = &unit.body
            && let Some(name) =
                mention(&action.config, &lost).filter(|_| !scope.exact_actions.contains(&action.kind))
        {
            lacks.entry(at).or_insert_with(|| format!("`{name}`"));
        }
    }

    let mut pruned = Vec::new();
    for (at, unit) in std::mem::take(units).into_iter().enumerate() {
        let Some(lack) = lacks.get(&at) else {
            units.push(unit);
            continue;
        };
        let what = unit.defines.map_or("an action".to_owned(), |(kind, name)| format!("the {kind} `{name}`"));
        let message = format!("{what} of {} is left out: it needs {lack}", unit.source);
        let warning = Diagnostic::warning(message).at(&unit.origin, "");
        pruned.push(Pruned { source: unit.source, origin: unit.origin, warning });
    }
    pruned
}

fn mention<'a>(value: &'a Value, names: &FxHashSet<&str>) -> Option<&'a str> {
    match value {
        Value::String(text) => names.contains(text.as_str()).then_some(text),
        Value::Array(items) => items.iter().find_map(|item| mention(item, names)),
        Value::Object(table) => table.values().find_map(|item| mention(item, names)),
        _ => None,
    }
}
