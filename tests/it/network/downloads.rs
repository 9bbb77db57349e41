//! Packs that travel from a server, over simulated links.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use playset::{Change, Host, Progress, Role};
use playset_catalog::write_atomically;
use playset_net::{Client, ServerConfig, SimulatedLink, Status};
use playset_packaging::{Code, Downloads, Packer, Sharing, publish};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::rig::{Guest, KIT, Machine, Match, bad, slow};

struct Folder(TempDir);

impl Folder {
    fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A game whose mode `main` has `kit`, and which has a pack `maps` with an asset of this size.
    fn game(size: usize) -> Self {
        let game = Self::empty();
        game.write("experiences/main.toml", "pawn = 'Pawn.Hero'\nfeatures = ['kit']");
        game.write("features/kit/feature.toml", KIT);
        game.pack("maps", "");
        game.write("features/maps/assets/map.png", map(size));
        game
    }

    fn pack(&self, name: &str, body: &str) {
        self.write(
            &format!("features/{name}/feature.toml"),
            format!("name = '{name}'\nversion = '1.0.0'\n{body}"),
        );
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        write_atomically(self.0.path().join(path), bytes).unwrap();
    }

    fn host(&self) -> Host {
        Host::builder().root(self.0.path()).build().unwrap()
    }

    fn serve(&self) -> Match {
        Match::with(&self.host(), "main", patient(Sharing::new()))
    }

    /// What is in its cache, with this at the end of its name.
    fn cached(&self, end: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.0.path().join(".playset/downloads")).into_iter().flatten();
        let entries = entries.map(|entry| entry.unwrap().path());
        entries.filter(|path| path.file_name().unwrap().len() == 64 + end.len()).collect()
    }
}

/// Ticks pass much faster than the other threads expect.
fn patient(sharing: Sharing) -> ServerConfig {
    let mut config = ServerConfig::default().share(sharing);
    (config.prepare_timeout, config.keep_seat) = (Duration::from_secs(9000), Duration::from_secs(9000));
    config
}

fn map(size: usize) -> Vec<u8> {
    let mut bytes = Vec::from_iter((0..=u8::MAX).cycle().take(1021)).repeat(size / 1021 + 1);
    bytes.truncate(size);
    bytes
}

fn perfect(link: SimulatedLink) -> SimulatedLink {
    link
}

fn connect(
    game: &mut Match,
    folder: &Folder,
    downloads: Downloads,
    link: fn(SimulatedLink) -> SimulatedLink,
) {
    let name = format!("guest{}", game.guests.len());
    let (machine, mut client) = (Machine::new(&folder.host(), Role::Client), Client::new(Some(&name)));
    client.download(downloads);
    let link = link(SimulatedLink::connect(&mut game.server, 3));
    game.guests.push(Guest { machine, client, link, pace: 1 });
}

/// Connects, and ticks until the client plays or has ended.
fn join<'a>(game: &'a mut Match, folder: &Folder, downloads: Downloads) -> &'a Guest {
    connect(game, folder, downloads, perfect);
    until(game, |game| matches!(last(game).client.status(), Status::Playing | Status::Ended(_)));
    last(game)
}

fn last(game: &Match) -> &Guest {
    game.guests.last().unwrap()
}

/// Other threads have work to do, so the ticks leave them a moment.
#[track_caller]
fn until(game: &mut Match, is_done: impl Fn(&Match) -> bool) {
    for _ in 0..200_000 {
        if is_done(game.run(1)) {
            return;
        }
        std::thread::sleep(Duration::from_micros(500));
    }
    panic!("it never came to that: {}\n{}", game.machine.complaints(), last(game).complaints());
}

fn change(game: &mut Match, change: Change) {
    game.machine.world.request(change);
    until(game, |game| !game.server.is_loading());
    game.run(30);
}

fn events<'a>(guest: &'a Guest, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    guest.events.iter().filter(move |event| event["event"] == kind)
}

/// How many bytes of this pack travelled the last time that the guest got it.
fn travelled(guest: &Guest, name: &str) -> u64 {
    events(guest, "download").filter(|event| event["name"] == name).last().unwrap()["bytes"].as_u64().unwrap()
}

fn asset(guest: &Guest) -> Vec<u8> {
    let maps = guest.world.features().find(|feature| feature.pack.name == "maps").unwrap();
    fs::read(maps.pack.folder.as_ref().unwrap().join("assets/map.png")).unwrap()
}

