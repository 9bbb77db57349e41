//! A server's life under Agones, through the REST API of its sidecar.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use playset::{Change, Diagnostic, Diagnostics, PlayerKind, World};
use serde_json::Value;

use crate::address::resolve;

/// The annotation with which an allocation chooses the experience.
const ANNOTATION: &str = "playset/experience";
const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
/// How often the sidecar hears from the server, and is asked for news.
const PERIOD: Duration = Duration::from_millis(500);
/// The sidecar may start after the server.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long an allocated server waits for its first player, and for one to come back.
const FIRST_PLAYER: Duration = Duration::from_secs(120);
const NEXT_PLAYER: Duration = Duration::from_secs(5);

/// What the game's thread has done since the last report.
const LOADING: u8 = 0;
const TICKED: u8 = 1;
const SILENT: u8 = 2;

/// A dedicated server's life under [Agones](https://agones.dev). Dropping it reports the shutdown.
///
/// It talks to the sidecar on loopback, from a thread of its own. Start it before the mode is loaded, and call
/// [`follow`](Self::follow) after each tick.
pub struct Agones {
    sidecar: Sidecar,
    pulse: Arc<AtomicU8>,
    /// Each allocation, with the experience that it names.
    allocations: Receiver<Option<String>>,
    /// Dropping the sender ends the thread.
    reporter: Option<(Sender<()>, JoinHandle<()>)>,
    /// When an allocated server gives up, unless it has a player by then.
    deadline: Option<Instant>,
}

#[derive(Clone)]
struct Sidecar {
    agent: ureq::Agent,
    port: u16,
}

impl Agones {
    /// Starts to report health. Ready follows the first tick, and shutdown the drop of this.
    /// `warn` hears, on another thread, when the sidecar does not answer.
    ///
    /// # Errors
    /// The environment does not name the sidecar's port.
    pub fn start(warn: impl Fn(Diagnostic) + Send + 'static) -> Result<Self, Diagnostic> {
        let port = std::env::var(PORT_VARIABLE).ok().and_then(|port| port.parse().ok()).ok_or_else(|| {
            Diagnostic::error(format!("Agones needs its sidecar's port in {PORT_VARIABLE}"))
                .help("Agones sets it in a GameServer's container; elsewhere serve without Agones")
        })?;
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0);
        let agent = config.timeout_global(Some(Duration::from_secs(1))).build().into();
        let (sidecar, pulse) = (Sidecar { agent, port }, Arc::new(AtomicU8::new(LOADING)));
        let ((stop, stopped), (allocate, allocations)) = (mpsc::channel(), mpsc::channel());
        let reporter =
            Reporter { sidecar: sidecar.clone(), pulse: pulse.clone(), allocate, warn: Box::new(warn) };
        let thread = thread::spawn(move || reporter.run(&stopped));
        Ok(Self { sidecar, pulse, allocations, reporter: Some((stop, thread)), deadline: None })
    }

    /// The addresses at which Agones says that clients reach this server, for
    /// [`Listen::public`](crate::Listen::public). It waits for them for up to a minute, or until it is cancelled.
    ///
    /// # Errors
    /// The sidecar has named none by then.
    pub fn public_addresses(&self, is_cancelled: impl Fn() -> bool) -> Result<Vec<String>, Diagnostic> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE && !is_cancelled() {
            let found = addresses(&self.sidecar.game_server().unwrap_or_default()["status"]);
            if !found.is_empty() {
                return Ok(found);
            }
            thread::sleep(PERIOD);
        }
        let error = Diagnostic::error("Agones has not said at which address clients reach this server");
        Err(error.help("check that the sidecar runs, or give the public address yourself"))
    }

    /// Starts the match that an allocation names. Once the server should end, it gives the errors that say why, if any.
    pub fn follow(&mut self, world: &mut World) -> Option<Diagnostics> {
        self.pulse.store(TICKED, Ordering::Relaxed);
        let now = Instant::now();
        if let Ok(wanted) = self.allocations.try_recv() {
            self.deadline = Some(now + FIRST_PLAYER);
            // The match starts afresh, since its clock has run while the server waited.
            let experience = wanted.or_else(|| Some(world.experience()?.name.to_string()))?;
            if !world.host().catalog().experience_names().any(|name| name == experience.as_str()) {
                let error = Diagnostic::error(format!(
                    "the allocation asks for `{experience}`, which is no experience"
                ));
                return Some(
                    error.help(format!("set the annotation {ANNOTATION} to a name in experiences/")).into(),
                );
            }
            if let Err(faults) = world.host().plan(&experience) {
                return Some(faults);
            }
            world.request_forced(Change::Switch { experience, fresh: true });
        }
        let deadline = self.deadline.as_mut()?;
        if world.players().any(|player| world.player_kind(player) == Some(PlayerKind::Remote)) {
            *deadline = now + NEXT_PLAYER;
        }
        (now > *deadline).then(Diagnostics::new)
    }
}

