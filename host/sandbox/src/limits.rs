//! What one sandboxed pack may use.

/// What one sandboxed pack may use in one world, with all its instances together. A pack that passes a limit fails
/// as if it had panicked.
///
/// A unit of fuel is about one WebAssembly instruction. Each call to the host has a price in fuel too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Fuel for one callback. The default is 50 million.
    pub fuel_per_call: u64,
    /// Fuel for all the callbacks from the start of one tick to that of the next. The default is 100 million.
    pub fuel_per_tick: u64,
    /// Fuel for staging one instance, or for saving or restoring its state. The default is 200 million.
    pub fuel_to_load: u64,
    /// Fuel for one update of an input trigger or modifier. The default is 100,000.
    pub fuel_per_sample: u64,
    /// Bytes of memory. The default is 128 MiB.
    pub memory: usize,
    /// How deep its function calls may nest. The default is 1,000.
    pub stack: usize,
    /// Bytes of the module's file. The default is 16 MiB.
    pub module_size: usize,
    /// Bytes of text and lists in one call to the host, or in one reply. The default is 1 MiB.
    pub value_size: usize,
    /// Bytes of saved state. The default is 1 MiB.
    pub saved_state: usize,
    /// Living actors that it has spawned. A bot counts as 50. The default is 10,000.
    pub actors: usize,
    /// Declarations, tags, effects, components and its other entries in the ledger. A value counts once more for
    /// each KiB. The default is 100,000.
    pub grants: usize,
    /// Entries in the ledger about any one actor. The default is 1,000.
    pub grants_per_actor: usize,
    /// Timers, undos, and tasks that its abilities wait for. The default is 50,000.
    pub timers: usize,
    /// Names that are new to the process. A long one counts once more for every 64 bytes. The default is 10,000.
    pub names: usize,
    /// Events, cues, messages, changes of attributes and all else that others hear of, in one tick. One counts once
    /// more for every 256 bytes. The default is 20,000.
    pub events: usize,
    /// Bytes of log text in one tick. The default is 64 KiB.
    pub log_text: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fuel_per_call: 50_000_000,
            fuel_per_tick: 100_000_000,
            fuel_to_load: 200_000_000,
            fuel_per_sample: 100_000,
            memory: 128 << 20,
            stack: 1_000,
            module_size: 16 << 20,
            value_size: 1 << 20,
            saved_state: 1 << 20,
            actors: 10_000,
            grants: 100_000,
            grants_per_actor: 1_000,
            timers: 50_000,
            names: 10_000,
            events: 20_000,
            log_text: 64 << 10,
        }
    }
}
