//! Hot reload: turns saved files into changes of a running world.

mod files;
mod saves;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use playset::{Change, Diagnostic, Diagnostics, Event, EventKind, FeatureState, Host, Name, World};
use playset_catalog::Pack;

use self::saves::{News, Saves};
use crate::cargo::Cargo;

/// Reloads a world's packs, assets and mode as their files are saved.
///
/// Files that are saved together make one change. If that is refused, the world goes on as it was, and the
/// change is tried again with the next save. A pack that has panicked comes back when it is saved.
/// See the [front page](crate) for a loop that uses it.
pub struct Watch {
    cargo: Cargo,
    saves: Arc<Saves>,
    news: Receiver<News>,
    /// The folders that hold packs.
    pack_folders: Vec<PathBuf>,
    /// What a world that has no mode yet is meant to load.
    experience: Option<String>,
    root: PathBuf,
    /// Saves that wait for a load to end.
    saved: BTreeSet<PathBuf>,
    /// What has been saved since the last reload that went through.
    touched: Touched,
    /// The last change that was asked for on account of that.
    requested: Option<Change>,
    /// Features that were taken out after a panic.
    failed: BTreeSet<Name>,
    /// Failed features that have been saved since.
    mended: BTreeSet<Name>,
    /// How many builds had ended when their inputs were last added to `saves`.
    builds: u64,
}

/// What one [`Watch::poll`] came across.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Seen {
    /// The saved files that it has just acted on.
    pub saved: BTreeSet<PathBuf>,
    /// Trouble with watching. A refused reload is among the world's events.
    pub warnings: Diagnostics,
}

/// What some saves are about.
#[derive(Default)]
struct Touched {
    features: BTreeSet<Name>,
    /// An experience, an action set, or a pack that the mode may be waiting for.
    mode: bool,
}

impl Watch {
    /// Starts to watch the host's folders, and the files from which `cargo` builds its source packs. Start it
    /// before the first load, so that a save during that build is not missed.
    ///
    /// # Errors
    /// The host has no game folder.
    pub fn start(host: &Host, cargo: &Cargo) -> Result<Self, Diagnostics> {
        let root = host.root().ok_or_else(|| {
            Diagnostic::error("this host has no game folder to watch")
                .help("give one with `HostBuilder::root`")
        })?;
        let pack_folders = Vec::from_iter(host.folders().packs().iter().map(|folder| real(folder)));
        // A build that fails tells nothing of its files, so the game's service crates are always watched.
        let others = ["experiences", "services"].map(|name| real(&root.join(name)));
        let trees = [&pack_folders[..], &others].concat();
        Ok(Self::on(Arc::new(Saves::start(trees)?), cargo.clone(), root.to_owned(), pack_folders))
    }

    /// One for another world of the same host. The two share the work of watching.
    #[must_use]
    pub fn for_another_world(&self) -> Self {
        Self::on(self.saves.clone(), self.cargo.clone(), self.root.clone(), self.pack_folders.clone())
    }

    fn on(saves: Arc<Saves>, cargo: Cargo, root: PathBuf, pack_folders: Vec<PathBuf>) -> Self {
        Self {
            cargo,
            news: saves.subscribe(),
            saves,
            pack_folders,
            experience: None,
            root,
            saved: BTreeSet::new(),
            touched: Touched::default(),
            requested: None,
            failed: BTreeSet::new(),
            mended: BTreeSet::new(),
            builds: 0,
        }
    }

    /// Names the world's first experience. If that is refused, it is tried again with each save. One that is
    /// given as a path is watched too.
    #[must_use]
    pub fn first_experience(mut self, name_or_path: &str) -> Self {
        let mut tries = [PathBuf::from(name_or_path), self.root.join(name_or_path)].into_iter();
        if let Some(file) =
            tries.find_map(|path| dunce::canonicalize(path).ok().filter(|path| path.is_file()))
        {
            self.saves.add_files(vec![file]);
        }
        self.experience = Some(name_or_path.to_owned());
        self
    }

    /// [Requests](World::request) what the saves so far call for. Call it every frame: it never waits.
    /// It leaves a client's world alone, since that follows its server.
    pub fn poll(&mut self, world: &mut World) -> Seen {
        let builds = self.cargo.builds();
        if std::mem::replace(&mut self.builds, builds) != builds {
            self.saves.add_files(self.cargo.inputs().into_values().flatten().collect());
        }
        let mut seen = Seen::default();
        for news in self.news.try_iter() {
            match news {
                News::Saved(paths) => self.saved.extend(paths),
                News::Trouble(warning) => seen.warnings.push(warning),
            }
        }
        // Saves pile up during a build, and make one more.
        if self.saved.is_empty() || world.is_loading() {
            return seen;
        }
        let saved = std::mem::take(&mut self.saved);
        if world.config().role.has_authority() {
            self.note(&saved, world);
            self.request(world);
            seen.saved = saved;
        }
        seen
    }

