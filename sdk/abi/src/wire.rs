//! The boundary of a sandboxed pack: a WebAssembly module, which shares no memory with its host.
//!
//! A module has a *frame* of [`WORDS`] little-endian 64-bit words. It writes its arguments and its answers there,
//! and the host writes its results. No instance is re-entered, so one frame serves all calls.
//!
//! | a value | as words |
//! |---|---|
//! | a number, a flag or a handle | its bits |
//! | a struct or an array | each of its parts |
//! | an option | 1 or 0, then the value or as many unused words |
//! | a name, from the module | the address of its entry in the module's own table. The host reads its text once |
//! | a name, from the host | a number. They count up from 0, and `name_text` gives the text of each |
//! | text or a list, from the module | its address, with its length in the upper half |
//! | a list for the host to fill | the spare room, likewise. The answer is the number of items |
//! | text from the host | its length |
//!
//! After the frame come [`MESSAGE`] bytes for the host's [`Message`](crate::Message), and an inbox of [`INBOX`] bytes
//! for that message's bytes. The message is laid out as wasm32 lays out the struct, so the module need not copy it.
//! An option there starts with 1 or 0 in 32 bits. The name is its number, and the last field has only its length.
//!
//! What does not fit the room or the inbox waits in the host, until the module calls `fetch`.
//!
//! | a module imports from `playset` | does |
//! |---|---|
//! | `ActorsV1.spawn() -> i32` and so on | a function of a [table](crate::capability). It gives [`DONE`], or else the frame has a failure's code and length |
//! | `fetch(to)` | copies the bytes that wait |
//! | `name_text(number, to, room) -> i32` | copies the text of a name if it fits, and gives its length |
//! | `has_name(text, length) -> i32` | whether the host knows this name |
//! | `log_enabled(level) -> i32`, `log_event(level)` | the frame has an event's target, spans and message |
//! | `panic(text, length)` | ends the instance |
//!
//! | it exports | does |
//! |---|---|
//! | `memory`, `playset_frame() -> i32` | where the frame is |
//! | `playset_pack_NAME@VERSION() -> i32` | makes the one instance. The message's `kind` says what, and its bytes are the name of the kind, of length `detail`, and the configuration |
//! | `playset_call() -> i32` | takes a message. The frame then has an answer and the reply, or a failure's code and text |
//! | `playset_destroy() -> i32` | drops the instance |

#[cfg(target_arch = "wasm32")]
mod guest;
#[cfg(not(target_arch = "wasm32"))]
mod host;
mod words;

#[cfg(target_arch = "wasm32")]
pub(crate) use guest::*;
#[cfg(not(target_arch = "wasm32"))]
pub use host::*;
pub use words::{Reader, Words, Writer};

/// How many words a frame has.
pub const WORDS: usize = 32;
/// The size of a message.
pub const MESSAGE: usize = 120;
/// The most bytes of a message that come with it.
pub const INBOX: usize = 1024;
/// What a call gives if it has succeeded.
pub const DONE: u32 = 0;
/// What it gives otherwise.
pub const FAILED: u32 = 1;
