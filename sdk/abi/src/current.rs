//! The host call in progress on this thread.
//!
//! A pack's context holds no pointer. It asks here on every use, so one that is kept across an `await`,
//! swapped, or sent to another thread can never reach a call that has ended. It does know the *scope* in
//! which it was made: [`enter`] opens a new one, so that with one world edited inside another, each context
//! reaches its own.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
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

    /// For the sandbox's limits: what this call is made in. Staging has no world.
    fn standing(&self) -> Option<crate::wire::Standing> {
        None
    }

    /// For the sandbox's limits: what the world holds for the pack that is called.
    fn held(&self) -> crate::wire::Held {
        crate::wire::Held::default()
    }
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

/// A call's handle, which is `NONE` while somebody uses it, and the scope that the call is in.
type Call = (HostHandle, u32);

struct Current {
    handle: Cell<HostHandle>,
    scope: Cell<u32>,
}

thread_local! {
    static CURRENT: Current = const { Current { handle: Cell::new(HostHandle::NONE), scope: Cell::new(0) } };
    /// The calls that [`enter`] has put aside, outermost first.
    static OUTER: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) };
}

/// Runs a closure when it is dropped, as it also is by a panic.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    #[inline]
    fn drop(&mut self) {
        self.0();
    }
}

impl Current {
    /// As `CURRENT.with`, whose closure is seldom inlined. Every answer would then be copied through memory.
    #[inline(always)]
    fn with<T>(body: impl FnOnce(&Self) -> T) -> T {
        // SAFETY: it has no destructor, so it lasts as long as this thread.
        body(unsafe { &*CURRENT.with(std::ptr::from_ref) })
    }

    #[inline]
    fn with_handle<T>(&self, handle: HostHandle, body: impl FnOnce(HostHandle) -> T) -> T {
        let before = self.handle.replace(handle);
        let _restore = Finally(|| self.handle.set(before));
        body(before)
    }

    fn swap(&self, (handle, scope): Call) -> Call {
        (self.handle.replace(handle), self.scope.replace(scope))
    }

    /// Makes the call of an outer scope current, or undoes that.
    #[cold]
    fn swap_with_outer(&self, at: usize) {
        OUTER.with_borrow_mut(|outer| outer[at] = self.swap(outer[at]));
    }
}

#[cold]
fn find_outer(scope: u32) -> Option<usize> {
    OUTER.with_borrow(|outer| outer.iter().position(|call| call.1 == scope))
}

/// Makes `handle` current while `body` runs, and passes it the one that was.
#[inline]
pub(crate) fn replace<T>(handle: HostHandle, body: impl FnOnce(HostHandle) -> T) -> T {
    Current::with(|current| current.with_handle(handle, body))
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
    Current::with(|current| {
        OUTER.with_borrow_mut(|outer| {
            let scope = outer.len() as u32 + 1;
            outer.push(current.swap((HostHandle::new(&mut host), scope)));
        });
        let _restore = Finally(|| _ = OUTER.with_borrow_mut(Vec::pop).map(|call| current.swap(call)));
        body()
    })
}

/// The pack's side of every capability. Each call goes to a host call that is in progress on this thread.
#[derive(Clone, Copy, Debug)]
pub struct Guest {
    scope: u32,
}

impl Guest {
    /// For whichever call is the innermost when it is used.
    pub const INNERMOST: Self = Self { scope: u32::MAX };

    /// For the call that is the innermost now.
    #[inline]
    pub fn here() -> Self {
        Self { scope: Current::with(|current| current.scope.get()) }
    }

    /// Hands its call to `body` alone: until that returns, nothing else on this thread can get at it.
    #[inline]
    pub(crate) fn take<T>(self, body: impl FnOnce(HostHandle) -> Outcome<T>) -> Outcome<T> {
        self.borrow(|handle| if handle.0.is_null() { Err(outside()) } else { body(handle) })
    }

    #[inline]
    fn borrow<T>(self, body: impl FnOnce(HostHandle) -> T) -> T {
        Current::with(|current| {
            let is_innermost = self.scope == current.scope.get() || self.scope == Self::INNERMOST.scope;
            let outer = if is_innermost { None } else { find_outer(self.scope) };
            let swap = || _ = outer.map(|at| current.swap_with_outer(at));
            swap();
            let _restore = Finally(swap);
            current.with_handle(HostHandle::NONE, body)
        })
    }

    /// Runs `body` on the game's state. `None` if there is none of this type, as always in a dylib.
    pub fn with_game<G: Any, T>(self, body: impl FnOnce(&mut G) -> T) -> Option<T> {
        self.borrow(|handle| {
            // SAFETY: the handle is none, or that of a call in progress, and `borrow` keeps it from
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
            Guest::here().tick().map(|_| Answer::default())
        }
    }

    #[test]
    fn a_panic_in_the_host_is_an_error_that_does_not_blame_the_pack() {
        let failure = crate::guard::guard_host::<()>(|| panic!("out of bounds")).unwrap_err();
        assert_eq!(failure.code(), failure::OTHER);
        assert_eq!(failure.fault().message, "the host panicked while it answered: out of bounds");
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
            (LOGGED_A_WORLD.get(), Guest::here().with_game(|_: &mut Blank| ()).is_some())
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
