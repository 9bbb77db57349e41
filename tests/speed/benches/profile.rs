//! What a profile costs: `cargo bench -p playset-speed --bench profile`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use playset::{Change, Host, Loading, World, WorldConfig};

fn load(host: &Host) -> World {
    let mut world = host.world(WorldConfig::default().loading(Loading::Manual));
    world.apply(Change::switch("endless")).unwrap_or_else(|faults| panic!("{faults}"));
    world
}

/// A second of the match, and its events.
fn play(world: &mut World) -> (Duration, usize) {
    let (start, mut events) = (Instant::now(), 0);
    for _ in 0..60 {
        world.tick();
        events += world.drain_events().map(black_box).count();
    }
    (start.elapsed(), events)
}

/// Two worlds play the same five minutes in turns, the second with or without a profile. Gives their times.
fn compare(host: &Host, is_on: bool) -> [Duration; 2] {
    let (mut worlds, mut times) = ([load(host), load(host)], [Duration::ZERO; 2]);
    worlds[1].set_profiling(is_on);
    for second in 0..300 {
        let [first, other] = [second % 2, 1 - second % 2].map(|at| {
            let (time, events) = play(&mut worlds[at]);
            times[at] += time;
            events
        });
        assert_eq!(first, other);
    }
    times
}

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    for bots in [7, 63] {
        let mode = format!(
            "pawn = 'Pawn.Hero'\naction_sets = ['hero', 'team_shooter']\n[features]\n\
             bots = {{ version = '1', settings.count = {bots} }}\n\
             elimination = {{ version = '1', settings = {{ score_limit = 100000, time_limit = 100000 }} }}"
        );
        let game = playset_speed::linked_sample_game().experience("endless", mode);
        let host = game.build().expect("the sample game loads");
        for (is_on, name) in [(false, "off against off"), (true, "on against off")] {
            let runs = Vec::from_iter((0..if bots > 10 { 3 } else { 15 }).map(|_| compare(&host, is_on)));
            let mut more = Vec::from_iter(runs.iter().map(|[a, b]| (b.div_duration_f64(*a) - 1.0) * 100.0));
            more.sort_by(f64::total_cmp);
            let (tick, [least, median, most]) =
                (runs[0][0] / 18_000, [0, more.len() / 2, more.len() - 1].map(|at| more[at]));
            println!(
                "{bots} bots, {tick:.1?} a tick, profile {name}: {median:+.2}% ({least:+.2} to {most:+.2})"
            );
        }
    }
}
