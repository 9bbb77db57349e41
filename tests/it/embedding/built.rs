//! Builds packs with cargo, and lays them out as a shipped game has them.

use std::env::{self, consts::DLL_EXTENSION};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Built {
    source: PathBuf,
    library: PathBuf,
}

/// Runs `cargo build` with these arguments, and gives the packs that it built.
pub fn packs(workspace: &Path, args: &[&str]) -> Vec<Built> {
    let output = Command::new(env::var_os("CARGO").unwrap_or(env!("CARGO").into()))
        .args(["build", "--lib", "--locked", "--message-format=json-render-diagnostics"])
        .args(args)
        .current_dir(workspace)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let pack = |line: &str| {
        let artifact: Value = serde_json::from_str(line).ok()?;
        let source = Path::new(artifact["manifest_path"].as_str()?).parent()?.to_owned();
        let mut files = artifact["filenames"].as_array()?.iter().filter_map(Value::as_str).map(PathBuf::from);
        let library = files.find(|file| file.extension().is_some_and(|end| end == DLL_EXTENSION))?;
        source.join("feature.toml").exists().then_some(Built { source, library })
    };
    String::from_utf8_lossy(&output.stdout).lines().filter_map(pack).collect()
}

/// A game folder with each pack's manifest, library and assets, and no source.
pub fn game(packs: &[Built]) -> TempDir {
    let game = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for Built { source, library } in packs {
        let folder = game.path().join("features").join(source.file_name().unwrap());
        fs::create_dir_all(folder.join("assets")).unwrap();
        for asset in fs::read_dir(source.join("assets")).into_iter().flatten().map(Result::unwrap) {
            fs::copy(asset.path(), folder.join("assets").join(asset.file_name())).unwrap();
        }
        fs::copy(library, folder.join(library.file_name().unwrap())).unwrap();
        let mut manifest = fs::read_to_string(source.join("feature.toml")).unwrap();
        if !manifest.contains("\nlibrary =") {
            manifest.insert_str(0, &format!("library = {:?}\n", source.file_name().unwrap()));
        }
        fs::write(folder.join("feature.toml"), manifest).unwrap();
    }
    game
}
