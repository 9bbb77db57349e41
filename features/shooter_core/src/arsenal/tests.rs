use What::{Equipped, Fired, OutOfAmmo, ReloadStarted, Reloaded};

use super::*;

const IDLE: Intent = Intent { fire: false, held: false, reload: false, next_weapon: false };
const FIRE: Intent = Intent { fire: true, held: true, ..IDLE };
const RELOAD: Intent = Intent { reload: true, ..IDLE };
const NEXT: Intent = Intent { next_weapon: true, ..IDLE };

/// An arsenal on a clock that the test advances.
struct Range {
    arsenal: Arsenal,
    tick: u64,
    log: Vec<(u64, Happening)>,
}

fn rifle() -> Weapon {
    Weapon { name: "rifle".into(), ..Weapon::default() }
}

fn pistol() -> Weapon {
    Weapon { name: "pistol".into(), time_between_shots: 0.0.into(), ..Weapon::default() }
}

impl Range {
    fn at(hertz: u32, weapons: &[Weapon]) -> Self {
        let mut arsenal = Arsenal::new(TickRate::new(hertz));
        weapons.iter().for_each(|weapon| arsenal.add(weapon));
        Self { arsenal, tick: 0, log: Vec::new() }
    }

    fn new(weapons: &[Weapon]) -> Self {
        Self::at(60, weapons)
    }

    fn run(&mut self, ticks: u64, intent: Intent) -> &mut Self {
        for _ in 0..ticks {
            self.tick += 1;
            let mut out = Vec::new();
            self.arsenal.step(self.tick, intent, &mut out);
            self.log.extend(out.into_iter().map(|happening| (self.tick, happening)));
        }
        self
    }

    fn ticks(&self, what: What) -> Vec<u64> {
        self.log.iter().filter(|(_, it)| it.what == what).map(|(tick, _)| *tick).collect()
    }

    fn status(&self) -> Status {
        self.arsenal.status().unwrap()
    }

    fn in_hand(&self) -> &str {
        &self.arsenal.weapon(self.status().slot).unwrap().name
    }
}

#[test]
fn equipping_outranks_reloading_which_outranks_firing() {
    let mut range = Range::new(&[rifle(), pistol()]);
    assert_eq!(range.run(1, IDLE).status().state, State::Idle);
    assert_eq!(range.run(1, FIRE).status().state, State::Firing);
    assert_eq!(range.run(1, Intent { reload: true, ..FIRE }).status().state, State::Reloading);
    assert_eq!(
        range.run(1, Intent { reload: true, next_weapon: true, ..FIRE }).status().state,
        State::Equipping
    );
}

#[test]
fn the_first_weapon_takes_no_time_and_held_fire_resumes_when_an_equip_ends() {
    let mut range = Range::new(&[rifle(), Weapon { name: "carbine".into(), ..rifle() }]);
    range.run(1, FIRE).run(1, Intent { next_weapon: true, ..FIRE }).run(30, FIRE);
    assert_eq!((range.ticks(Fired), range.ticks(Equipped)), (vec![1, 26], vec![26]));
}

#[test]
fn tapping_cannot_beat_the_rate() {
    let mut range = Range::new(&[rifle()]);
    for _ in 0..15 {
        range.run(1, FIRE).run(1, IDLE);
    }
    assert_eq!(range.ticks(Fired), [1, 13, 25]);
}

#[test]
fn the_rate_is_the_same_at_any_tick_rate_even_below_it() {
    for hertz in [10, 30, 60, 144] {
        let mut range =
            Range::at(hertz, &[Weapon { time_between_shots: 0.055.into(), infinite_clip: true, ..rifle() }]);
        assert_eq!(range.run(u64::from(hertz) * 11 + 1, FIRE).ticks(Fired).len(), 201, "at {hertz} Hz");
    }
}

#[test]
fn an_interval_of_zero_fires_once_a_press_even_if_fire_is_interrupted() {
    let mut range = Range::new(&[pistol()]);
    range.run(10, FIRE).run(5, Intent { held: true, ..IDLE }).run(5, FIRE).run(1, IDLE).run(5, FIRE);
    assert_eq!(range.ticks(Fired), [1, 22]);
}

#[test]
fn the_last_round_starts_a_reload_and_held_fire_resumes_when_it_ends() {
    let mut range = Range::new(&[Weapon { clip: 2, ammo: 3, ..rifle() }]);
    let log =
        Vec::from_iter(range.run(200, FIRE).log.iter().map(|(tick, it)| (*tick, it.what, it.clip, it.ammo)));
    let expected = [
        (1, Fired, 1, 2),
        (13, Fired, 0, 1),
        (13, ReloadStarted, 0, 1),
        (73, Reloaded, 1, 1),
        (73, Fired, 0, 0),
    ];
    assert_eq!(log, expected);
}

