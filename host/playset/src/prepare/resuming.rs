//! Prepares the load of a save: its mode from today's files, with every unit new.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use playset_catalog::{Diagnostic, Diagnostics};
use playset_core::{Name, one_line};
use rustc_hash::FxHashMap;

use super::goal::Goal;
use super::preparation::{Preparation, Prepared, ranks};
use super::stage::{Staged, stage_game};
use crate::Load;
use crate::mode::{Identity, Mode, Wants};
use crate::save::{Body, SavedWorld, Who};

impl Preparation {
    pub(super) fn resume(&self, load: &Load, mut goal: Goal) -> Result<Prepared, Diagnostics> {
        let mut body = Arc::unwrap_or_clone(load.read(&self.host)?.0);
        self.check_fit(&body)?;
        forget_fresh(&mut body, &load.fresh)?;
        let Body { world: Some(world), packs, missing, .. } = &mut body else {
            let error = Diagnostic::error(format!("`{load}` is refused: that is the save of one actor"));
            return Err(error
                .help("put it into a world with `load-actor FILE`, or `World::load_actor`")
                .into());
        };

        goal.wants = Wants { disabled: world.disabled.clone(), kept: world.kept.clone(), ..Wants::default() };
        if let Some(experience) = &world.experience {
            goal.wants.experience = Some(goal.catalog.experience(experience)?);
            goal.wants.asked_as.clone_from(experience);
        }
        goal.may_skip |= !world.disabled.is_empty();
        let mut versions = std::mem::take(missing);
        versions.extend(packs.clone());
        for (name, why) in self.enable_what_fits(&mut goal, &world.enabled)? {
            let Some(version) = versions.remove(&name) else { continue };
            let warning =
                Diagnostic::warning(format!("the save loads without `{name}` {version}: {}", one_line(&why)));
            let help =
                format!("what was its is kept until it is back; `load FILE --fresh {name}` gives it up");
            goal.warnings.push(warning.help(help).about(name));
            missing.insert(name, version);
        }

        let mut prepared = self.reach(goal, Some(&self.change))?;
        self.start_all_anew(&mut prepared, world)?;
        Ok(Prepared { save: Some(Box::new(body)), ..prepared })
    }

    fn check_fit(&self, body: &Body) -> Result<(), Diagnostic> {
        let (saved, own) = (body.tick_rate.hertz(), self.config.tick_rate.hertz());
        if !self.config.role.has_authority() {
            Err(Diagnostic::error("a client cannot load a save").help("load it on the server"))
        } else if saved != own && body.world.is_some() {
            let error = format!("the save was made with {saved} ticks a second, and this world has {own}");
            Err(Diagnostic::error(error)
                .help(format!("load it in a world with {saved}, as `--load` makes one")))
        } else {
            Ok(())
        }
    }

    /// Asks for the features that were enabled by name. Gives those that cannot be had, each with the reason.
    fn enable_what_fits(
        &self,
        goal: &mut Goal,
        enabled: &BTreeSet<Name>,
    ) -> Result<BTreeMap<Name, String>, Diagnostics> {
        let resolves = |enabled: &BTreeSet<Name>| {
            let mut trial =
                Goal::new(Wants { enabled: enabled.clone(), ..goal.wants.clone() }, goal.catalog.clone());
            (trial.request.overrides, trial.request.cascade) = (goal.request.overrides.clone(), true);
            trial.resolve(Some(&self.change), &self.base, self.host.provided()).map(drop)
        };
        let (mut fitting, absent): (BTreeSet<Name>, _) =
            enabled.iter().partition(|&&name| !goal.catalog.versions(name).is_empty());
        let mut left_out =
            BTreeMap::from_iter(absent.into_iter().map(|name| (name, "it is not installed".to_owned())));
        if !fitting.is_empty() && resolves(&fitting).is_err() {
            resolves(&BTreeSet::new())?;
            for name in std::mem::take(&mut fitting) {
                fitting.insert(name);
                if let Err(faults) = resolves(&fitting) {
                    fitting.remove(&name);
                    left_out
                        .insert(name, faults.first().map(|fault| fault.message.clone()).unwrap_or_default());
                }
            }
        }
        goal.wants.enabled = fitting;
        Ok(left_out)
    }

