//! Blocks and pins, for every world at once.

use std::any::Any;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use playset_catalog::{Diagnostic, Diagnostics, Overrides, Severity, Version};

use super::grammar::{Call, Outcome, error, name};
use super::{Console, Step};
use crate::{Change, Host, Loading, Preparation, Prepared, Progress, World};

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
                    return Err(error(message, format!("pin one of {}", choices.join(", "))));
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

/// What the console knows of `overrides.toml`.
pub(super) struct Rereader {
    /// What the worlds were last asked to follow.
    followed: Overrides,
    /// What was last said about the file being damaged, so that it is said once.
    damage: Diagnostics,
    pending: Option<Pending>,
}

/// An override that is being prepared while the worlds tick on.
struct Pending {
    change: Override,
    overrides: Overrides,
    progress: Vec<Progress>,
    thread: JoinHandle<Outcome<Vec<Prepared>>>,
}

impl Rereader {
    pub fn new(host: &Host) -> Self {
        Self { followed: host.overrides(), damage: Diagnostics::new(), pending: None }
    }

    pub fn is_preparing(&self) -> bool {
        self.pending.is_some()
    }
}

impl Drop for Rereader {
    fn drop(&mut self) {
        self.pending.iter().flat_map(|pending| &pending.progress).for_each(Progress::cancel);
    }
}

pub(super) fn block(call: &mut Call<'_>) -> Outcome {
    run(call, Override::Block)
}

pub(super) fn unblock(call: &mut Call<'_>) -> Outcome {
    run(call, Override::Unblock)
}

pub(super) fn pin(call: &mut Call<'_>) -> Outcome {
    run(call, Override::Pin)
}

pub(super) fn unpin(call: &mut Call<'_>) -> Outcome {
    run(call, Override::Unpin)
}

fn run(call: &mut Call<'_>, make: fn(String) -> Override) -> Outcome {
    call.need_authority()?;
    let change = make(call.word(0).to_owned());
    if call.console.overrides.is_preparing() {
        return Err(error("another override is still being prepared", "try again when it has taken effect"));
    }
    call.console.begin_override(change, call.game).map(|()| Step::Done)
}

/// A client follows its server, whatever its own folder says.
fn follows_overrides(world: &&mut World) -> bool {
    world.config().role.has_authority()
}

fn is_blocking(world: &World) -> bool {
    world.config().loading == Loading::Blocking
}

impl Console {
    fn begin_override(&mut self, change: Override, game: &mut dyn Any) -> Outcome<()> {
        let overrides = change.applied(&self.host)?;
        let prepare = |world: &mut World| world.prepare(Change::Refresh).with_overrides(overrides.clone());
        let preparations = Vec::from_iter(self.worlds_mut().filter(follows_overrides).map(prepare));
        let progress = preparations.iter().map(Preparation::progress).collect();
        let run = move || preparations.into_iter().map(Preparation::run).collect::<Outcome<Vec<_>>>();
        if self.worlds().all(is_blocking) {
            return self.commit_override(overrides, run()?, game);
        }
        let thread = thread::Builder::new().name("playset-prepare".to_owned()).spawn(run);
        let thread =
            thread.map_err(|error| Diagnostic::error(format!("no thread can be had for it: {error}")))?;
        self.overrides.pending = Some(Pending { change, overrides, progress, thread });
        Ok(())
    }

    fn finish_override(&mut self, pending: Pending, game: &mut dyn Any) -> Outcome<()> {
        let prepared =
            pending.thread.join().map_err(|_| Diagnostic::error("preparing an override panicked"))??;
        let bases = Vec::from_iter(
            self.worlds_mut().filter(follows_overrides).map(|w| w.prepare(Change::Refresh).base),
        );
        let current = bases.len() == prepared.len()
            && bases.iter().zip(&prepared).all(|(base, prepared)| Arc::ptr_eq(base, &prepared.base))
            && pending.change.applied(&self.host)? == pending.overrides;
        if current {
            self.commit_override(pending.overrides, prepared, game)
        } else {
            self.begin_override(pending.change, game)
        }
    }

    /// Every world has accepted it. Only a feature that cannot take over its state can still refuse.
    fn commit_override(
        &mut self,
        overrides: Overrides,
        prepared: Vec<Prepared>,
        game: &mut dyn Any,
    ) -> Outcome<()> {
        let before = self.host.overrides();
        self.host.set_overrides(overrides.clone())?;
        let committed =
            self.worlds_mut().filter(follows_overrides).zip(prepared).try_for_each(|(world, prepared)| {
                if world.config().loading != Loading::Manual {
                    return world.with(game).commit(prepared);
                }
                // Whoever takes this world's requests has its own steps to go through, as a server has.
                world.request(Change::Refresh);
                Ok(())
            });
        if let Err(mut faults) = committed {
            faults.extend(self.host.set_overrides(before).err().into_iter().flatten());
            self.refresh_worlds(game);
            return Err(faults);
        }
        self.overrides.followed = overrides;
        Ok(())
    }

    pub(super) fn follow_overrides(&mut self, game: &mut dyn Any) {
        if let Some(pending) = self.overrides.pending.take_if(|pending| pending.thread.is_finished()) {
            let faults = self.finish_override(pending, game).err();
            faults.into_iter().flatten().for_each(|fault| self.complain(fault));
        }
        let damage = self.host.reread_overrides().err().unwrap_or_default();
        if std::mem::replace(&mut self.overrides.damage, damage.clone()) != damage {
            damage.into_iter().for_each(|fault| self.complain(fault.with_severity(Severity::Warning)));
        }
        if self.host.overrides() != self.overrides.followed {
            self.refresh_worlds(game);
        }
    }

    fn refresh_worlds(&mut self, game: &mut dyn Any) {
        let overrides = self.host.overrides();
        for world in
            self.worlds_mut().filter(follows_overrides).filter(|world| *world.overrides() != overrides)
        {
            world.request(Change::Refresh);
            if is_blocking(world) {
                world.with(game).finish_loading();
            }
        }
        self.overrides.followed = overrides;
    }
}
