use crate::rig::*;

#[service(name = "ropes", version = "1.2.0")]
trait Ropes {
    fn tie(&mut self, cx: &mut Context, label: &str, to: Option<Actor>) -> Result<usize>;
    fn knot(&mut self, cx: &mut Context, pawn: Actor) -> Result<()>;
    fn tangle(&mut self, cx: &mut Context, badly: bool) -> Result<String>;
}

#[derive(Default)]
struct Physics(Vec<String>);

#[derive(Clone)]
struct Provider;

impl Ropes for Provider {
    fn tie(&mut self, cx: &mut Context, label: &str, to: Option<Actor>) -> Result<usize> {
        let label = label.to_owned();
        let count = cx.with_game(|physics: &mut Physics| {
            physics.0.push(label.clone());
            physics.0.len()
        })?;
        cx.on_undo(to, move |_: &mut Self, cx| {
            note(cx, format!("cut {label}"))?;
            cx.with_game(|physics: &mut Physics| physics.0.retain(|rope| *rope != label))
        })?;
        Ok(count)
    }

    fn knot(&mut self, cx: &mut Context, pawn: Actor) -> Result<()> {
        cx.add_tag(pawn, "Providers")?;
        cx.for_caller(|cx| cx.add_tag(pawn, "Callers"))
    }

    fn tangle(&mut self, cx: &mut Context, badly: bool) -> Result<String> {
        assert!(!badly, "tangled");
        Ok(format!("{:?}", Service::<dyn Ropes>::new().tangle(cx, false).unwrap_err().kind()))
    }
}

impl Feature for Provider {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.provide::<dyn Ropes>().map(|()| Self)
    }
}

static ROPES: Pack = Pack::new::<Provider>(
    "name = 'ropes'\nversion = '1.0.0'\nlibrary = 'ropes'\nprovides.services.ropes = '1.2.0'",
);

fn climber() -> &'static Pack {
    pack!("climber", "uses.ropes = '1'", |registrar| {
        let ropes = registrar.service::<dyn Ropes>()?;
        registrar.command("do", "", move |_, cx, words| match words[0].as_str() {
            "tie" => ropes.tie(cx, &words[1], cx.find(&words[1])).map(|count| count.to_string()),
            "knot" => ropes.knot(cx, cx.find("player").unwrap()).map(|()| String::new()),
            word => ropes.tangle(cx, word == "badly"),
        })
    })
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

#[test]
fn what_a_service_keeps_in_the_lent_game_goes_with_its_caller_newest_first_or_with_its_actor() {
    let mut rig =
        Rig::new(Host::builder().service::<dyn Ropes, _>(Provider).link(climber()), "features = ['climber']");
    let (mut physics, post) = (Physics::default(), rig.spawn("post", "Post"));
    let counts = ["first", "post", "last"].map(|label| {
        rig.world.with(&mut physics).run_command("do", &words(&format!("tie {label}"))).unwrap()
    });
    assert_eq!(counts, ["1", "2", "3"]);
    assert!(
        rig.world.run_command("do", &words("tie unlent")).unwrap_err().to_string().contains("world.with")
    );
    rig.world.with(&mut physics).edit(|cx| cx.despawn(post)).unwrap();
    rig.world.with(&mut physics).apply(Change::disable("climber")).unwrap();
    assert_eq!(
        (rig.notes(), physics.0.len()),
        (vec!["cut post".into(), "cut last".into(), "cut first".into()], 0)
    );
}

