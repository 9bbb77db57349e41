//! Replication and prediction for Playset worlds.
