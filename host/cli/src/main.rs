//! The `playset` program.

fn main() {}
