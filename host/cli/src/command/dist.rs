//! `playset dist`

use std::collections::BTreeSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use playset::Progress;
use playset_catalog::{Diagnostic, Diagnostics, MANIFEST, Pack, PackKind, read_text};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::app::App;
use crate::archive::is_licence;
use crate::interrupt;
use crate::outcome::Outcome;
use crate::output::count;

/// The file that marks a folder as this command's work.
const RECORD: &str = ".playset-dist";
const FORMAT: u32 = 1;

/// Make a game folder that needs no toolchain: this program, built packs and experiences
#[derive(clap::Args)]
pub(crate) struct Dist {
    /// A new or empty folder, or one that this command made before
    dir: PathBuf,
}

/// What a dist was made of. Whatever else is found there later is somebody's own.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    #[serde(default)]
    files: BTreeSet<String>,
}

impl Dist {
    pub fn run(self, app: &mut App) -> Outcome {
        app.prefer_release();
        let (root, host) = (app.root()?, app.host()?);
        let dir = resolve(&self.dir).map_err(cannot("find", &self.dir))?;
        if root.starts_with(&dir)
            || ["features", "experiences", "assets"].iter().any(|own| dir.starts_with(root.join(own)))
        {
            return Err(Diagnostic::error(format!("{} overlaps the game's own files", dir.display()))
                .help("give a new folder, such as `dist`")
                .into());
        }
        earlier_dist(&dir)?;

        let catalog = host.catalog();
        let is_source = |pack: &Pack| matches!(pack.kind, PackKind::Source { .. });
        let sources = Vec::from_iter(catalog.packs().filter(|pack| is_source(pack)).cloned());
        let libraries = app.cargo().build(&sources, &Default::default())?;
        let found = host.check(None, &Progress::default());
        app.output.diagnostics(&found.clone().or(found)?);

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
        let program = env::current_exe().map_err(cannot("find", Path::new("this program")))?;
        copy(&program, &new.join(program.file_name().unwrap_or_default()))?;
        for name in ["experiences", "assets"] {
            copy_visible(&root.join(name), &new.join(name), |_| true)?;
        }
        copy_visible(&root, &new, is_licence)?;
        for pack in catalog.packs() {
            let place = sources.iter().position(|source| source.folder == pack.folder);
            ship(pack, place.map(|place| libraries[place].as_path()), &new.join("features"))?;
        }
        let record =
            Record { format: FORMAT, files: files_in(&new)?.iter().map(|file| label(file)).collect() };
        fs::write(new.join(RECORD), json!(record).to_string()).map_err(cannot("write to", &new))?;

        // Asked again, since the build may have taken minutes.
        if let Some(earlier) = earlier_dist(&dir)? {
            keep_additions(&dir, &earlier, &new)?;
        }
        interrupt::check()?;
        put_in_place(&new, &dir, aside)?;

        let (packs, experiences) = (catalog.packs().count(), catalog.experiences().count());
        app.output.result(
            &json!({ "event": "dist", "path": dir.to_string_lossy(), "packs": packs, "experiences": experiences }),
            &format!("Wrote {} with {} and {}", dir.display(), count(packs, "pack"), count(experiences, "experience")),
        );
        Ok(())
    }
}

/// The absolute path, with the links in its existing part followed.
fn resolve(dir: &Path) -> io::Result<PathBuf> {
    let dir = path::absolute(dir)?;
    match (dir.canonicalize(), dir.parent(), dir.file_name()) {
        (Err(_), Some(parent), Some(name)) => Ok(resolve(parent)?.join(name)),
        (found, ..) => found,
    }
}

/// The record of the dist in this folder, or `None` if there is no folder or an empty one.
fn earlier_dist(dir: &Path) -> Outcome<Option<Record>> {
    if dir.symlink_metadata().is_err() || fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none())
    {
        return Ok(None);
    }
    let record = read_text(dir.join(RECORD)).ok().and_then(|text| serde_json::from_str::<Record>(&text).ok());
    let error = match record {
        Some(record) if record.format <= FORMAT => return Ok(Some(record)),
        Some(_) => Diagnostic::error(format!("{} was made by a newer playset", dir.display()))
            .help("upgrade playset, or give another folder"),
        None => Diagnostic::error(format!("{} exists, and `playset dist` did not make it", dir.display()))
            .help("give a new or empty folder"),
    };
    Err(error.into())
}

