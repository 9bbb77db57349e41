//! What a world asks for, and what it gets.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write as _};
use std::path::PathBuf;
use std::sync::Arc;

use playset_core::{DefinitionKind, Name, Value, one_line, printable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::origin::{GivenSettings, SETTING};
use crate::patch::{self, Edit, PackValue, Patched, asset_key};
use crate::{Catalog, Diagnostic, Experience, Origin, Overrides, Pack, Provided};

/// What a world wants to run. Start from [`Request::new`] or `default()`, and set the fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The game mode.
    pub experience: Option<Arc<Experience>>,
    /// Features that were enabled by name.
    pub enabled: BTreeSet<Name>,
    /// Features that were disabled by name.
    pub disabled: BTreeSet<Name>,
    /// Whether what requires a disabled feature is dropped, and not a reason to refuse.
    pub cascade: bool,
    /// The packs that run now. Each is preferred, and hides the catalog's pack of its name and version.
    pub active: Vec<Arc<Pack>>,
    /// Features that take the newest pack that fits from the catalog, whatever is active.
    pub reload: BTreeSet<Name>,
    /// The feature that this request enables. It is an error if a block keeps it out, and disabled
    /// features that it requires come back.
    pub just_enabled: Option<Name>,
    /// Blocks and pins.
    pub overrides: Overrides,
    /// What the game's own code brings.
    pub game: Provided,
    /// Whether a server has checked the mode, with packs that may be missing here.
    pub follows_server: bool,
    /// The features that run now, if each is to keep the settings and patches that it has. Then no file is
    /// read, and no patch can refuse.
    pub keep_as_configured: Option<Vec<Planned>>,
}

impl Request {
    /// A fresh load of an experience.
    pub fn new(experience: Arc<Experience>) -> Self {
        Self { experience: Some(experience), ..Self::default() }
    }
}

/// Why a feature is in a plan. It displays as a phrase with `file:line`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reason {
    /// This experience lists it.
    Experience(Name, Origin),
    /// This action set lists it.
    Set(Name, Origin),
    /// It was enabled by name.
    Enabled,
    /// This feature requires it.
    Feature(Name, Origin),
}

impl Reason {
    /// Where it is written.
    pub fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Experience(_, origin) | Self::Set(_, origin) | Self::Feature(_, origin) => Some(origin),
            Self::Enabled => None,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Experience(name, at) => {
                write!(f, "listed by experience `{}` ({at})", one_line(name.as_str()))
            }
            Self::Set(name, at) => write!(f, "listed by action set `{}` ({at})", one_line(name.as_str())),
            Self::Enabled => f.write_str("enabled by name"),
            Self::Feature(name, at) => write!(f, "required by feature `{name}` ({at})"),
        }
    }
}

/// One feature of a [`Plan`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Planned {
    /// The version that was chosen.
    pub pack: Arc<Pack>,
    /// Its default settings, with the mode's laid over them and patches applied.
    pub settings: Value,
    /// Its direct required dependencies, sorted.
    pub requires: Vec<Name>,
    /// Those of its optional dependencies that are in the plan, sorted.
    #[doc(hidden)]
    pub optional_present: Vec<Name>,
    /// The other features that provide a service that it cannot do without, sorted.
    #[doc(hidden)]
    pub service_providers: Vec<Name>,
    /// Why it is here.
    pub wanted_by: Vec<Reason>,
    pub(crate) given: GivenSettings,
    pub(crate) patched: Option<Arc<Patched>>,
}

impl Planned {
    /// The file of one of its assets, by its path inside `assets/`: the pack's own, or the one that a patch
    /// has put in its place. `None` if the pack has no folder. The file may be missing.
    pub fn asset(&self, path: &str) -> Option<PathBuf> {
        let replaced = self.patched.as_ref().and_then(|patched| patched.assets.get(&asset_key(path)?));
        replaced.cloned().or_else(|| Some(self.pack.folder.as_ref()?.join("assets").join(path)))
    }

