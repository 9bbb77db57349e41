//! What can be learnt from a library's bytes, with none of its code run.

use object::{ExportTarget, NameOrOrdinal, Object, ObjectSection};
use playset_abi::{MAJOR, MINOR, Stamp};

use crate::error::{REBUILD, UPGRADE};
use crate::{LoadError, Platform, module, structure};

/// A library holds several packs if its crate depends on other packs' crates.
const MAX_PACKS: usize = 256;

/// The pack that a manifest says a library holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expected<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its version, as the manifest writes it.
    pub version: &'a str,
}

/// A whole library with at least one pack in it, for any platform.
#[derive(Clone, Debug)]
pub struct Inspection {
    platform: Platform,
    pub(crate) packs: Vec<Export>,
}

#[derive(Clone, Debug)]
pub(crate) struct Export {
    pub stamp: Stamp,
    /// The symbol of its entry.
    pub symbol: String,
}

/// Checks that these bytes are a whole dynamic library or WebAssembly module with a pack in it. It runs nothing
/// and reads no file.
///
/// A library for another platform passes: see [`Inspection::platform`].
///
/// ```
/// let error = playset_loader::inspect(b"<html>404 Not Found</html>").unwrap_err();
/// assert_eq!(error.to_string(), "the file is not a dynamic library");
/// ```
///
/// # Errors
/// If the bytes are something else, are cut short or have a hole, or export no pack.
pub fn inspect(bytes: &[u8]) -> Result<Inspection, LoadError> {
    if bytes.starts_with(module::MAGIC) {
        let packs = module::stamps(bytes)?.into_iter().map(|stamp| Export { stamp, symbol: String::new() });
        return Inspection::new(Platform::WASM, packs.collect());
    }
    let file = structure::parse(bytes)?;
    let platform = Platform::of(&file);
    let (mut packs, mut entries) = (Vec::new(), Vec::new());
    for export in file.exports().map_err(structure::unreadable)? {
        let export = export.map_err(structure::unreadable)?;
        let (NameOrOrdinal::Name(name), ExportTarget::Address { address }) = (export.name(), export.target())
        else {
            continue;
        };
        // Mach-O puts an underscore before every name.
        let name = if platform.os == "macos" { name.strip_prefix(b"_").unwrap_or(name) } else { name };
        let Ok(name) = str::from_utf8(name) else { continue };
        if let Some(suffix) = name.strip_prefix(Stamp::SYMBOL_PREFIX) {
            let stamp = file
                .sections()
                .find_map(|section| Stamp::read(section.data_range(address, Stamp::SIZE as u64).ok()??))
                .ok_or_else(|| LoadError::damaged("its name and version cannot be read"))?;
            packs.push(Export { stamp, symbol: format!("{}{suffix}", Stamp::ENTRY_PREFIX) });
        } else if name.starts_with(Stamp::ENTRY_PREFIX) {
            entries.push(name.to_owned());
        }
        if packs.len().max(entries.len()) > MAX_PACKS {
            return Err(too_many());
        }
    }
    if let Some(pack) = packs.iter().find(|pack| !entries.contains(&pack.symbol)) {
        return Err(LoadError::damaged(format_args!("it does not export `{}`", pack.symbol)));
    }
    packs.sort_by(|a, b| a.symbol.cmp(&b.symbol));
    Inspection::new(platform, packs)
}

fn too_many() -> LoadError {
    LoadError::new(format!("holds over {MAX_PACKS} packs"), "build one library a pack")
}

impl Inspection {
    fn new(platform: Platform, packs: Vec<Export>) -> Result<Self, LoadError> {
        match packs.len() {
            0 => Err(LoadError::new(
                format!("is a library for {platform}, but not a Playset pack"),
                "check `library` in feature.toml, and that the crate exports its pack with the SDK's macro",
            )),
            1..=MAX_PACKS => Ok(Self { platform, packs }),
            _ => Err(too_many()),
        }
    }

    /// What the library was built for.
    pub fn platform(&self) -> Platform {
        self.platform
    }

    /// What each pack in the library says about itself.
    pub fn stamps(&self) -> impl Iterator<Item = &Stamp> {
        self.packs.iter().map(|pack| &pack.stamp)
    }

    /// Checks all that [`Loader::load`](crate::Loader::load) does before approval, except the platform.
    ///
    /// # Errors
    /// If it is another pack or version, is for an ABI that this host lacks, or aborts on a panic.
    pub fn verify(&self, expected: Expected<'_>) -> Result<(), LoadError> {
        self.find(expected).map(drop)
    }

    pub(crate) fn find(&self, Expected { name, version }: Expected<'_>) -> Result<&Export, LoadError> {
        let mut named = self.packs.iter().filter(|pack| pack.stamp.name() == name);
        if let Some(pack) = named.clone().find(|pack| pack.stamp.version() == version) {
            return usable(&pack.stamp, self.platform).map(|()| pack);
        }
        if let Some(pack) = named.next() {
            return Err(LoadError::new(
                format!("was built as {name} {}, but its manifest says {version}", pack.stamp.version()),
                "rebuild the pack, or put the library of that version beside the manifest",
            ));
        }
        let found: Vec<_> =
            self.stamps().map(|stamp| format!("`{}` {}", stamp.name(), stamp.version())).collect();
        Err(LoadError::new(
            format!("is the library of another pack, {}, not of `{name}`", found.join(" and ")),
            format!("put the library of {name} {version} there, or correct `library` in feature.toml"),
        ))
    }
}

/// Whether this host can run a pack with this stamp.
pub(crate) fn usable(stamp: &Stamp, platform: Platform) -> Result<(), LoadError> {
    let (major, minor) = stamp.abi();
    let versions = || format!("(ABI {major}.{minor}, and this one has {MAJOR}.{MINOR})");
    if (major, minor) > (MAJOR, MINOR) {
        Err(LoadError::new(format!("needs a newer Playset {}, so upgrade to load it", versions()), UPGRADE))
    } else if major < MAJOR {
        Err(LoadError::new(format!("was built for an older Playset {}", versions()), REBUILD))
    } else if !stamp.unwinds() && platform != Platform::WASM {
        Err(LoadError::new(
            "was built with `panic = \"abort\"`, so a panic in it would end the game",
            "remove `panic = \"abort\"` from the cargo profile, and rebuild the pack",
        ))
    } else {
        Ok(())
    }
}
