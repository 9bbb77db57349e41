//! The host's side of staging one unit: it writes down declarations, and reaches no world.

use std::path::Path;
use std::sync::Arc;

use playset_abi::capability::{
    Abilities, Actors, Causes, Files, Holdings, Hooks, Ledger, Net, Players, Seats, Services, Stage, Streams,
    Tasks, World,
};
use playset_abi::code::{create, failure, hook};
use playset_abi::{Failure, Instance, Outcome, RSlice, RStr, RString, RVec};
use playset_abilities::AbilitySetDefinition;
use playset_catalog::{Diagnostic, Linked, Pack, Planned};
use playset_core::{DefinitionKind, Fault, Name, Value};

use crate::WorldConfig;
use crate::assets::{asset_file, asset_paths};
use crate::code::{Code, Order};
use crate::mode::{AbilitySet, Asset, Declared, Hook, Identity};

pub(crate) struct Staged {
    pub(crate) declared: Declared,
    pub(crate) instance: Option<Instance>,
}

pub(super) struct Stager<'a> {
    pub(super) declared: Declared,
    pub(super) config: &'a WorldConfig,
    pub(super) linked: Option<&'a Linked>,
    /// The pack whose code is being staged.
    pub(super) code: Option<&'a Pack>,
    /// The feature whose assets it uses. Patches may have replaced some.
    pub(super) feature: Option<&'a Planned>,
    /// The game folder, whose `assets/` a unit of no feature uses.
    pub(super) root: Option<&'a Path>,
    /// A definition that was asked for and is not visible.
    pub(super) missing: Option<Name>,
    /// Faults beyond the one that the unit is told of.
    pub(super) more_faults: Vec<Fault>,
}

/// Stages one of the game's own features.
pub(crate) fn stage_game(
    name: &'static str,
    feature: &dyn Code,
    config: &WorldConfig,
    root: Option<&Path>,
) -> Result<Staged, Diagnostic> {
    let mut stager = Stager::new(Declared::new(Identity::Game(name), None), config, root);
    match feature.create(Some(&mut stager), Order { what: create::FEATURE, kind: "", config: "{}" }) {
        Ok(instance) => Ok(Staged { declared: stager.declared, instance: Some(instance) }),
        Err(failure) => Err(blame(&stager.declared.identity, &failure).into()),
    }
}

/// The fault of a failed staging, with whose it is.
pub(super) fn blame(identity: &Identity, failure: &Failure) -> Fault {
    let mut fault = failure.fault();
    let verb = if failure.code() == failure::PANICKED { " panicked" } else { "" };
    fault.message = format!("{identity}{verb}: {}", fault.message);
    fault
}

impl<'a> Stager<'a> {
    pub(super) fn new(declared: Declared, config: &'a WorldConfig, root: Option<&'a Path>) -> Self {
        Self {
            declared,
            config,
            linked: None,
            code: None,
            feature: None,
            root,
            missing: None,
            more_faults: Vec::new(),
        }
    }

    fn require_definition(&mut self, kind: DefinitionKind, name: Name) -> Result<(), Fault> {
        // The game's own features are there before any definition is.
        let Some((linked, source)) = self.linked.zip(self.declared.identity.source()) else { return Ok(()) };
        linked.require(source, kind, name).inspect_err(|_| self.missing = Some(name))?;
        self.declared.definitions.push((kind, name));
        Ok(())
    }

    /// Whether no ability of the mode has this name or tag, while a visible one has a name near it.
    fn is_misspelt_ability(&self, kind: Name) -> bool {
        let Some((linked, source)) = self.linked.zip(self.declared.identity.source()) else { return false };
        let visible = linked
            .abilities
            .keys()
            .filter(|&&name| linked.require(source, DefinitionKind::Ability, name).is_ok());
        !linked.abilities.iter().any(|(&name, it)| it.definition.is_of_kind(name, kind))
            && playset_core::nearest(kind.as_str(), visible).is_some()
    }

    fn parse_set(&mut self, table: &Value) -> Result<AbilitySetDefinition, Vec<Fault>> {
        let set = AbilitySetDefinition::parse(table)?;
        let faults = set.references().into_iter().filter_map(|reference| {
            let mut fault = self.require_definition(reference.kind, reference.name).err()?;
            fault.path = reference.path;
            Some(fault)
        });
        let faults: Vec<Fault> = faults.collect();
        if faults.is_empty() { Ok(set) } else { Err(faults) }
    }
}

