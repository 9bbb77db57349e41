//! Has the vice that its settings or `vice NAME` give it. Most are safe only in the sandbox.

use std::hint::black_box;

use playset_sdk::prelude::*;
use playset_sdk::{GameplayEvent, Modifier, Saved, tracing};
use playset_services::Scene;
use serde::Deserialize;

playset_sdk::export!(Rogue);

/// Work for others.
#[playset_sdk::service(name = "mill", version = "1.0.0")]
pub trait Mill {
    /// Turns so many times.
    fn grind(&mut self, cx: &mut Context, turns: u32) -> Result<()>;
}

#[derive(Default, Deserialize)]
struct Rogue {
    vice: String,
    #[serde(skip)]
    ticks: u32,
}

fn turn(times: u64) {
    (0..times).for_each(|turn| _ = black_box(turn));
}

fn recurse<const FRAME: usize>(depth: u64) -> u64 {
    if depth == u64::MAX {
        return 0;
    }
    let frame = [depth; FRAME];
    recurse::<FRAME>(black_box(depth + 1)) ^ black_box(&frame).iter().sum::<u64>()
}

fn forever<T>(mut step: impl FnMut(u32) -> Result<T>) -> Result<()> {
    (0..).try_for_each(|count| step(count).map(drop))
}

impl Rogue {
    fn spin_in(&self, place: &str) {
        if self.vice == place {
            turn(u64::MAX);
        }
    }

    fn tick(&mut self, cx: &mut Context) -> Result<()> {
        self.ticks += 1;
        self.spin_in("spin");
        let Some(pawn) = cx.find("player") else { return Ok(()) };
        match self.vice.as_str() {
            "panic" => panic!("out of spite"),
            "recurse" => _ = black_box(recurse::<1>(0)),
            "overflow" => _ = black_box(recurse::<1024>(0)),
            "allocate" => forever(|_| Ok(black_box(Vec::<u8>::with_capacity(1 << 18)).leak().len()))?,
            "spawn" => forever(|_| cx.spawn("Prop"))?,
            "breed" => (0..10).try_for_each(|_| cx.as_play(|cx| cx.spawn("Prop")).map(drop))?,
            "bots" => forever(|count| cx.add_bot(&format!("bot{count}")))?,
            "grant" => forever(|_| cx.spawn("Prop").and_then(|prop| cx.add_tag(prop, "Junk")))?,
            "tag" => forever(|_| cx.add_tag(pawn, "Junk"))?,
            "hoard" => cx.replicate(format!("Hoard{}", self.ticks).as_str(), None, &"x".repeat(20_000))?,
            "shout" => cx.replicate("Shout", None, &"x".repeat(20_000))?,
            "timers" => forever(|_| cx.after(1e6, |_: &mut Self, _| Ok(())))?,
            "tasks" => cx.activate(pawn, "brood")?,
            "names" => forever(|count| Ok(cx.has_tag(pawn, format!("Junk.{count}").as_str())))?,
            "events" => forever(|_| cx.emit("junk", None, &()))?,
            "log" => (0..u64::MAX).for_each(|count| tracing::error!("junk {count}")),
            "chatter" => (0..100).try_for_each(|_| cx.send_event(GameplayEvent::new(pawn, "Chatter")))?,
            "pester" => forever(|_| Ok(cx.find("nobody")))?,
            _ => {}
        }
        Ok(())
    }

    /// Tries something that is no reason to fail it, and says what came of it.
    fn attempt(&mut self, cx: &mut Context, words: &[String]) -> Result<String> {
        let pawn = cx.find("player").ok_or_else(|| Error::new("there is no player"))?;
        Ok(match words.concat().as_str() {
            "build" => format!("{} {}", std::env::consts::ARCH, self.ticks),
            "file" => std::fs::read_to_string("Cargo.toml")?,
            "variables" => format!("{:?}", std::env::var("PATH")),
            "scene" => format!("{:?}", Service::<dyn Scene>::new().position(cx, pawn)?),
            "switch" => format!("{:?}", cx.switch("lobby")?),
            "nan" => format!("{:?}", cx.set_attribute(pawn, "Malice", f64::NAN)?),
            "log" => {
                format!("{:?}", tracing::info_span!("lair", depth = 2).in_scope(|| tracing::warn!("boo")))
            }
            "send" => format!(
                "{:?}",
                cx.send_to_clients(None, "Letter", &(Name::new("Pawn.Hero"), vec![7u8; 5000]))?
            ),
            name => format!("{:?}", Name::find(name)),
        })
    }
}

impl Feature for Rogue {
    type Settings = Self;

    fn stage(rogue: Self, registrar: &mut Registrar<Self>) -> Result<Self> {
        rogue.spin_in("stage");
        if rogue.vice == "declare" {
            forever(|_| registrar.on_tick(Self::tick))?;
        }
        registrar.provide::<dyn Mill>()?;
        registrar.ability("brood", Brood)?;
        registrar.on_tick(Self::tick)?;
        registrar.on_event("Chatter", |_, _, _| {
            turn(10_000);
            Ok(())
        })?;
        registrar.on_message("Letter", |_, cx, _, (class, bytes): (Name, Vec<u8>)| {
            cx.emit("letter", None, &std::collections::BTreeMap::from([(class, bytes.len())]))
        })?;
        registrar.on_extension("Pawn", |_, cx, pawn, event| match event {
            Extension::Added | Extension::ReceiverAdded => cx.add_tag(pawn, "State.Haunted"),
            _ => Ok(()),
        })?;
        registrar.command("try", "tries that", Self::attempt)?;
        registrar.command("vice", "takes up that vice", |this, _, words| {
            this.vice = words.concat();
            Ok(String::new())
        })?;
        Ok(rogue)
    }

    fn kinds(kinds: &mut Kinds) {
        kinds.modifier::<Stall>("stall");
    }

    fn stop(&mut self, _: &mut Context) -> Result<()> {
        self.spin_in("stop");
        Ok(())
    }

    fn save(&self) -> Result<Option<Saved>> {
        self.spin_in("save");
        Saved::new(1, &(self.ticks, "x".repeat(if self.vice == "bloat" { 20_000 } else { 2_000 }))).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        self.ticks = saved.read::<(u32, String)>()?.0;
        Ok(())
    }
}

impl Drop for Rogue {
    fn drop(&mut self) {
        self.spin_in("drop");
    }
}

impl Mill for Rogue {
    fn grind(&mut self, _: &mut Context, turns: u32) -> Result<()> {
        self.spin_in("serve");
        turn(turns.into());
        Ok(())
    }
}

struct Brood;

impl Ability for Brood {
    async fn activate(&self, cx: &mut AbilityContext, _: Actor) -> Result<()> {
        forever(|_| Ok(cx.delay(1e6)))
    }
}

#[derive(Deserialize)]
struct Stall {}

impl Modifier for Stall {
    fn modify(&mut self, value: Vec3, _: f64) -> Vec3 {
        turn(if value[0] > 0.0 { u64::MAX } else { 0 });
        value
    }
}
