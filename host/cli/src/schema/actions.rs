//! The stock kinds of action.

use serde_json::{Value, json};

use super::abilities;
use super::shape::{Kind, Shapes, any_of, text};

pub(super) fn action(s: Shapes) -> Value {
    let shared = [
        ("target", text(), "A class of actor, such as Pawn. Its subclasses count too"),
        ("side", s.choice(&["both", "server", "client"]), "Where it runs in a network game"),
    ];
    let grants =
        abilities::set(s).into_iter().chain([("ability_sets", s.names(), "Named sets to grant too")]);
    let components = [("components", s.map(json!({})), "Data by name")];
    let widgets = [("widgets", s.list(widget(s)), "What to show")];
    let kinds = vec![
        Kind::new("add_abilities", "Grants attributes, abilities, effects and tags", grants)
            .requiring(&["target"]),
        Kind::new("add_components", "Adds named data", components).requiring(&["target", "components"]),
        Kind::new("add_input_config", "Adds an input context", [("context", text(), "The input context")])
            .requiring(&["target", "context"]),
        Kind::new("add_widgets", "Shows widgets on the HUD", widgets).requiring(&["target", "widgets"]),
    ];
    Shapes::PLAIN.typed(&shared, kinds)
}

fn widget(s: Shapes) -> Value {
    let fields = [
        ("slot", text(), "Where it goes, such as status, abilities or keys"),
        ("attribute", text(), "Shows this attribute as a bar"),
        ("max", any_of([s.number(), text()]), "The bar's end: a number or an attribute"),
        ("ability", text(), "Shows this ability's cooldown"),
        ("input", text(), "Shows the key of this input action"),
        ("text", text(), "Shows this text"),
        ("label", text(), "What it is called"),
        ("color", s.list(s.count()), "Red, green and blue, from 0 to 255"),
        ("icon", text(), "A PNG in assets/"),
    ];
    s.table(fields, &["slot"])
}
