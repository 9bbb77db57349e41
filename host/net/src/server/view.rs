//! What one client has of the world, and what it gets next.

use std::any::Any;
use std::ops::Range;

use playset::services::vector;
use playset::{Actor, Player, Vec3, World};

use super::names::Audience;
use super::shadow::{Moves, Piece, Shadow};
use crate::columns::{Columns, Row};
use crate::delta::Delta;
use crate::ids::id_of;
use crate::protocol::{Packet, ROOM_FOR_MOVES, Stamp, ToClient, append, encode_in_parts};

/// An actor that is in view stays so up to this part of the view distance, so that it does not flicker.
pub(super) const LINGER: f32 = 1.1;
/// An actor that a client is further behind on than this many bytes is sent whole.
const MOST_OWED: usize = 512;
/// What a budget counts for the headers of an update, and for one pose.
const HEADER_BYTES: f32 = 120.0;
const POSE_BYTES: f32 = 7.0;

/// The settings that decide what a client gets.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub distance: Option<f32>,
    /// Bytes for each update.
    pub budget: Option<f32>,
    pub updates_a_second: f32,
    pub has_rules: bool,
}

/// What the updates of one round share.
#[derive(Default)]
pub(super) struct Scratch {
    relevant: Vec<bool>,
    answers: Vec<(Actor, bool)>,
    /// The places in the round of the actors that there may be something to tell of.
    noted: Vec<usize>,
    /// The places in the round of the actors that wait for the budget, each with its priority.
    waiting: Vec<(f32, usize)>,
    /// The places in the round of those whose moves are sent.
    moving: Vec<usize>,
    /// The last such list, and its packets. The next client often gets the same.
    packed: Option<Vec<usize>>,
    rows: Vec<Row>,
    poses: Vec<Vec<u8>>,
    states: Vec<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct View {
    /// Whether the client has been told to start from nothing.
    has_begun: bool,
    era: u8,
    /// In which form the client has each actor, by its index. Every update reads all of it, so it is kept small.
    has: Vec<Option<Audience>>,
    /// What the budget has held back, in the same order. With no budget it is empty.
    debts: Vec<Option<Box<Debt>>>,
    /// Where its pawn is, or last was.
    eye: Vec3,
    /// How many bytes it may still be sent.
    credit: f32,
    /// How long its last update was.
    length: usize,
}

#[derive(Clone, Default)]
struct Debt {
    /// The deltas that it has missed, unless it is to be sent whole.
    deltas: Option<Vec<u8>>,
    /// Whether it has waited since it was spawned.
    is_new: bool,
    rounds: u32,
    priority: f32,
}

/// An update in the making. Pieces that lie side by side are copied as one.
struct Update {
    bytes: Vec<u8>,
    run: Range<usize>,
}

impl Update {
    #[inline]
    fn add(&mut self, shadow: &Shadow, range: &Range<usize>) {
        if range.start == self.run.end {
            self.run.end = range.end;
        } else if !range.is_empty() {
            self.bytes(shadow);
            self.run = range.clone();
        }
    }

    fn bytes(&mut self, shadow: &Shadow) -> &mut Vec<u8> {
        self.bytes.extend_from_slice(&shadow.round.bytes[std::mem::take(&mut self.run)]);
        &mut self.bytes
    }

    fn len(&self) -> usize {
        self.bytes.len() + self.run.len()
    }
}

impl Piece {
    #[inline]
    fn deltas_for(&self, player: Player) -> (Audience, &Range<usize>) {
        match &self.private {
            Some(private) if self.owner == Some(player) => (Audience::Owner, private),
            _ => (Audience::Anybody, &self.public),
        }
    }
}

impl Scratch {
    pub fn begin_round(&mut self) {
        self.packed = None;
    }

