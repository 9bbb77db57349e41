//! A server and its clients, ticked in step.

use std::sync::LazyLock;
use std::time::Duration;

use playset::services::{Content, Scene};
use playset::{
    Actor, Change, DeviceEvent, Host, Key, Loading, Role, Service, Snapshot, Value, World, WorldConfig,
};
use playset_arena::Arena;
use playset_net::{Client, Server, ServerConfig, SimulatedLink, Status};

use crate::packs::game::sample_game;

const SCENE: Service<dyn Scene> = Service::new();

/// The sample game in the arena, with one more mode that has weapons, and neither teams nor bots.
pub static ARENA: LazyLock<Host> = LazyLock::new(|| {
    let duel = "pawn = 'Pawn.Hero'\nfeatures = ['dash', 'meteor', 'small_arms', 'rocket_launcher']";
    playset_arena::install(sample_game()).experience("duel", duel).build().unwrap()
});

pub const KIT: &str = r#"
    name = "kit"
    version = "1.0.0"
    input_actions.Cast = {}
    input_contexts.keys.mappings = [{ action = "Cast", key = "Q" }]
    effects.haste = { duration = 5.0, grants_tags = ["State.Hasted"] }
    abilities.secret = { effects = ["haste"] }
    [abilities.bolt]
    cost = { Mana = 30 }
    cooldown = 2.0
    duration = 1.0
    grants_tags = ["State.Casting"]
    blocked_by = ["State.Stunned"]
    effects = ["haste"]
    [[actions]]
    type = "add_input_config"
    target = "Pawn"
    context = "keys"
    [[actions]]
    type = "add_abilities"
    target = "Pawn"
    attributes = { Mana = 100 }
    abilities = [{ ability = "bolt", input = "Cast" }]
"#;
pub const EXTRA: &str = "name = 'extra'\nversion = '1.0.0'";

/// A game of data packs, whose mode `main` has `kit`.
pub fn data_game(manifests: &[&str]) -> Host {
    let builder = Host::builder().experience("main", "pawn = 'Pawn.Hero'\nfeatures = ['kit']");
    manifests.iter().fold(builder, |builder, &manifest| builder.manifest(manifest)).build().unwrap()
}

/// A world, with all its events so far.
pub struct Machine {
    pub world: World,
    pub events: Vec<Value>,
}

pub struct Guest {
    pub machine: Machine,
    pub client: Client,
    pub link: SimulatedLink,
    /// How often it ticks for each tick of the server.
    pub pace: u32,
}

pub struct Match {
    pub machine: Machine,
    pub server: Server,
    pub guests: Vec<Guest>,
}

impl Machine {
    pub fn new(host: &Host, role: Role) -> Self {
        Self {
            world: host.world(WorldConfig::default().role(role).loading(Loading::Blocking)),
            events: Vec::new(),
        }
    }

    pub fn collect(&mut self) {
        self.events.extend(self.world.drain_json());
    }

    pub fn actor(&self, name: &str) -> Actor {
        self.world.find_actor(name).unwrap_or_else(|| panic!("there is no actor `{name}`"))
    }

    pub fn feed(&mut self, event: DeviceEvent) {
        let player = self.world.players().next().unwrap();
        self.world.feed(player, [event]);
    }

    pub fn press(&mut self, key: Key) {
        self.feed(DeviceEvent::Press(key));
    }

    pub fn release(&mut self, key: Key) {
        self.feed(DeviceEvent::Release(key));
    }

    pub fn place(&mut self, name: &str, [x, y]: [f32; 2]) {
        let actor = self.actor(name);
        self.world.edit(|cx| SCENE.set_position(cx, actor, [x, y, 0.0])).unwrap();
    }

    pub fn position(&self, name: &str) -> [f32; 2] {
        let [x, y, _] = self.world.state::<Arena>().unwrap().position(self.actor(name));
        [x, y]
    }

    pub fn attribute(&self, name: &str, attribute: &str) -> f64 {
        self.world.abilities().attribute(self.actor(name), attribute.into()).unwrap().current
    }

