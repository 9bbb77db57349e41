//! Passes the logs of dylib packs, which have `tracing` globals of their own, to the host's subscriber.

use playset_core::printable;
use tracing::Level;

pub(crate) struct ToTracing;

const TARGET: &str = "playset::pack";

/// `tracing` needs the level as a constant.
macro_rules! at_level {
    ($level:expr, $macro:ident!($($rest:tt)*)) => {
        match $level {
            ..=1 => tracing::$macro!(target: TARGET, Level::ERROR $($rest)*),
            2 => tracing::$macro!(target: TARGET, Level::WARN $($rest)*),
            3 => tracing::$macro!(target: TARGET, Level::INFO $($rest)*),
            4 => tracing::$macro!(target: TARGET, Level::DEBUG $($rest)*),
            5.. => tracing::$macro!(target: TARGET, Level::TRACE $($rest)*),
        }
    };
}

impl playset_abi::Log for ToTracing {
    fn enabled(level: u32) -> bool {
        at_level!(level, event_enabled!())
    }

    fn log(level: u32, pack: &str, world: Option<&str>, target: &str, spans: &str, message: &str) {
        let [pack, module, spans, message] = [pack, target, spans, message].map(printable);
        let world = world.map(printable);
        let (pack, world, module) = (&*pack, world.as_deref(), &*module);
        let spans = Some(&*spans).filter(|spans| !spans.is_empty());
        at_level!(level, event!(, pack, world, module, spans, "{message}"));
    }
}
