//! Which packs run sandboxed, and what they may do there.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use playset_catalog::{Pack, PackKind, Permission};
use playset_core::{Fault, Name};

use super::{Compiler, Host};
use crate::code::Code;

type Permit = Box<dyn Fn(&Pack, Permission) -> bool + Send + Sync>;

/// What the game has said about the sandbox.
#[derive(Default)]
pub(crate) struct Sandbox {
    pub(crate) is_preferred: bool,
    /// The only packs that may be native, if the game lists them.
    pub(crate) native: Option<BTreeSet<Name>>,
    pub(crate) compiler: Option<Compiler>,
    pub(crate) permit: Option<Permit>,
    #[cfg(feature = "sandbox")]
    pub(crate) limits: playset_sandbox::Limits,
    #[cfg(feature = "sandbox")]
    runtime: std::sync::OnceLock<playset_sandbox::Runtime>,
}

impl Host {
    /// Whether a pack of this name may be a dylib. See [`HostBuilder::native_packs`](crate::HostBuilder::native_packs).
    pub(crate) fn may_be_native(&self, pack: Name) -> bool {
        self.0.sandbox.native.as_ref().is_none_or(|native| native.contains(&pack))
    }

    /// Whether this pack's code would run in the sandbox, if it were loaded now.
    pub fn runs_sandboxed(&self, pack: &Pack) -> bool {
        let (is_preferred, is_required) = (self.0.sandbox.is_preferred, !self.may_be_native(pack.name));
        match &pack.kind {
            PackKind::Source { .. } => is_required || is_preferred,
            PackKind::Built { library } => {
                is_required
                    || library.extension().is_some_and(|it| it == "wasm")
                    || is_preferred && pack.module().is_some()
            }
            _ => false,
        }
    }

    /// Whether this pack asks for a permission, and the game lets it have that.
    #[doc(hidden)]
    pub fn permits(&self, pack: &Pack, permission: Permission) -> bool {
        pack.permissions.contains(&permission)
            && self.0.sandbox.permit.as_ref().is_none_or(|permit| permit(pack, permission))
    }

    #[cfg(feature = "sandbox")]
    pub(crate) fn load_module(&self, pack: &Pack, file: &Path) -> Result<Arc<dyn Code>, Fault> {
        use playset_loader::{Expected, ToTracing};
        use playset_sandbox::{Rights, Runtime};

        let (sandbox, version) = (&self.0.sandbox, pack.version.to_string());
        let expected = Expected { name: pack.name.as_str(), version: &version };
        let read = self.0.loader.read_module(file, expected, sandbox.limits.module_size);
        let (bytes, hash) = read.map_err(|error| Fault::new(error.to_string()).help(error.help()))?;

        let refusal = Fault::new("a sandboxed pack cannot ask for a change of mode without the permission");
        let change_mode = if self.permits(pack, Permission::ChangeMode) {
            Ok(())
        } else if pack.permissions.contains(&Permission::ChangeMode) {
            Err(refusal.help("this game refuses it `change_mode`"))
        } else {
            Err(refusal.help("add `permissions = [\"change_mode\"]` to its manifest"))
        };
        let uses = pack.uses.iter().map(|used| used.name).collect();
        let provides = pack.provides.services.keys().copied().collect();
        let rights = Rights { name: pack.name, version, uses, provides, change_mode };
        let runtime = sandbox.runtime.get_or_init(|| Runtime::new::<ToTracing>(sandbox.limits));
        let code = runtime.load(&bytes, *hash.as_bytes(), rights).map_err(|mut fault| {
            fault.message =
                format!("`{}` {}", playset_core::one_line(&file.to_string_lossy()), fault.message);
            fault
        })?;
        Ok(Arc::new((code, hash)))
    }

    #[cfg(not(feature = "sandbox"))]
    pub(crate) fn load_module(&self, _: &Pack, _: &Path) -> Result<Arc<dyn Code>, Fault> {
        Err(Fault::new("it is to run sandboxed, and this game has no sandbox").help(
            "use a native build of the pack, or build the game with the cargo feature `sandbox` of `playset`",
        ))
    }
}
