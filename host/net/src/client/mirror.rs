//! Writes the server's changes into the client's world.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};

use playset::abilities::{AbilityImage, AttributeDefinition, CueEvent, EffectImage, Image, Limit, Moment};
use playset::sdk::{Cause, Cue};
use playset::services::vector;
use playset::{Actor, Context, Diagnostics, EventKind, Name, Player, PlayerKind, World};
use serde_json::json;

use super::names::Names;
use super::track::{Past, Place, Track};
use crate::delta::{Bound, Delta, SentState, Shown, Spawn, Spawned, patch};
use crate::events::emit;
use crate::ids::{ActorId, NameId, ids_at};
use crate::motion::Motions;
use crate::pose::Pose;
use crate::protocol::{MAX_TICK, Stamp, malformed};

/// What an unreliable packet says of the own pawn, and of all that moves.
pub(super) enum Moves {
    Poses(Option<(ActorId, Pose)>, Vec<(ActorId, Pose)>),
    States(Option<(ActorId, SentState)>, Vec<(ActorId, SentState)>),
}

#[derive(Default)]
pub(super) struct Mirror {
    pub names: Names,
    pub motions: Motions,
    copies: BTreeMap<ActorId, Copied>,
    /// The replicated values of the world.
    values: Values,
    /// Whether a possession has changed in this update.
    has_new_pawns: bool,
    stamp: Stamp,
    /// What the server calls the local player.
    own_name: String,
    player_names: BTreeMap<Actor, String>,
    /// The cues and events that were predicted here, each with its key, which the server will send too.
    predicted: VecDeque<(u64, EventKind)>,
}

type Values = BTreeMap<Name, Vec<u8>>;

/// How an actor comes or goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// It is spawned or despawned.
    Life,
    /// It comes into view or leaves it.
    View,
}

struct Copied {
    actor: Actor,
    image: Image,
    contexts: Vec<Name>,
    components: Vec<Name>,
    values: Values,
    /// The pawn that a controller possesses, which may be out of view.
    pawn: Option<ActorId>,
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

