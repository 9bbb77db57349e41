//! What a game tells its host.

mod sandbox;

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use playset_abi::code::{create, hook};
use playset_catalog::{Catalog, Diagnostic, Diagnostics, Folders, Game, Overrides, Pack, PackKind, Provided};
use playset_core::Name;
use playset_loader::{Candidate, Loader, Options, Probe};
use playset_sdk::__private::{action_schemas, stage_feature, stage_service};
use playset_sdk::{Feature, GameFeatureAction, Kinds, ServedBy};

use crate::code::{Code, GameFeature, GameKinds};
use crate::host::{Compiler, Files, GameState, Host, Sandbox, Shared, Vocabulary};
use crate::prepare::stage_game;
use crate::save::{Moment, Section};
use crate::{ComponentType, Progress, WorldConfig};

/// Sets up a [`Host`].
#[derive(Default)]
#[must_use]
pub struct HostBuilder {
    folders: Folders,
    game: Option<(String, String)>,
    is_locked: bool,
    linked: Vec<&'static playset_sdk::Pack>,
    manifests: Vec<String>,
    experiences: Vec<(String, String)>,
    kinds: Kinds,
    exact_actions: BTreeSet<crate::Name>,
    features: Vec<(&'static str, Box<dyn Code>)>,
    states: Vec<GameState>,
    sections: Vec<Section>,
    vocabulary: Vocabulary,
    profiles: Option<Box<dyn crate::ProfileStore>>,
    components: Vec<ComponentType>,
    loader: Options,
    compiler: Option<Compiler>,
    sandbox: Sandbox,
}

impl Host {
    /// Starts with the stock actions, and no packs.
    pub fn builder() -> HostBuilder {
        HostBuilder::default()
    }
}

impl HostBuilder {
    /// The game folder, which holds `features/` and `experiences/`.
    pub fn root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders = self.folders.with_root(folder);
        self
    }

    /// The game's id and version, in place of those in the game folder's `playset.toml`. A server refuses a client
    /// that has others.
    pub fn game(self, id: &str, version: &str) -> Self {
        Self { game: Some((id.to_owned(), version.to_owned())), ..self }
    }

