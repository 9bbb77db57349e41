//! Finds actions that wait for each other.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};

use playset_core::{DefinitionKind, Fault, Name, Reference};

use super::{ActionDefinition, ContextDefinition};

/// A trigger that reads another action, and the definition that holds it.
type Edge = (DefinitionKind, Name, Reference);

/// Finds the faults that lie between definitions: cycles of `chord`, `blocked_by` and `combo` triggers.
///
/// Each comes with the definition that its path starts in. Names that are not defined are passed over.
pub fn check(
    actions: impl IntoIterator<Item = (impl Borrow<Name>, impl Borrow<ActionDefinition>)>,
    contexts: impl IntoIterator<Item = (impl Borrow<Name>, impl Borrow<ContextDefinition>)>,
) -> Vec<(DefinitionKind, Name, Fault)> {
    let mut edges: BTreeMap<Name, Vec<Edge>> = BTreeMap::new();
    for (name, action) in actions {
        let (name, references) = (*name.borrow(), action.borrow().stages.references(&[]));
        edges
            .entry(name)
            .or_default()
            .extend(references.into_iter().map(|to| (DefinitionKind::InputAction, name, to)));
    }
    for (name, context) in contexts {
        for (mapping, at) in context.borrow().located() {
            let references = mapping.stages.references(&at).into_iter();
            let from = edges.entry(mapping.action).or_default();
            from.extend(references.map(|to| (DefinitionKind::InputContext, *name.borrow(), to)));
        }
    }
    edges.values_mut().for_each(|edges| edges.sort_by_key(|(kind, name, _)| (*kind, *name)));

    let mut faults = Vec::new();
    let mut seen = BTreeSet::new();
    for &root in edges.keys() {
        if !seen.insert(root) {
            continue;
        }
        // An explicit stack, since a file can make the chain as long as it likes.
        let mut trail = vec![(root, 0)];
        let mut depths = BTreeMap::from([(root, 0)]);
        while let Some((action, next)) = trail.last_mut() {
            let Some((kind, owner, to)) = edges.get(action).and_then(|edges| edges.get(*next)) else {
                depths.remove(action);
                trail.pop();
                continue;
            };
            *next += 1;
            if let Some(&depth) = depths.get(&to.name) {
                faults.push((*kind, *owner, cycle(&trail[depth..], to)));
            } else if seen.insert(to.name) {
                depths.insert(to.name, trail.len());
                trail.push((to.name, 0));
            }
        }
    }
    faults
}

fn cycle(trail: &[(Name, usize)], closing: &Reference) -> Fault {
    const SHOWN: usize = 12;
    let mut names: Vec<&str> = trail.iter().take(SHOWN).map(|(name, _)| name.as_str()).collect();
    names.extend((trail.len() > SHOWN).then_some("…"));
    names.push(closing.name.as_str());
    let mut fault =
        Fault::new(format!("input actions wait for each other in a cycle: {}", names.join(" -> ")))
            .help("remove one of the `chord`, `blocked_by` or `combo` triggers that link them");
    fault.path.clone_from(&closing.path);
    fault
}
