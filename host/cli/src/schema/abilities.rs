//! Effects, abilities and ability sets.

use serde_json::{Value, json};

use super::shape::{Field, Shapes, any_of, text};

fn duration(s: Shapes) -> Value {
    any_of([s.amount(), json!({ "enum": ["infinite"] })])
}

fn lists<const N: usize>(s: Shapes, lists: [(&'static str, &'static str); N]) -> [Field; N] {
    lists.map(|(key, about)| (key, s.names(), about))
}

pub(super) fn effect(s: Shapes) -> Value {
    let scaled = |own: [Field; 2], required| {
        let line = [
            ("scale", s.number(), "Multiplies it. Default: 1"),
            ("offset", s.number(), "Is added after that"),
        ];
        s.table(own.into_iter().chain(line), &[required])
    };
    let caller = [
        ("caller", text(), "A number from whoever applies the effect"),
        ("default", s.number(), "If there is none"),
    ];
    let attribute = [
        ("attribute", text(), "The current value of this attribute"),
        ("of", s.choice(&["target", "instigator"]), "Whose. Default: target"),
    ];
    let modifier = [
        ("attribute", text(), "The attribute to change"),
        ("op", s.choice(&["add", "multiply", "override"]), "Default: add"),
        (
            "value",
            any_of([s.number(), scaled(caller, "caller"), scaled(attribute, "attribute")]),
            "By how much",
        ),
    ];
    let own = [
        ("duration", duration(s), "Seconds, or \"infinite\". Without it, the effect is instant"),
        ("period", s.amount(), "It acts when applied, and after each period"),
        ("stack_limit", s.count(), "Applications join one effect, up to this many"),
        ("modifiers", s.list(s.table(modifier, &["attribute", "value"])), "Changes of attributes"),
    ];
    let tags = [
        ("tags", "What kind of effect it is"),
        ("grants_tags", "The actor has these while it lasts"),
        ("requires", "It is applied only if the actor has all of these"),
        ("blocked_by", "It is applied only if the actor has none of these"),
        ("ongoing_requires", "It is suspended while the actor lacks one of these"),
        ("ongoing_blocked_by", "It is suspended while the actor has one of these"),
        ("removes", "It removes lasting effects with these tags"),
        ("events", "Gameplay events that it sends"),
        ("cues", "What to show and play"),
    ];
    s.table(own.into_iter().chain(lists(s, tags)), &[])
}

pub(super) fn ability(s: Shapes) -> Value {
    let on_event = s.table([("event", text(), "The tag of a gameplay event")], &["event"]);
    let own = [
        (
            "start",
            any_of([s.choice(&["press", "held", "grant"]), on_event]),
            "What starts it. Default: press",
        ),
        ("cost", s.map(s.amount()), "Attributes to pay with, as in { Stamina = 20 }"),
        ("cooldown", s.amount(), "Seconds from the commit"),
        (
            "duration",
            duration(s),
            "Seconds, or \"infinite\". Without it, the ability ends once it has committed",
        ),
        ("end_on_release", s.flag(), "Whether it ends when its input is released"),
        ("targeting", targeting(s), "How it finds its targets"),
    ];
    let tags = [
        ("tags", "What kind of ability it is"),
        ("grants_tags", "The owner has these while it runs"),
        ("blocks", "Abilities with these tags cannot start while it runs"),
        ("cancels", "Running abilities with these tags end when it starts"),
        ("requires", "The owner must have all of these"),
        ("blocked_by", "The owner must have none of these"),
        ("source_requires", "The instigator of its event must have all of these"),
        ("source_blocked_by", "The instigator of its event must have none of these"),
        ("target_requires", "The target of its event must have all of these"),
        ("target_blocked_by", "The target of its event must have none of these"),
        ("effects", "Applied to the owner on commit"),
        ("cues", "Executed on commit"),
    ];
    s.table(own.into_iter().chain(lists(s, tags)), &[])
}

fn targeting(s: Shapes) -> Value {
    let own = [
        ("radius", s.amount(), "The actors within this distance"),
        ("ray", s.amount(), "The first actor along the aim, within this range"),
        ("ground", s.amount(), "The point that is aimed at, within this range"),
        ("custom", text(), "A targeter that the game or a pack brings"),
        ("settings", s.map(json!({})), "For a custom targeter"),
        (
            "confirm",
            s.choice(&["instant", "user", "custom", "custom_multi"]),
            "Who confirms. Default: instant",
        ),
        ("confirm_input", text(), "Default: Confirm"),
        ("cancel_input", text(), "Default: Cancel"),
        ("requires", s.names(), "A target must have all of these"),
        ("blocked_by", s.names(), "A target must have none of these"),
        ("min_targets", s.count(), "A confirmation with fewer is refused"),
        ("max_targets", s.count(), "Of more, the first are taken"),
        ("effects", s.names(), "Applied to each target"),
    ];
    s.table(own, &[])
}

pub(super) fn set(s: Shapes) -> [Field; 4] {
    let limit = |key| (key, any_of([s.number(), text()]), "A number, or the name of another attribute");
    let attribute =
        s.table([("value", s.number(), "Its starting value"), limit("min"), limit("max")], &["value"]);
    let grant = [("ability", text(), "The ability"), ("input", text(), "The input action that starts it")];
    [
        ("attributes", s.map(any_of([s.number(), attribute])), "Each a number, or { value, min, max }"),
        ("abilities", s.list(s.table(grant, &["ability"])), "Abilities, with their inputs"),
        ("effects", s.names(), "Effects to apply"),
        ("tags", s.names(), "Tags to give"),
    ]
}
