//! The local player's input, on its way to the server.

use std::collections::VecDeque;

use playset::replica::Request;
use playset::{Player, World};

use super::names::Names;
use crate::protocol::{
    Action, Asked, Frame, MAX_ACTIONS, MAX_CLIENT_PACKET, MAX_REQUESTS, Packet, ToServer, action_changes,
    input_interval,
};

/// How many frames a packet has, so that a lost one costs nothing.
const REPEATS: usize = 6;

#[derive(Default)]
pub(super) struct Frames(VecDeque<Frame>);

impl Frames {
    /// Notes the tick that has just run, and gives a packet if one is due. What the server has no name for stays here.
    pub fn next(&mut self, world: &mut World, player: Player, names: &Names, view: u64) -> Option<Packet> {
        let actions = world.input(player).into_iter().flat_map(|input| input.actions());
        let actions =
            actions.filter_map(|(name, state, value)| Some(Action::new(names.id(name)?, state, value)));
        let actions = actions.filter(|action| *action != action.at_rest()).take(MAX_ACTIONS).collect();
        let requests = world.replica().take_requests().into_iter().filter_map(|request| match request {
            Request::Activate(ability) => names.id(ability).map(Asked::Activate),
            Request::Targeted(ability) => names.id(ability).map(Asked::Targeted),
            Request::Confirm => Some(Asked::Confirm),
            Request::Cancel => Some(Asked::Cancel),
            _ => None,
        });
        if self.0.len() == REPEATS {
            self.0.pop_front();
        }
        self.0.push_back(Frame { view, actions, requests: requests.take(MAX_REQUESTS).collect() });
        if !world.ticks().is_multiple_of(input_interval(world.config().tick_rate)) {
            return None;
        }
        loop {
            let packet = self.packet(world.ticks());
            if packet.bytes.len() <= MAX_CLIENT_PACKET || self.0.len() == 1 {
                return Some(packet);
            }
            self.0.pop_front();
        }
    }

    fn packet(&self, key: u64) -> Packet {
        let mut before: &[Action] = &[];
        let frames = self.0.iter().map(|frame| {
            let actions = action_changes(std::mem::replace(&mut before, &frame.actions), &frame.actions);
            Frame { view: frame.view, actions: actions.collect(), requests: frame.requests.clone() }
        });
        Packet::unreliable(&ToServer::Input { key, frames: frames.collect() })
    }
}
