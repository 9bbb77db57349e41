//! What can be asked of the experience manager.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A change of a world's mode. Each is all or nothing: it is prepared aside, and committed between ticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// Goes to another experience, and forgets earlier toggles.
    Switch {
        /// Its name or path.
        experience: String,
        /// Whether what both modes share restarts too.
        fresh: bool,
    },
    /// Adds a feature, with what it requires.
    Enable(String),
    /// Takes a feature out.
    Disable {
        /// Its name.
        feature: String,
        /// Whether what requires it goes first. Otherwise that is a reason to refuse.
        cascade: bool,
    },
    /// Takes the newest build and version of a feature that fit, and restarts its dependants.
    Reload(String),
    /// Reads the experience, its action sets and the overrides again, and keeps the toggles.
    Refresh,
}

impl Change {
    /// Goes to another experience. What both modes share keeps running.
    pub fn switch(experience: impl Into<String>) -> Self {
        Self::Switch { experience: experience.into(), fresh: false }
    }

    /// Adds a feature, with what it requires.
    pub fn enable(feature: impl Into<String>) -> Self {
        Self::Enable(feature.into())
    }

    /// Takes out a feature that nothing else requires.
    pub fn disable(feature: impl Into<String>) -> Self {
        Self::Disable { feature: feature.into(), cascade: false }
    }

    /// Takes the newest build of a feature.
    pub fn reload(feature: impl Into<String>) -> Self {
        Self::Reload(feature.into())
    }

    pub(crate) fn experience(&self) -> Option<&str> {
        if let Self::Switch { experience, .. } = self { Some(experience) } else { None }
    }

    pub(crate) fn is_fresh(&self) -> bool {
        matches!(self, Self::Switch { fresh: true, .. })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch { experience, fresh } => {
                write!(f, "switch {experience}{}", if *fresh { " --fresh" } else { "" })
            }
            Self::Enable(feature) => write!(f, "enable {feature}"),
            Self::Disable { feature, cascade } => {
                write!(f, "disable {feature}{}", if *cascade { " --cascade" } else { "" })
            }
            Self::Reload(feature) => write!(f, "reload {feature}"),
            Self::Refresh => f.write_str("refresh"),
        }
    }
}
