//! The world as it was at the last update. What has changed since is encoded once for each actor, and each client's
//! update is put together from those pieces.

use std::any::Any;
use std::ops::Range;

use playset::replica::Visibility;
use playset::{Actor, EventKind, Name, Player, PlayerKind, Vec3, World};

use super::holdings::{Holdings, refill};
use super::names::{Audience, Names};
use super::secrets::Secrets;
use crate::columns::Row;
use crate::delta::{Delta, Number, SentState, Shown, Spawn, Spawned};
use crate::ids::id_of;
use crate::motion::{Motions, State};
use crate::pose::Pose;

type Values = Vec<(Name, Vec<u8>)>;

#[derive(Default)]
pub(super) struct Shadow {
    pub names: Names,
    pub motions: Motions,
    pub secrets: Secrets,
    /// The last update.
    pub round: Round,
    /// By the index of each actor.
    seen: Vec<Option<Seen>>,
    /// The world's own values.
    world: Holdings,
    scratch: Holdings,
    /// The replicated values as they are now: the world's, and then each actor's by its index.
    values: Vec<Values>,
}

/// The pieces of one update. Each range is of `bytes`.
#[derive(Default)]
pub(super) struct Round {
    pub bytes: Vec<u8>,
    /// The new names, and the world's values.
    pub common: Vec<u8>,
    /// Those that have been despawned.
    pub gone: Vec<Gone>,
    /// Every actor, by index.
    pub actors: Vec<Piece>,
    pub shown: Vec<ShownPiece>,
}

pub(super) struct Gone {
    pub actor: Actor,
    pub owner: Option<Player>,
}

pub(super) struct Piece {
    pub actor: Actor,
    /// The remote player whose pawn or controller it is.
    pub owner: Option<Player>,
    /// A controller, and whatever the scene has not placed, is nowhere.
    pub position: Option<Vec3>,
    pub is_controller: bool,
    pub is_new: bool,
    /// Whether it is the same for everybody, and as it was.
    pub is_quiet: bool,
    pub moves: Moves,
    /// What has changed, for anybody.
    pub public: Range<usize>,
    /// The same for its owner, if the mode has secrets for owners.
    pub private: Option<Range<usize>>,
}

pub(super) enum Moves {
    No,
    AsPose(Row),
    AsState,
}

/// A cue or an event.
pub(super) struct ShownPiece {
    pub actor: Option<Actor>,
    /// Whether that is among the round's actors.
    pub is_alive: bool,
    pub at: Option<Vec3>,
    /// The actor's owner, who gets `private` in place of `public`. Either may be empty.
    pub owner: Option<Player>,
    pub public: Range<usize>,
    pub private: Range<usize>,
}

struct Seen {
    actor: Actor,
    name: String,
    class: Name,
    player: Option<PlayerKind>,
    owner: Option<Player>,
    pose: Pose,
    /// If it has one, this travels and the pose does not.
    state: Option<SentState>,
    is_moving: bool,
    public: Holdings,
    private: Option<Box<Holdings>>,
}

impl Shadow {
    /// Forgets the world, but for its names.
    pub fn clear(&mut self) {
        (self.seen, self.world) = Default::default();
    }

    /// Catches up with the world, and notes what changed in [`round`](Self::round).
    pub fn advance(&mut self, world: &mut World, game: &mut dyn Any, rewind: u64, sight: Option<f32>) {
        world.with(game).edit(|_| ());
        let actors = Vec::from_iter(world.actors());
        let places = world.with(game).edit(|cx| {
            Vec::from_iter(actors.iter().map(|&it| (it, Pose::find(cx, it), self.motions.read(cx, it))))
        });
        let positions =
            places.iter().map(|(actor, pose, _)| (*actor, pose.unwrap_or(Pose::UNPLACED).position));
        world.replica().remember(positions.collect(), rewind, sight);

        let Round { bytes, common, gone, actors, shown } = &mut self.round;
        bytes.clear();
        common.clear();
        gone.clear();
        actors.clear();
        shown.clear();
        let despawned =
            self.seen.iter_mut().filter_map(|it| it.take_if(|it| world.class(it.actor).is_none()));
        gone.extend(despawned.map(|Seen { actor, owner, .. }| Gone { actor, owner }));
        self.sort_values(world);
        let has_private = self.secrets.has_some_for_owners();
        for (actor, pose, state) in places {
            self.advance_actor(world, actor, pose, state, has_private);
        }
        for event in world.replica().take_shown() {
            self.add_shown(world, event);
        }

        let mut values = Vec::new();
        let mut now = Holdings::default();
        refill(&mut now.values, self.values[0].iter().map(|(key, value)| (*key, &value[..])));
        self.secrets.withhold(&mut now, Visibility::All, world.abilities().definitions());
        now.write_since(&self.world, &mut self.names.writer(Audience::Anybody, &mut values));
        self.world = now;
        self.names.write_new(&mut self.round.common);
        if !values.is_empty() {
            Delta::World.write(&mut self.round.common);
            self.round.common.append(&mut values);
        }
    }

