//! A dylib or a module has its own copy of every global. This points them at the host's.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use playset_abi::Process;
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Level, Metadata, Subscriber};

static PROCESS: OnceLock<&'static Process> = OnceLock::new();

thread_local!(static ENTERED: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) });

pub(crate) fn connect(pack: &'static str, process: &'static Process) {
    PROCESS.get_or_init(|| process);
    playset_core::share_names(|text, add| PROCESS.get()?.intern(text, add));
    // A module has a hook of its own, which ends the instance.
    #[cfg(not(target_arch = "wasm32"))]
    note_panics(pack, process);
    // It fails only if the pack has set a subscriber of its own, which is its right.
    let _ = tracing::subscriber::set_global_default(Forward {
        pack,
        process,
        next: AtomicU64::new(1),
        spans: Mutex::default(),
    });
}

#[cfg(not(target_arch = "wasm32"))]
fn note_panics(pack: &'static str, process: &'static Process) {
    use std::backtrace::{Backtrace, BacktraceStatus};
    use std::io::{self, Write as _};

    std::panic::set_hook(Box::new(move |panic| {
        if !playset_abi::note_panic(panic.location().map(ToString::to_string).unwrap_or_default()) {
            process.log(1, pack, "panic", "", &format!("one of its threads {panic}"));
        }
        // As Rust's own hook does, if `RUST_BACKTRACE` asks for it.
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            let _ = writeln!(io::stderr(), "backtrace of the panic in `{pack}`:\n{backtrace}");
        }
    }));
}

struct Forward {
    pack: &'static str,
    process: &'static Process,
    next: AtomicU64,
    spans: Mutex<BTreeMap<u64, Span>>,
}

struct Span {
    name: &'static str,
    fields: Text,
    handles: usize,
}

impl Forward {
    fn spans(&self) -> MutexGuard<'_, BTreeMap<u64, Span>> {
        self.spans.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn level(metadata: &Metadata<'_>) -> u32 {
    let levels = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE];
    levels.iter().zip(1..).find(|(level, _)| *level == metadata.level()).map_or(5, |(_, code)| code)
}

impl Subscriber for Forward {
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        // The host's filter may change, and may differ between its threads.
        Interest::sometimes()
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        self.process.enabled(level(metadata))
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let mut fields = Text::default();
        span.record(&mut fields);
        let id = self.next.fetch_add(1, Ordering::Relaxed);
        self.spans().insert(id, Span { name: span.metadata().name(), fields, handles: 1 });
        Id::from_u64(id)
    }

    fn record(&self, span: &Id, values: &Record<'_>) {
        // Formatted outside the lock: a `Debug` impl may log.
        let mut added = Text::default();
        values.record(&mut added);
        if let Some(span) = self.spans().get_mut(&span.into_u64()) {
            span.fields.push(format_args!("{}", added.0));
        }
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, event: &Event<'_>) {
        let mut message = Text::default();
        event.record(&mut message);
        let entered = ENTERED.try_with(|entered| entered.borrow().clone()).unwrap_or_default();
        let path: Vec<String> = {
            let spans = self.spans();
            entered
                .iter()
                .filter_map(|id| spans.get(id))
                .map(|span| format!("{}{{{}}}", span.name, span.fields.0))
                .collect()
        };
        self.process.log(
            level(event.metadata()),
            self.pack,
            event.metadata().target(),
            &path.join(":"),
            &message.0,
        );
    }

    fn enter(&self, span: &Id) {
        let _ = ENTERED.try_with(|entered| entered.borrow_mut().push(span.into_u64()));
    }

    fn exit(&self, span: &Id) {
        let _ = ENTERED.try_with(|entered| {
            let mut entered = entered.borrow_mut();
            entered.iter().rposition(|&id| id == span.into_u64()).map(|at| entered.remove(at))
        });
    }

    fn clone_span(&self, span: &Id) -> Id {
        self.spans().entry(span.into_u64()).and_modify(|span| span.handles += 1);
        span.clone()
    }

    fn try_close(&self, id: Id) -> bool {
        let mut spans = self.spans();
        let Some(span) = spans.get_mut(&id.into_u64()) else { return false };
        span.handles -= 1;
        span.handles == 0 && spans.remove(&id.into_u64()).is_some()
    }
}

#[derive(Default)]
struct Text(String);

impl Text {
    fn push(&mut self, part: fmt::Arguments<'_>) {
        let gap = if self.0.is_empty() { "" } else { " " };
        let _ = write!(self.0, "{gap}{part}");
    }
}

impl Visit for Text {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        match field.name() {
            "message" => self.push(format_args!("{value:?}")),
            name => self.push(format_args!("{name}={value:?}")),
        }
    }
}
