//! The world's behaviour, with packs linked in. They cross the same boundary as dylibs do.

#[macro_use]
mod rig;

mod abilities_in_code;
mod combat;
mod containment;
mod data;
mod experiences;
mod extensions;
mod holdings;
mod live;
mod model;
mod numbers;
mod operating;
mod overrides;
mod patches;
mod play;
mod properties;
mod resting;
mod saves;
mod services;
mod shell;
mod skipping;
mod time;
mod undo;
