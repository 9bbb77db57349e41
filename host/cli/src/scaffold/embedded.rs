//! The parts of Playset's own workspace that this program carries, so that it needs no checkout.

use std::collections::BTreeSet;
use std::path::Path;

use playset::Diagnostic;
use playset_packaging::{CargoManifest, Files, is_playset, portable};
use toml::{Table, Value};

/// By path from the workspace's root. See `build.rs`.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The game that `new game --bevy` writes. It lies in the plugin's folder, and is no part of that crate.
pub(super) const BEVY_GAME: &str = "host/bevy/game";

pub(super) fn file(path: &str) -> Result<&'static [u8], Diagnostic> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, bytes)| *bytes).ok_or_else(|| lacking(path))
}

/// The files in a folder, by their paths from it.
pub(super) fn folder(folder: &str) -> Result<Files, Diagnostic> {
    let inside = |&(path, bytes): &(&str, &[u8])| {
        Some((path.strip_prefix(folder)?.strip_prefix('/')?.to_owned(), bytes.to_vec()))
    };
    Some(Files::from_iter(FILES.iter().filter_map(inside)))
        .filter(|files| !files.is_empty())
        .ok_or_else(|| lacking(folder))
}

fn lacking(what: &str) -> Diagnostic {
    Diagnostic::error(format!("this program was built without a whole copy of Playset: it lacks {what}"))
        .help("use a playset that was built from Playset's repository")
}

pub(super) fn manifest(folder: &str) -> Result<CargoManifest, Diagnostic> {
    let text_of =
        |path: &Path| Ok(file(&portable(path)).ok().map(|bytes| String::from_utf8_lossy(bytes).into_owned()));
    CargoManifest::read_with(Path::new(folder), text_of)
}

/// Where one of Playset's crates is in its workspace.
pub(super) fn folder_of(name: &str) -> Result<&'static str, Diagnostic> {
    let folders = FILES.iter().filter_map(|(path, _)| path.strip_suffix("/Cargo.toml"));
    let mut near =
        folders.filter(|folder| folder.rsplit('/').next().is_some_and(|last| name.ends_with(last)));
    near.find(|folder| manifest(folder).is_ok_and(|own| own.name() == Some(name)))
        .ok_or_else(|| lacking(name))
}

/// These crates and those of Playset that they depend on. Each is in a folder of its name, with a manifest that
/// needs no workspace.
pub(super) fn crates(names: &[&str]) -> Result<Files, Diagnostic> {
    let mut files = Files::new();
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        files
            .insert(licence.to_owned(), file(licence).or_else(|_| file(&format!("sdk/{licence}")))?.to_vec());
    }
    let (mut waiting, mut done) = (Vec::from_iter(names.iter().map(ToString::to_string)), BTreeSet::new());
    while let Some(name) = waiting.pop() {
        if !done.insert(name.clone()) {
            continue;
        }
        let own = folder_of(&name)?;
        let mut manifest = manifest(own)?.for_users();
        for (other, dependency) in manifest.dependencies().filter(|(other, _)| is_playset(other)) {
            dependency.insert("path".to_owned(), format!("../{other}").into());
            waiting.push(other);
        }
        let is_own = |path: &String| path != "Cargo.lock" && !format!("{own}/{path}").starts_with(BEVY_GAME);
        let sources = folder(own)?.into_iter().filter(|(path, _)| is_own(path));
        files.extend(sources.map(|(path, bytes)| (format!("{name}/{path}"), bytes)));
        files.insert(format!("{name}/Cargo.toml"), manifest.0.to_string().into());
    }
    Ok(files)
}

/// The tables under Playset's `[workspace]` that the sample game's crates among these files inherit from, as TOML.
pub(super) fn shared_by(files: &Files) -> Result<String, Diagnostic> {
    let parse = |bytes| {
        toml::from_slice::<Table>(bytes).map_err(|error| lacking(&format!("a sound Cargo.toml: {error}")))
    };
    let shared = parse(file("Cargo.toml")?)?.remove("workspace").ok_or_else(|| lacking("its workspace"))?;
    let mut dependencies = Table::new();
    for (_, bytes) in files.iter().filter(|(path, _)| path.ends_with("/Cargo.toml")) {
        for (name, _) in
            CargoManifest(parse(bytes)?).dependencies().filter(|(_, own)| own.contains_key("workspace"))
        {
            let found =
                shared.get("dependencies").and_then(|all| all.get(&name)).ok_or_else(|| lacking(&name))?;
            dependencies
                .insert(name.clone(), if is_playset(&name) { Value::from("1") } else { found.clone() });
        }
    }
    let mut tables = Table::from_iter([("dependencies".to_owned(), dependencies.into())]);
    tables.extend(
        ["package", "lints"].into_iter().filter_map(|key| Some((key.to_owned(), shared.get(key)?.clone()))),
    );
    Ok(Table::from_iter([("workspace".to_owned(), tables.into())]).to_string())
}
