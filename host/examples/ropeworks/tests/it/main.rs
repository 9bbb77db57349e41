//! Ropeworks with its real dylib pack: in this process, as the game, and as the command line.

mod engine;
mod modding;
mod programs;
mod tools;

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/game");
