//! The catalog through its public API, on real game folders.

mod brute_force;
mod files;
mod game;
mod linking;
mod patching;
mod resolving;
mod toggling;
