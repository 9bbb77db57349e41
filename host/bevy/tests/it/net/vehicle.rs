//! A motion state of the game's own.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::keyboard::KeyCode;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use playset::sdk::Phase;
use playset_bevy::net::*;
use playset_bevy::*;
use serde::{Deserialize, Serialize};

use super::rig::{run, start};
use crate::game::Game;

/// It turns in a circle and leans into it, which position and aim could not say.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Throttle)]
struct Kart {
    angle: f32,
    speed: f32,
}

#[derive(Component, Clone, Copy, Default)]
struct Throttle(f32);

#[derive(Resource, Default)]
struct Corrections(u32);

impl Motion for Kart {
    const NAME: &str = "kart";
    type Input = Throttle;

    fn read(ecs: &World, entity: Entity) -> Option<Self> {
        ecs.get(entity).copied()
    }

    fn write(self, ecs: &mut World, entity: Entity) {
        let turn = Quat::from_rotation_y(self.angle);
        let place = Transform::from_translation(turn * Vec3::X * 5.0);
        ecs.entity_mut(entity).insert((self, place.with_rotation(turn * Quat::from_rotation_z(self.speed))));
    }

    fn input(ecs: &mut World, entity: Entity) -> Throttle {
        *ecs.get(entity).unwrap()
    }

    fn replay(ecs: &mut World, entity: Entity, throttle: &Throttle) {
        let Self { angle, speed } = Self::read(ecs, entity).unwrap();
        let speed = (speed + throttle.0 - 0.01).clamp(0.0, 1.0);
        Self { angle: angle + speed / 60.0, speed }.write(ecs, entity);
    }

    fn blend(&self, next: &Self, part: f32) -> Self {
        Self { angle: self.angle + (next.angle - self.angle) * part, ..*self }
    }

    fn agrees(&self, actual: &Self) -> bool {
        (self.angle - actual.angle).abs() + (self.speed - actual.speed).abs() < 1e-4
    }
}

fn drive(ecs: &mut World, karts: &mut QueryState<(Entity, &Throttle, &NetRole)>) {
    let own = karts.iter(ecs).filter(|(.., role)| **role != NetRole::Simulated);
    for (entity, throttle) in Vec::from_iter(own.map(|(entity, throttle, _)| (entity, *throttle))) {
        Kart::replay(ecs, entity, &throttle);
    }
}

fn press(input: On<InputEvent>, mut karts: Query<&mut Throttle>) {
    if let Ok(mut throttle) = karts.get_mut(input.entity) {
        throttle.0 = if matches!(input.phase, Phase::Started | Phase::Triggered) { 0.03 } else { 0.0 };
    }
}

#[test]
fn a_vehicle_is_predicted_by_its_driver_corrected_and_blended_for_the_others() {
    let mut games = [(); 3].map(|()| {
        Game::online(|app| {
            app.add_motion::<Kart>().init_resource::<Corrections>().add_observer(press);
            app.add_systems(FixedUpdate, drive.after(PlaysetSystems::Tick));
            app.add_observer(|_: On<Corrected<Kart>>, mut corrections: ResMut<Corrections>| {
                corrections.0 += 1
            });
        })
    });
    let kart = || (Actor::new("Pawn.Kart"), LevelKey::new("kart"), Kart::default());
    let karts = games.each_mut().map(|game| game.ecs().spawn(kart()).id());
    start(&mut games);
    let (ann, on_foot) = (games[0].player_named("ann"), games[1].pawn());
    games[0].playset().possess(ann, Some(karts[0]));
    run(&mut games, 30);
    let roles = [on_foot, karts[1]].map(|entity| *games[1].get::<NetRole>(entity));
    assert_eq!(roles, [NetRole::Simulated, NetRole::Predicted]);

    let states = |games: &[Game; 3]| [0, 1, 2].map(|at| *games[at].get::<Kart>(karts[at]));
    games[1].key(KeyCode::KeyF, true);
    run(&mut games, 1);
    assert_eq!(states(&games).map(|kart| kart.speed > 0.0), [false, true, false]);
    run(&mut games, 30);
    for _ in 0..10 {
        let before = states(&games)[2].angle;
        run(&mut games, 1);
        let [actual, predicted, shown] = states(&games).map(|kart| kart.angle);
        assert!(before < shown && shown < actual && actual < predicted);
    }
    assert_eq!(games[1].ecs().resource::<Corrections>().0, 0);

    // It hits something that only the server knows of.
    games[0].ecs().get_mut::<Kart>(karts[0]).unwrap().speed = 0.0;
    run(&mut games, 30);
    games[1].key(KeyCode::KeyF, false);
    run(&mut games, 120);
    assert_eq!(games[1].ecs().resource::<Corrections>().0, 1);
    assert_eq!(states(&games), [states(&games)[0]; 3]);
}
