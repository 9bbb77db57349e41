//! Definitions laid out for ticking. A player's state is a few flat lists with the same indices.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use playset_core::{DefinitionKind, Fault, Name, TickRate};
use rustc_hash::FxHashMap;

use super::order::evaluation_order;
use crate::device::KeySet;
use crate::pipeline::{Compiler, Pipeline};
use crate::schema::Merge;
use crate::{ActionDefinition, ContextDefinition, Key, Kinds, Shortcut, ValueKind};

pub(crate) struct Tables {
    pub rate: TickRate,
    /// In the order of evaluation.
    pub actions: Vec<Action>,
    /// Those of one action lie together.
    pub mappings: Vec<Mapping>,
    /// Highest priority first, then by name.
    pub contexts: Vec<Context>,
    pub action_index: FxHashMap<Name, usize>,
    pub context_index: FxHashMap<Name, usize>,
    /// A mask of actions has one bit for each run of `1 << shift` of them, so 64 bits cover any number.
    pub shift: u32,
    /// For each key, the mask of the actions that some context maps it to.
    pub by_key: [u64; KeySet::CAPACITY],
    /// The mask of the actions that watch a combo, which other actions' keys move on.
    pub watchers: u64,
    /// Whether a player can have something to do without any input.
    pub has_custom: bool,
    pub timers: usize,
    pub extras: usize,
    /// For each key, the mappings that have it in a chord.
    pub chorded: FxHashMap<Key, Vec<usize>>,
}

pub(crate) struct Action {
    pub name: Name,
    pub kind: ValueKind,
    pub merge: Merge,
    pub consume: bool,
    /// A combo that no context maps, and so needs no key.
    pub keyless: bool,
    /// Whether a press stands for holding the key until the next press.
    pub toggles: bool,
    pub upkeep: Upkeep,
    pub mappings: Range<usize>,
    pub pipeline: Pipeline,
}

/// What must run on a tick in which none of an action's keys moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Upkeep {
    Nothing,
    /// The action's own triggers, on the value that it has.
    Triggers,
    Everything,
}

pub(crate) struct Mapping {
    pub pipeline: Pipeline,
    pub action: usize,
    pub context: usize,
    pub keys: Shortcut,
    /// The actions that its `chord` triggers name.
    pub chords: Box<[usize]>,
    /// Its context's priority, and how many actions and keys must be held for it.
    pub rank: (i32, usize),
    /// Whether it waits for a key that was down before it to come up.
    pub ignores_held: bool,
    /// Whether a chord may hide its key.
    pub yields_to_chords: bool,
    /// Whether its input is anything but the value of its key.
    pub is_indirect: bool,
}

pub(crate) struct Context {
    pub name: Name,
    pub priority: i32,
    /// In file order.
    pub mappings: Vec<usize>,
}

impl Tables {
    pub fn pipelines(&self) -> impl Iterator<Item = &Pipeline> {
        self.actions.iter().map(|it| &it.pipeline).chain(self.mappings.iter().map(|it| &it.pipeline))
    }

