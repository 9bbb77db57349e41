//! Reads packs' files for Bevy, and remembers what it has read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use bevy::asset::io::{AssetReader, AssetReaderError, PathStream, VecReader};
use playset::PackFiles;
use playset::services::Asset;

#[derive(Default)]
pub(super) struct Files(Mutex<State>);

#[derive(Default)]
struct State {
    current: PackFiles,
    /// Those of the change that was prepared last. A model's textures are read after the model.
    incoming: PackFiles,
    /// How many assets are being loaded for a change.
    loading: usize,
    read: BTreeMap<Asset, Version>,
}

/// Which file stood for an asset, and how it was.
#[derive(PartialEq)]
struct Version {
    file: PathBuf,
    saved: Option<(SystemTime, u64)>,
}

impl Version {
    fn of(file: PathBuf) -> Self {
        let saved = file.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok();
        Self { file, saved }
    }
}

impl Files {
    pub fn commit(&self, files: PackFiles) {
        let mut state = self.state();
        (state.incoming, state.current) = (files.clone(), files);
    }

    pub fn with_incoming<T>(&self, incoming: &PackFiles, load: impl FnOnce() -> T) -> T {
        let mut state = self.state();
        (state.incoming, state.loading) = (incoming.clone(), state.loading + 1);
        drop(state);
        let loaded = load();
        self.state().loading -= 1;
        loaded
    }

    /// The loaded assets whose files have been saved or replaced since they were read.
    pub fn take_changed(&self, is_loaded: impl Fn(&Asset) -> bool) -> Vec<Asset> {
        let State { current, read, .. } = &mut *self.state();
        let changed = read.extract_if(.., |asset, version| {
            current.find(asset).is_some_and(|file| Version::of(file) != *version)
        });
        let (mut loaded, parts): (Vec<_>, Vec<_>) = changed.map(|(asset, _)| asset).partition(&is_loaded);
        // A file that is no asset by itself, such as a model's buffer, is part of another of its pack.
        let has_changed_part = |asset: &&Asset| parts.iter().any(|part| part.pack() == asset.pack());
        loaded.extend(read.keys().filter(has_changed_part).filter(|asset| is_loaded(asset)).cloned());
        loaded
    }

    fn find(&self, asset: &Asset) -> Option<PathBuf> {
        let state = self.state();
        let (current, incoming) = (&state.current, &state.incoming);
        let order = if state.loading > 0 { [incoming, current] } else { [current, incoming] };
        order.into_iter().find_map(|files| files.find(asset))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct PackReader(pub Arc<Files>);

impl PackReader {
    fn read_file(&self, path: &Path) -> Result<VecReader, AssetReaderError> {
        let steps = Vec::from_iter(path.iter().map(|step| step.to_string_lossy()));
        let asset = Asset::from(&*format!("{}{}", Asset::PREFIX, steps.join("/")));
        let file = self.0.find(&asset).ok_or_else(|| AssetReaderError::NotFound(path.to_owned()))?;
        // Noted first, so that a save during the read counts as a change.
        self.0.state().read.insert(asset, Version::of(file.clone()));
        Ok(VecReader::new(std::fs::read(file)?))
    }
}

impl AssetReader for PackReader {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<VecReader, AssetReaderError> {
        self.read_file(path)
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<VecReader, AssetReaderError> {
        self.read_file(&path.with_added_extension("meta"))
    }

    async fn read_directory<'a>(&'a self, path: &'a Path) -> Result<Box<PathStream>, AssetReaderError> {
        Err(AssetReaderError::NotFound(path.to_owned()))
    }

    async fn is_directory<'a>(&'a self, _: &'a Path) -> Result<bool, AssetReaderError> {
        Ok(false)
    }
}
