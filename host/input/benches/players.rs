//! What input costs for each player: `cargo bench -p playset-input`.

use std::hint::black_box;
use std::time::Instant;

use playset_core::{Name, TickRate};
use playset_input::{Definitions, DeviceEvent, Key, PlayerInput};

const FILE: &str = r#"
[input_actions]
Move = { value = "axis2", modifiers = [{ type = "dead_zone" }] }
Jump.triggers = [{ type = "pressed" }]
Use.triggers = [{ type = "hold", time = 0.25 }]
Fire.triggers = [{ type = "pulse", interval = 0.1 }]
Dodge.triggers = [{ type = "tap" }]
Sprint = {}
Crouch = {}
Reload = {}

[input_contexts.on_foot]
mappings = [
  { action = "Move", key = "D" },
  { action = "Move", key = "A", modifiers = [{ type = "negate" }] },
  { action = "Move", key = "W", modifiers = [{ type = "swizzle" }] },
  { action = "Move", key = "S", modifiers = [{ type = "swizzle" }, { type = "negate" }] },
  { action = "Jump", key = "Space" },
  { action = "Jump", key = "PadSouth" },
  { action = "Use", key = "E" },
  { action = "Fire", key = "MouseLeft" },
  { action = "Dodge", key = "Q" },
  { action = "Sprint", key = "LeftShift" },
  { action = "Crouch", key = "C" },
  { action = "Reload", key = "R" },
]
"#;

/// Each key, and the ticks of a 60-tick script on which it goes down and comes up.
const SCRIPT: [(Key, usize, usize); 12] = [
    (Key::W, 0, 30),
    (Key::D, 10, 40),
    (Key::S, 35, 55),
    (Key::A, 45, 58),
    (Key::Space, 5, 9),
    (Key::PadSouth, 41, 44),
    (Key::E, 12, 36),
    (Key::MouseLeft, 20, 50),
    (Key::Q, 2, 7),
    (Key::LeftShift, 0, 25),
    (Key::C, 30, 45),
    (Key::R, 52, 56),
];

/// Prints the median time of `work`, divided among `units`.
fn measure(name: &str, units: usize, mut work: impl FnMut()) {
    let mut times: Vec<_> = (0..41)
        .map(|_| {
            let start = Instant::now();
            work();
            start.elapsed()
        })
        .collect();
    times.sort();
    println!("{name:<52}{:>8.1} ns", times[times.len() / 2].as_secs_f64() * 1e9 / units as f64);
}

fn tick(player: &mut PlayerInput) {
    player.tick(|event| {
        black_box(event);
    });
}

fn main() {
    let definitions = Definitions::from_toml(FILE, TickRate::new(60), &()).expect("the file is valid");
    let context = Name::new("on_foot");
    let crowd = |size| (0..size).map(|_| PlayerInput::new(&definitions)).collect::<Vec<_>>();
    let mut script = vec![Vec::new(); 60];
    for (key, down, up) in SCRIPT {
        script[down].push(DeviceEvent::Press(key));
        script[up].push(DeviceEvent::Release(key));
    }

    let mut players = crowd(1000);
    players.iter_mut().for_each(|player| assert!(player.add_context(context)));
    measure("a player's tick, of 1,000 on a key script", 60 * players.len(), || {
        for events in &script {
            for player in &mut players {
                events.iter().for_each(|&event| player.feed(event));
                tick(player);
            }
        }
    });
    measure("a player's tick, of 1,000 at rest", players.len(), || players.iter_mut().for_each(tick));

    let mut players = crowd(10_000);
    for state in ["at rest", "holding a key"] {
        measure(&format!("add a context, tick, remove, tick; 10,000 {state}"), players.len(), || {
            players.iter_mut().for_each(|player| assert!(player.add_context(context)));
            players.iter_mut().for_each(tick);
            players.iter_mut().for_each(|player| assert!(player.remove_context(context)));
            players.iter_mut().for_each(tick);
        });
        players.iter_mut().for_each(|player| player.feed(DeviceEvent::Press(Key::W)));
    }
}
