//! Gets the code of packs: linked in, built already, or built now.

use std::path::PathBuf;
use std::sync::Arc;

use playset_catalog::{Diagnostic, Diagnostics, Pack, PackKind};
use playset_loader::Expected;

use crate::mode::Active;
use crate::{Host, Progress};

/// Builds the source packs among these, and gives their libraries in order.
pub(crate) fn compile(
    host: &Host,
    packs: &[Arc<Pack>],
    progress: &Progress,
) -> Result<Vec<PathBuf>, Diagnostics> {
    let sources: Vec<_> =
        packs.iter().filter(|pack| matches!(pack.kind, PackKind::Source { .. })).cloned().collect();
    match &host.0.compiler {
        _ if sources.is_empty() => Ok(Vec::new()),
        Some(compile) => compile(&sources, progress),
        None => Err(sources.iter().map(|pack| unbuilt(pack)).collect()),
    }
}

fn unbuilt(pack: &Pack) -> Diagnostic {
    Diagnostic::error(format!("`{}` is a source pack, and this game does not build those", pack.name))
        .at(&pack.origin.child("library"), "")
        .help("ship it with `playset dist` or `playset pack`, or link it in")
}

/// Fills in the entry of each feature that has code and lacks one.
pub(super) fn load(host: &Host, features: &mut [Active], progress: &Progress) -> Result<(), Diagnostics> {
    let has_code = |feature: &Active| !matches!(feature.planned.pack.kind, PackKind::Data);
    let mut wanted: Vec<_> = features
        .iter_mut()
        .filter(|feature| !feature.inert && feature.entry.is_none() && has_code(feature))
        .collect();
    let packs: Vec<_> = wanted.iter().map(|feature| Arc::clone(&feature.planned.pack)).collect();
    let mut built = compile(host, &packs, progress)?.into_iter();

    let mut faults = Diagnostics::new();
    for (feature, pack) in wanted.iter_mut().zip(&packs) {
        progress.step(format!("loading {}", pack.name))?;
        let path = match &pack.kind {
            PackKind::Built { library } => library.clone(),
            PackKind::Source { .. } => built.next().ok_or_else(|| unbuilt(pack))?,
            _ => {
                feature.entry = host.0.linked.get(&(pack.name, pack.version.clone())).copied();
                if feature.entry.is_none() && pack.library.is_some() {
                    let error =
                        Diagnostic::error(format!("`{}` names a library, but has no folder", pack.name));
                    faults.push(
                        error
                            .at(&pack.origin.child("library"), "")
                            .help("link its code in with `HostBuilder::link`"),
                    );
                }
                continue;
            }
        };
        match host
            .0
            .loader
            .load(&path, Expected { name: pack.name.as_str(), version: &pack.version.to_string() })
        {
            Ok(library) => feature.entry = Some(library.entry()),
            Err(error) => faults.push(
                Diagnostic::error(format!("feature `{}` cannot be loaded: {error}", pack.name))
                    .at(&pack.origin.child("library"), "")
                    .help(error.help()),
            ),
        }
    }
    faults.or(())
}
