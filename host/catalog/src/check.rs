//! Finds every fault of a game folder in one go.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::link::read_file;
use crate::resolve::resolve_with;
use crate::{Catalog, Diagnostics, Linked, Pack, Plan, Provided, Request, SourceId, link, resolve};

/// Resolves and links one pack with its required dependencies and default settings, outside any mode.
/// The optional ones that it patches come too, if they are installed and can run beside it.
/// A service that it uses needs only to be provided by some installed pack.
///
/// # Errors
/// As [`resolve()`] and [`link()`]. If it does not resolve, the faults inside its definitions come too.
pub fn link_alone(
    catalog: &Catalog,
    pack: &Arc<Pack>,
    game: &Provided,
) -> Result<(Plan, Linked), Diagnostics> {
    let plan = plan_alone(catalog, pack, game)?;
    let linked = link(&plan, false)?;
    Ok((plan, linked))
}

fn plan_alone(catalog: &Catalog, pack: &Arc<Pack>, game: &Provided) -> Result<Plan, Diagnostics> {
    let mut request = Request { game: game.clone(), ..Request::default() };
    request.enabled.insert(pack.name);
    let optional = pack.dependencies.iter().filter(|dependency| dependency.optional);
    for target in optional.filter(|dependency| pack.patches.iter().any(|patch| patch.pack == dependency.name))
    {
        let mut unpatched = Request { keep_as_configured: Some(Vec::new()), ..request.clone() };
        unpatched.enabled.insert(target.name);
        if resolve_with(catalog, &unpatched, Some(pack)).is_ok() {
            request.enabled.insert(target.name);
        }
    }
    let plan = resolve_with(catalog, &request, Some(pack));
    plan.map_err(|mut faults| {
        read_file(SourceId::Feature(pack.name), &pack.origin, Some(&pack.settings), &mut faults);
        faults
    })
}

/// Every error and warning of every pack, experience and action set, used or not, each once. Packs that
/// were skipped count as errors. Overrides are not applied, and no library is opened.
///
/// ```
/// use playset_catalog::{Catalog, Provided, check};
///
/// let catalog = Catalog::empty().with_experience("main", "features = ['dash']");
/// assert!(check(&catalog, &Provided::default()).has_errors());
/// ```
pub fn check(catalog: &Catalog, game: &Provided) -> Diagnostics {
    let mut found = Diagnostics::new();
    found.extend(catalog.skipped().iter().flat_map(|skipped| skipped.faults.clone()));
    found.extend(catalog.unreadable_modes().cloned());
    found.extend(catalog.packs().filter_map(|pack| catalog.twins(pack)));

    // Linking a pack checks its dependencies too, so start with those that nothing requires.
    let required = FxHashSet::from_iter(catalog.packs().flat_map(|pack| pack.required()).map(|d| d.name));
    let mut packs = Vec::from_iter(catalog.packs());
    packs.sort_by_key(|pack| required.contains(&pack.name));
    let mut checked = FxHashSet::default();
    for pack in packs {
        if checked.contains(&Arc::as_ptr(pack)) && pack.patches.is_empty() {
            continue;
        }
        match plan_alone(catalog, pack, game) {
            Ok(plan) => {
                let as_written = plan.features.iter().filter(|feature| feature.edits().is_empty());
                checked.extend(as_written.map(|feature| Arc::as_ptr(&feature.pack)));
                found.extend(
                    plan.warnings
                        .iter()
                        .filter(|it| it.feature == Some(pack.name) && !pack.patches.is_empty())
                        .cloned(),
                );
                found.extend(link(&plan, false).err().into_iter().flatten());
            }
            Err(faults) => found.extend(faults),
        }
    }

    for experience in catalog.experiences() {
        match resolve(catalog, &Request { game: game.clone(), ..Request::new(experience.clone()) }) {
            Ok(plan) => {
                match link(&plan, false) {
                    Ok(linked) => found.extend(linked.lints()),
                    Err(faults) => found.extend(faults),
                }
                found.extend(plan.warnings);
            }
            Err(faults) => {
                found.extend(faults);
                read_file(SourceId::Experience(experience.name), &experience.origin, None, &mut found);
            }
        }
    }
    // A set may lean on the mode that uses it, so alone it is checked only as far as it can be.
    for set in catalog.action_sets() {
        read_file(SourceId::Set(set.name), &set.origin, None, &mut found);
        let missing = set.features.iter().filter(|wanted| catalog.versions(wanted.name).is_empty());
        found.extend(missing.map(|wanted| catalog.missing_feature(wanted.name).at(&wanted.origin, "")));
    }
    found.dedup();
    found
}
