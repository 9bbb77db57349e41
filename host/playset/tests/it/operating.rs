//! What an operator asks of a world, and what packs hear of that.

use playset::{Console, Role, Step};

use crate::rig::*;

fn console(builder: HostBuilder, main: &str, role: Role) -> Console {
    let host = builder.experience("main", main).experience("other", "features = ['extra']").build().unwrap();
    let mut world = host.world(WorldConfig::default().role(role).loading(Loading::Blocking));
    world.add_player(PlayerKind::Local);
    world.apply(Change::switch("main")).unwrap();
    let mut console = Console::new(world);
    console.drain_reports();
    console
}

/// Runs lines that semicolons separate, and gives the events of one kind.
#[track_caller]
fn run(console: &mut Console, lines: &str, kind: &str) -> Vec<Value> {
    for line in lines.split("; ") {
        match console.execute(line) {
            Step::Tick(ticks) => (0..ticks).for_each(|_| console.world_mut().tick()),
            step => {
                assert_eq!(step == Step::Failed, kind == "error", "{line}: {:?}", console.drain_reports())
            }
        }
    }
    console.drain_reports().into_iter().map(|report| report.json).filter(|it| it["event"] == kind).collect()
}

fn column(events: &[Value], field: &str) -> Value {
    events.iter().map(|event| event[field].clone()).collect()
}

#[test]
fn a_kept_toggle_outlasts_switches_until_the_next_toggle() {
    let packs = [data("extra", ""), data("needy", "dependencies.extra = '1'"), data("bonus", "")];
    let builder = packs.iter().fold(Host::builder(), |builder, pack| builder.manifest(pack));
    let mut console = console(builder, "features = ['extra', 'needy']", Role::Standalone);
    let mut after = |lines| {
        run(&mut console, lines, "");
        Vec::from_iter(console.world().features().map(|it| it.pack.name.as_str())).join(" ")
    };
    assert_eq!(after("disable extra --cascade --keep; enable bonus --keep; switch other"), "bonus");
    assert_eq!(after("switch main --fresh"), "bonus");
    assert_eq!(after("disable bonus; switch main"), "");
    assert_eq!(after("enable extra; switch main"), "extra needy");
    assert_eq!(after("disable needy --keep; switch other; switch main"), "extra");
    assert_eq!(after("enable needy; disable needy; switch main"), "extra needy");
    let refused = run(&mut console, "disable extra --keep", "error");
    assert!(refused[0]["message"].as_str().unwrap().contains("--cascade"));
}

#[test]
fn a_pack_alone_hears_how_its_requests_came_out() {
    let asker = pack!("asker", "", |r| {
        r.command("ask", "", |_, cx, words| cx.enable(&words[0]).map(|()| String::new()))?;
        r.on_request_outcome(|_, cx, it| note(cx, format!("{}: {:?}", it.request, it.refusal)))
    });
    let other = pack!("bystander", "", |r| r.on_request_outcome(|_, cx, _| note(cx, "overheard")));
    let builder = Host::builder().link(asker).link(other).manifest(data("extra", ""));
    let mut console = console(builder, "features = ['asker', 'bystander']", Role::Standalone);
    let notes = run(&mut console, "ask extra; ask nonesuch; tick 2; disable extra; enable extra", "note");
    assert_eq!((notes.len(), &notes[0]["text"]), (2, &json!("enable extra: None")));
    assert!(notes[1]["text"].as_str().unwrap().starts_with("enable nonesuch: Some("), "{notes:?}");
}

#[test]
fn packs_that_ask_on_every_tick_get_one_change_each_however_long_it_takes() {
    let first =
        pack!("first", "", |r| r.on_tick(|_, cx| if cx.is_active("a") { Ok(()) } else { cx.enable("a") }));
    let second =
        pack!("second", "", |r| r.on_tick(|_, cx| if cx.is_active("b") { Ok(()) } else { cx.enable("b") }));
    let builder = Host::builder().link(first).link(second).manifest(data("a", "")).manifest(data("b", ""));
    let Rig { mut world, .. } = Rig::new(builder, "features = ['first', 'second']");
    world.set_loading(Loading::Manual);
    world.tick();
    let mut taken = Vec::new();
    while let Some(change) = world.take_request().filter(|_| taken.len() < 5) {
        (0..5).for_each(|_| world.tick());
        world.commit(world.prepare(change.clone()).run().unwrap()).unwrap();
        world.tick();
        taken.push(change);
    }
    assert_eq!(taken, [Change::enable("a"), Change::enable("b")]);
}

