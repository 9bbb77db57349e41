//! The export and service macros of the Playset SDK.
