//! `[effects.NAME]`

use playset_core::{Fault, Name, Reference, Seconds, Value};
use serde::Deserialize;

use super::{Duration, Reader, TagRequirements};

/// A period below this would spend a whole tick on one effect.
const SHORTEST_PERIOD: f64 = 0.001;

/// A change to an actor's attributes and tags: instant, lasting or periodic.
///
/// ```
/// use playset_abilities::{Duration, EffectDefinition};
/// use serde_json::json;
///
/// let slow = json!({ "duration": 2, "modifiers": [{ "attribute": "Speed", "op": "multiply", "value": 0.5 }] });
/// assert_eq!(EffectDefinition::parse(&slow).unwrap().duration, Duration::For(2.0.into()));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EffectDefinition {
    /// What kind of effect this is, for another's `removes`. The actor does not get these.
    pub tags: Vec<Name>,
    /// How long it lasts.
    pub duration: Duration,
    /// With a period it acts on the base values, when applied and after each period.
    pub period: Option<Seconds>,
    /// With a limit, one owner's applications join one effect, up to this many stacks.
    pub stack_limit: Option<u32>,
    /// The actor has these while the effect lasts.
    pub grants_tags: Vec<Name>,
    /// What it does to attributes.
    pub modifiers: Vec<Modifier>,
    /// `requires` and `blocked_by`: unless the target meets them, it is not applied.
    pub application: TagRequirements,
    /// `ongoing_requires` and `ongoing_blocked_by`: it is suspended while the target does not meet them.
    pub ongoing: TagRequirements,
    /// Applying it removes the lasting effects that have or grant one of these tags.
    pub removes: Vec<Name>,
    /// Gameplay events that the target gets when it is applied, and after each period.
    pub events: Vec<Name>,
    /// What the game should show and play.
    pub cues: Vec<Name>,
}

/// What an effect does to one attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Modifier {
    /// The attribute. If the actor lacks it, the modifier is skipped.
    pub attribute: Name,
    /// How the value is used.
    pub op: Op,
    /// How much.
    pub value: Magnitude,
}

/// How a modifier combines with an attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Op {
    /// Adds to it.
    #[default]
    Add,
    /// Multiplies it, after all additions.
    Multiply,
    /// Replaces it. The newest wins.
    Override,
}

/// Where a modifier's number comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Magnitude {
    /// This number.
    Fixed(f64),
    /// A number that whoever applies the effect gives, times `scale`, plus `offset`.
    Caller {
        /// The name that the caller gives it under.
        name: Name,
        /// Stands in if the caller gives none. Without it, that is an error.
        default: Option<f64>,
        /// The factor.
        scale: f64,
        /// Added last.
        offset: f64,
    },
    /// The current value of an attribute (0 if there is none), times `scale`, plus `offset`.
    Attribute {
        /// The attribute.
        name: Name,
        /// Whose it is.
        of: Subject,
        /// The factor.
        scale: f64,
        /// Added last.
        offset: f64,
    },
}

/// One of the two actors of an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// The actor that has the effect applied to it.
    #[default]
    Target,
    /// The actor that caused it.
    Instigator,
}

impl EffectDefinition {
    /// Reads an `[effects.NAME]` table.
    ///
    /// # Errors
    /// Every fault in it.
    pub fn parse(value: &Value) -> Result<Self, Vec<Fault>> {
        Reader::run(value, |table| {
            table.table(&[
                "tags",
                "duration",
                "period",
                "stack_limit",
                "grants_tags",
                "modifiers",
                "requires",
                "blocked_by",
                "ongoing_requires",
                "ongoing_blocked_by",
                "removes",
                "events",
                "cues",
            ]);
            let effect = Self {
                tags: table.names("tags"),
                duration: table.key("duration").and_then(|key| Duration::read(&key)).unwrap_or_default(),
                period: table.get("period"),
                stack_limit: table.get("stack_limit"),
                grants_tags: table.names("grants_tags"),
                modifiers: table.list("modifiers", Modifier::read),
                application: TagRequirements::read(table, ""),
                ongoing: TagRequirements::read(table, "ongoing_"),
                removes: table.names("removes"),
                events: table.names("events"),
                cues: table.names("cues"),
            };
            effect.validate(table);
            effect
        })
    }

    /// The definitions that this one names. An effect names only tags and attributes, so there are none.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        Vec::new()
    }

    fn validate(&self, table: &Reader<'_>) {
        let lasting_only = [
            ("period", self.period.is_some()),
            ("stack_limit", self.stack_limit.is_some()),
            ("grants_tags", !self.grants_tags.is_empty()),
            ("ongoing_requires", !self.ongoing.requires.is_empty()),
            ("ongoing_blocked_by", !self.ongoing.blocked_by.is_empty()),
        ];
        for (key, _) in lasting_only.into_iter().filter(|&(_, set)| set && !table.has("duration")) {
            let fault = Fault::new(format!("`{key}` does nothing in an instant effect"));
            table.fault(fault.help("add a `duration`, in seconds or \"infinite\"").within(key));
        }
        if let Some(period) = self.period.map(Seconds::get).filter(|&period| period < SHORTEST_PERIOD) {
            let fault = Fault::new(format!("a period of {period} seconds would repeat without end"));
            table.fault(fault.help(format!("give at least {SHORTEST_PERIOD}")).within("period"));
        }
        if self.stack_limit == Some(0) {
            let fault = Fault::new("a stack limit of 0 leaves no room for the effect");
            table.fault(fault.help("give 1 or more, or leave it out").within("stack_limit"));
        }
        for (index, &tag) in self.ongoing.blocked_by.iter().enumerate() {
            if let Some(own) = self.grants_tags.iter().find(|own| own.is_a(tag)) {
                let fault = Fault::new(format!(
                    "the effect grants `{own}`, which suspends it, so it would switch on and off without end"
                ));
                let help = "to keep it from being applied twice, use `blocked_by`";
                table.fault(fault.help(help).within(index).within("ongoing_blocked_by"));
            }
        }
    }
}

impl Modifier {
    fn read(table: &Reader<'_>) -> Option<Self> {
        table.table(&["attribute", "op", "value"])?;
        let attribute = table.required("attribute").and_then(|key| key.read());
        let op = table.get("op").unwrap_or_default();
        let value = table.required("value").and_then(|key| Magnitude::read(&key));
        Some(Self { attribute: attribute?, op, value: value? })
    }
}

impl Magnitude {
    fn read(table: &Reader<'_>) -> Option<Self> {
        if !table.value.is_object() {
            return table.read().map(Self::Fixed);
        }
        let (scale, offset) = (table.get("scale").unwrap_or(1.0), table.get("offset").unwrap_or(0.0));
        match (table.key("caller"), table.key("attribute")) {
            (Some(name), None) => {
                table.table(&["caller", "default", "scale", "offset"]);
                Some(Self::Caller { default: table.get("default"), name: name.read()?, scale, offset })
            }
            (None, Some(name)) => {
                table.table(&["attribute", "of", "scale", "offset"]);
                let of = table.get("of").unwrap_or_default();
                Some(Self::Attribute { name: name.read()?, of, scale, offset })
            }
            _ => {
                table.table(&["caller", "default", "attribute", "of", "scale", "offset"]);
                table.refuse(
                    Fault::new("a value needs exactly one of `caller` and `attribute`")
                        .help("write a number, { caller = \"Damage\" } or { attribute = \"Strength\" }"),
                )
            }
        }
    }
}
