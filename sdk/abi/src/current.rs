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
///
/// It points to a trait object, whose layout belongs to one compiler. So a dylib can neither make a handle
/// nor look into one, whichever safe function of this crate it calls.
#[derive(Clone, Copy, Debug, StableAbi)]
#[repr(transparent)]
pub struct HostHandle(*mut c_void);

impl HostHandle {
    pub(crate) const NONE: Self = Self(null_mut());

    #[inline]
    pub(crate) fn new(host: &mut &mut dyn Host) -> Self {
        if capability::is_connected() { Self::NONE } else { Self(std::ptr::from_mut(host).cast()) }
    }

    /// # Safety
    /// The handle is `NONE`, or was made for a call that is still in progress, and nothing else uses that
    /// host while the result lives.
    #[inline]
    pub(crate) unsafe fn host<'a>(self) -> Option<&'a mut dyn Host> {
        if capability::is_connected() {
            return None;
        }
        // SAFETY: this is the host's copy of the crate, the only one that makes handles. The rest is the
        // caller's duty.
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
        replace(HostHandle::NONE, |handle| {
            // SAFETY: the handle is none, or that of the call in progress, and `replace` keeps it from
            // everybody else until `body` has returned.
            unsafe { handle.host() }?.game(TypeId::of::<G>())?.downcast_mut().map(body)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capability::{Blank, World};
    use crate::{Answer, Callee, Instance, Log, Message, Process, RVec};

    impl Host for Blank {
        fn game(&mut self, _: TypeId) -> Option<&mut dyn Any> {
            Some(self)
        }

        fn world_name(&self) -> &str {
            "blank"
        }
    }

    thread_local!(static LOGGED_A_WORLD: Cell<bool> = const { Cell::new(false) });

    impl Log for Blank {
        fn enabled(_: u32) -> bool {
            true
        }

        fn log(_: u32, _: &str, world: Option<&str>, _: &str, _: &str, _: &str) {
            LOGGED_A_WORLD.set(world.is_some());
        }
    }

    impl Callee for Blank {
        fn receive(&mut self, _: &Message<'_>, _: &mut RVec<u8>) -> Outcome<Answer> {
            Guest.tick().map(|_| Answer::default())
        }
    }

    /// Connecting lasts for the process, so both sides of it are one test.
    #[test]
    fn a_dylib_can_neither_make_a_handle_nor_look_into_one() {
        static PROCESS: Process = Process::new::<Blank>();
        let call = || {
            let answer = Instance::new(Blank).call(Some(&mut Blank), &Message::new(0), &mut RVec::new());
            answer.unwrap_err().fault().message
        };
        let look = || {
            PROCESS.log(1, "", "", "", "");
            (LOGGED_A_WORLD.get(), Guest::with_game(|_: &mut Blank| ()).is_some())
        };
        assert_eq!(call(), "`tick` cannot be called in this phase");
        enter(&mut Blank, || {
            assert_eq!(look(), (true, true));
            // SAFETY: the tables are this crate's own.
            unsafe { capability::connect(&PROCESS) }.unwrap();
            assert_eq!(look(), (false, false));
        });
        assert_eq!(call(), outside().fault().message);
    }
}
