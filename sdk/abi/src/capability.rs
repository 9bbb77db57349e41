//! The host's side: frozen tables of functions, each found by a versioned id.
//!
//! One declaration gives the table, a trait that the host implements, and that trait again for
//! [`Guest`](crate::Guest), which is how a pack calls it. No table mentions another. A function may be
//! called only on the thread of the call in progress. Those of [`Stage`] work only while staging; all
//! others need a world, unless they say otherwise.
//!
//! The same declaration gives both sides of each function's [wire form](crate::wire).
//!
//! A pack needs the tables of 1.0 to load. It looks up a later one when it first calls it, and gets
//! [`UNSUPPORTED`](failure::UNSUPPORTED) from a host that lacks it.

use crate::Failure;
use crate::code::failure;

native! {
    use std::ffi::c_void;
    use std::sync::OnceLock;

    use abi_stable::StableAbi;
    use abi_stable::abi_stability::abi_checking::check_layout_compatibility;

    use crate::wire::{Function, Names};
    use crate::{Outcome, Process, RStr, Requirement};
}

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

        #[cfg(not(target_arch = "wasm32"))]
        #[derive(abi_stable::StableAbi)]
        #[repr(C)]
        pub struct $table {
            $( $method: unsafe extern "C" fn(
                $crate::HostHandle, $($ty),*
            ) -> abi_stable::std_types::RResult<$result, $crate::Failure>, )*
        }

        #[cfg(not(target_arch = "wasm32"))]
        pub(super) static TABLE: $table = $table {
            $( $method: {
                unsafe extern "C" fn entry(
                    handle: $crate::HostHandle, $($arg: $ty),*
                ) -> abi_stable::std_types::RResult<$result, $crate::Failure> {
                    // SAFETY: `Guest` passes the current handle, taken for the length of this call.
                    let host = unsafe { handle.host() };
                    let answer = || $api::$method(host.ok_or_else($crate::current::outside)?, $($arg),*);
                    $crate::guard::guard_host(answer).into()
                }
                entry
            }, )*
        };

        #[cfg(not(target_arch = "wasm32"))]
        impl $api for $crate::Guest {
            $( #[inline]
            fn $method(&mut self, $($arg: $ty),*) -> $crate::Outcome<$result> {
                let table = super::table::$field()?;
                // SAFETY: only the host makes handles, the table is the host's, and `take` gives the
                // handle to this call alone.
                self.take(|handle| unsafe { (table.$method)(handle, $($arg),*) }.into())
            } )*
        }

        /// The host's side of each function, for a module.
        #[cfg(not(target_arch = "wasm32"))]
        pub(super) fn functions<N: $crate::wire::Names>() -> Vec<$crate::wire::Function<N>> {
            vec![$( $crate::wire::Function {
                table: stringify!($table),
                name: stringify!($method),
                answer: |exchange| {
                    $( let mut $arg = <$ty as $crate::wire::Argument>::read(exchange); )*
                    let result = exchange.check().and_then(|()| {
                        $( let $arg = <$ty as $crate::wire::Argument>::lend(&mut $arg); )*
                        $crate::wire::ask(|host| $api::$method(host, $($arg),*))
                    });
                    $( <$ty as $crate::wire::Argument>::finish($arg, exchange); )*
                    result.map(|result| $crate::wire::Returned::give(result, exchange))
                },
            }, )*]
        }

        #[cfg(target_arch = "wasm32")]
        impl $api for $crate::Guest {
            $( #[inline]
            fn $method(&mut self, $(mut $arg: $ty),*) -> $crate::Outcome<$result> {
                #[link(wasm_import_module = "playset")]
                unsafe extern "C" {
                    #[link_name = concat!(stringify!($table), ".", stringify!($method))]
                    fn import() -> u32;
                }
                let _frame = &mut $crate::wire::Frame::start();
                $( $crate::wire::Argument::send(&mut $arg, _frame); )*
                // SAFETY: the host writes only to the frame, and to the room that an argument has offered.
                if unsafe { import() } != $crate::wire::DONE {
                    return Err($crate::wire::failure());
                }
                let frame = &mut $crate::wire::Frame::start();
                $( $crate::wire::Argument::finish($arg, frame); )*
                Ok($crate::wire::Returned::take(frame))
            } )*
        }
    };
}

