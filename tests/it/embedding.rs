//! What a game that embeds Playset relies on.

mod built;
mod dependencies;
mod guide;
mod services;
mod worlds;

use std::path::Path;
use std::sync::LazyLock;

use built::Built;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The packs around the service `tally`, each built on its own version of the service's crate.
static TALLY: LazyLock<Vec<Built>> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("fixtures");
    let args = ["--workspace", "--target-dir", target.to_str().unwrap()];
    built::packs(&Path::new(ROOT).join("tests/fixtures/services"), &args)
});
