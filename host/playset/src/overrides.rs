//! Changes of a host's blocks and pins.

use playset_catalog::{Diagnostic, Diagnostics, Overrides, Version};
use playset_core::Name;

use crate::Host;

/// A change of a host's blocks and pins, with its word as the console takes it.
///
/// ```
/// use playset::{Host, Override};
///
/// let host = Host::builder().manifest("name = 'dash'\nversion = '1.0.0'").build()?;
/// host.set_overrides(Override::Pin("dash@1.0.0".into()).applied(&host)?)?;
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
        let (catalog, mut overrides) = (host.rescan(), host.reread_overrides()?);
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
        Ok(overrides)
    }
}

fn name(text: &str) -> Result<Name, Diagnostic> {
    Name::parse(text).map_err(Diagnostic::error)
}
