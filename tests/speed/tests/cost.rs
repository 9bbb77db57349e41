//! Allocations and leaks. The allocator counts for each thread, so these tests do not disturb each other.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;

use allocation_counter::measure;
use playset::{Change, DeviceEvent, EventKind, Host, Key, Loading, PlayerKind, World, WorldConfig};

fn load(host: &Host, experience: &str) -> World {
    let mut world = host.world(WorldConfig::default().loading(Loading::Manual));
    world.add_player(PlayerKind::Local);
    world.apply(Change::switch(experience)).unwrap_or_else(|faults| panic!("{faults}"));
    world
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let mut world = load(&playset_speed::linked_sample_game().build().unwrap(), "elimination");
    world.apply(Change::disable("bots")).unwrap();
    let player = world.players().next().unwrap();
    // Walks, sprints and aims, with the weapon, the HUD and the stamina effect all running.
    let play = |world: &mut World, tick: u32| {
        let keys = [Key::W, Key::A, Key::LeftShift, Key::S, Key::D];
        let [down, up] = [2, 0].map(|ahead| keys[(tick as usize / 10 + ahead) % keys.len()]);
        let aim = DeviceEvent::Axis(Key::Pointer, [(tick as f32).cos(), (tick as f32).sin()]);
        world.feed(player, [DeviceEvent::Press(down), DeviceEvent::Release(up), aim]);
        world.tick();
        world.drain_events().filter(|event| matches!(event.kind, EventKind::Input { .. })).count()
    };
    (0..300).for_each(|tick| _ = play(&mut world, tick));

    let (mut inputs, mut allocating) = (0, Vec::new());
    for tick in 300..900 {
        if measure(|| inputs += play(&mut world, tick)).count_total > 0 {
            allocating.push(world.ticks());
        }
    }
    assert!(inputs > 1000);
    // The round's clock gives the HUD a new text once a second, and that tick is not a steady one.
    assert!(allocating.windows(2).all(|pair| pair[1] - pair[0] == 60), "{allocating:?}");

    world.apply(Change::disable("elimination")).unwrap();
    (0..100).for_each(|tick| _ = play(&mut world, tick));
    assert_eq!(measure(|| (100..700).for_each(|tick| _ = play(&mut world, tick))).count_total, 0);
}

#[test]
fn changes_through_hooks_allocate_nothing() {
    let (mut world, pawn) = playset_speed::guarded_pawn(Host::builder().link(&combat_rules::PACK));
    let mut shoot = || assert_eq!(playset_speed::shoot(&mut world, pawn), 10_000.0);
    shoot();
    assert_eq!(measure(shoot).count_total, 0);
}

#[test]
fn an_idle_actor_takes_under_a_kilobyte() {
    let mut world = load(&playset_speed::linked_sample_game().build().unwrap(), "elimination");
    let heap = measure(|| {
        for _ in 0..100 {
            world.edit(|cx| (0..100).try_for_each(|_| cx.spawn("Prop").map(drop))).unwrap();
            world.drain_events();
        }
    });
    assert!(heap.bytes_current / 10_000 < 1024, "{} bytes each", heap.bytes_current / 10_000);
}

