use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use serde::{Deserialize, Serialize};

use super::{ACTORS, Values, health};
use crate::time;

#[derive(Component, Serialize, Deserialize)]
struct Number(f64);

#[derive(Component, Serialize, Deserialize)]
struct Health(f64);

pub struct Side {
    rounds: usize,
    server: App,
    clients: Vec<App>,
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin, RepliconPlugins.set(ServerPlugin::new(PostUpdate))));
    app.replicate::<Number>().replicate::<Health>().finish();
    app
}

impl Side {
    pub fn new(clients: usize) -> Self {
        let (mut server, mut clients) = (app(), Vec::from_iter((0..clients).map(|_| app())));
        clients.iter_mut().for_each(|client| server.connect_client(client));
        server.world_mut().spawn_batch((0..ACTORS).map(|it| (Replicated, Number(it as f64), Health(0.0))));
        Self { rounds: 0, server, clients }
    }

    pub fn round(&mut self) -> f64 {
        self.rounds += 1;
        let (mut actors, mut sent) = (self.server.world_mut().query::<(&Number, &mut Health)>(), Vec::new());
        let seconds = time(|| {
            for (number, mut old) in actors.iter_mut(self.server.world_mut()) {
                old.0 = health(number.0 as usize, self.rounds);
            }
            self.server.update();
            sent.extend(self.server.world_mut().resource_mut::<ServerMessages>().drain_sent());
        });
        for client in &mut self.clients {
            let own = **client.world().resource::<TestClientEntity>();
            let mut inbox = client.world_mut().resource_mut::<ClientMessages>();
            for (_, channel, bytes) in sent.iter().filter(|message| message.0 == own) {
                inbox.insert_received(*channel, bytes.clone());
            }
            client.update();
            self.server.exchange_with_client(client);
        }
        seconds
    }

    pub fn values(&mut self) -> Vec<Values> {
        let values = |client: &mut App| {
            let world = client.world_mut();
            world
                .query::<(&Number, &Health)>()
                .iter(world)
                .map(|(number, health)| (number.0, health.0))
                .collect()
        };
        self.clients.iter_mut().map(values).collect()
    }
}
