//! The keys that the file formats share.

use playset_abilities::{AbilityDefinition, AbilitySetDefinition, EffectDefinition};
use playset_core::{DefinitionKind, Fault, Name, Value};
use playset_input::{ActionDefinition, ContextDefinition, OptionDefinition};
use playset_reader::{Reader, Table};
use rustc_hash::FxHashSet;
use semver::{Version, VersionReq};

use crate::diagnostic::Diagnostics;
use crate::disk::{decode_text, unreadable};
use crate::origin::{Origin, SETTING};

/// The newest `format` of manifests, experiences, action sets and overrides.
pub const FORMAT: u32 = 1;

/// Parses a file, and reads its top-level table. `read` gets the file as a whole too.
///
/// # Errors
/// Every fault, in the order of the lines; or only one, if it is not TOML or is in a newer format.
pub(crate) fn read_file<T>(
    label: &str,
    text: &str,
    read: impl FnOnce(&Table<'_>, &Origin) -> Option<T>,
) -> Result<T, Diagnostics> {
    let text = decode_text(text.as_bytes()).map_err(|error| unreadable(label, error))?;
    let mut faults = Vec::new();
    let Some(file) = Origin::parse_leniently(label, &text, &mut faults) else {
        return Err(faults.into_iter().collect());
    };
    let value = file.value().unwrap_or(&Value::Null);
    if let Some(format) = value["format"].as_f64().filter(|&format| format >= f64::from(FORMAT + 1)) {
        let message = format!("this file is in format {format}, and this Playset reads up to {FORMAT}");
        return Err(file.diagnose(&Fault::new(message).help("upgrade Playset").within("format")).into());
    }
    match playset_reader::read(value, |reader| top_level(reader, &file, read)) {
        Ok(read) if faults.is_empty() => return Ok(read),
        Ok(_) => {}
        Err(more) => faults.extend(more.iter().map(|fault| file.diagnose(fault))),
    }
    faults.sort_by_key(|fault| fault.places.first().map(|place| (place.line, place.column)));
    Err(faults.into_iter().collect())
}

/// The JSON Schema of the files that [`read_file`] reads with this function.
pub(crate) fn describe_file<T>(read: impl FnOnce(&Table<'_>, &Origin) -> Option<T>) -> Value {
    playset_reader::describe(|reader| top_level(reader, &Origin::nowhere(), read))
}

fn top_level<T>(
    reader: &Reader<'_>,
    file: &Origin,
    read: impl FnOnce(&Table<'_>, &Origin) -> Option<T>,
) -> Option<T> {
    reader.table(|table| {
        let format = table.key("format", "The file format's version");
        if format.get::<u64>() == Some(0) {
            format.fault(Fault::new("there is no format 0").help("write `format = 1`"));
        }
        format.narrow("minimum", 1);
        format.narrow("maximum", FORMAT);
        read(table, file)
    })
}

/// Checks the outline of the definitions and actions. What is inside them is read once settings and
/// patches are known.
pub(crate) fn definitions_and_actions(table: &Table<'_>) {
    fn section<T>(table: &Table<'_>, kind: DefinitionKind, about: &str, read: fn(&Reader<'_>) -> Option<T>) {
        table.key(kind.section(), about).named(|_, definition| {
            definition.later(read);
            Some(())
        });
    }
    section(
        table,
        DefinitionKind::InputAction,
        "What a player can do, whatever the key",
        ActionDefinition::read,
    );
    section(
        table,
        DefinitionKind::InputContext,
        "Sets of mappings from keys to actions",
        ContextDefinition::read,
    );
    section(
        table,
        DefinitionKind::PlayerOption,
        "What each player sets for themselves",
        OptionDefinition::read,
    );
    section(table, DefinitionKind::Effect, "Changes of attributes and tags", EffectDefinition::read);
    section(table, DefinitionKind::Ability, "What an actor can do", AbilityDefinition::read);
    section(table, DefinitionKind::AbilitySet, "What is granted together", AbilitySetDefinition::read);
    tables(&table.key("actions", "What this file does to the world, in order"), "actions", |action| {
        action.required("type", "Its kind");
        action.skip_rest();
        Some(())
    });
}

/// The tables that are written as `[[name]]`.
pub(crate) fn tables<T>(list: &Reader<'_>, name: &str, read: impl Fn(&Table<'_>) -> Option<T>) -> Vec<T> {
    if list.value().is_some_and(Value::is_object) {
        let fault = Fault::new(format!("`{name}` is a list of tables"));
        list.fault(fault.help(format!("write `[[{name}]]`, with two brackets")));
        return Vec::new();
    }
    list.list(|item| item.table(&read))
}

/// Text that is needed before settings are known.
pub(crate) fn parsed<T>(reader: &Reader<'_>, parse: impl FnOnce(&str) -> Result<T, Fault>) -> Option<T> {
    if let Some(Value::Number(number)) = reader.value() {
        let fault = Fault::new(format!("expected text in quotes, but found the number {number}"));
        return reader.refuse(fault.help(format!("write \"{number}\"")));
    }
    let text: String = reader.get()?;
    if text.starts_with(SETTING) {
        let fault = Fault::new("this value is needed before settings are known");
        return reader.refuse(fault.help("write it out; settings work in definitions and actions"));
    }
    reader.keep(parse(&text))
}

/// The items of a list of names, each once.
pub(crate) fn names(list: &Reader<'_>, file: &Origin, parse: ParseName) -> Vec<(Name, Origin)> {
    let mut seen = FxHashSet::default();
    list.list(|item| {
        let name = parsed(item, parse).filter(|&name| seen.insert(name))?;
        Some((name, file.descend(&item.path())))
    })
}

/// Reads `"1.2"`, or a table with an optional `version` and the keys that `more` reads.
pub(crate) fn requirement<T: Default>(
    reader: &Reader<'_>,
    more: impl FnOnce(&Table<'_>) -> T,
) -> (VersionReq, T) {
    let long = |reader: &Reader<'_>| {
        reader.table(|table| {
            let version = table.key("version", "As Cargo reads it: \"1.2\", \"=1.2.3\" or \"*\"");
            Some((parsed(&version, parse_requirement).unwrap_or_default(), more(table)))
        })
    };
    let short = |reader: &Reader<'_>| Some((parsed(reader, parse_requirement)?, T::default()));
    reader.either(Value::is_object, long, short).unwrap_or_default()
}

pub(crate) fn version(reader: &Reader<'_>) -> Option<Version> {
    let version = parsed(reader, parse_version);
    reader.narrow("pattern", r"^[0-9]+\.[0-9]+\.[0-9]+([-+].+)?$");
    version
}

/// A table with any keys, as it is written: `1.0` stays `1.0`.
pub(crate) fn any_table(reader: &Reader<'_>) -> Value {
    Value::from_iter(reader.entries(|key, entry| Some((key, entry.value()?.clone()))))
}

pub(crate) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "nothing",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a table",
    }
}

pub(crate) type ParseName = fn(&str) -> Result<Name, Fault>;

pub(crate) fn dotted_name(text: &str) -> Result<Name, Fault> {
    Name::parse(text).map_err(Fault::new)
}

/// The name of a pack or a library: it has no dots, and so can be a part of a file name.
pub(crate) fn plain_name(text: &str) -> Result<Name, Fault> {
    Name::parse(text).ok().filter(|_| !text.contains('.')).ok_or_else(|| {
        Fault::new(format!("`{text}` is not a name")).help("use letters, digits, _ and -, up to 255 bytes")
    })
}

pub(crate) fn parse_version(text: &str) -> Result<Version, Fault> {
    Version::parse(text).map_err(|error| {
        Fault::new(format!("`{text}` is not a version: {error}"))
            .help("write three numbers, as in \"1.2.0\" or \"1.2.0-beta.1\"")
    })
}

fn parse_requirement(text: &str) -> Result<VersionReq, Fault> {
    VersionReq::parse(text).map_err(|error| {
        Fault::new(format!("`{text}` is not a version requirement: {error}"))
            .help("write it as Cargo does: \"1.2\", \"=1.2.3\", \">=1, <3\" or \"*\"")
    })
}
