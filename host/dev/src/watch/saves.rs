//! A thread that tells which files have been saved.
//!
//! The system's notices make it quick, but they do not reach through every link, and a network drive sends
//! none. So the thread also looks at every file now and then.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use playset::Diagnostic;

use super::files::Files;

/// One save is often several writes, and a copy many. They count once the disk has been quiet this long.
const QUIET: Duration = Duration::from_millis(50);
/// The least time between two looks at every file.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);
/// A large game is looked at less often: the pause is this many times as long as the look.
const PAUSE_PER_LOOK: u32 = 20;

#[derive(Clone)]
pub(super) enum News {
    /// Files that were saved together.
    Saved(BTreeSet<PathBuf>),
    Trouble(Diagnostic),
}

/// The thread ends when this is dropped.
pub(super) struct Saves(Sender<Message>);

enum Message {
    System(notify::Result<Event>),
    Add(Vec<PathBuf>),
    Subscribe(Sender<News>),
    Stop,
}

impl Saves {
    pub fn start(trees: Vec<PathBuf>) -> Result<Self, Diagnostic> {
        let (sender, messages) = mpsc::channel();
        let notices = sender.clone();
        let pass_on = move |event: notify::Result<Event>| {
            if event.as_ref().map_or(true, |event| changes_content(event.kind)) {
                let _ = notices.send(Message::System(event));
            }
        };
        // By default every file that a build opens is reported too, which can overflow the system's queue.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        Lookout::new(trees, RecommendedWatcher::new(pass_on, config)).spawn(messages)?;
        Ok(Self(sender))
    }

    pub fn subscribe(&self) -> Receiver<News> {
        let (sender, news) = mpsc::channel();
        let _ = self.0.send(Message::Subscribe(sender));
        news
    }

    /// Watches these files too.
    pub fn add_files(&self, files: Vec<PathBuf>) {
        let _ = self.0.send(Message::Add(files));
    }
}

impl Drop for Saves {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Stop);
    }
}

/// What the thread has.
struct Lookout {
    files: Files,
    watcher: Option<RecommendedWatcher>,
    subscribers: Vec<Sender<News>>,
    /// The first failure of the system's watcher. It is told once.
    trouble: Option<Diagnostic>,
    is_trouble_told: bool,
    saved: BTreeSet<PathBuf>,
    last_save: Instant,
    next_look: Instant,
}

impl Lookout {
    fn new(trees: Vec<PathBuf>, watcher: notify::Result<RecommendedWatcher>) -> Self {
        let mut lookout = Self {
            files: Files::new(trees.clone()),
            watcher: None,
            subscribers: Vec::new(),
            trouble: None,
            is_trouble_told: false,
            saved: BTreeSet::new(),
            last_save: Instant::now(),
            next_look: Instant::now() + LOOK_INTERVAL,
        };
        lookout.watcher = watcher.map_err(|error| lookout.fail(&error)).ok();
        for tree in &trees {
            // The folder above tells of a tree that is made, or put in place, later.
            lookout.watch(tree.parent().unwrap_or(tree), RecursiveMode::NonRecursive);
            lookout.watch(tree, RecursiveMode::Recursive);
        }
        lookout
    }

    fn spawn(self, messages: Receiver<Message>) -> Result<(), Diagnostic> {
        let thread =
            thread::Builder::new().name("playset-watch".to_owned()).spawn(move || self.run(&messages));
        thread.map(drop).map_err(|error| Diagnostic::error(format!("no thread can be had to watch: {error}")))
    }

    fn run(mut self, messages: &Receiver<Message>) {
        loop {
            let quiet = Some(self.last_save + QUIET).filter(|_| !self.saved.is_empty());
            let due = quiet.map_or(self.next_look, |quiet| quiet.min(self.next_look));
            match messages.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(Message::System(Ok(event))) => self.hear(event),
                Ok(Message::System(Err(error))) => self.fail(&error),
                Ok(Message::Add(files)) => self.add(&files),
                Ok(Message::Subscribe(subscriber)) => self.subscribers.push(subscriber),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if Instant::now() >= self.next_look {
                self.look();
            }
            if !self.subscribers.is_empty() {
                self.tell();
            }
        }
    }

    fn watch(&mut self, folder: &Path, mode: RecursiveMode) {
        if let Some(watcher) = self.watcher.as_mut().filter(|_| folder.is_dir())
            && let Err(error) = watcher.watch(folder, mode)
        {
            self.fail(&error);
        }
    }

    fn fail(&mut self, error: &notify::Error) {
        self.trouble.get_or_insert_with(|| {
            Diagnostic::warning(format!("some saves will be noticed late: {error}")).help(
                "if the system's limit on watches is the cause, raise it or close another program that watches",
            )
        });
    }

    fn add(&mut self, files: &[PathBuf]) {
        for file in files {
            // Its folder is watched, since many editors save by replacing the file.
            if self.files.add(file) {
                self.watch(file.parent().unwrap_or(file), RecursiveMode::NonRecursive);
            }
        }
    }

