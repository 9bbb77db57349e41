//! What pack code can read and change of an actor, and of its own pack.

use playset::services::Content;
use playset::testing::TestWorld;

use crate::rig::*;

const KIT: &str = "pawn = 'Pawn'
    input_actions = { One = {}, Two = {} }
    input_contexts.bar.mappings = [{ action = 'One', key = 'Q' }, { action = 'Two', key = 'E' }]
    effects.rot = { tags = ['Debuff'], label = 'Rot', duration = 4, stack_limit = 3, modifiers = [{ attribute = 'Speed', value = -1 }] }
    abilities.hop = { cooldown = 2, charges = 3, data.height = 2 }
    actions = [
      { type = 'add_input_config', target = 'Pawn', context = 'bar' },
      { type = 'add_abilities', target = 'Pawn', attributes.Speed = 9, abilities = [{ ability = 'hop', input = 'One' }] },
    ]";

#[test]
fn effects_are_listed_and_lose_stacks_with_their_entries() {
    let mut rig = Rig::new(Host::builder(), KIT);
    let (pawn, before) = (rig.pawn(), rig.world.ledger());
    (0..5).for_each(|_| _ = rig.world.edit(|cx| cx.apply(pawn, "rot", Some(pawn))).unwrap());
    rig.tick(60);
    assert_eq!(rig.world.edit(|cx| cx.remove_stacks(pawn, "Debuff", 2)).unwrap(), 2);
    let [rot] = rig.world.edit(|cx| Vec::from_iter(cx.effects(pawn)))[..] else { panic!("one effect") };
    let time = rot.time.unwrap();
    assert_eq!((rot.stacks, rot.instigator, time.left, time.total), (1, Some(pawn), 3.0, 4.0));
    assert_eq!((rig.attribute(pawn, "Speed"), rig.world.ledger().len()), (Some(8.0), before.len() + 1));
    assert_eq!(rig.world.edit(|cx| cx.remove_stacks(pawn, "rot", 9)).unwrap(), 1);
    assert_eq!(rig.world.ledger(), before);
}

#[test]
fn cooldowns_and_charges_are_set_and_shortened() {
    let mut rig = Rig::new(Host::builder(), KIT);
    let pawn = rig.pawn();
    let mut after = |change: &dyn Fn(&mut Context) -> Result<()>| {
        rig.world.edit(|cx| {
            change(cx).unwrap();
            let hop = cx.abilities(pawn).next().unwrap();
            (hop.charges, hop.recharge.left, cx.cooldown(pawn, "hop").left)
        })
    };
    assert_eq!(after(&|cx| cx.set_charges(pawn, "hop", 0)), (0, 2.0, 2.0));
    assert_eq!(after(&|cx| cx.shorten_cooldown(pawn, "hop", 4.5)), (2, 1.5, 0.0));
    assert_eq!(after(&|cx| cx.set_cooldown(pawn, "hop", 7.0)), (2, 7.0, 0.0));
    assert_eq!(after(&|cx| cx.set_cooldown(pawn, "hop", 0.0)), (3, 0.0, 0.0));
    assert_eq!(after(&|cx| cx.set_charges(pawn, "hop", 99)), (3, 0.0, 0.0));
}

#[test]
fn an_ability_moves_to_another_input_until_its_mover_goes() {
    let hotbar = pack!("hotbar", "", |registrar| registrar.command("move", "", |_, cx, words| {
        cx.move_ability(cx.find("player").unwrap(), "hop", Some(words[0].as_str().into()))
            .map(|()| String::new())
    }));
    let mut rig = Rig::new(Host::builder().link(hotbar), KIT);
    let starts = |rig: &mut Rig| {
        [Key::Q, Key::E].map(|key| {
            rig.press(key);
            rig.tick(1);
            rig.release(key);
            rig.tick(1);
            rig.take(&["ability"], &["what"]).contains(&"activated".to_owned())
        })
    };
    rig.apply(Change::enable("hotbar"));
    assert!(
        rig.world
            .run_command("move", &["Tow".into()])
            .unwrap_err()
            .to_string()
            .contains("did you mean `Two`?")
    );
    for input in ["One", "Two"] {
        rig.world.run_command("move", &[input.into()]).unwrap();
    }
    assert_eq!(starts(&mut rig), [false, true]);
    rig.apply(Change::disable("hotbar"));
    assert_eq!(starts(&mut rig), [true, false]);
}

