//! The host's side: frozen tables of functions, each found by a versioned id.
//!
//! One declaration gives the table, a trait that the host implements, and that trait again for
//! [`Guest`](crate::Guest), which is how a pack calls it. No table mentions another. A function may be
//! called only on the thread of the call in progress. Those of [`Stage`] work only while staging; all
//! others need a world, unless they say otherwise.

use std::ffi::c_void;
use std::sync::OnceLock;

use abi_stable::StableAbi;
use abi_stable::std_types::RStr;

use crate::code::failure;
use crate::{Failure, Outcome, Process, Requirement};

macro_rules! capability {
    (
        $(#[$doc:meta])*
        $api:ident, $table:ident, $field:ident {
            $( $(#[$method_doc:meta])* fn $method:ident($($arg:ident: $ty:ty),*) -> $result:ty; )*
        }
    ) => {
        $(#[$doc])*
        pub trait $api {
            $( $(#[$method_doc])* fn $method(&mut self, $($arg: $ty),*) -> $crate::Outcome<$result> {
                $( let _ = $arg; )*
                Err(super::wrong_phase(stringify!($method)))
            } )*
        }

        #[derive(abi_stable::StableAbi)]
        #[repr(C)]
        pub struct $table {
            $( $method: unsafe extern "C" fn(
                $crate::HostHandle, $($ty),*
            ) -> abi_stable::std_types::RResult<$result, $crate::Failure>, )*
        }

        pub(super) static TABLE: $table = $table {
            $( $method: {
                unsafe extern "C" fn entry(
                    handle: $crate::HostHandle, $($arg: $ty),*
                ) -> abi_stable::std_types::RResult<$result, $crate::Failure> {
                    // SAFETY: `Guest` passes the current handle, taken for the length of this call.
                    let host = unsafe { handle.host() };
                    $crate::guard(|| $api::$method(host.ok_or_else($crate::current::outside)?, $($arg),*)).into()
                }
                entry
            }, )*
        };

        impl $api for $crate::Guest {
            $( #[inline]
            fn $method(&mut self, $($arg: $ty),*) -> $crate::Outcome<$result> {
                // SAFETY: only the host makes handles, the table is the host's, and `take` gives the
                // handle to this call alone.
                $crate::current::take(|handle| unsafe { (super::tables().$field.$method)(handle, $($arg),*) }.into())
            } )*
        }
    };
}

macro_rules! capabilities {
    ($($id:literal => $module:ident::{$api:ident, $table:ident},)*) => {
        $( pub use $module::$api; )*

        /// Every capability at once.
        pub trait Capabilities: $($api +)* {}
        impl<T: $($api +)*> Capabilities for T {}

        /// A host that answers nothing.
        #[cfg(test)]
        pub(crate) struct Blank;
        $( #[cfg(test)] impl $api for Blank {} )*

        /// The capabilities of this version of the ABI.
        pub const REQUIREMENTS: &[Requirement] =
            &[$(Requirement { id: RStr::from_str($id), layout: $module::$table::LAYOUT }),*];

        struct Tables {
            $( $module: &'static $module::$table, )*
        }

        static OWN: Tables = Tables { $($module: &$module::TABLE),* };

        pub(crate) fn find(id: &str) -> *const c_void {
            match id {
                $( $id => std::ptr::from_ref(OWN.$module).cast(), )*
                _ => std::ptr::null(),
            }
        }

        /// # Safety
        /// The host has checked [`REQUIREMENTS`] against its own.
        pub(crate) unsafe fn connect(process: &Process) -> Outcome<()> {
            let tables = Tables {
                // SAFETY: a table that is found is static, and has the layout that was checked.
                $( $module: unsafe { process.find($id).cast::<$module::$table>().as_ref() }
                    .ok_or_else(|| Failure::text(failure::UNSUPPORTED, concat!("the host lacks ", $id)))?, )*
            };
            HOSTS.get_or_init(|| tables);
            Ok(())
        }
    };
}

mod abilities;
mod actors;
mod net;
mod players;
mod services;
mod stage;
mod tasks;
mod world;

pub use abilities::Magnitude;
pub use net::Sighting;

capabilities! {
    "stage/1" => stage::{Stage, StageV1},
    "world/1" => world::{World, WorldV1},
    "actors/1" => actors::{Actors, ActorsV1},
    "players/1" => players::{Players, PlayersV1},
    "abilities/1" => abilities::{Abilities, AbilitiesV1},
    "tasks/1" => tasks::{Tasks, TasksV1},
    "services/1" => services::{Services, ServicesV1},
    "net/1" => net::{Net, NetV1},
}

/// Set in a dylib. Code that is linked into the host uses the tables of its own copy of this crate.
static HOSTS: OnceLock<Tables> = OnceLock::new();

#[inline]
fn tables() -> &'static Tables {
    HOSTS.get().unwrap_or(&OWN)
}

/// The answer of every function that a host leaves out of a phase.
#[cold]
fn wrong_phase(function: &str) -> Failure {
    Failure::text(failure::OTHER, format!("`{function}` cannot be called in this phase"))
}

#[inline]
pub(crate) fn is_connected() -> bool {
    HOSTS.get().is_some()
}