    fn hear(&mut self, event: Event) {
        if event.need_rescan() {
            self.next_look = Instant::now();
        }
        let is_write = matches!(event.kind, EventKind::Modify(ModifyKind::Any | ModifyKind::Data(_)));
        for path in event.paths {
            if self.files.trees.contains(&path) && !is_write {
                // A watch follows a folder that is moved away, and would go on reporting it under this path.
                let _ = self.watcher.as_mut().map(|watcher| watcher.unwatch(&path));
                self.watch(&path, RecursiveMode::Recursive);
            }
            if self.files.counts(&path) {
                let mut changed = self.files.look_at(&path);
                // Some file systems keep times too coarsely to show a second write.
                changed.extend(path.is_file().then_some(path));
                self.count(changed);
            }
        }
    }

    fn look(&mut self) {
        let start = Instant::now();
        let changed = self.files.look_at_all();
        // What is still being written is looked at again before it counts.
        let pause =
            if changed.is_empty() { LOOK_INTERVAL.max(start.elapsed() * PAUSE_PER_LOOK) } else { QUIET };
        self.next_look = Instant::now() + pause;
        self.count(changed);
    }

    fn count(&mut self, changed: Vec<PathBuf>) {
        if !changed.is_empty() {
            self.saved.extend(changed);
            self.last_save = Instant::now();
        }
    }

    fn tell(&mut self) {
        if let Some(warning) = self.trouble.as_ref().filter(|_| !self.is_trouble_told) {
            self.send(&News::Trouble(warning.clone()));
            self.is_trouble_told = true;
        }
        if !self.saved.is_empty() && self.last_save.elapsed() >= QUIET {
            let mut saved = std::mem::take(&mut self.saved);
            saved.retain(|path| self.files.is_news(path));
            if !saved.is_empty() {
                self.send(&News::Saved(saved));
            }
        }
    }

    fn send(&mut self, news: &News) {
        self.subscribers.retain(|subscriber| subscriber.send(news.clone()).is_ok());
    }
}

fn changes_content(kind: EventKind) -> bool {
    match kind {
        EventKind::Access(access) => access == AccessKind::Close(AccessMode::Write),
        EventKind::Modify(ModifyKind::Metadata(_)) => false,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    #[track_caller]
    fn await_save(news: &Receiver<News>, file: &Path) {
        while !matches!(news.recv_timeout(PATIENCE).unwrap(), News::Saved(saved) if saved.contains(file)) {}
    }

    #[test]
    fn with_no_notices_from_the_system_it_warns_and_still_sees_saves() {
        let tree = tempfile::tempdir().unwrap();
        let (sender, messages) = mpsc::channel();
        let broken = Err(notify::Error::new(notify::ErrorKind::MaxFilesWatch));
        Lookout::new(vec![tree.path().to_owned()], broken).spawn(messages).unwrap();
        let saves = Saves(sender);
        let news = saves.subscribe();
        assert!(
            matches!(news.recv_timeout(PATIENCE), Ok(News::Trouble(told)) if told.message.contains("late"))
        );
        let file = tree.path().join("main.toml");
        fs::write(&file, "").unwrap();
        await_save(&news, &file);
    }

    #[test]
    fn a_late_notice_makes_no_second_save_and_a_write_that_keeps_the_time_and_size_does() {
        let tree = tempfile::tempdir().unwrap();
        let (file, (sender, news)) = (tree.path().join("main.toml"), mpsc::channel());
        let mut lookout =
            Lookout::new(vec![tree.path().to_owned()], RecommendedWatcher::new(|_| (), Config::default()));
        lookout.subscribers.push(sender);
        let mut saves_after_a_notice = || {
            lookout.hear(Event::new(EventKind::Any).add_path(file.clone()));
            lookout.last_save -= QUIET;
            lookout.tell();
            news.try_iter().filter(|news| matches!(news, News::Saved(_))).count()
        };
        fs::write(&file, "a").unwrap();
        assert_eq!([saves_after_a_notice(), saves_after_a_notice()], [1, 0]);
        let time = fs::metadata(&file).and_then(|about| about.modified()).unwrap();
        fs::write(&file, "b").unwrap();
        fs::File::options().write(true).open(&file).and_then(|file| file.set_modified(time)).unwrap();
        assert_eq!([saves_after_a_notice(), saves_after_a_notice()], [1, 0]);
    }

    #[test]
    fn a_tree_that_is_swapped_for_another_is_still_watched() {
        let game = tempfile::tempdir().unwrap();
        let [tree, old, new] = ["experiences", "old", "new"].map(|name| game.path().join(name));
        fs::create_dir(&tree).and(fs::create_dir(&new)).and(fs::write(new.join("a.toml"), "")).unwrap();
        let saves = Saves::start(vec![tree.clone()]).unwrap();
        let news = saves.subscribe();
        fs::rename(&tree, old).and_then(|()| fs::rename(new, &tree)).unwrap();
        await_save(&news, &tree.join("a.toml"));
        fs::write(tree.join("b.toml"), "").unwrap();
        await_save(&news, &tree.join("b.toml"));
    }
}
