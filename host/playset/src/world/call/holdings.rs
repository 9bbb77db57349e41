use playset_abi::capability::{HeldAbility, HeldEffect, Holdings, Magnitude};
use playset_abi::code::cooldown;
use playset_abi::{Outcome, ROption, RSlice, RString};
use playset_abilities::Activation;
use playset_core::{Actor, DefinitionKind, Fault, Name};
use smallvec::SmallVec;

use super::abilities::numbers;
use super::{Call, refused};
use crate::world::ledger::{Grant, Named};

impl Holdings for Call<'_> {
    fn attribute_at(&mut self, actor: Actor, place: u32) -> Outcome<ROption<Name>> {
        Ok(self.world.abilities.attributes(actor).nth(place as usize).map(|(name, _)| name).into())
    }

    fn effect_at(&mut self, actor: Actor, place: u32) -> Outcome<ROption<HeldEffect>> {
        let rate = self.world.config().tick_rate;
        let held = self.world.abilities.effects(actor).nth(place as usize).map(|it| HeldEffect {
            name: it.name,
            instigator: it.instigator.into(),
            stacks: it.stacks,
            suspended: it.suspended,
            time: it
                .ticks_left
                .map(|left| [left, it.ticks_total.unwrap_or(left)].map(|it| rate.seconds(it)))
                .into(),
        });
        Ok(held.into())
    }

    fn ability_at(&mut self, actor: Actor, place: u32) -> Outcome<ROption<HeldAbility>> {
        let (abilities, rate) = (&self.world.abilities, self.world.config().tick_rate);
        let held = abilities.abilities(actor).nth(place as usize).and_then(|name| {
            let cooldown = abilities.cooldown(actor, name)?;
            Some(HeldAbility {
                name,
                input: abilities.inputs(actor, name).next().into(),
                charges: [cooldown.charges, cooldown.max_charges],
                time: [cooldown.next, cooldown.total].map(|ticks| rate.seconds(ticks)),
            })
        });
        Ok(held.into())
    }

    /// The ledger keeps no more applications of an effect than it has stacks left.
    fn remove_stacks(&mut self, actor: Actor, kind: Name, count: u32) -> Outcome<u32> {
        self.record(actor)?;
        if !self.world.has_authority() {
            return Ok(0);
        }
        let world = &mut *self.world;
        let before: SmallVec<[_; 8]> =
            world.abilities.effects(actor).map(|it| (it.handle, it.stacks)).collect();
        let removed = world.abilities.remove_stacks(actor, kind, count);
        for (handle, had) in before {
            let Some(left) = world.abilities.effect(handle).map(|it| it.stacks).filter(|&left| left < had)
            else {
                continue;
            };
            let entries = world.ledger.applications(actor, handle).map(|(token, _)| token);
            for token in entries.skip(left as usize).collect::<SmallVec<[_; 8]>>() {
                world.ledger.remove(token);
            }
        }
        Ok(removed)
    }

    fn change_cooldown(&mut self, actor: Actor, ability: Name, how: u32, amount: f64) -> Outcome<()> {
        self.record(actor)?;
        if !self.world.has_authority() {
            return Ok(());
        }
        let (ticks, abilities) = (self.world.config().tick_rate.ticks(amount), &mut self.world.abilities);
        match how {
            cooldown::SET => abilities.set_cooldown(actor, ability, ticks),
            cooldown::SHORTEN => abilities.shorten_cooldown(actor, ability, ticks),
            cooldown::SET_CHARGES => abilities.set_charges(actor, ability, amount as u32),
            _ => return Err(Fault::new("unknown change of a cooldown").into()),
        };
        Ok(())
    }

    fn move_ability(&mut self, actor: Actor, ability: Name, input: ROption<Name>) -> Outcome<()> {
        let (by, input) = (self.author(Some(actor))?, input.into_option());
        if !self.world.has_authority() {
            return Ok(());
        }
        if !self.world.abilities.has_ability(actor, ability) {
            let fault =
                Fault::new(format!("the actor has no ability `{ability}` to move")).help("grant it first");
            return Err(fault.suggest(ability.as_str(), self.world.abilities.abilities(actor)).into());
        }
        let mut actions = self.world.mode.linked.iter().flat_map(|linked| linked.input_actions.keys());
        if let Some(input) = input.filter(|input| !actions.clone().any(|action| action == input)) {
            let fault =
                Fault::new(format!("this mode defines no input action `{input}`")).help("define it first");
            return Err(fault.suggest(input.as_str(), &mut actions).into());
        }
        self.revoke_own(
            actor,
            |_, grant| matches!(*grant, Grant::Named(Named::Move(own, _)) if own == ability),
        )?;
        self.world.grant(actor, Named::Move(ability, input), by).map_err(refused)
    }

    fn definition(&mut self, kind: u32, name: Name) -> Outcome<RString> {
        let (all, is_effect) = (self.world.abilities.definitions(), kind == DefinitionKind::Effect as u32);
        let (kind, written) = match is_effect {
            true => (DefinitionKind::Effect, all.effect(name).map(|it| it.written())),
            false => (DefinitionKind::Ability, all.ability(name).map(|it| it.written())),
        };
        let mut written = written.cloned().ok_or_else(|| {
            let known = if is_effect { all.effect_names() } else { all.ability_names() };
            Fault::new(format!("this mode defines no {kind} `{name}`")).suggest(name.as_str(), known)
        })?;
        if let Some(icon) = self.world.mode.icons.get(&(kind, name)) {
            written["icon"] = icon.to_string_lossy().into();
        }
        Ok(written.to_string().into())
    }

    fn apply_to_targets_with(&mut self, activation: u64, magnitudes: RSlice<'_, Magnitude>) -> Outcome<()> {
        let applied =
            self.world.abilities.apply_to_targets(Activation::from_bits(activation), &numbers(&magnitudes));
        self.world.run_hooks();
        applied.map_err(refused)
    }
}
