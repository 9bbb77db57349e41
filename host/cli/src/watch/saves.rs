//! The files of a game that have been saved.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use playset::Diagnostic;

use crate::command::Outcome;

/// One save is often several writes, and a copy many. They count once the disk has been quiet this long.
const QUIET: Duration = Duration::from_millis(50);

const LIMIT: &str =
    "if the system's limit on watches is the cause, raise it or close another program that watches";

pub(super) struct Saves {
    watcher: RecommendedWatcher,
    events: Receiver<(Instant, notify::Result<Event>)>,
    /// All that is in these counts.
    trees: [PathBuf; 2],
    /// Files elsewhere that count too.
    files: BTreeSet<PathBuf>,
    saved: BTreeSet<PathBuf>,
    last: Instant,
}

impl Saves {
    pub fn start(root: &Path) -> Outcome<Self> {
        let unable = |error| Diagnostic::error(format!("cannot watch the game folder: {error}")).help(LIMIT);
        let (sender, events) = mpsc::channel();
        let send = move |event: notify::Result<Event>| {
            if event.as_ref().map_or(true, |event| changes_content(event.kind)) {
                let _ = sender.send((Instant::now(), event));
            }
        };
        // By default every file that a build opens is reported too, which can overflow the system's queue.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let mut watcher = RecommendedWatcher::new(send, config).map_err(unable)?;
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

    /// Takes in what the system has reported. Gives a warning if it could not watch something.
    pub fn receive(&mut self) -> Option<Diagnostic> {
        let mut failure = None;
        while let Ok((when, event)) = self.events.try_recv() {
            match event {
                Ok(event) => self.hear(when, event),
                Err(error) => failure = Some(error),
            }
        }
        failure.map(|error| Diagnostic::warning(format!("some saves may go unseen: {error}")).help(LIMIT))
    }

    fn hear(&mut self, when: Instant, event: Event) {
        let only_written = matches!(event.kind, EventKind::Modify(ModifyKind::Any | ModifyKind::Data(_)));
        let paths = if event.need_rescan() { self.everything() } else { event.paths };
        for path in paths {
            if self.trees.contains(&path) && !only_written {
                // A watch follows a folder that is moved away, and would go on reporting it under this path.
                let _ = self.watcher.unwatch(&path);
                let _ = self.watcher.watch(&path, RecursiveMode::Recursive);
            }
            let inside = self.trees.iter().find_map(|tree| path.strip_prefix(tree).ok());
            if inside.map_or_else(|| self.files.contains(&path), is_game_file) {
                self.saved.insert(path);
                self.last = when;
            }
        }
    }

    /// What counts as saved when the system has lost events.
    fn everything(&self) -> Vec<PathBuf> {
        let entries = self.trees.iter().flat_map(fs::read_dir).flatten().flatten();
        self.trees.iter().chain(&self.files).cloned().chain(entries.map(|entry| entry.path())).collect()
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
    use notify::event::Flag;

    use super::*;

    #[test]
    fn when_the_system_loses_events_every_pack_and_mode_counts_as_saved() {
        let game = tempfile::tempdir().unwrap();
        let folders = ["features/dash", "experiences/sets"].map(|folder| game.path().join(folder));
        folders.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        let mut saves = Saves::start(game.path()).unwrap();
        saves.hear(Instant::now(), Event::new(EventKind::Other).set_flag(Flag::Rescan));
        assert!(folders.iter().all(|folder| saves.saved.contains(folder)), "{:?}", saves.saved);
    }

    #[test]
    fn a_tree_that_is_swapped_for_another_is_still_watched() {
        let game = tempfile::tempdir().unwrap();
        let [tree, old, new] = ["experiences", "old", "new"].map(|name| game.path().join(name));
        [&tree, &new].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let mut saves = Saves::start(game.path()).unwrap();
        fs::rename(&tree, old).and_then(|()| fs::rename(new, &tree)).unwrap();
        let (file, start) = (tree.join("main.toml"), Instant::now());
        while !saves.saved.contains(&file) {
            assert!(start.elapsed() < Duration::from_secs(60));
            fs::write(&file, "").unwrap();
            std::thread::sleep(QUIET);
            assert!(saves.receive().is_none());
        }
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