    pub fn features(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.world.features().map(|feature| feature.pack.name.to_string()));
        names.sort();
        names
    }

    pub fn slot(&self, slot: &str) -> Vec<Content> {
        let widgets = self.world.state::<Arena>().unwrap().widgets(self.world.players().next().unwrap());
        widgets.filter(|widget| widget.slot == slot).map(|widget| widget.content.clone()).collect()
    }

    /// The events of a kind that have this `what` or `name`.
    pub fn count(&self, kind: &str, which: &str) -> usize {
        let fits =
            |event: &&Value| event["event"] == kind && (event["what"] == which || event["name"] == which);
        self.events.iter().filter(fits).count()
    }

    /// Its errors and warnings.
    pub fn complaints(&self) -> String {
        let faults =
            self.events.iter().filter(|event| event["event"] == "error" || event["event"] == "warning");
        Vec::from_iter(faults.filter_map(|event| event["message"].as_str())).join("\n")
    }
}

impl std::ops::Deref for Guest {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.machine
    }
}

impl std::ops::DerefMut for Guest {
    fn deref_mut(&mut self) -> &mut Machine {
        &mut self.machine
    }
}

impl Guest {
    /// Why it ended.
    pub fn end(&self) -> String {
        let Status::Ended(reasons) = self.client.status() else { panic!("it is {:?}", self.client.status()) };
        reasons.to_string()
    }
}

/// A round trip of 100 ms.
pub fn slow(link: SimulatedLink) -> SimulatedLink {
    link.latency(Duration::from_millis(50), Duration::ZERO)
}

/// The same, with 5% loss and enough jitter to reorder.
pub fn bad(link: SimulatedLink) -> SimulatedLink {
    link.latency(Duration::from_millis(50), Duration::from_millis(25)).loss(0.05)
}

impl Match {
    pub fn new(host: &Host, experience: &str) -> Self {
        Self::with(host, experience, ServerConfig::default())
    }

    pub fn with(host: &Host, experience: &str, config: ServerConfig) -> Self {
        let mut machine = Machine::new(host, Role::DedicatedServer);
        machine.world.apply(Change::switch(experience)).unwrap();
        let server = Server::new(&mut machine.world, config).unwrap();
        Self { machine, server, guests: Vec::new() }
    }

    /// Lets a client try to join, and gives it two seconds.
    pub fn knock(&mut self, host: &Host, name: &str, link: fn(SimulatedLink) -> SimulatedLink) -> &mut Guest {
        let link = link(SimulatedLink::connect(&mut self.server, self.guests.len() as u64 + 7));
        let (machine, client) = (Machine::new(host, Role::Client), Client::new(Some(name)));
        self.guests.push(Guest { machine, client, link, pace: 1 });
        self.run(120).guests.last_mut().unwrap()
    }

    pub fn join(&mut self, name: &str, link: fn(SimulatedLink) -> SimulatedLink) -> &mut Self {
        let host = self.machine.world.host().clone();
        assert_eq!(*self.knock(&host, name, link).client.status(), Status::Playing);
        self
    }

    pub fn run(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.server.tick(&mut self.machine.world);
            self.machine.collect();
            for Guest { machine, client, link, pace } in &mut self.guests {
                (0..*pace).for_each(|_| client.tick(&mut machine.world));
                link.carry(&mut self.server, client);
                machine.collect();
            }
        }
        self
    }

    pub fn change(&mut self, change: Change) -> &mut Self {
        self.machine.world.request(change);
        self.run(90)
    }

    /// Every client plays, has complained of nothing, and has the server's state.
    pub fn assert_converged(&mut self) {
        let Snapshot { experience, actors, .. } = self.machine.world.snapshot();
        assert_eq!(self.machine.complaints(), "");
        for guest in &mut self.guests {
            assert_eq!((guest.client.status(), &*guest.complaints()), (&Status::Playing, ""));
            let own = self.machine.world.player_name(self.server.player(guest.link.peer()).unwrap()).unwrap();
            let mut seen = guest.world.snapshot();
            assert_eq!((seen.experience, seen.actors.len()), (experience, actors.len()));
            for (name, actor) in &actors {
                let local = match name.strip_prefix(own) {
                    Some("") => "player",
                    Some(".controller") => "controller",
                    _ => name,
                };
                let copy = seen.actors.get_mut(local).unwrap_or_else(|| panic!("{own} lacks `{name}`"));
                let (here, there) = (copy.position.unwrap_or_default(), actor.position.unwrap_or_default());
                assert!(
                    (0..3).all(|axis| (here[axis] - there[axis]).abs() < 0.002),
                    "{name}: {here:?}, {there:?}"
                );
                copy.position = actor.position;
                assert_eq!(copy, actor, "`{name}` as {own} has it");
            }
        }
    }
}
