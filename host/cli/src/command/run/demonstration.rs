//! What a run shows when nobody is there to play: a bot match to its end, or else a tour of the keys.

use std::collections::BTreeMap;

use playset::{Diagnostic, Key, Name, Report, World};

use crate::output::{Output, Style, count};
use crate::session::Session;

/// In minutes of the game's time.
const LONGEST_MATCH: u64 = 20;
const MOST_KEYS: usize = 6;

/// Runs the first tick, and says whether that started a round, which it has then played out.
pub(super) fn play_match(session: &mut Session, output: &Output) -> bool {
    let has_round = session.perform("tick").iter().any(|report| is_round(report, "started"));
    if has_round {
        finish_round(session, output);
    }
    has_round
}

pub(super) fn play_tour(session: &mut Session, output: &Output) {
    for line in tour(session.console().world()) {
        if session.is_over() {
            break;
        }
        output.text(Style::Faint, &format!("> {line}"));
        session.perform(&line);
    }
}

fn is_round(report: &Report, what: &str) -> bool {
    report.json["event"] == "round" && report.json["what"] == what
}

fn finish_round(session: &mut Session, output: &Output) {
    let rate = session.console().world().config().tick_rate;
    let mut kills = 0;
    for _ in 0..LONGEST_MATCH * 60 * u64::from(rate.hertz()) {
        if session.is_over() {
            return;
        }
        let reports = session.perform("tick");
        kills += reports.iter().filter(|report| report.json["event"] == "kill").count();
        if let Some(Report { json: end, .. }) = reports.iter().find(|report| is_round(report, "finished")) {
            let scores = end["scores"].as_object().into_iter().flatten();
            let scores = Vec::from_iter(scores.map(|(team, score)| format!("{team} {score}"))).join(", ");
            let result = match end["winner"].as_str() {
                None | Some("draw") => "a draw".to_owned(),
                Some(winner) => format!("{winner} wins"),
            };
            let seconds = rate.seconds(session.console().world().ticks());
            let line =
                format!("Final score: {scores}; {result} after {seconds:.0} s and {}", count(kills, "kill"));
            output.text(Style::Strong, &line);
            return;
        }
    }
    output.diagnostics(&[Diagnostic::warning(format!(
        "the round had not finished after {LONGEST_MATCH} minutes"
    ))]);
}

/// Tries a key of each action, and takes the last feature out and puts it back.
fn tour(world: &World) -> Vec<String> {
    let half_a_second = world.config().tick_rate.hertz().div_ceil(2);
    let mut keys = BTreeMap::<Name, Key>::new();
    if let Some(input) = world.players().next().and_then(|player| world.input(player)) {
        for (action, _) in input.definitions().actions() {
            keys.extend(input.keys(action).into_iter().find(|key| !key.is_axis()).map(|key| (action, key)));
        }
    }
    let taps = keys.values().take(MOST_KEYS);
    let mut lines =
        Vec::from_iter(taps.flat_map(|key| {
            [format!("press {key}"), format!("tick {half_a_second}"), format!("release {key}")]
        }));
    lines.push("state".to_owned());
    // A mode with no pawn is a menu, whose keys will have led somewhere else by then.
    if let Some(feature) = world
        .features()
        .last()
        .map(|feature| feature.pack.name)
        .filter(|_| world.experience().is_some_and(|mode| mode.pawn.is_some()))
    {
        lines.extend([
            format!("disable {feature} --cascade"),
            "state".to_owned(),
            format!("enable {feature}"),
        ]);
    }
    lines
}
