//! Puts one pack in an archive.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use playset::{Host, Name, Progress};
use playset_catalog::{
    Catalog, Diagnostic, Diagnostics, MANIFEST, Pack, PackKind, SourceDigest, Version, link_alone,
    write_atomically,
};

use crate::archive::{Archive, Files, Libraries, SERVICE_CRATE, Target, is_licence};
use crate::fault::{Outcome, about, cannot, step};
use crate::gather::{gather, read_file};
use crate::keys::SecretKey;
use crate::service_crate::ServiceCrate;
use crate::spec::PackSpec;

/// Writes a pack's archive. The same files and libraries give the same bytes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Packer {
    pack: PackSpec,
    out: Option<PathBuf>,
    library: Vec<PathBuf>,
    merge: Vec<PathBuf>,
    has_service_crate: bool,
    keys: Vec<SecretKey>,
}

/// What [`Packer::write`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packed {
    /// The pack's name.
    pub name: Name,
    /// Its version.
    pub version: Version,
    /// The archive.
    pub path: PathBuf,
    /// As [`Archive::platforms`].
    pub platforms: Vec<String>,
    /// The archive's size.
    pub bytes: usize,
    /// Its BLAKE3 hash, in hexadecimal.
    pub blake3: String,
}

impl Packer {
    /// For this pack: its newest version, unless one is named.
    pub fn new(pack: PackSpec) -> Self {
        Self {
            pack,
            out: None,
            library: Vec::new(),
            merge: Vec::new(),
            has_service_crate: false,
            keys: Vec::new(),
        }
    }

    /// The file to write. The default is `NAME-VERSION.zip` in the current folder.
    pub fn out(self, file: impl Into<PathBuf>) -> Self {
        Self { out: Some(file.into()), ..self }
    }

    /// Adds libraries that are built already, for any platforms. One for this platform saves the build.
    pub fn libraries(mut self, files: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        self.library.extend(files.into_iter().map(Into::into));
        self
    }

    /// Adds the other platforms' libraries from archives of the same pack.
    pub fn merge(mut self, archives: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        self.merge.extend(archives.into_iter().map(Into::into));
        self
    }

    /// Adds the source of the crate in the pack's `api/`, so that whoever installs it can call its services.
    /// Release 1.0 cannot install such an archive.
    pub fn with_service_crate(self) -> Self {
        Self { has_service_crate: true, ..self }
    }

    /// Signs the archive with this key too. The signature covers the pack's name, its version and every file.
    pub fn sign(mut self, key: SecretKey) -> Self {
        self.keys.push(key);
        self
    }

    /// Checks the pack, builds it with the host's compiler if it is source, and writes the archive.
    ///
    /// # Errors
    /// The pack is missing, is at fault or does not build, another kind of file has the archive's name, or
    /// `progress` was canceled. No file has been changed.
    pub fn write(&self, host: &Host, progress: &Progress) -> Result<Packed, Diagnostics> {
        let catalog = host.catalog();
        let pack = find(&catalog, &self.pack)?;
        let out = self.out.clone().unwrap_or_else(|| format!("{}-{}.zip", pack.name, pack.version).into());
        may_replace(&out)?;
        link_alone(&catalog, &pack, host.provided())?;

        let failed = || about(format!("cannot pack {pack}"));
        let mut files = files_of(&pack, progress).map_err(failed())?;
        if self.has_service_crate {
            files.extend(service_crate_of(&pack, progress).map_err(failed())?);
        }
        let libraries = self.all_libraries(host, &pack, &files, progress)?;
        let mut archive = Archive::new(files, libraries).map_err(failed())?;
        self.keys.iter().for_each(|key| archive.sign(key));
        step(progress, format!("compressing {pack}"), 1, 1)?;
        let zip = archive.to_zip().map_err(cannot("write", &out))?;
        step(progress, format!("writing {}", out.display()), 1, 1)?;
        write_atomically(&out, &zip)?;
        Ok(Packed {
            name: pack.name,
            version: pack.version.clone(),
            path: out,
            platforms: archive.platforms().collect(),
            bytes: zip.len(),
            blake3: blake3::hash(&zip).to_string(),
        })
    }

