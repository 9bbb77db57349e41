//! Stages the features and actions that a change brings in.

use std::sync::Arc;

use playset_abi::code::create;
use playset_catalog::{ActionEntry, Diagnostic, Diagnostics, Linked, Source, SourceId};
use playset_core::{Fault, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::ActionData;
use super::difference::runs_on;
use super::stage::{Staged, Stager, blame};
use crate::code::Order;
use crate::mode::{Active, Declared, Identity};
use crate::{Host, PackFiles, Progress, WorldConfig};

/// How far staging goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Only the actions whose code is the game's.
    Files,
    /// Every pack's code too.
    Code,
}

pub(super) struct Staging<'a> {
    host: &'a Host,
    config: &'a WorldConfig,
    linked: &'a Linked,
    features: &'a [Active],
    by_name: FxHashMap<Name, &'a Active>,
    files: PackFiles,
    progress: &'a Progress,
    /// In activation order.
    pub(super) staged: Vec<Staged>,
    /// The parts of the experience and its sets that use what is not there: where each is, and why.
    pub(super) dangling: Vec<(String, Diagnostic)>,
}

/// A unit that could not be staged.
struct Refusal {
    faults: Vec<Diagnostic>,
    lacks_definition: bool,
}

impl<'a> Staging<'a> {
    pub(super) fn new(
        host: &'a Host,
        config: &'a WorldConfig,
        linked: &'a Linked,
        features: &'a [Active],
        progress: &'a Progress,
    ) -> Self {
        let by_name = features.iter().map(|feature| (feature.name(), feature)).collect();
        let files = PackFiles::new(host.root(), features.iter().map(|feature| feature.planned.clone()));
        Self {
            host,
            config,
            linked,
            features,
            by_name,
            files,
            progress,
            staged: Vec::new(),
            dangling: Vec::new(),
        }
    }

    /// Counts what linking has left out as dangling.
    pub(super) fn prune(&mut self, linked: &Linked) {
        self.dangling
            .extend(linked.pruned.iter().map(|pruned| (pruned.origin.to_string(), pruned.warning.clone())));
    }

    /// Counts every action of the mode that is not kept as dangling, without running any code.
    pub(super) fn set_aside(&mut self, kept: &[Arc<Declared>], broken: &[(SourceId, usize)]) {
        for (source, action) in self.mode_actions(kept, broken) {
            let warning = Diagnostic::warning(format!(
                "action `{}` of {} is off, since it uses a feature that is",
                action.kind, source.id
            ));
            self.dangling.push((action.origin.to_string(), warning.at(&action.origin, "")));
        }
    }

    /// Stages the features from `first_new` on, then the mode's actions that are not kept. The game's own
    /// kinds go first, so that a fault in the files is found before any pack code runs.
    pub(super) fn stage(
        &mut self,
        kept: &[Arc<Declared>],
        first_new: usize,
        broken: &[(SourceId, usize)],
        depth: Depth,
    ) -> Result<(), Diagnostics> {
        enum Step<'a> {
            Feature(&'a Active),
            Action(&'a Source, &'a ActionEntry),
        }
        let mut steps = Vec::new();
        for feature in self.features[first_new..].iter().filter(|feature| !feature.inert) {
            steps.push(Step::Feature(feature));
            if let Some(source) = self.linked.source(SourceId::Feature(feature.name())) {
                steps.extend(
                    source
                        .actions
                        .iter()
                        .filter(|action| self.runs(action))
                        .map(|action| Step::Action(source, action)),
                );
            }
        }
        steps.extend(
            self.mode_actions(kept, broken).into_iter().map(|(source, action)| Step::Action(source, action)),
        );

        let mut staged: Vec<Option<Staged>> = steps.iter().map(|_| None).collect();
        for pack_code in [false, true].into_iter().take(if depth == Depth::Code { 2 } else { 1 }) {
            let mut faults = Diagnostics::new();
            for (step, slot) in steps.iter().zip(&mut staged) {
                let result = match *step {
                    Step::Feature(feature) if pack_code => {
                        self.progress.step(format!("staging {}", feature.name()))?;
                        self.feature(feature)
                    }
                    Step::Action(source, action) if action.provider.is_some() == pack_code => {
                        self.action(source, action)
                    }
                    _ => continue,
                };
                match (result, step) {
                    (Ok(unit), _) => *slot = Some(unit),
                    (Err(refusal), Step::Action(source, action))
                        if refusal.lacks_definition && !matches!(source.id, SourceId::Feature(_)) =>
                    {
                        self.dangling.extend(
                            refusal.faults.into_iter().map(|fault| (action.origin.to_string(), fault)),
                        );
                    }
                    (Err(refusal), _) => faults.extend(refusal.faults),
                }
            }
            faults.or(())?;
        }
        self.staged = staged.into_iter().flatten().collect();
        Ok(())
    }

