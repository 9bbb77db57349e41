//! `playset join`

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use playset::{Console, PlayerKind, Role, TickRate, WorldConfig};
use playset_net::{Network, Token};

use crate::app::App;
use crate::interrupt;
use crate::network::DEFAULT_ADDRESS;
use crate::outcome::Outcome;
use crate::session::{Session, shown};
use crate::terminal::has_display;

/// Play on a server: in a window, at a prompt, or from a script
#[derive(clap::Args)]
pub(crate) struct Join {
    /// The server's host and port
    #[arg(value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    address: String,
    /// What the other players see: up to 32 letters, digits, _ and -
    #[arg(long)]
    name: Option<String>,
    /// A file with a connect token, for a server that wants one
    #[arg(long, value_name = "FILE")]
    token: Option<PathBuf>,
    /// Get the packs that are missing from a server that shares them: data, sandboxed code, or trusted code
    #[arg(long)]
    download: bool,
    /// Once in the game, run the console commands in this file, or with - those on standard input
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Open no window
    #[arg(long)]
    headless: bool,
    /// Print every event, and not only the telling ones
    #[arg(long, short)]
    verbose: bool,
}

impl Join {
    pub fn run(self, app: &mut App) -> Outcome {
        let host = app.host()?;
        let token = self.token.map(Token::read).transpose()?;
        let mut network = Network::join(&self.address, self.name.as_deref(), token)?;
        if self.download {
            network = network.download(crate::delivery::downloads(app.output.clone()));
        }
        let rate = greet(&mut network)?;

        let mut world = host.world(WorldConfig::default().role(Role::Client).tick_rate(rate.hertz()));
        world.add_player(PlayerKind::Local);
        let window = app.window.take().filter(|_| self.script.is_none() && !self.headless && has_display());
        let shown = shown(self.verbose, window.is_some());
        let mut session = Session::new(Console::new(world), app.output.clone(), shown);
        session.connect(network);
        match (window, &self.script) {
            (Some(window), _) => return window(&mut session),
            (None, Some(script)) => session.read_script(script)?,
            (None, None) => session.attend()?,
        }
        session.run();
        Ok(())
    }
}

/// Waits for the server's first answer.
fn greet(network: &mut Network) -> Outcome<TickRate> {
    loop {
        if let Some(rate) = network.greet()? {
            return Ok(rate);
        }
        interrupt::check()?;
        thread::sleep(Duration::from_millis(10));
    }
}
