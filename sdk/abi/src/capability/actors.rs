use playset_core::{Actor, Name};

use crate::{ROption, RStr, RString, RVec};

capability! {
    /// Actors, and what owners add to them.
    Actors, ActorsV1, actors {
        /// Makes an actor now, and queues its events. An empty name is made up from the class.
        fn spawn(class: Name, name: RStr<'_>) -> Actor;
        /// Queues the end of an actor.
        fn despawn(actor: Actor) -> ();
        /// Its class, if it is alive.
        fn class(actor: Actor) -> ROption<Name>;
        /// Its name.
        fn actor_name(actor: Actor) -> RString;
        /// The actor of this name.
        fn find_actor(name: RStr<'_>) -> ROption<Actor>;
        /// Appends the actors of a class and its subclasses.
        fn list_actors(class: Name, out: &mut RVec<Actor>) -> ();
        /// The name of its init state.
        fn init_state(actor: Actor) -> Name;
        /// Queues an extension event of the pack's own.
        fn send_extension(actor: Actor, event: Name) -> ();
        /// Adds one of [`code::grant`](crate::code::grant).
        fn grant(actor: Actor, what: u32, name: Name) -> ();
        /// Takes back the owner's newest such grant, and says whether it had one.
        fn revoke(actor: Actor, what: u32, name: Name) -> bool;
        /// Adds a component. The JSON value is used if the actor does not have it yet.
        fn add_component(actor: Actor, name: Name, value: RStr<'_>) -> ();
        /// Changes the value of a component that the actor has.
        fn set_component(actor: Actor, name: Name, value: RStr<'_>) -> ();
        /// Appends a component's JSON value, and says whether the actor has it.
        fn component(actor: Actor, name: Name, out: &mut RVec<u8>) -> bool;
    }
}
