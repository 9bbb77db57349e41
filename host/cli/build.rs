//! Lists the files that `playset new` writes: Playset's crates, the sample game and the Bevy game.
//!
//! It only lists them, so it needs no dependency. It watches nothing that it does not list, since each run
//! of it compiles this crate again.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What a crate needs to build, and the Bevy plugin's lock file and game.
const PARTS: [&str; 7] = ["Cargo.toml", "README.md", "build.rs", "src", "templates", "Cargo.lock", "game"];

fn main() -> io::Result<()> {
    let own = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    // A package has no workspace round it, so `tests/package` puts the files inside. Cargo would leave out a folder
    // that has a `Cargo.toml`, so each name there has one more ending.
    let carried = own.join("carried");
    let root = if carried.is_dir() { &carried } else { own.ancestors().nth(2).unwrap_or(&own) };
    println!("cargo::rerun-if-changed=build.rs");

    let mut files = Vec::new();
    // A vendored copy of this crate has no files, and its `playset new` says so. One in a game's `.playset/sdk` has
    // the other crates beside it, and no `host/`.
    if carried.is_dir() {
        collect(carried.clone(), &mut files)?;
    } else if root.join("sdk/playset-sdk/Cargo.toml").is_file() {
        let mut wanted = Vec::new();
        for parent in ["sdk", "host"].map(|name| root.join(name)).iter().filter(|parent| parent.is_dir()) {
            for folder in visible(parent)? {
                wanted.extend(PARTS.map(|name| folder.join(name)));
            }
        }
        let top = [
            "Cargo.toml",
            "Cargo.lock",
            "LICENSE-APACHE",
            "LICENSE-MIT",
            "sdk/LICENSE-APACHE",
            "sdk/LICENSE-MIT",
            "rustfmt.toml",
            "assets",
            "experiences",
            "features",
        ];
        wanted.extend(top.map(|name| root.join(name)));
        for path in wanted.into_iter().filter(|path| path.exists()) {
            println!("cargo::rerun-if-changed={}", path.display());
            collect(path, &mut files)?;
        }
    }

    let entries = files.iter().map(|path| {
        let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        let name = name.strip_suffix(".carried").unwrap_or(&name);
        format!("({name:?}, include_bytes!({:?})),\n", path.to_string_lossy())
    });
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("embedded.rs"), format!("&[\n{}]", entries.collect::<String>()))
}

fn collect(path: PathBuf, files: &mut Vec<PathBuf>) -> io::Result<()> {
    // Neither build output nor a pack that somebody installed in this checkout is part of the sample game.
    let is_foreign = ["CACHEDIR.TAG", ".playset-install"].iter().any(|mark| path.join(mark).exists());
    if path.is_file() {
        files.push(path);
    } else if path.is_dir() && !is_foreign {
        visible(&path)?.into_iter().try_for_each(|inner| collect(inner, files))?;
    }
    Ok(())
}

fn visible(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !matches!(name.as_encoded_bytes(), [b'.', ..] | [.., b'~']));
    names.sort();
    Ok(names.iter().map(|name| folder.join(name)).collect())
}
