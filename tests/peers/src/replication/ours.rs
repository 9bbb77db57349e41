use playset::{Actor, Change, Host, Loading, Name, Role, World, WorldConfig};
use playset_net::{Client, Packet, Peer, Server, ServerConfig};

use super::{ACTORS, Values, health};
use crate::{Result, time};

const MODE: &str =
    "actions = [{ type = 'add_abilities', target = 'Unit', attributes = { Number = 0, Health = 0 } }]";

pub struct Side {
    pub rounds: usize,
    world: World,
    server: Server,
    actors: Vec<Actor>,
    clients: Vec<Remote>,
}

struct Remote {
    world: World,
    client: Client,
    peer: Peer,
    /// On their way in one direction or the other.
    packets: Vec<Packet>,
}

impl Side {
    pub fn new(clients: usize) -> Result<Self> {
        let host = Host::builder().experience("field", MODE).build()?;
        let new_world = |role| host.world(WorldConfig::default().role(role).loading(Loading::Blocking));
        let (mut world, mut actors) = (new_world(Role::DedicatedServer), Vec::new());
        world.apply(Change::switch("field"))?;
        for number in 0..ACTORS {
            let actor = *actors.push_mut(world.edit(|cx| cx.spawn("Unit"))?);
            world.edit(|cx| cx.set_attribute(actor, "Number", number as f64))?;
        }
        let mut config = ServerConfig::default();
        config.send_rate = world.config().tick_rate.hertz();
        let mut server = Server::new(&mut world, config)?;
        let connect = |_| {
            let (world, client) = (new_world(Role::Client), Client::new(None));
            Remote { world, client, peer: server.connect(), packets: Vec::new() }
        };
        let clients = (0..clients).map(connect).collect();
        Ok(Self { rounds: 0, world, server, actors, clients })
    }

    pub fn round(&mut self) -> Result<f64> {
        self.rounds += 1;
        let (name, mut actors) = (Name::new("Health"), self.actors.iter().enumerate());
        let mut changed = Ok(());
        let seconds = time(|| {
            changed = self.world.edit(|cx| {
                actors.try_for_each(|(at, &it)| cx.set_attribute(it, name, health(at, self.rounds)))
            });
            for Remote { peer, packets, .. } in &mut self.clients {
                packets.drain(..).for_each(|packet| self.server.receive(*peer, &packet.bytes));
            }
            self.server.tick(&mut self.world);
            self.world.drain_events();
            for Remote { peer, packets, .. } in &mut self.clients {
                *packets = self.server.take_packets(*peer);
            }
        });
        changed?;
        for Remote { world, client, packets, .. } in &mut self.clients {
            packets.drain(..).for_each(|packet| client.receive(&packet.bytes));
            client.tick(world);
            world.drain_events();
            *packets = client.take_packets();
        }
        Ok(seconds)
    }

    pub fn values(&self) -> Vec<Values> {
        let values = |Remote { world, .. }: &Remote| {
            let get = |actor, name: &str| Some(world.abilities().attribute(actor, name.into())?.current);
            world.actors().filter_map(|actor| get(actor, "Number").zip(get(actor, "Health"))).collect()
        };
        self.clients.iter().map(values).collect()
    }
}
