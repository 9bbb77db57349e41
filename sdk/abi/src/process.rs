//! What a dylib shares with its host outside any call: names, logs, and the way to the capabilities.

use std::ffi::c_void;

use abi_stable::StableAbi;
use abi_stable::std_types::{ROption, RStr};
use playset_core::Name;

use crate::current::{self, HostHandle};
use crate::{capability, guard};

/// Where a host sends the logs of its dylib packs. Levels run from 1 (error) to 5 (trace).
pub trait Log {
    /// Whether anybody listens at this level.
    fn enabled(level: u32) -> bool;

    /// One event. `spans` are those that it happened in, outermost first.
    fn log(level: u32, pack: &str, world: Option<&str>, target: &str, spans: &str, message: &str);
}

/// Given to a dylib when it is connected. Each function may be called on any thread, at any time.
#[derive(StableAbi)]
#[repr(C)]
pub struct Process {
    find: extern "C" fn(id: RStr<'_>) -> *const c_void,
    intern: extern "C" fn(text: RStr<'_>, add: bool) -> ROption<Name>,
    enabled: extern "C" fn(level: u32) -> bool,
    log: unsafe extern "C" fn(HostHandle, u32, RStr<'_>, RStr<'_>, RStr<'_>, RStr<'_>),
}

impl Process {
    /// The host's side.
    pub const fn new<L: Log>() -> Self {
        extern "C" fn find(id: RStr<'_>) -> *const c_void {
            capability::find(id.into())
        }
        extern "C" fn intern(text: RStr<'_>, add: bool) -> ROption<Name> {
            guard(|| Ok(if add { Some(Name::new(&text)) } else { Name::find(&text) })).unwrap_or(None).into()
        }
        extern "C" fn enabled<L: Log>(level: u32) -> bool {
            guard(|| Ok(L::enabled(level))).unwrap_or(false)
        }
        unsafe extern "C" fn log<L: Log>(
            handle: HostHandle,
            level: u32,
            pack: RStr<'_>,
            target: RStr<'_>,
            spans: RStr<'_>,
            message: RStr<'_>,
        ) {
            // A subscriber that panics loses the line, and nothing else.
            let _ = guard(|| {
                // SAFETY: `Process::log` passes the current handle, taken for the length of this call.
                let host = unsafe { handle.host() };
                L::log(level, &pack, host.as_ref().map(|host| host.world_name()), &target, &spans, &message);
                Ok(())
            });
        }
        Self { find, intern, enabled: enabled::<L>, log: log::<L> }
    }

    pub(crate) fn find(&self, id: &str) -> *const c_void {
        (self.find)(id.into())
    }

    /// The host's name for this text, which is added if the flag says so.
    pub fn intern(&self, text: &str, add: bool) -> Option<Name> {
        (self.intern)(text.into(), add).into()
    }

    /// Whether the host wants logs of this level.
    pub fn enabled(&self, level: u32) -> bool {
        (self.enabled)(level)
    }

    /// Sends one log event to the host.
    pub fn log(&self, level: u32, pack: &str, target: &str, spans: &str, message: &str) {
        current::replace(HostHandle::NONE, |handle| {
            // SAFETY: the handle is none, or that of the call in progress, which nobody else has now.
            unsafe { (self.log)(handle, level, pack.into(), target.into(), spans.into(), message.into()) }
        });
    }
}
