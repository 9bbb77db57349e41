//! A module that hands the host whatever it is told to. The fuzz target `wire` uses this file too.

use std::fmt::Write;
use std::fs;
use std::sync::LazyLock;

use playset::{Change, Host, HostBuilder, Loading, Name, PlayerKind, WorldConfig};
use playset_abi::Stamp;
use playset_abi::code::hook;
use playset_abi::wire::{Misuse, Names};
use tempfile::TempDir;

const MANIFEST: &str = "name = 'puppet'\nversion = '1.0.0'\nlibrary = 'puppet'\npermissions = ['change_mode']
    uses = { scene = '1', mill = { version = '1', optional = true } }
    effects.glow = { duration = 1.0, modifiers = [{ attribute = 'Health', value = { caller = 'Health', default = 1 } }] }
    abilities.trick = { cooldown = 1.0 }
    actions = [{ type = 'add_abilities', target = 'Pawn', attributes.Health = 9, abilities = [{ ability = 'trick' }] }]";
/// The words of one call. A script's step has the function, a flag, and these.
const ARGUMENTS: usize = 14;
/// Where its texts and its scripts are. The frame is at 1024, the message at 1280, and its reply at 32768.
const DATA: usize = 4096;
const DATA_SIZE: usize = 24 << 10;
const FILLER: u8 = b'~';

static FUNCTIONS: LazyLock<Vec<String>> = LazyLock::new(|| {
    struct Unused;
    impl Names for Unused {
        fn at(&mut self, _: u32, _: &[u8]) -> Result<Name, Misuse> {
            Err(Misuse::OutOfBounds)
        }

        fn number(&mut self, _: Name) -> u32 {
            0
        }
    }
    playset_abi::capability::functions::<Unused>()
        .iter()
        .map(|it| format!("{}.{}", it.table, it.name))
        .collect()
});

/// A module with a pack's stamp and exports. `call` is the body of `playset_call`.
pub fn module(items: &str, create: &str, call: &str) -> Vec<u8> {
    let mut stamp = [&b"PLAYSET\0\x01\0\0\0\0puppet\0"[..], b"1.0.0"].concat();
    stamp.resize(Stamp::SIZE, 0);
    let stamp: String = stamp.iter().map(|byte| format!("\\{byte:02x}")).collect();
    let text = format!(
        r#"(module {items} (memory (export "memory") 2) (@custom "playset_stamp" "{stamp}")
        (func $blank (result i32) (memory.fill (i32.const 1024) (i32.const 0) (i32.const 40)) (i32.const 0))
        (func (export "playset_frame") (result i32) (i32.const 1024))
        (func (export "playset_destroy") (result i32) (call $blank))
        (func (export "playset_pack_puppet@1.0.0") (result i32) {create})
        (func (export "playset_call") (result i32) {call}))"#
    );
    wat::parse_str(text).unwrap()
}

/// It runs one script as it is staged, and another for each hook and each start of its ability. A step with no
/// function ends a script, and is the answer if it has the flag. Otherwise the reply has a line for each call.
static PUPPET: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (mut items, mut table) = (String::new(), String::new());
    for (at, function) in FUNCTIONS.iter().enumerate() {
        write!(items, r#"(import "playset" "{function}" (func $f{at} (result i32)))"#).unwrap();
        write!(table, " $f{at}").unwrap();
    }
    let filler = String::from_utf8(vec![FILLER; DATA_SIZE]).unwrap();
    items += &format!(
        r#"(import "playset" "fetch" (func $fetch (param i32)))
        (table funcref (elem $blank {table})) (data (i32.const {DATA}) "{filler}")
        (func $run (param $step i32) (result i32) (local $out i32) (local $token i64)
          (local.set $out (i32.const 32768)) (local.set $token (i64.load (i32.const 1328)))
          (loop $next
            (memory.copy (i32.const 1024) (i32.add (local.get $step) (i32.const 16)) (i32.const 112))
            (if (i32.eqz (i32.load (local.get $step))) (then
              (if (i32.load offset=8 (local.get $step))
                (then (return (i32.sub (i32.load offset=8 (local.get $step)) (i32.const 1)))))
              (i32.store (i32.const 1056) (i32.const 32768))
              (i32.store (i32.const 1060) (i32.sub (local.get $out) (i32.const 32768)))
              (return (i32.const 0))))
            (if (i32.load offset=8 (local.get $step)) (then (i64.store (i32.const 1024) (local.get $token))))
            (if (call_indirect (result i32) (i32.load (local.get $step))) (then
              (call $fetch (local.get $out))
              (local.set $out (i32.add (local.get $out) (i32.load (i32.const 1032))))))
            (i32.store8 (local.get $out) (i32.const 10))
            (local.set $out (i32.add (local.get $out) (i32.const 1)))
            (local.set $step (i32.add (local.get $step) (i32.const 128)))
            (br $next))
          (unreachable))"#
    );
    let call = format!(
        "(if (result i32) (i32.or (i32.eq (i32.load (i32.const 1280)) (i32.const 2)) (i32.eq (i32.load (i32.const 1280)) (i32.const 8)))
          (then (call $run (i32.load (i32.const {})))) (else (call $blank)))",
        DATA + 4
    );
    module(&items, &format!("(call $run (i32.load (i32.const {DATA})))"), &call)
});

/// A game folder whose pack `puppet` is this module.
pub fn game(builder: HostBuilder, module: &[u8]) -> (TempDir, HostBuilder) {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("puppet");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("feature.toml"), MANIFEST).unwrap();
    fs::write(folder.join("puppet.wasm"), module).unwrap();
    let builder = builder.pack_folder(root.path()).experience("main", "pawn = 'Pawn'");
    (root, builder)
}

