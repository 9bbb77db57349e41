//! Finds the mappings of saved bindings after an update has moved them.

use std::collections::{BTreeMap, BTreeSet};

use playset_core::{Fault, Name};

use super::Sources;
use crate::bindings::MappingId;
use crate::{Bindings, Key};

pub(crate) struct Followed {
    /// With each binding that has followed in its new place.
    pub profile: Bindings,
    /// The bindings that fit several mappings, or none. They are still in the profile.
    pub lost: Vec<(MappingId, Fault)>,
}

impl Sources {
    /// A binding of an action that nothing maps, or of a context that is only off, stays as it is.
    pub fn follow(&self, profile: &Bindings) -> Followed {
        let mut mapped = BTreeMap::<Name, BTreeSet<(Name, Key)>>::new();
        if !profile.keys.is_empty() {
            for (&name, context) in &self.contexts {
                for mapping in &context.mappings {
                    mapped.entry(mapping.action).or_default().insert((name, mapping.key()));
                }
            }
        }
        let mut orphans = Vec::new();
        for &(context, action, default) in profile.keys.keys() {
            let Some(all) = mapped.get(&action).filter(|all| !all.contains(&(context, default))) else {
                continue;
            };
            let is_dormant = || self.provenance.as_ref().is_some_and(|it| it.is_dormant(context));
            if !self.contexts.contains_key(&context) && is_dormant() {
                continue;
            }
            let mut heirs = Vec::from_iter(all.iter().map(|&(context, key)| (context, action, key)));
            narrow(&mut heirs, |heir| heir.0 == context);
            heirs.retain(|heir| !profile.keys.contains_key(heir));
            heirs.retain(|(.., key)| {
                (key.device(), key.is_pressable()) == (default.device(), default.is_pressable())
            });
            narrow(&mut heirs, |heir| heir.2 == default);
            orphans.push(((context, action, default), heirs));
        }

        let mut claims = BTreeMap::<MappingId, usize>::new();
        for (_, heirs) in orphans.iter().filter(|(_, heirs)| heirs.len() == 1) {
            *claims.entry(heirs[0]).or_default() += 1;
        }
        let mut followed = Followed { profile: profile.clone(), lost: Vec::new() };
        for (id, heirs) in orphans {
            match heirs[..] {
                [heir] if claims[&heir] == 1 => {
                    let keys = followed.profile.keys.remove(&id).unwrap_or_default();
                    // Where the player kept the old default and added to it, they keep it still.
                    followed.profile.set_keys(heir, keys);
                }
                _ => followed.lost.push((id, lost(id, &heirs))),
            }
        }
        followed
    }
}

/// Keeps those that fit, if any does.
fn narrow(heirs: &mut Vec<MappingId>, fits: impl Fn(&MappingId) -> bool) {
    if heirs.iter().any(&fits) {
        heirs.retain(fits);
    }
}

fn lost((context, action, default): MappingId, heirs: &[MappingId]) -> Fault {
    let places =
        Vec::from_iter(heirs.iter().take(8).map(|(context, _, key)| format!("{key} in `{context}`")));
    let why = match &places[..] {
        [] => "no mapping has taken its place".to_owned(),
        [only] => format!("another binding may also mean {only}"),
        _ => format!("it could mean {}", places.join(" or ")),
    };
    Fault::new(format!(
        "the saved binding of `{action}` is not in use: `{context}` no longer has it on {default}, and {why}"
    ))
    .help(format!("choose the key of `{action}` again, or reset it"))
}
