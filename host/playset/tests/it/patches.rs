//! Patches in a running world.

use std::mem::discriminant;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::rig::{
    Change, Context, Feature, GameFeatureAction, Host, Key, NONE, Pack, Registrar, Result, Rig, Saved, Value,
    data, note,
};

const MAIN: &str = "pawn = 'Pawn'\nfeatures = ['gun']";

#[derive(serde::Deserialize)]
struct Settings {
    range: u32,
}

/// Counts its ticks, and says so when it starts.
struct Gun {
    range: u32,
    ticks: u32,
}

impl Feature for Gun {
    type Settings = Settings;

    fn stage(settings: Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.on_tick(|gun, _| {
            gun.ticks += 1;
            Ok(())
        })?;
        Ok(Self { range: settings.range, ticks: 0 })
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        note(cx, format!("range {} after {}", self.range, self.ticks))
    }

    fn save(&self) -> Result<Option<Saved>> {
        Saved::new(1, &self.ticks).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        saved.read().map(|ticks| self.ticks = ticks)
    }
}

static GUN: Pack = Pack::new::<Gun>("name = 'gun'\nversion = '1.0.0'\nlibrary = 'gun'\nsettings.range = 20");

fn patcher(name: &str, target: &str, body: &str) -> String {
    data(name, &format!("dependencies.{target} = '1'\n[[patches]]\npack = '{target}'\n{body}"))
}

#[test]
fn code_sees_patched_settings_and_keeps_its_state_as_patches_come_and_go() {
    let builder = Host::builder().link(&GUN).manifest(patcher("far", "gun", "multiply.'settings.range' = 2"));
    let builder = builder.manifest(patcher("idle", "gun", "multiply.'settings.range' = 1"));
    let mut rig = Rig::new(builder.manifest(patcher("odd", "gun", "multiply.'settings.range' = 0.01")), MAIN);
    rig.tick(3);
    rig.apply(Change::enable("idle"));
    rig.apply(Change::enable("far"));
    let why = rig.world.why("gun", None).unwrap();
    assert!(why.contains("feature `far` multiplies settings.range from 20 to 40 ("), "{why}");
    assert!(rig.world.why("far", None).unwrap().contains("of `gun`"));
    rig.tick(2);
    rig.refuse(Change::enable("odd"), &["odd/feature.toml:6", "whole number"]);
    rig.apply(Change::disable("far"));
    assert_eq!(rig.notes(), ["range 20 after 0", "range 40 after 3", "range 20 after 5"]);
}

#[test]
fn two_worlds_of_one_host_run_one_pack_with_different_patches() {
    let short = format!("{MAIN}\npatches = [{{ pack = 'gun', set.'settings.range' = 5 }}]");
    let host =
        Host::builder().link(&GUN).experience("main", MAIN).experience("short", short).build().unwrap();
    let (mut plain, mut short) = (Rig::on(&host, "main"), Rig::on(&host, "short"));
    assert_eq!([plain.notes(), short.notes()], [["range 20 after 0"], ["range 5 after 0"]]);
}

#[test]
fn the_patch_of_a_pack_that_panics_goes_with_it() {
    let frail = pack!(
        "frail",
        "dependencies.gun = '1'\npatches = [{ pack = 'gun', set.'settings.range' = 1 }]",
        |registrar| registrar.on_tick(|_, _| panic!("injected"))
    );
    let mut rig = Rig::new(Host::builder().link(&GUN).link(frail), "features = ['frail', 'gun']");
    rig.tick(3);
    rig.one_error(&["frail", "injected"]);
    assert_eq!(rig.features(), ["gun"]);
    let notes = rig.notes();
    assert!(
        matches!(&notes[..], [first, second] if first == "range 1 after 0" && second.starts_with("range 20"))
    );
    assert!(rig.world.why("frail", None).unwrap().contains("fail"));
}

/// A kind of action of the game's, which knows nothing of patches.
#[derive(serde::Deserialize)]
struct AddCrest {
    image: String,
    size: u32,
}

impl GameFeatureAction for AddCrest {
    fn loading(&mut self, registrar: &mut Registrar<Self>) -> Result<()> {
        self.image = std::fs::read_to_string(registrar.asset(&self.image)?)?;
        Ok(())
    }

    fn start(&mut self, cx: &mut Context) -> Result<()> {
        note(cx, format!("{} {}", self.image, self.size))
    }
}