    fn pack_moves(&mut self, shadow: &Shadow) {
        if self.packed.as_ref() == Some(&self.moving) {
            return;
        }
        self.packed.get_or_insert_default().clone_from(&self.moving);
        let pieces = || self.moving.iter().map(|&at| &shadow.round.actors[at]);
        let row = |piece: &Piece| if let Moves::AsPose(row) = piece.moves { Some(row) } else { None };
        self.rows.clear();
        self.rows.extend(pieces().filter_map(row));
        self.poses.clear();
        Columns::pack(&self.rows, ROOM_FOR_MOVES, &mut self.poses);
        let states = pieces().filter(|piece| matches!(piece.moves, Moves::AsState));
        let mut states = states.filter_map(|it| Some((id_of(it.actor), shadow.state(it.actor)?))).peekable();
        self.states = if states.peek().is_some() { encode_in_parts(states) } else { Vec::new() };
    }
}

impl View {
    /// The next update has the whole world.
    pub fn start_over(&mut self) {
        *self = Self { era: self.era.wrapping_add(1), ..Self::default() };
    }

    /// Counts other packets against the budget.
    pub fn spend(&mut self, bytes: usize) {
        self.credit -= bytes as f32;
    }

    /// Works out which of the round's actors the client hears of.
    pub fn look(
        &mut self,
        (world, game): (&mut World, &mut dyn Any),
        player: Player,
        shadow: &Shadow,
        limits: Limits,
        scratch: &mut Scratch,
    ) {
        let (pieces, Scratch { relevant, answers, .. }) = (&shadow.round.actors, scratch);
        let slots = pieces.last().map_or(0, |piece| piece.actor.index() + 1).max(self.has.len());
        self.has.resize(slots, None);
        self.debts.resize(if limits.budget.is_some() { slots } else { 0 }, None);
        let find = |pawn: Actor| pieces.binary_search_by_key(&pawn.index(), |it| it.actor.index()).ok();
        let own = world.pawn(player).and_then(find);
        self.eye = own.and_then(|at| pieces[at].position).unwrap_or(self.eye);

        relevant.clear();
        relevant.resize(pieces.len(), true);
        if limits.distance.is_some() {
            for (is_relevant, piece) in relevant.iter_mut().zip(pieces) {
                let stays = !piece.is_new & self.has[piece.actor.index()].is_some();
                let is_near = self.is_near(piece.position, limits, [1.0, LINGER][usize::from(stays)]);
                *is_relevant = is_near | (piece.owner == Some(player));
            }
        }
        if limits.has_rules {
            let is_asked = |piece: &Piece| !piece.is_controller && piece.owner != Some(player);
            answers.clear();
            answers.extend(
                pieces.iter().zip(&*relevant).filter(|it| is_asked(it.0)).map(|it| (it.0.actor, *it.1)),
            );
            world.with(game).judge_relevancy(player, answers);
            for ((_, is_relevant), answer) in
                pieces.iter().zip(relevant).filter(|it| is_asked(it.0)).zip(answers)
            {
                *is_relevant = answer.1;
            }
        }
    }

    #[inline]
    fn is_near(&self, position: Option<Vec3>, limits: Limits, slack: f32) -> bool {
        position.zip(limits.distance).is_none_or(|(position, distance)| {
            let offset = vector::sub(position, self.eye);
            vector::dot(offset, offset) <= (distance * slack).powi(2)
        })
    }