#[test]
fn a_reload_needs_room_and_reserve() {
    assert_eq!(Range::new(&[rifle()]).run(1, RELOAD).log, []);
    assert_eq!(
        Range::new(&[Weapon { ammo: 20, ..rifle() }]).run(1, FIRE).run(1, RELOAD).ticks(ReloadStarted),
        [0; 0]
    );
    let mut range = Range::new(&[rifle()]);
    assert_eq!(range.run(1, FIRE).run(1, RELOAD).run(59, IDLE).status().clip, 19);
    assert_eq!((range.run(1, IDLE).status().clip, range.status().reserve), (20, Some(79)));
}

#[test]
fn changing_weapon_cancels_a_reload_and_an_empty_clip_reloads_when_drawn_again() {
    let mut range = Range::new(&[Weapon { clip: 1, ..rifle() }, pistol()]);
    range.run(1, FIRE).run(1, NEXT).run(97, IDLE).run(1, NEXT).run(100, IDLE);
    assert_eq!((range.ticks(ReloadStarted), range.ticks(Reloaded)), (vec![1, 124], vec![184]));
}

#[test]
fn an_infinite_clip_takes_no_rounds_and_infinite_ammo_still_reloads() {
    let mut range = Range::new(&[Weapon { clip: 1, ammo: 0, infinite_clip: true, ..rifle() }]);
    assert_eq!((range.run(30, FIRE).ticks(Fired), range.status().clip), (vec![1, 13, 25], 1));
    let mut range = Range::new(&[Weapon { clip: 1, ammo: 0, infinite_ammo: true, ..rifle() }]);
    assert_eq!((range.run(130, FIRE).ticks(Fired), range.status().reserve), (vec![1, 61, 121], None));
}

#[test]
fn with_nothing_left_each_new_press_says_so_once() {
    let mut range = Range::new(&[Weapon { clip: 1, ammo: 1, ..rifle() }]);
    range.run(60, FIRE).run(1, IDLE).run(60, FIRE).run(1, IDLE).run(1, FIRE);
    assert_eq!(range.ticks(OutOfAmmo), [62, 123]);
}

#[test]
fn spread_grows_to_its_maximum_and_resets_with_the_burst() {
    let mut range =
        Range::new(&[Weapon { spread: 2.0, spread_increment: 1.5, max_spread: Some(4.0), ..rifle() }]);
    range.run(40, FIRE).run(20, IDLE).run(1, FIRE);
    assert_eq!(Vec::from_iter(range.log.iter().map(|(_, it)| it.spread)), [2.0, 3.5, 4.0, 4.0, 2.0]);
}

#[test]
fn a_pawn_starts_with_the_lowest_order_and_a_later_weapon_does_not_take_its_hand() {
    let mut range = Range::new(&[Weapon { order: 5, ..pistol() }, rifle()]);
    assert_eq!(range.run(1, IDLE).in_hand(), "rifle");
    range.arsenal.add(&Weapon { name: "knife".into(), order: -1, ..rifle() });
    assert_eq!(range.run(1, IDLE).in_hand(), "rifle");
}

#[test]
fn a_weapon_stays_with_its_rounds_until_its_last_giver_leaves() {
    let mut range = Range::new(&[rifle(), rifle(), pistol()]);
    range.run(1, FIRE).arsenal.release("rifle");
    range.arsenal.drop_released(1);
    assert_eq!((range.in_hand(), range.status().clip), ("rifle", 19));
    range.arsenal.release("rifle");
    range.arsenal.drop_released(1);
    assert_eq!((range.in_hand(), range.status().state), ("pistol", State::Equipping));
}

#[test]
fn a_weapon_that_is_given_again_takes_its_new_numbers_and_keeps_what_play_has_done() {
    let mut range = Range::new(&[rifle(), pistol()]);
    range.run(1, FIRE);
    for weapon in [Weapon { clip: 30, order: 9, ..rifle() }, Weapon { clip: 7, ..pistol() }] {
        range.arsenal.release(&weapon.name);
        range.arsenal.add(&weapon);
    }
    range.arsenal.drop_released(1);
    assert_eq!((range.in_hand(), range.status().slot), ("rifle", 1));
    assert_eq!((range.status().clip, range.status().clip_size), (19, 30));
    range.run(1, Intent { next_weapon: true, ..IDLE });
    assert_eq!((range.in_hand(), range.status().clip), ("pistol", 7));
}

#[test]
fn a_weapon_that_takes_no_time_for_anything_still_ends_its_tick() {
    let instant = Weapon { clip: 1, infinite_ammo: true, reload_time: 0.0.into(), ..pistol() };
    assert_eq!(Range::new(&[instant]).run(3, Intent { reload: true, ..FIRE }).ticks(Fired), [1]);
}
