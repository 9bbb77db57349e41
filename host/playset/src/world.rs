//! One match, lobby or preview. Its modules are in layers, and each knows only those before it:
//!
//! 1. The parts, from `units` to `output`, each with invariants of its own.
//! 2. `state`: all the parts, and what changes several at once. It runs no pack code.
//! 3. `call`: a call into a unit, and what the unit may ask meanwhile.
//! 4. `engine`: what may happen only while no call is in progress, such as a tick or a commit.
//! 5. `driver` and the modules that add to its [`World`]: what the game sees.

mod actors;
mod assets;
mod call;
mod changes;
mod driver;
mod engine;
mod inspect;
mod journal;
mod json;
mod ledger;
mod link;
mod listing;
mod operating;
mod operations;
mod output;
mod players;
mod profiler;
mod profiles;
mod queue;
mod replica;
mod requests;
mod saves;
mod saving;
mod seats;
mod state;
mod timers;
mod units;
mod values;
mod why;

pub use driver::{Lent, World};
pub use inspect::{ActorSnapshot, FeatureInfo, Snapshot};
pub use link::Request;
pub use listing::LedgerEntry;
pub use operating::{Counts, FeatureCost};
pub use operations::Deed;
pub use output::Outgoing;
pub use replica::{Replica, Revision};
