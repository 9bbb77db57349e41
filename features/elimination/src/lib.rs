//! Team deathmatch: each enemy killed is a point.

use playset_sdk::Saved;
use playset_sdk::prelude::*;
use teams_api::Team;
use teams_round::{Round, Rules, Scoring};

playset_sdk::export!(Elimination);

struct Elimination(Round);

impl Feature for Elimination {
    type Settings = Rules;

    fn stage(rules: Rules, registrar: &mut Registrar<Self>) -> Result<Self> {
        Round::stage(rules, registrar).map(Self)
    }

    fn save(&self) -> Result<Option<Saved>> {
        self.0.save(&())
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        self.0.restore(&saved)
    }
}

impl Scoring for Elimination {
    fn round(&mut self) -> &mut Round {
        &mut self.0
    }

    fn killed_enemy(&mut self, team: Team) {
        self.0.score(team);
    }
}
