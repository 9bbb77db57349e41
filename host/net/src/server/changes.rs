//! A change of mode: the server prepares it, then every client does, and then all commit.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use playset::catalog::Pack;
use playset::replica::Revision;
use playset::{
    Change, Diagnostic, Diagnostics, EventKind, LoadState, Loading, Name, Prepared, Progress, World,
};

use super::connection::{Connection, Connections, Phase};
use crate::agreement::Offer;
use crate::events::report;
use crate::protocol::{Packet, ToClient};
use crate::task::Task;

pub(super) struct Modes {
    loading: Loading,
    /// For how many ticks a change waits for a client.
    patience: u64,
    /// The mode in play, and its number.
    offer: Offer,
    serial: u32,
    revision: Revision,
    packs: Vec<Arc<Pack>>,
    serials_made: u32,
    /// Whether the mode has changed since the server last asked.
    is_news: bool,
    pending: Option<Pending>,
}

struct Pending {
    change: Change,
    is_forced: bool,
    base: Revision,
    progress: Progress,
    step: Step,
}

enum Step {
    Preparing(Box<Task<(Prepared, Offer)>>),
    Asking { prepared: Box<Prepared>, offer: Box<Offer>, serial: u32, deadline: u64 },
}

impl Modes {
    pub fn new(world: &mut World, patience: Duration) -> Result<Self, Diagnostics> {
        let patience = world.config().tick_rate.ticks(patience.as_secs_f64());
        let (loading, replica) = (world.config().loading, world.replica());
        let offer = Offer::new(replica.outline(), replica.packs(), &[], &Change::Refresh)?;
        let (revision, packs) = (replica.revision(), replica.packs().cloned().collect());
        Ok(Self {
            loading,
            patience,
            offer,
            serial: 0,
            revision,
            packs,
            serials_made: 0,
            is_news: true,
            pending: None,
        })
    }

