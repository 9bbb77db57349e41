//! The host's side of the wire. It trusts nothing that a module has written.

use std::mem::take;

use playset_core::{Actor, Cause, Fault, Name, Player};

use super::{INBOX, MESSAGE, Reader, WORDS, Words, Writer};
use crate::capability::{Magnitude, Reason, Sighting};
use crate::current::{self, HostHandle};
use crate::guard::guard_host;
use crate::{Failure, Host, Message, Outcome, RSlice, RStr, RString, RVec};

/// What a call into a pack is made in.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// The world's tick.
    pub tick: u64,
    /// How many places its table of actors has.
    pub actors: usize,
    /// Whether the call is that of a service method.
    pub is_serving: bool,
}

/// What a world holds for one pack.
#[derive(Clone, Copy, Debug, Default)]
pub struct Held {
    /// Actors and bots.
    pub actors: usize,
    /// Timers and undos.
    pub timers: usize,
    /// Its other entries in the ledger, and one more for each KiB of a value.
    pub grants: usize,
    /// The most entries that it has on one actor.
    pub on_one_actor: usize,
    /// How many entries were looked at to learn this.
    pub looked_at: usize,
}

/// Runs `body` on the host of the call in progress, if there is one. Nothing else can reach it meanwhile.
#[inline]
pub fn with_host<T>(body: impl FnOnce(Option<&mut dyn Host>) -> T) -> T {
    // SAFETY: the handle is none, or that of the call in progress, which nobody else has now.
    current::replace(HostHandle::NONE, |handle| body(unsafe { handle.host() }))
}

/// Asks the host of the call in progress, as a table's function does for a dylib.
#[inline]
pub(crate) fn ask<T>(question: impl FnOnce(&mut dyn Host) -> Outcome<T>) -> Outcome<T> {
    with_host(|host| guard_host(|| question(host.ok_or_else(current::outside)?)))
}

/// The names that one instance and its host have sent each other.
pub trait Names {
    /// The name whose entry is at this address.
    ///
    /// # Errors
    /// There is no such entry.
    fn at(&mut self, address: u32, memory: &[u8]) -> Result<Name, Misuse>;

    /// The number by which the instance gets to know a name.
    fn number(&mut self, name: Name) -> u32;
}

/// What no pack that was built with the SDK hands over, or what is over a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misuse {
    /// An address and a length that do not lie in its memory.
    OutOfBounds,
    /// Text that is not UTF-8.
    NotText,
    /// More bytes than it may.
    TooLarge,
    /// A name that is too long.
    LongName,
}

/// The bytes at a place in a module's memory.
///
/// # Errors
/// They do not all lie in it.
#[inline]
pub fn bytes_at(memory: &[u8], address: u32, length: usize) -> Result<&[u8], Misuse> {
    memory.get(address as usize..).and_then(|rest| rest.get(..length)).ok_or(Misuse::OutOfBounds)
}

/// Writes a message after the frame at this address. Bytes that do not fit the inbox wait in the outbox.
///
/// # Errors
/// The frame does not lie in the memory.
#[inline]
pub fn write_message(
    message: &Message<'_>,
    memory: &mut [u8],
    frame: u32,
    names: &mut impl Names,
    out: &mut Outbox,
) -> Result<(), Misuse> {
    let rest = memory.get_mut(frame as usize..).and_then(|rest| rest.get_mut(WORDS * 8..));
    let place = rest.and_then(|rest| rest.first_chunk_mut::<{ MESSAGE + INBOX }>());
    let (place, inbox) = place.ok_or(Misuse::OutOfBounds)?.split_at_mut(MESSAGE);

    let Message { kind, callback, detail, name, actor, other, token, task, numbers, bytes } = *message;
    let name = name.into_option().map_or([0; 2], |name| [1, names.number(name)]);
    let [actor, other] = [actor, other]
        .map(|it| it.into_option().map_or([0; 3], |it| [1, it.index() as u32, it.generation()]));
    let halves = [
        kind, callback, detail, name[0], name[1], actor[0], actor[1], actor[2], other[0], other[1], other[2],
    ];
    let [a, b, c, d, e, f] = numbers.map(f64::to_bits);
    let (head, tail) = place.split_at_mut(48);
    for (place, half) in head.as_chunks_mut().0.iter_mut().zip(halves) {
        *place = half.to_le_bytes();
    }
    for (place, word) in
        tail.as_chunks_mut().0.iter_mut().zip([token, task, a, b, c, d, e, f, bytes.len() as u64])
    {
        *place = word.to_le_bytes();
    }

    match inbox.get_mut(..bytes.len()) {
        Some([]) => {}
        Some(room) => room.copy_from_slice(&bytes),
        None => {
            out.bytes.clear();
            out.bytes.extend_from_copy_slice(&bytes);
        }
    }
    Ok(())
}

