use playset_abi::capability::Services;
use playset_abi::code::{failure, hook, message};
use playset_abi::{Failure, Message, Outcome, RSlice, RVec};
use playset_abilities::Timing;
use playset_core::{Fault, Name};

use super::{Call, Terms};
use crate::mode::MethodKey;
use crate::world::units::{Target, Unit};

impl Call<'_> {
    #[inline]
    fn provider(&self, kind: u32, name: Name) -> Option<Target> {
        self.world
            .units
            .hooks()
            .one(kind, name)
            .filter(|target| self.world.units.get(target.unit).is_some_and(Unit::takes_calls))
    }

    #[cold]
    fn unbound(&self, method: Name) -> Failure {
        let MethodKey { service, method, .. } = MethodKey::new(method);
        if self.provider(hook::SERVICE, service.into()).is_some() {
            Failure::text(
                failure::UNSUPPORTED,
                format!("the provider of the service `{service}` does not support `{method}`"),
            )
        } else {
            let fault = Fault::new(format!("nobody provides the service `{service}`"))
                .help("ask `is_provided` before calling an optional service");
            Failure::new(failure::UNAVAILABLE, &fault)
        }
    }
}

impl Services for Call<'_> {
    fn is_provided(&mut self, service: Name) -> Outcome<bool> {
        Ok(self.provider(hook::SERVICE, service).is_some())
    }

    fn call_method(&mut self, method: Name, bytes: RSlice<'_, u8>, reply: &mut RVec<u8>) -> Outcome<()> {
        let Some(Target { unit, callback }) = self.provider(hook::METHOD, method) else {
            return Err(self.unbound(method));
        };
        let timing = if self.plays() { Timing::Play } else { self.terms.timing };
        let terms = Terms { timing, caller: Some(self.owner()), caller_plays: self.plays() };
        match self.world.call(unit, terms, &Message { callback, bytes, ..Message::new(message::HOOK) }, reply)
        {
            // The panic is the provider's. Passed on as it is, it would fail the caller too.
            Err(panic) if panic.code() == failure::PANICKED => {
                self.world.blame(unit, &panic);
                Err(Failure::text(
                    failure::UNAVAILABLE,
                    format!("the provider of the service `{}` panicked", MethodKey::new(method).service),
                ))
            }
            answer => answer.map(drop),
        }
    }
}
