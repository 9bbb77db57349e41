//! The JSON Schema of a type that has only serde's derives.
//!
//! Each probe leads the type's `Deserialize` down one path, and stops it at what it asks for there. So a type
//! that checks its values is traced too. What cannot be seen that way, such as an untagged enum, may be anything.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};
use serde_json::{Map, Value, json};

/// Ends a type that holds itself with no struct or enum in between.
const DEEPEST: usize = 16;

type Names = &'static [&'static str];

/// The schema (draft 7) of what [`from_value`](crate::from_value) reads as a `T`.
pub fn schema_of<T: DeserializeOwned>() -> Value {
    let run = |probe: Probe<'_>| T::deserialize(probe).err().unwrap_or(Found::Nothing);
    Tracer { run: &run, path: Vec::new(), open: Vec::new() }.schema()
}

#[derive(Clone, Copy)]
enum Step {
    /// A field, or the content of a variant.
    Named(&'static str),
    /// What a list, a map or an option holds.
    Inside,
}

/// What the type asked for at the end of the path.
#[derive(Debug)]
enum Found {
    Plain(Value),
    Option,
    List(Option<usize>),
    Map,
    Struct(&'static str, Names),
    Enum(&'static str, Names),
    UnitVariant,
    /// What a struct said to the table that it was given.
    Missing(String),
    Twice,
    Nothing,
}

struct Tracer<'a> {
    run: &'a dyn Fn(Probe<'_>) -> Found,
    path: Vec<Step>,
    /// The structs and enums that the path is in.
    open: Vec<(&'static str, Names)>,
}

impl Tracer<'_> {
    fn probe(&self, given: Option<&Value>) -> Found {
        (self.run)(Probe { path: &self.path, given })
    }

    fn at<T>(&mut self, step: Step, look: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let found = look(self);
        self.path.pop();
        found
    }

    fn schema(&mut self) -> Value {
        match self.probe(None) {
            _ if self.path.len() > DEEPEST => json!({}),
            Found::Plain(schema) => schema,
            Found::Option => self.at(Step::Inside, Self::schema),
            Found::List(None) => json!({ "type": "array", "items": self.at(Step::Inside, Self::schema) }),
            // Only the first item can be reached with no value for it, and the others may differ.
            Found::List(Some(count)) => {
                let first = self.at(Step::Inside, Self::schema);
                json!({ "type": "array", "items": [first], "minItems": count, "maxItems": count })
            }
            Found::Map => {
                json!({ "type": "object", "additionalProperties": self.at(Step::Inside, Self::schema) })
            }
            Found::Struct(name, fields) => self.once((name, fields), |tracer| tracer.table(fields)),
            Found::Enum(name, variants) => self.once((name, variants), |tracer| tracer.choice(variants)),
            Found::UnitVariant | Found::Missing(_) | Found::Twice | Found::Nothing => json!({}),
        }
    }

    /// A type may be anything inside itself.
    fn once(&mut self, kind: (&'static str, Names), trace: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.open.contains(&kind) {
            return json!({});
        }
        self.open.push(kind);
        let schema = trace(self);
        self.open.pop();
        schema
    }

    fn table(&mut self, fields: Names) -> Value {
        let properties = Map::from_iter(
            fields.iter().map(|&field| (field.to_owned(), self.at(Step::Named(field), Self::schema))),
        );
        // The type names one missing field at a time. A sample that it refuses leaves the rest optional.
        let (mut given, mut required) = (json!({}), Vec::new());
        while let Found::Missing(field) = self.probe(Some(&given))
            && let Some(schema) = properties.get(&field).filter(|_| given.get(&field).is_none())
        {
            // Under another name for it, the field comes twice.
            let is_alias = |other: &String| {
                let both = json!({ other: sample(schema), &field: sample(schema) });
                matches!(self.probe(Some(&both)), Found::Twice)
            };
            if !properties.keys().any(is_alias) {
                required.push(field.clone());
            }
            given[field] = sample(schema);
        }
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    }

    fn choice(&mut self, variants: Names) -> Value {
        let (mut words, mut tables) = (Vec::new(), Vec::new());
        for &variant in variants {
            if matches!(self.at(Step::Named(variant), |tracer| tracer.probe(None)), Found::UnitVariant) {
                words.push(variant);
            } else {
                let content = self.at(Step::Named(variant), Self::schema);
                tables.push(json!({
                    "type": "object",
                    "properties": { variant: content },
                    "required": [variant],
                    "additionalProperties": false,
                }));
            }
        }
        if tables.is_empty() {
            return json!({ "enum": words });
        }
        tables.extend((!words.is_empty()).then(|| json!({ "enum": words })));
        json!({ "anyOf": tables })
    }
}

/// A value that fits a traced schema.
fn sample(schema: &Value) -> Value {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    match schema["type"].as_str() {
        Some("boolean") => json!(true),
        Some("integer" | "number") => json!(1),
        Some("string") => json!("a"),
        Some("array") => {
            (0..schema["minItems"].as_u64().unwrap_or(0)).map(|_| sample(&schema["items"][0])).collect()
        }
        Some(_) => {
            let required = list("required").filter_map(Value::as_str);
            required.map(|field| (field, sample(&schema["properties"][field]))).collect()
        }
        None => list("enum").next().cloned().or(list("anyOf").next().map(sample)).unwrap_or(json!(1)),
    }
}

impl std::fmt::Display for Found {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::error::Error for Found {}

impl de::Error for Found {
    fn custom<T: std::fmt::Display>(_: T) -> Self {
        Self::Nothing
    }
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    path: &'a [Step],
    /// What to give the struct at the path's end.
    given: Option<&'a Value>,
}

impl Probe<'_> {
    /// Goes one step further, or says what is here.
    fn step<T>(self, here: Found, go: impl FnOnce(Entry<'_>) -> Result<T, Found>) -> Result<T, Found> {
        let Some((&step, path)) = self.path.split_first() else { return Err(here) };
        let key = if let Step::Named(name) = step { name } else { "a" };
        go(Entry { key, rest: Self { path, ..self } })
    }
}

macro_rules! plain {
    ($($($method:ident)+ => $schema:tt,)*) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Found> {
            Err(Found::Plain(json!($schema)))
        }
    )+)*};
}