impl Stage for Stager<'_> {
    fn declare(&mut self, kind: u32, name: Name, number: f64, text: RStr<'_>, callback: u32) -> Outcome<()> {
        let unlisted = |what: &str, line: String| {
            Fault::new(format!("its code brings the {what} `{name}`, which its manifest does not list"))
                .help(format!("add `{line}` under [provides]"))
        };
        let major = text.split('.').next().and_then(|major| major.parse().ok());
        let refusal = match (kind, self.code) {
            (hook::SERVICE, Some(pack))
                if pack.provides.services.get(&name).map(|version| version.major) != major =>
            {
                Some(unlisted("service", format!("services.{name} = \"{text}\"")))
            }
            (hook::TARGETER, Some(pack)) if !pack.provides.targeters.contains(&name) => {
                Some(unlisted("targeter", format!("targeters = [\"{name}\"]")))
            }
            (hook::TIMER, _) if number <= 0.0 => {
                Some(Fault::new("a timer's period must be above zero").help("use `on_tick` for every tick"))
            }
            _ => None,
        };
        refusal.map_or(Ok(()), Err)?;
        self.declared.hooks.push(Hook { kind, name, number, text: text.into(), callback });
        Ok(())
    }

    fn require(&mut self, kind: u32, name: Name) -> Outcome<()> {
        let kind =
            DefinitionKind::ALL.get(kind as usize).ok_or_else(|| Fault::new("unknown kind of definition"))?;
        Ok(self.require_definition(*kind, name)?)
    }

    fn use_service(&mut self, service: Name, methods: RSlice<'_, Name>) -> Outcome<()> {
        let listed = |pack: &Pack| {
            pack.uses.iter().any(|used| used.name == service) || pack.provides.services.contains_key(&service)
        };
        if !self.code.is_none_or(listed) {
            let major = methods.first().map_or("1", |&key| crate::mode::MethodKey::new(key).major);
            let fault = Fault::new(format!(
                "its code uses the service `{service}`, which its manifest does not list"
            ));
            return Err(fault.help(format!("add `{service} = \"{major}\"` under [uses]")).into());
        }
        self.declared.methods.extend(methods);
        Ok(())
    }

    fn ability_set(&mut self, set: RStr<'_>) -> Outcome<u32> {
        let set = match serde_json::from_str(&set).map_err(|error| Fault::new(error.to_string()))? {
            Value::String(name) => {
                let name = Name::parse(&name).map_err(Fault::new)?;
                self.require_definition(DefinitionKind::AbilitySet, name)?;
                let found = self.linked.and_then(|linked| linked.ability_sets.get(&name));
                let set = Arc::clone(
                    &found
                        .ok_or_else(|| Fault::new(format!("the ability set `{name}` is not defined")))?
                        .definition,
                );
                self.declared.definitions.extend(set.references().iter().map(|used| (used.kind, used.name)));
                AbilitySet { name: Some(name), definition: set }
            }
            table => {
                let set = self.parse_set(&table).map_err(|mut faults| {
                    self.more_faults = faults.split_off(1);
                    faults.remove(0)
                })?;
                AbilitySet { name: None, definition: Arc::new(set) }
            }
        };
        self.declared.sets.push(set);
        Ok(self.declared.sets.len() as u32 - 1)
    }

    fn asset(&mut self, path: RStr<'_>) -> Outcome<RString> {
        // A linked pack may have no folder. The game then finds the file as it finds its own.
        let Some(file) = asset_file(self.feature, self.root, &path)? else {
            return Ok(format!("assets/{path}").into());
        };
        self.declared.assets.push(Asset::new(file.clone()));
        Ok(file.to_string_lossy().as_ref().into())
    }
}

impl Hooks for Stager<'_> {
    fn declare_hook(&mut self, kind: u32, name: Name, priority: i32, callback: u32) -> Outcome<()> {
        if !(hook::BEFORE_CHANGE..=hook::ANY_ABILITY_EVENT).contains(&kind) {
            return Err(Failure::text(failure::UNSUPPORTED, "this game's Playset lacks that kind of hook"));
        }
        if kind == hook::ANY_ABILITY_EVENT && self.is_misspelt_ability(name) {
            self.require_definition(DefinitionKind::Ability, name)?;
        }
        self.declare(kind, name, priority.into(), "".into(), callback)
    }
}

impl Files for Stager<'_> {
    fn read_asset(&mut self, path: RStr<'_>, out: &mut RVec<u8>) -> Outcome<()> {
        let file = self.asset(path)?;
        let bytes = std::fs::read(file.as_str()).map_err(|error| {
            Fault::new(format!("the asset `{path}` cannot be read: {error}")).help(format!("look at {file}"))
        })?;
        out.extend_from_copy_slice(&bytes);
        Ok(())
    }

    /// Each folder counts as an asset, so that a reload sees files come and go.
    fn list_assets(&mut self, folder: RStr<'_>) -> Outcome<RString> {
        let (files, folders) = asset_paths(self.feature, self.root, &folder)?;
        self.declared.assets.extend(folders.into_iter().map(Asset::new));
        Ok(Value::from(files).to_string().into())
    }
}

impl World for Stager<'_> {
    fn tick_rate(&mut self) -> Outcome<u32> {
        Ok(self.config.tick_rate.hertz())
    }
}

impl Net for Stager<'_> {
    fn role(&mut self) -> Outcome<u32> {
        Ok(self.config.role as u32)
    }
}

impl Abilities for Stager<'_> {}
impl Actors for Stager<'_> {}
impl Causes for Stager<'_> {}
impl Holdings for Stager<'_> {}
impl Ledger for Stager<'_> {}
impl playset_abi::capability::Options for Stager<'_> {}
impl Players for Stager<'_> {}
impl Services for Stager<'_> {}
impl Seats for Stager<'_> {}
impl Streams for Stager<'_> {}
impl Tasks for Stager<'_> {}

impl playset_abi::Host for Stager<'_> {
    fn game(&mut self, _: std::any::TypeId) -> Option<&mut dyn std::any::Any> {
        None
    }

    fn world_name(&self) -> &str {
        &self.config.name
    }
}