/// Copies a pack. One that was source becomes a built pack with this library.
fn ship(pack: &Pack, built: Option<&Path>, features: &Path) -> Outcome {
    let Some(folder) = &pack.folder else { return Ok(()) };
    let to = features.join(folder.file_name().unwrap_or_default());
    if folder.join("Cargo.toml").exists() {
        copy_visible(folder, &to, |name| name == MANIFEST || name == "assets" || is_licence(name))?;
        pack.source_digest()?.map(|digest| digest.save(&to)).transpose()?;
    } else {
        copy_visible(folder, &to, |_| true)?;
    }
    let (Some(built), Some(library)) = (built, &pack.library) else { return Ok(()) };
    if pack.origin.child("library").value().is_none() {
        let text = format!("library = \"{library}\"\n{}", pack.text());
        fs::write(to.join(MANIFEST), text).map_err(cannot("write to", &to))?;
    }
    copy(built, &to.join(format!("{DLL_PREFIX}{library}{DLL_SUFFIX}")))
}

/// Copies the entries of a folder that `wanted` takes, and all that is in them, except hidden files.
fn copy_visible(from: &Path, to: &Path, wanted: fn(&str) -> bool) -> Outcome {
    if !from.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(from).map_err(cannot("list", from))? {
        let name = entry.map_err(cannot("list", from))?.file_name();
        let (text, path) = (name.to_string_lossy(), from.join(&name));
        if text.starts_with('.') || !wanted(&text) {
            continue;
        }
        // A link that leads in a circle ends here, with the system's error for too many links.
        if fs::metadata(&path).map_err(cannot("read", &path))?.is_dir() {
            copy_visible(&path, &to.join(&name), |_| true)?;
        } else {
            copy(&path, &to.join(&name))?;
        }
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> Outcome {
    interrupt::check()?;
    if !from.is_file() {
        return Err(Diagnostic::error(format!("{} is not a regular file", from.display()))
            .help("move it away")
            .into());
    }
    let copied = fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| fs::copy(from, to));
    copied.map(drop).map_err(cannot("copy", from))
}

/// Every file and link under a folder, relative to it.
fn files_in(root: &Path) -> Outcome<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        let full = root.join(&folder);
        for entry in fs::read_dir(&full).map_err(cannot("list", &full))? {
            let entry = entry.map_err(cannot("list", &full))?;
            let list =
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) { &mut folders } else { &mut files };
            list.push(folder.join(entry.file_name()));
        }
    }
    Ok(files)
}

fn label(file: &Path) -> String {
    file.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}

/// Carries over what people added to the earlier dist: bindings, overrides, installed packs, recordings.
fn keep_additions(dir: &Path, earlier: &Record, new: &Path) -> Outcome {
    for file in files_in(dir)? {
        let (from, to) = (dir.join(&file), new.join(&file));
        if file == Path::new(RECORD) || earlier.files.contains(&label(&file)) {
            continue;
        }
        if to.exists() {
            return Err(Diagnostic::error(format!(
                "{} was added by hand, and would be overwritten",
                from.display()
            ))
            .help("move it away, or give another folder")
            .into());
        }
        let linked = fs::create_dir_all(to.parent().unwrap_or(new)).and_then(|()| fs::hard_link(&from, &to));
        linked.or_else(|_| copy(&from, &to))?;
    }
    Ok(())
}

fn put_in_place(new: &Path, dir: &Path, aside: tempfile::TempDir) -> Outcome {
    let old = aside.path().join("old");
    if dir.exists() {
        fs::rename(dir, &old).map_err(cannot("replace", dir))?;
    }
    fs::rename(new, dir).map_err(|error| {
        let mut faults = cannot("write", dir)(error);
        if old.exists() && fs::rename(&old, dir).is_err() {
            faults.push(Diagnostic::warning(format!(
                "the earlier folder is now {}",
                aside.keep().join("old").display()
            )));
        }
        faults
    })
}

fn cannot(verb: &'static str, path: &Path) -> impl Fn(io::Error) -> Diagnostics {
    move |error| Diagnostic::error(format!("cannot {verb} {}: {error}", path.display())).into()
}
