//! Typed calls between packs and the game.

mod shape;
mod wire;

use std::marker::PhantomData;
use std::ops::Deref;

use playset_abi::capability::Services;
use playset_abi::{Instance, Outcome};
use playset_core::Name;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use shape::shape;
pub(crate) use wire::with_buffer;
pub use wire::{Buffer, decode, encode};

use crate::error::Crossed;
use crate::instance::{Lifecycle, Staged};
use crate::{Context, Error, Registrar, Result};

/// A service trait, as in `dyn Scene`. [`service`](macro@crate::service) implements this.
pub trait Interface: 'static {
    /// Its name in manifests.
    const NAME: &'static str;
    /// Its version.
    const VERSION: &'static str;
    #[doc(hidden)]
    const CALLS: &'static Self::Calls;
    /// The type that has its methods, for callers.
    type Calls: 'static;
    #[doc(hidden)]
    fn keys() -> &'static Keys;
}

/// A service trait that `T` implements. [`service`](macro@crate::service) implements this.
pub trait ServedBy<T>: Interface {
    #[doc(hidden)]
    fn serve(
        provider: &mut T,
        cx: &mut Context,
        method: usize,
        arguments: &[u8],
        reply: &mut Buffer,
    ) -> Result<()>;
}

/// A handle with the methods of a service. It reaches whoever provides that service in the caller's world.
///
/// ```
/// use playset_sdk::prelude::*;
///
/// #[playset_sdk::service(name = "ropes", version = "1.0.0")]
/// pub trait Ropes {
///     /// Ties two actors together, and gives the rope's length.
///     fn tie(&mut self, cx: &mut Context, from: Actor, to: Actor) -> Result<f32>;
/// }
///
/// fn tether(ropes: Service<dyn Ropes>, cx: &mut Context, dog: Actor, post: Actor) -> Result<bool> {
///     Ok(ropes.tie(cx, dog, post)? < 3.0)
/// }
/// ```
pub struct Service<S: ?Sized>(PhantomData<fn() -> Box<S>>);

impl<S: Interface + ?Sized> Service<S> {
    /// A handle that is checked only when it is called. Packs use [`Registrar::service`].
    pub const fn new() -> Self {
        Self(PhantomData)
    }

    /// Whether anybody provides it now. Ask this of a service that the manifest uses as optional.
    pub fn is_provided(&self, cx: &Context) -> bool {
        cx.guest().is_provided(S::keys().service).unwrap_or(false)
    }
}

impl<S: Interface + ?Sized> Default for Service<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: ?Sized> Clone for Service<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: ?Sized> Copy for Service<S> {}

impl<S: Interface + ?Sized> Deref for Service<S> {
    type Target = S::Calls;

    fn deref(&self) -> &S::Calls {
        S::CALLS
    }
}

/// The names by which a service and its methods are bound.
pub struct Keys {
    pub(crate) service: Name,
    pub(crate) methods: Vec<Name>,
}

impl Keys {
    /// From each method's name, and the shapes of its arguments and result.
    pub fn new(service: &str, version: &str, methods: Vec<(&str, Vec<String>, String)>) -> Self {
        let major = version.split('.').next().unwrap_or(version);
        let key = |(method, arguments, result): (&str, Vec<String>, String)| {
            Name::new(&format!("{service}/{major}/{method}:({}) -> {result}", arguments.join(", ")))
        };
        Self { service: Name::new(service), methods: methods.into_iter().map(key).collect() }
    }

    /// The key of the method at this position in the trait.
    #[inline]
    pub fn method(&self, index: usize) -> Name {
        self.methods[index]
    }

    pub(crate) fn checked(&self) -> Result<&Self> {
        match self.methods.iter().find(|method| method.as_str().contains(shape::UNKNOWN)) {
            None => Ok(self),
            Some(method) => {
                Err(Error::new(format!("the service method {method} has a type with no fixed shape"))
                    .help("use plain structs and enums: no `Value`, `flatten`, `tag` or `untagged`"))
            }
        }
    }
}

/// The result type of a service method.
pub trait Returns {
    /// What it holds on success.
    type Value;
}

impl<T> Returns for Result<T> {
    type Value = T;
}

/// Calls one method.
#[inline]
pub fn call<T: DeserializeOwned>(cx: &mut Context, method: Name, arguments: &impl Serialize) -> Result<T> {
    wire::with_encoded(
        arguments,
        #[inline(always)]
        |encoded| {
            with_buffer(
                #[inline(always)]
                |reply| {
                    crate::lent::serve(cx, method, encoded, reply)
                        .unwrap_or_else(|| cx.guest().call_method(method, encoded.into(), reply).crossed())?;
                    decode(reply)
                },
            )
        },
    )
}

/// Stages a provider that is nothing but a service, in the host call that is in progress.
pub fn stage_service<S: ServedBy<T> + ?Sized, T: Send + 'static>(provider: T) -> Outcome<Instance> {
    let mut registrar = Registrar::new();
    registrar.provide::<S>()?;
    Ok(Instance::new(Staged::new(provider, registrar, Lifecycle::NONE)))
}
