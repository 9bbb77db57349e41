//! What a game folder holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use playset_core::{Fault, Name, nearest};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::disk::{label_of, read_labelled};
use crate::experience::Sets;
use crate::folders::Folders;
use crate::lock::{LOCK_FILE, Lock};
use crate::{ActionSet, Diagnostic, Diagnostics, Experience, MANIFEST, Pack, Severity, is_litter, misplaced};

/// How many packs are read from one folder of packs.
pub const MAX_PACKS: usize = 10_000;

/// The file in a folder of packs that names, one a line, the folders of an installation that is not complete.
pub const PENDING_FILE: &str = ".playset-pending";

/// A file's label, and its text if it could be read.
type Text = (String, Result<Arc<str>, Diagnostic>);

/// The packs, experiences and action sets of a game folder at one moment. It is cheap to clone.
///
/// ```
/// use playset_catalog::{Catalog, Pack};
///
/// let dash = Pack::parse("dash", "name = 'dash'\nversion = '1.0.0'").unwrap();
/// let catalog = Catalog::empty().with_pack(dash).with_experience("explore", "features = ['dash']");
/// assert_eq!(catalog.rescan().versions("dash".into()).len(), 1);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Catalog(Arc<Contents>);

#[derive(Clone, Debug, Default)]
struct Contents {
    folders: Folders,
    lock: Option<Arc<Lock>>,
    /// In the order of the folders of packs, and in each by folder.
    on_disk: Vec<Arc<Pack>>,
    in_memory: Vec<Arc<Pack>>,
    /// Newest first.
    packs: BTreeMap<Name, Vec<Arc<Pack>>>,
    skipped: Vec<Skipped>,
    warnings: Vec<Diagnostic>,
    experience_texts: Texts,
    set_texts: Texts,
    experiences: BTreeMap<Name, Result<Arc<Experience>, Diagnostics>>,
    sets: Sets,
}

#[derive(Clone, Debug, Default)]
struct Texts {
    on_disk: BTreeMap<Name, Text>,
    in_memory: BTreeMap<Name, Text>,
}

impl Texts {
    fn all(&self) -> impl Iterator<Item = (Name, &str, Result<&str, Diagnostics>)> {
        let on_disk = self.on_disk.iter().filter(|(name, _)| !self.in_memory.contains_key(name));
        on_disk.chain(&self.in_memory).map(|(name, (label, text))| {
            (*name, label.as_str(), text.as_deref().map_err(|error| error.clone().into()))
        })
    }
}

/// A folder that could not be read.
#[derive(Clone, Debug)]
pub(crate) struct Skipped {
    pub folder: PathBuf,
    pub faults: Diagnostics,
}

impl Catalog {
    /// A catalog with no folder and nothing in it.
    #[doc(hidden)]
    pub fn empty() -> Self {
        Self::default()
    }

    /// Reads a game folder. What cannot be read is left out, and is in [`Catalog::warnings`].
    #[doc(hidden)]
    pub fn scan(root: impl AsRef<Path>) -> Self {
        Self::scan_folders(Folders::default().with_root(root.as_ref()))
    }

    /// The same, with the packs of other folders too.
    #[doc(hidden)]
    pub fn scan_folders(folders: Folders) -> Self {
        Self(Arc::new(Contents { folders, ..Contents::default() })).rescan()
    }

    /// Reads the folder again. A file whose text is the same is not parsed again, and keeps its `Arc`.
    #[must_use]
    #[doc(hidden)]
    pub fn rescan(&self) -> Self {
        if self.0.folders == Folders::default() {
            return self.clone();
        }
        let mut next = Contents { skipped: Vec::new(), ..Contents::clone(&self.0) };
        next.scan_packs();
        if let Some(root) = self.root() {
            next.experience_texts.on_disk = next.scan_texts(root, "experiences");
            next.set_texts.on_disk = next.scan_texts(root, "experiences/sets");
        }
        let faults = next.skipped.iter().flat_map(|skipped| &skipped.faults);
        next.warnings = faults.map(|fault| fault.clone().with_severity(Severity::Warning)).collect();
        next.index_packs();
        next.parse_experiences();
        Self(Arc::new(next))
    }

