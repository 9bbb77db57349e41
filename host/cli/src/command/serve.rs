//! `playset serve`

use std::path::PathBuf;

use playset::{Console, Role, WorldConfig};
use playset_net::Agones;

use crate::app::App;
use crate::network::{Admission, DEFAULT_ADDRESS};
use crate::outcome::Outcome;
use crate::session::{Session, shown};

/// Run a dedicated server, with the console on standard input
#[derive(clap::Args)]
pub(crate) struct Serve {
    /// A name, or the path of a file
    experience: String,
    /// The UDP address to listen on; port 0 takes any that is free
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: String,
    #[command(flatten)]
    admission: Admission,
    /// Report to the Agones sidecar, and play the experience that the allocation names
    #[arg(long)]
    agones: bool,
    /// Run the console commands in this file, or with - those on standard input, and then end
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Ticks a second, which clients take over
    #[arg(long, value_name = "HZ", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    tick_rate: u32,
    /// Seeds the packs' random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print every event, and not only the telling ones
    #[arg(long, short)]
    verbose: bool,
}

impl Serve {
    pub fn run(self, app: &mut App) -> Outcome {
        let output = app.output.clone();
        let agones = self.agones.then(|| Agones::start(move |warning| output.diagnostics(&[warning])));
        let help = "Agones sets it in a GameServer's container; elsewhere leave out --agones";
        let agones = agones.transpose().map_err(|fault| fault.help(help))?;
        let listen = self.admission.listen(&self.listen, agones.as_ref())?;
        let config = WorldConfig::default().tick_rate(self.tick_rate).seed(self.seed);
        let world = app.host()?.world(config.role(Role::DedicatedServer));
        let shown = shown(self.verbose, false);
        let mut session = Session::new(Console::new(world), app.output.clone(), shown);
        self.script.iter().try_for_each(|script| session.read_script(script))?;

        session.serve(listen, &self.experience, agones)?;
        if self.script.is_none() {
            session.attend()?;
        }
        session.run();
        Ok(())
    }
}
