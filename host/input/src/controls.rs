//! Actions and options as a controls screen lists them.

mod edit;

use std::collections::{BTreeMap, BTreeSet};

use playset_core::{DefinitionKind, Name, Value, Vec3};

pub use self::edit::{OnConflict, ProfileEdit};
use crate::bindings::MappingId;
use crate::definitions::Sources;
use crate::schema::ModifierDefinition;
use crate::vector::{DOWN, zip};
use crate::{Bindings, Device, Key, MappingDefinition, OptionKind, Shortcut, ValueKind};

/// Tells a [`Control`] from the others. It stays the same while the player changes keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ControlId(MappingId);

/// One line of a controls screen: an action, or one direction of it, with its keys on each device.
///
/// ```
/// use playset_input::{Definitions, Device, Key, PlayerInput, ProfileEdit, TickRate};
///
/// let file = r#"
///     input_actions.Jump = { label = "Leap" }
///     input_contexts.on_foot.mappings = [{ action = "Jump", key = "Space" }, { action = "Jump", key = "PadSouth" }]
/// "#;
/// let mut player = PlayerInput::new(&Definitions::from_toml(file, TickRate::new(60), &()).unwrap());
/// let jump = player.controls().remove(0);
/// assert_eq!((jump.label.as_str(), jump.keys_on(Device::Gamepad)), ("Leap", vec![Key::PadSouth.into()]));
///
/// player.set_bindings(player.edited(player.bindings(), &ProfileEdit::add(jump.id, Key::J))?);
/// assert_eq!(player.controls()[0].keys_on(Device::Keyboard), [Key::Space.into(), Key::J.into()]);
/// # Ok::<(), playset_input::Fault>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Control {
    /// What an edit names it by.
    pub id: ControlId,
    /// Its action.
    pub action: Name,
    /// The mapping's `label`, or else the action's, or else its name in words.
    pub label: String,
    /// The action's `group`, or else its owner's name in words.
    pub group: String,
    /// The pack or mode that defines the action.
    pub owner: Option<Name>,
    /// The keys that the packs give it, on all devices.
    pub defaults: Vec<Shortcut>,
    /// The player's keys, on all devices.
    pub keys: Vec<Shortcut>,
    /// Those of `keys` that the player cannot change.
    pub fixed: Vec<Shortcut>,
    /// Whether the player can change or add any key.
    pub rebindable: bool,
    /// Whether it takes a whole stick or the mouse, and not a key.
    pub is_axis: bool,
    /// For a button, whether the player toggles it and does not hold it.
    pub toggles: Option<bool>,
}

impl Control {
    /// The player's keys on one kind of device.
    pub fn keys_on(&self, device: Device) -> Vec<Shortcut> {
        self.keys.iter().copied().filter(|keys| keys.device() == device).collect()
    }

    /// The default keys on one kind of device.
    pub fn defaults_on(&self, device: Device) -> Vec<Shortcut> {
        self.defaults.iter().copied().filter(|keys| keys.device() == device).collect()
    }
}

/// An option, with one player's value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerOption {
    /// Its name.
    pub name: Name,
    /// Its `label`, or else its name in words.
    pub label: String,
    /// Its `group`, or else its owner's name in words.
    pub group: String,
    /// The pack or mode that defines it.
    pub owner: Option<Name>,
    /// Which values it takes.
    pub kind: OptionKind,
    /// Its default.
    pub default: Value,
    /// The player's value.
    pub value: Value,
}

/// One mapping with a player's keys, for a console that names mappings by their keys.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Mapped {
    pub control: ControlId,
    pub action: Name,
    pub default: Key,
    pub keys: Vec<Shortcut>,
    pub is_active: bool,
}

/// The mappings of one [`Control`].
struct Row<'a> {
    label: Option<&'a str>,
    /// The way in which a key pushes an action that is an axis.
    push: Option<Vec3>,
    chords: BTreeSet<Name>,
    is_axis: bool,
    /// Whether its action has another row.
    has_siblings: bool,
    /// Each with its context. There is at least one.
    mappings: Vec<(Name, &'a MappingDefinition)>,
}