    /// Adds a folder of packs that is only read, such as a workshop's. Like `features/`, it has a folder for
    /// each pack. It need not exist yet. See [`Folders::packs`] for the order.
    pub fn pack_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders = self.folders.with_packs(folder);
        self
    }

    /// Keeps overrides, bindings, installed packs and caches here, so that the game folder is only read.
    /// It is made when it is first written to.
    pub fn user_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders = self.folders.with_user(folder);
        self
    }

    /// Keeps players' keys and options in this store, and not in `bindings.toml`.
    pub fn profiles(mut self, store: impl crate::ProfileStore) -> Self {
        self.profiles = Some(Box::new(store));
        self
    }

    /// Holds the game to its `playset.lock`: only the packs listed there are found. [`build`](Self::build)
    /// refuses one that is missing or differs, and so does a change that would load one that differs.
    pub fn locked(self) -> Self {
        Self { is_locked: true, ..self }
    }

    #[doc(hidden)]
    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    #[doc(hidden)]
    pub fn with_folders(self, folders: Folders) -> Self {
        Self { folders, ..self }
    }

    /// Adds a pack that is compiled into the game. It replaces one of that name and version in the folder.
    pub fn link(mut self, pack: &'static playset_sdk::Pack) -> Self {
        self.linked.push(pack);
        self
    }

    /// Adds a data pack from the text of its manifest.
    pub fn manifest(mut self, text: impl Into<String>) -> Self {
        self.manifests.push(text.into());
        self
    }

    /// Adds an experience from its text.
    pub fn experience(mut self, name: &str, text: impl Into<String>) -> Self {
        self.experiences.push((name.to_owned(), text.into()));
        self
    }

    /// Provides a service, as in `.service::<dyn Scene, _>(MyScene)`. Each world gets its own clone.
    pub fn service<S: ServedBy<T> + ?Sized, T: Clone + Send + Sync + 'static>(mut self, provider: T) -> Self {
        self.features.push((S::NAME, Box::new(GameFeature(move || stage_service::<S, T>(provider.clone())))));
        self
    }

    /// Adds a feature of the game's own. It runs in every world from its start, through every mode, and
    /// its settings are an empty table.
    pub fn feature<F: Feature>(mut self, name: &'static str) -> Self {
        F::kinds(&mut self.kinds);
        self.features.push((name, Box::new(GameFeature(|| stage_feature::<F>("{}")))));
        self
    }

    /// Adds a kind of action. It replaces a stock kind of that name.
    pub fn action<A: GameFeatureAction>(self, name: &'static str) -> Self {
        self.kinds(|kinds| _ = kinds.action::<A>(name))
    }

    /// Like [`action`](Self::action), for a kind whose code asks its registrar for every definition that it
    /// needs, as the stock kinds do. When a feature goes, a mode keeps each such action that can do without it.
    pub fn exact_action<A: GameFeatureAction>(mut self, name: &'static str) -> Self {
        self.exact_actions.insert(name.into());
        self.action::<A>(name)
    }

    /// Adds kinds of action, trigger and modifier.
    pub fn kinds(mut self, add: impl FnOnce(&mut Kinds)) -> Self {
        add(&mut self.kinds);
        self
    }

    /// Names classes of the actors that the game spawns, for [`Host::describe`] to tell modders of.
    pub fn classes(mut self, classes: impl IntoIterator<Item = impl Into<crate::Name>>) -> Self {
        self.vocabulary.classes.extend(classes.into_iter().map(Into::into));
        self
    }

    /// Names tags that the game gives or looks for, for [`Host::describe`] to tell modders of.
    pub fn tags(mut self, tags: impl IntoIterator<Item = impl Into<crate::Name>>) -> Self {
        self.vocabulary.tags.extend(tags.into_iter().map(Into::into));
        self
    }

    /// Gives packs' component of this name a type. What files write for it is checked against the type while
    /// it is staged, and each [`Asset`](playset_services::Asset) in it must exist.
    ///
    /// ```
    /// use playset::{Host, services::Look};
    ///
    /// let mode = r#"actions = [{ type = "add_components", target = "Pawn", components.Look.raduis = 3 }]"#;
    /// let host = Host::builder().component::<Look>("Look").experience("yard", mode).build()?;
    /// assert!(host.plan("yard").unwrap_err().to_string().contains("did you mean `radius`?"));
    /// # Ok::<(), playset::Diagnostics>(())
    /// ```
    pub fn component<T: serde::de::DeserializeOwned>(self, name: &str) -> Self {
        self.component_type(ComponentType::of::<T>(name))
    }

    /// The same, for an engine's plugin that keeps more with the type.
    #[doc(hidden)]
    pub fn component_type(mut self, component: ComponentType) -> Self {
        self.components.push(component);
        self
    }

    /// Gives each world a state of this type, for [`Context::with_game`](crate::Context::with_game) to
    /// find when the game lends none. That lets the command line run a game's services.
    pub fn state<G: Any + Send>(mut self, make: impl Fn() -> G + Send + Sync + 'static) -> Self {
        self.states.push(Box::new(move || Box::new(make())));
        self
    }

    /// Adds a section of the game's own to every save, in place of any of that name.
    ///
    /// A load calls `load` when the actors are back, with their entities and places, and before any pack starts.
    /// It gets `None` from a save that has no such section. One that is no `T` refuses the load.
    pub fn save_section<T: serde::Serialize + serde::de::DeserializeOwned + 'static>(
        mut self,
        name: &'static str,
        save: impl Fn(&mut crate::Context) -> playset_sdk::Result<T> + Send + Sync + 'static,
        load: impl Fn(&mut crate::Context, Option<T>) -> playset_sdk::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.sections.retain(|section| section.name != name);
        self.sections.push(Section::new(name, Moment::BeforePacks, save, load));
        self
    }

    /// Asks the game about each library before it is opened. An error refuses it, with that reason.
    pub fn approve(
        mut self,
        approve: impl Fn(&Candidate<'_>) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.loader.approve = Some(Arc::new(approve));
        self
    }

    /// Tries each new library in a child process first, so that one which crashes on opening is refused.
    pub fn probe(mut self, probe: Probe) -> Self {
        self.loader.probe = Some(probe);
        self
    }

    /// Builds source packs as they are needed. It gives the path of each one's library, in their order.
    pub fn compiler(
        mut self,
        compile: impl Fn(&[Arc<Pack>], &Progress) -> Result<Vec<PathBuf>, Diagnostics> + Send + Sync + 'static,
    ) -> Self {
        self.compiler = Some(Box::new(compile));
        self
    }

    /// Reads the game folder. A pack in it that cannot be read is only a warning of the catalog.
    ///
    /// # Errors
    /// The folder is missing, its overrides are damaged, or something that the game added is at fault.
    pub fn build(self) -> Result<Host, Diagnostics> {
        if let Some(root) = self.folders.root().filter(|root| !root.is_dir()) {
            let error = Diagnostic::error(format!("the game folder `{}` does not exist", root.display()));
            return Err(error.help("give the folder that holds features/ and experiences/").into());
        }
        let overrides = self.folders.user().map(Overrides::load).transpose()?.unwrap_or_default();
        let game = match &self.game {
            Some((id, version)) => Some(Game::new(id, version).map_err(Diagnostic::from)?),
            None => self.folders.root().map(Game::read).transpose()?.flatten(),
        };
        let mut catalog = Catalog::scan_folders(self.folders.clone());
        let mut linked = BTreeMap::new();
        let manifests = self.manifests.iter().map(|text| (text.as_str(), None));
        for (text, entry) in
            self.linked.iter().map(|pack| (pack.manifest(), Some(pack.entry()))).chain(manifests)
        {
            // Parsed twice, since the label that its messages will show holds its name.
            let name = Pack::parse("linked/feature.toml", text)?.name;
            let mut pack = Pack::parse(&format!("linked/{name}/feature.toml"), text)?;
            if entry.is_some() {
                // The manifest of a source pack need not name its library.
                Arc::make_mut(&mut pack).kind = PackKind::Linked;
            }
            linked
                .extend(entry.map(|entry| ((name, pack.version.clone()), Arc::new(entry) as Arc<dyn Code>)));
            catalog = catalog.with_pack(pack);
        }
        for (name, text) in &self.experiences {
            catalog = catalog.with_experience(name, text);
        }
        if self.is_locked {
            catalog = catalog.locked()?;
        }

        let actions = action_schemas(&self.kinds).iter().copied().collect();
        let kinds = GameKinds::new(self.kinds);
        let mut provided = provided_by(&self.features)?;
        provided.exact_actions = self.exact_actions.into_iter().chain(kinds.stock.iter().copied()).collect();
        let names = |what: u32| kinds.names(what).collect();
        (provided.actions, provided.triggers, provided.modifiers) =
            (names(create::ACTION), names(create::TRIGGER), names(create::MODIFIER));

        Ok(Host(Arc::new(Shared {
            files: Mutex::new(Files { catalog, overrides }),
            loader: Loader::new(Options { cache: self.folders.cache(), ..self.loader }),
            folders: self.folders,
            game,
            compiler: self.compiler,
            sandbox: self.sandbox,
            linked,
            kinds: Arc::new(kinds),
            features: self.features,
            states: self.states,
            sections: self.sections,
            vocabulary: Vocabulary { actions, ..self.vocabulary },
            profiles: self.profiles,
            components: by_name(self.components)?,
            provided,
        })))
    }
}