#[test]
fn a_patch_reaches_a_games_own_kind_of_action_and_its_assets() {
    let game = tempfile::tempdir().unwrap();
    let write =
        |path: &str, text: &str| playset_catalog::write_atomically(game.path().join(path), text).unwrap();
    write(
        "features/house/feature.toml",
        &data("house", "actions = [{ type = 'add_crest', image = 'a.txt', size = 2 }]"),
    );
    write("features/house/assets/a.txt", "lion");
    let body = "multiply.'actions.add_crest.size' = 3\nassets.'a.txt' = 'b.txt'";
    write("features/usurper/feature.toml", &patcher("usurper", "house", body));
    write("features/usurper/assets/b.txt", "wolf");
    let builder = Host::builder().root(game.path()).action::<AddCrest>("add_crest");
    let mut rig = Rig::new(builder, "features = ['house']");
    rig.apply(Change::enable("usurper"));
    rig.apply(Change::reload("usurper"));
    write("features/usurper/assets/b.txt", "dragon");
    rig.apply(Change::reload("usurper"));
    rig.apply(Change::disable("usurper"));
    assert_eq!(rig.notes(), ["lion 2", "wolf 6", "dragon 6", "lion 2"]);
}

/// The pack that the property test patches, as plain data. Its text is the fork.
#[derive(Clone, Debug)]
struct Kit {
    mana: f64,
    wait: f64,
    cost: f64,
    /// `None` while it is the setting `wait`.
    cooldown: Option<f64>,
    keys: Vec<&'static str>,
    tags: Vec<String>,
    has_armor: bool,
}

impl Kit {
    fn new() -> Self {
        Self {
            mana: 100.0,
            wait: 0.25,
            cost: 16.0,
            cooldown: None,
            keys: vec!["Q"],
            tags: vec![],
            has_armor: true,
        }
    }

    fn manifest(&self) -> String {
        let Self { mana, wait, cost, tags, .. } = self;
        let cooldown = self.cooldown.map_or("'$settings.wait'".to_owned(), |seconds| seconds.to_string());
        let keys =
            String::from_iter(self.keys.iter().map(|key| format!("{{ action = 'Cast', key = '{key}' }},")));
        let armor = if self.has_armor {
            "{ type = 'add_components', target = 'Pawn', components.Armor = 1 },"
        } else {
            ""
        };
        let body = format!(
            "settings = {{ mana = {mana}, wait = {wait} }}
            input_actions.Cast = {{}}
            input_contexts.keys.mappings = [{keys}]
            abilities.bolt = {{ cost.Mana = {cost}, cooldown = {cooldown}, duration = 0.1, grants_tags = {tags:?} }}
            actions = [
                {armor}
                {{ type = 'add_input_config', target = 'Pawn', context = 'keys' }},
                {{ type = 'add_abilities', target = 'Pawn', attributes.Mana = '$settings.mana', \
                   abilities = [{{ ability = 'bolt', input = 'Cast' }}] }},
            ]"
        );
        data("kit", &body)
    }
}

/// What one patch does. The variants are in the order in which a patch applies them.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Edit {
    SetMana(f64),
    MultiplyMana(f64),
    MultiplyWait(f64),
    SetCost(f64),
    MultiplyCost(f64),
    MultiplyCooldown(f64),
    RemoveArmor,
    AddKey(&'static str),
    AddTag(u8),
}

impl Edit {
    fn line(self) -> String {
        match self {
            Self::SetMana(value) => format!("set.'settings.mana' = {value}"),
            Self::MultiplyMana(factor) => format!("multiply.'settings.mana' = {factor}"),
            Self::MultiplyWait(factor) => format!("multiply.'settings.wait' = {factor}"),
            Self::SetCost(value) => format!("set.'abilities.bolt.cost.Mana' = {value}"),
            Self::MultiplyCost(factor) => format!("multiply.'abilities.bolt.cost.Mana' = {factor}"),
            Self::MultiplyCooldown(factor) => format!("multiply.'abilities.bolt.cooldown' = {factor}"),
            Self::RemoveArmor => "remove = ['actions.add_components']".to_owned(),
            Self::AddKey(key) => {
                format!("append.'input_contexts.keys.mappings' = [{{ action = 'Cast', key = '{key}' }}]")
            }
            Self::AddTag(tag) => format!("append.'abilities.bolt.grants_tags' = ['Tag{tag}']"),
        }
    }

    fn is_of_settings(self) -> bool {
        matches!(self, Self::SetMana(_) | Self::MultiplyMana(_) | Self::MultiplyWait(_))
    }

    fn make(self, kit: &mut Kit) {
        match self {
            Self::SetMana(value) => kit.mana = value,
            Self::MultiplyMana(factor) => kit.mana *= factor,
            Self::MultiplyWait(factor) => kit.wait *= factor,
            Self::SetCost(value) => kit.cost = value,
            Self::MultiplyCost(factor) => kit.cost *= factor,
            Self::MultiplyCooldown(factor) => kit.cooldown = Some(kit.cooldown.unwrap_or(kit.wait) * factor),
            Self::RemoveArmor => kit.has_armor = false,
            Self::AddKey(key) => kit.keys.push(key),
            Self::AddTag(tag) => kit.tags.push(format!("Tag{tag}")),
        }
    }
}

