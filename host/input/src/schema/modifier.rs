//! Modifiers as files give them.

use playset_core::{Fault, Name, Seconds, Value, Vec3};
use serde::Deserialize;

use super::table::Table;

/// The `type` of each built-in modifier.
pub const BUILTIN_MODIFIERS: &[&str] =
    &["negate", "swizzle", "scale", "dead_zone", "response_curve", "smooth", "scale_by_tick_time"];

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
    pub fn parse(value: &Value) -> Result<Self, Vec<Fault>> {
        Table::read(value, |table| {
            let kind = table.kind()?;
            Some(match kind.as_str() {
                "negate" => {
                    let axes = axes(table, "axes", "xyz", 1)?;
                    Self::Scale([0, 1, 2].map(|axis| if axes.contains(&axis) { -1.0 } else { 1.0 }))
                }
                "swizzle" => Self::Swizzle(axes(table, "order", "yxz", 3)?.try_into().ok()?),
                "scale" => {
                    table.require("by");
                    Self::Scale(per_axis(table, "by")?)
                }
                "dead_zone" => Self::read_dead_zone(table),
                "response_curve" => {
                    let exponent = per_axis(table, "exponent").unwrap_or([2.0; 3]);
                    if exponent.iter().any(|&exponent| exponent <= 0.0) {
                        let fault = Fault::new("an exponent must be above zero");
                        table.fault(
                            "exponent",
                            fault.help("1 is a straight line, and 2 is finer near the centre"),
                        );
                    }
                    Self::ResponseCurve(exponent)
                }
                "smooth" => Self::Smooth(table.time("time", 0.1)),
                "scale_by_tick_time" => Self::ScaleByTickTime,
                _ => Self::Custom { name: kind, config: table.rest() },
            })
        })
    }

    fn read_dead_zone(table: &mut Table<'_>) -> Self {
        let (lower, upper) = (table.size("lower", 0.2), table.size("upper", 1.0));
        if table.is_sound() && upper <= lower {
            let key = if table.raw("upper").is_some() { "upper" } else { "lower" };
            let fault =
                Fault::new(format!("a dead zone's `upper` ({upper}) must be above its `lower` ({lower})"));
            table.fault(key, fault.help("the defaults are `lower = 0.2` and `upper = 1.0`"));
        }
        Self::DeadZone { lower, upper, shape: table.get("shape").unwrap_or(Shape::Radial) }
    }
}

/// Reads at least `fewest` different letters of "xyz".
fn axes(table: &mut Table<'_>, key: &'static str, default: &str, fewest: usize) -> Option<Vec<u8>> {
    let text = table.get::<String>(key).unwrap_or_else(|| default.to_owned());
    let axes: Vec<u8> = text.bytes().map(|letter| letter.to_ascii_lowercase().wrapping_sub(b'x')).collect();
    if axes.len() >= fewest && (0..3).filter(|axis| axes.contains(axis)).count() == axes.len() {
        return Some(axes);
    }
    let amount = if fewest == 3 { "each" } else { "one or more" };
    let fault = Fault::new(format!("`{text}` does not name {amount} of the axes x, y and z once"));
    table.fault(key, fault.help(format!("write it like `{key} = \"{default}\"`")));
    None
}

/// Reads one number for all axes, or a list, which leaves the axes beyond its end at 1.
fn per_axis(table: &mut Table<'_>, key: &'static str) -> Option<Vec3> {
    if !table.raw(key)?.is_array() {
        return table.get(key).map(|number| [number; 3]);
    }
    let numbers: Vec<f32> = table.get(key)?;
    if !(1..=3).contains(&numbers.len()) {
        let fault = Fault::new(format!("`{key}` has {} numbers", numbers.len()));
        table.fault(key, fault.help("give one number, or one for each of up to three axes"));
    }
    Some([0, 1, 2].map(|axis| numbers.get(axis).copied().unwrap_or(1.0)))
}
