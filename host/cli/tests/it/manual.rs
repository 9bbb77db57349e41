//! Runs the manual's TOML samples, console scripts and commands. Each page gets a copy of the sample game.

use std::fs;
use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::game::{Game, NO_DISPLAY, Printed, repository};

/// It is followed step by step in `studio.rs`.
const TUTORIAL: &str = "first-pack.md";

/// How the commands begin that need what a test does not have.
const OUT_OF_REACH: &[(&str, &str)] = &[("docker ", "a container engine"), ("kubectl ", "a cluster")];

/// How those begin that take minutes, and want a quiet machine.
const SLOW: [&str; 3] = ["cargo bench ", "tests/peers/run", "cargo test --release -p playset-speed "];

struct Page {
    path: PathBuf,
    text: String,
}

fn pages() -> Vec<Page> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "ARCHITECTURE.md"].map(|name| repository().join(name)));
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.map(|path| Page { text: fs::read_to_string(&path).unwrap(), path }).collect()
}

impl Page {
    fn blocks(&self, language: &'static str) -> impl Iterator<Item = &str> {
        let blocks = self.text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        blocks
            .filter(move |(label, _)| *label == language && !self.path.ends_with(TUTORIAL))
            .map(|block| block.1)
    }

    fn prose(&self) -> String {
        self.text.split("```").step_by(2).collect()
    }
}

#[track_caller]
fn assert_ran(printed: &Printed, page: &Page, sample: &str) {
    let errors = printed.messages("error").join("\n");
    assert!(printed.status == Some(0), "{}:\n{sample}\n{errors}\n{}", page.path.display(), printed.stderr);
}

#[test]
fn every_toml_sample_loads() {
    for page in pages() {
        for sample in page.blocks("toml") {
            let named = sample.strip_prefix("# ").and_then(|rest| rest.split_once('\n'));
            if let Some((file, part)) = named.filter(|(file, _)| repository().join(file).is_file()) {
                assert!(
                    fs::read_to_string(repository().join(file)).unwrap().contains(part),
                    "{file}: {part}"
                );
                continue;
            }
            let (game, keys) = (Game::sample(), sample.parse::<toml::Table>().unwrap());
            let mut mode = "explore";
            let mut script = "tick".to_owned();
            if let Some(name) = keys.get("name").and_then(toml::Value::as_str) {
                game.write(&format!("features/{name}/feature.toml"), sample);
                script = format!("enable {name}; tick");
            } else if keys.contains_key("blocks") {
                game.write("overrides.toml", sample);
            } else if keys.contains_key("bindings") {
                game.write("bindings.toml", sample);
            } else {
                game.write("experiences/sample.toml", sample);
                mode = "sample";
            }
            assert_ran(&game.command(&["run", mode, "--script", &game.script(&script)]), &page, sample);
        }
    }
}

#[test]
fn every_console_sample_passes() {
    for page in pages() {
        for sample in page.blocks("playset") {
            let game = Game::sample();
            assert_ran(&game.command(&["run", "explore", "--script", &game.script(sample)]), &page, sample);
        }
    }
}

/// Puts a server in the background and lets a client leave once it has played, both on a free loopback port.
fn unattended(line: &str, port: u16) -> String {
    let address = format!("127.0.0.1:{port}");
    let local = |word| if str::ends_with(word, ":7777") { &address } else { word };
    let line = Vec::from_iter(line.split(' ').map(local)).join(" ");
    let default =
        |flag: &str| if line.contains(&address) { String::new() } else { format!("{flag} {address}") };
    if line.starts_with("playset serve") {
        let wait = format!("until grep -qs listening {port}.log; do kill -0 $!; sleep 0.1; done");
        format!("{line} {} --json >{port}.log &\n{wait}", default("--listen"))
    } else if line.starts_with("playset join") {
        format!("echo tick 10 | {line} {} --script -", default(""))
    } else {
        line
    }
}

/// The program's own commands run here. Any other must be one that `.ci/run` has.
#[test]
#[cfg(unix)]
fn every_command_runs() {
    let ci = fs::read_to_string(repository().join(".ci/run")).unwrap();
    let program = Path::new(env!("CARGO_BIN_EXE_playset")).parent().unwrap();
    let path = format!("{}:{}", program.display(), std::env::var("PATH").unwrap());
    for page in pages().iter().filter(|page| !page.path.ends_with("testing.md")) {
        let game = Game::sample();
        for sample in page.blocks("sh") {
            let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let mut script = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n".to_owned();
            for line in sample.lines().map(|line| line.split(" # ").next().unwrap().trim()) {
                let line =
                    line.replace(" --features gamepad", "").replace("cargo run --release -- ", "playset ");
                if ["playset ", "dist/playset ", "source <(playset "]
                    .iter()
                    .any(|start| line.starts_with(start))
                {
                    script += &format!("{}\n", unattended(&line, port));
                } else {
                    let mut elsewhere = OUT_OF_REACH.iter().map(|(start, _)| *start).chain(SLOW);
                    let excused = elsewhere.any(|start| line.starts_with(start));
                    assert!(excused || ci.contains(&line), "{}: nothing runs `{line}`", page.path.display());
                }
            }
            // What a sample starts in the background must still be there at its end, and then stop cleanly.
            script += "for job in $(jobs -p); do kill $job; wait $job; done";
            let mut shell = Command::new("bash");
            shell.args(["-ec", &script]).current_dir(&game.root).env("PATH", &path).stdin(Stdio::null());
            let output = shell.env(NO_DISPLAY, "1").output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{}:\n{sample}\n{stderr}", page.path.display());
        }
    }
}

#[test]
#[cfg(unix)]
#[ignore = "builds and runs the benchmarks and the long soak"]
fn every_slow_command_runs() {
    for page in pages() {
        let lines = page.blocks("sh").flat_map(str::lines);
        for line in lines.filter(|line| SLOW.iter().any(|start| line.starts_with(start))) {
            let status = Command::new("bash").args(["-c", line]).current_dir(repository()).status().unwrap();
            assert!(status.success(), "{}: {line}", page.path.display());
        }
    }
}

#[test]
fn every_block_says_what_it_holds() {
    for page in pages() {
        for label in page.text.split("```").skip(1).step_by(2).map(|block| block.lines().next().unwrap()) {
            let known = ["toml", "playset", "sh", "rust", "rust,ignore", "console", "text"];
            assert!(known.contains(&label), "{}: ```{label}", page.path.display());
        }
    }
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        for link in page.prose().split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            let leads = link.starts_with("https:") || target.exists() && (wanted.is_empty() || has_heading());
            assert!(leads, "{}: {link}", page.path.display());
        }
    }
}
