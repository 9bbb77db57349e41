//! Small `Copy` ids. Each fits a `u64`, so it can cross a library boundary.

use playset_core::arena::Key;

/// Whoever made a grant. The number means what the game likes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Owner(pub u64);

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) Key);

        impl $name {
            /// The handle as a number, which is never 0.
            pub const fn to_bits(self) -> u64 {
                self.0.to_bits()
            }

            /// The handle for this number. A number that was made up gives a stale handle.
            pub const fn from_bits(bits: u64) -> Self {
                Self(Key::from_bits(bits))
            }
        }
    };
}

handle! {
    /// One run of an ability. It is stale once that run is over.
    Activation
}

handle! {
    /// A lasting effect on an actor. It is stale once the effect is gone.
    EffectHandle
}

/// One wait of a running ability. A system never uses a number twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub u64);
