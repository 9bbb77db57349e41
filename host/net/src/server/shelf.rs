//! The packs that clients may download, and who is sent which part of them.
//!
//! A pack is made ready on another thread when it is first asked for. Its bytes go out as chunks that each client
//! asks for, and asks for again if they are lost, so they never wait in line with the match's own packets.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use playset::catalog::{Pack, Side};
use playset::delivery::{Supplier, Supply};
use playset::{Diagnostic, Diagnostics, Loading, Progress, TickRate, World};

use super::changes::Modes;
use super::config::ServerConfig;
use super::connection::{Connection, Connections};
use crate::agreement::Print;
use crate::events::report;
use crate::protocol::{Answer, CHUNK, MOST_CHUNKS_ASKED, Packet, ToClient};
use crate::task::Task;

/// The most that one client is sent in a tick, which leaves a transport room for the match.
const CHUNKS_A_TICK: usize = 40;

/// What a client has asked for, and has yet to get.
#[derive(Default)]
pub(super) struct Orders {
    /// The names of packs, each with the number of its mode.
    labels: VecDeque<(u32, String)>,
    parcel: u32,
    chunks: BTreeSet<u32>,
    /// The tick on which it was last sent a chunk, or waited for a pack to be made ready.
    pub served: Option<u64>,
}

impl Orders {
    /// A client asks for a few at a time, so false means that it floods the server.
    pub fn ask(&mut self, serial: u32, name: String) -> bool {
        self.labels.push_back((serial, name));
        self.labels.len() <= 1024
    }

    pub fn fetch(&mut self, parcel: u32, chunks: Vec<u32>) {
        if std::mem::replace(&mut self.parcel, parcel) != parcel {
            self.chunks.clear();
        }
        let room = (2 * MOST_CHUNKS_ASKED).saturating_sub(self.chunks.len());
        self.chunks.extend(chunks.into_iter().take(room));
    }
}

pub(super) struct Shelf {
    supplier: Option<Arc<dyn Supplier>>,
    /// How many chunks all clients together may be sent in a tick, and how many in this one.
    rate: f32,
    credit: f32,
    parcels: Vec<Parcel>,
    parcels_made: u32,
    /// The numbers of the modes that the parcels are for.
    serials: [u32; 2],
    /// Counts the chunks that have been sent, so that no client is always first.
    turn: usize,
}

struct Parcel {
    id: u32,
    pack: Arc<Pack>,
    print: Option<Print>,
    state: State,
}

enum State {
    Making(Task<Supply>),
    Ready(Supply),
    Failed,
}

impl Parcel {
    fn holds(&self, (pack, print): (&Arc<Pack>, Option<&Print>)) -> bool {
        Arc::ptr_eq(&self.pack, pack) && self.print.as_ref() == print
    }
}

impl Shelf {
    pub fn new(config: &ServerConfig, rate: TickRate) -> Self {
        Self {
            supplier: config.supplier.clone(),
            rate: config.share_rate as f32 / (CHUNK as f32 * rate.hertz() as f32),
            credit: 0.0,
            parcels: Vec::new(),
            parcels_made: 0,
            serials: [0; 2],
            turn: 0,
        }
    }

    /// Answers what it can. Call it after the tick's own packets have been sent.
    pub fn serve(&mut self, world: &mut World, modes: &Modes, clients: &mut Connections, now: u64) {
        let serials = modes.serials();
        if std::mem::replace(&mut self.serials, serials) != serials {
            self.parcels.retain(|parcel| {
                let offered = |serial| modes.pack(serial, parcel.pack.name.as_str());
                !matches!(parcel.state, State::Failed)
                    && serials.into_iter().filter_map(offered).any(|it| parcel.holds(it))
            });
        }
        self.finish_making(world);
        for client in clients.values_mut() {
            while let Some((serial, name)) = client.orders.labels.pop_front() {
                let Some(answer) = self.answer(world, modes.pack(serial, &name)) else {
                    client.orders.labels.push_front((serial, name));
                    client.orders.served = Some(now);
                    break;
                };
                client.send(Packet::reliable(&ToClient::Label { serial, name, answer }));
            }
        }
        self.send_chunks(clients, now);
    }

