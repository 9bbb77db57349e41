use playset_core::Name;

use crate::{RSlice, RStr, RString};

capability! {
    /// Declarations. They are checked against the final set of features, and reach no world until commit.
    Stage, StageV1, stage {
        /// Declares one of [`code::hook`](crate::code::hook). Its messages will carry `callback`.
        fn declare(hook: u32, name: Name, number: f64, text: RStr<'_>, callback: u32) -> ();
        /// Fails unless a definition of this kind (a `DefinitionKind`) and name is visible.
        fn require(kind: u32, name: Name) -> ();
        /// Says that the instance will call these methods of a service.
        fn use_service(service: Name, methods: RSlice<'_, Name>) -> ();
        /// Checks an ability set, given as a JSON table or the name of one, and numbers it for this instance.
        fn ability_set(set: RStr<'_>) -> u32;
        /// The full path of a file under `assets/`.
        fn asset(path: RStr<'_>) -> RString;
    }
}
