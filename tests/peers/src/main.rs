//! Measures Playset beside its peers. Each row first checks that both sides do the same work, and then
//! times them turn about.

mod input;
mod loading;
mod matches;
mod replication;
mod sandbox;

use std::process::ExitCode;
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The median seconds of each side.
struct Times {
    ours: f64,
    peer: f64,
}

struct Row {
    name: &'static str,
    least_ratio: f64,
    measure: fn() -> Result<Times>,
}

const ROWS: [Row; 9] = [
    Row { name: "input_1", least_ratio: 25.0, measure: || input::ticks(1) },
    Row { name: "input_1000", least_ratio: 50.0, measure: || input::ticks(1000) },
    Row { name: "toggle_10000", least_ratio: 75.0, measure: || input::toggle(10_000) },
    Row { name: "dylib_vs_linked", least_ratio: 0.97, measure: matches::dylib_vs_linked },
    Row { name: "load_50", least_ratio: 0.2, measure: loading::fifty },
    Row { name: "worlds_2_threads", least_ratio: 0.9, measure: matches::threads_vs_processes },
    Row { name: "replicate_64", least_ratio: 2.0, measure: || replication::changes(64) },
    Row { name: "sandbox_vs_dylib", least_ratio: 0.25, measure: sandbox::against_dylibs },
    Row { name: "sandbox_vs_lua", least_ratio: 0.5, measure: sandbox::against_lua },
];

fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Runs the sides turn about, and changes which goes first in each round.
fn alternate(
    rounds: usize,
    mut ours: impl FnMut() -> Result<f64>,
    mut peer: impl FnMut() -> Result<f64>,
) -> Result<Times> {
    let mut samples = [Vec::new(), Vec::new()];
    for side in (0..rounds).flat_map(|round| [round % 2, 1 - round % 2]) {
        samples[side].push(if side == 0 { ours()? } else { peer()? });
    }
    let [ours, peer] = samples.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    Ok(Times { ours, peer })
}

fn run(arguments: &[&str]) -> Result<()> {
    match *arguments {
        ["--child-load", side, folder] => return loading::child(side, folder.as_ref()),
        ["--child-matches", folder, first] => return matches::child(folder.as_ref(), first.parse()?),
        _ => {}
    }
    let json = arguments.contains(&"--json");
    let chosen: Vec<&str> = arguments.iter().copied().filter(|&argument| argument != "--json").collect();
    if let Some(unknown) = chosen.iter().find(|&&name| ROWS.iter().all(|row| row.name != name)) {
        return Err(format!(
            "there is no row `{unknown}`; choose from {}",
            ROWS.map(|row| row.name).join(", ")
        )
        .into());
    }
    if !json {
        println!("{:<18}{:>12}{:>12}{:>9}{:>10}", "name", "ours", "peer", "ratio", "at least");
    }
    for Row { name, least_ratio, measure } in
        ROWS.iter().filter(|row| chosen.is_empty() || chosen.contains(&row.name))
    {
        let Times { ours, peer } = measure()?;
        let ratio = peer / ours;
        if json {
            println!(r#"{{"name": "{name}", "ours": {ours:e}, "peer": {peer:e}, "ratio": {ratio:.3}}}"#);
        } else {
            let [ours, peer] = [ours, peer].map(|seconds| Duration::from_secs_f64(seconds.max(0.0)));
            let verdict = if ratio < *least_ratio { "  short" } else { "" };
            println!("{name:<18}{ours:>12.2?}{peer:>12.2?}{ratio:>9.3}{least_ratio:>10}{verdict}");
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
