//! Stops a panic before it reaches an `extern "C"` frame, where it would end the process.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

use playset_core::Fault;

use crate::code::failure;
use crate::{Failure, Outcome};

thread_local! {
    static GUARDS: Cell<u32> = const { Cell::new(0) };
    static LOCATION: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `body`, and turns its panic into a failure with the code [`PANICKED`](failure::PANICKED).
#[inline]
pub fn guard<T>(body: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    GUARDS.set(GUARDS.get() + 1);
    let outcome = catch(body, describe);
    GUARDS.set(GUARDS.get() - 1);
    outcome
}

/// The failure is boxed on its way out, so that a success stays in registers.
#[inline(always)]
fn catch<T>(body: impl FnOnce() -> Outcome<T>, panicked: fn(Box<dyn Any + Send>) -> Failure) -> Outcome<T> {
    match catch_unwind(AssertUnwindSafe(|| body().map_err(Box::new))) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(failure)) => Err(*failure),
        Err(payload) => Err(panicked(payload)),
    }
}

/// Runs the host's side of a pack's call. A panic there is not the pack's, so it crosses as an error.
#[inline]
pub(crate) fn guard_host<T>(body: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch(body, describe_in_host)
}

#[cold]
fn describe_in_host(payload: Box<dyn Any + Send>) -> Failure {
    let fault = Fault::new(format!("the host panicked while it answered: {}", describe(payload).fault()));
    Failure::new(failure::OTHER, &fault.help("the pack is not at fault; tell the makers of the game"))
}

/// For a panic hook: remembers where the panic happened. False if no [`guard`] will report it.
pub fn note_panic(location: String) -> bool {
    LOCATION.try_with(|noted| noted.replace(Some(location))).is_ok() && GUARDS.get() > 0
}

#[cold]
fn describe(payload: Box<dyn Any + Send>) -> Failure {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or_else(|| payload.downcast_ref::<&str>().copied());
    let mut message = text.unwrap_or("a value that is not text").to_owned();
    if let Ok(Some(location)) = LOCATION.try_with(RefCell::take) {
        message = format!("{message} (at {location})");
    }
    // Dropping a payload can panic in turn.
    if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(second);
    }
    Failure::text(failure::PANICKED, message)
}
