//! The embedding guide shows code that is compiled.

use std::fs;
use std::path::Path;

use super::ROOT;

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn code(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")).collect()
}

#[test]
fn each_listing_is_part_of_the_file_that_it_names() {
    let guide = read("docs/embedding.md") + &read("docs/bevy.md");
    let mut listings: Vec<_> = guide.split("```rust\n").skip(1).collect();
    assert!(!listings.is_empty());
    // The README's other samples are doctests, which have no Bevy.
    let readme = read("README.md");
    listings.extend(readme.split("```rust,ignore\n").skip(1));
    for listing in listings {
        let (first, listing) = listing.split("```").next().unwrap().split_once('\n').unwrap();
        let path = first.strip_prefix("// ").expect("a listing starts with its file");
        let (source, listing) = (read(path), code(listing));
        assert!(code(&source).windows(listing.len()).any(|lines| lines == listing), "{path}: {listing:#?}");
    }
}

#[test]
fn the_custom_engine_takes_under_fifty_lines_of_integration() {
    let (bindings, game) =
        ["lib", "main"].map(|file| read(&format!("host/examples/ropeworks/src/{file}.rs"))).into();
    let joins = |line: &&str| ["playset", "world", "key", "GAME"].iter().any(|word| line.contains(word));
    let calls = code(&game).into_iter().filter(joins);
    let lines = code(&bindings).len() + calls.count();
    assert!(lines < 50, "{lines} lines");
}

#[test]
fn the_bevy_game_takes_under_150_lines() {
    let lines = read("host/bevy/game/src/main.rs").lines().count();
    assert!(lines < 150, "{lines} lines");
}
