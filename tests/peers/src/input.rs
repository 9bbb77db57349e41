//! Input and toggles, against bevy_enhanced_input.

mod ours;
mod peer;

use std::collections::BTreeSet;

use bevy::input::keyboard::KeyCode;
use playset::Key;

use crate::{Result, Times, alternate, time};

const TICKS: usize = 60;

/// Each key on both sides, and the ticks of the script on which it goes down and comes up.
const SCRIPT: [(Key, KeyCode, usize, usize); 12] = [
    (Key::W, KeyCode::KeyW, 0, 30),
    (Key::D, KeyCode::KeyD, 10, 40),
    (Key::S, KeyCode::KeyS, 35, 55),
    (Key::A, KeyCode::KeyA, 45, 58),
    (Key::Space, KeyCode::Space, 5, 9),
    (Key::J, KeyCode::KeyJ, 41, 44),
    (Key::E, KeyCode::KeyE, 12, 36),
    (Key::F, KeyCode::KeyF, 20, 50),
    (Key::Q, KeyCode::KeyQ, 2, 7),
    (Key::LeftShift, KeyCode::ShiftLeft, 0, 25),
    (Key::C, KeyCode::KeyC, 30, 45),
    (Key::R, KeyCode::KeyR, 52, 56),
];

/// Ticks of the script that release the keys of its first, and then one in which nothing happens.
const RELEASES: [usize; 3] = [25, 30, TICKS - 1];

/// Which pawn, by the order of spawning, had which action triggered on one tick.
type Triggered = BTreeSet<(usize, &'static str)>;

/// Plays the script on both sides, and gives how many different actions were triggered.
fn compare(ours: &mut ours::Side, peer: &mut peer::Side) -> Result<usize> {
    let mut actions = BTreeSet::new();
    for tick in 0..TICKS {
        ours.tick(tick);
        peer.tick(tick);
        let (here, there) = (ours.triggered(), peer.triggered());
        if let Some((pawn, action)) = here.symmetric_difference(&there).next() {
            return Err(format!("the sides differ on tick {tick}, about {action} of pawn {pawn}").into());
        }
        actions.extend(here.into_iter().map(|(_, action)| action));
    }
    Ok(actions.len())
}

fn expect_actions(count: usize, ours: &mut ours::Side, peer: &mut peer::Side) -> Result<()> {
    let triggered = compare(ours, peer)?;
    if triggered == count {
        Ok(())
    } else {
        Err(format!("{triggered} actions were triggered, not {count}").into())
    }
}

/// Seconds for one whole tick.
pub fn ticks(pawns: usize) -> Result<Times> {
    let (mut ours, mut peer, mut empty) =
        (ours::Side::new(pawns)?, peer::Side::new(pawns), peer::Side::empty());
    ours.toggle(true)?;
    peer.toggle(true);
    expect_actions(8, &mut ours, &mut peer)?;
    let ticks = TICKS * (100 / pawns).max(1);
    alternate(
        41,
        || Ok(time(|| (0..ticks).for_each(|tick| ours.tick_and_drain(tick % TICKS))) / ticks as f64),
        || {
            let [whole, base] = [&mut peer, &mut empty]
                .map(|app| time(|| (0..ticks).for_each(|tick| app.tick(tick % TICKS))));
            Ok((whole - base) / ticks as f64)
        },
    )
}

/// Seconds to add the context to every pawn and remove it again, each time until the pawns have answered to a key.
pub fn toggle(pawns: usize) -> Result<Times> {
    let (mut ours, mut peer) = (ours::Side::new(pawns)?, peer::Side::new(pawns));
    for (on, actions) in [(true, 8), (false, 0)] {
        ours.toggle(on)?;
        peer.toggle(on);
        expect_actions(actions, &mut ours, &mut peer)?;
    }
    // The script's first tick presses two keys. The rest, which releases them, is not timed.
    alternate(
        9,
        || {
            let steps = [true, false].map(|on| {
                let seconds = ours.toggle(on)? + time(|| ours.tick_and_drain(0));
                RELEASES.into_iter().for_each(|tick| ours.tick_and_drain(tick));
                Ok(seconds)
            });
            steps.into_iter().sum()
        },
        || {
            let steps = [true, false].map(|on| {
                let seconds = peer.toggle(on) + time(|| peer.tick(0));
                RELEASES.into_iter().for_each(|tick| peer.tick(tick));
                seconds
            });
            Ok(steps.iter().sum())
        },
    )
}
