//! The movement feature pack.
