use playset_abi::Outcome;
use playset_abi::capability::Streams;
use playset_core::{Name, Random};

use super::Call;

impl Streams for Call<'_> {
    /// A file's streams are its keeper's, so they outlast its builds and go when it does.
    fn draw(&mut self, stream: Name) -> Outcome<u64> {
        let (seed, units) = (Random(self.world.config().seed), &mut self.world.units);
        let keeper = units.keeper_of(self.unit);
        let Some(unit) = units.get_mut(keeper) else { return Ok(0) };
        let first = || seed.branch(unit.declared.identity.name()).branch(stream.as_str());
        Ok(unit.streams.entry(stream).or_insert_with(first).draw())
    }
}
