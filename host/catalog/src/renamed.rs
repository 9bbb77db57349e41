//! `[renamed]`: what a pack's things were called when older saves were made.

use std::collections::BTreeMap;

use playset_core::{DefinitionKind, Fault, Name};
use playset_reader::Table;

use crate::{Diagnostic, Linked, Pack, SourceId};

/// New names by old name.
#[derive(Clone, Debug, Default)]
pub struct Renamed {
    /// Of attributes.
    pub attributes: BTreeMap<Name, Name>,
    /// Of effects, abilities and ability sets.
    pub definitions: Vec<(DefinitionKind, BTreeMap<Name, Name>)>,
}

impl Renamed {
    pub(crate) fn read(manifest: &Table<'_>) -> Self {
        let renamed = manifest.key("renamed", "What older saves call things, each as OLD = \"NEW\"");
        let read = renamed.table(|table| {
            let names = |key: &'static str| {
                let pairs = table.key(key, "New names by old name").named(|old, new| {
                    let name: Name = new.get()?;
                    let same =
                        || Fault::new(format!("`{old}` is renamed to itself")).help("write OLD = \"NEW\"");
                    new.keep(if name == old { Err(same()) } else { Ok((old, name)) })
                });
                BTreeMap::from_iter(pairs)
            };
            let kinds = [DefinitionKind::Effect, DefinitionKind::Ability, DefinitionKind::AbilitySet];
            let definitions = kinds.into_iter().map(|kind| (kind, names(kind.section()))).collect();
            Some(Self { attributes: names("attributes"), definitions })
        });
        read.unwrap_or_default()
    }

    /// Each new name must be one that the pack can use, or be renamed in its turn.
    pub(crate) fn check(pack: &Pack, linked: &Linked) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        for (kind, names) in &pack.renamed.definitions {
            for (old, &new) in names.iter().filter(|(_, new)| !names.contains_key(new)) {
                if let Err(fault) = linked.require(SourceId::Feature(pack.name), *kind, new) {
                    let fault = fault.within(old.as_str()).within(kind.section()).within("renamed");
                    faults.push(pack.origin.diagnose(&fault));
                }
            }
        }
        faults
    }
}
