use playset_abi::capability::{Net, Seats, Sighting};
use playset_abi::{Outcome, ROption, RSlice, RVec};
use playset_catalog::Visibility;
use playset_core::{Actor, Fault, Name, Player};
use playset_sdk::{ActorRole, PlayerKind, Role};

use super::Call;
use crate::EventKind;
use crate::world::link::Request;
use crate::world::output::Outgoing;
use crate::world::queue::Job;
use crate::world::units::UnitId;

impl Call<'_> {
    pub(super) fn show(&mut self, kind: EventKind) {
        let travels = self.world.link.is_on && !self.local && !self.world.is_client_only(self.unit);
        self.world.show(kind, travels);
    }

    /// Notes for the server what the local player asks through code that the server does not run.
    pub(super) fn forward(&mut self, actor: Actor, request: Request) {
        if self.would_forward(actor) {
            self.world.forward(actor, request);
        }
    }

    /// Whether this is a client, and only its server may say who has a tag or a component of this name.
    pub(super) fn is_secret(&self, name: Name) -> bool {
        let mut listed = self.world.mode.features.iter().flat_map(|it| &it.planned.pack.visibility);
        !self.world.has_authority()
            && listed.any(|&(secret, visibility)| visibility != Visibility::All && name.is_a(secret))
    }

    pub(super) fn would_forward(&self, actor: Actor) -> bool {
        self.world.is_predicted(actor) && (self.unit == UnitId::GAME || self.world.is_client_only(self.unit))
    }
}

impl Net for Call<'_> {
    fn server_tick(&mut self) -> Outcome<u64> {
        Ok(self.world.link.server_tick.unwrap_or(self.world.clock.now()))
    }

    fn unconfirmed_ticks(&mut self) -> Outcome<u32> {
        Ok(self.world.link.unconfirmed)
    }

    fn sightings(&mut self, player: Player, out: &mut RVec<Sighting>) -> Outcome<()> {
        out.extend(self.world.sightings(player).map(|(actor, position)| Sighting { actor, position }));
        Ok(())
    }

    fn keep_local(&mut self, local: bool) -> Outcome<bool> {
        Ok(std::mem::replace(&mut self.local, local))
    }

    fn role(&mut self) -> Outcome<u32> {
        Ok(self.world.config().role as u32)
    }

    fn actor_role(&mut self, actor: Actor) -> Outcome<u32> {
        let kind = self.world.players.of(actor).map(|player| player.kind);
        Ok(match (self.world.has_authority(), kind) {
            (true, _) => ActorRole::Authority,
            (false, Some(PlayerKind::Local)) => ActorRole::Autonomous,
            (false, _) => ActorRole::Simulated,
        } as u32)
    }

    fn replicate(&mut self, key: Name, actor: ROption<Actor>, value: RSlice<'_, u8>) -> Outcome<()> {
        if !self.world.has_authority() {
            return Ok(());
        }
        let actor = actor.into_option();
        match self.author(actor) {
            Ok(by) => self.world.replicate(key, actor, &value, by),
            // A new value from or for what is being undone would go at once.
            Err(_) if self.world.values.replicated(key, actor).is_some() => {}
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    fn replicated(&mut self, key: Name, actor: ROption<Actor>, out: &mut RVec<u8>) -> Outcome<bool> {
        Ok(self
            .world
            .values
            .replicated(key, actor.into())
            .map(|value| out.extend_from_copy_slice(value))
            .is_some())
    }

    fn send(
        &mut self,
        name: Name,
        to_server: bool,
        player: ROption<Player>,
        payload: RSlice<'_, u8>,
    ) -> Outcome<()> {
        let (role, player) = (self.world.config().role, player.into_option());
        let kind = player.and_then(|player| self.world.players.get(player)).map(|player| player.kind);
        let (here, away) = match (to_server, role.has_authority()) {
            (true, authority) => (authority, !authority),
            (false, true) => (
                role.has_display() && (player.is_none() || kind == Some(PlayerKind::Local)),
                role != Role::Standalone && (player.is_none() || kind == Some(PlayerKind::Remote)),
            ),
            (false, false) => {
                return Err(Fault::new("only a server can send to clients")
                    .help("ask `role().has_authority()` first")
                    .into());
            }
        };
        if here {
            self.world.queue.push(Job::Message(name, player.filter(|_| to_server), payload.to_vec()));
        }
        if away {
            self.world.output.messages.push(Outgoing { name, player, payload: payload.to_vec() });
        }
        Ok(())
    }
}

impl Seats for Call<'_> {
    fn account(&mut self, player: Player, out: &mut RVec<u8>) -> Outcome<bool> {
        let account = self.world.players.get(player).and_then(|player| player.seat.account.as_ref());
        Ok(account.is_some_and(|account| serde_json::to_writer(out, account).is_ok()))
    }

    fn is_away(&mut self, player: Player) -> Outcome<bool> {
        Ok(self.world.players.get(player).is_some_and(|player| player.seat.is_away))
    }

    fn is_crossing_view(&mut self, actor: Actor) -> Outcome<bool> {
        Ok(self.world.link.crossing.binary_search(&actor).is_ok())
    }
}
