//! Adds packs to a game: from archives, and from an index with their dependencies.

mod choose;
mod installation;
mod update;

use std::path::PathBuf;
use std::str::FromStr;

use playset::{Name, Progress};
use playset_catalog::{Catalog, Diagnostic, Diagnostics, Pack, Version, VersionReq};

use self::choose::Chooser;
pub use self::installation::Installation;
pub use self::update::Outdated;
use crate::archive::{Archive, FileList, LIST, SIGNED, Target};
use crate::fault::{Outcome, about};
use crate::index::Index;
use crate::staging::RECORD;
use crate::summary::{Arrival, Builds, Summary};
use crate::trust::Trust;

/// What [`install`] did, or an [`Installation`] did with one pack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Installed {
    /// The pack's name.
    pub name: Name,
    /// Its version.
    pub version: Version,
    /// Where it is.
    pub folder: PathBuf,
    /// False if the game had this very pack already.
    pub is_new: bool,
    /// One for each dependency that the game lacks, and one if its native code was left out.
    pub warnings: Diagnostics,
}

/// Adds a pack to the game of this catalog, beside its other versions, in
/// [`Folders::installed`](playset_catalog::Folders::installed). It runs none of the pack's code. A running world
/// finds it with its next change. An [`Installer`] does the same for several packs, and from an index.
///
/// # Errors
/// The archive has no library that this host would load or that the game's [`Trust`] allows, the game has another
/// pack of that name and version, a file cannot be written, or `progress` was canceled. Nothing has been added.
pub fn install(catalog: &Catalog, archive: Archive, progress: &Progress) -> Result<Installed, Diagnostics> {
    Ok(Installer::new(catalog)?.plan([archive.into()])?.run(progress)?.remove(0))
}

/// A pack to install: an [`Archive`], or one from the index, parsed from `NAME` or `NAME@REQUIREMENT`.
#[derive(Debug)]
pub struct PackRequest(Wanted);

#[derive(Debug)]
enum Wanted {
    Archive(Archive),
    Named(Name, VersionReq),
}

impl From<Archive> for PackRequest {
    fn from(archive: Archive) -> Self {
        Self(Wanted::Archive(archive))
    }
}

impl From<&Summary> for PackRequest {
    /// That very version, as a mod menu has shown it.
    fn from(pack: &Summary) -> Self {
        Self(Wanted::Named(pack.name, choose::exactly(&pack.version)))
    }
}

impl FromStr for PackRequest {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, versions) = text.split_once('@').unwrap_or((text, "*"));
        let name = Name::parse(name).ok().filter(|_| !name.contains('.'));
        let (Some(name), Ok(versions)) = (name, versions.parse()) else {
            return Err(Diagnostic::error(format!("`{text}` is not a pack's name with a requirement"))
                .help("write it as dash, dash@1.2 or dash@=1.2.0"));
        };
        Ok(Self(Wanted::Named(name, versions)))
    }
}

/// What a mod menu lists, installs and updates packs with. Nothing is written before [`Installation::run`].
///
/// ```no_run
/// use playset::{Host, Progress};
/// use playset_packaging::{Index, Installer};
///
/// let (host, progress) = (Host::builder().root("game").build()?, Progress::default());
/// let index = Index::open(Index::listed_by(host.folders())?, &progress)?;
/// let installation = Installer::new(&host.catalog())?.index(index).plan(["quest@1".parse()?])?;
/// for pack in installation.packs() {
///     println!("{} {}: {} bytes of {}", pack.name, pack.version, pack.download_bytes, pack.code);
/// }
/// installation.run(&progress)?;
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Installer {
    catalog: Catalog,
    trust: Trust,
    index: Index,
}

impl Installer {
    /// For the game of this catalog, with the keys that its folders trust, and no index.
    ///
    /// # Errors
    /// As for [`Trust::load`].
    pub fn new(catalog: &Catalog) -> Result<Self, Diagnostics> {
        Ok(Self { catalog: catalog.clone(), trust: Trust::load(catalog.folders())?, index: Index::default() })
    }

