//! Relevancy, `[visibility]` and the budget, judged by the bytes that a server sends.

use std::time::Duration;

use playset::sdk::Cue;
use playset::sdk::prelude::*;
use playset::{Change, Host, Key, Role};
use playset_net::{Client, Peer, ServerConfig, Status};
use serde_json::json;

use super::rig::{ARENA, KIT, Machine, Match, bad, slow};

const SECRETS: &str = r#"
    name = "secrets"
    version = "1.0.0"
    visibility = { Role = "owner", Hand = "owner", Plan = "owner", Loot = "server", Seed = "server", Psst = "owner" }
    effects.promote = { modifiers = [{ attribute = "Role", value = 0.123456789 }], cues = ["Cue.Promoted"] }
    effects.enrich = { duration = 60, modifiers = [{ attribute = "Loot", value = 0.987654321 }, { attribute = "Health", value = 1 }] }
    effects.convert = { duration = 60, grants_tags = ["Role.Cultist"], cues = ["Cue.Halo"] }
    [[actions]]
    type = "add_abilities"
    target = "Pawn"
    attributes = { Health = { value = 5, max = "Loot" }, Role = 0, Loot = 1000.0625 }
    [[actions]]
    type = "add_components"
    target = "Pawn"
    components = { Hand = "empty", Hat = "plain" }
"#;

/// Hides what is cloaked, and notes what comes and goes for another reason than the view.
struct Fog;

impl Feature for Fog {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.relevancy(|_, cx, _, actor, is_near| {
            Ok(cx.has_tag(actor, "Beacon") || is_near && !cx.has_tag(actor, "Cloaked"))
        })?;
        registrar.on_extension("Rock", |_, cx, actor, event| match event {
            Extension::ReceiverAdded | Extension::ReceiverRemoved if !cx.is_crossing_view(actor) => {
                cx.locally(|cx| cx.emit("rock", None, &json!({ "what": event.as_str() })))
            }
            _ => Ok(()),
        })?;
        Ok(Self)
    }
}

/// A client on a perfect link, with every byte that it has been sent.
struct Spy {
    machine: Machine,
    client: Client,
    peer: Peer,
    heard: Vec<u8>,
}

impl Spy {
    fn join(game: &mut Match, name: &str) -> Self {
        let (machine, peer) = (Machine::new(game.machine.world.host(), Role::Client), game.server.connect());
        Self { machine, client: Client::new(Some(name)), peer, heard: Vec::new() }
    }

    fn has_heard(&self, bytes: impl AsRef<[u8]>) -> bool {
        self.heard.windows(bytes.as_ref().len()).any(|window| window == bytes.as_ref())
    }

    fn sees(&self, name: &str) -> bool {
        self.machine.world.find_actor(name).is_some()
    }
}

fn run(game: &mut Match, spies: &mut [&mut Spy], ticks: u32) {
    for _ in 0..ticks {
        game.run(1);
        for Spy { machine, client, peer, heard } in spies.iter_mut().map(|spy| &mut **spy) {
            for packet in game.server.take_packets(*peer) {
                heard.extend(&packet.bytes);
                client.receive(&packet.bytes);
            }
            client.tick(&mut machine.world);
            client.take_packets().iter().for_each(|packet| game.server.receive(*peer, &packet.bytes));
            machine.collect();
        }
    }
    for spy in spies {
        assert_eq!((spy.client.status(), &*spy.machine.complaints()), (&Status::Playing, ""));
    }
}

fn field() -> Host {
    let builder = playset_arena::install(Host::builder()).manifest(KIT).feature::<Fog>("fog");
    builder.experience("main", "pawn = 'Pawn.Hero'\nfeatures = ['kit']").build().unwrap()
}

fn within(metres: f32) -> ServerConfig {
    let mut config = ServerConfig::default();
    config.view_distance = Some(metres);
    config
}

