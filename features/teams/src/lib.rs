//! Puts each player on the smaller team, and gives its pawn that team's tag, colour and starting place.

use playset_sdk::Saved;
use playset_sdk::prelude::*;
use playset_services::{Look, Scene};
use serde::{Deserialize, Serialize};
use teams_api::{Team, Teams};

playset_sdk::export!(TeamsFeature);

const SAVED_VERSION: u32 = 1;

struct TeamsFeature {
    scene: Service<dyn Scene>,
    teams: Teams,
    members: Vec<Member>,
}

#[derive(Serialize, Deserialize)]
struct Member {
    player: Player,
    team: Team,
    /// The pawn that was last put at a spawn point, so that a reload moves nobody.
    placed: Option<Actor>,
}

impl Feature for TeamsFeature {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        if registrar.role().has_authority() {
            registrar.on_extension("Controller", Self::on_controller)?;
            registrar.on_extension("Pawn", Self::on_pawn)?;
        }
        Ok(Self { scene: registrar.service()?, teams: Teams::new(), members: Vec::new() })
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        self.members.retain(|member| cx.player_kind(member.player).is_some());
        Ok(())
    }

    fn save(&self) -> Result<Option<Saved>> {
        Saved::new(SAVED_VERSION, &self.members).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        if saved.version() > SAVED_VERSION {
            return Err(Error::new("a newer build saved the teams").help("upgrade this pack"));
        }
        saved.read().map(|members| self.members = members)
    }
}

impl TeamsFeature {
    fn member(&mut self, player: Player) -> &mut Member {
        if let Some(at) = self.members.iter().position(|member| member.player == player) {
            return &mut self.members[at];
        }
        let reds = self.members.iter().filter(|member| member.team == Team::Red).count();
        let team = if reds * 2 > self.members.len() { Team::Blue } else { Team::Red };
        self.members.push_mut(Member { player, team, placed: None })
    }

    fn on_controller(&mut self, cx: &mut Context, controller: Actor, event: Extension) -> Result<()> {
        let Some(player) = cx.player_of(controller).filter(|_| event.is_arrival()) else {
            if event.is_departure() {
                self.members.retain(|member| member.player.controller() != controller);
            }
            return Ok(());
        };
        let team = self.member(player).team;
        cx.add_tag(controller, self.teams.tag(team))
    }

    fn on_pawn(&mut self, cx: &mut Context, pawn: Actor, event: Extension) -> Result<()> {
        match event {
            Extension::BindInputsNow => self.dress(cx, pawn),
            Extension::Added if cx.is_bound(pawn) => self.dress(cx, pawn),
            Extension::UnbindInputsNow if cx.class(pawn).is_some() => {
                for team in Team::ALL {
                    while cx.remove_tag(pawn, self.teams.tag(team))? {}
                }
                cx.remove_component(pawn, Look::COMPONENT)
            }
            _ => Ok(()),
        }
    }

    fn dress(&mut self, cx: &mut Context, pawn: Actor) -> Result<()> {
        let Some(player) = cx.player_of(pawn) else { return Ok(()) };
        let member = self.member(player);
        let (team, is_new) = (member.team, member.placed.replace(pawn) != Some(pawn));
        cx.add_tag(pawn, self.teams.tag(team))?;
        let look = Look { color: team.color(), ..Look::default() };
        cx.add_component(pawn, Look::COMPONENT, &look)?;
        // A pawn that had a look already has kept it so far.
        cx.set_component(pawn, Look::COMPONENT, &look)?;
        if is_new { self.teams.place(cx, self.scene, pawn) } else { Ok(()) }
    }
}
