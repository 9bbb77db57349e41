//! Editing the world at once.

use bevy_ecs::prelude::*;
use playset::sdk::{Error, Result};
use playset::{Context, Report};

use crate::control::actor_of;
use crate::{PlaysetWorld, console, step};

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
}

fn exchange<T>(ecs: &mut World, run: impl FnOnce(&mut playset::World, &mut World) -> T) -> Result<T> {
    if !ecs.contains_resource::<PlaysetWorld>() {
        let error = Error::new("Playset's world is busy, or the app has no `PlaysetPlugin`");
        return Err(error.help("while packs run, queue the edit with `Playset::edit`"));
    }
    Ok(step::exchange(ecs, run))
}
