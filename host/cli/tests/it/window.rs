//! The real window, on a display of its own, driven by real key presses and clicks.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;

use crate::game::{Game, Live, NO_DISPLAY, Printed, Process};

/// Two minutes of ticks.
const PATIENCE: u64 = 7200;
/// The middle of the first mode's button, and of the first feature's tick box.
const MODES: Grid = Grid { first: [1080, 34], step: [109, 20], columns: 3 };
const FEATURES: Grid = Grid { first: [1038, 93], step: [163, 20], columns: 2 };

struct Grid {
    first: [usize; 2],
    step: [usize; 2],
    columns: usize,
}

impl Grid {
    /// Where a name is, among those of the files in this folder.
    fn place(&self, game: &Game, folder: &str, name: &str) -> String {
        let paths = fs::read_dir(game.root.join(folder)).unwrap().map(|entry| entry.unwrap().path());
        let stems = paths.map(|path| path.file_stem().unwrap().to_owned());
        let index = stems.filter(|other| other != "sets" && other.to_str().unwrap() < name).count();
        let [x, y] = self.first;
        format!("{} {}", x + index % self.columns * self.step[0], y + index / self.columns * self.step[1])
    }
}

struct Desk {
    game: Live,
    display: String,
    /// All that the game has printed.
    events: Vec<Value>,
    _server: Process,
}

impl Desk {
    fn open(command: Command) -> Option<Self> {
        Self::with_layout(command, "us")
    }

    fn with_layout(mut command: Command, layout: &str) -> Option<Self> {
        let is_missing = |tool: &&str| Command::new(tool).arg("-help").output().is_err();
        if let Some(tool) = ["Xvfb", "xdotool"].into_iter().find(is_missing) {
            assert!(!env::var("CI").is_ok_and(|ci| ci == "true"), "CI must install {tool}");
            #[expect(clippy::explicit_write, reason = "the harness would hide `eprintln!`")]
            writeln!(io::stderr(), "\nSKIPPED the test of the window: {tool} is not installed").unwrap();
            return None;
        }
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1360x800x24".split(' '));
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb did not start").unwrap());
        assert!(Command::new("setxkbmap").env("DISPLAY", &display).arg(layout).status().unwrap().success());
        command.env_remove(NO_DISPLAY).env_remove("WAYLAND_DISPLAY");
        command.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1");
        Some(Self { game: Live::start(&mut command), display, events: Vec::new(), _server: server })
    }

    #[track_caller]
    fn act(&mut self, words: &str) -> &mut Self {
        let status = Command::new("xdotool").env("DISPLAY", &self.display).args(words.split(' ')).status();
        assert!(status.unwrap().success(), "xdotool {words}");
        self
    }

    /// Waits for an event with these fields, and gives all up to it.
    #[track_caller]
    fn until(&mut self, fields: &[(&str, &str)]) -> Printed {
        let fits = |event: &Value| fields.iter().all(|&(key, value)| event[key] == value);
        // The world never falls silent, so the wait is bounded in its own ticks.
        let tick = |event: &Value| event["tick"].as_u64().unwrap_or_default();
        let last = self.events.last().map_or(0, tick) + PATIENCE;
        let printed =
            self.game.until(|event| fits(event) || event["event"] == "error" || tick(event) > last).ok();
        assert!(printed.events.last().is_some_and(fits), "no event with {fields:?} came");
        self.events.extend(printed.events.iter().cloned());
        printed
    }

    /// Types into the window's console, whose key has the code 49 on every layout.
    #[track_caller]
    fn command(&mut self, word: &str) -> &mut Self {
        self.act("key 49").act(&format!("type {word}")).act("key Return Escape")
    }

    #[track_caller]
    fn state(&mut self) -> Value {
        self.command("state").until(&[("event", "state")]).events.pop().unwrap()
    }
}

fn rockets(state: &Value) -> usize {
    state["actors"].as_object().unwrap().values().filter(|actor| actor["class"] == "Projectile").count()
}

