//! `playset new`

use std::fs;
use std::path::{Path, PathBuf};

use playset_catalog::{Catalog, Diagnostic, PackKind, write_atomically};
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;
use crate::scaffold::{self, FeatureName, Link, SDK, workspace};
use crate::schema;
use playset_packaging::Files;
use playset_packaging::{Staging, cannot};

/// Keys for a new pack, in the order in which they are tried.
const KEYS: [&str; 12] = ["G", "H", "J", "K", "L", "B", "N", "M", "U", "I", "O", "P"];

/// Make a game folder, or a pack in this one
#[derive(clap::Subcommand)]
pub(crate) enum New {
    /// Make a game folder that runs at once
    Game {
        /// A new or empty folder
        dir: PathBuf,
        /// Write the whole sample game, and not one small pack
        #[arg(long)]
        sample: bool,
    },
    /// Add a pack that works, with a test
    Feature {
        /// Its name, in small letters
        name: String,
        /// Make a pack with no code
        #[arg(long)]
        data: bool,
    },
    /// Write this program's SDK into a game that lacks it, for its source packs to build on
    Sdk,
}

impl New {
    pub fn run(self, app: &mut App) -> Outcome {
        match self {
            Self::Game { dir, sample } => game(app, &dir, sample),
            Self::Feature { name, data } => feature(app, &FeatureName::parse(&name, !data)?, data),
            Self::Sdk => sdk(app),
        }
    }
}

fn game(app: &App, dir: &Path, sample: bool) -> Outcome {
    let existed = dir.symlink_metadata().is_ok();
    let in_the_way = |entry: fs::DirEntry| entry.file_name() != ".git" && !Staging::owns(&entry);
    if existed && fs::read_dir(dir).map_or(true, |entries| entries.flatten().any(in_the_way)) {
        let error = Diagnostic::error(format!("{} exists, and is not an empty folder", dir.display()));
        return Err(error.help("give a new folder; `playset new feature NAME` adds to a game").into());
    }
    let (files, experience) = scaffold::game(sample)?;
    let written = Staging::new(dir).and_then(|staging| staging.spread(dir, &files));
    if written.is_err() && !existed {
        // It is empty by now, or else it stays.
        let _ = fs::remove_dir(dir);
    }
    written?;
    app.output.result(
        &json!({ "event": "new", "kind": "game", "path": dir.to_string_lossy(), "experience": experience }),
        &format!(
            "Made a game in {}. In that folder:\n  playset run {experience}\n  cargo test",
            dir.display()
        ),
    );
    Ok(())
}

fn feature(app: &App, name: &FeatureName, data: bool) -> Outcome {
    let root = app.root()?;
    let member = format!("features/{}", name.as_str());
    let folder = root.join(&member);
    let staging = Staging::new(&root.join("features"))?;
    let catalog = Catalog::scan(&root);
    let twin = catalog.packs().find(|pack| name.collides_with(pack.name.as_str()));
    if let Some(taken) =
        twin.and_then(|pack| pack.folder.as_ref()).or(folder.symlink_metadata().ok().and(Some(&folder)))
    {
        return Err(taken_by(name, taken));
    }

    let (link, changes) = if data { (None, Files::new()) } else { home(&root, &catalog, name, &member)? };
    let key = free_key(&catalog);
    let files = scaffold::feature(name, key, link)?;
    let needs_copy = link == Some(Link::Alone) || link == Some(Link::Patched) && mentions_copy(&changes);
    if needs_copy && !root.join(SDK).exists() {
        write_sdk(&root)?;
    }
    if !root.join(schema::FOLDER).exists() {
        Staging::new(&root.join(".playset"))?.create(&root.join(schema::FOLDER), &schema::files())?;
    }
    // The folder comes first, since a member that is listed and missing would break every build.
    staging.create(&folder, &files)?;
    if let Err(error) = changes.iter().try_for_each(|(path, bytes)| write_atomically(root.join(path), bytes))
    {
        staging.remove(&folder)?;
        return Err(error.into());
    }

    let name = name.as_str();
    let test = if data {
        format!("playset run --script {member}/test.txt")
    } else {
        format!("cargo test --manifest-path {member}/Cargo.toml")
    };
    app.output.result(
        &json!({ "event": "new", "kind": "feature", "name": name, "path": folder.to_string_lossy(), "key": key }),
        &format!(
            "Made {member}. Add `{name}` to an experience's features, or type `enable {name}` in a running game, \
             and press {key}. To test it:\n  {test}"
        ),
    );
    Ok(())
}