#[test]
fn twenty_megabytes_to_one_client_leave_the_others_traffic_as_it_was() {
    let (own, empty) = (Folder::game(20_000_000), Folder::empty());
    let mut game = own.serve();
    game.join("ann", slow);
    connect(&mut game, &empty, Downloads::new(), slow);
    until(&mut game, |game| *last(game).client.status() == Status::Playing);
    // The bytes to each guest in each of 120 ticks.
    let traffic = |game: &mut Match| {
        let sent = |game: &Match| [0, 1].map(|guest| game.guests[guest].link.bytes().1);
        Vec::from_iter((0..120).map(|_| {
            let before = sent(game);
            let after = sent(game.run(1));
            [after[0] - before[0], after[1] - before[1]]
        }))
    };
    let quiet = traffic(game.run(120));

    let before = last(&game).link.bytes().1;
    game.machine.world.request(Change::enable("maps"));
    until(&mut game, |game| last(game).link.bytes().1 > before + 2_000_000);
    let busy = traffic(&mut game);
    let total = |ticks: &[[u64; 2]], guest: usize| ticks.iter().map(|bytes| bytes[guest]).sum::<u64>();
    assert!(total(&busy, 1) > 4_000_000 && busy.iter().all(|bytes| bytes[1] < 48_000), "{busy:?}");
    // A tick's number may have come to need one more byte.
    assert!(total(&busy, 0).abs_diff(total(&quiet, 0)) <= 240, "{quiet:?} {busy:?}");

    // The one who downloads plays on too.
    game.guests[1].press(playset::Key::Q);
    assert_eq!(game.run(15).guests[1].attribute("player", "Mana"), 70.0);
    assert_eq!(game.machine.attribute("guest1", "Mana"), 70.0);
    assert!(game.server.is_loading());
    until(&mut game, |game| game.guests.iter().all(|guest| guest.features() == ["kit", "maps"]));
    assert!(asset(last(&game)) == map(20_000_000));
}

#[test]
fn a_download_goes_on_after_a_reconnect_over_a_bad_link() {
    let (own, empty) = (Folder::game(8_000_000), Folder::empty());
    let mut game = own.serve();
    let asked = Arc::new(Mutex::new(Vec::new()));
    let noted = asked.clone();
    let downloads = Downloads::new().accept(move |packs| {
        noted.lock().unwrap().extend(packs.iter().map(|pack| (pack.name.to_string(), pack.code)));
        Ok(())
    });
    connect(&mut game, &empty, downloads, bad);
    until(&mut game, |game| *last(game).client.status() == Status::Playing);

    game.machine.world.request(Change::enable("maps"));
    until(&mut game, |game| last(game).link.bytes().1 > 500_000);
    let has_begun = || empty.cached(".part").iter().any(|part| part.metadata().unwrap().len() > 500_000);
    assert!((0..1000).any(|_| {
        game.run(1);
        std::thread::sleep(Duration::from_millis(10));
        has_begun()
    }));
    let (text, fraction) = last(&game).client.progress().map(|(_, it)| (it.text(), it.fraction())).unwrap();
    assert!(
        text.starts_with("downloading maps 1.0.0") && fraction > 0.05 && fraction < 1.0,
        "{text} {fraction}"
    );
    game.guests[0].link.cut(true);
    until(&mut game, |game| game.machine.features() == ["kit", "maps"]);
    game.guests[0].link.cut(false);
    until(&mut game, |game| {
        last(game).features() == ["kit", "maps"] && *last(game).client.status() == Status::Playing
    });
    assert!((1..7_510_000).contains(&travelled(last(&game), "maps")));
    assert!(asset(last(&game)) == map(8_000_000) && empty.cached(".part").is_empty());
    assert_eq!(*asked.lock().unwrap(), [("kit".to_owned(), Code::Data), ("maps".to_owned(), Code::Data)]);
}

#[test]
fn a_change_waits_for_a_download_that_the_servers_rate_makes_slow() {
    let (own, empty) = (Folder::game(400_000), Folder::empty());
    let mut config = ServerConfig::default().share(Sharing::new());
    (config.prepare_timeout, config.share_rate) = (Duration::from_secs(10), 20_000);
    let mut game = Match::with(&own.host(), "main", config);
    join(&mut game, &empty, Downloads::new());
    game.machine.world.request(Change::enable("maps"));
    let (began, mut sent) = (game.machine.world.ticks(), game.server.stats().bytes_sent);
    while game.run(6).server.is_loading() {
        // While no chunk travels, it is another thread's turn.
        if game.server.stats().bytes_sent < sent + 1000 {
            std::thread::sleep(Duration::from_millis(100));
        }
        sent = game.server.stats().bytes_sent;
    }
    assert!(game.machine.world.ticks() - began >= 20 * 60);
    assert_eq!(game.run(10).guests[0].features(), ["kit", "maps"]);
}

