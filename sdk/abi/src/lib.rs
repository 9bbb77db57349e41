//! The binary boundary between a Playset host and its packs.
