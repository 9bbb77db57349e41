//! `playset install`

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, io};

use playset_catalog::{Catalog, Diagnostic, Diagnostics, Pack, Version};
use playset_loader::Platform;
use serde_json::json;

use crate::app::App;
use crate::archive::{Archive, Files, Index};
use crate::outcome::Outcome;
use crate::staging::Staging;

/// The file that marks a pack's folder as this command's work, and lists what it wrote.
pub(super) const RECORD: &str = ".playset-install";

/// Check an archive from `playset pack`, and add its pack to this game, beside other versions
#[derive(clap::Args)]
pub(crate) struct Install {
    /// The archive. A pack's code gets the game's rights, so install only what you trust
    file: PathBuf,
}

impl Install {
    pub fn run(self, app: &mut App) -> Outcome {
        let root = app.root()?;
        let failed = || about(format!("cannot install {}", self.file.display()));
        let archive = read_archive(&self.file).map_err(failed())?;
        let pack = archive.pack().clone();
        let files = archive.unpack(Platform::host()).map_err(|error| failed()(error.into()))?;
        let (folder, is_new) = put_in_place(&root, &pack, files).map_err(failed())?;

        let catalog = Catalog::scan(&root);
        for needed in pack.required() {
            if !catalog.versions(needed.name).iter().any(|other| needed.accepts(&other.version)) {
                let text =
                    format!("{pack} needs {} {}, which is not in features/", needed.name, needed.version);
                app.output.diagnostics(&[Diagnostic::warning(text).help("install that too")]);
            }
        }
        let (name, shown) = (pack.name, folder.strip_prefix(&root).unwrap_or(&folder).display());
        app.output.result(
            &json!({ "event": "install", "name": name, "version": pack.version, "path": folder.to_string_lossy(), "new": is_new }),
            &match (is_new, catalog.versions(name).len()) {
                (false, _) => format!("{pack} is in {shown} already"),
                (true, ..=1) => format!("Installed {pack} in {shown}. In a running game, type `enable {name}`"),
                (true, _) => format!("Installed {pack} in {shown}. In a running game, type `reload {name}`"),
            },
        );
        Ok(())
    }
}

/// Gives the pack's folder, and whether it is new.
fn put_in_place(root: &Path, pack: &Pack, mut files: Files) -> Outcome<(PathBuf, bool)> {
    let features = root.join("features");
    let staging = Staging::new(&features)?;
    let catalog = Catalog::scan(root);
    let twin = catalog.versions(pack.name).iter().find(|other| other.version == pack.version);
    if let Some(folder) = twin.and_then(|twin| twin.folder.clone()) {
        if files.iter().all(|(path, bytes)| fs::read(folder.join(path)).is_ok_and(|there| there == *bytes)) {
            return Ok((folder, false));
        }
        let help = if folder.join(RECORD).exists() {
            format!(
                "run `playset uninstall {}@{}` first, or give the new one its own version",
                pack.name, pack.version
            )
        } else {
            "move that folder away, or give the new one its own version".to_owned()
        };
        return Err(Diagnostic::error(format!("a different {pack} is in {}", folder.display()))
            .help(help)
            .into());
    }
    let folder = features.join(format!("{}-{}", pack.name, pack.version));
    files.insert(RECORD.to_owned(), Index::of(pack, &files).to_json().into());
    staging.create(&folder, &files).map(|()| (folder, true))
}

pub(super) fn read_archive(path: &Path) -> Outcome<Archive> {
    // Asked before opening, since opening a pipe waits for a writer.
    let file = fs::metadata(path).and_then(|about| match about.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("it is not a file")),
    });
    let help = "give an archive that `playset pack` made";
    Archive::read(BufReader::new(file.map_err(|error| Diagnostic::error(error.to_string()).help(help))?))
}

/// Starts each message with what was being done.
pub(super) fn about(what: String) -> impl Fn(Diagnostics) -> Diagnostics {
    move |faults| {
        Diagnostics::from_iter(faults.into_iter().map(|mut fault| {
            fault.message = format!("{what}: {}", fault.message);
            fault
        }))
    }
}

/// `NAME` or `NAME@VERSION`.
#[derive(Clone)]
pub(super) struct Wanted {
    pub name: String,
    version: Option<Version>,
}

impl Wanted {
    pub fn covers(&self, name: &str, version: &Version) -> bool {
        self.name == name && self.version.as_ref().is_none_or(|wanted| wanted == version)
    }
}

impl FromStr for Wanted {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, version) =
            text.split_once('@').map_or((text, None), |(name, version)| (name, Some(version)));
        let version =
            version.map(str::parse).transpose().map_err(|_| "write the whole version, as in dash@1.2.0")?;
        Ok(Self { name: name.to_owned(), version })
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.version.iter().try_for_each(|version| write!(f, " {version}"))
    }
}
