//! Names, handles, time and configuration values that every Playset crate shares.
