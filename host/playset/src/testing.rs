//! A world for a pack's own tests: no files, no libraries, no window.
//!
//! Link the pack, play it with a [`TestWorld`], and look at what happened.

mod saving;
mod scene;
mod trace;

use playset_core::{Actor, Player, Value, Vec3};
use playset_sdk::{PlayerKind, Service};
use playset_services::{Content, Scene, Widget};

use self::scene::OpenScene;
use crate::{Change, DeviceEvent, Host, HostBuilder, Key, Loading, Widgets, World, WorldConfig};

const EXPERIENCE: &str = "test_world";

/// A world with one local player, whose pawn is the actor `player`.
///
/// Each change has happened when its method returns. Whatever goes wrong panics with Playset's own message:
/// a refused change, an unknown actor, and any error that a pack reports while it plays.
///
/// ```
/// use playset::testing::TestWorld;
/// use playset::{Host, Key};
///
/// // A pack with code is added with `.link(&my_pack::PACK)`.
/// let mut game = TestWorld::new(Host::builder().manifest(r#"
///     name = "hop"
///     version = "1.0.0"
///     input_actions.Hop = {}
///     input_contexts.hop.mappings = [{ action = "Hop", key = "Space" }]
///     abilities.hop.cost = { Stamina = 30 }
///     actions = [
///         { type = "add_input_config", target = "Pawn", context = "hop" },
///         { type = "add_abilities", target = "Pawn", attributes.Stamina = 100, abilities = [{ ability = "hop", input = "Hop" }] },
///     ]
/// "#));
/// game.assert_leaves_no_trace("hop", |game| {
///     game.tap(Key::Space);
///     assert_eq!(game.attribute("player", "Stamina"), Some(70.0));
///     assert_eq!(game.events("ability").with("what", "committed").len(), 1);
/// });
/// ```
#[derive(Debug)]
pub struct TestWorld {
    world: World,
    player: Player,
    events: Vec<Value>,
}

impl TestWorld {
    /// Adds a scene and a HUD to this host, and starts a mode with no features and a `Pawn.Hero`.
    ///
    /// The scene is open space with no walls. A ray hits pawns, as balls of radius 0.5.
    #[track_caller]
    pub fn new(host: HostBuilder) -> Self {
        let host = host.service::<dyn Scene, _>(OpenScene::default());
        Self::without_services(Widgets::install(host))
    }

    /// The same, for a host that brings its own services.
    #[track_caller]
    pub fn without_services(host: HostBuilder) -> Self {
        let host: Host = sure(host.experience(EXPERIENCE, "pawn = \"Pawn.Hero\"").build());
        let mut world = host.world(WorldConfig::default().loading(Loading::Blocking));
        let player = world.add_player(PlayerKind::Local);
        let mut game = Self { world, player, events: Vec::new() };
        game.switch(EXPERIENCE).forget_events();
        game
    }

    /// The world itself, for all that has no shorthand here, such as a change that should be refused.
    pub fn world(&mut self) -> &mut World {
        &mut self.world
    }

    /// The local player.
    pub fn player(&self) -> Player {
        self.player
    }

    /// Makes a change.
    #[track_caller]
    pub fn apply(&mut self, change: Change) -> &mut Self {
        sure(self.world.apply(change));
        self.listen()
    }

    /// Enables a feature, with what it requires.
    #[track_caller]
    pub fn enable(&mut self, feature: &str) -> &mut Self {
        self.apply(Change::enable(feature))
    }

    /// Disables a feature.
    #[track_caller]
    pub fn disable(&mut self, feature: &str) -> &mut Self {
        self.apply(Change::disable(feature))
    }

    /// Restarts a feature as the hot reload of a new build does, so that it saves and restores its state.
    #[track_caller]
    pub fn reload(&mut self, feature: &str) -> &mut Self {
        let prepared = sure(self.world.prepare(Change::reload(feature)).as_new_builds().run());
        sure(self.world.commit(prepared));
        self.listen()
    }

    /// Goes to an experience, such as one from [`HostBuilder::experience`] that overrides settings.
    #[track_caller]
    pub fn switch(&mut self, experience: &str) -> &mut Self {
        self.apply(Change::switch(experience))
    }

