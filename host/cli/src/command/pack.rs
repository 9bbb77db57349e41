//! `playset pack`

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use playset::Name;
use playset_catalog::{
    self as catalog, Catalog, Diagnostic, MANIFEST, PackKind, SourceDigest, link_alone, write_atomically,
};
use playset_loader::Platform;
use serde_json::json;

use super::install::{Wanted, about, read_archive};
use crate::app::App;
use crate::archive::{Archive, Files, is_licence, verify_library, within_limits};
use crate::outcome::Outcome;
use crate::staging::cannot;

/// Put one pack in an archive, for `playset install`
#[derive(clap::Args)]
pub(crate) struct Pack {
    /// The pack [default version: the newest]
    #[arg(value_name = "NAME[@VERSION]")]
    pack: Wanted,
    /// The archive to write [default: NAME-VERSION.zip]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Add a library that is built already, for any platform. One for this platform saves the build
    #[arg(long, value_name = "FILE")]
    library: Vec<PathBuf>,
    /// Add the other platforms' libraries from an archive of the same pack
    #[arg(long, value_name = "FILE")]
    merge: Vec<PathBuf>,
}

impl Pack {
    pub fn run(self, app: &mut App) -> Outcome {
        app.prefer_release();
        let host = app.host()?;
        let catalog = host.catalog();
        let pack = find(&catalog, &self.pack)?;
        let out = self.out.clone().unwrap_or_else(|| format!("{}-{}.zip", pack.name, pack.version).into());
        may_replace(&out)?;
        link_alone(&catalog, &pack, host.provided())?;

        let failed = || about(format!("cannot pack {pack}"));
        let files = gather(&pack).map_err(failed())?;
        let libraries = self.libraries(app, &pack, &files)?;
        let archive = Archive::new(files, libraries).map_err(failed())?;
        let zip = archive.to_zip().map_err(cannot("write", &out))?;
        write_atomically(&out, &zip)?;

        let platforms = Vec::from_iter(archive.platforms().map(|platform| platform.to_string()));
        let shown = if platforms.is_empty() { "any platform".to_owned() } else { platforms.join(", ") };
        let hash = blake3::hash(&zip).to_string();
        app.output.result(
            &json!({ "event": "pack", "name": pack.name, "version": pack.version, "path": out.to_string_lossy(),
                     "platforms": platforms, "bytes": zip.len(), "blake3": hash }),
            &format!("Wrote {}: {pack} for {shown}, {} kB", out.display(), zip.len().div_ceil(1000)),
        );
        Ok(())
    }

    /// For each platform, the first of: a `--library`, the pack's own, one from a `--merge`.
    fn libraries(
        &self,
        app: &mut App,
        pack: &Arc<catalog::Pack>,
        files: &Files,
    ) -> Outcome<BTreeMap<Platform, Vec<u8>>> {
        let load = |path: &Path| -> Outcome<_> {
            let bytes = read_file(path)?;
            Ok((verify_library(pack, &path.to_string_lossy(), &bytes)?, bytes))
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
            let (theirs, more) = read_archive(path).map_err(failed())?.into_parts();
            if let Some(file) =
                files.keys().chain(theirs.keys()).find(|file| files.get(*file) != theirs.get(*file))
            {
                let what = if file == SourceDigest::FILE { "source" } else { file };
                let error = Diagnostic::error(format!("its {what} differs from that of {pack} here"));
                return Err(failed()(error.help("pack the same files on each platform").into()));
            }
            for (platform, bytes) in more {
                verify_library(pack, &format!("{} ({platform})", path.display()), &bytes)?;
                merged.push((platform, bytes));
            }
        }
        let own = match &pack.kind {
            _ if libraries.contains_key(&Platform::host()) => None,
            PackKind::Source { .. } => {
                app.cargo().build(std::slice::from_ref(pack), &Default::default())?.pop()
            }
            PackKind::Built { library } if library.exists() || libraries.len() + merged.len() == 0 => {
                Some(library.clone())
            }
            _ => None,
        };
        for (platform, bytes) in own.as_deref().map(load).transpose()?.into_iter().chain(merged) {
            libraries.entry(platform).or_insert(bytes);
        }
        Ok(libraries)
    }
}

fn find(catalog: &Catalog, wanted: &Wanted) -> Outcome<Arc<catalog::Pack>> {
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
fn gather(pack: &catalog::Pack) -> Outcome<Files> {
    let folder = pack.folder.clone().unwrap_or_default();
    let (mut found, mut waiting) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = waiting.pop() {
        let inner = folder.join(&prefix);
        for entry in fs::read_dir(&inner).map_err(cannot("list", &inner))? {
            let entry = entry.map_err(cannot("list", &inner))?;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if name.starts_with('.')
                || prefix.is_empty() && name != "assets" && !(is_licence(&name) && path.is_file())
            {
                continue;
            }
            if entry.file_name().to_str().is_none() {
                return Err(Diagnostic::error(format!("the name of {} is not UTF-8", path.display()))
                    .help("rename it")
                    .into());
            }
            // Links are followed. One that leads in a circle ends with the system's error for too many links.
            match fs::metadata(&path).map_err(cannot("read", &path))? {
                about if about.is_dir() => waiting.push(format!("{prefix}{name}/")),
                about => found.push((format!("{prefix}{name}"), about.len())),
            }
        }
    }
    within_limits(found.len(), found.iter().map(|(_, size)| *size))?;

    let mut files = Files::new();
    for (path, _) in found {
        files.insert(path.clone(), read_file(&folder.join(path))?);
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

fn read_file(path: &Path) -> Outcome<Vec<u8>> {
    // Asked before opening, since opening a pipe waits for a writer.
    let about = fs::metadata(path).map_err(cannot("read", path))?;
    if !about.is_file() || about.len() > Archive::MAX_BYTES {
        let error = Diagnostic::error(format!("{} is too large, or is not a regular file", path.display()));
        return Err(error.help("leave it out").into());
    }
    fs::read(path).map_err(cannot("read", path))
}
