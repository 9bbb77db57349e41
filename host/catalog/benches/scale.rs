//! How the time to scan, resolve, link and check grows with the number of packs.

use std::error::Error;
use std::time::Instant;

use playset_catalog::{Catalog, Provided, Request, check, link, resolve};

/// The fastest of three runs, in milliseconds, and the result.
fn time<T>(mut run: impl FnMut() -> T) -> (f64, T) {
    let mut once = || {
        let start = Instant::now();
        let result = run();
        (start.elapsed().as_secs_f64() * 1e3, result)
    };
    let earlier = once().0.min(once().0);
    let (last, result) = once();
    (earlier.min(last), result)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("shape  packs     scan   rescan  resolve     link    check  (ms)");
    for (shape, count) in [("flat", 500), ("flat", 5000), ("chain", 500), ("chain", 5000)] {
        let game = tempfile::tempdir()?;
        for at in 0..count {
            let folder = game.path().join(format!("features/p{at}"));
            let mut text = format!("name = 'p{at}'\nversion = '1.0.0'\nabilities.a{at}.cooldown = 1\n");
            if shape == "chain" && at > 0 {
                text += &format!("dependencies.p{} = '1'", at - 1);
            }
            std::fs::create_dir_all(&folder)?;
            std::fs::write(folder.join("feature.toml"), text)?;
        }
        let wanted = Vec::from_iter((0..count).map(|at| format!("p{at}")));
        let (scan, catalog) = time(|| Catalog::scan(game.path()));
        let catalog = catalog.with_experience("main", &format!("features = {wanted:?}"));
        let request = Request::new(catalog.experience("main")?);
        let (rescan, _) = time(|| catalog.rescan());
        let (resolving, plan) = time(|| resolve(&catalog, &request));
        let plan = plan?;
        let (linking, linked) = time(|| link(&plan, false));
        assert_eq!(linked?.abilities.len(), count);
        let (checking, _) = time(|| check(&catalog, &Provided::default()));
        println!("{shape:5} {count:6} {scan:8.1} {rescan:8.1} {resolving:8.1} {linking:8.1} {checking:8.1}");
    }
    Ok(())
}
