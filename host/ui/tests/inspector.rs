//! The inspector over a world that a game owns, driven by egui's events with no window.

mod controls;

use playset::{Change, Host, Loading, PlayerKind, Shell, World, WorldConfig};
use playset_ui::Inspector;
use playset_ui::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, vec2};

struct Game {
    world: World,
    shell: Shell,
    inspector: Inspector,
    context: egui::Context,
    /// What the inspector has asked for.
    lines: Vec<String>,
    /// The presses that were left to the game.
    pressed: Vec<Key>,
    /// What the last frame drew.
    texts: Vec<(String, Pos2)>,
}

impl Game {
    fn new(inspector: Inspector, restrict: fn(Shell) -> Shell) -> Self {
        let host = Host::builder()
            .manifest("name = 'stamina'\nversion = '1.0.0'\nsettings.most = 50")
            .manifest(
                "name = 'marathon'\nversion = '1.0.0'\ndependencies.stamina = '1'\n\
                 patches = [{ pack = 'stamina', multiply.'settings.most' = 4 }]",
            )
            .manifest("name = 'dash'\nversion = '1.0.0'\ndependencies.stamina = '1'")
            .manifest(
                "name = 'armour'\nversion = '1.0.0'\n\
                 actions = [{ type = 'add_abilities', target = 'Pawn', attributes.Armour = 5 }]",
            )
            .experience("explore", "pawn = 'Pawn'\nfeatures = ['dash']");
        let mut world = host.build().unwrap().world(WorldConfig::default().loading(Loading::Blocking));
        world.add_player(PlayerKind::Local);
        world.apply(Change::switch("explore")).unwrap();
        let shell = restrict(Shell::new(&mut world));
        let (lines, pressed, texts) = Default::default();
        let mut game = Self { world, shell, inspector, context: Default::default(), lines, pressed, texts };
        game.send([]);
        game
    }

    /// Gives them all in one frame, and lets a few more pass.
    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        let mut events = Vec::from_iter(events);
        for _ in 0..8 {
            let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 720.0)));
            let input = RawInput { events: std::mem::take(&mut events), screen_rect, ..RawInput::default() };
            let mut output = self.context.run_ui(input, |ui| {
                for line in self.inspector.show(ui, self.shell.view(&self.world)) {
                    self.shell.execute(&mut self.world, line.as_str());
                    self.lines.push(line);
                }
                for event in ui.input(|input| input.events.clone()) {
                    if let Event::Key { key, pressed: true, .. } = event {
                        self.pressed.push(key);
                    }
                }
            });
            output.textures_delta.clear();
            self.texts.clear();
            for shape in output.shapes {
                if let Shape::Text(text) = shape.shape {
                    self.texts.push((text.galley.text().to_owned(), text.pos + vec2(4.0, 6.0)));
                }
            }
            for report in self.shell.drain_reports() {
                self.inspector.hear(&report);
            }
        }
    }

    fn click(&mut self, text: &str) {
        let pos = self.texts.iter().find(|(shown, _)| shown == text).expect(text).1;
        self.send([Event::PointerMoved(pos)]);
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.send([true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers }));
    }

    fn shows(&self, part: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.contains(part))
    }
}

fn key(key: Key) -> Event {
    Event::Key { key, physical_key: Some(key), pressed: true, repeat: false, modifiers: Modifiers::NONE }
}

fn text(text: &str) -> Event {
    Event::Text(text.to_owned())
}

#[test]
fn ticking_a_feature_again_brings_back_what_went_with_it() {
    let mut game = Game::new(Inspector::default(), |shell| shell);
    game.click("stamina");
    assert_eq!(game.world.features().count(), 0);
    game.click("stamina");
    assert_eq!(game.lines, ["disable stamina --cascade", "enable stamina --cascade"]);
    assert!(game.world.is_active("dash"));
}

#[test]
fn the_keys_of_one_slow_frame_go_to_the_console_or_the_game_in_order() {
    // As eframe and as bevy_egui give them.
    for open in [[key(Key::Backtick), text("`")], [text("²"), key(Key::Backtick)]] {
        let mut game = Game::new(Inspector::closed(), |shell| shell);
        let typed = [text("disa"), key(Key::Tab), text("d"), key(Key::Tab), key(Key::Enter)];
        let again = [key(Key::ArrowUp), key(Key::Backspace), key(Key::Enter), key(Key::Escape)];
        game.send([&[key(Key::W)][..], &open, &typed, &again, &[key(Key::A), text("a")]].concat());
        assert_eq!(game.lines, ["disable dash ", "disable dash"]);
        assert_eq!(game.pressed, [Key::W, Key::A]);
        assert!(!game.inspector.is_typing() && !game.context.egui_wants_keyboard_input());
    }
}

#[test]
fn the_games_keys_press_no_button() {
    let mut game = Game::new(Inspector::default(), |shell| shell);
    for _ in 0..6 {
        game.send([key(Key::Tab), key(Key::Space), text(" "), key(Key::Enter)]);
        assert!(!game.context.egui_wants_keyboard_input());
    }
    assert_eq!((game.lines.len(), game.pressed.len()), (0, 18));
}

#[test]
fn what_is_not_allowed_cannot_be_clicked() {
    let mut game = Game::new(Inspector::default(), |shell| shell.allow_only(["switch"]));
    game.click("dash");
    game.click("explore");
    assert_eq!(game.lines, ["switch explore --fresh"]);
}

#[test]
fn a_retail_console_shows_nothing_of_the_world() {
    let mut game = Game::new(Inspector::console_only(), |shell| shell.allow_only(["rebind"]));
    game.send([key(Key::F1)]);
    assert!(game.texts.is_empty() && game.pressed == [Key::F1]);
    game.send([key(Key::Backtick), text("state"), key(Key::Enter)]);
    assert!(game.shows("does not allow `state`") && !game.shows("dash"));
    game.send([key(Key::Escape)]);
    assert!(game.texts.is_empty() && !game.inspector.is_open());
}

#[test]
fn the_patches_tab_says_who_changed_what_and_from_which_value() {
    let mut game = Game::new(Inspector::default(), |shell| shell);
    game.click("Patches");
    assert!(game.shows("No feature is patched"));
    game.click("marathon");
    assert!(game.shows("Patches (1)") && game.shows("`marathon` multiplies settings.most from 50 to 200"));
}

#[test]
fn the_profile_tab_measures_and_lists_what_each_feature_costs() {
    let mut game = Game::new(Inspector::default(), |shell| shell);
    game.click("Profile");
    game.click("Measure");
    assert_eq!(game.lines, ["profile on"]);
    game.world.apply(Change::enable("armour")).unwrap();
    game.send([]);
    assert!(game.shows(&format!("{} calls", game.world.profile()[0].calls)));
}

#[test]
fn a_console_key_that_is_a_dead_key_leaves_the_first_letter_alone() {
    for (first, rest, line) in [
        (vec![key(Key::E), text("ê")], "nable marathon", "enable marathon"),
        (vec![text("ê"), key(Key::E)], "nable marathon", "enable marathon"),
        (vec![key(Key::D), text("^d")], "isable dash", "disable dash"),
        (vec![key(Key::D), key(Key::I)], "isable dash", "disable dash"),
    ] {
        let mut game = Game::new(Inspector::closed(), |shell| shell);
        game.send([vec![key(Key::Backtick)], first, vec![text(rest), key(Key::Enter)]].concat());
        assert_eq!(game.lines, [line]);
    }
}
