//! What is wrong with a configuration value, and where in it.

use std::fmt;

use serde::de::{Expected, Unexpected};
use serde::{Deserialize, Serialize};

use crate::did_you_mean;

/// One step down into a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    /// An item of a list.
    Index(usize),
    /// An entry of a table.
    Key(String),
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

/// The way from a value to a part of it, outermost step first.
pub type Path = Vec<Step>;

/// What is wrong with a configuration value. Whoever read the file turns the path into a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    #[serde(default)]
    pub help: Option<String>,
    /// Where it is.
    #[serde(default)]
    pub path: Path,
}

impl Fault {
    /// A fault of the value as a whole.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, path: Path::new() }
    }

    /// Adds what to do.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Suggests the candidate nearest to `wrong`, or lists the candidates.
    #[must_use]
    pub fn suggest<S: AsRef<str>>(mut self, wrong: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        self.help = did_you_mean(wrong, candidates).or(self.help);
        self
    }

    /// Says that the path so far starts inside this key or item.
    #[must_use]
    pub fn within(mut self, step: impl Into<Step>) -> Self {
        self.path.insert(0, step.into());
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Fault {}

impl serde::de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message.to_string())
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Str(text) => format!("the text \"{text}\""),
            Unexpected::Signed(number) => format!("the number {number}"),
            Unexpected::Unsigned(number) => format!("the number {number}"),
            Unexpected::Float(number) => format!("the number {number}"),
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Map => "a table".to_owned(),
            other => other.to_string(),
        };
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "f32" | "f64" => "a number",
            "u8" => "a whole number from 0 to 255",
            "u16" => "a whole number from 0 to 65535",
            "u32" | "u64" | "usize" => "a whole number, 0 or more",
            "i8" | "i16" | "i32" | "i64" => "a whole number",
            "a string" => "text in quotes",
            "a boolean" => "true or false",
            "a sequence" => "a list in [ ]",
            other if other == "a map" || other.contains("struct ") || other.contains("tagged enum") => {
                "a table"
            }
            other => other,
        };
        Self::new(format!("expected {expected}, but found {found}"))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::new(format!("unknown value `{variant}`")).suggest(variant, expected)
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::new(format!("unknown key `{field}`")).help("remove it").suggest(field, expected)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(format!("the key `{field}` is missing")).help(format!("add `{field} = …`"))
    }
}
