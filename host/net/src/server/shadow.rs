//! The world as clients last heard of it. One difference a time serves them all.

use std::any::Any;
use std::collections::BTreeMap;

use playset::abilities::{AttributeDefinition, Image, Limit};
use playset::{Actor, EventKind, Name, Player, PlayerKind, World};
use rustc_hash::FxHashMap;

use super::names::Names;
use crate::delta::{
    Ability, Attribute, Bound, Changes, Delta, Effect, Number, SentState, Shown, Spawn, Spawned,
};
use crate::ids::{ActorId, id_of};
use crate::motion::{Motions, State};
use crate::pose::{Pose, Rounded};

#[derive(Default)]
pub(super) struct Shadow {
    pub names: Names,
    pub motions: Motions,
    actors: BTreeMap<Actor, Seen>,
    /// Each with the last round in which the world had it.
    values: FxHashMap<(Name, Option<Actor>), (Vec<u8>, u64)>,
    round: u64,
    scratch: Holdings,
}

struct Seen {
    name: String,
    class: Name,
    player: Option<PlayerKind>,
    pose: Pose,
    /// If it has one, this travels and the pose does not.
    state: Option<SentState>,
    is_moving: bool,
    holdings: Holdings,
}

#[derive(Default)]
struct Holdings {
    image: Image,
    contexts: Vec<Name>,
    components: Vec<(Name, String)>,
    pawn: Option<Actor>,
}

impl Shadow {
    /// Catches up with the world, and gives what changed.
    pub fn advance(&mut self, world: &mut World, game: &mut dyn Any, rewind: u64) -> Changes {
        world.with(game).edit(|_| ());
        let actors = Vec::from_iter(world.actors());
        let mut places = world.with(game).edit(|cx| {
            Vec::from_iter(actors.iter().map(|&it| (it, Pose::read(cx, it), self.motions.read(cx, it))))
        });

        let mut changes = Changes::default();
        let gone = self.actors.extract_if(.., |&actor, _| world.class(actor).is_none());
        changes.despawned.extend(gone.map(|(actor, _)| id_of(actor)));
        for (actor, pose, state) in &mut places {
            self.advance_actor(world, *actor, *pose, state.take(), &mut changes);
        }
        self.advance_values(world, &mut changes);

        let mut replica = world.replica();
        replica.remember(places.iter().map(|(actor, pose, _)| (*actor, pose.position)).collect(), rewind);
        changes.shown.extend(replica.take_shown().into_iter().filter_map(|event| {
            let (name, actor, shown) = match event {
                EventKind::Cue { cue, .. } => (
                    cue.name,
                    cue.actor,
                    Shown::Cue {
                        at: cue.at,
                        to: cue.to,
                        magnitude: Number::new(cue.magnitude),
                        instigator: cue.cause().instigator.map(id_of),
                    },
                ),
                EventKind::Pack { name, actor, fields } => {
                    (name, actor, Shown::Event(serde_json::to_string(&fields).ok()?))
                }
                _ => return None,
            };
            Some((self.names.id(name), actor.map(id_of), shown))
        }));
        changes.names = self.names.take_new();
        changes
    }

    /// All that a client needs to stand where the last [`advance`](Self::advance) left the others.
    pub fn everything(&mut self) -> Changes {
        let (mut changes, nothing) = (Changes::default(), Holdings::default());
        for (&actor, seen) in &self.actors {
            changes.spawned.push(seen.spawn(actor, &mut self.names));
            changes.actors.extend(seen.state.is_some().then(|| (id_of(actor), seen.rest())));
            seen.holdings
                .since(&nothing, &mut self.names, |delta| changes.actors.push((id_of(actor), delta)));
        }
        for (&(key, actor), (value, _)) in &self.values {
            changes.values.push((self.names.id(key), actor.map(id_of), Some(value.clone())));
        }
        changes.values.sort_unstable();
        changes.names = self.names.all_sent();
        changes
    }

