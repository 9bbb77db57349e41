//! What a world runs, as an immutable description that a preparation on another thread can build on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;
use std::{fmt, fs};

use playset_abilities::AbilitySetDefinition;
use playset_catalog::{Catalog, Experience, Linked, Origin, Overrides, Planned, SourceId};
use playset_core::{DefinitionKind, Name};

use crate::code::Code;

pub(crate) struct Mode {
    pub(crate) wants: Wants,
    pub(crate) catalog: Catalog,
    pub(crate) overrides: Overrides,
    /// In the order in which they became active.
    pub(crate) features: Vec<Active>,
    /// In the order in which they started, the game's own first.
    pub(crate) units: Vec<Arc<Declared>>,
    /// For each unit, its place in the order in which a fresh load would start them.
    pub(crate) ranks: Vec<u32>,
    /// The places in the mode's own files that are skipped because a feature is off.
    pub(crate) skipped: BTreeSet<String>,
    pub(crate) linked: Option<Linked>,
    /// The files of the icons of abilities and effects.
    pub(crate) icons: BTreeMap<(DefinitionKind, Name), PathBuf>,
    pub(crate) input: playset_input::Definitions,
    pub(crate) abilities: playset_abilities::Definitions,
}

impl Mode {
    /// The features that run on this side of the network.
    pub(crate) fn running(&self) -> impl Iterator<Item = &Active> {
        self.features.iter().filter(|feature| !feature.inert)
    }

    pub(crate) fn feature(&self, name: Name) -> Option<&Active> {
        self.features.iter().find(|feature| feature.name() == name)
    }
}

/// What has been asked for.
#[derive(Clone, Default)]
pub(crate) struct Wants {
    pub(crate) experience: Option<Arc<Experience>>,
    /// The name or path that the experience was asked for by.
    pub(crate) asked_as: String,
    pub(crate) enabled: BTreeSet<Name>,
    pub(crate) disabled: BTreeMap<Name, Off>,
    /// The toggles that outlast a switch: whether each feature is to be on.
    pub(crate) kept: BTreeMap<Name, bool>,
    /// Actions of the experience and its sets whose code, the game's own, has panicked.
    pub(crate) broken: Vec<(SourceId, usize)>,
}

/// Why a feature is off in a world.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Off {
    Disabled,
    Failed,
    /// It needs `cause`, which is off. `was_enabled` says that it had been enabled by name.
    With {
        cause: Name,
        was_enabled: bool,
    },
}

impl Off {
    pub(crate) fn as_verb(&self) -> &'static str {
        match self {
            Self::Disabled => "was disabled",
            Self::Failed => "failed",
            Self::With { .. } => "is off",
        }
    }
}

impl Wants {
    pub(crate) fn switch_off(&mut self, feature: Name, why: Off) {
        self.enabled.remove(&feature);
        self.disabled.insert(feature, why);
    }

