//! `[effects.NAME]`

use std::borrow::Cow;

use playset_core::{Fault, Name, Reference, Seconds, Value};
use playset_reader::{Reader, Table};
use serde::Deserialize;

use super::about::Derived;
use super::set::grant_references;
use super::{AbilityGrant, About, Duration, Formula, Formulas, Slot, TagRequirements};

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
    /// Its `label`, `icon` and `data`.
    pub about: About,
    pub(crate) blocks_effects: Vec<Name>,
    pub(crate) grants_abilities: Vec<AbilityGrant>,
    pub(crate) waits_a_period: bool,
    pub(crate) stack_by: StackBy,
    pub(crate) combine: Combine,
    pub(crate) formulas: Formulas,
    pub(crate) derived: Derived,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StackBy {
    #[default]
    Target,
    Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Combine {
    #[default]
    All,
    Strongest,
}

/// What an effect does to one attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Modifier {
    /// The attribute. If the actor lacks it, the modifier is skipped.
    pub attribute: Name,
    /// How the value is used.
    pub op: Op,
    /// How much, short of any `table`, `times` and `live`.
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

impl Op {
    /// What it makes of a base value.
    #[inline]
    pub(crate) fn apply(self, base: f64, value: f64) -> f64 {
        match self {
            Self::Add => base + value,
            Self::Multiply => base * value,
            Self::Override => value,
        }
    }

    /// How much it does with this value, to compare it with itself.
    pub(crate) fn strength(self, base: f64, value: f64) -> f64 {
        match self {
            Self::Add => value.abs(),
            Self::Multiply => (value - 1.0).abs(),
            Self::Override => (value - base).abs(),
        }
    }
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
            let mut formulas = Formulas::default();
            let mut modifiers = Vec::new();
            for (modifier, formula) in table.key("modifiers", "Changes of attributes").list(Modifier::read) {
                if formula != modifier.value.into() {
                    formulas.set(Slot::Modifier(modifiers.len()), formula);
                }
                modifiers.push(modifier);
            }
            let stack_by = table.key("stack_by", "With \"source\", each instigator has its own stack");
            let combine =
                table.key("combine", "With \"strongest\", only the application that does most counts");
            let effect = Self {
                tags: names("tags", "What kind of effect it is"),
                duration: Duration::read(&duration, &mut formulas).unwrap_or_default(),
                period: table.key("period", "It acts when applied, and after each period").seconds(),
                stack_limit: table.key("stack_limit", "Applications join one effect, up to this many").get(),
                grants_tags: names("grants_tags", "The actor has these while it lasts"),
                modifiers,
                application: TagRequirements::read(table, ["requires", "blocked_by"], "To get it, the actor"),
                ongoing: TagRequirements::read(table, ongoing, "For it not to be suspended, the actor"),
                removes: names("removes", "It removes lasting effects with these tags"),
                events: names("events", "Gameplay events that it sends"),
                cues: names("cues", "What to show and play"),
                about: About::read(table),
                blocks_effects: names(
                    "blocks_effects",
                    "No effect with one of these tags is applied meanwhile",
                ),
                grants_abilities: table
                    .key("grants_abilities", "The actor has these while it lasts")
                    .list(AbilityGrant::read),
                waits_a_period: !table
                    .key("act_on_apply", "Whether it acts before its first period")
                    .or(true),
                stack_by: stack_by.default("target").get().unwrap_or_default(),
                combine: combine.default("all").get().unwrap_or_default(),
                formulas,
                derived: Derived::of(reader),
            };
            effect.validate(table);
            Some(effect)
        })
    }

    /// The abilities and input actions that it names.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        grant_references(&self.grants_abilities, "grants_abilities")
    }

    /// The table that it was read from.
    #[doc(hidden)]
    pub fn written(&self) -> &Value {
        &self.derived.written
    }

    /// Whether `kind` is its name, which is `own`, or one of its `tags` or a parent of one. The empty name fits all.
    #[doc(hidden)]
    pub fn is_of_kind(&self, own: Name, kind: Name) -> bool {
        super::is_of_kind(own, &self.tags, kind)
    }

    /// That of the modifier at this place.
    #[inline]
    pub(crate) fn formula(&self, at: usize) -> Cow<'_, Formula> {
        self.formulas
            .get(Slot::Modifier(at))
            .map_or_else(|| Cow::Owned(self.modifiers[at].value.into()), Cow::Borrowed)
    }

    /// The modifiers that follow attributes, by their places.
    pub(crate) fn live_formulas(&self) -> impl Iterator<Item = (usize, &Formula)> {
        self.formulas.iter().filter_map(|(slot, formula)| match *slot {
            Slot::Modifier(at) if formula.live && at < self.modifiers.len() => Some((at, formula)),
            _ => None,
        })
    }

    fn validate(&self, table: &Table<'_>) {
        let lasting_only = [
            ("period", self.period.is_some()),
            ("stack_limit", self.stack_limit.is_some()),
            ("grants_tags", !self.grants_tags.is_empty()),
            ("grants_abilities", !self.grants_abilities.is_empty()),
            ("blocks_effects", !self.blocks_effects.is_empty()),
            ("combine", self.combine != Combine::All),
            ("ongoing_requires", !self.ongoing.requires.is_empty()),
            ("ongoing_blocked_by", !self.ongoing.blocked_by.is_empty()),
        ];
        for (key, _) in lasting_only.into_iter().filter(|&(_, set)| set && !table.has("duration")) {
            let fault = Fault::new(format!("`{key}` does nothing in an instant effect"));
            table.fault(fault.help("add a `duration`, in seconds or \"infinite\"").within(key));
        }
        for (key, is_set, partner) in [
            ("act_on_apply", self.waits_a_period, "period"),
            ("stack_by", self.stack_by != StackBy::Target, "stack_limit"),
        ] {
            if is_set && !table.has(partner) {
                let fault = Fault::new(format!("`{key}` does nothing without a `{partner}`"));
                table.fault(fault.help("add one, or remove it").within(key));
            }
        }
        for (at, formula) in self.live_formulas() {
            let own = self.modifiers[at].attribute;
            let follows_itself = formula.of == Subject::Target
                && self.period.is_none()
                && formula.attributes().any(|(_, name)| name == own);
            let fault = if !table.has("duration") {
                Fault::new("`live` does nothing in an instant effect").help("add a `duration`, or remove it")
            } else if follows_itself {
                Fault::new(format!("`{own}` would follow itself without end"))
                    .help("remove `live`, or use `op = \"multiply\"` with a plain number")
            } else {
                continue;
            };
            table.fault(fault.within("live").within("value").within(at).within("modifiers"));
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
    fn read(reader: &Reader<'_>) -> Option<(Self, Formula)> {
        reader.table(|table| {
            let attribute = table.required("attribute", "The attribute to change").get();
            let op = table.key("op", "How the value is used").default("add").get().unwrap_or_default();
            let formula = table.required("value", "By how much").either(
                Value::is_object,
                |it| it.table(|table| Formula::read(table, true)),
                |it| it.get().map(|number| Magnitude::Fixed(number).into()),
            )?;
            Some((Self { attribute: attribute?, op, value: formula.to_magnitude() }, formula))
        })
    }
}
