//! Keeps a game's own entities in step with the actors.

use std::any::{Any, type_name};
use std::marker::PhantomData;
use std::sync::Arc;

use playset_core::{Actor, Name};
use playset_sdk::{Context, Error, Extension, Feature, Registrar, Result};
use rustc_hash::FxHashMap;

use crate::{HostBuilder, World};

type InGame<A, R> = Arc<dyn Fn(&mut Context, A) -> Result<R> + Send + Sync>;

/// One world's entities, and the game's way to make and remove one.
struct Table<E> {
    spawn: InGame<Name, E>,
    despawn: InGame<E, ()>,
    entities: FxHashMap<Actor, E>,
    /// The actors that got an entity since the last tick. One that is undone before it was announced
    /// leaves without an event.
    new: Vec<Actor>,
}

/// On a client, the level's entities whose actors have not arrived, by the names that those will have.
struct Waiting<E>(FxHashMap<String, E>);

impl<E> Waiting<E> {
    fn new() -> Self {
        Self(FxHashMap::default())
    }
}

impl HostBuilder {
    /// Gives every actor but the controllers an entity in the game's own store `G`, for as long as the
    /// actor lives. `spawn` gets its class. Services find the entity with [`Entities::entity`].
    ///
    /// ```
    /// # use playset::{Host, WorldConfig};
    /// type Store = Vec<Option<String>>;
    /// let spawn = |store: &mut Store, class: &str| {
    ///     store.push(Some(class.to_owned()));
    ///     store.len() - 1
    /// };
    /// let host = Host::builder().mirror(spawn, |store, entity| store[entity] = None).build()?;
    /// let (mut world, mut store) = (host.world(WorldConfig::default()), Store::new());
    ///
    /// let barrel = world.with(&mut store).edit(|cx| cx.spawn("Prop.Barrel"))?;
    /// assert_eq!(world.entity(barrel), Some(0_usize));
    /// world.with(&mut store).edit(|cx| cx.despawn(barrel))?;
    /// assert_eq!(store, [None]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn mirror<G: Any + Send, E: Copy + Send + 'static>(
        self,
        spawn: impl Fn(&mut G, &str) -> E + Send + Sync + 'static,
        despawn: impl Fn(&mut G, E) + Send + Sync + 'static,
    ) -> Self {
        let spawn: InGame<Name, E> =
            Arc::new(move |cx, class| cx.with_game(|game| spawn(game, class.as_str())));
        let despawn: InGame<E, ()> = Arc::new(move |cx, entity| cx.with_game(|game| despawn(game, entity)));
        self.feature::<Mirror<E>>("mirror").state(Waiting::<E>::new).state(move || Table {
            spawn: Arc::clone(&spawn),
            despawn: Arc::clone(&despawn),
            entities: FxHashMap::default(),
            new: Vec::new(),
        })
    }
}

/// How an engine's plugin that keeps its own record of actors and entities is asked about them. With one,
/// [`Entities`] works without [`HostBuilder::mirror`], and with it, each actor still has one entity.
#[doc(hidden)]
pub struct EntityStore<E> {
    find: InGame<Actor, Option<E>>,
    link: InGame<(Actor, Name, E), ()>,
    spawn: InGame<Name, E>,
    despawn: InGame<E, ()>,
}

impl<E: 'static> EntityStore<E> {
    /// The functions get the game's state `G`. `link` and `spawn` get the actor's class too. The plugin itself
    /// despawns an entity when its actor goes: `despawn` is for one that could not become an actor.
    pub fn new<G: Any + Send>(
        find: fn(&mut G, Actor) -> Option<E>,
        link: fn(&mut G, Actor, Name, E),
        spawn: fn(&mut G, Name) -> E,
        despawn: fn(&mut G, E),
    ) -> Self {
        Self {
            find: Arc::new(move |cx, actor| cx.with_game(|game| find(game, actor))),
            link: Arc::new(move |cx, (actor, class, entity)| {
                cx.with_game(|game| link(game, actor, class, entity))
            }),
            spawn: Arc::new(move |cx, class| cx.with_game(|game| spawn(game, class))),
            despawn: Arc::new(move |cx, entity| cx.with_game(|game| despawn(game, entity))),
        }
    }
}

