//! Playset's files: manifests, experiences and overrides, and what follows from them. No pack code runs here.
//!
//! [`Catalog::scan`] reads a game folder. [`resolve()`] turns a [`Request`] into a [`Plan`]: the features
//! of a world, in activation order. [`link()`] reads their definitions and actions, and checks every name
//! in them. Whatever refuses does so with [`Diagnostics`] that point into the files.

mod catalog;
mod check;
mod diagnostic;
mod disk;
mod document;
mod experience;
mod link;
mod origin;
mod overrides;
mod pack;
mod plan;
mod reader;
mod resolve;
mod settings;
mod source_digest;

pub use catalog::{Catalog, MAX_PACKS};
pub use check::{check, link_alone};
pub use diagnostic::{Diagnostic, Diagnostics, Place, Severity};
pub use disk::{MAX_FILE_BYTES, decode_text, read_text, write_atomically};
pub use document::MAX_DEPTH;
pub use experience::{ActionSet, Experience, Wanted};
pub use link::{ActionEntry, Defined, Linked, Pruned, Source, SourceId, link};
pub use origin::Origin;
pub use overrides::Overrides;
pub use pack::{MANIFEST, Pack, PackKind, Provided, Requirement, Side};
pub use plan::{Plan, Planned, Reason, Request};
pub use reader::FORMAT;
pub use resolve::resolve;
pub use semver::{Version, VersionReq};
pub use source_digest::SourceDigest;
