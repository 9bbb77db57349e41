//! Blocks and pins, which hold for every world of a host.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use playset_core::Name;
use playset_reader::Table;
use semver::Version;

use crate::disk::read_labelled;
use crate::outline::{self, FORMAT, plain_name, read_file};
use crate::{Diagnostics, Origin, write_atomically};

const FILE: &str = "overrides.toml";

/// The content of a game folder's `overrides.toml`.
///
/// ```
/// use playset_catalog::Overrides;
///
/// let game = tempfile::tempdir().unwrap();
/// let mut overrides = Overrides::load(game.path()).unwrap();
/// overrides.blocks.insert("dash".into());
/// overrides.save(game.path()).unwrap();
/// assert_eq!(Overrides::load(game.path()).unwrap(), overrides);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overrides {
    /// Features that modes load without.
    pub blocks: BTreeSet<Name>,
    /// Features whose version is fixed.
    pub pins: BTreeMap<Name, Version>,
}

impl Overrides {
    /// Reads the overrides of a game folder. With no file there are none.
    ///
    /// # Errors
    /// The file is damaged, or in a newer format.
    #[doc(hidden)]
    pub fn load(root: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let path = root.as_ref().join(FILE);
        if matches!(path.try_exists(), Ok(false)) {
            return Ok(Self::default());
        }
        Self::parse(&read_labelled(&path, FILE)?)
    }

    /// Writes the overrides of a game folder, atomically.
    ///
    /// # Errors
    /// The file cannot be written, or the one that is there cannot be loaded. It is left as it is.
    #[doc(hidden)]
    pub fn save(&self, root: impl AsRef<Path>) -> Result<(), Diagnostics> {
        Self::load(&root)?;
        let quote = |text: &str| toml::Value::from(text).to_string();
        let blocks: Vec<String> = self.blocks.iter().map(|name| quote(name.as_str())).collect();
        let mut text = format!(
            "# Written by block, unblock, pin and unpin.\nformat = {FORMAT}\nblocks = [{}]\n\n[pins]\n",
            blocks.join(", ")
        );
        for (name, version) in &self.pins {
            text += &format!("{} = \"{version}\"\n", quote(name.as_str()));
        }
        // A name that no pack can have must not make the file unreadable.
        Self::parse(&text)?;
        Ok(write_atomically(root.as_ref().join(FILE), text)?)
    }

    fn parse(text: &str) -> Result<Self, Diagnostics> {
        read_file(FILE, text, Self::read)
    }

    pub(crate) fn read(table: &Table<'_>, file: &Origin) -> Option<Self> {
        let blocks =
            outline::names(&table.key("blocks", "Features that every mode loads without"), file, plain_name);
        let pins = table.key("pins", "Features whose version is fixed");
        let pins = pins.entries(|name, pin| Some((pin.keep(plain_name(name))?, outline::version(pin)?)));
        Some(Self {
            blocks: blocks.into_iter().map(|(name, _)| name).collect(),
            pins: pins.into_iter().collect(),
        })
    }
}