impl<E> std::fmt::Debug for EntityStore<E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("EntityStore").finish_non_exhaustive()
    }
}

impl World {
    /// Makes [`Entities`] use this store. Call it before the world has actors.
    #[doc(hidden)]
    pub fn set_entity_store<E: Send + 'static>(&mut self, store: EntityStore<E>) {
        if self.state::<Waiting<E>>().is_none() {
            self.add_state(Box::new(Waiting::<E>::new()));
        }
        match self.state_mut::<Arc<EntityStore<E>>>() {
            Some(old) => *old = Arc::new(store),
            None => self.add_state(Box::new(Arc::new(store))),
        }
    }

    /// The entity that [`HostBuilder::mirror`] keeps for an actor.
    pub fn entity<E: Copy + 'static>(&self, actor: Actor) -> Option<E> {
        self.state::<Table<E>>()?.entities.get(&actor).copied()
    }
}

/// What [`HostBuilder::mirror`] adds to the [`Context`] of the game's own code.
pub trait Entities: sealed::Sealed {
    /// The entity of an actor. One that was spawned in this very callback gets its entity now.
    ///
    /// # Errors
    /// The actor is gone, or the game mirrors no entities of this type.
    fn entity<E: Copy + Send + 'static>(&mut self, actor: Actor) -> Result<E>;

    /// Makes an actor for an entity that the game has made. The entity is despawned with the actor.
    ///
    /// # Errors
    /// As for [`Context::spawn`], and then the entity is despawned at once.
    fn spawn_for<E: Copy + Send + 'static>(&mut self, class: impl Into<Name>, entity: E) -> Result<Actor>;

    /// Like [`spawn_for`](Self::spawn_for), for an entity of a level that each machine loads for itself. Its key
    /// is the same everywhere, and the actor's name is `level:KEY`.
    ///
    /// A client spawns nothing. It gives the entity to the server's actor with that key, and despawns any that
    /// stood in for it. If that actor has not arrived, this gives `None`, and the entity waits for it.
    ///
    /// # Errors
    /// As for [`Context::spawn_named`], such as when the key is taken. The entity stays the game's.
    fn spawn_keyed<E: Copy + PartialEq + Send + 'static>(
        &mut self,
        class: impl Into<Name>,
        key: &str,
        entity: E,
    ) -> Result<Option<Actor>>;

    /// Takes back an entity that waits for its actor, as when its level is unloaded.
    fn forget_key<E: Copy + Send + 'static>(&mut self, key: &str) -> Option<E>;
}

impl Entities for Context {
    fn entity<E: Copy + Send + 'static>(&mut self, actor: Actor) -> Result<E> {
        if let Some(entity) = find(self, actor)? {
            return Ok(entity);
        }
        // Fails with the kind of error that callers test for.
        self.init_state(actor)?;
        let class = self.class(actor).unwrap_or_else(|| Name::new(""));
        let entity = match take_waiting(self, actor) {
            Some(entity) => entity,
            None => makers(self)?.0(self, class)?,
        };
        link(self, actor, class, entity).map(|()| entity)
    }

    fn spawn_for<E: Copy + Send + 'static>(&mut self, class: impl Into<Name>, entity: E) -> Result<Actor> {
        let (class, (_, despawn)) = (class.into(), makers(self)?);
        match self.spawn(class) {
            Ok(actor) => relink(self, actor, class, entity).map(|()| actor),
            Err(error) => despawn(self, entity).and(Err(error)),
        }
    }

    fn spawn_keyed<E: Copy + PartialEq + Send + 'static>(
        &mut self,
        class: impl Into<Name>,
        key: &str,
        entity: E,
    ) -> Result<Option<Actor>> {
        let (class, name, _) = (class.into(), keyed_name(key), makers::<E>(self)?);
        let actor = if self.role().has_authority() {
            Some(self.spawn_named(class, &name)?)
        } else {
            self.find(&name)
        };
        let Some(actor) = actor else {
            return self.with_game(|waiting: &mut Waiting<E>| waiting.0.insert(name, entity)).map(|_| None);
        };
        let class = self.class(actor).unwrap_or(class);
        if find(self, actor)? != Some(entity) {
            relink(self, actor, class, entity)?;
        }
        Ok(Some(actor))
    }

    fn forget_key<E: Copy + Send + 'static>(&mut self, key: &str) -> Option<E> {
        self.with_game(|waiting: &mut Waiting<E>| waiting.0.remove(&keyed_name(key))).ok()?
    }
}

