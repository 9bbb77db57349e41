//! The Playset reference game: a top-down arena.
