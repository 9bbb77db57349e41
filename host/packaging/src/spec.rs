//! How a pack is named to be packed or removed.

use std::fmt;
use std::str::FromStr;

use playset_catalog::{Diagnostic, Version};

/// A pack, parsed from `NAME` or `NAME@VERSION`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackSpec {
    pub(crate) name: String,
    version: Option<Version>,
}

impl PackSpec {
    pub(crate) fn covers(&self, name: &str, version: &Version) -> bool {
        self.name == name && self.version.as_ref().is_none_or(|wanted| wanted == version)
    }
}

impl FromStr for PackSpec {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, version) =
            text.split_once('@').map_or((text, None), |(name, version)| (name, Some(version)));
        let version = version
            .map(str::parse)
            .transpose()
            .map_err(|_| Diagnostic::error("write the whole version, as in dash@1.2.0"))?;
        Ok(Self { name: name.to_owned(), version })
    }
}

impl fmt::Display for PackSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.version.iter().try_for_each(|version| write!(f, " {version}"))
    }
}
