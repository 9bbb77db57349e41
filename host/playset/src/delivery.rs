//! What joins the network to the packaging, so that neither crate builds the other.
//!
//! The network carries labels and bytes, and reads neither.

use std::fmt::Debug;
use std::sync::Arc;

use playset_catalog::{Diagnostics, Pack, Version};

use crate::{Host, Progress};

/// A server's side: `playset_packaging::Sharing`.
pub trait Supplier: Debug + Send + Sync + 'static {
    /// Makes a pack ready to travel. It runs on a thread of its own.
    ///
    /// # Errors
    /// The pack cannot be shared. They are for the operator, and may name the server's files.
    fn supply(&self, host: &Host, pack: &Arc<Pack>, progress: &Progress) -> Result<Supply, Diagnostics>;
}

/// A pack that is ready to travel.
#[derive(Debug)]
pub struct Supply {
    /// What a client needs to decide on it.
    pub label: String,
    /// What a client may then read.
    pub bytes: Vec<u8>,
}

/// A client's side: `playset_packaging::Downloads`.
pub trait Receiver: Debug + Send + Sync + 'static {
    /// Gets these packs. It runs on a thread of its own.
    ///
    /// # Errors
    /// One that is needed cannot be had.
    fn receive(
        &self,
        host: &Host,
        lacking: &[Lacking],
        read: &mut Read<'_>,
        progress: &Progress,
    ) -> Result<Receipt, Diagnostics>;
}

/// Takes the next bytes of a download.
pub type Sink<'a> = dyn FnMut(&[u8]) -> Result<(), Diagnostics> + 'a;
/// Reads the bytes of the lacking pack at this place, from this offset to their end.
pub type Read<'a> = dyn FnMut(usize, u64, &mut Sink<'_>) -> Result<(), Diagnostics> + 'a;

/// A pack of the server's mode that this machine does not have.
#[derive(Clone, Debug)]
pub struct Lacking {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: Version,
    /// False for a client-only pack, which the mode can do without.
    pub is_needed: bool,
    /// That of its [`Supply`].
    pub label: String,
}

/// What a [`Receiver`] has got.
#[derive(Debug, Default)]
pub struct Receipt {
    /// Each pack, with how many of its bytes have travelled now.
    pub packs: Vec<(Arc<Pack>, u64)>,
    /// Why packs that are not needed are left out.
    pub warnings: Diagnostics,
}
