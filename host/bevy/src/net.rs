//! Multiplayer: a dedicated server, a listen server or a client.
//!
//! Add [`NetPlugin`], and queue [`Connect`] and [`Disconnect`] as commands. The resource [`Connection`] says
//! where the app stands. Each match has a world of its own, and nothing of it is left afterwards.
//!
//! ```
//! # use bevy_ecs::prelude::*;
//! use playset_bevy::net::{Connect, Connection, Disconnect, Listen};
//!
//! fn host(mut commands: Commands) -> Result {
//!     commands.queue(Connect::listen(Listen::new("127.0.0.1:7777")?, "yard"));
//!     Ok(())
//! }
//!
//! fn join(mut commands: Commands) {
//!     commands.queue(Connect::join("127.0.0.1:7777").name("ann"));
//! }
//!
//! fn leave(mut commands: Commands) {
//!     commands.queue(Disconnect);
//! }
//!
//! fn show(connection: Res<Connection>) {
//!     if let Connection::Ended(reasons) = &*connection {
//!         println!("{reasons}");
//!     }
//! }
//! ```

mod connect;
mod connection;
mod motion;
#[cfg(feature = "physics")]
mod physics;
mod roles;
mod tick;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::TimeSystems;
pub use connect::{Connect, Disconnect};
pub use connection::{Connection, Refused};
pub use motion::{AppMotions, Corrected, Motion};
pub use playset_net;
pub use playset_net::{ClientTransport, Listen, PrivateKey, ServerConfig, ServerTransport, Token};
pub use roles::{NetPlayer, NetRole, WorldRole, has_authority};
pub use tick::PlaysetNetwork;
pub(crate) use tick::end as end_tick;

use crate::control::PlaysetWorld;
use crate::plugin::PlaysetSystems;
use crate::step;

/// Lets the app serve and join matches. Add it after [`PlaysetPlugin`](crate::PlaysetPlugin).
///
/// In a match the world ticks in [`PlaysetSystems::Tick`] as always, and the result is sent in `FixedLast`, after
/// the game's physics. Others are playing, so `Time<Virtual>` is kept running at its normal speed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct NetPlugin;

impl Plugin for NetPlugin {
    fn build(&self, app: &mut App) {
        let is_online = resource_exists::<PlaysetNetwork>;
        let world = app.world_mut().get_resource_mut::<PlaysetWorld>();
        let role = world.map(|mut world| world.get().config().role).unwrap_or_default();
        app.init_resource::<Connection>()
            .insert_resource(WorldRole(role))
            .add_observer(connection::note_error)
            .add_observer(roles::give)
            .add_observer(roles::take)
            .add_systems(First, tick::keep_time.before(TimeSystems).run_if(is_online))
            .add_systems(PreUpdate, connection::advance.before(PlaysetSystems::ReadInput))
            .add_systems(FixedUpdate, roles::update.in_set(PlaysetSystems::Tick).after(step::tick))
            .add_systems(FixedLast, end_tick.run_if(is_online));
        #[cfg(feature = "physics")]
        physics::build(app);
    }
}
