//! What an ability awaits.

use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

use playset_abi::code::failure;
use playset_abi::{Failure, Message, RSlice};

use crate::{AttributeChange, Error, GameplayEvent, Result};

/// A wait of a running ability. It starts when it is made, and ends with the ability.
#[must_use = "await it"]
pub struct Task<T> {
    started: Result<u64>,
    mailbox: Mailbox,
    read: fn(&Message<'_>) -> Option<T>,
}

/// The first of two tasks to finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Either<A, B> {
    /// The task that [`Task::or`] was called on.
    First(A),
    /// The other one.
    Second(B),
}

impl<T> Task<T> {
    pub(crate) fn new(started: Result<u64>, mailbox: Mailbox, read: fn(&Message<'_>) -> Option<T>) -> Self {
        if let Ok(task) = started {
            mailbox.slots().push((task, None));
        }
        Self { started, mailbox, read }
    }

    /// Waits for this or another task, whichever is done first: `cx.input_released().or(cx.delay(2.0))`.
    pub async fn or<U>(self, other: Task<U>) -> Result<Either<T, U>> {
        let (mut first, mut second) = (pin!(self), pin!(other));
        std::future::poll_fn(|waker| match first.as_mut().poll(waker) {
            Poll::Ready(done) => Poll::Ready(done.map(Either::First)),
            Poll::Pending => second.as_mut().poll(waker).map_ok(Either::Second),
        })
        .await
    }
}

impl<T> Future for Task<T> {
    type Output = Result<T>;

    fn poll(self: Pin<&mut Self>, _: &mut std::task::Context<'_>) -> Poll<Result<T>> {
        let task = self.started.clone()?;
        let letter =
            self.mailbox.slots().iter_mut().find(|slot| slot.0 == task).and_then(|slot| slot.1.take());
        let Some((message, bytes)) = letter else { return Poll::Pending };
        let message = Message { bytes: bytes.as_slice().into(), ..message };
        let result = if message.detail == 1 { None } else { (self.read)(&message) };
        Poll::Ready(
            result
                .ok_or_else(|| Error::crossed(Failure::text(failure::ABILITY_OVER, "the wait was canceled"))),
        )
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        if let Ok(task) = self.started {
            self.mailbox.slots().retain(|slot| slot.0 != task);
        }
    }
}

/// A task, and its result once that has come.
type Slot = (u64, Option<(Message<'static>, Vec<u8>)>);

/// A slot for the result of each open task of one activation.
#[derive(Clone, Default)]
pub(crate) struct Mailbox(Arc<Mutex<Vec<Slot>>>);

impl Mailbox {
    fn slots(&self) -> MutexGuard<'_, Vec<Slot>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn deliver(&self, message: &Message<'_>) {
        let Message { kind, callback, detail, name, actor, other, token, task, numbers, bytes } = *message;
        if let Some(slot) = self.slots().iter_mut().find(|slot| slot.0 == task) {
            let kept = Message {
                kind,
                callback,
                detail,
                name,
                actor,
                other,
                token,
                task,
                numbers,
                bytes: RSlice::EMPTY,
            };
            slot.1 = Some((kept, bytes.to_vec()));
        }
    }
}

pub(crate) fn gameplay_event(message: &Message<'_>) -> Option<GameplayEvent> {
    Some(GameplayEvent {
        actor: message.actor.into_option()?,
        tag: message.name.into_option()?,
        instigator: message.other.into(),
        magnitude: message.numbers[0],
    })
}

pub(crate) fn attribute_change(message: &Message<'_>) -> Option<AttributeChange> {
    let [old, new, ..] = message.numbers;
    Some(AttributeChange { actor: message.actor.into_option()?, old, new, instigator: message.other.into() })
}
