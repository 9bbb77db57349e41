//! `playset join`

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use playset::{Console, PlayerKind, Role, TickRate, WorldConfig};
use playset_net::{Client, Status, UdpClient};

use crate::app::App;
use crate::interrupt;
use crate::network::{DEFAULT_ADDRESS, Network, read_secret, resolve};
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
        let token = self.token.as_deref().map(read_secret).transpose()?;
        let mut udp = Box::new(UdpClient::connect(resolve(&self.address)?, token)?);
        let mut client = Box::new(Client::new(self.name.as_deref()));
        let rate = greet(&mut client, &mut udp)?;

        let mut world = host.world(WorldConfig::default().role(Role::Client).tick_rate(rate.hertz()));
        world.add_player(PlayerKind::Local);
        let window = app.window.take().filter(|_| self.script.is_none() && !self.headless && has_display());
        let shown = shown(self.verbose, window.is_some());
        let mut session = Session::new(Console::new(world), app.output.clone(), shown);
        session.connect(Network::Joined { client, udp });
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
fn greet(client: &mut Client, udp: &mut UdpClient) -> Outcome<TickRate> {
    loop {
        udp.receive(client);
        udp.send(client);
        match (client.status(), client.tick_rate()) {
            (Status::Ended(reasons), _) => return Err(reasons.clone()),
            (_, Some(rate)) => return Ok(rate),
            _ => interrupt::check().map(|()| thread::sleep(Duration::from_millis(10)))?,
        }
    }
}
