//! From Bevy's devices, which report once a frame, to players, who are fed once a fixed step.

mod keys;
mod layout;
mod queue;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_input::gamepad::{GamepadAxis, GamepadEvent};
use bevy_input::keyboard::{KeyboardFocusLost, KeyboardInput};
use bevy_input::mouse::{MouseButtonInput, MouseMotion, MouseScrollUnit, MouseWheel};
pub(crate) use layout::{Layout, learn};
use playset::input::Capture;
use playset::{DeviceEvent, Key};
use queue::Queue;

/// Makes an entity a player, from the next fixed step until it is despawned or loses this component.
///
/// The entity becomes the player's controller. Its pawn is another: see [`Playset::pawn`](crate::Playset::pawn).
#[derive(Component, Debug, Default)]
pub struct LocalPlayer {
    devices: Devices,
    pub(crate) name: Option<String>,
    sticks: [[f32; 2]; 2],
    queue: Queue,
}

/// What a player hears.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Devices {
    /// The keyboard, the mouse and every gamepad.
    #[default]
    All,
    /// The keyboard and the mouse.
    KeyboardAndMouse,
    /// One gamepad.
    Gamepad(Entity),
    /// Only what the game [feeds](LocalPlayer::feed) it.
    None,
}

impl Devices {
    fn has_keyboard(self) -> bool {
        matches!(self, Self::All | Self::KeyboardAndMouse)
    }
}

impl LocalPlayer {
    /// A player on these devices.
    pub fn new(devices: Devices) -> Self {
        Self { devices, ..Self::default() }
    }

    /// Gives it a name, and with that the profile that is saved under this name. Without one, or if it is taken,
    /// players are `player`, `player2` and so on.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// For "press a key" in a menu: start it, and take its outcome in a later frame. It hears this player's devices,
    /// also while time is paused, and the game does not get what it captures.
    pub fn capture(&mut self) -> &mut Capture {
        &mut self.queue.capture
    }

    #[cfg(feature = "ui")]
    pub(crate) fn filter_new(&mut self, filter: impl FnMut(DeviceEvent) -> Option<DeviceEvent>) {
        self.queue.filter_new(filter);
    }

    #[cfg(feature = "ui")]
    pub(crate) fn replace_clicks(&mut self, with: DeviceEvent) {
        self.queue.replace(DeviceEvent::Press(Key::MouseLeft), with);
    }

    /// Changes the devices that it hears, as while a text field has the focus. What is held on a device that it
    /// loses is let go.
    pub fn set_devices(&mut self, devices: Devices) {
        if self.devices == devices {
            return;
        }
        if !devices.has_keyboard() {
            self.queue.release(|key| !keys::is_on_gamepad(key));
        }
        if devices != Devices::All {
            self.release_gamepad();
        }
        self.devices = devices;
    }

    /// Adds an event of the game's own making, such as [`Key::Pointer`] or a button on a touch screen.
    pub fn feed(&mut self, event: DeviceEvent) {
        match event {
            DeviceEvent::Press(key) => self.queue.button(key, true, event),
            DeviceEvent::Release(key) => self.queue.button(key, false, event),
            DeviceEvent::Axis(key, value) => self.queue.axis(key, value),
            _ => {}
        }
    }

    pub(crate) fn take_step(&mut self, feed: impl FnMut(DeviceEvent)) {
        self.queue.take_step(feed);
    }

    fn release_gamepad(&mut self) {
        self.queue.release(keys::is_on_gamepad);
        self.sticks = [[0.0; 2]; 2];
        for key in [Key::LeftStick, Key::RightStick, Key::LeftTrigger, Key::RightTrigger] {
            self.queue.axis(key, [0.0; 2]);
        }
    }

