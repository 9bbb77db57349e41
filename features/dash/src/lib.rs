//! The dash feature pack.
