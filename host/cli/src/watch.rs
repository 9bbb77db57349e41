//! `--watch`: turns saved files into changes of the running worlds.

mod saves;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use playset::{Change, Console, EventKind, FeatureState, Loading, Name, Report, World};
use playset_catalog::Pack;

use self::saves::Saves;
use crate::cargo::Cargo;
use crate::command::Outcome;
use crate::output::Output;

pub(crate) struct Watch {
    root: PathBuf,
    /// What a world that has no mode yet is meant to load.
    experience: String,
    cargo: Cargo,
    output: Output,
    saves: Saves,
    /// By the world's name.
    worlds: BTreeMap<String, Unsettled>,
    /// The files that each active source pack was built from.
    inputs: BTreeMap<Name, BTreeSet<PathBuf>>,
    inputs_are_stale: bool,
}

/// What the next save may mend in one world.
#[derive(Default)]
struct Unsettled {
    /// Changes that were requested, and have not been committed.
    changes: Vec<Change>,
    /// Features that were taken out after a panic.
    failed: BTreeSet<Name>,
}

impl Watch {
    pub fn start(root: PathBuf, experience: &str, cargo: Cargo, output: Output) -> Outcome<Self> {
        let mut saves = Saves::start(&root)?;
        let mut tries = [PathBuf::from(experience), root.join(experience)].into_iter();
        if let Some(file) = tries.find_map(|path| path.canonicalize().ok().filter(|path| path.is_file())) {
            saves.add_file(file);
        }
        let experience = experience.to_owned();
        let (worlds, inputs) = (BTreeMap::new(), BTreeMap::new());
        Ok(Self { root, experience, cargo, output, saves, worlds, inputs, inputs_are_stale: true })
    }

    /// Learns how the changes came out.
    pub fn observe(&mut self, reports: &[Report]) {
        for report in reports {
            let kind = report.event().map(|event| &event.kind);
            let Some(kind @ (EventKind::Committed(_) | EventKind::Feature { .. })) = kind else { continue };
            let world =
                self.worlds.entry(report.json["world"].as_str().unwrap_or_default().to_owned()).or_default();
            match kind {
                EventKind::Committed(change) if matches!(**change, Change::Switch { .. }) => {
                    *world = Unsettled::default()
                }
                EventKind::Committed(change) => world.changes.retain(|own| own != &**change),
                EventKind::Feature { name, state: FeatureState::Failed, .. } => {
                    _ = world.failed.insert(*name)
                }
                EventKind::Feature { name, state: FeatureState::Active, .. } => _ = world.failed.remove(name),
                _ => {}
            }
            self.inputs_are_stale = true;
        }
    }

    /// Requests what the saves so far call for. It never waits, except for a world that loads by blocking.
    pub fn poll(&mut self, console: &mut Console) {
        if std::mem::take(&mut self.inputs_are_stale) {
            for name in console.worlds().flat_map(World::features).map(|feature| feature.pack.name) {
                let inputs = self.cargo.inputs(name);
                inputs.iter().for_each(|file| self.saves.add_file(file.clone()));
                self.inputs.insert(name, inputs.into_iter().collect());
            }
        }
        self.output.diagnostics(self.saves.receive().as_slice());
        // Saves pile up during a build, and make one more.
        if console.is_loading() {
            return;
        }
        let Some(saved) = self.saves.take() else { return };
        if let Some(first) = saved.iter().find(|path| path.is_file()) {
            self.output.note(&format!("Saved {}", first.strip_prefix(&self.root).unwrap_or(first).display()));
        }
        let touched = self.touched(&saved, console);
        for world in console.worlds_mut().filter(|world| world.config().role.has_authority()) {
            let unsettled = self.worlds.entry(world.name().to_owned()).or_default();
            if world.experience().is_none() {
                world.switch(&self.experience);
            } else {
                unsettled.request(world, &touched);
            }
            if world.config().loading == Loading::Blocking {
                world.finish_loading();
            }
        }
    }

    fn touched(&self, saved: &BTreeSet<PathBuf>, console: &Console) -> Touched {
        let (mut touched, features) = (Touched::default(), self.root.join("features"));
        let active = Vec::from_iter(console.worlds().flat_map(World::features).map(|feature| &feature.pack));
        let mut folders = BTreeSet::new();
        for path in saved {
            // A crate's manifest is no input to cargo's mind, but the sources beside it are.
            let of_crate =
                path.parent().filter(|_| path.ends_with("Cargo.toml")).map(|folder| folder.join("src"));
            let uses = |inputs: &BTreeSet<PathBuf>| {
                inputs.contains(path)
                    || of_crate.as_ref().is_some_and(|src| inputs.iter().any(|file| file.starts_with(src)))
            };
            let users =
                Vec::from_iter(self.inputs.iter().filter(|(_, inputs)| uses(inputs)).map(|(name, _)| *name));
            match path.strip_prefix(&features).ok().and_then(|inside| inside.iter().next()) {
                Some(folder) => _ = folders.insert(features.join(folder)),
                None => touched.modes |= users.is_empty(),
            }
            touched.features.extend(users);
        }
        for folder in folders {
            let running =
                active.iter().find(|pack| pack.folder.as_ref() == Some(&folder)).map(|pack| pack.name);
            touched.modes |= running.is_none();
            touched.features.extend(running.or_else(|| Some(Pack::read(&folder).ok()?.name)));
        }
        touched
    }
}

/// What some saves are about.
#[derive(Default)]
struct Touched {
    features: BTreeSet<Name>,
    /// An experience, an action set, or a pack that a mode may be waiting for.
    modes: bool,
}

impl Unsettled {
    fn request(&mut self, world: &mut World, touched: &Touched) {
        let earlier = std::mem::take(&mut self.changes);
        let due = |change: &Change, name: &Name| touched.features.contains(name) || earlier.contains(change);
        let reloads =
            world.features().map(|feature| (Change::reload(feature.pack.name.as_str()), feature.pack.name));
        let revivals = self.failed.iter().map(|name| (Change::enable(name.as_str()), *name));
        self.changes.extend(
            reloads.chain(revivals).filter(|(change, name)| due(change, name)).map(|(change, _)| change),
        );
        self.changes.extend((touched.modes || earlier.contains(&Change::Refresh)).then_some(Change::Refresh));
        self.changes.iter().for_each(|change| world.request(change.clone()));
    }
}
