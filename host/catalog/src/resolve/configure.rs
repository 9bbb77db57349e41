//! Gives the features of a plan their settings, and applies the patches of the plan to them.

use playset_core::{Fault, Name, nearest};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostics, Severity};
use crate::origin::Origin;
use crate::pack::{Pack, Side};
use crate::patch::{self, Applying, Patch, Target};
use crate::plan::{Plan, Planned, Reason, Request};
use crate::reach::Reach;
use crate::settings;
use crate::source::SourceId;

/// Adds errors and warnings to `found`.
pub(super) fn configure(plan: &mut Plan, request: &Request, found: &mut Diagnostics) {
    let positions: FxHashMap<Name, usize> = plan.features.iter().map(|it| it.pack.name).zip(0..).collect();
    if let Some(running) = &request.keep_as_configured {
        for old in running {
            if let Some(&at) = positions.get(&old.pack.name) {
                plan.features[at].configure_as(old);
            }
        }
        return;
    }
    // For each feature that is patched: the position of the pack that has the patch, or none for the mode.
    let mut patchers = FxHashMap::<usize, Vec<(Option<usize>, SourceId, &Patch)>>::default();
    let packs = Vec::from_iter(plan.features.iter().map(|feature| feature.pack.clone()));
    for (at, pack) in packs.iter().enumerate() {
        for patch in &pack.patches {
            let target = positions.get(&patch.pack).copied();
            match check_patch_of_pack(pack, patch, target.map(|at| &*packs[at])) {
                Err(fault) => found.push(patch.origin.diagnose(&fault)),
                Ok(()) => {
                    if let Some(target) = target {
                        patchers.entry(target).or_default().push((
                            Some(at),
                            SourceId::Feature(pack.name),
                            patch,
                        ));
                    }
                }
            }
        }
    }
    for (by, patch) in request.experience.iter().flat_map(|experience| experience.all_patches()) {
        match positions.get(&patch.pack) {
            Some(&target) => patchers.entry(target).or_default().push((None, by, patch)),
            None => found.extend(absent_target(plan, request, patch.pack).map(|(fault, severity)| {
                patch.origin.diagnose(&fault.within("pack")).with_severity(severity)
            })),
        }
    }

    for (_, feature) in plan.features.iter_mut().enumerate().filter(|(at, _)| !patchers.contains_key(at)) {
        let (pack, tables) = (&feature.pack, settings_tables(feature));
        if !tables.is_empty() {
            (feature.settings, feature.given) =
                settings::apply(pack, &pack.origin, &pack.settings, &tables, found);
        }
    }
    if patchers.is_empty() {
        return;
    }
    let reach = Reach::new(packs.iter().map(|pack| (pack.name, pack.dependencies.iter().map(|it| it.name))));
    // Dependants first, since their patches may use settings of theirs that others have patched.
    for (at, pack) in packs.iter().enumerate().rev() {
        let Some(patchers) = patchers.remove(&at) else { continue };
        let mut patches = Vec::from_iter(patchers.into_iter().map(|(patcher, by, patch)| Applying {
            patch,
            by,
            settings: patcher.map(|at| &plan.features[at].settings),
            folder: patcher.and_then(|at| packs[at].folder.as_deref()).or(plan.catalog.root()),
        }));
        patch::order(&mut patches, &reach);
        let settings = &settings_tables(&plan.features[at]);
        let target = Target {
            title: pack.to_string(),
            manifest: &pack.origin,
            folder: pack.folder.as_deref(),
            settings,
        };
        let patched = patch::apply(&target, &patches, &reach, found);
        plan.features[at].settings = patched.manifest.child("settings").value().cloned().unwrap_or_default();
        plan.features[at].patched = Some(patched);
    }
}

/// The `settings` tables that the mode has for a feature, the experience's first.
fn settings_tables(feature: &Planned) -> Vec<(SourceId, Origin)> {
    let tables = feature.wanted_by.iter().filter_map(|reason| match reason {
        Reason::Experience(name, at) => Some((SourceId::Experience(*name), at)),
        Reason::Set(name, at) => Some((SourceId::Set(*name), at)),
        _ => None,
    });
    let tables = tables.filter(|(_, at)| at.value().is_some_and(|wanted| wanted.get("settings").is_some()));
    tables.map(|(by, at)| (by, at.child("settings"))).collect()
}

fn check_patch_of_pack(pack: &Pack, patch: &Patch, target: Option<&Pack>) -> Result<(), Fault> {
    let name = patch.pack;
    if name == pack.name {
        return Err(Fault::new("a pack cannot patch itself")
            .help("change its manifest instead")
            .within("pack"));
    }
    if pack.dependencies.binary_search_by_key(&name, |dependency| dependency.name).is_err() {
        let help = match nearest(name.as_str(), pack.dependencies.iter().map(|dependency| dependency.name)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => {
                format!("add `{name}` to [dependencies], with `optional = true` if the patch can be skipped")
            }
        };
        return Err(Fault::new(format!("{pack} patches `{name}`, but does not depend on it"))
            .help(help)
            .within("pack"));
    }
    // A server has no client-only pack's code or choice of version, and a client no server-only pack's files.
    let (whose, what) =
        match target.map(|target| target.side).filter(|side| *side != pack.side).and(Some(pack.side)) {
            Some(Side::Client) if !patch.steps.is_empty() => ("client", "may replace only the assets"),
            Some(Side::Server) if !patch.assets.is_empty() => ("server", "cannot replace the assets"),
            _ => return Ok(()),
        };
    let message = format!("{pack} is {whose}-only, so it {what} of `{name}`, which the other side needs too");
    Err(Fault::new(message).help("remove `side`, so that both sides have this pack"))
}

/// What to say of a mode's patch of a feature that is not in the plan.
fn absent_target(plan: &Plan, request: &Request, name: Name) -> Option<(Fault, Severity)> {
    let is_off = request.disabled.contains(&name)
        || request.overrides.blocks.contains(&name)
        || plan.absent.iter().any(|pack| pack.name == name);
    if is_off || request.follows_server {
        return None;
    }
    Some(if plan.catalog.versions(name).is_empty() {
        let fault = Fault::new(format!("cannot patch `{name}`: it is not installed"));
        let near = nearest(name.as_str(), plan.catalog.feature_names());
        let help = near
            .map_or("install it, or remove the patch".to_owned(), |near| format!("did you mean `{near}`?"));
        (fault.help(help), Severity::Error)
    } else {
        let fault =
            Fault::new(format!("`{name}` is not in this mode, so its patch waits until it is enabled"));
        (fault.help(format!("add `{name}` to `features`, or remove the patch")), Severity::Warning)
    })
}
