//! Saves. A load despawns the entity of every actor, and gives each saved actor a new one. Entities with a
//! [`LevelKey`] or a [`LocalPlayer`] stay, and get their actors back.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use playset::sdk::Result;
use playset::{Autosave, Change, Context, HostBuilder, Load, Player, PlayerKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::links::{self, Links};
use crate::{Actor, LevelKey, LocalPlayer, Playset, PlaysetWorld};

/// Adds the game's own components to saves.
pub trait HostSaves: crate::sealed::Sealed {
    /// Saves this component of each actor's entity, in a section of this name. An `Entity` in it would mean nothing
    /// after a load: keep the handle of an [`ActorId`](crate::ActorId) in its place.
    #[must_use]
    fn saved_component<C: Component + Clone + Serialize + DeserializeOwned>(self, name: &'static str)
    -> Self;
}

impl HostSaves for HostBuilder {
    fn saved_component<C: Component + Clone + Serialize + DeserializeOwned>(
        self,
        name: &'static str,
    ) -> Self {
        let save = |ecs: &mut World| {
            let links = ecs.get_resource::<Links>().into_iter().flat_map(Links::iter);
            Vec::from_iter(
                links.filter_map(|(actor, link)| Some((actor, ecs.get::<C>(link.entity)?.clone()))),
            )
        };
        let load = |ecs: &mut World, saved: Vec<(playset::Actor, C)>| {
            ecs.get_resource_or_init::<Loaded>().components.push(Box::new(|ecs| {
                for (actor, component) in saved {
                    let entity = ecs.resource::<Links>().entity(actor);
                    if let Some(mut entity) = entity.and_then(|entity| ecs.get_entity_mut(entity).ok()) {
                        entity.insert(component);
                    }
                }
            }));
        };
        self.save_section(
            name,
            move |cx| cx.with_game(save),
            move |cx, saved| cx.with_game(|ecs| load(ecs, saved.unwrap_or_default())),
        )
    }
}

/// Saves the world to a file at intervals and when the app exits, and keeps the save before as `FILE.previous`. A
/// client saves nothing.
#[derive(Debug)]
pub struct AutosavePlugin {
    path: PathBuf,
    interval: Duration,
    first_experience: Option<String>,
}

impl AutosavePlugin {
    /// A relative path is in the game folder, or in the user folder if the host has one.
    pub fn new(path: impl Into<PathBuf>, interval: Duration) -> Self {
        Self { path: path.into(), interval, first_experience: None }
    }

    /// Starts the game from the file, or in this experience if there is no file yet.
    #[must_use]
    pub fn resume_or(self, experience: &str) -> Self {
        Self { first_experience: Some(experience.to_owned()), ..self }
    }
}

impl Plugin for AutosavePlugin {
    fn build(&self, app: &mut App) {
        if let Some(experience) = self.first_experience.clone() {
            let path = self.path.clone();
            app.add_systems(Startup, move |mut world: ResMut<PlaysetWorld>, mut playset: ResMut<Playset>| {
                let is_there = world.get().host().save_path(&path).exists();
                playset.request(if is_there {
                    Load::file(&path).into()
                } else {
                    Change::switch(&experience)
                });
            });
        }
        let mut autosave = Autosave::new(&self.path, self.interval);
        app.add_systems(Last, move |ecs: &mut World| {
            let is_over = ecs.get_resource::<Messages<AppExit>>().is_some_and(|exits| !exits.is_empty());
            let saved = ecs.resource_scope(|ecs, mut world: Mut<PlaysetWorld>| match world.get() {
                world if !world.config().role.has_authority() => Ok(()),
                world if is_over => autosave.save_now(world, ecs),
                world => autosave.poll(world, ecs),
            });
            if let Err(error) = saved {
                tracing::error!("{error}");
            }
        });
    }
}

type Insert = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// What a load has left to do.
#[derive(Resource, Default)]
pub(crate) struct Loaded {
    /// These wait until every actor has the entity that it keeps.
    components: Vec<Insert>,
    /// The local players that have no entity with [`LocalPlayer`] yet, oldest first.
    pub vacant: Vec<Player>,
    /// The keys whose actors have been in this world. One whose actor is missing from a save was despawned in play.
    pub keys: BTreeSet<String>,
    /// Those of the last load whose entities have not come yet.
    pub awaited_keys: BTreeSet<String>,
}

pub(crate) fn attach(world: &mut playset::World, ecs: &mut World) {
    ecs.insert_resource(Loaded::default());
    world.set_plugin_section(
        "bevy",
        |cx| cx.with_game(|ecs: &mut World| ecs.resource::<Loaded>().keys.clone()),
        relink,
    );
}

/// The links of the world before mean nothing now, whatever their handles.
fn relink(cx: &mut Context, keys: Option<BTreeSet<String>>) -> Result<()> {
    let (keys, mut players) = (keys.unwrap_or_default(), Vec::new());
    cx.players(&mut players);
    players.retain(|&player| cx.player_kind(player) == Some(PlayerKind::Local));
    let level = cx.with_game(|ecs: &mut World| {
        for (actor, link) in Vec::from_iter(ecs.resource::<Links>().iter()) {
            if ecs.get::<LevelKey>(link.entity).is_some() || ecs.get::<LocalPlayer>(link.entity).is_some() {
                links::release(ecs, actor);
            } else {
                links::despawn(ecs, actor);
            }
        }
        ecs.insert_resource(Loaded {
            vacant: players,
            awaited_keys: keys.clone(),
            keys,
            ..Loaded::default()
        });
        let mut level = ecs.query_filtered::<(Entity, &LevelKey), With<Actor>>();
        Vec::from_iter(level.iter(ecs).map(|(entity, key)| (entity, key.clone())))
    })?;
    level.into_iter().try_for_each(|(entity, key)| rebind(cx, entity, &key).map(drop))
}

/// Gives an entity of the level its actor from the last load, or despawns it if play had. Says whether the save knew
/// of it.
pub(crate) fn rebind(cx: &mut Context, entity: Entity, key: &LevelKey) -> Result<bool> {
    let actor = cx.find(&format!("level:{}", key.as_str())).and_then(|actor| Some((actor, cx.class(actor)?)));
    cx.with_game(|ecs: &mut World| {
        let is_known = ecs.resource_mut::<Loaded>().awaited_keys.remove(key.as_str());
        match actor {
            Some((actor, class)) if is_known => links::move_to(ecs, actor, class, entity),
            None if is_known => _ = ecs.try_despawn(entity),
            _ => {}
        }
        is_known
    })
}

/// The player of the last load that has this name, or else the oldest whose name no entity asks for.
pub(crate) fn take_vacant(world: &playset::World, ecs: &mut World, name: Option<&str>) -> Option<Player> {
    let asked = Vec::from_iter(ecs.query::<&LocalPlayer>().iter(ecs).filter_map(|it| it.name.clone()));
    let fits = |own: &str| name.map_or_else(|| asked.iter().all(|it| **it != *own), |name| name == own);
    let vacant = &mut ecs.resource_mut::<Loaded>().into_inner().vacant;
    vacant.iter().position(|&it| world.player_name(it).is_some_and(fits)).map(|at| vacant.remove(at))
}

pub(crate) fn insert_components(ecs: &mut World) {
    if !ecs.resource::<Loaded>().components.is_empty() {
        for insert in std::mem::take(&mut ecs.resource_mut::<Loaded>().components) {
            insert(ecs);
        }
    }
}
