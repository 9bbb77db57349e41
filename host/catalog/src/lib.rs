//! Playset's files: manifests, experiences and overrides, and what follows from them. No pack code runs here.
//!
//! [`Catalog::scan`] reads a game folder. [`resolve()`] turns a [`Request`] into a [`Plan`]: the features
//! of a world, in activation order, with their patches applied.
//! [`link()`] reads their definitions and actions, and checks every name
//! in them. Whatever refuses does so with [`Diagnostics`] that point into the files.

mod catalog;
mod check;
mod contents;
mod diagnostic;
mod disk;
mod document;
mod experience;
mod folders;
mod game;
mod link;
mod lock;
mod misplaced;
mod origin;
mod outline;
mod overrides;
mod pack;
mod patch;
mod plan;
mod reach;
mod renamed;
mod resolve;
mod schema;
mod secrets;
mod settings;
mod source;
mod source_digest;

pub use catalog::Catalog;
pub use diagnostic::{Diagnostic, Diagnostics, Place, Severity};
pub use experience::{ActionSet, Experience, Wanted};
pub use folders::Folders;
pub use game::Game;
pub use origin::Origin;
pub use overrides::Overrides;
pub use pack::{Pack, PackKind, Permission, Provided, Requirement, Side};
pub use patch::{Edit, Operation, PackValue};
pub use plan::{Plan, Planned, Reason};
pub use semver::{Version, VersionReq};

// For Playset's other crates. Not part of the public API.
#[doc(hidden)]
pub use self::{
    catalog::{MAX_PACKS, PENDING_FILE},
    check::{check, link_alone, sound_packs},
    contents::{hash_assets, is_litter},
    disk::{
        FolderLock, MAX_FILE_BYTES, decode_stream, decode_text, lock_folder, read_text, write_atomically,
    },
    document::MAX_DEPTH,
    game::GAME_FILE,
    link::{ActionEntry, Defined, Linked, Pruned, Source, link},
    lock::{LOCK_FILE, Lock},
    pack::{MANIFEST, Visibility},
    plan::Request,
    renamed::Renamed,
    resolve::{choose_versions, resolve},
    schema::{SCHEMA_MARK, schemas},
    source::SourceId,
    source_digest::SourceDigest,
};