    /// Adds a pack that outlasts a rescan. It replaces a pack of the same name and version, and takes
    /// that one's folder, for its assets, if it has none.
    #[must_use]
    #[doc(hidden)]
    pub fn with_pack(mut self, pack: Arc<Pack>) -> Self {
        let contents = Arc::make_mut(&mut self.0);
        contents.in_memory.retain(|old| (old.name, &old.version) != (pack.name, &pack.version));
        contents.in_memory.push(pack.clone());
        let versions = contents.packs.entry(pack.name).or_default();
        let twin = versions.iter().find(|old| old.version == pack.version).cloned();
        replace(versions, pack, twin.as_ref());
        self
    }

    /// Adds an experience that outlasts a rescan, and replaces a file of that name.
    #[must_use]
    #[doc(hidden)]
    pub fn with_experience(mut self, name: &str, text: &str) -> Self {
        let contents = Arc::make_mut(&mut self.0);
        let file = (format!("experiences/{name}.toml"), Ok(text.into()));
        contents.experience_texts.in_memory.insert(name.into(), file);
        contents.parse_experiences();
        self
    }

    /// Adds an action set that outlasts a rescan, and replaces a file of that name.
    #[must_use]
    #[doc(hidden)]
    pub fn with_action_set(mut self, name: &str, text: &str) -> Self {
        let contents = Arc::make_mut(&mut self.0);
        let file = (format!("experiences/sets/{name}.toml"), Ok(text.into()));
        contents.set_texts.in_memory.insert(name.into(), file);
        contents.parse_experiences();
        self
    }

    /// Holds it to the game's lock file. A pack on the disk that is not listed there is left out from now on.
    ///
    /// # Errors
    /// The file cannot be read, or one of its packs is missing or differs.
    #[doc(hidden)]
    pub fn locked(mut self) -> Result<Self, Diagnostics> {
        let no_root = || Diagnostic::error(format!("there is no game folder to read {LOCK_FILE} from"));
        let lock = Arc::new(Lock::load(self.root().ok_or_else(no_root)?)?);
        let contents = Arc::make_mut(&mut self.0);
        contents.lock = Some(lock.clone());
        contents.index_packs();
        lock.verify_all(&self).or(self)
    }

    /// If it is held to a lock file, the packs that this leaves out.
    #[doc(hidden)]
    pub fn left_out_by_lock(&self) -> Option<impl Iterator<Item = &Arc<Pack>>> {
        let lock = self.0.lock.as_ref()?;
        Some(self.0.on_disk.iter().filter(|pack| !lock.has(pack)))
    }

