//! `[effects.NAME]`

use playset_core::{Fault, Name, Reference, Seconds, Value};
use playset_reader::{Reader, Table};
use serde::Deserialize;

use super::{Duration, TagRequirements};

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
        playset_reader::read(value, Self::read)
    }

    #[doc(hidden)]
    pub fn read(reader: &Reader<'_>) -> Option<Self> {
        reader.table(|table| {
            let names = |key, about| table.key(key, about).names();
            let duration =
                table.key("duration", "Seconds, or \"infinite\". Without it, the effect is instant");
            let ongoing = ["ongoing_requires", "ongoing_blocked_by"];
            let effect = Self {
                tags: names("tags", "What kind of effect it is"),
                duration: Duration::read(&duration).unwrap_or_default(),
                period: table.key("period", "It acts when applied, and after each period").seconds(),
                stack_limit: table.key("stack_limit", "Applications join one effect, up to this many").get(),
                grants_tags: names("grants_tags", "The actor has these while it lasts"),
                modifiers: table.key("modifiers", "Changes of attributes").list(Modifier::read),
                application: TagRequirements::read(table, ["requires", "blocked_by"], "To get it, the actor"),
                ongoing: TagRequirements::read(table, ongoing, "For it not to be suspended, the actor"),
                removes: names("removes", "It removes lasting effects with these tags"),
                events: names("events", "Gameplay events that it sends"),
                cues: names("cues", "What to show and play"),
            };
            effect.validate(table);
            Some(effect)
        })
    }

    /// The definitions that this one names. An effect names only tags and attributes, so there are none.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        Vec::new()
    }

    fn validate(&self, table: &Table<'_>) {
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
    fn read(reader: &Reader<'_>) -> Option<Self> {
        reader.table(|table| {
            let attribute = table.required("attribute", "The attribute to change").get();
            let op = table.key("op", "How the value is used").default("add").get().unwrap_or_default();
            let value = Magnitude::read(&table.required("value", "By how much"));
            Some(Self { attribute: attribute?, op, value: value? })
        })
    }
}

impl Magnitude {
    fn read(reader: &Reader<'_>) -> Option<Self> {
        reader.either(Value::is_object, |it| it.table(Self::read_table), |it| it.get().map(Self::Fixed))
    }

    fn read_table(table: &Table<'_>) -> Option<Self> {
        let caller = table.key("caller", "A number from whoever applies the effect").get();
        let default = table.key("default", "Stands in if the caller gives none").get();
        let attribute = table.key("attribute", "The current value of this attribute").get();
        let of = table.key("of", "Whose attribute it is").default("target").get().unwrap_or_default();
        let scale = table.key("scale", "Multiplies it").or(1.0);
        let offset = table.key("offset", "Is added after that").or(0.0);
        if table.has("caller") == table.has("attribute") {
            return table.refuse(
                Fault::new("a value needs exactly one of `caller` and `attribute`")
                    .help("write a number, { caller = \"Damage\" } or { attribute = \"Strength\" }"),
            );
        }
        for (key, source) in [("default", "caller"), ("of", "attribute")] {
            if table.has(key) && !table.has(source) {
                table.fault(
                    Fault::new(format!("`{key}` goes only with `{source}`")).help("remove it").within(key),
                );
            }
        }
        match caller {
            Some(name) => Some(Self::Caller { name, default, scale, offset }),
            None => Some(Self::Attribute { name: attribute?, of, scale, offset }),
        }
    }
}
