//! The weapon state machine of one pawn. It touches no world, so a client can run it ahead of its server.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use playset_sdk::{Cadence, TickRate};
use serde::{Deserialize, Serialize};
use shooter_api::{State, Status, Weapon};

/// What a pawn wants on one tick.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Intent {
    /// Fire is wanted and allowed.
    pub fire: bool,
    /// The key is down, allowed or not. Fire that resumes while it stays down is no new press.
    pub held: bool,
    pub reload: bool,
    pub next_weapon: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum What {
    Fired,
    ReloadStarted,
    Reloaded,
    OutOfAmmo,
    Equipped,
}

/// Something that the weapon in hand did, with its rounds afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Happening {
    pub what: What,
    pub clip: u32,
    pub ammo: u32,
    /// The cone of a shot, in degrees.
    pub spread: f32,
}

#[derive(Clone, Debug)]
struct Slot {
    weapon: Arc<Weapon>,
    givers: u32,
    clip: u32,
    /// The clip included.
    ammo: u32,
    /// The first tick on which a new burst may start.
    rested: u64,
}

/// What keeps the weapon from firing, and until which tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Busy {
    Equipping(u64),
    Reloading(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Press {
    Up,
    /// Down, and nothing has come of it yet.
    Fresh,
    Used,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Burst {
    cadence: Cadence,
    shots: u32,
}

/// A pawn's weapons, and the state of the one in its hands.
#[derive(Clone, Debug)]
pub(crate) struct Arsenal {
    rate: TickRate,
    slots: Vec<Slot>,
    current: usize,
    /// Whether a tick has passed with a weapon in hand. Until then, the lowest `order` takes the hand.
    settled: bool,
    busy: Option<Busy>,
    press: Press,
    firing: bool,
    burst: Option<Burst>,
}

/// What an [`Arsenal`] keeps over a reload or a save. It has no names of fields, since there is one for each pawn.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedArsenal(Vec<SavedSlot>, Option<usize>, Option<Busy>, Press, bool, Option<Burst>);

/// The number of its weapon, its clip, all its rounds, and the tick of its next burst.
type SavedSlot = (usize, u32, u32, u64);

impl Arsenal {
    pub(crate) fn new(rate: TickRate) -> Self {
        let (slots, press) = (Vec::new(), Press::Up);
        Self { rate, slots, current: 0, settled: false, busy: None, press, firing: false, burst: None }
    }

    /// A weapon that has been released takes the new description, and keeps the rounds that play has left it.
    pub(crate) fn add(&mut self, weapon: &Weapon) {
        let Some(at) = self.slots.iter().position(|slot| slot.weapon.name == weapon.name) else {
            self.insert(Slot::full(weapon));
            return;
        };
        let old = &mut self.slots[at];
        old.givers += 1;
        if old.givers > 1 || *old.weapon == *weapon {
            return;
        }
        let mut new = Slot { rested: old.rested, ..Slot::full(weapon) };
        if (old.clip, old.ammo) != (Slot::full(&old.weapon).clip, old.weapon.ammo) {
            new.ammo = if is_endless(&old.weapon) { new.ammo } else { old.ammo };
            new.clip = old.clip.min(new.full_clip());
        }
        let in_hand = at == self.current && self.settled;
        self.burst =
            self.burst.filter(|_| !in_hand || old.weapon.time_between_shots == weapon.time_between_shots);
        if old.weapon.order == weapon.order {
            *old = new;
        } else {
            self.slots.remove(at);
            self.current -= usize::from(at < self.current);
            let at = self.insert(new);
            self.current = if in_hand { at } else { self.current };
        }
    }

    fn insert(&mut self, slot: Slot) -> usize {
        let at = self.slots.partition_point(|other| other.weapon.order <= slot.weapon.order);
        self.slots.insert(at, slot);
        self.current += usize::from(self.settled && at <= self.current);
        at
    }

    /// Takes back one giver's weapon. It stays until [`Self::drop_released`], since a new build may give it again.
    pub(crate) fn release(&mut self, name: &str) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.weapon.name == name) {
            slot.givers = slot.givers.saturating_sub(1);
        }
    }

    /// Removes the weapons that have no giver.
    pub(crate) fn drop_released(&mut self, tick: u64) {
        while let Some(at) = self.slots.iter().rposition(|slot| slot.givers == 0) {
            self.slots.remove(at);
            if self.slots.is_empty() {
                *self = Self::new(self.rate);
            } else if at < self.current {
                self.current -= 1;
            } else if at == self.current && self.settled {
                self.draw(0, tick);
            }
        }
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Arc<Weapon>> {
        self.slots.iter().map(|slot| &slot.weapon).find(|weapon| weapon.name == name)
    }

    pub(crate) fn save(&self, mut number: impl FnMut(&Arc<Weapon>) -> usize) -> SavedArsenal {
        let slots = self.slots.iter().map(|slot| (number(&slot.weapon), slot.clip, slot.ammo, slot.rested));
        let in_hand = self.settled.then_some(self.current);
        SavedArsenal(slots.collect(), in_hand, self.busy, self.press, self.firing, self.burst)
    }

    /// Its weapons are released, until their givers give them again. `None` if one is not among `weapons`.
    pub(crate) fn restore(saved: SavedArsenal, weapons: &[Arc<Weapon>], rate: TickRate) -> Option<Self> {
        let SavedArsenal(slots, in_hand, busy, press, firing, burst) = saved;
        let slot = |(number, clip, ammo, rested): SavedSlot| {
            Some(Slot {
                weapon: Arc::clone(weapons.get(number)?),
                givers: 0,
                clip,
                ammo: ammo.max(clip),
                rested,
            })
        };
        let slots: Vec<Slot> = slots.into_iter().map(slot).collect::<Option<_>>()?;
        let in_hand = in_hand.filter(|&at| at < slots.len());
        let (current, settled) = (in_hand.unwrap_or(0), in_hand.is_some());
        Some(Self { rate, slots, current, settled, busy, press, firing, burst })
    }

    /// Drops whatever is under way. A reload moves no rounds.
    pub(crate) fn interrupt(&mut self) {
        (self.busy, self.burst) = (None, None);
    }

    /// Back to full clips, with the first weapon in hand.
    pub(crate) fn refill(&mut self) {
        self.interrupt();
        self.current = 0;
        self.slots.iter_mut().for_each(Slot::fill);
    }

    pub(crate) fn weapon(&self, slot: u32) -> Option<&Arc<Weapon>> {
        self.slots.get(slot as usize).map(|slot| &slot.weapon)
    }

    /// Whether [`Intent::held`] makes a difference now.
    pub(crate) fn is_pressed(&self) -> bool {
        self.press != Press::Up
    }

    pub(crate) fn status(&self) -> Option<Status> {
        let Slot { weapon, clip, ammo, .. } = self.slots.get(self.current)?;
        Some(Status {
            slot: self.current as u32,
            slots: self.slots.len() as u32,
            state: match self.busy {
                Some(Busy::Equipping(_)) => State::Equipping,
                Some(Busy::Reloading(_)) => State::Reloading,
                None if self.firing && *clip > 0 => State::Firing,
                None => State::Idle,
            },
            clip: *clip,
            clip_size: weapon.clip,
            reserve: (!is_endless(weapon)).then(|| ammo - clip),
            range: weapon.range,
            automatic: weapon.time_between_shots.get() > 0.0,
        })
    }

    pub(crate) fn has_weapons_of(&self, other: &Self) -> bool {
        self.slots
            .iter()
            .map(|slot| Arc::as_ptr(&slot.weapon))
            .eq(other.slots.iter().map(|slot| Arc::as_ptr(&slot.weapon)))
    }

    /// Takes over the status that the server had on this tick, and says whether that changed anything. A
    /// reload or an equip that is news is taken to have just begun.
    pub(crate) fn adopt(&mut self, actual: Status, tick: u64) -> bool {
        let (before, slot) = (self.status(), actual.slot as usize);
        if before == Some(actual) || actual.slots as usize != self.slots.len() || slot >= self.slots.len() {
            return false;
        }
        let Slot { weapon, clip, ammo, .. } = &mut self.slots[slot];
        *clip = actual.clip;
        *ammo = actual.reserve.map_or(*ammo, |reserve| reserve.saturating_add(actual.clip));
        let until = |time| tick.saturating_add(self.rate.ticks(time));
        self.busy = match (actual.state, self.busy.filter(|_| slot == self.current)) {
            (State::Reloading, known @ Some(Busy::Reloading(_))) => known,
            (State::Equipping, known @ Some(Busy::Equipping(_))) => known,
            (State::Reloading, _) => Some(Busy::Reloading(until(weapon.reload_time))),
            (State::Equipping, _) => Some(Busy::Equipping(until(weapon.equip_time))),
            _ => None,
        };
        self.burst = self.burst.filter(|_| self.busy.is_none() && slot == self.current);
        self.current = slot;
        self.status() != before
    }

    /// Runs one tick, and appends what the weapon that is then in hand did.
    pub(crate) fn step(&mut self, tick: u64, intent: Intent, out: &mut Vec<Happening>) {
        if self.slots.is_empty() {
            return;
        }
        (self.settled, self.firing) = (true, intent.fire);
        if intent.fire && self.press == Press::Up {
            self.press = Press::Fresh;
        } else if !intent.fire {
            self.burst = None;
            self.press = if intent.held { self.press } else { Press::Up };
        }
        if intent.next_weapon && self.slots.len() > 1 {
            self.draw((self.current + 1) % self.slots.len(), tick);
        }
        let mut wants_reload = intent.reload;
        while self.finish_waiting(tick, out) {
            let empty = self.slots[self.current].clip == 0;
            if (std::mem::take(&mut wants_reload) || empty) && self.start_reload(tick, out) {
                continue;
            }
            if empty && intent.fire && self.press == Press::Fresh {
                self.press = Press::Used;
                out.push(self.happening(What::OutOfAmmo));
            }
            if empty || !intent.fire || !self.shoot(tick, out) {
                break;
            }
        }
    }

    fn draw(&mut self, slot: usize, tick: u64) {
        (self.current, self.burst) = (slot, None);
        let time = self.rate.ticks(self.slots[slot].weapon.equip_time);
        self.busy = Some(Busy::Equipping(tick.saturating_add(time)));
    }

    /// Ends an equip or a reload that is due, and says whether the weapon is free.
    fn finish_waiting(&mut self, tick: u64, out: &mut Vec<Happening>) -> bool {
        let what = match self.busy {
            None => return true,
            Some(Busy::Equipping(until) | Busy::Reloading(until)) if tick < until => return false,
            Some(Busy::Equipping(_)) => What::Equipped,
            Some(Busy::Reloading(_)) => {
                let slot = &mut self.slots[self.current];
                slot.clip = slot.full_clip();
                What::Reloaded
            }
        };
        self.busy = None;
        out.push(self.happening(what));
        true
    }

    fn start_reload(&mut self, tick: u64, out: &mut Vec<Happening>) -> bool {
        let slot = &self.slots[self.current];
        if slot.clip >= slot.full_clip() {
            return false;
        }
        let time = self.rate.ticks(slot.weapon.reload_time);
        self.busy = Some(Busy::Reloading(tick.saturating_add(time)));
        self.burst = self.burst.filter(|_| time == 0);
        out.push(self.happening(What::ReloadStarted));
        true
    }

    /// Fires one shot if one is due.
    fn shoot(&mut self, tick: u64, out: &mut Vec<Happening>) -> bool {
        let slot = &mut self.slots[self.current];
        let interval = slot.weapon.time_between_shots;
        let due = match &mut self.burst {
            _ if interval.get() == 0.0 => self.press == Press::Fresh,
            Some(burst) => burst.cadence.take(tick),
            None => tick >= slot.rested,
        };
        if !due {
            return false;
        }
        let burst = self
            .burst
            .get_or_insert_with(|| Burst { cadence: Cadence::new(tick, interval, self.rate), shots: 0 });
        let spread = slot.weapon.spread_after(burst.shots);
        burst.shots = burst.shots.saturating_add(1);
        slot.rested = tick.saturating_add(self.rate.ticks(interval));
        slot.clip -= u32::from(!slot.weapon.infinite_clip);
        slot.ammo -= u32::from(!is_endless(&slot.weapon));
        self.press = Press::Used;
        out.push(Happening { spread, ..self.happening(What::Fired) });
        true
    }

    fn happening(&self, what: What) -> Happening {
        let Slot { clip, ammo, .. } = self.slots[self.current];
        Happening { what, clip, ammo, spread: 0.0 }
    }
}

impl Slot {
    fn full(weapon: &Weapon) -> Self {
        let mut slot = Self { weapon: Arc::new(weapon.clone()), givers: 1, clip: 0, ammo: 0, rested: 0 };
        slot.fill();
        slot
    }

    fn fill(&mut self) {
        self.ammo = self.weapon.ammo;
        self.clip = self.full_clip();
    }

    /// What the clip holds after a reload.
    fn full_clip(&self) -> u32 {
        if is_endless(&self.weapon) { self.weapon.clip } else { self.weapon.clip.min(self.ammo) }
    }
}

fn is_endless(weapon: &Weapon) -> bool {
    weapon.infinite_ammo || weapon.infinite_clip
}
