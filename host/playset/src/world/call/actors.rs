use playset_abi::capability::Actors;
use playset_abi::code::grant;
use playset_abi::{Outcome, ROption, RStr, RString, RVec};
use playset_abilities::Timing;
use playset_core::{Actor, Fault, Name};
use playset_sdk::__private::Coded;
use playset_sdk::InitState;

use super::{Call, refused};
use crate::world::ledger::{Grant, Named};
use crate::world::queue::Job;

fn named(what: u32, name: Name) -> Result<Named, Fault> {
    let step = || (0..).map_while(InitState::from_code).find(|state| name == state.as_str());
    match what {
        grant::CONTEXT => Some(Named::Context(name)),
        grant::TAG => Some(Named::Tag(name)),
        grant::INPUT_BLOCK => Some(Named::InputBlock(name)),
        grant::INHIBITION => Some(Named::Inhibition),
        grant::HOLD => step().map(Named::Hold),
        grant::COMPONENT => Some(Named::Component(name)),
        grant::PAWN_CLASS => Some(Named::PawnClass(name)),
        _ => None,
    }
    .ok_or_else(|| Fault::new("unknown kind of grant"))
}

impl Call<'_> {
    /// Whether this is a pack's code on a client, which the server runs too and has the say for.
    pub(super) fn only_follows(&self) -> bool {
        !self.world.has_authority()
            && self.world.units.source(self.unit).is_some()
            && !self.world.is_client_only(self.unit)
    }

    pub(super) fn may_spawn(&self) -> Result<(), Fault> {
        if self.only_follows() {
            return Err(Fault::new("only the server can spawn").help("ask `role().has_authority()` first"));
        }
        self.world.queue.may_spawn()
    }
}

impl Actors for Call<'_> {
    fn spawn(&mut self, class: Name, name: RStr<'_>) -> Outcome<Actor> {
        self.may_spawn()?;
        let by = self.author(None)?;
        let turn = self.world.count_spawn(by, class);
        let actor = match self.world.spawn_again(by.owner, class, &name, turn) {
            Some(saved) => saved,
            None => {
                let actor = self.world.spawn(class, &name)?;
                self.world.ledger.add(Grant::Spawned, Some(actor), by);
                actor
            }
        };
        if let Some(record) = self.world.actors.get_mut(actor) {
            record.turn = turn;
        }
        Ok(actor)
    }

    fn despawn(&mut self, actor: Actor) -> Outcome<()> {
        self.record(actor)?;
        let world = &mut *self.world;
        let is_servers = !world.has_authority()
            && !world.ledger.of_actor(actor).any(|(_, entry)| matches!(entry.grant, Grant::Spawned));
        if !is_servers || world.units.source(self.unit).is_none() {
            world.queue.push(Job::Despawn(actor));
        }
        Ok(())
    }

    fn class(&mut self, actor: Actor) -> Outcome<ROption<Name>> {
        Ok(self.world.actors.get(actor).filter(|_| self.sees(actor)).map(|record| record.class).into())
    }

    fn actor_name(&mut self, actor: Actor) -> Outcome<RString> {
        Ok((*self.record(actor)?.name).into())
    }

    fn find_actor(&mut self, name: RStr<'_>) -> Outcome<ROption<Actor>> {
        Ok(self.world.actors.find(&name).filter(|&actor| self.sees(actor)).into())
    }

    fn list_actors(&mut self, class: Name, out: &mut RVec<Actor>) -> Outcome<()> {
        let actors = self.world.actors.iter().filter(|(_, record)| record.class.is_a(class));
        out.extend(actors.map(|(actor, _)| actor).filter(|&actor| self.sees(actor)));
        Ok(())
    }

    fn init_state(&mut self, actor: Actor) -> Outcome<Name> {
        Ok(self.record(actor)?.init.as_str().into())
    }

    fn send_extension(&mut self, actor: Actor, event: Name) -> Outcome<()> {
        self.record(actor)?;
        self.world.queue.push(Job::Extension(actor, event));
        Ok(())
    }

    fn grant(&mut self, actor: Actor, what: u32, name: Name) -> Outcome<()> {
        let (named, by) = (named(what, name)?, self.author(Some(actor))?);
        match named {
            Named::Tag(_) | Named::PawnClass(_) if self.only_follows() => return Ok(()),
            Named::Context(context) if self.world.mode.input.context(context).is_none() => {
                let known = self.world.mode.input.contexts().map(|(name, _)| name);
                return Err(Fault::new(format!("the input context `{context}` is not defined"))
                    .suggest(context.as_str(), known)
                    .into());
            }
            Named::Tag(name) | Named::Component(name) if self.is_secret(name) => return Ok(()),
            // An owner has one choice of class at a time.
            Named::PawnClass(_) => {
                self.world.queue.may_spawn()?;
                self.revoke_own(actor, |_, grant| matches!(grant, Grant::Named(Named::PawnClass(_))))?;
            }
            _ => {}
        }
        self.world.grant(actor, named, by).map_err(refused)
    }

    fn revoke(&mut self, actor: Actor, what: u32, name: Name) -> Outcome<bool> {
        let named = named(what, name)?;
        self.revoke_own(actor, |_, grant| grant.is(named))
    }

    fn add_component(&mut self, actor: Actor, name: Name, value: RStr<'_>) -> Outcome<()> {
        let by = self.author(Some(actor))?;
        if !self.is_secret(name) {
            self.world.add_component(actor, name, &value, by);
        }
        Ok(())
    }

    /// What play writes outlasts the build. A write by or to what is being undone would go at once.
    fn set_component(&mut self, actor: Actor, name: Name, value: RStr<'_>) -> Outcome<()> {
        self.record(actor)?;
        if self.world.values.component(actor, name).is_none() {
            return Err(Fault::new(format!("the actor has no component `{name}`"))
                .help("add it first")
                .into());
        }
        if let Ok(by) = self.author_for(self.owner(), Some(actor)) {
            let by = if by.timing == Timing::Play || self.plays() { self.outlasting_builds(by) } else { by };
            self.world.write_component(actor, name, &value, by);
        }
        Ok(())
    }

    fn component(&mut self, actor: Actor, name: Name, out: &mut RVec<u8>) -> Outcome<bool> {
        self.record(actor)?;
        Ok(self
            .world
            .values
            .component(actor, name)
            .map(|json| out.extend_from_copy_slice(json.as_bytes()))
            .is_some())
    }
}
