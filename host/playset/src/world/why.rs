//! Explains where something in a world came from.

use std::collections::{BTreeMap, BTreeSet};

use playset_catalog::{Diagnostic, SourceId};
use playset_core::{Actor, DefinitionKind, Fault, Name, nearest};

use super::driver::World;
use super::listing::LedgerEntry;
use crate::mode::Off;

const MOST_ACTORS_SHOWN: usize = 8;

impl World {
    /// Each owner of a feature, context, ability, effect, attribute or tag, on one actor or on all. For
    /// an actor: who spawned it, and who holds it at an init state.
    ///
    /// # Errors
    /// Nothing here has that name.
    pub fn why(&self, name: &str, actor: Option<Actor>) -> Result<String, Diagnostic> {
        let ledger = actor.map_or_else(|| self.ledger(), |actor| self.ledger_of(actor));
        let mut lines = self.find_actor(name).map(|actor| self.why_actor(name, actor)).unwrap_or_default();
        if let Some(name) = Name::find(name).filter(|name| *name != "") {
            lines.extend(self.why_feature(name));
            lines.extend(self.why_defined(name));
            lines.extend(self.why_patched(name));
            lines.extend(why_granted(name, &ledger));
            lines.extend(self.why_tagged(name, actor));
        }
        if lines.is_empty() {
            let on = actor
                .and_then(|actor| self.actor_name(actor))
                .map_or_else(|| "in this world".to_owned(), |actor| format!("on `{actor}`"));
            let known =
                ledger.iter().filter_map(|entry| entry.name).chain(self.0.mode.catalog.feature_names());
            let help = nearest(name, known).map_or_else(
                || "name a feature, context, ability, effect, attribute, tag or actor".to_owned(),
                |near| format!("did you mean `{near}`?"),
            );
            return Err(Fault::new(format!("nothing {on} is called `{name}`")).help(help).into());
        }
        Ok(lines.join("\n"))
    }

    fn why_actor(&self, name: &str, actor: Actor) -> Vec<String> {
        let state = self.init_state(actor).map_or("", |state| state.as_str());
        let owners = self.ledger_of(actor).into_iter().filter_map(|entry| match (entry.kind, entry.name) {
            ("actor", _) => Some(format!("  spawned by {}", owner(&entry))),
            ("hold", Some(step)) => Some(format!("  held at {step} by {}", owner(&entry))),
            _ => None,
        });
        [format!("actor `{name}` is at {state}")].into_iter().chain(owners).collect()
    }

    fn why_feature(&self, name: Name) -> Vec<String> {
        let mode = &self.0.mode;
        let pin =
            mode.overrides.pins.get(&name).map(|version| format!("  pinned to {version} in overrides.toml"));
        let Some(feature) = mode.feature(name) else {
            let reason = if mode.overrides.blocks.contains(&name) {
                "it is blocked in overrides.toml".to_owned()
            } else {
                match mode.wants.disabled.get(&name) {
                    Some(Off::With { cause, .. }) => {
                        format!("it went with `{cause}`, and `enable {cause} --cascade` brings it back")
                    }
                    Some(off) => format!("it {}", off.as_verb()),
                    None => "nothing that can run asks for it".to_owned(),
                }
            };
            return mode
                .catalog
                .versions(name)
                .first()
                .map(|_| format!("feature `{name}` is off: {reason}"))
                .into_iter()
                .collect();
        };
        let pack = &feature.planned.pack;
        let reasons = feature.planned.wanted_by.iter().map(|reason| format!("  {reason}"));
        [format!("feature `{name}` {} is active, from {}", pack.version, pack.origin.file())]
            .into_iter()
            .chain(reasons)
            .chain(pin)
            .chain(feature.planned.edits().iter().map(|edit| format!("  patched: {edit}")))
            .chain(self.why_patching(name))
            .collect()
    }

