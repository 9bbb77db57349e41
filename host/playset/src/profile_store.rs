//! Where a game keeps its players' profiles, if not in a file.

/// Keeps each local player's profile in place of `bindings.toml`, as in a cloud save. See
/// [`HostBuilder::profiles`](crate::HostBuilder::profiles).
///
/// A profile is text in the format of that file. Both methods are called on the game's thread, when a player joins
/// or changes something, so a slow store should answer from a copy.
///
/// ```
/// use std::collections::HashMap;
/// use std::sync::Mutex;
///
/// #[derive(Default)]
/// struct Cloud(Mutex<HashMap<String, String>>);
///
/// impl playset::ProfileStore for Cloud {
///     fn load(&self, player: &str) -> std::io::Result<Option<String>> {
///         Ok(self.0.lock().unwrap().get(player).cloned())
///     }
///
///     fn save(&self, player: &str, profile: &str) -> std::io::Result<()> {
///         self.0.lock().unwrap().insert(player.to_owned(), profile.to_owned());
///         Ok(())
///     }
/// }
///
/// let host = playset::Host::builder().profiles(Cloud::default()).build()?;
/// # Ok::<(), playset::Diagnostics>(())
/// ```
pub trait ProfileStore: Send + Sync + 'static {
    /// What was last saved for the player with this name, or `None` if nothing was.
    ///
    /// # Errors
    /// It cannot be had. The player then has the defaults, and nothing is saved over it.
    fn load(&self, player: &str) -> std::io::Result<Option<String>>;

    /// Keeps a player's profile.
    ///
    /// # Errors
    /// It cannot be kept. The change is then refused.
    fn save(&self, player: &str, profile: &str) -> std::io::Result<()>;
}
