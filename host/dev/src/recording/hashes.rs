//! What tells a replay that it runs other files than the recorded game did.

use std::collections::BTreeMap;
use std::fs;

use playset::World;
use playset_catalog::{Pack, PackKind};

/// Of the experience's file and those of its sets.
pub(super) fn mode_hash(world: &World) -> String {
    let mut hasher = blake3::Hasher::new();
    if let Some(mode) = world.experience() {
        hasher.update(mode.text().as_bytes());
        mode.sets.iter().for_each(|set| _ = hasher.update(&[0]).update(set.text().as_bytes()));
    }
    short(&hasher)
}

/// The version and hash of each active pack.
pub(super) fn pack_hashes(world: &World) -> BTreeMap<String, (semver::Version, String)> {
    let packs = world.features().map(|feature| &feature.pack);
    packs.map(|pack| (pack.name.to_string(), (pack.version.clone(), pack_hash(pack)))).collect()
}

/// Of the manifest and the source. The library stands in for a source that is not known.
fn pack_hash(pack: &Pack) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(pack.origin.text().as_bytes());
    match (pack.source_digest(), &pack.kind) {
        (Ok(Some(digest)), _) => _ = hasher.update(digest.as_bytes()),
        (_, PackKind::Built { library }) => _ = hasher.update(&fs::read(library).unwrap_or_default()),
        _ => {}
    }
    short(&hasher)
}

fn short(hasher: &blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..16].to_owned()
}