    fn why_patching(&self, patcher: Name) -> impl Iterator<Item = String> {
        self.features().flat_map(move |target| {
            let own = target.edits().iter().filter(move |edit| edit.source == SourceId::Feature(patcher));
            own.map(|edit| format!("  patch of `{}`: {edit}", target.pack.name))
        })
    }

    /// It also finds a definition that a patch has removed.
    fn why_patched(&self, name: Name) -> Vec<String> {
        let mut lines = Vec::new();
        for feature in self.features() {
            for &kind in DefinitionKind::ALL {
                let edits = feature.edits_of(kind, name);
                lines
                    .extend(edits.map(|edit| {
                        format!("{kind} `{name}` of `{}` is patched: {edit}", feature.pack.name)
                    }));
            }
        }
        lines
    }

    fn why_defined(&self, name: Name) -> impl Iterator<Item = String> {
        let definers = self.0.mode.linked.iter().flat_map(move |linked| {
            DefinitionKind::ALL
                .iter()
                .flat_map(move |&kind| linked.definers(kind, name).iter().map(move |definer| (kind, definer)))
        });
        definers
            .map(move |(kind, (source, origin))| format!("{kind} `{name}` is defined by {source} ({origin})"))
    }

    /// The tags that come from a running ability or a lasting effect, and so have no entry of their own.
    fn why_tagged(&self, tag: Name, only: Option<Actor>) -> BTreeSet<String> {
        let (system, mut lines) = (self.abilities(), BTreeSet::new());
        let grants = |tags: &[Name]| tags.iter().any(|granted| granted.is_a(tag));
        for actor in
            self.actors().filter(|&actor| only.is_none_or(|only| only == actor) && system.has_tag(actor, tag))
        {
            let abilities = system.active_abilities(actor).map(|ability| ability.name);
            let abilities = abilities.filter(|&name| {
                system.definitions().ability(name).is_some_and(|ability| grants(&ability.grants_tags))
            });
            let effects = system.effects(actor).map(|effect| effect.name);
            let effects = effects.filter(|&name| {
                system.definitions().effect(name).is_some_and(|effect| grants(&effect.grants_tags))
            });
            for (kind, name) in abilities
                .map(|name| (DefinitionKind::Ability, name))
                .chain(effects.map(|name| (DefinitionKind::Effect, name)))
            {
                let definers = self.0.mode.linked.iter().flat_map(|linked| linked.definers(kind, name));
                let on = self.actor_name(actor).unwrap_or_default();
                lines.extend(definers.map(|(source, origin)| {
                    format!("tag `{tag}` on {on} comes from {kind} `{name}` of {source} ({origin})")
                }));
            }
        }
        lines
    }
}

fn why_granted(name: Name, ledger: &[LedgerEntry]) -> impl Iterator<Item = String> {
    let mut grants: BTreeMap<(&str, Name, String), BTreeSet<&str>> = BTreeMap::new();
    for entry in ledger.iter().filter(|entry| !matches!(entry.kind, "handler" | "ability_code")) {
        if let Some(granted) =
            entry.name.filter(|&granted| granted == name || (entry.kind == "tag" && granted.is_a(name)))
        {
            grants.entry((entry.kind, granted, owner(entry))).or_default().extend(entry.actor.as_deref());
        }
    }
    grants.into_iter().map(|((kind, name, owner), actors)| {
        let shown: Vec<&str> = actors.iter().copied().take(MOST_ACTORS_SHOWN).collect();
        let on = match actors.len() - shown.len() {
            _ if shown.is_empty() => String::new(),
            0 => format!(" on {}", shown.join(", ")),
            more => format!(" on {} and {more} more", shown.join(", ")),
        };
        format!("{kind} `{name}`{on} comes from {owner}")
    })
}

fn owner(entry: &LedgerEntry) -> String {
    entry.place.as_ref().map_or_else(|| entry.owner.clone(), |place| format!("{} ({place})", entry.owner))
}
