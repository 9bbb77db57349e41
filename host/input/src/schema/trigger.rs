//! Triggers as files give them.

use playset_core::{Fault, Name, Path, Seconds, Value};
use playset_reader::{Kind, Reader, Table};

use super::modifier::is_custom;

/// The length from which a value is actuated, unless a trigger says otherwise.
pub(crate) const ACTUATION: f32 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TriggerDefinition {
    pub actuation: f32,
    /// At most `actuation`. A custom trigger has it in its table.
    pub release_below: Option<f32>,
    pub rule: TriggerRule,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TriggerRule {
    Down,
    Pressed,
    Released,
    Hold { time: Seconds, once: bool },
    HoldAndRelease { time: Seconds },
    Tap { time: Seconds },
    Pulse { interval: Seconds, on_start: bool, limit: u32 },
    HoldAndAccelerate { time: Seconds, max_interval: Seconds, min_interval: Seconds, ramp: Seconds },
    Chord(Name),
    BlockedBy(Name),
    Combo { actions: Vec<Name>, timeout: Seconds, canceled_by: Vec<Name> },
    Custom { name: Name, config: Value },
}

impl TriggerDefinition {
    pub const DOWN: Self = Self { actuation: ACTUATION, release_below: None, rule: TriggerRule::Down };

    pub fn read(reader: &Reader<'_>) -> Option<Self> {
        let thresholds = |table: &Table<'_>| {
            let key = table.key("actuation", "The least size of value that counts");
            let actuation = key.default(ACTUATION).amount("size").map_or(ACTUATION, |size| size as f32);
            if is_custom(reader, KINDS) {
                return (actuation, None);
            }
            let key = table.key("release_below", "Once actuated, it stays so down to this size");
            let release_below = key.amount("size").map(|size| size as f32);
            if let Some(size) = release_below.filter(|&size| size > actuation) {
                let fault =
                    Fault::new(format!("`release_below` ({size}) is above `actuation` ({actuation})"));
                key.fault(fault.help("lower `release_below`, or raise `actuation`"));
            }
            (actuation, release_below)
        };
        let custom = |name, config| TriggerRule::Custom { name, config };
        let ((actuation, release_below), rule) = reader.typed(KINDS, thresholds, custom)?;
        Some(Self { actuation, release_below, rule })
    }

    /// The actions whose state it reads, each with its place in this trigger.
    pub fn watched(&self) -> Vec<(Name, Path)> {
        match &self.rule {
            TriggerRule::Chord(action) | TriggerRule::BlockedBy(action) => {
                vec![(*action, vec!["action".into()])]
            }
            TriggerRule::Combo { actions, canceled_by, .. } => {
                [("actions", actions), ("canceled_by", canceled_by)]
                    .into_iter()
                    .flat_map(|(key, names)| {
                        names
                            .iter()
                            .enumerate()
                            .map(move |(index, &name)| (name, vec![key.into(), index.into()]))
                    })
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

pub(super) const KINDS: &[Kind<TriggerRule>] = &[
    Kind { name: "down", about: "While actuated", read: |_| Some(TriggerRule::Down) },
    Kind { name: "pressed", about: "On the first actuated tick", read: |_| Some(TriggerRule::Pressed) },
    Kind {
        name: "released",
        about: "On the tick after the last actuated one",
        read: |_| Some(TriggerRule::Released),
    },
    Kind { name: "hold", about: "Once held long enough", read: hold },
    Kind { name: "hold_and_release", about: "On release, if held long enough", read: hold_and_release },
    Kind { name: "tap", about: "On release, if held briefly", read: tap },
    Kind { name: "pulse", about: "Again and again while held", read: pulse },
    Kind { name: "hold_and_accelerate", about: "Faster and faster while held", read: hold_and_accelerate },
    Kind { name: "chord", about: "Only while another action is triggered", read: chord },
    Kind { name: "blocked_by", about: "Not while another action is triggered", read: blocked_by },
    Kind { name: "combo", about: "After other actions in sequence", read: combo },
];

fn hold(table: &Table<'_>) -> Option<TriggerRule> {
    Some(TriggerRule::Hold {
        time: table.key("time", "Seconds to hold").seconds_or(1.0),
        once: table.key("once", "Whether it fires for one tick only").or(false),
    })
}

fn hold_and_release(table: &Table<'_>) -> Option<TriggerRule> {
    Some(TriggerRule::HoldAndRelease {
        time: table.key("time", "The fewest seconds to hold").seconds_or(0.5),
    })
}

fn tap(table: &Table<'_>) -> Option<TriggerRule> {
    Some(TriggerRule::Tap { time: table.key("time", "The most seconds to hold").seconds_or(0.2) })
}

fn pulse(table: &Table<'_>) -> Option<TriggerRule> {
    Some(TriggerRule::Pulse {
        interval: table.key("interval", "Seconds between pulses").seconds_or(1.0),
        on_start: table.key("on_start", "Whether the press is a pulse").or(true),
        limit: table.key("limit", "The most pulses, or 0 for no limit").or(0),
    })
}

fn hold_and_accelerate(table: &Table<'_>) -> Option<TriggerRule> {
    let max_interval = table.key("max_interval", "The first interval").seconds_or(0.25);
    let min_interval =
        table.key("min_interval", "The last interval").seconds_or(max_interval.get().min(0.03));
    if table.is_sound() && min_interval > max_interval {
        let (min, max) = (min_interval.get(), max_interval.get());
        let fault = Fault::new(format!("`min_interval` ({min}) is above `max_interval` ({max})"));
        table.fault(fault.help("lower `min_interval`, or raise `max_interval`").within("min_interval"));
    }
    let time = table.key("time", "Seconds until it starts").seconds_or(0.5);
    let ramp = table.key("acceleration_time", "Seconds from the first interval to the last").seconds_or(2.0);
    Some(TriggerRule::HoldAndAccelerate { time, max_interval, min_interval, ramp })
}

fn chord(table: &Table<'_>) -> Option<TriggerRule> {
    table.required("action", "The other input action").get().map(TriggerRule::Chord)
}

fn blocked_by(table: &Table<'_>) -> Option<TriggerRule> {
    table.required("action", "The other input action").get().map(TriggerRule::BlockedBy)
}

fn combo(table: &Table<'_>) -> Option<TriggerRule> {
    let actions = table.required("actions", "The input actions, in order").names();
    if table.is_sound() && !(1..=32).contains(&actions.len()) {
        let fault = Fault::new(format!("a combo has 1 to 32 actions, and this one has {}", actions.len()));
        let help = "list them in order, as in `actions = [\"Punch\", \"Kick\"]`";
        table.fault(fault.help(help).within("actions"));
    }
    Some(TriggerRule::Combo {
        actions,
        timeout: table.key("timeout", "The most seconds between two").seconds_or(0.5),
        canceled_by: table.key("canceled_by", "Input actions that break it").names(),
    })
}
