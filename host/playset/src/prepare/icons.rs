//! Finds the icons of abilities and effects, so that no tick has to look for a file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use playset_catalog::{Diagnostics, Linked, SourceId};
use playset_core::{DefinitionKind, Name};

use crate::assets::asset_file;
use crate::mode::Active;

pub(super) fn find(
    linked: &Linked,
    features: &[Active],
    root: Option<&Path>,
) -> Result<BTreeMap<(DefinitionKind, Name), PathBuf>, Diagnostics> {
    let effects =
        linked.effects.iter().map(|(&name, it)| (DefinitionKind::Effect, name, &it.definition.about));
    let abilities =
        linked.abilities.iter().map(|(&name, it)| (DefinitionKind::Ability, name, &it.definition.about));
    let (mut icons, mut faults) = (BTreeMap::new(), Diagnostics::new());
    for (kind, name, about) in effects.chain(abilities) {
        let Some(icon) = &about.icon else { continue };
        let Some((source, origin)) = linked.definers(kind, name).first() else { continue };
        let feature = features.iter().find(|feature| *source == SourceId::Feature(feature.name()));
        match asset_file(feature.map(|feature| &feature.planned), root, icon) {
            Ok(file) => {
                _ = icons.insert((kind, name), file.unwrap_or_else(|| Path::new("assets").join(icon)))
            }
            Err(fault) => faults.push(origin.diagnose(&fault.within("icon"))),
        }
    }
    faults.or(icons)
}