impl Row<'_> {
    fn id(&self) -> ControlId {
        let (context, first) = self.mappings[0];
        ControlId((context, first.action, first.key()))
    }

    fn action(&self) -> Name {
        self.mappings[0].1.action
    }

    /// The keys of those mappings that fit, each once.
    fn keys(&self, profile: &Bindings, fits: impl Fn(&MappingDefinition) -> bool) -> Vec<Shortcut> {
        let mappings = self.mappings.iter().filter(|(_, mapping)| fits(mapping));
        let mut seen = BTreeSet::new();
        mappings
            .flat_map(|(context, it)| profile.keys_of(*context, it))
            .filter(|&keys| seen.insert(keys))
            .collect()
    }
}

/// One profile, seen through the definitions.
pub(crate) struct Menu<'a> {
    sources: &'a Sources,
    profile: Bindings,
    /// The bindings that an update has left without a mapping.
    lost: Vec<MappingId>,
    /// The contexts that the player has.
    active: Vec<Name>,
    rows: Vec<Row<'a>>,
}

impl<'a> Menu<'a> {
    pub fn new(sources: &'a Sources, profile: &Bindings, active: Vec<Name>) -> Self {
        let followed = sources.follow(profile);
        let lost = followed.lost.into_iter().map(|(id, _)| id).collect();
        Self { sources, profile: followed.profile, lost, active, rows: rows(sources) }
    }

    pub fn controls(&self) -> Vec<Control> {
        let mut controls = Vec::from_iter(self.rows.iter().map(|row| self.control(row)));
        controls.sort_by(|a, b| a.group.cmp(&b.group));
        controls
    }

    pub fn options(&self) -> Vec<PlayerOption> {
        let mut options = Vec::from_iter(self.sources.options.iter().map(|(&name, option)| {
            let owner = self.sources.owner(DefinitionKind::PlayerOption, name);
            PlayerOption {
                name,
                label: option.wording.label.clone().unwrap_or_else(|| in_words(name)),
                group: option.wording.group.clone().or(owner.map(in_words)).unwrap_or_default(),
                owner,
                kind: option.kind.clone(),
                default: option.default.clone(),
                value: self.sources.option(&self.profile, name).unwrap_or_default(),
            }
        }));
        options.sort_by(|a, b| a.group.cmp(&b.group));
        options
    }

    pub fn conflicts(&self, control: ControlId, keys: Shortcut) -> Vec<Control> {
        let rivals = self.row(control).into_iter().flat_map(|row| self.rivals(row, keys));
        rivals.map(|rival| self.control(rival)).collect()
    }

    pub fn mapped(&self) -> Vec<Mapped> {
        let all =
            self.rows.iter().flat_map(|row| row.mappings.iter().map(|(context, it)| (row.id(), context, it)));
        Vec::from_iter(all.map(|(control, &context, mapping)| Mapped {
            control,
            action: mapping.action,
            default: mapping.key(),
            keys: self.profile.keys_of(context, mapping),
            is_active: self.active.contains(&context),
        }))
    }

    fn row(&self, id: ControlId) -> Option<&Row<'a>> {
        self.rows.iter().find(|row| row.id() == id)
    }

    fn rivals(&self, row: &Row<'_>, keys: Shortcut) -> Vec<&Row<'a>> {
        let priority = |context: &Name| self.sources.contexts[context].priority;
        let meets = |other: &Name| {
            let are_active = |own: &Name| self.active.contains(own) && self.active.contains(other);
            row.mappings.iter().any(|(own, _)| priority(own) == priority(other) || are_active(own))
        };
        let takes = |(context, mapping): &(Name, &MappingDefinition)| {
            meets(context) && self.profile.keys_of(*context, mapping).iter().any(|own| own.overlaps(keys))
        };
        let others = self.rows.iter().filter(|other| other.id() != row.id() && other.chords == row.chords);
        others.filter(|other| other.mappings.iter().any(takes)).collect()
    }

    fn control(&self, row: &Row<'_>) -> Control {
        let (name, action) = (row.action(), &self.sources.actions[&row.action()]);
        let owner = self.sources.owner(DefinitionKind::InputAction, name);
        let whole = || action.wording.label.clone().unwrap_or_else(|| in_words(name));
        let part = row.push.and_then(|push| direction(action.value, push));
        Control {
            id: row.id(),
            action: name,
            label: match (row.label, part.filter(|_| row.has_siblings)) {
                (Some(label), _) => label.to_owned(),
                (None, Some(part)) => format!("{} {part}", whole()),
                (None, None) => whole(),
            },
            group: action.wording.group.clone().or(owner.map(in_words)).unwrap_or_default(),
            owner,
            defaults: row.keys(&Bindings::default(), |_| true),
            keys: row.keys(&self.profile, |_| true),
            fixed: row.keys(&self.profile, |mapping| !mapping.rebindable),
            rebindable: row.mappings.iter().any(|(_, mapping)| mapping.rebindable),
            is_axis: row.is_axis,
            toggles: (action.value == ValueKind::Button).then(|| self.profile.toggles.contains(&name)),
        }
    }
}

