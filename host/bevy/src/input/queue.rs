//! A player's device events that no tick has seen yet.

use std::collections::BTreeSet;

use playset::input::Capture;
use playset::{DeviceEvent, Key};

/// A tick sees a key either up or down, so each key goes up or down at most once a step, and the rest waits.
#[derive(Debug, Default)]
pub(super) struct Queue {
    waiting: Vec<Waiting>,
    /// The keys that are down once all that waits has been fed.
    down: BTreeSet<Key>,
    pub capture: Capture,
}

#[derive(Debug)]
struct Waiting {
    key: Key,
    event: DeviceEvent,
    /// Whether it takes the key up or down.
    is_edge: bool,
    /// Whether [`Queue::filter_new`] has seen it.
    #[cfg_attr(not(feature = "ui"), allow(dead_code))]
    is_filtered: bool,
}

impl Queue {
    pub fn button(&mut self, key: Key, down: bool, event: DeviceEvent) {
        let is_edge = if down { self.down.insert(key) } else { self.down.remove(&key) };
        self.push(key, event, is_edge);
    }

    pub fn axis(&mut self, key: Key, value: [f32; 2]) {
        self.push(key, DeviceEvent::Axis(key, value), false);
    }

    fn push(&mut self, key: Key, event: DeviceEvent, is_edge: bool) {
        let left = self.capture.filter(event);
        self.waiting.extend(left.map(|event| Waiting { key, event, is_edge, is_filtered: false }));
    }

    /// Shows each event to a menu once, and keeps what that leaves.
    #[cfg(feature = "ui")]
    pub fn filter_new(&mut self, mut filter: impl FnMut(DeviceEvent) -> Option<DeviceEvent>) {
        self.waiting.retain_mut(|waiting| {
            std::mem::replace(&mut waiting.is_filtered, true)
                || filter(waiting.event).map(|left| waiting.event = left).is_some()
        });
    }

    #[cfg(feature = "ui")]
    pub fn replace(&mut self, old: DeviceEvent, new: DeviceEvent) {
        self.waiting
            .iter_mut()
            .filter(|waiting| waiting.event == old)
            .for_each(|waiting| waiting.event = new);
    }

    pub fn release(&mut self, which: impl Fn(Key) -> bool) {
        let held: Vec<_> = self.down.iter().copied().filter(|&key| which(key)).collect();
        held.into_iter().for_each(|key| self.button(key, false, DeviceEvent::Release(key)));
    }

    pub fn take_step(&mut self, mut feed: impl FnMut(DeviceEvent)) {
        let (mut changed, mut held_back) = (BTreeSet::new(), BTreeSet::new());
        self.waiting.retain(|&Waiting { key, event, is_edge, .. }| {
            let waits = held_back.contains(&key) || (is_edge && !changed.insert(key));
            if waits {
                held_back.insert(key);
            } else {
                feed(event);
            }
            waits
        });
    }

    /// Leaves each key's last event, and no movement of the mouse or its wheel.
    pub fn keep_only_the_outcome(&mut self) {
        let mut seen = BTreeSet::new();
        self.waiting.reverse();
        self.waiting.retain(|waiting| !waiting.key.is_relative() && seen.insert(waiting.key));
        self.waiting.reverse();
        self.waiting.iter_mut().for_each(|waiting| waiting.is_edge = true);
    }
}