/// One function of a table.
pub struct Function<N> {
    /// The table, such as `ActorsV1`.
    pub table: &'static str,
    /// The function, such as `spawn`.
    pub name: &'static str,
    /// Reads the arguments, asks the host of the call in progress, and writes the results.
    pub answer: fn(&mut Exchange<'_, N>) -> Outcome<()>,
}

/// What is on its way to a module, in buffers that are used again and again.
#[derive(Default)]
pub struct Outbox {
    /// The start of the frame.
    pub words: [[u8; 8]; WORDS],
    /// How many of those are in use.
    pub count: usize,
    /// A list or a text.
    pub bytes: RVec<u8>,
    /// The address and size of the room that the module has offered for them.
    pub room: Option<(u32, usize)>,
    actors: RVec<Actor>,
    players: RVec<Player>,
    sightings: RVec<Sighting>,
    magnitudes: Vec<Magnitude>,
}

/// One reading of a module's frame, and what is written in return.
pub struct Exchange<'m, N> {
    memory: &'m [u8],
    frame: &'m [[u8; 8]],
    names: &'m mut N,
    out: &'m mut Outbox,
    /// How many more bytes of text and lists the module may hand over.
    pub allowance: usize,
    /// The first thing that was wrong.
    pub misuse: Option<Misuse>,
    /// Whether every number so far was finite.
    pub is_finite: bool,
}

impl<'m, N: Names> Exchange<'m, N> {
    /// Starts at the frame at this address, with an empty outbox.
    #[inline]
    pub fn new(
        memory: &'m [u8],
        frame: u32,
        names: &'m mut N,
        out: &'m mut Outbox,
        allowance: usize,
    ) -> Self {
        (out.count, out.room) = (0, None);
        out.bytes.clear();
        let frame = memory.get(frame as usize..).unwrap_or_default().as_chunks().0;
        Self { memory, frame, names, out, allowance, misuse: None, is_finite: true }
    }

    #[inline]
    fn or_note<T: Default>(&mut self, result: Result<T, Misuse>) -> T {
        result.unwrap_or_else(|misuse| {
            self.misuse.get_or_insert(misuse);
            T::default()
        })
    }

    /// The next word, as a list of items of this size.
    #[inline]
    pub fn list(&mut self, size: usize) -> &'m [u8] {
        let word = self.word();
        let bytes = bytes_at(self.memory, word as u32, ((word >> 32) as usize).saturating_mul(size));
        let bytes = bytes.and_then(|bytes| {
            self.allowance = self.allowance.checked_sub(bytes.len()).ok_or(Misuse::TooLarge)?;
            Ok(bytes)
        });
        self.or_note(bytes)
    }

    /// The next word, as a text.
    #[inline]
    pub fn text(&mut self) -> &'m str {
        let text = str::from_utf8(self.list(1)).map_err(|_| Misuse::NotText);
        self.or_note(text)
    }

    #[inline]
    fn name_at(&mut self, address: u32) -> Name {
        let name = self.names.at(address, self.memory).map(Some);
        self.or_note(name).unwrap_or_else(|| Name::new(""))
    }

    /// Sends these bytes, and their length as the next word.
    #[inline]
    fn put_bytes(&mut self, bytes: &[u8]) {
        self.put(bytes.len() as u64);
        if !bytes.is_empty() {
            self.out.bytes.extend_from_copy_slice(bytes);
        }
    }

    /// Sends a failure, in place of all that was written.
    #[cold]
    pub fn put_failure(&mut self, failure: &Failure) {
        (self.out.count, self.out.room) = (0, None);
        self.out.bytes.clear();
        self.put(failure.code().into());
        self.put_bytes(failure.json().as_bytes());
    }

    /// Whether the arguments that were read may go to the world.
    #[inline]
    pub(crate) fn check(&self) -> Outcome<()> {
        #[cold]
        fn refusal() -> Failure {
            let fault = Fault::new("a sandboxed pack handed over a number that is not finite");
            fault.help("look for a division by zero").into()
        }
        // A misuse ends the instance, which never sees this answer.
        if self.is_finite && self.misuse.is_none() { Ok(()) } else { Err(refusal()) }
    }
}

