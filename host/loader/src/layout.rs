//! Compares a pack's types with the host's, and says in one line where they differ.

mod batch;

use abi_stable::abi_stability::abi_checking::{
    AbiInstability, AbiInstabilityErrors, ExpectedFound, check_layout_compatibility,
};
use abi_stable::type_layout::{TLField, TLFieldOrFunction, TypeLayout};
use playset_abi::Requirement;
use playset_abi::capability::REQUIREMENTS;

use crate::LoadError;
use crate::error::{REBUILD, UPGRADE};

/// Checks the tables that a pack asks for. The host may have more.
pub(crate) fn check_requirements(wanted: &[Requirement]) -> Result<(), LoadError> {
    let pair = |wanted: &Requirement| match REQUIREMENTS.iter().find(|own| own.id == wanted.id) {
        Some(own) => Ok((wanted.layout, own.layout)),
        None => Err(LoadError::new(
            format!("needs the capability `{}`, which this Playset lacks", wanted.id),
            UPGRADE,
        )),
    };
    let pairs = wanted.iter().map(pair).collect::<Result<Vec<_>, _>>()?;
    if batch::all_fit(pairs.clone()) {
        return Ok(());
    }
    wanted.iter().zip(pairs).try_for_each(|(table, (pack, host))| check(&table.id, pack, host))
}

pub(crate) fn check(
    table: &str,
    pack: &'static TypeLayout,
    host: &'static TypeLayout,
) -> Result<(), LoadError> {
    // The older side goes first, and a pack is never newer than a host that opens it. In the errors,
    // `expected` is therefore the pack's and `found` the host's.
    check_layout_compatibility(pack, host).map_err(|errors| {
        LoadError::new(format!("was built against a different ABI: {}", explain(table, &errors)), REBUILD)
    })
}

fn explain(table: &str, errors: &AbiInstabilityErrors) -> String {
    // A changed type also changes the size of each that holds it, so the deepest error is the cause.
    let Some(error) = errors.errors.iter().rev().max_by_key(|error| error.stack_trace.len()) else {
        return format!("`{table}` differs");
    };
    let mut place = table.to_owned();
    let mut types = [errors.interface, errors.implementation].map(|layout| layout.full_type().to_string());
    for ExpectedFound { expected, found } in &error.stack_trace {
        if let (TLFieldOrFunction::Field(pack), TLFieldOrFunction::Field(host)) = (expected, found) {
            place = format!("{place}.{}", host.name().trim_start_matches("__"));
            types = [pack, host].map(type_of);
        }
    }
    let [pack, host] = error.errs.iter().rev().find_map(|cause| detail(cause, &types)).unwrap_or_else(|| {
        let [pack, host] = &types;
        let other = if pack == host { "a different " } else { "" };
        [format!("`{pack}`"), format!("{other}`{host}`")]
    });
    format!("at `{place}`, the pack has {pack} and the host has {host}")
}

/// The pack's side and the host's, where the names of the two types do not tell them apart.
fn detail(cause: &AbiInstability, types: &[String; 2]) -> Option<[String; 2]> {
    let both =
        |[pack, host]: [String; 2]| [format!("`{}` {pack}", types[0]), format!("`{}` {host}", types[1])];
    match cause {
        AbiInstability::UnexpectedField(field) => {
            Some(sides(field, |field| format!("`{}: {}`", field.name(), type_of(field))))
        }
        _ if types[0] != types[1] => None,
        AbiInstability::FieldCountMismatch(count) => Some(both(sides(count, |n| format!("with {n} fields")))),
        AbiInstability::Size(size) => Some(both(sides(size, |n| format!("of {n} bytes")))),
        AbiInstability::Package(name) => Some(both(sides(name, |name| format!("from {name}")))),
        AbiInstability::PackageVersion(version) => Some(both(sides(version, |v| format!("of version {v}")))),
        _ => None,
    }
}

fn sides<T>(pair: &ExpectedFound<T>, show: impl Fn(&T) -> String) -> [String; 2] {
    [show(&pair.expected), show(&pair.found)]
}

fn type_of(field: &TLField) -> String {
    match field.function_range().get(0).filter(|_| field.is_function()) {
        // Lifetimes follow on further lines.
        Some(function) => function.to_string().lines().next().unwrap_or_default().to_owned(),
        None => field.full_type().to_string(),
    }
}
