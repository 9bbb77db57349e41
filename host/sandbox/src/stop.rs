//! Why an instance is thrown away.

use playset_abi::Failure;
use playset_abi::code::failure;
use playset_abi::wire::Misuse;
use playset_core::Fault;

use crate::Limits;
use crate::names::LONGEST_NAME;

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    FuelPerCall,
    FuelPerTick,
    FuelToLoad,
    FuelPerSample,
    Memory,
    Stack,
    ValueSize,
    SavedState,
    Actors,
    Grants,
    GrantsPerActor,
    Timers,
    Names,
    Events,
    LogText,
}

impl Limit {
    /// Its field, its value, and what it counts.
    #[inline]
    fn describe(self, limits: &Limits) -> (&'static str, u64, &'static str) {
        match self {
            Self::FuelPerCall => ("fuel_per_call", limits.fuel_per_call, "fuel in one call"),
            Self::FuelPerTick => ("fuel_per_tick", limits.fuel_per_tick, "fuel in one tick"),
            Self::FuelToLoad => ("fuel_to_load", limits.fuel_to_load, "fuel to stage, save or restore"),
            Self::FuelPerSample => {
                ("fuel_per_sample", limits.fuel_per_sample, "fuel for one update of an input")
            }
            Self::Memory => ("memory", limits.memory as u64, "bytes of memory"),
            Self::Stack => ("stack", limits.stack as u64, "nested calls"),
            Self::ValueSize => ("value_size", limits.value_size as u64, "bytes in one call or reply"),
            Self::SavedState => ("saved_state", limits.saved_state as u64, "bytes of saved state"),
            Self::Actors => ("actors", limits.actors as u64, "actors"),
            Self::Grants => ("grants", limits.grants as u64, "grants"),
            Self::GrantsPerActor => {
                ("grants_per_actor", limits.grants_per_actor as u64, "grants on one actor")
            }
            Self::Timers => ("timers", limits.timers as u64, "timers and tasks"),
            Self::Names => ("names", limits.names as u64, "new names"),
            Self::Events => ("events", limits.events as u64, "events in one tick"),
            Self::LogText => ("log_text", limits.log_text as u64, "bytes of log text in one tick"),
        }
    }

    #[inline]
    pub(crate) fn of(self, limits: &Limits) -> u64 {
        self.describe(limits).1
    }

    /// How much is left if so much is used.
    #[inline]
    pub(crate) fn left(self, limits: &Limits, used: usize) -> Result<usize, Stop> {
        (self.of(limits) as usize).checked_sub(used).ok_or(Stop::Passed(self))
    }
}

#[derive(Debug)]
pub(crate) enum Stop {
    Passed(Limit),
    Misuse(Misuse),
    /// With its message.
    Panic(Box<str>),
    /// With what it did.
    Trap(Box<str>),
}

impl From<Misuse> for Stop {
    fn from(misuse: Misuse) -> Self {
        Self::Misuse(misuse)
    }
}

impl Stop {
    #[cold]
    pub(crate) fn failure(self, limits: &Limits) -> Failure {
        let stopped = |why: &str| Fault::new(format!("the sandbox stopped it: it {why}"));
        let broken = |what: &str| stopped(&format!("handed over {what}")).help("build it again with the SDK");
        let fault = match self {
            Self::Passed(limit) => {
                let (field, most, what) = limit.describe(limits);
                stopped(&format!("passed the limit of {most} {what}"))
                    .help(format!("a game can raise `{field}` in its `SandboxLimits`"))
            }
            Self::Misuse(Misuse::TooLarge) => return Self::Passed(Limit::ValueSize).failure(limits),
            Self::Misuse(Misuse::OutOfBounds) => broken("an address or a length outside its memory"),
            Self::Misuse(Misuse::NotText) => broken("text that is not UTF-8"),
            Self::Misuse(Misuse::LongName) => stopped(&format!("made a name of over {LONGEST_NAME} bytes")),
            Self::Panic(message) => Fault::new(message),
            Self::Trap(what) => stopped(&what),
        };
        Failure::new(failure::PANICKED, &fault)
    }
}
