//! A manifest and an experience, with a line `---` between them. What loads is played.
#![no_main]

use playset::{Change, DeviceEvent, Host, Key, Loading, PlayerKind, WorldConfig};
use playset_catalog::decode_text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(faults) = play(bytes) {
        assert!(!faults.to_string().contains('\x1b'));
    }
});

fn play(bytes: &[u8]) -> Result<(), playset::Diagnostics> {
    let text = decode_text(bytes)?;
    let _ = playset::input::BindingsFile::from_toml(&text);
    let (manifest, experience) =
        text.split_once("\n---\n").unwrap_or((&text, "pawn = 'Pawn.Hero'\nfeatures = ['kit']"));
    let host = Host::builder().manifest(manifest).experience("main", experience).build()?;
    let mut world = host.world(WorldConfig::default().loading(Loading::Blocking));
    let player = world.add_player(PlayerKind::Local);
    world.apply(Change::switch("main"))?;
    for event in [DeviceEvent::Press, DeviceEvent::Release] {
        world.feed(player, [Key::Space, Key::W, Key::E, Key::Enter].map(event));
        (0..5).for_each(|_| world.tick());
    }
    world.drain_json();
    world.apply(Change::Disable { feature: "kit".into(), cascade: true })
}
