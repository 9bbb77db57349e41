//! Values of a fixed size, which both sides read and write alike.

use playset_core::{Actor, Cause, CauseKind, Name, Player};

use crate::capability::{HeldAbility, HeldEffect, Reason};
use crate::{Answer, RNone, ROption, RSome};

/// One side's way to read a frame.
pub trait Reader {
    /// The next word.
    fn word(&mut self) -> u64;

    /// Passes over so many.
    fn skip(&mut self, words: usize);

    /// The next word, as the other side writes a name.
    fn name(&mut self) -> Name;

    /// Hears whether a number that was read is finite.
    #[inline(always)]
    fn note_number(&mut self, is_finite: bool) {
        let _ = is_finite;
    }
}

/// One side's way to write a frame.
pub trait Writer {
    /// Appends a word.
    fn put(&mut self, word: u64);

    /// Leaves so many unused.
    fn leave(&mut self, words: usize);

    /// Appends a name, as this side writes it.
    fn put_name(&mut self, name: Name);
}

/// A value that takes a fixed number of words. Everything is inlined, so that a module knows the place of each.
pub trait Words: Copy {
    /// How many.
    const COUNT: usize;

    /// Appends it.
    fn write(self, to: &mut impl Writer);

    /// Reads the next one.
    fn read(from: &mut impl Reader) -> Self;
}

macro_rules! one_word {
    ($($ty:ty: |$value:ident| $write:expr, |$from:ident| $read:expr;)*) => { $(
        impl Words for $ty {
            const COUNT: usize = 1;

            #[inline(always)]
            fn write(self, to: &mut impl Writer) {
                let $value = self;
                to.put($write);
            }

            #[inline(always)]
            fn read($from: &mut impl Reader) -> Self {
                $read
            }
        }
    )* };
}

one_word! {
    u64: |it| it, |from| from.word();
    u32: |it| it.into(), |from| from.word() as u32;
    i32: |it| it as u64, |from| from.word() as i32;
    bool: |it| it.into(), |from| from.word() != 0;
    f64: |it| it.to_bits(), |from| {
        let number = f64::from_bits(from.word());
        from.note_number(number.is_finite());
        number
    };
    f32: |it| it.to_bits().into(), |from| {
        let number = f32::from_bits(from.word() as u32);
        from.note_number(number.is_finite());
        number
    };
    Actor: |it| it.into(), |from| from.word().into();
    Player: |it| it.controller().into(), |from| Player::from_controller(from.word().into());
    CauseKind: |it| it as u64, |from| CauseKind::ALL.get(from.word() as usize).copied().unwrap_or_default();
}

impl Words for () {
    const COUNT: usize = 0;

    #[inline(always)]
    fn write(self, _: &mut impl Writer) {}

    #[inline(always)]
    fn read(_: &mut impl Reader) {}
}

impl Words for Name {
    const COUNT: usize = 1;

    #[inline(always)]
    fn write(self, to: &mut impl Writer) {
        to.put_name(self);
    }

    #[inline(always)]
    fn read(from: &mut impl Reader) -> Self {
        from.name()
    }
}

impl<T: Words> Words for Option<T> {
    const COUNT: usize = 1 + T::COUNT;

    #[inline(always)]
    fn write(self, to: &mut impl Writer) {
        self.is_some().write(to);
        match self {
            Some(value) => value.write(to),
            None => to.leave(T::COUNT),
        }
    }

    #[inline(always)]
    fn read(from: &mut impl Reader) -> Self {
        if bool::read(from) {
            return Some(T::read(from));
        }
        from.skip(T::COUNT);
        None
    }
}

impl<T: Words> Words for ROption<T> {
    const COUNT: usize = Option::<T>::COUNT;

    #[inline(always)]
    fn write(self, to: &mut impl Writer) {
        self.into_option().write(to);
    }

    #[inline(always)]
    fn read(from: &mut impl Reader) -> Self {
        Option::read(from).map_or(RNone, RSome)
    }
}

macro_rules! array {
    ($length:literal: $($item:ident)*) => {
        impl<T: Words> Words for [T; $length] {
            const COUNT: usize = $length * T::COUNT;

            #[inline(always)]
            fn write(self, to: &mut impl Writer) {
                let [$($item),*] = self;
                $( $item.write(to); )*
            }

            #[inline(always)]
            fn read(from: &mut impl Reader) -> Self {
                $( let $item = T::read(from); )*
                [$($item),*]
            }
        }
    };
}

array!(2: a b);
array!(3: a b c);

/// The fields cross in this order. `$blank` gives a value to fill in, for a struct that has others.
macro_rules! record {
    ($ty:ty { $($field:ident: $part:ty),* } $(from $blank:expr)?) => {
        impl Words for $ty {
            const COUNT: usize = 0 $(+ <$part>::COUNT)*;

            #[inline(always)]
            fn write(self, to: &mut impl Writer) {
                $( <$part as Words>::write(self.$field, to); )*
            }

            #[inline(always)]
            fn read(from: &mut impl Reader) -> Self {
                $( let $field = Words::read(from); )*
                record!(@make { $($field)* } $($blank)?)
            }
        }
    };
    (@make { $($field:ident)* }) => { Self { $($field),* } };
    (@make { $($field:ident)* } $blank:expr) => {{
        let mut whole = $blank;
        $( whole.$field = $field; )*
        whole
    }};
}

record!(Answer { code: u32, value: [f32; 3] });
record!(HeldAbility { name: Name, input: ROption<Name>, charges: [u32; 2], time: [f64; 2] });
record!(HeldEffect { name: Name, instigator: ROption<Actor>, stacks: u32, suspended: bool, time: ROption<[f64; 2]> });
record!(Cause {
    instigator: Option<Actor>, kind: CauseKind, ability: Option<Name>, effect: Option<Name>,
    tag_lists: [Option<Name>; 3], amount: f64
} from Cause::NONE);

impl Words for Reason {
    const COUNT: usize = Cause::COUNT;

    #[inline(always)]
    fn write(self, to: &mut impl Writer) {
        Cause::from(self).write(to);
    }

    #[inline(always)]
    fn read(from: &mut impl Reader) -> Self {
        Cause::read(from).into()
    }
}
