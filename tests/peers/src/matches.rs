//! Bot matches: dylibs against linked packs, and threads against processes.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, thread};

use playset::sdk::Pack;
use playset::{Change, Host, Loading, World, WorldConfig};
use tempfile::TempDir;

use crate::{Result, Times, alternate, time};

const LINKED: [&Pack; 10] = [
    &bots::PACK,
    &dash::PACK,
    &dodge::PACK,
    &elimination::PACK,
    &front_end::PACK,
    &gestures::PACK,
    &movement::PACK,
    &rocket_launcher::PACK,
    &shooter_core::PACK,
    &teams::PACK,
];
const MATCH_TICKS: usize = 3600;
const WORLDS_A_SIDE: u64 = 50;
const WORLD_TICKS: usize = 600;

fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        fs::read_dir(from)?
            .try_for_each(|entry| entry.map(|entry| copy(&entry.path(), &to.join(entry.file_name())))?)?;
    } else if from.exists() {
        fs::copy(from, to)?;
    }
    Ok(())
}

/// The sample game, with the dylibs that were built along with this program.
pub fn game_folder() -> Result<TempDir> {
    let (project, game) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), TempDir::new()?);
    let built = env::current_exe()?.with_file_name("deps");
    copy(&project.join("experiences"), &game.path().join("experiences"))?;
    for pack in fs::read_dir(project.join("features"))? {
        let pack = pack?;
        let folder = game.path().join("features").join(pack.file_name());
        let library = format!("{DLL_PREFIX}{}{DLL_SUFFIX}", pack.file_name().display());
        fs::create_dir_all(&folder)?;
        copy(&built.join(&library), &folder.join(library))?;
        ["feature.toml", "assets"]
            .iter()
            .try_for_each(|part| copy(&pack.path().join(part), &folder.join(part)))?;
    }
    Ok(game)
}

pub fn host(folder: &Path, linked: &[&'static Pack]) -> Result<Host> {
    Ok(linked
        .iter()
        .fold(playset_arena::install(Host::builder().root(folder)), |builder, pack| builder.link(pack))
        .build()?)
}

fn world(host: &Host, seed: u64) -> Result<World> {
    let mut world = host.world(WorldConfig::default().seed(seed).loading(Loading::Manual));
    world.apply(Change::switch("elimination"))?;
    Ok(world)
}

pub fn play(worlds: &mut [World], ticks: usize) {
    for _ in 0..ticks {
        for world in &mut *worlds {
            world.tick();
            world.drain_events().for_each(|event| _ = black_box(&event));
        }
    }
}

/// A digest of where these matches stand.
fn outcome(worlds: &mut [World]) -> u64 {
    let mut hasher = DefaultHasher::new();
    worlds.iter_mut().for_each(|world| format!("{:?}", world.snapshot()).hash(&mut hasher));
    hasher.finish()
}

pub fn dylib_vs_linked() -> Result<Times> {
    let folder = game_folder()?;
    compare(&host(folder.path(), &[])?, &host(folder.path(), &LINKED)?, 61)
}

/// Times one match on two builds of the packs.
pub fn compare(ours: &Host, peer: &Host, rounds: usize) -> Result<Times> {
    let (mut here, mut there, mut kills) = (world(ours, 1)?, world(peer, 1)?, 0);
    for tick in 0..MATCH_TICKS {
        here.tick();
        there.tick();
        let events = here.drain_json();
        kills += events.iter().filter(|event| event["event"] == "kill").count();
        if events != there.drain_json() || events.iter().any(|event| event["event"] == "error") {
            return Err(format!("the two builds differ, or fail, on tick {tick}").into());
        }
    }
    if kills == 0 {
        return Err("the bots did not fight".into());
    }
    let timed = |host: &Host| {
        world(host, 1).map(|world| [world]).map(|mut world| time(|| play(&mut world, MATCH_TICKS)))
    };
    alternate(rounds, || timed(ours), || timed(peer))
}

fn worlds(host: &Host, first: u64) -> Result<Vec<World>> {
    (first..first + WORLDS_A_SIDE).map(|seed| world(host, seed)).collect()
}

/// Loads its half, says so, plays it on the word, and says when it is done and how it came out.
pub fn child(folder: &Path, first: u64) -> Result<()> {
    let mut worlds = worlds(&host(folder, &[])?, first)?;
    println!("ready");
    std::io::stdin().read_line(&mut String::new())?;
    play(&mut worlds, WORLD_TICKS);
    println!("done");
    // Waits again, so that its digest does not take the processor from the other half.
    std::io::stdin().read_line(&mut String::new())?;
    println!("{}", outcome(&mut worlds));
    Ok(())
}

fn in_threads(host: &Host) -> Result<(f64, Vec<String>)> {
    let mut halves = [worlds(host, 0)?, worlds(host, WORLDS_A_SIDE)?];
    let seconds = time(|| {
        thread::scope(|scope| halves.iter_mut().for_each(|half| _ = scope.spawn(|| play(half, WORLD_TICKS))))
    });
    Ok((seconds, halves.iter_mut().map(|half| outcome(half).to_string()).collect()))
}

fn in_processes(folder: &Path) -> Result<(f64, Vec<String>)> {
    let mut children = Vec::new();
    for first in [0, WORLDS_A_SIDE] {
        let mut command = Command::new(env::current_exe()?);
        let mut child = command
            .arg("--child-matches")
            .arg(folder)
            .arg(first.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("a child has no pipes")?;
        children.push((child, input, BufReader::new(output).lines()));
    }
    let mut exchange = |speak: bool| -> Result<Vec<String>> {
        children.iter_mut().filter(|_| speak).try_for_each(|(_, input, _)| writeln!(input))?;
        children.iter_mut().map(|(.., lines)| Ok(lines.next().ok_or("a child ended early")??)).collect()
    };
    exchange(false)?;
    let start = Instant::now();
    exchange(true)?;
    let seconds = start.elapsed().as_secs_f64();
    let outcomes = exchange(true)?;
    children.iter_mut().try_for_each(|(child, ..)| child.wait().map(drop))?;
    Ok((seconds, outcomes))
}

pub fn threads_vs_processes() -> Result<Times> {
    let folder = game_folder()?;
    let host = host(folder.path(), &[])?;
    if in_threads(&host)?.1 != in_processes(folder.path())?.1 {
        return Err("the matches came out differently on threads and in processes".into());
    }
    alternate(11, || Ok(in_threads(&host)?.0), || Ok(in_processes(folder.path())?.0))
}
