//! Stand-ins for the types of abi_stable, which does not build for WebAssembly.

use std::io;
use std::ops::{Deref, DerefMut};

/// A box.
pub type RBox<T> = Box<T>;
/// Borrowed text.
pub type RStr<'a> = &'a str;
/// Owned text.
pub type RString = String;

/// An option, with a layout that the host can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum ROption<T> {
    /// Nothing.
    RNone,
    /// A value.
    RSome(T),
}

impl<T> ROption<T> {
    /// Whether it has a value.
    #[inline(always)]
    pub fn is_some(&self) -> bool {
        matches!(self, Self::RSome(_))
    }

    /// Whether it has none.
    #[inline(always)]
    pub fn is_none(&self) -> bool {
        !self.is_some()
    }

    /// As Rust's own.
    #[inline(always)]
    pub fn into_option(self) -> Option<T> {
        if let Self::RSome(value) = self { Some(value) } else { None }
    }
}

impl<T> From<Option<T>> for ROption<T> {
    #[inline(always)]
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::RNone, Self::RSome)
    }
}

impl<T> From<ROption<T>> for Option<T> {
    #[inline(always)]
    fn from(option: ROption<T>) -> Self {
        option.into_option()
    }
}

/// A borrowed list.
#[derive(Clone, Copy, Debug)]
pub struct RSlice<'a, T>(&'a [T]);

impl<'a, T> RSlice<'a, T> {
    /// One with nothing in it.
    pub const EMPTY: Self = Self(&[]);

    /// As Rust's own.
    #[inline(always)]
    pub fn as_slice(&self) -> &'a [T] {
        self.0
    }
}

impl<'a, T> From<&'a [T]> for RSlice<'a, T> {
    #[inline(always)]
    fn from(list: &'a [T]) -> Self {
        Self(list)
    }
}

impl<T> Deref for RSlice<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.0
    }
}

/// A list that can grow.
#[derive(Clone, Debug)]
pub struct RVec<T>(Vec<T>);

impl<T> RVec<T> {
    /// An empty one.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The same, with room.
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    /// Borrows it.
    #[inline(always)]
    pub fn as_rslice(&self) -> RSlice<'_, T> {
        RSlice(&self.0)
    }

    /// As Rust's own.
    #[inline(always)]
    pub fn into_vec(self) -> Vec<T> {
        self.0
    }

    /// Appends these.
    #[inline(always)]
    pub fn extend_from_copy_slice(&mut self, more: &[T])
    where
        T: Copy,
    {
        self.0.extend_from_slice(more);
    }
}

impl<T> Default for RVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> From<Vec<T>> for RVec<T> {
    #[inline(always)]
    fn from(list: Vec<T>) -> Self {
        Self(list)
    }
}

impl<T> Deref for RVec<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for RVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> IntoIterator for RVec<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl io::Write for RVec<u8> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
