//! Plays a script of key presses against a file of definitions.

use playset_core::{TickRate, Vec3};
use playset_input::{Definitions, DeviceEvent, InputEvent, Phase, PlayerInput, ProfileEdit};

pub fn define(file: &str) -> Definitions {
    Definitions::from_toml(file, TickRate::new(60), &()).unwrap()
}

/// The action `Use` on `E` in the context `main`, with these triggers on the mapping.
pub fn use_on_e(triggers: &str) -> String {
    format!(
        "input_actions.Use = {{}}
         input_contexts.main.mappings = [{{ action = 'Use', key = 'E', triggers = [{triggers}] }}]\n"
    )
}

pub fn play(file: &str, script: &str) -> Rig {
    let mut rig = Rig::new(&define(file));
    rig.run(script);
    rig
}

pub struct Rig {
    pub player: PlayerInput,
    pub events: Vec<(u32, InputEvent)>,
    tick: u32,
}

impl Rig {
    /// A player with the context `main`.
    pub fn new(definitions: &Definitions) -> Self {
        let mut player = PlayerInput::new(definitions);
        player.add_context("main".into());
        Self { player, events: Vec::new(), tick: 0 }
    }

    pub fn run(&mut self, script: &str) -> &mut Self {
        for command in script.split(';') {
            match command.split_whitespace().collect::<Vec<_>>()[..] {
                ["tick"] => self.advance(),
                ["tick", count] => (0..count.parse().unwrap()).for_each(|_: u32| self.advance()),
                ["press", key] => self.player.feed(DeviceEvent::Press(key.parse().unwrap())),
                ["release", key] => self.player.feed(DeviceEvent::Release(key.parse().unwrap())),
                ["tap", key] => _ = self.run(&format!("press {key}; release {key}")),
                ["axis", key, x, y] => {
                    self.player
                        .feed(DeviceEvent::Axis(key.parse().unwrap(), [x, y].map(|it| it.parse().unwrap())));
                }
                ["add", context] => _ = self.player.add_context(context.into()),
                ["remove", context] => _ = self.player.remove_context(context.into()),
                ["inject", action] => assert!(self.player.inject(action.into(), [1.0, 0.0, 0.0])),
                ["unfocus"] => self.player.release_all(),
                _ => panic!("unknown command `{command}`"),
            }
        }
        self
    }

    #[track_caller]
    pub fn edit(&mut self, edit: ProfileEdit) -> &mut Self {
        self.player.set_bindings(self.player.edited(self.player.bindings(), &edit).unwrap());
        self
    }

    /// Why an edit is refused.
    #[track_caller]
    pub fn refusal(&self, edit: ProfileEdit) -> String {
        self.player.edited(self.player.bindings(), &edit).unwrap_err().to_string()
    }

    pub fn control(&self, label: &str) -> playset_input::Control {
        self.player.controls().into_iter().find(|control| control.label == label).unwrap()
    }

    pub fn redefine(&mut self, definitions: &Definitions) -> &mut Self {
        self.player.set_definitions(definitions);
        self
    }

    fn advance(&mut self) {
        self.tick += 1;
        self.player.tick(|event| self.events.push((self.tick, event)));
    }

    fn of(&self, action: &str) -> impl Iterator<Item = &(u32, InputEvent)> {
        self.events.iter().filter(move |(_, event)| event.action == action)
    }

    /// Like "1 started, 2 ongoing".
    pub fn phases(&self, action: &str) -> String {
        self.of(action)
            .map(|(tick, event)| format!("{tick} {}", event.phase.as_str()))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn triggered(&self, action: &str) -> Vec<u32> {
        self.of(action).filter(|(_, event)| event.phase == Phase::Triggered).map(|&(tick, _)| tick).collect()
    }

    /// The triggered values, to four decimal places.
    pub fn values(&self, action: &str) -> Vec<Vec3> {
        let triggered = self.of(action).filter(|(_, event)| event.phase == Phase::Triggered);
        triggered.map(|(_, event)| event.value.map(|axis| (axis * 1e4).round() / 1e4)).collect()
    }
}

pub const NEVER: [u32; 0] = [];