    /// Compares packs that are about to be loaded with the lock file, if it is held to one.
    ///
    /// # Errors
    /// One for each that differs.
    #[doc(hidden)]
    pub fn verify_locked<'a>(&self, packs: impl Iterator<Item = &'a Arc<Pack>>) -> Result<(), Diagnostics> {
        let Some(lock) = &self.0.lock else { return Ok(()) };
        packs.filter_map(|pack| lock.verify(pack).err()).collect::<Diagnostics>().or(())
    }

    /// The game folder.
    pub fn root(&self) -> Option<&Path> {
        self.0.folders.root()
    }

    /// The folders that it was read from.
    pub fn folders(&self) -> &Folders {
        &self.0.folders
    }

    /// Every pack: by name, then newest first.
    pub fn packs(&self) -> impl Iterator<Item = &Arc<Pack>> {
        self.0.packs.values().flatten()
    }

    /// The name of every feature, sorted.
    pub fn feature_names(&self) -> impl Iterator<Item = Name> {
        self.0.packs.keys().copied()
    }

    /// The packs of one name, newest first.
    pub fn versions(&self, name: Name) -> &[Arc<Pack>] {
        self.0.packs.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The name of every experience, sorted, including those that cannot be read.
    pub fn experience_names(&self) -> impl Iterator<Item = Name> {
        self.0.experiences.keys().copied()
    }

    /// Every experience that can be read, by name.
    pub fn experiences(&self) -> impl Iterator<Item = &Arc<Experience>> {
        self.0.experiences.values().flatten()
    }

    /// Every action set that can be read, by name.
    pub fn action_sets(&self) -> impl Iterator<Item = &Arc<ActionSet>> {
        self.0.sets.values().flatten()
    }

    /// Why packs were skipped.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// An experience with its action sets, by name or by path. A relative path is tried from the
    /// current folder, and then from the game folder.
    ///
    /// # Errors
    /// There is none, or it or one of its sets is at fault.
    pub fn experience(&self, name_or_path: impl AsRef<Path>) -> Result<Arc<Experience>, Diagnostics> {
        let path = name_or_path.as_ref();
        let text = path.to_string_lossy();
        let by_name = |name: &str| Name::find(name).and_then(|name| self.0.experiences.get(&name)).cloned();
        if let Some(found) = by_name(&text) {
            return found;
        }
        let is_path = path.components().count() > 1 || path.extension().is_some();
        let mut tries = [path.to_owned()].into_iter().chain(self.root().map(|root| root.join(path)));
        if let Some(path) = tries.find(|path| is_path && path.exists()) {
            let inside = self.root().and_then(|root| {
                Some(label_of(
                    dunce::canonicalize(&path).ok()?.strip_prefix(dunce::canonicalize(root).ok()?).ok()?,
                ))
            });
            let label = inside.unwrap_or_else(|| label_of(&path));
            let name = Name::new(&path.file_stem().unwrap_or_default().to_string_lossy());
            return Experience::parse(name, &label, &read_labelled(&path, &label)?, &self.0.sets);
        }
        text.strip_suffix(".toml").and_then(by_name).unwrap_or_else(|| {
            let folder = self.root().unwrap_or(Path::new("")).join("experiences");
            let fault = Fault::new(format!("there is no experience `{text}`"))
                .help(format!("{} holds none: add one, or give another game folder", label_of(&folder)));
            Err(Diagnostic::from(fault.suggest(&text, self.experience_names())).into())
        })
    }

    /// The error for a feature that is not installed: it has the nearest name, and repeats why packs
    /// were skipped.
    #[doc(hidden)]
    pub fn missing_feature(&self, name: Name) -> Diagnostic {
        if self.left_out_by_lock().into_iter().flatten().any(|pack| pack.name == name) {
            return Diagnostic::error(format!("the feature `{name}` is not in {LOCK_FILE}"))
                .help("run `playset lock`, with --all if no mode lists it");
        }
        let mut help = match nearest(name.as_str(), self.feature_names()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "put its folder in features/, or take it off the list".to_owned(),
        };
        if !self.warnings().is_empty() {
            help += "\nIt may be one of the packs that were skipped:";
        }
        // Those that mention the name come first, since the list is cut short.
        let mut lines = Vec::from_iter(self.warnings().iter().map(|warning| match warning.places.first() {
            Some(place) => format!("\n{}:{}: {}", place.file, place.line, warning.message),
            None => format!("\n{}", warning.message),
        }));
        lines.sort_by_key(|line| !line.contains(name.as_str()));
        help.extend(lines.iter().take(10).map(String::as_str));
        if lines.len() > 10 {
            help += &format!("\nand {} more", lines.len() - 10);
        }
        Diagnostic::error(format!("the feature `{name}` is not installed")).help(help)
    }

    pub(crate) fn skipped(&self) -> &[Skipped] {
        &self.0.skipped
    }

    /// The faults of the experiences and action sets that cannot be read.
    pub(crate) fn unreadable_modes(&self) -> impl Iterator<Item = &Diagnostic> {
        let experiences = self.0.experiences.values().filter_map(|read| read.as_ref().err());
        experiences.chain(self.0.sets.values().filter_map(|read| read.as_ref().err())).flatten()
    }

    /// The error for a pack whose name and version another folder has too.
    pub(crate) fn twins(&self, pack: &Pack) -> Option<Diagnostic> {
        let twins =
            Vec::from_iter(self.versions(pack.name).iter().filter(|other| other.version == pack.version));
        (twins.len() > 1).then(|| {
            let error = Diagnostic::error(format!("{pack} is in {} folders", twins.len()))
                .help("keep one of them, or give each its own version");
            twins.iter().fold(error, |error, twin| error.at(&twin.origin.child("version"), ""))
        })
    }
}

