//! `playset list`

use std::collections::BTreeMap;

use playset_catalog::{Pack, PackKind, Wanted};
use serde_json::json;

use crate::app::App;
use crate::outcome::Outcome;
use crate::output::{Style, table};

/// List packs, versions and experiences, and who uses what
#[derive(clap::Args)]
pub(crate) struct List {}

impl List {
    pub fn run(self, app: &mut App) -> Outcome {
        let host = app.host()?;
        let (catalog, overrides) = (host.catalog(), host.overrides());
        app.output.diagnostics(catalog.warnings());
        let plans =
            Vec::from_iter(catalog.experience_names().map(|name| (name, host.plan(name.as_str()).ok())));

        let (mut modes_of, mut dependents) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (name, plan) in &plans {
            for feature in plan.iter().flat_map(|plan| &plan.features) {
                modes_of.entry((feature.pack.name, &feature.pack.version)).or_default().push(*name);
            }
        }
        for pack in catalog.packs() {
            for dependency in pack.required() {
                dependents.entry(dependency.name).or_default().push((pack.name, dependency));
            }
        }

        let (mut packs, mut pack_rows) = (Vec::new(), Vec::new());
        for pack in catalog.packs() {
            let used_by = modes_of.get(&(pack.name, &pack.version)).map_or(&[][..], Vec::as_slice);
            let needs_it = dependents.get(&pack.name).into_iter().flatten();
            let needs_it = needs_it.filter(|(_, dependency)| dependency.accepts(&pack.version));
            let mut required_by = Vec::from_iter(needs_it.map(|&(name, _)| name));
            required_by.dedup();
            let blocked = overrides.blocks.contains(&pack.name);
            let pinned = overrides.pins.get(&pack.name) == Some(&pack.version);
            let is_sandboxed = host.runs_sandboxed(pack);
            let notes = [
                blocked.then(|| "blocked".to_owned()),
                pinned.then(|| "pinned".to_owned()),
                is_sandboxed.then(|| "sandboxed".to_owned()),
                phrase("asks for", &pack.permissions),
                phrase("in", used_by),
                phrase("required by", &required_by),
            ];
            let notes = Vec::from_iter(notes.into_iter().flatten()).join("; ");
            pack_rows.push([pack.to_string(), kind(pack).to_owned(), pack.description.clone()]);
            pack_rows
                .extend((!notes.is_empty()).then(|| [String::new(), String::new(), format!("({notes})")]));
            packs.push(json!({
                "name": pack.name, "version": pack.version, "kind": kind(pack), "description": pack.description,
                "manifest": pack.origin.file(), "blocked": blocked, "pinned": pinned,
                "used_by": used_by, "required_by": required_by,
                "sandboxed": is_sandboxed, "permissions": pack.permissions,
            }));
        }

        let (mut experiences, mut experience_rows) = (Vec::new(), Vec::new());
        for (name, plan) in &plans {
            let title = catalog.experience(name.as_str()).map(|read| read.title.clone()).unwrap_or_default();
            let features =
                plan.as_ref().map(|plan| Vec::from_iter(plan.features.iter().map(|f| f.pack.name)));
            let shown = features
                .as_deref()
                .map_or_else(|| format!("cannot load: see `playset check {name}`"), joined);
            experiences.push(json!({ "name": name, "title": title, "features": features }));
            experience_rows.push([name.to_string(), title, shown]);
        }

        let (mut sets, mut set_rows) = (Vec::new(), Vec::new());
        for set in catalog.action_sets() {
            let users = catalog.experiences().filter(|mode| mode.sets.iter().any(|own| own.name == set.name));
            let used_by = Vec::from_iter(users.map(|mode| mode.name));
            let features = Vec::from_iter(set.features.iter().map(|Wanted { name, .. }| *name));
            set_rows.push([
                set.name.to_string(),
                joined(&features),
                phrase("in", &used_by).unwrap_or_default(),
            ]);
            sets.push(json!({ "name": set.name, "features": features, "used_by": used_by }));
        }

        let output = &app.output;
        output.event(
            &json!({ "event": "list", "packs": packs, "experiences": experiences, "action_sets": sets }),
        );
        for (title, rows) in
            [("Packs", pack_rows), ("Experiences", experience_rows), ("Action sets", set_rows)]
        {
            output.text(Style::Strong, title);
            output.text(Style::Plain, &if rows.is_empty() { "  none".to_owned() } else { table(&rows) });
        }
        Ok(())
    }
}

fn kind(pack: &Pack) -> &'static str {
    match pack.kind {
        PackKind::Data => "data",
        PackKind::Source { .. } => "source",
        PackKind::Linked => "linked",
        _ => "built",
    }
}

fn joined(names: &[impl ToString]) -> String {
    Vec::from_iter(names.iter().map(ToString::to_string)).join(", ")
}

fn phrase(start: &str, names: &[impl ToString]) -> Option<String> {
    (!names.is_empty()).then(|| format!("{start} {}", joined(names)))
}
