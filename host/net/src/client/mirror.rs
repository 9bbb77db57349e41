//! Writes the server's changes into the client's world.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};

use playset::abilities::{AbilityImage, AttributeDefinition, CueEvent, EffectImage, Image, Limit, Moment};
use playset::sdk::{Cause, Cue};
use playset::services::vector;
use playset::{Actor, Context, Diagnostics, EventKind, Name, Player, PlayerKind, TickRate, World};

use super::names::Names;
use super::track::{Place, Track};
use crate::delta::{Bound, Changes, Delta, SentState, Shown, Spawn, Spawned};
use crate::ids::{ActorId, NameId};
use crate::motion::Motions;
use crate::pose::{Pose, Rounded};
use crate::protocol::{MAX_TICK, malformed};

/// When the server sent something, and the last of the client's keys that it had played by then.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    pub tick: u64,
    pub confirmed: u64,
}

/// What an unreliable packet says of the own pawn, and of all that moves.
pub(super) enum Moves {
    Poses(Option<(ActorId, Pose)>, Vec<(ActorId, Rounded)>),
    States(Option<(ActorId, SentState)>, Vec<(ActorId, SentState)>),
}

#[derive(Default)]
pub(super) struct Mirror {
    pub names: Names,
    pub motions: Motions,
    copies: BTreeMap<ActorId, Copied>,
    stamp: Stamp,
    /// What the server calls the local player.
    own_name: String,
    player_names: BTreeMap<Actor, String>,
    /// The cues and events that were predicted here, each with its key, which the server will send too.
    predicted: VecDeque<(u64, EventKind)>,
}

struct Copied {
    actor: Actor,
    image: Image,
    contexts: Vec<Name>,
    track: Track,
    /// Whether the world may differ from `image`.
    is_stale: bool,
}

impl Mirror {
    pub fn actor(&self, id: ActorId) -> Option<Actor> {
        Some(self.copies.get(&id)?.actor)
    }

    pub fn player_name(&self, player: Player) -> Option<&str> {
        self.player_names.get(&player.controller()).map(String::as_str)
    }

    pub fn confirmed(&self) -> u64 {
        self.stamp.confirmed
    }

    /// The definitions have changed.
    pub fn touch_all(&mut self) {
        self.copies.values_mut().for_each(|copy| copy.is_stale = true);
    }

    /// Notes what has happened to the player's own actors since the last call as predicted under this key.
    pub fn note_predictions(&mut self, world: &mut World, player: Player, key: u64) {
        let (pawn, mut replica) = (world.pawn(player), world.replica());
        pawn.into_iter().chain([player.controller()]).for_each(|actor| replica.note_predictions(actor, key));
        self.predicted.extend(replica.take_shown().into_iter().map(|event| (key, event)));
    }

    /// `None` if the packet has overtaken the one with the state's name.
    fn place_of(&self, SentState { kind, bytes }: SentState) -> Result<Option<Place>, Diagnostics> {
        let Some(name) = self.names.name(kind) else { return Ok(None) };
        Ok(Some(Place::State(self.motions.accept(name, bytes)?)))
    }

    /// Gives where the own pawn is, if the packet says so.
    pub fn note_moves(&mut self, tick: u64, moves: Moves) -> Result<Option<(ActorId, Place)>, Diagnostics> {
        match moves {
            Moves::Poses(own, moving) => {
                for (id, pose) in moving {
                    self.note_place(id, tick, Place::Pose(pose.into()));
                }
                Ok(own.map(|(id, pose)| (id, Place::Pose(pose))))
            }
            Moves::States(own, moving) => {
                for (id, state) in moving {
                    if let Some(place) = self.place_of(state)? {
                        self.note_place(id, tick, place);
                    }
                }
                let Some((id, state)) = own else { return Ok(None) };
                Ok(self.place_of(state)?.map(|place| (id, place)))
            }
        }
    }

    fn note_place(&mut self, id: ActorId, tick: u64, place: Place) {
        if let Some(copy) = self.copies.get_mut(&id) {
            copy.track.pass(tick, place);
        }
    }

    pub fn place_again(&mut self, actor: Actor) {
        if let Some(copy) = self.copies.values_mut().find(|copy| copy.actor == actor) {
            copy.track.forget_shown();
        }
    }

    pub fn place_others(&mut self, cx: &mut Context, own: Option<Actor>, view: u64, rate: TickRate) {
        for Copied { actor, track, .. } in self.copies.values_mut() {
            track.advance(view);
            if Some(*actor) == own {
                track.forget_shown();
            } else {
                track.show(cx, *actor, view, rate, &mut self.motions);
            }
        }
    }

    /// `own` is the local player, with its controller's id on the server.
    pub fn apply(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        own: (ActorId, Player),
        stamp: Stamp,
        changes: Changes,
    ) -> Result<(), Diagnostics> {
        self.names.extend(&changes.names)?;
        self.stamp = stamp;
        // So that a client of another game says what it lacks.
        for (_, delta) in &changes.actors {
            if let Delta::RestsAs(state) = delta {
                self.place_of(state.clone())?;
            }
        }
        self.try_apply(world, game, own, changes).ok_or_else(malformed)
    }