fn sdk(app: &App) -> Outcome {
    let folder = write_sdk(&app.root()?)?;
    app.output.result(
        &json!({ "event": "new", "kind": "sdk", "path": folder.to_string_lossy() }),
        &format!("Wrote the SDK of Playset {} in {SDK}", env!("CARGO_PKG_VERSION")),
    );
    Ok(())
}

fn write_sdk(root: &Path) -> Outcome<PathBuf> {
    let folder = root.join(SDK);
    Staging::new(&root.join(".playset"))?.create(&folder, &scaffold::sdk()?).map(|()| folder)
}

/// Finds a new crate its workspace. Gives the files to write in the game folder for that.
fn home(root: &Path, catalog: &Catalog, name: &FeatureName, member: &str) -> Outcome<(Option<Link>, Files)> {
    let manifest = root.join("Cargo.toml");
    if manifest.symlink_metadata().is_err() {
        // A workspace at the root would claim the crates that are there already, and break them.
        let has_crates = catalog.packs().any(|pack| matches!(pack.kind, PackKind::Source { .. }));
        if has_crates || root.join("Cargo.lock").exists() {
            return Ok((Some(Link::Alone), Files::new()));
        }
        return Ok((Some(Link::Patched), scaffold::workspace(&[member], SDK)?));
    }
    let text = fs::read_to_string(&manifest).map_err(cannot("read", &manifest))?;
    if let Err(error) = text.parse::<toml::Table>() {
        let error = Diagnostic::error(format!("{} is damaged: {error}", manifest.display()));
        return Err(error.help("repair it first").into());
    }
    let Some(joined) = workspace::join(&text, member) else { return Ok((Some(Link::Alone), Files::new())) };
    for other in joined.others.iter().map(|other| root.join(other)) {
        let theirs = fs::read_to_string(other.join("Cargo.toml"))
            .ok()
            .and_then(|text| text.parse::<toml::Table>().ok());
        let package = theirs.as_ref().and_then(|theirs| theirs.get("package")?.get("name")?.as_str());
        if package.is_some_and(|package| name.collides_with(package)) {
            return Err(taken_by(name, &other));
        }
    }
    Ok((Some(joined.link), Files::from([("Cargo.toml".to_owned(), joined.text.into())])))
}

fn mentions_copy(changes: &Files) -> bool {
    changes.get("Cargo.toml").is_some_and(|text| String::from_utf8_lossy(text).contains(SDK))
}

fn taken_by(name: &FeatureName, folder: &Path) -> playset::Diagnostics {
    let error = Diagnostic::error(format!("the name `{}` is taken by {}", name.as_str(), folder.display()));
    error.help("choose another name").into()
}

/// A key that no file seems to map yet, if there is one.
fn free_key(catalog: &Catalog) -> &'static str {
    let modes =
        catalog.experiences().map(|mode| mode.text()).chain(catalog.action_sets().map(|set| set.text()));
    let texts = Vec::from_iter(catalog.packs().map(|pack| pack.text()).chain(modes));
    let is_free = |key: &&str| !texts.iter().any(|text| text.contains(&format!("\"{key}\"")));
    KEYS.into_iter().find(is_free).unwrap_or(KEYS[0])
}