#[test]
fn a_player_moves_fires_unticks_a_feature_and_switches_mode_and_the_replay_is_the_same() {
    // However slow the machine, nobody shoots the player, the round goes on and the rocket stays in the air.
    let game = Game::sample();
    for (pack, old, new) in [
        ("bots", "count = 7", "count = 0"),
        ("elimination", "time_limit = 240.0", "time_limit = 9000.0"),
        ("rocket_launcher", "speed = 14.0", "speed = 0.001"),
    ] {
        let manifest = format!("features/{pack}/feature.toml");
        assert!(game.read(&manifest).contains(old));
        game.write(&manifest, game.read(&manifest).replace(old, new));
    }
    // With the dungeon's packs, the list of features would have to be scrolled.
    fs::remove_file(game.root.join("experiences/dungeon.toml")).unwrap();
    for pack in ["dungeon", "fire_ring", "loot", "monsters", "mystic"] {
        fs::remove_dir_all(game.root.join("features").join(pack)).unwrap();
    }
    let recording = game.root.join("match.jsonl").to_str().unwrap().to_owned();
    let Some(mut desk) = Desk::open(game.playset(&["run", "elimination", "--record", &recording])) else {
        return;
    };
    desk.until(&[("event", "round"), ("what", "started")]);
    desk.act("search --sync --onlyvisible --name Playset windowfocus --sync").act("mousemove 510 370");

    let x = |state: Value| state["actors"]["player"]["position"][0].as_f64().unwrap();
    let start = x(desk.state());
    desk.act("keydown a").until(&[("action", "Move"), ("phase", "triggered")]);
    desk.act("keyup a").until(&[("action", "Move"), ("phase", "completed")]);
    assert!(x(desk.state()) < start);

    // Each of these taps is far shorter than a frame.
    desk.act("click 1").until(&[("weapon", "rifle"), ("what", "fired")]);
    desk.act("key q").until(&[("weapon", "rocket_launcher"), ("what", "equipped")]);
    desk.act("mousedown 1").until(&[("weapon", "rocket_launcher"), ("what", "fired")]);
    assert!(rockets(&desk.act("mouseup 1").state()) > 0);

    let tick_box = FEATURES.place(&game, "features", "rocket_launcher");
    let unticked = desk.act(&format!("mousemove {tick_box} click 1")).until(&[("event", "committed")]);
    assert_eq!(unticked.all("committed")[0]["change"], "disable rocket_launcher --cascade");
    assert_eq!(rockets(&desk.state()), 0);
    assert!(!desk.events.iter().any(|event| event["name"] == "Cue.Explosion"));

    let button = MODES.place(&game, "experiences", "control");
    desk.act(&format!("mousemove {button} click 1")).until(&[("event", "committed")]);
    assert_eq!(desk.state()["experience"], "control");
    assert!(desk.command("quit").game.process.0.wait().unwrap().success());

    let replayed = game.command(&["run", "--replay", &recording, "--headless"]).ok();
    // A load is announced when it begins, which a replay does not wait for.
    let telling =
        |events: &[Value]| Vec::from_iter(events.iter().filter(|e| e["state"] != "loading").cloned());
    let (played, replayed) = (telling(&desk.events), telling(&replayed.events));
    assert_eq!(played.iter().zip(&replayed).find(|(played, replayed)| played != replayed), None);
    assert!(replayed.len() >= played.len());
}

#[test]
fn caps_lock_the_number_pad_and_the_clipboards_keys_reach_the_game_while_ctrl_is_down() {
    let game = Game::new();
    let mapped = ["C", "V", "X", "CapsLock", "Numpad1", "NumpadAdd", "NumpadEnter"]
        .map(|key| format!("{{ action = 'Use{key}', key = '{key}' }}"))
        .join(", ");
    let keys = format!(
        "input_actions = {{ UseC = {{}}, UseV = {{}}, UseX = {{}}, UseCapsLock = {{}}, \
         UseNumpad1 = {{}}, UseNumpadAdd = {{}}, UseNumpadEnter = {{}} }}\n\
         input_contexts.keys.mappings = [{mapped}]\n\
         actions = [{{ type = 'add_input_config', target = 'Pawn', context = 'keys' }}]"
    );
    game.feature("keys", "1.0.0", &keys);
    game.experience("main", &["keys"]);
    let Some(mut desk) = Desk::open(game.playset(&["run", "main"])) else { return };
    desk.until(&[("event", "experience"), ("state", "loaded")]);
    desk.act("search --sync --onlyvisible --name Playset windowfocus --sync").act("keydown Control_L");
    for (key, action) in [
        ("c", "UseC"),
        ("v", "UseV"),
        ("x", "UseX"),
        ("Caps_Lock", "UseCapsLock"),
        ("KP_End", "UseNumpad1"),
        ("KP_Add", "UseNumpadAdd"),
        ("KP_Enter", "UseNumpadEnter"),
    ] {
        desk.act(&format!("key {key}")).until(&[("action", action), ("phase", "started")]);
    }
}

