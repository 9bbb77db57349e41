//! A staged feature or action, as the host calls it.

use std::collections::BTreeMap;

use playset_abi::code::{failure, message};
use playset_abi::{Answer, Callee, Failure, Message, Outcome, RVec};
use playset_core::Value;

use crate::deferred::{Deferred, Posted};
use crate::{Context, Result, Saved};

pub(crate) type Callback<F> =
    Box<dyn FnMut(&mut F, &mut Context, &Message<'_>, &mut RVec<u8>) -> Result<Answer> + Send>;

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
    pub(crate) state: F,
    pub(crate) callbacks: Vec<Callback<F>>,
    lifecycle: Lifecycle<F>,
    deferred: BTreeMap<u64, Deferred>,
}

impl<F: 'static> Staged<F> {
    pub(crate) fn new(state: F, callbacks: Vec<Callback<F>>, lifecycle: Lifecycle<F>) -> Self {
        Self { state, callbacks, lifecycle, deferred: BTreeMap::new() }
    }

    #[inline]
    fn dispatch(&mut self, message: &Message<'_>, reply: &mut RVec<u8>) -> Result<Answer> {
        let cx = &mut Context::new();
        match message.kind {
            message::HOOK | message::ABILITY_CHECK..=message::ABILITY_FINISH => {
                if let Some(callback) = self.callbacks.get_mut(message.callback as usize) {
                    return callback(&mut self.state, cx, message, reply);
                }
            }
            message::START => (self.lifecycle.start)(&mut self.state, cx)?,
            message::STOP => (self.lifecycle.stop)(&mut self.state, cx)?,
            message::RUN_DEFERRED => {
                self.deferred.remove(&message.token).map_or(Ok(()), |run| run(&mut self.state, cx))?;
            }
            message::DROP_DEFERRED => drop(self.deferred.remove(&message.token)),
            message::SAVE => {
                if let Some(saved) = (self.lifecycle.save)(&self.state)? {
                    serde_json::to_writer(reply, &saved)?;
                    return Ok(Answer::from(1));
                }
            }
            message::RESTORE => {
                (self.lifecycle.restore)(&mut self.state, serde_json::from_slice(&message.bytes)?)?
            }
            _ => {}
        }
        Ok(Answer::default())
    }
}

impl<F: Send + 'static> Callee for Staged<F> {
    #[inline]
    fn receive(&mut self, message: &Message<'_>, reply: &mut RVec<u8>) -> Outcome<Answer> {
        let posted = Posted::from_now();
        let answer = self.dispatch(message, reply);
        while let Some((token, run)) = posted.pop() {
            self.deferred.insert(token, run);
        }
        answer.map_err(Failure::from)
    }
}

impl<F> Drop for Staged<F> {
    fn drop(&mut self) {
        // A second panic during unwinding would end the process.
        if !std::thread::panicking() {
            (self.lifecycle.unload)(&mut self.state);
        }
    }
}

pub(crate) fn read_config(config: &str) -> Outcome<Value> {
    serde_json::from_str(config)
        .map_err(|error| Failure::text(failure::OTHER, format!("unreadable configuration: {error}")))
}
