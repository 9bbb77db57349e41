//! A server that sends changes to its clients in memory, against bevy_replicon.
//!
//! Each actor has two numbers, and in each round one of them changes on every actor. The time is the server's: it
//! makes the changes, takes in what its clients sent, ticks, and gives out the bytes for each. The clients' work is
//! not timed.

mod ours;
mod peer;

use crate::{Result, Times, alternate};

const ACTORS: usize = 1000;

/// What one client has: each actor's `Number` and `Health`, in order.
type Values = Vec<(f64, f64)>;

fn health(actor: usize, round: usize) -> f64 {
    ((actor * 7 + round * 13) % 1000) as f64 / 10.0 + 0.05
}

fn compare(round: usize, ours: Vec<Values>, peer: Vec<Values>, clients: usize) -> Result<()> {
    let expected = vec![Values::from_iter((0..ACTORS).map(|it| (it as f64, health(it, round)))); clients];
    for (side, mut all) in [("our", ours), ("the peer's", peer)] {
        all.iter_mut().for_each(|values| values.sort_by(|a, b| a.0.total_cmp(&b.0)));
        if all != expected {
            return Err(format!("{side} clients have the wrong values after round {round}").into());
        }
    }
    Ok(())
}

/// Seconds for one round.
pub fn changes(clients: usize) -> Result<Times> {
    let (mut ours, mut peer) = (ours::Side::new(clients)?, peer::Side::new(clients));
    for _ in 0..10 {
        ours.round()?;
        peer.round();
    }
    compare(ours.rounds, ours.values(), peer.values(), clients)?;
    let times = alternate(101, || ours.round(), || Ok(peer.round()))?;
    compare(ours.rounds, ours.values(), peer.values(), clients)?;
    Ok(times)
}
