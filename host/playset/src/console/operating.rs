//! An operator's commands.

use std::time::Duration;

use playset_core::{Fault, Player, Value};
use playset_sdk::PlayerKind;
use serde_json::json;

use super::grammar::{Call, Outcome, error, number, refusal};
use super::line::Step;
use super::report::Report;
use crate::World;

fn is_on(word: &str) -> Outcome<bool> {
    match word {
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err(error(format!("`{word}` is neither `on` nor `off`"), "write one of those")),
    }
}

pub(super) fn players(call: &mut Call<'_, '_>) -> Outcome {
    let world = call.world();
    let (list, lines): (Vec<_>, Vec<_>) = world.players().map(|player| describe(world, player)).unzip();
    let text = if lines.is_empty() { "there are no players".to_owned() } else { lines.join("\n") };
    let report = Report::answer("players", json!({ "players": list }), text, world);
    call.console.say(report);
    Ok(Step::Done)
}

fn describe(world: &World, player: Player) -> (Value, String) {
    let name = world.player_name(player).unwrap_or_default();
    let kind = world.player_kind(player).map_or("", PlayerKind::as_str);
    let (mut json, mut line) = (json!({ "name": name, "kind": kind }), format!("{name:<16}  {kind:<6}"));
    if let Some((address, round_trip)) = world.connection(player) {
        let millis = (round_trip.as_secs_f64() * 10_000.0).round() / 10.0;
        (json["address"], json["rtt_ms"]) = (json!(address), millis.into());
        line += &format!("  {:<21}  {millis} ms", address.map(|it| it.to_string()).unwrap_or_default());
    }
    if let Some(account) = world.account(player) {
        json["account"] = json!(account.id);
        line += &format!("  {}", account.id);
    }
    if world.is_away(player) {
        json["away"] = true.into();
        line += "  away";
    }
    (json, line.trim_end().to_owned())
}

pub(super) fn kick(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    let (world, name) = (call.world(), call.word(0));
    let player =
        world.players().find(|&player| world.player_name(player) == Some(name)).ok_or_else(|| {
            let names = world.players().filter_map(|player| world.player_name(player));
            let fault = Fault::new(format!("there is no player `{name}`")).help("`players` lists them");
            refusal(fault.suggest(name, names))
        })?;
    let reason = Vec::from_iter(call.arguments.words[1..].iter().map(|word| word.text.as_str())).join(" ");
    let reason = if reason.is_empty() { "the operator kicked it" } else { &reason };
    call.console.world_mut().kick(player, reason)?;
    Ok(Step::Done)
}

pub(super) fn drain(call: &mut Call<'_, '_>) -> Outcome {
    let limit = call.optional(0).map(|text| {
        Duration::try_from_secs_f64(number(text)?).map_err(|_| {
            error(format!("`{text}` is no time to wait"), "give a number of seconds, as in `drain 600`")
        })
    });
    let limit = limit.transpose()?;
    call.console.world_mut().drain(limit)?;
    Ok(Step::Done)
}

pub(super) fn profile(call: &mut Call<'_, '_>) -> Outcome {
    if let Some(is_on) = call.optional(0).map(is_on).transpose()? {
        call.console.world_mut().set_profiling(is_on);
        if is_on {
            return Ok(Step::Done);
        }
    }
    let (world, costs) = (call.world(), call.world().profile());
    let features = Value::from_iter(costs.iter().map(|cost| {
        let micros = cost.time.as_nanos() as f64 / 1000.0;
        json!({ "name": cost.name, "calls": cost.calls, "micros": micros, "failures": cost.failures })
    }));
    let text = match (&costs[..], world.is_profiling()) {
        ([], false) => "there is no profile: `profile on` begins one".to_owned(),
        ([], true) => "no pack has been called yet".to_owned(),
        _ => {
            let rows = costs
                .iter()
                .map(|it| format!("\n{:<20}  {:>10}  {:>10}", it.name, it.calls, it.time.as_micros()));
            format!("{:<20}  {:>10}  {:>10}{}", "feature", "calls", "micros", String::from_iter(rows))
        }
    };
    let report =
        Report::answer("profile", json!({ "on": world.is_profiling(), "features": features }), text, world);
    call.console.say(report);
    Ok(Step::Done)
}

pub(super) fn trace(call: &mut Call<'_, '_>) -> Outcome {
    let (actor, is_on) = (call.actor(call.word(0))?, is_on(call.word(1))?);
    call.console.world_mut().set_tracing(actor, is_on);
    Ok(Step::Done)
}