/// Puts an in-memory pack among the versions of its name, in the place of its twin.
fn replace(versions: &mut Vec<Arc<Pack>>, mut pack: Arc<Pack>, twin: Option<&Arc<Pack>>) {
    if let Some(twin) = twin.filter(|twin| pack.folder.is_none() && twin.folder.is_some()) {
        Arc::make_mut(&mut pack).folder.clone_from(&twin.folder);
    }
    versions.retain(|old| old.version != pack.version);
    versions.insert(versions.partition_point(|old| old.version > pack.version), pack);
}

impl Contents {
    /// The entries of a folder that are not hidden or litter, sorted.
    fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.unwrap_or_else(|error| {
            if error.kind() != io::ErrorKind::NotFound {
                let fault =
                    Diagnostic::error(format!("cannot list {}/: {error}", self.folders.label(folder)))
                        .help("it must be a folder that this user may read");
                self.skipped.push(Skipped { folder: folder.to_owned(), faults: fault.into() });
            }
            Vec::new()
        });
        let mut names = Vec::from_iter(entries.iter().map(fs::DirEntry::file_name));
        names.retain(|name| !is_litter(&name.to_string_lossy()));
        names.sort();
        names.iter().map(|name| folder.join(name)).collect()
    }

    fn scan_packs(&mut self) {
        let before = std::mem::take(&mut self.on_disk);
        let before: FxHashMap<_, _> = before.iter().map(|pack| (pack.folder.as_deref(), pack)).collect();
        for parent in self.folders.packs() {
            let earlier =
                FxHashSet::from_iter(self.on_disk.iter().map(|pack| (pack.name, pack.version.clone())));
            let found = self.packs_in(&parent, &before).into_iter();
            self.on_disk.extend(found.filter(|pack| !earlier.contains(&(pack.name, pack.version.clone()))));
        }
    }

    fn packs_in(&mut self, parent: &Path, before: &FxHashMap<Option<&Path>, &Arc<Pack>>) -> Vec<Arc<Pack>> {
        let (label, mut packs) = (self.folders.label(parent), Vec::new());
        // Read on both sides of the listing, since an installation may begin or end in between.
        let read_pending = || fs::read_to_string(parent.join(PENDING_FILE)).unwrap_or_default();
        let (earlier, entries, later) = (read_pending(), self.list(parent), read_pending());
        let (mut folders, files): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.is_dir());
        folders.retain(|folder| {
            !earlier.lines().chain(later.lines()).any(|name| folder.file_name() == Some(name.as_ref()))
        });
        for file in files {
            let warning = misplaced::file(&file, &label);
            self.skipped.extend(warning.map(|warning| Skipped { folder: file, faults: warning.into() }));
        }
        for (count, folder) in folders.into_iter().enumerate() {
            let shown = format!("{label}/{}", folder.file_name().unwrap_or_default().to_string_lossy());
            if count == MAX_PACKS {
                let message =
                    format!("there are over {MAX_PACKS} packs: {shown} and those after it are skipped");
                let faults =
                    Diagnostic::error(message).help(format!("move old versions out of {label}/")).into();
                self.skipped.push(Skipped { folder, faults });
                break;
            }
            match read_pack(&folder, &shown, before.get(&Some(folder.as_path())).copied()) {
                Ok(pack) => packs.extend(pack),
                Err(faults) => self.skipped.push(Skipped { folder, faults }),
            }
        }
        packs
    }

    fn scan_texts(&mut self, root: &Path, folder: &str) -> BTreeMap<Name, Text> {
        let paths = self.list(&root.join(folder)).into_iter();
        let files = paths.filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")));
        BTreeMap::from_iter(files.map(|path| {
            let label = format!("{folder}/{}", path.file_name().unwrap_or_default().to_string_lossy());
            let text = read_labelled(&path, &label).map(Arc::from);
            (Name::new(&path.file_stem().unwrap_or_default().to_string_lossy()), (label, text))
        }))
    }

    fn index_packs(&mut self) {
        let before = std::mem::take(&mut self.packs);
        for pack in self.on_disk.iter().filter(|pack| self.lock.as_ref().is_none_or(|lock| lock.has(pack))) {
            self.packs.entry(pack.name).or_default().push(pack.clone());
        }
        self.packs.values_mut().for_each(|versions| versions.sort_by(|a, b| b.version.cmp(&a.version)));
        for pack in &self.in_memory {
            let same = |other: &&Arc<Pack>| other.version == pack.version;
            let versions = self.packs.entry(pack.name).or_default();
            let twin = versions.iter().find(same).cloned();
            let folder = pack.folder.as_ref().or(twin.as_ref().and_then(|twin| twin.folder.as_ref()));
            let kept = before.get(&pack.name).and_then(|versions| versions.iter().find(same));
            let pack = kept.filter(|kept| kept.folder.as_ref() == folder).unwrap_or(pack);
            replace(versions, pack.clone(), twin.as_ref());
        }
    }

    fn parse_experiences(&mut self) {
        let sets = Sets::from_iter(self.set_texts.all().map(|(name, label, text)| {
            let set = text.and_then(|text| match self.sets.get(&name) {
                Some(Ok(old)) if old.text() == text => Ok(old.clone()),
                _ => ActionSet::parse(name, label, text),
            });
            (name, set)
        }));
        let kept =
            |old: &Arc<ActionSet>| matches!(sets.get(&old.name), Some(Ok(new)) if Arc::ptr_eq(old, new));
        self.experiences = BTreeMap::from_iter(self.experience_texts.all().map(|(name, label, text)| {
            let experience = text.and_then(|text| match self.experiences.get(&name) {
                Some(Ok(old)) if old.text() == text && old.sets.iter().all(kept) => Ok(old.clone()),
                _ => Experience::parse(name, label, text, &sets),
            });
            (name, experience)
        }));
        self.sets = sets;
    }
}

/// `None` for a folder that is not meant as a pack.
fn read_pack(
    folder: &Path,
    shown: &str,
    before: Option<&Arc<Pack>>,
) -> Result<Option<Arc<Pack>>, Diagnostics> {
    let (path, label) = (folder.join(MANIFEST), format!("{shown}/{MANIFEST}"));
    let text = match read_labelled(&path, &label) {
        Err(_) if matches!(path.try_exists(), Ok(false)) && !path.is_symlink() => {
            return misplaced::manifest(folder, shown).map_or(Ok(None), |error| Err(error.into()));
        }
        text => text?,
    };
    if let Some(old) = before.filter(|old| old.text() == text && old.kind == old.kind_in(folder)) {
        return Ok(Some(old.clone()));
    }
    let pack = Pack::from_text(&label, &text)?.placed(folder);
    misplaced::library(&pack, folder, shown)
        .map_or_else(|| Ok(Some(Arc::new(pack))), |error| Err(error.into()))
}
