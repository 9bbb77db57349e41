//! Numbers that are worked out when they are needed.

use playset_core::{Fault, Name, Path, Random, Value};
use playset_reader::{Reader, Table};

use super::{Magnitude, Subject};
use crate::state::finite;

/// (source, or its entry in the table) × times × scale + offset
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Formula {
    pub source: Source,
    /// Whose attributes it reads.
    pub of: Subject,
    table: Vec<f64>,
    times: Option<Name>,
    pub scale: f64,
    pub offset: f64,
    /// Whether it follows those attributes for as long as its effect lasts.
    pub live: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    Value(f64),
    Caller(Name, Option<f64>),
    Attribute(Name),
}

/// Which number of a definition a formula stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    Modifier(usize),
    Duration,
    Cost(Name),
    Cooldown,
    Charges,
    Chance,
}

impl Slot {
    /// Where it is in its definition.
    pub fn path(self) -> Path {
        match self {
            Self::Modifier(at) => vec!["modifiers".into(), at.into(), "value".into()],
            Self::Duration => vec!["duration".into()],
            Self::Cost(name) => vec!["cost".into(), name.as_str().into()],
            Self::Cooldown => vec!["cooldown".into()],
            Self::Charges => vec!["charges".into()],
            Self::Chance => vec!["chance".into()],
        }
    }
}

/// What the frozen fields of a definition cannot hold. Most definitions have none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Formulas(Vec<(Slot, Formula)>);

impl Formulas {
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&Formula> {
        self.0.iter().find(|(own, _)| *own == slot).map(|(_, formula)| formula)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Slot, Formula)> {
        self.0.iter()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn set(&mut self, slot: Slot, formula: Formula) {
        self.0.push((slot, formula));
    }

    /// Reads a magnitude into a slot and gives `stand_in`, or else gives what `plain` reads.
    pub fn read<T>(
        &mut self,
        (slot, reader): (Slot, &Reader<'_>),
        stand_in: T,
        plain: impl FnOnce(&Reader<'_>) -> Option<T>,
    ) -> Option<T> {
        let magnitude = |reader: &Reader<'_>| {
            let formula = reader.table(|table| Formula::read(table, false))?;
            self.set(slot, formula);
            Some(stand_in)
        };
        reader.either(Value::is_object, magnitude, plain)
    }
}

impl From<Magnitude> for Formula {
    #[inline]
    fn from(magnitude: Magnitude) -> Self {
        let (source, of, scale, offset) = match magnitude {
            Magnitude::Fixed(value) => (Source::Value(value), Subject::Target, 1.0, 0.0),
            Magnitude::Caller { name, default, scale, offset } => {
                (Source::Caller(name, default), Subject::Target, scale, offset)
            }
            Magnitude::Attribute { name, of, scale, offset } => (Source::Attribute(name), of, scale, offset),
        };
        Self { source, of, table: Vec::new(), times: None, scale, offset, live: false }
    }
}

impl Formula {
    /// `given` holds the caller's numbers. The error is the name of one that is missing.
    #[inline]
    pub fn work_out(
        &self,
        attribute: impl Fn(Name) -> Option<f64>,
        given: &[(Name, f64)],
    ) -> Result<f64, Name> {
        let source = match self.source {
            Source::Value(value) => value,
            Source::Caller(name, default) => {
                given.iter().find(|given| given.0 == name).map(|given| given.1).or(default).ok_or(name)?
            }
            Source::Attribute(name) => attribute(name).unwrap_or(0.0),
        };
        let entry = match self.table.len() {
            0 => source,
            last => self.table[(source as usize).clamp(1, last) - 1],
        };
        let product = self.times.and_then(attribute).map_or(entry, |times| finite(entry * times));
        Ok(finite(product * self.scale + self.offset))
    }

    /// The attributes that it reads, each with its key.
    pub fn attributes(&self) -> impl Iterator<Item = (&'static str, Name)> + use<> {
        let source = if let Source::Attribute(name) = self.source { Some(("attribute", name)) } else { None };
        source.into_iter().chain(self.times.map(|name| ("times", name)))
    }

    /// Differs between two formulas that may give different numbers. Saves hold it.
    pub fn fingerprint(&self) -> u64 {
        let (kind, name, number) = match self.source {
            Source::Value(value) => ("value", None, Some(value)),
            Source::Caller(name, default) => ("caller", Some(name), default),
            Source::Attribute(name) => ("attribute", Some(name), None),
        };
        let [name, times] = [name, self.times].map(|name| name.map_or("", Name::as_str));
        let of = if self.of == Subject::Target { "target" } else { "instigator" };
        let words = [kind, name, times, of].into_iter().fold(Random(0), Random::branch);
        let numbers = [self.scale, self.offset].into_iter().chain(number).chain(self.table.iter().copied());
        numbers.fold(words.0, |bits, number| Random(bits ^ number.to_bits()).draw())
    }

    /// The formula without `table`, `times` and `live`.
    pub fn to_magnitude(&self) -> Magnitude {
        let Self { of, scale, offset, .. } = *self;
        match self.source {
            Source::Value(value) => Magnitude::Fixed(finite(value * scale + offset)),
            Source::Caller(name, default) => Magnitude::Caller { name, default, scale, offset },
            Source::Attribute(name) => Magnitude::Attribute { name, of, scale, offset },
        }
    }

    pub fn read(table: &Table<'_>, is_modifier: bool) -> Option<Self> {
        let value = table.key("value", "A plain number").get();
        let caller = table.key("caller", "A number from whoever applies the effect").get();
        let default = table.key("default", "Stands in if the caller gives none").get();
        let attribute = table.key("attribute", "The current value of this attribute").get();
        let of = table.key("of", "Whose attributes it reads").default("target").get().unwrap_or_default();
        let entries = table.key("table", "The source picks one of these: 1 is the first");
        let list = entries.list(|entry| entry.get());
        if entries.value().and_then(Value::as_array).is_some_and(Vec::is_empty) {
            entries
                .fault(Fault::new("the table has no entries").help("give one for each rank, or remove it"));
        }
        let times = table.key("times", "Multiplies by this attribute, or by 1 if the actor lacks it").get();
        let scale = table.key("scale", "Multiplies it").or(1.0);
        let offset = table.key("offset", "Is added after that").or(0.0);
        let live =
            is_modifier && table.key("live", "Whether it follows its attributes while it lasts").or(false);
        if ["value", "caller", "attribute"].iter().filter(|key| table.has(key)).count() != 1 {
            return table.refuse(
                Fault::new("a value needs exactly one of `caller` and `attribute`, or a plain `value`")
                    .help("write a number, { caller = \"Damage\" } or { attribute = \"Strength\" }"),
            );
        }
        let reads = table.has("attribute") || table.has("times");
        for (key, fits, partner) in [
            ("default", table.has("caller"), "`caller`"),
            ("of", reads, "`attribute` or `times`"),
            ("live", reads || !live, "`attribute` or `times`"),
        ] {
            if table.has(key) && !fits {
                table.fault(
                    Fault::new(format!("`{key}` goes only with {partner}")).help("remove it").within(key),
                );
            }
        }
        let caller = caller.map(|name| Source::Caller(name, default));
        let source = value.map(Source::Value).or(caller).or(attribute.map(Source::Attribute))?;
        Some(Self { source, of, table: list, times, scale, offset, live })
    }
}
