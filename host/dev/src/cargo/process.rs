//! Runs cargo as a child that can be canceled.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{self, Path};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{env, thread};

use playset::Diagnostic;

pub(super) enum Line {
    Out(String),
    Err(String),
}

/// Cargo, to be run in this folder, whose configuration and toolchain then apply.
pub(super) fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(folder).env("CARGO_TERM_COLOR", "never").env("CARGO_TERM_PROGRESS_WHEN", "never");
    if let Some(target) = env::var_os("CARGO_TARGET_DIR").and_then(|target| path::absolute(target).ok()) {
        command.env("CARGO_TARGET_DIR", target);
    }
    command
}

/// Passes on each line as it comes, and says whether cargo succeeded.
pub(super) fn run(
    mut command: Command,
    canceled: &dyn Fn() -> bool,
    mut hear: impl FnMut(Line),
) -> Result<bool, Diagnostic> {
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(unable)?;
    let (sender, lines) = mpsc::channel();
    forward(child.stdout.take(), Line::Out, sender.clone());
    forward(child.stderr.take(), Line::Err, sender);
    loop {
        let line = lines.recv_timeout(Duration::from_millis(25));
        if canceled() {
            let _ = child.kill();
            let _ = child.wait();
            return Err(Diagnostic::error("the build was canceled"));
        }
        match line {
            Ok(line) => hear(line),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(child.wait().map_err(unable)?.success()),
        }
    }
}

fn forward(pipe: Option<impl Read + Send + 'static>, wrap: fn(String) -> Line, sender: Sender<Line>) {
    let Some(pipe) = pipe else { return };
    thread::spawn(move || {
        for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
            let _ = sender.send(wrap(String::from_utf8_lossy(&line).trim_end().to_owned()));
        }
    });
}

fn unable(error: io::Error) -> Diagnostic {
    let why = if error.kind() == io::ErrorKind::NotFound {
        "it is not installed".into()
    } else {
        error.to_string()
    };
    Diagnostic::error(format!("a source pack needs cargo to build it, but {why}")).help(
        "install Rust with rustup and put cargo on PATH, or use built packs, as `playset dist` makes them",
    )
}
