//! Enhanced input: contexts, triggers and modifiers.

mod definition;
mod key;

pub use definition::{
    ActionDefinition, BUILTIN_MODIFIERS, BUILTIN_TRIGGERS, ContextDefinition, CustomKind, CustomUse,
    MappingDefinition, ValueKind, check,
};
pub use key::Key;