    pub fn moving_poses(&self) -> impl Iterator<Item = (ActorId, Rounded)> {
        let moving = self.actors.iter().filter(|(_, seen)| seen.is_moving && seen.state.is_none());
        moving.map(|(&actor, seen)| (id_of(actor), seen.pose.rounded()))
    }

    pub fn moving_states(&self) -> impl Iterator<Item = (ActorId, &SentState)> {
        let moving = self.actors.iter().filter(|(_, seen)| seen.is_moving);
        moving.filter_map(|(&actor, seen)| Some((id_of(actor), seen.state.as_ref()?)))
    }

    /// The exact pose of an actor that has no motion state.
    pub fn pose(&self, actor: Actor) -> Option<(ActorId, Pose)> {
        Some((id_of(actor), self.actors.get(&actor).filter(|seen| seen.state.is_none())?.pose))
    }

    pub fn state(&self, actor: Actor) -> Option<(ActorId, SentState)> {
        Some((id_of(actor), self.actors.get(&actor)?.state.clone()?))
    }

    fn advance_actor(
        &mut self,
        world: &mut World,
        actor: Actor,
        pose: Pose,
        state: Option<State>,
        changes: &mut Changes,
    ) {
        let Some(class) = world.class(actor) else { return };
        let (player, id) = (Player::from_controller(actor), id_of(actor));
        let seen = self.actors.entry(actor).or_insert_with(|| {
            let name = world.player_name(player).or(world.actor_name(actor)).unwrap_or_default().to_owned();
            let (player, holdings) = (world.player_kind(player), Holdings::default());
            let seen = Seen { name, class, player, pose, state: None, is_moving: false, holdings };
            changes.spawned.push(seen.spawn(actor, &mut self.names));
            seen
        });
        let state = state
            .map(|state| SentState { kind: self.names.id(self.motions.name(&state)), bytes: state.bytes });
        changes.actors.extend(seen.advance(pose, state).map(|rest| (id, rest)));
        self.scratch.capture(world, actor);
        self.scratch.since(&seen.holdings, &mut self.names, |delta| changes.actors.push((id, delta)));
        std::mem::swap(&mut self.scratch, &mut seen.holdings);
    }

    fn advance_values(&mut self, world: &mut World, changes: &mut Changes) {
        self.round += 1;
        let mut changed = Vec::new();
        for (key, actor, value) in world.replica().values() {
            let (known, round) = self.values.entry((key, actor)).or_default();
            if std::mem::replace(round, self.round) == 0 || known != value {
                value.clone_into(known);
                changed.push((key, actor, Some(value.to_vec())));
            }
        }
        // The values of an actor go with it.
        let gone = self.values.extract_if(|_, (_, round)| *round != self.round).map(|(key, _)| key);
        let gone = gone.filter(|(_, actor)| actor.is_none_or(|actor| self.actors.contains_key(&actor)));
        changed.extend(gone.map(|(key, actor)| (key, actor, None)));
        changed.sort_unstable();
        changes
            .values
            .extend(changed.into_iter().map(|(key, actor, it)| (self.names.id(key), actor.map(id_of), it)));
    }
}

impl Seen {
    /// Gives what must arrive reliably: where it stops, and that it now moves in another way.
    fn advance(&mut self, pose: Pose, state: Option<SentState>) -> Option<Delta> {
        let was_moving = self.is_moving;
        let is_new_kind = self.state.as_ref().map(|it| it.kind) != state.as_ref().map(|it| it.kind);
        self.is_moving = match (&self.state, &state) {
            _ if is_new_kind => false,
            (Some(old), Some(new)) => old.bytes != new.bytes,
            _ => self.pose.rounded() != pose.rounded(),
        };
        (self.pose, self.state) = (pose, state);
        (is_new_kind || was_moving && !self.is_moving).then(|| self.rest())
    }

    fn rest(&self) -> Delta {
        self.state.clone().map_or(Delta::Rests(self.pose.rounded()), Delta::RestsAs)
    }

    fn spawn(&self, actor: Actor, names: &mut Names) -> Spawn {
        let kind = match self.player {
            None => Spawned::Actor(names.id(self.class)),
            Some(PlayerKind::Bot) => Spawned::Bot,
            Some(_) => Spawned::Person,
        };
        Spawn { id: id_of(actor), name: self.name.clone(), kind, pose: self.pose.rounded() }
    }
}

