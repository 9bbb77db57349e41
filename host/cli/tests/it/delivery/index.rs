//! `publish`, `install --from`, `update`, `search` and `outdated`

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use playset::{Host, Progress};
use playset_packaging::{Archive, ChangedFiles, Index, Installer, Trust, uninstall};
use serde_json::{Value, json};

use super::{Studio, folders, text};
use crate::archives::tree;
use crate::game::{Game, copy};

const QUEST: [(&str, &str); 5] = [
    ("core@1.0.0", ""),
    ("core@1.1.0", ""),
    ("core@2.0.0", ""),
    ("tools@1.0.0", "description = 'For a Quest'\ndependencies.core = '1'"),
    ("quest@1.0.0", "dependencies.tools = '1'"),
];

#[test]
fn an_install_brings_only_the_dependencies_that_the_game_lacks() {
    let studio = Studio::new();
    let from = &studio.publish(&QUEST).index;
    let player = Game::new();
    let printed = player.command(&["install", "quest", "--from", from]).ok();
    assert_eq!(folders(&player), ["core-1.1.0", "quest-1.0.0", "tools-1.0.0"]);
    let core = &printed.all("installing")[0]["packs"][0];
    assert_eq!(
        (&core["name"], &core["code"], &core["signers"]),
        (&json!("core"), &json!("data"), &json!([]))
    );
    assert!(core["download_bytes"].as_u64() > core["unpacked_bytes"].as_u64());
    assert_eq!(player.run("enable quest; state").ok().features(), ["core 1.1.0, tools 1.0.0, quest 1.0.0"]);
    assert_eq!(player.command(&["install", "quest", "--from", from]).ok().all("install")[0]["new"], false);

    let player = Game::new();
    player.command(&["install", "core@=1.0.0", "core@2", "--from", from]).ok();
    player.command(&["install", &text(studio.game.root.join("quest-1.0.0.zip")), "--from", from]).ok();
    assert_eq!(folders(&player), ["core-1.0.0", "core-2.0.0", "quest-1.0.0", "tools-1.0.0"]);
}

#[test]
fn a_refusal_is_explained_as_the_game_would_and_installs_nothing() {
    let studio = Studio::new();
    studio.publish(&QUEST).publish(&[("gear@1.0.0", "dependencies.core = '1'")]);
    // With this one the author can pack what the index cannot resolve.
    studio.game.feature("gear", "2.0.0", "");
    studio.game.feature("private", "1.0.0", "");
    studio.publish(&[("saga@1.0.0", "dependencies = { core = '2', gear = '*' }")]);
    studio.publish(&[("secret@1.0.0", "dependencies.private = '1'")]);
    let player = Game::new();
    let install = |pack| player.command(&["install", "quest", pack, "--from", &studio.index]);
    install("saga").refused(&[
        "no version of `core` fits",
        "saga 1.0.0 needs core ^2",
        "gear 1.0.0 needs core ^1",
    ]);
    install("secret").refused(&["`private`", "not in the index", "secret 1.0.0 needs private"]);
    install("qest").refused(&["did you mean `quest`"]);
    install("core@3").refused(&["no version ^3", "2.0.0, 1.1.0, 1.0.0"]);
    install("core@new").refused(&["not a pack's name"]);
    player.command(&["install", "quest", "--from", "nowhere"]).refused(&["nowhere", "index.json"]);
    player.command(&["install", "quest"]).refused(&["--from"]);
    assert!(folders(&player).is_empty());
}

