//! Which game a folder holds.

use std::fmt;
use std::path::Path;

use playset_core::Fault;
use serde::{Deserialize, Serialize};

use crate::Diagnostics;
use crate::disk::read_labelled;
use crate::outline::{parsed, read_file};

/// The file in a game folder that has the game's id and version.
pub const GAME_FILE: &str = "playset.toml";
const LONGEST: usize = 64;

/// A game's id and version, which a server and its clients must share. It displays as `id version`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Game {
    /// What tells it from other games, such as `com.example.ropeworks`.
    pub id: String,
    /// Any text. Give a new one to each build that cannot play with the last.
    pub version: String,
}

impl Game {
    /// # Errors
    /// One of the two is empty, too long, or has a space or a control character.
    #[doc(hidden)]
    pub fn new(id: &str, version: &str) -> Result<Self, Fault> {
        Ok(Self { id: word(id)?, version: word(version)? })
    }

    /// That of a game folder, if it has the file.
    ///
    /// # Errors
    /// Every fault in the file.
    #[doc(hidden)]
    pub fn read(root: &Path) -> Result<Option<Self>, Diagnostics> {
        Ok(Self::read_with_indexes(root)?.map(|(game, _)| game))
    }

    /// The indexes of packs that a game folder lists.
    ///
    /// # Errors
    /// Every fault in the file.
    #[doc(hidden)]
    pub fn indexes(root: &Path) -> Result<Vec<String>, Diagnostics> {
        Ok(Self::read_with_indexes(root)?.map(|(_, indexes)| indexes).unwrap_or_default())
    }

    fn read_with_indexes(root: &Path) -> Result<Option<(Self, Vec<String>)>, Diagnostics> {
        let path = root.join(GAME_FILE);
        if !path.exists() {
            return Ok(None);
        }
        read_file(GAME_FILE, &read_labelled(&path, GAME_FILE)?, |table, _| {
            let id = parsed(&table.required("id", "What tells this game from others"), word);
            let version = parsed(&table.required("version", "Servers and clients must have the same"), word);
            let indexes = table.key("indexes", "The URLs or folders that it gets packs from");
            let indexes = indexes.list(|index| index.get());
            Some(Some((Self { id: id?, version: version? }, indexes)))
        })
    }
}

fn word(text: &str) -> Result<String, Fault> {
    if (1..=LONGEST).contains(&text.len()) && !text.contains(|c: char| c.is_control() || c.is_whitespace()) {
        return Ok(text.to_owned());
    }
    let fault = Fault::new(format!("{text:?} cannot be a game's id or version"));
    Err(fault.help(format!("use 1 to {LONGEST} bytes with no spaces")))
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.id, self.version)
    }
}