    /// What the server calls the local player, once it has said.
    pub fn own_name(&self) -> Option<&str> {
        Some(&*self.own_name).filter(|name| !name.is_empty())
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
                    self.note_place(id, tick, Place::Pose(pose));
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

    pub fn place_others(&mut self, cx: &mut Context, own: Option<Actor>, past: Past) {
        for Copied { actor, track, .. } in self.copies.values_mut() {
            track.advance(past.view);
            if Some(*actor) == own {
                track.forget_shown();
            } else {
                track.show(cx, *actor, past, &mut self.motions);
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
        deltas: Vec<Delta>,
    ) -> Result<(), Diagnostics> {
        let is_anew = matches!(deltas.first(), Some(Delta::Anew(_)));
        if is_anew {
            self.forget_all(world, game, own.1);
        }
        self.stamp = stamp;
        for delta in &deltas {
            match delta {
                Delta::Names(names) => self.names.extend(names)?,
                Delta::PrivateName(id, name) => self.names.add_private(*id, name)?,
                // So that a client of another game says what it lacks.
                Delta::RestsAs(state) => _ = self.place_of(state.clone())?,
                _ => {}
            }
        }
        let applied = self.try_apply(world, game, own, deltas, is_anew);
        world.replica().set_crossing([]);
        applied.ok_or_else(malformed)
    }

    /// The local player stays, with nothing that the server gave it.
    fn forget_all(&mut self, world: &mut World, game: &mut dyn Any, player: Player) {
        let mut replica = world.replica();
        replica.note_seating();
        replica.set_crossing(self.copies.values().map(|copy| copy.actor));
        for mut copy in std::mem::take(&mut self.copies).into_values() {
            if copy.actor == player.controller() {
                copy.clear(world);
            } else {
                world.replica().despawn(copy.actor);
            }
        }
        for key in std::mem::take(&mut self.values).into_keys() {
            world.replica().set_value(key, None, None);
        }
        world.with(game).edit(|_| ());
        self.names.clear();
        self.player_names.clear();
        self.predicted.clear();
    }

    fn try_apply(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        (you, player): (ActorId, Player),
        deltas: Vec<Delta>,
        is_anew: bool,
    ) -> Option<()> {
        let (mut gone, mut arrivals) = (Vec::new(), Vec::new());
        for delta in &deltas {
            match delta {
                Delta::Despawn(id) => gone.push((*id, Way::Life)),
                Delta::Leave(id) => gone.push((*id, Way::View)),
                Delta::Spawn(spawn) => arrivals.push((&**spawn, Way::Life)),
                Delta::Enter(spawn) => arrivals.push((&**spawn, Way::View)),
                _ => {}
            }
        }
        self.despawn(world, game, player, &gone)?;
        let has_arrivals = !arrivals.is_empty();
        self.spawn(world, game, (you, player), arrivals, is_anew)?;

        let (former, mut about, mut shown) = (world.pawn(player), None, Vec::new());
        // Whatever a cleared actor is not given again goes at the end, so that what stays never lapses.
        let mut cleared = Vec::new();
        for delta in deltas {
            match delta {
                Delta::Actor(index) => about = Some(*self.copies.range(ids_at(index)?).next()?.0),
                Delta::Spawn(spawn) | Delta::Enter(spawn) => about = Some(spawn.id),
                Delta::World => about = None,
                Delta::Shown(name, id, what) => shown.push((name, id, *what)),
                Delta::Despawn(_) | Delta::Leave(_) | Delta::Anew(_) => {}
                Delta::Names(_) | Delta::PrivateName(..) => {}
                Delta::Value(key, value) => self.set_value(world, about, key, |_| Some(value))?,
                Delta::Patch(key, bytes) => self.set_value(world, about, key, |old| {
                    let mut value = old?;
                    patch(&mut value, &bytes).map(|()| Some(value))
                })?,
                Delta::Clear => {
                    let copy = self.copies.get_mut(&about?)?;
                    cleared.push((
                        about?,
                        std::mem::take(&mut copy.components),
                        std::mem::take(&mut copy.values),
                    ));
                    (copy.image, copy.contexts, copy.is_stale) = (Image::default(), Vec::new(), true);
                    self.change(world, about?, Delta::Possesses(None))?;
                }
                delta => self.change(world, about?, delta)?,
            }
        }
        for (id, components, values) in cleared {
            let (copy, mut replica) = (self.copies.get(&id)?, world.replica());
            for name in components.into_iter().filter(|name| !copy.components.contains(name)) {
                replica.set_component(copy.actor, name, None);
            }
            for key in values.into_keys().filter(|key| !copy.values.contains_key(key)) {
                replica.set_value(key, Some(copy.actor), None);
            }
        }
        if std::mem::take(&mut self.has_new_pawns) || has_arrivals {
            self.possess(world);
        }
        world.with(game).edit(|_| ());
        self.refresh(world, player, former);
        for (name, id, shown) in shown {
            self.show(world, name, id, shown)?;
        }
        if has_arrivals {
            // What handlers hear of a newcomer's state is part of its arrival.
            world.with(game).edit(|_| ());
        }
        let forgotten = self.stamp.confirmed.saturating_sub((world.config().tick_rate.hertz() / 2).into());
        while self.predicted.pop_front_if(|it| it.0 < forgotten).is_some() {}
        Some(())
    }

    fn despawn(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        own: Player,
        gone: &[(ActorId, Way)],
    ) -> Option<()> {
        let mut leaving = Vec::new();
        for &(id, way) in gone {
            let actor = self.copies.remove(&id).filter(|copy| copy.actor != own.controller())?.actor;
            self.player_names.remove(&actor);
            world.replica().despawn(actor);
            if way == Way::View {
                emit(world, "view", Some(actor), json!({ "what": "left" }));
                leaving.push(actor);
            }
        }
        world.replica().set_crossing(leaving);
        // A newcomer may have the name of one that goes.
        world.with(game).edit(|_| ());
        Some(())
    }

    fn spawn(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        (you, player): (ActorId, Player),
        mut arrivals: Vec<(&Spawn, Way)>,
        is_anew: bool,
    ) -> Option<()> {
        if let Some((own, _)) = arrivals.iter().find(|(spawn, _)| spawn.id == you) {
            self.own_name.clone_from(&own.name);
        }
        let local_name = world.player_name(player)?.to_owned();
        let (mut placed, mut entering) = (Vec::new(), Vec::new());
        // Players come first, since a pawn has its player's name and would take it away.
        arrivals.sort_by_key(|(spawn, _)| matches!(spawn.kind, Spawned::Actor(_)));
        for (spawn, way) in arrivals {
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
            if way == Way::View {
                entering.push(actor);
                if !is_anew {
                    emit(world, "view", Some(actor), json!({ "what": "entered" }));
                }
            }
            let pose = Pose::from(spawn.pose);
            self.copies
                .insert(spawn.id, Copied::new(actor, Track::new(self.stamp.tick, pose)))
                .is_none()
                .then_some(())?;
            placed.push((actor, pose));
        }
        world.replica().set_crossing(entering);
        if !placed.is_empty() {
            world.with(game).edit(|cx| placed.into_iter().for_each(|(actor, pose)| pose.write(cx, actor)));
        }
        Some(())
    }

    /// `change` gets the old value and gives the new one, or `None` if it makes no sense.
    fn set_value(
        &mut self,
        world: &mut World,
        about: Option<ActorId>,
        key: NameId,
        change: impl FnOnce(Option<Vec<u8>>) -> Option<Option<Vec<u8>>>,
    ) -> Option<()> {
        let (actor, values) = match about {
            Some(id) => self.copies.get_mut(&id).map(|copy| (Some(copy.actor), &mut copy.values))?,
            None => (None, &mut self.values),
        };
        let key = self.names.name(key)?;
        let value = change(values.remove(&key))?;
        world.replica().set_value(key, actor, value.as_deref());
        values.extend(value.map(|value| (key, value)));
        Some(())
    }

    /// Gives each player the pawn that it has on the server, if that is in view.
    fn possess(&mut self, world: &mut World) {
        for copy in self.copies.values() {
            let (player, pawn) =
                (Player::from_controller(copy.actor), copy.pawn.and_then(|id| self.actor(id)));
            if world.pawn(player) != pawn {
                world.replica().possess(player, pawn);
            }
        }
    }

    fn change(&mut self, world: &mut World, id: ActorId, delta: Delta) -> Option<()> {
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
                let name = names.name(name)?;
                copy.components.retain(|&held| held != name);
                copy.components.extend(json.is_some().then_some(name));
                world.replica().set_component(actor, name, json.as_deref());
            }
            Delta::Possesses(pawn) => (copy.pawn, self.has_new_pawns) = (pawn, true),
            Delta::Away(is_away) => world.replica().set_away(Player::from_controller(actor), is_away),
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

impl Copied {
    fn new(actor: Actor, track: Track) -> Self {
        let (image, contexts, components, values) = Default::default();
        Self { actor, image, contexts, components, values, pawn: None, track, is_stale: true }
    }

    /// Takes back its components and values.
    fn clear(&mut self, world: &mut World) {
        for name in self.components.drain(..) {
            world.replica().set_component(self.actor, name, None);
        }
        for key in std::mem::take(&mut self.values).into_keys() {
            world.replica().set_value(key, Some(self.actor), None);
        }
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
        Delta::WholeBase(at, base) => image.attributes.get_mut(at as usize)?.value = base.into(),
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
        _ => {}
    }
    Some(())
}
