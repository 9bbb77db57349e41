//! `playset new`

use std::fs;
use std::path::{Path, PathBuf};

use playset_catalog::{Diagnostic, write_atomically};
use playset_packaging::Staging;
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;
use crate::scaffold::feature::{Feature, taken_by};
use crate::scaffold::game::{Game, Kind};
use crate::scaffold::{self, FeatureName, SDK, Sdk, services};
use crate::schema;

/// Make a game folder, or a pack in this one
#[derive(clap::Subcommand)]
pub(crate) enum New {
    /// Make a game folder that runs at once
    Game(NewGame),
    /// Add a pack that works, with a test
    Feature(NewFeature),
    /// Write this program's SDK into a game that lacks it, for its source packs to build on
    Sdk,
}

#[derive(clap::Args)]
pub(crate) struct NewGame {
    /// A new or empty folder
    dir: PathBuf,
    /// Write the whole sample game, and not one small pack
    #[arg(long)]
    sample: bool,
    /// Write a 3D multiplayer game on Bevy, with a program of its own
    #[arg(long, conflicts_with = "sample")]
    bevy: bool,
    /// Take Playset's crates from this checkout [default: a copy in the game folder]
    #[arg(long, value_name = "DIR")]
    from_path: Option<PathBuf>,
    /// Take Playset's crates from this git repository
    #[arg(long, value_name = "URL", conflicts_with = "from_path")]
    from_git: Option<String>,
    /// The commit, tag or branch to take from it
    #[arg(long, value_name = "REV", requires = "from_git")]
    rev: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct NewFeature {
    /// Its name, in small letters
    name: String,
    /// Make a pack with no code
    #[arg(long)]
    data: bool,
    /// A service for it to call, from `playset describe` [default: in a dist, those that were shipped]
    #[arg(long, value_name = "SERVICE", conflicts_with = "data")]
    uses: Vec<String>,
    /// Make a pack with no code that changes this feature
    #[arg(long, value_name = "TARGET", conflicts_with = "uses")]
    patch: Option<String>,
}

impl New {
    pub fn run(self, app: &mut App) -> Outcome {
        match self {
            Self::Game(game) => game.run(app),
            Self::Feature(feature) => feature.run(app),
            Self::Sdk => sdk(app),
        }
    }
}

impl NewGame {
    fn run(self, app: &App) -> Outcome {
        let dir = &self.dir;
        let existed = dir.symlink_metadata().is_ok();
        let in_the_way = |entry: fs::DirEntry| entry.file_name() != ".git" && !Staging::owns(&entry);
        if existed && fs::read_dir(dir).map_or(true, |entries| entries.flatten().any(in_the_way)) {
            let error = Diagnostic::error(format!("{} exists, and is not an empty folder", dir.display()));
            return Err(error.help("give a new folder; `playset new feature NAME` adds to a game").into());
        }
        let written = Staging::new(dir).and_then(|staging| {
            let game = self.files()?;
            staging.spread(dir, &game.files).map(|()| game.experience)
        });
        if written.is_err() && !existed {
            // It is empty by now, or else it stays.
            let _ = fs::remove_dir(dir);
        }
        let experience = written?;
        let next = if self.bevy {
            "cargo run".to_owned()
        } else {
            format!("playset run {experience}\n  cargo test")
        };
        app.output.result(
            &json!({ "event": "new", "kind": "game", "path": dir.to_string_lossy(), "experience": experience }),
            &format!("Made a game in {}. In that folder:\n  {next}", dir.display()),
        );
        Ok(())
    }