/// Mappings share a row if their keys do the same. A profile cannot tell apart those of one key in one context,
/// so they do too.
fn rows(sources: &Sources) -> Vec<Row<'_>> {
    let (mut rows, mut by_action) = (Vec::<Row<'_>>::new(), BTreeMap::<Name, Vec<usize>>::new());
    let mut seen = BTreeSet::new();
    for (&context, definition) in &sources.contexts {
        for mapping in definition.mappings.iter().filter(|mapping| mapping.key() != Key::MenuRow) {
            if !seen.insert((context, mapping.action, mapping.key())) {
                continue;
            }
            let (action, is_axis) = (&sources.actions[&mapping.action], !mapping.key().is_pressable());
            let new = Row {
                label: mapping.wording.label.as_deref(),
                push: (action.value != ValueKind::Button && !is_axis).then(|| push(mapping)),
                chords: mapping.stages.chords().chain(action.stages.chords()).collect(),
                is_axis,
                has_siblings: false,
                mappings: vec![(context, mapping)],
            };
            let places = by_action.entry(mapping.action).or_default();
            let is_alike = |row: &Row<'_>| {
                (row.label, row.push, &row.chords, row.is_axis)
                    == (new.label, new.push, &new.chords, new.is_axis)
            };
            match places.iter().find(|&&place| is_alike(&rows[place])) {
                Some(&place) => rows[place].mappings.push((context, mapping)),
                None => {
                    places.push(rows.len());
                    rows.push(new);
                }
            }
        }
    }
    for &place in by_action.values().filter(|places| places.len() > 1).flatten() {
        rows[place].has_siblings = true;
    }
    rows
}

/// The sign of each axis, after a mapping's modifiers.
fn push(mapping: &MappingDefinition) -> Vec3 {
    let value = mapping.stages.modifiers.iter().fold(DOWN, |value, modifier| match *modifier {
        ModifierDefinition::Scale(by) => zip(value, by, |value, by| value * by),
        ModifierDefinition::Swizzle(order) => order.map(|axis| value[usize::from(axis)]),
        _ => value,
    });
    value.map(|axis| if axis == 0.0 { 0.0 } else { axis.signum() })
}

fn direction(kind: ValueKind, push: Vec3) -> Option<&'static str> {
    let axis = push.iter().position(|&axis| axis != 0.0)?;
    let words = match kind {
        ValueKind::Axis1 => ["+", "-"],
        _ => [["right", "left"], ["up", "down"], ["forward", "back"]][axis],
    };
    Some(words[usize::from(push[axis] < 0.0)])
}

/// `NextWeapon` and `next_weapon` are "Next weapon".
fn in_words(name: Name) -> String {
    let (mut words, mut last) = (String::new(), ' ');
    for sign in name.as_str().chars() {
        match sign {
            _ if words.is_empty() => words.extend(sign.to_uppercase()),
            '_' | '-' | '.' => words.push(' '),
            _ if sign.is_uppercase() && last.is_lowercase() => {
                words.extend([' '].into_iter().chain(sign.to_lowercase()))
            }
            _ => words.push(sign),
        }
        last = sign;
    }
    words
}