#[test]
fn the_cache_is_checked_kept_within_its_limit_and_leaves_the_players_files_alone() {
    let (own, player) = (Folder::game(100_000), Folder::game(7));
    let mut game = own.serve();
    change(&mut game, Change::enable("maps"));
    assert!(asset(join(&mut game, &player, Downloads::new())) == map(100_000));
    assert_eq!(fs::read(player.0.path().join("features/maps/assets/map.png")).unwrap(), map(7));
    assert_eq!(travelled(join(&mut game, &player, Downloads::new()), "maps"), 0);

    // What is damaged comes again, and so does all of a part that was.
    let [folder] = &player.cached("")[..] else { panic!() };
    fs::write(folder.join("assets/map.png"), "damaged").unwrap();
    fs::write(folder.with_extension("part"), "damaged").unwrap();
    assert!(asset(join(&mut game, &player, Downloads::new())) == map(100_000));

    own.write("features/maps/assets/map.png", map(110_000));
    change(&mut game, Change::reload("maps"));
    assert!(game.guests.iter().all(|guest| asset(guest) == map(110_000)));
    let small = || Downloads::new().cache_bytes(300_000);
    own.write("features/maps/assets/map.png", map(120_000));
    let mut next = own.serve();
    change(&mut next, Change::enable("maps"));
    assert!(join(&mut next, &player, small()).end().contains("the cache's limit"));
    assert_eq!(player.cached("").len(), 2);
    drop(game);
    assert!(asset(join(&mut next, &player, small())) == map(120_000));
    assert_eq!(player.cached("").len(), 1);
}

#[test]
fn nothing_travels_that_is_not_shared_is_declined_or_is_too_large() {
    let (own, empty) = (Folder::game(100_000), Folder::empty());
    let refused = |game: &mut Match, downloads: Downloads, words: &str| {
        let guest = join(game, &empty, downloads);
        assert!(guest.end().contains(words), "{}", guest.end());
        let missing = Vec::from_iter(events(guest, "missing_packs").map(|event| &event["packs"]));
        assert_eq!(missing, [&json!([{ "name": "kit", "version": "1.0.0" }])]);
        assert!(empty.cached("").is_empty() && empty.cached(".part").is_empty());
    };
    refused(&mut Match::new(&own.host(), "main"), Downloads::new(), "does not have it");
    let mut game = own.serve();
    refused(&mut game, Downloads::new().accept(|_| Err("not today".into())), "declined: not today");
    refused(&mut game, Downloads::new().max_bytes(100), "the limit is 1 kB");

    let mut game = own.serve();
    own.write("features/kit/assets/new.txt", "");
    refused(&mut game, Downloads::new(), "the server cannot share kit");
    assert!(game.machine.complaints().contains("reload kit"));
}

#[test]
fn a_client_gets_client_only_packs_and_never_the_files_of_the_servers() {
    let (own, empty) = (Folder::game(0), Folder::empty());
    own.write("experiences/main.toml", "features = ['hud', 'judge', 'shine']");
    own.pack("hud", "side = 'client'");
    own.pack("shine", "side = 'client'\nlibrary = 'shine'");
    own.pack("judge", "side = 'server'");
    own.write("features/judge/assets/answers.txt", "secret");
    let mut game = own.serve();
    let guest = join(&mut game, &empty, Downloads::new());
    assert_eq!(guest.features(), ["hud"]);
    assert_eq!(Vec::from_iter(events(guest, "download").map(|event| &event["name"])), ["hud"]);
    change(&mut game, Change::enable("kit"));
    assert_eq!(last(&game).features(), ["hud", "kit"]);
    assert_eq!(last(&game).complaints().matches("cannot download shine 1.0.0: it is native code").count(), 1);

    let host = own.host();
    let judge = host.catalog().versions("judge".into())[0].clone();
    assert!(
        playset::delivery::Supplier::supply(&Sharing::new(), &host, &judge, &Progress::default()).is_err()
    );
}

#[test]
fn a_client_follows_a_server_to_an_index_only_if_its_game_lists_that() {
    let (own, empty) = (Folder::game(0), Folder::empty());
    let (archive, folder) = (own.0.path().join("kit.zip"), own.0.path().join("index"));
    Packer::new("kit".parse().unwrap()).out(&archive).write(&own.host(), &Progress::default()).unwrap();
    publish([archive], &folder, &Progress::default()).unwrap();
    let config = patient(Sharing::from_index(folder.as_path().into()));
    let mut game = Match::with(&own.host(), "main", config);
    let elsewhere = Downloads::new().index(own.0.path().into());
    assert!(join(&mut game, &empty, elsewhere).end().contains("which this game does not list"));
    assert_eq!(join(&mut game, &empty, Downloads::new().index(folder.as_path().into())).features(), ["kit"]);
    change(&mut game, Change::enable("maps"));
    assert!(game.machine.complaints().contains("not in the index"));
    assert_eq!(*last(&game).client.status(), Status::Playing);
}
