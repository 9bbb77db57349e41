//! A game folder to run the program on, and what the program prints.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

/// Only a hang takes this long. It allows for a cold build on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(900);

/// A data pack: Space flies, for 10 of 100 fuel.
pub const JETPACK: &str = r#"
input_actions.Fly.triggers = [{ type = "pressed" }]
input_contexts.jet.mappings = [{ action = "Fly", key = "Space" }, { action = "Fly", key = "PadSouth" }]
abilities.fly = { cost = { Fuel = 10 }, cooldown = 1.0 }
effects.leak.modifiers = [{ attribute = "Fuel", op = "add", value = -100 }]
actions = [
  { type = "add_input_config", target = "Pawn", context = "jet" },
  { type = "add_abilities", target = "Pawn", attributes = { Fuel = 100 }, abilities = [{ ability = "fly", input = "Fly" }], tags = ["Gear"] },
]
"#;

pub const NO_DISPLAY: &str = "PLAYSET_NO_DISPLAY";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// A place that outlasts the tests, so that builds are reused.
pub fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// The program, with no display. Packs get a target folder of their own, since building one in the
/// workspace's would replace a library that other tests link.
pub fn playset() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_playset"));
    command.env("CARGO_TARGET_DIR", scratch("packs")).env(NO_DISPLAY, "1");
    command.stdin(Stdio::null());
    command
}

pub struct Game {
    pub root: PathBuf,
    _folder: Option<TempDir>,
}

impl Game {
    /// One with an experience `main` that gives the player a pawn and nothing else.
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in(scratch("")).unwrap();
        let game = Self { root: folder.path().join("a game"), _folder: Some(folder) };
        fs::create_dir_all(game.root.join("features")).unwrap();
        game.experience("main", &[]);
        game
    }

    /// One whose `main` has the jetpack.
    pub fn with_jetpack() -> Self {
        let game = Self::new();
        game.feature("jetpack", "1.0.0", JETPACK);
        game.experience("main", &["jetpack"]);
        game
    }

    /// A copy of the sample game, with its real libraries. They are built once.
    pub fn sample() -> Self {
        static BUILT: LazyLock<Game> = LazyLock::new(|| {
            let built = Game::at(scratch("sample"));
            Game::at(repository()).command(&["dist", built.root.to_str().unwrap(), "--profile", "dev"]).ok();
            built
        });
        let game = Self::new();
        fs::remove_file(game.root.join("experiences/main.toml")).unwrap();
        for folder in ["features", "experiences"] {
            copy(&BUILT.root.join(folder), &game.root.join(folder));
        }
        game
    }

    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), _folder: None }
    }

    /// Saves in one step, so that a watcher sees one save however busy the machine is.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        playset_catalog::write_atomically(self.root.join(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Writes `features/NAME-VERSION/feature.toml`.
    pub fn feature(&self, name: &str, version: &str, body: &str) {
        let manifest = format!("name = '{name}'\nversion = '{version}'\n{body}");
        self.write(&format!("features/{name}-{version}/feature.toml"), manifest);
    }

    pub fn experience(&self, name: &str, features: &[&str]) {
        self.write(
            &format!("experiences/{name}.toml"),
            format!("pawn = 'Pawn.Hero'\nfeatures = {features:?}\n"),
        );
    }

    pub fn playset(&self, arguments: &[&str]) -> Command {
        let mut command = playset();
        command.args(arguments).arg("--root").arg(&self.root);
        command
    }

    /// Runs a command with `--json`.
    pub fn command(&self, arguments: &[&str]) -> Printed {
        Printed::of(self.playset(arguments).arg("--json").output().unwrap())
    }

    /// A command with `--json`, in a shell that first sets limits.
    #[cfg(target_os = "linux")]
    pub fn under(&self, limits: &str, arguments: &[&str]) -> Command {
        let (program, mut shell) = (self.playset(arguments), Command::new("sh"));
        shell.arg("-c").arg(format!("{limits}; exec \"$0\" \"$@\" --json"));
        shell.arg(program.get_program()).args(program.get_args()).stdin(Stdio::null());
        shell.env(NO_DISPLAY, "1");
        shell
    }

    /// Runs a command that must succeed without `--json`, and gives its standard output.
    pub fn text(&self, arguments: &[&str]) -> String {
        let output = self.playset(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Saves commands that semicolons separate as `script.txt`, and gives its path.
    pub fn script(&self, commands: &str) -> String {
        self.write("script.txt", commands.replace("; ", "\n"));
        self.root.join("script.txt").to_str().unwrap().to_owned()
    }

    /// Runs such commands on `main`.
    pub fn run(&self, commands: &str) -> Printed {
        self.command(&["run", "main", "--script", &self.script(commands)])
    }

    /// Starts a command with `--json`, to talk to while it runs.
    pub fn live(&self, arguments: &[&str]) -> Live {
        Live::start(&mut self.playset(arguments))
    }
}

pub fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
    }
}