    /// What patches have changed in it, in the order in which that was done.
    pub fn edits(&self) -> &[Edit] {
        self.patched.as_ref().map_or(&[], |patched| &patched.edits)
    }

    /// The features, action sets and experience whose patches have changed it, sorted.
    #[doc(hidden)]
    pub fn patchers(&self) -> BTreeSet<Name> {
        self.edits().iter().map(|edit| edit.by).collect()
    }

    /// Its settings, definitions and actions as the mode runs them, each value with the path by which a
    /// patch reaches it.
    pub fn values(&self) -> Vec<PackValue> {
        patch::values(self.patched_manifest(), &self.settings, &self.given)
    }

    /// The edits of one of its definitions, and of the settings that this one uses.
    #[doc(hidden)]
    pub fn edits_of(&self, kind: DefinitionKind, name: Name) -> impl Iterator<Item = &Edit> {
        let written = self.pack.origin.child(kind.section()).child(name.as_str());
        let text =
            written.value().filter(|_| self.patched.is_some()).map(Value::to_string).unwrap_or_default();
        let used =
            text.split(SETTING).skip(1).filter_map(|rest| Some(rest.split(['"', '.']).next()?.to_owned()));
        let used = Vec::from_iter(used);
        self.edits().iter().filter(move |edit| {
            edit.is_within(kind.section(), name.as_str())
                || used.iter().any(|key| edit.is_within("settings", key))
        })
    }

    /// Whether patches make the same of both, whoever's they are.
    #[doc(hidden)]
    pub fn is_patched_like(&self, other: &Self) -> bool {
        match (&self.patched, &other.patched) {
            (None, None) => true,
            (Some(own), Some(theirs)) => {
                own.assets == theirs.assets && own.manifest.value() == theirs.manifest.value()
            }
            (Some(patched), None) => {
                patched.changes_nothing(&other.pack.origin, &other.settings, &other.given)
            }
            (None, Some(_)) => other.is_patched_like(self),
        }
    }

    /// The manifest to link.
    pub(crate) fn manifest(&self) -> Origin {
        self.patched_manifest().with_settings(&self.given)
    }

    fn patched_manifest(&self) -> &Origin {
        self.patched.as_ref().map_or(&self.pack.origin, |patched| &patched.manifest)
    }

    pub(crate) fn configure_as(&mut self, other: &Self) {
        (self.settings, self.given, self.patched) =
            (other.settings.clone(), other.given.clone(), other.patched.clone());
    }

    /// Places a fault whose path starts in [`Planned::settings`]: where the mode gives that setting,
    /// or else at its default.
    #[doc(hidden)]
    pub fn diagnose_settings(&self, fault: &playset_core::Fault) -> Diagnostic {
        if let Some((playset_core::Step::Key(key), rest)) = fault.path.split_first()
            && let Some(given) = self.given.get(key)
        {
            let mut inner = fault.clone();
            inner.path = rest.to_vec();
            return given.diagnose(&inner);
        }
        self.patched_manifest().child("settings").diagnose(fault)
    }
}

/// The features that a world is to run. See [`resolve`](crate::resolve()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// The game mode.
    pub experience: Option<Arc<Experience>>,
    /// The features, in activation order.
    pub features: Vec<Planned>,
    /// What a cascade took out beside the disabled features themselves, sorted. Add these to
    /// [`Request::disabled`] for later requests.
    #[doc(hidden)]
    pub dropped: Vec<Name>,
    /// The blocked features that were wanted, and what requires them, sorted.
    pub blocked: Vec<Name>,
    /// Disabled features that [`Request::just_enabled`] brought back, sorted. Take these out of
    /// [`Request::disabled`] for later requests.
    #[doc(hidden)]
    pub revived: Vec<Name>,
    /// For each feature that is left out because it needs one that is blocked or disabled, that one.
    #[doc(hidden)]
    pub left_with: BTreeMap<Name, Name>,
    /// What went otherwise than the files ask.
    pub warnings: Vec<Diagnostic>,
    /// Packs that would be here but for a block or a disabled name.
    pub(crate) absent: Vec<Arc<Pack>>,
    pub(crate) catalog: Catalog,
    pub(crate) game: Provided,
}

