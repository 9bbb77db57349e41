//! Libraries that are whole, but not the right pack, build or ABI.

use abi_stable::library::AbiHeader;
use playset_abi::{MAJOR, MINOR, NEEDED_MINOR};
use playset_loader::inspect;

use crate::fixture::{Game, ask, assert_has, build, pack, patched};

fn with_abi(major: u16, minor: u16) -> Vec<u8> {
    let stamp =
        |major: u16, minor: u16| [&b"PLAYSET\0"[..], &major.to_le_bytes(), &minor.to_le_bytes()].concat();
    patched(build("alpha"), &stamp(MAJOR, NEEDED_MINOR), &stamp(major, minor))
}

#[test]
fn another_packs_library_is_named_as_such() {
    let refusal = Game::new().refusal("alpha", &build("beta"));
    assert_eq!(refusal, "is the library of another pack, `beta` 1.0.0, not of `alpha`");
}

#[test]
fn a_stale_build_is_refused_with_both_versions() {
    let stale = patched(build("alpha"), b"alpha\x001.0.0", b"alpha\x000.9.0");
    assert_eq!(Game::new().refusal("alpha", &stale), "was built as alpha 0.9.0, but its manifest says 1.0.0");
}

#[test]
fn a_name_in_a_stamp_cannot_drive_the_terminal() {
    let odd = patched(build("alpha"), b"alpha\x001.0.0", b"\x1b[2Ja\x001.0.0");
    assert_has(&Game::new().refusal("alpha", &odd), r"`\u{1b}[2Ja`");
}

#[test]
fn a_build_that_aborts_on_panic_is_refused() {
    assert_has(&Game::new().refusal("aborts", &build("aborts")), "`panic = \"abort\"`");
}

#[test]
fn a_pack_for_a_newer_abi_says_to_upgrade() {
    for (major, minor) in [(MAJOR, MINOR + 1), (MAJOR + 1, 0)] {
        let bytes = with_abi(major, minor);
        let versions = format!("ABI {major}.{minor}, and this one has {MAJOR}.{MINOR}");
        let sentence = format!("needs a newer Playset ({versions}), so upgrade to load it");
        assert_eq!(Game::new().refusal("alpha", &bytes), sentence);
        assert_has(&inspect(&bytes).unwrap().verify(pack("alpha")).unwrap_err().to_string(), &sentence);
    }
}

#[test]
fn a_pack_for_an_older_major_abi_is_refused() {
    assert_has(&Game::new().refusal("alpha", &with_abi(MAJOR - 1, 9)), "older Playset");
}

#[test]
fn an_older_pack_that_asks_for_fewer_tables_loads() {
    assert_eq!(ask(&Game::new().load("fewer_tables", &build("fewer_tables")).unwrap()).code, 4);
}

#[test]
fn a_table_that_the_host_lacks_is_named() {
    let refusal = Game::new().refusal("unknown_table", &build("unknown_table"));
    assert_eq!(refusal, "needs the capability `weather/1`, which this Playset lacks");
}

#[test]
fn another_abi_stable_is_refused_before_its_layouts_are_read() {
    let AbiHeader { magic_string, abi_major, abi_minor, .. } = AbiHeader::VALUE;
    let header = |minor: u32| [&magic_string[..], &abi_major.to_ne_bytes(), &minor.to_ne_bytes()].concat();
    let bytes = patched(build("alpha"), &header(abi_minor), &header(99));
    assert_has(&Game::new().refusal("alpha", &bytes), "another abi_stable (0.99, and this host has 0.11)");
}

#[test]
fn a_changed_layout_shows_the_field_and_the_two_types() {
    assert_eq!(
        Game::new().refusal("changed_table", &build("changed_table")),
        "was built against a different ABI: at `PackTable.connect.returns.field_0.code`, \
         the pack has `u64` and the host has `u32`"
    );
}

#[test]
fn a_changed_capability_shows_the_two_functions() {
    let refusal = Game::new().refusal("changed_capability", &build("changed_capability"));
    assert_has(&refusal, "at `net/1`, the pack has `ping: fn(");
    assert_has(&refusal, "the host has `role: unsafe fn(");
    assert!(refusal.len() < 220, "{refusal}");
}
