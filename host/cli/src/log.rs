//! Shows the `tracing` output of packs and of the host on standard error.

use std::fmt;

use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::output::Output;

/// A game that has set a subscriber of its own keeps it.
pub(crate) fn install(output: Output, level: LevelFilter) {
    let windowing = ["winit", "calloop"].map(|target| (target, level.min(LevelFilter::ERROR)));
    let filter = Targets::new().with_default(level).with_targets(windowing);
    let _ = tracing::subscriber::set_global_default(
        tracing_subscriber::registry().with(filter).with(Log(output)),
    );
}

struct Log(Output);

impl<S: Subscriber> Layer<S> for Log {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = Line { source: event.metadata().target().to_owned(), ..Line::default() };
        event.record(&mut line);
        let Line { source, message, fields } = line;
        let level = event.metadata().level().as_str().to_lowercase();
        self.0.note(&format!("[{level} {source}] {message}{fields}"));
    }
}

#[derive(Default)]
struct Line {
    source: String,
    message: String,
    fields: String,
}

impl Visit for Line {
    fn record_str(&mut self, field: &Field, value: &str) {
        match (field.name(), value) {
            ("pack", _) => value.clone_into(&mut self.source),
            ("message", _) => value.clone_into(&mut self.message),
            ("module", _) | ("world", "main") => {}
            (name, _) => self.fields += &format!(" {name}={value}"),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
