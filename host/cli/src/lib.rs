//! The `playset` command line, for a game to have with its own services.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     playset_cli::main(playset::Host::builder())
//! }
//! ```
//!
//! With `default-features = false`, neither the reference game nor its window is built.
#![forbid(unsafe_code)]

mod app;
mod command;
mod compiler;
mod delivery;
mod interrupt;
mod log;
mod network;
mod options;
mod outcome;
mod output;
mod scaffold;
mod schema;
mod session;
mod start;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use playset::{Diagnostics, HostBuilder};

use crate::app::{App, Window};
use crate::command::Command;
pub use crate::compiler::compiler;
use crate::options::Options;
use crate::output::Output;
pub use crate::session::Session;

/// Runs game modes that are made of feature packs, and switches them live.
#[derive(Parser)]
#[command(name = "playset", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

/// Runs the command that this process was started with. Return the result from `main`.
///
/// The command line sets the builder's game folder, compiler and probe. The status is 0, or 1 if anything
/// failed, or 2 for a wrong call.
pub fn main(builder: HostBuilder) -> ExitCode {
    start(builder, None)
}

/// The same, with a front end that `run` hands its [`Session`] to where there is a display.
///
/// If the front end fails before the first tick, `run` gives its reason in a line and plays in the terminal.
pub fn main_with_window(
    builder: HostBuilder,
    window: impl FnOnce(&mut Session) -> Result<(), Diagnostics> + 'static,
) -> ExitCode {
    start(builder, Some(Box::new(window)))
}

fn start(builder: HostBuilder, window: Option<Window>) -> ExitCode {
    let Cli { mut command, mut options } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            // Nobody is left to tell if the pipe is closed.
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    match &mut command {
        Command::Probe(probe) => return probe.run(),
        Command::Ctl(ctl) => ctl.take_options(&mut options),
        _ => {}
    }
    interrupt::listen();
    let output = Output::new(options.json);
    log::install(output.clone(), options.log);
    let mut app = App::new(builder, Cli::command, options, output.clone());
    app.window = window;
    let outcome = command.run(&mut app);
    interrupt::request();
    app.shut_down();
    if let Err(faults) = &outcome {
        output.diagnostics(faults);
    }
    output.finish();
    ExitCode::from(u8::from(outcome.is_err() || output.has_failed()))
}