    pub fn progress(&self) -> Option<(&Change, &Progress)> {
        self.pending.as_ref().map(|pending| (&pending.change, &pending.progress))
    }

    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.is_news)
    }

    fn begin(&mut self, world: &mut World, change: Change, is_forced: bool) {
        let (preparation, running) = (world.prepare(change.clone()), self.offer.prints.clone());
        let asked = change.clone();
        let task = Task::start(self.loading, preparation.progress(), move || {
            let prepared = preparation.run()?;
            let offer = Offer::new(prepared.outline(), prepared.packs(), &running, &asked)?;
            Ok((prepared, offer))
        });
        let (base, progress) = (world.replica().revision(), task.progress().clone());
        self.pending =
            Some(Pending { change, is_forced, base, progress, step: Step::Preparing(Box::new(task)) });
    }

    fn next_serial(&mut self) -> u32 {
        self.serials_made = self.serials_made.wrapping_add(1);
        self.serials_made
    }

    pub fn advance(&mut self, world: &mut World, game: &mut dyn Any, clients: &mut Connections) {
        self.follow_own_commits(world, clients);
        self.advance_joins(world, clients);
        if self.pending.is_none()
            && let Some(change) = world.take_request()
        {
            // Blocks and pins hold for the whole host, so no client can refuse them.
            let is_forced =
                world.replica().take_force(&change) || *world.overrides() != world.host().overrides();
            self.begin(world, change, is_forced);
        }
        if let Some(pending) = self.pending.take() {
            let change = pending.change.clone();
            if let Err(faults) = self.advance_change(pending, world, game, clients) {
                self.abandon(clients);
                refuse(world, &change, faults);
            }
        }
    }

    /// Passes on what the world has committed by itself, such as the removal of a feature that panicked.
    pub fn follow_own_commits(&mut self, world: &mut World, clients: &mut Connections) {
        let replica = world.replica();
        if replica.revision() == self.revision {
            return;
        }
        self.revision = replica.revision();
        let (outline, old) =
            (replica.outline(), std::mem::replace(&mut self.packs, replica.packs().cloned().collect()));
        let is_reloaded =
            |pack: &&Arc<Pack>| old.iter().any(|old| old.name == pack.name && !Arc::ptr_eq(old, pack));
        let features =
            Vec::from_iter(self.packs.iter().filter(is_reloaded).map(|pack| pack.name.to_string()));
        let change = if !features.is_empty() {
            Change::ReloadTogether { features, fresh: false }
        } else if outline.experience != self.offer.outline.experience {
            Change::switch("")
        } else {
            Change::Refresh
        };
        match Offer::new(outline, self.packs.iter(), &self.offer.prints, &change) {
            Ok(offer) => {
                let serial = self.next_serial();
                self.announce(serial, &change, offer, clients);
            }
            Err(faults) => faults.into_iter().for_each(|fault| report(world, fault)),
        }
    }

    fn advance_joins(&mut self, world: &mut World, clients: &mut Connections) {
        let Self { serial, ref offer, .. } = *self;
        for connection in clients.values_mut().filter(|it| it.phase == Phase::Joining) {
            // A joiner finishes the mode that it was asked for, or on a busy server it would never finish any.
            match (connection.asked, connection.answer.take()) {
                (Some(_), None) => {}
                (Some(asked), Some(Ok(()))) => {
                    connection.send(Packet::reliable(&ToClient::Commit { serial: asked }));
                    if asked != serial {
                        ask(connection, serial, &Change::ReloadChanged, offer);
                        connection.send(Packet::reliable(&ToClient::Commit { serial }));
                    }
                    connection.admit(world);
                }
                (Some(asked), Some(Err(why))) if asked == serial => connection.close(&why, true),
                _ => ask(connection, serial, &Change::switch(""), offer),
            }
        }
    }

    /// Puts `pending` back unless it is over.
    fn advance_change(
        &mut self,
        mut pending: Pending,
        world: &mut World,
        game: &mut dyn Any,
        clients: &mut Connections,
    ) -> Result<(), Diagnostics> {
        if let Step::Preparing(task) = &mut pending.step
            && let Some(result) = task.poll()
        {
            let (prepared, offer) = result?;
            let deadline = world.ticks().saturating_add(self.patience);
            let serial = self.next_serial();
            pending.step =
                Step::Asking { prepared: Box::new(prepared), offer: Box::new(offer), serial, deadline };
        }
        let Step::Asking { offer, serial, deadline, .. } = &pending.step else {
            self.pending = Some(pending);
            return Ok(());
        };
        if pending.base != self.revision {
            self.abandon(clients);
            self.begin(world, pending.change, pending.is_forced);
            return Ok(());
        }
        players(clients).for_each(|connection| ask(connection, *serial, &pending.change, offer));
        // A forced change does not wait for a client that may be gone. If it comes back, it catches up.
        let (now, second, is_forced) =
            (world.ticks(), u64::from(world.config().tick_rate.hertz()), pending.is_forced);
        let is_skipped = |connection: &Connection| is_forced && now - connection.heard > second;
        if now < *deadline && players(clients).any(|it| it.answer.is_none() && !is_skipped(it)) {
            self.pending = Some(pending);
            return Ok(());
        }

        let Pending { change, step: Step::Asking { prepared, offer, serial, .. }, .. } = pending else {
            return Ok(());
        };
        let objection = |connection: &Connection| match &connection.answer {
            Some(answer) => answer.clone().err(),
            None if is_skipped(connection) => None,
            None => Some("it did not answer in time".to_owned()),
        };
        let objections = players(clients).filter_map(|connection| {
            let (name, why) = (connection.name.as_deref().unwrap_or_default(), objection(connection)?);
            let error = Diagnostic::error(format!(
                "`{change}` is refused, since client `{name}` cannot follow: {why}"
            ));
            Some(error.help("give that client the packs, or add --force to go on without it"))
        });
        objections.filter(|_| !is_forced).collect::<Diagnostics>().or(())?;

        // Packs that fail as they start are taken out within the commit.
        let expected = offer.outline.clone();
        world.with(game).commit(*prepared)?;
        for connection in players(clients) {
            if let Some(why) = objection(connection) {
                connection.close(&format!("it cannot follow `{change}`: {why}"), true);
            }
        }
        self.announce(serial, &change, *offer, clients);
        let replica = world.replica();
        self.packs = replica.packs().cloned().collect();
        if replica.outline() == expected {
            self.revision = replica.revision();
        }
        Ok(())
    }

    fn announce(&mut self, serial: u32, change: &Change, offer: Offer, clients: &mut Connections) {
        for connection in players(clients) {
            ask(connection, serial, change, &offer);
            connection.send(Packet::reliable(&ToClient::Commit { serial }));
        }
        (self.serial, self.offer, self.is_news) = (serial, offer, true);
    }

    fn abandon(&self, clients: &mut Connections) {
        let serial = self.serial;
        for connection in players(clients).filter(|connection| connection.asked != Some(serial)) {
            connection.asked = Some(serial);
            connection.send(Packet::reliable(&ToClient::Abandon));
        }
    }
}

/// Asks a client to prepare a mode, unless it has been asked.
fn ask(connection: &mut Connection, serial: u32, change: &Change, offer: &Offer) {
    if connection.asked.replace(serial) == Some(serial) {
        return;
    }
    connection.answer = None;
    // A path on this machine is none of a client's business.
    let change = match (change, &offer.outline.experience) {
        (&Change::Switch { fresh, .. }, Some((name, _))) => {
            Change::Switch { experience: name.clone(), fresh }
        }
        (Change::Switch { .. }, None) => Change::Refresh,
        _ => change.clone(),
    };
    connection.send(Packet::reliable(&ToClient::Prepare { serial, change, offer: Box::new(offer.clone()) }));
}

fn refuse(world: &mut World, change: &Change, faults: Diagnostics) {
    if let Change::Switch { experience, .. } = change {
        let name = std::path::Path::new(experience).file_stem().unwrap_or_default().to_string_lossy();
        world.replica().emit(EventKind::Experience { name: Name::new(&name), state: LoadState::Failed });
    }
    faults.into_iter().for_each(|fault| report(world, fault));
}

fn players(clients: &mut Connections) -> impl Iterator<Item = &mut Connection> {
    clients.values_mut().filter(|connection| connection.phase == Phase::Playing)
}
