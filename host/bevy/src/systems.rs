//! Service methods and kinds of action as Bevy systems, and packs' events as typed messages.

use std::any::type_name;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use playset::sdk::{Error, GameFeatureAction, Result};
use playset::{Context, EventKind, HostBuilder, Name, Value};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::WorldEvent;
use crate::links::Links;

/// Lets a service's method be a system.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// use playset::sdk::Result;
/// use playset_bevy::{entity_of, systems::RunSystem};
///
/// #[derive(Component)]
/// struct Fuel(f32);
///
/// fn fuel(cx: &mut playset::Context, actor: playset::Actor) -> Result<f32> {
///     let entity = entity_of(cx, actor)?;
///     cx.run_system(|In(car), tanks: Query<&Fuel>| tanks.get(car).map_or(0.0, |fuel| fuel.0), entity)
/// }
/// ```
pub trait RunSystem: crate::sealed::Sealed {
    /// Runs a system now, applies its commands, and gives its output. It must capture nothing, and it keeps
    /// its `Local`s between calls.
    ///
    /// # Errors
    /// The system failed, or one of its parameters is missing.
    fn run_system<I: 'static, O: 'static, M>(
        &mut self,
        system: impl IntoSystem<In<I>, O, M> + 'static,
        input: I,
    ) -> Result<O>;
}

impl RunSystem for Context {
    fn run_system<I: 'static, O: 'static, M>(
        &mut self,
        system: impl IntoSystem<In<I>, O, M> + 'static,
        input: I,
    ) -> Result<O> {
        let output = self.with_game(|ecs: &mut World| ecs.run_system_cached_with(system, input))?;
        output.map_err(|error| Error::new(error.to_string().trim_end()))
    }
}

/// Registers systems with a host.
pub trait HostSystems: crate::sealed::Sealed {
    /// Adds a kind of action. Each `[[actions]]` table of that `type` is read into an `A`, and checked, while
    /// it is staged. When it starts, the system runs once with that value and a new entity. The entity and its
    /// children are despawned when the action goes.
    ///
    /// Each kind needs a type of its own, and a system that captures nothing.
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// use playset_bevy::systems::HostSystems;
    ///
    /// #[derive(Component, serde::Deserialize)]
    /// struct Fog { density: f32 }
    ///
    /// fn add_fog(In((action, fog)): In<(Entity, Fog)>, mut commands: Commands) {
    ///     commands.entity(action).insert(fog);
    /// }
    ///
    /// let host = playset::Host::builder().system_action("add_fog", add_fog);
    /// ```
    #[must_use]
    fn system_action<A: DeserializeOwned + Send + 'static, M>(
        self,
        name: &'static str,
        system: impl IntoSystem<In<(Entity, A)>, (), M> + Copy + Send + Sync + 'static,
    ) -> Self;
}

impl HostSystems for HostBuilder {
    fn system_action<A: DeserializeOwned + Send + 'static, M>(
        self,
        name: &'static str,
        system: impl IntoSystem<In<(Entity, A)>, (), M> + Copy + Send + Sync + 'static,
    ) -> Self {
        let start = move || Start::<A>(Arc::new(move |cx, input| cx.run_system(system, input)));
        self.action::<SystemAction<A>>(name).state(start)
    }
}

type Run<A> = dyn Fn(&mut Context, (Entity, A)) -> Result<()> + Send + Sync;

/// The system of the kind whose tables are read into an `A`.
struct Start<A>(Arc<Run<A>>);

#[derive(Deserialize)]
#[serde(from = "A")]
struct SystemAction<A> {
    table: Option<A>,
}

impl<A> From<A> for SystemAction<A> {
    fn from(table: A) -> Self {
        Self { table: Some(table) }
    }
}

impl<A: DeserializeOwned + Send + 'static> GameFeatureAction for SystemAction<A> {
    fn start(&mut self, cx: &mut Context) -> Result<()> {
        let Some(table) = self.table.take() else { return Ok(()) };
        let entity = cx.with_game(|ecs: &mut World| ecs.spawn_empty().id())?;
        cx.on_undo(None, move |_: &mut Self, cx| {
            cx.with_game(|ecs: &mut World| _ = ecs.try_despawn(entity))
        })?;
        let run = cx.with_game(|start: &mut Start<A>| Arc::clone(&start.0))?;
        run(cx, (entity, table))
    }
}

/// An event that a pack has emitted, as a message and for observers.
#[derive(Message, Event, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PackEvent<T: Send + Sync + 'static> {
    /// Whom it is about.
    pub entity: Option<Entity>,
    /// Its fields.
    pub fields: T,
}

/// Registers packs' events with an app.
pub trait AppPackEvents: crate::sealed::Sealed {
    /// Sends each event of this name as a [`PackEvent<T>`]. Fields that `T` lacks are skipped, and an event
    /// that does not read as a `T` is logged.
    fn add_pack_event<T: DeserializeOwned + Clone + Send + Sync + 'static>(
        &mut self,
        name: &str,
    ) -> &mut Self;
}

impl AppPackEvents for App {
    fn add_pack_event<T: DeserializeOwned + Clone + Send + Sync + 'static>(
        &mut self,
        name: &str,
    ) -> &mut Self {
        let wanted = Name::new(name);
        let convert = move |event: On<WorldEvent>, links: Res<Links>, mut commands: Commands| {
            let EventKind::Pack { name, actor, fields } = &event.0.kind else { return };
            if *name != wanted {
                return;
            }
            match T::deserialize(Value::Object((**fields).clone())) {
                Ok(fields) => {
                    let event = PackEvent { entity: actor.and_then(|actor| links.entity(actor)), fields };
                    commands.queue(|ecs: &mut World| crate::events::both(ecs, event));
                }
                Err(error) => {
                    let message = format!("the event `{name}` is no `{}`: {error}", type_name::<T>());
                    tracing::error!("{}", playset::printable(&message));
                }
            }
        };
        self.add_message::<PackEvent<T>>().add_observer(convert)
    }
}
