//! A module's side of the wire. It trusts its host, and has one thread.

use std::mem::{MaybeUninit, offset_of};

use playset_core::{Actor, Name, Player};

use super::{INBOX, MESSAGE, Reader, WORDS, Words, Writer};
use crate::capability::{Reason, Sighting};
use crate::{Failure, Message, RSlice, RSome, RStr, RString, RVec};

#[link(wasm_import_module = "playset")]
unsafe extern "C" {
    fn fetch(to: *mut u8);
    fn name_text(number: usize, to: *mut u8, room: usize) -> usize;
}

#[repr(C)]
struct Shared {
    words: [u64; WORDS],
    message: MaybeUninit<Message<'static>>,
    inbox: [u8; INBOX],
}

const _: () = assert!(size_of::<Message<'static>>() == MESSAGE && offset_of!(Message<'static>, token) == 48);

static mut SHARED: Shared = Shared { words: [0; WORDS], message: MaybeUninit::uninit(), inbox: [0; INBOX] };
/// The bytes of the last message that did not fit the inbox.
static mut LARGE: Vec<u8> = Vec::new();
/// The names that the host has sent, by their numbers.
static mut HEARD: Vec<Name> = Vec::new();

#[unsafe(no_mangle)]
extern "C" fn playset_frame() -> *const u8 {
    (&raw const SHARED).cast()
}

/// A place in the frame.
pub(crate) struct Frame(usize);

impl Frame {
    #[inline(always)]
    pub(crate) fn start() -> Self {
        Self(0)
    }

    #[inline(always)]
    pub(crate) fn put_list<T>(&mut self, list: &[T]) {
        self.put_span(list.as_ptr(), list.len());
    }

    #[inline(always)]
    fn put_span<T>(&mut self, start: *const T, length: usize) {
        // SAFETY: nothing else runs, and no reference to the words is ever made.
        unsafe {
            (&raw mut SHARED.words[self.0]).cast::<[usize; 2]>().write([start.expose_provenance(), length])
        };
        self.0 += 1;
    }
}

/// Completes the message that the host has written.
///
/// # Safety
/// It is called once in a call from the host, and the result is not used after that call.
#[inline(always)]
pub(crate) unsafe fn message<'a>() -> &'a Message<'a> {
    // SAFETY: the host has written every field, and writes neither them nor the inbox during the call. The two fields
    // that are not yet valid are read as numbers, and are replaced before the reference is made.
    unsafe {
        let message = (&raw mut SHARED.message).cast::<Message<'a>>();
        let (name, bytes) = (&raw mut (*message).name, &raw mut (*message).bytes);
        let [has_name, number] = name.cast::<[usize; 2]>().read();
        if has_name != 0 {
            name.write(RSome(heard(number)));
        }
        let length = bytes.cast::<usize>().read();
        let start = if length > INBOX { fetch_large(length) } else { (&raw const SHARED.inbox).cast() };
        bytes.write(std::slice::from_raw_parts(start, length).into());
        &*message
    }
}

#[cold]
#[inline(never)]
fn fetch_large(length: usize) -> *const u8 {
    let large = &raw mut LARGE;
    // SAFETY: the last message's call has ended, so nothing borrows it.
    let large = unsafe { &mut *large };
    *large = fetched(length);
    large.as_ptr()
}

impl Reader for Frame {
    #[inline(always)]
    fn word(&mut self) -> u64 {
        self.0 += 1;
        // SAFETY: nothing else runs, and no reference to the words is ever made.
        unsafe { SHARED.words[self.0 - 1] }
    }

    #[inline(always)]
    fn skip(&mut self, words: usize) {
        self.0 += words;
    }

    #[inline(always)]
    fn name(&mut self) -> Name {
        heard(self.word() as usize)
    }
}

impl Writer for Frame {
    #[inline(always)]
    fn put(&mut self, word: u64) {
        // SAFETY: nothing else runs, and no reference to the words is ever made.
        unsafe { SHARED.words[self.0] = word };
        self.0 += 1;
    }

    #[inline(always)]
    fn leave(&mut self, words: usize) {
        self.0 += words;
    }

