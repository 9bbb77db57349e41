//! The order in which actions are evaluated.

use std::collections::{BTreeMap, BTreeSet};

use playset_core::Name;

use crate::{ActionDefinition, ContextDefinition};

#[derive(Default)]
struct Node {
    /// How many actions that its triggers read are still to be placed.
    needs: usize,
    /// How many chords that hide one of its default keys are still to be placed.
    wants: usize,
    /// Whether a `chord` trigger names it.
    is_chord: bool,
    needed_by: Vec<Name>,
    wanted_by: Vec<Name>,
}

impl Node {
    /// Chords go early, since a rebinding can make them hide any key.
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
    for context in contexts.values() {
        let mut hiding = BTreeMap::<_, BTreeSet<Name>>::new();
        let mut plain = Vec::new();
        for mapping in &context.mappings {
            let chords: Vec<Name> =
                mapping.stages.chords().chain(actions[&mapping.action].stages.chords()).collect();
            plain.extend(chords.is_empty().then_some(mapping));
            hiding.entry(mapping.key).or_default().extend(chords);
        }
        for mapping in plain {
            for &chord in hiding[&mapping.key].iter().filter(|&&chord| chord != mapping.action) {
                nodes.entry(mapping.action).or_default().wants += 1;
                nodes.entry(chord).or_default().wanted_by.push(mapping.action);
            }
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
