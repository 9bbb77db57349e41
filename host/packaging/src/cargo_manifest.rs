//! A crate's `Cargo.toml`, with what it inherits from its workspace filled in.

use std::path::Path;

use playset_catalog::{Diagnostic, read_text};
use toml::{Table, Value};

/// What a dist calls the `Cargo.toml` of a service crate, so that no tool takes the game for something to build.
pub(crate) const SHIPPED_MANIFEST: &str = "Cargo.toml.shipped";

const LISTS: [&str; 3] = ["dependencies", "build-dependencies", "dev-dependencies"];

/// A manifest that needs no workspace. Each dependency is a table, and each path starts at the crate's folder.
#[derive(Clone, Debug)]
pub struct CargoManifest(pub Table);

impl CargoManifest {
    /// Reads the one in this folder.
    ///
    /// # Errors
    /// It cannot be read, or it inherits something that no workspace above it has.
    pub fn read(folder: &Path) -> Result<Self, Diagnostic> {
        Self::read_with(folder, |path| {
            let names = [path.with_file_name(SHIPPED_MANIFEST), path.to_owned()];
            names.iter().find(|path| path.is_file()).map(read_text).transpose()
        })
    }

    /// The same, from files that `text_of` gives.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn read_with(
        folder: &Path,
        text_of: impl Fn(&Path) -> Result<Option<String>, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let parse = |folder: &Path| {
            let path = folder.join("Cargo.toml");
            let damaged = |error| {
                Diagnostic::error(format!("{} is damaged: {error}", path.display())).help("repair it")
            };
            text_of(&path)?.map(|text| text.parse::<Table>().map_err(damaged)).transpose()
        };
        let fault = |what: String| Diagnostic::error(format!("{} {what}", folder.display()));
        let mut manifest = parse(folder)?.ok_or_else(|| fault("has no Cargo.toml".to_owned()))?;
        let (mut shared, mut up) = (None, String::new());
        for above in folder.ancestors() {
            // One that is damaged matters only if something is inherited, and then that is missing.
            shared = parse(above).ok().flatten().and_then(|mut root| root.remove("workspace"));
            if shared.is_some() {
                break;
            }
            up += "../";
        }
        let look_up = |table: &str, key: &str| {
            let found = shared.as_ref().and_then(|shared| shared.get(table)?.get(key));
            found.cloned().ok_or_else(|| fault(format!("inherits `{key}`, which no workspace above it has")))
        };
        for (key, value) in manifest.get_mut("package").and_then(Value::as_table_mut).into_iter().flatten() {
            if value.get("workspace").is_some() {
                *value = look_up("package", key)?;
            }
        }
        for (name, value) in lists(&mut manifest).into_iter().flatten() {
            let mut own = as_table(value.clone());
            if own.remove("workspace").is_some() {
                own = merged(as_table(look_up("dependencies", name)?), own, &up);
            }
            *value = own.into();
        }
        Ok(Self(manifest))
    }

    /// The name of its package.
    pub fn name(&self) -> Option<&str> {
        self.0.get("package")?.get("name")?.as_str()
    }

    /// Each dependency, by the name of its package.
    pub fn dependencies(&mut self) -> impl Iterator<Item = (String, &mut Table)> {
        lists(&mut self.0).into_iter().flatten().filter_map(|(key, value)| {
            let table = value.as_table_mut()?;
            Some((table.get("package").and_then(Value::as_str).unwrap_or(key).to_owned(), table))
        })
    }

    /// Drops what serves only the crate's own development, or its place in a workspace.
    #[must_use]
    pub fn for_users(mut self) -> Self {
        for key in ["dev-dependencies", "lints", "bench", "example", "test", "workspace", "profile", "patch"]
        {
            self.0.remove(key);
        }
        for (_, target) in self.0.get_mut("target").and_then(Value::as_table_mut).into_iter().flatten() {
            target.as_table_mut().map(|target| target.remove("dev-dependencies"));
        }
        if let Some(package) = self.0.get_mut("package").and_then(Value::as_table_mut) {
            package.retain(|key, _| !["readme", "license-file", "workspace"].contains(&key));
        }
        self
    }
}

/// Whether it is one of Playset's own crates.
pub fn is_playset(package: &str) -> bool {
    package == "playset" || package.starts_with("playset-")
}

/// A path for a manifest, with the separator that cargo takes on every system.
pub fn portable(path: &Path) -> String {
    let text = path.to_string_lossy();
    text.strip_prefix(r"\\?\").unwrap_or(&text).replace(std::path::MAIN_SEPARATOR, "/")
}

/// Its lists of dependencies, and those of each platform.
fn lists(manifest: &mut Table) -> Vec<&mut Table> {
    let mut found = Vec::new();
    for (key, section) in manifest {
        let Some(section) = section.as_table_mut() else { continue };
        if key == "target" {
            found.extend(section.iter_mut().filter_map(|(_, target)| target.as_table_mut()).flat_map(lists));
        } else if LISTS.contains(&key.as_str()) {
            found.push(section);
        }
    }
    found
}

fn as_table(dependency: Value) -> Table {
    match dependency {
        Value::Table(table) => table,
        version => Table::from_iter([("version".to_owned(), version)]),
    }
}

/// `up` leads from the crate's folder to its workspace's.
fn merged(mut shared: Table, own: Table, up: &str) -> Table {
    if let Some(Value::String(path)) = shared.get_mut("path") {
        *path = Path::new(up).join(&*path).to_string_lossy().into_owned();
    }
    for (key, value) in own {
        match (shared.get_mut(&key), value) {
            (Some(Value::Array(features)), Value::Array(more)) => features.extend(more),
            (_, value) => drop(shared.insert(key, value)),
        }
    }
    shared
}
