//! Finds every fault of a game folder in one go.

use std::sync::Arc;

use playset_core::Name;
use rustc_hash::{FxHashMap, FxHashSet};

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
        if resolve_with(catalog, &unpatched, &[pack]).is_ok() {
            request.enabled.insert(target.name);
        }
    }
    let plan = resolve_with(catalog, &request, &[pack]);
    plan.map_err(|mut faults| {
        read_file(SourceId::Feature(pack.name), &pack.origin, Some(&pack.settings), &mut faults);
        faults
    })
}

/// A group of fewer packs is not tried: each is checked alone.
const SMALLEST_GROUP: usize = 8;

/// The packs that need no check of their own, since they resolve, link and pass `test` in a larger group. Checking each
/// with all its dependencies would take the square of the time. A group that fails is halved.
///
/// A pack sees only what it requires, so company hides none of its faults, unless it has optional dependencies,
/// a patch changes something, or there is a choice of versions.
pub fn sound_packs(
    catalog: &Catalog,
    game: &Provided,
    test: impl Fn(&Plan, &Linked) -> bool,
) -> FxHashSet<Name> {
    let plain = plain_packs(catalog);
    let (mut sound, mut groups) = (FxHashSet::default(), vec![&plain[..]]);
    while let Some(group) = groups.pop() {
        if group.len() < SMALLEST_GROUP {
            continue;
        }
        let names = group.iter().map(|pack| pack.name);
        let request = Request { game: game.clone(), enabled: names.clone().collect(), ..Request::default() };
        let plan = resolve_with(catalog, &request, group);
        if plan.is_ok_and(|plan| link(&plan, false).is_ok_and(|linked| test(&plan, &linked))) {
            sound.extend(names);
        } else {
            groups.extend(<[_; 2]>::from(group.split_at(group.len() / 2)));
        }
    }
    sound
}

/// Those with one version, no patch and no optional dependency, of which the same holds for all that they require.
fn plain_packs(catalog: &Catalog) -> Vec<&Arc<Pack>> {
    let is_plain = |pack: &Pack| {
        catalog.versions(pack.name).len() == 1
            && pack.patches.is_empty()
            && pack.dependencies.iter().all(|dependency| !dependency.optional)
    };
    let mut users = FxHashMap::<Name, Vec<Name>>::default();
    for pack in catalog.packs() {
        for dependency in pack.required() {
            users.entry(dependency.name).or_default().push(pack.name);
        }
    }
    let mut next = Vec::from_iter(catalog.packs().filter(|pack| !is_plain(pack)).map(|pack| pack.name));
    let mut others = FxHashSet::default();
    while let Some(name) = next.pop() {
        others.insert(name);
        next.extend(users.remove(&name).into_iter().flatten());
    }
    catalog.packs().filter(|pack| !others.contains(&pack.name)).collect()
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
    let sound = sound_packs(catalog, game, |_, _| true);
    let mut packs = Vec::from_iter(catalog.packs().filter(|pack| !sound.contains(&pack.name)));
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
