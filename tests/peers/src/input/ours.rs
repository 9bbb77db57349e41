use std::collections::HashMap;
use std::hint::black_box;

use playset::sdk::Phase;
use playset::{Actor, Change, DeviceEvent, EventKind, Host, Player, PlayerKind, World, WorldConfig};

use super::{SCRIPT, TICKS, Triggered};
use crate::{Result, time};

// No time is a whole number of ticks, where the two sides round differently.
const PACK: &str = r#"
name = "controls"
version = "1.0.0"
actions = [{ type = "add_input_config", target = "Pawn", context = "on_foot" }]

[input_actions]
Move = { value = "axis2", modifiers = [{ type = "dead_zone" }] }
Jump.triggers = [{ type = "pressed" }]
Use.triggers = [{ type = "hold", time = 0.26 }]
Fire.triggers = [{ type = "pulse", interval = 0.11 }]
Dodge.triggers = [{ type = "tap", time = 0.21 }]
Sprint = {}
Crouch = {}
Reload = {}

[input_contexts.on_foot]
mappings = [
  { action = "Move", key = "W", modifiers = [{ type = "swizzle" }] },
  { action = "Move", key = "A", modifiers = [{ type = "negate" }] },
  { action = "Move", key = "S", modifiers = [{ type = "swizzle" }, { type = "negate" }] },
  { action = "Move", key = "D" },
  { action = "Jump", key = "Space" },
  { action = "Jump", key = "J" },
  { action = "Use", key = "E" },
  { action = "Fire", key = "F" },
  { action = "Dodge", key = "Q" },
  { action = "Sprint", key = "LeftShift" },
  { action = "Crouch", key = "C" },
  { action = "Reload", key = "R" },
]
"#;

pub struct Side {
    world: World,
    players: Vec<Player>,
    pawns: HashMap<Actor, usize>,
    script: Vec<Vec<DeviceEvent>>,
}

impl Side {
    pub fn new(pawns: usize) -> Result<Self> {
        let mut world = Host::builder()
            .manifest(PACK)
            .experience("main", "pawn = 'Pawn'")
            .build()?
            .world(WorldConfig::default());
        let players: Vec<Player> = (0..pawns).map(|_| world.add_player(PlayerKind::Local)).collect();
        world.apply(Change::switch("main"))?;
        let pawns = players.iter().filter_map(|&player| world.pawn(player)).zip(0..).collect();
        let mut script = vec![Vec::new(); TICKS];
        for (key, _, down, up) in SCRIPT {
            script[down].push(DeviceEvent::Press(key));
            script[up].push(DeviceEvent::Release(key));
        }
        Ok(Self { world, players, pawns, script })
    }

    /// Gives the seconds of the commit. Preparing is another thread's work.
    pub fn toggle(&mut self, on: bool) -> Result<f64> {
        let prepared = self
            .world
            .prepare(if on { Change::enable("controls") } else { Change::disable("controls") })
            .run()?;
        let mut committed = Ok(());
        let seconds = time(|| committed = self.world.commit(prepared));
        Ok(committed.map(|()| seconds)?)
    }

    pub fn tick(&mut self, tick: usize) {
        if !self.script[tick].is_empty() {
            self.players
                .iter()
                .for_each(|&player| self.world.feed(player, self.script[tick].iter().copied()));
        }
        self.world.tick();
    }

    pub fn tick_and_drain(&mut self, tick: usize) {
        self.tick(tick);
        self.world.drain_events().for_each(|event| _ = black_box(&event));
    }

    pub fn triggered(&mut self) -> Triggered {
        let triggered = self.world.drain_events().filter_map(|event| match event.kind {
            EventKind::Input { actor, action, phase: Phase::Triggered, .. } => {
                Some((self.pawns[&actor], action.as_str()))
            }
            _ => None,
        });
        triggered.collect()
    }
}