#[test]
fn secrets_are_in_no_byte_of_those_who_may_not_know() {
    let mode = "pawn = 'Pawn'\nfeatures = ['secrets']";
    let mut game =
        Match::new(&Host::builder().manifest(SECRETS).experience("main", mode).build().unwrap(), "main");
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| Spy::join(&mut game, name));
    run(&mut game, &mut [&mut ann, &mut bob], 20);
    let pawn = game.machine.actor("ann");
    let tell = |cx: &mut Context| {
        ["promote", "enrich", "convert"].into_iter().try_for_each(|it| cx.apply(pawn, it, None).map(drop))?;
        cx.add_tag(pawn, "Role.Traitor")?;
        cx.set_component(pawn, "Hand", &"four aces")?;
        cx.replicate("Plan", Some(pawn), &"attack at dawn")?;
        cx.replicate("Seed", None, &"the next map")?;
        cx.emit("Psst", Some(pawn), &json!({ "what": "a whisper" }))?;
        cx.cue(Cue::new("Psst.Glint").on(pawn))
    };
    game.machine.world.edit(tell).unwrap();
    run(&mut game, &mut [&mut ann, &mut bob], 10);
    let mut late = Spy::join(&mut game, "late");
    run(&mut game, &mut [&mut ann, &mut bob, &mut late], 20);

    let words = ["Role", "Traitor", "four aces", "at dawn", "a whisper", "Glint", "Promoted", "convert"];
    let for_the_owner =
        words.map(|word| word.as_bytes().to_vec()).into_iter().chain([0.123456789_f64.to_le_bytes().into()]);
    for secret in for_the_owner {
        let heard = [&ann, &bob, &late].map(|spy| spy.has_heard(&secret));
        // Each has a `Role` of their own.
        let expected = [true, secret == b"Role", secret == b"Role"];
        assert_eq!(heard, expected, "{}", String::from_utf8_lossy(&secret));
    }
    for spy in [&ann, &bob, &late] {
        assert!(!spy.has_heard("Loot") && !spy.has_heard("the next map") && spy.has_heard("enrich"));
        assert!([0.987654321_f64, 1000.0625].iter().all(|number| !spy.has_heard(number.to_le_bytes())));
    }
    let seen = |spy: &mut Spy, name: &str| {
        let actor = serde_json::to_value(&spy.machine.world.snapshot().actors[name]).unwrap();
        json!([actor["attributes"], actor["components"], actor["tags"]]).to_string()
    };
    let public = seen(&mut bob, "ann");
    assert_eq!(public, seen(&mut late, "ann"));
    assert!(
        public.contains(r#"{"Health":6"#)
            && public.contains(r#"{"Hat":"plain"}"#)
            && !public.contains("Role"),
        "{public}"
    );
    let private = seen(&mut ann, "player");
    assert!(
        ["0.123456789", "four aces", "Role.Cultist", "Role.Traitor"].iter().all(|it| private.contains(it)),
        "{private}"
    );
    assert_eq!([&ann, &bob].map(|spy| spy.machine.count("cue", "Cue.Halo")), [1, 0]);
    let why = |spy: &Spy, name, actor| spy.machine.world.why(name, Some(spy.machine.actor(actor))).is_ok();
    assert_eq!([why(&ann, "Role.Cultist", "player"), why(&ann, "Hand", "player")], [true; 2]);
    assert_eq!([why(&bob, "Role.Cultist", "ann"), why(&bob, "Hand", "ann")], [false; 2]);

    // Secrets go with the pawn.
    let thief = game.machine.world.player_of(game.machine.actor("bob")).unwrap();
    game.machine.world.edit(|cx| cx.possess(thief, Some(pawn))).unwrap();
    run(&mut game, &mut [&mut ann, &mut bob, &mut late], 10);
    assert_eq!([seen(&mut bob, "ann"), seen(&mut ann, "player")], [private, public]);
    assert_eq!(
        ann.machine.world.edit(|cx| cx.replicated::<String>("Plan", cx.find("player"))).unwrap(),
        None
    );
}

#[test]
fn a_visibility_that_does_not_exist_is_refused_with_its_line() {
    let refusal =
        Host::builder().manifest(SECRETS.replace("\"server\", Seed", "\"sever\", Seed")).build().unwrap_err();
    assert!(
        refusal.to_string().contains("feature.toml:4") && refusal.to_string().contains("`server`"),
        "{refusal}"
    );
}

#[test]
fn what_is_out_of_view_is_in_no_byte_and_arrives_whole() {
    let mut game = Match::with(&field(), "main", within(10.0));
    let mut ann = Spy::join(&mut game, "ann");
    run(&mut game, &mut [&mut ann], 20);
    game.machine.place("ann", [-8.0, 0.0]);
    let rock = game.machine.world.edit(|cx| cx.spawn_named("Rock", "boulder")).unwrap();
    game.machine.place("boulder", [8.0, 0.0]);
    let tell = |cx: &mut Context| {
        cx.add_component(rock, "Ore", &"gold vein")?;
        cx.replicate("depth", Some(rock), &"very deep")?;
        cx.emit("crack", Some(rock), &json!({ "what": "a loud one" }))?;
        cx.cue(Cue::new("Cue.Dust").at([8.0, 0.0, 0.0]).magnitude(0.123456789))
    };
    game.machine.world.edit(tell).unwrap();
    run(&mut game, &mut [&mut ann], 10);
    assert!(["boulder", "gold vein", "very deep", "a loud one"].iter().all(|word| !ann.has_heard(word)));
    assert!(!ann.has_heard(0.123456789_f64.to_le_bytes()));

    let mut step = |change: &dyn Fn(&mut Machine)| {
        change(&mut game.machine);
        run(&mut game, &mut [&mut ann], 4);
        let whole = |cx: &mut Context, rock| {
            (cx.component(rock, "Ore").unwrap(), cx.replicated("depth", Some(rock)).unwrap())
        };
        if let Some(found) = ann.machine.world.edit(|cx| cx.find("boulder").map(|rock| whole(cx, rock))) {
            assert_eq!(found, (Some("gold vein".to_owned()), Some("very deep".to_owned())));
        }
        ann.sees("boulder")
    };
    let at = |x: f32| move |machine: &mut Machine| machine.place("boulder", [x, 0.0]);
    let tag = |tag: &'static str| {
        move |machine: &mut Machine| machine.world.edit(|cx| cx.add_tag(rock, tag)).unwrap()
    };
    // It comes at the distance, and goes a tenth further out.
    assert_eq!([2.5, 1.5, 2.5, 3.5, 1.5].map(|x| step(&at(x))), [false, true, true, false, true]);
    assert_eq!([step(&tag("Cloaked")), step(&at(8.0)), step(&tag("Beacon"))], [false, false, true]);
    assert_eq!([ann.machine.count("view", "entered"), ann.machine.count("view", "left")], [3, 2]);
    assert!(ann.machine.events.iter().all(|event| event["event"] != "rock"));

    game.machine
        .world
        .edit(|cx| cx.despawn(rock).and_then(|()| cx.spawn("Rock")))
        .map(|new| game.machine.world.edit(|cx| cx.add_tag(new, "Beacon")))
        .unwrap()
        .unwrap();
    run(&mut game, &mut [&mut ann], 4);
    assert_eq!(
        [ann.machine.count("rock", "receiver_removed"), ann.machine.count("rock", "receiver_added")],
        [1, 1]
    );
}