impl std::fmt::Debug for Agones {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Agones").field("port", &self.sidecar.port).finish_non_exhaustive()
    }
}

/// Each address in a GameServer's status, with its first port. A name may mean another address in the pod than
/// outside, so those that the node lists count too.
fn addresses(status: &Value) -> Vec<String> {
    let Some(port) = status["ports"][0]["port"].as_u64() else { return Vec::new() };
    let listed = status["addresses"].as_array().into_iter().flatten();
    let listed = listed.filter(|it| it["type"] == "ExternalIP" || it["type"] == "InternalIP");
    let hosts = [status].into_iter().chain(listed).filter_map(|it| it["address"].as_str());
    let with_port =
        |host: &str| if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    let found = hosts.filter(|host| !host.is_empty()).filter_map(|host| resolve(&with_port(host)).ok());
    found.map(|address| address.to_string()).collect()
}

impl Drop for Agones {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.reporter.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

/// Talks to the sidecar on a thread of its own, so that no tick waits for it.
struct Reporter {
    sidecar: Sidecar,
    pulse: Arc<AtomicU8>,
    allocate: Sender<Option<String>>,
    warn: Box<dyn Fn(Diagnostic) + Send>,
}

impl Reporter {
    fn run(self, stopped: &Receiver<()>) {
        let (mut is_ready, mut allocation, mut is_failing) = (false, None, false);
        loop {
            let reported = self.report(&mut is_ready, &mut allocation);
            if !std::mem::replace(&mut is_failing, reported.is_err()) {
                reported.unwrap_or_else(|error| self.warn(&error, "it is tried again until it does"));
            }
            if stopped.recv_timeout(PERIOD) != Err(RecvTimeoutError::Timeout) {
                break;
            }
        }
        let told = self.sidecar.post("shutdown");
        told.unwrap_or_else(|error| self.warn(&error, "Agones will find this server unhealthy instead"));
    }

    /// A world that has stopped ticking is not reported healthy.
    fn report(
        &self,
        is_ready: &mut bool,
        allocation: &mut Option<Option<String>>,
    ) -> Result<(), ureq::Error> {
        match self.pulse.compare_exchange(TICKED, SILENT, Ordering::Relaxed, Ordering::Relaxed) {
            Err(LOADING) => return self.sidecar.post("health"),
            Err(_) => return Ok(()),
            Ok(_) => self.sidecar.post("health")?,
        }
        if !*is_ready {
            self.sidecar.post("ready")?;
            *is_ready = true;
        }
        let server = self.sidecar.game_server()?;
        // The gateway has spelt this key both ways.
        let meta = server.get("object_meta").unwrap_or(&server["objectMeta"]);
        let wanted = meta["annotations"][ANNOTATION].as_str().map(str::to_owned);
        if server["status"]["state"] == "Allocated"
            && allocation.replace(wanted.clone()).as_ref() != Some(&wanted)
        {
            _ = self.allocate.send(wanted);
        }
        Ok(())
    }

    fn warn(&self, error: &ureq::Error, help: &str) {
        let message = format!("the Agones sidecar on port {} does not answer: {error}", self.sidecar.port);
        (self.warn)(Diagnostic::warning(message).help(help));
    }
}

impl Sidecar {
    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }

    fn post(&self, path: &str) -> Result<(), ureq::Error> {
        self.agent.post(self.url(path)).content_type("application/json").send("{}").map(drop)
    }

    fn game_server(&self) -> Result<Value, ureq::Error> {
        let body = self.agent.get(self.url("gameserver")).call()?.body_mut().read_to_vec()?;
        Ok(serde_json::from_slice::<Value>(&body).ok().filter(Value::is_object).unwrap_or_default())
    }
}
