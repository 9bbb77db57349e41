//! Who is in charge of a world, an actor or a player.

use crate::events::coded;

coded! {
    /// What a world is to the network.
    #[derive(Default)]
    #[non_exhaustive]
    Role {
        /// There is no network.
        #[default]
        Standalone = "standalone",
        /// A server with no player of its own, which shows nothing.
        DedicatedServer = "dedicated_server",
        /// A server on which somebody also plays.
        ListenServer = "listen_server",
        /// It follows a server.
        Client = "client",
    }
}

impl Role {
    /// Whether grants and damage happen here.
    pub fn has_authority(self) -> bool {
        self != Self::Client
    }

    /// Whether somebody may be watching.
    pub fn has_display(self) -> bool {
        self != Self::DedicatedServer
    }
}

coded! {
    /// What this world may decide about an actor.
    #[non_exhaustive]
    ActorRole {
        /// Everything.
        Authority = "authority",
        /// It is the local player's on a client, which predicts what it does.
        Autonomous = "autonomous",
        /// Nothing: it follows the server.
        Simulated = "simulated",
    }
}

coded! {
    /// Where a player's input comes from.
    #[non_exhaustive]
    PlayerKind {
        /// Devices on this machine.
        Local = "local",
        /// Another machine.
        Remote = "remote",
        /// Code.
        Bot = "bot",
    }
}
