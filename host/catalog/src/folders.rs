//! Where a game's files are.

use std::path::{Path, PathBuf};

/// The folders that a host reads, and the one that it writes to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Folders {
    root: Option<PathBuf>,
    more_packs: Vec<PathBuf>,
    user: Option<PathBuf>,
}

impl Folders {
    /// The game folder, which holds `features/` and `experiences/`.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// Where overrides, bindings and installed packs are written: the user's folder, or else the game folder.
    pub fn user(&self) -> Option<&Path> {
        self.user.as_deref().or(self.root())
    }

    /// The folder of packs that installing adds to: `features/` in [`Folders::user`].
    pub fn installed(&self) -> Option<PathBuf> {
        self.user().map(|user| user.join("features"))
    }

    /// Where files that can be made again go, if the user has a folder. Otherwise they go to the system's.
    pub fn cache(&self) -> Option<PathBuf> {
        self.user.as_ref().map(|user| user.join("cache"))
    }

    /// Every folder of packs: the game's own, the others in the order in which they were given, and the user's.
    /// If two have one version of a pack, the earlier one's is used.
    pub fn packs(&self) -> Vec<PathBuf> {
        let own = self.root().map(|root| root.join("features"));
        let mut all = Vec::new();
        for folder in own.into_iter().chain(self.more_packs.iter().cloned()).chain(self.installed()) {
            if !all.contains(&folder) {
                all.push(folder);
            }
        }
        all
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_root(self, folder: impl Into<PathBuf>) -> Self {
        Self { root: Some(folder.into()), ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_packs(mut self, folder: impl Into<PathBuf>) -> Self {
        self.more_packs.push(folder.into());
        self
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_user(self, folder: impl Into<PathBuf>) -> Self {
        Self { user: Some(folder.into()), ..self }
    }

    /// A path as messages show it: from the game folder, if it is in there.
    pub(crate) fn label(&self, path: &Path) -> String {
        crate::disk::label_of(self.root().and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path))
    }
}
