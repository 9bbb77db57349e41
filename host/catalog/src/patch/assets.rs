//! Files that stand in for a pack's assets.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use playset_core::{Fault, Value};

use super::clash::Claims;
use super::edit::{Edit, Operation};
use super::order::Applying;
use crate::diagnostic::Diagnostics;
use crate::origin::Origin;
use crate::outline::type_of;
use crate::settings::Substitution;

/// One spelling for a path inside `assets/`. `None` if it leads out of that folder.
pub(crate) fn asset_key(path: &str) -> Option<String> {
    let parts = Path::new(path).components().map(|part| match part {
        Component::Normal(name) => name.to_str(),
        _ => None,
    });
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

pub(super) fn replace(
    target: &str,
    folder: Option<&Path>,
    manifest: &Origin,
    patches: &[Applying<'_>],
    claims: &mut Claims<'_>,
    edits: &mut Vec<Edit>,
    found: &mut Diagnostics,
) -> BTreeMap<String, PathBuf> {
    let mut assets = BTreeMap::new();
    for applying in patches {
        for (theirs, at) in &applying.patch.assets {
            let files = || {
                let ours = Substitution::new(applying.settings).apply(at.value().unwrap_or(&Value::Null))?;
                let path = ours.as_str().ok_or_else(|| {
                    Fault::new(format!("expected the name of a file, but found {}", type_of(&ours)))
                        .help("put both names in quotes, as in \"rifle.png\" = \"gold.png\"")
                })?;
                // A file that the pack lacks is no mistake if a patch has made its manifest name it.
                let is_named = || manifest.find_text(theirs).value().is_some_and(|value| value == theirs);
                let (theirs, _) = locate(folder, theirs, target).or_else(|missing| {
                    if is_named() { locate(None, theirs, target) } else { Err(missing) }
                })?;
                let (_, file) = locate(applying.folder, path, &applying.by.to_string())?;
                Ok((theirs, file, ours))
            };
            let claimed = files().map_err(|fault| at.diagnose(&fault)).and_then(|files| {
                claims.asset(applying, &files.0, at).map(|()| files).map_err(|clash| *clash)
            });
            match claimed {
                Ok((theirs, file, ours)) => {
                    let edit = Edit::new(applying.by, Operation::ReplaceAsset, theirs.clone(), at.clone());
                    edits.push(Edit { after: Some(ours), ..edit });
                    assets.insert(theirs, file);
                }
                Err(error) if found.len() < playset_reader::MAX_FAULTS || !found.has_errors() => {
                    found.push(error)
                }
                Err(_) => {}
            }
        }
    }
    assets
}

/// The key and the file of an asset. Without a folder, the game finds the file as it finds its own.
fn locate(folder: Option<&Path>, path: &str, owner: &str) -> Result<(String, PathBuf), Fault> {
    let key = asset_key(path).ok_or_else(|| {
        Fault::new(format!("the asset `{path}` lies outside assets/")).help("give a path inside that folder")
    })?;
    let assets = folder.unwrap_or(Path::new("")).join("assets");
    let file = assets.join(&key);
    if folder.is_none() || file.is_file() {
        return Ok((key, file));
    }
    let beside = file.parent().and_then(|parent| parent.read_dir().ok()).into_iter().flatten().flatten();
    let beside = beside.filter_map(|entry| asset_key(entry.path().strip_prefix(&assets).ok()?.to_str()?));
    let fault = Fault::new(format!("{owner} has no asset `{path}`"));
    Err(fault.help(format!("its assets go in {}", assets.display())).suggest(&key, beside))
}
