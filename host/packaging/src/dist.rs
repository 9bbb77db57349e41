//! A whole game, as a folder that needs no toolchain.

mod copy;
mod modding;
mod replace;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use playset::{Host, Name, Progress};
use playset_catalog::{Catalog, Diagnostic, Diagnostics, Lock, MANIFEST, Pack, PackKind, Side};

use self::copy::{copy, copy_visible};
pub use self::replace::shipped_files;
use crate::archive::{SERVICE_CRATE, SIGNED, is_licence};
use crate::fault::{Outcome, cannot, step};
use crate::service_crate::ServiceCrate;
use crate::trust::TRUSTED_KEYS;

/// The file that marks a pack of which a dist has only the manifest.
pub(crate) const LEFT_OUT: &str = ".playset-left-out";

/// Writes a game as players get it: a program, the experiences and assets, and every pack of the host, built.
/// For modders it adds the source of each service crate, and the schemas that know the game's action kinds and components.
#[derive(Clone, Debug)]
#[must_use]
pub struct Dist {
    folder: PathBuf,
    side: Side,
    program: Option<PathBuf>,
}

/// What [`Dist::write`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shipped {
    /// The folder, as an absolute path.
    pub folder: PathBuf,
    /// How many packs it has.
    pub packs: usize,
    /// How many experiences it has.
    pub experiences: usize,
    /// The packs of the other side, of which it has only the manifest.
    pub left_out: Vec<Name>,
    /// The service crates whose source it has, by their paths in the folder.
    pub service_crates: Vec<PathBuf>,
    /// What checking the game found.
    pub warnings: Diagnostics,
}

impl Dist {
    /// One for a new or empty folder, or for one that holds an earlier dist.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), side: Side::Both, program: None }
    }

    /// Leaves out the code and assets of packs that run only on the other side. Their manifests stay, since
    /// both sides need their definitions. The default is [`Side::Both`], which a game that is played alone needs.
    pub fn side(self, side: Side) -> Self {
        Self { side, ..self }
    }

    /// The executable to ship. The default is the one that is running.
    pub fn program(self, file: impl Into<PathBuf>) -> Self {
        Self { program: Some(file.into()), ..self }
    }

    /// Builds the source packs with the host's compiler, checks the whole game, and writes the folder. What
    /// people added to an earlier dist there stays. A [locked](playset::HostBuilder::locked) host ships only the
    /// locked packs, with a lock file.
    ///
    /// # Errors
    /// The game has an error, the folder is somebody's own, a file cannot be copied, or `progress` was
    /// canceled. The folder is as it was.
    pub fn write(&self, host: &Host, progress: &Progress) -> Result<Shipped, Diagnostics> {
        let root = host.root().ok_or_else(|| {
            Diagnostic::error("this host has no game folder to ship")
                .help("give one with `HostBuilder::root`")
        })?;
        let dir = resolve(&self.folder).map_err(cannot("find", &self.folder))?;
        refuse_overlap(&dir, root, host.folders().packs())?;
        replace::may_replace(&dir)?;

        let catalog = host.rescan();
        let is_source = |pack: &Pack| matches!(pack.kind, PackKind::Source { .. });
        let sources = Vec::from_iter(catalog.packs().filter(|pack| is_source(pack)).cloned());
        step(progress, "building packs".to_owned(), 0, 1)?;
        let libraries = host.build_packs(&sources, progress)?;
        let found = host.check(None, progress);
        let mut warnings = found.clone().or(found)?;

        let parent = dir.parent().unwrap_or(&dir);
        fs::create_dir_all(parent).map_err(cannot("create", parent))?;
        let aside = tempfile::Builder::new()
            .prefix(".dist-")
            .tempdir_in(parent)
            .map_err(cannot("write to", parent))?;
        let new = aside.path().join("new");
        for folder in ["features", "experiences"].map(|name| new.join(name)) {
            fs::create_dir_all(&folder).map_err(cannot("create", &folder))?;
        }
        let program = self.program.clone().map_or_else(env::current_exe, Ok);
        let program = program.map_err(cannot("find", Path::new("this program")))?;
        copy(&program, &new.join(program.file_name().unwrap_or_default()), progress)?;
        for name in ["experiences", "assets"] {
            copy_visible(&root.join(name), &new.join(name), |_| true, progress)?;
        }
        copy_visible(
            root,
            &new,
            |name| ["playset.toml", TRUSTED_KEYS].contains(&name) || is_licence(name),
            progress,
        )?;

        let (packs, mut left_out) = (catalog.packs().count(), Vec::new());
        let own = ServiceCrate::all(&catalog).into_iter();
        let mut crates =
            Vec::from_iter(own.filter_map(|found| found.place_in_dist().map(|place| (found, place))));
        for (done, pack) in catalog.packs().enumerate() {
            step(progress, format!("copying {pack}"), done, packs)?;
            let is_wanted = self.side == Side::Both || [Side::Both, self.side].contains(&pack.side);
            if !is_wanted && pack.kind == PackKind::Linked {
                let warning =
                    Diagnostic::warning(format!("the code of {pack} is shipped, since it is linked in"));
                warnings.push(warning.help("build a program for this side that does not link it"));
            }
            let Some(from) = &pack.folder else { continue };
            let place = Path::new("features").join(folder_name(pack, from, root));
            let to = new.join(&place);
            if is_wanted {
                let built = sources.iter().position(|source| Arc::ptr_eq(source, pack));
                ship(pack, from, built.map(|place| libraries[place].as_path()), &to, progress)?;
                crates.extend(ServiceCrate::of(pack).map(|found| (found, place.join(SERVICE_CRATE))));
            } else {
                copy_visible(from, &to, |name| name == MANIFEST || is_licence(name), progress)?;
                fs::write(to.join(LEFT_OUT), "").map_err(cannot("write to", &to))?;
                left_out.push(pack.name);
            }
            name_library(pack, &to)?;
        }
        left_out.dedup();
        if let Some(unlocked) = catalog.left_out_by_lock() {
            warnings.extend(unlocked.map(|pack| {
                Diagnostic::warning(format!("{pack} is not shipped, since playset.lock does not list it"))
                    .help("`playset lock --all` lists every pack")
            }));
            // Written anew, so that it holds the libraries that have just been built too.
            Lock::of(Catalog::scan(&new).packs())?.save(&new)?;
        }
        let service_crates = modding::write(host, crates, &new, &mut warnings, progress)?;
        replace::replace(&dir, &new, aside, progress)?;
        Ok(Shipped {
            folder: dir,
            packs,
            experiences: catalog.experiences().count(),
            left_out,
            service_crates,
            warnings,
        })
    }
}

