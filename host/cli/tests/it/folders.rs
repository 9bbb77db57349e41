//! `--packs` and `--user`

use std::fs;

use playset::{Host, Progress};
use playset_packaging::{Archive, ChangedFiles, install, uninstall};

use crate::archives::{pack, tree};
use crate::game::{Game, JETPACK, Printed};

/// A game with no packs, a workshop that has the jetpack, and a user's folder that does not exist yet.
struct Shelves {
    game: Game,
    workshop: Game,
    user: Game,
}

impl Shelves {
    fn new() -> Self {
        let game = Game::new();
        let [workshop, user] =
            ["workshop", "home/user"].map(|name| Game::at(game.root.with_file_name("").join(name)));
        workshop.write("31337/feature.toml", format!("name = 'jetpack'\nversion = '1.0.0'\n{JETPACK}"));
        game.experience("main", &["jetpack"]);
        Self { game, workshop, user }
    }

    fn flags(&self) -> [&str; 4] {
        ["--packs", self.workshop.root.to_str().unwrap(), "--user", self.user.root.to_str().unwrap()]
    }

    fn command(&self, arguments: &[&str]) -> Printed {
        self.game.command(&[arguments, &self.flags()].concat())
    }

    fn run(&self, commands: &str) -> Printed {
        let script = Game::new();
        self.command(&["run", "main", "--script", &script.script(commands)])
    }

    /// The path of an archive of `cape 1.0.0`, which has two assets.
    fn cape(&self) -> String {
        let studio = Game::new();
        studio.feature("cape", "1.0.0", "");
        studio.write("features/cape-1.0.0/assets/a.txt", "a");
        studio.write("features/cape-1.0.0/assets/b.txt", "b");
        let file = self.game.root.with_file_name("cape.zip");
        fs::write(&file, pack(&studio, &["cape"])).unwrap();
        file.to_str().unwrap().to_owned()
    }
}

#[test]
fn all_that_is_written_goes_to_the_users_folder() {
    let shelves = Shelves::new();
    let read_only = || (tree(&shelves.game.root), tree(&shelves.workshop.root));
    let before = read_only();
    shelves.command(&["install", &shelves.cape()]).ok();
    shelves.run("rebind Fly J; pin jetpack@1.0.0").ok();
    let played = shelves.run("enable cape; press J; tick; expect input action=Fly; state").ok();
    assert_eq!(played.features(), ["jetpack 1.0.0, cape 1.0.0"]);
    shelves.command(&["block", "jetpack"]).ok();
    assert_eq!(shelves.run("state").ok().features(), [""]);
    assert!(shelves.user.read("overrides.toml").contains("jetpack"));
    assert!(shelves.user.read("bindings.toml").contains("Fly"));
    assert_eq!(shelves.user.read("features/cape-1.0.0/assets/a.txt"), "a");

    shelves.command(&["uninstall", "jetpack"]).refused(&["only reads", "playset block jetpack"]);
    shelves.command(&["uninstall", "cape"]).ok();
    assert_eq!(read_only(), before);
}

#[test]
fn whatever_is_written_first_makes_the_users_folder() {
    for (commands, file) in [("block jetpack", "overrides.toml"), ("rebind Fly J", "bindings.toml")] {
        let shelves = Shelves::new();
        shelves.run("tick").ok();
        assert!(!shelves.user.root.exists());
        shelves.run(commands).ok();
        assert!(shelves.user.root.join(file).is_file());
    }
}

#[test]
fn the_games_own_copy_of_a_version_wins_and_a_newer_version_wins_from_anywhere() {
    let shelves = Shelves::new();
    shelves.game.feature("jetpack", "1.0.0", &JETPACK.replace("Space", "J"));
    shelves.run("press J; tick; expect input action=Fly").ok();
    shelves.command(&["check"]).ok();
    shelves.user.feature("jetpack", "1.1.0", "");
    assert_eq!(shelves.run("state").ok().features(), ["jetpack 1.1.0"]);
}

#[test]
fn a_fault_names_the_folder_that_it_is_in() {
    let shelves = Shelves::new();
    shelves.workshop.write("7/feature.toml", "name = 'odd'\nversion = 7");
    shelves.command(&["check"]).refused(&["workshop/7/feature.toml:2"]);
    shelves.game.command(&["list", "--packs", "nowhere"]).refused(&["no folder nowhere", "--packs"]);
    shelves.game.command(&["list", "--user", &shelves.cape()]).refused(&["not a folder"]);
}

#[test]
fn every_folder_of_packs_is_watched_and_shipped() {
    let shelves = Shelves::new();
    let mut live =
        shelves.game.live(&[&["run", "main", "--watch", "--script", "-"][..], &shelves.flags()].concat());
    live.send("tick").ok();
    let manifest = shelves.workshop.read("31337/feature.toml");
    shelves.workshop.write("31337/feature.toml", manifest.replace("Space", "J"));
    assert_eq!(live.outcome().ok().all("committed")[0]["change"], "reload jetpack");

    let shipped = Game::at(shelves.game.root.with_file_name("shipped"));
    shelves.command(&["dist", shipped.root.to_str().unwrap()]).ok();
    shipped.run("press J; tick; expect input action=Fly").ok();
}

#[test]
fn a_game_installs_with_progress_and_a_canceled_install_leaves_nothing() {
    let shelves = Shelves::new();
    let builder = Host::builder().root(&shelves.game.root).pack_folder(&shelves.workshop.root);
    let host = builder.user_folder(&shelves.user.root).build().unwrap();
    let archive = || Archive::open(shelves.cape()).unwrap();

    let cancels_half_way = Progress::default().on_report(|progress| {
        if progress.fraction() >= 0.5 {
            progress.cancel();
        }
    });
    install(&host.catalog(), archive(), &cancels_half_way).unwrap_err();
    assert_eq!(cancels_half_way.text(), "writing assets/b.txt");
    assert_eq!(Vec::from_iter(tree(&shelves.user.root).into_keys()), ["features/"]);

    let installed = install(&host.catalog(), archive(), &Progress::default()).unwrap();
    assert_eq!(installed.folder, shelves.user.root.join("features/cape-1.0.0"));
    assert_eq!(Vec::from_iter(host.rescan().feature_names()), ["cape", "jetpack"]);
    uninstall(&host.catalog(), &"cape".parse().unwrap(), ChangedFiles::Refuse).unwrap();
    assert_eq!(Vec::from_iter(host.rescan().feature_names()), ["jetpack"]);
}
