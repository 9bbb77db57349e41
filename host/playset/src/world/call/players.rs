use playset_abi::capability::{Options, Players};
use playset_abi::{Answer, Outcome, ROption, RStr, RString, RVec};
use playset_core::{Actor, Fault, Name, Player};
use playset_sdk::PlayerKind;

use super::{Call, no_such_actor};
use crate::world::ledger::Grant;
use crate::world::players::PlayerState;
use crate::world::queue::Job;

impl Call<'_> {
    fn player(&self, player: Player) -> Outcome<&PlayerState> {
        self.world.players.get(player).filter(|_| self.sees(player.controller())).ok_or_else(no_such_actor)
    }
}

impl Players for Call<'_> {
    fn add_bot(&mut self, name: RStr<'_>) -> Outcome<Player> {
        self.may_spawn()?;
        let by = self.author(None)?;
        if let Some(saved) = self.world.add_bot_again(by.owner, &name) {
            return Ok(saved);
        }
        let bot = self.world.add_player(&name, PlayerKind::Bot)?;
        self.world.ledger.add(Grant::Spawned, Some(bot.controller()), by);
        Ok(bot)
    }

    fn list_players(&mut self, out: &mut RVec<Player>) -> Outcome<()> {
        out.extend(self.world.players.iter().map(PlayerState::id).filter(|it| self.sees(it.controller())));
        Ok(())
    }

    fn player_kind(&mut self, player: Player) -> Outcome<u32> {
        Ok(self.player(player)?.kind as u32)
    }

    fn player_name(&mut self, player: Player) -> Outcome<RString> {
        Ok((*self.player(player)?.name).into())
    }

    fn pawn(&mut self, player: Player) -> Outcome<ROption<Actor>> {
        Ok(self.world.players.get(player).and_then(PlayerState::pawn).into())
    }

    fn player_of(&mut self, actor: Actor) -> Outcome<ROption<Player>> {
        Ok(self.world.players.of(actor).map(PlayerState::id).into())
    }

    fn possess(&mut self, player: Player, pawn: ROption<Actor>) -> Outcome<()> {
        self.player(player)?;
        if let Some(pawn) = pawn.into_option() {
            let name = &self.record(pawn)?.name;
            if self.world.players.get(Player::from_controller(pawn)).is_some() {
                return Err(Fault::new(format!("`{name}` is a controller, and cannot be possessed"))
                    .help("name a pawn")
                    .into());
            }
        }
        self.world.queue.push(Job::Possess(player, pawn.into()));
        Ok(())
    }

    fn respawn(&mut self, player: Player) -> Outcome<()> {
        self.player(player)?;
        self.world.queue.push(Job::Respawn(player));
        Ok(())
    }

    fn is_bound(&mut self, actor: Actor) -> Outcome<bool> {
        Ok(self.world.actors.get(actor).is_some_and(|record| record.bound))
    }

    /// An action that is not defined is passed over, so that a bot can outlive the feature that had it.
    fn inject(&mut self, player: Player, action: Name, value: &[f32; 3]) -> Outcome<()> {
        self.world.players.get_mut(player).ok_or_else(no_such_actor)?.input.inject(action, *value);
        Ok(())
    }

    fn action(&mut self, player: Player, action: Name) -> Outcome<Answer> {
        let input = &self.player(player)?.input;
        Ok(Answer { code: input.state(action) as u32, value: input.value(action) })
    }

    fn keys_revision(&mut self, player: Player) -> Outcome<u32> {
        Ok(self.player(player)?.input.keys_revision())
    }

    fn keys(&mut self, player: Player, action: Name) -> Outcome<RString> {
        let keys = self.player(player)?.input.shortcuts(action);
        Ok(Vec::from_iter(keys.iter().map(ToString::to_string)).join(" ").into())
    }
}

impl Options for Call<'_> {
    fn player_option(&mut self, player: Player, name: Name, out: &mut RVec<u8>) -> Outcome<()> {
        let input = &self.player(player)?.input;
        let value = input.option(name).ok_or_else(|| {
            Fault::new(format!("there is no player option `{name}`"))
                .help(format!("define it as [player_options.{name}]"))
                .suggest(name.as_str(), input.options().iter().map(|option| option.name))
        })?;
        // A whole number is written as one, so that it can be read as an integer too.
        let whole = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 9e15);
        let value = whole.map_or(value, |number| (number as i64).into());
        Ok(serde_json::to_writer(out, &value).map_err(|error| Fault::new(error.to_string()))?)
    }
}
