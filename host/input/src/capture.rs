//! "Press a key."

use std::collections::BTreeSet;

use crate::{Device, DeviceEvent, Key, Shortcut};

/// A stick or a trigger counts from here, which is far beyond any drift,
const PUSHED: f32 = 0.7;
/// and not again until it has come back to here.
const RESTING: f32 = 0.4;
/// How far the mouse must move to be chosen as an axis.
const MOUSE_TRAVEL: f32 = 60.0;

/// How a [`Capture`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Captured {
    /// The player pressed this.
    Keys(Shortcut),
    /// The player or the game called it off.
    Canceled,
}

/// Finds out which key a player wants. Keep one for each player, and pass every event of their devices through
/// [`filter`](Self::filter), also while it does not listen: so it knows what was down before.
///
/// A key counts when it comes up, so that it can also begin a chord. A notch of the wheel and a direction of a
/// stick count at once. Escape and the gamepad's Start cancel.
///
/// ```
/// use playset_input::DeviceEvent::{Axis, Press, Release};
/// use playset_input::{Capture, Captured, Key};
///
/// let mut capture = Capture::default();
/// capture.start(None);
/// for event in [Axis(Key::LeftStick, [0.2, 0.0]), Press(Key::LeftCtrl), Press(Key::K), Release(Key::K)] {
///     if let Some(event) = capture.filter(event) {
///         assert!(matches!(event, Release(_)), "the game gets no press");
///     }
/// }
/// assert_eq!(capture.take(), Some(Captured::Keys("LeftCtrl+K".parse()?)));
/// # Ok::<(), playset_input::Fault>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Capture {
    listening: Option<Listening>,
    /// The buttons that are down, and the sticks and triggers that are pushed.
    down: BTreeSet<Key>,
    /// Those of them that went down while it listened.
    kept: BTreeSet<Key>,
    result: Option<Captured>,
}

#[derive(Clone, Debug)]
struct Listening {
    device: Option<Device>,
    wants_axis: bool,
    /// In the order of their presses.
    chord: Vec<Key>,
    travel: f32,
}

impl Capture {
    /// Listens for a key, a button, a notch of the wheel, a direction of a stick or a chord. With a `device`, a
    /// button of another one cancels.
    pub fn start(&mut self, device: Option<Device>) {
        self.listening = Some(Listening { device, wants_axis: false, chord: Vec::new(), travel: 0.0 });
        self.result = None;
    }

    /// Listens for a whole stick, the wheel or the mouse's movement, for a control that
    /// [is an axis](crate::Control::is_axis). Any button cancels.
    pub fn start_for_axis(&mut self, device: Option<Device>) {
        self.start(device);
        self.listening.iter_mut().for_each(|listening| listening.wants_axis = true);
    }

    /// Stops listening.
    pub fn cancel(&mut self) {
        if self.is_listening() {
            self.finish(Captured::Canceled);
        }
    }

    /// Whether it waits for a key.
    pub fn is_listening(&self) -> bool {
        self.listening.is_some()
    }

    /// Takes the outcome, once there is one.
    pub fn take(&mut self) -> Option<Captured> {
        self.result.take()
    }

    /// Takes in an event, and gives what the game should get in its place. What goes down while it listens is
    /// kept from the game until it has come up. Releases always pass, so no key sticks.
    #[must_use = "the game needs the events that are not captured"]
    pub fn filter(&mut self, event: DeviceEvent) -> Option<DeviceEvent> {
        let (key, value) = match event {
            DeviceEvent::Press(key) => (key, [1.0, 0.0]),
            DeviceEvent::Release(key) => (key, [0.0; 2]),
            DeviceEvent::Axis(key, value) => (key, value),
        };
        let (size, was_listening) = (value[0].hypot(value[1]), self.is_listening());
        if key == Key::Pointer {
            return Some(event);
        } else if key.is_relative() {
            self.moved(key, value);
            return (!was_listening).then_some(event);
        } else if size >= PUSHED && self.down.insert(key) && was_listening {
            self.kept.insert(key);
            self.pressed(key, value);
        } else if (size < RESTING || size.is_nan()) && self.down.remove(&key) {
            self.kept.remove(&key);
            self.released(key);
        }
        match event {
            DeviceEvent::Release(_) => Some(event),
            _ if !was_listening && !self.kept.contains(&key) => Some(event),
            DeviceEvent::Axis(..) => Some(DeviceEvent::Release(key)),
            DeviceEvent::Press(_) => None,
        }
    }

    fn moved(&mut self, key: Key, [x, y]: [f32; 2]) {
        let Some(listening) = self.listening.as_mut().filter(|it| it.device != Some(Device::Gamepad)) else {
            return;
        };
        match (key, listening.wants_axis) {
            (Key::MouseWheel, false) if x > 0.0 => self.choose(Key::WheelUp),
            (Key::MouseWheel, false) if x < 0.0 => self.choose(Key::WheelDown),
            (Key::MouseWheel, true) if x != 0.0 => self.choose(key),
            (Key::MouseMotion, true) => {
                listening.travel += x.hypot(y);
                if listening.travel >= MOUSE_TRAVEL {
                    self.choose(key);
                }
            }
            _ => {}
        }
    }

    fn pressed(&mut self, key: Key, [x, y]: [f32; 2]) {
        let Some(listening) = &mut self.listening else { return };
        let is_foreign = listening.device.is_some_and(|device| device != key.device());
        let cancels = matches!(key, Key::Escape | Key::PadStart) && listening.chord.is_empty();
        match key {
            Key::LeftStick | Key::RightStick if is_foreign => {}
            Key::LeftStick | Key::RightStick if listening.wants_axis => self.choose(key),
            Key::LeftStick | Key::RightStick => {
                let along = |own: &Key| own.direction().map_or(0.0, |(_, to)| to[0] * x + to[1] * y);
                let directions = Key::ALL.iter().filter(|own| **own != key && own.source() == key);
                if let Some(&direction) = directions.max_by(|a, b| along(a).total_cmp(&along(b))) {
                    self.choose(direction);
                }
            }
            _ if cancels || is_foreign || listening.wants_axis => self.cancel(),
            _ if listening.chord.len() == 2 => self.choose(key),
            _ => listening.chord.push(key),
        }
    }

    fn released(&mut self, key: Key) {
        let listening = self.listening.as_mut().filter(|listening| listening.chord.contains(&key));
        if let Some(last) = listening.and_then(|listening| listening.chord.pop()) {
            self.choose(last);
        }
    }

    fn choose(&mut self, key: Key) {
        let held = self.listening.as_ref().map_or(&[][..], |listening| &listening.chord);
        let keys = Shortcut::chord(held, key).unwrap_or(key.into());
        self.finish(Captured::Keys(keys));
    }

    fn finish(&mut self, result: Captured) {
        (self.listening, self.result) = (None, Some(result));
    }
}
