//! A mode as plain data, and how a client prepares the mode of its server.

use std::collections::BTreeSet;

use playset_catalog::{Catalog, Diagnostic, Diagnostics, Pack, Request, Side};
use playset_core::Name;
use semver::Version;
use serde::{Deserialize, Serialize};

use super::goal::Goal;
use super::preparation::{Preparation, Prepared};
use crate::mode::{Mode, Off, Wants};

/// All that decides a world's mode, apart from the content of the packs that both sides run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outline {
    /// The name and text of the experience.
    pub experience: Option<(String, String)>,
    /// Those of its action sets.
    pub sets: Vec<(String, String)>,
    /// The features that were enabled by name.
    pub enabled: BTreeSet<String>,
    /// Those that were disabled.
    pub disabled: BTreeSet<String>,
    /// Those that are blocked.
    pub blocks: BTreeSet<String>,
    /// What all that resolved to.
    pub packs: Vec<OutlinedPack>,
}

/// A feature of an [`Outline`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutlinedPack {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: Version,
    /// Where it runs.
    pub side: Side,
    /// For a server-only pack, the text of its manifest, which gives a client its definitions.
    pub manifest: Option<String>,
}

impl Mode {
    pub(crate) fn outline(&self) -> Outline {
        let texts = |names: &BTreeSet<Name>| names.iter().map(Name::to_string).collect();
        let experience = self.wants.experience.as_ref();
        let sets = experience.into_iter().flat_map(|experience| &experience.sets);
        let packs = self.features.iter().map(|feature| &feature.planned.pack).map(|pack| OutlinedPack {
            name: pack.name.to_string(),
            version: pack.version.clone(),
            side: pack.side,
            manifest: (pack.side == Side::Server).then(|| pack.origin.text().to_owned()),
        });
        let running = Vec::from_iter(self.features.iter().map(|feature| feature.planned.pack.clone()));
        let public = |text| self.catalog.without_server_settings(text, &running);
        Outline {
            experience: experience.map(|it| (it.name.to_string(), public(it.text()))),
            sets: sets.map(|set| (set.name.to_string(), public(set.text()))).collect(),
            enabled: texts(&self.wants.enabled),
            disabled: self.wants.disabled.keys().map(Name::to_string).collect(),
            blocks: texts(&self.overrides.blocks),
            packs: packs.collect(),
        }
    }
}

impl Prepared {
    /// The mode that it leads to.
    #[doc(hidden)]
    pub fn outline(&self) -> Outline {
        self.mode.outline()
    }
}

impl Preparation {
    /// Like [`run`](Self::run), but towards another world's mode, with the packs of this catalog. The
    /// change only says what restarts. The other world's blocks and pins hold, except that a client-only
    /// pack is left out if it is missing or blocked here, and may have any version that fits. `own` are client-only
    /// packs that go on top.
    ///
    /// # Errors
    /// Every reason to refuse the change. The world was never touched.
    #[doc(hidden)]
    pub fn follow(
        &self,
        outline: &Outline,
        mut catalog: Catalog,
        own: &BTreeSet<String>,
    ) -> Result<Prepared, Diagnostics> {
        let names =
            |texts: &BTreeSet<String>| BTreeSet::from_iter(texts.iter().filter_map(|text| Name::find(text)));
        let (local, mut request) = (self.host.overrides(), Request::default());
        for outlined in &outline.packs {
            let name = Name::parse(&outlined.name).map_err(Diagnostic::error)?;
            if let Some(manifest) = &outlined.manifest {
                let pack = Pack::parse(&format!("server/{name}/feature.toml"), manifest)?;
                if pack.side != Side::Server {
                    return Err(Diagnostic::error(format!("`{name}` is no server-only pack")).into());
                }
                catalog = catalog.with_pack(pack);
            }
            if outlined.side != Side::Client {
                request.overrides.pins.insert(name, outlined.version.clone());
            } else if catalog.versions(name).is_empty() {
                request.overrides.blocks.insert(name);
            }
        }
        let is_local = |name: &Name| catalog.versions(*name).iter().any(|pack| pack.side == Side::Client);
        request.overrides.blocks.extend(local.blocks.iter().copied().filter(is_local));
        request.overrides.pins.extend(local.pins.into_iter().filter(|(name, _)| is_local(name)));

        for (name, _) in outline.experience.iter().chain(&outline.sets) {
            if name.is_empty() || name.len() > 255 || name.contains(['/', '\\']) {
                return Err(Diagnostic::error("the name of an experience or a set cannot be a path").into());
            }
        }
        let mut wants = Wants::default();
        catalog =
            outline.sets.iter().fold(catalog, |catalog, (name, text)| catalog.with_action_set(name, text));
        if let Some((name, text)) = &outline.experience {
            catalog = catalog.with_experience(name, text);
            (wants.experience, wants.asked_as) = (Some(catalog.experience(name)?), name.clone());
        }
        // Only now is every name known that the files mention.
        wants.enabled = names(&outline.enabled);
        wants.disabled = names(&outline.disabled).into_iter().map(|name| (name, Off::Disabled)).collect();
        request.overrides.blocks.append(&mut names(&outline.blocks));
        // What the server has left out need not be installed here, whatever its reason was.
        let runs = |name: Name| outline.packs.iter().any(|pack| name == pack.name.as_str());
        let listed = wants
            .experience
            .iter()
            .flat_map(|it| it.features.iter().chain(it.sets.iter().flat_map(|set| &set.features)));
        let asked = Vec::from_iter(listed.map(|wanted| wanted.name).chain(wants.enabled.iter().copied()));
        for name in asked.into_iter().filter(|&name| !runs(name) && catalog.versions(name).is_empty()) {
            wants.switch_off(name, Off::Disabled);
        }
        wants.enabled.extend(names(own));
        request.just_enabled = self.change.feature().filter(|&name| own.contains(name)).and_then(Name::find);
        request.cascade = true;
        request.follows_server = true;
        let prepared =
            self.reach(Goal { request, may_skip: true, ..Goal::new(wants, catalog) }, Some(&self.change))?;
        let foreign = prepared.packs().find(|pack| pack.side != Side::Client && !runs(pack.name));
        match foreign.map(|pack| pack.name) {
            Some(name) if !own.is_empty() => {
                let error =
                    format!("a pack of the player's own needs `{name}`, which the server does not run");
                Err(Diagnostic::error(error)
                    .help("online, only packs with `side = \"client\"` can be added")
                    .into())
            }
            _ => Ok(prepared),
        }
    }
}