impl Plan {
    /// The feature of this name.
    pub fn feature(&self, name: Name) -> Option<&Planned> {
        self.features.iter().find(|feature| feature.pack.name == name)
    }

    /// The features as a tree of who needs what. A feature's dependencies are shown once; `(*)` marks
    /// a repeat.
    pub fn tree(&self) -> String {
        // Deeper levels are not indented further, or a long chain would take quadratic room.
        const DEEPEST: usize = 32;
        let by_name: FxHashMap<Name, &Planned> = self.features.iter().map(|f| (f.pack.name, f)).collect();
        let mut out = format!("{}\n", one_line(self.title()));
        let mut shown = FxHashSet::default();
        let roots = Vec::from_iter(self.roots().map(|name| (name, false)));
        let mut levels = vec![roots.into_iter()];
        while let Some(level) = levels.last_mut() {
            let Some((name, optional)) = level.next() else {
                levels.pop();
                continue;
            };
            let branch = if level.len() == 0 { "└── " } else { "├── " };
            let Some(feature) = by_name.get(&name) else { continue };
            let above = levels[..levels.len() - 1].iter().take(DEEPEST);
            out.extend(above.map(|level| if level.len() == 0 { "    " } else { "│   " }));
            let children = Vec::from_iter(edges(feature));
            let repeat = !optional && !children.is_empty() && !shown.insert(name);
            let note = match (optional, repeat) {
                (true, _) => " (optional)",
                (_, true) => " (*)",
                _ => "",
            };
            let patchers = Vec::from_iter(feature.patchers().into_iter().map(|by| one_line(by.as_str())));
            let patched = if patchers.is_empty() {
                String::new()
            } else {
                format!(", patched by {}", patchers.join(", "))
            };
            let _ = writeln!(out, "{branch}{}{note}{patched}", feature.pack);
            if !optional && !repeat {
                levels.push(children.into_iter());
            }
        }
        out
    }

    /// The features as a Graphviz graph. Optional dependencies are dashed, and patches dotted.
    pub fn graphviz(&self) -> String {
        let quote = |text: &str| {
            format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
        };
        // No feature has a space in its name, so this node is none of them.
        let mode = "\"the mode\"";
        let mut out = format!("digraph plan {{\n  {mode} [label={}, shape=box];\n", quote(self.title()));
        for Planned { pack, .. } in &self.features {
            let _ = writeln!(out, "  {} [label={}];", quote(pack.name.as_str()), quote(&pack.to_string()));
        }
        for root in self.roots() {
            let _ = writeln!(out, "  {mode} -> {};", quote(root.as_str()));
        }
        for feature in &self.features {
            for (to, optional) in edges(feature) {
                let style = if optional { " [style=dashed]" } else { "" };
                let _ = writeln!(
                    out,
                    "  {} -> {}{style};",
                    quote(feature.pack.name.as_str()),
                    quote(to.as_str())
                );
            }
        }
        for feature in &self.features {
            for by in feature.patchers() {
                let from = if self.feature(by).is_some() { quote(by.as_str()) } else { mode.to_owned() };
                let to = quote(feature.pack.name.as_str());
                let _ = writeln!(out, "  {from} -> {to} [style=dotted, label=patches];");
            }
        }
        out + "}\n"
    }

    fn title(&self) -> &str {
        self.experience.as_ref().map_or("(no experience)", |experience| experience.name.as_str())
    }

    fn roots(&self) -> impl Iterator<Item = Name> {
        let asked =
            |feature: &&Planned| feature.wanted_by.iter().any(|why| !matches!(why, Reason::Feature(..)));
        BTreeSet::from_iter(self.features.iter().filter(asked).map(|feature| feature.pack.name)).into_iter()
    }
}

/// Each dependency in the plan, and whether it is optional.
fn edges(feature: &Planned) -> impl Iterator<Item = (Name, bool)> {
    let optional = feature.optional_present.iter().map(|name| (*name, true));
    feature.requires.iter().map(|name| (*name, false)).chain(optional)
}
