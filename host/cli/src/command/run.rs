//! `playset run`

mod demonstration;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use playset::{Console, Diagnostic, Host, Loading, PlayerKind, Role, WorldConfig};
use playset_dev::Replay;

use crate::app::{App, Window};
use crate::network::{Admission, DEFAULT_ADDRESS};
use crate::outcome::Outcome;
use crate::output::Output;
use crate::session::{Session, shown};
use crate::start::{self, Start};
use crate::terminal::has_display;

/// Play an experience: in a window, at a prompt, or from a script
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("admit").args(["key", "insecure", "max_clients"]).multiple(true).requires("listen")))]
pub(crate) struct Run {
    /// A name, or the path of a file [default: front_end, main, or the only one]
    experience: Option<String>,
    #[command(flatten)]
    loading: start::Loading,
    /// Run the console commands in this file, or with - those on standard input
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Open no window
    #[arg(long)]
    headless: bool,
    /// Ticks a second
    #[arg(long, value_name = "HZ", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    tick_rate: u32,
    /// Seeds the packs' random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// End after this many ticks; with no window and no --watch they run as fast as they can
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Apply saved manifests, experiences and assets, and rebuild saved source, while the game goes on
    #[arg(long)]
    watch: bool,
    /// Write the input, the commands and the tick of each commit to this file, when the run ends
    #[arg(long, value_name = "FILE", conflicts_with = "listen")]
    record: Option<PathBuf>,
    /// Play a recorded run again; with no window, as fast as it goes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["experience", "script", "tick_rate", "seed", "watch", "record", "listen", "load"])]
    replay: Option<PathBuf>,
    /// Print every event, and not only the telling ones
    #[arg(long, short)]
    verbose: bool,
    /// Play in real time, and let others join at this UDP address
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = DEFAULT_ADDRESS)]
    listen: Option<String>,
    #[command(flatten, next_help_heading = "With --listen")]
    admission: Admission,
}

/// What drives a run.
enum Driver {
    Script(PathBuf),
    Window(Window),
    Prompt,
    /// Real time, with nobody at the controls.
    Clock,
    /// `--ticks` or a replay, as fast as they run.
    Ticks,
    Demonstration,
    /// A window was wanted and cannot be had, for this reason.
    Substitute(String),
}

impl Run {
    pub fn run(self, app: &mut App) -> Outcome {
        let host = app.host()?;
        if let Some(path) = &self.replay {
            return self.replay(Replay::open(path)?, app);
        }
        let config = WorldConfig::default().tick_rate(self.tick_rate).seed(self.seed);
        let start = match self.loading.start(&host, &config)? {
            Some(start) => start,
            None => Start::in_experience(
                self.experience.clone().map_or_else(|| default_experience(&host), Ok)?,
                config,
            ),
        };
        if let Some(address) = &self.listen {
            return self.listen(app, start, address);
        }
        let (Start { change, experience, config }, driver) = (start, self.driver(app));
        let mut session = self.session(app, config.loading(Loading::Blocking), &driver)?;
        if self.watch {
            // Started before the first load, so that a save during that build is not missed.
            session.watch(&app.cargo(), &experience)?;
        }
        if let Some(path) = &self.record {
            session.record(path)?;
        }
        if let Driver::Script(path) = &driver {
            session.read_script(path)?;
        }

        let world = session.console_mut().world_mut();
        let loaded = if let Driver::Window(_) = driver {
            // The window opens at once and shows the load. What the files alone refuse is refused first.
            world.set_loading(Loading::Background);
            let planned =
                if self.loading.file().is_some() { Ok(()) } else { host.plan(&experience).map(drop) };
            planned.map(|()| world.request(change))
        } else {
            world.apply(change)
        };
        session.flush();
        match loaded {
            Err(faults)
                if self.watch
                    && host.catalog().experience_names().any(|name| name == experience.as_str()) =>
            {
                app.output.diagnostics(&faults);
                app.output.note("Waiting for a save that mends this.");
            }
            loaded => loaded?,
        }

        let outcome = self.drive(driver, &mut session, &app.output);
        session.save_recording().and(outcome)
    }

    /// Plays in real time, as a server that others can join.
    fn listen(&self, app: &mut App, start: Start, address: &str) -> Outcome {
        let listen = self.admission.listen(address, None)?;
        let mut world = app.host()?.world(start.config.role(Role::ListenServer));
        world.add_player(PlayerKind::Local);
        let window = app.window.take().filter(|_| self.script.is_none() && !self.headless && has_display());
        let shown = shown(self.verbose, window.is_some());
        let mut session = Session::new(Console::new(world), app.output.clone(), shown);
        self.script.iter().try_for_each(|script| session.read_script(script))?;
        if self.watch {
            session.watch(&app.cargo(), &start.experience)?;
        }

        session.serve(listen, start.change, None)?;
        if window.is_none() && self.script.is_none() {
            session.attend()?;
        }
        if self.ticks.is_some() {
            session.end_after(self.ticks);
        }
        match window {
            Some(window) => window(&mut session)?,
            None => session.run(),
        }
        Ok(())
    }

