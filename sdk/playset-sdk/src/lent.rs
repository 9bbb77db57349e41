//! A feature's state, lent to the code of its abilities.
//!
//! That code is a future, which can hold no borrow. So while it runs, the state waits here.

use std::any::{Any, type_name};
use std::cell::Cell;

use playset_abi::code::message;
use playset_abi::{Message, RVec};
use playset_core::Name;

use crate::instance::Callback;
use crate::{Context, Error, Result};

/// The state of a feature or an action, with the handlers that work on it.
pub(crate) struct Body<F> {
    pub(crate) state: F,
    pub(crate) callbacks: Vec<Callback<F>>,
    /// The service methods among them.
    pub(crate) methods: Vec<(Name, usize)>,
}

trait Lendable: Any {
    /// `None` if it has no such method.
    fn serve(
        &mut self,
        cx: &mut Context,
        method: Name,
        arguments: &[u8],
        reply: &mut RVec<u8>,
    ) -> Option<Result<()>>;
}

impl<F: 'static> Lendable for Body<F> {
    fn serve(
        &mut self,
        cx: &mut Context,
        method: Name,
        arguments: &[u8],
        reply: &mut RVec<u8>,
    ) -> Option<Result<()>> {
        let &(_, at) = self.methods.iter().find(|own| own.0 == method)?;
        let message = Message { bytes: arguments.into(), ..Message::new(message::HOOK) };
        Some(self.callbacks[at](&mut self.state, cx, &message, reply).map(drop))
    }
}

thread_local!(static LENT: Cell<Option<Box<dyn Lendable>>> = const { Cell::new(None) });

/// Keeps what is lent from everybody else, until it is dropped.
pub(crate) struct Taken(Option<Box<dyn Lendable>>);

impl Taken {
    #[inline]
    pub(crate) fn now() -> Self {
        Self(LENT.take())
    }
}

impl Drop for Taken {
    #[inline]
    fn drop(&mut self) {
        if self.0.is_some() {
            LENT.set(self.0.take());
        }
    }
}

/// Lends a body while `run` runs. It is back in its place after that, and after a panic.
pub(crate) fn lend<F: 'static, T>(place: &mut Option<Box<Body<F>>>, run: impl FnOnce() -> T) -> T {
    struct Loan<'a, F: 'static>(&'a mut Option<Box<Body<F>>>);
    impl<F> Drop for Loan<'_, F> {
        fn drop(&mut self) {
            *self.0 = LENT.take().and_then(|body| (body as Box<dyn Any>).downcast().ok());
        }
    }
    LENT.set(place.take().map(|body| body as _));
    let _loan = Loan(place);
    run()
}

pub(crate) fn with_state<F: 'static, T>(run: impl FnOnce(&mut F) -> Result<T>) -> Result<T> {
    let mut taken = Taken::now();
    let body = taken.0.as_deref_mut().and_then(|body| (body as &mut dyn Any).downcast_mut::<Body<F>>());
    run(&mut body
        .ok_or_else(|| {
            Error::new(format!("`{}` is out of reach in this call", type_name::<F>())).help(
                "only an ability's code can ask, one call at a time, for the feature that registered it",
            )
        })?
        .state)
}

/// Answers a call that an ability's code makes to its own feature's service.
#[inline]
pub(crate) fn serve(
    cx: &mut Context,
    method: Name,
    arguments: &[u8],
    reply: &mut RVec<u8>,
) -> Option<Result<()>> {
    Taken::now().0.as_mut()?.serve(cx, method, arguments, reply)
}