#[test]
fn a_definition_is_read_with_its_data_and_its_icon_must_be_there() {
    let mode = |icon| format!("abilities.hop = {{ icon = '{icon}', data.height = 2 }}");
    let root = folder(&[
        ("experiences/main.toml", &mode("hop.png")),
        ("experiences/bad.toml", &mode("hip.png")),
        ("assets/hop.png", ""),
    ]);
    let mut rig = Rig::on(&Host::builder().root(root.path()).build().unwrap(), "main");
    let hop = rig.world.edit(|cx| cx.ability_definition("hop")).unwrap();
    assert!(
        hop["data"]["height"] == 2 && std::path::Path::new(hop["icon"].as_str().unwrap()).is_file(),
        "{hop}"
    );
    assert!(
        rig.world
            .edit(|cx| cx.ability_definition("hope"))
            .unwrap_err()
            .to_string()
            .contains("did you mean `hop`?")
    );
    rig.refuse(Change::switch("bad"), &["bad.toml:1", "did you mean `hop.png`?"]);
}

#[service(name = "tally", version = "1.0.0")]
trait Tally {
    fn count(&mut self, cx: &mut Context) -> Result<u32>;
}

struct Bard(u32);

struct Sing;

impl Tally for Bard {
    fn count(&mut self, _: &mut Context) -> Result<u32> {
        Ok(self.0)
    }
}

impl Ability for Sing {
    async fn activate(&self, cx: &mut AbilityContext, _: Actor) -> Result<()> {
        cx.target().await?;
        cx.with_feature(|bard: &mut Bard, cx| {
            bard.0 += 1;
            let nested = cx.with_feature(|_: &mut Bard, _| Ok(()));
            note(cx, nested.unwrap_err().fault().message.contains("out of reach"))
        })?;
        let count = Service::<dyn Tally>::new().count(cx)?;
        cx.apply_to_targets_with(&Vec::from_iter(
            (0..12).map(|at| (Name::new(&format!("N{at}")), count.into())),
        ))?;
        cx.with_feature(|bard: &mut Bard, _| if bard.0 < 3 { Ok(()) } else { panic!("hoarse") })
    }
}

impl Feature for Bard {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.provide::<dyn Tally>()?;
        registrar.ability("sing", Sing).map(|()| Self(0))
    }
}

#[test]
fn an_ability_reaches_its_features_state_and_service_and_passes_numbers_to_targets() {
    static BARD: Pack = Pack::new::<Bard>(
        "name = 'bard'\nversion = '1.0.0'\nlibrary = 'code'\nprovides.services.tally = '1.0.0'
        effects.cheer.modifiers = [{ attribute = 'Speed', value = { caller = 'N11' } }]
        abilities.sing = { start.event = 'Ask', targeting = { event = 'target', effects = ['cheer'] } }
        actions = [{ type = 'add_abilities', target = 'Pawn', abilities = [{ ability = 'sing' }] }]",
    );
    let mut rig = Rig::new(Host::builder().link(&BARD), KIT);
    rig.apply(Change::enable("bard"));
    let pawn = rig.pawn();
    (0..3).for_each(|_| rig.world.edit(|cx| cx.send_event(GameplayEvent::new(pawn, "Ask"))).unwrap());
    assert_eq!((rig.attribute(pawn, "Speed"), rig.notes()), (Some(15.0), vec!["true".to_owned(); 3]));
    rig.one_error(&["panicked", "hoarse"]);
}