impl<N: Names> Reader for Exchange<'_, N> {
    #[inline]
    fn word(&mut self) -> u64 {
        let word = self.frame.split_off_first().map(|word| u64::from_le_bytes(*word));
        self.or_note(word.ok_or(Misuse::OutOfBounds))
    }

    #[inline]
    fn skip(&mut self, words: usize) {
        self.frame = self.frame.get(words..).unwrap_or_default();
    }

    #[inline]
    fn name(&mut self) -> Name {
        let address = self.word() as u32;
        self.name_at(address)
    }

    #[inline]
    fn note_number(&mut self, is_finite: bool) {
        self.is_finite &= is_finite;
    }
}

impl<N: Names> Writer for Exchange<'_, N> {
    #[inline]
    fn put(&mut self, word: u64) {
        self.out.words[self.out.count] = word.to_le_bytes();
        self.out.count += 1;
    }

    #[inline]
    fn leave(&mut self, words: usize) {
        self.out.count += words;
    }

    #[inline]
    fn put_name(&mut self, name: Name) {
        let number = self.names.number(name);
        self.put(number.into());
    }
}

/// An argument of a function: read from memory that lives for `'m`, and lent to the host for `'h`.
pub(crate) trait Argument<'m, 'h> {
    type Held;

    fn read(from: &mut Exchange<'m, impl Names>) -> Self::Held;

    fn lend(held: &'h mut Self::Held) -> Self;

    /// Sends what the host has put in it.
    #[inline]
    fn finish(_: Self::Held, _: &mut Exchange<'m, impl Names>) {}
}

impl<'m, 'h, T: Words> Argument<'m, 'h> for T {
    type Held = T;

    #[inline]
    fn read(from: &mut Exchange<'m, impl Names>) -> T {
        <T as Words>::read(from)
    }

    #[inline]
    fn lend(held: &'h mut T) -> T {
        *held
    }
}

impl<'m, 'h> Argument<'m, 'h> for &'h [f32; 3] {
    type Held = [f32; 3];

    fn read(from: &mut Exchange<'m, impl Names>) -> [f32; 3] {
        Words::read(from)
    }

    fn lend(held: &'h mut [f32; 3]) -> Self {
        held
    }
}

impl<'m: 'h, 'h> Argument<'m, 'h> for RStr<'h> {
    type Held = &'m str;

    fn read(from: &mut Exchange<'m, impl Names>) -> &'m str {
        from.text()
    }

    fn lend(held: &'h mut &'m str) -> Self {
        RStr::from_str(held)
    }
}

impl<'m: 'h, 'h> Argument<'m, 'h> for RSlice<'h, u8> {
    type Held = &'m [u8];

    #[inline]
    fn read(from: &mut Exchange<'m, impl Names>) -> &'m [u8] {
        from.list(1)
    }

    #[inline]
    fn lend(held: &'h mut &'m [u8]) -> Self {
        RSlice::from_slice(held)
    }
}

impl<'m, 'h> Argument<'m, 'h> for RSlice<'h, Name> {
    type Held = Vec<Name>;

    fn read(from: &mut Exchange<'m, impl Names>) -> Vec<Name> {
        from.list(4).as_chunks().0.iter().map(|address| from.name_at(u32::from_le_bytes(*address))).collect()
    }

    fn lend(held: &'h mut Vec<Name>) -> Self {
        RSlice::from_slice(held)
    }
}

impl<'m, 'h> Argument<'m, 'h> for RSlice<'h, Magnitude> {
    type Held = Vec<Magnitude>;

    /// Each is an address, four bytes of padding, and a number.
    fn read(from: &mut Exchange<'m, impl Names>) -> Vec<Magnitude> {
        let mut all = take(&mut from.out.magnitudes);
        for &item in from.list(16).as_chunks().0 {
            let item = u128::from_le_bytes(item);
            let value = f64::from_bits((item >> 64) as u64);
            from.note_number(value.is_finite());
            all.push(Magnitude { name: from.name_at(item as u32), value });
        }
        all
    }

    fn lend(held: &'h mut Vec<Magnitude>) -> Self {
        RSlice::from_slice(held)
    }

    fn finish(mut held: Vec<Magnitude>, to: &mut Exchange<'m, impl Names>) {
        held.clear();
        to.out.magnitudes = held;
    }
}

impl<'m, 'h> Argument<'m, 'h> for &'h mut Reason {
    type Held = Reason;

    fn read(_: &mut Exchange<'m, impl Names>) -> Reason {
        Cause::NONE.into()
    }

    fn lend(held: &'h mut Reason) -> Self {
        held
    }

    fn finish(held: Reason, to: &mut Exchange<'m, impl Names>) {
        held.write(to);
    }
}

/// An item of a list that the host fills.
pub(crate) trait Listed: Sized {
    /// Its size in a module.
    const SIZE: usize;

