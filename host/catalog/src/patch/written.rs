//! A patch as a file gives it. Its paths and values are checked when it is applied.

use playset_core::Name;
use playset_reader::{Reader, Table};
use serde_json::json;

use super::edit::Operation;
use crate::origin::Origin;
use crate::outline::{parsed, plain_name, tables};

/// One `[[patches]]` table.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub pack: Name,
    pub priority: i64,
    /// What it does to the manifest.
    pub steps: Vec<Step>,
    /// The other pack's path, and where the path of our own file stands.
    pub assets: Vec<(String, Origin)>,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub operation: Operation,
    pub path: String,
    /// Its value, or for a removal its path.
    pub origin: Origin,
}

impl Step {
    pub fn is_of_settings(&self) -> bool {
        self.path.split('.').next().is_some_and(|first| first.trim_matches('"') == "settings")
    }
}

impl Patch {
    /// The patches of a file.
    pub fn read_all(table: &Table<'_>, file: &Origin) -> Vec<Self> {
        let list = table.key("patches", "Changes to other packs. `playset show PACK` lists the paths");
        tables(&list, "patches", |patch| Self::read(patch, file))
    }

    fn read(table: &Table<'_>, file: &Origin) -> Option<Self> {
        let pack = parsed(&table.required("pack", "The feature to change"), plain_name);
        let priority = table.key("priority", "A higher one is applied later, and so wins").or(0);
        let step = |operation, path: &str, at: &Reader<'_>| Step {
            operation,
            path: path.to_owned(),
            origin: file.descend(&at.path()),
        };
        let mut steps = Vec::new();
        for (operation, about, kind) in [
            (Operation::Set, "New values by path, as in { \"abilities.fire.cooldown\" = 0.2 }", None),
            (Operation::Multiply, "Factors by path", Some("number")),
            (Operation::Append, "Lists of items by path, to add at the end", Some("array")),
        ] {
            steps.extend(table.key(operation.key(), about).entries(|path, value| {
                value.allow(|| kind.map_or(json!({}), |kind| json!({ "type": kind })));
                Some(step(operation, path, value))
            }));
        }
        let removals = table.key(Operation::Remove.key(), "Paths to take out");
        steps.extend(removals.list(|path| Some(step(Operation::Remove, &path.get::<String>()?, path))));
        let assets = table.key("assets", "Files of its assets/, each with the file of ours to use instead");
        let assets = assets.entries(|theirs, ours| {
            ours.allow(|| json!({ "type": "string" }));
            Some((theirs.to_owned(), file.descend(&ours.path())))
        });
        Some(Self { pack: pack?, priority, steps, assets, origin: file.descend(&table.path()) })
    }
}