    /// What a client with nothing needs in place of [`Round::common`].
    pub fn write_start(&mut self, bytes: &mut Vec<u8>) {
        self.names.write_all_sent(bytes);
        Delta::World.write(bytes);
        self.world.write_since(&Holdings::default(), &mut self.names.writer(Audience::Anybody, bytes));
    }

    /// An actor that a client does not have yet, with all that it has. `arrive` says in which way it comes.
    pub fn write_arrival(
        &mut self,
        actor: Actor,
        audience: Audience,
        arrive: fn(Box<Spawn>) -> Delta,
        bytes: &mut Vec<u8>,
    ) {
        let Some(seen) = &self.seen[actor.index()] else { return };
        let kind = match seen.player {
            None => Spawned::Actor(self.names.id(seen.class)),
            Some(PlayerKind::Bot) => Spawned::Bot,
            Some(_) => Spawned::Person,
        };
        let spawn = Spawn { id: id_of(actor), name: seen.name.clone(), kind, pose: seen.pose.rounded() };
        arrive(Box::new(spawn)).write(bytes);
        if seen.state.is_some() {
            seen.rest().write(bytes);
        }
        seen.write_holdings(audience, &mut self.names, bytes);
    }

    /// All that an actor has, for a client that has it in some other state.
    pub fn write_again(&mut self, actor: Actor, audience: Audience, bytes: &mut Vec<u8>) {
        let Some(seen) = &self.seen[actor.index()] else { return };
        for delta in [Delta::Actor(actor.index() as u32), Delta::Clear, seen.rest()] {
            delta.write(bytes);
        }
        seen.write_holdings(audience, &mut self.names, bytes);
    }

    /// Where the actor that was last named is now.
    pub fn write_place(&self, actor: Actor, bytes: &mut Vec<u8>) {
        if let Some(seen) = self.get(actor) {
            seen.rest().write(bytes);
        }
    }

    /// The exact pose of an actor that has no motion state.
    pub fn pose(&self, actor: Actor) -> Option<Pose> {
        Some(self.get(actor).filter(|seen| seen.state.is_none())?.pose)
    }

    pub fn state(&self, actor: Actor) -> Option<&SentState> {
        self.get(actor)?.state.as_ref()
    }

    fn get(&self, actor: Actor) -> Option<&Seen> {
        self.seen.get(actor.index())?.as_ref().filter(|seen| seen.actor == actor)
    }

    fn sort_values(&mut self, world: &mut World) {
        let replica = world.replica();
        let place = |actor: Option<Actor>| actor.map_or(0, |actor| actor.index() + 1);
        let mut all = Vec::from_iter(replica.values().map(|(key, actor, value)| (place(actor), key, value)));
        all.sort_unstable_by_key(|it| (it.0, it.1));
        let places = all.last().map_or(0, |it| it.0) + 1;
        self.values.resize_with(places, Vec::new);
        let mut rest = &all[..];
        for (place, values) in self.values.iter_mut().enumerate() {
            let own =
                rest.split_off(..rest.iter().take_while(|it| it.0 == place).count()).unwrap_or_default();
            refill(values, own.iter().map(|&(_, key, value)| (key, value)));
        }
    }

