//! `playset serve`

use std::path::PathBuf;
use std::time::Duration;

use playset::{Autosave, Console, Diagnostic, Host, Role, WorldConfig};
use playset_admin::{Admin, Metrics};
use playset_net::Agones;

use crate::app::App;
use crate::network::{Admission, DEFAULT_ADDRESS};
use crate::outcome::Outcome;
use crate::session::{Session, shown};
use crate::start::{Loading, Start};

/// Run a dedicated server, with the console on standard input
#[derive(clap::Args)]
pub(crate) struct Serve {
    /// A name, or the path of a file
    #[arg(required_unless_present = "load")]
    experience: Option<String>,
    #[command(flatten)]
    loading: Loading,
    /// Save to this file at intervals and at the end, and keep the save before as FILE.previous
    #[arg(long, value_name = "FILE")]
    autosave: Option<PathBuf>,
    /// The seconds between two of those saves
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "autosave", value_parser = clap::value_parser!(u32).range(1..))]
    autosave_every: u32,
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
    #[command(flatten, next_help_heading = "For operators")]
    operating: Operating,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Operating {
    /// Take commands from `playset ctl` on a socket at this path, which no other user can use
    #[arg(long, value_name = "PATH")]
    admin: Option<PathBuf>,
    /// Answer Prometheus at http://ADDR/metrics
    #[arg(long, value_name = "ADDR")]
    metrics: Option<String>,
    /// Write the match to this file when the server ends, for `run --replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Give each line the time of day, in UTC
    #[arg(long)]
    timestamps: bool,
    /// Print only these kinds of event, beside errors, warnings and answers
    #[arg(long, value_name = "KIND,…", value_delimiter = ',')]
    events: Vec<String>,
    /// Leave out these kinds of event
    #[arg(long, value_name = "KIND,…", value_delimiter = ',')]
    skip_events: Vec<String>,
    /// How many bytes of output may wait for a slow reader before lines are dropped [default: 16 MiB]
    #[arg(long, value_name = "BYTES")]
    log_buffer: Option<usize>,
}

impl Serve {
    pub fn run(self, app: &mut App) -> Outcome {
        let (output, operating) = (app.output.clone(), &self.operating);
        output.configure(|log| {
            let kinds = |list: &[String]| list.iter().map(|kind| kind.trim().to_owned()).collect();
            (log.only, log.skip) = (kinds(&operating.events), kinds(&operating.skip_events));
            (log.timestamps, log.buffer) = (operating.timestamps, operating.log_buffer.unwrap_or(log.buffer));
        });
        let agones = self.agones.then(|| Agones::start(move |warning| output.diagnostics(&[warning])));
        let help = "Agones sets it in a GameServer's container; elsewhere leave out --agones";
        let agones = agones.transpose().map_err(|fault| fault.help(help))?;
        let listen = self.admission.listen(&self.listen, agones.as_ref())?;
        let host = app.host()?;
        let start = self.start(&host, app)?;
        let mut world = host.world(start.config.role(Role::DedicatedServer));
        let admin = operating.admin.as_ref().map(Admin::bind).transpose()?;
        let metrics = operating.metrics.as_deref().map(Metrics::bind).transpose()?;
        world.set_profiling(metrics.is_some());
        let shown = shown(self.verbose || !operating.events.is_empty(), false);
        let mut session = Session::new(Console::new(world), app.output.clone(), shown);
        self.script.iter().try_for_each(|script| session.read_script(script))?;
        operating.record.iter().try_for_each(|path| session.record(path))?;
        session.operate(admin, metrics);

        session.serve(listen, start.change, agones)?;
        let interval = Duration::from_secs(self.autosave_every.into());
        session.autosave(self.autosave.as_ref().map(|file| Autosave::new(file, interval)));
        if self.script.is_none() {
            session.attend()?;
        }
        session.run();
        let saved = session.save_at_the_end();
        session.save_recording().and(saved)
    }

    /// A server that loads its own autosave has none at its first start, and begins in the experience.
    fn start(&self, host: &Host, app: &App) -> Outcome<Start> {
        let config = WorldConfig::default().tick_rate(self.tick_rate).seed(self.seed);
        let autosave = self.autosave.as_ref().map(|file| host.save_path(file));
        let resumes = autosave.is_some() && self.loading.file().map(|file| host.save_path(file)) == autosave;
        let existing = autosave.filter(|file| file.exists());
        if let Some(file) = existing.as_ref().filter(|_| !resumes) {
            let warning = Diagnostic::warning(format!("the autosave will replace {}", file.display()));
            app.output.diagnostics(&[warning.help("to go on from it, give it to --load too")]);
        }
        let is_first_start = resumes && existing.is_none() && self.experience.is_some();
        let saved = if is_first_start { None } else { self.loading.start(host, &config)? };
        Ok(saved.unwrap_or_else(|| Start::in_experience(self.experience.clone().unwrap_or_default(), config)))
    }
}
