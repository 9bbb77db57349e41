//! Files that are damaged, foreign or no library at all.

use std::fs;

use object::{Object, ObjectSection};
use playset_loader::{MAX_LIBRARY_SIZE, Platform, inspect};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::fixture::{Game, SOURCES, assert_has, build, pack, patched};

fn foreign(file: &str) -> Vec<u8> {
    fs::read(format!("{SOURCES}/foreign/{file}")).unwrap()
}

/// Without its trailer, so that the last byte matters.
fn exact(name: &str) -> Vec<u8> {
    let mut bytes = build(name);
    bytes.truncate(bytes.len() - size_of::<u64>());
    bytes
}

#[test]
fn what_is_no_library_is_refused() {
    let game = Game::new();
    let at = |path| game.loader.load(path, pack("alpha")).unwrap_err().to_string();
    assert_has(&at(&game.file), "libpack.so` does not exist");
    assert_has(&at(&game.copies), "is not a regular file");
    assert_eq!(game.refusal("alpha", b""), "is empty");
    assert_eq!(game.refusal("alpha", b"<html>404 Not Found</html>"), "is not a dynamic library");
    fs::File::create(&game.file).unwrap().set_len(MAX_LIBRARY_SIZE + 1).unwrap();
    assert_has(&at(&game.file), "is larger than 512 MiB");
}

#[test]
#[cfg(unix)]
fn a_named_pipe_is_refused_without_waiting_for_it() {
    let game = Game::new();
    assert!(std::process::Command::new("mkfifo").arg(&game.file).status().unwrap().success());
    assert_has(&game.loader.load(&game.file, pack("alpha")).unwrap_err().to_string(), "not a regular file");
}

#[test]
fn a_library_cut_short_anywhere_is_refused() {
    let bytes = exact("alpha");
    assert_has(&Game::new().refusal("alpha", &bytes[..bytes.len() / 2]), "is damaged or incomplete");
    for bytes in [bytes, foreign("alpha.dll"), foreign("libalpha.dylib")] {
        for length in (0..bytes.len()).step_by(509).chain([bytes.len() - 1]) {
            assert!(inspect(&bytes[..length]).is_err(), "{length} of {}", bytes.len());
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_zeroed_tail_is_refused() {
    let (game, good) = (Game::new(), exact("alpha"));
    for kept in [64, 8192, good.len() / 2, good.len() - 4096, good.len() - 64] {
        let mut bytes = good.clone();
        bytes[kept..].fill(0);
        assert_has(&game.refusal("alpha", &bytes), "is damaged or incomplete");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_lost_block_of_code_or_relocations_is_refused() {
    let (game, good) = (Game::new(), build("alpha"));
    for name in [".text", ".rela.dyn"] {
        let file = object::File::parse(&*good).unwrap();
        let (start, _) = file.section_by_name(name).unwrap().file_range().unwrap();
        let (mut bytes, block) = (good.clone(), start.next_multiple_of(4096) as usize);
        bytes[block..block + 4096].fill(0);
        assert_has(&game.refusal("alpha", &bytes), &format!("a hole at byte {block}"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_segment_that_reaches_past_the_end_is_refused() {
    const FIRST_SEGMENT_SIZE: usize = 64 + 32;
    let mut bytes = build("alpha");
    bytes[FIRST_SEGMENT_SIZE..][..8].copy_from_slice(&u64::MAX.to_le_bytes());
    assert_has(&Game::new().refusal("alpha", &bytes), "past the end of the file");
}

#[test]
fn a_library_with_no_pack_or_half_of_one_is_refused() {
    let game = Game::new();
    let renamed = |symbol: &[u8], to: &[u8]| patched(foreign("alpha.dll"), symbol, to);
    assert_has(&game.refusal("alpha", &renamed(b"playset_stamp", b"playset_other")), "not a Playset pack");
    assert_has(&game.refusal("alpha", &renamed(b"playset_pack", b"playset_else")), "`playset_pack_alpha`");
}

#[test]
fn libraries_of_other_systems_can_be_inspected_but_not_loaded() {
    for (file, platform) in [("alpha.dll", "windows-x86_64"), ("libalpha.dylib", "macos-aarch64")] {
        let inspection = inspect(&foreign(file)).unwrap();
        assert_eq!(inspection.platform().to_string(), platform);
        assert_eq!(inspection.verify(pack("alpha")), Ok(()));
        if inspection.platform() != Platform::host() {
            let message = format!("was built for {platform}, and this is {}", Platform::host());
            assert_eq!(Game::new().refusal("alpha", &foreign(file)), message);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_for_another_processor_is_refused() {
    const MACHINE: usize = 18;
    const RISC_V: u8 = 243;
    let mut bytes = build("alpha");
    bytes[MACHINE] = RISC_V;
    assert_has(&Game::new().refusal("alpha", &bytes), "was built for linux-riscv64");
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_missing_shared_library_is_named() {
    let game = Game::new();
    let refusal = game.refusal("alpha", &patched(build("alpha"), b"libgcc_s.so.1", b"libfmod7.so.1"));
    assert_has(&refusal, "could not be opened: libfmod7.so.1: ");
    assert_eq!((game.footprint(), game.leftovers().len()), ((0, 0), 0));
}

#[test]
fn inspection_survives_corrupt_headers_and_tables() {
    for good in [exact("alpha"), foreign("alpha.dll"), foreign("libalpha.dylib")] {
        let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let edits = prop::collection::vec(any::<(bool, Index, u8)>(), 1..24);
        let run = TestRunner::new(config).run(&edits, |edits| {
            let mut bytes = good.clone();
            for (from_end, at, byte) in edits {
                let at = at.index(good.len().min(2048));
                bytes[if from_end { good.len() - 1 - at } else { at }] = byte;
            }
            match inspect(&bytes) {
                Ok(inspection) => prop_assert!(inspection.stamps().count() > 0),
                Err(error) => prop_assert!(!error.help().is_empty()),
            }
            Ok(())
        });
        run.unwrap();
    }
}