    /// Stages the game's own features again, and puts the others in the order that they had.
    fn start_all_anew(&self, prepared: &mut Prepared, saved: &SavedWorld) -> Result<(), Diagnostic> {
        let first_pack = prepared.kept_units();
        let mode = Arc::get_mut(&mut prepared.mode).expect("nobody else has seen the mode");
        let places = saved_places(mode, saved, first_pack);
        let packs = mode.units.split_off(first_pack).into_iter().zip(std::mem::take(&mut prepared.incoming));
        let mut packs = Vec::from_iter(packs.zip(places));
        packs.sort_by_key(|(_, place)| *place);

        mode.units.truncate(1);
        for (name, feature) in &self.host.0.features {
            let Staged { declared, instance } = stage_game(name, &**feature, &self.config, self.host.root())?;
            mode.units.push(Arc::new(declared));
            prepared.incoming.push(instance);
        }
        for ((declared, instance), _) in packs {
            mode.units.push(declared);
            prepared.incoming.push(instance);
        }
        let places = feature_places(mode.units.iter().map(|unit| &unit.identity).zip(0..));
        mode.features.sort_by_key(|feature| places.get(&feature.name()).copied());
        if let Some(linked) = &mode.linked {
            mode.ranks = ranks(&mode.units, linked);
        }
        Ok(())
    }
}

fn feature_places<'a>(units: impl Iterator<Item = (&'a Identity, usize)>) -> FxHashMap<Name, usize> {
    units.filter_map(|(identity, place)| Some((identity.as_feature()?, place))).collect()
}

/// The place that each unit from `first` on had. If an update has changed the units, or what they require, that
/// is their place in a fresh load.
fn saved_places(mode: &Mode, saved: &SavedWorld, first: usize) -> Vec<usize> {
    let order: FxHashMap<Who, usize> = saved.order.iter().copied().zip(0..).collect();
    let places: Option<Vec<usize>> = Who::all(mode).skip(first).map(|who| order.get(&who).copied()).collect();
    let is_sound = |places: &Vec<usize>| {
        let units = || mode.units[first..].iter().map(|unit| &unit.identity).zip(places.iter().copied());
        let features = feature_places(units());
        let comes_by = |name: &Name, place: usize| features.get(name).is_none_or(|&own| own <= place);
        let requires = |name: Name| mode.feature(name).into_iter().flat_map(|it| &it.planned.requires);
        units().all(|(identity, place)| {
            let needed = identity.as_feature().into_iter().flat_map(requires).copied();
            needed.chain(identity.feature()).chain(identity.code()).all(|name| comes_by(&name, place))
        })
    };
    places.filter(is_sound).unwrap_or_else(|| (first..mode.units.len()).collect())
}

/// Drops the states and the sections of these names, and stops waiting for a missing pack among them.
fn forget_fresh(body: &mut Body, fresh: &BTreeSet<String>) -> Result<(), Diagnostic> {
    let things = &mut body.things;
    let packs = body.packs.keys().chain(body.missing.keys()).map(|name| name.as_str());
    let own =
        things.states.iter().map(|(who, _)| who.name()).chain(things.sections.keys().map(String::as_str));
    let known = Vec::from_iter(packs.chain(own));
    if let Some(name) = fresh.iter().find(|name| !known.contains(&name.as_str())) {
        let fault = playset_core::Fault::new(format!("the save has no feature or section `{name}`"));
        return Err(fault.help("`playset inspect-save FILE` lists them").suggest(name, known).into());
    }
    things.states.retain(|(who, _)| !fresh.contains(who.name()));
    things.sections.retain(|name, _| !fresh.contains(name));
    // With no version, a pack is not waited for, and does not get back what it had replicated.
    body.packs.retain(|name, _| !fresh.contains(name.as_str()));
    body.missing.retain(|name, _| !fresh.contains(name.as_str()));
    Ok(())
}
