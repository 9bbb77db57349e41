//! What editors know about a game's files.

use std::collections::BTreeMap;

use playset_core::Value;

/// JSON Schemas (draft 7) of manifests, experiences, action sets and `overrides.toml`, by file name. They
/// help an editor; [`Host::check`](crate::Host::check) has the last word.
///
/// ```
/// assert_eq!(playset::schemas()["feature.json"]["required"][0], "name");
/// ```
pub fn schemas() -> BTreeMap<&'static str, Value> {
    playset_catalog::schemas(playset_stock::KEYS, |_| {})
}
