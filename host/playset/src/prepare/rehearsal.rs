//! Finds the faults that loading a plan would, with no world.

use std::sync::Arc;

use playset_catalog::{Diagnostics, Linked, Plan};

use super::stage::stage_game;
use super::units::{Depth, Staging};
use super::{input_kinds, libraries, verify};
use crate::mode::Active;
use crate::{Host, Progress, WorldConfig};

/// Loads and stages a plan for no world, and drops the result.
pub(crate) fn rehearse(
    host: &Host,
    plan: &Plan,
    linked: &Linked,
    depth: Depth,
    progress: &Progress,
) -> Result<(), Diagnostics> {
    let config = WorldConfig::default();
    let mut features: Vec<_> = plan
        .features
        .iter()
        .map(|planned| Active { planned: planned.clone(), code: None, inert: false })
        .collect();
    let unloadable =
        if depth == Depth::Code { libraries::load(host, &mut features, progress).err() } else { None };
    let mut staging = Staging::new(host, &config, linked, &features, progress);
    let staged = staging.stage(&[], 0, &[], if unloadable.is_some() { Depth::Files } else { depth });
    let dangling = staging.dangling.into_iter().filter(|_| plan.blocked.is_empty()).map(|(_, fault)| fault);
    unloadable.into_iter().chain(staged.err()).flatten().chain(dangling).collect::<Diagnostics>().or(())?;
    if depth == Depth::Code {
        let game = host
            .0
            .features
            .iter()
            .filter_map(|(name, feature)| stage_game(name, &**feature, &config, host.root()).ok());
        let units: Vec<_> = game.chain(staging.staged).map(|staged| Arc::new(staged.declared)).collect();
        verify::declarations(&units, &features)?;
        input_kinds::definitions(host, linked, &features, config.tick_rate, &Arc::default())?;
    }
    Ok(())
}
