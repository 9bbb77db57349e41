//! What a save holds and needs, for a person or a menu.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use playset_core::{Name, TickRate, printable};
use playset_sdk::PlayerKind;
use semver::Version;
use serde::Serialize;

use super::{Body, Who, file};

/// What a [`Save`](super::Save) holds and needs. It displays as text that is safe to print.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SaveSummary {
    /// The version of its format.
    pub format: u32,
    /// The tick of a world. `None` for the save of one actor.
    pub tick: Option<u64>,
    /// A world must have this rate to load a world's save.
    pub tick_rate: TickRate,
    /// The name or path of its experience.
    pub experience: Option<String>,
    /// The packs that ran, and those that were missing, by name.
    pub packs: Vec<SavedPack>,
    /// The features that were disabled.
    pub disabled: BTreeSet<Name>,
    /// Its players, oldest first.
    pub players: Vec<(String, PlayerKind)>,
    /// How many actors it has of each class.
    pub actors: BTreeMap<Name, usize>,
    /// The names of the game's own sections.
    pub sections: BTreeSet<String>,
    /// What had no home when it was last loaded, in words.
    pub unrestored: BTreeSet<String>,
}

/// A pack of a [`SaveSummary`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SavedPack {
    /// Its name.
    pub name: Name,
    /// The version that last ran.
    pub version: Version,
    /// Whether it was enabled by name, so that the save loads without it.
    pub enabled: bool,
    /// Whether it was missing when the save was made.
    pub missing: bool,
    /// The size of its saved state.
    pub state_bytes: usize,
}

impl SaveSummary {
    pub(super) fn of(body: &Body) -> Self {
        let (world, things) = (body.world.as_ref(), &body.things);
        let sizes = BTreeMap::from_iter(things.states.iter().map(|(who, state)| (*who, state.len())));
        let packs = BTreeMap::from_iter(body.missing.iter().chain(&body.packs)).into_iter();
        let packs = packs.map(|(&name, version)| SavedPack {
            name,
            version: version.clone(),
            enabled: world.is_some_and(|world| world.enabled.contains(&name)),
            missing: body.missing.contains_key(&name),
            state_bytes: sizes.get(&Who::Feature(name)).copied().unwrap_or(0),
        });
        let mut actors = BTreeMap::new();
        for actor in &things.actors {
            *actors.entry(actor.class).or_default() += 1;
        }
        Self {
            format: file::VERSION,
            tick: world.map(|world| world.tick),
            tick_rate: body.tick_rate,
            experience: world.and_then(|world| world.experience.clone()),
            packs: packs.collect(),
            disabled: world.iter().flat_map(|world| world.disabled.keys().copied()).collect(),
            players: things.players.iter().map(|player| (player.name.clone(), player.kind)).collect(),
            actors,
            sections: things.sections.keys().cloned().collect(),
            unrestored: body.reported.clone(),
        }
    }
}

impl fmt::Display for SaveSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (hertz, experience) =
            (self.tick_rate.hertz(), self.experience.as_deref().unwrap_or("no experience"));
        let head = match self.tick {
            Some(tick) => format!("A world in {experience}, at tick {tick}, with {hertz} ticks a second"),
            None => "One actor".to_owned(),
        };
        let packs = self.packs.iter().map(|pack| {
            let notes = [(pack.enabled, " (enabled by name)"), (pack.missing, " (was missing)")];
            let notes = String::from_iter(notes.into_iter().filter(|note| note.0).map(|note| note.1));
            format!("{} {}{notes}", pack.name, pack.version)
        });
        let rows: [(&str, Vec<String>); 6] = [
            ("packs", packs.collect()),
            ("disabled", self.disabled.iter().map(Name::to_string).collect()),
            (
                "players",
                self.players.iter().map(|(name, kind)| format!("{name} ({})", kind.as_str())).collect(),
            ),
            ("actors", self.actors.iter().map(|(class, count)| format!("{count} {class}")).collect()),
            ("sections", self.sections.iter().cloned().collect()),
            ("not restored", self.unrestored.iter().cloned().collect()),
        ];
        let text = |line: &str| printable(&line.replace('\n', "\\n")).into_owned();
        f.write_str(&text(&head))?;
        for (label, items) in rows.iter().filter(|(_, items)| !items.is_empty()) {
            write!(f, "\n  {label:<9} {}", text(&items.join(", ")))?;
        }
        Ok(())
    }
}
