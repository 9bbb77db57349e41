//! The stock Playset game feature actions.