    /// Advances this many ticks, of which a second has 60.
    #[track_caller]
    pub fn tick(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.world.tick();
            self.listen();
        }
        self
    }

    /// Holds a key down, from the next tick on.
    pub fn press(&mut self, key: Key) -> &mut Self {
        self.world.feed(self.player, [DeviceEvent::Press(key)]);
        self
    }

    /// Lets go of a key.
    pub fn release(&mut self, key: Key) -> &mut Self {
        self.world.feed(self.player, [DeviceEvent::Release(key)]);
        self
    }

    /// Takes two ticks: one with the key down, and one with it up again.
    #[track_caller]
    pub fn tap(&mut self, key: Key) -> &mut Self {
        self.press(key).tick(1).release(key).tick(1)
    }

    /// Makes an actor that belongs to the test, and so outlasts every feature.
    #[track_caller]
    pub fn spawn(&mut self, name: &str, class: &str, position: Vec3) -> Actor {
        let actor = sure(self.world.edit(|cx| {
            let (actor, scene) = (cx.spawn_named(class, name)?, Service::<dyn Scene>::new());
            if scene.is_provided(cx) {
                scene.set_position(cx, actor, position).map(|()| actor)
            } else {
                Ok(actor)
            }
        }));
        self.listen();
        actor
    }

    /// The actor of this name.
    #[track_caller]
    pub fn actor(&self, name: &str) -> Actor {
        sure(self.world.find_actor(name).ok_or_else(|| format!("there is no actor `{name}`")))
    }

    /// Where an actor is.
    #[track_caller]
    pub fn position(&mut self, actor: &str) -> Vec3 {
        let actor = self.actor(actor);
        sure(self.world.edit(|cx| Service::<dyn Scene>::new().position(cx, actor)))
    }

    /// The current value of an attribute, if the actor has it.
    #[track_caller]
    pub fn attribute(&mut self, actor: &str, attribute: &str) -> Option<f64> {
        let actor = self.actor(actor);
        self.world.edit(|cx| cx.attribute(actor, attribute))
    }

    /// Whether an actor has this tag or one under it.
    #[track_caller]
    pub fn has_tag(&mut self, actor: &str, tag: &str) -> bool {
        let actor = self.actor(actor);
        self.world.edit(|cx| cx.has_tag(actor, tag))
    }

    /// What is on the HUD, oldest first.
    pub fn widgets(&self) -> Vec<&Widget> {
        self.world.state::<Widgets>().into_iter().flat_map(Widgets::iter).map(|(_, widget)| widget).collect()
    }

    /// The text widgets on the HUD, oldest first.
    pub fn texts(&self) -> Vec<&str> {
        let contents = self.widgets().into_iter().map(|widget| &widget.content);
        contents
            .filter_map(|content| if let Content::Text(text) = content { Some(&**text) } else { None })
            .collect()
    }

    /// The events of one kind so far, such as `ability`, `cue` or a pack's own.
    #[track_caller]
    pub fn events(&mut self, kind: &str) -> Events {
        Events(self.listen().events.clone()).with("event", kind)
    }

    /// Makes [`TestWorld::events`] start anew.
    #[track_caller]
    pub fn forget_events(&mut self) -> &mut Self {
        self.listen().events.clear();
        self
    }

    /// Enables a feature, plays, disables it, and panics unless the world is as it was.
    ///
    /// It compares the features, the actors with all that they have, the ledger and the HUD. What has
    /// happened stays, so it does not compare positions, or the values of attributes and components. Spawn
    /// the test's own actors beforehand.
    #[track_caller]
    pub fn assert_leaves_no_trace(&mut self, feature: &str, play: impl FnOnce(&mut Self)) {
        assert!(
            !self.world.is_active(feature),
            "`{feature}` is on already, so there is nothing to compare with"
        );
        let before = trace::of(self.tick(1));
        play(self.enable(feature));
        self.world.release_keys(self.player);
        let after = trace::of(self.disable(feature).tick(1));
        let difference = trace::difference(&before, &after);
        assert!(difference.is_empty(), "`{feature}` left a trace:\n{}", difference.join("\n"));
    }

    #[track_caller]
    fn listen(&mut self) -> &mut Self {
        for event in self.world.drain_json() {
            assert!(event["event"] != "error", "{}", event["message"].as_str().unwrap_or_default());
            self.events.push(event);
        }
        self
    }
}

/// Events as `--json` prints them, oldest first. It is a slice of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Events(Vec<Value>);

impl Events {
    /// Keeps those with this value in this field. `1` and `1.0` are the same.
    #[must_use]
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.0.retain(|event| {
            event[field] == value || value.is_number() && event[field].as_f64() == value.as_f64()
        });
        self
    }

    /// One field of each.
    pub fn column(&self, field: &str) -> Vec<Value> {
        self.0.iter().map(|event| event[field].clone()).collect()
    }
}

impl std::ops::Deref for Events {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

/// Unlike `unwrap`, it shows the message as a person would get it.
#[track_caller]
fn sure<T>(result: Result<T, impl std::fmt::Display>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

#[cfg(test)]
mod tests;
