//! The sample game's packs, as real libraries.

mod abilities;
mod bots;
mod dungeon;
pub mod game;
mod menus;
mod patches;
mod removal;
mod rounds;
mod saves;
mod weapons;
mod yard;