impl<'de> de::Deserializer<'de> for Probe<'_> {
    type Error = Found;

    plain! {
        deserialize_bool => { "type": "boolean" },
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128 => { "type": "integer" },
        deserialize_u8 => { "type": "integer", "minimum": 0, "maximum": 255 },
        deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128 => { "type": "integer", "minimum": 0 },
        deserialize_f32 deserialize_f64 => { "type": "number" },
        deserialize_char deserialize_str deserialize_string => { "type": "string" },
        deserialize_unit => { "type": "object", "properties": {}, "additionalProperties": false },
        deserialize_any deserialize_bytes deserialize_byte_buf deserialize_identifier deserialize_ignored_any => {},
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Found> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Found> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Found> {
        self.step(Found::Option, |entry| visitor.visit_some(entry.rest))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Found> {
        self.step(Found::List(None), |entry| visitor.visit_seq(entry))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, Found> {
        self.step(Found::List(Some(count)), |entry| visitor.visit_seq(entry))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Found> {
        self.deserialize_tuple(count, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Found> {
        self.step(Found::Map, |entry| visitor.visit_map(entry))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Found> {
        let Some(given) = self.given.filter(|_| self.path.is_empty()) else {
            return self.step(Found::Struct(name, fields), |entry| visitor.visit_map(entry));
        };
        let complaint = given.clone().deserialize_any(visitor).err().map(|error| error.to_string());
        let field =
            |start: &str| Some(complaint.as_ref()?.strip_prefix(start)?.strip_suffix('`')?.to_owned());
        let twice = field("duplicate field `").map(|_| Found::Twice);
        Err(field("missing field `").map(Found::Missing).or(twice).unwrap_or(Found::Nothing))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Found> {
        self.step(Found::Enum(name, variants), |entry| visitor.visit_enum(entry))
    }
}

/// The one item, field or variant that leads on. Its value is always an error, so no second is asked for.
struct Entry<'a> {
    key: &'static str,
    rest: Probe<'a>,
}

impl<'de> de::SeqAccess<'de> for Entry<'_> {
    type Error = Found;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Found> {
        seed.deserialize(self.rest).and(Err(Found::Nothing))
    }
}

impl<'de> de::MapAccess<'de> for Entry<'_> {
    type Error = Found;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Found> {
        seed.deserialize(StrDeserializer::new(self.key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Found> {
        seed.deserialize(self.rest).and(Err(Found::Nothing))
    }
}

impl<'de> de::EnumAccess<'de> for Entry<'_> {
    type Error = Found;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Found> {
        Ok((seed.deserialize(StrDeserializer::new(self.key))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Entry<'_> {
    type Error = Found;

    fn unit_variant(self) -> Result<(), Found> {
        Err(Found::UnitVariant)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Found> {
        seed.deserialize(self.rest)
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, Found> {
        de::Deserializer::deserialize_tuple(self.rest, count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Found> {
        de::Deserializer::deserialize_struct(self.rest, self.key, fields, visitor)
    }
}

#[cfg(test)]
mod tests {
    #![allow(dead_code)]
    use std::collections::BTreeMap;

    use serde::Deserialize;

    use super::*;
    use crate::{Name, Seconds};

    #[derive(Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Knot {
        Loose,
        Tight { turns: u32 },
        Double(Box<Knot>),
    }

    #[derive(Deserialize)]
    struct Rope {
        #[serde(alias = "colour")]
        color: bool,
        class: Name,
        ends: [f32; 2],
        knot: Knot,
        fray: Option<Seconds>,
        #[serde(default)]
        more: BTreeMap<String, Vec<Value>>,
        last: i32,
    }

    #[test]
    fn a_schema_has_every_field_and_variant_and_knows_which_are_required() {
        let schema = schema_of::<Rope>();
        assert_eq!(schema["required"], json!(["class", "ends", "knot", "last"]));
        let fields = &schema["properties"];
        assert_eq!(
            (&fields["colour"]["type"], &fields["fray"]["type"]),
            (&json!("boolean"), &json!("number"))
        );
        assert_eq!(
            (&fields["ends"]["items"][0]["type"], &fields["ends"]["maxItems"]),
            (&json!("number"), &json!(2))
        );
        assert_eq!(fields["more"]["additionalProperties"], json!({ "type": "array", "items": {} }));
        let knots = &fields["knot"]["anyOf"];
        assert_eq!(knots[0]["properties"]["tight"]["required"], json!(["turns"]));
        assert_eq!(
            (&knots[1]["properties"]["double"], &knots[2]),
            (&json!({}), &json!({ "enum": ["loose"] }))
        );
    }
}
