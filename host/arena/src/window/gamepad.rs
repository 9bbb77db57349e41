//! Gamepads. All of them speak for the window's player.

use gilrs::{Axis, Button, EventType, Gilrs};
use playset::{DeviceEvent, Key};

use super::devices::Route;

const BUTTONS: [(Button, Key); 14] = [
    (Button::South, Key::PadSouth),
    (Button::East, Key::PadEast),
    (Button::West, Key::PadWest),
    (Button::North, Key::PadNorth),
    (Button::DPadUp, Key::PadUp),
    (Button::DPadDown, Key::PadDown),
    (Button::DPadLeft, Key::PadLeft),
    (Button::DPadRight, Key::PadRight),
    (Button::Start, Key::PadStart),
    (Button::Select, Key::PadSelect),
    (Button::LeftTrigger, Key::LeftBumper),
    (Button::RightTrigger, Key::RightBumper),
    (Button::LeftThumb, Key::LeftStickPress),
    (Button::RightThumb, Key::RightStickPress),
];

pub(super) struct Gamepads {
    /// `None` where the system offers no gamepads.
    pads: Option<Gilrs>,
    left: [f32; 2],
    right: [f32; 2],
}

impl Gamepads {
    pub fn new() -> Self {
        Self { pads: Gilrs::new().ok(), left: [0.0; 2], right: [0.0; 2] }
    }

    /// Passes on what they did, and says whether that was anything.
    pub fn poll(&mut self, game: &mut Route<'_>) -> bool {
        let mut used = false;
        while let Some(event) = self.pads.as_mut().and_then(Gilrs::next_event) {
            if event.event == EventType::Disconnected {
                (self.left, self.right) = ([0.0; 2], [0.0; 2]);
                let keys = Key::ALL.iter().filter(|key| (Key::PadSouth..=Key::RightStick).contains(key));
                keys.for_each(|&key| game.feed(DeviceEvent::Release(key)));
            } else if let Some(event) = self.translate(event.event) {
                game.feed(event);
                used = true;
            }
        }
        used
    }

    fn translate(&mut self, event: EventType) -> Option<DeviceEvent> {
        let key = |button| BUTTONS.iter().find(|(own, _)| *own == button).map(|&(_, key)| key);
        Some(match event {
            EventType::ButtonPressed(button, _) => DeviceEvent::Press(key(button)?),
            EventType::ButtonReleased(button, _) => DeviceEvent::Release(key(button)?),
            EventType::ButtonChanged(Button::LeftTrigger2, value, _) => {
                DeviceEvent::Axis(Key::LeftTrigger, [value, 0.0])
            }
            EventType::ButtonChanged(Button::RightTrigger2, value, _) => {
                DeviceEvent::Axis(Key::RightTrigger, [value, 0.0])
            }
            EventType::AxisChanged(axis, value, _) => {
                let (key, stick, index) = match axis {
                    Axis::LeftStickX => (Key::LeftStick, &mut self.left, 0),
                    Axis::LeftStickY => (Key::LeftStick, &mut self.left, 1),
                    Axis::RightStickX => (Key::RightStick, &mut self.right, 0),
                    Axis::RightStickY => (Key::RightStick, &mut self.right, 1),
                    _ => return None,
                };
                stick[index] = value;
                DeviceEvent::Axis(key, *stick)
            }
            _ => return None,
        })
    }
}
