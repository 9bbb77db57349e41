//! `[[patches]]`: how one file changes the manifest of a pack.
//!
//! The changes are made to a copy of the manifest, whose parts remember the file that wrote them. Linking
//! and staging read that copy as they read any manifest, and their faults point at the patch.

mod assets;
mod clash;
mod draft;
mod edit;
mod order;
mod path;
mod written;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use playset_core::{Fault, Value};
use rustc_hash::FxHashMap;

pub(crate) use self::assets::asset_key;
use self::clash::Claims;
use self::draft::Draft;
pub use self::draft::PackValue;
pub use self::edit::{Edit, Operation};
pub(crate) use self::order::{Applying, order};
pub(crate) use self::written::Patch;
use self::written::Step;
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::origin::{GivenSettings, Origin};
use crate::reach::Reach;
use crate::settings::{self, Substitution};
use crate::source::SourceId;

/// A pack's manifest with patches applied.
#[derive(Debug)]
pub(crate) struct Patched {
    /// Every setting is filled in.
    pub manifest: Origin,
    pub edits: Vec<Edit>,
    /// By [`asset_key`].
    pub assets: BTreeMap<String, PathBuf>,
}

/// The pack that is patched.
pub(crate) struct Target<'a> {
    /// Its name and version.
    pub title: String,
    pub manifest: &'a Origin,
    pub folder: Option<&'a Path>,
    /// The mode's `settings` tables for it, as [`settings::apply`] takes them.
    pub settings: &'a [(SourceId, Origin)],
}

/// Applies patches that are in [`order()`]. Settings go first, so that the other paths find them filled in.
pub(crate) fn apply(
    target: &Target<'_>,
    patches: &[Applying<'_>],
    reach: &Reach,
    found: &mut Diagnostics,
) -> Arc<Patched> {
    let mut patcher = Patcher {
        target,
        draft: Draft::new(target.manifest),
        claims: Claims::new(reach, &target.title),
        substitutions: FxHashMap::default(),
        edits: Vec::new(),
        found,
    };
    let (of_packs, of_mode) = patches.split_at(patches.partition_point(|it| it.pack().is_some()));
    let is_of_set = |it: &Applying<'_>| matches!(it.by, SourceId::Set(_));
    let (of_sets, of_experience) = of_mode.split_at(of_mode.partition_point(is_of_set));
    patcher.run(of_packs, Step::is_of_settings);
    patcher.give_settings(target.settings);
    if !of_sets.is_empty() && !patcher.found.has_errors() {
        patcher.run(of_sets, Step::is_of_settings);
        let own = target.settings.iter().filter(|(by, _)| matches!(by, SourceId::Experience(_)));
        patcher.give_settings(&Vec::from_iter(own.cloned()));
    }
    patcher.run(of_experience, Step::is_of_settings);
    patcher.draft.fill_in_settings();
    patcher.run(patches, |step| !step.is_of_settings());

    let Patcher { draft, mut claims, mut edits, found, .. } = patcher;
    let manifest = draft.finish();
    let assets =
        assets::replace(&target.title, target.folder, &manifest, patches, &mut claims, &mut edits, found);
    Arc::new(Patched { manifest, edits, assets })
}

impl Patched {
    /// Whether it is just what this manifest is with these settings.
    pub fn changes_nothing(&self, manifest: &Origin, settings: &Value, given: &GivenSettings) -> bool {
        self.assets.is_empty()
            && self.manifest.value() == filled_in(manifest, settings, given).finish().value()
    }
}

/// Every value of a manifest that a patch can reach, with settings filled in.
pub(crate) fn values(manifest: &Origin, settings: &Value, given: &GivenSettings) -> Vec<PackValue> {
    filled_in(manifest, settings, given).into_values()
}

fn filled_in(manifest: &Origin, settings: &Value, given: &GivenSettings) -> Draft {
    let mut draft = Draft::new(manifest);
    for (key, at) in given.iter() {
        draft.give_setting(key, &settings[key], at);
    }
    draft.fill_in_settings();
    draft
}

struct Patcher<'a> {
    target: &'a Target<'a>,
    draft: Draft,
    claims: Claims<'a>,
    /// Each file's own settings, for the values of its patches.
    substitutions: FxHashMap<SourceId, Substitution<'a>>,
    edits: Vec<Edit>,
    found: &'a mut Diagnostics,
}

