//! Tells the input crate whose a definition is, and which contexts are only off.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use playset_catalog::{Catalog, Linked, Origin, SourceId};
use playset_core::{DefinitionKind, Name};
use playset_input::Provenance;

use crate::Host;

pub(super) struct Owners {
    owners: BTreeMap<(DefinitionKind, Name), Name>,
    active: BTreeSet<SourceId>,
    catalog: Catalog,
    /// The contexts of the files that are installed and not in the mode. Few profiles ever ask.
    dormant: OnceLock<BTreeSet<String>>,
}

impl Owners {
    pub(super) fn new(host: &Host, linked: &Linked) -> Self {
        let actions = linked.input_actions.keys().map(|&name| (DefinitionKind::InputAction, name));
        let options = linked.player_options.keys().map(|&name| (DefinitionKind::PlayerOption, name));
        let owner = |(kind, name)| Some(((kind, name), linked.definers(kind, name).first()?.0.name()));
        Self {
            owners: actions.chain(options).filter_map(owner).collect(),
            active: linked.sources.iter().map(|source| source.id).collect(),
            catalog: host.catalog(),
            dormant: OnceLock::new(),
        }
    }

    fn find_dormant(&self) -> BTreeSet<String> {
        let packs = self.catalog.packs().map(|it| (SourceId::Feature(it.name), &it.origin));
        let modes = self.catalog.experiences().map(|it| (SourceId::Experience(it.name), &it.origin));
        let sets = self.catalog.action_sets().map(|it| (SourceId::Set(it.name), &it.origin));
        let off = packs.chain(modes).chain(sets).filter(|(id, _)| !self.active.contains(id));
        let files = off.filter_map(|(_, file): (_, &Origin)| file.value());
        let sections = files.filter_map(|file| file[DefinitionKind::InputContext.section()].as_object());
        sections.flat_map(|section| section.keys().cloned()).collect()
    }
}

impl Provenance for Owners {
    fn owner(&self, kind: DefinitionKind, name: Name) -> Option<Name> {
        self.owners.get(&(kind, name)).copied()
    }

    fn is_dormant(&self, context: Name) -> bool {
        self.dormant.get_or_init(|| self.find_dormant()).contains(context.as_str())
    }
}
