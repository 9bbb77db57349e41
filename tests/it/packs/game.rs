//! Plays the repository's own game folder.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::sync::LazyLock;

use playset::{
    Actor, Change, DeviceEvent, Diagnostics, Host, HostBuilder, Key, Loading, Player, PlayerKind, Value,
    World, WorldConfig,
};
use playset_sdk::Service;
use playset_services::{Content, Hud, Scene};

use super::yard::{Keeper, Yard};

pub const SCENE: Service<dyn Scene> = Service::new();

/// The packs are dependencies of this package, so cargo has put their libraries beside this test.
pub fn sample_game() -> HostBuilder {
    Host::builder().root(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).compiler(|packs, _| {
        let test = std::env::current_exe().unwrap();
        Ok(packs
            .iter()
            .map(|pack| test.with_file_name(format!("{DLL_PREFIX}{}{DLL_SUFFIX}", pack.name)))
            .collect())
    })
}

pub fn yard_without_hud() -> HostBuilder {
    sample_game().state(Yard::default).service::<dyn Scene, _>(Keeper)
}

pub static YARD: LazyLock<Host> =
    LazyLock::new(|| yard_without_hud().service::<dyn Hud, _>(Keeper).build().unwrap());

/// A world with one local player. Any error or warning in it fails the test.
pub struct Game {
    pub world: World,
    pub player: Player,
    pub events: Vec<Value>,
    folder: tempfile::TempDir,
}

impl Game {
    pub fn on(host: &Host, config: WorldConfig) -> Self {
        let mut world = host.world(config.loading(Loading::Blocking));
        let player = world.add_player(PlayerKind::Local);
        Self { world, player, events: Vec::new(), folder: tempfile::tempdir().unwrap() }
    }

    /// An empty yard, with no mode yet.
    pub fn empty() -> Self {
        Self::on(&YARD, WorldConfig::default())
    }

    /// An empty yard, in a mode with this text and a pawn.
    pub fn new(mode: &str) -> Self {
        let mut game = Self::empty();
        game.load(mode);
        game
    }

    pub fn try_load(&mut self, mode: &str) -> Result<(), Diagnostics> {
        let path = self.folder.path().join("mode.toml");
        std::fs::write(&path, format!("pawn = 'Pawn.Hero'\n{mode}")).unwrap();
        self.world.apply(Change::switch(path.to_str().unwrap()))
    }

    pub fn load(&mut self, mode: &str) -> &mut Self {
        self.try_load(mode).unwrap_or_else(|faults| panic!("{faults}"));
        self.collect()
    }

    pub fn apply(&mut self, change: Change) -> &mut Self {
        self.world.apply(change).unwrap_or_else(|faults| panic!("{faults}"));
        self.collect()
    }

    /// Reloads a feature as if it had been built anew.
    pub fn rebuild(&mut self, feature: &str) -> &mut Self {
        let prepared = self.world.prepare(Change::reload(feature)).as_new_builds().run();
        prepared.and_then(|prepared| self.world.commit(prepared)).unwrap_or_else(|faults| panic!("{faults}"));
        self.collect()
    }

    fn collect(&mut self) -> &mut Self {
        for event in self.world.drain_json() {
            assert!(event["event"] != "error" && event["event"] != "warning", "{}", event["message"]);
            self.events.push(event);
        }
        self
    }

    pub fn tick(&mut self, ticks: u32) -> &mut Self {
        (0..ticks).for_each(|_| self.world.tick());
        self.collect()
    }

    pub fn feed(&mut self, event: DeviceEvent) -> &mut Self {
        self.world.feed(self.player, [event]);
        self
    }

    pub fn press(&mut self, key: Key) -> &mut Self {
        self.feed(DeviceEvent::Press(key))
    }

    pub fn release(&mut self, key: Key) -> &mut Self {
        self.feed(DeviceEvent::Release(key))
    }

    /// One tick down and one tick up.
    pub fn tap(&mut self, key: Key) -> &mut Self {
        self.press(key).tick(1).release(key).tick(1)
    }

    pub fn actor(&self, name: &str) -> Actor {
        self.world.find_actor(name).unwrap_or_else(|| panic!("there is no actor `{name}`"))
    }

    pub fn spawn(&mut self, name: &str, class: &str, at: [f32; 2]) -> &mut Self {
        self.world.edit(|cx| cx.spawn_named(class, name)).unwrap();
        self.place(name, at)
    }

    /// Adds a player who does nothing.
    pub fn join(&mut self, name: &str, at: [f32; 2]) -> &mut Self {
        self.world.add_named_player(name, PlayerKind::Remote).unwrap();
        self.world.edit(|_| ());
        self.place(name, at)
    }

    pub fn place(&mut self, name: &str, [x, y]: [f32; 2]) -> &mut Self {
        let actor = self.actor(name);
        self.world.edit(|cx| SCENE.set_position(cx, actor, [x, y, 0.0])).unwrap();
        self.collect()
    }

    pub fn aim(&mut self, [x, y]: [f32; 2]) -> &mut Self {
        let pawn = self.actor("player");
        self.world.edit(|cx| SCENE.set_aim(cx, pawn, [x, y, 0.0])).unwrap();
        self
    }

    pub fn kill(&mut self, victim: &str, killer: &str) -> &mut Self {
        let (victim, killer) = (self.actor(victim), self.actor(killer));
        self.world.edit(|cx| cx.add_to_attribute(victim, "Health", -1e6, Some(killer))).unwrap();
        self.collect()
    }

    /// To the nearest centimetre.
    pub fn position(&mut self, name: &str) -> [f32; 2] {
        let actor = self.actor(name);
        let [x, y, _] = self.world.edit(|cx| SCENE.position(cx, actor)).unwrap();
        [x, y].map(|axis| (axis * 100.0).round() / 100.0)
    }

    pub fn attribute(&mut self, name: &str, attribute: &str) -> f64 {
        self.world.snapshot().actors[name].attributes[&attribute.into()]
    }

    pub fn health(&mut self, name: &str) -> f64 {
        self.attribute(name, "Health")
    }

    pub fn has_tag(&mut self, name: &str, tag: &str) -> bool {
        let actor = self.actor(name);
        self.world.edit(|cx| cx.has_tag(actor, tag))
    }

    pub fn count(&self, class: &str) -> usize {
        self.world.actors().filter(|&actor| self.world.class(actor).unwrap().is_a(class.into())).count()
    }

    pub fn yard(&mut self) -> &mut Yard {
        self.world.state_mut().unwrap()
    }

    /// What a slot of the HUD shows.
    pub fn slot(&mut self, slot: &str) -> Vec<Content> {
        let widgets = self.yard().widgets.values().filter(|widget| widget.slot == slot);
        widgets.map(|widget| widget.content.clone()).filter(|content| *content != Content::Hidden).collect()
    }

    /// The events of a kind that have this `what` or `name`; with `""`, all of them.
    pub fn all(&self, kind: &str, which: &str) -> Vec<&Value> {
        let fits = |event: &Value| which.is_empty() || event["what"] == which || event["name"] == which;
        self.events.iter().filter(|event| event["event"] == kind && fits(event)).collect()
    }

    /// One field of each such event.
    pub fn column(&self, kind: &str, which: &str, field: &str) -> Vec<Value> {
        self.all(kind, which).into_iter().map(|event| event[field].clone()).collect()
    }
}
