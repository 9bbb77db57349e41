//! Turns keys, mice and gamepads into game actions, through contexts, modifiers and triggers.
//!
//! Build [`Definitions`] once, keep a [`PlayerInput`] for each player, feed it [`DeviceEvent`]s and tick
//! it at a fixed rate. The crate reads no device, file or clock, so it fits any engine, and the same
//! events give the same actions.
//!
//! ```
//! use playset_input::{Definitions, DeviceEvent, Key, Phase, PlayerInput, TickRate};
//!
//! let file = r#"
//!     [input_actions.Move]
//!     value = "axis2"
//!
//!     [input_contexts.on_foot]
//!     mappings = [
//!         { action = "Move", key = "D" },
//!         { action = "Move", key = "W", modifiers = [{ type = "swizzle" }] },
//!     ]
//! "#;
//! let definitions = Definitions::from_toml(file, TickRate::new(60), &()).unwrap();
//! let mut player = PlayerInput::new(&definitions);
//! player.add_context("on_foot".into());
//!
//! player.feed(DeviceEvent::Press(Key::W));
//! let mut events = Vec::new();
//! player.tick(|event| events.push((event.phase, event.value)));
//! assert_eq!(events, [(Phase::Started, [0.0, 1.0, 0.0]), (Phase::Triggered, [0.0, 1.0, 0.0])]);
//! ```
#![forbid(unsafe_code)]

mod bindings;
mod capture;
mod controls;
mod custom;
mod definitions;
mod device;
mod event;
mod key;
mod layout;
mod pipeline;
mod player;
mod schema;
mod shortcut;
mod vector;

pub use bindings::{Binding, Bindings, BindingsFile};
pub use capture::{Capture, Captured};
pub use controls::{Control, ControlId, OnConflict, PlayerOption, ProfileEdit};
pub use custom::{CustomModifier, CustomTrigger, Kinds, ModifierKind, Sample, TriggerKind, TriggerRole};
pub use definitions::Definitions;
pub use device::DeviceEvent;
pub use event::{InputEvent, Phase, TriggerState};
pub use key::{Device, Key};
pub use layout::KeyboardLayout;
pub use player::PlayerInput;
pub use playset_core::{Fault, Name, TickRate, Vec3};
pub use schema::{ActionDefinition, ContextDefinition, MappingDefinition, OptionKind, ValueKind};
pub use shortcut::Shortcut;

// For Playset's other crates. Not part of the public API.
#[doc(hidden)]
pub use self::{
    controls::Mapped,
    definitions::Provenance,
    player::InputState,
    schema::{CustomKind, CustomUse, OptionDefinition, check},
};
