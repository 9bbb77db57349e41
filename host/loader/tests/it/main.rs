//! The loader against real libraries, which are built on demand from `tests/fixtures/loader`.

mod copies;
mod files;
mod first_host;
mod fixture;
mod images;
#[cfg(unix)]
mod keys;
mod packs;
mod probe;
mod versions;
