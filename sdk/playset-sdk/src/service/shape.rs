//! Describes the structure of a type by letting it deserialize itself from made-up data.
//!
//! The text is part of a method's key, so it is frozen like the rest of the boundary. It has field and
//! variant names but no type names: renaming a struct breaks nobody, and changing a field does.

use std::collections::BTreeMap;

use serde::de::value::{Error, U32Deserializer};
use serde::de::{DeserializeSeed, EnumAccess, Error as _, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Stands for a type that only a self-describing format could read.
pub(super) const UNKNOWN: char = '?';
/// From this depth on, options and lists are empty, which ends a recursive type.
const DEEPEST: usize = 12;
const MOST_PASSES: usize = 4096;

type Names = &'static [&'static str];

/// The shape of `T`, such as `{at: [f32, f32], tags: list<str>}`.
pub fn shape<'de, T: Deserialize<'de>>() -> String {
    let mut tracer = Tracer::default();
    let mut longest = String::new();
    // One pass sees one variant of each enum. A type that refuses the made-up data ends its pass early.
    for _ in 0..MOST_PASSES {
        tracer.text.clear();
        tracer.depth = 0;
        let _ = T::deserialize(&mut tracer);
        if tracer.text.len() > longest.len() {
            longest.clone_from(&tracer.text);
        }
        if tracer.visits.iter().all(|(variants, &visits)| visits >= variants.len()) {
            break;
        }
    }
    let payloads = tracer.payloads.iter().filter(|(_, payload)| !payload.is_empty());
    payloads.fold(longest, |text, ((_, variant), payload)| format!("{text} where {variant} = {payload}"))
}

#[derive(Default)]
struct Tracer {
    text: String,
    depth: usize,
    visits: BTreeMap<Names, usize>,
    payloads: BTreeMap<(Names, &'static str), String>,
}

impl Tracer {
    fn nested<T>(
        &mut self,
        open: &str,
        close: char,
        body: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth > 2 * DEEPEST {
            return Err(Error::custom("endless type"));
        }
        self.text.push_str(open);
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        self.text.push(close);
        result
    }

    fn items(&mut self, count: usize, names: Names) -> Items<'_> {
        Items { tracer: self, count, names, next: 0 }
    }

    fn sample_count(&self) -> usize {
        usize::from(self.depth < DEEPEST)
    }
}

macro_rules! leaves {
    ($($method:ident $text:literal => $visit:ident($($sample:expr)?),)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.text.push_str($text);
            visitor.$visit($($sample)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Tracer {
    type Error = Error;

    leaves! {
        deserialize_bool "bool" => visit_bool(true),
        deserialize_i8 "i8" => visit_i8(1),
        deserialize_i16 "i16" => visit_i16(1),
        deserialize_i32 "i32" => visit_i32(1),
        deserialize_i64 "i64" => visit_i64(1),
        deserialize_i128 "i128" => visit_i128(1),
        deserialize_u8 "u8" => visit_u8(1),
        deserialize_u16 "u16" => visit_u16(1),
        deserialize_u32 "u32" => visit_u32(1),
        deserialize_u64 "u64" => visit_u64(1),
        deserialize_u128 "u128" => visit_u128(1),
        deserialize_f32 "f32" => visit_f32(1.0),
        deserialize_f64 "f64" => visit_f64(1.0),
        deserialize_char "char" => visit_char('a'),
        deserialize_str "str" => visit_borrowed_str("a"),
        deserialize_string "str" => visit_borrowed_str("a"),
        deserialize_bytes "list<u8>" => visit_borrowed_bytes(b"a"),
        deserialize_byte_buf "list<u8>" => visit_borrowed_bytes(b"a"),
        deserialize_unit "()" => visit_unit(),
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.text.push(UNKNOWN);
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.nested("option<", '>', |tracer| {
            if tracer.depth < DEEPEST { visitor.visit_some(tracer) } else { visitor.visit_none() }
        })
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.nested("list<", '>', |tracer| visitor.visit_seq(tracer.items(tracer.sample_count(), &[])))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, Error> {
        self.nested("[", ']', |tracer| visitor.visit_seq(tracer.items(count, &[])))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(count, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.nested("map<", '>', |tracer| visitor.visit_map(tracer.items(2 * tracer.sample_count(), &[])))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.nested("{", '}', |tracer| visitor.visit_seq(tracer.items(fields.len(), fields)))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.nested("enum<", '>', |tracer| {
            tracer.text.push_str(&variants.join(" | "));
            let visits = tracer.visits.entry(variants).or_default();
            let index = visits.checked_rem(variants.len()).ok_or_else(|| Error::custom("empty enum"))?;
            *visits += 1;
            let outer = std::mem::take(&mut tracer.text);
            let value = visitor.visit_enum(Variant { tracer, index });
            let payload = std::mem::replace(&mut tracer.text, outer);
            tracer.payloads.entry((variants, variants[index])).or_insert(payload);
            value
        })
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);
}

struct Items<'t> {
    tracer: &'t mut Tracer,
    count: usize,
    names: Names,
    next: usize,
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if self.next == self.count {
            return Ok(None);
        }
        if self.next > 0 {
            self.tracer.text.push_str(", ");
        }
        if let Some(name) = self.names.get(self.next) {
            self.tracer.text.extend([*name, ": "]);
        }
        self.next += 1;
        seed.deserialize(&mut *self.tracer).map(Some)
    }
}

impl<'de> MapAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.next_element_seed(seed)?.ok_or_else(|| Error::custom("a value without a key"))
    }
}

struct Variant<'t> {
    tracer: &'t mut Tracer,
    index: usize,
}

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(U32Deserializer::new(self.index as u32))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.tracer)
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, Error> {
        self.tracer.deserialize_tuple(count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Error> {
        self.tracer.deserialize_struct("", fields, visitor)
    }
}

#[cfg(test)]
mod tests {
    #![allow(dead_code)]
    use super::*;

    #[derive(Deserialize)]
    enum Knot {
        Loose,
        Tight { turns: u8 },
        Double(Box<Knot>),
    }

    #[derive(Deserialize)]
    struct Rope {
        ends: [crate::Actor; 2],
        label: Option<crate::Name>,
        knots: Vec<Knot>,
    }

    #[test]
    fn a_shape_has_every_field_and_variant_even_of_a_recursive_type() {
        assert_eq!(
            shape::<Rope>(),
            "{ends: [u64, u64], label: option<str>, knots: list<enum<Loose | Tight | Double>>} \
             where Double = enum<Loose | Tight | Double> where Tight = {turns: u8}"
        );
    }

    #[test]
    fn borrowed_and_owned_text_are_alike_and_a_free_form_value_is_flagged() {
        assert_eq!(shape::<&str>(), shape::<String>());
        assert!(shape::<crate::Value>().contains(UNKNOWN));
    }
}