    /// Asks again for what a cascade took out with this feature.
    pub(crate) fn bring_back_with(&mut self, feature: Name) {
        let went_with = |_: &Name, off: &mut Off| matches!(*off, Off::With { cause, .. } if cause == feature);
        for (name, off) in self.disabled.extract_if(.., went_with) {
            if matches!(off, Off::With { was_enabled: true, .. }) {
                self.enabled.insert(name);
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct Active {
    pub(crate) planned: Planned,
    pub(crate) code: Option<Arc<dyn Code>>,
    /// It is for the other side of the network, so it gives its definitions and runs nothing.
    pub(crate) inert: bool,
}

impl Active {
    pub(crate) fn name(&self) -> Name {
        self.planned.pack.name
    }
}

/// What a unit is. A unit is what the ledger knows as an owner.
#[derive(Clone)]
pub(crate) enum Identity {
    /// The game itself, or one of its own features or services.
    Game(&'static str),
    /// A pack, with or without code.
    Feature(Name),
    /// One `[[actions]]` table.
    Action { source: SourceId, index: usize, kind: Name, provider: Option<Name> },
    /// What the units of a file have added as play.
    Play(SourceId),
}

impl Identity {
    pub(crate) fn source(&self) -> Option<SourceId> {
        match *self {
            Self::Game(_) => None,
            Self::Feature(name) => Some(SourceId::Feature(name)),
            Self::Action { source, .. } | Self::Play(source) => Some(source),
        }
    }

    /// That of its file, or of the game's own feature.
    pub(crate) fn name(&self) -> &'static str {
        match *self {
            Self::Game(name) => name,
            _ => self.source().map_or("", |source| source.name().as_str()),
        }
    }

    /// The feature that it belongs to.
    pub(crate) fn feature(&self) -> Option<Name> {
        if let SourceId::Feature(name) = self.source()? { Some(name) } else { None }
    }

    /// The pack whose code it runs.
    pub(crate) fn code(&self) -> Option<Name> {
        match *self {
            Self::Game(_) | Self::Play(_) => None,
            Self::Feature(name) => Some(name),
            Self::Action { provider, .. } => provider,
        }
    }

    /// Its name, if it is a feature itself.
    pub(crate) fn as_feature(&self) -> Option<Name> {
        if let Self::Feature(name) = *self { Some(name) } else { None }
    }

    /// The feature that answers for its failures.
    pub(crate) fn blamed(&self) -> Option<Name> {
        self.code().or(self.feature())
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Game("") => f.write_str("the game"),
            Self::Game(name) => write!(f, "the game's `{name}`"),
            Self::Feature(name) => write!(f, "feature `{name}`"),
            Self::Action { source, kind, .. } => write!(f, "action `{kind}` of {source}"),
            Self::Play(source) => write!(f, "{source}, as play"),
        }
    }
}

/// All that a unit said while it was staged.
pub(crate) struct Declared {
    pub(crate) identity: Identity,
    pub(crate) origin: Option<Origin>,
    pub(crate) hooks: Vec<Hook>,
    pub(crate) definitions: Vec<(DefinitionKind, Name)>,
    /// The keys of the service methods that it may call.
    pub(crate) methods: Vec<Name>,
    pub(crate) sets: Vec<AbilitySet>,
    pub(crate) assets: Vec<Asset>,
    /// What the game has loaded for it.
    pub(crate) loaded: Vec<crate::assets::LoadedAsset>,
}

/// An ability set that a unit may give.
#[derive(Clone)]
pub(crate) struct AbilitySet {
    /// Its name, if a file defines it.
    pub(crate) name: Option<Name>,
    pub(crate) definition: Arc<AbilitySetDefinition>,
}

/// A file that a unit asked for, as it was then.
pub(crate) struct Asset {
    path: PathBuf,
    size_and_time: Option<(u64, SystemTime)>,
}

impl Asset {
    pub(crate) fn new(path: PathBuf) -> Self {
        let size_and_time = fs::metadata(&path).and_then(|file| Ok((file.len(), file.modified()?))).ok();
        Self { path, size_and_time }
    }

    pub(crate) fn has_changed(&self) -> bool {
        Self::new(self.path.clone()).size_and_time != self.size_and_time
    }
}

impl Declared {
    pub(crate) fn new(identity: Identity, origin: Option<Origin>) -> Self {
        Self {
            identity,
            origin,
            hooks: Vec::new(),
            definitions: Vec::new(),
            methods: Vec::new(),
            sets: Vec::new(),
            assets: Vec::new(),
            loaded: Vec::new(),
        }
    }

    pub(crate) fn hooks(&self, kind: u32) -> impl Iterator<Item = &Hook> {
        self.hooks.iter().filter(move |hook| hook.kind == kind)
    }
}

/// One of [`playset_abi::code::hook`].
pub(crate) struct Hook {
    pub(crate) kind: u32,
    pub(crate) name: Name,
    pub(crate) number: f64,
    pub(crate) text: String,
    pub(crate) callback: u32,
}

/// The parts of a service method's key, `service/major/method:signature`.
#[derive(Clone, Copy)]
pub(crate) struct MethodKey {
    pub(crate) service: &'static str,
    pub(crate) major: &'static str,
    pub(crate) method: &'static str,
    pub(crate) signature: &'static str,
}

impl MethodKey {
    pub(crate) fn new(key: Name) -> Self {
        let (path, signature) = key.as_str().split_once(':').unwrap_or_default();
        let mut parts = path.split('/');
        let mut next = || parts.next().unwrap_or_default();
        Self { service: next(), major: next(), method: next(), signature }
    }
}