    /// Gives the packets of this round, after [`look`](Self::look).
    pub fn update(
        &mut self,
        (player, pawn, stamp): (Player, Option<Actor>, Stamp),
        shadow: &mut Shadow,
        limits: Limits,
        scratch: &mut Scratch,
        mut send: impl FnMut(Packet),
    ) {
        let mut update = Update { bytes: Vec::with_capacity(self.length * 2 + 64), run: 0..0 };
        let head = ToClient::Update { stamp, you: id_of(player.controller()), deltas: Vec::new() };
        append(&head, &mut update.bytes);
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if is_first {
            Delta::Anew(self.era).write(&mut update.bytes);
            shadow.write_start(&mut update.bytes);
        } else {
            update.bytes.extend_from_slice(&shadow.round.common);
        }
        let mut despawned = Vec::new();
        for actor in shadow.round.gone.iter().map(|gone| gone.actor) {
            if self.forget(actor) {
                Delta::Despawn(id_of(actor)).write(&mut update.bytes);
                despawned.push(actor);
            }
        }

        scratch.moving.clear();
        scratch.waiting.clear();
        self.note_actors(&shadow.round.actors, scratch);
        for &at in &scratch.noted {
            let piece = &shadow.round.actors[at];
            let debt = self.debts.get(piece.actor.index()).and_then(Option::as_deref);
            let (audience, deltas) = piece.deltas_for(player);
            let is_current = self.has[piece.actor.index()] == Some(audience) && debt.is_none();
            let moves = !matches!(piece.moves, Moves::No);
            if !scratch.relevant[at] {
                if self.forget(piece.actor) {
                    Delta::Leave(id_of(piece.actor)).write(update.bytes(shadow));
                }
            } else if limits.budget.is_some() && !piece.is_controller && piece.owner != Some(player) {
                if !is_current || moves || !deltas.is_empty() {
                    let distance = piece.position.map_or(0.0, |it| vector::distance(it, self.eye));
                    let priority = debt.map_or(0.0, |debt| debt.priority);
                    scratch.waiting.push((priority + 1.0 / (1.0 + distance.min(1e6)), at));
                }
            } else {
                if is_current {
                    update.add(shadow, deltas);
                } else {
                    self.write_actor(at, player, shadow, &mut update);
                }
                if moves {
                    scratch.moving.push(at);
                }
            }
        }
        if let Some(budget) = limits.budget {
            self.share_budget(player, (budget, limits.updates_a_second), shadow, scratch, &mut update);
        }
        let counted = update.len();
        self.write_shown(player, shadow, limits, &despawned, &mut update);
        self.spend(update.len() - counted);
        self.length = if is_first { 0 } else { update.len() };
        send(Packet { reliable: true, bytes: std::mem::take(update.bytes(shadow)) });

        scratch.pack_moves(shadow);
        let mut own = pawn.and_then(|pawn| Some((id_of(pawn), shadow.pose(pawn)?)));
        for part in &scratch.poses {
            send(Packet::poses(self.era, stamp, own.take(), part));
        }
        let mut own = pawn.and_then(|pawn| Some((id_of(pawn), shadow.state(pawn)?)));
        for part in &scratch.states {
            send(Packet::states(self.era, stamp, own.take(), part));
        }
        if own.is_some() {
            send(Packet::states(self.era, stamp, own, &[0]));
        }
    }

    /// Leaves out those that stay out of view, and those that stay as the client has them. Which they are cannot be
    /// predicted, so it takes no branch on that.
    fn note_actors(&self, pieces: &[Piece], Scratch { relevant, noted, .. }: &mut Scratch) {
        let (mut count, may_owe) = (0, !self.debts.is_empty());
        noted.resize(pieces.len(), 0);
        for (at, (piece, &is_relevant)) in pieces.iter().zip(&*relevant).enumerate() {
            let has = self.has[piece.actor.index()];
            let stays_in = is_relevant & piece.is_quiet & (has == Some(Audience::Anybody));
            let stays_out = !is_relevant & has.is_none();
            noted[count] = at;
            count += usize::from(may_owe | !(stays_in | stays_out));
        }
        noted.truncate(count);
    }

    /// Says whether the client had it.
    #[inline]
    fn forget(&mut self, actor: Actor) -> bool {
        self.take_debt(actor);
        self.has.get_mut(actor.index()).and_then(Option::take).is_some()
    }

    #[inline]
    fn take_debt(&mut self, actor: Actor) -> Option<Box<Debt>> {
        self.debts.get_mut(actor.index())?.take()
    }

