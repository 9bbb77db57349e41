//! Packs on today's SDK, in a host that is built on the frozen ABI of release 1.0.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::fixture::{SOURCES, build};

/// Gives manifests their usual name, and leaves alone a file that is there already, so that cargo does too.
fn thaw(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name().to_str().unwrap().trim_end_matches(".frozen"));
        if entry.path().is_dir() {
            thaw(&entry.path(), &target);
        } else if fs::read(&target).ok() != fs::read(entry.path()).ok() {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

static HOST: LazyLock<PathBuf> = LazyLock::new(|| {
    let (sources, scratch) = (Path::new(SOURCES), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let (folder, target) = (scratch.join("first_host"), scratch.with_file_name("fixtures"));
    thaw(&sources.with_file_name("first_host"), &folder);
    thaw(&sources.with_file_name("release-1.0").join("sdk"), &folder.join("sdk"));
    // The versions of other crates that the fixture packs have built already.
    fs::copy(sources.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.arg("build").current_dir(folder).env("CARGO_TARGET_DIR", &target).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    target.join(format!("debug/first_host{EXE_SUFFIX}"))
});

fn run(pack: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("pack.library");
    fs::write(&library, build(pack)).unwrap();
    let output = Command::new(&*HOST).arg(library).arg(format!("{pack}__1_2e0_2e0")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn a_pack_that_uses_nothing_new_loads() {
    assert_eq!(run("unruly"), ["unruly 1.0.0 is staged"]);
}

#[test]
fn a_call_of_a_later_table_is_unsupported_and_the_rest_works() {
    let lines = run("newcomer");
    assert_eq!(lines[1], "old: tick 7");
    assert!(
        lines[2].starts_with("new: Err(Unsupported: this game's Playset lacks the capability `ledger/1`"),
        "{lines:?}"
    );
}
