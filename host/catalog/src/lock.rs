//! `playset.lock`: the versions and contents that a game is held to.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use playset_core::{Fault, Name};
use playset_reader::Table;
use semver::Version;

use crate::disk::{label_of, read_labelled};
use crate::outline::{self, FORMAT, parsed, plain_name, read_file};
use crate::{Catalog, Diagnostic, Diagnostics, Pack, PackKind, write_atomically};

/// The name of the lock file in a game folder.
pub const LOCK_FILE: &str = "playset.lock";

/// The content of a lock file.
#[derive(Clone, Debug, Default)]
pub struct Lock(BTreeMap<(Name, Version), Hashes>);

#[derive(Clone, Debug)]
struct Hashes {
    /// That of the manifest, the assets and the source.
    contents: blake3::Hash,
    /// Those of a built pack's libraries, by file name.
    libraries: BTreeMap<String, blake3::Hash>,
}

impl Hashes {
    fn of(pack: &Pack) -> Result<Self, Diagnostic> {
        let mut contents = blake3::Hasher::new_derive_key("playset lock 1");
        contents.update(pack.hash_manifest().as_bytes()).update(pack.hash_assets()?.as_bytes());
        if let Some(source) = pack.source_digest()? {
            contents.update(source.as_bytes());
        }
        let mut libraries = BTreeMap::new();
        let is_built = !matches!(pack.kind, PackKind::Source { .. } | PackKind::Linked);
        if let (true, Some(folder), Some(name)) = (is_built, &pack.folder, &pack.library) {
            let files = [("lib", "so"), ("lib", "dylib"), ("", "dll"), ("", "wasm")];
            let files = files.map(|(start, end)| format!("{start}{name}.{end}"));
            for file in files.into_iter().filter(|file| folder.join(file).is_file()) {
                let (path, mut hasher) = (folder.join(&file), blake3::Hasher::new());
                File::open(&path).and_then(|file| hasher.update_reader(file).map(drop)).map_err(|error| {
                    Diagnostic::error(format!("cannot read {}: {error}", label_of(&path)))
                        .help("check that this user may read it")
                })?;
                libraries.insert(file, hasher.finalize());
            }
        }
        Ok(Self { contents: contents.finalize(), libraries })
    }
}

impl Lock {
    /// That of these packs, as their files are now.
    ///
    /// # Errors
    /// A file cannot be read.
    pub fn of<'a>(packs: impl IntoIterator<Item = &'a Arc<Pack>>) -> Result<Self, Diagnostic> {
        let entry = |pack: &Arc<Pack>| Ok(((pack.name, pack.version.clone()), Hashes::of(pack)?));
        packs.into_iter().map(entry).collect::<Result<_, _>>().map(Self)
    }

    /// Reads that of a game folder.
    ///
    /// # Errors
    /// There is none, or it is damaged or in a newer format.
    pub fn load(root: &Path) -> Result<Self, Diagnostics> {
        let path = root.join(LOCK_FILE);
        if !path.exists() {
            let error = Diagnostic::error(format!("this game has no {LOCK_FILE}"));
            return Err(error.help("write one with `playset lock`").into());
        }
        read_file(LOCK_FILE, &read_labelled(&path, LOCK_FILE)?, |table, _| {
            let packs = outline::tables(&table.key("packs", "The locked packs"), "packs", read_pack);
            Some(Self(packs.into_iter().collect()))
        })
    }

    /// Writes that of a game folder, atomically.
    ///
    /// # Errors
    /// It cannot be written.
    pub fn save(&self, root: &Path) -> Result<(), Diagnostic> {
        let mut text = format!("# Written by `playset lock`.\nformat = {FORMAT}\n");
        for ((name, version), Hashes { contents, libraries }) in &self.0 {
            _ = write!(
                text,
                "\n[[packs]]\nname = \"{name}\"\nversion = \"{version}\"\nhash = \"{contents}\"\n"
            );
            for (file, hash) in libraries {
                _ = writeln!(text, "libraries.\"{file}\" = \"{hash}\"");
            }
        }
        write_atomically(root.join(LOCK_FILE), text)
    }

    pub(crate) fn has(&self, pack: &Pack) -> bool {
        self.0.contains_key(&(pack.name, pack.version.clone()))
    }

    /// An error for each of its packs that this catalog lacks, or has with other contents.
    pub(crate) fn verify_all(&self, catalog: &Catalog) -> Diagnostics {
        let verify = |(name, version): &(Name, Version)| match catalog
            .versions(*name)
            .iter()
            .find(|pack| pack.version == *version)
        {
            Some(pack) => self.verify(pack),
            None => Err(Diagnostic::error(format!("{name} {version} is in {LOCK_FILE}, but is missing"))
                .help(format!("run `playset install {name}@={version} --from INDEX`, or `playset lock`"))
                .about(*name)),
        };
        self.0.keys().filter_map(|key| verify(key).err()).collect()
    }

    /// A library that is not listed is another platform's, or has been built from the locked source.
    pub(crate) fn verify(&self, pack: &Pack) -> Result<(), Diagnostic> {
        let Some(locked) = self.0.get(&(pack.name, pack.version.clone())) else { return Ok(()) };
        let now = Hashes::of(pack)?;
        let differs = |(file, hash): &(&String, _)| locked.libraries.get(*file).is_some_and(|it| it != *hash);
        let part = match now.libraries.iter().find(differs) {
            _ if now.contents != locked.contents => "manifest, assets or source",
            Some((file, _)) => file,
            None => return Ok(()),
        };
        Err(Diagnostic::error(format!("{pack} differs from {LOCK_FILE} in its {part}"))
            .help(format!("put {} back as it was, or accept the change with `playset lock`", pack.location()))
            .about(pack.name))
    }
}

fn read_pack(table: &Table<'_>) -> Option<((Name, Version), Hashes)> {
    let hash = |text: &str| {
        text.parse().map_err(|_| Fault::new("this is not a hash").help("run `playset lock` again"))
    };
    let name = parsed(&table.required("name", "The pack's name"), plain_name);
    let version = outline::version(&table.required("version", "Its version"));
    let contents = parsed(&table.required("hash", "That of its manifest, assets and source"), hash);
    let libraries = table.key("libraries", "Those of its built libraries");
    let libraries = libraries.entries(|file, entry| Some((file.to_owned(), parsed(entry, hash)?)));
    Some(((name?, version?), Hashes { contents: contents?, libraries: libraries.into_iter().collect() }))
}
