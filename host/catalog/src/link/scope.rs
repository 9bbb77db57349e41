//! Which file sees which names.

use std::sync::Arc;

use playset_core::{DefinitionKind, Fault, Name, nearest};
use playset_input::CustomKind;
use rustc_hash::FxHashMap;

use super::unit::Unit;
use super::{Source, SourceId};
use crate::pack::CodeKind;
use crate::{Catalog, Pack, Plan};

#[derive(Debug, Default)]
pub(super) struct Scope {
    positions: FxHashMap<SourceId, usize>,
    /// For each feature, a bit for itself and for each that it requires, directly or not.
    sees: Vec<Vec<u64>>,
    pub definers: FxHashMap<(DefinitionKind, Name), Vec<SourceId>>,
    /// `None` for the game.
    providers: FxHashMap<(CodeKind, Name), Option<Name>>,
    /// The packs that are off.
    pub absent: Vec<Arc<Pack>>,
    catalog: Catalog,
}

impl Scope {
    pub fn new(plan: &Plan, sources: &[Source], units: &[Unit]) -> Self {
        let mut scope =
            Self { absent: plan.absent.clone(), catalog: plan.catalog.clone(), ..Self::default() };
        scope.positions = sources.iter().map(|source| source.id).zip(0..).collect();
        for (at, feature) in plan.features.iter().enumerate() {
            let mut bits = vec![0; at / 64 + 1];
            bits[at / 64] = 1 << (at % 64);
            for &name in &feature.requires {
                let theirs = scope.position(SourceId::Feature(name)).and_then(|other| scope.sees.get(other));
                bits.iter_mut().zip(theirs.into_iter().flatten()).for_each(|(own, theirs)| *own |= theirs);
            }
            scope.sees.push(bits);
        }
        let packs = plan.features.iter().map(|feature| (Some(feature.pack.name), &feature.pack.provides));
        for (provider, provided) in packs.chain([(None, &plan.game)]) {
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
        let SourceId::Feature(_) = source else { return true };
        let word = self
            .position(source)
            .zip(self.position(other))
            .and_then(|(source, other)| Some(self.sees.get(source)?.get(other / 64)? >> (other % 64)));
        word.is_some_and(|word| word & 1 == 1)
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
    pub fn dangling(&self, unit: &Unit) -> impl Iterator<Item = Fault> {
        let definitions =
            unit.references.iter().map(|to| (self.require(unit.source, to.kind, to.name), &to.path));
        let kinds =
            unit.kinds.iter().map(|(kind, name, path)| (self.require_kind(unit.source, *kind, *name), path));
        let faults = definitions.chain(kinds).filter_map(|(checked, path)| {
            let mut fault = checked.err()?;
            fault.path.clone_from(path);
            Some(fault)
        });
        faults.take(playset_reader::MAX_FAULTS)
    }

    pub fn require(&self, source: SourceId, kind: DefinitionKind, name: Name) -> Result<(), Fault> {
        if self.sees_definition(source, kind, name) {
            return Ok(());
        }
        if let Some(definer) = self.definers.get(&(kind, name)).and_then(|definers| definers.first()) {
            let help = match definer {
                SourceId::Feature(pack) => format!("add `{pack}` to [dependencies], as a required one"),
                _ => "a feature cannot use what a mode defines: define it in the manifest".to_owned(),
            };
            return Err(
                Fault::new(format!("{source} does not see the {kind} `{name}` of {definer}")).help(help)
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
        Err(Fault::new(format!("there is no {kind} `{name}`")).help(help.join(" Or: ")))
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
