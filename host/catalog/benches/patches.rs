//! How the time to load grows with the number of packs that patch one pack.

use std::error::Error;
use std::time::Instant;

use playset_catalog::{Catalog, Request, link, resolve};

const KIT: &str = "name = 'kit'\nversion = '1.0.0'\nsettings.cost = 10.0\ninput_actions.Cast = {}\n\
                   input_contexts.keys.mappings = []\nabilities.bolt = { cost.Mana = '$settings.cost', cooldown = 1 }";

/// Each does a little of everything.
fn patcher(at: usize) -> String {
    format!(
        "name = 'p{at}'\nversion = '1.0.0'\ndependencies.kit = '1'\n[[patches]]\npack = 'kit'\n\
         set = {{ 'abilities.bolt.duration' = 2, 'effects.e{at}' = {{ duration = 1 }} }}\n\
         multiply = {{ 'settings.cost' = 1.001, 'abilities.bolt.cooldown' = 0.999 }}\n\
         append.'input_contexts.keys.mappings' = [{{ action = 'Cast', key = 'Q' }}]"
    )
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("patches     scan  resolve     link    total  (ms, the fastest of 10)");
    for count in [50, 500, 5000] {
        let game = tempfile::tempdir()?;
        let names = Vec::from_iter((0..count).map(|at| format!("p{at}")));
        let packs = names.iter().map(String::as_str).zip((0..count).map(patcher));
        for (name, text) in packs.chain([("kit", KIT.to_owned())]) {
            let folder = game.path().join("features").join(name);
            std::fs::create_dir_all(&folder)?;
            std::fs::write(folder.join("feature.toml"), text)?;
        }
        let mut best = [f64::INFINITY; 3];
        for _ in 0..10 {
            let start = Instant::now();
            let catalog =
                Catalog::scan(game.path()).with_experience("main", &format!("features = {names:?}"));
            let scanned = Instant::now();
            let plan = resolve(&catalog, &Request::new(catalog.experience("main")?))?;
            let resolved = Instant::now();
            let linked = link(&plan, false)?;
            let times = [scanned - start, resolved - scanned, resolved.elapsed()];
            assert_eq!(linked.effects.len(), count);
            best = std::array::from_fn(|step| best[step].min(times[step].as_secs_f64() * 1e3));
        }
        let [scan, resolving, linking] = best;
        println!("{count:7} {scan:8.2} {resolving:8.2} {linking:8.2} {:8.2}", scan + resolving + linking);
    }
    Ok(())
}
