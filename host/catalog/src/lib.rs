//! Playset manifests, experiences, diagnostics and dependency resolution.
