//! What can be asked of the experience manager.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Load, Save};

/// A change of a world's mode. Each is all or nothing: it is prepared aside, and committed between ticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// Goes to another experience, and forgets the toggles that are not [kept](Self::Keep).
    Switch {
        /// Its name or path.
        experience: String,
        /// Whether what both modes share restarts too, from the files as they are now.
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
    /// Takes the newest build and version of a feature that fit. If they differ from those that run, it
    /// restarts with its dependants.
    Reload(String),
    /// Reads the experience, its action sets and the overrides again, and keeps the toggles.
    Refresh,
    /// Reloads several features as one change.
    ReloadTogether {
        /// Their names.
        features: Vec<String>,
        /// Whether they restart even if they have not changed, and without their saved state.
        fresh: bool,
    },
    /// Reloads every active pack that differs on disk, and reads the mode's files again.
    ReloadChanged,
    /// Adds a feature, with what it requires and what went with it when it was disabled with `cascade`.
    EnableCascade(String),
    /// Enables or disables a feature, and does so again at every switch, until that feature's next toggle.
    Keep {
        /// Its name.
        feature: String,
        /// Whether it is to be on.
        enabled: bool,
        /// As for [`Disable`](Self::Disable) and [`EnableCascade`](Self::EnableCascade).
        cascade: bool,
    },
    /// Replaces the whole world by a saved one, in its mode as today's files have it. It is neither recorded nor
    /// sent, and stays last so that the others keep their numbers.
    #[serde(skip)]
    Load(Box<Load>),
}

impl Change {
    /// Loads a save. [`Load`] has more ways.
    pub fn load(save: Save) -> Self {
        Load::of(save).into()
    }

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

    /// Whether it takes this feature from the disk again.
    #[doc(hidden)]
    pub fn reloads(&self, feature: &str) -> bool {
        *self == Self::ReloadChanged
            || self.is_fresh()
            || self.reloaded_by_name().iter().any(|name| name == feature)
    }

    pub(crate) fn reloaded_by_name(&self) -> &[String] {
        match self {
            Self::Reload(feature) => std::slice::from_ref(feature),
            Self::ReloadTogether { features, .. } => features,
            _ => &[],
        }
    }

    /// Whether this feature, if it restarts, takes over the saved state of its last build.
    pub(crate) fn carries_state(&self, feature: &str) -> bool {
        match self {
            Self::Switch { .. } => false,
            Self::ReloadTogether { fresh: true, .. } => !self.reloads(feature),
            _ => true,
        }
    }

    /// Whether it takes the experience and its action sets from the disk again.
    pub(crate) fn reads_mode(&self) -> bool {
        self.enters_mode() || matches!(self, Self::Refresh | Self::ReloadChanged)
    }

    /// The feature that it is about, if that is only one.
    pub(crate) fn feature(&self) -> Option<&str> {
        match (self, self.reloaded_by_name()) {
            (Self::Enable(feature) | Self::EnableCascade(feature) | Self::Disable { feature, .. }, _)
            | (Self::Keep { feature, .. }, _)
            | (_, [feature]) => Some(feature),
            _ => None,
        }
    }

    /// The same, for this mode only.
    pub(crate) fn unkept(&self) -> Self {
        match self.clone() {
            Self::Keep { feature, enabled: true, cascade: false } => Self::Enable(feature),
            Self::Keep { feature, enabled: true, cascade: true } => Self::EnableCascade(feature),
            Self::Keep { feature, enabled: false, cascade } => Self::Disable { feature, cascade },
            other => other,
        }
    }

    pub(crate) fn experience(&self) -> Option<&str> {
        if let Self::Switch { experience, .. } = self { Some(experience) } else { None }
    }

    /// Whether it leaves one mode and enters another, or the same anew.
    pub(crate) fn enters_mode(&self) -> bool {
        matches!(self, Self::Switch { .. } | Self::Load(_))
    }

    pub(crate) fn is_fresh(&self) -> bool {
        matches!(self, Self::Switch { fresh: true, .. } | Self::Load(_))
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
            Self::Keep { .. } => write!(f, "{} --keep", self.unkept()),
            Self::Load(load) => load.fmt(f),
            Self::Refresh => f.write_str("refresh"),
            Self::ReloadTogether { features, fresh } => {
                write!(f, "reload {}{}", features.join(" "), if *fresh { " --fresh" } else { "" })
            }
            Self::ReloadChanged => f.write_str("reload"),
            Self::EnableCascade(feature) => write!(f, "enable {feature} --cascade"),
        }
    }
}
