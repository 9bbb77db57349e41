use playset_core::{Actor, Name};

use super::Magnitude;
use crate::{ROption, RSlice, RString};

/// A lasting effect on an actor.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_arch = "wasm32"), derive(abi_stable::StableAbi))]
#[repr(C)]
pub struct HeldEffect {
    /// The effect.
    pub name: Name,
    /// Who applied it last.
    pub instigator: ROption<Actor>,
    /// How many stacks it has.
    pub stacks: u32,
    /// Whether its ongoing requirements are unmet.
    pub suspended: bool,
    /// Seconds left and in all, if it expires.
    pub time: ROption<[f64; 2]>,
}

/// An ability of an actor.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_arch = "wasm32"), derive(abi_stable::StableAbi))]
#[repr(C)]
pub struct HeldAbility {
    /// The ability.
    pub name: Name,
    /// The first input action that starts it.
    pub input: ROption<Name>,
    /// How many charges it has, now and at most.
    pub charges: [u32; 2],
    /// Seconds until the next charge, and for each.
    pub time: [f64; 2],
}

capability! {
    /// What an actor has. A list is read by place, until there is nothing.
    Holdings, HoldingsV1, holdings {
        /// An attribute, in the order of their names.
        fn attribute_at(actor: Actor, place: u32) -> ROption<Name>;
        /// A lasting effect, oldest first.
        fn effect_at(actor: Actor, place: u32) -> ROption<HeldEffect>;
        /// An ability, in the order of their names.
        fn ability_at(actor: Actor, place: u32) -> ROption<HeldAbility>;
        /// Takes stacks off the effects with this name or tag, and counts them.
        fn remove_stacks(actor: Actor, kind: Name, count: u32) -> u32;
        /// One of [`code::cooldown`](crate::code::cooldown).
        fn change_cooldown(actor: Actor, ability: Name, how: u32, amount: f64) -> ();
        /// Makes an ability answer to this input alone, for as long as the owner stays.
        fn move_ability(actor: Actor, ability: Name, input: ROption<Name>) -> ();
        /// The table of an ability or an effect as JSON, with the full path of its icon. `kind` is a `DefinitionKind`.
        fn definition(kind: u32, name: Name) -> RString;
        /// Applies the effects of an ability's targeting to the targets last confirmed, with these numbers.
        fn apply_to_targets_with(activation: u64, magnitudes: RSlice<'_, Magnitude>) -> ();
    }
}