    fn runs(&self, action: &ActionEntry) -> bool {
        runs_on(action.side, self.config.role)
            && action.provider.is_none_or(|name| !self.by_name[&name].inert)
    }

    fn mode_actions(
        &self,
        kept: &[Arc<Declared>],
        broken: &[(SourceId, usize)],
    ) -> Vec<(&'a Source, &'a ActionEntry)> {
        let kept = kept.iter().filter_map(|unit| match unit.identity {
            Identity::Action { source, index, .. } => Some((source, index)),
            _ => None,
        });
        let skipped: FxHashSet<_> = kept.chain(broken.iter().copied()).collect();
        let sources = self.linked.sources.iter().filter(|source| !matches!(source.id, SourceId::Feature(_)));
        let actions = sources.flat_map(|source| source.actions.iter().map(move |action| (source, action)));
        actions
            .filter(|(source, action)| self.runs(action) && !skipped.contains(&(source.id, action.index)))
            .collect()
    }

    fn stager(&self, declared: Declared) -> Stager<'a> {
        let pack = |name: Name| &*self.by_name[&name].planned.pack;
        let code = declared.identity.code().map(pack);
        let feature = declared.identity.feature().map(|name| &self.by_name[&name].planned);
        Stager {
            linked: Some(self.linked),
            code,
            feature,
            ..Stager::new(declared, self.config, self.host.root())
        }
    }

    fn feature(&self, feature: &Active) -> Result<Staged, Refusal> {
        let pack = &feature.planned.pack;
        let mut stager =
            self.stager(Declared::new(Identity::Feature(pack.name), Some(pack.origin.child("name"))));
        let settings = feature.planned.settings.to_string();
        let order = Order { what: create::FEATURE, kind: "", config: &settings };
        match feature.code.as_ref().map(|code| code.create(Some(&mut stager), order)).transpose() {
            Ok(instance) => Ok(Staged { declared: stager.declared, instance }),
            Err(failure) => {
                let fault = blame(&stager.declared.identity, &failure);
                let fault = if fault.path.is_empty() {
                    pack.origin.child("name").diagnose(&fault)
                } else {
                    feature.planned.diagnose_settings(&fault)
                };
                Err(Refusal { faults: vec![fault], lacks_definition: false })
            }
        }
    }

    fn action(&self, source: &Source, action: &ActionEntry) -> Result<Staged, Refusal> {
        let ActionEntry { index, kind, provider, .. } = *action;
        let identity = Identity::Action { source: source.id, index, kind, provider };
        let mut stager = self.stager(Declared::new(identity, Some(action.origin.clone())));
        let config = action.config.to_string();
        let code = provider.map_or(Some(&self.host.0.kinds), |name| self.by_name[&name].code.as_ref());
        let order = Order { what: create::ACTION, kind: kind.as_str(), config: &config };
        let data =
            ActionData::new(self.host, &self.files, stager.declared.identity.feature(), &action.origin);
        let made = match code {
            // A pack's code is not watched, so that it does the same linked in as in a library.
            Some(code) if provider.is_none() => data.watch(|| code.create(Some(&mut stager), order)),
            Some(code) => code.create(Some(&mut stager), order),
            None => Err(Fault::new("the pack that provides this kind has no code")
                .help("give it a `library`")
                .into()),
        };
        let failure = match made {
            Ok(instance) => {
                data.load(&mut stager.declared, self.config.asset_loader.as_ref(), self.progress)
                    .map_err(|faults| Refusal { faults, lacks_definition: false })?;
                return Ok(Staged { declared: stager.declared, instance: Some(instance) });
            }
            Err(failure) => failure,
        };
        let fault = blame(&stager.declared.identity, &failure);
        let origin = stager
            .missing
            .filter(|_| fault.path.is_empty())
            .map_or_else(|| action.origin.clone(), |name| action.origin.find_text(name.as_str()));
        let more = stager.more_faults.iter().map(|fault| action.origin.diagnose(fault));
        Err(Refusal {
            faults: [origin.diagnose(&fault)].into_iter().chain(more).collect(),
            lacks_definition: stager.missing.is_some(),
        })
    }
}
