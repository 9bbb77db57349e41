//! Gets packs and games to players: archives, signatures, indexes, installing, a lock file, and a folder that
//! needs no toolchain. A mod menu starts at [`Installer`].
//!
//! Nothing here prints. Long work takes a [`Progress`](playset::Progress), which tells how far it has come
//! and can cancel it. Work that fails or is canceled leaves the game as it was.
//!
//! ```no_run
//! use playset::{Host, Progress};
//! use playset_packaging::{Archive, install};
//!
//! let host = Host::builder().root("game").build()?;
//! let progress = Progress::default().on_report(|progress| println!("{}", progress.text()));
//! let installed = install(&host.catalog(), Archive::open("blink-1.0.0.zip")?, &progress)?;
//! println!("{} is in {}", installed.name, installed.folder.display());
//! # Ok::<(), playset::Diagnostics>(())
//! ```
#![forbid(unsafe_code)]

mod archive;
mod cargo_manifest;
mod dist;
mod downloads;
mod fault;
mod gather;
mod index;
mod install;
mod keys;
mod lock;
mod pack;
mod service_crate;
mod sharing;
mod spec;
mod staging;
mod summary;
mod trust;
mod uninstall;

pub use archive::Archive;
pub use dist::{Dist, Shipped};
pub use downloads::Downloads;
pub use index::{Index, Location, Published, publish};
pub use install::{Installation, Installed, Installer, Outdated, PackRequest, install};
pub use keys::{PublicKey, SecretKey};
pub use lock::{LockScope, Locked, lock};
pub use pack::{Packed, Packer};
pub use service_crate::ServiceCrate;
pub use sharing::Sharing;
pub use spec::PackSpec;
pub use summary::{Code, Signer, Summary};
pub use trust::Trust;
pub use uninstall::{ChangedFiles, Uninstalled, uninstall};

// For Playset's other crates. Not part of the public API.
#[doc(hidden)]
pub use self::{
    archive::{Files, is_device},
    cargo_manifest::{CargoManifest, is_playset, portable},
    dist::shipped_files,
    fault::{about, cannot, size_text},
    staging::Staging,
};