    fn advance_actor(
        &mut self,
        world: &mut World,
        actor: Actor,
        place: Option<Pose>,
        state: Option<State>,
        has_private: bool,
    ) {
        let Some(class) = world.class(actor) else { return };
        let (player, pose) = (Player::from_controller(actor), place.unwrap_or(Pose::UNPLACED));
        if self.seen.len() <= actor.index() {
            self.seen.resize_with(actor.index() + 1, || None);
        }
        let is_new = self.seen[actor.index()].is_none();
        let seen = self.seen[actor.index()].get_or_insert_with(|| {
            let name = world.player_name(player).or(world.actor_name(actor)).unwrap_or_default().to_owned();
            let (player, public, owner, state) = (world.player_kind(player), Holdings::default(), None, None);
            self.names.id(class);
            Seen { actor, name, class, player, owner, pose, state, is_moving: false, public, private: None }
        });
        seen.owner = world.player_of(actor).filter(|&it| world.player_kind(it) == Some(PlayerKind::Remote));
        let state = state
            .map(|state| SentState { kind: self.names.id(self.motions.name(&state)), bytes: state.bytes });
        let rest = seen.advance(pose, state);

        let values = self.values.get(actor.index() + 1).map_or(&[][..], Vec::as_slice);
        let mut write = |known: &mut Holdings, audience: Audience, most: Visibility| {
            let bytes = &mut self.round.bytes;
            self.scratch.capture(world, actor, values);
            self.secrets.withhold(&mut self.scratch, most, world.abilities().definitions());
            let start = bytes.len();
            Delta::Actor(actor.index() as u32).write(bytes);
            let named = bytes.len();
            if let Some(rest) = &rest {
                rest.write(bytes);
            }
            self.scratch.write_since(known, &mut self.names.writer(audience, bytes));
            std::mem::swap(&mut self.scratch, known);
            bytes.truncate(if bytes.len() == named { start } else { bytes.len() });
            start..bytes.len()
        };
        let public = write(&mut seen.public, Audience::Anybody, Visibility::All);
        seen.private = (has_private && seen.owner.is_some()).then(|| seen.private.take().unwrap_or_default());
        let private = seen.private.as_mut().map(|known| write(known, Audience::Owner, Visibility::Owner));

        let moves = match seen.state {
            _ if !seen.is_moving => Moves::No,
            Some(_) => Moves::AsState,
            None => Moves::AsPose(Row::new(id_of(actor), pose)),
        };
        let (owner, is_controller) = (seen.owner, seen.player.is_some());
        let position = place.filter(|_| !is_controller).map(|pose| pose.position);
        self.round.actors.push(Piece {
            actor,
            owner,
            position,
            is_controller,
            is_new,
            is_quiet: !seen.is_moving && public.is_empty() && private.is_none(),
            moves,
            public,
            private,
        });
    }

    fn add_shown(&mut self, world: &World, event: EventKind) {
        let (name, actor, at, (whole, magnitude)) = match &event {
            EventKind::Cue { cue, .. } => {
                (cue.name, cue.actor, cue.at, self.secrets.of_cue(cue, world.abilities().definitions()))
            }
            &EventKind::Pack { name, actor, .. } => {
                (name, actor, None, (self.secrets.of(name), Visibility::All))
            }
            _ => return,
        };
        let gone = |actor| self.round.gone.iter().find(|gone| gone.actor == actor)?.owner;
        let owner = actor.and_then(|actor| self.get(actor).map_or_else(|| gone(actor), |seen| seen.owner));
        let mut write = |audience: Audience, most: Visibility| {
            let shown = match &event {
                _ if whole > most => return 0..0,
                EventKind::Cue { cue, .. } => Shown::Cue {
                    at: cue.at,
                    to: cue.to,
                    magnitude: Number::new(if magnitude > most { 0.0 } else { cue.magnitude }),
                    instigator: cue.cause().instigator.map(id_of),
                },
                EventKind::Pack { fields, .. } => {
                    Shown::Event(serde_json::to_string(fields).unwrap_or_default())
                }
                _ => return 0..0,
            };
            let start = self.round.bytes.len();
            let mut out = self.names.writer(audience, &mut self.round.bytes);
            let name = out.id(name);
            out.say(Delta::Shown(name, actor.map(id_of), Box::new(shown)));
            start..self.round.bytes.len()
        };
        let public = write(Audience::Anybody, Visibility::All);
        let private = match owner.is_some() && [whole, magnitude].contains(&Visibility::Owner) {
            true => write(Audience::Owner, Visibility::Owner),
            false => public.clone(),
        };
        let is_alive = actor.is_some_and(|actor| self.get(actor).is_some());
        self.round.shown.push(ShownPiece { actor, is_alive, at, owner, public, private });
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

    fn write_holdings(&self, audience: Audience, names: &mut Names, bytes: &mut Vec<u8>) {
        let private = self.private.as_deref().filter(|_| audience == Audience::Owner);
        private.unwrap_or(&self.public).write_since(&Holdings::default(), &mut names.writer(audience, bytes));
    }
}
