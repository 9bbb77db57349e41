//! Modifiers as files give them.

use playset_core::{Fault, Name, Seconds, Value, Vec3};
use playset_reader::{Kind, Reader, Table};
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ModifierDefinition {
    /// Also `negate`.
    Scale(Vec3),
    /// The axis that each of x, y and z comes from.
    Swizzle([u8; 3]),
    DeadZone {
        lower: f32,
        upper: f32,
        shape: Shape,
    },
    ResponseCurve(Vec3),
    Smooth(Seconds),
    ScaleByTickTime,
    Custom {
        name: Name,
        config: Value,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    Radial,
    Axial,
}

impl ModifierDefinition {
    /// It changes nothing.
    pub const NONE: Self = Self::Scale([1.0; 3]);

    pub fn read(reader: &Reader<'_>) -> Option<Self> {
        let when = |table: &Table<'_>| {
            is_custom(reader, KINDS)
                || table.key("when", "Whether it applies, as by a player's flag").or(true)
        };
        let (applies, modifier) = reader.typed(KINDS, when, |name, config| Self::Custom { name, config })?;
        Some(if applies { modifier } else { Self::NONE })
    }
}

/// Whether a table's `type` is a pack's own, whose keys are all its own too.
pub(super) fn is_custom<T>(reader: &Reader<'_>, builtin: &[Kind<T>]) -> bool {
    reader.value().is_some_and(|table| builtin.iter().all(|kind| table["type"] != kind.name))
}

pub(super) const KINDS: &[Kind<ModifierDefinition>] = &[
    Kind { name: "negate", about: "Flips the sign", read: negate },
    Kind { name: "swizzle", about: "Reorders the axes", read: swizzle },
    Kind { name: "scale", about: "Multiplies", read: scale },
    Kind { name: "dead_zone", about: "Ignores small values", read: dead_zone },
    Kind { name: "response_curve", about: "Raises each axis to a power", read: response_curve },
    Kind { name: "smooth", about: "Follows the value gradually", read: smooth },
    Kind {
        name: "scale_by_tick_time",
        about: "Multiplies by the length of a tick",
        read: |_| Some(ModifierDefinition::ScaleByTickTime),
    },
];

fn negate(table: &Table<'_>) -> Option<ModifierDefinition> {
    let axes = axes(&table.key("axes", "Which axes to flip"), "xyz", 1)?;
    Some(ModifierDefinition::Scale([0, 1, 2].map(|axis| if axes.contains(&axis) { -1.0 } else { 1.0 })))
}

fn swizzle(table: &Table<'_>) -> Option<ModifierDefinition> {
    let order = axes(&table.key("order", "The axis that each of x, y and z comes from"), "yxz", 3)?;
    order.try_into().ok().map(ModifierDefinition::Swizzle)
}

fn scale(table: &Table<'_>) -> Option<ModifierDefinition> {
    per_axis(&table.required("by", "A number, or one for each axis")).map(ModifierDefinition::Scale)
}

fn dead_zone(table: &Table<'_>) -> Option<ModifierDefinition> {
    let size = |key, about, default: f64| {
        table.key(key, about).default(default).amount("size").unwrap_or(default) as f32
    };
    let lower = size("lower", "The size that becomes 0", 0.2);
    let upper = size("upper", "The size that becomes 1", 1.0);
    if table.is_sound() && upper <= lower {
        let key = if table.has("upper") { "upper" } else { "lower" };
        let fault =
            Fault::new(format!("a dead zone's `upper` ({upper}) must be above its `lower` ({lower})"));
        table.fault(fault.help("the defaults are `lower = 0.2` and `upper = 1.0`").within(key));
    }
    let shape = table.key("shape", "For the length, or for each axis").default("radial").get();
    Some(ModifierDefinition::DeadZone { lower, upper, shape: shape.unwrap_or(Shape::Radial) })
}

fn response_curve(table: &Table<'_>) -> Option<ModifierDefinition> {
    let key = table.key("exponent", "A number, or one for each axis");
    let exponent = per_axis(key.default(2)).unwrap_or([2.0; 3]);
    if exponent.iter().any(|&exponent| exponent <= 0.0) {
        let fault = Fault::new("an exponent must be above zero");
        key.fault(fault.help("1 is a straight line, and 2 is finer near the centre"));
    }
    Some(ModifierDefinition::ResponseCurve(exponent))
}

fn smooth(table: &Table<'_>) -> Option<ModifierDefinition> {
    Some(ModifierDefinition::Smooth(table.key("time", "How slowly it follows, in seconds").seconds_or(0.1)))
}

/// Reads at least `fewest` different letters of "xyz".
fn axes(key: &Reader<'_>, default: &str, fewest: usize) -> Option<Vec<u8>> {
    let text = key.or(default.to_owned());
    let axes: Vec<u8> = text.bytes().map(|letter| letter.to_ascii_lowercase().wrapping_sub(b'x')).collect();
    if axes.len() >= fewest && (0..3).filter(|axis| axes.contains(axis)).count() == axes.len() {
        return Some(axes);
    }
    let amount = if fewest == 3 { "each" } else { "one or more" };
    let fault = Fault::new(format!("`{text}` does not name {amount} of the axes x, y and z once"));
    key.refuse(fault.help(format!("write it like \"{default}\"")))
}

/// Reads one number for all axes, or a list, which leaves the axes beyond its end at 1.
fn per_axis(key: &Reader<'_>) -> Option<Vec3> {
    let list = |list: &Reader<'_>| {
        let numbers: Vec<f32> = list.get()?;
        if !(1..=3).contains(&numbers.len()) {
            let fault = Fault::new(format!("this list has {} numbers", numbers.len()));
            list.fault(fault.help("give one number, or one for each of up to three axes"));
        }
        Some([0, 1, 2].map(|axis| numbers.get(axis).copied().unwrap_or(1.0)))
    };
    key.either(Value::is_array, list, |number| number.get().map(|number| [number; 3]))
}
