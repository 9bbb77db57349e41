//! Saving a world at intervals, without holding it up.

use std::any::Any;
use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use playset_catalog::Diagnostic;

use crate::World;

/// A file that is being written on another thread. Dropping it waits for that.
#[derive(Debug)]
pub(crate) struct Writing(Option<JoinHandle<Result<(), Diagnostic>>>);

impl Writing {
    pub(crate) fn start(
        write: impl FnOnce() -> Result<(), Diagnostic> + Send + 'static,
    ) -> Result<Self, Diagnostic> {
        let thread = std::thread::Builder::new().name("playset-save".to_owned()).spawn(write);
        thread
            .map(Some)
            .map(Self)
            .map_err(|error| Diagnostic::error(format!("no thread can be had to save: {error}")))
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub(crate) fn wait(&mut self) -> Result<(), Diagnostic> {
        let panicked = |_| Err(Diagnostic::error("writing the save panicked"));
        self.0.take().map_or(Ok(()), |thread| thread.join().unwrap_or_else(panicked))
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        _ = self.wait();
    }
}

/// Saves a world to one file at intervals, and keeps the save before as `FILE.previous`. The game's thread only
/// takes the save, and another writes it.
///
/// ```no_run
/// # let mut world = playset::Host::builder().build()?.world(Default::default());
/// let mut autosave = playset::Autosave::new("world.save", std::time::Duration::from_secs(60));
/// for _ in 0..36_000 {
///     world.tick();
///     if let Err(error) = autosave.poll(&mut world, &mut ()) {
///         eprintln!("{error}");
///     }
/// }
/// autosave.save_now(&mut world, &mut ())?;
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct Autosave {
    path: PathBuf,
    interval: Duration,
    last: Instant,
    writing: Option<Writing>,
}

impl Autosave {
    /// The first save is due one interval from now. For a relative path, see [`Host::save_path`](crate::Host::save_path).
    pub fn new(path: impl Into<PathBuf>, interval: Duration) -> Self {
        Self { path: path.into(), interval, last: Instant::now(), writing: None }
    }

    /// Starts a save if one is due, with `game` lent as by [`World::with`]. Call it between two ticks. A world
    /// that has no experience is not saved.
    ///
    /// # Errors
    /// This save or the last has failed. The file is as it was, and the next is tried after the interval.
    pub fn poll(&mut self, world: &mut World, game: &mut dyn Any) -> Result<(), Diagnostic> {
        if let Some(mut done) = self.writing.take_if(|writing| writing.is_finished()) {
            done.wait()?;
        }
        if self.writing.is_none() && self.last.elapsed() >= self.interval {
            self.start(world, game)
        } else {
            Ok(())
        }
    }

    /// Saves now, and waits until it is written, as before the game ends.
    ///
    /// # Errors
    /// It has failed, and the file is as it was.
    pub fn save_now(&mut self, world: &mut World, game: &mut dyn Any) -> Result<(), Diagnostic> {
        self.writing = None;
        self.start(world, game)?;
        self.writing.take().map_or(Ok(()), |mut writing| writing.wait())
    }

    fn start(&mut self, world: &mut World, game: &mut dyn Any) -> Result<(), Diagnostic> {
        self.last = Instant::now();
        if world.experience().is_some() {
            let (save, path) = (world.with(game).save()?, world.host().save_path(&self.path));
            self.writing = Some(Writing::start(move || save.write_keeping_previous(&path))?);
        }
        Ok(())
    }
}