    /// Learns how changes came out. Give it every event of the world.
    pub fn observe(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Committed(change) if matches!(**change, Change::Switch { .. }) => {
                self.failed.clear();
                self.mended.clear();
            }
            EventKind::Committed(change) if self.requested.as_ref() == Some(change) => {
                (self.touched, self.requested) = (Touched::default(), None);
            }
            EventKind::Feature { name, state: FeatureState::Failed, .. } => _ = self.failed.insert(*name),
            EventKind::Feature { name, state: FeatureState::Active, .. } => {
                self.failed.remove(name);
                self.mended.remove(name);
            }
            _ => {}
        }
    }

    /// Works out what these saves are about.
    fn note(&mut self, saved: &BTreeSet<PathBuf>, world: &World) {
        let inputs = self.cargo.inputs();
        let (mut features, mut folders) = (BTreeSet::new(), BTreeSet::new());
        for path in saved {
            let users = Vec::from_iter(inputs.iter().filter(|(_, files)| is_built_from(files, path)));
            match path.ancestors().find(|folder| self.holds_packs(folder.parent())) {
                Some(folder) => _ = folders.insert(folder),
                None => self.touched.mode |= users.is_empty(),
            }
            features.extend(users.into_iter().map(|(name, _)| *name));
        }
        for folder in folders {
            let is_here = |own: &Path| {
                own.file_name() == folder.file_name() && own.parent().map(real).as_deref() == folder.parent()
            };
            let mut packs = world.features().map(|feature| &feature.pack);
            let running =
                packs.find(|pack| pack.folder.as_deref().is_some_and(is_here)).map(|pack| pack.name);
            self.touched.mode |= running.is_none();
            features.extend(running.or_else(|| Some(Pack::read(folder).ok()?.name)));
        }
        self.mended.extend(features.intersection(&self.failed));
        self.touched.features.extend(features);
    }

    fn holds_packs(&self, folder: Option<&Path>) -> bool {
        self.pack_folders.iter().any(|own| Some(own.as_path()) == folder)
    }

    fn request(&mut self, world: &mut World) {
        if let Some(experience) = self.experience.as_ref().filter(|_| world.experience().is_none()) {
            self.touched = Touched::default();
            return world.switch(experience);
        }
        self.touched.features.retain(|name| world.is_active(name.as_str()));
        let features = Vec::from_iter(self.touched.features.iter().map(ToString::to_string));
        // Naming the packs spares the others a run of cargo and a look at their files.
        self.requested = match (&features[..], self.touched.mode) {
            ([], false) => None,
            ([], true) => Some(Change::Refresh),
            (_, true) => Some(Change::ReloadChanged),
            ([feature], false) => Some(Change::reload(feature)),
            (_, false) => Some(Change::ReloadTogether { features, fresh: false }),
        };
        if let Some(change) = &self.requested {
            world.request(change.clone());
        }
        for feature in self.revivals(world) {
            world.enable(feature.as_str());
        }
    }

    /// The mended features, and then those that failed because they require one of them.
    fn revivals(&self, world: &World) -> Vec<Name> {
        let catalog = world.host().catalog();
        let mut revived = Vec::from_iter(self.mended.iter().copied());
        loop {
            let follows = |name: &&Name| {
                let mut required = catalog.versions(**name).iter().flat_map(|pack| pack.required());
                !revived.contains(name) && required.any(|needed| revived.contains(&needed.name))
            };
            match self.failed.iter().find(follows) {
                Some(name) => revived.push(*name),
                None => return revived,
            }
        }
    }
}

impl std::fmt::Debug for Watch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Watch").field("root", &self.root).finish_non_exhaustive()
    }
}

/// A crate's manifest is no input to cargo's mind, but the sources beside it are.
fn is_built_from(inputs: &BTreeSet<PathBuf>, saved: &Path) -> bool {
    let sources = saved.parent().filter(|_| saved.ends_with("Cargo.toml")).map(|folder| folder.join("src"));
    inputs.contains(saved) || sources.is_some_and(|src| inputs.iter().any(|file| file.starts_with(&src)))
}

/// A folder's path as cargo and the system spell it. The folder itself may be a link, or be made later.
fn real(folder: &Path) -> PathBuf {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    match (folder.parent().and_then(|parent| dunce::canonicalize(parent).ok()), folder.file_name()) {
        (Some(parent), Some(name)) => parent.join(name),
        _ => folder,
    }
}