#[derive(Clone, Debug)]
struct Mod {
    name: String,
    priority: i32,
    edits: Vec<Edit>,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let factor = || prop::sample::select(vec![0.25, 0.5, 1.5, 3.0]);
    let each = (
        (20..200u8).prop_map(|value| Edit::SetMana(value.into())),
        factor().prop_map(Edit::MultiplyMana),
        factor().prop_map(Edit::MultiplyWait),
        (0..40u8).prop_map(|value| Edit::SetCost(value.into())),
        factor().prop_map(Edit::MultiplyCost),
        factor().prop_map(Edit::MultiplyCooldown),
        Just(Edit::RemoveArmor),
        prop::sample::select(vec!["E", "F"]).prop_map(Edit::AddKey),
        (0..3u8).prop_map(Edit::AddTag),
    );
    each.prop_flat_map(|(a, b, c, d, e, f, g, h, i)| {
        prop::sample::subsequence(vec![a, b, c, d, e, f, g, h, i], 1..5)
    })
}

/// Mods that fit together, in some order of enabling.
fn mods() -> impl Strategy<Value = Vec<Mod>> {
    let fitting = |drawn: Vec<(i32, Vec<Edit>)>| {
        let mut mods = Vec::<Mod>::new();
        for (at, (priority, mut edits)) in drawn.into_iter().enumerate() {
            edits.retain(|edit| {
                let alike =
                    |other: &&Mod| other.edits.iter().any(|it| discriminant(it) == discriminant(edit));
                !mods.iter().filter(alike).any(|other| match edit {
                    Edit::SetMana(_) | Edit::SetCost(_) => other.priority == priority,
                    _ => *edit == Edit::RemoveArmor,
                })
            });
            mods.push(Mod { name: format!("mod{at}"), priority, edits });
        }
        mods
    };
    prop::collection::vec((-1..2, edits()), 1..6).prop_map(fitting).prop_shuffle()
}

fn fork(mods: &[Mod]) -> Kit {
    let mut mods = Vec::from_iter(mods);
    mods.sort_by_key(|it| (it.priority, &it.name));
    let mut edits = Vec::from_iter(mods.iter().flat_map(|it| &it.edits));
    edits.sort_by_key(|edit| !edit.is_of_settings());
    let mut kit = Kit::new();
    for edit in edits {
        edit.make(&mut kit);
    }
    kit
}

fn start(kit: &Kit, mods: &[Mod]) -> Rig {
    let mut builder = Host::builder().manifest(kit.manifest());
    for Mod { name, priority, edits } in mods {
        let lines = Vec::from_iter(edits.iter().map(|edit| edit.line())).join("\n");
        builder = builder.manifest(patcher(name, "kit", &format!("priority = {priority}\n{lines}")));
    }
    let mut rig = Rig::new(builder, "pawn = 'Pawn'\nfeatures = ['kit']");
    for it in mods {
        rig.apply(Change::enable(&it.name));
    }
    rig
}

/// Taps keys, and gives every event and the state of the actors after each tap.
fn play(rig: &mut Rig, taps: &[(Key, u32)]) -> Vec<Value> {
    assert_eq!(rig.errors(), NONE);
    rig.forget_events();
    let mut seen = Vec::new();
    for &(key, pause) in taps {
        rig.press(key);
        rig.tick(1);
        rig.release(key);
        rig.tick(pause);
        seen.extend(rig.world.drain_json());
        seen.push(serde_json::to_value(rig.world.snapshot().actors).unwrap());
    }
    seen
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_patched_pack_plays_like_a_fork_and_like_the_original_once_the_patches_are_gone(
        mods in mods(),
        staying in 0..4usize,
        taps in prop::collection::vec((prop::sample::select(vec![Key::Q, Key::E, Key::F]), 1..20u32), 8..16),
    ) {
        prop_assert_eq!(play(&mut start(&Kit::new(), &mods), &taps), play(&mut start(&fork(&mods), &[]), &taps));
        for staying in [0, staying.min(mods.len())] {
            let (gone, left) = mods.split_at(mods.len() - staying);
            let mut rig = start(&Kit::new(), &mods);
            for it in gone {
                rig.apply(Change::disable(&it.name));
            }
            prop_assert_eq!(play(&mut rig, &taps), play(&mut start(&fork(left), &[]), &taps));
        }
    }
}
