//! A feature pack's manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use playset_core::{Fault, Name, Value};
use playset_reader::{Reader, Table};
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};

use crate::disk::{label_of, read_labelled};
use crate::outline::{self, ParseName, dotted_name, parse_version, parsed, plain_name, read_file};
use crate::patch::Patch;
use crate::{Diagnostics, Origin};

/// The name of a manifest's file.
pub const MANIFEST: &str = "feature.toml";

/// Where a pack or an action runs in a network game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// Everywhere.
    #[default]
    Both,
    /// Only where the world has authority.
    Server,
    /// Only where somebody plays.
    Client,
}

/// Which clients may know of something, from the most to the fewest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
#[doc(hidden)]
pub enum Visibility {
    /// Every client.
    #[default]
    All,
    /// Only the client whose pawn or controller has it.
    Owner,
    /// No client.
    Server,
}

/// What a sandboxed pack may do only if its manifest asks. A native pack needs none. It displays as its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Permission {
    /// Ask for a switch, or for a feature to be enabled or disabled.
    ChangeMode,
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ChangeMode => "change_mode",
        })
    }
}

/// Where a pack's code is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PackKind {
    /// It has none.
    Data,
    /// In a library beside the manifest.
    Built {
        /// The library's path on this platform, or else its [module](Pack::module). The file may be missing.
        library: PathBuf,
    },
    /// In a crate that has to be built.
    Source {
        /// The path of its `Cargo.toml`.
        cargo_toml: PathBuf,
    },
    /// In the game's own executable.
    Linked,
}

/// An entry of `[dependencies]`, `[conflicts]` or `[uses]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Requirement {
    /// The feature or the service.
    pub name: Name,
    /// The versions that are meant.
    pub version: VersionReq,
    /// Whether the pack can do without it.
    pub optional: bool,
    /// Where it is written.
    pub origin: Origin,
}

impl Requirement {
    /// Whether this version is meant. That is as Cargo has it, but `*` also takes a pre-release.
    pub fn accepts(&self, version: &Version) -> bool {
        accepts(&self.version, version)
    }
}

pub(crate) fn accepts(requirement: &VersionReq, version: &Version) -> bool {
    requirement.comparators.is_empty() || requirement.matches(version)
}

/// What the code of a pack, or of the game, brings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provided {
    /// Kinds of action.
    pub actions: BTreeSet<Name>,
    /// Those of them whose code asks for every definition that it needs while it is staged. An action of
    /// another kind is taken to need each definition whose name is among its values.
    #[doc(hidden)]
    pub exact_actions: BTreeSet<Name>,
    /// Kinds of input trigger.
    pub triggers: BTreeSet<Name>,
    /// Kinds of input modifier.
    pub modifiers: BTreeSet<Name>,
    /// Kinds of targeter.
    pub targeters: BTreeSet<Name>,
    /// Services, with their versions.
    pub services: BTreeMap<Name, Version>,
}

/// A kind of thing that code brings and files name by `type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CodeKind {
    Action,
    Trigger,
    Modifier,
    Targeter,
}

impl CodeKind {
    pub const ALL: [Self; 4] = [Self::Action, Self::Trigger, Self::Modifier, Self::Targeter];

    pub fn word(self) -> &'static str {
        ["action", "trigger", "modifier", "targeter"][self as usize]
    }

    pub fn key(self) -> &'static str {
        ["actions", "triggers", "modifiers", "targeters"][self as usize]
    }

    pub fn of(self, provided: &Provided) -> &BTreeSet<Name> {
        [&provided.actions, &provided.triggers, &provided.modifiers, &provided.targeters][self as usize]
    }
}

