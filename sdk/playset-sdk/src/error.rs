//! The one error type of pack code.

use std::fmt;

use playset_abi::Failure;
use playset_abi::code::failure;
use playset_core::Fault;

/// The result of pack code, and of what it asks the world.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and what to do about it. `?` makes one from any standard error.
///
/// From staging, it refuses the whole change. From `start`, it fails the feature. From any other
/// callback it is reported, and the feature plays on.
///
/// ```
/// # use playset_sdk::Error;
/// let error = Error::new("a clip cannot be empty").help("give 1 or more").at("clip");
/// assert_eq!(error.to_string(), "a clip cannot be empty (give 1 or more)");
/// ```
#[derive(Clone)]
pub struct Error(Failure);

/// The errors that code may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The actor or player is gone.
    NoSuchActor,
    /// Nobody provides the service.
    Unavailable,
    /// The provider does not have this method.
    Unsupported,
    /// The provider is in the middle of a call that led to this one.
    Busy,
    /// The ability could not commit, or has ended.
    AbilityOver,
    /// Anything else.
    Other,
}

impl Error {
    /// An error with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Failure::text(failure::OTHER, message))
    }

    /// The answer of a service method that its provider does not offer.
    pub fn unsupported() -> Self {
        Self(Failure::text(failure::UNSUPPORTED, "the provider of this service does not support this method"))
    }

    /// Adds what to do.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self(Failure::new(self.0.code(), &self.0.fault().help(help)))
    }

    /// Blames a key of the settings or the action being staged, so that the report points at its line.
    #[must_use]
    pub fn at(self, key: &str) -> Self {
        Self(Failure::new(self.0.code(), &self.0.fault().within(key)))
    }

    /// The same for an item of a list, counted from 0: `error.at_item(2).at("widgets")`.
    #[must_use]
    pub fn at_item(self, index: usize) -> Self {
        Self(Failure::new(self.0.code(), &self.0.fault().within(index)))
    }

    /// Which error this is.
    pub fn kind(&self) -> ErrorKind {
        match self.0.code() {
            failure::NO_SUCH_ACTOR => ErrorKind::NoSuchActor,
            failure::UNAVAILABLE => ErrorKind::Unavailable,
            failure::UNSUPPORTED => ErrorKind::Unsupported,
            failure::BUSY => ErrorKind::Busy,
            failure::ABILITY_OVER => ErrorKind::AbilityOver,
            _ => ErrorKind::Other,
        }
    }

    /// The message, help and place.
    pub fn fault(&self) -> Fault {
        self.0.fault()
    }

    pub(crate) fn crossed(failure: Failure) -> Self {
        Self(failure)
    }
}

impl<E: std::error::Error + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        match (&error as &dyn std::any::Any).downcast_ref::<Fault>() {
            Some(fault) => Self(Failure::new(failure::OTHER, fault)),
            None => Self::new(error.to_string()),
        }
    }
}

#[doc(hidden)]
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<Error> for Box<dyn std::error::Error> {
    fn from(error: Error) -> Self {
        Box::new(error.fault())
    }
}

impl From<Error> for Box<dyn std::error::Error + Send + Sync> {
    fn from(error: Error) -> Self {
        Box::new(error.fault())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fault().fmt(f)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

/// Turns the answer of a capability into the SDK's terms.
pub(crate) trait Crossed<T> {
    fn crossed(self) -> Result<T>;
}

impl<T> Crossed<T> for playset_abi::Outcome<T> {
    #[inline]
    fn crossed(self) -> Result<T> {
        self.map_err(Error)
    }
}
