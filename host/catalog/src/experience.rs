//! Game modes, and the action sets that they share.

use std::sync::Arc;

use playset_core::{Fault, Name, Value};
use playset_reader::{Reader, Table};
use semver::VersionReq;

use crate::outline::{self, plain_name, read_file};
use crate::patch::Patch;
use crate::source::SourceId;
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
    patches: Vec<Patch>,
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
    patches: Vec<Patch>,
}

impl ActionSet {
    /// The file's text, with `\n` for line ends.
    pub fn text(&self) -> &str {
        self.origin.text()
    }

    pub(crate) fn parse(name: Name, label: &str, text: &str) -> Result<Arc<Self>, Diagnostics> {
        read_file(label, text, |table, file| Self::read(name, table, file)).map(Arc::new)
    }

    pub(crate) fn read(name: Name, table: &Table<'_>, file: &Origin) -> Option<Self> {
        outline::definitions_and_actions(table);
        Some(Self {
            name,
            title: table.key("title", "Its name for players").get().unwrap_or_else(|| name.to_string()),
            description: table.key("description", "What it is about").get().unwrap_or_default(),
            features: features(
                &table.key("features", "A list of names, or a table of versions and settings"),
                file,
            ),
            origin: file.clone(),
            patches: Patch::read_all(table, file),
        })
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
        let mut of_sets = Diagnostics::new();
        let read = read_file(label, text, |table, file| {
            let (experience, faults) = Self::read(name, table, file, known)?;
            of_sets = faults;
            Some(Arc::new(experience))
        });
        match read {
            Ok(experience) => of_sets.or(experience),
            Err(own) => Err(own.into_iter().chain(of_sets).collect()),
        }
    }

    /// The patches of its sets, and then its own.
    pub(crate) fn all_patches(&self) -> impl Iterator<Item = (SourceId, &Patch)> {
        let sets = self.sets.iter().map(|set| (SourceId::Set(set.name), &set.patches));
        let files = sets.chain([(SourceId::Experience(self.name), &self.patches)]);
        files.flat_map(|(by, patches)| patches.iter().map(move |patch| (by, patch)))
    }

    /// Gives the faults of its action sets too.
    pub(crate) fn read(
        name: Name,
        table: &Table<'_>,
        file: &Origin,
        known: &Sets,
    ) -> Option<(Self, Diagnostics)> {
        let pawn = table.key("pawn", "Each player gets a pawn of this class").get();
        let (mut sets, mut faults) = (Vec::<Arc<ActionSet>>::new(), Diagnostics::new());
        let find = |set: &str| {
            Name::find(set).and_then(|set| known.get(&set)).ok_or_else(|| {
                let fault = Fault::new(format!("there is no action set `{set}`"));
                fault.help(format!("add experiences/sets/{set}.toml")).suggest(set, known.keys())
            })
        };
        let list = table.key("action_sets", "Files in experiences/sets/, without .toml");
        for set in list.list(|item| outline::parsed(item, find)) {
            match set {
                Ok(set) if sets.iter().any(|earlier| earlier.name == set.name) => {}
                Ok(set) => sets.push(set.clone()),
                Err(theirs) => faults.extend(theirs.clone()),
            }
        }
        faults.dedup();
        let ActionSet { title, description, features, origin, patches, .. } =
            ActionSet::read(name, table, file)?;
        Some((Self { name, title, description, pawn, features, sets, origin, patches }, faults))
    }
}

fn features(reader: &Reader<'_>, file: &Origin) -> Vec<Wanted> {
    let table = |table: &Reader<'_>| {
        Some(table.entries(|name, entry| {
            let (version, _) = outline::requirement(entry, |table| {
                outline::any_table(&table.key("settings", "Overrides of the pack's settings"))
            });
            Some(Wanted { name: entry.keep(plain_name(name))?, version, origin: file.descend(&entry.path()) })
        }))
    };
    let list = |list: &Reader<'_>| {
        let names = outline::names(list, file, plain_name).into_iter();
        Some(names.map(|(name, origin)| Wanted { name, version: VersionReq::STAR, origin }).collect())
    };
    reader.either(Value::is_object, table, list).unwrap_or_default()
}
