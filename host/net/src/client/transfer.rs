//! One download: which chunks to ask for, and how many at once.

use std::collections::BTreeMap;

use crate::protocol::{CHUNK, MOST_CHUNKS_ASKED, ToServer};

/// How many chunks one packet asks for, and how few may be on their way.
const CHUNKS_A_REQUEST: usize = 64;
const FEWEST: usize = 4;
/// How many chunks may wait for an earlier one.
const MOST_AHEAD: u32 = 4096;

/// Times are in ticks. It asks for more at once while answers come promptly, and for less when they are lost or
/// come late, which keeps a slow link free for the match.
pub(super) struct Transfer {
    parcel: u32,
    size: u64,
    /// The offset of the first byte that has not been handed on.
    at: u64,
    /// The first chunk that has never been asked for.
    next: u32,
    /// The chunks on their way: when each was asked for, and whether that was the first time.
    asked: BTreeMap<u32, (u64, bool)>,
    /// Those that have overtaken another.
    early: BTreeMap<u32, Vec<u8>>,
    now: u64,
    hertz: f32,
    window: usize,
    /// How long an answer takes of late, and at best.
    delay: f32,
    best: f32,
    /// When the window last changed, and how many chunks have arrived and been lost since.
    round: (u64, usize, usize),
}

impl Transfer {
    pub fn new(parcel: u32, size: u64, from: u64, hertz: u32) -> Self {
        let (size, hertz) = (size.min(u64::from(u32::MAX)), hertz as f32);
        let at = from.min(size);
        Self {
            parcel,
            size,
            at,
            next: (at / CHUNK as u64) as u32,
            asked: BTreeMap::new(),
            early: BTreeMap::new(),
            now: 0,
            hertz,
            window: 32,
            delay: hertz / 4.0,
            best: f32::MAX,
            round: (0, 0, 0),
        }
    }

    pub fn is_done(&self) -> bool {
        self.at == self.size
    }

    /// Lets a tick pass.
    pub fn request(&mut self) -> Option<ToServer> {
        self.now += 1;
        let (now, patience) = (self.now, (2.0 * self.delay + self.hertz / 8.0) as u64 + 1);
        let mut chunks = Vec::new();
        for (&place, asked) in self
            .asked
            .iter_mut()
            .filter(|(_, it)| now - it.0 > patience)
            .take(CHUNKS_A_REQUEST.min(self.window))
        {
            *asked = (now, false);
            chunks.push(place);
        }
        self.round.2 += chunks.len();
        self.adapt();
        let end = (self.size.div_ceil(CHUNK as u64) as u32).min(self.first_missing() + MOST_AHEAD);
        while chunks.len() < CHUNKS_A_REQUEST && self.asked.len() < self.window && self.next < end {
            self.asked.insert(self.next, (now, true));
            chunks.push(self.next);
            self.next += 1;
        }
        (!chunks.is_empty()).then_some(ToServer::Fetch { parcel: self.parcel, chunks })
    }

    /// Gives the bytes that now follow those that were handed on, or `None` if the server no longer has them.
    pub fn receive(&mut self, parcel: u32, place: u32, bytes: Vec<u8>) -> Option<Vec<u8>> {
        let mut ready = Vec::new();
        let asked = (parcel == self.parcel).then(|| self.asked.remove(&place)).flatten();
        let Some((when, is_first)) = asked else { return Some(ready) };
        if bytes.len() as u64 != (self.size - u64::from(place) * CHUNK as u64).min(CHUNK as u64) {
            return None;
        }
        if is_first {
            let delay = (self.now - when) as f32;
            (self.delay, self.best) = (self.delay + (delay - self.delay) / 16.0, self.best.min(delay));
        }
        self.round.1 += 1;
        self.early.insert(place, bytes);
        while let Some(bytes) = self.early.remove(&self.first_missing()) {
            let new = &bytes[(self.at % CHUNK as u64) as usize..];
            ready.extend_from_slice(new);
            self.at += new.len() as u64;
        }
        Some(ready)
    }

    fn first_missing(&self) -> u32 {
        (self.at / CHUNK as u64) as u32
    }

    fn adapt(&mut self) {
        let (began, arrived, lost) = self.round;
        if ((self.now - began) as f32) < self.delay.max(self.hertz / 10.0) || arrived + lost == 0 {
            return;
        }
        if arrived == 0 {
            // The answers may only be slower than it has waited.
            self.delay = (1.5 * self.delay).min(self.hertz);
        }
        let is_crowded = 3 * lost > arrived || self.delay > self.best + self.hertz / 10.0 + 1.0;
        let window = if is_crowded { self.window * 2 / 3 } else { self.window * 3 / 2 };
        (self.window, self.round) = (window.clamp(FEWEST, MOST_CHUNKS_ASKED), (self.now, 0, 0));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// The link takes three ticks each way, carries ten chunks a tick, and queues the rest without limit.
    #[test]
    fn it_fills_a_narrow_link_and_keeps_its_queue_short() {
        let bytes = Vec::from_iter((0..3_000_001_u32).map(|at| (at % 251) as u8));
        let (mut transfer, mut got) = (Transfer::new(1, bytes.len() as u64, 1500, 60), Vec::new());
        let (mut queue, mut longest, mut now) = (VecDeque::new(), 0, 0);
        while !transfer.is_done() {
            now += 1;
            if let Some(ToServer::Fetch { chunks, .. }) = transfer.request() {
                queue.extend(chunks.into_iter().map(|place| (now + 6, place)));
            }
            for _ in 0..10 {
                let Some((_, place)) = queue.pop_front_if(|(due, _)| *due <= now) else { break };
                let chunk = bytes.chunks(CHUNK).nth(place as usize).unwrap();
                got.extend(transfer.receive(1, place, chunk.to_vec()).unwrap());
            }
            longest = longest.max(queue.front().map_or(0, |(due, _)| now - due));
        }
        assert!(got == bytes[1500..]);
        assert!(now < 400 && longest <= 24, "{now} ticks, of which the least is 293; a wait of {longest}");
    }
}
