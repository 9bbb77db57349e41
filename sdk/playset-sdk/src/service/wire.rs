//! Arguments and replies as postcard, in buffers that are used again and again.

use playset_abi::RVec;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Bytes that either side of the boundary may append to.
pub type Buffer = RVec<u8>;

/// Lends an empty buffer. After the first few calls on a thread, that allocates nothing.
#[cfg(not(target_arch = "wasm32"))]
#[inline]
pub(crate) fn with_buffer<T>(body: impl FnOnce(&mut Buffer) -> T) -> T {
    thread_local!(static SPARE: std::cell::RefCell<Vec<Buffer>> = const { std::cell::RefCell::new(Vec::new()) });
    // One look-up, which in a dylib is a call.
    SPARE.with(|spare| {
        let mut buffer = spare.borrow_mut().pop().unwrap_or_else(|| Buffer::with_capacity(256));
        let result = body(&mut buffer);
        buffer.clear();
        spare.borrow_mut().push(buffer);
        result
    })
}

/// The same. A module has one instance, which seldom needs two at once, and a box takes fewer instructions to move.
#[cfg(target_arch = "wasm32")]
#[inline(always)]
pub(crate) fn with_buffer<T>(body: impl FnOnce(&mut Buffer) -> T) -> T {
    thread_local!(static SPARE: std::cell::Cell<Option<Box<Buffer>>> = const { std::cell::Cell::new(None) });
    let mut buffer = SPARE.take().unwrap_or_default();
    let result = body(&mut buffer);
    buffer.clear();
    SPARE.set(Some(buffer));
    result
}

/// Lends the bytes of a value. Most fit on the stack, which is cheaper than a spare buffer.
#[inline(always)]
pub(crate) fn with_encoded<T>(value: &impl Serialize, body: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    #[cold]
    #[inline(never)]
    fn large<T>(value: &impl Serialize, body: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        with_buffer(|buffer| encode(value, buffer).and_then(|()| body(buffer)))
    }
    match postcard::to_slice(value, &mut [0; 48]) {
        Ok(bytes) => body(bytes),
        Err(_) => large(value, body),
    }
}

/// Appends a value.
#[inline]
pub fn encode(value: &(impl Serialize + ?Sized), buffer: &mut Buffer) -> Result<()> {
    struct Append<'b>(&'b mut Buffer);
    impl postcard::ser_flavors::Flavor for Append<'_> {
        type Output = ();

        #[inline]
        fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
            self.0.extend_from_copy_slice(bytes);
            Ok(())
        }

        #[inline]
        fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
            self.0.push(byte);
            Ok(())
        }

        fn finalize(self) -> postcard::Result<()> {
            Ok(())
        }
    }
    Ok(postcard::serialize_with_flavor(value, Append(buffer))?)
}

/// Reads a value.
#[inline]
pub fn decode<'b, T: Deserialize<'b>>(bytes: &'b [u8]) -> Result<T> {
    Ok(postcard::from_bytes(bytes)?)
}