pub struct Puppet {
    data: Vec<u8>,
    /// For staging and for play.
    scripts: [Vec<u64>; 2],
}

impl Default for Puppet {
    /// One that declares the command `go`.
    fn default() -> Self {
        let mut puppet = Self::blank();
        let go = puppet.name("go");
        puppet.stage("StageV1.declare", &[hook::COMMAND.into(), go]);
        puppet
    }
}

impl Puppet {
    /// One that declares nothing.
    pub fn blank() -> Self {
        Self { data: vec![0; 8], scripts: Default::default() }
    }

    /// The word for these bytes.
    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> u64 {
        let word = (DATA + self.data.len()) as u64 | (bytes.as_ref().len() as u64) << 32;
        self.data.extend(bytes.as_ref());
        word
    }

    /// The word for a name.
    pub fn name(&mut self, text: impl AsRef<[u8]>) -> u64 {
        let entry = self.bytes(text).to_le_bytes();
        self.bytes(entry) as u32 as u64
    }

    pub fn stage(&mut self, function: &str, words: &[u64]) {
        self.step(0, Self::number(function), 0, words);
    }

    pub fn call(&mut self, function: &str, words: &[u64]) {
        self.step(1, Self::number(function), 0, words);
    }

    pub fn answer(&mut self, status: u64, words: &[u64]) {
        self.step(1, 0, status + 1, words);
    }

    fn number(function: &str) -> usize {
        1 + FUNCTIONS.iter().position(|known| known == function).expect(function)
    }

    fn step(&mut self, script: usize, function: usize, flag: u64, words: &[u64]) {
        let words = words.iter().copied().chain([0; ARGUMENTS]).take(ARGUMENTS);
        self.scripts[script].extend([function as u64, flag].into_iter().chain(words));
    }

    pub fn module(mut self) -> Vec<u8> {
        for script in 0..2 {
            self.step(script, 0, 0, &[]);
            let place =
                self.bytes(Vec::from_iter(self.scripts[script].iter().flat_map(|word| word.to_le_bytes())));
            self.data[script * 4..][..4].copy_from_slice(&(place as u32).to_le_bytes());
        }
        let mut module = PUPPET.clone();
        let at = module.windows(64).position(|window| window == [FILLER; 64]).unwrap();
        module[at..][..DATA_SIZE][..self.data.len()].copy_from_slice(&self.data);
        module
    }

    /// Each step takes a byte for its function, one for its kind, and one to choose each word.
    fn from_bytes(bytes: &[u8]) -> Self {
        let mut puppet = Self::default();
        let position = <dyn playset::services::Scene as playset::sdk::Interface>::keys().method(1).as_str();
        let names = ["Health", "Pawn", "glow", "trick", "", "main", "puppet", "scene", position, "spawned"];
        let names = names.map(|name| puppet.name(name));
        let texts = ["{}", "{\"a\":[1]}", "{", "player", "../x", "puppet"].map(|text| puppet.bytes(text));
        let numbers = [0.5, -3.0, 1e300, 1e-300, f64::NAN, f64::INFINITY].map(f64::to_bits);
        puppet.stage("StageV1.declare", &[hook::ABILITY.into(), names[3]]);
        for step in bytes.as_chunks::<{ 2 + ARGUMENTS }>().0.iter().take(40) {
            let raw = puppet.bytes(step);
            let word = |&byte: &u8| match usize::from(byte % 32) {
                choice if byte < 128 => names[choice % names.len()],
                choice if byte < 160 => choice as u64 % 2,
                choice if byte < 192 => choice as u64 % 24,
                choice if byte < 224 => texts[choice % texts.len()],
                choice @ 0..12 => numbers[choice % numbers.len()],
                choice @ 12..20 => 1 << 32 | (choice as u64 - 12),
                20..28 => raw,
                28 => u64::MAX,
                _ => u64::from_le_bytes(step.as_chunks().0[1]),
            };
            let (function, words) =
                (1 + usize::from(step[0]) % FUNCTIONS.len(), Vec::from_iter(step[2..].iter().map(word)));
            match step[1] {
                0..8 => puppet.answer(u64::from(step[1] % 2), &words),
                8..40 => puppet.step(0, function, 0, &words),
                kind => puppet.step(1, function, u64::from(kind < 60), &words),
            }
        }
        puppet
    }
}

/// Plays the puppet that these bytes describe. The host must not panic, and must keep nothing of it.
pub fn exercise(bytes: &[u8]) {
    let (_folder, game) = game(playset_arena::install(Host::builder()), &Puppet::from_bytes(bytes).module());
    let game =
        game.sandbox_limits(|it| (it.fuel_per_tick, it.actors) = (1_000_000, 200)).permit(|_, _| false);
    let mut world = game.build().unwrap().world(WorldConfig::default().loading(Loading::Blocking));
    world.add_player(PlayerKind::Local);
    world.apply(Change::switch("main")).unwrap();
    if world.apply(Change::enable("puppet")).is_ok() {
        let said = format!("{:?}", world.run_command("go", &[]));
        assert!(!said.contains("the host panicked"), "{said}");
        _ = world.edit(|cx| cx.find("player").map(|pawn| cx.activate(pawn, "trick")));
        (0..3).for_each(|_| world.tick());
        world.snapshot();
        _ = world.apply(Change::disable("puppet"));
    }
    world.drain_json();
    world.unload();
    assert_eq!(world.ledger().len(), 0);
}