#[test]
fn a_packs_rolls_depend_on_no_other_pack_and_go_on_through_a_reload() {
    fn dice<F: Send + 'static>(registrar: &mut Registrar<F>, name: &str) -> Result<()> {
        registrar.command(name, "", |_, cx, words| Ok(cx.roll(words[0].as_str())?.to_string()))
    }
    let (ann, bob) = (
        pack!("ann", "", |registrar| dice(registrar, "ann")),
        pack!("bob", "", |registrar| dice(registrar, "bob")),
    );
    let roll = |rig: &mut Rig, pack, stream: &str| rig.world.run_command(pack, &[stream.to_owned()]).unwrap();
    let mut alone = Rig::new(Host::builder().link(ann), "features = ['ann']");
    let expected = [(); 2].map(|()| roll(&mut alone, "ann", "loot"));

    let mut rig = Rig::new(Host::builder().link(ann).link(bob), "features = ['bob', 'ann']");
    let others = [roll(&mut rig, "bob", "loot"), roll(&mut rig, "ann", "crit")];
    let first = roll(&mut rig, "ann", "loot");
    rig.rebuild("ann").unwrap();
    assert_eq!([first, roll(&mut rig, "ann", "loot")], expected);
    assert!(expected[0] != expected[1] && !others.contains(&expected[0]), "{others:?}");
}

#[test]
fn assets_are_listed_and_read_and_a_new_one_stages_the_pack_again() {
    let reader = pack!("reader", "", |registrar| {
        let paths = registrar.list_assets("maps")?;
        let bytes = paths.iter().map(|path| registrar.read_asset(path)).collect::<Result<Vec<_>>>()?.concat();
        assert!(registrar.list_assets("nowhere")?.is_empty() && registrar.list_assets("..").is_err());
        registrar.command("maps", "", move |_, _, _| Ok(format!("{paths:?} {bytes:?}")))
    });
    let root = folder(&[
        ("features/reader/feature.toml", "name = 'reader'\nversion = '1.0.0'\nlibrary = 'code'\n"),
        ("features/reader/assets/maps/b.bin", "\u{2}"),
        ("features/reader/assets/maps/.DS_Store", ""),
        ("features/reader/assets/other.bin", ""),
    ]);
    let mut rig = Rig::new(Host::builder().root(root.path()).link(reader), "features = ['reader']");
    write(&root, "features/reader/assets/maps/a/deep.bin", "\u{1}");
    rig.apply(Change::ReloadChanged);
    assert_eq!(rig.world.run_command("maps", &[]).unwrap(), r#"["maps/a/deep.bin", "maps/b.bin"] [1, 2]"#);
}

#[test]
fn the_hud_shows_a_row_of_effects_and_charges_and_keeps_nothing_of_them() {
    let widgets = "{ type = 'add_widgets', target = 'Pawn', widgets = [{ slot = 'effects', effects = true }, { slot = 'abilities', ability = 'hop' }] },";
    let manifest = data(
        "kit",
        &KIT.replace("pawn = 'Pawn'", "").replace("actions = [", &format!("actions = [{widgets}")),
    );
    let mut game = TestWorld::new(Host::builder().manifest(manifest));
    let tiles = |game: &TestWorld| {
        Vec::from_iter(game.widgets().into_iter().filter_map(|widget| match &widget.content {
            Content::Cooldown { label, left, .. } => Some(format!("{} {label} {left}", widget.slot)),
            _ => None,
        }))
    };
    let pawn = game.enable("kit").actor("player");
    let rot = |game: &mut TestWorld| game.world().edit(|cx| cx.apply(pawn, "rot", None)).unwrap();
    _ = (rot(&mut game), rot(&mut game), game.world().edit(|cx| cx.activate(pawn, "hop")));
    assert_eq!(tiles(game.tick(30)), ["effects Rot ×2 3.5", "abilities hop 2/3 0"]);
    assert_eq!(tiles(game.tick(300)), ["abilities hop 3/3 0"]);
    rot(&mut game);
    assert!(game.tick(1).disable("kit").widgets().is_empty());
}
