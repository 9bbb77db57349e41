//! The stock game feature actions. They use the SDK alone, as a pack's own kinds do.
#![forbid(unsafe_code)]

mod add_abilities;
mod add_components;
mod add_input_config;
mod add_widgets;
mod keys;

use playset_reader::Kind;
use playset_sdk::Kinds;

/// Adds every stock kind.
pub fn kinds(kinds: &mut Kinds) {
    kinds
        .action::<add_abilities::AddAbilities>("add_abilities")
        .action::<add_components::AddComponents>("add_components")
        .action::<add_input_config::AddInputConfig>("add_input_config")
        .action::<add_widgets::AddWidgets>("add_widgets");
}

/// The keys of every stock kind, for editors' schemas.
pub const KEYS: &[Kind<()>] = &[
    Kind {
        name: "add_abilities",
        about: "Grants attributes, abilities, effects and tags",
        read: |table| add_abilities::read(table).map(drop),
    },
    Kind {
        name: "add_components",
        about: "Adds named data",
        read: |table| add_components::read(table).map(drop),
    },
    Kind {
        name: "add_input_config",
        about: "Adds an input context",
        read: |table| add_input_config::read(table).map(drop),
    },
    Kind {
        name: "add_widgets",
        about: "Shows widgets on the HUD",
        read: |table| add_widgets::read(table).map(drop),
    },
];
