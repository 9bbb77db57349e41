//! A game with physics of its own: a motion state in place of position and aim, and a level with keys.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use playset::input::TriggerState;
use playset::sdk::Result;
use playset::services::{Hit, Ray, Scene, vector};
use playset::{Actor, Change, Context, Entities, Host, Key, Role, Vec3, World};
use playset_net::{Client, MAX_MOTION_STATE, Motion, Server, ServerConfig, SimulatedLink, Status};
use serde::{Deserialize, Serialize};

use super::rig::{Machine, bad, slow};
use crate::packs::game::sample_game;

const MODE: &str = r#"
    pawn = "Pawn.Hero"
    features = ["movement"]
    input_actions.Jump = {}
    input_contexts.legs.mappings = [{ action = "Jump", key = "Space" }]
    actions = [{ type = "add_input_config", target = "Pawn", context = "legs" }]
"#;

static HOST: LazyLock<Host> = LazyLock::new(|| {
    let builder = sample_game().service::<dyn Scene, _>(YardScene).experience("hop", MODE);
    builder.mirror(Yard::add, |yard: &mut Yard, entity| _ = yard.bodies.remove(&entity)).build().unwrap()
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Hopper {
    position: Vec3,
    velocity: Vec3,
    is_airborne: bool,
}

#[derive(Clone, Copy, Default)]
struct Wish {
    walk: Vec3,
    jumps: bool,
}

#[derive(Default)]
struct Body {
    state: Hopper,
    wish: Wish,
    /// Without it, only the position travels.
    hops: bool,
}

#[derive(Default)]
struct Yard {
    bodies: BTreeMap<u32, Body>,
    made: u32,
    corrections: u32,
}

impl Hopper {
    fn fall(&mut self, jumps: bool) {
        if jumps && !self.is_airborne {
            (self.velocity[2], self.is_airborne) = (5.0, true);
        }
        if self.is_airborne {
            self.position = vector::add(self.position, vector::scale(self.velocity, 1.0 / 60.0));
            self.velocity[2] -= 10.0 / 60.0;
        }
        if self.position[2] < 0.0 {
            (self.position[2], self.velocity, self.is_airborne) = (0.0, [0.0; 3], false);
        }
    }
}

impl Yard {
    fn add(&mut self, class: &str) -> u32 {
        self.made += 1;
        self.bodies.insert(self.made, Body { hops: class.starts_with("Pawn"), ..Body::default() });
        self.made
    }

    /// The physics step, for the pawns whose input this machine has.
    fn step(&mut self, world: &World) {
        for player in world.players() {
            let is_here = world.config().role != Role::Client || Some(player) == world.players().next();
            let Some(pawn) = world.pawn(player).filter(|_| is_here) else { continue };
            let body = self.bodies.get_mut(&world.entity(pawn).unwrap()).unwrap();
            let mut actions = world.input(player).unwrap().actions();
            body.wish.jumps =
                actions.any(|(name, state, _)| name == "Jump" && state == TriggerState::Triggered);
            body.state.fall(body.wish.jumps);
        }
    }
}

fn with_body<T>(cx: &mut Context, actor: Actor, change: impl FnOnce(&mut Body) -> T) -> Result<T> {
    let entity = cx.entity::<u32>(actor)?;
    cx.with_game(|yard: &mut Yard| change(yard.bodies.get_mut(&entity).unwrap()))
}

#[derive(Clone)]
struct YardScene;

impl Scene for YardScene {
    fn position(&mut self, cx: &mut Context, actor: Actor) -> Result<Vec3> {
        with_body(cx, actor, |body| body.state.position)
    }

    fn set_position(&mut self, cx: &mut Context, actor: Actor, position: Vec3) -> Result<()> {
        with_body(cx, actor, |body| body.state.position = position)
    }

    fn move_by(&mut self, cx: &mut Context, actor: Actor, offset: Vec3) -> Result<Vec3> {
        with_body(cx, actor, |body| {
            body.wish.walk = vector::add(body.wish.walk, offset);
            body.state.position = vector::add(body.state.position, offset);
            body.state.position
        })
    }

    fn aim(&mut self, _: &mut Context, _: Actor) -> Result<Vec3> {
        Ok([1.0, 0.0, 0.0])
    }

    fn set_aim(&mut self, _: &mut Context, _: Actor, _: Vec3) -> Result<()> {
        Ok(())
    }

    fn raycast(&mut self, _: &mut Context, _: Ray) -> Result<Option<Hit>> {
        Ok(None)
    }

    fn within(&mut self, _: &mut Context, _: Vec3, _: f32) -> Result<Vec<Actor>> {
        Ok(Vec::new())
    }
}

impl Motion for Hopper {
    const NAME: &str = "hopper";
    type Input = Wish;

    fn read(cx: &mut Context, actor: Actor) -> Result<Option<Self>> {
        with_body(cx, actor, |body| body.hops.then_some(body.state))
    }

    fn write(self, cx: &mut Context, actor: Actor) -> Result<()> {
        with_body(cx, actor, |body| body.state = self)
    }

    fn input(cx: &mut Context, actor: Actor) -> Result<Wish> {
        with_body(cx, actor, |body| std::mem::take(&mut body.wish))
    }

    fn replay(cx: &mut Context, actor: Actor, wish: &Wish) -> Result<()> {
        with_body(cx, actor, |body| {
            body.state.position = vector::add(body.state.position, wish.walk);
            body.state.fall(wish.jumps);
        })
    }

    fn blend(&self, next: &Self, part: f32) -> Self {
        let step = vector::scale(vector::sub(next.position, self.position), part);
        Self { position: vector::add(self.position, step), ..*self }
    }

    fn agrees(&self, actual: &Self) -> bool {
        vector::distance(self.position, actual.position) + vector::distance(self.velocity, actual.velocity)
            < 1e-3
    }

    fn corrected(self, cx: &mut Context, _: Actor) -> Result<()> {
        cx.with_game(|yard: &mut Yard| yard.corrections += 1)
    }
}

struct Side {
    machine: Machine,
    yard: Yard,
}

impl Side {
    fn new(role: Role) -> Self {
        Self { machine: Machine::new(&HOST, role), yard: Yard::default() }
    }

    fn body(&mut self, name: &str) -> &mut Body {
        let entity = self.machine.world.entity(self.machine.actor(name)).unwrap();
        self.yard.bodies.get_mut(&entity).unwrap()
    }

    fn state(&mut self, name: &str) -> Hopper {
        self.body(name).state
    }

    /// Loads a door of the level.
    fn load_door(&mut self, key: &str) -> (u32, Option<Actor>) {
        let entity = self.yard.add("Prop.Door");
        let actor =
            self.machine.world.with(&mut self.yard).edit(|cx| cx.spawn_keyed("Prop.Door", key, entity));
        (entity, actor.unwrap())
    }
}

struct Match {
    host: Side,
    server: Server,
    guests: Vec<(Side, Client, SimulatedLink)>,
}

impl Match {
    fn new() -> Self {
        let mut host = Side::new(Role::DedicatedServer);
        host.machine.world.with(&mut host.yard).apply(Change::switch("hop")).unwrap();
        let mut server = Server::new(&mut host.machine.world, ServerConfig::default()).unwrap();
        server.add_motion::<Hopper>();
        Self { host, server, guests: Vec::new() }
    }

    fn connect(&mut self, client: Client, link: fn(SimulatedLink) -> SimulatedLink) -> &mut Self {
        let link = link(SimulatedLink::connect(&mut self.server, self.guests.len() as u64));
        self.guests.push((Side::new(Role::Client), client, link));
        self
    }

    fn join(&mut self, name: &str, link: fn(SimulatedLink) -> SimulatedLink) -> &mut Self {
        let mut client = Client::new(Some(name));
        client.add_motion::<Hopper>();
        self.connect(client, link)
    }

    fn guest(&mut self, at: usize) -> &mut Side {
        &mut self.guests[at].0
    }

    fn run(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            let Side { machine, yard } = &mut self.host;
            self.server.begin_tick(&mut machine.world, yard);
            yard.step(&machine.world);
            self.server.end_tick(&mut machine.world, yard);
            machine.collect();
            for (Side { machine, yard }, client, link) in &mut self.guests {
                client.begin_tick(&mut machine.world, yard);
                yard.step(&machine.world);
                client.end_tick(&mut machine.world, yard);
                link.carry(&mut self.server, client);
                machine.collect();
            }
        }
        self
    }

    /// Ann's heights on the server, on her own machine and on the second client, while they are above 0.
    fn arcs(&mut self, ticks: u32) -> [Vec<f32>; 3] {
        let mut arcs = [const { Vec::new() }; 3];
        for _ in 0..ticks {
            self.run(1).guest(0).machine.release(Key::Space);
            let states = [self.host.state("ann"), self.guest(0).state("player"), self.guest(1).state("ann")];
            for (arc, state) in arcs.iter_mut().zip(states) {
                arc.extend(Some(state.position[2]).filter(|&height| height > 0.0));
            }
        }
        arcs
    }

    fn assert_all_have_ann(&mut self) {
        let ann = self.host.state("ann");
        assert!(self.guest(0).state("player").agrees(&ann), "{:?}, {ann:?}", self.guest(0).state("player"));
        for at in 1..self.guests.len() {
            assert_eq!(self.guest(at).state("ann"), ann);
        }
        for side in self.guests.iter().map(|guest| &guest.0).chain([&self.host]) {
            assert_eq!(side.machine.complaints(), "");
        }
    }
}

#[test]
fn a_jump_is_predicted_exactly_and_blended_for_the_others() {
    let mut game = Match::new();
    game.join("ann", slow).join("bob", slow).run(120);
    game.guest(0).machine.press(Key::D);
    game.guest(0).machine.press(Key::Space);
    let [actual, predicted, blended] = game.arcs(100);
    assert!(actual.len() > 50 && predicted == actual, "{predicted:?}, {actual:?}");
    assert_eq!(game.guest(0).yard.corrections, 0);
    // Only every second height is sent, and the arc is never 2 mm from the line between two of them.
    let steps = |arc: &[f32]| Vec::from_iter(arc.windows(2).map(|pair| pair[1] - pair[0]));
    assert!(blended.len().abs_diff(actual.len()) <= 2, "{blended:?}");
    assert!(steps(&blended[2..50]).windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.01), "{blended:?}");

    game.guest(0).machine.release(Key::D);
    game.run(30).assert_all_have_ann();
    assert!(game.host.state("ann").position[0] > 8.0);
}

