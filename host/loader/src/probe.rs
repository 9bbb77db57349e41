//! Tries a new image in a child process, where a crash or a hang costs nothing.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::image::Image;
use crate::inspect::usable;
use crate::{LoadError, inspect, system};

/// Not 0, so that a constructor which exits, or a program which is no probe, does not pass.
const SURVIVED: u8 = 86;
const QUOTED_BYTES: u64 = 1024;
const TELL_AUTHOR: &str = "build or install the pack again; if that does not help, tell its author";

/// A program that passes its last argument to [`probe_main`], usually the game's own executable.
///
/// ```no_run
/// # use playset_loader::{Probe, probe_main};
/// fn main() -> std::process::ExitCode {
///     if let [_, flag, path] = &std::env::args_os().collect::<Vec<_>>()[..] && flag == "--probe" {
///         return probe_main(path);
///     }
///     let probe = Probe::new(std::env::current_exe().unwrap(), ["--probe"]);
///     // Give it to `HostBuilder::probe`.
/// #   std::process::ExitCode::SUCCESS
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// The executable.
    pub program: PathBuf,
    /// The arguments that come before the library's path.
    pub args: Vec<OsString>,
}

impl Probe {
    /// Starts `program` with `args`, and then the library's path.
    pub fn new(program: impl Into<PathBuf>, args: impl IntoIterator<Item: Into<OsString>>) -> Self {
        Self { program: program.into(), args: args.into_iter().map(Into::into).collect() }
    }

    pub(crate) fn run(&self, copy: &Path, timeout: Duration) -> Result<(), LoadError> {
        let unable = |error: io::Error| {
            LoadError::new(
                format!("could not be tried, because `{}` did not run: {error}", self.program.display()),
                "if that program was moved or replaced, restart the game",
            )
        };
        let mut command = Command::new(&self.program);
        command.args(&self.args).arg(copy).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = Running(command.spawn().map_err(unable)?);
        let (sender, said) = mpsc::channel();
        if let Some(mut stderr) = child.0.stderr.take() {
            let listen = move || {
                let mut start = Vec::new();
                let _ = stderr.by_ref().take(QUOTED_BYTES).read_to_end(&mut start);
                let _ = sender.send(start);
                let _ = io::copy(&mut stderr, &mut io::sink());
            };
            thread::Builder::new().spawn(listen).map_err(unable)?;
        }
        match child.wait(timeout).map_err(unable)? {
            Some(status) if status.code() == Some(SURVIVED.into()) => Ok(()),
            Some(status) => {
                // A process that the library started may keep the pipe open.
                let said = said.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
                let said = String::from_utf8_lossy(&said).split_whitespace().collect::<Vec<_>>().join(" ");
                let colon = if said.is_empty() { "" } else { ": " };
                let problem = format!("ended the process that tried to open it ({status}){colon}{said}");
                Err(LoadError::new(problem, TELL_AUTHOR))
            }
            None => Err(LoadError::new(format!("did not finish opening within {timeout:?}"), TELL_AUTHOR)),
        }
    }
}

/// A child that is ended and reaped on every way out.
struct Running(Child);

impl Running {
    fn wait(&mut self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        loop {
            let status = self.0.try_wait()?;
            if status.is_some() || start.elapsed() >= timeout {
                return Ok(status);
            }
            thread::sleep(
                (start.elapsed() / 16).clamp(Duration::from_micros(100), Duration::from_millis(20)),
            );
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The child's side of a [`Probe`]: opens, checks and connects the library. Return its result from `main`.
///
/// The exit code tells the loader only that the process survived, and is never 0. The process ends when its
/// standard input closes, so a library that hangs cannot outlive the game.
pub fn probe_main(path: impl AsRef<Path>) -> ExitCode {
    let path = path.as_ref();
    end_with_parent();
    let bytes = fs::read(path).map_err(|error| error.to_string());
    let inspection = match bytes.and_then(|bytes| inspect(&bytes).map_err(|error| error.to_string())) {
        Ok(inspection) => inspection,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    // An orderly refusal is no danger to the parent, which will meet it too and report it.
    if let Ok(mut image) = Image::open(path) {
        for pack in inspection.packs.iter().filter(|pack| usable(&pack.stamp, inspection.platform()).is_ok())
        {
            let _ = image.entry(&pack.symbol);
        }
    }
    ExitCode::from(SURVIVED)
}

fn end_with_parent() {
    let (started, wait) = mpsc::channel::<()>();
    let _ = thread::Builder::new().spawn(move || {
        drop(started);
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        system::exit_at_once()
    });
    // A thread cannot finish starting while a constructor holds the lock of the system's loader.
    let _ = wait.recv();
}