/// No player's name has a colon, so none can take a key away.
fn keyed_name(key: &str) -> String {
    format!("level:{key}")
}

fn take_waiting<E: Send + 'static>(cx: &mut Context, actor: Actor) -> Option<E> {
    if cx.role().has_authority() {
        return None;
    }
    let name = cx.name(actor).ok()?;
    cx.with_game(|waiting: &mut Waiting<E>| waiting.0.remove(&name)).ok()?
}

fn find<E: Copy + Send + 'static>(cx: &mut Context, actor: Actor) -> Result<Option<E>> {
    match with_table(cx, |table| table.entities.get(&actor).copied()) {
        Ok(Some(entity)) => Ok(Some(entity)),
        mirrored => store(cx).map_or(mirrored, |store| (store.find)(cx, actor)),
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for playset_sdk::Context {}
}

struct Mirror<E>(PhantomData<E>);

impl<E: Copy + Send + 'static> Feature for Mirror<E> {
    type Settings = ();

    fn stage(_: (), registrar: &mut Registrar<Self>) -> Result<Self> {
        let controller = Name::new("Controller");
        registrar.on_extension("", move |_, cx, actor, event| match event {
            Extension::ReceiverAdded if !cx.class(actor).is_some_and(|class| class.is_a(controller)) => {
                cx.entity::<E>(actor).map(drop)
            }
            // Packs hear of it after the game, and may still ask about the entity. An undo comes later.
            Extension::ReceiverRemoved => {
                cx.on_undo(Some(actor), move |_: &mut Self, cx| unlink::<E>(cx, actor)).map(drop)
            }
            _ => Ok(()),
        })?;
        registrar.on_tick(|_, cx| {
            while let Some(actor) = with_table(cx, |table: &mut Table<E>| table.new.pop())? {
                if cx.class(actor).is_none() {
                    unlink::<E>(cx, actor)?;
                }
            }
            Ok(())
        })?;
        Ok(Self(PhantomData))
    }
}

fn with_table<E: Send + 'static, T>(cx: &mut Context, body: impl FnOnce(&mut Table<E>) -> T) -> Result<T> {
    cx.with_game(body).map_err(|_| {
        Error::new(format!("the game mirrors no entities of the type `{}`", type_name::<E>()))
            .help("give the host a `HostBuilder::mirror` that makes them")
    })
}

fn store<E: 'static>(cx: &mut Context) -> Option<Arc<EntityStore<E>>> {
    cx.with_game(|store: &mut Arc<EntityStore<E>>| Arc::clone(store)).ok()
}

/// How to spawn and to despawn an entity: the game's way if it has given one, and else its plugin's.
fn makers<E: Send + 'static>(cx: &mut Context) -> Result<(InGame<Name, E>, InGame<E, ()>)> {
    with_table(cx, |table| (Arc::clone(&table.spawn), Arc::clone(&table.despawn)))
        .or_else(|error| store(cx).map(|store| (store.spawn.clone(), store.despawn.clone())).ok_or(error))
}

fn link<E: Copy + Send + 'static>(cx: &mut Context, actor: Actor, class: Name, entity: E) -> Result<()> {
    let mirrored = with_table(cx, |table| {
        table.entities.insert(actor, entity);
        table.new.push(actor);
    });
    store(cx).map_or(mirrored, |store| (store.link)(cx, (actor, class, entity)))
}

/// An actor that came from a server or from a save has another entity already, which goes.
fn relink<E: Copy + Send + 'static>(cx: &mut Context, actor: Actor, class: Name, entity: E) -> Result<()> {
    let (stand_in, (_, despawn)) = (find::<E>(cx, actor)?, makers(cx)?);
    link(cx, actor, class, entity)?;
    stand_in.map_or(Ok(()), |stand_in| despawn(cx, stand_in))
}

fn unlink<E: Send + 'static>(cx: &mut Context, actor: Actor) -> Result<()> {
    let (entity, despawn) =
        with_table(cx, |table: &mut Table<E>| (table.entities.remove(&actor), Arc::clone(&table.despawn)))?;
    entity.map_or(Ok(()), |entity| despawn(cx, entity))
}
