use playset::sdk::ErrorKind;
use playset::sdk::prelude::*;
use playset::{Change, DeviceEvent, Entities, Event, HostBuilder, Key, PlayerKind, World, WorldConfig};
use ropeworks::engine::{Engine, Entity};

use crate::GAME;

struct Yard {
    world: World,
    engine: Engine,
    player: Player,
}

impl Yard {
    fn new() -> Self {
        Self::with(ropeworks::builder())
    }

    fn with(builder: HostBuilder) -> Self {
        let host = builder.root(GAME).compiler(playset_dev::Cargo::new().compiler()).experience("empty", "");
        let mut world = host.build().unwrap().world(WorldConfig::default());
        let player = world.add_player(PlayerKind::Local);
        let mut yard = Self { world, engine: Engine::default(), player };
        yard.apply(Change::switch("yard"));
        yard
    }

    fn tied() -> Self {
        let mut yard = Self::new();
        yard.tap();
        assert_eq!(yard.engine.ropes(), 1);
        yard
    }

    fn apply(&mut self, change: Change) {
        self.world.with(&mut self.engine).apply(change).unwrap();
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.world.with(&mut self.engine).tick();
            self.engine.step();
        }
    }

    fn tap(&mut self) {
        self.world.feed(self.player, [DeviceEvent::Press(Key::T), DeviceEvent::Release(Key::T)]);
        self.run(2);
    }

    fn kinds(&self) -> Vec<&str> {
        self.engine.bodies().map(|body| body.kind.as_str()).collect()
    }

    /// How far the kite is from the first post after ten more seconds of wind.
    fn drift(&mut self) -> f32 {
        self.run(600);
        let [x, y] = self.engine.bodies().find(|body| body.kind == "Pawn.Kite").unwrap().position;
        x.hypot(y - 2.0)
    }

    fn faults(&mut self) -> Vec<String> {
        self.world.drain_events().filter_map(Event::into_diagnostic).map(|fault| fault.to_string()).collect()
    }
}

#[test]
fn a_dylib_pack_ties_and_cuts_a_rope_in_the_engines_physics() {
    let mut yard = Yard::tied();
    assert!((yard.drift() - 3.0).abs() < 1e-3);
    yard.tap();
    assert!(yard.drift() > 20.0);
    assert_eq!(yard.faults(), [""; 0]);
}

#[test]
fn the_rope_goes_when_its_pack_is_disabled() {
    let mut yard = Yard::tied();
    yard.apply(Change::disable("tether"));
    assert_eq!(yard.engine.ropes(), 0);
    assert!(yard.drift() > 10.0);
    assert_eq!(yard.faults(), [""; 0]);
}

#[test]
fn the_rope_goes_when_its_pack_panics() {
    let mut yard = Yard::tied();
    let error = yard.world.with(&mut yard.engine).run_command("fumble", &[]).unwrap_err();
    assert!(error.to_string().contains("butterfingers"), "{error}");
    assert_eq!((yard.engine.ropes(), yard.world.is_active("tether")), (0, false));
    assert_eq!(yard.kinds(), ["Post", "Post", "Pawn.Kite"]);
}

#[test]
fn the_entities_of_a_spawn_table_and_the_pawn_go_with_their_mode() {
    let mut yard = Yard::tied();
    let posts: Vec<_> = yard.engine.bodies().take(2).map(|body| body.position).collect();
    assert_eq!(posts, [[0.0, 2.0], [6.0, 2.0]]);
    yard.apply(Change::switch("empty"));
    assert_eq!(yard.engine.to_string(), "ropes: 0");
    assert_eq!(yard.faults(), [""; 0]);
}

#[test]
fn an_actor_has_its_entity_from_the_callback_that_spawns_it_until_it_is_gone() {
    let Yard { mut world, mut engine, .. } = Yard::new();
    let spawn = |cx: &mut Context| cx.spawn("Leaf").and_then(|leaf| Ok((leaf, cx.entity::<Entity>(leaf)?)));
    let (leaf, entity) = world.with(&mut engine).edit(spawn).unwrap();
    assert_eq!((world.entity(leaf), engine.bodies().count()), (Some(entity), 4));

    world.with(&mut engine).edit(|cx| cx.despawn(leaf)).unwrap();
    let error = world.with(&mut engine).edit(|cx| cx.entity::<Entity>(leaf)).unwrap_err();
    assert_eq!((error.kind(), engine.bodies().count()), (ErrorKind::NoSuchActor, 3));
}

#[test]
fn a_handler_that_hears_of_a_despawn_still_finds_the_entity() {
    #[derive(serde::Deserialize)]
    struct LastWords {}
    impl GameFeatureAction for LastWords {
        fn activating(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
            registrar.on_extension("Leaf", |_, cx, leaf, _| cx.entity::<Entity>(leaf).map(drop))
        }
    }
    let pack = "name = 'mourner'\nversion = '1.0.0'\nactions = [{ type = 'last_words' }]";
    let mut yard = Yard::with(ropeworks::builder().action::<LastWords>("last_words").manifest(pack));
    yard.apply(Change::enable("mourner"));
    let leaf = yard.world.with(&mut yard.engine).edit(|cx| cx.spawn("Leaf")).unwrap();
    yard.run(1);
    yard.world.with(&mut yard.engine).edit(|cx| cx.despawn(leaf)).unwrap();
    assert_eq!(yard.kinds(), ["Post", "Post", "Pawn.Kite"]);
    assert_eq!(yard.faults(), [""; 0]);
}

#[test]
fn an_entity_goes_when_what_spawned_it_fails_in_the_same_callback() {
    #[derive(serde::Deserialize)]
    struct Clumsy {}
    impl GameFeatureAction for Clumsy {
        fn start(&mut self, cx: &mut Context) -> Result<()> {
            let entity = cx.with_game(|engine: &mut Engine| engine.spawn("Leaf"))?;
            cx.spawn_for("Leaf", entity).and(Err(Error::new("it tripped")))
        }
    }
    let pack = "name = 'clumsy'\nversion = '1.0.0'\nactions = [{ type = 'trip' }]";
    let mut yard = Yard::with(ropeworks::builder().action::<Clumsy>("trip").manifest(pack));
    yard.apply(Change::enable("clumsy"));
    yard.run(1);
    assert!(yard.faults().concat().contains("it tripped"));
    assert_eq!(yard.kinds(), ["Post", "Post", "Pawn.Kite"]);
}

#[test]
fn a_tick_without_the_engine_says_how_to_lend_it() {
    let mut yard = Yard::new();
    yard.world.feed(yard.player, [DeviceEvent::Press(Key::T)]);
    yard.world.tick();
    assert!(yard.faults().concat().contains("lend it with `world.with(&mut game)`"));
}
