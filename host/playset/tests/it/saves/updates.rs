//! Saves under files that have changed.

use super::*;

#[test]
fn an_updates_numbers_apply_and_what_play_has_done_stays() {
    let save = save(&mut played(KIT));
    let update = KIT
        .replace("Speed = 7", "Speed = 9")
        .replace("value = 100", "value = 150")
        .replace("value = 50", "value = 30")
        .replace("scale = 0.1", "scale = 0.2")
        .replace("cooldown = 4", "cooldown = 2")
        .replace("duration = 5", "duration = 3");
    let mut rig = load(with_kit(&update), HERO, &save);
    let (hero, rat) = (rig.pawn(), rig.world.find_actor("rat").unwrap());
    let values = ["Speed", "Health", "Armor"].map(|name| rig.attribute(hero, name).unwrap());
    // `might` read the rat's health when that was 97.
    assert!(
        (values[2] - (10.0 + 30.0 + 1.0 + 19.4)).abs() < 1e-9 && values[..2] == [9.0, 60.0],
        "{values:?}"
    );
    let abilities = rig.world.abilities();
    assert_eq!(abilities.cooldown(hero, "nova".into()).unwrap().next, 20);
    let poison = abilities.effects(rat).find(|effect| effect.name == "poison").unwrap();
    assert_eq!((poison.ticks_left, poison.stacks, poison.instigator), (Some(80), 2, Some(hero)));
}

#[test]
fn what_an_update_has_renamed_is_reported_once_and_comes_back_when_the_manifest_says_so() {
    let mut rig = played(KIT);
    let update = KIT.replace("Health", "Life").replace("poison", "venom").replace("nova", "burst");
    let mut careless = load(with_kit(&update), HERO, &save(&mut rig));
    let said = warnings(&mut careless);
    assert!(
        ["attribute `Health`", "effect `poison`", "ability `nova`"].iter().all(|it| said.contains(it)),
        "{said}"
    );
    let mut again = load(with_kit(&update), HERO, &save(&mut careless));
    assert_eq!(warnings(&mut again), "");

    let renamed = "[renamed]\nattributes = { Health = 'Hp', Hp = 'Life' }\neffects.poison = 'venom'\nabilities.nova = 'burst'";
    for save in [save(&mut rig), save(&mut again)] {
        let mut rig = load(with_kit(&format!("{update}\n{renamed}")), HERO, &save);
        let hero = rig.pawn();
        assert_eq!((warnings(&mut rig), rig.attribute(hero, "Life")), (String::new(), Some(60.0)));
        assert_eq!(rig.world.abilities().cooldown(hero, "burst".into()).unwrap().next, 140);
        assert!(rig.world.snapshot().actors["rat"].effects.contains(&"venom".into()));
    }
}

#[test]
fn a_new_name_that_nothing_has_is_refused_at_its_line() {
    let host = with_kit("effects.venom = {}\nrenamed.effects.poison = 'venon'")
        .experience("main", HERO)
        .build()
        .unwrap();
    let message = host.plan("main").unwrap_err().to_string();
    assert!(message.contains("feature.toml:4") && message.contains("`venom`"), "{message}");
}

fn purse() -> &'static Pack {
    pack!(
        "purse",
        "effects.luck = { duration = 10 }
        actions = [{ type = 'add_abilities', target = 'Pawn', attributes.Coins = 0 }]",
        |registrar| {
            registrar.command("earn", "", |this: &mut Self, cx, _| {
                let hero = cx.find("player").unwrap();
                this.count += 1;
                cx.add_to_attribute(hero, "Coins", 7.0, None)?;
                cx.as_play(|cx| {
                    cx.apply(hero, "luck", None)?;
                    cx.add_tag(hero, "Rich")?;
                    cx.spawn("Pawn.Mule").map(drop)
                })?;
                Ok(this.count.to_string())
            })
        },
        fn save(&self) -> Result<Option<Saved>> {
            Saved::new(1, &self.count).map(Some)
        },
        fn restore(&mut self, saved: Saved) -> Result<()> {
            saved.read().map(|count| self.count = count)
        }
    )
}

#[test]
fn what_was_a_missing_packs_waits_through_later_saves_and_comes_back_with_it() {
    let mut rig = Rig::new(with_kit(KIT).link(purse()), HERO);
    rig.apply(Change::enable("purse"));
    rig.world.run_command("earn", &[]).unwrap();
    let mule = rig.world.actors().last().unwrap();
    rig.world.edit(|cx| cx.add_to_attribute(mule, "Coins", 2.0, None)).unwrap();
    let before = rig.world.snapshot();

    let mut carried = save(&mut rig);
    for _ in 0..2 {
        let mut without = load(with_kit(KIT), HERO, &carried);
        assert!(warnings(&mut without).contains("without `purse` 1.0.0"));
        let hero = without.world.snapshot().actors["player"].clone();
        assert!(!hero.tags.contains(&"Rich".into()) && !hero.attributes.contains_key(&"Coins".into()));
        let passer = without.spawn("passer", "Prop");
        assert!(without.world.class(mule).is_none() && passer != mule);
        without.world.edit(|cx| cx.despawn(passer)).unwrap();
        carried = save(&mut without);
    }
    assert!(
        carried
            .summary()
            .packs
            .iter()
            .any(|pack| pack.name == "purse" && pack.missing && pack.state_bytes > 0)
    );

    let mut back = load(with_kit(KIT).link(purse()), HERO, &carried);
    assert_eq!((warnings(&mut back), back.world.snapshot()), (String::new(), before));
    assert_eq!(back.attribute(mule, "Coins"), Some(2.0));
    assert_eq!(back.world.run_command("earn", &[]).unwrap(), "2");

    let mut given_up = Rig::new(with_kit(KIT), HERO);
    given_up.apply(Load::of(carried).fresh("purse").into());
    assert!(save(&mut given_up).summary().packs.iter().all(|pack| pack.name != "purse"));
}

#[test]
fn a_pack_that_cannot_run_is_left_out_and_gets_all_back_when_it_is_enabled_later() {
    let mut rig = Rig::new(with_kit(KIT).link(purse()), HERO);
    rig.apply(Change::enable("purse"));
    rig.world.run_command("earn", &[]).unwrap();
    let before = rig.world.snapshot().actors;

    let game = with_kit(KIT).link(purse()).manifest(data("rival", "conflicts.purse = '*'"));
    let mut rig = load(game, "pawn = 'Pawn.Hero'\nfeatures = ['kit', 'rival']", &save(&mut rig));
    let said = warnings(&mut rig);
    assert!(said.contains("without `purse`") && said.contains("rival"), "{said}");
    rig.apply(Change::disable("rival"));
    rig.apply(Change::enable("purse"));
    assert_eq!((rig.world.snapshot().actors, warnings(&mut rig)), (before, String::new()));
    assert_eq!(rig.world.run_command("earn", &[]).unwrap(), "2");
}

#[test]
fn a_save_is_refused_without_its_experience_or_its_tick_rate() {
    let save = save(&mut played(KIT));
    let mut rig =
        Rig::on(&Host::builder().experience("lobby", "").experience("main", HERO).build().unwrap(), "lobby");
    rig.refuse(Change::load(save.clone()), &["`kit`"]);
    let mut slow = rig.world.host().world(WorldConfig::default().tick_rate(20));
    assert!(slow.apply(Change::load(save)).unwrap_err().to_string().contains("60 ticks a second"));
}
