//! The settings of a server.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use playset::TickRate;
use playset::delivery::Supplier;
use playset::sdk::Account;

use crate::protocol::Terms;
use crate::refusal::Refusal;

/// How many updates behind the others are shown by default, so that one can be lost and the next be late.
const DELAY: u32 = 3;

/// The settings of a [`Server`](crate::Server). Start from the default and set what you need. Time passes by its
/// ticks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerConfig {
    /// The default is 64. A seat that is kept counts too.
    pub max_clients: usize,
    /// How long a client may be silent. The default is 10 seconds.
    pub timeout: Duration,
    /// How long the server may be silent, before a client gives up or reconnects. The default is 5 seconds.
    pub client_timeout: Duration,
    /// How long a change waits for a client to prepare it. The default is 60 seconds, and a client that
    /// joins gets ten times as long.
    pub prepare_timeout: Duration,
    /// How far back a player's aim is judged. The default is 0.4 seconds.
    pub max_rewind: Duration,
    /// For how long a client that is lost keeps its player and pawn. The default is not at all.
    pub keep_seat: Duration,
    /// About how many updates a client gets in a second. The default is 30, and the most is one a tick.
    pub send_rate: u32,
    /// How far in the past a client shows the others. The default is three updates.
    pub interpolation_delay: Option<Duration>,
    /// About how many bytes a second each client may be sent. The default is no limit.
    pub budget: Option<u32>,
    /// A client hears of no actor that is further from its pawn, in metres. The default is no limit.
    /// [`Registrar::relevancy`](playset::sdk::Registrar::relevancy) adds other rules.
    #[doc(alias = "relevancy")]
    pub view_distance: Option<f32>,
    /// Whether a player may enable client-only packs that are not in the mode. The default is no.
    pub allows_own_packs: bool,
    /// Whether a switch that a pack asks for drops the clients that cannot follow, and is not refused for them.
    /// The default is yes.
    pub packs_force_switches: bool,
    /// Whether a player's name is their token's claim `name`, or else their account, and never the one that the
    /// client asks for. The default is no.
    pub names_from_tokens: bool,
    /// Whether a client must have the files of the game folder's `assets/`, if the server has that. The default
    /// is yes.
    pub compares_assets: bool,
    /// Whether it answers a [status query](crate::ServerInfo::query). The default is yes.
    pub answers_queries: bool,
    /// About how many bytes of [shared](Self::share) packs it sends in a second, to all clients together and beside
    /// any [`budget`](Self::budget). The default is 4 MiB.
    pub share_rate: u32,
    pub(super) supplier: Option<Arc<dyn Supplier>>,
    pub(super) admission: Option<Admission>,
}

/// A client that wants to join, as the [admission hook](ServerConfig::admit) sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Applicant<'a> {
    /// What its token says. This alone can be trusted.
    pub account: Option<&'a Account>,
    /// The name that it is to get, if that is free.
    pub name: Option<&'a str>,
    /// Where it connects from, if the transport knows.
    pub address: Option<SocketAddr>,
    /// Whether it comes for a seat that it has already.
    pub has_seat: bool,
    /// How many places are free, with the one that it would take. It is at least 1.
    pub free_places: usize,
}

type Hook = dyn Fn(&Applicant<'_>) -> Result<(), Refusal> + Send + Sync;

#[derive(Clone)]
pub(super) struct Admission(pub Arc<Hook>);

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            max_clients: 64,
            timeout: Duration::from_secs(10),
            client_timeout: Duration::from_secs(5),
            prepare_timeout: Duration::from_secs(60),
            max_rewind: Duration::from_millis(400),
            keep_seat: Duration::ZERO,
            send_rate: 30,
            interpolation_delay: None,
            budget: None,
            view_distance: None,
            allows_own_packs: false,
            packs_force_switches: true,
            names_from_tokens: false,
            compares_assets: true,
            answers_queries: true,
            share_rate: 4 << 20,
            supplier: None,
            admission: None,
        }
    }
}

impl ServerConfig {
    /// Asks this hook about each client before it is told the mode. It runs within a tick, so it must not wait.
    ///
    /// ```
    /// use playset_net::{Refusal, RefusalKind, ServerConfig};
    ///
    /// let config = ServerConfig::default().admit(|applicant| match applicant.account {
    ///     None => Err(Refusal::new(RefusalKind::Token, "sign in first")),
    ///     Some(account) if account.id == "1044" => Err(Refusal::new(RefusalKind::Banned, "you are banned")),
    ///     Some(account) if applicant.has_seat || account.claims.contains_key("member") => Ok(()),
    ///     Some(_) if applicant.free_places > 4 => Ok(()),
    ///     Some(_) => Err(Refusal::new(RefusalKind::Full, "the last places are for members")),
    /// });
    /// ```
    #[must_use]
    pub fn admit(self, hook: impl Fn(&Applicant<'_>) -> Result<(), Refusal> + Send + Sync + 'static) -> Self {
        Self { admission: Some(Admission(Arc::new(hook))), ..self }
    }

    /// Lets clients [download](crate::Client::download) the packs of its mode that they lack. Give it a
    /// `playset_packaging::Sharing`.
    #[must_use]
    pub fn share(self, sharing: impl Supplier) -> Self {
        Self { supplier: Some(Arc::new(sharing)), ..self }
    }

    pub(super) fn terms(&self, rate: TickRate) -> Terms {
        let ticks = |time: Duration| u32::try_from(rate.ticks(time.as_secs_f64())).unwrap_or(u32::MAX);
        let interval = (rate.hertz() / self.send_rate.max(1)).max(1);
        Terms {
            interval,
            delay: self.interpolation_delay.map_or(DELAY * interval, ticks),
            timeout: ticks(self.client_timeout).max(2 * interval),
            seat: if self.keep_seat.is_zero() {
                0
            } else {
                ticks(self.keep_seat.saturating_add(self.timeout))
            },
            allows_own_packs: self.allows_own_packs,
        }
    }
}

impl fmt::Debug for Admission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Admission")
    }
}