/// A dylib's heap is out of the counting allocator's sight, so that is measured by resident memory.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the process to itself, and takes long without optimisation"]
fn five_thousand_toggles_of_a_dylib_add_no_memory_mapping_or_handle() {
    let (game, built) = (tempfile::tempdir().unwrap(), std::env::current_exe().unwrap());
    for pack in ["movement", "dash"] {
        let (source, folder) = (
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../features").join(pack),
            game.path().join("features").join(pack),
        );
        let library = format!("{DLL_PREFIX}{pack}{DLL_SUFFIX}");
        fs::create_dir_all(folder.join("assets")).unwrap();
        fs::copy(built.with_file_name(&library), folder.join(library)).unwrap();
        fs::copy(source.join("feature.toml"), folder.join("feature.toml")).unwrap();
        for asset in fs::read_dir(source.join("assets")).into_iter().flatten().flatten() {
            fs::copy(asset.path(), folder.join("assets").join(asset.file_name())).unwrap();
        }
    }
    let builder =
        Host::builder().root(game.path()).experience("main", "pawn = 'Pawn'\nfeatures = ['movement']");
    let mut world = load(&playset_arena::install(builder).build().unwrap(), "main");
    let pawn = world.find_actor("player").unwrap();
    let mut toggle = |times: u32| {
        for _ in 0..times {
            world.apply(Change::enable("dash")).unwrap();
            world.edit(|cx| cx.set_attribute(pawn, "Stamina", 100.0).and(cx.activate(pawn, "dash"))).unwrap();
            world.tick();
            assert!(world.edit(|cx| cx.is_running(pawn, "dash")));
            world.apply(Change::disable("dash")).unwrap();
            world.tick();
            world.drain_events();
        }
    };
    let process = || {
        let pages: i64 =
            fs::read_to_string("/proc/self/statm").unwrap().split(' ').nth(1).unwrap().parse().unwrap();
        (
            fs::read_to_string("/proc/self/maps").unwrap().lines().count(),
            fs::read_dir("/proc/self/fd").unwrap().count(),
            pages,
        )
    };

    toggle(200);
    process();
    let (mappings, handles, pages) = process();
    let heap = measure(|| toggle(5000));
    let after = process();
    println!("heap {:+} bytes, resident {:+} pages", heap.bytes_current, after.2 - pages);
    assert_eq!((heap.count_current, after.0, after.1), (0, mappings, handles));
    // The smallest leak, one 32-byte block a toggle, would come to 39 pages.
    assert!(after.2 - pages < 32, "{} more pages are resident", after.2 - pages);
}

#[test]
fn a_pack_that_the_sandbox_stops_gives_its_memory_back() {
    let game =
        Host::builder().root(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/release-1.1/sandboxed"));
    let mut world = load(&playset_arena::install(game).experience("main", "").build().unwrap(), "main");
    let mut enable_and_fail = || {
        let held = measure(|| world.apply(Change::enable("lantern")).unwrap()).bytes_current;
        let freed = measure(|| {
            world.run_command("shatter", &[]).unwrap_err();
            world.tick();
            world.drain_events();
        });
        assert!(!world.is_active("lantern"));
        (held, held + freed.bytes_current)
    };
    enable_and_fail();
    let (held, kept) = enable_and_fail();
    assert!(held > 256 << 10 && kept < 4 << 10, "it held {held} bytes, and {kept} are left");
}

/// A module's memory and code are on the host's heap, where the allocator counts them.
#[test]
#[ignore = "needs the wasm32 target, and takes long without optimisation"]
fn a_thousand_reloads_in_the_sandbox_add_no_memory() {
    let game = tempfile::tempdir().unwrap();
    let catalog =
        Host::builder().root(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).build().unwrap().catalog();
    let source = catalog.versions("combat_rules".into());
    let built = playset_dev::Cargo::new().sandboxed().build(source, &playset::Progress::default()).unwrap();
    let (module, folder) = (fs::read(&built[0]).unwrap(), game.path().join("features/combat_rules"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("feature.toml"), source[0].text()).unwrap();
    // A custom section with a number in it makes each a new build.
    let save = |build: u16| {
        fs::write(folder.join("combat_rules.wasm"), [&module[..], &[0, 3, 0], &build.to_le_bytes()].concat())
            .unwrap();
    };
    save(0);
    let mode = "pawn = 'Pawn'\nfeatures = ['combat_rules']";
    let mut world =
        load(&Host::builder().root(game.path()).experience("main", mode).build().unwrap(), "main");
    let mut reload = |builds: std::ops::Range<u16>| {
        for build in builds {
            save(build);
            world.apply(Change::reload("combat_rules")).unwrap();
            world.tick();
            assert!(world.drain_events().any(|event| matches!(event.kind, EventKind::Feature { .. })));
        }
    };
    reload(1..20);
    let heap = measure(|| reload(20..1020));
    assert_eq!((heap.count_current, heap.bytes_current), (0, 0));
}