#[test]
fn what_is_fetched_must_be_as_listed() {
    let (studio, player) = (Studio::new(), Game::new());
    let list = Path::new(&studio.publish(&QUEST).index).join("index.json");
    let good: Value = serde_json::from_slice(&fs::read(&list).unwrap()).unwrap();
    let install = |spoil: &dyn Fn(&mut Value)| {
        let mut index = good.clone();
        spoil(&mut index);
        fs::write(&list, index.to_string()).unwrap();
        player.command(&["install", "quest", "--from", &studio.index])
    };
    // In the order of their names, `quest` is the fourth.
    install(&|index| index["packs"][3]["size"] = 9.into()).refused(&["quest", "longer than was listed"]);
    install(&|index| index["packs"][3]["signers"] = json!(["ab".repeat(32)])).refused(&["other signers"]);
    install(&|index| index["packs"][3]["manifest"]["dependencies"] = json!({}))
        .refused(&["another manifest"]);
    install(&|index| index["format"] = 2.into()).refused(&["format 2", "upgrade"]);
    install(&|index| *index = "<html>".into()).refused(&["not an index"]);
    let passed_over =
        install(&|index| index["packs"][3]["blake3"] = "../../x".into()).refused(&["not in the index"]);
    assert!(passed_over.messages("warning")[0].contains("entry 4"));

    let archive =
        list.with_file_name("packs").join(format!("{}.zip", good["packs"][3]["blake3"].as_str().unwrap()));
    let mut bytes = fs::read(&archive).unwrap();
    bytes[10] ^= 1;
    fs::write(&archive, bytes).unwrap();
    install(&|_| {}).refused(&["quest", "another hash"]);
    assert!(folders(&player).is_empty());
}

#[test]
fn a_published_version_never_changes_and_publishers_at_once_lose_nothing() {
    let studio = Studio::new();
    let archives = Vec::from_iter((0..8).map(|number| studio.pack(&format!("mod{number}@1.0.0"), "", &[])));
    let publish = |archive: &str| studio.game.command(&["publish", archive, "--to", &studio.index]);
    std::thread::scope(|scope| archives.iter().for_each(|archive| _ = scope.spawn(|| publish(archive).ok())));
    let found = studio.game.command(&["search", "MOD", "--from", &studio.index]).ok();
    assert_eq!(found.all("search")[0]["packs"].as_array().unwrap().len(), 8);

    let before = tree(studio.index.as_ref());
    assert_eq!(publish(&archives[0]).ok().all("publish")[0]["new"], false);
    let (new, changed) =
        (studio.pack("new@1.0.0", "", &[]), studio.pack("mod0@1.0.0", "description = 'x'", &[]));
    studio
        .game
        .command(&["publish", &new, &changed, "--to", &studio.index])
        .refused(&["mod0 1.0.0", "never changes"]);
    publish(&studio.game.script("text")).refused(&["not a zip file"]);
    assert!(tree(studio.index.as_ref()) == before);
}

#[test]
fn an_update_takes_what_fits_and_outdated_tells_the_rest() {
    let (studio, player) = (Studio::new(), Game::new());
    studio.publish(&[QUEST[0], QUEST[3], ("lamp@1.0.0", ""), ("hat@1.0.0", ""), ("cape@1.0.0", "")]);
    player.write("playset.toml", format!("id = 'g'\nversion = '1'\nindexes = [{:?}]", studio.index));
    player.command(&["install", "tools", "lamp", "hat", "cape"]).ok();
    player.write("experiences/main.toml", "features.hat = '1'");
    player.command(&["pin", "cape@1.0.0"]).ok();
    studio.publish(&[QUEST[1], QUEST[2], ("oil@1.0.0", ""), ("lamp@2.0.0", "dependencies.oil = '1'")]);
    studio.publish(&[("lamp@3.0.0-beta", ""), ("hat@2.0.0", ""), ("cape@1.0.1", "")]);

    let row = |name, fitting: Option<&str>, newest| json!({ "name": name, "current": "1.0.0", "fitting": fitting, "newest": newest });
    assert_eq!(
        player.command(&["outdated"]).ok().all("outdated")[0]["packs"],
        json!([
            row("cape", None, "1.0.1"),
            row("core", Some("1.1.0"), "2.0.0"),
            row("hat", None, "2.0.0"),
            row("lamp", Some("2.0.0"), "2.0.0")
        ])
    );
    let mut wanted = folders(&player);
    wanted.extend(["core-1.1.0", "lamp-2.0.0", "oil-1.0.0"].map(str::to_owned));
    wanted.sort();
    player.command(&["update"]).ok();
    assert_eq!(folders(&player), wanted);
    assert_eq!(player.command(&["update"]).ok().all("update")[0]["installed"], 0);

    studio.publish(&[("tools@1.1.0", "dependencies.core = '>=1'")]);
    assert_eq!(player.command(&["update"]).ok().all("update")[0]["installed"], 2);
    assert_eq!(player.run("enable tools; state").ok().features(), ["hat 1.0.0, core 2.0.0, tools 1.1.0"]);
}

