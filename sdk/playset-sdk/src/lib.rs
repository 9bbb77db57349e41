//! Write Playset feature packs in safe Rust.
