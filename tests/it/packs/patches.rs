//! `instagib` and `fast_cooldowns`, on the real libraries of the packs that they patch.

use playset::{Change, Key};

use super::game::Game;

const MODE: &str = "features = ['small_arms', 'rocket_launcher', 'dash']
    actions = [{ type = 'add_abilities', target = 'Dummy', attributes = { Health = 10000 } }]";

/// Holds fire for 100 ticks. Gives the shots, and the damage of each.
fn burst(game: &mut Game) -> (usize, f64) {
    let before = game.tick(70).health("dummy");
    game.events.clear();
    game.press(Key::MouseLeft).tick(100).release(Key::MouseLeft).tick(1);
    let shots = game.all("weapon", "fired").len();
    (shots, (before - game.health("dummy")) / shots as f64)
}

#[test]
fn the_two_work_together_in_either_order_and_leave_nothing() {
    for [first, second] in [["instagib", "fast_cooldowns"], ["fast_cooldowns", "instagib"]] {
        let mut game = Game::new(MODE);
        game.spawn("dummy", "Dummy", [1.5, 0.0]);
        let original = burst(&mut game);
        assert_eq!(original.1, 11.0);
        assert_eq!(burst(game.apply(Change::enable(first)).apply(Change::enable(second))), (4, 1000.0));
        let dash = game.world.abilities().definitions().ability("dash".into()).unwrap();
        assert_eq!(dash.cooldown.get(), 0.5);
        assert_eq!(burst(game.apply(Change::disable("fast_cooldowns"))), (2, 1000.0));
        assert_eq!(burst(game.apply(Change::disable("instagib"))).1, original.1);
    }
}
