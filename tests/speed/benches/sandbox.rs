//! How long each sample pack takes to load into the sandbox. It needs the wasm32 target.
//!
//! `load` is the preparation, which any thread can do. `start` is the commit, in which the pack's own `start` runs.

use std::collections::BTreeMap;
use std::time::Instant;

use playset::catalog::PackKind;
use playset::{Change, Diagnostics, Host, Loading, Progress, WorldConfig};
use playset_dev::Cargo;

fn main() -> Result<(), Diagnostics> {
    let game = || playset_arena::install(Host::builder().root(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")));
    let catalog = game().build()?.catalog();
    let packs =
        Vec::from_iter(catalog.packs().filter(|it| matches!(it.kind, PackKind::Source { .. })).cloned());
    let built = Cargo::new().sandboxed().build(&packs, &Progress::default())?;
    let modules = BTreeMap::from_iter(packs.iter().map(|pack| pack.name).zip(built));

    println!("{:<18}{:>8}{:>10}{:>10}", "pack", "kB", "load", "start");
    for pack in &packs {
        let (mut loads, mut starts) = (Vec::new(), Vec::new());
        for _ in 0..21 {
            // A new host has no module yet, so this reads, checks, translates and stages it.
            let modules = modules.clone();
            let game = game().prefer_sandbox().experience("empty", "pawn = 'Pawn.Hero'");
            let host = game.sandbox_compiler(move |packs, _| {
                Ok(packs.iter().map(|it| modules[&it.name].clone()).collect())
            });
            let mut world = host.build()?.world(WorldConfig::default().loading(Loading::Manual));
            world.apply(Change::switch("empty"))?;
            pack.required().try_for_each(|needed| world.apply(Change::enable(needed.name.as_str())))?;
            let began = Instant::now();
            let prepared = world.prepare(Change::enable(pack.name.as_str())).run()?;
            let load = began.elapsed();
            world.commit(prepared)?;
            starts.push(began.elapsed() - load);
            loads.push(load);
        }
        let [load, start] = [loads, starts].map(|mut times| {
            times.sort();
            times[times.len() / 2]
        });
        let size = std::fs::metadata(&modules[&pack.name]).map_or(0, |file| file.len() / 1000);
        println!("{:<18}{size:>8}{load:>10.1?}{start:>10.1?}", pack.name);
    }
    Ok(())
}
