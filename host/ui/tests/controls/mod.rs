//! The controls screen, with a mouse, a keyboard or a gamepad alone.

use playset::input::KeyboardLayout;
use playset::{Change, DeviceEvent, Follower, Host, Key, Player, PlayerKind, World, WorldConfig};
use playset_ui::ControlsScreen;
use playset_ui::egui::{self, Event, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, vec2};

const LEGS: &str = "
    name = 'legs'
    version = '1.0.0'
    player_options.speed = { default = 1.0, min = 0.5, max = 3.0, step = 0.1 }
    input_actions = { Jump = {}, Sprint = {} }
    input_contexts.legs.mappings = [
        { action = 'Jump', key = 'Space' },
        { action = 'Jump', key = 'PadSouth' },
        { action = 'Sprint', key = 'Y' },
    ]
    actions = [{ type = 'add_input_config', target = 'Controller', context = 'legs' }]";

struct Game {
    world: World,
    player: Player,
    follower: Follower,
    screen: ControlsScreen,
    context: egui::Context,
    texts: Vec<(String, Pos2)>,
}

impl Game {
    fn new() -> Self {
        let mut world = Host::builder().manifest(LEGS).build().unwrap().world(WorldConfig::default());
        let player = world.add_player(PlayerKind::Local);
        world.apply(Change::enable("legs")).unwrap();
        let follower = Follower::new(&mut world);
        let (screen, context, texts) = Default::default();
        let mut game = Self { world, player, follower, screen, context, texts };
        game.send(&[], Vec::new());
        game
    }

    /// Gives them all in one frame, and lets more pass. None may start an action.
    fn send(&mut self, events: &[DeviceEvent], mut pointer: Vec<Event>) -> &mut Self {
        let mut german = KeyboardLayout::default();
        german.learn(Key::Y, 'z');
        events.iter().for_each(|&event| self.world.feed(self.player, self.screen.filter(event)));
        for _ in 0..8 {
            let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 720.0)));
            let input = RawInput { events: std::mem::take(&mut pointer), screen_rect, ..RawInput::default() };
            let mut output = self.context.run_ui(input, |ui| {
                if let Some(edit) = self.screen.show(ui, self.world.input(self.player).unwrap(), &german) {
                    self.screen.report(self.follower.edit_profile(&mut self.world, self.player, &edit));
                }
            });
            output.textures_delta.clear();
            self.texts = Vec::from_iter(output.shapes.into_iter().filter_map(|shape| match shape.shape {
                Shape::Text(text) => Some((text.galley.text().to_owned(), text.pos + vec2(2.0, 6.0))),
                _ => None,
            }));
            self.world.tick();
        }
        assert!(self.world.drain_json().iter().all(|event| event["event"] != "input"));
        self
    }

    fn tap(&mut self, keys: &str) -> &mut Self {
        let keys = keys.split(' ').map(|key| key.parse().unwrap());
        self.send(
            &Vec::from_iter(keys.flat_map(|key| [DeviceEvent::Press(key), DeviceEvent::Release(key)])),
            Vec::new(),
        )
    }

    /// Clicks the last text that reads so.
    fn click(&mut self, text: &str) -> &mut Self {
        let pos = self.texts.iter().rfind(|(own, _)| own == text).unwrap_or_else(|| panic!("no `{text}`")).1;
        let button = |pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let click = [DeviceEvent::Press(Key::MouseLeft), DeviceEvent::Release(Key::MouseLeft)];
        self.send(&[], vec![Event::PointerMoved(pos)]).send(&click, vec![button(true), button(false)])
    }

    fn profile(&self) -> String {
        let input = self.world.input(self.player).unwrap();
        let controls = input.controls().into_iter().map(|control| {
            let keys = Vec::from_iter(control.keys.iter().map(ToString::to_string)).join(" ");
            format!("{keys}{}", if control.toggles == Some(true) { " toggled" } else { "" })
        });
        Vec::from_iter(controls.chain(input.options().iter().map(|option| option.value.to_string())))
            .join(", ")
    }
}

#[test]
fn a_mouse_alone_does_it_all() {
    let mut game = Game::new();
    game.click("Controls (F2)").click("Space").click("Cancel").click("Space").click("Controls");
    game.click("Z").click("Unbind").click("Hold").click(">");
    assert_eq!(game.profile(), "MouseLeft PadSouth,  toggled, 1.1");
    assert_eq!(game.click("Reset").profile(), "MouseLeft PadSouth,  toggled, 1.0");
    assert_eq!(game.click("Reset all").click("Reset").profile(), "Space PadSouth, Y, 1.0");
    assert!(!game.click("Close").screen.is_open());
}

#[test]
fn a_keyboard_alone_swaps_keys_and_sets_an_option() {
    let mut game = Game::new();
    game.tap("F2 Enter Escape Enter Y");
    assert!(game.texts.iter().any(|(text, _)| text == "Z is in use"));
    assert_eq!(game.profile(), "Space PadSouth, Y, 1.0");
    assert_eq!(game.tap("Enter Down Right Enter J Down Left Left").profile(), "Y PadSouth, Space J, 0.8");
    assert_eq!(game.tap("Up Delete").profile(), "Y PadSouth, Space, 0.8");
    game.tap("Right Right Right Right Enter");
    assert!(game.texts.iter().any(|(text, _)| text == "Z is in use"));
    assert_eq!(game.tap("Enter").profile(), "Y PadSouth, Y, 0.8");
    assert!(!game.tap("Escape").screen.is_open());
}

#[test]
fn a_gamepad_alone_replaces_a_button_and_takes_a_direction_of_its_stick() {
    let (mut game, stick) = (Game::new(), |x, y| DeviceEvent::Axis(Key::LeftStick, [x, y]));
    game.send(&[Key::LeftStickPress, Key::RightStickPress].map(DeviceEvent::Press), Vec::new());
    game.send(&[stick(0.0, -0.9), stick(0.0, -1.0), stick(0.1, 0.0)], Vec::new());
    game.tap("PadRight PadRight PadSouth PadSouth PadSouth");
    assert_eq!(game.profile(), "Space, Y PadSouth, 1.0");
    game.tap("PadUp PadSouth").send(&[stick(0.3, 0.0), stick(0.0, 1.0), stick(0.0, 0.0)], Vec::new());
    assert_eq!(
        game.tap("PadRight PadRight PadSouth").profile(),
        "Space LeftStickUp toggled, Y PadSouth, 1.0"
    );
    assert!(!game.tap("PadEast").screen.is_open());
}

#[test]
fn the_list_follows_a_feature_that_goes_in_the_middle_of_a_capture() {
    let mut game = Game::new();
    game.tap("F2 Down Enter").world.apply(Change::disable("legs")).unwrap();
    game.tap("J Up Down Left");
    assert!(game.texts.iter().any(|(text, _)| text.starts_with("Not changed")));
    assert!(game.texts.iter().all(|(text, _)| text != "Jump"));
}
