//! The whole command line, with this game's services and actions.

fn main() -> std::process::ExitCode {
    playset_cli::main(ropeworks::builder().state(ropeworks::engine::Engine::default))
}
