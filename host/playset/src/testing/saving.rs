//! Whether the packs of a test survive a save.

use playset_abilities::Start;
use playset_core::Value;
use playset_sdk::PlayerKind;

use super::{TestWorld, sure};
use crate::{Change, Save};

impl TestWorld {
    /// Saves, loads that in a new world, and lets `play` go on in both. It panics unless they give the same events,
    /// and end with the same actors and HUD.
    ///
    /// Call it where a pack has much to lose. It lets go of all keys first, and ends the running abilities as a
    /// load does.
    ///
    /// ```
    /// # use playset::{Host, testing::TestWorld};
    /// let mut game = TestWorld::new(Host::builder().manifest(r#"
    ///     name = "rot"
    ///     version = "1.0.0"
    ///     effects.rot = { duration = 9, period = 1, modifiers = [{ attribute = "Health", value = -1 }] }
    ///     actions = [{ type = "add_abilities", target = "Pawn", attributes.Health = 20, effects = ["rot"] }]
    /// "#));
    /// game.enable("rot").tick(100).assert_survives_a_save(|game| _ = game.tick(600));
    /// ```
    #[track_caller]
    pub fn assert_survives_a_save(&mut self, mut play: impl FnMut(&mut Self)) {
        self.world.release_keys(self.player);
        let bytes = sure(sure(self.tick(1).world.save()).to_bytes());
        let mut world = self.world.host().world(self.world.config().clone());
        world.add_player(PlayerKind::Local);
        sure(world.apply(Change::load(sure(Save::from_bytes(&bytes)))));
        let mut loaded = Self { world, player: self.player, events: Vec::new() };
        if let Some(warning) = loaded.events("warning").first() {
            panic!("{}", warning["message"].as_str().unwrap_or_default());
        }
        self.end_abilities();

        let [straight, loaded] = [self, &mut loaded].map(|game| {
            play(game.forget_events());
            game.outcome()
        });
        if let Some(at) = (0..straight.len().max(loaded.len())).find(|&at| straight.get(at) != loaded.get(at))
        {
            let [straight, loaded] =
                [straight, loaded].map(|all| all.get(at).map_or("nothing".to_owned(), Value::to_string));
            panic!(
                "the game goes on otherwise after a save\n  with no save: {straight}\n  after a load: {loaded}\n\
                 help: keep state in `Feature::save`, start timers again in `start`, and add what play does `as_play`"
            );
        }
    }

    /// A load starts those again that start on grant, so they are left running.
    fn end_abilities(&mut self) {
        let abilities = self.world.abilities();
        let running = self.world.actors().flat_map(|actor| abilities.active_abilities(actor));
        let ends = |name| abilities.definitions().ability(name).is_some_and(|it| it.start != Start::Grant);
        for ability in Vec::from_iter(running.filter(|ability| ends(ability.name))) {
            sure(self.world.edit(|cx| cx.cancel_ability(ability.actor, ability.name)));
        }
    }

    /// The events so far, each actor, and the HUD.
    fn outcome(&mut self) -> Vec<Value> {
        let actors = self.world.snapshot().actors.into_iter().map(|actor| serde_json::json!(actor));
        let mut widgets = Vec::from_iter(self.widgets().iter().map(|widget| format!("{widget:?}")));
        widgets.sort();
        self.listen()
            .events
            .iter()
            .cloned()
            .chain(actors)
            .chain(widgets.into_iter().map(Value::from))
            .collect()
    }
}
