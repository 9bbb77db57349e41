//! Gets the server's packs that this machine lacks.
//!
//! The thread that prepares a change does the work, as an [`Errand`]. The [`Fetcher`] carries its questions and
//! the server's answers, a tick at a time.

use std::collections::{BTreeSet, VecDeque};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use playset::catalog::{Catalog, Pack, Side, Version};
use playset::delivery::{Lacking, Receiver, Sink};
use playset::replica::OutlinedPack;
use playset::{Change, Diagnostic, Diagnostics, Host, Name, Progress, World};
use serde_json::{Value, json};

use super::transfer::Transfer;
use crate::agreement::{Offer, Print};
use crate::events::{emit, report};
use crate::protocol::{Answer, Packet, ToServer};

/// How many labels are asked for at once.
const MOST_ASKED: usize = 32;

#[derive(Default)]
pub(super) struct Fetcher {
    receiver: Option<Arc<dyn Receiver>>,
    desk: Arc<Desk>,
    questions: VecDeque<Question>,
    asked: Vec<Question>,
    transfer: Option<(Transfer, Sender<Vec<u8>>, Progress)>,
}

/// What a fetcher shares with its errands.
#[derive(Default)]
struct Desk {
    orders: Mutex<Vec<Order>>,
    downloaded: Mutex<Vec<Arc<Pack>>>,
    /// The client-only packs that could not be had, and are not asked for again.
    passed_over: Mutex<BTreeSet<(String, Version)>>,
}

enum Order {
    Ask(Question),
    Read { parcel: u32, size: u64, from: u64, bytes: Sender<Vec<u8>>, progress: Progress },
    Tell(&'static str, Value),
    Warn(Diagnostic),
}

struct Question {
    serial: u32,
    name: String,
    answer: Sender<Answer>,
    progress: Progress,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Fetcher {
    pub fn set_receiver(&mut self, receiver: Arc<dyn Receiver>) {
        self.receiver = Some(receiver);
    }

    /// For the server's mode of this number, or with `None` for the mode in play.
    pub fn errand(&self, serial: Option<u32>, progress: &Progress) -> Errand {
        Errand {
            source: self.receiver.clone().zip(serial),
            desk: self.desk.clone(),
            progress: progress.clone(),
        }
    }

    /// Lets a tick pass.
    pub fn advance(&mut self, world: &mut World, outbox: &mut Vec<Packet>) {
        for order in std::mem::take(&mut *lock(&self.desk.orders)) {
            match order {
                Order::Ask(question) => self.questions.push_back(question),
                Order::Read { parcel, size, from, bytes, progress } if !progress.is_canceled() => {
                    let transfer = Transfer::new(parcel, size, from, world.config().tick_rate.hertz());
                    self.transfer = Some((transfer, bytes, progress));
                }
                Order::Read { .. } => {}
                Order::Tell(name, fields) => emit(world, name, None, fields),
                Order::Warn(warning) => report(world, warning),
            }
        }
        self.questions.retain(|question| !question.progress.is_canceled());
        self.asked.retain(|question| !question.progress.is_canceled());
        self.transfer.take_if(|(transfer, _, progress)| transfer.is_done() || progress.is_canceled());

        if let Some(question) = self.questions.pop_front_if(|_| self.asked.len() < MOST_ASKED) {
            outbox.push(Packet::reliable(&ToServer::Want {
                serial: question.serial,
                name: question.name.clone(),
            }));
            self.asked.push(question);
        }
        let request = self.transfer.as_mut().and_then(|(transfer, ..)| transfer.request());
        outbox.extend(request.map(|request| Packet::unreliable(&request)));
    }

    pub fn hear_label(&mut self, serial: u32, name: &str, answer: Answer) {
        if let Some(question) = self.asked.extract_if(.., |it| it.serial == serial && it.name == name).next()
        {
            _ = question.answer.send(answer);
        }
    }

    pub fn hear_chunk(&mut self, parcel: u32, place: u32, bytes: Vec<u8>) {
        self.transfer.take_if(|(transfer, sender, _)| match transfer.receive(parcel, place, bytes) {
            Some(ready) => !ready.is_empty() && sender.send(ready).is_err(),
            None => true,
        });
    }
}

pub(super) struct Errand {
    /// What takes downloads, and the number of the mode that they are for.
    source: Option<(Arc<dyn Receiver>, u32)>,
    desk: Arc<Desk>,
    progress: Progress,
}

impl Errand {
    /// Whether it may wait for the server, which needs the client to go on ticking.
    pub fn may_wait(&self) -> bool {
        self.source.is_some()
    }

    /// This machine's packs with those that it has downloaded, and their prints, once they match the offer.
    pub fn gather(
        &self,
        host: &Host,
        offer: &Offer,
        running: &[Print],
        change: &Change,
    ) -> Result<(Catalog, Vec<Print>), Diagnostics> {
        let own = host.rescan();
        let mut catalog = self.with_downloads(&own, offer);
        let mut checked = offer.check(&catalog, running, change);
        let names = if checked.is_ok() { Vec::new() } else { offer.lacking(&catalog, running, change) };
        let (needed, others): (Vec<_>, Vec<_>) =
            offer.outline.packs.iter().partition(|it| names.contains(&&*it.name));
        if let Some((receiver, serial)) = &self.source {
            let extras = others.into_iter().filter(|pack| self.is_worth_asking_for(pack, host, &catalog));
            let wanted = Vec::from_iter(needed.iter().copied().chain(extras));
            match self.download(&**receiver, host, *serial, &wanted) {
                Ok(0) => {}
                Ok(_) => {
                    catalog = self.with_downloads(&own, offer);
                    checked = offer.check(&catalog, running, change);
                }
                Err(faults) => checked = Err(faults),
            }
        }
        if checked.is_err() && !needed.is_empty() && !self.progress.is_canceled() {
            let packs = needed.iter().map(|pack| json!({ "name": pack.name, "version": pack.version }));
            self.order(Order::Tell("missing_packs", json!({ "packs": Vec::from_iter(packs) })));
        }
        Ok((catalog, checked?))
    }

