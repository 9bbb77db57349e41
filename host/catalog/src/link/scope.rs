//! Which file sees which names.

use std::sync::Arc;

use playset_core::{DefinitionKind, Fault, Name, nearest};
use playset_input::CustomKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Source;
use super::unit::Unit;
use crate::pack::CodeKind;
use crate::reach::Reach;
use crate::source::SourceId;
use crate::{Catalog, Edit, Pack, Plan, Planned};

#[derive(Debug, Default)]
pub(super) struct Scope {
    positions: FxHashMap<SourceId, usize>,
    /// By required dependencies.
    reach: Reach,
    /// The definitions that patches have removed, each with the removal.
    removed: FxHashMap<(DefinitionKind, Name), Edit>,
    pub definers: FxHashMap<(DefinitionKind, Name), Vec<SourceId>>,
    /// `None` for the game.
    providers: FxHashMap<(CodeKind, Name), Option<Name>>,
    /// See [`Provided::exact_actions`](crate::Provided::exact_actions).
    pub exact_actions: FxHashSet<Name>,
    /// The packs that are off.
    pub absent: Vec<Arc<Pack>>,
    catalog: Catalog,
}

/// What to say about a name that nothing defines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Advice {
    /// What was meant. That takes a search through all names and packs.
    Searched,
    General,
}

impl Scope {
    pub fn new(plan: &Plan, sources: &[Source], units: &[Unit]) -> Self {
        let mut scope =
            Self { absent: plan.absent.clone(), catalog: plan.catalog.clone(), ..Self::default() };
        scope.positions = sources.iter().map(|source| source.id).zip(0..).collect();
        scope.reach = Reach::new(plan.features.iter().map(|it| (it.pack.name, it.requires.iter().copied())));
        let edits = plan.features.iter().flat_map(Planned::edits);
        scope.removed = edits.filter_map(|edit| Some((edit.removed_definition()?, edit.clone()))).collect();
        let packs = plan.features.iter().map(|feature| (Some(feature.pack.name), &feature.pack.provides));
        for (provider, provided) in packs.chain([(None, &plan.game)]) {
            scope.exact_actions.extend(&provided.exact_actions);
            for kind in CodeKind::ALL {
                scope.providers.extend(kind.of(provided).iter().map(|name| ((kind, *name), provider)));
            }
        }
        for unit in units {
            if let Some(defined) = unit.defines {
                scope.definers.entry(defined).or_default().push(unit.source);
            }
        }
        scope
    }

    pub fn position(&self, id: SourceId) -> Option<usize> {
        self.positions.get(&id).copied()
    }

    pub fn provider(&self, kind: CodeKind, name: Name) -> Option<Name> {
        *self.providers.get(&(kind, name))?
    }

    fn sees(&self, source: SourceId, other: SourceId) -> bool {
        match (source, other) {
            (SourceId::Feature(source), SourceId::Feature(other)) => self.reach.leads(source, other),
            (SourceId::Feature(_), _) => false,
            _ => true,
        }
    }

    pub fn sees_definition(&self, source: SourceId, kind: DefinitionKind, name: Name) -> bool {
        let definers = self.definers.get(&(kind, name));
        definers.is_some_and(|definers| definers.iter().any(|&definer| self.sees(source, definer)))
    }

    pub fn sees_kind(&self, source: SourceId, kind: CodeKind, name: Name) -> bool {
        let provider = self.providers.get(&(kind, name));
        provider
            .is_some_and(|provider| provider.is_none_or(|pack| self.sees(source, SourceId::Feature(pack))))
    }

    /// The faults of the names in a unit, each with its path.
    pub fn dangling(&self, unit: &Unit, advice: Advice) -> impl Iterator<Item = Fault> {
        let definitions = unit
            .references
            .iter()
            .map(move |to| (self.require(unit.source, to.kind, to.name, advice), &to.path));
        let kinds =
            unit.kinds.iter().map(|(kind, name, path)| (self.require_kind(unit.source, *kind, *name), path));
        let faults = definitions.chain(kinds).filter_map(|(checked, path)| {
            let mut fault = checked.err()?;
            fault.path.clone_from(path);
            Some(fault)
        });
        faults.take(playset_reader::MAX_FAULTS)
    }

