//! A change of mode: the server prepares it, then every client does, and then all commit.

use std::any::Any;

use playset::replica::Revision;
use playset::{Change, Diagnostic, Diagnostics, EventKind, LoadState, Loading, Name, Prepared, World};

use super::connection::{Connection, Phase};
use super::{Server, admit, report};
use crate::agreement::Offer;
use crate::protocol::{Packet, ToClient};
use crate::task::Task;

pub(super) struct Modes {
    loading: Loading,
    /// The mode in play, and its number.
    offer: Offer,
    serial: u32,
    revision: Revision,
    serials_made: u32,
    /// The serial whose actions have numbers.
    named: Option<u32>,
    pending: Option<Pending>,
}

struct Pending {
    change: Change,
    is_forced: bool,
    base: Revision,
    step: Step,
}

enum Step {
    Preparing(Box<Task<(Prepared, Offer)>>),
    Asking { prepared: Box<Prepared>, offer: Box<Offer>, serial: u32, deadline: u64 },
}

impl Modes {
    pub fn new(world: &mut World) -> Result<Self, Diagnostics> {
        let (loading, replica) = (world.config().loading, world.replica());
        let offer = Offer::new(replica.outline(), replica.packs(), &[], &Change::Refresh)?;
        let revision = replica.revision();
        Ok(Self { loading, offer, serial: 0, revision, serials_made: 0, named: None, pending: None })
    }

    pub fn is_changing(&self) -> bool {
        self.pending.is_some()
    }

    fn begin(&mut self, world: &mut World, change: Change, is_forced: bool) {
        let (preparation, running) = (world.prepare(change.clone()), self.offer.prints.clone());
        let asked = change.clone();
        let task = Task::start(self.loading, preparation.progress(), move || {
            let prepared = preparation.run()?;
            let offer = Offer::new(prepared.outline(), prepared.packs(), &running, &asked)?;
            Ok((prepared, offer))
        });
        let base = world.replica().revision();
        self.pending = Some(Pending { change, is_forced, base, step: Step::Preparing(Box::new(task)) });
    }

    fn next_serial(&mut self) -> u32 {
        self.serials_made = self.serials_made.wrapping_add(1);
        self.serials_made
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

impl Server {
    pub(super) fn advance_modes(&mut self, world: &mut World, game: &mut dyn Any) {
        self.follow_own_commits(world);
        self.advance_joins(world);
        if self.modes.pending.is_none()
            && let Some(change) = world.take_request()
        {
            // Blocks and pins hold for the whole host, so no client can refuse them.
            let is_forced =
                world.replica().take_force(&change) || *world.overrides() != world.host().overrides();
            self.modes.begin(world, change, is_forced);
        }
        if let Some(pending) = self.modes.pending.take() {
            let change = pending.change.clone();
            if let Err(faults) = self.advance_change(pending, world, game) {
                self.abandon();
                refuse(world, &change, faults);
            }
        }
        if self.modes.named.replace(self.modes.serial) != Some(self.modes.serial) {
            world.replica().input_actions().for_each(|action| _ = self.shadow.names.id(action));
        }
    }

    /// Passes on what the world has committed by itself, such as the removal of a feature that panicked.
    pub(super) fn follow_own_commits(&mut self, world: &mut World) {
        let replica = world.replica();
        if replica.revision() == self.modes.revision {
            return;
        }
        self.modes.revision = replica.revision();
        match Offer::new(replica.outline(), replica.packs(), &self.modes.offer.prints, &Change::Refresh) {
            Ok(offer) => {
                let serial = self.modes.next_serial();
                let is_switch = offer.outline.experience != self.modes.offer.outline.experience;
                let change = if is_switch { Change::switch("") } else { Change::Refresh };
                self.announce(serial, &change, offer);
            }
            Err(faults) => faults.into_iter().for_each(|fault| report(world, fault)),
        }
    }

    fn players(&mut self) -> impl Iterator<Item = &mut Connection> {
        self.connections.values_mut().filter(|connection| connection.phase == Phase::Playing)
    }

    fn advance_joins(&mut self, world: &mut World) {
        let Modes { serial, ref offer, .. } = self.modes;
        for connection in self.connections.values_mut().filter(|it| it.phase == Phase::Joining) {
            ask(connection, serial, &Change::Switch { experience: String::new(), fresh: false }, offer);
            match connection.answer.take() {
                Some(Ok(())) => {
                    connection.send(Packet::reliable(&ToClient::Commit { serial }));
                    admit(connection, world);
                }
                Some(Err(why)) => connection.close(&why, true),
                None => {}
            }
        }
    }

    /// Puts `pending` back unless it is over.
    fn advance_change(
        &mut self,
        mut pending: Pending,
        world: &mut World,
        game: &mut dyn Any,
    ) -> Result<(), Diagnostics> {
        if let Step::Preparing(task) = &mut pending.step
            && let Some(result) = task.poll()
        {
            let (prepared, offer) = result?;
            let deadline = self.now.saturating_add(self.ticks(self.config.prepare_timeout));
            let serial = self.modes.next_serial();
            pending.step =
                Step::Asking { prepared: Box::new(prepared), offer: Box::new(offer), serial, deadline };
        }
        let Step::Asking { offer, serial, deadline, .. } = &pending.step else {
            self.modes.pending = Some(pending);
            return Ok(());
        };
        if pending.base != self.modes.revision {
            self.abandon();
            self.modes.begin(world, pending.change, pending.is_forced);
            return Ok(());
        }
        self.players().for_each(|connection| ask(connection, *serial, &pending.change, offer));
        if self.now < *deadline && self.players().any(|connection| connection.answer.is_none()) {
            self.modes.pending = Some(pending);
            return Ok(());
        }

        let Pending { change, is_forced, step: Step::Asking { prepared, offer, serial, .. }, .. } = pending
        else {
            return Ok(());
        };
        let objection = |connection: &Connection| match &connection.answer {
            Some(answer) => answer.clone().err(),
            None => Some("it did not answer in time".to_owned()),
        };
        let objections = self.players().filter_map(|connection| {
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
        for connection in self.players() {
            if let Some(why) = objection(connection) {
                connection.close(&format!("it cannot follow `{change}`: {why}"), true);
            }
        }
        self.announce(serial, &change, *offer);
        let replica = world.replica();
        if replica.outline() == expected {
            self.modes.revision = replica.revision();
        }
        Ok(())
    }

    fn announce(&mut self, serial: u32, change: &Change, offer: Offer) {
        for connection in self.players() {
            ask(connection, serial, change, &offer);
            connection.send(Packet::reliable(&ToClient::Commit { serial }));
        }
        (self.modes.serial, self.modes.offer) = (serial, offer);
    }

    fn abandon(&mut self) {
        let serial = self.modes.serial;
        for connection in self.players().filter(|connection| connection.asked != Some(serial)) {
            connection.asked = Some(serial);
            connection.send(Packet::reliable(&ToClient::Abandon));
        }
    }
}
