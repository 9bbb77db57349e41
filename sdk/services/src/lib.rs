//! The standard Playset services. A pack that uses only these runs in any game that provides them.
//!
//! | service | for | manifest |
//! |---|---|---|
//! | [`Scene`] | where actors are, what they aim at, what is in the way | `[uses] scene = "1"` |
//! | [`Hud`] | text, bars and lists in named slots | `[uses] hud = { version = "1", optional = true }` |
//!
//! Cues need no service: they are events, sent with [`Context::cue`](playset_sdk::Context::cue).
#![forbid(unsafe_code)]

mod asset;
mod hud;
mod look;
mod panel;
mod rewind;
mod scene;
pub mod vector;

pub use asset::{Asset, Checker, check_components, with_checker};
pub use hud::{Badge, Charges, Content, Hud, HudCalls, Widget, WidgetId};
pub use look::{Color, Look, Shape};
pub use panel::Panel;
pub use rewind::as_seen_by;
pub use scene::{Hit, Ray, Scene, SceneCalls, eye_of};
