//! `[ability_sets.NAME]`

use playset_core::{DefinitionKind, Fault, Name, Reference, Value};
use playset_reader::{Reader, Table};

use super::check::{cycles, spell_cycle};
use super::effect_references;

/// Attributes, abilities, effects and tags that are granted and taken away together.
///
/// ```
/// use playset_abilities::AbilitySetDefinition;
/// use serde_json::json;
///
/// let set = AbilitySetDefinition::parse(&json!({
///     "attributes": { "MaxHealth": 100, "Health": { "value": 100, "min": 0, "max": "MaxHealth" } },
///     "abilities": [{ "ability": "dodge", "input": "Dodge" }],
/// }));
/// assert_eq!(set.unwrap().references().len(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AbilitySetDefinition {
    /// Its attributes, sorted by name.
    pub attributes: Vec<AttributeDefinition>,
    /// Its abilities.
    pub abilities: Vec<AbilityGrant>,
    /// Effects that are applied when it is granted.
    pub effects: Vec<Name>,
    /// Its tags.
    pub tags: Vec<Name>,
}

/// An attribute with its starting value and its limits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttributeDefinition {
    /// Its name.
    pub name: Name,
    /// Its starting value.
    pub value: f64,
    /// It never falls below this.
    pub min: Option<Limit>,
    /// It never rises above this.
    pub max: Option<Limit>,
}

/// A bound of an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// This number.
    Fixed(f64),
    /// The current value of another attribute of the actor, while it has that one.
    Attribute(Name),
}

/// An ability, and the input action that starts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AbilityGrant {
    /// The ability.
    pub ability: Name,
    /// The input action.
    pub input: Option<Name>,
}

impl AbilitySetDefinition {
    /// Reads an `[ability_sets.NAME]` table.
    ///
    /// # Errors
    /// Every fault in it.
    pub fn parse(value: &Value) -> Result<Self, Vec<Fault>> {
        playset_reader::read(value, Self::read)
    }

    #[doc(hidden)]
    pub fn read(reader: &Reader<'_>) -> Option<Self> {
        reader.table(|table| {
            let attributes = table.key("attributes", "Each a number, or { value, min, max }");
            let attributes = attributes.named(AttributeDefinition::read);
            let find = |name| attributes.binary_search_by_key(&name, |other| other.name).ok();
            for cycle in cycles(attributes.len(), |at| attributes[at].follows().filter_map(find).collect()) {
                let names: Vec<Name> = cycle.iter().map(|&at| attributes[at].name).collect();
                let next = Limit::Attribute(names[1 % names.len()]);
                let key = if attributes[cycle[0]].max == Some(next) { "max" } else { "min" };
                let fault = Fault::new(format!("these limits form a cycle: {}", spell_cycle(&names)));
                let fault = fault.help("make one of them a number");
                table.fault(fault.within(key).within(names[0].as_str()).within("attributes"));
            }
            Some(Self {
                attributes,
                abilities: table.key("abilities", "Abilities, with their inputs").list(AbilityGrant::read),
                effects: table.key("effects", "Effects to apply").names(),
                tags: table.key("tags", "Tags to give").names(),
            })
        })
    }

    /// The table that [`parse`](Self::parse) reads it from.
    #[doc(hidden)]
    pub fn to_value(&self) -> Value {
        let attributes = self.attributes.iter().map(|attribute| {
            let limits = [("min", attribute.min), ("max", attribute.max)].into_iter();
            let limits = limits.filter_map(|(key, limit)| match limit? {
                Limit::Fixed(number) => Some((key, Value::from(number))),
                Limit::Attribute(name) => Some((key, name.as_str().into())),
            });
            (attribute.name.as_str(), Value::from_iter(limits.chain([("value", attribute.value.into())])))
        });
        let abilities = self.abilities.iter().map(|grant| {
            let input = grant.input.map(|input| ("input", input.as_str()));
            Value::from_iter(input.into_iter().chain([("ability", grant.ability.as_str())]))
        });
        let (attributes, abilities) = (Value::from_iter(attributes), Value::from_iter(abilities));
        serde_json::json!({ "attributes": attributes, "abilities": abilities, "effects": self.effects, "tags": self.tags })
    }

