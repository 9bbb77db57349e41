//! The parts of Playset's own workspace that this program carries, so that it needs no checkout.

use playset::Diagnostic;
use toml::{Table, Value};

use playset_packaging::Files;

/// By path from the workspace's root. See `build.rs`.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

const DEPENDENCY_LISTS: [&str; 3] = ["dependencies", "build-dependencies", "dev-dependencies"];

pub(super) fn file(path: &str) -> Result<&'static [u8], Diagnostic> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, bytes)| *bytes).ok_or_else(|| lacking(path))
}

fn lacking(what: &str) -> Diagnostic {
    Diagnostic::error(format!("this program was built without a whole copy of the SDK: it lacks {what}"))
        .help("use a playset that was built from Playset's repository")
}

fn inside(folder: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES
        .iter()
        .filter_map(move |&(path, bytes)| Some((path.strip_prefix(folder)?.strip_prefix('/')?, bytes)))
}

fn parse(bytes: &[u8]) -> Result<Table, Diagnostic> {
    toml::from_slice(bytes).map_err(|error| lacking(&format!("a sound Cargo.toml: {error}")))
}

/// Playset's `[workspace]` table.
fn shared() -> Result<Value, Diagnostic> {
    parse(file("Cargo.toml")?)?.remove("workspace").ok_or_else(|| lacking("its workspace"))
}

fn look_up(shared: &Value, table: &str, key: &str) -> Result<Value, Diagnostic> {
    shared.get(table).and_then(|table| table.get(key)).cloned().ok_or_else(|| lacking(key))
}

fn inherits(value: &Value) -> bool {
    value.get("workspace").is_some()
}

/// Each crate in a folder of its name, with a manifest that needs no workspace.
pub(super) fn crates() -> Result<Files, Diagnostic> {
    let shared = shared()?;
    let mut files = Files::new();
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        files.insert(licence.to_owned(), file(licence)?.to_vec());
    }
    for (path, bytes) in FILES.iter().filter(|(path, _)| !path.starts_with("features/")) {
        let Some(folder) = path.strip_suffix("/Cargo.toml") else { continue };
        let manifest = flatten(parse(bytes)?, &shared)?;
        let name = manifest["package"]["name"].as_str().unwrap_or(folder);
        files.extend(inside(folder).map(|(path, bytes)| (format!("{name}/{path}"), bytes.to_vec())));
        files.insert(format!("{name}/Cargo.toml"), manifest.to_string().into());
    }
    Ok(files)
}

/// Fills in what a manifest inherits, and drops what serves only the crate's own development.
fn flatten(mut manifest: Table, shared: &Value) -> Result<Table, Diagnostic> {
    for key in ["dev-dependencies", "lints", "bench", "example", "test"] {
        manifest.remove(key);
    }
    for (key, section) in &mut manifest {
        let Some(section) = section.as_table_mut() else { continue };
        if key == "package" {
            section.remove("readme");
            for (key, value) in section.iter_mut().filter(|(_, value)| inherits(value)) {
                *value = look_up(shared, "package", key)?;
            }
        } else if key == "target" {
            for (_, lists) in section {
                *lists = flatten(lists.as_table().cloned().unwrap_or_default(), shared)?.into();
            }
        } else if DEPENDENCY_LISTS.contains(&key.as_str()) {
            for (name, own) in section.iter_mut().filter(|(_, value)| inherits(value)) {
                *own = dependency(name, own, shared)?.into();
            }
        }
    }
    Ok(manifest)
}

fn dependency(name: &str, own: &Value, shared: &Value) -> Result<Table, Diagnostic> {
    let mut merged = match look_up(shared, "dependencies", name)? {
        Value::Table(table) => table,
        version => Table::from_iter([("version".to_owned(), version)]),
    };
    if let Some(Value::String(path)) = merged.get_mut("path") {
        file(&format!("{path}/Cargo.toml"))?;
        *path = format!("../{name}");
    }
    for (key, value) in own.as_table().into_iter().flatten().filter(|(key, _)| *key != "workspace") {
        match (merged.get_mut(key), value) {
            (Some(Value::Array(features)), Value::Array(more)) => features.extend_from_slice(more),
            _ => drop(merged.insert(key.clone(), value.clone())),
        }
    }
    Ok(merged)
}

/// The sample game's files as they are, so that it can play with any other copy over the network.
pub(super) fn sample() -> Result<Files, Diagnostic> {
    file("experiences/elimination.toml")?;
    let wanted = FILES
        .iter()
        .filter(|(path, _)| ["assets/", "experiences/", "features/"].iter().any(|top| path.starts_with(top)));
    Ok(wanted.map(|&(path, bytes)| (path.to_owned(), bytes.to_vec())).collect())
}

/// The tables under `[workspace]` that these crates inherit from, as TOML.
pub(super) fn shared_by(files: &Files) -> Result<String, Diagnostic> {
    let shared = shared()?;
    let mut dependencies = Table::new();
    for (_, bytes) in files.iter().filter(|(path, _)| path.ends_with("/Cargo.toml")) {
        let manifest = parse(bytes)?;
        let lists = DEPENDENCY_LISTS.iter().filter_map(|list| manifest.get(*list)?.as_table());
        for (name, _) in lists.flatten().filter(|(_, value)| inherits(value)) {
            let mut dependency = look_up(&shared, "dependencies", name)?;
            if let Some(path) = dependency.get("path").and_then(Value::as_str) {
                file(&format!("{path}/Cargo.toml"))?;
                dependency = "1".into();
            }
            dependencies.insert(name.clone(), dependency);
        }
    }
    let mut tables = Table::from_iter([("dependencies".to_owned(), dependencies.into())]);
    tables.extend(
        ["package", "lints"].into_iter().filter_map(|key| Some((key.to_owned(), shared.get(key)?.clone()))),
    );
    Ok(Table::from_iter([("workspace".to_owned(), tables.into())]).to_string())
}