    /// `None` while the pack is not ready. One is made at a time.
    fn answer(&mut self, world: &World, wanted: Option<(&Arc<Pack>, Option<&Print>)>) -> Option<Answer> {
        let wanted = wanted.filter(|(pack, _)| pack.side != Side::Server);
        let Some((supplier, wanted)) = self.supplier.clone().zip(wanted) else {
            return Some(Answer::NotShared);
        };
        if let Some(parcel) = self.parcels.iter().find(|parcel| parcel.holds(wanted)) {
            return match &parcel.state {
                State::Making(_) => None,
                State::Failed => Some(Answer::Failed),
                State::Ready(Supply { label, bytes }) => {
                    Some(Answer::Ready { parcel: parcel.id, size: bytes.len() as u64, label: label.clone() })
                }
            };
        }
        if !self.parcels.iter().any(|parcel| matches!(parcel.state, State::Making(_))) {
            let (host, pack, print, progress) =
                (world.host().clone(), wanted.0.clone(), wanted.1.cloned(), Progress::default());
            let task = Task::start(Loading::Background, progress.clone(), move || {
                let supply = supplier.supply(&host, &pack, &progress)?;
                if !supply.bytes.is_empty() && print.is_some_and(|print| !print.is_on_disk(&pack)) {
                    let error = Diagnostic::error("its files have changed since it was loaded");
                    return Err(error.help(format!("type `reload {}`", pack.name)).into());
                }
                Ok(supply)
            });
            self.parcels_made = self.parcels_made.wrapping_add(1);
            let (pack, print) = (wanted.0.clone(), wanted.1.cloned());
            self.parcels.push(Parcel { id: self.parcels_made, pack, print, state: State::Making(task) });
        }
        None
    }

    fn finish_making(&mut self, world: &mut World) {
        for parcel in &mut self.parcels {
            let State::Making(task) = &mut parcel.state else { continue };
            match task.poll() {
                Some(Ok(supply)) => parcel.state = State::Ready(supply),
                Some(Err(faults)) => {
                    warn(world, &parcel.pack, faults);
                    parcel.state = State::Failed;
                }
                None => {}
            }
        }
    }

    fn send_chunks(&mut self, clients: &mut Connections, now: u64) {
        self.credit = self.credit.fract() + self.rate;
        let mut waiting = Vec::from_iter(clients.values_mut().filter(|it| !it.orders.chunks.is_empty()));
        let Some(first) = self.turn.checked_rem(waiting.len()) else { return };
        waiting.rotate_left(first);
        for _ in 0..CHUNKS_A_TICK {
            waiting.retain_mut(|client| self.credit >= 1.0 && self.send_chunk(client, now));
        }
    }

    /// Says whether the client wants more. A chunk with no bytes tells it that the parcel is gone.
    fn send_chunk(&mut self, client: &mut Connection, now: u64) -> bool {
        let Some(place) = client.orders.chunks.pop_first() else { return false };
        let parcel = client.orders.parcel;
        let bytes = match self.parcels.iter().find(|it| it.id == parcel).map(|it| &it.state) {
            Some(State::Ready(supply)) => supply.bytes.chunks(CHUNK).nth(place as usize),
            _ => None,
        };
        match bytes {
            Some(_) => client.orders.served = Some(now),
            None => client.orders.chunks.clear(),
        }
        client.send(Packet::chunk(parcel, place, bytes.unwrap_or_default()));
        (self.credit, self.turn) = (self.credit - 1.0, self.turn.wrapping_add(1));
        !client.orders.chunks.is_empty()
    }
}

fn warn(world: &mut World, pack: &Pack, faults: Diagnostics) {
    for mut fault in faults {
        fault.message = format!("{pack} cannot be shared: {}", fault.message);
        report(world, fault.with_severity(playset::catalog::Severity::Warning));
    }
}
