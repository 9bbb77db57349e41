//! What a host says to an instance, and what comes back.

use playset_core::{Actor, Name};

use crate::{RNone, ROption, RSlice};

/// One call into an instance. [`code::message`](crate::code::message) and
/// [`code::hook`](crate::code::hook) say which fields each kind uses.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_arch = "wasm32"), derive(abi_stable::StableAbi))]
#[repr(C)]
pub struct Message<'a> {
    /// One of [`code::message`](crate::code::message). An instance ignores kinds that it does not know.
    pub kind: u32,
    /// The number that the instance gave when it declared the hook.
    pub callback: u32,
    /// A phase, state or reason.
    pub detail: u32,
    /// What it is about.
    pub name: ROption<Name>,
    /// Whom it is about.
    pub actor: ROption<Actor>,
    /// The instigator, or the player's controller.
    pub other: ROption<Actor>,
    /// A handle that the host gave out.
    pub token: u64,
    /// A second such handle.
    pub task: u64,
    /// Values and times.
    pub numbers: [f64; 6],
    /// Arguments, text or JSON.
    pub bytes: RSlice<'a, u8>,
}

impl Message<'_> {
    /// A message of this kind with all else empty.
    pub const fn new(kind: u32) -> Self {
        Self {
            kind,
            callback: 0,
            detail: 0,
            name: RNone,
            actor: RNone,
            other: RNone,
            token: 0,
            task: 0,
            numbers: [0.0; 6],
            bytes: RSlice::EMPTY,
        }
    }
}

/// The small part of a reply. Anything larger is appended to the caller's buffer.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(target_arch = "wasm32"), derive(abi_stable::StableAbi))]
#[repr(C)]
pub struct Answer {
    /// A state, or 1 for yes and 0 for no.
    pub code: u32,
    /// An input value.
    pub value: [f32; 3],
}

impl From<u32> for Answer {
    fn from(code: u32) -> Self {
        Self { code, value: [0.0; 3] }
    }
}