    fn buffer(out: &mut Outbox) -> &mut RVec<Self>;

    /// Makes the outbox's bytes of the list, and keeps its buffer.
    fn send(list: RVec<Self>, out: &mut Outbox);
}

impl Listed for u8 {
    const SIZE: usize = 1;

    #[inline]
    fn buffer(out: &mut Outbox) -> &mut RVec<u8> {
        &mut out.bytes
    }

    #[inline]
    fn send(list: RVec<u8>, out: &mut Outbox) {
        out.bytes = list;
    }
}

macro_rules! listed {
    ($($ty:ty, $size:literal in $buffer:ident: |$item:ident| [$($part:expr),*];)*) => { $(
        impl Listed for $ty {
            const SIZE: usize = $size;

            fn buffer(out: &mut Outbox) -> &mut RVec<Self> {
                &mut out.$buffer
            }

            fn send(mut list: RVec<Self>, out: &mut Outbox) {
                for &$item in list.iter() {
                    $( out.bytes.extend_from_copy_slice(&$part.to_le_bytes()); )*
                }
                list.clear();
                out.$buffer = list;
            }
        }
    )* };
}

listed! {
    Actor, 8 in actors: |it| [u64::from(it)];
    Player, 8 in players: |it| [u64::from(it.controller())];
    Sighting, 20 in sightings: |it| [u64::from(it.actor), it.position[0], it.position[1], it.position[2]];
}

impl<'m, 'h, T: Listed> Argument<'m, 'h> for &'h mut RVec<T> {
    type Held = RVec<T>;

    #[inline]
    fn read(from: &mut Exchange<'m, impl Names>) -> RVec<T> {
        let word = from.word();
        let (address, size) = (word as u32, ((word >> 32) as usize).saturating_mul(T::SIZE));
        from.or_note(bytes_at(from.memory, address, size));
        from.out.room = Some((address, size));
        take(T::buffer(from.out))
    }

    #[inline]
    fn lend(held: &'h mut RVec<T>) -> Self {
        held
    }

    #[inline]
    fn finish(held: RVec<T>, to: &mut Exchange<'m, impl Names>) {
        to.put(held.len() as u64);
        T::send(held, to.out);
    }
}

/// The result of a function.
pub(crate) trait Returned {
    fn give(self, to: &mut Exchange<'_, impl Names>);
}

impl<T: Words> Returned for T {
    #[inline]
    fn give(self, to: &mut Exchange<'_, impl Names>) {
        self.write(to);
    }
}

impl Returned for RString {
    fn give(self, to: &mut Exchange<'_, impl Names>) {
        to.put_bytes(self.as_bytes());
    }
}
