//! Faults that only show when definitions are seen together.

use std::collections::BTreeMap;

use playset_core::{DefinitionKind, Fault, Name};

use super::{AbilityDefinition, Confirm, Duration, EffectDefinition, Start};

/// Finds the faults across definitions: abilities and effects that would trigger each other without end.
/// Each fault's path starts in the definition that is named beside it.
///
/// It reports only loops that nothing in the definitions can stop. The others are cut off when they run.
/// Names that have no definition are passed over: see the `references` of each definition.
pub fn check<'a>(
    effects: impl IntoIterator<Item = (Name, &'a EffectDefinition)>,
    abilities: impl IntoIterator<Item = (Name, &'a AbilityDefinition)>,
) -> Vec<(DefinitionKind, Name, Fault)> {
    let effects: BTreeMap<Name, &EffectDefinition> = effects.into_iter().collect();
    let mut abilities: Vec<_> = abilities.into_iter().filter(|(_, ability)| unstoppable(ability)).collect();
    abilities.sort_by_key(|(name, _)| *name);
    let mut listeners: BTreeMap<Name, Vec<usize>> = BTreeMap::new();
    for (at, (_, ability)) in abilities.iter().enumerate() {
        if let Start::Event(tag) = ability.start {
            listeners.entry(tag).or_default().push(at);
        }
    }
    // For an ability: each ability that it starts, by which of its effects, and through which event.
    let starts = |at: usize| {
        let mut found = Vec::new();
        for (index, name) in abilities[at].1.effects.iter().enumerate() {
            let effect = effects.get(name).filter(|it| it.application.is_empty() && it.ongoing.is_empty());
            let effect = effect.filter(|effect| effect.blocks_effects.is_empty() && !effect.waits_a_period);
            let effect = effect.filter(|effect| effect.period.is_none() || effect.stack_limit.is_none());
            for &event in effect.iter().flat_map(|effect| &effect.events) {
                let started = event.ancestors().filter_map(|tag| listeners.get(&tag)).flatten();
                found.extend(started.map(|&next| (next, index, event)));
            }
        }
        found
    };
    let mut faults = Vec::new();
    for cycle in cycles(abilities.len(), |at| starts(at).into_iter().map(|(next, ..)| next).collect()) {
        let (name, ability) = abilities[cycle[0]];
        let link = starts(cycle[0]).into_iter().find(|&(next, ..)| next == cycle[1 % cycle.len()]);
        let Some((_, index, event)) = link else { continue };
        let names: Vec<Name> = cycle.iter().map(|&at| abilities[at].0).collect();
        let fault = Fault::new(format!(
            "effect `{}` re-triggers itself without end: its event `{event}` keeps starting {}",
            ability.effects[index],
            spell_cycle(&names),
        ));
        let fault = fault.help(format!("give `{name}` a cooldown, a cost or a tag that blocks it"));
        faults.push((DefinitionKind::Ability, name, fault.within(index).within("effects")));
    }
    faults
}

/// Whether it commits and ends at once, every time that its event comes.
fn unstoppable(ability: &AbilityDefinition) -> bool {
    matches!(ability.start, Start::Event(_))
        && ability.cooldown.get() == 0.0
        && ability.cost.iter().all(|&(_, amount)| amount == 0.0)
        && ability.formulas.is_empty()
        && ability.cooldown_group.is_none()
        && ability.duration == Duration::Instant
        && [&ability.owner, &ability.source, &ability.target].iter().all(|tags| tags.is_empty())
        && ability.targeting.as_ref().is_none_or(|it| it.confirm == Confirm::Instant && it.min_targets == 0)
}

/// Cycles among the nodes `0..count` that share no node; at least one if there is any. It does not
/// recurse, since a file may hold a chain of any length.
pub(crate) fn cycles(count: usize, edges: impl Fn(usize) -> Vec<usize>) -> Vec<Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open(usize),
        Done,
    }
    let mut marks = vec![Mark::New; count];
    let mut found = Vec::new();
    for root in 0..count {
        if marks[root] != Mark::New {
            continue;
        }
        marks[root] = Mark::Open(0);
        let mut path = vec![(root, edges(root).into_iter())];
        while let Some((node, rest)) = path.last_mut() {
            match rest.next().map(|next| (next, marks[next])) {
                Some((next, Mark::New)) => {
                    marks[next] = Mark::Open(path.len());
                    path.push((next, edges(next).into_iter()));
                }
                Some((_, Mark::Open(depth))) => {
                    let cycle: Vec<usize> = path.drain(depth..).map(|(node, _)| node).collect();
                    cycle.iter().for_each(|&node| marks[node] = Mark::Done);
                    found.push(cycle);
                }
                Some((_, Mark::Done)) => {}
                None => {
                    marks[*node] = Mark::Done;
                    path.pop();
                }
            }
        }
    }
    found
}

/// `a` → `b` → `a`
pub(crate) fn spell_cycle(names: &[Name]) -> String {
    names.iter().chain(names.first()).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" → ")
}
