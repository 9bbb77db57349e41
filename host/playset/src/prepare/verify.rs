//! Checks the declarations of the final set of units against each other.

use std::sync::Arc;

use playset_abi::code::hook;
use playset_catalog::{Diagnostic, Diagnostics};
use playset_core::Name;
use rustc_hash::FxHashMap;

use crate::mode::{Active, Declared, MethodKey};

pub(super) fn declarations(units: &[Arc<Declared>], features: &[Active]) -> Result<(), Diagnostics> {
    let mut faults = Diagnostics::new();
    let at = |error: Diagnostic, unit: &Declared| {
        unit.origin.iter().fold(error, |error, origin| error.at(origin, ""))
    };

    let mut claims: FxHashMap<(u32, Name), &Declared> = FxHashMap::default();
    let mut methods = FxHashMap::default();
    for (unit, declared) in
        units.iter().flat_map(|unit| unit.hooks.iter().map(move |declared| (&**unit, declared)))
    {
        let what = match declared.kind {
            hook::ABILITY => "code for the ability",
            hook::TARGETER => "the targeter",
            hook::COMMAND => "the command",
            hook::SERVICE => "the service",
            hook::METHOD => {
                let key = MethodKey::new(declared.name);
                methods.insert((key.service, key.method), (key, unit));
                continue;
            }
            _ => continue,
        };
        if let Some(first) = claims.insert((declared.kind, declared.name), unit) {
            let error = Diagnostic::error(format!(
                "{} and {} both bring {what} `{}`",
                first.identity, unit.identity, declared.name
            ));
            faults.push(at(at(error, first), unit).help("take one of them out of this mode"));
        }
    }

    for pack in features.iter().filter(|feature| !feature.inert).map(|feature| &feature.planned.pack) {
        let services =
            pack.provides.services.keys().map(|&name| (hook::SERVICE, name, "services", "provide"));
        let targeters =
            pack.provides.targeters.iter().map(|&name| (hook::TARGETER, name, "targeters", "targeter"));
        for (_, name, key, call) in
            services.chain(targeters).filter(|&(kind, name, ..)| !claims.contains_key(&(kind, name)))
        {
            let error = Diagnostic::error(format!(
                "feature `{}` lists `{name}` under [provides], but its code does not bring it",
                pack.name
            ));
            faults.push(
                error
                    .at(&pack.origin.child("provides").child(key), "")
                    .help(format!("call `registrar.{call}` while staging")),
            );
        }
    }

    for (unit, used) in
        units.iter().flat_map(|unit| unit.methods.iter().map(move |&key| (unit, MethodKey::new(key))))
    {
        let Some((offered, provider)) = methods.get(&(used.service, used.method)) else { continue };
        let (user, provider) = (&unit.identity, &provider.identity);
        let MethodKey { service, method, major, signature } = used;
        let message = if major != offered.major {
            format!(
                "{user} was built for version {major} of the service `{service}`, but {provider} provides version {}",
                offered.major
            )
        } else if signature != offered.signature {
            format!(
                "{user} calls `{service}.{method}` as {signature}, but {provider} provides it as {}",
                offered.signature
            )
        } else {
            continue;
        };
        faults.push(
            at(Diagnostic::error(message), unit)
                .help("build both against the same version of the service's crate"),
        );
    }
    faults.dedup();
    faults.or(())
}
