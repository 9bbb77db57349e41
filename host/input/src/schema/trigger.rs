//! Triggers as files give them.

use playset_core::{Fault, Name, Path, Seconds, Value, from_value};

use super::table::Table;

/// The `type` of each built-in trigger.
pub const BUILTIN_TRIGGERS: &[&str] = &[
    "down",
    "pressed",
    "released",
    "hold",
    "hold_and_release",
    "tap",
    "pulse",
    "hold_and_accelerate",
    "chord",
    "blocked_by",
    "combo",
];

/// The length from which a value is actuated, unless a trigger says otherwise.
pub(crate) const ACTUATION: f32 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TriggerDefinition {
    pub actuation: f32,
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
    pub fn parse(value: &Value) -> Result<Self, Vec<Fault>> {
        Table::read(value, |table| {
            let kind = table.kind()?;
            Some(Self {
                actuation: table.size("actuation", ACTUATION),
                rule: TriggerRule::read(kind, table)?,
            })
        })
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

impl TriggerRule {
    fn read(kind: Name, table: &mut Table<'_>) -> Option<Self> {
        Some(match kind.as_str() {
            "down" => Self::Down,
            "pressed" => Self::Pressed,
            "released" => Self::Released,
            "hold" => Self::Hold { time: table.time("time", 1.0), once: table.get("once").unwrap_or(false) },
            "hold_and_release" => Self::HoldAndRelease { time: table.time("time", 0.5) },
            "tap" => Self::Tap { time: table.time("time", 0.2) },
            "pulse" => Self::Pulse {
                interval: table.time("interval", 1.0),
                on_start: table.get("on_start").unwrap_or(true),
                limit: table.get("limit").unwrap_or(0),
            },
            "hold_and_accelerate" => Self::read_hold_and_accelerate(table),
            "chord" => Self::Chord(table.required("action")?),
            "blocked_by" => Self::BlockedBy(table.required("action")?),
            "combo" => Self::read_combo(table),
            _ => Self::Custom { name: kind, config: table.rest() },
        })
    }

    fn read_hold_and_accelerate(table: &mut Table<'_>) -> Self {
        let max_interval = table.time("max_interval", 0.25);
        let min_interval = table.time("min_interval", max_interval.get().min(0.03));
        if table.is_sound() && min_interval > max_interval {
            let (min, max) = (min_interval.get(), max_interval.get());
            let fault = Fault::new(format!("`min_interval` ({min}) is above `max_interval` ({max})"));
            table.fault("min_interval", fault.help("lower `min_interval`, or raise `max_interval`"));
        }
        let (time, ramp) = (table.time("time", 0.5), table.time("acceleration_time", 2.0));
        Self::HoldAndAccelerate { time, max_interval, min_interval, ramp }
    }

    fn read_combo(table: &mut Table<'_>) -> Self {
        let name = |value: &Value| from_value::<Name>(value).map_err(|fault| vec![fault]);
        table.require("actions");
        let actions = table.list("actions", name);
        if table.is_sound() && !(1..=32).contains(&actions.len()) {
            let fault =
                Fault::new(format!("a combo has 1 to 32 actions, and this one has {}", actions.len()));
            table.fault("actions", fault.help("list them in order, as in `actions = [\"Punch\", \"Kick\"]`"));
        }
        Self::Combo {
            actions,
            timeout: table.time("timeout", 0.5),
            canceled_by: table.list("canceled_by", name),
        }
    }
}
