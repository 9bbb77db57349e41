//! What packs show to players.

use playset_sdk::{Context, Player, Result, service};
use serde::{Deserialize, Serialize};

use crate::Color;

/// A widget that is on show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WidgetId(pub u64);

/// Something in a slot of the HUD.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Widget {
    /// Where it goes: `status`, `effects`, `weapon`, `abilities`, `score`, `feed`, `keys`, `prompt` or `menu`. A game
    /// may have more, and decides where each lies.
    pub slot: String,
    /// Who sees it, or `None` for everybody.
    pub player: Option<Player>,
    /// The full path of a PNG to show with it, from `Registrar::asset`.
    pub icon: Option<String>,
    /// Its colour, or `None` for the game's own.
    pub color: Option<Color>,
    /// What it shows.
    pub content: Content,
}

impl Widget {
    /// A widget for everybody, with no icon or colour.
    pub fn new(slot: &str, content: Content) -> Self {
        Self { slot: slot.to_owned(), player: None, icon: None, color: None, content }
    }
}

/// What a widget shows. All text is plain text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    /// Nothing, for now.
    Hidden,
    /// A line or a few.
    Text(String),
    /// A quantity out of a maximum.
    Bar {
        /// What it is.
        label: String,
        /// How much there is.
        value: f32,
        /// How much there can be.
        max: f32,
    },
    /// An ability, with the key that starts it.
    Cooldown {
        /// What it is.
        label: String,
        /// The key.
        key: String,
        /// Seconds until it is ready.
        left: f32,
        /// Seconds in all.
        total: f32,
    },
    /// Rows, of which one may be selected.
    List {
        /// The heading, which may be empty.
        title: String,
        /// The rows. A tab divides a row into columns.
        rows: Vec<String>,
        /// The row under the cursor.
        selected: Option<u32>,
    },
}

/// One effect in a row of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "buff_icon")]
pub struct Badge {
    /// What it is called.
    pub label: String,
    /// The full path of a PNG.
    pub icon: Option<String>,
    /// How many stacks it has.
    pub stacks: u32,
    /// Seconds until it ends. Both are zero if it never does.
    pub left: f32,
    /// Seconds in all.
    pub total: f32,
}

/// An ability that can be used several times in a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Charges {
    /// What it is.
    pub label: String,
    /// The key.
    pub key: String,
    /// How many charges it has.
    pub ready: u32,
    /// How many it can have.
    pub most: u32,
    /// Seconds until the next comes back.
    pub left: f32,
    /// Seconds for each.
    pub total: f32,
}

impl From<Vec<Badge>> for Content {
    /// A list with a row for each.
    fn from(badges: Vec<Badge>) -> Self {
        let row = |Badge { label, stacks, left, total, .. }| {
            let stacks = if stacks > 1 { format!(" ×{stacks}") } else { String::new() };
            let time = if total > 0.0 { format!("\t{:.0} s", left.ceil()) } else { String::new() };
            format!("{label}{stacks}{time}")
        };
        match Vec::from_iter(badges.into_iter().map(row)) {
            rows if rows.is_empty() => Self::Hidden,
            rows => Self::List { title: String::new(), rows, selected: None },
        }
    }
}

impl From<Charges> for Content {
    /// A cooldown that runs while there is no charge, with the count in its label.
    fn from(Charges { label, key, ready, most, left, total }: Charges) -> Self {
        Self::Cooldown {
            label: format!("{label} {ready}/{most}"),
            key,
            left: if ready > 0 { 0.0 } else { left },
            total,
        }
    }
}

/// The HUD. A widget goes when the feature that showed it does, and with its player.
#[service(name = "hud", version = "1.0.0")]
pub trait Hud {
    /// Adds a widget after those already in its slot.
    fn show(&mut self, cx: &mut Context, widget: Widget) -> Result<WidgetId>;

    /// Changes what a widget shows. One that has gone is no error.
    fn update(&mut self, cx: &mut Context, widget: WidgetId, content: Content) -> Result<()>;

    /// Takes a widget away. One that has gone is no error.
    fn remove(&mut self, cx: &mut Context, widget: WidgetId) -> Result<()>;

    /// Makes a widget show a row of effects, with their timers and stacks.
    fn update_effects(&mut self, cx: &mut Context, widget: WidgetId, effects: Vec<Badge>) -> Result<()> {
        self.update(cx, widget, effects.into())
    }

    /// Makes a widget show the charges of an ability.
    fn update_charges(&mut self, cx: &mut Context, widget: WidgetId, charges: Charges) -> Result<()> {
        self.update(cx, widget, charges.into())
    }

    /// All that is on show, oldest first, for the console's `state`.
    fn widgets(&mut self, _cx: &mut Context) -> Result<Vec<Widget>> {
        Ok(Vec::new())
    }
}
