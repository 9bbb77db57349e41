//! Reads what cargo prints during a build.

use std::collections::BTreeMap;
use std::env::consts::DLL_EXTENSION;
use std::path::PathBuf;

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Message, Metadata, PackageId};
use playset::{Diagnostic, Diagnostics, Name};

/// What a build has said so far.
#[derive(Default)]
pub(super) struct Heard {
    pub libraries: BTreeMap<PackageId, PathBuf>,
    errors: BTreeMap<PackageId, String>,
    warnings: BTreeMap<PackageId, String>,
    /// Cargo's own words, without its progress.
    remarks: String,
}

impl Heard {
    /// Takes in a JSON message. Gives the warnings of a crate that was just compiled: cargo repeats those of
    /// a fresh one on every run.
    pub fn message(&mut self, line: &str) -> Option<String> {
        match serde_json::from_str(line).ok()? {
            Message::CompilerArtifact(artifact) => {
                let mut files = artifact.filenames.iter();
                let file = files.find(|file| matches!(file.extension(), Some(DLL_EXTENSION | "wasm")));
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
    pub fn status<'a>(&mut self, line: &'a str) -> Option<&'a str> {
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

    /// `pack_of` gives the pack that the failure of a package is about.
    pub fn failure(
        self,
        workspace: &Metadata,
        names: &str,
        pack_of: impl Fn(&PackageId) -> Option<Name>,
    ) -> Diagnostics {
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
            let error = Diagnostic::error(format!("`{name}` does not compile\n\n{}", errors.trim_end()));
            pack_of(id).into_iter().fold(error, Diagnostic::about)
        }))
    }
}
