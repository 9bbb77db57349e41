//! How packs reach players: indexes, signatures, the lock file, and archives as people handle them.

mod handled;
mod index;
mod joining;
mod locking;
mod signing;
mod web;

use std::path::PathBuf;

use crate::game::Game;

/// An author's game, with an index beside it.
struct Studio {
    game: Game,
    index: String,
}

impl Studio {
    fn new() -> Self {
        let game = Game::new();
        Self { index: text(game.root.with_file_name("an index")), game }
    }

    /// Writes and packs `NAME@VERSION`, and gives its archive.
    #[track_caller]
    fn pack(&self, pack: &str, body: &str, flags: &[&str]) -> String {
        let (name, version) = pack.split_once('@').unwrap();
        self.game.feature(name, version, body);
        let out = text(self.game.root.join(format!("{name}-{version}.zip")));
        self.game.command(&[&["pack", pack, "--out", &out], flags].concat()).ok();
        out
    }

    /// The same for each of these, into its index.
    #[track_caller]
    fn publish(&self, packs: &[(&str, &str)]) -> &Self {
        let archives = Vec::from_iter(packs.iter().map(|(pack, body)| self.pack(pack, body, &[])));
        let archives = Vec::from_iter(archives.iter().map(String::as_str));
        self.game.command(&[&["publish", "--to", &self.index], &archives[..]].concat()).ok();
        self
    }
}

fn text(path: PathBuf) -> String {
    path.into_os_string().into_string().unwrap()
}

/// All that is in a game's `features/`, hidden or not.
fn folders(game: &Game) -> Vec<String> {
    let entries = std::fs::read_dir(game.root.join("features")).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// Bytes that do not compress.
fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
}
