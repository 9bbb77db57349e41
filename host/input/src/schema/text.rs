//! TOML text as a value.

use playset_core::Fault;
use serde::de::DeserializeOwned;

/// Reads TOML text. A fault of syntax has no path, so its message gives the line.
pub(crate) fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    toml::from_str(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        Fault::new(format!("line {line} is not valid TOML: {}", error.message()))
    })
}
