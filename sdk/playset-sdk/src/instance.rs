//! A staged feature or action, as the host calls it.

use std::collections::BTreeMap;
use std::mem::take;

use playset_abi::code::{failure, message};
use playset_abi::{Answer, Callee, Failure, Message, Outcome, RVec};
use playset_core::Value;

use crate::deferred::{Deferred, Posted};
use crate::lent::{Body, Taken, lend};
use crate::{Context, Registrar, Result, Saved};

pub(crate) type Callback<F> =
    Box<dyn FnMut(&mut F, &mut Context, &Message<'_>, &mut RVec<u8>) -> Result<Answer> + Send>;

/// The code of an ability. It reaches the state only while that is lent.
pub(crate) type AbilityCallback = Box<dyn FnMut(&mut Context, &Message<'_>) -> Result<Answer> + Send>;

/// What features and actions have in common, beside their callbacks.
pub(crate) struct Lifecycle<F> {
    pub(crate) start: fn(&mut F, &mut Context) -> Result<()>,
    pub(crate) stop: fn(&mut F, &mut Context) -> Result<()>,
    pub(crate) save: fn(&F) -> Result<Option<Saved>>,
    pub(crate) restore: fn(&mut F, Saved) -> Result<()>,
    pub(crate) unload: fn(&mut F),
}

impl<F> Lifecycle<F> {
    pub(crate) const NONE: Self = Self {
        start: |_, _| Ok(()),
        stop: |_, _| Ok(()),
        save: |_| Ok(None),
        restore: |_, _| Ok(()),
        unload: |_| (),
    };
}

pub(crate) struct Staged<F> {
    /// Away only while it is lent.
    body: Option<Box<Body<F>>>,
    abilities: Vec<AbilityCallback>,
    lifecycle: Lifecycle<F>,
    deferred: BTreeMap<u64, Deferred>,
}

impl<F: Send + 'static> Staged<F> {
    pub(crate) fn new(state: F, registrar: Registrar<F>, lifecycle: Lifecycle<F>) -> Self {
        let Registrar { callbacks, methods, abilities } = registrar;
        let body = Some(Box::new(Body { state, callbacks, methods }));
        Self { body, abilities, lifecycle, deferred: BTreeMap::new() }
    }

    /// Lets the state declare more. It is unloaded if that fails.
    pub(crate) fn declaring(
        mut self,
        declare: impl FnOnce(&mut F, &mut Registrar<F>) -> Result<()>,
    ) -> Result<Self> {
        if let Some(Body { state, callbacks, methods }) = self.body.as_deref_mut() {
            let mut registrar = Registrar {
                callbacks: take(callbacks),
                methods: take(methods),
                abilities: take(&mut self.abilities),
            };
            declare(state, &mut registrar)?;
            (*callbacks, *methods, self.abilities) =
                (registrar.callbacks, registrar.methods, registrar.abilities);
        }
        Ok(self)
    }

    #[inline]
    fn dispatch(&mut self, message: &Message<'_>, reply: &mut RVec<u8>) -> Result<Answer> {
        let cx = &mut Context::new();
        let Some(Body { state, callbacks, .. }) = self.body.as_deref_mut() else {
            return Ok(Answer::default());
        };
        match message.kind {
            message::HOOK => {
                if let Some(callback) = callbacks.get_mut(message.callback as usize) {
                    return callback(state, cx, message, reply);
                }
            }
            message::ABILITY_CHECK..=message::ABILITY_FINISH => {
                if let Some(ability) = self.abilities.get_mut(message.callback as usize) {
                    return lend(&mut self.body, || ability(cx, message));
                }
            }
            _ => return self.dispatch_rare(cx, message, reply),
        }
        Ok(Answer::default())
    }

    /// Apart, since the sandbox charges fuel for the whole of each function that it enters.
    #[inline(never)]
    fn dispatch_rare(
        &mut self,
        cx: &mut Context,
        message: &Message<'_>,
        reply: &mut RVec<u8>,
    ) -> Result<Answer> {
        let Some(Body { state, .. }) = self.body.as_deref_mut() else { return Ok(Answer::default()) };
        match message.kind {
            message::START => (self.lifecycle.start)(state, cx)?,
            message::STOP => (self.lifecycle.stop)(state, cx)?,
            message::RUN_DEFERRED => {
                self.deferred.remove(&message.token).map_or(Ok(()), |run| run(state, cx))?;
            }
            message::DROP_DEFERRED => drop(self.deferred.remove(&message.token)),
            message::SAVE => {
                if let Some(saved) = (self.lifecycle.save)(state)? {
                    serde_json::to_writer(reply, &saved)?;
                    return Ok(Answer::from(1));
                }
            }
            message::RESTORE => (self.lifecycle.restore)(state, serde_json::from_slice(&message.bytes)?)?,
            _ => {}
        }
        Ok(Answer::default())
    }
}

impl<F: Send + 'static> Callee for Staged<F> {
    #[inline]
    fn receive(&mut self, message: &Message<'_>, reply: &mut RVec<u8>) -> Outcome<Answer> {
        let (posted, _of_the_caller) = (Posted::from_now(), Taken::now());
        let answer = self.dispatch(message, reply);
        while let Some((token, run)) = posted.pop() {
            self.deferred.insert(token, run);
        }
        std::mem::forget(posted);
        answer.map_err(Failure::from)
    }
}

impl<F> Drop for Staged<F> {
    fn drop(&mut self) {
        // A second panic during unwinding would end the process.
        if let Some(body) = self.body.as_mut().filter(|_| !std::thread::panicking()) {
            (self.lifecycle.unload)(&mut body.state);
        }
    }
}

pub(crate) fn read_config(config: &str) -> Outcome<Value> {
    serde_json::from_str(config)
        .map_err(|error| Failure::text(failure::OTHER, format!("unreadable configuration: {error}")))
}
