//! The `playset` program: the command line, with the reference game's services.

use std::process::ExitCode;

fn main() -> ExitCode {
    playset_cli::main(playset_arena::install(playset::Host::builder()))
}
