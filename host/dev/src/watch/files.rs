//! The files that are watched, as they were last seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

/// When a file was written, and its size.
type Stamp = (Option<SystemTime>, u64);

pub(super) struct Files {
    /// All that is in these counts, behind links too.
    pub trees: Vec<PathBuf>,
    /// Files elsewhere that count too.
    others: BTreeSet<PathBuf>,
    stamps: BTreeMap<PathBuf, Stamp>,
    /// Each file as it was when its last save was reported, unless it could not be read.
    reported: BTreeMap<PathBuf, Option<(Stamp, blake3::Hash)>>,
}

impl Files {
    pub fn new(trees: Vec<PathBuf>) -> Self {
        let mut files =
            Self { trees, others: BTreeSet::new(), stamps: BTreeMap::new(), reported: BTreeMap::new() };
        files.look_at_all();
        files
    }

    /// Says whether it did not count before.
    pub fn add(&mut self, file: &Path) -> bool {
        let is_new = !self.trees.iter().any(|tree| file.starts_with(tree)) && self.others.insert(file.into());
        if is_new {
            self.look_at(file);
        }
        is_new
    }

    pub fn counts(&self, path: &Path) -> bool {
        let inside = self.trees.iter().find_map(|tree| path.strip_prefix(tree).ok());
        inside.map_or_else(|| self.others.contains(path), is_game_file)
    }

    /// The files that have come, gone or changed since they were last looked at.
    pub fn look_at_all(&mut self) -> Vec<PathBuf> {
        let all = Vec::from_iter(self.trees.iter().chain(&self.others).cloned());
        all.iter().flat_map(|path| self.look_at(path)).collect()
    }

    /// The same, for one file or folder.
    pub fn look_at(&mut self, path: &Path) -> Vec<PathBuf> {
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        let found = walk.filter_entry(|entry| self.counts(entry.path())).flatten();
        let now = BTreeMap::from_iter(found.filter_map(|entry| {
            let about = entry.metadata().ok().filter(Metadata::is_file)?;
            Some((entry.into_path(), stamp(&about)))
        }));
        let known = self.stamps.range(path.to_owned()..).map(|(file, _)| file);
        let known = known.take_while(|file| file.starts_with(path));
        let mut changed = Vec::from_iter(known.filter(|file| !now.contains_key(*file)).cloned());
        for gone in &changed {
            self.stamps.remove(gone);
        }
        for (file, stamp) in now {
            if self.stamps.insert(file.clone(), stamp) != Some(stamp) {
                changed.push(file);
            }
        }
        changed
    }

    /// Says whether a file is other than at the last call. One save makes several notices, and on a busy
    /// machine some come after it has been reported.
    pub fn is_news(&mut self, path: &Path) -> bool {
        let read = |file: File| {
            Some((stamp(&file.metadata().ok()?), blake3::Hasher::new().update_reader(file).ok()?.finalize()))
        };
        let now = path.is_file().then(|| File::open(path).ok().and_then(read)).flatten();
        self.reported.insert(path.to_owned(), now) != Some(now)
    }
}

fn stamp(about: &Metadata) -> Stamp {
    (about.modified().ok(), about.len())
}

/// Leaves out what editors and cargo write for themselves. The path starts inside one of the trees.
fn is_game_file(path: &Path) -> bool {
    let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
    let is_scratch = |name: &str| {
        name.starts_with(['.', '#'])
            || name.ends_with('~')
            || name.ends_with(".tmp")
            || name.contains("___jb_")
    };
    // Cargo makes `target` under a name with six random letters and digits more.
    let is_random = |end: &str| end.len() == 6 && end.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_cargos = parts.get(1).is_some_and(|name| {
        name == "Cargo.lock"
            || name.strip_prefix("target").is_some_and(|end| end.is_empty() || is_random(end))
    });
    // Vim probes a folder with a file named 4913.
    !is_cargos && !parts.iter().any(|part| is_scratch(part) || part == "4913")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_look_finds_what_came_changed_and_went_and_finds_it_once() {
        let tree = tempfile::tempdir().unwrap();
        let [kept, changed, gone, new] = ["a", "b", "c", "d"].map(|name| tree.path().join(name));
        for file in [&kept, &changed, &gone] {
            fs::write(file, "").unwrap();
        }
        let mut files = Files::new(vec![tree.path().to_owned()]);
        fs::write(&changed, "more").and(fs::write(&new, "")).and(fs::remove_file(&gone)).unwrap();
        assert_eq!(files.look_at_all(), [gone, changed, new]);
        assert!(files.look_at_all().is_empty());
    }

    #[test]
    fn scratch_files_and_build_output_are_no_saves() {
        for path in [
            "dash/src/lib.rs",
            "target_dummies/feature.toml",
            "dash/assets/target/a.png",
            "sets/a.toml",
            "dash/targeting/src/lib.rs",
        ] {
            assert!(is_game_file(Path::new(path)), "{path}");
        }
        for path in [
            "dash/.feature.toml.swp",
            "dash/src/lib.rs~",
            "dash/target/debug/libdash.so",
            ".git/index",
            "dash/targetA1b2C3/CACHEDIR.TAG",
        ] {
            assert!(!is_game_file(Path::new(path)), "{path}");
        }
    }
}
