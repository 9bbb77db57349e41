//! All that one actor has, and how that differs from what it had.

use playset::abilities::{AttributeDefinition, Image, Limit};
use playset::{Actor, Name, Player, World};

use super::names::Writer;
use crate::delta::{Ability, Attribute, Bound, Delta, Effect, Number};
use crate::ids::id_of;

#[derive(Default)]
pub(super) struct Holdings {
    pub image: Image,
    pub components: Vec<(Name, String)>,
    pub values: Vec<(Name, Vec<u8>)>,
    contexts: Vec<Name>,
    pawn: Option<Actor>,
    is_away: bool,
}

/// Refills a list, and keeps the memory of its items.
pub(super) fn refill<'a, T: ToOwned + ?Sized + 'a>(
    list: &mut Vec<(Name, T::Owned)>,
    items: impl Iterator<Item = (Name, &'a T)>,
) {
    let mut count = 0;
    for (name, item) in items {
        match list.get_mut(count) {
            Some(old) => {
                old.0 = name;
                item.clone_into(&mut old.1);
            }
            None => list.push((name, item.to_owned())),
        }
        count += 1;
    }
    list.truncate(count);
}

impl Holdings {
    pub fn capture(&mut self, world: &mut World, actor: Actor, values: &[(Name, Vec<u8>)]) {
        let player = Player::from_controller(actor);
        world.abilities().capture(actor, &mut self.image);
        (self.pawn, self.is_away) = (world.pawn(player), world.is_away(player));
        let replica = world.replica();
        self.contexts.clear();
        self.contexts.extend(replica.contexts(actor));
        refill(&mut self.components, replica.components(actor));
        refill(&mut self.values, values.iter().map(|(key, value)| (*key, &value[..])));
    }

    pub fn write_since(&self, old: &Self, out: &mut Writer<'_>) {
        let (image, before) = (&self.image, &old.image);
        attributes_since(image, before, out);
        abilities_since(image, before, out);
        if image.effects != before.effects {
            let effects = image.effects.iter().map(|effect| Effect {
                id: effect.id,
                name: out.id(effect.name),
                owned: effect.owned,
                applications: effect.applications,
                amounts: effect.amounts.iter().copied().map(Number::new).collect(),
                ends: effect.ends,
                length: effect.length,
                instigator: effect.instigator.map(id_of),
            });
            let delta = Delta::Effects(effects.collect());
            out.say(delta);
        }
        if image.tags != before.tags {
            let tags = out.ids(&image.tags);
            out.say(Delta::Tags(tags));
        }
        if (&image.blocked_inputs, image.inhibited) != (&before.blocked_inputs, before.inhibited) {
            let inputs = out.ids(&image.blocked_inputs);
            out.say(Delta::Blocks { inputs, inhibited: image.inhibited });
        }
        if self.contexts != old.contexts {
            let contexts = out.ids(&self.contexts);
            out.say(Delta::Contexts(contexts));
        }
        for (name, _, json) in differences(&old.components, &self.components) {
            let name = out.id(name);
            out.say(Delta::Component(name, json.cloned()));
        }
        for (key, old, new) in differences(&old.values, &self.values) {
            let key = out.id(key);
            out.say(
                new.map_or(Delta::Value(key, None), |new| Delta::of_value(key, old.map(|it| &it[..]), new)),
            );
        }
        if self.pawn != old.pawn {
            out.say(Delta::Possesses(self.pawn.map(id_of)));
        }
        if self.is_away != old.is_away {
            out.say(Delta::Away(self.is_away));
        }
    }
}

/// Each name that differs between two sorted lists, with what it had and what it has.
fn differences<'a, T: PartialEq>(
    mut old: &'a [(Name, T)],
    mut new: &'a [(Name, T)],
) -> impl Iterator<Item = (Name, Option<&'a T>, Option<&'a T>)> {
    let pairs = std::iter::from_fn(move || {
        let name = match (old.first(), new.first()) {
            (Some(old), Some(new)) if old.0 != new.0 => old.0.min(new.0),
            (old, new) => old.or(new)?.0,
        };
        let take = |list: &mut &'a [(Name, T)]| {
            list.first().filter(|it| it.0 == name)?;
            list.split_off_first().map(|it| &it.1)
        };
        Some((name, take(&mut old), take(&mut new)))
    });
    pairs.filter(|(_, old, new)| old != new)
}

fn attributes_since(new: &Image, old: &Image, out: &mut Writer<'_>) {
    let shape = |it: &AttributeDefinition| (it.name, it.min, it.max);
    if new.attributes.iter().map(shape).eq(old.attributes.iter().map(shape)) {
        let pairs = (0..).zip(new.attributes.iter().zip(&old.attributes));
        let changed = pairs.filter(|(_, (new, old))| new.value != old.value);
        return changed.for_each(|(at, (new, _))| out.say(Delta::of_base(at, new.value)));
    }
    let attributes = new.attributes.iter().map(|attribute| Attribute {
        name: out.id(attribute.name),
        base: Number::new(attribute.value),
        limits: [attribute.min, attribute.max].map(|limit| {
            limit.map(|limit| match limit {
                Limit::Fixed(value) => Bound::Fixed(Number::new(value)),
                Limit::Attribute(name) => Bound::Attribute(out.id(name)),
            })
        }),
    });
    let delta = Delta::Attributes(attributes.collect());
    out.say(delta);
}

fn abilities_since(new: &Image, old: &Image, out: &mut Writer<'_>) {
    let pairs = || new.abilities.iter().zip(&old.abilities);
    if new.abilities.len() == old.abilities.len()
        && pairs().all(|(new, old)| new.name == old.name && new.inputs == old.inputs)
    {
        let changed =
            (0..).zip(pairs()).filter(|(_, (new, old))| (new.recharge, new.run) != (old.recharge, old.run));
        return changed.for_each(|(at, (new, _))| out.say(Delta::Run(at, new.recharge, new.run)));
    }
    let abilities = new.abilities.iter().map(|ability| Ability {
        name: out.id(ability.name),
        inputs: out.ids(&ability.inputs),
        recharge: ability.recharge,
        run: ability.run,
    });
    let delta = Delta::Abilities(abilities.collect());
    out.say(delta);
}