#[test]
fn a_change_in_a_service_call_is_the_providers_or_on_request_the_callers_too() {
    let mut rig = Rig::new(
        Host::builder().link(&ROPES).link(climber()),
        "pawn = 'Pawn'\nfeatures = ['ropes', 'climber']",
    );
    let pawn = rig.pawn();
    let tags = |rig: &mut Rig| format!("{:?}", rig.world.snapshot().actors["player"].tags);
    rig.world.run_command("do", &words("knot")).unwrap();
    rig.apply(Change::disable("climber"));
    assert_eq!(tags(&mut rig), r#"{"Providers"}"#);
    rig.world.edit(|cx| Service::<dyn Ropes>::new().knot(cx, pawn)).unwrap();
    rig.apply(Change::disable("ropes"));
    assert_eq!(tags(&mut rig), "{}");
}

#[test]
fn a_provider_is_never_reentered_and_its_panic_is_its_own() {
    let optional = pack!("optional", "uses.ropes = { version = '1', optional = true }", |registrar| {
        let ropes = registrar.service::<dyn Ropes>()?;
        registrar.on_tick(move |_, cx| {
            let answer = ropes.tangle(cx, true).unwrap_err().kind();
            note(cx, format!("{answer:?} {}", ropes.is_provided(cx)))
        })
    });
    let mut rig = Rig::new(
        Host::builder().link(&ROPES).link(climber()).link(optional),
        "features = ['ropes', 'climber', 'optional']",
    );
    assert_eq!(rig.world.run_command("do", &words("gently")).unwrap(), "Busy");
    rig.tick(2);
    rig.one_error(&["`ropes` panicked", "tangled"]);
    assert_eq!(rig.notes(), ["Unavailable false"; 2]);
    assert_eq!(rig.features(), ["optional"]);
}

#[test]
fn code_and_manifest_must_agree_about_services() {
    let sneaky = pack!("sneaky", "", |registrar| registrar.service::<dyn Ropes>().map(drop));
    let boastful = pack!("boastful", "provides.services.ropes = '1'", |registrar| Ok(()));
    static SHY: Pack = Pack::new::<Provider>("name = 'shy'\nversion = '1.0.0'\nlibrary = 'shy'");
    let mut rig = Rig::new(Host::builder().link(sneaky).link(boastful).link(&SHY).link(climber()), "");
    rig.refuse(Change::enable("sneaky"), &["sneaky", "`ropes = \"1\"` under [uses]"]);
    rig.refuse(Change::enable("boastful"), &["boastful", "ropes", "does not bring"]);
    rig.refuse(Change::enable("shy"), &["shy", "under [provides]"]);
    rig.refuse(Change::enable("climber"), &["climber", "ropes"]);
}

#[test]
fn two_packs_cannot_bring_one_command() {
    let rival = pack!("rival", "", |registrar| registrar.command("do", "", |_, _, _| Ok(String::new())));
    let mut rig =
        Rig::new(Host::builder().link(&ROPES).link(climber()).link(rival), "features = ['ropes', 'climber']");
    rig.refuse(Change::enable("rival"), &["climber", "rival", "the command `do`"]);
}

#[test]
fn messages_reach_their_handlers_with_no_network() {
    let chat = pack!("chat", "", |registrar| {
        registrar
            .on_message("ask", |_, cx, from, text: String| cx.send_to_clients(from, "answer", &text.len()))?;
        registrar.on_message("answer", |_, cx, _, length: usize| note(cx, length))
    });
    let mut rig = Rig::new(Host::builder().link(chat), "features = ['chat']");
    rig.world.edit(|cx| cx.send_to_server(rig.player, "ask", &"four")).unwrap();
    assert_eq!(rig.notes(), ["4"]);
}

#[test]
fn a_linked_pack_runs_though_its_manifest_names_no_library() {
    struct Greeter;
    impl Feature for Greeter {
        type Settings = ();

        fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
            registrar.command("greet", "greets", |_, _, _| Ok("hello".to_owned())).map(|()| Self)
        }
    }
    static GREETER: Pack = Pack::new::<Greeter>("name = 'greeter'\nversion = '1.0.0'");
    let host = playset::Host::builder().link(&GREETER).experience("main", "features = ['greeter']");
    let mut world = host.build().unwrap().world(playset::WorldConfig::default());
    world.apply(playset::Change::switch("main")).unwrap();
    assert_eq!(world.run_command("greet", &[]).unwrap(), "hello");
}
