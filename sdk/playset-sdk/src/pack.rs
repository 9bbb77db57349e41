//! A pack as a whole, for a dylib's entry or for linking.

use std::marker::PhantomData;

use playset_abi::code::create;
use playset_abi::{Entry, Exports, Instance, Outcome, Process};
use playset_core::Fault;

use crate::feature::{stage_feature, stagers};
use crate::{Feature, Kinds};

/// A pack that a game or a test links in. [`export!`](crate::export) defines one as `PACK`.
pub struct Pack {
    manifest: &'static str,
    entry: Entry,
}

impl Pack {
    /// A pack from a feature and the text of its manifest.
    pub const fn new<F: Feature>(manifest: &'static str) -> Self {
        struct Linked<F>(PhantomData<F>);
        impl<F: Feature> Named for Linked<F> {
            type Feature = F;
            const NAME: &'static str = "";
        }
        Self { manifest, entry: entry::<Linked<F>>() }
    }

    /// The text of its manifest.
    pub fn manifest(&self) -> &'static str {
        self.manifest
    }

    #[doc(hidden)]
    pub fn entry(&self) -> &Entry {
        &self.entry
    }
}

/// A feature, and the name that its logs carry.
pub trait Named {
    /// The pack's code.
    type Feature: Feature;
    /// The pack's name.
    const NAME: &'static str;
}

/// What a pack exports.
pub const fn entry<P: Named>() -> Entry {
    Entry::new::<Exported<P>>()
}

struct Exported<P>(PhantomData<P>);

impl<P: Named> Exports for Exported<P> {
    fn connect(process: &'static Process) {
        crate::dylib::connect(P::NAME, process);
    }

    fn create(what: u32, kind: &str, config: &str) -> Outcome<Instance> {
        if what == create::FEATURE {
            return stage_feature::<P::Feature>(config);
        }
        let mut kinds = Kinds::default();
        P::Feature::kinds(&mut kinds);
        match stagers(kinds).into_iter().find(|&(makes, name, _)| makes == what && name == kind) {
            Some((.., stage)) => stage(config),
            None => Err(Fault::new(format!(
                "the manifest lists `{kind}` under [provides], but the code does not bring it"
            ))
            .help("add it in `Feature::kinds`")
            .into()),
        }
    }
}
