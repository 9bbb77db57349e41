//! `[abilities.NAME]`

use playset_core::{DefinitionKind, Fault, Name, Reference, Seconds, Value};

use playset_reader::Reader;

use super::{Duration, TagRequirements, Targeting, effect_references};

/// Something that an actor can do, with its conditions, its price and its results.
///
/// ```
/// use playset_abilities::AbilityDefinition;
/// use serde_json::json;
///
/// let faults = AbilityDefinition::parse(&json!({ "cooldwon": 1, "duration": -1 })).unwrap_err();
/// assert_eq!(faults.len(), 2);
/// assert_eq!(faults[0].help.as_deref(), Some("did you mean `cooldown`?"));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AbilityDefinition {
    /// What kind of ability this is, for others' `blocks` and `cancels`.
    pub tags: Vec<Name>,
    /// The owner has these while it runs.
    pub grants_tags: Vec<Name>,
    /// Abilities with these tags cannot start while it runs.
    pub blocks: Vec<Name>,
    /// Running abilities with these tags are canceled when it starts.
    pub cancels: Vec<Name>,
    /// `requires` and `blocked_by`: what the owner must meet.
    pub owner: TagRequirements,
    /// `source_requires` and `source_blocked_by`: what the instigator of its gameplay event must meet.
    pub source: TagRequirements,
    /// `target_requires` and `target_blocked_by`: what the target of its gameplay event must meet.
    pub target: TagRequirements,
    /// What a commit takes from each attribute, sorted by name.
    pub cost: Vec<(Name, f64)>,
    /// How long after a commit it cannot start.
    pub cooldown: Seconds,
    /// How long it runs after its commit.
    pub duration: Duration,
    /// Whether it ends when its input is released.
    pub end_on_release: bool,
    /// Applied to the owner on commit.
    pub effects: Vec<Name>,
    /// What the game should show and play on commit.
    pub cues: Vec<Name>,
    /// What starts it.
    pub start: Start,
    /// How it finds targets.
    pub targeting: Option<Targeting>,
}

/// What starts an ability. Any ability can also be started by name, or by a press of its input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// `"press"`: nothing else.
    #[default]
    Press,
    /// `"held"`: again and again while its input is held.
    Held,
    /// `"grant"`: once, when it is granted.
    Grant,
    /// `{ event = "TAG" }`: a gameplay event with this tag, or one under it.
    Event(Name),
}

impl AbilityDefinition {
    /// Reads an `[abilities.NAME]` table.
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
            let cost = table.key("cost", "Attributes to pay with, as in { Stamina = 20 }");
            let duration = table.key(
                "duration",
                "Seconds, or \"infinite\". Without it, the ability ends once it has committed",
            );
            let source = ["source_requires", "source_blocked_by"];
            let target = ["target_requires", "target_blocked_by"];
            Some(Self {
                tags: names("tags", "What kind of ability it is"),
                grants_tags: names("grants_tags", "The owner has these while it runs"),
                blocks: names("blocks", "Abilities with these tags cannot start while it runs"),
                cancels: names("cancels", "Running abilities with these tags end when it starts"),
                owner: TagRequirements::read(table, ["requires", "blocked_by"], "The owner"),
                source: TagRequirements::read(table, source, "The instigator of its event"),
                target: TagRequirements::read(table, target, "The target of its event"),
                cost: cost.named(|name, entry| Some((name, entry.amount("cost")?))),
                cooldown: table.key("cooldown", "Seconds from the commit").seconds_or(0.0),
                duration: Duration::read(&duration).unwrap_or_default(),
                end_on_release: table
                    .key("end_on_release", "Whether it ends when its input is released")
                    .or(false),
                effects: names("effects", "Applied to the owner on commit"),
                cues: names("cues", "Executed on commit"),
                start: Start::read(table.key("start", "What starts it").default("press")).unwrap_or_default(),
                targeting: table.key("targeting", "How it finds its targets").table(Targeting::read),
            })
        })
    }

    /// The effects and input actions that it names. The default confirm and cancel inputs are left out,
    /// since they need no definition.
    #[doc(hidden)]
    pub fn references(&self) -> Vec<Reference> {
        let mut references: Vec<_> = effect_references(&self.effects, &["effects"]).collect();
        if let Some(targeting) = &self.targeting {
            references.extend(effect_references(&targeting.effects, &["targeting", "effects"]));
            references.extend(targeting.own_inputs().map(|(key, name)| Reference {
                kind: DefinitionKind::InputAction,
                name,
                path: vec!["targeting".into(), key.into()],
            }));
        }
        references
    }
}

impl Start {
    const WORDS: [(&str, Self); 3] = [("press", Self::Press), ("held", Self::Held), ("grant", Self::Grant)];

    fn read(reader: &Reader<'_>) -> Option<Self> {
        let on_event = |reader: &Reader<'_>| {
            reader
                .table(|table| table.required("event", "The tag of a gameplay event").get().map(Self::Event))
        };
        reader.either(Value::is_object, on_event, |word| {
            let text = word.get::<String>();
            word.narrow("enum", Self::WORDS.map(|(word, _)| word));
            let text = text?;
            Self::WORDS.into_iter().find(|(word, _)| *word == text).map(|(_, start)| start).or_else(|| {
                word.refuse(
                    Fault::new(format!("`{text}` is not a way to start"))
                        .help("choose \"press\", \"held\", \"grant\" or { event = \"TAG\" }"),
                )
            })
        })
    }
}
