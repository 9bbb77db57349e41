//! Checks and opens Playset pack libraries.
