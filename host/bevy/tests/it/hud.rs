use playset::services::Content;
use playset::{Change, Host};
use playset_bevy::hud::{HostHud, HudWidgets};

use crate::game::Game;

fn labels(game: &mut Game, slot: &str) -> Vec<String> {
    let widgets = game.ecs().resource::<HudWidgets>().iter().filter(|(_, widget)| widget.slot == slot);
    let labels = widgets.filter_map(|(_, widget)| match &widget.content {
        Content::Bar { label, value, .. } => Some(format!("{label} {value}")),
        Content::Cooldown { label, key, .. } => Some(format!("{label} {key}")),
        _ => None,
    });
    labels.collect()
}

#[test]
fn the_packs_widgets_are_data_and_go_with_their_packs() {
    let mut game = Game::hero(Host::builder().hud(), |_| {});
    assert_eq!(labels(&mut game, "status"), ["Stamina 100"]);
    assert!(labels(&mut game, "abilities")[0].starts_with("Dash Space"));
    game.change(Change::disable("dash"));
    assert_eq!(labels(&mut game, "abilities"), [""; 0]);
}
