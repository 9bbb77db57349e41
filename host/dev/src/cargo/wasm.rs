//! How a pack is built for the sandbox.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use playset::Diagnostic;

const TARGET: &str = "wasm32-unknown-unknown";
const TOOLCHAIN: &str = "PLAYSET_WASM_TOOLCHAIN";
/// Calls are dear in an interpreter, so one unit lets more of them be inlined. Every instance has a stack of its own
/// in its memory, for which Rust would take 1 MiB.
const FLAGS: &str = r#"["-Ccodegen-units=1", "-Cstrip=symbols", "-Clink-arg=-zstack-size=262144"]"#;

/// Makes a `cargo build` in this folder build modules.
///
/// # Errors
/// The compiler lacks the target.
pub(super) fn configure(cargo: &mut Command, folder: &Path) -> Result<(), Diagnostic> {
    cargo.args(["--target", TARGET, "--config", &format!("target.{TARGET}.rustflags={FLAGS}")]);
    let mut rustc = env::var_os("RUSTC").map_or_else(|| "rustc".into(), PathBuf::from);
    let toolchain = env::var_os(TOOLCHAIN).and_then(|folder| path::absolute(folder).ok());
    if let Some(bin) = toolchain.as_ref().map(|folder| folder.join("bin")) {
        rustc = bin.join("rustc");
        // It may bring the linker for its macros and build scripts.
        let others = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        cargo
            .env("RUSTC", &rustc)
            .envs(env::join_paths(others.iter().chain([&bin])).map(|path| ("PATH", path)));
    }

    // Cargo would say so too, but only after it has built every macro.
    let asked =
        Command::new(&rustc).current_dir(folder).args(["--print=target-libdir", "--target", TARGET]).output();
    let libraries =
        asked.ok().filter(|it| it.status.success()).and_then(|it| String::from_utf8(it.stdout).ok());
    match (libraries.map(|folder| Path::new(folder.trim_end()).is_dir()), toolchain) {
        (Some(true), _) | (None, None) => Ok(()),
        (_, Some(toolchain)) => {
            let error =
                format!("{TOOLCHAIN} is {}, which has no Rust with the target {TARGET}", toolchain.display());
            Err(Diagnostic::error(error).help(format!("unset it, and run `rustup target add {TARGET}`")))
        }
        (_, None) => {
            Err(Diagnostic::error(format!("a sandboxed pack is built for {TARGET}, which is not installed"))
                .help(format!("run `rustup target add {TARGET}`")))
        }
    }
}
