//! What a game says about the sandbox.

use std::path::PathBuf;
use std::sync::Arc;

use playset_catalog::{Diagnostics, Pack, Permission};
use playset_core::Name;

use super::HostBuilder;
use crate::Progress;

/// # The sandbox
///
/// With the cargo feature `sandbox`, a pack that has only a WebAssembly build runs sandboxed.
impl HostBuilder {
    /// Runs the WebAssembly build of every pack that has one, and builds source packs that way.
    pub fn prefer_sandbox(mut self) -> Self {
        self.sandbox.is_preferred = true;
        self
    }

    /// Lets only these packs be dylibs. Any other runs sandboxed, or is refused if it has no such build. Packs that
    /// are linked in need not be listed.
    ///
    /// It goes by name. To hold a listed pack to the files that you shipped, use [`approve`](Self::approve) too.
    pub fn native_packs(mut self, packs: impl IntoIterator<Item = impl Into<Name>>) -> Self {
        self.sandbox.native.get_or_insert_default().extend(packs.into_iter().map(Into::into));
        self
    }

    /// Like [`compiler`](Self::compiler), for the source packs that run sandboxed. It gives each one's module.
    pub fn sandbox_compiler(
        mut self,
        compile: impl Fn(&[Arc<Pack>], &Progress) -> Result<Vec<PathBuf>, Diagnostics> + Send + Sync + 'static,
    ) -> Self {
        self.sandbox.compiler = Some(Box::new(compile));
        self
    }

    /// Asks the game about each permission of a sandboxed pack, as the pack is loaded. One that is refused still runs,
    /// and gets an error from what needs the permission. By default all are given.
    pub fn permit(mut self, permit: impl Fn(&Pack, Permission) -> bool + Send + Sync + 'static) -> Self {
        self.sandbox.permit = Some(Box::new(permit));
        self
    }

    /// Changes what each sandboxed pack may use.
    ///
    /// ```
    /// let host = playset::Host::builder().sandbox_limits(|limits| limits.actors = 500).build()?;
    /// # Ok::<(), playset::Diagnostics>(())
    /// ```
    #[cfg(feature = "sandbox")]
    pub fn sandbox_limits(mut self, change: impl FnOnce(&mut crate::SandboxLimits)) -> Self {
        change(&mut self.sandbox.limits);
        self
    }
}