impl<'a> Patcher<'a> {
    fn run(&mut self, patches: &'a [Applying<'a>], wanted: fn(&Step) -> bool) {
        for applying in patches {
            // All of a patch's removals are found before any is made, so that they move no place in a list.
            let mut removals = Vec::new();
            let steps = applying.patch.steps.iter().filter(|step| wanted(step));
            let (appends, others): (Vec<_>, Vec<_>) = steps.partition(|it| it.operation == Operation::Append);
            for step in others {
                if let Some(path) = self.step(applying, step).filter(|_| step.operation == Operation::Remove)
                {
                    removals.push((path, &step.origin));
                }
            }
            self.draft.remove(removals);
            for step in appends {
                self.step(applying, step);
            }
        }
    }

    /// Gives the place that it has changed. A removal is only looked up.
    fn step(&mut self, applying: &'a Applying<'a>, step: &Step) -> Option<playset_core::Path> {
        if self.found.len() >= playset_reader::MAX_FAULTS && self.found.has_errors() {
            return None;
        }
        self.try_step(applying, step).map_err(|error| self.found.push(*error)).ok()
    }

    fn try_step(
        &mut self,
        applying: &'a Applying<'a>,
        step: &Step,
    ) -> Result<playset_core::Path, Box<Diagnostic>> {
        let title = &self.target.title;
        let refusal = |mut fault: Fault| {
            let verb = if step.operation == Operation::Append { "append to" } else { step.operation.key() };
            fault.message = format!("cannot {verb} `{}` of {title}: {}", step.path, fault.message);
            step.origin.diagnose(&fault)
        };
        let path = self.draft.find(&step.path, step.operation).map_err(|fault| {
            let removal = self.edits.iter().find(|edit| edit.has_removed(&step.path));
            refusal(fault).at_known(removal.map(|edit| &edit.origin), "this patch has removed it")
        })?;
        let before = self.draft.get(&path).filter(|_| step.operation != Operation::Append).cloned();
        let substitution =
            self.substitutions.entry(applying.by).or_insert_with(|| Substitution::new(applying.settings));
        let mut operand = || substitution.apply(step.origin.value().unwrap_or(&Value::Null)).map_err(refusal);
        let after = match step.operation {
            Operation::Set => {
                let value = operand()?;
                self.draft.set(&path, &value, &step.origin).map_err(refusal)?;
                self.claims.value(applying, step, self.draft.identity(&path), &path, &value)?;
                if before.is_none() && step.is_of_settings() {
                    self.found.extend(
                        self.draft
                            .likely_typo(&path)
                            .map(|fault| step.origin.diagnose(&fault).with_severity(Severity::Warning)),
                    );
                }
                Some(value)
            }
            Operation::Multiply => {
                Some(self.draft.multiply(&path, &operand()?, &step.origin).map_err(refusal)?)
            }
            Operation::Append => {
                let items = operand()?;
                self.draft.append(&path, &items, &step.origin).map_err(refusal)?;
                Some(items)
            }
            Operation::Remove | Operation::ReplaceAsset => None,
        };
        let edit = Edit::new(applying.by, step.operation, step.path.clone(), step.origin.clone());
        self.edits.push(Edit { before, after, steps: path.clone(), ..edit });
        Ok(path)
    }

    /// Lays the mode's settings over the patched defaults. One that undoes a patch is listed beside it.
    fn give_settings(&mut self, tables: &[(SourceId, Origin)]) {
        let defaults = self.draft.settings().clone();
        let (settings, given) =
            settings::apply(&self.target.title, self.target.manifest, &defaults, tables, self.found);
        for (key, at) in given.iter() {
            self.draft.give_setting(key, &settings[key], at);
            let steps = vec!["settings".into(), key.as_str().into()];
            if settings[key] != defaults[key]
                && self.edits.iter().any(|edit| edit.steps.starts_with(&steps))
                && let Some((by, _)) = tables.iter().find(|(_, table)| table.file() == at.file())
            {
                let edit =
                    Edit::new(*by, Operation::Set, format!("settings.{}", path::spell(key)), at.clone());
                let (before, after) = (Some(defaults[key].clone()), Some(settings[key].clone()));
                self.edits.push(Edit { before, after, steps, ..edit });
            }
        }
    }
}
