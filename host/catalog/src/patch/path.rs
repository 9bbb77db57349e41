//! The paths of patches, such as `actions.rifle.damage`: where one leads, and how one is written.

use playset_core::{DefinitionKind, Fault, Path, Step, Value, nearest};
use rustc_hash::FxHashMap;

use super::edit::Operation;
use crate::document::MAX_DEPTH;
use crate::outline::type_of;

/// The top-level keys that a path may start with.
pub(super) fn sections() -> impl Iterator<Item = &'static str> + Clone {
    ["settings"].into_iter().chain(DefinitionKind::ALL.iter().map(|kind| kind.section())).chain(["actions"])
}

/// A part of a path between two dots.
struct Word<'a> {
    text: &'a str,
    is_quoted: bool,
}

fn split(path: &str) -> Result<Vec<Word<'_>>, Fault> {
    let malformed = || {
        Fault::new("this is no path")
            .help("write names with one dot between them, as in abilities.fire.cooldown")
    };
    let (mut words, mut rest) = (Vec::new(), path);
    while words.len() < MAX_DEPTH {
        let (word, after) = match rest.strip_prefix('"') {
            Some(inner) => {
                let (text, after) = inner.split_once('"').ok_or_else(malformed)?;
                (Word { text, is_quoted: true }, after)
            }
            None => match rest.split_at(rest.find('.').unwrap_or(rest.len())) {
                ("", _) => return Err(malformed()),
                (text, after) => (Word { text, is_quoted: false }, after),
            },
        };
        words.push(word);
        if after.is_empty() {
            return Ok(words);
        }
        rest = after.strip_prefix('.').ok_or_else(malformed)?;
    }
    Err(Fault::new(format!("the path has over {MAX_DEPTH} steps")).help("shorten it"))
}

/// The names that the first words can make, the longest first, each with how many words it takes. A name
/// may have dots in it.
fn readings(words: &[Word<'_>]) -> impl Iterator<Item = (String, usize)> {
    let plain = words.iter().take_while(|word| !word.is_quoted).count().max(1);
    (1..=plain)
        .rev()
        .map(|count| (Vec::from_iter(words[..count].iter().map(|word| word.text)).join("."), count))
}

/// Follows a path in a manifest that has every section. Only `set` may end at a key that is not there.
pub(super) fn find(manifest: &Value, path: &str, operation: Operation) -> Result<Path, Fault> {
    let words = split(path)?;
    let section = words[0].text;
    if !sections().any(|known| known == section) {
        let near = nearest(section, sections()).map(|near| format!("did you mean `{near}`?"));
        let all = || format!("a path starts with one of {}", crate::diagnostic::listed(sections()));
        return Err(Fault::new(format!("a patch cannot reach `{section}`")).help(near.unwrap_or_else(all)));
    }
    let (mut found, mut value, mut done) = (vec![Step::from(section)], &manifest[section], 1);
    while done < words.len() {
        let rest = &words[done..];
        let here = || Vec::from_iter(words[..done].iter().map(|word| word.text)).join(".");
        let (step, inner, count) = match value {
            Value::Object(table) => {
                match readings(rest).find_map(|(key, count)| Some((table.get_key_value(&key)?, count))) {
                    Some(((key, inner), count)) => (Step::from(key.as_str()), inner, count),
                    None if rest.len() == 1 && operation == Operation::Set => {
                        (rest[0].text.into(), &Value::Null, 1)
                    }
                    None => return Err(no_key(&here(), rest, table.keys().map(String::as_str), operation)),
                }
            }
            Value::Array(items) => {
                let (index, count) = find_item(items, rest, here)?;
                (Step::from(index), &items[index], count)
            }
            other => {
                let fault = Fault::new(format!("`{}` is {}, and has no parts", here(), type_of(other)));
                return Err(fault.help("end the path there"));
            }
        };
        found.push(step);
        (value, done) = (inner, done + count);
    }
    Ok(found)
}

fn no_key<'k>(
    here: &str,
    rest: &[Word<'_>],
    keys: impl Iterator<Item = &'k str> + Clone,
    operation: Operation,
) -> Fault {
    let wrong = rest[0].text;
    let near = readings(rest).filter_map(|(key, _)| nearest(&key, keys.clone())).last();
    let fault = Fault::new(format!("`{here}` has no `{wrong}`"));
    match near {
        Some(near) => fault.help(format!("did you mean `{near}`?")),
        None => {
            let mut fault = fault.help("it is empty").suggest(wrong, keys);
            if let Some(help) = fault.help.as_mut().filter(|_| operation != Operation::Remove) {
                help.push_str(". `set` adds a key at the end of a path; quote one that has a dot in it");
            }
            fault
        }
    }
}

/// An item by its `name`, else by its `type`, else by its place. Gives its index, and the words it takes.
fn find_item(items: &[Value], rest: &[Word<'_>], here: impl Fn() -> String) -> Result<(usize, usize), Fault> {
    let readings = Vec::from_iter(readings(rest));
    for key in ["name", "type"] {
        for (word, count) in &readings {
            let found = Vec::from_iter((0..items.len()).filter(|&at| items[at][key] == **word));
            match found[..] {
                [] => {}
                [index] => return Ok((index, *count)),
                _ => {
                    let steps = item_steps(items);
                    let fault =
                        Fault::new(format!("{} items of `{}` have the {key} `{word}`", found.len(), here()));
                    return Err(fault.suggest("", found.iter().map(|&at| &steps[at])));
                }
            }
        }
    }
    let wrong = rest[0].text;
    match wrong.parse::<usize>() {
        Ok(place) if (1..=items.len()).contains(&place) => Ok((place - 1, 1)),
        Ok(_) => Err(Fault::new(format!("`{}` has no item {wrong}", here()))
            .help(format!("it has {}, and they count from 1", items.len()))),
        Err(_) => Err(Fault::new(format!("`{}` has no item `{wrong}`", here()))
            .help("it is empty: `append` adds items")
            .suggest(wrong, item_steps(items))),
    }
}

/// The step that reaches each item of a list.
pub(super) fn item_steps(items: &[Value]) -> Vec<String> {
    let count = |key: &str| {
        let mut counts = FxHashMap::<&str, usize>::default();
        for word in items.iter().filter_map(|item| item[key].as_str()) {
            *counts.entry(word).or_default() += 1;
        }
        counts
    };
    let (names, types) = (count("name"), count("type"));
    Vec::from_iter(items.iter().zip(1..).map(|(item, place): (_, usize)| {
        let name = item["name"].as_str().filter(|name| names[name] == 1);
        let kind = item["type"].as_str().filter(|kind| types[kind] == 1 && !names.contains_key(kind));
        name.or(kind).filter(|word| !word.contains('"')).map_or_else(|| place.to_string(), str::to_owned)
    }))
}

/// A key as a step of a path. One with dots needs no quotes, since the longest name that fits is taken.
pub(super) fn spell(key: &str) -> String {
    if key.split('.').any(str::is_empty) { format!("\"{key}\"") } else { key.to_owned() }
}

/// A value as TOML, on one line.
pub(super) fn spell_value(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(spell_value)).join(", ")),
        Value::Object(table) if !table.is_empty() => {
            let entries = table.iter().map(|(key, item)| {
                let is_bare =
                    !key.is_empty() && key.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
                let key = if is_bare { key.clone() } else { Value::from(key.as_str()).to_string() };
                format!("{key} = {}", spell_value(item))
            });
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
        other => other.to_string(),
    }
}
