//! What every command starts from: the game folder, the host and the output.

use std::env;
use std::path::{Path, PathBuf};

use playset::catalog::{Catalog, Folders};
use playset::{Diagnostic, Host, HostBuilder, Progress};
use playset_dev::Cargo;
use playset_loader::Probe;

use crate::compiler::printing_cargo;
use crate::interrupt;
use crate::options::{Options, Profile};
use crate::outcome::Outcome;
use crate::output::Output;
use crate::session::Session;

/// The hidden command with which this program tries a library.
pub(crate) const PROBE: &str = "probe-library";

pub(crate) type Window = Box<dyn FnOnce(&mut Session) -> Outcome>;

pub(crate) struct App {
    pub output: Output,
    /// Describes every command and option.
    pub grammar: fn() -> clap::Command,
    options: Options,
    builder: Option<HostBuilder>,
    host: Option<Host>,
    cargo: Option<Cargo>,
    /// The game's front end, if it has one.
    pub window: Option<Window>,
}

impl App {
    pub fn new(
        builder: HostBuilder,
        grammar: fn() -> clap::Command,
        options: Options,
        output: Output,
    ) -> Self {
        Self { output, grammar, options, builder: Some(builder), host: None, cargo: None, window: None }
    }

    /// Builds for release unless `--profile` says otherwise. Call it before [`App::host`].
    pub fn prefer_release(&mut self) {
        self.options.profile.get_or_insert(Profile::Release);
    }

    /// The game folder, as an absolute path.
    pub fn root(&self) -> Outcome<PathBuf> {
        if let Some(given) = &self.options.root {
            let root = dunce::canonicalize(given).ok().filter(|root| root.is_dir());
            return root.ok_or_else(|| {
                Diagnostic::error(format!("there is no folder {}", given.display()))
                    .help("give --root the folder that holds experiences/ and features/")
                    .into()
            });
        }
        let is_game = |folder: &&Path| folder.join("experiences").is_dir();
        let (here, program) = (env::current_dir().ok(), env::current_exe().ok());
        let above = here.as_deref().and_then(|here| here.ancestors().find(is_game));
        let root = above.or_else(|| program.as_deref()?.parent().filter(is_game));
        root.map(Path::to_owned).ok_or_else(|| {
            Diagnostic::error("this is not a game folder: neither it nor one above it has experiences/")
                .help("give one with --root, or make one with `playset new game DIR`")
                .into()
        })
    }

    /// The game's folders: those that its own builder names, and those of the options.
    fn folders(&self) -> Outcome<Folders> {
        if let Some(host) = &self.host {
            return Ok(host.folders().clone());
        }
        let own = self.builder.as_ref().map(HostBuilder::folders).cloned().unwrap_or_default();
        let mut folders = own.with_root(self.root()?);
        for given in &self.options.packs {
            let folder = dunce::canonicalize(given).ok().filter(|folder| folder.is_dir());
            folders = folders.with_packs(folder.ok_or_else(|| {
                Diagnostic::error(format!("there is no folder {}", given.display()))
                    .help("give --packs a folder in which each pack has a folder of its own")
            })?);
        }
        if let Some(given) = &self.options.user {
            if given.exists() && !given.is_dir() {
                let error = Diagnostic::error(format!("{} is not a folder", given.display()));
                return Err(error.help("give --user a folder; it is made if it is missing").into());
            }
            folders = folders.with_user(std::path::absolute(given).unwrap_or_else(|_| given.clone()));
        }
        Ok(folders)
    }

    /// What those folders hold. Unlike [`App::host`], it works when the overrides are damaged.
    pub fn catalog(&self) -> Outcome<Catalog> {
        self.refuse_locked()?;
        Ok(Catalog::scan_folders(self.folders()?))
    }

    /// For the commands that change which packs the game has.
    pub fn refuse_locked(&self) -> Outcome {
        if self.options.locked {
            let error = Diagnostic::error("this command does not go by playset.lock");
            return Err(error.help("leave out --locked; it is for run, serve, check and dist").into());
        }
        Ok(())
    }

    /// Shows how far some work has come, and lets Ctrl-C cancel it.
    pub fn with_progress<T>(&self, work: impl FnOnce(&Progress) -> T) -> T {
        let output = self.output.clone();
        let result =
            work(&interrupt::progress().on_report(move |progress| output.progress(Some(&progress.text()))));
        self.output.progress(None);
        result
    }

    /// The builder of source packs.
    pub fn cargo(&mut self) -> Cargo {
        let cargo = self.cargo.get_or_insert_with(|| {
            let cargo = printing_cargo(self.output.clone()).canceled_by(interrupt::progress());
            match self.options.profile {
                Some(profile) => cargo.profile(profile.into()),
                None => cargo,
            }
        });
        cargo.clone()
    }

    /// Ends the builds that still run.
    pub fn shut_down(&self) {
        if let Some(cargo) = &self.cargo {
            cargo.shut_down();
        }
    }

    /// The game's host. It builds source packs on demand, and tries each new library in a child process.
    pub fn host(&mut self) -> Outcome<Host> {
        let (folders, cargo) = (self.folders()?, self.cargo());
        if let Some(builder) = self.builder.take() {
            let mut builder = builder.with_folders(folders).compiler(cargo.compiler());
            builder = builder.sandbox_compiler(cargo.sandboxed().compiler());
            if self.options.sandboxed {
                builder = builder.prefer_sandbox();
            }
            if let Some(program) = own_program() {
                builder = builder.probe(Probe::new(program, [PROBE]));
            }
            if self.options.locked {
                builder = builder.locked();
            }
            self.host = Some(builder.build()?);
        }
        self.host.clone().ok_or_else(|| Diagnostic::error("the host could not be started").into())
    }
}

/// This executable, by a path that still leads to it after a rebuild or an upgrade, where there is one.
fn own_program() -> Option<PathBuf> {
    let running = Path::new("/proc/self/exe");
    if cfg!(target_os = "linux") && running.exists() {
        Some(running.to_owned())
    } else {
        env::current_exe().ok()
    }
}