    fn with_downloads(&self, own: &Catalog, offer: &Offer) -> Catalog {
        let is_offered = |pack: &&Arc<Pack>| {
            offer.outline.packs.iter().any(|it| pack.name == &*it.name && pack.version == it.version)
        };
        lock(&self.desk.downloaded).iter().filter(is_offered).cloned().fold(own.clone(), Catalog::with_pack)
    }

    /// A client-only pack, of which the player has no version, and which they have not blocked.
    fn is_worth_asking_for(&self, pack: &OutlinedPack, host: &Host, catalog: &Catalog) -> bool {
        let is_known =
            |name: Name| !catalog.versions(name).is_empty() || host.overrides().blocks.contains(&name);
        pack.side == Side::Client
            && !Name::find(&pack.name).is_some_and(is_known)
            && !lock(&self.desk.passed_over).contains(&(pack.name.clone(), pack.version.clone()))
    }

    /// Gives how many packs it has got. With none that it needs shared, those are simply still missing.
    fn download(
        &self,
        receiver: &dyn Receiver,
        host: &Host,
        serial: u32,
        wanted: &[&OutlinedPack],
    ) -> Result<usize, Diagnostics> {
        let answers = Vec::from_iter(wanted.iter().map(|pack| {
            let (answer, answered) = mpsc::channel();
            let (name, progress) = (crate::protocol::clip(&pack.name, 255).to_owned(), self.progress.clone());
            self.order(Order::Ask(Question { serial, name, answer, progress }));
            answered
        }));
        let (mut lacking, mut parcels) = (Vec::new(), Vec::new());
        for (&OutlinedPack { name, version, side, .. }, answered) in wanted.iter().zip(answers) {
            self.progress.report(format!("asking the server for {name}"));
            match (self.wait(&answered)?, *side != Side::Client) {
                (Answer::Ready { parcel, size, label }, is_needed) => {
                    lacking.push(Lacking { name: name.clone(), version: version.clone(), is_needed, label });
                    parcels.push((parcel, size));
                }
                (Answer::NotShared, true) => return Ok(0),
                (Answer::Failed, true) => {
                    let error = Diagnostic::error(format!("the server cannot share {name} {version}"));
                    return Err(error.help("its log says why: tell its operator").into());
                }
                (_, false) => {}
            }
        }
        let mut packs = Vec::new();
        if !lacking.is_empty() {
            let mut read =
                |place: usize, from: u64, sink: &mut Sink<'_>| self.read(parcels[place], from, sink);
            let receipt = receiver.receive(host, &lacking, &mut read, &self.progress)?;
            receipt.warnings.into_iter().for_each(|warning| self.order(Order::Warn(warning)));
            packs = receipt.packs;
        }
        self.check()?;
        let is_had = |wanted: &OutlinedPack| packs.iter().any(|(pack, _)| pack.name == &*wanted.name);
        let left =
            wanted.iter().filter(|pack| !is_had(pack)).map(|pack| (pack.name.clone(), pack.version.clone()));
        lock(&self.desk.passed_over).extend(left);
        for (pack, bytes) in &packs {
            let mut downloaded = lock(&self.desk.downloaded);
            downloaded.retain(|old| (old.name, &old.version) != (pack.name, &pack.version));
            downloaded.push(pack.clone());
            self.order(Order::Tell(
                "download",
                json!({ "name": pack.name, "version": pack.version, "bytes": bytes }),
            ));
        }
        Ok(packs.len())
    }

    fn read(&self, (parcel, size): (u32, u64), from: u64, sink: &mut Sink<'_>) -> Result<(), Diagnostics> {
        let ((bytes, arrived), mut at) = (mpsc::channel(), from);
        self.order(Order::Read { parcel, size, from, bytes, progress: self.progress.clone() });
        while at < size {
            let mut bytes = self.wait(&arrived)?;
            arrived.try_iter().take(256).for_each(|more| bytes.extend(more));
            sink(&bytes)?;
            at += bytes.len() as u64;
        }
        Ok(())
    }

    fn wait<T>(&self, channel: &mpsc::Receiver<T>) -> Result<T, Diagnostic> {
        loop {
            let received = channel.recv_timeout(Duration::from_millis(20));
            self.check()?;
            match received {
                Ok(value) => return Ok(value),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Diagnostic::error("the server no longer has it").help("join again"));
                }
            }
        }
    }

    fn check(&self) -> Result<(), Diagnostic> {
        if self.progress.is_canceled() { Err(Diagnostic::error("the download was canceled")) } else { Ok(()) }
    }

    fn order(&self, order: Order) {
        lock(&self.desk.orders).push(order);
    }
}
