//! Packs' components as Bevy components.
//!
//! ```
//! # use bevy_app::prelude::*;
//! # use bevy_ecs::prelude::*;
//! use playset_bevy::components::HostComponents;
//! use playset_bevy::{Actor, Playset, PlaysetPlugin};
//!
//! #[derive(Component, serde::Deserialize)]
//! struct Glow { lumens: f32 }
//!
//! let mode = r#"actions = [{ type = "add_components", target = "Lamp", components.Glow.lumens = 80 }]"#;
//! let host = playset::Host::builder().bevy_component::<Glow>("Glow").experience("night", mode).build()?;
//! let config = playset::WorldConfig::default().loading(playset::Loading::Blocking);
//! let mut app = App::new();
//! app.add_plugins(PlaysetPlugin::new(host).config(config));
//!
//! let lamp = app.world_mut().spawn(Actor::new("Lamp")).id();
//! app.world_mut().resource_mut::<Playset>().switch("night");
//! app.world_mut().run_schedule(FixedUpdate);
//! assert_eq!(app.world().get::<Glow>(lamp).unwrap().lumens, 80.0);
//! # Ok::<(), playset::Diagnostics>(())
//! ```

use bevy_ecs::prelude::*;
use playset::sdk::{Fault, from_value};
use playset::{ComponentType, HostBuilder, Name, Value};
use serde::de::DeserializeOwned;

use crate::links::Links;

/// Registers components with a host.
pub trait HostComponents: crate::sealed::Sealed {
    /// Gives packs' component of this name a type. What files write is checked against it, and it is
    /// inserted, replaced and removed on each actor's entity as packs come, change and go.
    ///
    /// It flows one way: to change it for packs and for clients, use `cx.set_component`.
    #[must_use]
    fn bevy_component<C: Component + DeserializeOwned>(self, name: &str) -> Self;
}

impl HostComponents for HostBuilder {
    fn bevy_component<C: Component + DeserializeOwned>(self, name: &str) -> Self {
        let mirror = Mirror {
            insert: |entity, value| from_value::<C>(value).map(|component| _ = entity.insert(component)),
            remove: |entity| _ = entity.remove::<C>(),
        };
        self.component_type(ComponentType::of::<C>(name).with_engine_data(mirror))
    }
}

/// How one type gets on and off an entity.
#[derive(Clone, Copy)]
struct Mirror {
    insert: fn(&mut EntityWorldMut, &Value) -> Result<(), Fault>,
    remove: fn(&mut EntityWorldMut),
}

/// The components that packs have put on this entity. Any other of those types is the game's own.
#[derive(Component, Default)]
struct Inserted(Vec<(Name, Mirror)>);

/// Makes an actor's entity have what the actor has of this component.
pub(crate) fn update(world: &playset::World, ecs: &mut World, actor: playset::Actor, name: Name) {
    let mirror = world.host().component_type(name).and_then(ComponentType::engine_data::<Mirror>);
    // The entity of an actor that has gone keeps its components for the observers of its last events.
    let entity = ecs.resource::<Links>().entity(actor).filter(|_| world.class(actor).is_some());
    let Some((&mirror, entity)) = mirror.zip(entity) else { return };
    let Ok(mut entity) = ecs.get_entity_mut(entity) else { return };
    let mut inserted = entity.entry::<Inserted>().or_default().into_mut();
    let had_it = inserted.0.extract_if(.., |(other, _)| *other == name).count() > 0;
    let Some(value) = world.component::<Value>(actor, name) else {
        return if had_it {
            (mirror.remove)(&mut entity)
        };
    };
    inserted.0.push((name, mirror));
    if let Err(fault) = (mirror.insert)(&mut entity, &value) {
        let actor = world.actor_name(actor).unwrap_or_default();
        let message = format!("the component `{name}` that a pack's code gave `{actor}` is wrong: {fault}");
        tracing::error!("{}", playset::printable(&message));
    }
}

/// Takes packs' components off an entity that is no longer an actor.
pub(crate) fn remove_all(ecs: &mut World, entity: Entity) {
    let inserted = ecs.get_entity_mut(entity).ok().and_then(|mut entity| entity.take::<Inserted>());
    for (_, mirror) in inserted.unwrap_or_default().0 {
        if let Ok(mut entity) = ecs.get_entity_mut(entity) {
            (mirror.remove)(&mut entity);
        }
    }
}
