//! What the screen shows, and what each part of it does.

use std::ops::Range;

use playset::input::{
    Control, Device, KeyboardLayout, OptionKind, PlayerInput, PlayerOption, ProfileEdit, Shortcut,
};
use playset::{Name, Value};

/// The columns, as parts of a line's width.
pub(super) const KEYBOARD: Range<f32> = 0.25..0.53;
pub(super) const GAMEPAD: Range<f32> = 0.54..0.82;
const MANNER: Range<f32> = 0.83..0.92;
const RESET: Range<f32> = 0.92..1.0;
const STEP: f32 = 0.04;

#[derive(Clone)]
pub(super) enum Act {
    Edit(ProfileEdit),
    Capture {
        control: Box<Control>,
        device: Device,
        old: Option<Shortcut>,
    },
    Reset(Box<Control>),
    AskResetAll,
    /// Closes the dialog.
    Dismiss,
    Close,
}

pub(super) struct Cell {
    pub text: String,
    pub span: Range<f32>,
    /// `None` greys it out.
    pub act: Option<Act>,
    /// What Delete or the right mouse button does.
    pub clear: Option<Act>,
    /// Whether it is not the default.
    pub is_changed: bool,
    pub slider: Option<Slider>,
}

#[derive(Clone, Copy)]
pub(super) struct Slider {
    pub option: Name,
    pub value: f64,
    pub min: f64,
    pub max: f64,
    step: f64,
}

impl Slider {
    /// The nearest whole step in range, with no stray digits from rounding.
    pub fn snapped(&self, value: f64) -> f64 {
        let origin = if self.min.is_finite() { self.min } else { 0.0 };
        let stepped = origin + ((value - origin) / self.step).round() * self.step;
        format!("{stepped:.9}").parse().unwrap_or(stepped).clamp(self.min, self.max) + 0.0
    }

    pub fn set(&self, value: f64) -> Act {
        Act::Edit(ProfileEdit::Option(self.option, self.snapped(value).into()))
    }
}

pub(super) struct Line {
    pub group: String,
    pub label: String,
    /// There is at least one.
    pub cells: Vec<Cell>,
    /// For an option, what left and right do. Its first cell then keeps the focus.
    pub steps: Option<[Option<Act>; 2]>,
}

impl Line {
    /// The cell that has the focus when that is in this column.
    pub fn cell_at(&self, column: usize) -> usize {
        if self.steps.is_some() { 0 } else { column.min(self.cells.len() - 1) }
    }
}

fn cell(text: impl Into<String>, span: Range<f32>, act: Option<Act>) -> Cell {
    Cell { text: text.into(), span, act, clear: None, is_changed: false, slider: None }
}

/// By group, with its options after its actions. The last line is the foot of the screen.
pub(super) fn list(input: &PlayerInput, layout: &KeyboardLayout) -> Vec<Line> {
    let controls = input.controls().into_iter().map(|control| of_control(&control, layout));
    let mut lines = Vec::from_iter(controls.chain(input.options().iter().map(of_option)));
    lines.sort_by(|a, b| a.group.cmp(&b.group));
    let foot = vec![
        cell("Reset all", 0.74..0.87, Some(Act::AskResetAll)),
        cell("Close", 0.87..1.0, Some(Act::Close)),
    ];
    lines.push(Line { group: String::new(), label: String::new(), cells: foot, steps: None });
    lines
}

fn of_control(control: &Control, layout: &KeyboardLayout) -> Line {
    let mut cells = Vec::new();
    for (device, span) in [(Device::Keyboard, KEYBOARD), (Device::Gamepad, GAMEPAD)] {
        let keys = control.keys_on(device);
        let count = keys.len().max(2);
        let edge = |place: usize| span.start + (span.end - span.start) * place as f32 / count as f32;
        for place in 0..count {
            let old = keys.get(place).copied();
            let is_free = control.rebindable && old.is_none_or(|old| !control.fixed.contains(&old));
            let capture = is_free.then(|| Act::Capture { control: Box::new(control.clone()), device, old });
            cells.push(Cell {
                clear: old.filter(|_| is_free).map(|old| Act::Edit(ProfileEdit::unbind(control.id, old))),
                is_changed: old.is_some_and(|old| !control.defaults.contains(&old)),
                ..cell(
                    old.map(|old| layout.name(old)).unwrap_or_default(),
                    edge(place)..edge(place + 1),
                    capture,
                )
            });
        }
    }
    cells.extend(control.toggles.map(|toggles| {
        let (text, other): (_, fn(Name) -> ProfileEdit) =
            if toggles { ("Toggle", ProfileEdit::Hold) } else { ("Hold", ProfileEdit::Toggle) };
        Cell { is_changed: toggles, ..cell(text, MANNER, Some(Act::Edit(other(control.action)))) }
    }));
    let is_changed = control.keys != control.defaults || control.toggles == Some(true);
    cells.push(cell("Reset", RESET, is_changed.then(|| Act::Reset(Box::new(control.clone())))));
    Line { group: control.group.clone(), label: control.label.clone(), cells, steps: None }
}

fn of_option(option: &PlayerOption) -> Line {
    let set = |value: Value| Act::Edit(ProfileEdit::Option(option.name, value));
    let (steps, slider) = match &option.kind {
        &OptionKind::Number { min, max, step, .. } => {
            let value = option.value.as_f64().unwrap_or_default();
            let slider = Slider { option: option.name, value, min, max, step };
            let steps = [
                (value > min).then(|| slider.set(value - step)),
                (value < max).then(|| slider.set(value + step)),
            ];
            (steps, Some(slider).filter(|_| (max - min).is_normal()))
        }
        OptionKind::Choice(choices) => {
            let place = choices.iter().position(|choice| *choice == option.value).unwrap_or_default();
            let at = |by: usize| Some(set(choices[(place + by) % choices.len()].clone()));
            ([at(choices.len() - 1), at(1)], None)
        }
        _ => ([(); 2].map(|()| Some(set((option.value != true).into()))), None),
    };
    let text = match &option.value {
        Value::Bool(flag) => if *flag { "On" } else { "Off" }.to_owned(),
        Value::String(text) => text.clone(),
        number => number.as_f64().unwrap_or_default().to_string(),
    };
    let is_changed = option.value != option.default;
    let reset = is_changed.then_some(Act::Edit(ProfileEdit::ResetOption(option.name)));
    let [start, end] = [KEYBOARD.start, KEYBOARD.end];
    let cells = vec![
        Cell {
            clear: reset.clone(),
            is_changed,
            slider,
            ..cell(text, start + STEP..end - STEP, steps[1].clone())
        },
        cell("<", start..start + STEP, steps[0].clone()),
        cell(">", end - STEP..end, steps[1].clone()),
        cell("Reset", RESET, reset),
    ];
    Line { group: option.group.clone(), label: option.label.clone(), cells, steps: Some(steps) }
}
