//! What a world notes for its network layer, and what it remembers of what remote players saw.

use playset_abilities::{Activation, Start, TargetEvent};
use playset_catalog::Side;
use playset_core::{Actor, Name, Player, Vec3};
use playset_sdk::{PlayerKind, Role};
use playset_services::vector;

use super::State;
use crate::EventKind;
use crate::mode::Identity;
use crate::world::link::Request;
use crate::world::units::UnitId;

/// What moves faster than this, in metres a second, has jumped, and was never in between.
const JUMP_SPEED: f32 = 60.0;

impl State {
    /// Emits a cue or a pack's event. If it `travels`, the network layer hears of it too.
    pub(in crate::world) fn show(&mut self, kind: EventKind, travels: bool) {
        if travels && self.link.is_on {
            self.link.shown.push(kind.clone());
        }
        if self.config().role.has_display() || !matches!(kind, EventKind::Cue { .. }) {
            self.emit(kind);
        }
    }

    pub(in crate::world) fn is_client_only(&self, unit: UnitId) -> bool {
        let Some(identity) = self.units.get(unit).map(|unit| &unit.declared.identity) else { return false };
        let mut packs =
            identity.feature().into_iter().chain(identity.code()).filter_map(|it| self.mode.feature(it));
        packs.any(|feature| feature.planned.pack.side == Side::Client)
            || matches!(*identity, Identity::Action { source, index, .. } if {
                let source = self.mode.linked.as_ref().and_then(|linked| linked.source(source));
                source.is_some_and(|it| it.actions.iter().any(|it| it.index == index && it.side == Side::Client))
            })
    }

    /// Whether this is a client, and the actor its local player's pawn.
    pub(in crate::world) fn is_predicted(&self, actor: Actor) -> bool {
        self.link.is_on
            && self.config().role == Role::Client
            && self
                .players
                .of(actor)
                .is_some_and(|it| it.kind == PlayerKind::Local && it.pawn() == Some(actor))
    }

    /// On a client, notes a request about the local player's pawn.
    pub(in crate::world) fn forward(&mut self, actor: Actor, request: Request) {
        if self.is_predicted(actor) {
            self.link.requests.push(request);
        }
    }

    /// Whether a server starts this ability when a client asks: one that starts by an input that it has, or
    /// that says `client_activation`.
    pub(in crate::world) fn client_may_start(&self, pawn: Actor, ability: Name) -> bool {
        self.abilities.definitions().ability(ability).is_some_and(|it| {
            it.client_activation
                || matches!(it.start, Start::Press | Start::Held)
                    && self.abilities.inputs(pawn, ability).next().is_some()
        })
    }

    /// Where a remote player sees the other living actors that are in sight.
    pub(in crate::world) fn sightings(&self, player: Player) -> impl Iterator<Item = (Actor, Vec3)> {
        let (own, past) = (self.players.get(player).and_then(|player| player.pawn()), &self.link.past);
        let span = self.link.views.get(&player).and_then(|&view| {
            let at = past.partition_point(|(tick, _)| *tick <= view).saturating_sub(1);
            let before = past.get(at)?;
            Some((view, before, past.get(at + 1).unwrap_or(before)))
        });
        span.into_iter().flat_map(move |(view, (from, before), (to, after))| {
            let part = view.saturating_sub(*from) as f32 / (to - from).max(1) as f32;
            let reach = JUMP_SPEED * self.config().tick_rate.seconds(to - from) as f32;
            let eye =
                own.and_then(|own| before.binary_search_by_key(&own, |it| it.0).ok()).map(|at| before[at].1);
            let is_in_sight = move |place: Vec3| {
                eye.zip(self.link.sight).is_none_or(|(eye, sight)| vector::distance(eye, place) <= sight)
            };
            let others = before
                .iter()
                .filter(move |it| is_in_sight(it.1) && Some(it.0) != own && self.actors.get(it.0).is_some());
            others.map(move |&(actor, start)| {
                let end = after.binary_search_by_key(&actor, |it| it.0).map_or(start, |at| after[at].1);
                let step = vector::sub(end, start);
                (
                    actor,
                    if vector::length(step) > reach {
                        start
                    } else {
                        vector::add(start, vector::scale(step, part))
                    },
                )
            })
        })
    }

    pub(in crate::world) fn follow_targeting(
        &mut self,
        actor: Actor,
        ability: Name,
        activation: Activation,
        what: &TargetEvent,
    ) {
        match what {
            TargetEvent::Confirmed(_) => self.forward(actor, Request::Targeted(ability)),
            TargetEvent::Waiting if self.link.early.iter().any(|it| it.0 == activation) => {
                _ = self.abilities.confirm(activation);
            }
            _ => {}
        }
    }
}
