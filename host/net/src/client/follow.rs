//! Prepares the server's mode with this machine's packs, and commits it when told.

use std::any::Any;

use playset::replica::Revision;
use playset::{Change, Diagnostics, Loading, Prepared, Progress, World};

use crate::agreement::{Offer, Print};
use crate::protocol::{Packet, ToServer, clip, malformed};
use crate::task::Task;

#[derive(Default)]
pub(super) struct Follower {
    /// How the world was to load, before this took over.
    loading: Option<Loading>,
    running: Vec<Print>,
    next: Option<Next>,
}

struct Next {
    serial: u32,
    change: Change,
    offer: Offer,
    base: Revision,
    task: Task<(Prepared, Vec<Print>)>,
    result: Option<Result<(Prepared, Vec<Print>), Diagnostics>>,
}

impl Follower {
    pub fn take_over(&mut self, world: &mut World) {
        self.loading.get_or_insert(world.config().loading);
        world.set_loading(Loading::Manual);
    }

    pub fn prepare(&mut self, world: &mut World, serial: u32, change: Change, offer: Offer) {
        let (preparation, host) = (world.prepare(change.clone()), world.host().clone());
        let (wanted, asked, running) = (offer.clone(), change.clone(), self.running.clone());
        let task = Task::start(self.loading.unwrap_or_default(), preparation.progress(), move || {
            let catalog = host.rescan();
            let prints = wanted.check(&catalog, &running, &asked)?;
            Ok((preparation.follow(&wanted.outline, catalog, &Default::default())?, prints))
        });
        self.next =
            Some(Next { serial, change, offer, base: world.replica().revision(), task, result: None });
    }

    pub fn progress(&self) -> Option<(&Change, &Progress)> {
        self.next.as_ref().map(|next| (&next.change, next.task.progress()))
    }

    pub fn abandon(&mut self) {
        self.next = None;
    }

    /// The answer for the server, once there is one.
    pub fn poll(&mut self) -> Option<Packet> {
        let next = self.next.as_mut()?;
        let result = next.result.insert(next.task.poll()?);
        let refusal = result.as_ref().err().map(|faults| {
            let errors = faults.iter().filter(|fault| fault.is_error()).map(|fault| fault.message.as_str());
            clip(&Vec::from_iter(errors).join("; "), 1000).to_owned()
        });
        Some(Packet::reliable(&ToServer::Prepared { serial: next.serial, refusal }))
    }

    /// Why the mode that it was last asked for cannot be had.
    pub fn refusal(&self) -> Option<Diagnostics> {
        self.next.as_ref()?.result.as_ref()?.as_ref().err().cloned()
    }

    /// Gives `false` if the mode is not ready yet.
    pub fn commit(
        &mut self,
        world: &mut World,
        game: &mut dyn Any,
        serial: u32,
    ) -> Result<bool, Diagnostics> {
        let mut next = self.next.take().filter(|next| next.serial == serial).ok_or_else(malformed)?;
        let Some(result) = next.result.take() else {
            self.next = Some(next);
            return Ok(false);
        };
        let (prepared, prints) = result?;
        world.with(game).edit(|_| ());
        // A feature has panicked here in the meantime.
        if next.base != world.replica().revision() {
            self.prepare(world, serial, next.change, next.offer);
            return Ok(false);
        }
        world.with(game).commit(prepared)?;
        self.running = prints;
        Ok(true)
    }
}