    fn replay(&self, replay: Replay, app: &mut App) -> Outcome {
        if !replay.config().role.has_display() {
            app.window = None;
        }
        let driver = self.driver(app);
        let mut session = self.session(app, replay.config(), &driver)?;
        session.replay(replay);
        if session.is_over() { Ok(()) } else { self.drive(driver, &mut session, &app.output) }
    }

    fn drive(&self, driver: Driver, session: &mut Session, output: &Output) -> Outcome {
        if matches!(driver, Driver::Window(_) | Driver::Prompt | Driver::Clock) {
            self.set_loading(session, Loading::Background);
            session.start_clock();
        }
        let first_tick = session.console().world().ticks();
        match driver {
            Driver::Window(window) => match window(session) {
                Err(faults) if session.console().world().ticks() == first_tick => {
                    let reason = faults.first().map(|fault| fault.message.clone()).unwrap_or_default();
                    self.substitute(&reason, session, output)?;
                }
                outcome => outcome?,
            },
            Driver::Substitute(reason) => self.substitute(&reason, session, output)?,
            Driver::Demonstration => {
                output.note("No window and no terminal, so this is a demonstration. --script gives it your own commands.");
                if !demonstration::play_match(session, output) {
                    demonstration::play_tour(session, output);
                }
            }
            Driver::Prompt => session.open_prompt().map(|()| session.run())?,
            Driver::Script(_) | Driver::Clock | Driver::Ticks => session.run(),
        }
        Ok(())
    }

    /// Plays in the terminal what was meant for a window: a bot match, if the mode has a round.
    fn substitute(&self, reason: &str, session: &mut Session, output: &Output) -> Outcome {
        output.note(&format!("Playing in the terminal, since {reason}."));
        session.stop_clock();
        session.show_from(shown(self.verbose, false));
        self.set_loading(session, Loading::Blocking);
        session.console_mut().world_mut().finish_loading();
        session.flush();
        if session.console().world().experience().is_none() && !self.watch {
            return Ok(());
        }
        match self.windowless() {
            Driver::Prompt | Driver::Demonstration
                if !self.watch && demonstration::play_match(session, output) => {}
            Driver::Demonstration => demonstration::play_tour(session, output),
            driver => self.drive(driver, session, output)?,
        }
        Ok(())
    }

    /// A replay makes its own commits.
    fn set_loading(&self, session: &mut Session, loading: Loading) {
        if self.replay.is_none() {
            session.console_mut().world_mut().set_loading(loading);
        }
    }

    fn driver(&self, app: &mut App) -> Driver {
        match (&self.script, app.window.take().filter(|_| !self.headless)) {
            (Some(script), _) => Driver::Script(script.clone()),
            (None, Some(window)) if has_display() => Driver::Window(window),
            (None, Some(_)) => Driver::Substitute("there is no display".to_owned()),
            (None, None) => self.windowless(),
        }
    }

    fn windowless(&self) -> Driver {
        if self.replay.is_some() || (self.ticks.is_some() && !self.watch) {
            Driver::Ticks
        } else if io::stdin().is_terminal() && io::stdout().is_terminal() {
            Driver::Prompt
        } else if self.watch {
            Driver::Clock
        } else {
            Driver::Demonstration
        }
    }

    fn session(&self, app: &mut App, config: WorldConfig, driver: &Driver) -> Outcome<Session> {
        let mut world = app.host()?.world(config);
        if world.config().role.has_display() {
            world.add_player(PlayerKind::Local);
        }
        let shown = shown(self.verbose, matches!(driver, Driver::Window(_)));
        let mut session = Session::new(Console::new(world), app.output.clone(), shown);
        session.end_after(self.ticks);
        Ok(session)
    }
}

pub(super) fn default_experience(host: &Host) -> Outcome<String> {
    let names = Vec::from_iter(host.catalog().experience_names().map(|name| name.as_str()));
    let usual = ["front_end", "main"].into_iter().find(|usual| names.contains(usual));
    match (usual, &names[..]) {
        (Some(name), _) | (None, &[name]) => Ok(name.to_owned()),
        (None, []) => {
            Err(Diagnostic::error("this game has no experience").help("add one to experiences/").into())
        }
        _ => Err(Diagnostic::error("say which experience")
            .help(format!("choose from {}", names.join(", ")))
            .into()),
    }
}
