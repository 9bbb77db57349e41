//! Where a unit's code comes from. Whatever makes an instance does it through [`Code`].

use std::collections::BTreeMap;

use playset_abi::{Entry, Host, Instance, Outcome};
use playset_core::{Fault, Name};
use playset_loader::Library;
use playset_sdk::__private::{Stager, stagers};
use playset_sdk::Kinds;

/// What to make an instance of.
#[derive(Clone, Copy)]
pub(crate) struct Order<'a> {
    /// One of [`playset_abi::code::create`].
    pub(crate) what: u32,
    /// The name of the kind. A feature has none.
    pub(crate) kind: &'a str,
    /// Its settings or its keys, as JSON.
    pub(crate) config: &'a str,
}

pub(crate) trait Code: Send + Sync {
    /// Makes and stages an instance. Triggers and modifiers need no host.
    fn create(&self, host: Option<&mut dyn Host>, order: Order<'_>) -> Outcome<Instance>;

    /// Tells the builds of one pack apart.
    fn build(&self) -> u64 {
        0
    }

    /// Whether it runs in the sandbox.
    fn is_sandboxed(&self) -> bool {
        false
    }

    /// Whether a reload that names its pack restarts it even if nothing has changed.
    fn always_restarts(&self) -> bool {
        false
    }
}

/// A pack that is linked into the game.
impl Code for &'static Entry {
    fn create(&self, host: Option<&mut dyn Host>, order: Order<'_>) -> Outcome<Instance> {
        Entry::create(self, host, order.what, order.kind, order.config)
    }

    fn build(&self) -> u64 {
        std::ptr::from_ref::<Entry>(self).addr() as u64
    }
}

/// A pack's dylib. Equal files share one image, and so one entry.
impl Code for Library {
    fn create(&self, host: Option<&mut dyn Host>, order: Order<'_>) -> Outcome<Instance> {
        Code::create(&self.entry(), host, order)
    }

    fn build(&self) -> u64 {
        self.entry().build()
    }

    /// Release 1.0 did so, and the scripts that came with its packs count on it.
    fn always_restarts(&self) -> bool {
        self.sdk_minor() == 0
    }
}

/// A pack's WebAssembly build, with the hash of its file.
#[cfg(feature = "sandbox")]
impl Code for (playset_sandbox::Sandboxed, playset_loader::Hash) {
    fn create(&self, host: Option<&mut dyn Host>, order: Order<'_>) -> Outcome<Instance> {
        self.0.create(host, order.what, order.kind, order.config)
    }

    fn build(&self) -> u64 {
        u64::from_le_bytes(self.1.as_bytes().as_chunks().0[0])
    }

    fn is_sandboxed(&self) -> bool {
        true
    }
}

/// One of the game's own features or services.
pub(crate) struct GameFeature<F>(pub(crate) F);

impl<F: Fn() -> Outcome<Instance> + Send + Sync> Code for GameFeature<F> {
    fn create(&self, host: Option<&mut dyn Host>, _: Order<'_>) -> Outcome<Instance> {
        in_this_binary(host, &self.0)
    }
}

/// The stock kinds of action, and the game's own kinds of action, trigger and modifier.
pub(crate) struct GameKinds {
    stagers: BTreeMap<(u32, Name), Stager>,
    /// The stock kinds that the game has not replaced.
    pub(crate) stock: Vec<Name>,
}

impl GameKinds {
    /// A kind of the game's replaces a stock kind of that name.
    pub(crate) fn new(own: Kinds) -> Self {
        let mut stock = Kinds::default();
        playset_stock::kinds(&mut stock);
        let by_name = |kinds| {
            BTreeMap::from_iter(
                stagers(kinds).into_iter().map(|(what, name, stage)| ((what, Name::new(name)), stage)),
            )
        };
        let (mut stagers, own) = (by_name(stock), by_name(own));
        let stock = stagers.keys().filter(|key| !own.contains_key(key)).map(|key| key.1).collect();
        stagers.extend(own);
        Self { stagers, stock }
    }

    /// Those that make one of [`playset_abi::code::create`].
    pub(crate) fn names(&self, what: u32) -> impl Iterator<Item = Name> {
        self.stagers.keys().filter(move |key| key.0 == what).map(|key| key.1)
    }
}

impl Code for GameKinds {
    fn create(&self, host: Option<&mut dyn Host>, order: Order<'_>) -> Outcome<Instance> {
        let stage = self.stagers.get(&(order.what, Name::new(order.kind)));
        let stage = stage.ok_or_else(|| Fault::new(format!("the game has no kind `{}`", order.kind)))?;
        in_this_binary(host, || stage(order.config))
    }
}

fn in_this_binary(
    host: Option<&mut dyn Host>,
    stage: impl FnOnce() -> Outcome<Instance>,
) -> Outcome<Instance> {
    match host {
        Some(host) => playset_abi::enter(host, || playset_abi::guard(stage)),
        None => playset_abi::guard(stage),
    }
}
