use bevy_ecs::prelude::*;
use bevy_input::gamepad::*;
use bevy_input::keyboard::{KeyCode, KeyboardFocusLost, KeyboardInput};
use bevy_input::mouse::{MouseButton, MouseButtonInput, MouseMotion, MouseScrollUnit, MouseWheel};
use bevy_input::touch::TouchPhase;
use bevy_math::Vec2;
use bevy_time::{Time, Virtual};
use playset::sdk::Phase;
use playset_bevy::*;

use crate::game::{Game, key, state};

/// The presses and releases of `Fire` since the last call.
fn shots(game: &mut Game) -> (usize, usize) {
    let events = game.heard::<InputEvent>();
    let count = |phase| events.iter().filter(|event| event.action == "Fire" && event.phase == phase).count();
    (count(Phase::Started), count(Phase::Completed))
}

fn connect(game: &mut Game) -> Entity {
    let pad = game.ecs().spawn_empty().id();
    let connection = GamepadConnection::Connected { name: "pad".into(), vendor_id: None, product_id: None };
    game.ecs().write_message(GamepadConnectionEvent::new(pad, connection));
    game.frame(1);
    pad
}

fn push(game: &mut Game, pad: Entity, button: GamepadButton, value: f32) {
    game.ecs().write_message(RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(pad, button, value)));
}

fn tilt(game: &mut Game, pad: Entity, axis: GamepadAxis, value: f32) {
    game.ecs().write_message(RawGamepadEvent::Axis(RawGamepadAxisChangedEvent::new(pad, axis, value)));
}

#[test]
fn a_tap_in_a_frame_with_no_fixed_step_is_not_lost() {
    let mut game = Game::new();
    game.tap(KeyCode::KeyF);
    (0..5).for_each(|_| game.frame(0));
    assert_eq!(shots(&mut game), (0, 0));
    game.frame(1);
    assert_eq!(shots(&mut game), (1, 0));
}

#[test]
fn a_press_in_a_frame_with_two_fixed_steps_is_not_doubled() {
    let mut game = Game::new();
    game.key(KeyCode::KeyF, true);
    game.frame(2);
    game.ecs().write_message(KeyboardInput { repeat: true, ..key(KeyCode::KeyF, true) });
    game.frame(2);
    assert_eq!(shots(&mut game), (1, 0));
}

#[test]
fn every_press_counts_once_however_frames_and_steps_fall() {
    // All runs of three frames, each with 0 to 2 fixed steps and 0 to 3 changes of the key.
    let mut game = Game::new();
    for case in 0..12_u32.pow(3) {
        let (mut down, mut presses) = (false, 0);
        for frame in [case % 12, case / 12 % 12, case / 144] {
            for _ in 0..frame / 3 {
                down = !down;
                presses += usize::from(down);
                game.key(KeyCode::KeyF, down);
            }
            game.frame(frame % 3);
        }
        game.key(KeyCode::KeyF, false);
        game.frame(10);
        assert_eq!(shots(&mut game), (presses, presses), "case {case}");
    }
}

#[test]
fn the_mouse_clicks_moves_and_scrolls_once_across_frames_and_steps() {
    let mut game = Game::new();
    let window = Entity::PLACEHOLDER;
    for down in [true, false] {
        game.ecs().write_message(MouseButtonInput { button: MouseButton::Left, state: state(down), window });
        game.ecs().write_message(MouseMotion { delta: Vec2::new(3.0, 1.0) });
        game.frame(0);
    }
    let (unit, phase) = (MouseScrollUnit::Line, TouchPhase::Moved);
    game.ecs().write_message(MouseWheel { unit, x: 0.0, y: 1.0, window, phase });
    game.frame(2);
    let events = game.heard::<InputEvent>().into_iter().filter(|event| event.phase == Phase::Triggered);
    let mut events: Vec<_> =
        events.map(|event| (event.action.as_str(), event.value.x, event.value.y)).collect();
    events.sort_by_key(|event| event.0);
    assert_eq!(events, [("Fire", 1.0, 0.0), ("Look", 6.0, -2.0), ("Next", 1.0, 0.0)]);
}

#[test]
fn a_gamepad_walks_and_dashes_and_lets_go_when_it_is_unplugged() {
    let mut game = Game::new();
    let (pad, pawn) = (connect(&mut game), game.pawn());
    tilt(&mut game, pad, GamepadAxis::LeftStickY, -1.0);
    game.run(12);
    game.assert_at(pawn, [0.0, -10.0, 0.0]);

    let unplugged = GamepadConnectionEvent::new(pad, GamepadConnection::Disconnected);
    push(&mut game, pad, GamepadButton::South, 1.0);
    game.ecs().write_message(RawGamepadEvent::Connection(unplugged));
    game.run(30);
    game.assert_at(pawn, [40.0, -10.0, 0.0]);
}