/// The events that a command printed.
#[derive(Debug)]
pub struct Printed {
    pub status: Option<i32>,
    pub events: Vec<Value>,
    pub stderr: String,
}

impl Printed {
    /// Panics if standard output holds anything but events.
    pub fn of(output: Output) -> Self {
        let events = String::from_utf8(output.stdout).unwrap().lines().map(event).collect();
        Self {
            status: output.status.code(),
            events,
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["event"] == kind).collect()
    }

    pub fn messages(&self, kind: &str) -> Vec<&str> {
        self.all(kind).iter().map(|event| event["message"].as_str().unwrap()).collect()
    }

    /// For each `state`, its features as `name version`, joined by commas.
    pub fn features(&self) -> Vec<String> {
        let shown = |feature: &Value| format!("{} {}", feature["name"], feature["version"]).replace('"', "");
        let of = |state: &&Value| {
            Vec::from_iter(state["features"].as_array().unwrap().iter().map(shown)).join(", ")
        };
        self.all("state").iter().map(of).collect()
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        let errors = self.messages("error");
        assert!(
            self.status == Some(0) && errors.is_empty(),
            "{:?}\n{}\n{}",
            self.status,
            errors.join("\n"),
            self.stderr
        );
        self
    }

    /// It failed, and one error holds all these words.
    #[track_caller]
    pub fn refused(self, words: &[&str]) -> Self {
        let errors = self.messages("error");
        assert!(
            errors.iter().any(|error| words.iter().all(|word| error.contains(word))),
            "{words:?} in {errors:#?}"
        );
        assert_eq!(self.status, Some(1));
        self
    }
}

fn event(line: &str) -> Value {
    let event: Value = serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"));
    assert!(event["event"].is_string(), "not an event: {line}");
    event
}

/// A child that ends with its test.
pub struct Process(pub Child);

impl Process {
    /// Sends a signal such as `INT`, and gives the exit status, which is `None` if the signal killed it.
    #[cfg(unix)]
    pub fn signal(&mut self, signal: &str) -> Option<i32> {
        assert!(
            Command::new("sh")
                .arg("-c")
                .arg(format!("kill -{signal} {}", self.0.id()))
                .status()
                .unwrap()
                .success()
        );
        self.0.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Live {
    pub process: Process,
    lines: Receiver<String>,
}

impl Live {
    /// Starts a command with `--json`.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.arg("--json").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Live { process: Process(child), lines }
    }

    /// Sends commands that semicolons separate, then `state`, and gives the events up to that.
    #[track_caller]
    pub fn send(&mut self, commands: &str) -> Printed {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{}\nstate", commands.replace("; ", "\n")).unwrap();
        self.until(|event| event["event"] == "state")
    }

    /// Gives the events up to the first that is `wanted`. The status is 1 if an error is among them.
    #[track_caller]
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Printed {
        let mut events = Vec::new();
        while !events.last().is_some_and(&wanted) {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => events.push(event(&line)),
                Err(error) => panic!("{error}, after {events:#?}"),
            }
        }
        let failed = events.iter().any(|event| event["event"] == "error");
        Printed { status: Some(failed.into()), events, stderr: String::new() }
    }

    /// Gives the events up to the next commit or error.
    #[track_caller]
    pub fn outcome(&mut self) -> Printed {
        self.until(|event| event["event"] == "committed" || event["event"] == "error")
    }
}
