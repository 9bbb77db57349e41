//! Builds source packs. Cargo alone decides what is stale.

mod process;

use std::collections::BTreeMap;
use std::env::{self, consts::DLL_EXTENSION};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Message, Metadata, Package, PackageId};
use playset::{Name, Progress};
use playset_catalog::{Catalog, Diagnostic, Diagnostics, Pack, PackKind};

use self::process::Line;
pub(crate) use self::process::await_canceled;
use crate::command::Outcome;
use crate::interrupt;
use crate::output::Output;

/// One of cargo's profiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Profile {
    Dev,
    Release,
}

#[derive(Clone)]
pub(crate) struct Cargo {
    root: PathBuf,
    profile: Option<Profile>,
    output: Output,
    /// The library that each pack's last good build gave.
    built: Arc<Mutex<BTreeMap<Name, PathBuf>>>,
}

/// A pack that is wanted, and its crate.
struct Member<'a> {
    pack: &'a Pack,
    package: &'a Package,
}

impl Cargo {
    pub fn new(root: PathBuf, profile: Option<Profile>, output: Output) -> Self {
        Self { root, profile, output, built: Arc::default() }
    }

    /// The files that a pack was last built from, those of the local crates that it uses included.
    pub fn inputs(&self, pack: Name) -> Vec<PathBuf> {
        let library = self.built.lock().unwrap_or_else(PoisonError::into_inner).get(&pack).cloned();
        let rule = library
            .and_then(|library| fs::read_to_string(library.with_extension("d")).ok())
            .unwrap_or_default();
        // It is a rule for make, in which a backslash keeps a space inside a path.
        let files = rule
            .lines()
            .next()
            .and_then(|line| line.split_once(": "))
            .unwrap_or_default()
            .1
            .replace("\\ ", "\0");
        files.split(' ').filter_map(|file| Path::new(&file.replace('\0', " ")).canonicalize().ok()).collect()
    }

    /// Brings these source packs up to date, one workspace at a time, and gives each one's library.
    pub fn build(&self, packs: &[Arc<Pack>], progress: Option<&Progress>) -> Outcome<Vec<PathBuf>> {
        self.one_version_each(packs)?;
        let manifests = packs.iter().map(|pack| manifest(pack)).collect::<Outcome<Vec<_>>>()?;
        let canceled = || interrupt::requested() || progress.is_some_and(Progress::is_canceled);
        let mut libraries = vec![PathBuf::new(); packs.len()];
        let mut faults = Diagnostics::new();
        let mut waiting = Vec::from_iter(0..packs.len());
        while let Some(&first) = waiting.first() {
            let workspace = match workspace(&packs[first], &manifests[first], &canceled) {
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
                    package.manifest_path.canonicalize().is_ok_and(|path| path == manifests[place])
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
            let built = self.compile(&workspace, &members, progress, &canceled);
            self.output.progress(None);
            match built {
                Ok(built) => places.into_iter().zip(built).for_each(|(place, path)| libraries[place] = path),
                Err(more) => faults.extend(more),
            }
        }
        let good = packs.iter().zip(&libraries).filter(|(_, library)| library.is_absolute());
        let good = good.map(|(pack, library)| (pack.name, library.clone()));
        self.built.lock().unwrap_or_else(PoisonError::into_inner).extend(good);
        faults.dedup();
        faults.or(libraries)
    }

    /// Two versions of a crate write one file, and cargo would call the overwritten one fresh.
    fn one_version_each(&self, packs: &[Arc<Pack>]) -> Outcome {
        let catalog = Catalog::scan(&self.root);
        let mut faults = Diagnostics::from_iter(packs.iter().filter_map(|pack| {
            let versions = catalog.versions(pack.name).iter();
            let sources = Vec::from_iter(versions.filter(|pack| matches!(pack.kind, PackKind::Source { .. })));
            let error = Diagnostic::error(format!("`{}` has more than one version as source", pack.name))
                .help("keep the source of one; `playset pack` and `playset install` turn the others into built packs");
            (sources.len() > 1)
                .then(|| sources.iter().fold(error, |error, pack| error.at(&pack.origin.child("version"), "")))
        }));
        faults.dedup();
        faults.or(())
    }

    /// A release build that runs from a workspace's target folder shares its dependencies with release packs.
    fn profile(&self, workspace: &Metadata) -> Profile {
        let runs_from_there = || {
            let release = workspace.target_directory.join("release").canonicalize().ok()?;
            Some(env::current_exe().ok()?.starts_with(release))
        };
        self.profile
            .unwrap_or_else(|| if runs_from_there() == Some(true) { Profile::Release } else { Profile::Dev })
    }

    fn compile(
        &self,
        workspace: &Metadata,
        members: &[Member<'_>],
        progress: Option<&Progress>,
        canceled: &dyn Fn() -> bool,
    ) -> Outcome<Vec<PathBuf>> {
        let names = members.iter().map(|member| member.pack.name.as_str()).collect::<Vec<_>>().join(", ");
        let mut command = process::cargo(workspace.workspace_root.as_std_path());
        command.args(["build", "--lib", "--keep-going", "--message-format=json"]);
        let release = self.profile(workspace) == Profile::Release;
        command.args(release.then_some("--release"));
        for member in members {
            command.args(["--package", &member.package.id.repr]);
        }

        let (start, mut announced) = (Instant::now(), false);
        let mut heard = Heard::default();
        let succeeded = process::run(command, canceled, |line| match line {
            Line::Out(line) => heard.message(&line).iter().for_each(|warning| self.output.note(warning)),
            Line::Err(line) => {
                let Some(status) = heard.status(&line) else { return };
                if !std::mem::replace(&mut announced, true) {
                    self.output
                        .note(&format!("Building {names}{}", if release { " for release" } else { "" }));
                }
                self.output.progress(Some(status));
                progress.inspect(|progress| progress.report(status));
            }
        })?;
        if !succeeded {
            return Err(heard.failure(workspace, &names));
        }
        if announced {
            self.output.note(&format!("Built {names} in {:.1} s", start.elapsed().as_secs_f32()));
        }
        let library = |member: &Member<'_>| {
            heard.libraries.get(&member.package.id).cloned().ok_or_else(|| no_library(member.pack).into())
        };
        members.iter().map(library).collect()
    }
}

/// What a build has said so far.
#[derive(Default)]
struct Heard {
    libraries: BTreeMap<PackageId, PathBuf>,
    errors: BTreeMap<PackageId, String>,
    warnings: BTreeMap<PackageId, String>,
    /// Cargo's own words, without its progress.
    remarks: String,
}

impl Heard {
    /// Takes in a JSON message. Gives the warnings of a crate that was just compiled: cargo repeats those of
    /// a fresh one on every run.
    fn message(&mut self, line: &str) -> Option<String> {
        match serde_json::from_str(line).ok()? {
            Message::CompilerArtifact(artifact) => {
                let file = artifact.filenames.iter().find(|file| file.extension() == Some(DLL_EXTENSION));
                if let Some(file) = file.filter(|_| artifact.target.is_cdylib()) {
                    self.libraries.insert(artifact.package_id.clone(), file.into());
                }
                let warnings = self.warnings.remove(&artifact.package_id).filter(|_| !artifact.fresh)?;
                Some(warnings.trim_end().to_owned())
            }
            Message::CompilerMessage(said) => {
                let list = match said.message.level {
                    DiagnosticLevel::Error | DiagnosticLevel::Ice => &mut self.errors,
                    DiagnosticLevel::Warning => &mut self.warnings,
                    _ => return None,
                };
                *list.entry(said.package_id).or_default() +=
                    &said.message.rendered.unwrap_or(said.message.message);
                None
            }
            _ => None,
        }
    }

