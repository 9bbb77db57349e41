//! References to packs' files, and the checks of an action's data while it is staged.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use playset_sdk::{Name, Value};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A file in the `assets/` folder of a pack, named so that every machine finds its own copy.
///
/// Use it as a field of a registered component, or of one of the game's kinds of action. A manifest writes
/// `"crate.glb"`, or `"pack://props/crate.glb"` for a file of a dependency. Staging and `check` refuse a file
/// that is not there, and turn the short form into the long one. Pack code uses [`Asset::new`].
///
/// ```
/// let asset = playset_services::Asset::new("props", "models/crate.glb");
/// assert_eq!(asset.as_str(), "pack://props/models/crate.glb");
/// assert_eq!((asset.pack(), asset.path()), (Some("props"), "models/crate.glb"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct Asset(String);

impl Asset {
    /// What the long form starts with.
    #[doc(hidden)]
    pub const PREFIX: &str = "pack://";
    /// Stands for the pack when a file is in the game folder's own `assets/`.
    pub const GAME: &str = "@game";

    /// This file of this pack.
    pub fn new(pack: &str, path: &str) -> Self {
        Self(format!("{}{pack}/{path}", Self::PREFIX))
    }

    /// The pack, if it is in the long form.
    pub fn pack(&self) -> Option<&str> {
        self.parts().map(|(pack, _)| pack)
    }

    /// The path inside `assets/`.
    pub fn path(&self) -> &str {
        self.parts().map_or(&self.0, |(_, path)| path)
    }

    /// The whole reference.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn parts(&self) -> Option<(&str, &str)> {
        let rest = self.0.strip_prefix(Self::PREFIX)?;
        Some(rest.split_once('/').unwrap_or((rest, "")))
    }
}

impl From<&str> for Asset {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl fmt::Display for Asset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Asset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(AssetVisitor)
    }
}

struct AssetVisitor;

impl Visitor<'_> for AssetVisitor {
    type Value = Asset;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the path of a file in assets/")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Asset, E> {
        Ok(checker().map_or_else(|| text.into(), |checker| checker.asset(text)))
    }
}

/// For one of the game's kinds of action, while it is staged: checks the table of components at this key
/// against the types that the game has registered, and puts each [`Asset`] in it into the long form.
///
/// Whatever is wrong refuses the change, with the line that it is on. In pack code this does nothing.
#[doc(hidden)]
pub fn check_components<'a>(key: &str, components: impl IntoIterator<Item = (Name, &'a mut Value)>) {
    let Some(checker) = checker() else { return };
    for (name, value) in components {
        checker.component(key, name, value);
    }
}

/// The host's side of the checks. It keeps the faults itself, so that it can report all of them.
#[doc(hidden)]
pub trait Checker {
    fn asset(&self, written: &str) -> Asset;
    fn component(&self, key: &str, name: Name, value: &mut Value);
}

thread_local! {
    static CHECKER: RefCell<Option<Rc<dyn Checker>>> = const { RefCell::new(None) };
}

fn checker() -> Option<Rc<dyn Checker>> {
    CHECKER.with_borrow(Clone::clone)
}

/// Runs `stage`, which must not unwind, under a checker.
#[doc(hidden)]
pub fn with_checker<T>(checker: Rc<dyn Checker>, stage: impl FnOnce() -> T) -> T {
    let outer = CHECKER.replace(Some(checker));
    let staged = stage();
    CHECKER.set(outer);
    staged
}
