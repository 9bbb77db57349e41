//! Sandboxed packs against dylibs, and against Lua.

use std::cell::RefCell;
use std::path::Path;

use mlua::{Function, Lua};
use playset::sdk::{self, Actor, Context, Feature, Name, Registrar};
use playset::{Change, Host, HostBuilder, Loading, World, WorldConfig};
use playset_dev::Cargo;

use crate::matches::{compare, game_folder, host, play};
use crate::{Result, Times, alternate, time};

const ACTORS: usize = 1000;
const TICKS: usize = 100;

fn sandboxed(root: &str) -> HostBuilder {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
    Host::builder().root(root).prefer_sandbox().sandbox_compiler(Cargo::new().sandboxed().compiler())
}

pub fn against_dylibs() -> Result<Times> {
    let folder = game_folder()?;
    compare(&playset_arena::install(sandboxed("../..")).build()?, &host(folder.path(), &[])?, 15)
}

thread_local! {
    /// Outside the feature, since mlua's feature `send` would put a lock round each call.
    static RULE: (Lua, Function) = {
        let lua = Lua::new();
        let rule = lua.load(include_str!("sandbox/upkeep.lua")).eval().expect("the rule compiles");
        (lua, rule)
    };
}

/// Runs the rule in Lua, with no limit on its instructions.
struct Scripted {
    pawn: Name,
    names: [Name; 6],
    actors: Vec<Actor>,
}

impl Scripted {
    fn tick(&mut self, cx: &mut Context) -> sdk::Result<()> {
        cx.actors(self.pawn, &mut self.actors);
        let (cx, names) = (&RefCell::new(cx), &self.names);
        let ran = RULE.with(|(lua, rule)| {
            lua.scope(|scope| {
                let attribute = scope.create_function(|_, (actor, name): (u64, usize)| {
                    Ok(cx.borrow().attribute(actor.into(), names[name]))
                })?;
                let has_tag = scope.create_function(|_, (actor, name): (u64, usize)| {
                    Ok(cx.borrow().has_tag(actor.into(), names[name]))
                })?;
                let set = scope.create_function(|_, (actor, name, value): (u64, usize, f64)| {
                    cx.borrow_mut()
                        .set_attribute(actor.into(), names[name], value)
                        .map_err(mlua::Error::runtime)
                })?;
                let actors = lua.create_sequence_from(self.actors.iter().map(|&actor| u64::from(actor)))?;
                rule.call::<()>((actors, attribute, has_tag, set))
            })
        });
        Ok(ran?)
    }
}

impl Feature for Scripted {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> sdk::Result<Self> {
        registrar.on_tick(Self::tick)?;
        let names = ["Health", "MaxHealth", "Stamina", "Armor", "State.Burning", "State.Resting"];
        Ok(Self { pawn: Name::new("Pawn"), names: names.map(Name::new), actors: Vec::new() })
    }
}

static SCRIPTED: sdk::Pack =
    sdk::Pack::new::<Scripted>("name = 'upkeep'\nversion = '1.0.0'\nlibrary = 'upkeep'");

fn crowd(game: HostBuilder) -> Result<World> {
    let mode = "features = ['upkeep']
        [[actions]]
        type = 'add_abilities'
        target = 'Pawn'
        attributes = { Health = 50, MaxHealth = 100, Stamina = 60, Armor = 0 }";
    let host = game.experience("crowd", mode).build()?;
    let mut world = host.world(WorldConfig::default().loading(Loading::Manual));
    world.apply(Change::switch("crowd"))?;
    for number in 0..ACTORS {
        let actor = world.edit(|cx| cx.spawn("Pawn"))?;
        world.edit(|cx| {
            let tags = [("State.Burning", 3), ("State.Resting", 4)].into_iter();
            tags.filter(|(_, every)| number % every == 0).try_for_each(|(tag, _)| cx.add_tag(actor, tag))?;
            cx.set_attribute(actor, "Armor", (number % 50) as f64)
        })?;
    }
    Ok(world)
}

/// The times are those of one tick.
pub fn against_lua() -> Result<Times> {
    let packs = Path::new(env!("CARGO_MANIFEST_DIR")).join("packs");
    let (mut ours, mut peer) =
        ([crowd(sandboxed(".").pack_folder(packs))?], [crowd(Host::builder().link(&SCRIPTED))?]);
    let state = |[world]: &mut [World; 1]| format!("{:?}", world.snapshot().actors);
    let before = state(&mut ours);
    let tick = |worlds: &mut [World; 1]| time(|| play(worlds, TICKS)) / TICKS as f64;
    let check = |ours: &mut [World; 1], peer: &mut [World; 1]| -> Result<()> {
        for [world] in [&mut *ours, &mut *peer] {
            world.tick();
            if let Some(error) = world.drain_json().iter().find(|event| event["event"] == "error") {
                return Err(format!("the rule fails: {}", error["message"]).into());
            }
        }
        match [state(ours), state(peer)] {
            states if states.contains(&before) => Err("the rule changes nothing".into()),
            [ours, peer] if ours != peer => Err("the rule gives other results in Lua".into()),
            _ => Ok(()),
        }
    };
    check(&mut ours, &mut peer)?;
    let times = alternate(21, || Ok(tick(&mut ours)), || Ok(tick(&mut peer)))?;
    check(&mut ours, &mut peer).map(|()| times)
}
