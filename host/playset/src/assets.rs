//! Where packs' files are, and how a game loads them before a change commits.

use std::any::Any;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use playset_catalog::{Planned, is_litter};
use playset_core::{Fault, Name};
use playset_services::Asset;
use walkdir::WalkDir;

/// The `assets/` folders of one mode's packs, and of the game. Clones are cheap, and can go to any thread.
#[derive(Clone, Debug, Default)]
pub struct PackFiles {
    root: Option<Arc<Path>>,
    features: Arc<[Planned]>,
}

impl PackFiles {
    pub(crate) fn new(root: Option<&Path>, features: impl IntoIterator<Item = Planned>) -> Self {
        Self { root: root.map(Arc::from), features: features.into_iter().collect() }
    }

    /// The file of an asset in the long form, if its pack is in the mode and has it.
    pub fn find(&self, asset: &Asset) -> Option<PathBuf> {
        self.file(asset.pack()?, asset.path()).ok()?
    }

    /// Checks a reference that stands in a pack's manifest, or with `None` in a file of the game.
    pub(crate) fn resolve(&self, owner: Option<Name>, written: Asset) -> Result<Asset, Fault> {
        let pack = written.pack().unwrap_or(owner.map_or(Asset::GAME, Name::as_str));
        if let Some(owner) = owner.filter(|&owner| owner != pack && pack != Asset::GAME) {
            let dependencies = &self.feature(owner.as_str())?.pack.dependencies;
            if dependencies.iter().all(|dependency| dependency.name != pack) {
                let fault = Fault::new(format!("`{owner}` uses a file of `{pack}`, which is no dependency"));
                return Err(fault.help(format!("add `{pack}` under [dependencies]")));
            }
        }
        // A linked pack may have no folder. The game then finds the file as it finds its own.
        let file = self.file(pack, written.path())?;
        Ok(file.map_or_else(|| written.path().into(), |_| Asset::new(pack, written.path())))
    }

    fn feature(&self, name: &str) -> Result<&Planned, Fault> {
        self.features.iter().find(|feature| feature.pack.name == name).ok_or_else(|| {
            Fault::new(format!("the pack `{name}` is not in this mode"))
                .suggest(name, self.features.iter().map(|feature| feature.pack.name))
        })
    }

    fn file(&self, pack: &str, path: &str) -> Result<Option<PathBuf>, Fault> {
        let feature = if pack == Asset::GAME { None } else { Some(self.feature(pack)?) };
        asset_file(feature, self.root.as_deref(), path)
    }
}

/// A file in the `assets/` of a feature, after patches, or else in that of the game's folder. `None` if there is
/// no folder to look in.
pub(crate) fn asset_file(
    feature: Option<&Planned>,
    root: Option<&Path>,
    path: &str,
) -> Result<Option<PathBuf>, Fault> {
    let assets = folder_for(feature, root, path)?;
    let file = feature.map_or_else(|| Some(assets.as_ref()?.join(path)), |feature| feature.asset(path));
    let Some(assets) = assets.filter(|_| !file.as_deref().is_some_and(Path::is_file)) else {
        return Ok(file);
    };
    let beside = Path::new(path).parent().unwrap_or(Path::new(""));
    let present = std::fs::read_dir(assets.join(beside)).into_iter().flatten().flatten();
    let present = present.map(|file| beside.join(file.file_name()).to_string_lossy().replace('\\', "/"));
    let fault = Fault::new(format!("there is no asset `{path}`"));
    Err(fault.help(format!("put it in {}", assets.display())).suggest(path, present))
}

/// The `assets/` that a path is to lie in.
fn folder_for(feature: Option<&Planned>, root: Option<&Path>, path: &str) -> Result<Option<PathBuf>, Fault> {
    if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        let fault = Fault::new(format!("the asset `{path}` lies outside assets/"));
        return Err(fault.help("give a path inside that folder"));
    }
    Ok(feature.map_or(root, |feature| feature.pack.folder.as_deref()).map(|folder| folder.join("assets")))
}

/// The assets in a folder and below it, as [`asset_file`] takes them, and the folders that were looked into.
pub(crate) fn asset_paths(
    feature: Option<&Planned>,
    root: Option<&Path>,
    folder: &str,
) -> Result<(Vec<String>, Vec<PathBuf>), Fault> {
    let Some(assets) = folder_for(feature, root, folder)? else { return Ok(Default::default()) };
    let top = assets.join(folder);
    let (mut files, mut folders) = (Vec::new(), vec![top.clone()]);
    let walk = WalkDir::new(&top).min_depth(1).follow_links(true).into_iter();
    for entry in
        walk.filter_entry(|it| !is_litter(&it.file_name().to_string_lossy())).filter(|_| top.is_dir())
    {
        let entry = entry.map_err(|error| {
            Fault::new(format!("the assets cannot be listed: {error}"))
                .help(format!("look at {}", top.display()))
        })?;
        if entry.file_type().is_dir() {
            folders.push(entry.into_path());
        } else if let Ok(path) = entry.path().strip_prefix(&assets) {
            files.push(Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/"));
        }
    }
    files.sort();
    Ok((files, folders))
}

/// Whatever keeps an asset in the game's memory.
pub(crate) type LoadedAsset = Box<dyn Any + Send + Sync>;
type Load = dyn Fn(&Asset, &PackFiles) -> Result<LoadedAsset, String> + Send + Sync;

/// Holds each change back until the game has loaded the [`Asset`]s in its actions and components. Give it to
/// [`World::set_asset_loader`](crate::World::set_asset_loader).
///
/// It runs on the thread that prepares the change, so it may wait for a disk, but never for a frame. What it
/// returns is dropped when the action goes, or the change is refused. An error refuses the change.
///
/// ```
/// use playset::{AssetLoader, Host, WorldConfig};
///
/// let mut world = Host::builder().build()?.world(WorldConfig::default());
/// world.set_asset_loader(AssetLoader::new(|asset, files| {
///     let file = files.find(asset).ok_or("it is gone")?;
///     std::fs::read(file).map_err(|error| error.to_string())
/// }));
/// # Ok::<(), playset::Diagnostics>(())
/// ```
pub struct AssetLoader(AssertUnwindSafe<Arc<Load>>);

impl AssetLoader {
    /// `load` gets an asset, and the files of the mode that the change leads to.
    pub fn new<T: Any + Send + Sync>(
        load: impl Fn(&Asset, &PackFiles) -> Result<T, String> + Send + Sync + 'static,
    ) -> Self {
        Self(AssertUnwindSafe(Arc::new(move |asset, files| Ok(Box::new(load(asset, files)?)))))
    }

    pub(crate) fn load(&self, asset: &Asset, files: &PackFiles) -> Result<LoadedAsset, String> {
        (self.0.0)(asset, files)
    }
}

impl Clone for AssetLoader {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(Arc::clone(&self.0)))
    }
}

impl fmt::Debug for AssetLoader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AssetLoader")
    }
}
