//! The pack's side: its one entry, and the instances that it makes.

use std::ffi::c_void;

use abi_stable::StableAbi;
use abi_stable::library::AbiHeader;
use abi_stable::std_types::{RResult, RSlice, RStr, RVec};
use abi_stable::type_layout::TypeLayout;

use crate::code::failure;
use crate::current::{self, Host, HostHandle};
use crate::{Answer, Callee, Exports, Failure, Message, Outcome, Process, capability, guard};

/// What a pack exports. A host checks the fields in order, and trusts each only if those before it fit.
#[repr(C)]
pub struct Entry {
    /// The version of abi_stable, which fixes the layout of a [`TypeLayout`].
    pub header: AbiHeader,
    /// The layout of the table, as the pack was compiled.
    pub layout: &'static TypeLayout,
    /// The pack's functions.
    pub table: PackTable,
}

/// A capability that a pack was built against.
#[derive(Clone, Copy, StableAbi)]
#[repr(C)]
pub struct Requirement {
    /// Its versioned id, such as `actors/1`.
    pub id: RStr<'static>,
    /// The layout of its table.
    pub layout: &'static TypeLayout,
}

/// The functions of a pack.
#[derive(StableAbi)]
#[repr(C)]
pub struct PackTable {
    /// The capabilities that the pack cannot do without. The host checks each layout before it connects.
    pub requirements: extern "C" fn() -> RSlice<'static, Requirement>,
    /// Called once, on a dylib only, after the requirements were found to fit and before `create`.
    pub connect: unsafe extern "C" fn(process: &'static Process) -> RResult<(), Failure>,
    /// Makes and stages an instance, on any thread: one of [`code::create`](crate::code::create), the
    /// name of the kind, and its configuration as JSON.
    pub create: unsafe extern "C" fn(HostHandle, u32, RStr<'_>, RStr<'_>) -> RResult<Instance, Failure>,
}

impl Entry {
    /// The entry of this pack.
    pub const fn new<P: Exports>() -> Self {
        extern "C" fn requirements() -> RSlice<'static, Requirement> {
            RSlice::from_slice(capability::REQUIREMENTS)
        }
        unsafe extern "C" fn connect<P: Exports>(process: &'static Process) -> RResult<(), Failure> {
            // SAFETY: a host checks the requirements before it connects.
            guard(|| unsafe { capability::connect(process) }.map(|()| P::connect(process))).into()
        }
        unsafe extern "C" fn create<P: Exports>(
            handle: HostHandle,
            what: u32,
            kind: RStr<'_>,
            config: RStr<'_>,
        ) -> RResult<Instance, Failure> {
            current::replace(handle, |_| guard(|| P::create(what, kind.into(), config.into()))).into()
        }
        let table = PackTable { requirements, connect: connect::<P>, create: create::<P> };
        Self { header: AbiHeader::VALUE, layout: PackTable::LAYOUT, table }
    }

    /// Makes and stages an instance. Triggers and modifiers need no host.
    pub fn create(
        &self,
        host: Option<&mut dyn Host>,
        what: u32,
        kind: &str,
        config: &str,
    ) -> Outcome<Instance> {
        // SAFETY: the handle outlives the call. An `Entry` is linked in, or was checked and connected.
        with_handle(host, |handle| unsafe { (self.table.create)(handle, what, kind.into(), config.into()) })
            .into()
    }
}

#[inline]
fn with_handle<T>(host: Option<&mut dyn Host>, body: impl FnOnce(HostHandle) -> T) -> T {
    match host {
        Some(mut host) => body(HostHandle::new(&mut host)),
        None => body(HostHandle::NONE),
    }
}

/// A feature, action, trigger or modifier of one world. It may move between threads, and is never re-entered.
#[derive(StableAbi)]
#[repr(C)]
pub struct Instance {
    state: *mut c_void,
    call: unsafe extern "C" fn(
        *mut c_void,
        HostHandle,
        &Message<'_>,
        &mut RVec<u8>,
    ) -> RResult<Answer, Failure>,
    destroy: unsafe extern "C" fn(*mut c_void) -> RResult<(), Failure>,
}

// SAFETY: `state` is the only pointer to a boxed `Callee`, which is `Send`.
unsafe impl Send for Instance {}

impl Instance {
    /// Boxes a callee behind functions that contain its panics.
    pub fn new<C: Callee>(callee: C) -> Self {
        unsafe extern "C" fn call<C: Callee>(
            state: *mut c_void,
            handle: HostHandle,
            message: &Message<'_>,
            reply: &mut RVec<u8>,
        ) -> RResult<Answer, Failure> {
            // SAFETY: `state` is the box made below, and `Instance::call` has it borrowed exclusively.
            let callee = unsafe { &mut *state.cast::<C>() };
            current::replace(handle, |_| guard(|| callee.receive(message, reply))).into()
        }
        unsafe extern "C" fn destroy<C: Callee>(state: *mut c_void) -> RResult<(), Failure> {
            // SAFETY: `state` is the box made below, and `Instance::destroy` passes it only once.
            let callee = unsafe { Box::from_raw(state.cast::<C>()) };
            let dropped = || {
                drop(callee);
                Ok(())
            };
            current::replace(HostHandle::NONE, |_| guard(dropped)).into()
        }
        Self { state: Box::into_raw(Box::new(callee)).cast(), call: call::<C>, destroy: destroy::<C> }
    }

    /// Delivers a message. Without a host, the instance can reach nothing outside itself.
    #[inline]
    pub fn call(
        &mut self,
        host: Option<&mut dyn Host>,
        message: &Message<'_>,
        reply: &mut RVec<u8>,
    ) -> Outcome<Answer> {
        if self.state.is_null() {
            return Err(Failure::text(failure::OTHER, "the instance was destroyed"));
        }
        // SAFETY: `state` is alive and belongs to `call`, whose library is never unmapped; the handle
        // outlives the call.
        with_handle(host, |handle| unsafe { (self.call)(self.state, handle, message, reply) }).into()
    }

    /// Drops the state now, and reports a panic that dropping the instance would swallow.
    pub fn destroy(&mut self) -> Outcome<()> {
        let state = std::mem::take(&mut self.state);
        // SAFETY: `state` belongs to `destroy`, and is null from here on.
        if state.is_null() { Ok(()) } else { unsafe { (self.destroy)(state) }.into() }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _ = self.destroy();
    }
}
