//! Gets the code of packs: linked in, built already, or built now.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, available_parallelism};

use playset_catalog::{Diagnostic, Diagnostics, Pack, PackKind, Side};
use playset_core::Fault;
use playset_loader::Expected;

use crate::code::Code;
use crate::host::Compiler;
use crate::mode::Active;
use crate::{Host, Progress};

const LIBRARIES_A_THREAD: usize = 4;
const MOST_THREADS: usize = 4;
const LEFT_OUT: &str = "it runs on one side only, and `playset dist --side` leaves it out of the other side's game. \
    Use a game that has it, or install the pack";

/// Builds the source packs among these, and gives their libraries in order.
pub(crate) fn compile(
    host: &Host,
    packs: &[Arc<Pack>],
    progress: &Progress,
) -> Result<Vec<PathBuf>, Diagnostics> {
    let sources = packs.iter().filter(|pack| matches!(pack.kind, PackKind::Source { .. }));
    let (sandboxed, native): (Vec<_>, Vec<_>) =
        sources.clone().cloned().partition(|it| host.runs_sandboxed(it));
    let build = |packs: &[Arc<Pack>], compiler: &Option<Compiler>| match compiler {
        _ if packs.is_empty() => Ok(Vec::new().into_iter()),
        Some(compile) => compile(packs, progress).map(Vec::into_iter),
        None => Err(packs.iter().map(|pack| unbuilt(host, pack)).collect()),
    };
    let mut modules = build(&sandboxed, &host.0.sandbox.compiler)?;
    let mut libraries = build(&native, &host.0.compiler)?;
    Ok(sources
        .map_while(|pack| if host.runs_sandboxed(pack) { modules.next() } else { libraries.next() })
        .collect())
}

fn unbuilt(host: &Host, pack: &Pack) -> Diagnostic {
    let (how, help) = if host.runs_sandboxed(pack) {
        (" for the sandbox", "ship it with `playset pack --sandboxed`, or give the host a `sandbox_compiler`")
    } else {
        ("", "ship it with `playset dist` or `playset pack`, or link it in")
    };
    Diagnostic::error(format!("`{}` is a source pack, and this game does not build those{how}", pack.name))
        .at(&pack.origin.child("library"), "")
        .help(help)
}

/// Loads the code of each feature that has some, unless it is there already.
pub(super) fn load(host: &Host, features: &mut [Active], progress: &Progress) -> Result<(), Diagnostics> {
    let has_code = |feature: &Active| !matches!(feature.planned.pack.kind, PackKind::Data);
    let mut wanted: Vec<_> = features
        .iter_mut()
        .filter(|feature| !feature.inert && feature.code.is_none() && has_code(feature))
        .collect();
    let packs: Vec<_> = wanted.iter().map(|feature| Arc::clone(&feature.planned.pack)).collect();
    let mut built = compile(host, &packs, progress)?.into_iter();

    let mut files = Vec::new();
    for pack in &packs {
        files.push(match &pack.kind {
            PackKind::Built { library } => Some(library.clone()),
            PackKind::Source { .. } => Some(built.next().ok_or_else(|| unbuilt(host, pack))?),
            _ => None,
        });
    }

    // Reading, hashing and copying a library is most of a load, and one library does not wait for another.
    let (next, entries) = (AtomicUsize::new(0), vec![OnceLock::new(); packs.len()]);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&index| index < packs.len()) {
            entries[index].get_or_init(|| entry(host, &packs[index], files[index].as_deref(), progress));
        }
    };
    let helpers = (files.iter().flatten().count() / LIBRARIES_A_THREAD).min(MOST_THREADS - 1);
    let helpers = if helpers == 0 {
        0
    } else {
        helpers.min(available_parallelism().map_or(0, |cores| cores.get() - 1))
    };
    thread::scope(|scope| {
        // Where no thread can be had, this one does it all.
        (0..helpers).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    progress.check()?;

    let mut faults = Diagnostics::new();
    for (feature, entry) in wanted.iter_mut().zip(entries.into_iter().filter_map(OnceLock::into_inner)) {
        feature.code = entry.map_err(|fault| faults.push(fault)).unwrap_or(None);
    }
    faults.or(())
}

/// The code of one pack: from its file, or else from among those that are linked in.
fn entry(
    host: &Host,
    pack: &Pack,
    file: Option<&Path>,
    progress: &Progress,
) -> Result<Option<Arc<dyn Code>>, Diagnostic> {
    progress.step(format!("loading {}", pack.name))?;
    let refusal = |message: String, help: &str| {
        Diagnostic::error(message).at(&pack.origin.child("library"), "").help(help)
    };
    let Some(file) = file else {
        let entry = host.0.linked.get(&(pack.name, pack.version.clone())).cloned();
        if entry.is_none() && pack.library.is_some() {
            let message = format!("`{}` names a library, but has no folder", pack.name);
            return Err(refusal(message, "link its code in with `HostBuilder::link`"));
        }
        return Ok(entry);
    };
    if host.runs_sandboxed(pack) {
        let module =
            if matches!(pack.kind, PackKind::Built { .. }) { pack.module() } else { Some(file.into()) };
        let loaded =
            module.ok_or_else(|| no_module(host, pack, file)).and_then(|it| host.load_module(pack, &it));
        return loaded.map(Some).map_err(|fault| {
            let message = format!("feature `{}` cannot be loaded: {}", pack.name, fault.message);
            refusal(message, fault.help.as_deref().unwrap_or_default())
        });
    }
    let expected = Expected { name: pack.name.as_str(), version: &pack.version.to_string() };
    let loaded = match pack.kind {
        PackKind::Source { .. } => host.0.loader.load_debuggable(file, expected),
        _ => host.0.loader.load(file, expected),
    };
    match loaded {
        Ok(library) => Ok(Some(Arc::new(library))),
        Err(error) => {
            let may_be_left_out = pack.side != Side::Both && !file.exists();
            let help = if may_be_left_out { LEFT_OUT } else { error.help() };
            Err(refusal(format!("feature `{}` cannot be loaded: {error}", pack.name), help))
        }
    }
}

fn no_module(host: &Host, pack: &Pack, library: &Path) -> Fault {
    let file = format!("{}.wasm", pack.library.as_deref().unwrap_or(pack.name.as_str()));
    if library.exists() && !host.may_be_native(pack.name) {
        Fault::new(format!("this game does not let it be native, and it has no `{file}`"))
            .help("use a sandboxed build of it, as `playset pack --sandboxed` makes")
    } else {
        let help = if pack.side == Side::Both { "install the pack again" } else { LEFT_OUT };
        Fault::new(format!("it has no `{file}`")).help(help)
    }
}