    fn try_apply(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        (you, player): (ActorId, Player),
        changes: Changes,
    ) -> Option<()> {
        for id in changes.despawned {
            let actor = self.copies.remove(&id).filter(|copy| copy.actor != player.controller())?.actor;
            self.player_names.remove(&actor);
            world.replica().despawn(actor);
        }
        // A newcomer may have the name of one that goes.
        world.with(game).edit(|_| ());
        self.spawn(world, game, (you, player), &changes.spawned)?;

        let former = world.pawn(player);
        for (id, delta) in changes.actors {
            self.change(world, id, delta)?;
        }
        for (key, id, value) in changes.values {
            let actor = id.map_or(Some(None), |id| self.actor(id).map(Some))?;
            world.replica().set_value(self.names.name(key)?, actor, value.as_deref());
        }
        world.with(game).edit(|_| ());
        self.refresh(world, player, former);
        for (name, id, shown) in changes.shown {
            self.show(world, name, id, shown)?;
        }
        let forgotten = self.stamp.confirmed.saturating_sub((world.config().tick_rate.hertz() / 2).into());
        while self.predicted.pop_front_if(|it| it.0 < forgotten).is_some() {}
        Some(())
    }

    fn spawn(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        (you, player): (ActorId, Player),
        spawned: &[Spawn],
    ) -> Option<()> {
        if let Some(own) = spawned.iter().find(|spawn| spawn.id == you) {
            self.own_name.clone_from(&own.name);
        }
        let local_name = world.player_name(player)?.to_owned();
        let mut placed = Vec::new();
        // Players come first, since a pawn has its player's name and would take it away.
        let (actors, players): (Vec<_>, _) =
            spawned.iter().partition(|it| matches!(it.kind, Spawned::Actor(_)));
        for spawn in players.into_iter().chain(actors) {
            // The own pawn has the local player's name, as it has with no network, and a namesake makes way.
            let name = match &spawn.name {
                name if *name == self.own_name => local_name.clone(),
                name if *name == local_name => format!("{name}1"),
                name => name.clone(),
            };
            let mut add =
                |kind| world.add_named_player(&name, kind).unwrap_or_else(|_| world.add_player(kind));
            let actor = match spawn.kind {
                _ if spawn.id == you => player.controller(),
                Spawned::Person => add(PlayerKind::Remote).controller(),
                Spawned::Bot => add(PlayerKind::Bot).controller(),
                Spawned::Actor(class) => world.replica().spawn(self.names.name(class)?, &name).ok()?,
            };
            if !matches!(spawn.kind, Spawned::Actor(_)) {
                self.player_names.insert(actor, spawn.name.clone());
            }
            let (pose, image) = (Pose::from(spawn.pose), Image::default());
            let track = Track::new(self.stamp.tick, pose);
            let copy = Copied { actor, image, contexts: Vec::new(), track, is_stale: true };
            self.copies.insert(spawn.id, copy).is_none().then_some(())?;
            placed.push((actor, pose));
        }
        if !placed.is_empty() {
            world.with(game).edit(|cx| placed.into_iter().for_each(|(actor, pose)| pose.write(cx, actor)));
        }
        Some(())
    }

    fn change(&mut self, world: &mut World, id: ActorId, delta: Delta) -> Option<()> {
        let pawn = match delta {
            Delta::Possesses(Some(pawn)) => Some(self.actor(pawn)?),
            _ => None,
        };
        let rest = match &delta {
            Delta::Rests(pose) => Some(Place::Pose((*pose).into())),
            Delta::RestsAs(state) => Some(self.place_of(state.clone()).ok()??),
            _ => None,
        };
        let instigators = match &delta {
            Delta::Effects(effects) => Vec::from_iter(effects.iter().map(|it| self.actor(it.instigator?))),
            _ => Vec::new(),
        };
        let (copy, names) = (self.copies.get_mut(&id)?, &self.names);
        let (actor, image) = (copy.actor, &mut copy.image);
        copy.is_stale |= rest.is_none() && !matches!(delta, Delta::Component(..));
        match delta {
            Delta::Rests(_) | Delta::RestsAs(_) => copy.track.rest(self.stamp.tick, rest?),
            Delta::Component(name, json) => {
                world.replica().set_component(actor, names.name(name)?, json.as_deref())
            }
            Delta::Possesses(_) => world.replica().possess(Player::from_controller(actor), pawn),
            Delta::Contexts(contexts) => copy.contexts = names.names(&contexts)?,
            delta => change_image(image, delta, names, &instigators)?,
        }
        Some(())
    }

    /// The player's own actors are set anew each time, since that is what takes back a refused prediction.
    fn refresh(&mut self, world: &mut World, player: Player, former: Option<Actor>) {
        let Stamp { tick, confirmed } = self.stamp;
        let ahead = if confirmed == 0 { 0 } else { world.ticks() - confirmed };
        let (pawn, mut replica) = (world.pawn(player), world.replica());
        for copy in self.copies.values_mut() {
            let is_own = Some(copy.actor) == pawn || copy.actor == player.controller();
            let is_stale = std::mem::take(&mut copy.is_stale);
            if is_own {
                replica.mirror(
                    copy.actor,
                    &copy.image,
                    Moment { tick: tick + ahead, confirmed: Some(confirmed) },
                );
            } else if is_stale || Some(copy.actor) == former {
                replica.mirror(copy.actor, &copy.image, Moment { tick, confirmed: None });
            }
            if is_stale {
                replica.set_contexts(copy.actor, &copy.contexts);
            }
        }
    }

