//! What a game adds to its saves.

use std::sync::Arc;

use playset_catalog::Diagnostic;
use playset_core::one_line;
use playset_sdk::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Gives a game the section that has been read.
pub(crate) type Apply = Box<dyn FnOnce(&mut Context) -> Result<()>>;
type Write = dyn Fn(&mut Context) -> Result<String> + Send + Sync;
type Read = dyn Fn(Option<&str>) -> Result<Apply, Diagnostic> + Send + Sync;

/// When a load gives a section to the game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    /// The actors are there, and nobody has heard of them. It is for an engine's plugin.
    First,
    /// The actors have their entities and places, and no pack has started.
    BeforePacks,
}

#[derive(Clone)]
pub(crate) struct Section {
    pub(crate) name: &'static str,
    pub(crate) moment: Moment,
    pub(crate) write: Arc<Write>,
    pub(crate) read: Arc<Read>,
}

impl Section {
    pub(crate) fn new<T: Serialize + DeserializeOwned + 'static>(
        name: &'static str,
        moment: Moment,
        save: impl Fn(&mut Context) -> Result<T> + Send + Sync + 'static,
        load: impl Fn(&mut Context, Option<T>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let load = Arc::new(load);
        Self {
            name,
            moment,
            write: Arc::new(move |cx| Ok(serde_json::to_string(&save(cx)?)?)),
            read: Arc::new(move |json| {
                let (value, load) = (read::<T>(name, json)?, Arc::clone(&load));
                Ok(Box::new(move |cx| load(cx, value)))
            }),
        }
    }
}

pub(super) fn read<T: DeserializeOwned>(name: &str, json: Option<&str>) -> Result<Option<T>, Diagnostic> {
    json.map(serde_json::from_str).transpose().map_err(|error| {
        let why = one_line(&error.to_string()).to_string();
        Diagnostic::error(format!("the game cannot read its section `{name}` of the save: {why}"))
            .help(format!("`load FILE --fresh {name}` goes on without it"))
    })
}
