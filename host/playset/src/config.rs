//! How a world is set up.

use playset_core::TickRate;
use playset_sdk::Role;

use crate::assets::AssetLoader;

/// How to make a [`World`](crate::World). Start from the default and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldConfig {
    /// What events and logs call it. The default is `main`.
    pub name: String,
    /// Ticks a second. The default is 60.
    pub tick_rate: TickRate,
    /// Seeds the random numbers of its packs.
    pub seed: u64,
    /// What it is to the network.
    pub role: Role,
    /// How requested changes get prepared.
    pub loading: Loading,
    pub(crate) asset_loader: Option<AssetLoader>,
}

impl Default for WorldConfig {
    fn default() -> Self {
        Self {
            name: "main".to_owned(),
            tick_rate: TickRate::default(),
            seed: 0,
            role: Role::default(),
            loading: Loading::default(),
            asset_loader: None,
        }
    }
}

impl WorldConfig {
    /// Sets the name.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets the ticks a second.
    #[must_use]
    pub fn tick_rate(self, hertz: u32) -> Self {
        Self { tick_rate: TickRate::new(hertz), ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the network role.
    #[must_use]
    pub fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Sets how requested changes get prepared.
    #[must_use]
    pub fn loading(self, loading: Loading) -> Self {
        Self { loading, ..self }
    }
}

/// How a world prepares the changes that the game or a pack [requests](crate::World::request).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loading {
    /// On another thread, while the world ticks on.
    #[default]
    Background,
    /// At the start of the next tick, which waits for it. A run is then repeatable.
    Blocking,
    /// Not at all. The game takes them with [`World::take_request`](crate::World::take_request), as a server or a replay does.
    Manual,
}
