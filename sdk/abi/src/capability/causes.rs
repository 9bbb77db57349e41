use playset_core::{Actor, Cause, CauseKind, Name};

use crate::ROption;

/// A [`Cause`] as it crosses.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_arch = "wasm32"), derive(abi_stable::StableAbi))]
#[repr(C)]
pub struct Reason {
    instigator: ROption<Actor>,
    kind: u32,
    ability: ROption<Name>,
    effect: ROption<Name>,
    tag_lists: [ROption<Name>; 3],
    amount: f64,
}

impl From<Cause> for Reason {
    #[inline]
    fn from(cause: Cause) -> Self {
        Self {
            instigator: cause.instigator.into(),
            kind: cause.kind as u32,
            ability: cause.ability.into(),
            effect: cause.effect.into(),
            tag_lists: cause.tag_lists.map(Into::into),
            amount: cause.amount,
        }
    }
}

impl From<Reason> for Cause {
    #[inline]
    fn from(reason: Reason) -> Self {
        let mut cause =
            Self::NONE.of_kind(CauseKind::ALL.get(reason.kind as usize).copied().unwrap_or_default());
        (cause.instigator, cause.amount) = (reason.instigator.into(), reason.amount);
        (cause.ability, cause.effect) = (reason.ability.into(), reason.effect.into());
        cause.tag_lists = reason.tag_lists.map(Into::into);
        cause
    }
}

capability! {
    /// Why things happen.
    Causes, CausesV1, causes {
        /// Writes the cause of what this call is told of.
        fn cause(out: &mut Reason) -> ();
        /// Sets the cause of what is done from now on, `within` the present one or in its place. Gives that one.
        fn because(cause: ROption<Reason>, within: bool) -> ROption<Reason>;
    }
}