#[test]
fn a_trigger_that_is_pulled_twice_between_two_steps_fires_twice() {
    let mut game = Game::new();
    let pad = connect(&mut game);
    for value in [0.3, 1.0, 0.2, 0.0, 0.9, 0.0] {
        push(&mut game, pad, GamepadButton::RightTrigger2, value);
        game.frame(0);
    }
    game.run(5);
    assert_eq!(shots(&mut game), (2, 2));
}

#[test]
fn each_player_hears_its_own_devices() {
    let mut game = Game::new();
    let (pad, first) = (connect(&mut game), game.player);
    game.ecs().get_mut::<LocalPlayer>(first).unwrap().set_devices(Devices::KeyboardAndMouse);
    let second = game.ecs().spawn(LocalPlayer::new(Devices::Gamepad(pad))).id();
    game.frame(1);
    game.key(KeyCode::KeyD, true);
    tilt(&mut game, pad, GamepadAxis::LeftStickY, 1.0);
    game.run(12);
    let pawns = [first, second].map(|player| game.playset().pawn(player).unwrap());
    game.assert_at(pawns[0], [10.0, 0.0, 0.0]);
    game.assert_at(pawns[1], [0.0, 10.0, 0.0]);
}

#[test]
fn losing_the_focus_or_the_keyboard_lets_go_of_its_keys() {
    let mut game = Game::new();
    game.key(KeyCode::KeyF, true);
    game.frame(1);
    game.ecs().write_message(KeyboardFocusLost);
    game.frame(1);
    assert_eq!(shots(&mut game), (1, 1));

    game.key(KeyCode::KeyF, true);
    game.frame(1);
    let player = game.player;
    game.ecs().get_mut::<LocalPlayer>(player).unwrap().set_devices(Devices::None);
    game.tap(KeyCode::KeyF);
    game.run(4);
    assert_eq!(shots(&mut game), (1, 1));
}

#[test]
fn taps_during_a_pause_are_dropped_but_a_release_is_not() {
    let mut game = Game::new();
    game.key(KeyCode::KeyF, true);
    game.frame(1);
    game.ecs().resource_mut::<Time<Virtual>>().pause();
    for _ in 0..3 {
        game.tap(KeyCode::KeyF);
        game.tap(KeyCode::Space);
        game.app.update();
    }
    game.ecs().resource_mut::<Time<Virtual>>().unpause();
    game.run(10);
    assert_eq!((shots(&mut game), game.heard::<AbilityEvent>()), ((1, 1), vec![]));
}

#[test]
fn a_menu_captures_a_key_while_paused_saves_it_and_names_it_as_the_layout_does() {
    use bevy_ecs::system::SystemState;
    use playset::input::{Captured, ProfileEdit};

    let mut game = Game::new();
    let player = game.player;
    game.ecs().resource_mut::<Time<Virtual>>().pause();
    game.ecs().get_mut::<LocalPlayer>(player).unwrap().capture().start(None);
    let logical_key = bevy_input::keyboard::Key::Character("z".into());
    game.ecs().write_message(KeyboardInput { logical_key, ..key(KeyCode::KeyY, true) });
    game.key(KeyCode::KeyY, false);
    game.frame(0);
    let Some(Captured::Keys(new)) = game.ecs().get_mut::<LocalPlayer>(player).unwrap().capture().take()
    else {
        panic!("nothing was captured");
    };

    let mut state = SystemState::<Controls>::new(game.ecs());
    let mut controls = state.get_mut(game.ecs()).unwrap();
    let fire = controls.input(player).unwrap().controls().into_iter().find(|it| it.action == "Fire").unwrap();
    controls.edit(player, &ProfileEdit::rebind(fire.id, playset::Key::F, new)).unwrap();
    assert_eq!(controls.prompt(player, "Fire"), ["Z", "LMB"]);
    game.ecs().resource_mut::<Time<Virtual>>().unpause();
    game.run(3);
    assert_eq!(shots(&mut game), (0, 0));
    game.tap(KeyCode::KeyY);
    game.run(3);
    assert_eq!(shots(&mut game), (1, 1));
    assert!(std::fs::read_to_string(game.path("bindings.toml")).unwrap().contains("key = \"Y\""));
}