/// One version of a feature, as its manifest describes it. It displays as `name version`.
///
/// ```
/// use playset_catalog::Pack;
///
/// let pack = Pack::parse("dash/feature.toml", "name = 'dash'\nversion = '1.2.0'").unwrap();
/// assert_eq!(pack.to_string(), "dash 1.2.0");
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pack {
    /// The feature's name.
    pub name: Name,
    /// Its version.
    pub version: Version,
    /// What it is for. It may be empty.
    pub description: String,
    /// The folder of its manifest and assets. A linked pack may have none.
    pub folder: Option<PathBuf>,
    /// Where it runs.
    pub side: Side,
    /// Where its code is.
    pub kind: PackKind,
    /// The plain name of its library. A source pack that names none has its own name, with `_` for `-`.
    pub library: Option<String>,
    /// The features that it needs or can use, by name.
    pub dependencies: Vec<Requirement>,
    /// The features that it cannot run beside, by name.
    pub conflicts: Vec<Requirement>,
    /// The slots that it takes.
    pub exclusive: Vec<Name>,
    /// The services that it calls, by name.
    pub uses: Vec<Requirement>,
    /// What it asks to be allowed, when it runs sandboxed.
    pub permissions: Vec<Permission>,
    /// What its code brings.
    pub provides: Provided,
    /// The table of default settings.
    pub settings: Value,
    /// The manifest as a whole.
    pub origin: Origin,
    /// Its `[visibility]`.
    #[doc(hidden)]
    pub visibility: Vec<(Name, Visibility)>,
    #[doc(hidden)]
    pub renamed: crate::Renamed,
    pub(crate) patches: Vec<Patch>,
}

impl Pack {
    /// Reads the manifest in a folder.
    ///
    /// # Errors
    /// Every fault in the manifest's outline. What is inside definitions and actions is checked by
    /// [`link`](crate::link()).
    #[doc(hidden)]
    pub fn read(folder: impl AsRef<Path>) -> Result<Arc<Self>, Diagnostics> {
        let folder = folder.as_ref();
        let path = folder.join(MANIFEST);
        let label = match (folder.parent().and_then(Path::file_name), folder.file_name()) {
            (Some(parent), Some(own)) if parent == "features" => {
                format!("features/{}/{MANIFEST}", own.to_string_lossy())
            }
            _ => label_of(&path),
        };
        Ok(Arc::new(Self::from_text(&label, &read_labelled(&path, &label)?)?.placed(folder)))
    }

    /// Parses a manifest that has no folder, such as one that is linked into the game. Messages call
    /// the file `label`.
    ///
    /// # Errors
    /// As [`Pack::read`].
    #[doc(hidden)]
    pub fn parse(label: &str, text: &str) -> Result<Arc<Self>, Diagnostics> {
        Self::from_text(label, text).map(Arc::new)
    }

    /// The manifest's text, with `\n` for line ends.
    pub fn text(&self) -> &str {
        self.origin.text()
    }

    /// The dependencies that are not optional.
    pub fn required(&self) -> impl Iterator<Item = &Requirement> {
        self.dependencies.iter().filter(|dependency| !dependency.optional)
    }

    /// Its WebAssembly build, if it is a built pack that has one: `NAME.wasm` beside the manifest.
    #[doc(hidden)]
    pub fn module(&self) -> Option<PathBuf> {
        self.module_in(self.folder.as_ref().filter(|_| matches!(self.kind, PackKind::Built { .. }))?)
    }

    /// The file has the name of the library, or that of the pack.
    fn module_in(&self, folder: &Path) -> Option<PathBuf> {
        let names = self.library.as_deref().into_iter().chain([self.name.as_str()]);
        names.map(|name| folder.join(format!("{name}.wasm"))).find(|file| file.is_file())
    }

    /// The folder as messages show it.
    pub(crate) fn location(&self) -> &str {
        let file = self.origin.file();
        file.strip_suffix(MANIFEST).and_then(|folder| folder.strip_suffix('/')).unwrap_or(file)
    }

    pub(crate) fn kind_in(&self, folder: &Path) -> PackKind {
        let cargo_toml = folder.join("Cargo.toml");
        if cargo_toml.is_file() {
            return PackKind::Source { cargo_toml };
        }
        match self.origin.child("library").value().and_then(Value::as_str) {
            Some(name) => {
                let native = folder.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"));
                let module = if native.exists() { None } else { self.module_in(folder) };
                PackKind::Built { library: module.unwrap_or(native) }
            }
            None => PackKind::Data,
        }
    }

    pub(crate) fn placed(mut self, folder: &Path) -> Self {
        self.kind = self.kind_in(folder);
        if matches!(self.kind, PackKind::Source { .. }) {
            self.library.get_or_insert_with(|| self.name.as_str().replace('-', "_"));
        }
        Self { folder: Some(folder.to_owned()), ..self }
    }

    pub(crate) fn from_text(label: &str, text: &str) -> Result<Self, Diagnostics> {
        read_file(label, text, Self::read_table)
    }

