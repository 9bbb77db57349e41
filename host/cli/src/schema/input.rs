//! Input actions, contexts, triggers and modifiers.

use playset::Key;
use serde_json::{Value, json};

use super::shape::{Field, Kind, Shapes, any_of, text};

pub(super) fn action(s: Shapes) -> Value {
    let own = [
        ("value", s.choice(&["button", "axis1", "axis2", "axis3"]), "What it gives. Default: button"),
        ("merge", s.choice(&["sum", "max"]), "How several mappings join. Default: sum"),
        ("consume", s.flag(), "Whether its keys are hidden from contexts of lower priority. Default: true"),
    ];
    s.table(own.into_iter().chain(pipeline(s)), &[])
}

pub(super) fn context(s: Shapes) -> Value {
    let mapping =
        [("action", text(), "An input action"), ("key", key(s), "A key or an axis, in any letter case")];
    let mapping = s.table(mapping.into_iter().chain(pipeline(s)), &["action", "key"]);
    let own = [
        (
            "priority",
            s.or_setting(json!({ "type": "integer" })),
            "A higher one hides keys from a lower. Default: 0",
        ),
        (
            "ignore_held_keys",
            s.flag(),
            "Whether a key that is down already must be released first. Default: true",
        ),
        ("mappings", s.list(mapping), "From keys to actions"),
    ];
    s.table(own, &[])
}

fn pipeline(s: Shapes) -> [Field; 2] {
    [
        ("modifiers", s.list(json!({ "$ref": "#/definitions/modifier" })), "Change the value, in order"),
        ("triggers", s.list(json!({ "$ref": "#/definitions/trigger" })), "Decide when it fires"),
    ]
}

/// The list is for completion, and the pattern for the other spellings.
fn key(s: Shapes) -> Value {
    let names = Vec::from_iter(Key::ALL.iter().map(|key| key.name()));
    let either_case = |c: char| format!("[{}{}]", c.to_ascii_uppercase(), c.to_ascii_lowercase());
    let spellings = Vec::from_iter(names.iter().map(|name| String::from_iter(name.chars().map(either_case))));
    any_of([s.choice(&names), json!({ "type": "string", "pattern": format!("^({})$", spellings.join("|")) })])
}

pub(super) fn trigger(s: Shapes) -> Value {
    let seconds = |key, about| (key, s.amount(), about);
    let other = || [("action", text(), "The other input action")];
    let pulse = [
        seconds("interval", "Seconds between pulses. Default: 1"),
        ("on_start", s.flag(), "Whether the press is a pulse. Default: true"),
        ("limit", s.count(), "The most pulses. Default: 0, for no limit"),
    ];
    let accelerate = [
        seconds("time", "Seconds until it starts. Default: 0.5"),
        seconds("max_interval", "The first interval. Default: 0.25"),
        seconds("min_interval", "The last interval. Default: 0.03"),
        seconds("acceleration_time", "Seconds from the first to the last. Default: 2"),
    ];
    let combo = [
        ("actions", s.names(), "The input actions, in order"),
        seconds("timeout", "The most seconds between two. Default: 0.5"),
        ("canceled_by", s.names(), "Input actions that break it"),
    ];
    let hold = [seconds("time", "Seconds to hold. Default: 1"), ("once", s.flag(), "Fire for one tick only")];
    let kinds = vec![
        Kind::new("down", "While actuated", []),
        Kind::new("pressed", "On the first actuated tick", []),
        Kind::new("released", "On the tick after the last actuated one", []),
        Kind::new("hold", "Once held long enough", hold),
        Kind::new("hold_and_release", "On release, if held long enough", [seconds("time", "Default: 0.5")]),
        Kind::new("tap", "On release, if held briefly", [seconds("time", "Default: 0.2")]),
        Kind::new("pulse", "Again and again while held", pulse),
        Kind::new("hold_and_accelerate", "Faster and faster while held", accelerate),
        Kind::new("chord", "Only while another action is triggered", other()).requiring(&["action"]),
        Kind::new("blocked_by", "Not while another action is triggered", other()).requiring(&["action"]),
        Kind::new("combo", "After other actions in sequence", combo).requiring(&["actions"]),
    ];
    s.typed(&[("actuation", s.amount(), "The least size of value that counts. Default: 0.5")], kinds)
}

pub(super) fn modifier(s: Shapes) -> Value {
    let per_axis = |key| [(key, any_of([s.number(), s.list(s.number())]), "A number, or one for each axis")];
    let dead_zone = [
        ("lower", s.amount(), "The size that becomes 0. Default: 0.2"),
        ("upper", s.amount(), "The size that becomes 1. Default: 1"),
        ("shape", s.choice(&["radial", "axial"]), "For the length, or for each axis. Default: radial"),
    ];
    let kinds = vec![
        Kind::new("negate", "Flips the sign", [("axes", text(), "Default: xyz")]),
        Kind::new("swizzle", "Reorders the axes", [("order", text(), "Default: yxz")]),
        Kind::new("scale", "Multiplies", per_axis("by")).requiring(&["by"]),
        Kind::new("dead_zone", "Ignores small values", dead_zone),
        Kind::new("response_curve", "Raises each axis to a power", per_axis("exponent")),
        Kind::new("smooth", "Follows the value gradually", [("time", s.amount(), "Seconds. Default: 0.1")]),
        Kind::new("scale_by_tick_time", "Multiplies by the length of a tick", []),
    ];
    s.typed(&[], kinds)
}
