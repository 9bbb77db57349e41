//! Game modes, and the action sets that they share.

use std::sync::Arc;

use playset_core::{Fault, Name, Value};
use semver::VersionReq;

use crate::reader::{Reader, plain_name};
use crate::{Diagnostics, Origin};

/// A feature that an experience or an action set asks for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wanted {
    /// The feature.
    pub name: Name,
    /// The versions that will do.
    pub version: VersionReq,
    /// Where it is written. Its settings are the child `settings`.
    pub origin: Origin,
}

/// Features, definitions and actions that modes share.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ActionSet {
    /// The file's name, without `.toml`.
    pub name: Name,
    /// What people call it. It defaults to the name.
    pub title: String,
    /// What it is for. It may be empty.
    pub description: String,
    /// The features that it asks for.
    pub features: Vec<Wanted>,
    /// The file as a whole.
    pub origin: Origin,
}

/// A game mode, with its action sets. Get one from [`Catalog::experience`](crate::Catalog::experience).
///
/// ```
/// use playset_catalog::Catalog;
///
/// let catalog = Catalog::empty().with_experience("explore", "pawn = 'Pawn.Hero'");
/// assert_eq!(catalog.experience("explore").unwrap().pawn.unwrap(), "Pawn.Hero");
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Experience {
    /// The file's name, without `.toml`.
    pub name: Name,
    /// What people call it. It defaults to the name.
    pub title: String,
    /// What it is for. It may be empty.
    pub description: String,
    /// The class of the pawn that each player gets.
    pub pawn: Option<Name>,
    /// The features that it asks for itself.
    pub features: Vec<Wanted>,
    /// Its action sets, in the order of the file.
    pub sets: Vec<Arc<ActionSet>>,
    /// The file as a whole.
    pub origin: Origin,
}

impl ActionSet {
    /// The file's text, with `\n` for line ends.
    pub fn text(&self) -> &str {
        self.origin.text()
    }

    pub(crate) fn parse(name: Name, label: &str, text: &str) -> Result<Arc<Self>, Diagnostics> {
        let mut file = Reader::open(label, text)?;
        file.outline(&["title", "description", "features"]);
        let set = Self::read(name, &mut file);
        file.finish(Arc::new(set))
    }

    fn read(name: Name, file: &mut Reader) -> Self {
        Self {
            name,
            title: file.get(&file.key("title")).unwrap_or_else(|| name.to_string()),
            description: file.or_default("description"),
            features: features(file),
            origin: file.root.clone(),
        }
    }
}

/// The catalog's action sets, each as it was read.
pub(crate) type Sets = std::collections::BTreeMap<Name, Result<Arc<ActionSet>, Diagnostics>>;

impl Experience {
    /// The file's text, with `\n` for line ends.
    pub fn text(&self) -> &str {
        self.origin.text()
    }

    pub(crate) fn parse(name: Name, label: &str, text: &str, known: &Sets) -> Result<Arc<Self>, Diagnostics> {
        let mut file = Reader::open(label, text)?;
        file.outline(&["title", "description", "features", "pawn", "action_sets"]);
        let ActionSet { title, description, features, origin, .. } = ActionSet::read(name, &mut file);
        let mut sets = Vec::new();
        for (set, at) in file.names(&file.key("action_sets"), |text| Ok(Name::new(text))) {
            match known.get(&set) {
                Some(Ok(set)) => sets.push(set.clone()),
                Some(Err(faults)) => file.faults.extend(faults.clone()),
                None => {
                    let fault = Fault::new(format!("there is no action set `{set}`"))
                        .help(format!("add experiences/sets/{set}.toml"));
                    file.fault(&at, fault.suggest(set.as_str(), known.keys()));
                }
            }
        }
        let pawn = file.or_default("pawn");
        file.finish(Arc::new(Self { name, title, description, pawn, features, sets, origin }))
    }
}

fn features(file: &mut Reader) -> Vec<Wanted> {
    let at = file.key("features");
    if !at.value().is_some_and(Value::is_object) {
        let names = file.names(&at, plain_name).into_iter();
        return names.map(|(name, origin)| Wanted { name, version: VersionReq::STAR, origin }).collect();
    }
    let entries = file.named(&at, plain_name).into_iter();
    Vec::from_iter(entries.map(|(name, origin)| {
        file.entries(&origin.child("settings"));
        Wanted { name, version: file.requirement(&origin, "settings"), origin }
    }))
}