#[test]
fn a_pawn_that_fought_and_died_out_of_view_comes_and_goes_with_no_cue() {
    let mut game = Match::with(&ARENA, "duel", within(6.0));
    game.join("ann", bad).join("bob", bad).machine.place("ann", [-12.0, 0.0]);
    game.machine.place("bob", [12.0, 0.0]);
    game.run(40).guests[0].events.clear();
    game.guests[1].press(Key::MouseLeft);
    game.run(20).guests[1].release(Key::MouseLeft);
    let bob = game.run(20).machine.actor("bob");
    game.machine.world.edit(|cx| cx.add_to_attribute(bob, "Health", -1e6, None)).unwrap();
    assert_eq!(game.run(10).guests[0].world.players().count(), 2);

    game.machine.place("bob", [-10.0, 0.0]);
    let ann = &game.run(30).guests[0];
    assert_eq!((ann.attribute("bob", "Health"), ann.position("bob")), (0.0, [-10.0, 0.0]));
    assert!(ann.world.player_of(ann.actor("bob")).is_some());
    game.machine.place("bob", [12.0, 0.0]);
    game.run(30);
    let ann = &game.guests[0];
    assert_eq!((ann.world.find_actor("bob"), ann.count("view", "left")), (None, 1));
    let shown = Vec::from_iter(ann.events.iter().filter(|it| it["event"] == "cue" || it["event"] == "kill"));
    assert!(shown.is_empty() && game.guests[1].count("cue", "Cue.Death") == 1, "{shown:?}");
}

