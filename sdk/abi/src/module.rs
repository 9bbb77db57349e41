//! This crate as a WebAssembly module has it: the names that the SDK uses, over the [wire](crate::wire).
//!
//! A module holds one instance. A panic ends it, so nothing here catches one.

mod types;

use std::any::Any;

use playset_core::{Name, own_name};
pub use types::ROption::{RNone, RSome};
pub use types::{RBox, ROption, RSlice, RStr, RString, RVec};

use crate::wire::{self, DONE, FAILED, Frame, Words};
use crate::{Answer, Callee, Exports, Failure, Outcome};

#[link(wasm_import_module = "playset")]
unsafe extern "C" {
    fn has_name(text: *const u8, length: usize) -> u32;
    fn log_enabled(level: u32) -> u32;
    // The linker would take `log` for the logarithm.
    fn log_event(level: u32);
    fn panic(text: *const u8, length: usize);
}

static mut INSTANCE: Option<Instance> = None;
/// The long part of the last answer, which the host reads after the call.
static mut REPLY: RVec<u8> = RVec::new();

/// The pack's side of every capability.
#[derive(Clone, Copy, Debug)]
pub struct Guest;

impl Guest {
    /// For the call in progress, of which a module has only one.
    pub const INNERMOST: Self = Self;

    /// The same.
    #[inline(always)]
    pub fn here() -> Self {
        Self
    }

    /// The game's state is out of reach.
    pub fn with_game<G: Any, T>(self, _: impl FnOnce(&mut G) -> T) -> Option<T> {
        None
    }
}

/// A feature, action, trigger or modifier.
pub struct Instance(Box<dyn Wired>);

/// A callee that takes its message and leaves its answer by itself, so that neither is copied on the way.
trait Wired {
    /// # Safety
    /// The host has just written a message.
    unsafe fn call(&mut self) -> u32;
}

impl<C: Callee> Wired for C {
    unsafe fn call(&mut self) -> u32 {
        let reply = &raw mut REPLY;
        // SAFETY: the host makes one call at a time, and these are used only in this one.
        let (message, reply) = unsafe { (wire::message(), &mut *reply) };
        reply.clear();
        match self.receive(message, reply) {
            Ok(answer) => done(answer, reply),
            Err(failure) => failed(failure),
        }
    }
}

impl Instance {
    /// Boxes a callee.
    pub fn new(callee: impl Callee) -> Self {
        Self(Box::new(callee))
    }
}

/// Names and logs.
pub struct Process;

impl Process {
    /// The module's own name for this text, which is added if the flag says so or the host has it.
    #[inline]
    pub fn intern(&self, text: &str, add: bool) -> Option<Name> {
        // SAFETY: the host only reads the text.
        let is_known = || unsafe { has_name(text.as_ptr(), text.len()) } != 0;
        own_name(text, false).or_else(|| own_name(text, add || is_known()))
    }

    /// Whether the host wants logs of this level.
    pub fn enabled(&self, level: u32) -> bool {
        // SAFETY: it touches no memory.
        unsafe { log_enabled(level) != 0 }
    }

    /// Sends one log event to the host, which knows whose it is.
    pub fn log(&self, level: u32, _pack: &str, target: &str, spans: &str, message: &str) {
        let frame = &mut Frame::start();
        for text in [target, spans, message] {
            frame.put_list(text.as_bytes());
        }
        // SAFETY: the host only reads the texts.
        unsafe { log_event(level) }
    }
}

/// What makes a pack's instance.
pub struct Entry {
    connect: fn(&'static Process),
    create: fn(u32, &str, &str) -> Outcome<Instance>,
}

impl Entry {
    /// The entry of this pack.
    pub const fn new<P: Exports>() -> Self {
        Self { connect: P::connect, create: P::create }
    }

    /// The body of a pack's exported function.
    ///
    /// # Safety
    /// Only the host calls this, once.
    pub unsafe fn create(&self) -> u32 {
        std::panic::set_hook(Box::new(|panicked| {
            let mut text = panicked.payload_as_str().unwrap_or("a value that is not text").to_owned();
            text.extend(panicked.location().map(|location| format!(" (at {location})")));
            // SAFETY: the host only reads the text.
            unsafe { panic(text.as_ptr(), text.len()) }
        }));
        // SAFETY: it is used only in this call.
        let order = unsafe { wire::message() };
        let text = String::from_utf8_lossy(&order.bytes);
        let (kind, config) = text.split_at(order.detail as usize);
        (self.connect)(&Process);
        match (self.create)(order.kind, kind, config) {
            Ok(instance) => {
                // SAFETY: no other call is in progress.
                unsafe { INSTANCE = Some(instance) };
                done(Answer::default(), &[])
            }
            Err(failure) => failed(failure),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn playset_call() -> u32 {
    let instance = &raw mut INSTANCE;
    // SAFETY: the host has made the instance, calls it with a message, and makes one call at a time.
    unsafe { (*instance).as_mut().unwrap_unchecked().0.call() }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn playset_destroy() -> u32 {
    // SAFETY: no other call is in progress.
    unsafe { INSTANCE = None };
    done(Answer::default(), &[])
}

#[inline(always)]
fn done(answer: Answer, reply: &[u8]) -> u32 {
    let frame = &mut Frame::start();
    answer.write(frame);
    frame.put_list(reply);
    DONE
}

#[cold]
fn failed(failure: Failure) -> u32 {
    /// Kept for the host to read.
    static mut LAST: Option<Failure> = None;
    let frame = &mut Frame::start();
    failure.code().write(frame);
    frame.put_list(failure.json().as_bytes());
    // SAFETY: nothing else uses it.
    unsafe { LAST = Some(failure) };
    FAILED
}
