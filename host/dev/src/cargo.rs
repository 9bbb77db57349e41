//! Builds source packs. Cargo alone decides what is stale.

mod heard;
mod process;
mod wasm;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fmt, fs, thread};

use cargo_metadata::{Metadata, Package};
use playset::{Diagnostic, Diagnostics, Name, Progress};
use playset_catalog::{Pack, PackKind};

use self::heard::Heard;
use self::process::Line;

/// One of cargo's profiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Quick to build.
    Dev,
    /// Quick to run.
    Release,
}

/// What a build is doing. A build in which everything is up to date tells nothing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum BuildEvent<'a> {
    /// Cargo has work to do.
    Started {
        /// The packs' names, with commas between them.
        packs: &'a str,
        /// The profile that it builds with.
        profile: Profile,
    },
    /// A step, such as `Compiling dash v1.0.0`.
    Step(&'a str),
    /// The compiler's warnings about one crate.
    Warnings(&'a str),
    /// The build that started has succeeded.
    Built {
        /// As in [`Started`](Self::Started).
        packs: &'a str,
        /// How long it took.
        took: Duration,
    },
    /// It has failed or was canceled. The errors are the build's result.
    Failed,
}

/// Builds source packs with cargo, each in its own workspace. Clones share what they have built.
#[derive(Clone)]
pub struct Cargo {
    profile: Option<Profile>,
    is_sandboxed: bool,
    on_event: Arc<dyn Fn(BuildEvent<'_>) + Send + Sync>,
    stop: Progress,
    built: Arc<Mutex<Built>>,
    /// How many cargo processes run, on any thread.
    running: Arc<AtomicUsize>,
}

#[derive(Default)]
struct Built {
    builds: u64,
    /// The files of each pack's last good build, those of the local crates that it uses included.
    inputs: BTreeMap<Name, BTreeSet<PathBuf>>,
}

/// A pack that is wanted, and its crate.
struct Member<'a> {
    pack: &'a Pack,
    package: &'a Package,
}

impl Cargo {
    /// One that tells nobody of its work. It builds for release if this program is a release build in the
    /// packs' own target folder, and else with the dev profile.
    pub fn new() -> Self {
        let on_event = Arc::new(|_: BuildEvent<'_>| {});
        Self {
            profile: None,
            is_sandboxed: false,
            on_event,
            stop: Progress::default(),
            built: Arc::default(),
            running: Arc::default(),
        }
    }

    /// Builds with this profile.
    #[must_use]
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// A clone that builds packs for the sandbox, whose [`compiler`](Self::compiler) is for
    /// [`HostBuilder::sandbox_compiler`](playset::HostBuilder::sandbox_compiler). It always builds for release, since
    /// fuel is counted in instructions.
    ///
    /// If the variable `PLAYSET_WASM_TOOLCHAIN` names a folder, the compiler is that folder's `bin/rustc`.
    #[must_use]
    pub fn sandboxed(&self) -> Self {
        Self { profile: Some(Profile::Release), is_sandboxed: true, ..self.clone() }
    }

    /// Tells this function what builds are doing. It is called on the thread that builds.
    #[must_use]
    pub fn on_event(self, on_event: impl Fn(BuildEvent<'_>) + Send + Sync + 'static) -> Self {
        Self { on_event: Arc::new(on_event), ..self }
    }

    /// Ends every build once this is canceled, as when the game quits.
    #[must_use]
    pub fn canceled_by(self, stop: Progress) -> Self {
        Self { stop, ..self }
    }

    /// What to give to [`HostBuilder::compiler`](playset::HostBuilder::compiler).
    pub fn compiler(
        &self,
    ) -> impl Fn(&[Arc<Pack>], &Progress) -> Result<Vec<PathBuf>, Diagnostics> + Send + Sync + use<> {
        let cargo = self.clone();
        move |packs, progress| cargo.build(packs, progress)
    }

    /// Cancels every build for good, and waits up to a second for cargo to end. Call it before the process
    /// exits, or a build on another thread leaves its cargo running.
    pub fn shut_down(&self) {
        self.stop.cancel();
        let start = Instant::now();
        while self.running.load(Ordering::Relaxed) > 0 && start.elapsed() < Duration::from_secs(1) {
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// How many builds have ended. [`inputs`](Self::inputs) changes only with it.
    pub(crate) fn builds(&self) -> u64 {
        self.built().builds
    }

    pub(crate) fn inputs(&self) -> BTreeMap<Name, BTreeSet<PathBuf>> {
        self.built().inputs.clone()
    }

    fn built(&self) -> MutexGuard<'_, Built> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Passes on each line as it comes, and says whether cargo succeeded.
    fn run(&self, command: Command, progress: &Progress, hear: impl FnMut(Line)) -> Result<bool, Diagnostic> {
        self.running.fetch_add(1, Ordering::Relaxed);
        let succeeded = process::run(command, &|| self.stop.is_canceled() || progress.is_canceled(), hear);
        self.running.fetch_sub(1, Ordering::Relaxed);
        succeeded
    }

    /// Brings these source packs up to date, one workspace at a time, and gives each one's library.
    ///
    /// # Errors
    /// Cargo is missing, a crate does not compile, or `progress` was canceled.
    pub fn build(&self, packs: &[Arc<Pack>], progress: &Progress) -> Result<Vec<PathBuf>, Diagnostics> {
        one_version_each(packs)?;
        let manifests = packs.iter().map(|pack| manifest(pack)).collect::<Result<Vec<_>, _>>()?;
        let mut libraries = vec![PathBuf::new(); packs.len()];
        let mut faults = Diagnostics::new();
        let mut waiting = Vec::from_iter(0..packs.len());
        while let Some(&first) = waiting.first() {
            let workspace = match self.workspace(&packs[first], &manifests[first], progress) {
                Ok(workspace) => workspace,
                Err(more) => {
                    faults.extend(more);
                    waiting.remove(0);
                    continue;
                }
            };
            let (mut places, mut members) = (Vec::new(), Vec::new());
            waiting.retain(|&place| {
                let own = |package: &&Package| {
                    dunce::canonicalize(&package.manifest_path).is_ok_and(|path| path == manifests[place])
                };
                let package = workspace.packages.iter().find(own);
                match package.filter(|package| package.targets.iter().any(|target| target.is_cdylib())) {
                    Some(package) => {
                        places.push(place);
                        members.push(Member { pack: &packs[place], package });
                    }
                    None if package.is_some() || place == first => faults.push(no_library(&packs[place])),
                    None => return true,
                }
                false
            });
            if members.is_empty() {
                continue;
            }
            match self.compile(&workspace, &members, progress) {
                Ok(built) => places.into_iter().zip(built).for_each(|(place, path)| libraries[place] = path),
                Err(more) => faults.extend(more),
            }
        }
        let good = packs.iter().zip(&libraries).filter(|(_, library)| library.is_absolute());
        let good = good.map(|(pack, library)| (pack.name, inputs_of(library)));
        let inputs = Vec::from_iter(good);
        let mut built = self.built();
        built.inputs.extend(inputs);
        built.builds += 1;
        faults.dedup();
        faults.or(libraries)
    }

    fn workspace(&self, pack: &Pack, manifest: &Path, progress: &Progress) -> Result<Metadata, Diagnostics> {
        let mut command = process::cargo(manifest.parent().unwrap_or(manifest));
        command.args(["metadata", "--no-deps", "--format-version=1"]);
        let (mut json, mut remarks) = (String::new(), String::new());
        self.run(command, progress, |line| match line {
            Line::Out(line) => json = line,
            Line::Err(line) => remarks += &format!("\n{line}"),
        })?;
        serde_json::from_str(&json).map_err(|_| {
            Diagnostic::error(format!("cargo cannot read the crate of {pack}\n{remarks}"))
                .about(pack.name)
                .into()
        })
    }

    /// A release build that runs from a workspace's target folder shares its dependencies with release packs.
    fn profile_in(&self, workspace: &Metadata) -> Profile {
        let runs_from_there = || {
            let release = dunce::canonicalize(workspace.target_directory.join("release")).ok()?;
            Some(dunce::canonicalize(env::current_exe().ok()?).ok()?.starts_with(release))
        };
        self.profile
            .unwrap_or_else(|| if runs_from_there() == Some(true) { Profile::Release } else { Profile::Dev })
    }

    fn compile(
        &self,
        workspace: &Metadata,
        members: &[Member<'_>],
        progress: &Progress,
    ) -> Result<Vec<PathBuf>, Diagnostics> {
        let names = members.iter().map(|member| member.pack.name.as_str()).collect::<Vec<_>>().join(", ");
        let mut command = process::cargo(workspace.workspace_root.as_std_path());
        command.args(["build", "--lib", "--keep-going", "--message-format=json"]);
        let profile = self.profile_in(workspace);
        command.args((profile == Profile::Release).then_some("--release"));
        if self.is_sandboxed {
            wasm::configure(&mut command, workspace.workspace_root.as_std_path())?;
        }
        for member in members {
            command.args(["--package", &member.package.id.repr]);
        }

        let (start, mut announced) = (Instant::now(), false);
        let mut heard = Heard::default();
        let succeeded = self.run(command, progress, |line| match line {
            Line::Out(line) => {
                if let Some(warnings) = heard.message(&line) {
                    (self.on_event)(BuildEvent::Warnings(&warnings));
                }
            }
            Line::Err(line) => {
                let Some(status) = heard.status(&line) else { return };
                if !std::mem::replace(&mut announced, true) {
                    (self.on_event)(BuildEvent::Started { packs: &names, profile });
                }
                (self.on_event)(BuildEvent::Step(status));
                progress.report(status);
            }
        });
        if announced {
            let built = BuildEvent::Built { packs: &names, took: start.elapsed() };
            (self.on_event)(if succeeded == Ok(true) { built } else { BuildEvent::Failed });
        }
        if !succeeded? {
            let pack_of = |id: &cargo_metadata::PackageId| {
                let manifest = &workspace.packages.iter().find(|package| package.id == *id)?.manifest_path;
                let holds_it = |member: &&Member<'_>| {
                    member.package.manifest_path.parent().is_some_and(|folder| manifest.starts_with(folder))
                };
                members.iter().find(holds_it).map(|member| member.pack.name)
            };
            return Err(heard.failure(workspace, &names, pack_of));
        }
        let library = |member: &Member<'_>| {
            heard.libraries.get(&member.package.id).cloned().ok_or_else(|| no_library(member.pack).into())
        };
        members.iter().map(library).collect()
    }
}

impl Default for Cargo {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Cargo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cargo").field("profile", &self.profile).finish_non_exhaustive()
    }
}

/// Two versions of a crate write one file, and cargo would call the overwritten one fresh.
fn one_version_each(packs: &[Arc<Pack>]) -> Result<(), Diagnostics> {
    let folders = BTreeSet::from_iter(packs.iter().filter_map(|pack| pack.folder.as_deref()?.parent()));
    let entries = folders.into_iter().flat_map(fs::read_dir).flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let crates = visible.map(|entry| entry.path()).filter(|folder| folder.join("Cargo.toml").is_file());
    let mut sources = Vec::from_iter(crates.flat_map(Pack::read));
    sources.sort_by(|a, b| b.version.cmp(&a.version));
    let mut faults = Diagnostics::new();
    for pack in packs {
        let versions = Vec::from_iter(sources.iter().filter(|other| other.name == pack.name));
        if versions.len() > 1 {
            let error = Diagnostic::error(format!("`{}` has more than one version as source", pack.name))
                .help("keep the source of one; `playset pack` and `playset install` turn the others into built packs");
            faults
                .push(versions.iter().fold(error, |error, pack| error.at(&pack.origin.child("version"), "")));
        }
    }
    faults.dedup();
    faults.or(())
}

/// The files that a library was built from.
fn inputs_of(library: &Path) -> BTreeSet<PathBuf> {
    let rule = fs::read_to_string(library.with_extension("d")).unwrap_or_default();
    // It is a rule for make, in which a backslash keeps a space inside a path.
    let (_, files) = rule.lines().next().and_then(|line| line.split_once(": ")).unwrap_or_default();
    let files = files.replace("\\ ", "\0");
    files.split(' ').filter_map(|file| dunce::canonicalize(file.replace('\0', " ")).ok()).collect()
}

fn manifest(pack: &Pack) -> Result<PathBuf, Diagnostics> {
    let PackKind::Source { cargo_toml } = &pack.kind else {
        return Err(Diagnostic::error(format!("{pack} has no source to build")).into());
    };
    dunce::canonicalize(cargo_toml)
        .map_err(|error| Diagnostic::error(format!("cannot read {}: {error}", cargo_toml.display())).into())
}

fn no_library(pack: &Pack) -> Diagnostic {
    Diagnostic::error(format!("the crate of {pack} builds no dynamic library"))
        .at(&pack.origin.child("name"), "")
        .help("in the Cargo.toml beside this file, write `crate-type = [\"cdylib\", \"rlib\"]` under [lib]")
}
