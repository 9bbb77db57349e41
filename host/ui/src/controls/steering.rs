//! Finds the way round the screen from keys, a gamepad's buttons and its left stick.

use playset::input::Device;
use playset::{DeviceEvent, Key};

/// Seconds until a held direction repeats, and between the repeats.
const DELAY: f64 = 0.45;
const INTERVAL: f64 = 0.07;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Up,
    Down,
    Left,
    Right,
    Choose,
    Clear,
    Back,
}

#[derive(Default)]
pub(super) struct Steering {
    /// The one that gave the last order.
    pub device: Device,
    /// The direction that is held, with its key and the time of its next repeat.
    held: Option<(Key, Order, f64)>,
}

impl Steering {
    pub fn hear(&mut self, event: DeviceEvent, now: f64) -> Option<Order> {
        let (key, order) = match event {
            DeviceEvent::Press(key) => (key, order_of(key)?),
            DeviceEvent::Axis(key @ Key::LeftStick, [x, y]) if x.hypot(y) >= 0.7 => {
                let order = match (x.abs() > y.abs(), x > 0.0, y > 0.0) {
                    (true, true, _) => Order::Right,
                    (true, false, _) => Order::Left,
                    (false, _, true) => Order::Up,
                    (false, _, false) => Order::Down,
                };
                if self.held.is_some_and(|(own, ..)| own == key) {
                    return None;
                }
                (key, order)
            }
            DeviceEvent::Axis(_, [x, y]) if x.hypot(y) >= 0.4 => return None,
            DeviceEvent::Release(key) | DeviceEvent::Axis(key, _) => {
                self.held.take_if(|(own, ..)| *own == key);
                return None;
            }
            _ => return None,
        };
        let repeats = matches!(order, Order::Up | Order::Down | Order::Left | Order::Right);
        (self.device, self.held) = (key.device(), repeats.then_some((key, order, now + DELAY)));
        Some(order)
    }

    pub fn repeat(&mut self, now: f64) -> Option<Order> {
        let (_, order, next) = self.held.as_mut().filter(|(.., next)| now >= *next)?;
        *next = now + INTERVAL;
        Some(*order)
    }

    pub fn let_go(&mut self) {
        self.held = None;
    }
}

fn order_of(key: Key) -> Option<Order> {
    Some(match key {
        Key::Up | Key::PadUp => Order::Up,
        Key::Down | Key::PadDown => Order::Down,
        Key::Left | Key::PadLeft => Order::Left,
        Key::Right | Key::PadRight => Order::Right,
        Key::Enter | Key::NumpadEnter | Key::Space | Key::PadSouth => Order::Choose,
        Key::Delete | Key::Backspace | Key::PadWest => Order::Clear,
        Key::Escape | Key::F2 | Key::PadEast | Key::PadStart => Order::Back,
        _ => return None,
    })
}
