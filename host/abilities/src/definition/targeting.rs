//! The `targeting` table of an ability.

use playset_core::{Fault, Name, Value};
use playset_reader::Table;
use serde::Deserialize;

use super::{Subject, TagRequirements};

const CONFIRM: &str = "Confirm";
const CANCEL: &str = "Cancel";

/// How an ability finds its targets, and what it does to them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Targeting {
    /// Where it looks.
    pub targeter: Targeter,
    /// What confirms it.
    pub confirm: Confirm,
    /// The input action that confirms [`Confirm::User`].
    pub confirm_input: Name,
    /// The input action that cancels [`Confirm::User`].
    pub cancel_input: Name,
    /// `requires` and `blocked_by`: an actor that does not meet them is no target.
    pub filter: TagRequirements,
    /// A confirmation with fewer targets than this is refused.
    pub min_targets: u32,
    /// Of more targets than this, the first are taken.
    pub max_targets: Option<u32>,
    /// Applied to each target.
    pub effects: Vec<Name>,
    pub(crate) include_self: bool,
    pub(crate) shares: Option<Name>,
    pub(crate) differs: Option<Name>,
}

/// A question about space, which the game answers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Targeter {
    /// `radius = 5`: the actors round the owner.
    Radius {
        /// How far from the owner they may stand.
        radius: f32,
    },
    /// `ray = 20`: the first actor along the owner's aim.
    Ray {
        /// How far it reaches.
        range: f32,
    },
    /// `ground = 12, radius = 3`: the point that the owner aims at, and the actors round it.
    Ground {
        /// How far from the owner the point may lie.
        range: f32,
        /// How far from the point they may stand.
        radius: f32,
    },
    /// `custom = "cone", settings = { angle = 60 }`: a targeter that the game or a pack brings.
    Custom {
        /// Its name.
        name: Name,
        /// Its settings; an empty table if there are none.
        settings: Value,
    },
    /// `radius = 3, cone = 90`: the actors in front of the owner.
    Cone {
        /// How far from the owner they may stand.
        radius: f32,
        /// How wide it opens about the owner's aim.
        degrees: f32,
    },
    /// `event = "instigator"`: an actor of the gameplay event that started the ability. The game is not asked.
    Event {
        /// Which of the two.
        of: Subject,
    },
}

/// What confirms targeting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Confirm {
    /// It confirms at once.
    #[default]
    Instant,
    /// The confirm input.
    User,
    /// The ability's code.
    Custom,
    /// The ability's code, any number of times.
    CustomMulti,
}

impl Targeting {
    pub(super) fn read(table: &Table<'_>) -> Option<Self> {
        let input = |key, about, default: &str| {
            table.key(key, about).default(default).get().unwrap_or_else(|| Name::new(default))
        };
        let targeting = Self {
            targeter: Targeter::read(table).unwrap_or(Targeter::Radius { radius: 0.0 }),
            confirm: table.key("confirm", "Who confirms").default("instant").get().unwrap_or_default(),
            confirm_input: input("confirm_input", "The input action that confirms", CONFIRM),
            cancel_input: input("cancel_input", "The input action that cancels", CANCEL),
            filter: TagRequirements::read(table, ["requires", "blocked_by"], "A target"),
            min_targets: table.key("min_targets", "A confirmation with fewer is refused").or(0),
            max_targets: table.key("max_targets", "Of more, the first are taken").get(),
            effects: table.key("effects", "Applied to each target").names(),
            include_self: table.key("include_self", "Whether the owner can be a target").or(false),
            shares: table.key("shares", "A target has one of the owner's tags under this one").get(),
            differs: table.key("differs", "A target has none of the owner's tags under this one").get(),
        };
        if targeting.confirm_input == targeting.cancel_input {
            let key = if table.has("cancel_input") { "cancel_input" } else { "confirm_input" };
            let fault = Fault::new(format!("`{}` would both confirm and cancel", targeting.cancel_input));
            table.fault(fault.help("give `confirm_input` and `cancel_input` different actions").within(key));
        }
        if targeting.shares.is_some() && targeting.shares == targeting.differs {
            let fault = Fault::new("no target can both share a tag and differ in it");
            table.fault(fault.help("remove `shares` or `differs`").within("differs"));
        }
        if targeting.max_targets.is_some_and(|max| max < targeting.min_targets) {
            let fault = Fault::new("`max_targets` is below `min_targets`, so nothing could be confirmed");
            table.fault(fault.help(format!("give {} or more", targeting.min_targets)).within("max_targets"));
        }
        Some(targeting)
    }

    /// The inputs that are not at their defaults, with their keys.
    pub(super) fn own_inputs(&self) -> impl Iterator<Item = (&'static str, Name)> {
        [("confirm_input", self.confirm_input, CONFIRM), ("cancel_input", self.cancel_input, CANCEL)]
            .into_iter()
            .filter(|(_, name, default)| name != default)
            .map(|(key, name, _)| (key, name))
    }
}

impl Targeter {
    fn read(table: &Table<'_>) -> Option<Self> {
        let distance =
            |key, about| Some(table.key(key, about).amount("distance")?.min(f32::MAX.into()) as f32);
        let radius = distance("radius", "The actors within this distance");
        let ray = distance("ray", "The first actor along the aim, within this range");
        let ground = distance("ground", "The point that is aimed at, within this range");
        let event = table.key("event", "An actor of the event that starts it").get();
        let cone = table.key("cone", "Narrows the radius to so many degrees about the aim").amount("cone");
        if table.has("cone") && (table.has("ground") || !table.has("radius")) {
            let fault = Fault::new("a `cone` narrows a `radius` round the owner");
            table.fault(fault.help("give it a `radius` and no other targeter").within("cone"));
        }
        if let Some(degrees) = cone.filter(|&degrees| degrees > 360.0) {
            let fault = Fault::new(format!("a cone of {degrees} degrees is more than a circle"));
            table.fault(fault.help("give 0 to 360").within("cone"));
        }
        let custom = table.key("custom", "A targeter that the game or a pack brings").get();
        let settings =
            Value::Object(table.key("settings", "For a custom targeter").get().unwrap_or_default());
        if table.has("settings") && !table.has("custom") {
            let fault = Fault::new("only a custom targeter takes `settings`");
            table.fault(fault.help("remove them, or add `custom = \"NAME\"`").within("settings"));
        }
        match ["radius", "ray", "ground", "custom", "event"].map(|key| table.has(key)) {
            [true, false, false, false, false] => Some(match cone {
                Some(degrees) => Self::Cone { radius: radius?, degrees: degrees as f32 },
                None => Self::Radius { radius: radius? },
            }),
            [false, true, false, false, false] => Some(Self::Ray { range: ray? }),
            [_, false, true, false, false] => {
                Some(Self::Ground { radius: radius.unwrap_or(0.0), range: ground? })
            }
            [false, false, false, true, false] => Some(Self::Custom { name: custom?, settings }),
            [false, false, false, false, true] => Some(Self::Event { of: event? }),
            _ => table.refuse(Fault::new("targeting needs exactly one targeter").help(
                "give `radius = DISTANCE`, `ray = RANGE`, `ground = RANGE` (with a `radius` if you like), \
                 `event = \"instigator\"` or `custom = \"NAME\"`",
            )),
        }
    }
}