    pub fn require(
        &self,
        source: SourceId,
        kind: DefinitionKind,
        name: Name,
        advice: Advice,
    ) -> Result<(), Fault> {
        if self.sees_definition(source, kind, name) {
            return Ok(());
        }
        if let Some(removal) = self.removed.get(&(kind, name)) {
            let fault = Fault::new(format!("there is no {kind} `{name}`: {removal}"));
            return Err(fault.help("patch away what uses it too, or leave it in"));
        }
        if let Some(definer) = self.definers.get(&(kind, name)).and_then(|definers| definers.first()) {
            let help = match definer {
                SourceId::Feature(_) if self.sees(*definer, source) => format!(
                    "that one depends on it: to give it a new {kind}, patch it with `set = {{ \"{}.{name}\" = {{ … }} }}`",
                    kind.section()
                ),
                SourceId::Feature(pack) => format!("add `{pack}` to [dependencies], as a required one"),
                _ => "a feature cannot use what a mode defines: define it in the manifest".to_owned(),
            };
            return Err(
                Fault::new(format!("{source} does not see the {kind} `{name}` of {definer}")).help(help)
            );
        }
        let fault = Fault::new(format!("there is no {kind} `{name}`"));
        if advice == Advice::General {
            return Err(
                fault.help(format!("check its spelling, or define it as [{}.{name}]", kind.section()))
            );
        }
        let visible =
            self.definers.keys().filter(|it| it.0 == kind && self.sees_definition(source, kind, it.1));
        let near = nearest(name.as_str(), visible.map(|(_, name)| name))
            .map(|near| format!("did you mean `{near}`?"));
        let defines = |pack: &Pack| pack.origin.child(kind.section()).child(name.as_str()).value().is_some();
        let mut help = Vec::from_iter(near.into_iter().chain(self.elsewhere(source, "defines", defines)));
        if help.is_empty() {
            help.push(format!("define it as [{}.{name}]", kind.section()));
        }
        Err(fault.help(help.join(" Or: ")))
    }

    fn require_kind(&self, source: SourceId, kind: CodeKind, name: Name) -> Result<(), Fault> {
        if self.sees_kind(source, kind, name) {
            return Ok(());
        }
        let builtin = match kind {
            CodeKind::Trigger => CustomKind::Trigger.builtin(),
            CodeKind::Modifier => CustomKind::Modifier.builtin(),
            _ => Vec::new(),
        };
        let visible = self.providers.keys().filter(|it| it.0 == kind && self.sees_kind(source, kind, it.1));
        let known = visible.map(|(_, name)| name.as_str()).chain(builtin);
        let fault = Fault::new(format!("unknown {} type `{name}`", kind.word()));
        Err(match self.elsewhere(source, "provides", |pack| kind.of(&pack.provides).contains(&name)) {
            Some(help) => fault.help(help),
            None => fault
                .help(format!("the pack that brings it must list it in `{}` under [provides]", kind.key()))
                .suggest(name.as_str(), known),
        })
    }

    /// Names a pack out of reach that has what is lacking, and says how to bring it in.
    fn elsewhere(&self, source: SourceId, verb: &str, has: impl Fn(&Pack) -> bool) -> Option<String> {
        let is_feature = matches!(source, SourceId::Feature(_));
        if let Some(pack) = self.absent.iter().find(|pack| !is_feature && has(pack)) {
            return Some(format!(
                "{pack} {verb} it, but would be off: disable with `--cascade` to drop this too"
            ));
        }
        let pack = self.catalog.packs().find(|pack| has(pack))?;
        let list = if is_feature { "[dependencies]" } else { "`features`" };
        Some(format!("{pack} {verb} it: add `{}` to {list}", pack.name))
    }
}