#[test]
fn a_push_on_the_server_corrects_the_velocity_once() {
    let mut game = Match::new();
    game.join("ann", slow).join("bob", slow).run(120);
    game.guest(0).machine.press(Key::W);
    let ann = &mut game.run(10).host.body("ann").state;
    (ann.velocity, ann.is_airborne) = ([3.0, 0.0, 6.0], true);
    let [actual, predicted, _] = game.arcs(100);
    // She hears of it a round trip late, and is ahead of the server again from then on.
    assert!(predicted.len() > 55 && actual.ends_with(&predicted), "{predicted:?}, {actual:?}");
    assert_eq!(game.guest(0).yard.corrections, 1);
    game.guest(0).machine.release(Key::W);
    game.run(30).assert_all_have_ann();
}

#[test]
fn all_agree_after_hopping_over_a_bad_link_and_so_does_a_late_joiner() {
    let mut game = Match::new();
    game.join("ann", bad).join("bob", bad).run(120);
    for key in [Key::W, Key::D, Key::S, Key::D] {
        game.guest(0).machine.press(key);
        game.guest(0).machine.press(Key::Space);
        assert!(!game.arcs(70)[2].is_empty());
        game.guest(0).machine.release(key);
    }
    game.run(60).join("cid", bad).run(120).assert_all_have_ann();
}