#[test]
fn a_profile_counts_every_call_and_puts_the_dearest_first() {
    let slow = pack!("slow", "", |r| r.on_tick(|_, _| {
        std::thread::sleep(std::time::Duration::from_millis(5));
        Ok(())
    }));
    let faulty = pack!("faulty", "", |r| r.on_tick(|_, _| Err(Error::new("no"))));
    let builder = Host::builder().link(slow).link(faulty);
    let mut console = console(builder, "features = ['slow', 'faulty']", Role::Standalone);
    assert_eq!(run(&mut console, "tick; profile", "profile")[0]["features"], json!([]));
    let profiles = run(&mut console, "profile on; tick 20; profile off; tick 2; profile", "profile");
    assert_eq!(profiles[0]["features"], profiles[1]["features"]);
    let features = profiles[0]["features"].as_array().unwrap();
    let columns = ["name", "calls", "failures"].map(|field| column(features, field));
    assert_eq!(columns, [json!(["slow", "faulty"]), json!([20, 20]), json!([0, 20])]);
    assert!(features[0]["micros"].as_f64().unwrap() >= 100_000.0);

    let later = run(&mut console, "profile on; tick; disable slow; profile", "profile");
    assert!(
        later[0]["features"][0]["name"] == "slow" && later[0]["features"][0]["calls"].as_u64() < Some(20)
    );
}

#[test]
fn a_trace_gives_one_actors_changes_with_their_causes() {
    let mode = format!(
        "pawn = 'Pawn.Hero'\n[effects.burn]\nduration = 0.1\nperiod = 0.1\ngrants_tags = ['Hot']\n\
         modifiers = [{{ attribute = 'Health', value = -3 }}]\n{}",
        grant("attributes = { Health = 10 }")
    );
    let mut console = console(Host::builder(), &mode, Role::Standalone);
    let burn = "apply player burn --by imp; apply imp burn; tick 10";
    run(&mut console, "spawn imp Pawn; trace player on", "");
    let hurt = run(&mut console, burn, "attribute");
    let cause = json!({ "kind": "period", "effect": "burn", "instigator": "imp" });
    assert_eq!((&hurt[0]["old"], &hurt[0]["new"], &hurt[0]["cause"]), (&json!(10.0), &json!(7.0), &cause));
    assert!(hurt.iter().all(|event| event["actor"] == "player"));
    let effects = run(&mut console, burn, "effect");
    assert_eq!(column(&effects, "what"), json!(["applied", "removed"]));
    assert_eq!(effects[1]["cause"]["kind"], "expiry");
    let tags = run(&mut console, burn, "tag");
    assert_eq!(
        (column(&tags, "what"), column(&tags, "tag")),
        (json!(["added", "removed"]), json!(["Hot", "Hot"]))
    );
    assert!(tags.iter().all(|tag| tag["cause"]["effect"] == "burn" && tag["cause"]["instigator"] == "imp"));
    assert_eq!(run(&mut console, &format!("trace player off; {burn}"), "attribute").len(), 0);
}

