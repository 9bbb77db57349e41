use playset_abi::capability::Actors;
use playset_abi::code::grant;
use playset_abi::{Outcome, ROption, RStr, RString, RVec};
use playset_core::{Actor, Fault, Name};
use playset_sdk::__private::Coded;
use playset_sdk::InitState;

use super::{Call, no_such_actor, refused};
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

impl Actors for Call<'_> {
    fn spawn(&mut self, class: Name, name: RStr<'_>) -> Outcome<Actor> {
        self.may_add(self.owner(), None)?;
        let actor = self.world.spawn(class, &name)?;
        self.write(Grant::Spawned, Some(actor));
        Ok(actor)
    }

    fn despawn(&mut self, actor: Actor) -> Outcome<()> {
        self.record(actor)?;
        self.world.queue.push(Job::Despawn(actor));
        Ok(())
    }

    fn class(&mut self, actor: Actor) -> Outcome<ROption<Name>> {
        Ok(self.world.actors.get(actor).map(|record| record.class).into())
    }

    fn actor_name(&mut self, actor: Actor) -> Outcome<RString> {
        Ok((*self.record(actor)?.name).into())
    }

    fn find_actor(&mut self, name: RStr<'_>) -> Outcome<ROption<Actor>> {
        Ok(self.world.actors.find(&name).into())
    }

    fn list_actors(&mut self, class: Name, out: &mut RVec<Actor>) -> Outcome<()> {
        out.extend(
            self.world.actors.iter().filter(|(_, record)| record.class.is_a(class)).map(|(actor, _)| actor),
        );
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
        let (owner, named) = (self.owner(), named(what, name)?);
        self.may_add(owner, Some(actor))?;
        match named {
            Named::Context(context) if self.world.mode.input.context(context).is_none() => {
                let known = self.world.mode.input.contexts().map(|(name, _)| name);
                return Err(Fault::new(format!("the input context `{context}` is not defined"))
                    .suggest(context.as_str(), known)
                    .into());
            }
            // An owner has one choice of class at a time.
            Named::PawnClass(_) => {
                _ = self.revoke_own(actor, |grant| matches!(grant, Grant::Named(Named::PawnClass(_))))?
            }
            _ => {}
        }
        self.world.grant(actor, named, owner, self.unit).map_err(refused)
    }

    fn revoke(&mut self, actor: Actor, what: u32, name: Name) -> Outcome<bool> {
        let named = named(what, name)?;
        self.revoke_own(actor, |grant| grant.is(named))
    }

    fn add_component(&mut self, actor: Actor, name: Name, value: RStr<'_>) -> Outcome<()> {
        self.grant(actor, grant::COMPONENT, name)?;
        let components = &mut self.world.actors.get_mut(actor).ok_or_else(no_such_actor)?.components;
        if let Err(place) = components.binary_search_by_key(&name, |component| component.0) {
            components.insert(place, (name, value.into()));
        }
        Ok(())
    }

    fn set_component(&mut self, actor: Actor, name: Name, value: RStr<'_>) -> Outcome<()> {
        let components = &mut self.world.actors.get_mut(actor).ok_or_else(no_such_actor)?.components;
        let missing = || Fault::new(format!("the actor has no component `{name}`")).help("add it first");
        value.as_str().clone_into(
            &mut components.iter_mut().find(|component| component.0 == name).ok_or_else(missing)?.1,
        );
        Ok(())
    }

    fn component(&mut self, actor: Actor, name: Name, out: &mut RVec<u8>) -> Outcome<bool> {
        let found = self.record(actor)?.components.iter().find(|component| component.0 == name);
        Ok(found.map(|(_, value)| out.extend_from_copy_slice(value.as_bytes())).is_some())
    }
}
