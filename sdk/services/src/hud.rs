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
    /// Where it goes: `status`, `weapon`, `abilities`, `score`, `feed`, `keys`, `prompt` or `menu`. A game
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

/// The HUD. A widget goes when the feature that showed it does, and with its player.
#[service(name = "hud", version = "1.0.0")]
pub trait Hud {
    /// Adds a widget after those already in its slot.
    fn show(&mut self, cx: &mut Context, widget: Widget) -> Result<WidgetId>;

    /// Changes what a widget shows. One that has gone is no error.
    fn update(&mut self, cx: &mut Context, widget: WidgetId, content: Content) -> Result<()>;

    /// Takes a widget away. One that has gone is no error.
    fn remove(&mut self, cx: &mut Context, widget: WidgetId) -> Result<()>;
}