    /// Every name must be defined, and the triggers free of cycles. The result is of no use after a fault.
    pub fn new(
        action_sources: &BTreeMap<Name, ActionDefinition>,
        context_sources: &BTreeMap<Name, ContextDefinition>,
        rate: TickRate,
        kinds: &dyn Kinds,
        faults: &mut Vec<(DefinitionKind, Name, Fault)>,
    ) -> Self {
        let order = evaluation_order(action_sources, context_sources);
        let action_index: FxHashMap<Name, usize> = order.iter().copied().zip(0..).collect();
        let mut compiler = Compiler::new(rate, kinds, &action_index);

        let mut sources: Vec<_> = context_sources.iter().collect();
        sources.sort_by_key(|(_, source)| Reverse(source.priority));
        let mut contexts = Vec::with_capacity(sources.len());
        let mut by_action = vec![Vec::new(); order.len()];
        for (context, &(&name, source)) in sources.iter().enumerate() {
            for (place, mapping) in source.mappings.iter().enumerate() {
                by_action[action_index[&mapping.action]].push((context, place));
            }
            let mappings = vec![0; source.mappings.len()];
            contexts.push(Context { name, priority: source.priority, mappings });
        }

        let (mut actions, mut mappings) = (Vec::with_capacity(order.len()), Vec::new());
        let mut chorded = FxHashMap::<Key, Vec<usize>>::default();
        for (action, (name, places)) in order.into_iter().zip(by_action).enumerate() {
            let source = &action_sources[&name];
            let first = mappings.len();
            for (index, place) in places {
                let (context, context_source) = (&mut contexts[index], sources[index].1);
                let mapping = &context_source.mappings[place];
                let chords = mapping.stages.chords().chain(source.stages.chords());
                let chords: Box<[usize]> = chords.map(|chord| action_index[&chord]).collect();
                let length = chords.len() + mapping.keys.held().count();
                context.mappings[place] = mappings.len();
                if length > 0 {
                    chorded.entry(mapping.key().source()).or_default().push(mappings.len());
                }
                let report = |fault| faults.push((DefinitionKind::InputContext, context.name, fault));
                mappings.push(Mapping {
                    pipeline: compiler.pipeline(&mapping.stages, &["mappings".into(), place.into()], report),
                    action,
                    context: index,
                    keys: mapping.keys,
                    chords,
                    rank: (context.priority, length),
                    ignores_held: context_source.ignore_held_keys && source.value == ValueKind::Button,
                    yields_to_chords: false,
                    is_indirect: source.toggles || mapping.keys.plain() != Some(mapping.key().source()),
                });
            }
            let report = |fault| faults.push((DefinitionKind::InputAction, name, fault));
            actions.push(Action {
                name,
                kind: source.value,
                merge: source.merge,
                consume: source.consume,
                keyless: source.is_combo() && first == mappings.len(),
                toggles: source.toggles,
                upkeep: Upkeep::Everything,
                mappings: first..mappings.len(),
                pipeline: compiler.pipeline(&source.stages, &[], report),
            });
        }

        let Compiler { timers, extras, has_custom, .. } = compiler;
        let mut tables = Self {
            rate,
            shift: actions.len().div_ceil(64).next_power_of_two().trailing_zeros(),
            context_index: contexts.iter().map(|context| context.name).zip(0..).collect(),
            actions,
            mappings,
            contexts,
            action_index,
            by_key: [0; KeySet::CAPACITY],
            watchers: 0,
            has_custom,
            timers,
            extras,
            chorded,
        };
        tables.fill_masks();
        tables
    }

    fn fill_masks(&mut self) {
        let highest = |chorded: &Vec<usize>| chorded.iter().map(|&index| self.mappings[index].rank).max();
        let highest: FxHashMap<Key, _> = self.chorded.iter().map(|(&key, all)| (key, highest(all))).collect();
        for index in 0..self.actions.len() {
            let bit = self.bit(index);
            let action = &mut self.actions[index];
            let mut steady = action.pipeline.has_timeless_modifiers() && !action.pipeline.runs_at_rest;
            let mut watches = action.pipeline.has_combo();
            for mapping in &mut self.mappings[action.mappings.clone()] {
                let key = mapping.keys.key().source();
                mapping.yields_to_chords = highest.get(&key).is_some_and(|&rank| rank > Some(mapping.rank));
                mapping.is_indirect |= mapping.yields_to_chords;
                for key in mapping.keys.held().chain([key]) {
                    self.by_key[key.source() as usize] |= bit;
                }
                steady &= mapping.pipeline.has_timeless_modifiers()
                    && !mapping.pipeline.has_triggers()
                    && !mapping.is_indirect;
                watches |= mapping.pipeline.has_combo();
            }
            action.upkeep = match (steady, action.pipeline.has_triggers()) {
                (true, false) => Upkeep::Nothing,
                // A button keeps only 0 or 1, and not what its modifiers made of that.
                (true, true) if action.kind != ValueKind::Button || !action.pipeline.has_modifiers() => {
                    Upkeep::Triggers
                }
                _ => Upkeep::Everything,
            };
            self.watchers |= if watches { bit } else { 0 };
        }
    }

    /// The bit that covers this action in a mask.
    #[inline]
    pub fn bit(&self, action: usize) -> u64 {
        1 << (action >> self.shift)
    }
}