    #[inline(always)]
    fn put_name(&mut self, name: Name) {
        // SAFETY: a name is a transparent pointer.
        self.put(unsafe { std::mem::transmute::<Name, *const u8>(name) }.expose_provenance() as u64);
    }
}

/// The name that the host has sent under this number.
#[inline(always)]
fn heard(number: usize) -> Name {
    let heard = &raw const HEARD;
    // SAFETY: only `learn` changes the list, and this borrow has ended by then.
    match unsafe { (&*heard).get(number).copied() } {
        Some(name) => name,
        None => learn(number),
    }
}

/// Asks for the names up to this one. It leaves the frame as it is.
#[cold]
#[inline(never)]
fn learn(number: usize) -> Name {
    let heard = &raw mut HEARD;
    // SAFETY: nothing below reads a frame, so this is the only borrow.
    let heard = unsafe { &mut *heard };
    while heard.len() <= number {
        // SAFETY: the host writes no more than the room, and what it writes is a name's text.
        let text = unsafe {
            let mut text = vec![0; name_text(heard.len(), std::ptr::null_mut(), 0)];
            name_text(heard.len(), text.as_mut_ptr(), text.len());
            String::from_utf8_unchecked(text)
        };
        heard.push(Name::new(&text));
    }
    heard[number]
}

/// The bytes that wait in the host.
#[inline(never)]
fn fetched(length: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(length);
    // SAFETY: the host has said that it writes so many.
    unsafe {
        fetch(bytes.as_mut_ptr());
        bytes.set_len(length);
    }
    bytes
}

/// Why the last call has failed.
#[cold]
#[inline(never)]
pub(crate) fn failure() -> Failure {
    let frame = &mut Frame::start();
    Failure::from_json(u32::read(frame), Returned::take(frame))
}

/// An argument of a function of the host.
pub(crate) trait Argument: Sized {
    fn send(&mut self, to: &mut Frame);

    /// Takes what the host has put in it.
    #[inline(always)]
    fn finish(self, _: &mut Frame) {}
}

impl<T: Words> Argument for T {
    #[inline(always)]
    fn send(&mut self, to: &mut Frame) {
        (*self).write(to);
    }
}

impl Argument for &[f32; 3] {
    #[inline(always)]
    fn send(&mut self, to: &mut Frame) {
        (**self).write(to);
    }
}

impl Argument for RStr<'_> {
    #[inline(always)]
    fn send(&mut self, to: &mut Frame) {
        to.put_list(self.as_bytes());
    }
}

impl<T> Argument for RSlice<'_, T> {
    #[inline(always)]
    fn send(&mut self, to: &mut Frame) {
        to.put_list(self);
    }
}

impl Argument for &mut Reason {
    #[inline(always)]
    fn send(&mut self, _: &mut Frame) {}

    #[inline(always)]
    fn finish(self, from: &mut Frame) {
        *self = Reason::read(from);
    }
}

/// What the host writes into a list, laid out as it is here.
pub(crate) trait Listed {}

impl Listed for u8 {}
impl Listed for Actor {}
impl Listed for Player {}
impl Listed for Sighting {}

impl<T: Listed> Argument for &mut RVec<T> {
    #[inline(always)]
    fn send(&mut self, to: &mut Frame) {
        let room = self.spare_capacity_mut();
        to.put_span(room.as_mut_ptr(), room.len());
    }

    #[inline(always)]
    fn finish(self, from: &mut Frame) {
        let (count, before) = (from.word() as usize, self.len());
        if count > self.capacity() - before {
            self.reserve(count);
            // SAFETY: there is now room for the items that wait.
            unsafe { fetch(self.spare_capacity_mut().as_mut_ptr().cast()) };
        }
        // SAFETY: the host has written so many, and any bytes make such an item.
        unsafe { self.set_len(before + count) };
    }
}

/// The result of a function of the host.
pub(crate) trait Returned {
    fn take(from: &mut Frame) -> Self;
}

impl<T: Words> Returned for T {
    #[inline(always)]
    fn take(from: &mut Frame) -> Self {
        T::read(from)
    }
}

impl Returned for RString {
    #[inline(always)]
    fn take(from: &mut Frame) -> Self {
        // SAFETY: the host has sent a string.
        unsafe { Self::from_utf8_unchecked(fetched(from.word() as usize)) }
    }
}
