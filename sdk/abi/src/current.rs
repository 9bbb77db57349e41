//! The host call in progress on this thread.
//!
//! A pack's context holds no pointer. It asks here on every use, so one that is kept across an `await`,
//! swapped, or sent to another thread can never reach a call that has ended.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use abi_stable::StableAbi;

use crate::capability::{self, Capabilities};
use crate::code::failure;
use crate::{Failure, Outcome};

/// Everything that a host answers, for the length of one call into a pack.
pub trait Host: Capabilities {
    /// The game's state of this type, if it has lent or given one. It never crosses into a dylib.
    fn game(&mut self, wanted: TypeId) -> Option<&mut dyn Any>;

    /// The name of the world, for logs.
    fn world_name(&self) -> &str;
}

/// A call's context as it crosses: opaque to packs, and valid until the call returns.
#[derive(Clone, Copy, Debug, StableAbi)]
#[repr(transparent)]
pub struct HostHandle(*mut c_void);

impl HostHandle {
    pub(crate) const NONE: Self = Self(null_mut());

    pub(crate) fn new(host: &mut &mut dyn Host) -> Self {
        Self(std::ptr::from_mut(host).cast())
    }

    /// # Safety
    /// The handle is `NONE`, or this copy of the crate made it for a call that is still in progress,
    /// and nothing else uses that host while the result lives.
    pub(crate) unsafe fn host<'a>(self) -> Option<&'a mut dyn Host> {
        // SAFETY: the caller's duty.
        unsafe { self.0.cast::<&mut dyn Host>().as_mut().map(|host| &mut **host) }
    }
}

thread_local!(static CURRENT: Cell<HostHandle> = const { Cell::new(HostHandle::NONE) });

/// Makes `handle` current while `body` runs, and passes it the one that was.
#[inline]
pub(crate) fn replace<T>(handle: HostHandle, body: impl FnOnce(HostHandle) -> T) -> T {
    struct Restore<'a>(&'a Cell<HostHandle>, HostHandle);
    impl Drop for Restore<'_> {
        #[inline]
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    CURRENT.with(|current| {
        let outer = Restore(current, current.replace(handle));
        body(outer.1)
    })
}

/// Hands the current call to `body` alone: until it returns, nothing else on this thread can get at it.
#[inline]
pub(crate) fn take<T>(body: impl FnOnce(HostHandle) -> Outcome<T>) -> Outcome<T> {
    replace(HostHandle::NONE, |handle| if handle.0.is_null() { Err(outside()) } else { body(handle) })
}

#[cold]
pub(crate) fn outside() -> Failure {
    Failure::text(failure::OTHER, "a context works only during its callback, and on that thread")
}

/// Lets code in the host's own binary use [`Guest`] as a pack would.
///
/// # Panics
/// In a dylib pack, which has no host of its own.
pub fn enter<T>(mut host: &mut dyn Host, body: impl FnOnce() -> T) -> T {
    assert!(!capability::is_connected(), "a pack cannot act as a host");
    replace(HostHandle::new(&mut host), |_| body())
}

/// The pack's side of every capability. Each call goes to the host call in progress on this thread.
#[derive(Clone, Copy, Debug)]
pub struct Guest;

impl Guest {
    /// Runs `body` on the game's state. `None` if there is none of this type, as always in a dylib.
    pub fn with_game<G: Any, T>(body: impl FnOnce(&mut G) -> T) -> Option<T> {
        if capability::is_connected() {
            return None;
        }
        replace(HostHandle::NONE, |handle| {
            // SAFETY: this is the host's own copy of the crate, so it made the current handle, and
            // `replace` keeps that from everybody else until `body` has returned.
            unsafe { handle.host() }?.game(TypeId::of::<G>())?.downcast_mut().map(body)
        })
    }
}
