//! What a console has to show: events and answers, for programs and for people.

use playset_abilities::AbilityEvent;
use playset_catalog::Diagnostic;
use playset_core::{Actor, Value, printable};
use playset_sdk::{Phase, PlayerKind};
use serde_json::json;

use crate::{Change, Event, EventKind, FeatureState, LoadState, World};

/// How much a person is likely to care about a [`Report`], from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Prominence {
    /// What comes on every tick or from bots, and the steps on the way to something else.
    Detail,
    /// What players do, and the events of packs.
    Play,
    /// A mode or a feature came, went or failed.
    Mode,
    /// An answer, an error or a warning.
    Answer,
}

/// An event of a world, or the console's answer to a command.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// As `--json` prints it: an object with `event`, `world` and `tick`.
    pub json: Value,
    /// Whether to show it.
    pub prominence: Prominence,
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    Event(Event),
    Answer(String),
}

impl Report {
    /// The event, unless this is an answer. A command's error is an event too.
    pub fn event(&self) -> Option<&Event> {
        if let Source::Event(event) = &self.source { Some(event) } else { None }
    }

    /// The error or warning, if it is one.
    pub fn diagnostic(&self) -> Option<&Diagnostic> {
        if let EventKind::Diagnostic(diagnostic) = &self.event()?.kind { Some(diagnostic) } else { None }
    }

    /// Words for people, which are safe to print. They name neither world nor tick.
    pub fn text(&self) -> String {
        let text = match &self.source {
            Source::Answer(text) => text.clone(),
            Source::Event(Event {
                kind: EventKind::Feature { name, version, state },
                cause: Some(cause),
                ..
            }) => {
                format!("feature {name} {version} {}: {}", state.as_str(), cause.why.replace('\n', "\\n"))
            }
            Source::Event(event) => self.describe(&event.kind),
        };
        printable(&text).into_owned()
    }

    pub(super) fn of_event(event: Event, world: &World) -> Self {
        Self {
            json: event.to_json(world),
            prominence: prominence(&event.kind, world),
            source: Source::Event(event),
        }
    }

    pub(super) fn of_diagnostic(diagnostic: Diagnostic, world: &World) -> Self {
        Self::of_event(
            Event { tick: world.ticks(), kind: EventKind::Diagnostic(Box::new(diagnostic)), cause: None },
            world,
        )
    }

    pub(super) fn answer(event: &str, mut json: Value, text: String, world: &World) -> Self {
        (json["event"], json["world"], json["tick"]) =
            (event.into(), world.name().into(), world.ticks().into());
        Self { json, prominence: Prominence::Answer, source: Source::Answer(text) }
    }

    pub(super) fn message(event: &str, message: String, world: &World) -> Self {
        Self::answer(event, json!({ "message": message }), message, world)
    }

    /// The fields that read as a phrase come first, and the rest follow as `key=value`.
    fn describe(&self, kind: &EventKind) -> String {
        let phrase: &[&str] = match kind {
            EventKind::Diagnostic(diagnostic) => return diagnostic.to_string(),
            EventKind::Experience { .. } | EventKind::Feature { .. } => {
                &["event", "name", "version", "state"]
            }
            EventKind::Committed(_) => &["event", "change"],
            EventKind::Extension { .. } => &["name", "state"],
            EventKind::Input { .. } => &["event", "action", "phase"],
            EventKind::Ability { .. } | EventKind::Target { .. } => &["event", "ability", "what"],
            EventKind::Cue { .. } => &["name", "what"],
            EventKind::Pack { name, actor: None, fields }
                if *name == "drain" && fields.contains_key("seconds") =>
            {
                let limit = fields["seconds"].as_f64().map(|seconds| format!(", or in {seconds} seconds"));
                return format!("the server closes once it is empty{}", limit.unwrap_or_default());
            }
            EventKind::Pack { .. } => &["event", "what"],
        };
        let show = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let fields = self.json.as_object().into_iter().flatten().filter(|(key, value)| {
            let said =
                phrase.contains(&key.as_str()) || ["event", "world", "tick", "actor"].contains(&key.as_str());
            !said && !value.is_null()
        });
        let actor = self.json["actor"].as_str().map(|actor| format!("{actor}:"));
        let words = actor.into_iter().chain(phrase.iter().filter_map(|key| self.json.get(key)).map(show));
        let words = words.chain(fields.map(|(key, value)| format!("{key}={}", show(value))));
        Vec::from_iter(words).join(" ").replace('\n', "\\n")
    }
}

fn prominence(kind: &EventKind, world: &World) -> Prominence {
    let of_person = |actor: Actor| {
        let kind = world.player_of(actor).and_then(|player| world.player_kind(player));
        if kind == Some(PlayerKind::Bot) || world.class(actor).is_none() {
            Prominence::Detail
        } else {
            Prominence::Play
        }
    };
    match kind {
        EventKind::Diagnostic(_) => Prominence::Answer,
        EventKind::Experience { state: LoadState::Loaded | LoadState::Failed, .. }
        | EventKind::Feature {
            state: FeatureState::Active | FeatureState::Inactive | FeatureState::Failed,
            ..
        } => Prominence::Mode,
        EventKind::Committed(change) if **change == Change::Refresh => Prominence::Mode,
        EventKind::Ability {
            what: AbilityEvent::Committed | AbilityEvent::InputPressed | AbilityEvent::InputReleased,
            ..
        } => Prominence::Detail,
        EventKind::Input { actor, phase: Phase::Started | Phase::Canceled, .. }
        | EventKind::Ability { actor, .. }
        | EventKind::Target { actor, .. } => of_person(*actor),
        EventKind::Pack { name, actor: Some(actor), .. } if *name == "weapon" => of_person(*actor),
        EventKind::Pack { name, actor: None, .. } if *name == "drain" || *name == "overrun" => {
            Prominence::Mode
        }
        EventKind::Pack { .. } => Prominence::Play,
        _ => Prominence::Detail,
    }
}
