//! Passes the logs of dylibs and modules, which have `tracing` globals of their own, to the host's subscriber.

use playset_core::printable;
use tracing::Level;

/// Where the logs of packs go.
pub struct ToTracing;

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

#[cfg(test)]
mod tests {
    use std::{fs, sync::Mutex};

    use playset_abi::Log;

    use super::*;

    #[test]
    fn an_event_in_a_world_is_tagged_with_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let subscriber =
            tracing_subscriber::fmt().without_time().with_writer(Mutex::new(file.reopen().unwrap()));
        tracing::subscriber::with_default(subscriber.with_ansi(false).finish(), || {
            assert_eq!([1, 2, 3, 4, 5].map(ToTracing::enabled), [true, true, true, false, false]);
            ToTracing::log(2, "dash", Some("lobby"), "dash::trail", "", "too fast");
        });
        assert_eq!(
            fs::read_to_string(file).unwrap().trim(),
            r#"WARN playset::pack: too fast pack="dash" world="lobby" module="dash::trail""#
        );
    }
}
