//! The order in which features become active.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Chosen;
use crate::{Diagnostic, Pack, Requirement};

/// For each feature, in alphabetical order, the features that go before it.
type Graph<'a> = Vec<Vec<(usize, &'a Requirement)>>;

/// Again and again, the alphabetically first feature whose dependencies are all placed.
pub(super) fn activation<'a>(
    chosen: &'a Chosen,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<&'a Arc<Pack>>, Diagnostic> {
    let packs = Vec::from_iter(chosen.values());
    let index: FxHashMap<_, _> = chosen.keys().zip(0..).collect();
    let edges = |pack: &'a Pack| pack.dependencies.iter().filter_map(|d| Some((*index.get(&d.name)?, d)));
    let mut graph: Graph<'a> = packs.iter().map(|pack| edges(pack).collect()).collect();

    let mut sort = Sort::new(&graph);
    let mut any_broken = false;
    while let Some(cycle) = sort.run(&graph) {
        let path = cycle.iter().chain(cycle.first()).map(|(from, ..)| packs[*from].name.as_str());
        let path = Vec::from_iter(path).join(" → ");
        let Some(&(from, to, edge)) = cycle.iter().find(|(.., edge)| edge.optional) else {
            let error = Diagnostic::error(format!("features require each other in a cycle: {path}")).help(
                "make one of these dependencies optional, or move what they share into a pack of its own",
            );
            return Err(cycle.iter().take(10).fold(error, |error, (from, _, edge)| {
                error.at(&edge.origin, format!("{} needs {}", packs[*from], edge.name))
            }));
        };
        warnings.push(
            Diagnostic::warning(format!("features depend on each other in a cycle: {path}"))
                .at(&edge.origin, format!("this is optional, so `{}` does not wait for it", packs[from].name))
                .help("remove one of these dependencies"),
        );
        graph[from].retain(|(other, _)| *other != to);
        sort.release(to, from);
        any_broken = true;
    }
    if any_broken {
        sort = Sort::new(&graph);
        sort.run(&graph);
    }
    Ok(sort.order.into_iter().map(|at| packs[at]).collect())
}

struct Sort {
    dependants: Vec<Vec<usize>>,
    waiting_for: Vec<usize>,
    ready: BinaryHeap<Reverse<usize>>,
    unplaced: BTreeSet<usize>,
    order: Vec<usize>,
}

impl Sort {
    fn new(graph: &Graph<'_>) -> Self {
        let mut dependants = vec![Vec::new(); graph.len()];
        for (from, edges) in graph.iter().enumerate() {
            edges.iter().for_each(|(to, _)| dependants[*to].push(from));
        }
        Self {
            dependants,
            waiting_for: graph.iter().map(Vec::len).collect(),
            ready: (0..graph.len()).filter(|&at| graph[at].is_empty()).map(Reverse).collect(),
            unplaced: (0..graph.len()).collect(),
            order: Vec::new(),
        }
    }

    /// Forgets that `dependant` waits for `dependency`.
    fn release(&mut self, dependency: usize, dependant: usize) {
        self.dependants[dependency].retain(|other| *other != dependant);
        self.count_down(dependant);
    }

    fn count_down(&mut self, at: usize) {
        self.waiting_for[at] -= 1;
        if self.waiting_for[at] == 0 {
            self.ready.push(Reverse(at));
        }
    }

    /// Places what it can. If something is left, gives a cycle, from its alphabetically first feature.
    fn run<'a>(&mut self, graph: &Graph<'a>) -> Option<Vec<(usize, usize, &'a Requirement)>> {
        while let Some(Reverse(at)) = self.ready.pop() {
            self.order.push(at);
            self.unplaced.remove(&at);
            std::mem::take(&mut self.dependants[at])
                .into_iter()
                .for_each(|dependant| self.count_down(dependant));
        }
        let mut at = *self.unplaced.first()?;
        let (mut path, mut seen) = (Vec::new(), FxHashMap::default());
        while !seen.contains_key(&at) {
            seen.insert(at, path.len());
            let &(to, edge) = graph[at].iter().find(|(to, _)| self.unplaced.contains(to))?;
            path.push((at, to, edge));
            at = to;
        }
        let mut cycle = path.split_off(seen[&at]);
        let first = (0..cycle.len()).min_by_key(|&step| cycle[step].0)?;
        cycle.rotate_left(first);
        Some(cycle)
    }
}
