//! Source packs, built by the real cargo.

use std::fs;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::game::{Game, Printed, repository, scratch};

pub const LIB: &str = "features/greeter/src/lib.rs";
pub const WORDS: &str = "words/src/lib.rs";

/// Counts its greetings, through reloads too.
pub const GREETER: &str = r#"
use playset_sdk::{Saved, prelude::*};

playset_sdk::export!(Greeter);

struct Greeter(u32);

impl Feature for Greeter {
    type Settings = playset_sdk::Value;

    fn stage(_: Self::Settings, registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.command("greet", "say hello", |this, _, names| {
            println!("a stray print");
            playset_sdk::tracing::info!("a log line");
            this.0 += 1;
            Ok(format!("{} {} {}", words::HELLO, names[0], this.0))
        })?;
        Ok(Self(0))
    }

    fn save(&self) -> Result<Option<Saved>> {
        Saved::new(1, &self.0).map(Some)
    }

    fn restore(&mut self, saved: Saved) -> Result<()> {
        saved.read().map(|count| self.0 = count)
    }
}
"#;

/// A game with one source pack, which uses a crate outside `features/`. It has one folder, so that its
/// dependencies are built once, and so one test at a time holds it.
pub fn studio() -> (MutexGuard<'static, ()>, Game) {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let game = Game::at(scratch("a studio"));
    let _ = fs::remove_dir_all(&game.root);
    let profiles = "[profile.dev]\ndebug = 'line-tables-only'\n[profile.dev.package.'*']\ndebug = false";
    game.write(
        "Cargo.toml",
        format!("[workspace]\nresolver = '3'\nmembers = ['features/greeter']\n{profiles}"),
    );
    game.write("Cargo.lock", fs::read(repository().join("Cargo.lock")).unwrap());
    game.write("words/Cargo.toml", package("words"));
    game.write(WORDS, "pub const HELLO: &str = \"hello\";");
    let sdk = repository().join("sdk/playset-sdk");
    let rest = format!(
        "[lib]\ncrate-type = ['cdylib']\n[dependencies]\nwords.path = '../../words'\nplayset-sdk.path = '{}'",
        sdk.display()
    );
    game.write("features/greeter/Cargo.toml", package("greeter") + &rest);
    game.write("features/greeter/feature.toml", "name = 'greeter'\nversion = '1.0.0'\n");
    game.write(LIB, GREETER);
    game.experience("main", &["greeter"]);
    (turn, game)
}

pub fn package(name: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2024'\n")
}

#[test]
fn a_source_pack_is_built_only_when_stale_and_its_output_stays_off_the_events() {
    let (_turn, game) = studio();
    let first = game.run("greet \"to you\"; help greet").ok();
    assert_eq!(first.messages("answer"), ["hello to you 1"]);
    assert!(first.messages("help")[0].contains("say hello"));
    for said in ["Building greeter", "a stray print", "[info greeter] a log line"] {
        assert!(first.stderr.contains(said), "{}", first.stderr);
    }
    assert_eq!(game.run("tick").ok().stderr, "");
    assert!(game.run("world lobby main; greet you").ok().stderr.contains("a log line world=lobby"));
}

#[test]
fn a_compile_error_is_shown_whole_and_plan_builds_nothing() {
    let (_turn, game) = studio();
    game.write(LIB, GREETER.replace("this.0 += 1", "this.0 = \"one\""));
    game.command(&["plan", "main"]).ok();
    let printed = game.command(&["check"]).refused(&[
        "`greeter` does not compile",
        "E0308",
        "src/lib.rs:15",
        "\"one\"",
    ]);
    assert_eq!(printed.all("error").len(), 1);
    assert_eq!(printed.all("error")[0]["feature"], "greeter");
}

#[test]
fn a_manifest_that_names_no_library_gets_one_when_shipped() {
    let (_turn, game) = studio();
    let out = Game::at(game.root.join("dist"));
    game.command(&["dist", out.root.to_str().unwrap(), "--profile", "dev"]).ok();
    assert_eq!(out.run("greet you").ok().messages("answer"), ["hello you 1"]);
}

fn with_crate(manifest: &str) -> Game {
    let game = Game::new();
    game.feature("odd", "1.0.0", "");
    game.write("features/odd-1.0.0/Cargo.toml", format!("{}{manifest}\n[workspace]", package("odd")));
    game.write("features/odd-1.0.0/src/lib.rs", "");
    game
}

#[test]
fn a_crate_that_cannot_be_a_pack_says_why() {
    with_crate("").run("enable odd").refused(&["cdylib"]);
    with_crate("[oops").run("enable odd").refused(&["odd 1.0.0", "Cargo.toml:5"]);
}

#[test]
fn two_versions_of_one_name_cannot_both_be_source() {
    let game = with_crate("");
    game.feature("odd", "2.0.0", "");
    game.write("features/odd-2.0.0/Cargo.toml", package("odd"));
    game.run("enable odd").refused(&["more than one version", "odd-1.0.0", "odd-2.0.0"]);
}

#[test]
fn without_cargo_it_says_what_to_install() {
    let game = with_crate("");
    let output = game.playset(&["check", "--json"]).env_remove("CARGO").env("PATH", &game.root).output();
    Printed::of(output.unwrap()).refused(&["cargo", "not installed", "rustup"]);
}

#[test]
#[cfg(unix)]
fn an_interrupt_cancels_a_build() {
    let game = with_crate("[lib]\ncrate-type = ['cdylib']");
    game.experience("main", &["odd"]);
    // It builds for as long as the test's folder exists.
    let endless = r#"fn main() {
        std::fs::write("started", "").unwrap();
        while std::path::Path::new("started").exists() { std::thread::sleep(std::time::Duration::from_millis(50)) }
    }"#;
    game.write("features/odd-1.0.0/build.rs", endless);
    let mut command = game.playset(&["run", "--ticks", "1", "--json"]);
    command.env("CARGO_TARGET_DIR", game.root.join("target")).stdout(std::process::Stdio::piped());
    let mut process = crate::game::Process(command.spawn().unwrap());
    while !game.root.join("features/odd-1.0.0/started").exists() {
        assert!(process.0.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert_eq!(process.signal("INT"), Some(1));
    assert!(std::io::read_to_string(process.0.stdout.take().unwrap()).unwrap().contains("canceled"));
}
