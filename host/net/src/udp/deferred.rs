//! Work that a tick leaves to another thread.

use std::panic::AssertUnwindSafe;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

pub(super) trait Finish: Send + 'static {
    /// Does the work that is left, if there is any.
    fn finish(&mut self);
}

/// A value whose work is finished between two uses. Dropping it finishes that too.
pub(super) struct Deferred<T: Finish> {
    value: Arc<Mutex<T>>,
    /// What wakes the thread, and the thread. It is started when it is first needed.
    thread: Option<(SyncSender<()>, AssertUnwindSafe<JoinHandle<()>>)>,
}

impl<T: Finish> Deferred<T> {
    pub fn new(value: T) -> Self {
        Self { value: Arc::new(Mutex::new(value)), thread: None }
    }

    /// Does first what the thread has not got to, so work never heaps up, and none needs the thread.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        finished(&self.value)
    }

    /// Has the thread finish the work.
    pub fn wake(&mut self) {
        if self.thread.is_none() {
            let (value, (bell, rings)) = (self.value.clone(), mpsc::sync_channel(1));
            let work = move || rings.iter().for_each(|()| drop(finished(&value)));
            let thread = thread::Builder::new().name("playset-send".to_owned()).spawn(work);
            self.thread = thread.ok().map(|thread| (bell, AssertUnwindSafe(thread)));
        }
        if let Some((bell, _)) = &self.thread {
            _ = bell.try_send(());
        }
    }
}

fn finished<T: Finish>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    let mut value = value.lock().unwrap_or_else(PoisonError::into_inner);
    value.finish();
    value
}

impl<T: Finish> Drop for Deferred<T> {
    fn drop(&mut self) {
        if let Some((bell, thread)) = self.thread.take() {
            drop(bell);
            _ = thread.0.join();
        }
        drop(self.lock());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::Sender;
    use std::thread::ThreadId;

    use super::*;

    struct Letters(Vec<u8>, Sender<(u8, ThreadId)>);

    impl Finish for Letters {
        fn finish(&mut self) {
            self.0.drain(..).for_each(|letter| self.1.send((letter, thread::current().id())).unwrap());
        }
    }

    #[test]
    fn work_is_done_by_the_thread_or_else_before_the_next_use_or_the_end() {
        let ((sender, sent), here) = (mpsc::channel(), thread::current().id());
        let mut letters = Deferred::new(Letters(vec![1], sender));
        letters.lock().0.push(2);
        assert_eq!(Vec::from_iter(sent.try_iter()), [(1, here)]);
        letters.wake();
        assert!(matches!(sent.recv(), Ok((2, thread)) if thread != here));
        letters.lock().0.push(3);
        drop(letters);
        assert_eq!(Vec::from_iter(sent.iter()), [(3, here)]);
    }
}
