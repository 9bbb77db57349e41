//! Loading fifty packs, against a bare `dlopen` of their libraries.
//!
//! A process never unloads a library, so each sample is a fresh child that times itself.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use playset::{Change, Host, WorldConfig};

use crate::{Result, Times, alternate};

const PACKS: usize = 50;

const CODE: &str = r#"
use playset_sdk::prelude::*;

playset_sdk::export!(Marker);

struct Marker;

impl Feature for Marker {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        let tag = Name::new(env!("CARGO_PKG_NAME"));
        registrar.on_extension("Pawn", move |_, cx, pawn, event| if event.is_arrival() { cx.add_tag(pawn, tag) } else { Ok(()) })?;
        Ok(Self)
    }
}
"#;

fn names() -> impl Iterator<Item = String> {
    (0..PACKS).map(|index| format!("pack{index:02}"))
}

fn library(game: &Path, name: &str) -> PathBuf {
    game.join("features").join(name).join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}

/// Leaves an unchanged file alone, so that cargo does not build it again.
fn write(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    Ok(playset_catalog::write_atomically(path, text)?)
}

/// Compiles fifty packs, and gives a game folder with them all in one experience.
fn build() -> Result<PathBuf> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (sources, game) = (here.join("target/fifty/sources"), here.join("target/fifty/game"));
    let sdk = here.join("../../sdk/playset-sdk");
    write(
        &sources.join("Cargo.toml"),
        "[workspace]\nresolver = '3'\nmembers = ['pack*']\n[profile.release]\ncodegen-units = 1\nstrip = 'debuginfo'\n",
    )?;
    if !sources.join("Cargo.lock").exists() {
        fs::copy(here.join("Cargo.lock"), sources.join("Cargo.lock"))?;
    }
    for name in names() {
        let manifest = format!("name = '{name}'\nversion = '1.0.0'\nlibrary = '{name}'\n");
        let package = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[lib]\ncrate-type = ['cdylib', 'rlib']\n[dependencies]\nplayset-sdk.path = {sdk:?}\n"
        );
        write(&sources.join(&name).join("Cargo.toml"), &package)?;
        write(&sources.join(&name).join("src/lib.rs"), CODE)?;
        write(&sources.join(&name).join("feature.toml"), &manifest)?;
        write(&game.join("features").join(&name).join("feature.toml"), &manifest)?;
    }
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    if !cargo
        .args(["build", "--release", "--quiet", "--target-dir", "target"])
        .current_dir(&sources)
        .status()?
        .success()
    {
        return Err("the fifty packs did not build".into());
    }
    for name in names() {
        fs::copy(
            sources.join("target/release").join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}")),
            library(&game, &name),
        )?;
    }
    write(&game.join("experiences/all.toml"), &format!("features = {:?}\n", names().collect::<Vec<_>>()))?;
    Ok(game)
}

/// Prints its seconds, after checking that every pack is there.
pub fn child(side: &str, game: &Path) -> Result<()> {
    let start = Instant::now();
    let (seconds, loaded) = if side == "ours" {
        let mut world = Host::builder().root(game).build()?.world(WorldConfig::default());
        world.apply(Change::switch("all"))?;
        let seconds = start.elapsed().as_secs_f64();
        let pawn = world.edit(|cx| cx.spawn("Pawn"))?;
        (seconds, world.abilities().tags(pawn).count())
    } else {
        use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
        // SAFETY: these libraries were built just now from `CODE`, which has no constructor.
        let libraries =
            names().map(|name| unsafe { Library::open(Some(&library(game, &name)), RTLD_NOW | RTLD_LOCAL) });
        let libraries = libraries.collect::<std::result::Result<Vec<_>, _>>()?;
        (start.elapsed().as_secs_f64(), libraries.len())
    };
    if loaded != PACKS {
        return Err(format!("{loaded} packs were loaded, not {PACKS}").into());
    }
    println!("{seconds}");
    Ok(())
}

pub fn fifty() -> Result<Times> {
    let game = build()?;
    let sample = |side: &str| -> Result<f64> {
        let output = Command::new(env::current_exe()?).args(["--child-load", side]).arg(&game).output()?;
        String::from_utf8(output.stdout)?
            .trim()
            .parse()
            .map_err(|_| String::from_utf8_lossy(&output.stderr).into())
    };
    alternate(21, || sample("ours"), || sample("peer"))
}
