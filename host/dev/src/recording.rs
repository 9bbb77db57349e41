//! Records what is done to a world, and does it again.

mod file;
mod hashes;
mod held;
mod input;
mod recorder;
mod replay;

pub use input::Input;
pub use recorder::Recorder;
pub use replay::Replay;
