//! `zodiac_menu` and `front_end`.

use playset::{Change, Key};
use playset_services::Content;

use super::game::Game;

/// The first column of the open menu, and its cursor.
fn menu(game: &mut Game) -> Option<(Vec<String>, u32)> {
    let Content::List { rows, selected, .. } = game.slot("menu").pop()? else { return None };
    Some((rows.iter().map(|row| row.split('\t').next().unwrap().to_owned()).collect(), selected?))
}

#[test]
fn one_key_opens_and_closes_the_signs_however_long_it_is_held() {
    let mut game = Game::new("features = ['zodiac_menu']");
    assert_eq!(menu(game.press(Key::Z).tick(30)).unwrap().0.len(), 12);
    assert_eq!(menu(game.release(Key::Z).tick(1).press(Key::Z).tick(30)), None);
    assert_eq!(game.column("zodiac", "", "what"), ["opened", "closed"]);
}

#[test]
fn the_cursor_steps_once_waits_and_speeds_up() {
    let mut game = Game::new("features = ['zodiac_menu']");
    game.tap(Key::Z).press(Key::Down).tick(180);
    let ticks =
        Vec::from_iter(game.column("zodiac", "moved", "tick").iter().map(|tick| tick.as_u64().unwrap()));
    let gaps = Vec::from_iter(ticks.windows(2).map(|pair| pair[1] - pair[0]));
    assert!(
        ticks[0] == 3 && gaps[0] >= 29 && gaps.is_sorted_by(|a, b| a >= b) && gaps[gaps.len() - 1] <= 3,
        "{gaps:?}"
    );
}

#[test]
fn the_open_list_takes_its_keys_from_the_pawn_and_wraps() {
    let mut game = Game::new("features = ['zodiac_menu', 'movement']");
    assert_eq!(menu(game.tap(Key::Z).tap(Key::W)).unwrap().1, 11);
    assert_eq!(game.tap(Key::Enter).column("zodiac", "chosen", "sign"), ["Pisces"]);
    assert_eq!(game.position("player"), [0.0, 0.0]);
    assert_eq!(game.tap(Key::W).position("player"), [0.0, 0.08]);
}

#[test]
fn the_front_end_lists_the_other_modes_and_starts_one() {
    let mut game = Game::empty();
    let (titles, cursor) = menu(game.apply(Change::switch("front_end"))).unwrap();
    assert_eq!((&titles[..3], cursor), (&["Elimination", "Control", "Explore"].map(String::from)[..], 0));
    assert!(!titles.contains(&"Main menu".into()) && game.world.pawn(game.player).is_none());
    game.tap(Key::Down).tap(Key::Down).tap(Key::Enter);
    assert_eq!((game.world.experience().unwrap().name.as_str(), menu(&mut game)), ("explore", None));
}

#[test]
fn escape_shows_the_modes_over_a_game_and_choosing_one_closes_them() {
    let mut game = Game::empty();
    assert!(menu(game.apply(Change::switch("explore")).tap(Key::Escape)).is_some());
    assert!(menu(game.tap(Key::Escape)).is_none());
    assert!(menu(game.tap(Key::Escape).tap(Key::Enter)).is_none());
    assert!(game.world.is_active("elimination"));
}

#[test]
fn a_click_on_a_row_chooses_it() {
    let mut game = Game::new("features = ['zodiac_menu']");
    let player = game.tap(Key::Z).world.players().next().unwrap();
    for row in [99.0, 5.0] {
        game.world.feed(player, [playset::DeviceEvent::Axis(Key::MenuRow, [row, 0.0])]);
        game.tick(2);
    }
    assert_eq!(game.column("zodiac", "chosen", "sign"), ["Leo"]);
}