#[test]
fn packs_hear_of_a_drain_from_the_host_alone() {
    let game = || {
        Host::builder().link(pack!("ear", "", |r| r.on_drain(|_, cx, left| note(cx, format!("{left:?}")))))
    };
    assert_eq!(run(&mut console(game(), "", Role::Standalone), "drain; kick player", "error").len(), 2);

    let mut console = console(game(), "features = ['ear']", Role::ListenServer);
    assert_eq!(run(&mut console, "drain -1; drain soon; kick player; kick nobody", "error").len(), 4);
    let ann = console.world_mut().add_named_player("ann", PlayerKind::Remote).unwrap();
    let mut replica = console.world_mut().replica();
    replica.set_connections([(ann, None, Default::default())]);
    replica.deliver("playset/drain".into(), Some(ann), b"1".to_vec());
    let notes = run(&mut console, "drain; tick; drain 0.5; tick 29", "note");
    assert_eq!((column(&notes, "text"), console.world().is_drained()), (json!(["None", "Some(0.5)"]), false));
    run(&mut console, "tick", "");
    assert!(console.world().is_drained());
}

#[test]
fn overruns_are_told_once_a_second_and_none_is_lost() {
    let Rig { mut world, .. } = Rig::new(Host::builder(), "");
    for millis in [20, 16, 30, 17].into_iter().chain([1; 100]) {
        world.tick();
        world.replica().note_tick_time(std::time::Duration::from_millis(millis));
    }
    let events = Vec::from_iter(world.drain_json().into_iter().filter(|event| event["event"] == "overrun"));
    let columns = ["tick", "count", "micros"].map(|field| column(&events, field));
    assert_eq!(columns, [json!([1, 61]), json!([1, 2]), json!([20_000, 30_000])]);
}

#[test]
fn on_a_client_only_a_client_only_pack_spawns_and_tags_and_none_despawns_the_servers_actors() {
    fn meddle(cx: &mut Context, tag: &str) -> Result<String> {
        let rock = cx.find("rock").unwrap();
        cx.add_tag(rock, tag)?;
        cx.despawn(rock)?;
        let own = cx.spawn("Spark")?;
        cx.despawn(own).map(|()| String::new())
    }
    let both = pack!("both", "", |r| r.command("both", "", |_, cx, _| meddle(cx, "Both")));
    let local = pack!("local", "side = 'client'", |r| r.command("local", "", |_, cx, _| meddle(cx, "Local")));
    let mut console =
        console(Host::builder().link(both).link(local), "features = ['both', 'local']", Role::Client);
    let world = console.world_mut();
    let rock = world.replica().spawn("Rock".into(), "rock").unwrap();
    world.tick();
    let actors = world.actors().count();
    assert_eq!(world.run_command("both", &[]).unwrap_err().message, "only the server can spawn");
    world.run_command("local", &[]).unwrap();
    assert_eq!(
        (Vec::from_iter(world.abilities().tags(rock)), world.actors().count()),
        (vec!["Local".into()], actors)
    );
}

#[test]
fn a_client_is_not_sent_the_settings_of_a_server_only_pack() {
    let brain = "side = 'server'\nsettings = { password = '', salt = '', wait = 1.0 }\nabilities.nap.cooldown = '$settings.wait'";
    let packs = [
        data("brain", brain),
        data("off", "side = 'server'\nsettings.key = ''"),
        data("kit", "settings.size = 1"),
    ];
    let mode = "[features]\nbrain = { version = '1', settings = { password = 'secret 1', wait = 7.5 } }\n\
                off = { version = '1', settings.key = 'secret 2' }\nkit = { version = '1', settings.size = 4 }\n\
                [[patches]]\npack = 'brain'\nset = { 'settings.salt' = 'secret 3' }\n";
    let builder = packs.iter().fold(Host::builder(), |builder, pack| builder.manifest(pack));
    let mut rig = Rig::new(builder, mode);
    rig.apply(Change::disable("off"));
    let outline = rig.world.replica().outline();
    assert!(!serde_json::to_string(&outline).unwrap().contains("secret"), "{outline:?}");

    let text = &outline.experience.as_ref().unwrap().1;
    let builder = packs.iter().fold(Host::builder(), |builder, pack| builder.manifest(pack));
    let client = Rig::new(builder, text).world;
    let settings = |name| client.features().find(|it| it.pack.name == name).unwrap().settings.clone();
    assert_eq!((&settings("brain")["wait"], &settings("kit")["size"]), (&json!(7.5), &json!(4)));
}
