//! `playset ctl`

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use playset::Line;
use playset_admin::Admin;

use crate::app::App;
use crate::interrupt;
use crate::options::Options;
use crate::outcome::Outcome;

/// Run one console command on a server, print its events, and exit with its status
#[derive(clap::Args)]
pub(crate) struct Ctl {
    /// The socket that the server was given as --admin
    #[arg(long, value_name = "PATH")]
    admin: PathBuf,
    /// The command's words, or the whole line as one argument
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Ctl {
    /// The command has flags of its own, so clap has left it the program's options that follow it too.
    pub fn take_options(&mut self, options: &mut Options) {
        let mut words = std::mem::take(&mut self.words).into_iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--json" => options.json = true,
                "--root" | "--packs" | "--user" | "--log" => _ = words.next(),
                _ => self.words.push(word),
            }
        }
    }

    pub fn run(self, app: &mut App) -> Outcome {
        let line = match &self.words[..] {
            [line] => line.clone(),
            words => Line::join(words),
        };
        let (output, (sender, ended)) = (app.output.clone(), mpsc::channel());
        thread::spawn(move || sender.send(Admin::send(&self.admin, &line, |reply| output.reply(&reply))));
        loop {
            match ended.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) => interrupt::check()?,
                ended => {
                    app.output.set_failed(!ended.unwrap_or(Ok(false))?);
                    return Ok(());
                }
            }
        }
    }
}
