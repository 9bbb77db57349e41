//! A server or a client, together with its transport.

use std::any::Any;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use playset::delivery::Receiver;
use playset::{Change, Diagnostic, Diagnostics, Progress, TickRate, World};

use crate::address::resolve;
use crate::client::{Client, Status};
use crate::listen::Listen;
use crate::motion::Motion;
use crate::refusal::Refusal;
use crate::server::Server;
use crate::transport::{ClientTransport, ServerTransport};
use crate::udp::{Token, UdpClient};

/// How long a server gets for its first answer, unless the transport gives up sooner.
const GREETING_TIME: Duration = Duration::from_secs(10);
/// A longer gap between two of a server's ticks is reported.
const STALL: Duration = Duration::from_secs(2);

/// Ticks a world as a server or as a client, and carries its packets. Dropping it tells the other side.
///
/// ```
/// use playset::{Change, Host, Role, WorldConfig};
/// use playset_net::{Listen, Network, Pace};
///
/// let host = Host::builder().experience("explore", "pawn = 'Pawn.Hero'").build()?;
/// let mut here = host.world(WorldConfig::default().role(Role::DedicatedServer));
/// here.apply(Change::switch("explore"))?;
/// let mut server = Network::serve(&mut here, Listen::new("127.0.0.1:0")?)?;
///
/// let mut client = Network::join(&server.address().unwrap().to_string(), Some("ann"), None)?;
/// let (mut pace, mut there) = (Pace::new(here.config().tick_rate), None);
/// while client.is_loading() {
///     pace.wait();
///     server.tick(&mut here);
///     match &mut there {
///         Some(there) => client.tick(there),
///         // A client's world needs the server's tick rate.
///         None => there = client.greet()?.map(|rate| {
///             host.world(WorldConfig::default().role(Role::Client).tick_rate(rate.hertz()))
///         }),
///     }
/// }
/// assert!(client.ended().is_none() && here.find_actor("ann").is_some());
/// # Ok::<(), playset::Diagnostics>(())
/// ```
pub struct Network {
    side: Side,
    address: Option<SocketAddr>,
    /// When a server's last tick began.
    ticked: Option<Instant>,
}

enum Side {
    Serving { server: Box<Server>, transport: Box<dyn ServerTransport> },
    Joined { client: Box<Client>, transport: Box<dyn ClientTransport>, started: Instant },
}

impl Network {
    /// Serves a world over UDP. Its role must be a server's.
    ///
    /// # Errors
    /// Anybody could join without that having been asked for, no token could name the server, or as for
    /// [`Server::new`] and [`UdpServer::bind`](crate::UdpServer::bind). The world can still be played alone.
    pub fn serve(world: &mut World, listen: Listen) -> Result<Self, Diagnostics> {
        let loading = world.config().loading;
        let server = Server::new(world, listen.config.clone())?;
        let udp = listen.bind(&server).inspect_err(|_| world.set_loading(loading))?;
        let address = Some(udp.address());
        Ok(Self {
            side: Side::Serving { server: Box::new(server), transport: Box::new(udp) },
            address,
            ticked: None,
        })
    }

    /// Serves over the game's own transport.
    pub fn serve_over(server: Server, transport: impl ServerTransport) -> Self {
        Self {
            side: Side::Serving { server: Box::new(server), transport: Box::new(transport) },
            address: None,
            ticked: None,
        }
    }

    /// Starts to join the server at this host and port, over UDP. Call [`greet`](Self::greet) next.
    ///
    /// # Errors
    /// As for [`resolve`] and [`UdpClient::connect`].
    pub fn join(address: &str, name: Option<&str>, token: Option<Token>) -> Result<Self, Diagnostic> {
        let address = resolve(address)?;
        let mut network = Self::join_over(Client::new(name), UdpClient::connect(address, token)?);
        network.address = Some(address);
        Ok(network)
    }

    /// Starts to join over the game's own transport.
    pub fn join_over(client: Client, transport: impl ClientTransport) -> Self {
        let (client, transport) = (Box::new(client), Box::new(transport));
        Self {
            side: Side::Joined { client, transport, started: Instant::now() },
            address: None,
            ticked: None,
        }
    }

    /// See [`Client::download`]. It does nothing for a server.
    #[must_use]
    pub fn download(mut self, downloads: impl Receiver) -> Self {
        if let Some(client) = self.client_mut() {
            client.download(downloads);
        }
        self
    }

    /// See [`Server::add_motion`] and [`Client::add_motion`].
    pub fn add_motion<M: Motion>(&mut self) {
        match &mut self.side {
            Side::Serving { server, .. } => server.add_motion::<M>(),
            Side::Joined { client, .. } => client.add_motion::<M>(),
        }
    }