#[test]
fn a_key_and_an_option_that_are_changed_by_clicking_hold_after_a_restart_on_either_layout() {
    // The key right of L.
    for (layout, key) in [("us", "semicolon"), ("de", "odiaeresis")] {
        let game = Game::new();
        let keys = "player_options.speed = { default = 1, min = 0, max = 4, step = 1 }\n\
                    input_actions.Turn = { value = 'axis1', modifiers = [{ type = 'scale', by = '$player.speed' }] }\n\
                    input_contexts.keys.mappings = [{ action = 'Turn', key = 'T' }]\n\
                    actions = [{ type = 'add_input_config', target = 'Pawn', context = 'keys' }]";
        game.feature("keys", "1.0.0", keys);
        game.experience("main", &["keys"]);
        let start = || {
            let mut desk = Desk::with_layout(game.playset(&["run", "main"]), layout)?;
            desk.until(&[("event", "experience"), ("state", "loaded")]);
            desk.act("search --sync --onlyvisible --name Playset windowfocus --sync").state();
            Some(desk)
        };
        let Some(mut desk) = start() else { return };
        // The button in the corner, the action's first key, three quarters of the slider, and Close. A line in
        // the console waits for the frames that each needs, and on the German layout follows a dead key.
        for step in
            ["950 27 click 1", &format!("350 136 click 1 key {key}"), "452 164 click 1", "870 731 click 1"]
        {
            desk.act(&format!("mousemove {step}")).command("option").until(&[("event", "options")]);
        }
        assert!(desk.events.iter().all(|event| event["event"] != "input"));
        assert!(desk.command("quit").game.process.0.wait().unwrap().success());

        let mut desk = start().unwrap();
        let listed = desk.command("rebind").until(&[("event", "bindings")]);
        assert_eq!(listed.messages("bindings"), ["Turn: Semicolon"]);
        let played = desk.act(&format!("key {key}")).until(&[("action", "Turn"), ("phase", "triggered")]);
        assert_eq!(played.all("input")[0]["value"][0], 3.0);
    }
}

#[test]
fn the_front_ends_menu_takes_a_click() {
    let game = Game::sample();
    let Some(mut desk) = Desk::open(game.playset(&["run", "front_end"])) else { return };
    desk.until(&[("event", "experience"), ("state", "loaded")]);
    desk.act("search --sync --onlyvisible --name Playset windowfocus --sync").state();
    let switched =
        desk.act("mousemove 510 370 click 1").until(&[("event", "experience"), ("state", "loading")]);
    assert_ne!(
        switched.all("experience").last().unwrap()["name"],
        "elimination",
        "the cursor is on that row"
    );
}

#[test]
fn where_no_window_can_be_had_one_line_says_so_and_the_bots_finish_a_match() {
    let game = Game::sample();
    let manifest = "features/elimination/feature.toml";
    game.write(manifest, game.read(manifest).replace("score_limit = 25", "score_limit = 2"));
    let (none, broken) = ("there is no display", "no window can be opened");
    for (hidden, display, reason) in [("", "", none), ("1", "nonsense", none), ("", "nonsense", broken)] {
        let mut command = game.playset(&["run", "elimination"]);
        let output = command
            .env(NO_DISPLAY, hidden)
            .env("DISPLAY", display)
            .env_remove("WAYLAND_DISPLAY")
            .output()
            .unwrap();
        let [text, notes] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success() && notes.lines().count() == 1 && notes.contains(reason), "{notes}");
        let last = text.lines().last().unwrap();
        assert!(last.starts_with("Final score: ") && last.contains(" 2"), "{text}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_wayland_alone_the_advice_is_for_a_player() {
    let game = Game::with_jetpack();
    let mut command = game.playset(&["run", "main", "--listen", "127.0.0.1:0", "--insecure"]);
    let output =
        command.env_remove(NO_DISPLAY).env("DISPLAY", "").env("WAYLAND_DISPLAY", "absent").output().unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(notes.contains("needs X11 or XWayland") && notes.contains("--headless"), "{notes}");
}
