//! End-to-end tests, in one binary.

mod embedding;
mod network;
mod packs;
mod sandbox;