    pub(crate) fn read_table(table: &Table<'_>, file: &Origin) -> Option<Self> {
        let name = parsed(&table.required("name", "Letters, digits, _ and -"), plain_name);
        let version = outline::version(&table.required("version", "Three numbers, as in 1.2.0"));
        let library =
            table.key("library", "The library's plain name, never a path. Leave it out for a data pack");
        let library = parsed(&library, |text| {
            plain_name(text).map(|_| text.to_owned()).map_err(|_| {
                Fault::new(format!("`library` must be a plain name, but is `{text}`"))
                    .help("write `library = \"dash\"` for a libdash.so or dash.dll beside the manifest")
            })
        });
        let needs = |key, about, parse| requirements(&table.key(key, about), file, parse, read_optional);
        let conflicts = table.key("conflicts", "Features that it cannot run beside");
        let settings =
            table.key("settings", "Defaults that a mode may override. Use one as \"$settings.NAME\"");
        outline::definitions_and_actions(table);
        if let Some(name) = name {
            file.belongs_to(name);
        }
        Some(Self {
            description: table.key("description", "What the pack is for").get().unwrap_or_default(),
            folder: None,
            side: read_side(table),
            kind: if library.is_some() { PackKind::Linked } else { PackKind::Data },
            library,
            dependencies: needs("dependencies", "Features that it needs or can use", plain_name),
            conflicts: requirements(&conflicts, file, plain_name, refuse_optional),
            exclusive: names(&table.key("exclusive", "Slots. A world has at most one feature in each"), file),
            uses: needs("uses", "Services that it calls", dotted_name),
            permissions: table
                .key("permissions", "What it asks to be allowed in the sandbox")
                .list(|it| it.get()),
            provides: table
                .key("provides", "What its code brings")
                .table(|table| Some(provides(table, file)))
                .unwrap_or_default(),
            settings: outline::any_table(&settings),
            origin: file.clone(),
            visibility: table
                .key("visibility", "Which clients get an attribute, tag, component or replicated value")
                .named(|name, entry| Some((name, entry.get()?))),
            renamed: crate::Renamed::read(table),
            patches: Patch::read_all(table, file),
            name: name?,
            version: version?,
        })
    }
}

impl fmt::Display for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

/// The `side` of a pack or an action.
pub(crate) fn read_side(table: &Table<'_>) -> Side {
    table.key("side", "Where it runs in a network game").default("both").get().unwrap_or_default()
}

fn names<C: FromIterator<Name>>(list: &Reader<'_>, file: &Origin) -> C {
    outline::names(list, file, dotted_name).into_iter().map(|(name, _)| name).collect()
}

fn requirements(
    table: &Reader<'_>,
    file: &Origin,
    parse: ParseName,
    optional: fn(&Table<'_>) -> bool,
) -> Vec<Requirement> {
    table.entries(|name, entry| {
        let (version, optional) = outline::requirement(entry, optional);
        Some(Requirement {
            name: entry.keep(parse(name))?,
            version,
            optional,
            origin: file.descend(&entry.path()),
        })
    })
}

fn read_optional(table: &Table<'_>) -> bool {
    table.key("optional", "Whether the pack can do without it").or(false)
}

fn refuse_optional(table: &Table<'_>) -> bool {
    if table.has("optional") && read_optional(table) {
        table.fault(Fault::new("a conflict cannot be optional").help("remove `optional`"));
    }
    false
}

fn provides(table: &Table<'_>, file: &Origin) -> Provided {
    let [actions, triggers, modifiers, targeters]: [BTreeSet<Name>; 4] = CodeKind::ALL
        .map(|kind| names(&table.key(kind.key(), format_args!("Kinds of {}", kind.word())), file));
    let exact =
        table.key("exact_actions", "Those of `actions` that ask for all their definitions when staged");
    let exact = exact.list(|item| {
        let name: Name = item.get()?;
        let unlisted = || Fault::new(format!("`{name}` is not among `actions`")).help("list it there too");
        item.keep(actions.get(&name).copied().ok_or_else(unlisted))
    });
    let short_version = |text: &str| {
        let mut padded = [".0", ".0.0"].into_iter().filter_map(|zeros| format!("{text}{zeros}").parse().ok());
        parse_version(text).or_else(|fault| padded.next().ok_or(fault))
    };
    let services = table.key("services", "Services, with their versions");
    let services = services.named(|name, version| Some((name, parsed(version, short_version)?)));
    Provided {
        actions,
        exact_actions: exact.into_iter().collect(),
        triggers,
        modifiers,
        targeters,
        services: services.into_iter().collect(),
    }
}
