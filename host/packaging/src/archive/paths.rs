//! The paths that an archive may hold: those that stay in their folder, and mean the same on every system.

use std::collections::BTreeMap;

use playset_catalog::{Diagnostic, MANIFEST, SourceDigest};

const LONGEST_PATH: usize = 512;
const LONGEST_PART: usize = 255;
const DEEPEST: usize = 32;

/// The folder of a pack's service crate. It is built only for a pack that depends on it.
pub(crate) const SERVICE_CRATE: &str = "api";

/// Nothing else is ever unpacked. A `Cargo.toml` at the top would make the next run build, and so execute, it.
pub(super) fn belongs_in_a_pack(path: &str) -> bool {
    let is_inside =
        path.split_once('/').is_some_and(|(folder, _)| ["assets", SERVICE_CRATE].contains(&folder));
    [MANIFEST, SourceDigest::FILE].contains(&path) || is_inside || is_licence(path)
}

pub(crate) fn is_licence(name: &str) -> bool {
    let starts = ["LICENSE", "LICENCE", "COPYING", "NOTICE"];
    let name = name.to_ascii_uppercase();
    // On Windows, `NOTICE.dll` would be the library of a pack that says `library = "NOTICE"`.
    let is_code = [".DLL", ".WASM"].iter().any(|end| name.ends_with(end));
    !name.contains('/') && !is_code && starts.iter().any(|start| name.starts_with(start))
}

/// Checks the path of each file, and that no two could meet on a disk that ignores letter case.
pub(super) fn check<'a>(paths: impl IntoIterator<Item = &'a str>) -> Result<(), Diagnostic> {
    let refuse =
        |problem| Err(Diagnostic::error(problem).help("the pack's author must rename it, and pack again"));
    // Each file and folder in small letters, with its spelling and whether it is a file.
    let mut seen = BTreeMap::new();
    for path in paths {
        if let Some(problem) = problem(path) {
            return refuse(format!("the path `{path}` {problem}"));
        }
        let folders = path.match_indices('/').map(|(end, _)| (&path[..end], false));
        for (name, is_file) in folders.chain([(path, true)]) {
            match seen.insert(name.to_uppercase().to_lowercase(), (name, is_file)) {
                Some((other, _)) if other != name => {
                    return refuse(format!("`{other}` and `{name}` differ only in letter case"));
                }
                Some((_, was_file)) if was_file || is_file => {
                    return refuse(format!("`{name}` is there twice"));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn problem(path: &str) -> Option<&'static str> {
    let any = |is_wrong: fn(&str) -> bool| path.split('/').any(is_wrong);
    if path.starts_with('/') || any(|part| part == "..") {
        Some("leaves the pack's folder")
    } else if path.len() > LONGEST_PATH
        || any(|part| part.len() > LONGEST_PART)
        || path.split('/').count() > DEEPEST
    {
        Some("is too long")
    } else if any(|part| part.is_empty() || part.starts_with('.')) {
        Some("has an empty or hidden part")
    } else if path.contains(|c: char| c.is_control() || "\\:<>\"|?*".contains(c)) {
        Some("has a character that not every system allows")
    } else if any(|part| part.ends_with(['.', ' ']) || is_device(part)) {
        Some("is not a name that Windows allows")
    } else {
        None
    }
}

/// Whether Windows takes a file of this name for a device.
pub fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    let is_port = |port| stem.strip_prefix(port).is_some_and(|rest| matches!(rest.as_bytes(), [b'0'..=b'9']));
    ["con", "prn", "aux", "nul"].contains(&stem.as_str()) || is_port("com") || is_port("lpt")
}
