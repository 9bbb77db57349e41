//! The files that make up a mode.

use std::fmt;

use playset_core::Name;

/// A file that holds definitions and actions. It displays as "feature \`dash\`".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceId {
    /// A feature's manifest.
    Feature(Name),
    /// The experience.
    Experience(Name),
    /// An action set.
    Set(Name),
}

impl SourceId {
    /// The name of the feature, experience or set.
    pub fn name(self) -> Name {
        let (Self::Feature(name) | Self::Experience(name) | Self::Set(name)) = self;
        name
    }
}

impl fmt::Display for SourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = match self {
            Self::Feature(_) => "feature",
            Self::Experience(_) => "experience",
            Self::Set(_) => "action set",
        };
        write!(f, "{word} `{}`", playset_core::one_line(self.name().as_str()))
    }
}
