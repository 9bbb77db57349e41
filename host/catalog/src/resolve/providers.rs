//! Checks that each service has one provider, and that no two provide one name.

use std::collections::BTreeSet;

use playset_core::{Name, nearest};
use rustc_hash::FxHashMap;
use semver::Version;

use super::{Chosen, Problem};
use crate::diagnostic::listed;
use crate::pack::CodeKind;
use crate::{Diagnostic, Diagnostics, Origin, Pack, Requirement, Severity};

/// A pack, or else the game.
type Provider<'a> = Option<&'a Pack>;

/// Gives, for each feature, the others whose services it cannot do without.
pub(super) fn check(
    problem: &Problem<'_>,
    chosen: &Chosen,
    faults: &mut Diagnostics,
    warnings: &mut Vec<Diagnostic>,
) -> FxHashMap<Name, BTreeSet<Name>> {
    let mut kinds = FxHashMap::default();
    let mut services = FxHashMap::<Name, (Provider<'_>, &Version)>::default();
    for provider in [None].into_iter().chain(chosen.values().map(|pack| Some(&**pack))) {
        let provided = provider.map_or(&problem.request.game, |pack| &pack.provides);
        for kind in CodeKind::ALL {
            for &name in kind.of(provided) {
                if let Some(first) = kinds.insert((kind, name), provider) {
                    faults.push(twice(kind.word(), kind.key(), name, [first, provider]));
                }
            }
        }
        for (&name, version) in &provided.services {
            if let Some((first, _)) = services.insert(name, (provider, version)) {
                faults.push(twice("service", "services", name, [first, provider]));
            }
        }
    }
    let mut providers = FxHashMap::<Name, BTreeSet<Name>>::default();
    for pack in chosen.values() {
        for service in &pack.uses {
            match services.get(&service.name) {
                Some(&(provider, version)) if !service.accepts(version) => {
                    let (name, asked) = (service.name, &service.version);
                    let message =
                        format!("{pack} uses service `{name}` {asked}, but {} has {version}", who(provider));
                    let error = Diagnostic::error(message)
                        .at(&service.origin, if service.optional { "so it runs without it" } else { "" })
                        .at_known(origin(provider, "services", name).as_ref(), "")
                        .help("use versions of the two that were made for each other");
                    if service.optional {
                        warnings.push(error.with_severity(Severity::Warning));
                    } else {
                        faults.push(error);
                    }
                }
                Some((Some(provider), _)) if !service.optional && provider.name != pack.name => {
                    providers.entry(pack.name).or_default().insert(provider.name);
                }
                None if !service.optional && faults.len() < playset_reader::MAX_FAULTS => {
                    faults.extend(unprovided(problem, pack, service, services.keys().copied()));
                }
                _ => {}
            }
        }
    }
    providers
}

fn who(provider: Provider<'_>) -> String {
    provider.map_or_else(|| "the game".to_owned(), Pack::to_string)
}

fn origin(provider: Provider<'_>, key: &str, name: Name) -> Option<Origin> {
    Some(provider?.origin.child("provides").child(key).find_text(name.as_str()))
}

fn twice(word: &str, key: &str, name: Name, both: [Provider<'_>; 2]) -> Diagnostic {
    let error =
        Diagnostic::error(format!("{} and {} both provide the {word} `{name}`", who(both[0]), who(both[1])))
            .help(format!("leave one of them out, or rename its {word}"));
    both.into_iter().fold(error, |error, provider| error.at_known(origin(provider, key, name).as_ref(), ""))
}

fn unprovided(
    problem: &Problem<'_>,
    pack: &Pack,
    service: &Requirement,
    present: impl Iterator<Item = Name>,
) -> Option<Diagnostic> {
    let name = service.name;
    let installed = problem.catalog.packs().filter(|other| other.provides.services.contains_key(&name));
    let installed = BTreeSet::from_iter(installed.map(|other| other.name));
    let help = match nearest(name.as_str(), present) {
        _ if problem.alone && !installed.is_empty() => return None,
        _ if !installed.is_empty() => format!("add a feature that provides it: {}", listed(installed)),
        Some(near) => format!("did you mean `{near}`?"),
        None => "install a pack that provides it, or mark it `optional = true`".to_owned(),
    };
    let error = Diagnostic::error(format!("nobody provides the service `{name}`"))
        .at(&service.origin, format!("{pack} uses it"));
    Some(error.help(help))
}