    fn hear_gamepad(&mut self, event: &GamepadEvent) {
        let hears = |gamepad| [Devices::All, Devices::Gamepad(gamepad)].contains(&self.devices);
        match event {
            GamepadEvent::Connection(event) if event.disconnected() && hears(event.gamepad) => {
                self.release_gamepad();
            }
            GamepadEvent::Button(event) if hears(event.entity) => match keys::gamepad(event.button) {
                Some(key) if key.is_axis() => {
                    self.queue.button(
                        key,
                        event.state.is_pressed(),
                        DeviceEvent::Axis(key, [event.value, 0.0]),
                    );
                }
                Some(key) => self.feed(button(key, event.state.is_pressed())),
                None => {}
            },
            GamepadEvent::Axis(event) if hears(event.entity) => {
                let (stick, axis) = match event.axis {
                    GamepadAxis::LeftStickX => (0, 0),
                    GamepadAxis::LeftStickY => (0, 1),
                    GamepadAxis::RightStickX => (1, 0),
                    GamepadAxis::RightStickY => (1, 1),
                    _ => return,
                };
                self.sticks[stick][axis] = event.value;
                self.queue.axis([Key::LeftStick, Key::RightStick][stick], self.sticks[stick]);
            }
            _ => {}
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Messages<'w, 's> {
    keys: MessageReader<'w, 's, KeyboardInput>,
    focus_lost: MessageReader<'w, 's, KeyboardFocusLost>,
    clicks: MessageReader<'w, 's, MouseButtonInput>,
    motion: MessageReader<'w, 's, MouseMotion>,
    wheel: MessageReader<'w, 's, MouseWheel>,
    gamepads: MessageReader<'w, 's, GamepadEvent>,
}

/// What a UI has taken for itself. Players hear no presses of those devices, but do hear releases.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct Captured {
    pub keyboard: bool,
    pub mouse: bool,
}

/// Lets a server run without Bevy's `InputPlugin`.
pub(crate) fn add_messages(app: &mut App) {
    app.init_resource::<Captured>()
        .init_resource::<Layout>()
        .add_message::<KeyboardInput>()
        .add_message::<KeyboardFocusLost>()
        .add_message::<MouseButtonInput>()
        .add_message::<MouseMotion>()
        .add_message::<MouseWheel>()
        .add_message::<GamepadEvent>();
}

/// Reads messages, since `ButtonInput` keeps neither the order nor the number of a frame's presses.
pub(crate) fn read(mut devices: Messages, captured: Res<Captured>, mut players: Query<&mut LocalPlayer>) {
    let keys =
        devices.keys.read().filter(|event| !(event.repeat || captured.keyboard && event.state.is_pressed()));
    let keys =
        keys.filter_map(|event| Some(button(keys::keyboard(event.key_code)?, event.state.is_pressed())));
    let clicks = devices.clicks.read().filter(|event| !(captured.mouse && event.state.is_pressed()));
    let clicks =
        clicks.filter_map(|event| Some(button(keys::mouse(event.button)?, event.state.is_pressed())));
    let motion = devices.motion.read();
    let motion = motion.map(|event| DeviceEvent::Axis(Key::MouseMotion, [event.delta.x, -event.delta.y]));
    let wheel = devices.wheel.read().filter(|_| !captured.mouse).map(|event| {
        let notch = match event.unit {
            MouseScrollUnit::Line => 1.0,
            MouseScrollUnit::Pixel => MouseScrollUnit::SCROLL_UNIT_CONVERSION_FACTOR,
        };
        DeviceEvent::Axis(Key::MouseWheel, [event.y / notch, event.x / notch])
    });
    for event in keys.chain(clicks).chain(motion).chain(wheel) {
        players
            .iter_mut()
            .filter(|player| player.devices.has_keyboard())
            .for_each(|mut player| player.feed(event));
    }
    if devices.focus_lost.read().count() > 0 {
        for mut player in &mut players {
            // The keys that come up now are not the player's choice.
            player.capture().cancel();
            player.queue.release(|key| !keys::is_on_gamepad(key));
        }
    }
    for event in devices.gamepads.read() {
        players.iter_mut().for_each(|mut player| player.hear_gamepad(event));
    }
}

/// What is tapped in a pause menu must not be played out afterwards.
pub(crate) fn forget_presses(mut players: Query<&mut LocalPlayer>) {
    players.iter_mut().for_each(|mut player| player.queue.keep_only_the_outcome());
}

fn button(key: Key, down: bool) -> DeviceEvent {
    if down { DeviceEvent::Press(key) } else { DeviceEvent::Release(key) }
}
