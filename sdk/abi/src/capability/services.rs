use playset_core::Name;

use crate::{RSlice, RVec};

capability! {
    /// Calls into the game and other packs.
    Services, ServicesV1, services {
        /// Whether somebody provides this service.
        fn is_provided(service: Name) -> bool;
        /// Calls a method now, and appends its reply.
        fn call_method(method: Name, arguments: RSlice<'_, u8>, reply: &mut RVec<u8>) -> ();
    }
}
