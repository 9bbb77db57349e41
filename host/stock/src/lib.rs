//! The stock game feature actions. They use the SDK alone, as a pack's own kinds do.
#![forbid(unsafe_code)]

mod add_abilities;
mod add_components;
mod add_input_config;
mod add_widgets;

use playset_sdk::Kinds;

/// Adds every stock kind.
pub fn kinds(kinds: &mut Kinds) {
    kinds
        .action::<add_abilities::AddAbilities>("add_abilities")
        .action::<add_components::AddComponents>("add_components")
        .action::<add_input_config::AddInputConfig>("add_input_config")
        .action::<add_widgets::AddWidgets>("add_widgets");
}
