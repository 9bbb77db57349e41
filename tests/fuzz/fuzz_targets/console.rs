//! Console lines, in a game that has no folder. A command that fails must change nothing.
#![no_main]

use playset::{Console, Host, Loading, PlayerKind, Step, WorldConfig};

libfuzzer_sys::fuzz_target!(|script: &str| {
    let host = Host::builder()
        .manifest(include_str!("../seeds/files/kit.toml"))
        .manifest("name = 'addon'\nversion = '1.0.0'\ndependencies.kit = '1'")
        .manifest("name = 'addon'\nversion = '2.0.0'\nconflicts.kit = '*'")
        .experience("main", "pawn = 'Pawn.Hero'\nfeatures = ['kit']")
        .experience("bare", "");
    let mut world = host.build().unwrap().world(WorldConfig::default().loading(Loading::Blocking));
    world.add_player(PlayerKind::Local);
    let mut console = Console::new(world);
    console.execute("switch main");
    // `switch` takes paths, and the fuzzer has no business in other folders.
    for line in script.lines().filter(|line| !line.contains(['/', '\\'])).take(40) {
        let trace = |console: &mut Console| {
            (console.world().ledger(), console.world_mut().snapshot().actors.into_keys().collect::<Vec<_>>())
        };
        console.complete(line);
        let before = trace(&mut console);
        match console.execute(line) {
            Step::Tick(ticks) => (0..ticks.min(20)).for_each(|_| console.world_mut().tick()),
            Step::Failed => assert_eq!(trace(&mut console), before, "{line}"),
            _ => {}
        }
        console.drain_reports();
    }
});
