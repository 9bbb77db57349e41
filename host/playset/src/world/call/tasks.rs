use playset_abi::capability::{Holdings, Tasks};
use playset_abi::code::task;
use playset_abi::{Outcome, ROption};
use playset_abilities::{Activation, Task};
use playset_core::{Fault, Name};

use super::{Call, refused};

impl Tasks for Call<'_> {
    fn commit(&mut self, activation: u64) -> Outcome<()> {
        let committed = self.world.abilities.commit(Activation::from_bits(activation));
        self.world.run_hooks();
        committed.map_err(refused)
    }

    fn finish(&mut self, activation: u64, canceled: bool) -> Outcome<()> {
        let (abilities, activation) = (&mut self.world.abilities, Activation::from_bits(activation));
        if canceled { abilities.cancel(activation) } else { abilities.end(activation) }.map_err(refused)
    }

    fn wait(&mut self, activation: u64, what: u32, name: ROption<Name>, seconds: f64) -> Outcome<u64> {
        let (abilities, activation) = (&mut self.world.abilities, Activation::from_bits(activation));
        let task = match (what, name.into_option()) {
            (task::DELAY, _) => Task::Delay(seconds.into()),
            (task::INPUT_PRESSED, action) => Task::InputPress(action),
            (task::INPUT_RELEASED, action) => Task::InputRelease(action),
            (task::EVENT, Some(tag)) => Task::Event(tag),
            (task::TAG_ADDED, Some(tag)) => Task::TagAdded(tag),
            (task::TAG_REMOVED, Some(tag)) => Task::TagRemoved(tag),
            (task::ATTRIBUTE, Some(attribute)) => Task::AttributeChange(attribute),
            (task::TARGET, _) => abilities.target(activation).map(|()| Task::TargetData).map_err(refused)?,
            _ => return Err(Fault::new("unknown task").into()),
        };
        Ok(abilities.wait(activation, task).map_err(refused)?.0)
    }

    fn confirm(&mut self, activation: u64) -> Outcome<()> {
        self.world.abilities.confirm(Activation::from_bits(activation)).map_err(refused)
    }

    fn apply_to_targets(&mut self, activation: u64) -> Outcome<()> {
        self.apply_to_targets_with(activation, [][..].into())
    }
}
