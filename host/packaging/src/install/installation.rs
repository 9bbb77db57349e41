//! Fetches and checks packs aside, and then adds them all at once.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use playset::Progress;
use playset_catalog::{Catalog, Diagnostic, Diagnostics, Pack};

use super::{Installed, Installer, install_folder};
use crate::archive::{Archive, FileList, Files, SIGNED, Target};
use crate::fault::{Outcome, Span, about};
use crate::index::Offered;
use crate::staging::{RECORD, Staging};
use crate::summary::{Arrival, Builds, Summary};

/// What an [`Installer`] has worked out. Show its [`packs`](Self::packs), and then [`run`](Self::run) it.
#[derive(Debug)]
#[must_use = "nothing is installed until it is run"]
pub struct Installation {
    catalog: Catalog,
    packs: Vec<Summary>,
    /// One for each of `packs`.
    steps: Vec<Step>,
    /// What was asked for by name, and is there already.
    present: Vec<Installed>,
}

#[derive(Debug)]
struct Step {
    source: Source,
    targets: Vec<Target>,
    /// Whether it has native code for this platform that is not to be unpacked.
    loses_native: bool,
}

#[derive(Debug)]
enum Source {
    Archive(Archive),
    Index(Offered),
}

impl Source {
    fn blame(&self) -> impl Fn(Diagnostics) -> Diagnostics + use<> {
        about(match self {
            Self::Archive(archive) => format!("cannot install {}", archive.label()),
            Self::Index(offered) => format!("cannot install {}", offered.entry.pack),
        })
    }
}

impl Installation {
    pub(super) fn new(
        Installer { catalog, trust, .. }: &Installer,
        offers: Vec<&Offered>,
        archives: Vec<Archive>,
        present: Vec<Installed>,
    ) -> Outcome<Self> {
        let (mut packs, mut steps, mut faults) = (Vec::new(), Vec::new(), Diagnostics::new());
        let offers = offers.into_iter().cloned().map(Source::Index);
        for source in offers.chain(archives.into_iter().map(Source::Archive)) {
            let (pack, builds, download_bytes, unpacked_bytes) = match &source {
                Source::Index(Offered { entry, .. }) => {
                    (&entry.pack, entry.builds.clone(), entry.size, entry.unpacked)
                }
                Source::Archive(archive) => (archive.manifest(), Builds::of(archive), 0, archive.bytes()),
            };
            match builds.choose(pack, trust, Arrival::Installed) {
                Ok(targets) => {
                    let summary = builds.summary(pack, trust, Arrival::Installed);
                    packs.push(Summary { download_bytes, unpacked_bytes, ..summary });
                    let host = Target::host();
                    let loses_native =
                        builds.platforms.contains(&host.to_string()) && !targets.contains(&host);
                    steps.push(Step { source, targets, loses_native });
                }
                Err(fault) => faults.extend(source.blame()(fault.into())),
            }
        }
        faults.or(Self { catalog: catalog.clone(), packs, steps, present })
    }

    /// What it will install: first what comes from the index, with dependencies before what needs them, and then
    /// the archives.
    pub fn packs(&self) -> &[Summary] {
        &self.packs
    }

    /// Fetches each pack, checks it against its hash and signatures, and adds them all at one moment. It runs none
    /// of their code. Gives one result for each of its packs, and then one for each that the game had already.
    ///
    /// # Errors
    /// A download fails or is not as listed, a library would not load, the game has another pack of that name and
    /// version, a file cannot be written, or `progress` was canceled. Nothing has been added.
    pub fn run(self, progress: &Progress) -> Result<Vec<Installed>, Diagnostics> {
        if self.steps.is_empty() {
            return Ok(self.present);
        }
        let features = install_folder(&self.catalog)?;
        let staging = Staging::new(&features)?.reporting(progress);
        // Read again now that no other install can run.
        let mut batch = Batch { catalog: self.catalog.rescan(), features, staging, lists: BTreeMap::new() };
        let work = |pack: &Summary| pack.download_bytes + pack.unpacked_bytes;
        let (total, mut done, mut results) = (self.packs.iter().map(work).sum(), 0, Vec::new());
        for (step, pack) in self.steps.into_iter().zip(&self.packs) {
            let whole = Span::whole(progress);
            let fetching = whole.part(done, pack.download_bytes, total);
            let writing = whole.part(done + pack.download_bytes, pack.unpacked_bytes, total);
            let blame = step.source.blame();
            results.push(batch.add(step, fetching, writing).map_err(blame)?);
            done += work(pack);
        }
        batch.staging.put_in_place(&Vec::from_iter(batch.lists.into_keys()))?;
        progress.report_part("installed".to_owned(), 1.0);

        let catalog = batch.catalog.rescan();
        let results = results.into_iter().map(|(pack, mut installed)| {
            installed.warnings.extend(lacking(&catalog, &pack));
            installed
        });
        Ok(results.chain(self.present).collect())
    }
}