#[test]
fn an_actor_can_gain_and_lose_its_motion_state() {
    let mut game = Match::new();
    game.host.load_door("gate");
    game.join("ann", bad).run(120);
    let swung = Hopper { position: [1.0, 2.0, 0.0], velocity: [0.5; 3], is_airborne: true };
    *game.host.body("level:gate") = Body { state: swung, hops: true, ..Body::default() };
    assert_eq!(game.run(60).guest(0).state("level:gate"), swung);

    // Beyond what millimetres in 32 bits can say.
    let far = [4_000_000.0, 0.0, 0.0];
    *game.host.body("level:gate") =
        Body { state: Hopper { position: far, ..Hopper::default() }, ..Body::default() };
    assert_eq!(game.run(60).guest(0).state("level:gate"), Hopper { position: far, ..swung });
}

#[test]
fn more_states_than_fit_one_packet_all_arrive() {
    let mut game = Match::new();
    let doors = Vec::from_iter((0..200).map(|number| game.host.load_door(&number.to_string()).0));
    game.join("ann", slow).run(120);
    for _ in 0..30 {
        for (door, hops) in doors.iter().zip([true, false].into_iter().cycle()) {
            let body = game.host.yard.bodies.get_mut(door).unwrap();
            (body.hops, body.state.position[0]) = (hops, body.state.position[0] + 0.1);
        }
        game.run(1);
    }
    assert!((0..200).all(|number| game.guest(0).state(&format!("level:{number}")).position[0] > 1.5));
}

