//! A whole game folder.

use std::collections::BTreeSet;

use playset::Diagnostic;
use playset_packaging::{Files, is_playset};

use super::embedded::{self, BEVY_GAME};
use super::name::FeatureName;
use super::sdk::{PACK_CRATES, SDK, Sdk};
use super::template::{append, fill, template, under};
use super::workspace;
use crate::schema;

/// The sample game's packs that the Bevy game plays, and `teams`, whose crate they depend on.
const BEVY_PACKS: [&str; 6] = ["dash", "movement", "shooter_core", "small_arms", "target_dummies", "teams"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// One small pack, for the arena.
    Starter,
    /// The whole sample game, for the arena.
    Sample,
    /// A program of its own.
    Bevy,
}

pub(crate) struct Game {
    pub files: Files,
    /// The one to start with.
    pub experience: &'static str,
}

/// `name` is its folder's, which a Bevy game's program takes if it can.
pub(crate) fn game(kind: Kind, name: &str, sdk: &Sdk) -> Result<Game, Diagnostic> {
    let (mut files, experience) = match kind {
        Kind::Starter => (starter(), "main"),
        Kind::Sample => (sample()?, "elimination"),
        Kind::Bevy => (bevy(name)?, "yard"),
    };
    let mut crates = BTreeSet::from(PACK_CRATES.map(str::to_owned));
    if kind == Kind::Bevy {
        let mut manifest = embedded::manifest(BEVY_GAME)?;
        crates.extend(manifest.dependencies().map(|(name, _)| name).filter(|name| is_playset(name)));
    }
    let crates = Vec::from_iter(crates.iter().map(String::as_str));
    let members = Vec::from_iter(files.keys().filter_map(|path| path.strip_suffix("/Cargo.toml")));
    let optimised =
        if kind == Kind::Bevy { "opt-level = 1    # without it, Bevy is too slow to play\n" } else { "" };
    let mut root = workspace::new(&members, &sdk.patch(&crates, "")?, optimised);
    if kind != Kind::Starter {
        append(&mut root, Files::from([("Cargo.toml".to_owned(), embedded::shared_by(&files)?.into())]));
    }
    if kind == Kind::Bevy {
        root.insert("Cargo.lock".to_owned(), embedded::file("host/bevy/Cargo.lock")?.to_vec());
    }
    append(&mut files, root);
    if *sdk == Sdk::default() {
        files.extend(under(SDK, embedded::crates(&crates)?));
    }
    files.extend(under(schema::FOLDER, schema::files(None)));
    let readme = if kind == Kind::Bevy { template!("game/bevy.md") } else { template!("game/README.md") };
    let rest = [
        ("README.md", readme),
        (".gitignore", template!("game/gitignore")),
        (".taplo.toml", template!("game/taplo.toml")),
    ];
    files.extend(fill(&rest, &[("experience", experience)]));
    Ok(Game { files, experience })
}

fn starter() -> Files {
    let files = [
        ("experiences/main.toml", template!("game/main.toml")),
        ("features/walk/Cargo.toml", template!("crate.toml")),
        ("features/walk/feature.toml", template!("game/walk.toml")),
        ("features/walk/src/lib.rs", template!("game/walk.rs")),
        ("features/walk/tests/play.rs", template!("game/walk_test.rs")),
    ];
    fill(&files, &[("name", "walk"), ("source", " = \"1\"")])
}

/// Its files as they are, so that it can play with any other copy over the network.
fn sample() -> Result<Files, Diagnostic> {
    let mut files = Files::from_iter(under("assets", embedded::folder("assets").unwrap_or_default()));
    for folder in ["experiences", "features"] {
        files.extend(under(folder, embedded::folder(folder)?));
    }
    Ok(files)
}

fn bevy(name: &str) -> Result<Files, Diagnostic> {
    let mut files = embedded::folder(BEVY_GAME)?;
    for folder in BEVY_PACKS.map(|pack| format!("features/{pack}")) {
        files.extend(under(&folder, embedded::folder(&folder)?));
    }
    let manifest = embedded::manifest(BEVY_GAME)?;
    let own = manifest.name().unwrap_or_default();
    let locked = String::from_utf8_lossy(embedded::file("host/bevy/Cargo.lock")?);
    let is_free = |new: &FeatureName| {
        let in_lock = locked.lines().filter_map(|line| line.strip_prefix("name = \"")?.strip_suffix('"'));
        !in_lock
            .chain(BEVY_PACKS)
            .chain(["shooter-api", "teams-api", "teams-round"])
            .any(|taken| new.collides_with(taken))
    };
    let name = FeatureName::parse(name, true).ok().filter(is_free);
    let name = name.as_ref().map_or(own, FeatureName::as_str);

    let mut text = String::new();
    for line in String::from_utf8_lossy(embedded::file(&format!("{BEVY_GAME}/Cargo.toml"))?).lines() {
        let is_ours = line.split_once(' ').is_some_and(|(key, _)| is_playset(key));
        let around_path =
            line.split_once("path = \"").and_then(|(before, rest)| Some((before, rest.split_once('"')?.1)));
        text += &match around_path.filter(|_| is_ours) {
            Some((before, after)) => format!("{before}version = \"1\"{after}\n"),
            None if line == format!("name = \"{own}\"") => format!("name = \"{name}\"\n"),
            None => format!("{line}\n"),
        };
    }
    files.insert("Cargo.toml".to_owned(), text.into());
    files.insert("rustfmt.toml".to_owned(), embedded::file("rustfmt.toml")?.to_vec());
    Ok(files)
}
