//! Changes of a host's blocks and pins.

use std::sync::PoisonError;

use playset_catalog::{Catalog, Diagnostic, Diagnostics, Overrides, Version, lock_folder};
use playset_core::Name;

use crate::Host;

/// A change of a host's blocks and pins, with its word as the console takes it.
///
/// ```
/// use playset::{Host, Override};
///
/// let host = Host::builder().manifest("name = 'dash'\nversion = '1.0.0'").build()?;
/// Override::Pin("dash@1.0.0".into()).save(&host)?;
/// assert!(Override::Pin("dash@2.0.0".into()).applied(&host).is_err());
/// # Ok::<(), playset::Diagnostics>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Override {
    /// Keeps this feature out of every mode.
    Block(String),
    /// Lifts the block of this feature.
    Unblock(String),
    /// Fixes a version, given as `FEATURE@VERSION`.
    Pin(String),
    /// Lifts the pin of this feature.
    Unpin(String),
}

impl Override {
    /// The overrides that are saved now, with this change. Nothing is written.
    ///
    /// # Errors
    /// The feature or version is not installed, or the saved file is damaged.
    pub fn applied(&self, host: &Host) -> Result<Overrides, Diagnostics> {
        let mut overrides = host.reread_overrides()?;
        self.make(&host.rescan(), &mut overrides)?;
        Ok(overrides)
    }

    /// Makes this change to the saved overrides, and gives the result. Two changes at once, from any thread or
    /// program, are both kept.
    ///
    /// # Errors
    /// As [`applied`](Self::applied), or the file cannot be written.
    pub fn save(&self, host: &Host) -> Result<Overrides, Diagnostics> {
        let catalog = host.rescan();
        host.update_overrides(|overrides| self.make(&catalog, overrides))
    }

    /// Puts back what `before` has where this makes a change.
    pub(crate) fn undo(&self, before: &Overrides, overrides: &mut Overrides) -> Result<(), Diagnostics> {
        let (Self::Block(word) | Self::Unblock(word) | Self::Pin(word) | Self::Unpin(word)) = self;
        let feature = name(word.split_once('@').map_or(word, |(feature, _)| feature))?;
        if matches!(self, Self::Block(_) | Self::Unblock(_)) {
            overrides.blocks.remove(&feature);
            overrides.blocks.extend(before.blocks.get(&feature));
        } else {
            overrides.pins.remove(&feature);
            overrides.pins.extend(before.pins.get(&feature).map(|version| (feature, version.clone())));
        }
        Ok(())
    }

    fn make(&self, catalog: &Catalog, overrides: &mut Overrides) -> Result<(), Diagnostics> {
        let (feature, lifted) = match self {
            Self::Block(feature) => {
                overrides.blocks.insert(name(feature)?);
                (name(feature)?, false)
            }
            Self::Unblock(feature) => (name(feature)?, overrides.blocks.remove(&name(feature)?)),
            Self::Unpin(feature) => (name(feature)?, overrides.pins.remove(&name(feature)?).is_some()),
            Self::Pin(word) => {
                let (feature, version) = word.split_once('@').unwrap_or((word, ""));
                let (feature, version) = (name(feature)?, version.parse::<Version>().ok());
                let installed = catalog.versions(feature);
                if let Some(pack) = installed.iter().find(|pack| Some(&pack.version) == version.as_ref()) {
                    overrides.pins.insert(feature, pack.version.clone());
                } else if !installed.is_empty() {
                    let choices =
                        Vec::from_iter(installed.iter().map(|pack| format!("`{feature}@{}`", pack.version)));
                    let message = format!("`{word}` is not an installed version");
                    return Err(Diagnostic::error(message)
                        .help(format!("pin one of {}", choices.join(", ")))
                        .into());
                }
                (feature, false)
            }
        };
        // What was overridden can be let go of after its pack has been removed.
        if !lifted && catalog.versions(feature).is_empty() {
            return Err(catalog.missing_feature(feature).into());
        }
        Ok(())
    }
}

impl Host {
    /// Reads the blocks and pins, changes them and saves them. No other thread or program that does the same
    /// comes in between, so two changes at once are both kept. Worlds follow as after
    /// [`set_overrides`](Self::set_overrides). `change` must not call this host.
    ///
    /// # Errors
    /// Those of `change`, or the file is damaged or cannot be written. Nothing has changed then.
    pub(crate) fn update_overrides(
        &self,
        change: impl FnOnce(&mut Overrides) -> Result<(), Diagnostics>,
    ) -> Result<Overrides, Diagnostics> {
        let Some(folder) = self.folders().user() else {
            let mut files = self.0.files.lock().unwrap_or_else(PoisonError::into_inner);
            let mut overrides = files.overrides.clone();
            change(&mut overrides)?;
            files.overrides.clone_from(&overrides);
            return Ok(overrides);
        };
        let _lock = lock_folder(folder)?;
        let mut overrides = self.reread_overrides()?;
        change(&mut overrides)?;
        self.set_overrides(overrides.clone())?;
        Ok(overrides)
    }
}

fn name(text: &str) -> Result<Name, Diagnostic> {
    Name::parse(text).map_err(Diagnostic::error)
}