    /// The folder exists by now.
    fn files(&self) -> Outcome<Game> {
        let root = dunce::canonicalize(&self.dir).map_err(playset_packaging::cannot("find", &self.dir))?;
        let sdk = match (&self.from_path, &self.from_git) {
            (Some(checkout), _) => Sdk::checkout(checkout, &root)?,
            (_, Some(url)) => Sdk::git(url, self.rev.as_deref())?,
            _ => Sdk::default(),
        };
        let kind = match (self.sample, self.bevy) {
            (true, _) => Kind::Sample,
            (_, true) => Kind::Bevy,
            _ => Kind::Starter,
        };
        Ok(scaffold::game::game(kind, &root.file_name().unwrap_or_default().to_string_lossy(), &sdk)?)
    }
}

impl NewFeature {
    fn run(self, app: &mut App) -> Outcome {
        let (name, root) =
            (&FeatureName::parse(&self.name, !self.data && self.patch.is_none())?, app.root()?);
        let member = format!("features/{}", name.as_str());
        let folder = root.join(&member);
        let staging = Staging::new(&root.join("features"))?;
        let catalog = app.catalog()?;
        let twin = catalog.packs().find(|pack| name.collides_with(pack.name.as_str()));
        if let Some(taken) =
            twin.and_then(|pack| pack.folder.as_ref()).or(folder.symlink_metadata().ok().and(Some(&folder)))
        {
            return Err(taken_by(name, taken));
        }

        if let Some(target) = &self.patch {
            let (files, doubled) = scaffold::patch(&app.host()?, name, target)?;
            write_schemas(app, &root)?;
            staging.create(&folder, &files)?;
            report_patch(app, name.as_str(), &folder, target, doubled);
            return Ok(());
        }

        let uses = if self.data { Vec::new() } else { services::chosen(&catalog, &self.uses)? };
        let feature = if self.data {
            Feature::data(&catalog, name)
        } else {
            Feature::code(&root, &catalog, name, &uses)?
        };
        if feature.needs_copy() && !root.join(SDK).exists() {
            write_sdk(&root)?;
        }
        if !uses.is_empty() {
            // All of them, since one may depend on another.
            playset_packaging::ServiceCrate::all(&catalog).iter().try_for_each(|found| found.unpack())?;
        }
        write_schemas(app, &root)?;
        // The folder comes first, since a member that is listed and missing would break every build.
        staging.create(&folder, &feature.files)?;
        if let Err(error) =
            feature.changes.iter().try_for_each(|(path, bytes)| write_atomically(root.join(path), bytes))
        {
            staging.remove(&folder)?;
            return Err(error.into());
        }

        let (name, key) = (name.as_str(), feature.key);
        let test = if self.data {
            format!("playset run --script {member}/test.txt")
        } else {
            format!("cargo test --manifest-path {member}/Cargo.toml")
        };
        let uses = Vec::from_iter(uses.into_iter().map(|service| service.name));
        let using = if uses.is_empty() { String::new() } else { format!(", which uses {}", uses.join(", ")) };
        app.output.result(
            &json!({ "event": "new", "kind": "feature", "name": name, "path": folder.to_string_lossy(), "key": key, "uses": uses }),
            &format!(
                "Made {member}{using}. Add `{name}` to an experience's features, or type `enable {name}` in a running game, \
                 and press {key}. To test it:\n  {test}"
            ),
        );
        Ok(())
    }
}

fn report_patch(app: &App, name: &str, folder: &Path, target: &str, doubled: Option<String>) {
    let does =
        doubled.map_or_else(|| "changes nothing yet in".to_owned(), |path| format!("doubles {path} of"));
    app.output.result(
        &json!({ "event": "new", "kind": "feature", "name": name, "path": folder.to_string_lossy(), "patches": target }),
        &format!(
            "Made features/{name}, which {does} `{target}`. Add `{name}` to an experience's features, or type \
             `enable {name}` in a running game. To see all that it can change:\n  playset show {target} --with {name}"
        ),
    );
}

fn write_schemas(app: &mut App, root: &Path) -> Outcome {
    let folder = root.join(schema::FOLDER);
    if folder.exists() {
        Ok(())
    } else {
        Staging::new(&root.join(".playset"))?.create(&folder, &schema::files(app.host().ok().as_ref()))
    }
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
    Staging::new(&root.join(".playset"))?.create(&folder, &scaffold::copy_for(root)?).map(|()| folder)
}
