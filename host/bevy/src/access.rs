//! Editing the world at once.

use bevy_ecs::prelude::*;
use playset::sdk::{Error, Result};
use playset::{Context, Diagnostic, Player, Report, Save};

use crate::control::actor_of;
use crate::{ActorId, PlaysetWorld, console, step};

/// For an exclusive system or a command: edits Playset's world now, and gets a result. When a call returns,
/// the entities show what it did, and its events have been sent.
///
/// ```
/// # use bevy_app::prelude::*;
/// use playset_bevy::{Actor, PlaysetAccess, PlaysetPlugin, Tags};
///
/// let mut app = App::new();
/// app.add_plugins(PlaysetPlugin::new(playset::Host::builder().build()?));
/// let ecs = app.world_mut();
/// let door = ecs.spawn(Actor::new("Door")).id();
///
/// ecs.edit_actor(door, |cx, door| cx.add_tag(door, "State.Open"))?;
/// assert!(ecs.get::<Tags>(door).unwrap().has("State.Open"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Each method fails while packs are running, as in a service or an observer of `Add`. Use
/// [`Playset::edit`](crate::Playset::edit) there.
pub trait PlaysetAccess: crate::sealed::Sealed {
    /// Runs `edit` with the context that packs have.
    fn edit_playset<T>(&mut self, edit: impl FnOnce(&mut Context) -> Result<T>) -> Result<T>;

    /// The same, with the actor of an entity.
    fn edit_actor<T>(
        &mut self,
        entity: Entity,
        edit: impl FnOnce(&mut Context, playset::Actor) -> Result<T>,
    ) -> Result<T>;

    /// Runs a line of the console, and gives its answers and errors.
    fn run_console(&mut self, line: &str) -> Result<Vec<Report>>;

    /// Takes a save of the world. To load it, [request](crate::Playset::request) `Change::load`.
    fn save_playset(&mut self) -> Result<Save, Diagnostic>;

    /// Takes a save of the actor of an entity.
    fn save_actor(&mut self, entity: Entity) -> Result<Save, Diagnostic>;

    /// Spawns a saved actor, or with the entity of a player makes it that player's pawn. Gives its entity.
    fn load_actor(&mut self, save: &Save, player: Option<Entity>) -> Result<Entity, Diagnostic>;
}

impl PlaysetAccess for World {
    fn edit_playset<T>(&mut self, edit: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
        exchange(self, |world, ecs| world.with(ecs).edit(edit))?
    }

    fn edit_actor<T>(
        &mut self,
        entity: Entity,
        edit: impl FnOnce(&mut Context, playset::Actor) -> Result<T>,
    ) -> Result<T> {
        self.edit_playset(|cx| actor_of(cx, entity).and_then(|actor| edit(cx, actor)))
    }

    fn run_console(&mut self, line: &str) -> Result<Vec<Report>> {
        exchange(self, |world, ecs| {
            console::with_shell(ecs, |shell, ecs| _ = shell.execute_with(world, ecs, line))
        })
    }

    fn save_playset(&mut self) -> Result<Save, Diagnostic> {
        exchange(self, |world, ecs| world.with(ecs).save()).map_err(|error| error.fault())?
    }

    fn save_actor(&mut self, entity: Entity) -> Result<Save, Diagnostic> {
        let save = |world: &mut playset::World, ecs: &mut World| {
            let actor = handle(ecs, entity)?;
            world.with(ecs).save_actor(actor)
        };
        exchange(self, save).map_err(|error| error.fault())?
    }

    fn load_actor(&mut self, save: &Save, player: Option<Entity>) -> Result<Entity, Diagnostic> {
        let load = |world: &mut playset::World, ecs: &mut World| {
            let player = player.map(|entity| handle(ecs, entity)).transpose()?.map(Player::from_controller);
            let actor = world.with(ecs).load_actor(save, player)?;
            Ok(world.with(ecs).edit(|cx| crate::entity_of(cx, actor)).map_err(|error| error.fault())?)
        };
        exchange(self, load).map_err(|error| error.fault())?
    }
}

fn handle(ecs: &World, entity: Entity) -> Result<playset::Actor, Diagnostic> {
    let error =
        || Diagnostic::error(format!("the entity {entity} is no actor")).help("give one with an `ActorId`");
    ecs.get::<ActorId>(entity).map(ActorId::get).ok_or_else(error)
}

fn exchange<T>(ecs: &mut World, run: impl FnOnce(&mut playset::World, &mut World) -> T) -> Result<T> {
    if !ecs.contains_resource::<PlaysetWorld>() {
        let error = Error::new("Playset's world is busy, or the app has no `PlaysetPlugin`");
        return Err(error.help("while packs run, queue the edit with `Playset::edit`"));
    }
    Ok(step::exchange(ecs, run))
}