/// Another game's idea of a state with the same name.
#[derive(Serialize, Deserialize)]
struct Bulky(Vec<u8>);

impl Motion for Bulky {
    const NAME: &str = "hopper";
    type Input = ();

    fn read(_: &mut Context, _: Actor) -> Result<Option<Self>> {
        Ok(Some(Self(vec![0; MAX_MOTION_STATE])))
    }

    fn write(self, _: &mut Context, _: Actor) -> Result<()> {
        Ok(())
    }

    fn input(_: &mut Context, _: Actor) -> Result<()> {
        Ok(())
    }

    fn replay(_: &mut Context, _: Actor, (): &()) -> Result<()> {
        Ok(())
    }

    fn blend(&self, _: &Self, _: f32) -> Self {
        Self(self.0.clone())
    }

    fn agrees(&self, _: &Self) -> bool {
        true
    }
}

#[test]
fn a_client_without_the_servers_motion_state_is_told_so() {
    let mut other = Client::new(None);
    other.add_motion::<Bulky>();
    let mut game = Match::new();
    game.connect(Client::new(None), slow).connect(other, slow).run(120);
    let reasons =
        ["the motion state `hopper`, and this client lacks it", "`hopper` differs from the server's"];
    for ((_, client, _), reason) in game.guests.iter().zip(reasons) {
        assert!(
            matches!(client.status(), Status::Ended(why) if why.to_string().contains(reason)),
            "{client:?}"
        );
    }
}

#[test]
fn a_state_that_is_too_large_is_reported_once_and_the_match_goes_on() {
    let mut game = Match::new();
    game.server.add_motion::<Bulky>();
    game.host.load_door("gate");
    game.host.body("level:gate").state.position = [3.0, 0.0, 0.0];
    let complaints = game.join("ann", slow).run(120).host.machine.complaints();
    assert_eq!(
        complaints.matches("the motion state `hopper` failed: it has 258 bytes").count(),
        1,
        "{complaints}"
    );
    assert_eq!(game.guest(0).state("level:gate").position, [3.0, 0.0, 0.0]);
}

#[test]
fn a_levels_entity_is_the_only_one_of_its_actor_whichever_comes_first() {
    let mut game = Match::new();
    for key in ["early", "late", "unloaded"] {
        game.host.load_door(key);
        game.host.body(&format!("level:{key}")).state.position = [3.0, 0.0, 0.0];
    }
    let guest = game.join("ann", bad).guest(0);
    let [early, absent, unloaded] = ["early", "absent", "unloaded"].map(|key| guest.load_door(key));
    assert_eq!([early.1, absent.1], [None; 2]);
    assert_eq!(guest.machine.world.edit(|cx| cx.forget_key::<u32>("unloaded")), Some(unloaded.0));
    guest.yard.bodies.remove(&unloaded.0);

    let late = game.run(120).guest(0).load_door("late");
    game.guests[0].1.place_again(late.1.unwrap());
    let guest = game.run(1).guest(0);
    for (name, entity) in [("level:early", early.0), ("level:late", late.0)] {
        assert_eq!(guest.machine.world.entity(guest.machine.actor(name)), Some(entity));
        assert_eq!(guest.state(name).position, [3.0, 0.0, 0.0]);
    }
    // The pawn and its controller, the server's three doors, and the one that waits.
    assert_eq!(guest.yard.bodies.len(), 6);

    let door = game.host.machine.actor("level:early");
    game.host.machine.world.with(&mut game.host.yard).edit(|cx| cx.despawn(door)).unwrap();
    assert!(!game.run(60).guest(0).yard.bodies.contains_key(&early.0));
}
