//! Blocks and pins.

use playset::Override;

use crate::rig::{Change, Host, Rig, data};

#[test]
fn blocks_that_are_saved_at_once_are_all_kept() {
    let (game, names) = (tempfile::tempdir().unwrap(), Vec::from_iter((0..12).map(|at| format!("p{at}"))));
    let host = || {
        let builder = Host::builder().root(game.path());
        names.iter().fold(builder, |builder, name| builder.manifest(data(name, ""))).build().unwrap()
    };
    let start = std::sync::Barrier::new(names.len());
    std::thread::scope(|threads| {
        for name in &names {
            let (host, start) = (host(), &start);
            threads.spawn(move || {
                start.wait();
                Override::Block(name.clone()).save(&host).unwrap();
            });
        }
    });
    assert_eq!(host().overrides().blocks.len(), names.len());
}

#[test]
fn a_feature_comes_back_from_a_block_in_the_version_that_needs_no_blocked_pack() {
    let newest = "name = 'addon'\nversion = '2.0.0'\ndependencies.core = '1'";
    let builder = Host::builder().manifest(data("core", "")).manifest(data("addon", "")).manifest(newest);
    let mut rig = Rig::new(builder, "features = ['addon']");
    let mut after = |change: Override| {
        change.save(rig.world.host()).unwrap();
        rig.apply(Change::Refresh);
        Vec::from_iter(rig.world.features().map(|feature| feature.pack.to_string()))
    };
    assert_eq!(after(Override::Block("core".into())), ["addon 1.0.0"]);
    assert_eq!(after(Override::Block("addon".into())), [""; 0]);
    assert_eq!(after(Override::Unblock("addon".into())), ["addon 1.0.0"]);
}
