//! Owners, as a save names them.

use playset_catalog::SourceId;
use playset_core::Name;
use serde::{Deserialize, Serialize};

use crate::mode::{Identity, Mode};

/// A unit, by what stays the same through an update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Who {
    Game,
    /// One of the game's own features, with how many of that name come before it.
    Own(Name, u32),
    Feature(Name),
    /// An action: its file, its kind, and how many of that kind come before it there.
    Action(SourceId, Name, u32),
    /// What a file's units have added as play.
    Play(SourceId),
}

impl Who {
    /// Each unit of a mode, in its order.
    pub(crate) fn all(mode: &Mode) -> impl Iterator<Item = Self> {
        mode.units.iter().enumerate().map(|(at, unit)| match unit.identity {
            Identity::Game("") if at == 0 => Self::Game,
            Identity::Game(name) => {
                let earlier = mode.units[1..at].iter().filter(|other| other.identity.name() == name);
                Self::Own(name.into(), earlier.count() as u32)
            }
            Identity::Feature(name) => Self::Feature(name),
            Identity::Action { source, index, kind, .. } => {
                let file = mode.linked.as_ref().and_then(|linked| linked.source(source));
                let earlier = file
                    .iter()
                    .flat_map(|file| &file.actions)
                    .filter(|it| it.kind == kind && it.index < index);
                Self::Action(source, kind, earlier.count() as u32)
            }
            Identity::Play(source) => Self::Play(source),
        })
    }

    pub(crate) fn source(self) -> Option<SourceId> {
        match self {
            Self::Game | Self::Own(..) => None,
            Self::Feature(name) => Some(SourceId::Feature(name)),
            Self::Action(source, ..) | Self::Play(source) => Some(source),
        }
    }

    /// That of its file, or of the game's own feature.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Own(name, _) => name.as_str(),
            _ => self.source().map_or("the game", |source| source.name().as_str()),
        }
    }
}