    /// For each platform, the first of: a library that was given, the pack's own, one from a merged archive.
    fn all_libraries(
        &self,
        host: &Host,
        pack: &Arc<Pack>,
        files: &Files,
        progress: &Progress,
    ) -> Outcome<Libraries> {
        let load = |path: &Path| -> Outcome<_> {
            let bytes = read_file(path)?;
            Ok((Target::verified(pack, &path.to_string_lossy(), &bytes)?, bytes))
        };
        let mut libraries = BTreeMap::new();
        for path in &self.library {
            let (platform, bytes) = load(path)?;
            if libraries.insert(platform, bytes).is_some() {
                let error =
                    Diagnostic::error(format!("{} is a second library for {platform}", path.display()));
                return Err(error.help("give one for each platform").into());
            }
        }
        let mut merged = Vec::new();
        for path in &self.merge {
            let failed = || about(format!("cannot merge {}", path.display()));
            let (theirs, more) = Archive::open(path).map_err(failed())?.into_parts();
            if let Some(file) =
                files.keys().chain(theirs.keys()).find(|file| files.get(*file) != theirs.get(*file))
            {
                let what = if file == SourceDigest::FILE { "source" } else { file };
                let error = Diagnostic::error(format!("its {what} differs from that of {pack} here"));
                return Err(failed()(error.help("pack the same files on each platform").into()));
            }
            for (platform, bytes) in more {
                Target::verified(pack, &format!("{} ({platform})", path.display()), &bytes)?;
                merged.push((platform, bytes));
            }
        }
        let target = if host.runs_sandboxed(pack) { Target::Sandbox } else { Target::host() };
        let own = match &pack.kind {
            PackKind::Source { .. } if !libraries.contains_key(&target) => {
                host.build_packs(std::slice::from_ref(pack), progress)?.pop()
            }
            PackKind::Built { .. } if libraries.contains_key(&Target::host()) => None,
            PackKind::Built { library } if library.exists() || libraries.len() + merged.len() == 0 => {
                Some(library.clone())
            }
            _ => None,
        };
        let own =
            own.into_iter().chain(pack.module()).map(|file| load(&file)).collect::<Outcome<Vec<_>>>()?;
        for (target, bytes) in own.into_iter().chain(merged) {
            libraries.entry(target).or_insert(bytes);
        }
        Ok(libraries)
    }
}

fn find(catalog: &Catalog, wanted: &PackSpec) -> Outcome<Arc<Pack>> {
    let name = Name::new(&wanted.name);
    let versions = catalog.versions(name);
    let error = match versions.iter().find(|pack| wanted.covers(&wanted.name, &pack.version)) {
        Some(pack) if pack.kind != PackKind::Linked && pack.folder.is_some() => return Ok(pack.clone()),
        Some(pack) => Diagnostic::error(format!("{pack} is part of this program"))
            .help("pack it with a program that does not link it in"),
        None if versions.is_empty() => catalog.missing_feature(name),
        None => {
            let present = Vec::from_iter(versions.iter().map(|pack| pack.version.to_string())).join(", ");
            Diagnostic::error(format!("there is no {wanted}")).help(format!("this game has {present}"))
        }
    };
    Err(error.into())
}

fn may_replace(out: &Path) -> Outcome {
    let Ok(old) = fs::metadata(out) else { return Ok(()) };
    if old.is_file() && (old.len() == 0 || File::open(out).is_ok_and(Archive::resembles)) {
        return Ok(());
    }
    let error = Diagnostic::error(format!("{} exists, and is not a pack's archive", out.display()));
    Err(error.help("give --out the name of a new file").into())
}

/// All that goes into the archive, but for libraries.
pub(crate) fn files_of(pack: &Pack, progress: &Progress) -> Outcome<Files> {
    let mut files = Files::new();
    if let Some(folder) = &pack.folder {
        let is_wanted = |name: &str| name == "assets" || is_licence(name) && folder.join(name).is_file();
        files = gather(folder, is_wanted, progress)?;
    }
    // A source pack may leave its library's name out, but a built one may not.
    let unnamed = pack.library.as_ref().filter(|_| pack.origin.child("library").value().is_none());
    let library = unnamed.map(|name| format!("library = \"{name}\"\n")).unwrap_or_default();
    files.insert(MANIFEST.to_owned(), (library + pack.text()).into());
    files.extend(
        pack.source_digest()?.map(|digest| (SourceDigest::FILE.to_owned(), digest.file_text().into())),
    );
    Ok(files)
}

fn service_crate_of(pack: &Pack, progress: &Progress) -> Outcome<Files> {
    let found = ServiceCrate::of(pack).ok_or_else(|| {
        Diagnostic::error("it has no service crate")
            .help(format!("that is a crate in the `{SERVICE_CRATE}/` of a pack that provides a service"))
    })?;
    let files = found.files(&BTreeMap::new(), progress)?.into_iter();
    Ok(files.map(|(path, bytes)| (format!("{SERVICE_CRATE}/{path}"), bytes)).collect())
}
