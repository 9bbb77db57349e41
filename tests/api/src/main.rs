//! Compares rustdoc's JSON for a crate with its snapshot: `playset-api [--add] SNAPSHOTS JSON...`.
//!
//! A snapshot has a line for each public item. `--add` appends new items to it, but takes none out.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

/// An item's line, with that of the type or module which holds it.
type Item = (String, Option<String>);

fn items(json: &Path) -> Result<Vec<Item>, Box<dyn Error>> {
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let lines: HashMap<_, _> = api.items().map(|item| (item.id(), item.to_string())).collect();
    let parent = |item: &public_api::PublicItem| lines.get(&item.parent_id()?).cloned();
    let mut items: Vec<_> = api.items().map(|item| (item.to_string(), parent(item))).collect();
    // Stable Rust cannot name the first two, and the others follow from private fields by accident.
    let incidental = ["::Freeze for", "::UnsafeUnpin for", "::Unpin for", "UnwindSafe for"];
    items.retain(|(line, _)| !line.starts_with("impl") || !incidental.iter().any(|name| line.contains(name)));
    // That a type is not `Send` is no promise, and an impl's line stands for its methods.
    let in_trait_impl = |parent: &String| parent.starts_with("impl") && parent.contains(" for ");
    items.retain(|(line, _)| !line.contains(" !core::"));
    items
        .retain(|(line, parent)| !(line.starts_with("pub fn") && parent.as_ref().is_some_and(in_trait_impl)));
    Ok(items)
}

/// A new field or variant breaks the struct literals and matches of a type that is exhaustive.
fn breaks(line: &str, parent: &str) -> bool {
    !line.starts_with("impl") && (parent.starts_with("pub struct") || parent.starts_with("pub enum"))
}

/// A line without what no program can see: a tuple's private fields, and the modules in which the types that
/// it mentions are written. The item's own path stays whole, so each public path of a type is still checked.
fn meaning(line: &str) -> String {
    let mut own_path_is_next = line.starts_with("pub ") || line.starts_with("#[");
    let pieces =
        line.split_inclusive(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')).map(|piece| {
            if !piece.starts_with("playset") || std::mem::take(&mut own_path_is_next) {
                return piece.to_owned();
            }
            let (root, rest) = piece.split_once("::").unwrap_or((piece, ""));
            let item = rest.find(char::is_uppercase).map_or(rest, |start| &rest[start..]);
            format!("{root}::{item}")
        });
    let line = String::from_iter(pieces);
    match line.split_once('(') {
        Some((head, fields)) if head.contains("pub struct") && fields.chars().all(|c| "_, )".contains(c)) => {
            head.to_owned()
        }
        _ => line,
    }
}

fn compare(snapshot: &Path, json: &Path, add: bool) -> Result<Vec<String>, Box<dyn Error>> {
    let (items, text) = (items(json)?, fs::read_to_string(snapshot).unwrap_or_default());
    let recorded: BTreeMap<String, &str> = text.lines().map(|line| (meaning(line), line)).collect();
    let current: BTreeSet<String> = items.iter().map(|(line, _)| meaning(line)).collect();
    let gone = recorded.iter().filter(|(meant, _)| !current.contains(*meant));
    let mut faults: Vec<_> = gone.map(|(_, line)| format!("gone or changed: {line}")).collect();
    let is_recorded = |line: &str| recorded.contains_key(&meaning(line));
    for (line, parent) in items.iter().filter(|(line, _)| !is_recorded(line)) {
        if parent.as_deref().is_some_and(|parent| is_recorded(parent) && breaks(line, parent)) {
            faults.push(format!("added to an exhaustive type: {line}"));
        } else if !add {
            faults.push(format!("new; if it is to stay for good, run `tests/api/run --add`: {line}"));
        }
    }
    if add && faults.is_empty() {
        let new = items.iter().filter(|(line, _)| !is_recorded(line)).map(|(line, _)| format!("{line}\n"));
        fs::write(snapshot, text.clone() + &String::from_iter(new))?;
    }
    Ok(faults)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).peekable();
    let add = arguments.next_if_eq("--add").is_some();
    let snapshots = arguments.next().ok_or("give the folder of the snapshots, and then JSON files")?;
    let mut status = ExitCode::SUCCESS;
    for json in arguments {
        let name = Path::new(&json).file_name().ok_or("a JSON file has no name")?;
        let snapshot = Path::new(&snapshots).join(name).with_extension("txt");
        for fault in compare(&snapshot, json.as_ref(), add)? {
            eprintln!("{}: {fault}", snapshot.display());
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
