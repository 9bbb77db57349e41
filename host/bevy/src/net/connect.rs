//! The commands that start and end a match.

use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use playset::delivery::Receiver;
use playset::{Diagnostics, Role};
use playset_net::{Client, ClientTransport, Listen, Network, Server, ServerConfig, ServerTransport, Token};

pub(super) type OpenServer = Box<dyn FnOnce(&mut playset::World) -> Result<Network, Diagnostics> + Send>;
type OpenClient = Box<dyn FnOnce(Option<&str>, Option<Token>) -> Result<Network, Diagnostics> + Send>;

/// A command that leaves any match, and starts or joins another. It takes effect in the next `PreUpdate`.
#[must_use = "queue it as a command"]
pub struct Connect {
    pub(super) goal: Goal,
    pub(super) name: Option<String>,
    pub(super) token: Option<Token>,
}

pub(super) enum Goal {
    Serve { role: Role, experience: String, open: OpenServer },
    Join(OpenClient),
}

/// A command that leaves the match, or gives up joining it. A server tells its clients.
///
/// The app goes back to the experience that it ran before, such as its menu, unless a system has just asked
/// for another.
#[derive(Clone, Copy, Debug)]
pub struct Disconnect;

/// The last command, until it is carried out. `None` is [`Disconnect`].
#[derive(Resource)]
pub(super) struct Wanted(pub SyncCell<Option<Connect>>);

impl Connect {
    /// Serves this experience over UDP. No [`LocalPlayer`](crate::LocalPlayer) takes part.
    pub fn dedicated(listen: Listen, experience: &str) -> Self {
        Self::serve(Role::DedicatedServer, experience, Box::new(|world| Network::serve(world, listen)))
    }

    /// Serves this experience over UDP, and the local players play in it.
    pub fn listen(listen: Listen, experience: &str) -> Self {
        Self::serve(Role::ListenServer, experience, Box::new(|world| Network::serve(world, listen)))
    }

    /// Joins the server at this host and port, over UDP. The frame waits while a host's name is looked up.
    ///
    /// The first [`LocalPlayer`](crate::LocalPlayer) plays, and may be spawned later.
    pub fn join(address: &str) -> Self {
        let address = address.to_owned();
        Self::new(Goal::Join(Box::new(move |name, token| Ok(Network::join(&address, name, token)?))))
    }

    /// As [`dedicated`](Self::dedicated), over the game's own transport.
    pub fn dedicated_over(transport: impl ServerTransport, config: ServerConfig, experience: &str) -> Self {
        Self::serve(Role::DedicatedServer, experience, over(transport, config))
    }

    /// As [`listen`](Self::listen), over the game's own transport.
    pub fn listen_over(transport: impl ServerTransport, config: ServerConfig, experience: &str) -> Self {
        Self::serve(Role::ListenServer, experience, over(transport, config))
    }

    /// As [`join`](Self::join), over the game's own transport.
    pub fn join_over(transport: impl ClientTransport) -> Self {
        Self::new(Goal::Join(Box::new(|name, _| Ok(Network::join_over(Client::new(name), transport)))))
    }

    /// For a client: what the other players see, if that name is free. It has up to 32 letters, digits, `_` and `-`.
    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// For a client over UDP: the token that a server with a key asks for.
    pub fn token(self, token: Token) -> Self {
        Self { token: Some(token), ..self }
    }

    /// For a client: gets the packs that it lacks from a server that shares them. Give it a
    /// `playset_packaging::Downloads`. [`Playset::progress`](crate::Playset::progress) says how far they have come.
    pub fn download(self, downloads: impl Receiver) -> Self {
        let Goal::Join(open) = self.goal else { return self };
        let goal = Goal::Join(Box::new(move |name, token| Ok(open(name, token)?.download(downloads))));
        Self { goal, ..self }
    }

    fn serve(role: Role, experience: &str, open: OpenServer) -> Self {
        Self::new(Goal::Serve { role, experience: experience.to_owned(), open })
    }

    fn new(goal: Goal) -> Self {
        Self { goal, name: None, token: None }
    }
}

fn over(transport: impl ServerTransport, config: ServerConfig) -> OpenServer {
    Box::new(|world| Ok(Network::serve_over(Server::new(world, config)?, transport)))
}

impl Command for Connect {
    type Out = ();

    fn apply(self, ecs: &mut World) {
        ecs.insert_resource(Wanted(SyncCell::new(Some(self))));
    }
}

impl Command for Disconnect {
    type Out = ();

    fn apply(self, ecs: &mut World) {
        ecs.insert_resource(Wanted(SyncCell::new(None)));
    }
}

impl std::fmt::Debug for Connect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Connect").field("name", &self.name).finish_non_exhaustive()
    }
}
