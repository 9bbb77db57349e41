//! Clients follow each kind of reload, from files of their own.

use playset::{Change, Host, Key};
use tempfile::TempDir;

use super::rig::{KIT, Match, bad};

const ARMOR: &str = r#"
    name = "armor"
    version = "1.0.0"
    dependencies.kit = "1"
    settings.plates = 1
    actions = [{ type = "add_abilities", target = "Pawn", attributes = { Armor = 5 } }]
"#;
const MAIN: &str = "pawn = 'Pawn.Hero'\nfeatures = ['kit', 'armor']";

/// A server and a client, each with its own folder.
struct Studio {
    folders: [TempDir; 2],
    game: Match,
}

fn save(folder: &TempDir, file: &str, text: &str) {
    playset_catalog::write_atomically(folder.path().join(file), text).unwrap();
}

impl Studio {
    fn new() -> Self {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let [server, client] = folders.each_ref().map(|folder| {
            save(folder, "features/kit/feature.toml", KIT);
            save(folder, "features/armor/feature.toml", ARMOR);
            save(folder, "experiences/main.toml", MAIN);
            Host::builder().root(folder.path()).build().unwrap()
        });
        let mut game = Match::new(&server, "main");
        game.knock(&client, "ann", bad);
        Self { folders, game }
    }

    fn save(&self, file: &str, text: &str) {
        self.folders.iter().for_each(|folder| save(folder, file, text));
    }

    fn edit_both_packs(&self) {
        self.save("features/kit/feature.toml", &KIT.replace("Mana = 30", "Mana = 10"));
        self.save("features/armor/feature.toml", &ARMOR.replace("plates = 1", "plates = 2"));
        self.save("features/armor/assets/notes.txt", "new");
    }

    /// The client predicts with the new cost, and a late joiner agrees about the new assets.
    fn assert_edits_arrived(&mut self) {
        assert_eq!(self.plates(), 2);
        self.game.guests[0].press(Key::Q);
        assert_eq!(self.game.run(1).guests[0].attribute("player", "Mana"), 90.0);
        self.game.join("bob", bad).run(400).assert_converged();
    }

    fn plates(&self) -> i64 {
        let armor = self.game.guests[0].world.features().find(|it| it.pack.name == "armor").unwrap();
        armor.settings["plates"].as_i64().unwrap()
    }
}

fn together(features: &[&str], fresh: bool) -> Change {
    Change::ReloadTogether { features: features.iter().map(|&name| name.to_owned()).collect(), fresh }
}

#[test]
fn clients_follow_a_reload_of_several_packs() {
    for change in
        [Change::ReloadChanged, together(&["kit", "armor"], false), together(&["kit", "armor"], true)]
    {
        let mut studio = Studio::new();
        studio.edit_both_packs();
        studio.game.change(change);
        studio.assert_edits_arrived();
    }
}

#[test]
fn clients_follow_a_reload_that_the_server_applies_at_once() {
    let mut studio = Studio::new();
    studio.edit_both_packs();
    studio.game.machine.world.apply(Change::ReloadChanged).unwrap();
    studio.game.run(90);
    studio.assert_edits_arrived();
}

#[test]
fn a_bare_reload_brings_the_servers_mode_file() {
    let mut studio = Studio::new();
    let tuned = "pawn = 'Pawn.Hero'\nfeatures.armor = { version = '1', settings = { plates = 7 } }";
    save(&studio.folders[0], "experiences/main.toml", tuned);
    studio.game.change(Change::ReloadChanged).assert_converged();
    assert_eq!(studio.plates(), 7);
}

#[test]
fn a_reload_is_refused_while_a_client_has_the_old_files() {
    let mut studio = Studio::new();
    save(&studio.folders[0], "features/armor/assets/notes.txt", "new");
    for change in [Change::ReloadChanged, together(&["kit", "armor"], true)] {
        let complaints = studio.game.change(change).machine.complaints();
        assert!(complaints.contains("`armor` 1.0.0 differs from the server's in its assets"), "{complaints}");
        studio.game.machine.events.clear();
    }
    studio.game.assert_converged();
}

#[test]
fn an_edit_that_is_not_reloaded_holds_up_no_other_change() {
    let mut studio = Studio::new();
    studio.edit_both_packs();
    studio.game.change(together(&["kit"], false)).assert_converged();
    assert_eq!(studio.plates(), 1);
}

#[test]
fn clients_follow_a_cascade_out_and_back() {
    let Studio { mut game, folders: _folders } = Studio::new();
    game.change(Change::Disable { feature: "kit".into(), cascade: true }).assert_converged();
    assert!(game.guests[0].features().is_empty());
    game.change(Change::EnableCascade("kit".into())).assert_converged();
    assert_eq!(game.guests[0].features(), ["armor", "kit"]);
    assert_eq!(game.guests[0].attribute("player", "Armor"), 5.0);
}

#[test]
fn an_unchanged_pack_restarts_on_neither_side_unless_the_reload_is_fresh() {
    for (change, restarts) in [
        (Change::ReloadChanged, false),
        (Change::reload("kit"), false),
        (together(&["kit", "armor"], false), false),
        (together(&["kit"], true), true),
    ] {
        let Studio { mut game, folders: _folders } = Studio::new();
        game.guests[0].press(Key::Q);
        game.run(10).machine.events.clear();
        game.guests[0].events.clear();
        game.change(change.clone()).assert_converged();
        for machine in [&game.machine, &game.guests[0].machine] {
            assert_eq!(machine.events.iter().any(|event| event["event"] == "feature"), restarts, "{change}");
        }
        let guest = &game.guests[0];
        let cooldown = guest.world.abilities().cooldown(guest.actor("player"), "bolt".into()).unwrap();
        assert!(restarts || cooldown.left > 0, "{change}");
    }
}

#[test]
fn clients_follow_a_new_starting_value_and_a_new_winner_among_overrides() {
    let pack = |name: &str, value: u32, more: &str| {
        format!(
            "name = '{name}'\nversion = '1.0.0'\n{more}
            effects.{name} = {{ duration = 'infinite', modifiers = [{{ attribute = 'Mana', op = 'override', value = {value} }}] }}
            actions = [{{ type = 'add_abilities', target = 'Pawn', effects = ['{name}'] }}]"
        )
    };
    let mut studio = Studio::new();
    studio.save(
        "features/curse/feature.toml",
        &pack("curse", 1, "dependencies.zeal = { version = '1', optional = true }"),
    );
    studio.save("features/zeal/feature.toml", "name = 'zeal'\nversion = '1.0.0'");
    studio.save("features/ward/feature.toml", &pack("ward", 2, ""));
    let values = |game: &Match| ["Mana", "Armor"].map(|name| game.guests[0].attribute("player", name));
    studio.game.change(Change::enable("ward")).change(Change::enable("curse")).assert_converged();
    assert_eq!(values(&studio.game), [2.0, 5.0]);

    studio.save("features/armor/feature.toml", &ARMOR.replace("Armor = 5", "Armor = 8"));
    studio.game.change(Change::ReloadChanged).assert_converged();
    assert_eq!(values(&studio.game), [2.0, 8.0]);

    // `curse` comes after `zeal`, and so after `ward`: the two effects only change places.
    for (change, mana) in [(Change::enable("zeal"), 1.0), (Change::disable("zeal"), 2.0)] {
        studio.game.change(change).assert_converged();
        assert_eq!(values(&studio.game), [mana, 8.0]);
    }
}
