//! The options that packs offer to players, as files give them.

use playset_core::{Fault, Name, Value};
use playset_reader::{Reader, Table};
use serde_json::json;

use super::Wording;

/// Which values an option takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum OptionKind {
    /// A number.
    #[non_exhaustive]
    Number {
        /// The least, which may be infinite.
        min: f64,
        /// The greatest, which may be infinite.
        max: f64,
        /// By how much a slider moves.
        step: f64,
    },
    /// `true` or `false`.
    Flag,
    /// One of these words or numbers.
    Choice(Vec<Value>),
}

/// Something that each player sets for themselves, such as a look speed: a `[player_options.NAME]` table.
///
/// ```
/// use playset_input::OptionDefinition;
///
/// let faults = OptionDefinition::parse(&serde_json::json!({ "default": 0, "min": 1 })).unwrap_err();
/// assert_eq!(faults[0].message, "the default cannot be 0");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct OptionDefinition {
    pub(crate) default: Value,
    pub(crate) kind: OptionKind,
    pub(crate) wording: Wording,
}

impl OptionDefinition {
    /// Reads the table.
    ///
    /// # Errors
    /// Every fault, each with its path.
    pub fn parse(value: &Value) -> Result<Self, Vec<Fault>> {
        playset_reader::read(value, Self::read)
    }

    #[doc(hidden)]
    pub fn read(reader: &Reader<'_>) -> Option<Self> {
        reader.table(|table| {
            let default = scalar(&table.required("default", "A number, a flag, or one of `choices`"));
            let choices =
                table.key("choices", "The words or numbers that a player chooses from").list(scalar);
            let min = table.key("min", "The least number").get();
            let max = table.key("max", "The greatest number").get();
            let step = table.key("step", "By how much a slider moves").amount("step");
            let wording = Wording::read(table);
            let default = default.filter(|_| table.is_sound())?;
            let kind = kind(table, &default, choices, [min, max, step])?;
            let option = Self { default, kind, wording };
            match option.admit(&option.default) {
                Some(default) => Some(Self { default, ..option }),
                None => {
                    let fault = Fault::new(format!("the default cannot be {}", option.default));
                    table.refuse(fault.help(option.advice()).within("default"))
                }
            }
        })
    }

    /// The value as this option keeps it, if it is in range.
    pub(crate) fn admit(&self, value: &Value) -> Option<Value> {
        match &self.kind {
            OptionKind::Number { min, max, .. } => {
                value.as_f64().filter(|number| (min..=max).contains(&number)).map(Value::from)
            }
            OptionKind::Flag => value.as_bool().map(Value::from),
            OptionKind::Choice(choices) => {
                let is_same =
                    |own: &&Value| *own == value || (own.is_number() && own.as_f64() == value.as_f64());
                choices.iter().find(is_same).cloned()
            }
        }
    }

    /// Like [`admit`](Self::admit), with the reason.
    pub(crate) fn check(&self, name: Name, value: &Value) -> Result<Value, Fault> {
        self.admit(value).ok_or_else(|| {
            let shown = String::from_iter(value.to_string().chars().take(80));
            Fault::new(format!("the option `{name}` cannot be {shown}")).help(self.advice())
        })
    }

    /// The ends of its range, or all that it can be.
    pub(crate) fn extremes(&self) -> Vec<Value> {
        match &self.kind {
            OptionKind::Number { min, max, .. } => {
                [*min, *max].into_iter().filter(|end| end.is_finite()).map(Value::from).collect()
            }
            OptionKind::Flag => vec![true.into(), false.into()],
            OptionKind::Choice(choices) => choices.clone(),
        }
    }

    fn advice(&self) -> String {
        match &self.kind {
            OptionKind::Number { min, max, .. } => match (min.is_finite(), max.is_finite()) {
                (true, true) => format!("give a number from {min} to {max}"),
                (true, false) => format!("give a number, {min} or more"),
                (false, true) => format!("give a number, {max} or less"),
                (false, false) => "give a number".to_owned(),
            },
            OptionKind::Flag => "give true or false".to_owned(),
            OptionKind::Choice(choices) => {
                format!(
                    "choose from {}",
                    Vec::from_iter(choices.iter().take(20).map(Value::to_string)).join(", ")
                )
            }
        }
    }
}

fn scalar(reader: &Reader<'_>) -> Option<Value> {
    reader.allow(|| json!({ "anyOf": [{ "type": "number" }, { "type": "boolean" }, { "type": "string" }] }));
    match reader.value()? {
        value @ (Value::Number(_) | Value::Bool(_) | Value::String(_)) => Some(value.clone()),
        _ => reader
            .refuse(Fault::new("an option cannot have this value").help("give a number, a flag or a word")),
    }
}

fn kind(
    table: &Table<'_>,
    default: &Value,
    choices: Vec<Value>,
    [min, max, step]: [Option<f64>; 3],
) -> Option<OptionKind> {
    let refuse =
        |key: &str, message: &str, help: &str| table.refuse(Fault::new(message).help(help).within(key));
    let is_number = default.is_number() && !table.has("choices");
    if let Some(key) = ["min", "max", "step"].into_iter().find(|key| table.has(key) && !is_number) {
        return refuse(key, &format!("only a number with no `choices` has `{key}`"), "remove it");
    }
    let (min, max) = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
    match default {
        _ if (1..=256).contains(&choices.len()) => Some(OptionKind::Choice(choices)),
        _ if table.has("choices") => refuse("choices", "an option has 1 to 256 choices", "list them in [ ]"),
        Value::Bool(_) => Some(OptionKind::Flag),
        Value::String(_) => {
            refuse("default", "a word needs `choices`", "list the words, as in `choices = [\"a\", \"b\"]`")
        }
        _ if min > max => refuse("max", &format!("`max` ({max}) is below `min` ({min})"), "swap them"),
        _ if step == Some(0.0) => refuse("step", "a step cannot be 0", "give more, or leave it out"),
        _ => {
            // The power of ten that gives a slider 20 to 200 steps.
            let usual =
                Some(10_f64.powf(((max - min) / 20.0).log10().floor())).filter(|step| step.is_normal());
            Some(OptionKind::Number { min, max, step: step.or(usual).unwrap_or(0.1) })
        }
    }
}
