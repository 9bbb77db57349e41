use playset_abi::capability::World;
use playset_abi::code::request;
use playset_abi::{Outcome, ROption, RStr, RString};
use playset_core::{Actor, Fault, Name};
use serde_json::json;

use super::Call;
use crate::event::RESERVED;
use crate::world::ledger::{Entry, Grant, Token};
use crate::world::queue::Job;
use crate::world::state::Left;
use crate::{Change, EventKind};

impl Call<'_> {
    /// Writes an entry that will call this unit back.
    fn defer(&mut self, grant: Grant, owner: super::UnitId, actor: Option<Actor>) -> Outcome<Token> {
        let by = self.author_for(owner, actor)?;
        if self.unit == super::UnitId::GAME {
            return Err(Fault::new("only a feature, an action or a service can be called back").into());
        }
        Ok(self.world.ledger.add(grant, actor, by))
    }
}

impl World for Call<'_> {
    fn tick(&mut self) -> Outcome<u64> {
        Ok(self.world.clock.now())
    }

    fn tick_rate(&mut self) -> Outcome<u32> {
        Ok(self.world.config().tick_rate.hertz())
    }

    fn random(&mut self) -> Outcome<u64> {
        Ok(self.world.clock.random())
    }

    fn is_active(&mut self, feature: Name) -> Outcome<bool> {
        Ok(self.world.mode.feature(feature).is_some_and(|feature| !feature.inert))
    }

    fn experiences(&mut self) -> Outcome<RString> {
        let mode = &self.world.mode;
        let current = mode.wants.experience.as_ref().map(|experience| experience.name);
        let list = mode.catalog.experiences().map(|experience| {
            let title = if experience.title.is_empty() { experience.name.as_str() } else { &experience.title };
            json!({ "name": experience.name, "title": title, "description": experience.description, "current": Some(experience.name) == current })
        });
        Ok(serde_json::Value::from_iter(list).to_string().into())
    }

    fn request(&mut self, what: u32, name: RStr<'_>) -> Outcome<()> {
        let change = match what {
            request::ENABLE => Change::enable(name),
            request::DISABLE => Change::disable(name),
            request::SWITCH | request::SWITCH_FRESH => {
                Change::Switch { experience: name.into(), fresh: what == request::SWITCH_FRESH }
            }
            _ => return Err(Fault::new("unknown request").into()),
        };
        match self.unit {
            super::UnitId::GAME => self.world.requests.push(change),
            unit => self.world.requests.push_for(unit, change),
        }
        Ok(())
    }

    fn emit(&mut self, name: Name, actor: ROption<Actor>, fields: RStr<'_>) -> Outcome<()> {
        if RESERVED.contains(&name.as_str()) {
            return Err(Fault::new(format!("the event `{name}` is the host's"))
                .help("give the pack's event another name")
                .into());
        }
        let fields: Option<_> = serde_json::from_str(&fields)
            .map_err(|_| Fault::new("an event's fields must be a struct or a map"))?;
        self.show(EventKind::Pack {
            name,
            actor: actor.into(),
            fields: Box::new(fields.unwrap_or_default()),
        });
        Ok(())
    }

    fn after(&mut self, seconds: f64, actor: ROption<Actor>) -> Outcome<u64> {
        let token = self.defer(Grant::Timer, self.owner(), actor.into())?;
        // At least the next tick, or a timer that starts itself again would never let this one end.
        let due = self.world.clock.now().saturating_add(self.world.config().tick_rate.ticks(seconds).max(1));
        self.world.timers.once(token, due);
        // Stopped timers stay in the heap until they are due, so clear them out as it doubles.
        if self.world.timers.len() >= 1024 && self.world.timers.len().is_power_of_two() {
            self.world.sweep_timers();
        }
        Ok(token.to_bits())
    }

    fn on_undo(&mut self, actor: ROption<Actor>) -> Outcome<u64> {
        Ok(self.defer(Grant::Undo, self.terms.caller.unwrap_or(self.unit), actor.into())?.to_bits())
    }

    fn cancel(&mut self, token: u64) -> Outcome<()> {
        let key = Token::from_bits(token);
        let is_own = |entry: &Entry| {
            matches!(entry.grant, Grant::Timer | Grant::Undo | Grant::Effect(..))
                && [entry.by.owner, entry.by.maker]
                    .iter()
                    .any(|&id| self.world.units.stands_for(id, self.unit))
        };
        if self.world.ledger.get(key).is_some_and(is_own)
            && let Some(Left::RunUndo(unit) | Left::DropTimer(unit)) = self.world.revoke(key)
        {
            self.world.queue.push(Job::Forget(unit, token));
        }
        Ok(())
    }

    fn charge_caller(&mut self, charge: bool) -> Outcome<bool> {
        Ok(std::mem::replace(&mut self.charge_caller, charge))
    }
}