fn by_name(components: Vec<ComponentType>) -> Result<BTreeMap<Name, ComponentType>, Diagnostic> {
    let mut by_name = BTreeMap::new();
    for component in components {
        if let Some(first) = by_name.insert(component.name(), component) {
            let error =
                Diagnostic::error(format!("the game registers the component `{}` twice", first.name()));
            return Err(error.help("keep one type for each name"));
        }
    }
    Ok(by_name)
}

/// Stages the game's features once, to learn their services and targeters.
fn provided_by(features: &[(&'static str, Box<dyn Code>)]) -> Result<Provided, Diagnostics> {
    let mut provided = Provided::default();
    for (name, feature) in features {
        let declared = stage_game(name, &**feature, &WorldConfig::default(), None)?.declared;
        provided.targeters.extend(declared.hooks(hook::TARGETER).map(|targeter| targeter.name));
        for service in declared.hooks(hook::SERVICE) {
            let version = service
                .text
                .parse()
                .map_err(|error| Diagnostic::error(format!("service `{}`: {error}", service.name)))?;
            if provided.services.insert(service.name, version).is_some() {
                let error =
                    Diagnostic::error(format!("the game provides the service `{}` twice", service.name));
                return Err(error.help("keep one provider").into());
            }
        }
    }
    Ok(provided)
}