/// The absolute path, with the links in its existing part followed.
fn resolve(dir: &Path) -> io::Result<PathBuf> {
    let dir = path::absolute(dir)?;
    match (dunce::canonicalize(&dir), dir.parent(), dir.file_name()) {
        (Err(_), Some(parent), Some(name)) => Ok(resolve(parent)?.join(name)),
        (found, ..) => found,
    }
}

fn refuse_overlap(dir: &Path, root: &Path, pack_folders: Vec<PathBuf>) -> Outcome {
    let real = |folder: &Path| resolve(folder).unwrap_or_else(|_| folder.to_owned());
    let mut copied =
        ["experiences", "assets", "services"].map(|name| root.join(name)).into_iter().chain(pack_folders);
    if real(root).starts_with(dir)
        || copied.any(|own| dir.starts_with(real(&own)) || real(&own).starts_with(dir))
    {
        let error = Diagnostic::error(format!("{} overlaps the game's own files", dir.display()));
        return Err(error.help("give a new folder, such as `dist`").into());
    }
    Ok(())
}

/// A pack from another folder than the game's own is named as if it were installed, so that no two meet.
fn folder_name(pack: &Pack, folder: &Path, root: &Path) -> PathBuf {
    let own = folder.strip_prefix(root.join("features"));
    own.map_or_else(|_| format!("{}-{}", pack.name, pack.version).into(), Path::to_owned)
}

/// Copies a pack. One that was source becomes a built pack with this library.
fn ship(pack: &Pack, from: &Path, built: Option<&Path>, to: &Path, progress: &Progress) -> Outcome {
    if from.join("Cargo.toml").exists() {
        copy_visible(from, to, |name| name == MANIFEST || name == "assets" || is_licence(name), progress)?;
        pack.source_digest()?.map(|digest| digest.save(to)).transpose()?;
    } else {
        copy_visible(from, to, |_| true, progress)?;
        copy_visible(&from.join(SIGNED), &to.join(SIGNED), |_| true, progress)?;
    }
    let (Some(built), Some(library)) = (built, &pack.library) else { return Ok(()) };
    let file = match built.extension() {
        Some(end) if end == "wasm" => format!("{library}.wasm"),
        _ => format!("{DLL_PREFIX}{library}{DLL_SUFFIX}"),
    };
    copy(built, &to.join(file), progress)
}

/// A source pack may leave its library's name out of its manifest, but a built one may not.
fn name_library(pack: &Pack, shipped: &Path) -> Outcome {
    let is_unnamed =
        matches!(pack.kind, PackKind::Source { .. }) && pack.origin.child("library").value().is_none();
    let Some(library) = pack.library.as_ref().filter(|_| is_unnamed) else { return Ok(()) };
    let text = format!("library = \"{library}\"\n{}", pack.text());
    fs::write(shipped.join(MANIFEST), text).map_err(cannot("write to", shipped))
}
