//! The files with which an editor completes and checks a game's TOML.

#[cfg(test)]
mod tests;

pub(crate) use playset_catalog::SCHEMA_MARK as MARK;

use playset_packaging::Files;

/// Where a game keeps them.
pub(crate) const FOLDER: &str = ".playset/schemas";

/// The schemas by file name. With a host, they know its game's action kinds and components.
pub(crate) fn files(host: Option<&playset::Host>) -> Files {
    let schemas = host.map_or_else(playset::schemas, playset::Host::schemas);
    schemas.into_iter().map(|(name, schema)| (name.to_owned(), format!("{schema:#}\n").into())).collect()
}
