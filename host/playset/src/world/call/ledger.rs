use playset_abi::capability::Ledger;
use playset_abi::{Outcome, ROption};
use playset_core::{Actor, Name};

use super::Call;

impl Ledger for Call<'_> {
    fn as_play(&mut self, play: bool) -> Outcome<bool> {
        Ok(std::mem::replace(&mut self.as_play, play))
    }

    fn unreplicate(&mut self, key: Name, actor: ROption<Actor>) -> Outcome<()> {
        if self.world.has_authority() {
            let is_own = self.own_entries();
            self.world.unreplicate(key, actor.into(), is_own);
        }
        Ok(())
    }
}
