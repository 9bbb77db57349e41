//! The time of one tick with 10,000 actors, notices included: `cargo bench -p playset-abilities`.

use std::hint::black_box;
use std::time::Instant;

use playset_abilities::*;
use serde_json::json;

const ACTORS: u32 = 10_000;
const TICKS: usize = 600;

/// Each actor has three periodic effects, and holds the input of an ability with a cost. The actors join
/// over `spread` ticks.
fn busy(period: f64, cooldown: f64, spread: u32) -> AbilitySystem {
    let effects =
        [("burn", "Health", -2), ("mend", "Health", 2), ("focus", "Mana", 1)].map(|(name, of, value)| {
            let modifiers = json!([{ "attribute": of, "value": value }]);
            let effect = json!({ "duration": "infinite", "period": period, "modifiers": modifiers });
            (Name::new(name), EffectDefinition::parse(&effect).unwrap())
        });
    let bolt = json!({ "start": "held", "cost": { "Mana": 1 }, "cooldown": cooldown });
    let abilities = [(Name::new("bolt"), AbilityDefinition::parse(&bolt).unwrap())];
    let set = AbilitySetDefinition::parse(&json!({
        "attributes": { "Mana": 1000, "MaxHealth": 100, "Health": { "value": 90, "min": 0, "max": "MaxHealth" } },
        "abilities": [{ "ability": "bolt", "input": "Cast" }],
        "effects": ["burn", "mend", "focus"],
    }))
    .unwrap();
    let mut system = AbilitySystem::new(&Definitions::new(effects, abilities, TickRate::new(60)));
    for actor in (0..ACTORS).map(|index| Actor::from_parts(index, 0)) {
        if (actor.index() as u32).is_multiple_of(ACTORS.div_ceil(spread)) {
            system.tick();
            system.retry_held();
        }
        system.add_actor(actor).unwrap();
        let _ = system.grant_set(actor, &set, Owner(0)).unwrap();
        system.input_pressed(actor, Name::new("Cast")).unwrap();
    }
    while system.poll().is_some() {}
    system
}

fn measure(name: &str, mut system: AbilitySystem) {
    let mut notices = 0;
    let mut times = [(); TICKS].map(|()| {
        let start = Instant::now();
        system.tick();
        system.retry_held();
        notices += std::iter::from_fn(|| system.poll()).map(black_box).count();
        start.elapsed()
    });
    times.sort();
    let (median, slow) = (times[TICKS / 2], times[TICKS * 99 / 100]);
    println!("{name:<44} median {median:>9.2?}  99% {slow:>9.2?}  {} notices a tick", notices / TICKS);
}

fn main() {
    let mut idle = AbilitySystem::default();
    (0..ACTORS).for_each(|index| idle.add_actor(Actor::from_parts(index, 0)).unwrap());
    measure("idle", idle);
    measure("periods and cooldown of 0.5 s, spread out", busy(0.5, 0.5, 30));
    measure("periods and cooldown of 0.5 s, all in step", busy(0.5, 0.5, 1));
    measure("every effect and ability acts in every tick", busy(1.0 / 60.0, 0.0, 1));
}
