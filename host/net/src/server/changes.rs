//! A change of mode: the server prepares it, then every client does, and then all commit.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use playset::catalog::Pack;
use playset::replica::{Outline, Revision};
use playset::{Change, Diagnostic, Diagnostics, Loading, Prepared, Progress, World};

use super::config::ServerConfig;
use super::connection::{Connection, Connections, Ending, Phase};
use crate::agreement::{Offer, Print, hash_game_assets};
use crate::events::report;
use crate::protocol::{Packet, ToClient};
use crate::refusal::RefusalKind;
use crate::task::Task;

pub(super) struct Modes {
    loading: Loading,
    /// For how many ticks a change waits for a client.
    patience: u64,
    packs_force_switches: bool,
    /// The game folder, if clients must have its assets.
    root: Option<PathBuf>,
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
    pub fn new(world: &mut World, config: &ServerConfig) -> Result<Self, Diagnostics> {
        let patience = world.config().tick_rate.ticks(config.prepare_timeout.as_secs_f64());
        let root = world.host().root().filter(|_| config.compares_assets).map(PathBuf::from);
        let (loading, replica) = (world.config().loading, world.replica());
        let before = Offer { assets: hash_game_assets(root.as_deref())?, ..Offer::default() };
        let offer = before.next(replica.outline(), replica.packs(), &Change::Refresh)?;
        let (revision, packs) = (replica.revision(), replica.packs().cloned().collect());
        Ok(Self {
            loading,
            patience,
            packs_force_switches: config.packs_force_switches,
            root,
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

    pub fn outline(&self) -> &Outline {
        &self.offer.outline
    }

    /// The numbers of the mode in play, and of the one that clients are being asked for or else the same.
    pub fn serials(&self) -> [u32; 2] {
        match self.pending.as_ref().map(|pending| &pending.step) {
            Some(&Step::Asking { serial, .. }) => [self.serial, serial],
            _ => [self.serial; 2],
        }
    }

    /// A pack of the mode with this number, or else of the mode in play, with its print if both sides run it.
    pub fn pack(&self, serial: u32, name: &str) -> Option<(&Arc<Pack>, Option<&Print>)> {
        let is_it = |pack: &&Arc<Pack>| pack.name == name;
        let (pack, offer) = match self.pending.as_ref().map(|pending| &pending.step) {
            Some(Step::Asking { prepared, offer, serial: next, .. }) if *next == serial => {
                (prepared.packs().find(is_it)?, &**offer)
            }
            _ => (self.packs.iter().find(is_it)?, &self.offer),
        };
        Some((pack, offer.print(name)))
    }

    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.is_news)
    }

    fn begin(&mut self, world: &mut World, change: Change, is_forced: bool) {
        let (preparation, mut before) = (world.prepare(change.clone()), self.offer.clone());
        let (asked, root) = (change.clone(), self.root.clone());
        let task = Task::start(self.loading, preparation.progress(), move || {
            let prepared = preparation.run()?;
            if asked == Change::ReloadChanged {
                before.assets = hash_game_assets(root.as_deref())?;
            }
            let offer = before.next(prepared.outline(), prepared.packs(), &asked)?;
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

    pub fn advance(&mut self, world: &mut World, game: &mut dyn Any, clients: &mut Connections, now: u64) {
        self.follow_own_commits(world, clients);
        if self.pending.is_none()
            && let Some(change) = world.take_request()
        {
            // Blocks and pins hold for the whole host, so no client can refuse them.
            let is_rotation =
                matches!(change, Change::Switch { .. }) && world.replica().is_asked_by_pack(&change);
            let is_forced = world.replica().take_force(&change)
                || *world.overrides() != world.host().overrides()
                || is_rotation && self.packs_force_switches;
            self.begin(world, change, is_forced);
        }
        if let Some(pending) = self.pending.take() {
            let change = pending.change.clone();
            if let Err(faults) = self.advance_change(pending, (world, game), clients, now) {
                self.abandon(clients);
                world.replica().refuse(&change, faults);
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
        match self.offer.next(outline, self.packs.iter(), &change) {
            Ok(offer) => {
                let serial = self.next_serial();
                self.announce(serial, &change, offer, clients);
            }
            Err(faults) => faults.into_iter().for_each(|fault| report(world, fault)),
        }
    }

    pub fn advance_joins(&mut self, clients: &mut Connections) {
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
                    connection.phase = Phase::Loaded;
                }
                (Some(asked), Some(Err(why))) if asked == serial => connection.close(why, Ending::Fault),
                _ => ask(connection, serial, &Change::switch(""), offer),
            }
        }
    }

    /// Puts `pending` back unless it is over.
    fn advance_change(
        &mut self,
        mut pending: Pending,
        (world, game): (&mut World, &mut dyn Any),
        clients: &mut Connections,
        now: u64,
    ) -> Result<(), Diagnostics> {
        if let Step::Preparing(task) = &mut pending.step
            && let Some(result) = task.poll()
        {
            let (prepared, offer) = result?;
            let deadline = now.saturating_add(self.patience);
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
        let (second, is_forced) = (u64::from(world.config().tick_rate.hertz()), pending.is_forced);
        let is_skipped = |connection: &Connection| is_forced && now - connection.heard > second;
        // One that is downloading gets as long as one that joins.
        let is_awaited = |connection: &Connection| {
            let served = connection
                .orders
                .served
                .filter(|_| now < deadline.saturating_add(self.patience.saturating_mul(9)));
            now < *deadline || served.is_some_and(|served| now - served < self.patience)
        };
        if players(clients).any(|it| it.answer.is_none() && is_awaited(it) && !is_skipped(it)) {
            self.pending = Some(pending);
            return Ok(());
        }

        let Pending { change, step: Step::Asking { prepared, offer, serial, .. }, .. } = pending else {
            return Ok(());
        };
        let objection = |connection: &Connection| match &connection.answer {
            Some(answer) => answer.clone().err(),
            None if is_skipped(connection) => None,
            None => Some(RefusalKind::Packs.because("it did not answer in time")),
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
                connection
                    .close(why.kind.because(format!("it cannot follow `{change}`: {why}")), Ending::Fault);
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
        (Change::Load(_), Some((name, _))) => Change::Switch { experience: name.clone(), fresh: true },
        (Change::Switch { .. } | Change::Load(_), None) => Change::Refresh,
        _ => change.clone(),
    };
    connection.send(Packet::reliable(&ToClient::Prepare { serial, change, offer: Box::new(offer.clone()) }));
}

fn players(clients: &mut Connections) -> impl Iterator<Item = &mut Connection> {
    clients.values_mut().filter(|connection| matches!(connection.phase, Phase::Loaded | Phase::Playing))
}
