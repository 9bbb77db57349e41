//! `playset completions`

use clap_complete::Shell;
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "For bash, put this in ~/.bashrc:\n  source <(playset completions bash)")]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, app: &mut App) -> Outcome {
        // A game that embeds the command line has a name of its own.
        let program = std::env::current_exe().ok();
        let name = program.as_deref().and_then(|program| program.file_stem()?.to_str());
        let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut (app.grammar)(),
            name.filter(is_plain).unwrap_or("playset"),
            &mut script,
        );
        let script = String::from_utf8_lossy(&script);
        app.output.result(&json!({ "event": "completions", "script": script }), &script);
        Ok(())
    }
}
