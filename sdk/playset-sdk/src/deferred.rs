//! Closures that the host will ask for later: timers and undo.
//!
//! A [`Context`] does not know its instance, so such a closure waits here until the callback that made it
//! returns. No instance is re-entered, so the host cannot ask for it before then.

use std::any::{Any, type_name};
use std::cell::RefCell;

use crate::{Context, Error, Result};

pub(crate) type Deferred = Box<dyn FnOnce(&mut dyn Any, &mut Context) -> Result<()> + Send>;

thread_local!(static OUTBOX: RefCell<Vec<(u64, Deferred)>> = const { RefCell::new(Vec::new()) });

pub(crate) fn post<F: 'static>(
    token: u64,
    run: impl FnOnce(&mut F, &mut Context) -> Result<()> + Send + 'static,
) {
    let run: Deferred = Box::new(move |state, cx| match state.downcast_mut() {
        Some(state) => run(state, cx),
        None => Err(Error::new(format!(
            "a timer or undo asks for a `{}`, which did not start it",
            type_name::<F>()
        ))
        .help("give its closure the type of the feature or action that makes the call")),
    });
    OUTBOX.with_borrow_mut(|outbox| outbox.push((token, run)));
}

/// What one callback has posted. Dropping it, as a panic does, discards the closures.
pub(crate) struct Posted(usize);

impl Posted {
    #[inline]
    pub(crate) fn from_now() -> Self {
        Self(OUTBOX.with_borrow(Vec::len))
    }

    #[inline]
    pub(crate) fn pop(&self) -> Option<(u64, Deferred)> {
        OUTBOX.with_borrow_mut(|outbox| if outbox.len() > self.0 { outbox.pop() } else { None })
    }
}

impl Drop for Posted {
    #[inline]
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
