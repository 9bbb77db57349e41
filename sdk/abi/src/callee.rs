//! What the SDK writes for a pack, whichever way it is built.

use crate::{Answer, Instance, Message, Outcome, Process, RVec};

/// The safe half of a pack.
pub trait Exports {
    /// Sets up the own globals of a dylib or a module: its panic hook and its `tracing` subscriber.
    fn connect(process: &'static Process);

    /// Makes and stages an instance.
    fn create(what: u32, kind: &str, config: &str) -> Outcome<Instance>;
}

/// What lives inside an [`Instance`].
pub trait Callee: Send + 'static {
    /// Handles one message, and appends any long reply.
    fn receive(&mut self, message: &Message<'_>, reply: &mut RVec<u8>) -> Outcome<Answer>;
}
