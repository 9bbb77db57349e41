//! What designers write: effects, abilities and ability sets, read from configuration values.

mod ability;
mod about;
mod check;
mod effect;
mod formula;
mod mentions;
mod set;
mod targeting;

pub use ability::{AbilityDefinition, Start};
pub use about::About;
pub use check::check;
pub(crate) use check::{cycles, spell_cycle};
pub(crate) use effect::{Combine, StackBy};
pub use effect::{EffectDefinition, Magnitude, Modifier, Op, Subject};
pub(crate) use formula::{Formula, Formulas, Slot, Source};
pub use mentions::{Mention, Word};
use playset_core::{DefinitionKind, Fault, Name, Reference, Seconds, Step, Value};
use playset_reader::{Reader, Table};
pub use set::{AbilityGrant, AbilitySetDefinition, AttributeDefinition, Limit};
pub use targeting::{Confirm, Targeter, Targeting};

/// How long an effect or an ability lasts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Duration {
    /// No time at all: the key was left out.
    #[default]
    Instant,
    /// This long. It is zero if a magnitude gives the time.
    For(Seconds),
    /// Until something ends it.
    Infinite,
}

impl Duration {
    fn read(reader: &Reader<'_>, formulas: &mut Formulas) -> Option<Self> {
        let infinite = |word: &Reader<'_>| {
            let text = word.get::<String>();
            word.narrow("enum", ["infinite"]);
            match text?.as_str() {
                "infinite" => Some(Self::Infinite),
                other => word.refuse(
                    Fault::new(format!("`{other}` is not a duration"))
                        .help("give a number of seconds, or \"infinite\""),
                ),
            }
        };
        formulas.read((Slot::Duration, reader), Self::For(Seconds::default()), |plain| {
            plain.either(Value::is_string, infinite, |number| number.seconds().map(Self::For))
        })
    }
}

/// Tags that an actor must have, and tags that it must not. Having `A.B` counts as having `A`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TagRequirements {
    /// The actor must have all of these.
    pub requires: Vec<Name>,
    /// The actor must have none of these.
    pub blocked_by: Vec<Name>,
}

impl TagRequirements {
    /// Whether every actor meets them.
    pub fn is_empty(&self) -> bool {
        self.requires.is_empty() && self.blocked_by.is_empty()
    }

    /// `who` begins the sentence that an editor shows, as in "The owner".
    fn read(table: &Table<'_>, [requires, blocked_by]: [&'static str; 2], who: &str) -> Self {
        Self {
            requires: table.key(requires, format_args!("{who} must have all of these")).names(),
            blocked_by: table.key(blocked_by, format_args!("{who} must have none of these")).names(),
        }
    }
}

fn effect_references<'a>(effects: &'a [Name], within: &'a [&str]) -> impl Iterator<Item = Reference> + 'a {
    effects.iter().enumerate().map(move |(index, &name)| Reference {
        kind: DefinitionKind::Effect,
        name,
        path: within.iter().map(|&key| Step::from(key)).chain([index.into()]).collect(),
    })
}

fn is_of_kind(own: Name, tags: &[Name], kind: Name) -> bool {
    own == kind || kind.as_str().is_empty() || tags.iter().any(|tag| tag.is_a(kind))
}
