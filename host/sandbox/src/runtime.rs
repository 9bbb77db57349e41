//! From a module's bytes to what makes its instances.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use playset_abi::{Host, Instance, Log, Message, Outcome, enter, guard, wire};
use playset_core::{Fault, one_line};
use wasmi::{CompilationMode, Config, CustomFuelCosts, EnforcedLimits, Engine, ImportType, Module};

use crate::account::{Account, Logger};
use crate::imports::Import;
use crate::instance::Running;
use crate::{Limits, Rights};

/// The bytes of the runtime's own stack, for each call that may be nested.
const STACK_A_CALL: usize = 2048;
/// Far more than there are functions to import. Each import costs every instance some memory.
const MOST_IMPORTS: usize = 1000;

type Modules = BTreeMap<[u8; 32], Weak<Compiled>>;

/// Loads modules, from any thread. Equal files share their code, for as long as anything runs it.
pub struct Runtime {
    limits: Limits,
    logger: Logger,
    modules: Mutex<Modules>,
}

/// A checked module. It has an engine of its own, since an engine never frees the code that it has translated.
pub(crate) struct Compiled {
    pub(crate) module: Module,
    pub(crate) imports: Vec<Import>,
    pub(crate) size: usize,
}

/// One pack's code in one world. Its instances share one set of [`Limits`].
pub struct Sandboxed {
    compiled: Arc<Compiled>,
    account: Arc<Account>,
    entry: String,
}

impl Runtime {
    /// One whose packs have these limits, and log to `L`.
    pub fn new<L: Log>(limits: Limits) -> Self {
        Self { limits, logger: Logger { enabled: L::enabled, log: L::log }, modules: Mutex::default() }
    }

    /// Its limits.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Checks all of a module but the code of its functions, and runs none of it. `hash` tells its bytes from all others.
    ///
    /// # Errors
    /// It is not valid, imports what the host lacks, or is not this pack's. The message continues a sentence whose
    /// subject is the file.
    pub fn load(&self, bytes: &[u8], hash: [u8; 32], rights: Rights) -> Result<Sandboxed, Fault> {
        let known = self.modules().get(&hash).and_then(Weak::upgrade);
        let compiled = match known {
            Some(compiled) => compiled,
            None => {
                let (compiled, mut modules) = (Arc::new(self.compile(bytes)?), self.modules());
                modules.retain(|_, module| module.strong_count() > 0);
                modules.insert(hash, Arc::downgrade(&compiled));
                compiled
            }
        };
        let entry = format!("playset_pack_{}@{}", rights.name, rights.version);
        let needed = [&entry, "memory", "playset_frame", "playset_call", "playset_destroy"];
        if let Some(missing) = needed.iter().find(|name| compiled.module.get_export(name).is_none()) {
            return Err(
                Fault::new(format!("does not export `{missing}`")).help("build the pack again with the SDK")
            );
        }
        let account = Account { rights, limits: self.limits, logger: self.logger, used: Default::default() };
        Ok(Sandboxed { compiled, account: Arc::new(account), entry })
    }

    fn modules(&self) -> MutexGuard<'_, Modules> {
        self.modules.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn compile(&self, bytes: &[u8]) -> Result<Compiled, Fault> {
        let mut config = Config::default();
        // Translating is free, or a call's fuel would depend on what another world has run before.
        let costs = CustomFuelCosts {
            bytes_copied_per_fuel: 16,
            fuel_per_bytes_translated: 0,
            fuel_per_bytes_validated: 0,
        };
        // Each function is checked just before it first runs. Checking them all would be half of a load.
        config
            .compilation_mode(CompilationMode::Lazy)
            .consume_fuel(true)
            .fuel_cost(costs)
            .allow_start_fn(false)
            .ignore_custom_sections(true)
            .enforced_limits(EnforcedLimits::strict())
            .set_max_recursion_depth(self.limits.stack)
            .set_max_stack_height(self.limits.stack.max(1).saturating_mul(STACK_A_CALL));
        let invalid = |why: &str| {
            Fault::new(format!("is not a module that the sandbox can run: {}", one_line(why)))
                .help("build or install the pack again")
        };
        let module =
            Module::new(&Engine::new(&config), bytes).map_err(|error| invalid(&error.to_string()))?;
        if module.imports().len() > MOST_IMPORTS {
            return Err(invalid(&format!("it has over {MOST_IMPORTS} imports")));
        }
        let find = |import: ImportType<'_>| {
            Import::find(&import).ok_or_else(|| {
                let name = one_line(&format!("{:.100}::{:.100}", import.module(), import.name()));
                Fault::new(format!("imports `{name}`, which the sandbox does not offer")).help(
                    "a sandboxed pack has no system to call: leave out the code or the crate that needs one",
                )
            })
        };
        let imports = module.imports().map(find).collect::<Result<_, _>>()?;
        Ok(Compiled { module, imports, size: bytes.len() })
    }
}

impl Sandboxed {
    /// Makes and stages an instance, as [`Entry::create`](playset_abi::Entry::create) does.
    ///
    /// # Errors
    /// The pack refuses, or is stopped.
    pub fn create(
        &self,
        host: Option<&mut dyn Host>,
        what: u32,
        kind: &str,
        config: &str,
    ) -> Outcome<Instance> {
        let text = [kind, config].concat();
        let order =
            Message { detail: kind.len() as u32, bytes: text.as_bytes().into(), ..Message::new(what) };
        let create = || guard(|| Running::create(&self.compiled, &self.account, &self.entry, &order));
        match host {
            Some(host) => enter(host, create),
            // Whatever call is in progress on this thread is not this instance's to use.
            None => wire::with_host(|_| create()),
        }
        .map(Instance::new)
    }
}