    /// Takes in a line of standard error, and gives it back if it tells of work that takes time.
    fn status<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        let words = line.trim_start();
        match words.split(' ').next().filter(|_| line.starts_with(' ')) {
            Some("Compiling" | "Downloading" | "Downloaded" | "Updating") => {
                Some(words.split(" (").next().unwrap_or(words))
            }
            // The locks on the package cache are held only for moments.
            Some("Blocking") => Some(words).filter(|words| !words.contains("package cache")),
            Some("Finished" | "Locking" | "Adding") => None,
            _ => {
                self.remarks += line;
                self.remarks.push('\n');
                None
            }
        }
    }

    fn failure(self, workspace: &Metadata, names: &str) -> Diagnostics {
        if self.errors.is_empty() {
            return Diagnostic::error(format!(
                "cargo could not build {names}\n\n{}",
                self.remarks.trim_end()
            ))
            .into();
        }
        Diagnostics::from_iter(self.errors.iter().map(|(id, errors)| {
            let package = workspace.packages.iter().find(|package| package.id == *id);
            let name = package.map_or(id.repr.as_str(), |package| package.name.as_str());
            Diagnostic::error(format!("`{name}` does not compile\n\n{}", errors.trim_end()))
        }))
    }
}

fn manifest(pack: &Pack) -> Outcome<PathBuf> {
    let PackKind::Source { cargo_toml } = &pack.kind else {
        return Err(Diagnostic::error(format!("{pack} has no source to build")).into());
    };
    cargo_toml
        .canonicalize()
        .map_err(|error| Diagnostic::error(format!("cannot read {}: {error}", cargo_toml.display())).into())
}

fn workspace(pack: &Pack, manifest: &Path, canceled: &dyn Fn() -> bool) -> Outcome<Metadata> {
    let mut command = process::cargo(manifest.parent().unwrap_or(manifest));
    command.args(["metadata", "--no-deps", "--format-version=1"]);
    let (mut json, mut remarks) = (String::new(), String::new());
    process::run(command, canceled, |line| match line {
        Line::Out(line) => json = line,
        Line::Err(line) => remarks += &format!("\n{line}"),
    })?;
    serde_json::from_str(&json)
        .map_err(|_| Diagnostic::error(format!("cargo cannot read the crate of {pack}\n{remarks}")).into())
}

fn no_library(pack: &Pack) -> Diagnostic {
    Diagnostic::error(format!("the crate of {pack} builds no dynamic library"))
        .at(&pack.origin.child("name"), "")
        .help("in the Cargo.toml beside this file, write `crate-type = [\"cdylib\", \"rlib\"]` under [lib]")
}
