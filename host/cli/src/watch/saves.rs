//! The files of a game that have been saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use playset::Diagnostic;

use crate::command::Outcome;

/// One save is often several writes, and a copy many. They count once the disk has been quiet this long.
const QUIET: Duration = Duration::from_millis(50);

pub(super) struct Saves {
    watcher: RecommendedWatcher,
    events: Receiver<(Instant, Event)>,
    /// All that is in these counts.
    trees: [PathBuf; 2],
    /// Files elsewhere that count too.
    files: BTreeSet<PathBuf>,
    saved: BTreeSet<PathBuf>,
    last: Instant,
}

impl Saves {
    pub fn start(root: &Path) -> Outcome<Self> {
        let unable = |error: notify::Error| {
            Diagnostic::error(format!("cannot watch the game folder: {error}"))
                .help("if the system's limit on watches is the cause, raise it or close another program that watches")
        };
        let (sender, events) = mpsc::channel();
        let send = move |event: notify::Result<Event>| {
            if let Some(event) = event.ok().filter(|event| changes_content(event.kind)) {
                let _ = sender.send((Instant::now(), event));
            }
        };
        let mut watcher = notify::recommended_watcher(send).map_err(unable)?;
        // The folder itself is watched for a tree that is made, or put in place, later.
        watcher.watch(root, RecursiveMode::NonRecursive).map_err(unable)?;
        let trees = ["features", "experiences"].map(|name| root.join(name));
        for tree in trees.iter().filter(|tree| tree.is_dir()) {
            watcher.watch(tree, RecursiveMode::Recursive).map_err(unable)?;
        }
        Ok(Self {
            watcher,
            events,
            trees,
            files: BTreeSet::new(),
            saved: BTreeSet::new(),
            last: Instant::now(),
        })
    }

    /// Its folder is watched, since many editors save by replacing the file.
    pub fn add_file(&mut self, file: PathBuf) {
        if self.trees.iter().any(|tree| file.starts_with(tree)) || self.files.contains(&file) {
            return;
        }
        // A folder that cannot be watched only costs its reloads.
        let _ = file.parent().map(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive));
        self.files.insert(file);
    }

    pub fn receive(&mut self) {
        for (when, event) in self.events.try_iter() {
            for path in event.paths {
                if self.trees.contains(&path) && path.is_dir() {
                    let _ = self.watcher.watch(&path, RecursiveMode::Recursive);
                }
                let inside = self.trees.iter().find_map(|tree| path.strip_prefix(tree).ok());
                if inside.map_or_else(|| self.files.contains(&path), is_game_file) {
                    self.saved.insert(path);
                    self.last = when;
                }
            }
        }
    }

    pub fn take(&mut self) -> Option<BTreeSet<PathBuf>> {
        (!self.saved.is_empty() && self.last.elapsed() >= QUIET).then(|| std::mem::take(&mut self.saved))
    }
}

fn changes_content(kind: EventKind) -> bool {
    match kind {
        EventKind::Access(access) => access == AccessKind::Close(AccessMode::Write),
        EventKind::Modify(ModifyKind::Metadata(_)) => false,
        _ => true,
    }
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
    // Vim probes a folder with a file named 4913, and cargo makes `target` under a name that starts so.
    let is_cargos = parts
        .get(1)
        .is_some_and(|name| (name.starts_with("target") && !name.contains('.')) || name == "Cargo.lock");
    !is_cargos && !parts.iter().any(|part| is_scratch(part) || part == "4913")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scratch_files_and_build_output_are_no_saves() {
        for path in
            ["dash/src/lib.rs", "target_dummies/feature.toml", "dash/assets/target/a.png", "sets/a.toml"]
        {
            assert!(is_game_file(Path::new(path)), "{path}");
        }
        for path in
            ["dash/.feature.toml.swp", "dash/src/lib.rs~", "dash/target/debug/libdash.so", ".git/index"]
        {
            assert!(!is_game_file(Path::new(path)), "{path}");
        }
    }
}