    fn show(&mut self, world: &mut World, name: NameId, id: Option<ActorId>, shown: Shown) -> Option<()> {
        let (name, actor) = (self.names.name(name)?, id.and_then(|id| self.actor(id)));
        let event = match shown {
            Shown::Cue { at, to, magnitude, instigator } => {
                let cause =
                    instigator.and_then(|id| self.actor(id)).map_or(Cause::NONE, |by| Cause::NONE.by(by));
                let mut cue = Cue::new(name).magnitude(magnitude.finite().unwrap_or(0.0)).with_cause(cause);
                let finite = |point: &[f32; 3]| point.iter().all(|axis| axis.is_finite());
                (cue.actor, cue.at, cue.to) = (actor, at.filter(finite), to.filter(finite));
                EventKind::Cue { cue: Box::new(cue), what: CueEvent::Executed }
            }
            Shown::Event(json) => EventKind::Pack { name, actor, fields: serde_json::from_str(&json).ok()? },
        };
        match self.predicted.iter().position(|(_, predicted)| is_same(predicted, &event)) {
            Some(at) => _ = self.predicted.remove(at),
            None => world.replica().emit(event),
        }
        Some(())
    }
}

/// Whether the server's cue or event is one that was predicted. With no actor to say whose it is, its place or
/// its fields must fit too.
fn is_same(predicted: &EventKind, actual: &EventKind) -> bool {
    /// How far off a predicted place may be, in metres.
    const NEAR: f32 = 2.0;
    match (predicted, actual) {
        (EventKind::Cue { cue: own, .. }, EventKind::Cue { cue, .. }) => {
            let is_near = own.at.zip(cue.at).is_none_or(|(own, at)| vector::distance(own, at) <= NEAR);
            (own.name, own.actor) == (cue.name, cue.actor) && (cue.actor.is_some() || is_near)
        }
        (
            EventKind::Pack { name: own_name, actor: own_actor, fields: own_fields },
            EventKind::Pack { name, actor, fields },
        ) => (own_name, own_actor) == (name, actor) && (actor.is_some() || own_fields == fields),
        _ => false,
    }
}

/// `instigators` has that of each effect of the delta.
fn change_image(image: &mut Image, delta: Delta, names: &Names, instigators: &[Option<Actor>]) -> Option<()> {
    let limit = |bound: Option<Bound>| match bound {
        None => Some(None),
        Some(Bound::Fixed(value)) => value.finite().map(|value| Some(Limit::Fixed(value))),
        Some(Bound::Attribute(name)) => names.name(name).map(|name| Some(Limit::Attribute(name))),
    };
    match delta {
        Delta::Base(at, base) => image.attributes.get_mut(at as usize)?.value = base.finite()?,
        Delta::Run(at, recharge, run) => {
            let ability = image.abilities.get_mut(at as usize)?;
            (ability.recharge, ability.run) = (recharge, run);
        }
        Delta::Attributes(attributes) => {
            image.attributes.clear();
            for sent in attributes {
                let mut attribute = AttributeDefinition::new(names.name(sent.name)?, sent.base.finite()?);
                (attribute.min, attribute.max) = (limit(sent.limits[0])?, limit(sent.limits[1])?);
                image.attributes.iter().all(|other| other.name != attribute.name).then_some(())?;
                image.attributes.push(attribute);
            }
        }
        Delta::Abilities(abilities) => {
            let abilities = abilities.into_iter().map(|it| {
                let (name, inputs) = (names.name(it.name)?, names.names(&it.inputs)?);
                Some(AbilityImage { name, inputs, recharge: it.recharge, run: it.run })
            });
            image.abilities = abilities.collect::<Option<_>>()?;
        }
        Delta::Effects(effects) => {
            let effects = effects.into_iter().zip(instigators).map(|(it, &instigator)| {
                Some(EffectImage {
                    id: it.id,
                    name: names.name(it.name)?,
                    owned: it.owned,
                    applications: it.applications,
                    amounts: it.amounts.into_iter().map(|amount| amount.finite()).collect::<Option<_>>()?,
                    ends: it.ends.map(|ends| ends.min(MAX_TICK)),
                    length: it.length,
                    instigator,
                })
            });
            image.effects = effects.collect::<Option<_>>()?;
        }
        Delta::Tags(tags) => image.tags = names.names(&tags)?,
        Delta::Blocks { inputs, inhibited } => {
            (image.blocked_inputs, image.inhibited) = (names.names(&inputs)?, inhibited)
        }
        Delta::Rests(_)
        | Delta::RestsAs(_)
        | Delta::Contexts(_)
        | Delta::Component(..)
        | Delta::Possesses(_) => {}
    }
    Some(())
}