macro_rules! capabilities {
    (
        required { $($id:literal => $module:ident::{$api:ident, $table:ident},)* }
        optional { $($later_id:literal => $later:ident::{$later_api:ident, $later_table:ident},)* }
    ) => {
        $( pub use $module::$api; )*
        $( pub use $later::$later_api; )*

        /// Every capability at once.
        pub trait Capabilities: $($api +)* $($later_api +)* {}
        impl<T: $($api +)* $($later_api +)*> Capabilities for T {}

        /// Every function of every table, as a module imports it.
        #[cfg(not(target_arch = "wasm32"))]
        pub fn functions<N: Names>() -> Vec<Function<N>> {
            [$($module::functions(),)* $($later::functions(),)*].into_iter().flatten().collect()
        }

        /// A host that answers nothing.
        #[cfg(test)]
        pub(crate) struct Blank;
        $( #[cfg(test)] impl $api for Blank {} )*
        $( #[cfg(test)] impl $later_api for Blank {} )*

        /// The tables of 1.0, which every host has and every pack asks for.
        #[cfg(not(target_arch = "wasm32"))]
        pub const REQUIREMENTS: &[Requirement] =
            &[$(Requirement { id: RStr::from_str($id), layout: $module::$table::LAYOUT }),*];

        /// The later tables, which a pack can do without until it calls one.
        #[cfg(not(target_arch = "wasm32"))]
        pub const OPTIONAL: &[Requirement] = &[
            Requirement { id: RStr::from_str(FINDER), layout: FinderV1::LAYOUT },
            $(Requirement { id: RStr::from_str($later_id), layout: $later::$later_table::LAYOUT }),*
        ];

        #[cfg(not(target_arch = "wasm32"))]
        struct Tables {
            $( $module: &'static $module::$table, )*
            finder: Option<&'static FinderV1>,
        }

        #[cfg(not(target_arch = "wasm32"))]
        static OWN: Tables = Tables { $($module: &$module::TABLE,)* finder: None };

        #[cfg(not(target_arch = "wasm32"))]
        pub(crate) fn find(id: &str) -> *const c_void {
            match id {
                $( $id => std::ptr::from_ref(OWN.$module).cast(), )*
                $( $later_id => std::ptr::from_ref(&$later::TABLE).cast(), )*
                FINDER => std::ptr::from_ref(&FINDER_TABLE).cast(),
                _ => std::ptr::null(),
            }
        }

        /// # Safety
        /// The host has checked [`REQUIREMENTS`] against its own.
        #[cfg(not(target_arch = "wasm32"))]
        pub(crate) unsafe fn connect(process: &Process) -> Outcome<()> {
            let tables = Tables {
                // SAFETY: a table that is found is static, and has the layout that was checked.
                $( $module: unsafe { process.find($id).cast::<$module::$table>().as_ref() }
                    .ok_or_else(|| lacks($id))?, )*
                // SAFETY: it is static, and made of frozen types that the host has checked.
                finder: unsafe { process.find(FINDER).cast::<FinderV1>().as_ref() },
            };
            HOSTS.get_or_init(|| tables);
            Ok(())
        }

        /// Where a pack finds each table.
        #[cfg(not(target_arch = "wasm32"))]
        mod table {
            use super::*;

            $( #[inline]
            pub(super) fn $module() -> Outcome<&'static $module::$table> {
                Ok(HOSTS.get().unwrap_or(&OWN).$module)
            } )*

            $( #[inline]
            pub(super) fn $later() -> Outcome<&'static $later::$later_table> {
                static FOUND: OnceLock<Option<&'static $later::$later_table>> = OnceLock::new();
                FOUND.get_or_init(|| look_up($later_id, &$later::TABLE)).ok_or_else(|| lacks($later_id))
            } )*
        }
    };
}

mod abilities;
mod actors;
mod causes;
mod files;
mod holdings;
mod hooks;
mod ledger;
mod net;
mod options;
mod players;
mod seats;
mod services;
mod stage;
mod streams;
mod tasks;
mod world;

pub use abilities::Magnitude;
pub use causes::Reason;
pub use holdings::{HeldAbility, HeldEffect};
pub use net::Sighting;

capabilities! {
    required {
        "stage/1" => stage::{Stage, StageV1},
        "world/1" => world::{World, WorldV1},
        "actors/1" => actors::{Actors, ActorsV1},
        "players/1" => players::{Players, PlayersV1},
        "abilities/1" => abilities::{Abilities, AbilitiesV1},
        "tasks/1" => tasks::{Tasks, TasksV1},
        "services/1" => services::{Services, ServicesV1},
        "net/1" => net::{Net, NetV1},
    }
    optional {
        "ledger/1" => ledger::{Ledger, LedgerV1},
        "causes/1" => causes::{Causes, CausesV1},
        "files/1" => files::{Files, FilesV1},
        "holdings/1" => holdings::{Holdings, HoldingsV1},
        "hooks/1" => hooks::{Hooks, HooksV1},
        "seats/1" => seats::{Seats, SeatsV1},
        "options/1" => options::{Options, OptionsV1},
        "streams/1" => streams::{Streams, StreamsV1},
    }
}

/// Set in a dylib. Code that is linked into the host uses the tables of its own copy of this crate.
#[cfg(not(target_arch = "wasm32"))]
static HOSTS: OnceLock<Tables> = OnceLock::new();

#[cfg(not(target_arch = "wasm32"))]
const FINDER: &str = "finder/1";

/// How a pack gets the other optional tables. The host compares the layouts, so no pack carries the checker.
#[cfg(not(target_arch = "wasm32"))]
#[derive(StableAbi)]
#[repr(C)]
struct FinderV1 {
    find: extern "C" fn(wanted: &Requirement) -> *const c_void,
}

#[cfg(not(target_arch = "wasm32"))]
static FINDER_TABLE: FinderV1 = FinderV1 { find: find_checked };

#[cfg(not(target_arch = "wasm32"))]
extern "C" fn find_checked(wanted: &Requirement) -> *const c_void {
    let own = OPTIONAL.iter().find(|own| own.id == wanted.id);
    let fits = || Ok(own.is_some_and(|own| check_layout_compatibility(wanted.layout, own.layout).is_ok()));
    if crate::guard(fits).unwrap_or(false) { find(&wanted.id) } else { std::ptr::null() }
}

#[cfg(not(target_arch = "wasm32"))]
fn look_up<T: StableAbi>(id: &'static str, own: &'static T) -> Option<&'static T> {
    let Some(host) = HOSTS.get() else { return Some(own) };
    let found = (host.finder?.find)(&Requirement { id: RStr::from_str(id), layout: T::LAYOUT });
    // SAFETY: a table that the finder gives is static, and has the layout that it was asked for.
    unsafe { found.cast::<T>().as_ref() }
}

#[cfg(not(target_arch = "wasm32"))]
#[cold]
fn lacks(id: &str) -> Failure {
    let fault = playset_core::Fault::new(format!("this game's Playset lacks the capability `{id}`"));
    Failure::new(failure::UNSUPPORTED, &fault.help("upgrade the game, or let the pack do without it"))
}

/// The answer of every function that a host leaves out of a phase.
#[cold]
fn wrong_phase(function: &str) -> Failure {
    Failure::text(failure::OTHER, format!("`{function}` cannot be called in this phase"))
}

#[cfg(not(target_arch = "wasm32"))]
#[inline]
pub(crate) fn is_connected() -> bool {
    HOSTS.get().is_some()
}
