//! A mode's files as a client may read them.

use std::sync::Arc;

use playset_core::{Name, Value};

use crate::{Catalog, Pack, Side};

impl Catalog {
    /// The text of an experience or an action set, without what it sets of server-only packs' settings. Those
    /// that a pack fills into its definitions or patches stay, since a client needs these. `running` are the packs
    /// in play, which may be gone from the disk.
    #[doc(hidden)]
    pub fn without_server_settings(&self, text: &str, running: &[Arc<Pack>]) -> String {
        let Ok(mut file) = text.parse::<toml::Table>() else { return text.to_owned() };
        let is_secret = |pack: &str, key: &str| {
            let Some(name) = Name::find(pack) else { return false };
            match running.iter().find(|pack| pack.name == name) {
                Some(pack) => pack.side == Side::Server && !is_filled_in(pack, key),
                None => self.versions(name).iter().any(|pack| pack.side == Side::Server),
            }
        };
        let whole = file.clone();
        for (pack, wanted) in
            file.get_mut("features").and_then(toml::Value::as_table_mut).into_iter().flatten()
        {
            if let Some(settings) = wanted.get_mut("settings").and_then(toml::Value::as_table_mut) {
                settings.retain(|key, _| !is_secret(pack, key));
            }
        }
        if let Some(patches) = file.get_mut("patches").and_then(toml::Value::as_array_mut) {
            patches.retain_mut(|patch| patch.as_table_mut().is_none_or(|patch| strip(patch, &is_secret)));
        }
        if file == whole { text.to_owned() } else { file.to_string() }
    }
}

fn is_filled_in(pack: &Pack, key: &str) -> bool {
    let (reference, manifest) =
        (format!("\"$settings.{key}"), pack.origin.value().and_then(Value::as_object));
    let sections = manifest.into_iter().flatten().filter(|(section, _)| *section != "actions");
    sections.map(|(_, value)| value.to_string()).any(|text| {
        text.match_indices(&reference).any(|(at, _)| text[at + reference.len()..].starts_with(['"', '.']))
    })
}

/// Takes the secret settings out of a patch, and says whether it still does anything.
fn strip(patch: &mut toml::Table, is_secret: &dyn Fn(&str, &str) -> bool) -> bool {
    let pack = patch.get("pack").and_then(toml::Value::as_str).unwrap_or_default().to_owned();
    let is_secret_path = |path: &str| {
        let key = path.strip_prefix("settings.").and_then(|rest| rest.split(['.', '[']).next());
        key.is_some_and(|key| is_secret(&pack, key.trim_matches(['"', '\''])))
    };
    let size = patch.len();
    patch.retain(|_, paths| {
        let Some(paths) = paths.as_table_mut().filter(|paths| !paths.is_empty()) else { return true };
        paths.retain(|path, value| match value.as_table_mut().filter(|_| path == "settings") {
            Some(settings) => {
                settings.retain(|key, _| !is_secret(&pack, key));
                !settings.is_empty()
            }
            None => !is_secret_path(path),
        });
        !paths.is_empty()
    });
    patch.len() == size || patch.keys().any(|key| key != "pack" && key != "priority")
}