#[test]
fn over_budget_the_near_go_first_and_none_starves() {
    const BUDGET: usize = 8000;
    let mut config = ServerConfig::default();
    config.budget = Some(BUDGET as u32);
    let mut game = Match::with(&field(), "main", config);
    let mut ann = Spy::join(&mut game, "ann");
    run(&mut game, &mut [&mut ann], 20);
    game.machine.place("ann", [-12.0, 0.0]);
    let names = Vec::from_iter((0..100).map(|number| format!("rock{number}")));
    for (number, name) in names.iter().enumerate() {
        game.machine.world.edit(|cx| cx.spawn_named("Rock", name)).unwrap();
        game.machine.place(name, [-11.0 + number as f32 * 0.23, 0.0]);
    }
    let age = |spy: &mut Spy, name: &str| {
        spy.machine.world.edit(|cx| cx.replicated::<(u32, f64)>("age", Some(cx.find(name)?)).unwrap())
    };
    let (mut updates, mut last) = ([0; 100], [None; 100]);
    ann.heard.clear();
    for tick in 0..600_u32 {
        for name in &names {
            let value = (tick / 2, f64::from(tick).sqrt());
            game.machine.world.edit(|cx| cx.replicate("age", cx.find(name), &value)).unwrap();
        }
        run(&mut game, &mut [&mut ann], 1);
        for (at, name) in names.iter().enumerate() {
            let now = age(&mut ann, name);
            updates[at] += u32::from(std::mem::replace(&mut last[at], now) != now);
        }
    }
    assert!((4 * BUDGET..10 * BUDGET).contains(&ann.heard.len()), "{}", ann.heard.len());
    assert!(updates[0] > 4 * updates[99] && updates.iter().all(|&count| count >= 3), "{updates:?}");
    run(&mut game, &mut [&mut ann], 120);
    assert!(names.iter().all(|name| age(&mut ann, name) == Some((299, 599_f64.sqrt()))));
}

#[test]
fn a_match_converges_under_a_tight_budget_and_a_low_send_rate() {
    let mut config = ServerConfig::default();
    (config.budget, config.send_rate) = (Some(2500), 10);
    let mut game = Match::with(&ARENA, "elimination", config);
    game.join("ann", bad).join("bob", bad).guests[0].press(Key::MouseLeft);
    game.run(400).guests[0].release(Key::MouseLeft);
    assert!(game.machine.count("weapon", "fired") > 50);
    game.change(Change::disable("bots")).run(420).assert_converged();
}

#[test]
fn the_send_rate_and_the_delay_are_settings() {
    let [usual, sparse, late] = [(30, None), (10, Some(100)), (30, Some(400))].map(|(rate, delay)| {
        let mut config = ServerConfig::default();
        (config.send_rate, config.interpolation_delay) = (rate, delay.map(Duration::from_millis));
        let mut game = Match::with(&field(), "main", config);
        let before = game.join("ann", slow).join("bob", slow).guests[0].link.bytes().1;
        let bytes = game.run(60).guests[0].link.bytes().1 - before;
        game.machine.place("bob", [9.0, 0.0]);
        (bytes, (1..).find(|_| game.run(1).guests[0].position("bob")[0] == 9.0).unwrap())
    });
    assert!(sparse.0 * 5 < usual.0 * 2, "{sparse:?}, {usual:?}");
    assert_eq!(late.1 - usual.1, 18);
}
