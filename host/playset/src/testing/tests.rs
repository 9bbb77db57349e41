use playset_sdk::prelude::*;
use playset_services::Ray;

use super::*;

fn with_empty_pack() -> HostBuilder {
    Host::builder().manifest("name = 'empty'\nversion = '1.0.0'")
}

#[test]
#[should_panic = "new: tag `State.Cursed` on `player`"]
fn what_outlasts_a_feature_is_a_trace() {
    TestWorld::new(with_empty_pack()).assert_leaves_no_trace("empty", |game| {
        let player = game.actor("player");
        game.world().edit(|cx| cx.add_tag(player, "State.Cursed")).unwrap();
    });
}

#[test]
#[should_panic = "did you mean `empty`?"]
fn a_refused_change_fails_the_test_with_its_message() {
    TestWorld::new(with_empty_pack()).enable("emty");
}

#[test]
#[should_panic = "out of luck"]
fn an_error_in_a_callback_fails_the_test() {
    struct Unlucky;
    impl Feature for Unlucky {
        type Settings = ();
        fn stage(_: (), registrar: &mut Registrar<Self>) -> Result<Self> {
            registrar.on_tick(|_, _| panic!("out of luck")).map(|()| Self)
        }
    }
    TestWorld::new(Host::builder().feature::<Unlucky>("unlucky")).tick(1);
}

#[test]
fn the_scene_finds_the_nearest_pawn_on_a_ray_and_all_bodies_in_a_radius() {
    let mut game = TestWorld::new(Host::builder());
    let places = [
        ("far", [9.0, 0.0, 0.0]),
        ("near", [4.0, 0.0, 0.0]),
        ("aside", [2.0, 1.0, 0.0]),
        ("behind", [-3.0, 0.0, 0.0]),
    ];
    let [_, near, aside, _] = places.map(|(name, position)| game.spawn(name, "Pawn", position));
    let (player, scene) = (game.actor("player"), Service::<dyn Scene>::new());
    let ray = Ray {
        origin: [0.0; 3],
        direction: [1.0, 0.0, 0.0],
        range: 20.0,
        ignore: Some(player),
        hits_actors: true,
    };
    game.world().edit(|cx| {
        let hit = scene.raycast(cx, ray).unwrap().unwrap();
        assert_eq!((hit.actor, hit.distance), (Some(near), 3.5));
        assert_eq!(scene.raycast(cx, Ray { range: 3.0, ..ray }).unwrap(), None);
        assert_eq!(scene.within(cx, [0.0; 3], 2.5).unwrap(), [player, aside]);
    });
}
