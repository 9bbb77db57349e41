//! `[abilities.NAME]`

use playset_core::{Cause, DefinitionKind, Fault, Name, Reference, Seconds, Value};
use playset_reader::{Reader, Table};

use super::about::Derived;
use super::{
    About, Duration, Formulas, Magnitude, Slot, Source, TagRequirements, Targeter, Targeting,
    effect_references,
};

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
    /// What a commit takes from each attribute, sorted by name. It is zero where a magnitude gives it.
    pub cost: Vec<(Name, f64)>,
    /// How long after a commit it cannot start. It is zero if a magnitude gives it.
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
    /// Its `label`, `icon` and `data`.
    pub about: About,
    /// Whether a client may start it by name, though it has no input.
    #[doc(hidden)]
    pub client_activation: bool,
    pub(crate) cooldown_group: Option<Name>,
    pub(crate) keep_cooldown: bool,
    pub(crate) canceled_by: Vec<Name>,
    pub(crate) formulas: Formulas,
    pub(crate) derived: Derived,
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
            let cooldown = table.key("cooldown", "Seconds from the commit");
            let mut formulas = Formulas::default();
            let cost = cost.named(|name, entry| {
                Some((name, formulas.read((Slot::Cost(name), entry), 0.0, |plain| plain.amount("cost"))?))
            });
            let cooldown =
                formulas.read((Slot::Cooldown, cooldown.default(0.0)), Seconds::default(), |plain| {
                    plain.seconds()
                });
            read_charges_and_chance(table, &mut formulas);
            let ability = Self {
                tags: names("tags", "What kind of ability it is"),
                grants_tags: names("grants_tags", "The owner has these while it runs"),
                blocks: names("blocks", "Abilities with these tags cannot start while it runs"),
                cancels: names("cancels", "Running abilities with these tags end when it starts"),
                owner: TagRequirements::read(table, ["requires", "blocked_by"], "The owner"),
                source: TagRequirements::read(table, source, "The instigator of its event"),
                target: TagRequirements::read(table, target, "The target of its event"),
                cost,
                cooldown: cooldown.unwrap_or_default(),
                duration: Duration::read(&duration, &mut formulas).unwrap_or_default(),
                end_on_release: table
                    .key("end_on_release", "Whether it ends when its input is released")
                    .or(false),
                effects: names("effects", "Applied to the owner on commit"),
                cues: names("cues", "Executed on commit"),
                start: Start::read(table.key("start", "What starts it").default("press")).unwrap_or_default(),
                targeting: table.key("targeting", "How it finds its targets").table(Targeting::read),
                about: About::read(table),
                client_activation: table
                    .key("client_activation", "Whether a client may start it by name, with no input")
                    .or(false),
                cooldown_group: table
                    .key("cooldown_group", "A commit starts its cooldown for the whole group")
                    .get(),
                keep_cooldown: table
                    .key("keep_cooldown", "Whether its cooldown runs on while it is not granted")
                    .or(false),
                canceled_by: names("canceled_by", "It is canceled when its owner gets one of these"),
                formulas,
                derived: Derived::of(reader),
            };
            ability.validate(table);
            Some(ability)
        })
    }

    fn validate(&self, table: &Table<'_>) {
        if table.has("charges") && table.has("cooldown_group") {
            let fault = Fault::new("an ability with `charges` cannot share a cooldown");
            table.fault(fault.help("remove `charges` or `cooldown_group`").within("charges"));
        }
        let event = if let Start::Event(tag) = self.start { Some(tag) } else { None };
        if event.is_none()
            && matches!(self.targeting, Some(Targeting { targeter: Targeter::Event { .. }, .. }))
        {
            let fault = Fault::new("no event starts this ability, so it would have no target");
            table.fault(fault.help("add `start = { event = \"TAG\" }`").within("event").within("targeting"));
        }
        for (slot, formula) in self.formulas.iter() {
            if let Source::Caller(name, None) = formula.source
                && !event.is_some_and(|tag| name.is_a(tag))
            {
                let mut fault = Fault::new(format!("nobody gives this ability the number `{name}`"))
                    .help("an ability gets only the magnitude of the event that starts it, under its tag");
                fault.path = slot.path();
                table.fault(fault);
            }
        }
    }

    /// The table that it was read from.
    #[doc(hidden)]
    pub fn written(&self) -> &Value {
        &self.derived.written
    }

    /// Whether `kind` is its name, which is `own`, or one of its `tags` or a parent of one. The empty name fits all.
    #[doc(hidden)]
    pub fn is_of_kind(&self, own: Name, kind: Name) -> bool {
        super::is_of_kind(own, &self.tags, kind)
    }

    /// The cause of what it does under the name `own`, with no instigator.
    #[doc(hidden)]
    #[inline]
    pub fn cause(&self, own: Name) -> Cause {
        let mut cause = Cause::NONE;
        (cause.ability, cause.tag_lists[1]) = (Some(own), self.derived.tag_list);
        cause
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

/// Neither has a field of its own, so a plain number is a formula too.
fn read_charges_and_chance(table: &Table<'_>, formulas: &mut Formulas) {
    let charges = table.key("charges", "How often it can be used in a row. Each cooldown gives one back");
    let charges = formulas.read((Slot::Charges, charges.default(1)), None, |plain| {
        let count = plain.get::<u32>();
        plain.narrow("minimum", 1);
        match count? {
            0 => plain.refuse(Fault::new("with no charges it could never start").help("give 1 or more")),
            count => Some(Some(f64::from(count))),
        }
    });
    let chance = table.key("chance", "How likely it is to start, from 0 to 1");
    let chance = formulas.read((Slot::Chance, chance.default(1)), None, |plain| {
        let chance = plain.amount("chance");
        plain.narrow("maximum", 1);
        match chance? {
            chance if chance > 1.0 => plain.refuse(
                Fault::new(format!("{chance} is not a chance"))
                    .help("give 0 to 1, as in 0.25 for one in four"),
            ),
            chance => Some(Some(chance)),
        }
    });
    for (slot, number) in [(Slot::Charges, charges), (Slot::Chance, chance)] {
        if let Some(number) = number.flatten() {
            formulas.set(slot, Magnitude::Fixed(number).into());
        }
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
