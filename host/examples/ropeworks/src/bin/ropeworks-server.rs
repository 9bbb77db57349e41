//! A dedicated server that steps the engine's physics. It runs until it is killed.

use std::env;
use std::process::ExitCode;

use playset::services::Scene;
use playset::{Change, Diagnostic, Diagnostics, Event, Role, WorldConfig};
use playset_dev::Cargo;
use playset_net::{Listen, Network, Pace};
use ropeworks::engine::Engine;
use ropeworks::scene::Yard;

fn main() -> ExitCode {
    let outcome = match &Vec::from_iter(env::args().skip(1))[..] {
        [game, address] => serve(game, address),
        _ => Err(Diagnostic::error("give the game folder, and an address such as 127.0.0.1:7777").into()),
    };
    let Err(faults) = outcome else { return ExitCode::SUCCESS };
    eprintln!("{faults}");
    ExitCode::FAILURE
}

fn serve(game: &str, address: &str) -> Result<(), Diagnostics> {
    let (mut engine, listen) = (Engine::default(), Listen::new(address)?);
    let builder = ropeworks::builder().service::<dyn Scene, _>(Yard);
    let host = builder.root(game).compiler(Cargo::new().compiler()).build()?;
    let mut world = host.world(WorldConfig::default().role(Role::DedicatedServer));
    world.with(&mut engine).apply(Change::switch("yard"))?;
    let mut network = Network::serve(&mut world, listen)?;
    if let Some(address) = network.address() {
        println!("listening on {address}");
    }
    let mut pace = Pace::new(world.config().tick_rate);
    loop {
        pace.wait();
        network.begin_tick(&mut world, &mut engine);
        engine.step();
        network.end_tick(&mut world, &mut engine);
        for fault in world.drain_events().filter_map(Event::into_diagnostic) {
            eprintln!("{fault}");
        }
    }
}