    /// The abilities, input actions and effects that it names.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        let mut references = grant_references(&self.abilities, "abilities");
        references.extend(effect_references(&self.effects, &["effects"]));
        references
    }
}

impl AttributeDefinition {
    /// An attribute without limits.
    pub fn new(name: impl Into<Name>, value: f64) -> Self {
        Self { name: name.into(), value, min: None, max: None }
    }

    /// Gives it a lower limit.
    #[must_use]
    pub fn min(self, limit: impl Into<Limit>) -> Self {
        Self { min: Some(limit.into()), ..self }
    }

    /// Gives it an upper limit.
    #[must_use]
    pub fn max(self, limit: impl Into<Limit>) -> Self {
        Self { max: Some(limit.into()), ..self }
    }

    /// The attributes that its limits name.
    pub(crate) fn follows(&self) -> impl Iterator<Item = Name> + use<> {
        [self.min, self.max].into_iter().filter_map(|limit| match limit? {
            Limit::Attribute(name) => Some(name),
            Limit::Fixed(_) => None,
        })
    }

    fn read(name: Name, reader: &Reader<'_>) -> Option<Self> {
        let with_limits = |reader: &Reader<'_>| reader.table(|table| Self::read_table(name, table));
        reader.either(Value::is_object, with_limits, |number| Some(Self::new(name, number.get()?)))
    }

    fn read_table(name: Name, table: &Table<'_>) -> Option<Self> {
        let value = table.required("value", "Its starting value").get();
        let [min, max] = ["min", "max"].map(|key| {
            let limit = table.key(key, "A number, or the name of another attribute");
            limit.either(
                Value::is_string,
                |it| it.get().map(Limit::Attribute),
                |it| it.get().map(Limit::Fixed),
            )
        });
        if let (Some(Limit::Fixed(min)), Some(Limit::Fixed(max))) = (min, max)
            && min > max
        {
            let fault = Fault::new(format!("the upper limit {max} is below the lower limit {min}"));
            table.fault(fault.help("swap `min` and `max`").within("max"));
        }
        Some(Self { name, value: value?, min, max })
    }
}

impl From<f64> for Limit {
    fn from(number: f64) -> Self {
        Self::Fixed(number)
    }
}

impl From<Name> for Limit {
    fn from(attribute: Name) -> Self {
        Self::Attribute(attribute)
    }
}

impl AbilityGrant {
    /// This ability, on this input action.
    pub fn new(ability: Name, input: Option<Name>) -> Self {
        Self { ability, input }
    }

    pub(super) fn read(reader: &Reader<'_>) -> Option<Self> {
        if let Some(name) = reader.value().and_then(Value::as_str) {
            let fault = Fault::new(format!("expected a table, but found the text \"{name}\""));
            return reader.refuse(fault.help(format!("write {{ ability = \"{name}\" }}")));
        }
        reader.table(|table| {
            let input = table.key("input", "The input action that starts it").get();
            Some(Self { ability: table.required("ability", "The ability").get()?, input })
        })
    }
}

/// The abilities and input actions of the list under this key.
pub(super) fn grant_references(grants: &[AbilityGrant], list: &str) -> Vec<Reference> {
    let mut references = Vec::new();
    for (index, grant) in grants.iter().enumerate() {
        let at = |kind, name, key: &str| Reference {
            kind,
            name,
            path: vec![list.into(), index.into(), key.into()],
        };
        references.push(at(DefinitionKind::Ability, grant.ability, "ability"));
        references.extend(grant.input.map(|input| at(DefinitionKind::InputAction, input, "input")));
    }
    references
}
