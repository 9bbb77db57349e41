//! `[abilities.NAME]`

use playset_core::{DefinitionKind, Fault, Name, Reference, Seconds, Value};

use super::{Duration, Reader, TagRequirements, Targeting, effect_references};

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
        Reader::run(value, |table| {
            table.table(&[
                "tags",
                "grants_tags",
                "blocks",
                "cancels",
                "requires",
                "blocked_by",
                "source_requires",
                "source_blocked_by",
                "target_requires",
                "target_blocked_by",
                "cost",
                "cooldown",
                "duration",
                "end_on_release",
                "effects",
                "cues",
                "start",
                "targeting",
            ]);
            Self {
                tags: table.names("tags"),
                grants_tags: table.names("grants_tags"),
                blocks: table.names("blocks"),
                cancels: table.names("cancels"),
                owner: TagRequirements::read(table, ""),
                source: TagRequirements::read(table, "source_"),
                target: TagRequirements::read(table, "target_"),
                cost: table.named("cost", |name, entry| Some((name, entry.amount("cost")?))),
                cooldown: table.get("cooldown").unwrap_or_default(),
                duration: table.key("duration").and_then(|key| Duration::read(&key)).unwrap_or_default(),
                end_on_release: table.get("end_on_release").unwrap_or_default(),
                effects: table.names("effects"),
                cues: table.names("cues"),
                start: table.key("start").and_then(|key| Start::read(&key)).unwrap_or_default(),
                targeting: table.key("targeting").and_then(|key| Targeting::read(&key)),
            }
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
    fn read(reader: &Reader<'_>) -> Option<Self> {
        if reader.value.is_object() {
            reader.table(&["event"]);
            return reader.required("event")?.read().map(Self::Event);
        }
        match reader.read::<&str>()? {
            "press" => Some(Self::Press),
            "held" => Some(Self::Held),
            "grant" => Some(Self::Grant),
            other => reader.refuse(
                Fault::new(format!("`{other}` is not a way to start"))
                    .help("choose \"press\", \"held\", \"grant\" or { event = \"TAG\" }"),
            ),
        }
    }
}