    /// Exchanges packets while a client has no world yet. Call it until it gives the server's tick rate, and
    /// then make a world with that. It never waits.
    ///
    /// # Errors
    /// The server refused the client, or did not answer in time.
    pub fn greet(&mut self) -> Result<Option<TickRate>, Diagnostics> {
        let (client, transport, started) = match &mut self.side {
            Side::Serving { server, .. } => return Ok(Some(server.tick_rate())),
            Side::Joined { client, transport, started } => (client, transport, started),
        };
        transport.receive(client);
        transport.send(client);
        if client.tick_rate().is_none() && started.elapsed() > GREETING_TIME {
            let error = Diagnostic::error("no server answers");
            client.lose(error.help("check that it runs, and that this machine can reach it"));
        }
        match client.status() {
            Status::Ended(reasons) => Err(reasons.clone()),
            _ => Ok(client.tick_rate()),
        }
    }

    /// Takes in packets, advances the world by one tick, and sends packets.
    pub fn tick(&mut self, world: &mut World) {
        self.tick_with(world, &mut ());
    }

    /// The same, with the game's state lent as by [`World::with`].
    pub fn tick_with(&mut self, world: &mut World, game: &mut dyn Any) {
        self.begin_tick(world, game);
        self.end_tick(world, game);
    }

    /// The first half of [`tick_with`](Self::tick_with), which ticks the world. Step the game's physics next.
    pub fn begin_tick(&mut self, world: &mut World, game: &mut dyn Any) {
        match &mut self.side {
            Side::Serving { server, transport } => {
                let gap = self.ticked.replace(Instant::now()).map(|ticked| ticked.elapsed());
                if let Some(seconds) = gap.filter(|&gap| gap > STALL).map(|gap| gap.as_secs_f32()) {
                    let warning =
                        Diagnostic::warning(format!("the server did not tick for {seconds:.1} seconds"));
                    let timeout = server.config().client_timeout.as_secs_f32();
                    let help = format!("clients wait for {timeout}: look for a slow pack or a busy machine");
                    server.warn(warning.help(help));
                }
                transport.receive(server);
                server.begin_tick(world, game);
            }
            Side::Joined { client, transport, .. } => {
                transport.receive(client);
                client.begin_tick(world, game);
            }
        }
    }

    /// The second half, which tells the other side how the tick came out.
    pub fn end_tick(&mut self, world: &mut World, game: &mut dyn Any) {
        match &mut self.side {
            Side::Serving { server, transport } => {
                server.end_tick(world, game);
                transport.send(server);
                if let Some(began) = self.ticked {
                    world.replica().note_tick_time(began.elapsed());
                }
            }
            Side::Joined { client, transport, .. } => {
                client.end_tick(world, game);
                transport.send(client);
            }
        }
    }

    /// The address of the server, if the transport is the UDP one.
    pub fn address(&self) -> Option<SocketAddr> {
        self.address
    }

    /// Whether a server has a change under way, or a client has yet to get into the game or changes its own packs.
    pub fn is_loading(&self) -> bool {
        match &self.side {
            Side::Serving { server, .. } => server.is_loading(),
            Side::Joined { client, .. } => {
                matches!(client.status(), Status::Connecting | Status::Joining)
                    || client.is_changing_own_packs()
            }
        }
    }

    /// The change that is under way and how far it has come, for a loading screen.
    pub fn progress(&self) -> Option<(&Change, &Progress)> {
        match &self.side {
            Side::Serving { server, .. } => server.progress(),
            Side::Joined { client, .. } => client.progress(),
        }
    }

    /// Why a client's connection is over, once it is.
    pub fn ended(&self) -> Option<&Diagnostics> {
        if let Status::Ended(reasons) = self.client()?.status() { Some(reasons) } else { None }
    }

    /// The same, for a game that shows its own text or acts on the reason.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.client()?.refusal()
    }

    /// The server, if it is one.
    pub fn server(&self) -> Option<&Server> {
        if let Side::Serving { server, .. } = &self.side { Some(server) } else { None }
    }

    /// The same, to drop a client.
    pub fn server_mut(&mut self) -> Option<&mut Server> {
        if let Side::Serving { server, .. } = &mut self.side { Some(server) } else { None }
    }

    /// The client, if it is one.
    pub fn client(&self) -> Option<&Client> {
        if let Side::Joined { client, .. } = &self.side { Some(client) } else { None }
    }

    /// The same, to change.
    pub fn client_mut(&mut self) -> Option<&mut Client> {
        if let Side::Joined { client, .. } = &mut self.side { Some(client) } else { None }
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        if let Side::Serving { server, transport } = &mut self.side {
            server.disconnect_all("the server is shutting down");
            transport.close(server);
        }
    }
}

impl std::fmt::Debug for Network {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Network");
        fields.field("server", &self.server()).field("client", &self.client()).finish_non_exhaustive()
    }
}
