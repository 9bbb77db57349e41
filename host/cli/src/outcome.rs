//! How a command ends.

/// An error that the command has printed itself makes the exit status 1 too.
pub(crate) type Outcome<T = ()> = Result<T, playset::Diagnostics>;
