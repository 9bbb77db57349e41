//! Reads typed data out of a [`Value`], and keeps track of where it went wrong.

use std::fmt;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{DeserializeSeed, Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::{Fault, Name, Path, Value};

/// The kinds of definition that a manifest, an experience or an action set may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DefinitionKind {
    /// `[input_actions.NAME]`
    InputAction = 0,
    /// `[input_contexts.NAME]`
    InputContext = 1,
    /// `[effects.NAME]`
    Effect = 2,
    /// `[abilities.NAME]`
    Ability = 3,
    /// `[ability_sets.NAME]`
    AbilitySet = 4,
    /// `[player_options.NAME]`
    PlayerOption = 5,
}

impl DefinitionKind {
    /// Every kind, in the order of their numbers.
    pub const ALL: &[Self] = &[
        Self::InputAction,
        Self::InputContext,
        Self::Effect,
        Self::Ability,
        Self::AbilitySet,
        Self::PlayerOption,
    ];

    /// The table that holds definitions of this kind.
    pub const fn section(self) -> &'static str {
        ["input_actions", "input_contexts", "effects", "abilities", "ability_sets", "player_options"]
            [self as usize]
    }
}

impl fmt::Display for DefinitionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            ["input action", "input context", "effect", "ability", "ability set", "player option"]
                [*self as usize],
        )
    }
}

/// A place where one definition names another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// What the name must be.
    pub kind: DefinitionKind,
    /// The name.
    pub name: Name,
    /// Where it stands in the definition that uses it.
    pub path: Path,
}

/// Reads a `T`. Unknown keys are refused, and `1` and `1.0` both do wherever a number goes.
///
/// # Errors
/// The first fault, with its path and, for a misspelling, the nearest name.
pub fn from_value<'v, T: Deserialize<'v>>(value: &'v Value) -> Result<T, Fault> {
    T::deserialize(Reader { value, strict: true })
}

/// Like [`from_value`], but the outermost table may have keys that `T` does not.
///
/// # Errors
/// As [`from_value`].
pub fn from_value_ignoring_unknown<'v, T: Deserialize<'v>>(value: &'v Value) -> Result<T, Fault> {
    T::deserialize(Reader { value, strict: false })
}

struct Reader<'v> {
    value: &'v Value,
    strict: bool,
}

impl<'v> Deserializer<'v> for Reader<'v> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => match (number.as_u64(), number.as_i64(), number.as_f64().unwrap_or(0.0))
            {
                (Some(whole), ..) => visitor.visit_u64(whole),
                (_, Some(whole), _) => visitor.visit_i64(whole),
                (.., real) if real.fract() == 0.0 && real.abs() < 9e15 => visitor.visit_i64(real as i64),
                (.., real) => visitor.visit_f64(real),
            },
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(list) => {
                let mut items = Items { list, next: 0 };
                let read = visitor.visit_seq(&mut items)?;
                if items.next < list.len() {
                    return Err(Fault::new(format!(
                        "expected {} items, but found {}",
                        items.next,
                        list.len()
                    )));
                }
                Ok(read)
            }
            Value::Object(table) => visitor.visit_map(Entries { rest: table.iter(), current: None }),
        }
    }

    fn deserialize_f32<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value.as_f64() {
            Some(number) if number.abs() > f64::from(f32::MAX) => {
                Err(Fault::new(format!("{number:e} is too large")).help("stay within ±3e38"))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value.as_object().map(|table| table.keys().next()) {
            Some(Some(key)) if self.strict => Err(Fault::unknown_field(key, &[]).within(key.as_str())),
            Some(_) => visitor.visit_unit(),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'v>>(self, _: &'static str, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'v>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'v>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.value {
            Value::Array(_) => Err(Fault::new("expected a table, but found a list")),
            Value::Object(table) if self.strict => {
                match table.keys().find(|key| !fields.contains(&key.as_str())) {
                    Some(key) => Err(Fault::unknown_field(key, fields).within(key.as_str())),
                    None => self.deserialize_any(visitor),
                }
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'v>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.value {
            Value::String(text) => visitor.visit_enum(BorrowedStrDeserializer::new(text)),
            Value::Object(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Entries { rest: table.iter(), current: None }))
            }
            other => {
                Err(Fault::new(format!("expected a word in quotes, but found {other}")).suggest("", variants))
            }
        }
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'v>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f64 char str string bytes byte_buf
        seq tuple tuple_struct map identifier ignored_any
    }
}

struct Items<'v> {
    list: &'v [Value],
    next: usize,
}

impl<'v> SeqAccess<'v> for Items<'v> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'v>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let index = self.next;
        let Some(value) = self.list.get(index) else { return Ok(None) };
        self.next += 1;
        seed.deserialize(Reader { value, strict: true }).map(Some).map_err(|fault| fault.within(index))
    }
}

struct Entries<'v> {
    rest: serde_json::map::Iter<'v>,
    current: Option<(&'v String, &'v Value)>,
}

impl<'v> MapAccess<'v> for Entries<'v> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'v>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.current = self.rest.next();
        let Some((key, _)) = self.current else { return Ok(None) };
        seed.deserialize(BorrowedStrDeserializer::new(key))
            .map(Some)
            .map_err(|fault: Fault| fault.within(key.as_str()))
    }

    fn next_value_seed<S: DeserializeSeed<'v>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, value) =
            self.current.take().ok_or_else(|| Fault::new("a value was read before its key"))?;
        seed.deserialize(Reader { value, strict: true }).map_err(|fault| fault.within(key.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Seconds, Step};

    #[derive(Debug, Deserialize, PartialEq)]
    struct Gun {
        clip: u32,
        #[serde(default)]
        delays: Vec<Seconds>,
    }

    #[test]
    fn whole_numbers_read_in_either_spelling() {
        let gun: Gun = from_value(&json!({ "clip": 20.0, "delays": [1] })).unwrap();
        assert_eq!(gun, Gun { clip: 20, delays: vec![Seconds::new(1.0)] });
    }

    #[test]
    fn faults_carry_their_path_and_a_suggestion() {
        let fault = from_value::<Gun>(&json!({ "clip": 1, "delays": [1, -1] })).unwrap_err();
        assert_eq!(fault.path, [Step::from("delays"), Step::from(1)]);
        let misspelt = json!({ "clip": 1, "dleays": [] });
        assert_eq!(from_value::<Gun>(&misspelt).unwrap_err().help.unwrap(), "did you mean `delays`?");
        assert!(from_value_ignoring_unknown::<Gun>(&misspelt).is_ok());
    }
}
