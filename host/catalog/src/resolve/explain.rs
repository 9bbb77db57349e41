//! Words a failed search in the terms of the files.

use playset_core::Name;

use super::Problem;
use super::search::{Fact, Failure};
use crate::{Diagnostic, Diagnostics, Origin, Pack, Reason};

pub(super) fn failure(problem: &Problem<'_>, failure: Failure<'_>) -> Diagnostics {
    let facts = match failure {
        Failure::Impossible(facts) => facts,
        Failure::TooHard(name) => {
            return Diagnostic::error(format!("gave up on choosing versions: too many fail, round `{name}`"))
                .help("pin some features, or move old versions out of features/")
                .into();
        }
    };
    let mut errors = Diagnostics::new();
    let mut others = Vec::new();
    for fact in &facts {
        let Fact::Missing(pack) = fact else {
            others.push(*fact);
            continue;
        };
        let off =
            |name| problem.request.disabled.contains(name) || problem.request.overrides.blocks.contains(name);
        let missing = pack.required().filter(|d| problem.packs(d.name).is_empty() && !off(&d.name));
        errors.extend(missing.take(playset_reader::MAX_FAULTS).map(|dependency| {
            let label = format!("{pack} needs {} {}", dependency.name, dependency.version);
            problem.catalog.missing_feature(dependency.name).at(&dependency.origin, label)
        }));
    }
    // With a pack missing, the rest only says why other versions were no way round it.
    if errors.is_empty() {
        errors.push(clash(problem, &others));
    }
    errors
}

/// The name whose versions a fact narrows.
fn subject(problem: &Problem<'_>, fact: &Fact<'_>) -> Option<Name> {
    match *fact {
        Fact::Root(at) => Some(problem.roots[at].name),
        Fact::Pin(name) => Some(name),
        Fact::Needs(_, dependency) => Some(dependency.name),
        _ => None,
    }
}

fn clash(problem: &Problem<'_>, facts: &[Fact<'_>]) -> Diagnostic {
    let mut subjects = Vec::new();
    for name in facts.iter().filter_map(|fact| subject(problem, fact)) {
        if !subjects.contains(&name) {
            subjects.push(name);
        }
    }
    let exclusion = facts.iter().find_map(|fact| match *fact {
        Fact::Conflict(a, _, b) => Some((format!("`{}` conflicts with `{}`", a.name, b.name), a, b)),
        Fact::Slot(slot, a, b) => {
            Some((format!("`{}` and `{}` both take the exclusive slot `{slot}`", a.name, b.name), a, b))
        }
        _ => None,
    });
    // The name to blame is one that none of whose versions meets all that is asked of it.
    let unfit = |name: &Name| {
        let meets = |pack: &Pack, fact: &Fact<'_>| match *fact {
            _ if subject(problem, fact) != Some(*name) => true,
            Fact::Root(at) => crate::pack::accepts(&problem.roots[at].version, &pack.version),
            Fact::Needs(_, dependency) => dependency.accepts(&pack.version),
            _ => problem.pin_allows(pack),
        };
        !problem.packs(*name).iter().any(|pack| facts.iter().all(|fact| meets(pack, fact)))
    };
    let mut help = Vec::from_iter(subjects.iter().map(|name| installed(problem, *name)));
    let mut error = if let Some((message, a, b)) = &exclusion {
        help.extend([a, b].into_iter().filter_map(|pack| wanted(problem, pack.name)));
        help.push("Leave one of them out.".to_owned());
        Diagnostic::error(message)
    } else {
        let name =
            subjects.iter().copied().find(unfit).or(subjects.first().copied()).unwrap_or(Name::new(""));
        let mode = problem.request.experience.as_ref().map(|mode| format!(" experience `{}`", mode.name));
        help.push("Install a version that fits, or change or disable what asks for another.".to_owned());
        Diagnostic::error(format!("no version of `{name}` fits{}", mode.unwrap_or_default()))
    };
    for fact in facts {
        error = match *fact {
            Fact::Root(at) => {
                let root = &problem.roots[at];
                let who = match &root.reason {
                    Reason::Set(name, _) => format!("action set `{name}`"),
                    _ => "the experience".to_owned(),
                };
                error.at_known(root.reason.origin(), format!("{who} needs {} {}", root.name, root.version))
            }
            Fact::Pin(name) => {
                let pin = &problem.request.overrides.pins[&name];
                help.push(format!("overrides.toml pins `{name}` to {pin}: `unpin {name}` frees it."));
                error
            }
            Fact::Needs(pack, dependency) => {
                let verb = if dependency.optional { "works only with" } else { "needs" };
                error.at(
                    &dependency.origin,
                    format!("{pack} {verb} {} {}", dependency.name, dependency.version),
                )
            }
            Fact::Conflict(pack, conflict, other) => {
                error.at(&conflict.origin, format!("{pack} cannot run beside {other}"))
            }
            Fact::Slot(slot, a, b) => [a, b].iter().fold(error, |error, pack| {
                error.at(&slot_origin(pack, slot), format!("{pack} takes `{slot}`"))
            }),
            Fact::Missing(_) => error,
        };
    }
    error.help(help.join("\n"))
}

fn slot_origin(pack: &Pack, slot: Name) -> Origin {
    pack.origin.child("exclusive").find_text(slot.as_str())
}

fn installed(problem: &Problem<'_>, name: Name) -> String {
    let packs =
        Vec::from_iter(problem.packs(name).iter().map(|pack| format!("{pack} ({})", pack.location())));
    format!("installed: {}.", packs.join(", "))
}

/// Says how a name came to be wanted.
fn wanted(problem: &Problem<'_>, name: Name) -> Option<String> {
    let root = problem.roots.iter().find(|root| root.name == name).map(|root| root.reason.clone());
    let reason = root.or_else(|| {
        problem.candidates.values().flatten().find_map(|pack| {
            let dependency = pack.required().find(|dependency| dependency.name == name)?;
            Some(Reason::Feature(pack.name, dependency.origin.clone()))
        })
    });
    Some(format!("`{name}` is {}.", reason?))
}
