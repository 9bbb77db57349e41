//! The attributes, tags and events that a definition names. None needs a definition, so a misspelt one loads.

use playset_core::{Name, Path, Step};

use super::{
    AbilityDefinition, AbilitySetDefinition, EffectDefinition, Formulas, Limit, Start, TagRequirements,
};

/// What kind of name it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Word {
    /// An attribute.
    Attribute,
    /// A tag of an actor, an ability or an effect.
    Tag,
    /// The tag of a gameplay event.
    Event,
}

/// One name in a definition.
#[derive(Clone, Debug)]
pub struct Mention {
    /// Its kind.
    pub word: Word,
    /// The name.
    pub name: Name,
    /// Whether the definition grants or sends it, and does not just count on it.
    pub gives: bool,
    /// Where it stands.
    pub path: Path,
}

#[derive(Default)]
struct Mentions(Vec<Mention>);

impl Mentions {
    fn needs(&mut self, word: Word, name: Name, path: impl IntoIterator<Item = Step>) {
        self.0.push(Mention { word, name, gives: false, path: Vec::from_iter(path) });
    }

    fn gives(&mut self, word: Word, names: impl IntoIterator<Item = Name>) {
        self.0.extend(names.into_iter().map(|name| Mention { word, name, gives: true, path: Path::new() }));
    }

    fn tags(&mut self, keys: &[&str], tags: &[Name]) {
        for (index, &tag) in tags.iter().enumerate() {
            self.needs(Word::Tag, tag, keys.iter().map(|&key| key.into()).chain([index.into()]));
        }
    }

    fn requirements(&mut self, prefix: &str, tags: &TagRequirements) {
        self.tags(&[&format!("{prefix}requires")], &tags.requires);
        self.tags(&[&format!("{prefix}blocked_by")], &tags.blocked_by);
    }

    fn formulas(&mut self, formulas: &Formulas) {
        for (slot, formula) in formulas.iter() {
            for (key, name) in formula.attributes() {
                self.needs(Word::Attribute, name, slot.path().into_iter().chain([key.into()]));
            }
        }
    }
}

impl EffectDefinition {
    #[doc(hidden)]
    pub fn mentions(&self) -> Vec<Mention> {
        let mut all = Mentions::default();
        all.gives(Word::Tag, self.tags.iter().chain(&self.grants_tags).copied());
        all.gives(Word::Event, self.events.iter().copied());
        for (at, modifier) in self.modifiers.iter().enumerate() {
            let path = |keys: &[&str]| {
                Vec::from_iter(
                    ["modifiers".into(), at.into()].into_iter().chain(keys.iter().map(|&key| key.into())),
                )
            };
            all.needs(Word::Attribute, modifier.attribute, path(&["attribute"]));
            for (key, name) in self.formula(at).attributes() {
                all.needs(Word::Attribute, name, path(&["value", key]));
            }
        }
        all.formulas(&self.formulas);
        all.requirements("", &self.application);
        all.requirements("ongoing_", &self.ongoing);
        all.tags(&["removes"], &self.removes);
        all.tags(&["blocks_effects"], &self.blocks_effects);
        all.0
    }
}

impl AbilityDefinition {
    #[doc(hidden)]
    pub fn mentions(&self) -> Vec<Mention> {
        let mut all = Mentions::default();
        all.gives(Word::Tag, self.tags.iter().chain(&self.grants_tags).copied());
        for &(name, _) in &self.cost {
            all.needs(Word::Attribute, name, ["cost".into(), name.as_str().into()]);
        }
        if let Start::Event(tag) = self.start {
            all.needs(Word::Event, tag, ["start".into(), "event".into()]);
        }
        all.formulas(&self.formulas);
        for (prefix, tags) in [("", &self.owner), ("source_", &self.source), ("target_", &self.target)] {
            all.requirements(prefix, tags);
        }
        for (key, tags) in
            [("blocks", &self.blocks), ("cancels", &self.cancels), ("canceled_by", &self.canceled_by)]
        {
            all.tags(&[key], tags);
        }
        if let Some(targeting) = &self.targeting {
            all.tags(&["targeting", "requires"], &targeting.filter.requires);
            all.tags(&["targeting", "blocked_by"], &targeting.filter.blocked_by);
            for (key, tag) in [("shares", targeting.shares), ("differs", targeting.differs)] {
                tag.into_iter().for_each(|tag| all.needs(Word::Tag, tag, ["targeting".into(), key.into()]));
            }
        }
        all.0
    }
}

impl AbilitySetDefinition {
    #[doc(hidden)]
    pub fn mentions(&self) -> Vec<Mention> {
        let mut all = Mentions::default();
        all.gives(Word::Tag, self.tags.iter().copied());
        all.gives(Word::Attribute, self.attributes.iter().map(|attribute| attribute.name));
        for attribute in &self.attributes {
            for (key, limit) in [("min", attribute.min), ("max", attribute.max)] {
                if let Some(Limit::Attribute(name)) = limit {
                    all.needs(
                        Word::Attribute,
                        name,
                        ["attributes", attribute.name.as_str(), key].map(Step::from),
                    );
                }
            }
        }
        all.0
    }
}
