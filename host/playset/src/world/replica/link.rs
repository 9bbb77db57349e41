//! What a world keeps for its network layer, and how it judges a remote player's targeting.

use std::collections::VecDeque;

use playset_abilities::{Activation, Confirm, TargetData, TargetEvent, Targeter};
use playset_catalog::Side;
use playset_core::{Actor, Name, Player, Vec3};
use playset_sdk::{PlayerKind, Role, Service};
use playset_services::{Scene, vector};
use rustc_hash::FxHashMap;

use super::Request;
use crate::mode::Identity;
use crate::world::state::{Engine, State};
use crate::world::units::UnitId;
use crate::{Change, EventKind};

const SCENE: Service<dyn Scene> = Service::new();
/// What moves faster than this, in metres a second, has jumped, and was never in between.
const JUMP_SPEED: f32 = 60.0;

#[derive(Default)]
pub(in crate::world) struct Link {
    /// Whether there is a network layer.
    pub(in crate::world) is_on: bool,
    pub(in crate::world) server_tick: Option<u64>,
    pub(in crate::world) unconfirmed: u32,
    pub(super) shown: Vec<EventKind>,
    /// The requested changes that no client may refuse.
    pub(super) forced: Vec<Change>,
    pub(super) requests: Vec<Request>,
    /// Where actors stood, oldest first, each list sorted.
    pub(super) past: VecDeque<(u64, Vec<(Actor, Vec3)>)>,
    pub(super) views: FxHashMap<Player, u64>,
    /// The runs whose targets were looked for, with the tick.
    asked: Vec<(Activation, u64)>,
    /// Targets that were confirmed before their ability asked for them.
    early: Vec<(Activation, Option<TargetData>)>,
}

impl State {
    /// Emits a cue or a pack's event. If it `travels`, the network layer hears of it too.
    pub(in crate::world) fn show(&mut self, kind: EventKind, travels: bool) {
        if travels && self.link.is_on {
            self.link.shown.push(kind.clone());
        }
        if self.config.role.has_display() || !matches!(kind, EventKind::Cue { .. }) {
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

    /// On a client, notes a request about the local player's pawn.
    pub(in crate::world) fn forward(&mut self, actor: Actor, request: Request) {
        let player = self.player_of(actor).and_then(|player| self.player(player));
        if self.link.is_on
            && self.config.role == Role::Client
            && player.is_some_and(|player| player.kind == PlayerKind::Local && player.pawn == Some(actor))
        {
            self.link.requests.push(request);
        }
    }

    /// Where a remote player sees the other living actors.
    pub(in crate::world) fn sightings(&self, player: Player) -> impl Iterator<Item = (Actor, Vec3)> {
        let (own, past) = (self.player(player).and_then(|player| player.pawn), &self.link.past);
        let span = self.link.views.get(&player).and_then(|&view| {
            let at = past.partition_point(|(tick, _)| *tick <= view).saturating_sub(1);
            let before = past.get(at)?;
            Some((view, before, past.get(at + 1).unwrap_or(before)))
        });
        span.into_iter().flat_map(move |(view, (from, before), (to, after))| {
            let part = view.saturating_sub(*from) as f32 / (to - from).max(1) as f32;
            let reach = JUMP_SPEED * self.config.tick_rate.seconds(to - from) as f32;
            let others = before.iter().filter(move |it| Some(it.0) != own && self.actors.get(it.0).is_some());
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

impl Engine<'_> {
    /// The candidates of a run. For a remote player they are found among the others as it saw them.
    pub(in crate::world) fn targets_for(
        &mut self,
        actor: Actor,
        activation: Activation,
        targeter: &Targeter,
    ) -> Option<TargetData> {
        let Some(player) = self.player_of(actor).filter(|player| self.link.views.contains_key(player)) else {
            return self.find_targets(actor, targeter);
        };
        let now = self.tick;
        self.link.asked.retain(|it| it.1 == now);
        self.link.asked.push((activation, now));
        if let Some(at) = self.link.early.iter().position(|it| it.0 == activation) {
            return self.link.early.remove(at).1;
        }
        let mut places: Vec<_> = self.sightings(player).collect();
        self.swap_places(&mut places);
        let found = self.find_targets(actor, targeter);
        self.swap_places(&mut places);
        found
    }

    fn swap_places(&mut self, places: &mut Vec<(Actor, Vec3)>) {
        self.as_game(|cx| {
            places.retain_mut(|(actor, place)| {
                let Ok(was) = SCENE.position(cx, *actor) else { return false };
                SCENE.set_position(cx, *actor, std::mem::replace(place, was)).is_ok()
            });
        });
    }

    /// A confirmation that this tick's input did not bring about came too soon. What it aims at now is
    /// kept until the ability asks.
    pub(in crate::world) fn take_early_targets(&mut self, actor: Actor, ability: Name) {
        let Some(activation) = self.abilities.activation(actor, ability) else { return };
        let targeting = self.abilities.definitions().ability(ability).and_then(|it| it.targeting.as_ref());
        let Some(targeter) = targeting.filter(|it| it.confirm == Confirm::User).map(|it| it.targeter.clone())
        else {
            return;
        };
        if self.link.asked.contains(&(activation, self.tick)) {
            return;
        }
        let found = self.targets_for(actor, activation, &targeter);
        let state = &mut *self.state;
        state.link.early.retain(|it| state.abilities.is_running(it.0));
        state.link.early.push((activation, found));
        _ = state.abilities.confirm(activation);
    }
}
