use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use playset_catalog::{Diagnostics, MANIFEST, Pack};
use playset_loader::inspect;
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;
use crate::SecretKey;

const DATA: (&str, &[u8]) = (MANIFEST, b"name = 'alpha'\nversion = '1.0.0'");
const BUILT: (&str, &[u8]) = (MANIFEST, b"name = 'alpha'\nversion = '1.0.0'\nlibrary = 'alpha'");
const DLL: &[u8] = include_bytes!("../../../../tests/fixtures/loader/foreign/alpha.dll");

type Zip = ZipWriter<Cursor<Vec<u8>>>;

/// A zip with a true index of these files, until `spoil` has had it.
fn zip(files: &[(&str, &[u8])], spoil: impl FnOnce(&mut Value, &mut Zip)) -> Vec<u8> {
    let listed = BTreeMap::from_iter(files.iter().map(|&(path, bytes)| (path.to_owned(), bytes)));
    let pack = Pack::parse(MANIFEST, str::from_utf8(DATA.1).unwrap()).unwrap();
    let (mut index, mut zip) = (json!(FileList::of(&pack, &listed)), Zip::new(Cursor::default()));
    spoil(&mut index, &mut zip);
    for (path, bytes) in [(LIST, index.to_string().as_bytes())].iter().chain(files) {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn read(zip: &[u8]) -> Result<Archive, Diagnostics> {
    Archive::read(Cursor::new(zip))
}

#[track_caller]
fn assert_refused(zip: &[u8], words: &str) {
    let refusal = read(zip).expect_err(words).to_string();
    assert!(refusal.contains(words), "{refusal}");
}

#[test]
fn a_path_that_leaves_the_folder_or_differs_between_systems_is_refused() {
    for (path, words) in [
        ("../outside", "leaves"),
        ("assets/../../outside", "leaves"),
        ("/outside", "leaves"),
        ("assets/..\\..\\outside", "hidden"),
        ("assets/a\\b", "character"),
        ("C:/outside", "character"),
        ("assets/a\u{1b}[2J", "character"),
        ("assets//a", "empty"),
        ("assets/NUL.png", "Windows"),
        ("assets/a.", "Windows"),
        (&"assets/".repeat(40)[..279], "too long"),
        ("Feature.toml", "letter case"),
        ("feature.toml/a", "twice"),
        ("Cargo.toml", "no part of a pack"),
        ("NOTICE.dll", "no part of a pack"),
    ] {
        assert_refused(&zip(&[DATA, (path, b"")], |_, _| {}), words);
    }
    assert_refused(&zip(&[DATA, ("assets/Ä/a", b""), ("assets/ä/b", b"")], |_, _| {}), "letter case");
}

#[test]
fn a_link_is_refused() {
    let link = |_: &mut Value, zip: &mut Zip| {
        zip.add_symlink("assets/a", "..", SimpleFileOptions::default()).unwrap()
    };
    assert_refused(&zip(&[DATA], link), "is a link");
}

#[test]
fn two_files_of_one_name_are_refused() {
    let mut bytes = zip(&[DATA, ("assets/one", b"1"), ("assets/two", b"2")], |_, _| {});
    while let Some(at) = bytes.windows(10).position(|name| name == b"assets/two") {
        bytes[at..at + 10].copy_from_slice(b"assets/one");
    }
    assert_refused(&bytes, "two files of one name");
}

#[test]
fn files_must_be_as_listed() {
    let zeros = vec![0; 1 << 20];
    let with = |spoil: fn(&mut Value)| zip(&[DATA, ("assets/a", &zeros)], |index, _| spoil(index));
    assert_refused(
        &with(|index| index["files"]["assets/a"]["size"] = 10.into()),
        "past its stated size of 10",
    );
    assert_refused(&with(|index| index["files"]["assets/a"]["size"] = u64::MAX.into()), "over 1024 MiB");
    assert_refused(
        &with(|index| index["files"]["assets/a"]["blake3"] = "00".into()),
        "does not match its hash",
    );
    assert_refused(&with(|index| index["files"]["assets/b"] = index["files"]["assets/a"].clone()), "missing");
    assert_refused(&with(|index| index["files"] = json!({})), "not on its list");
    assert_refused(&with(|index| index["version"] = "2.0.0".into()), "labelled alpha 2.0.0");
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    assert_refused(&zip(&[DATA], |index, _| *index = json!({ "format": 2 })), "upgrade");
}

#[test]
fn a_library_must_be_one_and_lie_under_its_own_platform() {
    assert_refused(&zip(&[BUILT], |_, _| {}), "has none");
    assert_refused(
        &zip(&[BUILT, ("lib/linux-x86_64/libalpha.so", b"text")], |_, _| {}),
        "not a dynamic library",
    );
    assert_refused(
        &zip(&[BUILT, ("lib/linux-x86_64/libalpha.so", DLL)], |_, _| {}),
        "belongs at `lib/windows-x86_64",
    );
}

#[test]
fn only_a_library_for_this_platform_and_abi_is_unpacked() {
    let archive =
        |dll: &[u8]| read(&zip(&[BUILT, ("lib/windows-x86_64/alpha.dll", dll)], |_, _| {})).unwrap();
    let windows = Target::Native(inspect(DLL).unwrap().platform());
    assert_eq!(Vec::from_iter(archive(DLL).unpack(&[windows]).unwrap().keys()), ["alpha.dll", MANIFEST]);
    assert_eq!(Vec::from_iter(archive(DLL).unpack(&[Target::Sandbox]).unwrap().keys()), [MANIFEST]);

    let mut newer = DLL.to_vec();
    newer[DLL.windows(8).position(|magic| magic == b"PLAYSET\0").unwrap() + 10] = u8::MAX;
    assert!(archive(&newer).unpack(&[windows]).unwrap_err().message.contains("needs a newer Playset"));
}

#[test]
fn a_signature_covers_the_name_the_version_and_every_file() {
    let (key, files) = (SecretKey::generate().unwrap(), [DATA, ("assets/a", &b"1"[..])]);
    let mut archive = read(&zip(&files, |_, _| {})).unwrap();
    archive.sign(&key);
    assert_eq!(read(&archive.to_zip().unwrap()).unwrap().signers(), [key.public()]);

    let signed = |files: &[(&str, &[u8])], spoil: fn(&mut Value)| {
        zip(files, |list, _| {
            list["signatures"] = json!(archive.signatures);
            spoil(list);
        })
    };
    assert!(read(&signed(&files, |_| {})).is_ok());
    for changed in [
        signed(&[DATA], |_| {}),
        signed(&[DATA, ("assets/a", b"2")], |_| {}),
        signed(&[DATA, ("assets/b", b"1")], |_| {}),
        signed(&[DATA, files[1], ("assets/b", b"")], |_| {}),
        signed(&files, |list| list["name"] = "beta".into()),
        signed(&files, |list| list["version"] = "1.0.1".into()),
        signed(&files, |list| list["signatures"][0]["key"] = "00".repeat(32).into()),
        signed(&files, |list| list["signatures"][0]["ed25519"] = "text".into()),
    ] {
        assert_refused(&changed, "signature is bad");
    }
    assert_refused(&signed(&files, |list| list["signatures"] = json!([{ "format": 2 }])), "upgrade");
}

#[test]
fn a_name_that_another_system_has_spelt_anew_is_known_by_its_contents() {
    let respelt = |list: &mut Value, _: &mut Zip| {
        let files = list["files"].as_object_mut().unwrap();
        let listed = files.remove("assets/e\u{301}.txt").unwrap();
        files.insert("assets/é.txt".to_owned(), listed);
    };
    let archive = read(&zip(&[DATA, ("assets/e\u{301}.txt", b"text")], respelt)).unwrap();
    assert_eq!(archive.files["assets/é.txt"], b"text");
}

#[test]
fn no_cut_or_changed_byte_yields_other_contents() {
    let archive = read(&zip(&[DATA, ("assets/ü/a.txt", b"hello")], |_, _| {})).unwrap();
    let good = archive.to_zip().unwrap();
    assert_eq!(read(&good).unwrap().files, archive.files);
    for at in 0..good.len() {
        assert!(read(&good[..at]).is_err(), "cut at {at}");
        for mask in [0x01, 0xff] {
            let mut changed = good.clone();
            changed[at] ^= mask;
            assert!(read(&changed).ok().is_none_or(|read| read.files == archive.files), "byte {at}");
        }
    }
}