#[test]
fn a_name_belongs_to_the_first_index_that_has_it() {
    let (first, second, player) = (Studio::new(), Studio::new(), Game::new());
    first.publish(&[QUEST[0]]);
    second.publish(&[QUEST[1], QUEST[3]]);
    player.command(&["install", "tools", "--from", &first.index, "--from", &second.index]).ok();
    assert_eq!(folders(&player), ["core-1.0.0", "tools-1.0.0"]);
}

#[test]
fn several_archives_install_together_or_not_at_all() {
    let (studio, player) = (Studio::new(), Game::new());
    let [core, tools] = [QUEST[0], QUEST[3]].map(|(pack, body)| studio.pack(pack, body, &[]));
    player.feature("tools", "1.0.0", "");
    player.command(&["install", &core, &tools]).refused(&["a different tools 1.0.0"]);
    assert_eq!(folders(&player), ["tools-1.0.0"]);

    let player = Game::new();
    assert!(player.command(&["install", &tools, &core, &core]).ok().messages("warning").is_empty());
    assert_eq!(folders(&player), ["core-1.0.0", "tools-1.0.0"]);
}

/// A copy of the game folder at each step is what a kill at that step would leave.
#[test]
fn a_mod_menu_installs_with_progress_and_a_cancel_or_a_kill_at_any_step_changes_nothing() {
    let (studio, player) = (Studio::new(), Game::new());
    let host = Host::builder().root(&player.root).build().unwrap();
    let index = Index::open([studio.publish(&QUEST).index.parse().unwrap()], &Progress::default()).unwrap();
    let found = index.search("quest", &Trust::default());
    assert_eq!(Vec::from_iter(found.iter().map(|pack| pack.name)), ["quest", "tools"]);
    let installer = Installer::new(&host.catalog()).unwrap().index(index);
    let plan = || installer.plan([(&found[0]).into()]).unwrap();

    let (steps, root) = (Arc::new(Mutex::new(Vec::new())), player.root.clone());
    let noted = steps.clone();
    let watched = Progress::default().on_report(move |progress| {
        let killed = Game::new();
        copy(&root, &killed.root);
        noted.lock().unwrap().push((progress.fraction(), killed));
    });
    plan().run(&watched).unwrap();
    let mut steps = std::mem::take(&mut *steps.lock().unwrap());
    assert!(steps.is_sorted_by(|a, b| a.0 <= b.0 + 1e-6));
    assert_eq!(steps.pop().unwrap().0, 1.0);
    assert!(steps.iter().any(|(_, killed)| folders(killed).contains(&"quest-1.0.0".to_owned())));
    let lamp = studio.pack("lamp@1.0.0", "", &[]);
    for (_, killed) in &steps {
        let catalog = Host::builder().root(&killed.root).build().unwrap().catalog();
        assert_eq!((catalog.packs().count(), catalog.warnings()), (0, &[][..]));
        playset_packaging::install(&catalog, Archive::open(&lamp).unwrap(), &Progress::default()).unwrap();
        assert_eq!(folders(killed), ["lamp-1.0.0"]);
    }

    assert_eq!(
        Vec::from_iter(installer.installed().iter().map(|pack| pack.name)),
        ["core", "quest", "tools"]
    );
    for pack in installer.installed() {
        uninstall(&host.catalog(), &pack.name.as_str().parse().unwrap(), ChangedFiles::Refuse).unwrap();
    }
    for last in 1..=steps.len() {
        let count = Mutex::new(0);
        let cancels = Progress::default().on_report(move |progress| {
            let mut count = count.lock().unwrap();
            *count += 1;
            if *count == last {
                progress.cancel();
            }
        });
        assert!(plan().run(&cancels).unwrap_err().to_string().contains("interrupted"));
        assert!(folders(&player).is_empty(), "step {last}");
    }
}