    /// Goes by this in place of the keys in the game's folders.
    pub fn trust(self, trust: Trust) -> Self {
        Self { trust, ..self }
    }

    /// Takes packs and their dependencies from here.
    pub fn index(self, index: Index) -> Self {
        Self { index, ..self }
    }

    /// The packs that have been installed, and that [`uninstall`](crate::uninstall()) can remove: by name, then
    /// newest first.
    pub fn installed(&self) -> Vec<Summary> {
        let (catalog, features) = (self.catalog.rescan(), self.catalog.folders().installed());
        let summary = |pack: &Pack| {
            let folder = pack.folder.as_ref().filter(|folder| folder.parent() == features.as_deref())?;
            let record = FileList::read(&folder.join(RECORD)).ok()?;
            let targets = [Target::host(), Target::Sandbox].into_iter();
            let targets = targets.filter(|target| record.files.contains_key(&target.file(pack)));
            let signers = FileList::read(&folder.join(SIGNED).join(LIST)).and_then(|list| list.signers());
            let signers = signers.unwrap_or_default();
            // What is there is told as it is, whatever the game trusts today.
            let builds =
                Builds { platforms: targets.map(|it| it.to_string()).collect(), signers: Vec::new() };
            Some(Summary {
                unpacked_bytes: record.bytes(),
                signers: signers.iter().map(|key| self.trust.signer(key)).collect(),
                ..builds.summary(pack, &Trust::default(), Arrival::Installed)
            })
        };
        catalog.packs().filter_map(|pack| summary(pack)).collect()
    }

    /// Works out what to install for these packs. With an index, the dependencies that the game lacks come too,
    /// in the newest versions that the game's resolver finds to fit. With none, each of those is a warning.
    ///
    /// # Errors
    /// A pack is not in the index, no versions fit together, or one of them is for another platform or is native
    /// code that the game does not trust.
    pub fn plan(&self, packs: impl IntoIterator<Item = PackRequest>) -> Result<Installation, Diagnostics> {
        let (mut chooser, mut archives, mut named) = (Chooser::new(self)?, Vec::new(), Vec::new());
        for PackRequest(wanted) in packs {
            match wanted {
                Wanted::Archive(archive) => archives.push(archive),
                Wanted::Named(name, versions) => named.push((name, versions)),
            }
        }
        archives.iter().for_each(|archive| chooser.have(archive.manifest()));
        let mut present = Vec::new();
        for (name, versions) in named {
            let pack = chooser.add(name, &versions).map_err(about(format!("cannot install `{name}`")))?;
            present.extend(pack.folder.clone().map(|folder| Installed::at(&pack, folder)));
        }
        for pack in archives.iter().map(Archive::pack).filter(|_| !self.index.locations().is_empty()) {
            let added = chooser.add(pack.name, &choose::exactly(&pack.version));
            added.map_err(about(format!("cannot install {pack}")))?;
        }
        Installation::new(self, chooser.into_offers(), archives, present)
    }

    /// Works out the newer versions that fit: see [`outdated`](Self::outdated). They go beside the old.
    ///
    /// # Errors
    /// The game's overrides are damaged.
    pub fn plan_update(&self) -> Result<Installation, Diagnostics> {
        Installation::new(self, update::choose(self)?.into_offers(), Vec::new(), Vec::new())
    }

    /// The game's packs of which the index has a newer version, by name. Source packs and linked ones are left out.
    ///
    /// # Errors
    /// As for [`plan_update`](Self::plan_update).
    pub fn outdated(&self) -> Result<Vec<Outdated>, Diagnostics> {
        update::outdated(self)
    }
}

impl Installed {
    fn at(pack: &Pack, folder: PathBuf) -> Self {
        Self {
            name: pack.name,
            version: pack.version.clone(),
            folder,
            is_new: false,
            warnings: Diagnostics::new(),
        }
    }
}

pub(crate) fn install_folder(catalog: &Catalog) -> Outcome<PathBuf> {
    catalog.folders().installed().ok_or_else(|| {
        Diagnostic::error("this game has no folder to install packs in")
            .help("give one with `HostBuilder::root` or `HostBuilder::user_folder`")
            .into()
    })
}