    /// Brings the client's copy of an actor up to date, whatever it has of it.
    fn write_actor(&mut self, at: usize, player: Player, shadow: &mut Shadow, update: &mut Update) {
        let piece = &shadow.round.actors[at];
        let (actor, (audience, deltas)) = (piece.actor, piece.deltas_for(player));
        let debt = self.take_debt(actor);
        let is_new = piece.is_new || debt.as_ref().is_some_and(|debt| debt.is_new);
        match (self.has[actor.index()].replace(audience), debt.map(|debt| debt.deltas)) {
            (None, _) => {
                let arrive = if is_new { Delta::Spawn } else { Delta::Enter };
                let bytes = update.bytes(shadow);
                shadow.write_arrival(actor, audience, arrive, bytes);
            }
            (Some(had), None) if had == audience => update.add(shadow, deltas),
            (Some(had), Some(Some(missed))) if had == audience && missed.is_empty() => {
                update.add(shadow, deltas)
            }
            (had, missed) => {
                let missed = missed.flatten().filter(|_| had == Some(audience)).map(|mut missed| {
                    missed.extend_from_slice(&shadow.round.bytes[deltas.clone()]);
                    // What was missed may say that it has stopped, and it may have moved on since.
                    shadow.write_place(actor, &mut missed);
                    missed
                });
                let mut whole = Vec::new();
                shadow.write_again(actor, audience, &mut whole);
                update
                    .bytes(shadow)
                    .extend(missed.filter(|missed| missed.len() < whole.len()).unwrap_or(whole));
            }
        }
    }

    /// Sends the waiting actors by priority, for as long as there is credit. A priority grows with each round
    /// that an actor waits, and faster for a near one.
    fn share_budget(
        &mut self,
        player: Player,
        (budget, a_second): (f32, f32),
        shadow: &mut Shadow,
        scratch: &mut Scratch,
        update: &mut Update,
    ) {
        self.credit = (self.credit + budget).clamp(-budget * a_second, budget * 2.0);
        self.credit -= HEADER_BYTES + update.len() as f32;
        scratch.waiting.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        for (place, &(priority, at)) in scratch.waiting.iter().enumerate() {
            let piece = &shadow.round.actors[at];
            let (has, debt) = (self.has[piece.actor.index()], &mut self.debts[piece.actor.index()]);
            // Even if what must be sent takes the whole budget, one goes that has waited for a second.
            let is_starving = place == 0 && debt.as_ref().is_some_and(|it| it.rounds as f32 >= a_second);
            if self.credit > 0.0 || is_starving {
                let moves = match piece.moves {
                    Moves::No => 0.0,
                    Moves::AsPose(_) => POSE_BYTES,
                    Moves::AsState => shadow.state(piece.actor).map_or(0.0, |it| it.bytes.len() as f32 + 4.0),
                };
                let before = update.len();
                self.write_actor(at, player, shadow, update);
                self.credit -= moves + (update.len() - before) as f32;
                scratch.moving.extend((moves > 0.0).then_some(at));
                continue;
            }
            let (audience, deltas) = piece.deltas_for(player);
            let first = || Debt { deltas: Some(Vec::new()), is_new: piece.is_new, ..Debt::default() };
            let debt = debt.get_or_insert_with(|| Box::new(first()));
            (debt.priority, debt.rounds) = (priority, debt.rounds.saturating_add(1));
            debt.deltas.take_if(|missed| has != Some(audience) || missed.len() + deltas.len() > MOST_OWED);
            if let Some(missed) = &mut debt.deltas {
                missed.extend_from_slice(&shadow.round.bytes[deltas.clone()]);
            }
        }
        scratch.moving.sort_unstable();
    }

    /// A cue or an event goes to those who have its actor, or else to those who are near its place.
    fn write_shown(
        &self,
        player: Player,
        shadow: &Shadow,
        limits: Limits,
        despawned: &[Actor],
        update: &mut Update,
    ) {
        let has = |actor: Actor, is_alive: bool| {
            if is_alive { self.has[actor.index()].is_some() } else { despawned.contains(&actor) }
        };
        let hears_all = limits.distance.is_none() && !limits.has_rules;
        for shown in &shadow.round.shown {
            let is_near = || self.is_near(shown.at, limits, 1.0);
            if hears_all || shown.actor.map_or_else(is_near, |actor| has(actor, shown.is_alive)) {
                update.add(shadow, if shown.owner == Some(player) { &shown.private } else { &shown.public });
            }
        }
    }
}
