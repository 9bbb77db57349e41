//! The boundary may only grow: each line of `layout.txt` stays true for good.
#![cfg(target_pointer_width = "64")]

use std::collections::BTreeSet;

use abi_stable::StableAbi;
use abi_stable::type_layout::{TLField, TypeLayout};
use playset_abi::capability::{OPTIONAL, REQUIREMENTS};
use playset_abi::{Entry, MAJOR, PackTable, Process, Stamp};

#[derive(Default)]
struct Lines {
    lines: BTreeSet<String>,
    seen: BTreeSet<String>,
}

impl Lines {
    /// Adds the lines of our own types in this one, and gives its name with all its parameters.
    fn visit(&mut self, layout: &'static TypeLayout) -> String {
        let (name, fields) = (layout.full_type().to_string(), layout.get_fields().into_iter().flatten());
        if !layout.package().starts_with("playset") {
            let inner: Vec<_> = fields.chain(layout.phantom_fields()).map(|field| field.layout()).collect();
            // Only these hold types of ours, or numbers whose width the name does not give.
            let inner = match layout.name() {
                "ROption" | "RResult" | "Option" | "&" | "&mut" | "array" | "*const" | "NonNull" => {
                    &inner[..]
                }
                // The first field points to the items.
                "RSlice" | "RVec" => &inner[..1],
                _ => return name,
            };
            let inner = inner.iter().map(|inner| self.visit(inner)).collect::<Vec<_>>();
            return format!("{}<{}>", layout.name(), inner.join(", "));
        }
        if self.seen.insert(name.clone()) {
            let fields: Vec<_> = fields.map(|field| self.field(&field)).collect();
            let (package, version) = layout.package_and_version();
            let major = version.version.split('.').next().unwrap();
            let (size, alignment) = (layout.size(), layout.alignment());
            self.lines.insert(format!("{name}: {package} {major}, {size} bytes, aligned to {alignment}"));
            self.lines.extend(fields.iter().enumerate().map(|(at, field)| format!("{name}.{at:02} {field}")));
        }
        name
    }

    fn field(&mut self, field: &TLField) -> String {
        let Some(function) = field.function_range().get(0) else {
            return format!("{}: {}", field.name(), self.visit(field.layout()));
        };
        let parameters: Vec<_> =
            function.param_type_layouts.iter().map(|layout| self.visit(layout())).collect();
        let result = function.return_type_layout().map_or("()".to_owned(), |layout| self.visit(layout()));
        format!("{}: fn({}) -> {result}", field.name(), parameters.join(", "))
    }
}

fn current() -> BTreeSet<String> {
    let mut found = Lines::default();
    found.visit(PackTable::LAYOUT);
    found.visit(Process::LAYOUT);
    for table in REQUIREMENTS.iter().chain(OPTIONAL) {
        let line = format!("table {} = {}", table.id, found.visit(table.layout));
        found.lines.insert(line);
    }
    let offsets = [std::mem::offset_of!(Entry, layout), std::mem::offset_of!(Entry, table)];
    found.lines.insert(format!("entry {}*: major {MAJOR}, offsets {offsets:?}", Stamp::ENTRY_PREFIX));
    found.lines.insert(format!("stamp {}*: {} bytes", Stamp::SYMBOL_PREFIX, Stamp::SIZE));

    let mut module = "";
    for line in include_str!("../src/code.rs").lines().map(str::trim) {
        if let Some(name) = line.strip_prefix("pub mod ") {
            module = name.trim_end_matches([' ', '{']);
        } else if let Some(constant) = line.strip_prefix("pub const ") {
            found.lines.insert(format!("code {module}::{}", constant.trim_end_matches(';')));
        }
    }
    found.lines
}

#[test]
fn the_layout_has_only_grown() {
    let (current, recorded) = (current(), include_str!("layout.txt").lines().map(str::to_owned).collect());
    let lines =
        |lines: &BTreeSet<String>, without| lines.difference(without).cloned().collect::<Vec<_>>().join("\n");
    let (gone, new) = (lines(&recorded, &current), lines(&current, &recorded));
    assert!(gone.is_empty(), "shipped packs rely on these; add a new table instead:\n{gone}");
    assert!(new.is_empty(), "raise `MINOR` once for each release, and add these to layout.txt:\n{new}");
}
