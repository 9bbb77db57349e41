use std::collections::HashMap;
use std::time::Duration;

use bevy::input::InputPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_enhanced_input::prelude::{Press, *};

use super::{SCRIPT, Triggered};
use crate::time;

#[derive(Component)]
struct OnFoot;

macro_rules! input_actions {
    ($($name:ident: $output:ty),*) => {
        $(
            #[derive(InputAction)]
            #[action_output($output)]
            struct $name;
        )*

        fn triggered(world: &mut World, pawns: &HashMap<Entity, usize>) -> Triggered {
            let mut triggered = Triggered::new();
            $(
                let mut actions = world.query_filtered::<(&TriggerState, &ActionOf<OnFoot>), With<Action<$name>>>();
                let fired = actions.iter(world).filter(|(state, _)| **state == TriggerState::Fired);
                triggered.extend(fired.map(|(_, pawn)| (pawns[&**pawn], stringify!($name))));
            )*
            triggered
        }
    };
}

input_actions!(Move: Vec2, Jump: bool, Use: bool, Fire: bool, Dodge: bool, Sprint: bool, Crouch: bool, Reload: bool);

fn context() -> impl Bundle {
    (
        OnFoot,
        actions!(OnFoot[
            (Action::<Move>::new(), DeadZone::default(), Bindings::spawn(Cardinal::wasd_keys())),
            (Action::<Jump>::new(), Press::default(), bindings![KeyCode::Space, KeyCode::KeyJ]),
            (Action::<Use>::new(), Hold::new(0.26), bindings![KeyCode::KeyE]),
            (Action::<Fire>::new(), Pulse::new(0.11), bindings![KeyCode::KeyF]),
            (Action::<Dodge>::new(), Tap::new(0.21), bindings![KeyCode::KeyQ]),
            (Action::<Sprint>::new(), bindings![KeyCode::ShiftLeft]),
            (Action::<Crouch>::new(), bindings![KeyCode::KeyC]),
            (Action::<Reload>::new(), bindings![KeyCode::KeyR]),
        ]),
    )
}

pub struct Side {
    app: App,
    entities: Vec<Entity>,
}

impl Side {
    pub fn new(pawns: usize) -> Self {
        let mut app = Self::app();
        app.add_plugins(EnhancedInputPlugin).add_input_context::<OnFoot>();
        Self::finish(app, pawns)
    }

    /// The same app without the input crate, whose time is taken off the peer's.
    pub fn empty() -> Self {
        Self::finish(Self::app(), 0)
    }

    fn app() -> App {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, InputPlugin));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
        app
    }

    fn finish(mut app: App, pawns: usize) -> Self {
        app.finish();
        app.update();
        let entities = (0..pawns).map(|_| app.world_mut().spawn_empty().id()).collect();
        Self { app, entities }
    }

    pub fn toggle(&mut self, on: bool) -> f64 {
        let world = self.app.world_mut();
        time(|| {
            for &entity in &self.entities {
                let mut pawn = world.entity_mut(entity);
                if on {
                    pawn.insert(context());
                } else {
                    pawn.remove_with_requires::<OnFoot>().despawn_related::<Actions<OnFoot>>();
                }
            }
            world.flush();
        })
    }

    pub fn tick(&mut self, tick: usize) {
        let mut keys = self.app.world_mut().resource_mut::<ButtonInput<KeyCode>>();
        for (_, key, down, up) in SCRIPT {
            if tick == down {
                keys.press(key);
            } else if tick == up {
                keys.release(key);
            }
        }
        self.app.update();
    }

    pub fn triggered(&mut self) -> Triggered {
        triggered(self.app.world_mut(), &self.entities.iter().copied().zip(0..).collect())
    }
}
