//! A server's figures, for Prometheus.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use playset::{Diagnostic, World};
use playset_net::{Network, resolve};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use crate::http::Endpoint;

/// How long a scrape waits for a tick to bring the figures up to date. A server that hangs gives its last ones.
const PATIENCE: Duration = Duration::from_millis(1500);

type By<M> = Family<[(&'static str, &'static str); 1], M>;

/// Answers Prometheus at `/metrics`, from threads of its own. Call [`observe`](Self::observe) after each tick.
///
/// Anybody who can reach the address can read the figures. They name features, and no player.
pub struct Metrics {
    endpoint: Endpoint,
    figures: Figures,
    /// The scrapes that wait. To drop one's sender lets it go on.
    scrapes: Receiver<Sender<()>>,
    /// The last tick that was observed.
    tick: u64,
}

struct Figures {
    tick_time: Histogram,
    overruns: Counter,
    feature_time: By<Counter<f64, AtomicU64>>,
    feature_calls: By<Counter>,
    feature_failures: By<Counter>,
    clients: Gauge,
    draining: Gauge,
    sent: Counter,
    received: Counter,
    loss: Histogram,
    round_trip: Histogram,
    refusals: By<Counter>,
    changes: By<Counter>,
    images: Gauge,
    dropped_lines: Counter,
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

fn set(counter: &Counter, total: u64) {
    counter.inner().store(total, Ordering::Relaxed);
}

impl Figures {
    fn new(registry: &mut Registry) -> Self {
        let doubling = |first, count| Histogram::new(exponential_buckets(first, 2.0, count));
        let shares = Histogram::new([0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]);
        Self {
            tick_time: add(registry, "tick_seconds", "The time of a tick", doubling(0.000_062_5, 15)),
            overruns: add(
                registry,
                "overruns",
                "Ticks that took longer than the rate allows",
                Counter::default(),
            ),
            feature_time: add(registry, "feature_seconds", "Time in a feature's code", By::default()),
            feature_calls: add(registry, "feature_calls", "Calls of a feature's code", By::default()),
            feature_failures: add(
                registry,
                "feature_failures",
                "Calls that failed or panicked",
                By::default(),
            ),
            clients: add(registry, "clients", "Clients that are connected", Gauge::default()),
            draining: add(registry, "draining", "1 if the server is draining", Gauge::default()),
            sent: add(registry, "sent_bytes", "Bytes sent to clients", Counter::default()),
            received: add(registry, "received_bytes", "Bytes received from clients", Counter::default()),
            loss: add(registry, "loss_ratio", "Each client's share of lost packets, once a second", shares),
            round_trip: add(
                registry,
                "round_trip_seconds",
                "Each client's round trip, once a second",
                doubling(0.005, 9),
            ),
            refusals: add(registry, "refusals", "Clients that were refused", By::default()),
            changes: add(registry, "mode_changes", "Switches, toggles and reloads", By::default()),
            images: add(
                registry,
                "images_mapped",
                "Builds of packs that this process has mapped",
                Gauge::default(),
            ),
            dropped_lines: add(
                registry,
                "log_dropped_lines",
                "Lines that were not read in time",
                Counter::default(),
            ),
        }
    }

    fn refresh(&self, world: &World, network: &Network) {
        let counts = world.counts();
        set(&self.overruns, counts.overruns);
        set(&self.changes.get_or_create(&[("outcome", "committed")]), counts.commits);
        set(&self.changes.get_or_create(&[("outcome", "refused")]), counts.refusals);
        self.draining.set(world.is_draining().into());
        self.images.set(playset_loader::images_mapped() as i64);
        for cost in world.total_costs() {
            // The name of a mode is that of a file, and may hold what would end a label.
            if cost.name.contains(['"', '\\', '\n']) {
                continue;
            }
            let label = [("feature", cost.name)];
            let seconds = cost.time.as_secs_f64().to_bits();
            self.feature_time.get_or_create(&label).inner().store(seconds, Ordering::Relaxed);
            set(&self.feature_calls.get_or_create(&label), cost.calls);
            set(&self.feature_failures.get_or_create(&label), cost.failures);
        }
        let Some(server) = network.server() else { return };
        let stats = server.stats();
        self.clients.set(server.clients().count() as i64);
        set(&self.sent, stats.bytes_sent);
        set(&self.received, stats.bytes_received);
        for (kind, &count) in &stats.refusals {
            set(&self.refusals.get_or_create(&[("reason", kind.as_str())]), count);
        }
    }
}

impl Metrics {
    /// Listens on this TCP address. The time of each feature is counted while the world is
    /// [profiled](World::set_profiling).
    ///
    /// # Errors
    /// The address is none, or cannot be listened on.
    pub fn bind(address: &str) -> Result<Self, Diagnostic> {
        let (mut registry, (waiting, scrapes)) = (Registry::with_prefix("playset"), mpsc::channel());
        let figures = Figures::new(&mut registry);
        let page = move || {
            let ((sender, refreshed), mut text) = (mpsc::channel::<()>(), String::new());
            _ = waiting.send(sender);
            _ = refreshed.recv_timeout(PATIENCE);
            // Writing to a string cannot fail.
            _ = encode(&mut text, &registry);
            text
        };
        let endpoint = Endpoint::bind(resolve(address)?, page).map_err(|error| {
            Diagnostic::error(format!("cannot serve metrics on {address}: {error}"))
                .help("give an address of this machine, with a port that is free")
        })?;
        Ok(Self { endpoint, figures, scrapes, tick: 0 })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.endpoint.address
    }

    /// Takes in the tick that has just run. It allocates only when somebody scrapes.
    pub fn observe(&mut self, world: &World, network: &Network) {
        if std::mem::replace(&mut self.tick, world.ticks()) != world.ticks() {
            self.figures.tick_time.observe(world.counts().last_tick.as_secs_f64());
            let server = network
                .server()
                .filter(|_| self.tick.is_multiple_of(world.config().tick_rate.hertz().into()));
            for client in
                server.into_iter().flat_map(|server| server.clients()).filter(|it| it.player.is_some())
            {
                self.figures.round_trip.observe(client.round_trip.as_secs_f64());
                self.figures.loss.observe(client.loss.into());
            }
        }
        if let Ok(_scrape) = self.scrapes.try_recv() {
            self.figures.refresh(world, network);
            self.scrapes.try_iter().for_each(drop);
        }
    }

    /// Says how many lines the server's [`Log`](crate::Log) has dropped.
    pub fn set_dropped_lines(&mut self, lines: u64) {
        set(&self.figures.dropped_lines, lines);
    }
}

impl std::fmt::Debug for Metrics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Metrics").field("address", &self.address()).finish_non_exhaustive()
    }
}
