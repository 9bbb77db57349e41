//! The order in which actions are evaluated.

use std::collections::{BTreeMap, BTreeSet};

use playset_core::Name;

use crate::{ActionDefinition, ContextDefinition};

#[derive(Default)]
struct Node {
    /// How many actions that its triggers read are still to be placed.
    needs: usize,
    /// How many chords that hide one of its keys are still to be placed.
    wants: usize,
    /// Whether a `chord` trigger names it.
    is_chord: bool,
    needed_by: Vec<Name>,
    wanted_by: Vec<Name>,
}

impl Node {
    /// Chords go early.
    fn rank(&self, name: Name) -> (bool, bool, Name) {
        (self.wants > 0, !self.is_chord, name)
    }
}

/// Each action after those that its triggers read and, short of a cycle, after the chords that hide its
/// keys; otherwise by name. Every name must be defined, and the triggers free of cycles.
pub(super) fn evaluation_order(
    actions: &BTreeMap<Name, ActionDefinition>,
    contexts: &BTreeMap<Name, ContextDefinition>,
) -> Vec<Name> {
    let mut nodes: BTreeMap<Name, Node> = actions.keys().map(|&name| (name, Node::default())).collect();
    let mappings = contexts.values().flat_map(|context| &context.mappings);
    let own = actions.iter().map(|(&name, action)| (name, &action.stages));
    for (name, stages) in own.chain(mappings.map(|mapping| (mapping.action, &mapping.stages))) {
        for read in stages.references(&[]) {
            nodes.entry(name).or_default().needs += 1;
            nodes.entry(read.name).or_default().needed_by.push(name);
        }
        stages.chords().for_each(|chord| nodes.entry(chord).or_default().is_chord = true);
    }
    // For each key: the chords that may hide it, and the priority and length of the one that hides the most.
    let mut hiding = BTreeMap::<_, (BTreeSet<Name>, (i32, usize))>::new();
    let mut ranked = BTreeSet::new();
    for context in contexts.values() {
        for mapping in &context.mappings {
            let chords =
                Vec::from_iter(mapping.stages.chords().chain(actions[&mapping.action].stages.chords()));
            let (key, rank) =
                (mapping.key().source(), (context.priority, chords.len() + mapping.keys.held().count()));
            ranked.insert((mapping.action, key, rank));
            if !chords.is_empty() {
                let (all, highest) = hiding.entry(key).or_insert((BTreeSet::new(), rank));
                all.extend(chords);
                *highest = rank.max(*highest);
            }
        }
    }
    for (action, key, rank) in ranked {
        let chords = hiding.get(&key).into_iter().filter(|(_, highest)| *highest > rank).flat_map(|it| &it.0);
        for &chord in chords.filter(|&&chord| chord != action) {
            nodes.entry(action).or_default().wants += 1;
            nodes.entry(chord).or_default().wanted_by.push(action);
        }
    }

    let mut ready: BTreeSet<_> =
        nodes.iter().filter(|(_, node)| node.needs == 0).map(|(&name, node)| node.rank(name)).collect();
    let mut order = Vec::with_capacity(nodes.len());
    while let Some((.., name)) = ready.pop_first() {
        order.push(name);
        let placed = nodes.remove(&name).unwrap_or_default();
        let needed = placed.needed_by.into_iter().map(|name| (name, 1, 0));
        for (name, needs, wants) in needed.chain(placed.wanted_by.into_iter().map(|name| (name, 0, 1))) {
            let Some(node) = nodes.get_mut(&name) else { continue };
            ready.remove(&node.rank(name));
            node.needs -= needs;
            node.wants -= wants;
            ready.extend((node.needs == 0).then(|| node.rank(name)));
        }
    }
    order
}