struct Batch {
    catalog: Catalog,
    features: PathBuf,
    staging: Staging,
    /// The folders that wait to be put in place, with what they hold.
    lists: BTreeMap<PathBuf, FileList>,
}

impl Batch {
    fn add(&mut self, step: Step, fetching: Span<'_>, writing: Span<'_>) -> Outcome<(Arc<Pack>, Installed)> {
        let archive = match step.source {
            Source::Archive(archive) => archive,
            Source::Index(Offered { entry, location }) => {
                let mut zip = Vec::new();
                location.fetch(&entry, 0, fetching.progress, &mut |bytes| {
                    zip.extend_from_slice(bytes);
                    entry.arrived(zip.len() as u64, fetching)
                })?;
                entry.open(blake3::hash(&zip), Cursor::new(zip))?
            }
        };
        let pack = archive.manifest().clone();
        let files = archive.unpack(&step.targets)?;
        if let Some(folder) = twin(&self.catalog, &pack, &files, &self.features)? {
            return Ok((pack.clone(), Installed::at(&pack, folder)));
        }
        let folder = self.features.join(format!("{}-{}", pack.name, pack.version));
        let (mut installed, list) = (Installed::at(&pack, folder.clone()), FileList::of(&pack, &files));
        match self.lists.get(&folder) {
            Some(earlier) if *earlier == list => return Ok((pack, installed)),
            Some(_) => {
                return Err(Diagnostic::error("two different ones were given").help("leave one out").into());
            }
            None => self.staging.prepare(&folder, &pack, files, writing)?,
        }
        self.lists.insert(folder, list);
        installed.is_new = true;
        installed.warnings.extend(step.loses_native.then(|| {
            Diagnostic::warning(format!(
                "{pack} runs sandboxed, since no trusted key has signed its native code"
            ))
            .help("to run that, trust its author with `playset trust FILE.pub`, and install it anew")
        }));
        Ok((pack, installed))
    }
}

/// The folder in which the game has this very pack already.
fn twin(catalog: &Catalog, pack: &Pack, files: &Files, features: &Path) -> Outcome<Option<PathBuf>> {
    let twin = catalog.versions(pack.name).iter().find(|other| other.version == pack.version);
    let Some(folder) = twin.and_then(|twin| twin.folder.clone()) else { return Ok(None) };
    let mut own = files.iter().filter(|(path, _)| !path.starts_with(SIGNED));
    if own.all(|(path, bytes)| fs::read(folder.join(path)).is_ok_and(|there| there == *bytes)) {
        return Ok(Some(folder));
    }
    let help = if folder.starts_with(features) && folder.join(RECORD).exists() {
        format!(
            "run `playset uninstall {}@{}` first, or give the new one its own version",
            pack.name, pack.version
        )
    } else {
        "move that folder away, or give the new one its own version".to_owned()
    };
    Err(Diagnostic::error(format!("a different {pack} is in {}", folder.display())).help(help).into())
}

/// A warning for each dependency that the game lacks.
fn lacking(catalog: &Catalog, pack: &Pack) -> Diagnostics {
    let lacks = pack
        .required()
        .filter(|needed| !catalog.versions(needed.name).iter().any(|other| needed.accepts(&other.version)));
    Diagnostics::from_iter(lacks.map(|needed| {
        let text = format!("{pack} needs {} {}, which is not in features/", needed.name, needed.version);
        Diagnostic::warning(text).help("install that too")
    }))
}
