use playset_core::{Actor, Name};

use crate::{ROption, RSlice};

/// A number that the caller sets for an effect.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_arch = "wasm32"), derive(abi_stable::StableAbi))]
#[repr(C)]
pub struct Magnitude {
    /// What the effect calls it.
    pub name: Name,
    /// The number.
    pub value: f64,
}

capability! {
    /// Tags, attributes, effects and abilities.
    Abilities, AbilitiesV1, abilities {
        /// Grants an ability set that this instance numbered while it was staged.
        fn give(actor: Actor, set: u32) -> ();
        /// Takes back what the owner has granted from that set.
        fn take_back(actor: Actor, set: u32) -> ();
        /// Whether the actor has this tag or one under it.
        fn has_tag(actor: Actor, tag: Name) -> bool;
        /// The current value of an attribute.
        fn attribute(actor: Actor, attribute: Name) -> ROption<f64>;
        /// Sets the base of an attribute, or adds to it.
        fn change_base(actor: Actor, attribute: Name, value: f64, add: bool, instigator: ROption<Actor>) -> ();
        /// Applies an effect. Gives a token if it lasts.
        fn apply_effect(target: Actor, effect: Name, instigator: ROption<Actor>, magnitudes: RSlice<'_, Magnitude>) -> ROption<u64>;
        /// Queues an attempt at an ability.
        fn activate(actor: Actor, ability: Name) -> ();
        /// Cancels an ability if it runs.
        fn cancel_ability(actor: Actor, ability: Name) -> ();
        /// Whether the ability is granted (1), and runs (2).
        fn ability_state(actor: Actor, ability: Name) -> u32;
        /// Seconds of cooldown left, and in all.
        fn cooldown(actor: Actor, ability: Name) -> [f64; 2];
        /// Confirms or cancels for every ability of the actor that waits for a target.
        fn settle_targeting(actor: Actor, confirm: bool) -> ();
        /// Sends a gameplay event.
        fn send_event(actor: Actor, tag: Name, instigator: ROption<Actor>, magnitude: f64) -> ();
        /// Tells the game to show or play something.
        fn cue(name: Name, actor: ROption<Actor>, at: ROption<[f32; 3]>, to: ROption<[f32; 3]>, magnitude: f64) -> ();
    }
}