impl Holdings {
    fn capture(&mut self, world: &mut World, actor: Actor) {
        world.abilities().capture(actor, &mut self.image);
        self.pawn = world.pawn(Player::from_controller(actor));
        let replica = world.replica();
        self.contexts.clear();
        self.contexts.extend(replica.contexts(actor));
        self.components.clear();
        self.components.extend(replica.components(actor).map(|(name, json)| (name, json.to_owned())));
    }

    fn since(&self, old: &Self, names: &mut Names, mut say: impl FnMut(Delta)) {
        let (image, before) = (&self.image, &old.image);
        attributes_since(image, before, names, &mut say);
        abilities_since(image, before, names, &mut say);
        if image.effects != before.effects {
            let effects = image.effects.iter().map(|effect| Effect {
                id: effect.id,
                name: names.id(effect.name),
                owned: effect.owned,
                applications: effect.applications,
                amounts: effect.amounts.iter().copied().map(Number::new).collect(),
                ends: effect.ends,
                length: effect.length,
                instigator: effect.instigator.map(id_of),
            });
            say(Delta::Effects(effects.collect()));
        }
        if image.tags != before.tags {
            say(Delta::Tags(names.ids(&image.tags)));
        }
        if (&image.blocked_inputs, image.inhibited) != (&before.blocked_inputs, before.inhibited) {
            say(Delta::Blocks { inputs: names.ids(&image.blocked_inputs), inhibited: image.inhibited });
        }
        if self.contexts != old.contexts {
            say(Delta::Contexts(names.ids(&self.contexts)));
        }
        for (name, json) in self.components.iter().filter(|component| !old.components.contains(component)) {
            say(Delta::Component(names.id(*name), Some(json.clone())));
        }
        for (name, _) in old.components.iter().filter(|old| self.components.iter().all(|new| new.0 != old.0))
        {
            say(Delta::Component(names.id(*name), None));
        }
        if self.pawn != old.pawn {
            say(Delta::Possesses(self.pawn.map(id_of)));
        }
    }
}

fn attributes_since(new: &Image, old: &Image, names: &mut Names, say: &mut impl FnMut(Delta)) {
    let shape = |it: &AttributeDefinition| (it.name, it.min, it.max);
    if new.attributes.iter().map(shape).eq(old.attributes.iter().map(shape)) {
        let pairs = (0..).zip(new.attributes.iter().zip(&old.attributes));
        let changed = pairs.filter(|(_, (new, old))| new.value != old.value);
        return changed.for_each(|(at, (new, _))| say(Delta::Base(at, Number::new(new.value))));
    }
    let attributes = new.attributes.iter().map(|attribute| Attribute {
        name: names.id(attribute.name),
        base: Number::new(attribute.value),
        limits: [attribute.min, attribute.max].map(|limit| {
            limit.map(|limit| match limit {
                Limit::Fixed(value) => Bound::Fixed(Number::new(value)),
                Limit::Attribute(name) => Bound::Attribute(names.id(name)),
            })
        }),
    });
    say(Delta::Attributes(attributes.collect()));
}

fn abilities_since(new: &Image, old: &Image, names: &mut Names, say: &mut impl FnMut(Delta)) {
    let pairs = || new.abilities.iter().zip(&old.abilities);
    if new.abilities.len() == old.abilities.len()
        && pairs().all(|(new, old)| new.name == old.name && new.inputs == old.inputs)
    {
        let changed =
            (0..).zip(pairs()).filter(|(_, (new, old))| (new.recharge, new.run) != (old.recharge, old.run));
        return changed.for_each(|(at, (new, _))| say(Delta::Run(at, new.recharge, new.run)));
    }
    let abilities = new.abilities.iter().map(|ability| Ability {
        name: names.id(ability.name),
        inputs: names.ids(&ability.inputs),
        recharge: ability.recharge,
        run: ability.run,
    });
    say(Delta::Abilities(abilities.collect()));
}
