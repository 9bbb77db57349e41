//! Who gets in, and who keeps a seat.

use std::time::Duration;

use playset::sdk::prelude::*;
use playset::sdk::{Account, Presence};
use playset::{Change, Host, HostBuilder, Key, Role, Value};
use playset_net::{Client, Refusal, RefusalKind, ServerConfig, SimulatedLink, Status};
use serde_json::json;

use super::rig::{EXTRA, Guest, KIT, Machine, Match, bad, data_game, slow};

/// Tells of each player who is away or back, with their account.
struct Usher;

impl Feature for Usher {
    type Settings = ();

    fn stage((): (), registrar: &mut Registrar<Self>) -> Result<Self> {
        registrar.on_presence(|_, cx, player, presence| {
            assert_eq!(cx.is_away(player), presence == Presence::Away);
            let fields = json!({ "what": format!("{presence:?}"), "account": cx.account(player) });
            cx.locally(|cx| cx.emit("usher", None, &fields))
        })?;
        registrar.on_message("next", |_, cx, _, (): ()| cx.switch("more"))?;
        Ok(Self)
    }
}

fn hall() -> HostBuilder {
    let builder = Host::builder().manifest(KIT).feature::<Usher>("usher");
    builder.experience("main", "pawn = 'Pawn.Hero'\nfeatures = ['kit']")
}

fn keeping(seconds: u64) -> ServerConfig {
    let mut config = ServerConfig::default();
    config.keep_seat = Duration::from_secs(seconds);
    config
}

impl Match {
    fn knock_as(&mut self, name: &str, account: Account) -> &mut Guest {
        let link = slow(SimulatedLink::connect_as(&mut self.server, 3, account));
        let machine = Machine::new(self.machine.world.host(), Role::Client);
        self.guests.push(Guest { machine, client: Client::new(Some(name)), link, pace: 1 });
        self.run(60).guests.last_mut().unwrap()
    }

    fn names(&self) -> Vec<&str> {
        let world = &self.machine.world;
        world.players().filter_map(|player| world.player_name(player)).collect()
    }

    /// The `code` of each client that was refused.
    fn refusals(&self) -> Vec<&Value> {
        self.machine.events.iter().filter(|it| it["what"] == "refused").map(|it| &it["code"]).collect()
    }
}

impl Guest {
    fn kind(&self) -> Option<RefusalKind> {
        self.client.refusal().map(|refusal| refusal.kind)
    }
}

#[test]
fn a_client_of_another_game_or_version_is_refused() {
    let host = |id, version| hall().game(id, version).build().unwrap();
    let mut game = Match::new(&host("chess", "2.0"), "main");
    for (other, named) in [
        (host("chess", "1.9"), "`chess 1.9`"),
        (host("darts", "2.0"), "`darts 2.0`"),
        (hall().build().unwrap(), "a game with no id"),
    ] {
        let guest = game.knock(&other, "ann", bad);
        assert_eq!(guest.kind(), Some(RefusalKind::Game));
        assert!(guest.end().contains(&format!("the server runs `chess 2.0`, and the client {named}")));
    }
    assert_eq!(game.knock(&host("chess", "2.0"), "ann", bad).kind(), None);
    assert_eq!((game.refusals(), game.names()), (vec![&json!("game"); 3], vec!["ann"]));
    assert_eq!(game.server.stats().refusals[&RefusalKind::Game], 3);
}

#[test]
fn the_game_folder_names_the_game_and_its_assets_are_compared() {
    let folders =
        [("a\nb", "1"), ("a\r\nb", "1"), ("a", "1"), ("a\nb", "2"), ("", "1 2")].map(|(map, version)| {
            let folder = tempfile::tempdir().unwrap();
            let file = format!("\u{feff}id = 'chess'\r\nversion = '{version}'\r\n");
            playset_catalog::write_atomically(folder.path().join("playset.toml"), file).unwrap();
            playset_catalog::write_atomically(folder.path().join("assets/map.txt"), map).unwrap();
            folder
        });
    let host = |at: usize| hall().root(folders[at].path()).build();
    let mut game = Match::new(&host(0).unwrap(), "main");
    let kinds = [1, 2, 3].map(|at| game.knock(&host(at).unwrap(), "ann", slow).kind());
    assert_eq!(kinds, [None, Some(RefusalKind::Game), Some(RefusalKind::Game)]);
    assert!(game.guests[1].end().contains("`assets/` differs from the server's"));
    assert!(host(4).unwrap_err().to_string().contains("playset.toml:2"));

    let mut config = ServerConfig::default();
    config.compares_assets = false;
    let mut game = Match::with(&host(0).unwrap(), "main", config);
    assert_eq!(game.knock(&host(2).unwrap(), "ann", slow).kind(), None);
}

#[test]
fn a_hook_bans_and_reserves_places() {
    let mut config = ServerConfig::default().admit(|applicant| match applicant.account {
        Some(account) if account.id == "troll" => Err(Refusal::new(RefusalKind::Banned, "until Friday")),
        Some(account) if account.claims.contains_key("member") => Ok(()),
        _ if applicant.free_places > 1 => Ok(()),
        _ => Err(Refusal::new(RefusalKind::Full, "the last place is for a member")),
    });
    config.max_clients = 2;
    let mut game = Match::with(&data_game(&[KIT]), "main", config);
    let troll = game.knock_as("ann", Account::new("troll"));
    assert_eq!(troll.client.refusal(), Some(&Refusal::new(RefusalKind::Banned, "until Friday")));
    assert_eq!(troll.world.experience().map(|it| it.name), None);
    let member = |id| Account::new(id).claim("member", "gold");
    let kinds =
        [("ann", Account::new("1")), ("bob", Account::new("2")), ("cy", member("3")), ("di", member("4"))]
            .map(|(name, account)| game.knock_as(name, account).kind());
    assert_eq!(kinds, [None, Some(RefusalKind::Full), None, Some(RefusalKind::Full)]);
    assert_eq!(game.refusals(), ["banned", "full", "full"]);
    let last = game.machine.world.players().last().unwrap();
    assert_eq!(game.machine.world.account(last), Some(&member("3")));
}

#[test]
fn nobody_takes_the_name_or_the_seat_of_an_account() {
    let host = data_game(&[KIT]);
    let mut game = Match::with(&host, "main", keeping(60));
    game.knock_as("admin", Account::new("squatter"));
    game.knock_as("whatever", Account::new("1").claim("name", "admin"));
    assert_eq!((game.guests[0].kind(), game.names()), (Some(RefusalKind::Name), vec!["admin"]));
    game.knock_as("admin", Account::new("2"));
    game.knock(&host, "admin", slow);
    assert_eq!((game.guests[1].kind(), game.names()), (None, vec!["admin", "player2", "player3"]));

    let mut config = ServerConfig::default();
    config.names_from_tokens = true;
    let mut game = Match::with(&host, "main", config);
    game.knock_as("admin", Account::new("ann"));
    game.knock(&host, "admin", slow);
    assert_eq!(game.names(), ["ann", "player2"]);
}

#[test]
fn a_client_gets_its_pawn_back_by_itself_after_an_outage_of_30_seconds() {
    let mut game = Match::with(&hall().manifest(EXTRA).build().unwrap(), "main", keeping(60));
    game.knock_as("ann", Account::new("1").claim("role", "scout")).press(Key::Q);
    let pawn = game.join("bob", bad).machine.actor("ann");
    game.guests[0].link.cut(true);
    game.run(15 * 60).change(Change::enable("extra")).run(15 * 60 - 90);
    assert_eq!(*game.guests[0].client.status(), Status::Reconnecting);
    let ann = game.machine.world.player_of(pawn).unwrap();
    assert!(game.machine.world.is_away(ann));
    assert_eq!(game.machine.world.input(ann).unwrap().value("Cast".into()), [0.0; 3]);

    game.guests[0].release(Key::Q);
    game.guests[0].link.cut(false);
    game.run(120).assert_converged();
    assert_eq!((game.machine.actor("ann"), game.guests[0].attribute("player", "Mana")), (pawn, 70.0));
    assert_eq!(game.guests[0].features(), ["extra", "kit"]);
    for machine in [&game.machine, &game.guests[1].machine] {
        assert_eq!([machine.count("usher", "Away"), machine.count("usher", "Back")], [1, 1]);
    }
    for machine in [&game.machine, &game.guests[0].machine] {
        assert_eq!([machine.count("client", "away"), machine.count("client", "back")], [1, 1]);
    }
    let heard = |machine: &Machine| {
        machine.events.iter().find(|it| it["event"] == "usher").unwrap()["account"].clone()
    };
    assert_eq!(heard(&game.machine), json!({ "id": "1", "claims": { "role": "scout" } }));
    assert_eq!(heard(&game.guests[1]), Value::Null);

    game.guests[0].press(Key::Q);
    assert_eq!(game.run(30).machine.attribute("ann", "Mana"), 40.0);
}

#[test]
fn a_join_replaces_a_connection_that_seems_alive_even_on_a_full_server() {
    let (host, mut config) = (data_game(&[KIT]), keeping(60));
    config.max_clients = 1;
    let mut game = Match::with(&host, "main", config);
    game.join("ann", slow).guests[0].press(Key::Q);
    assert_eq!(game.knock(&host, "bob", slow).kind(), Some(RefusalKind::Full));
    assert_eq!(game.knock(&host, "ann", slow).attribute("player", "Mana"), 70.0);
    assert_eq!((game.guests[0].kind(), game.names()), (Some(RefusalKind::Replaced), vec!["ann"]));

    // A seat that is kept takes a place.
    game.guests.clear();
    assert_eq!(game.run(700).knock(&host, "bob", slow).kind(), Some(RefusalKind::Full));
}

#[test]
fn a_seat_is_given_up_in_time_and_one_who_is_kicked_keeps_none() {
    let mut game = Match::with(&data_game(&[KIT]), "main", keeping(5));
    let empty = game.machine.world.ledger();
    game.join("ann", slow).join("bob", slow).guests[0].link.cut(true);
    game.server.refuse(game.guests[1].link.peer(), Refusal::new(RefusalKind::Kicked, "rude"));
    assert_eq!(game.run(14 * 60).names(), ["ann"]);
    game.run(2 * 60).guests[0].link.cut(false);
    assert_eq!(game.run(60).machine.world.ledger(), empty);
    assert_eq!(
        [0, 1].map(|at| game.guests[at].kind()),
        [Some(RefusalKind::TimedOut), Some(RefusalKind::Kicked)]
    );
    assert!(game.guests[0].end().contains("its seat is no longer kept"));
    assert_eq!(game.machine.count("client", "left"), 2);
}

#[test]
fn the_timeouts_are_the_servers_to_set() {
    let mut config = keeping(3);
    (config.timeout, config.client_timeout) = (Duration::from_secs(2), Duration::from_secs(1));
    let mut game = Match::with(&data_game(&[KIT]), "main", config);
    game.join("ann", slow).guests[0].link.cut(true);
    let mut after =
        |ticks| (game.run(ticks).guests[0].client.status().clone(), game.machine.count("client", "away"));
    assert_eq!(
        [after(55), after(15), after(60)],
        [(Status::Playing, 0), (Status::Reconnecting, 0), (Status::Reconnecting, 1)]
    );
    assert!(game.run(300).guests[0].end().contains("the server has not answered for 6 seconds"));
}

#[test]
fn a_player_enables_a_client_only_pack_if_the_server_allows_it() {
    let pack = |name: &str, rest: &str| {
        let paint = "actions = [{ type = 'add_components', target = 'Pawn', components.Skin = 1 }]";
        format!("name = '{name}'\nversion = '1.0.0'\nside = 'client'\n{paint}\n{rest}")
    };
    let (skin, needy) = (pack("skin", ""), pack("needy", "dependencies.extra = '1'"));
    let (host, modded) = (data_game(&[KIT, EXTRA]), data_game(&[KIT, EXTRA, &skin, &needy]));
    let ask = |game: &mut Match, change| {
        game.guests[0].world.request(change);
        (game.run(10).guests[0].features(), game.guests[0].complaints())
    };
    let mut game = Match::new(&host, "main");
    game.knock(&modded, "ann", slow);
    let (features, complaints) = ask(&mut game, Change::enable("skin"));
    assert!(features == ["kit"] && complaints.contains("allows no packs of a player's own"), "{complaints}");

    let mut config = ServerConfig::default();
    config.allows_own_packs = true;
    let mut game = Match::with(&host, "main", config);
    game.knock(&modded, "ann", slow);
    assert_eq!(ask(&mut game, Change::enable("skin")), (vec!["kit".into(), "skin".into()], String::new()));
    assert_eq!(game.guests[0].world.component(game.guests[0].actor("player"), "Skin"), Some(1));
    assert!(
        ask(&mut game, Change::enable("needy")).1.contains("needs `extra`, which the server does not run")
    );
    assert_eq!(
        game.change(Change::Switch { experience: "main".into(), fresh: true }).guests[0].features(),
        ["kit", "skin"]
    );
    game.change(Change::enable("extra"));
    assert_eq!(ask(&mut game, Change::enable("needy")).0, ["extra", "kit", "needy", "skin"]);
    assert_eq!(ask(&mut game, Change::disable("skin")).0, ["extra", "kit", "needy"]);

    // An own pack never holds up the server.
    assert_eq!(game.change(Change::disable("extra")).guests[0].features(), ["kit"]);
    assert_eq!((game.machine.features(), game.machine.complaints()), (vec!["kit".into()], String::new()));
}

#[test]
fn a_switch_that_a_pack_asks_for_drops_who_cannot_follow_unless_the_game_says_otherwise() {
    for forces in [true, false] {
        let mut config = ServerConfig::default();
        config.packs_force_switches = forces;
        let host = hall().manifest(EXTRA).experience("more", "features = ['extra']").build().unwrap();
        let mut game = Match::with(&host, "main", config);
        let world = &mut game.join("ann", slow).knock(&hall().build().unwrap(), "bob", slow).world;
        let player = world.players().next().unwrap();
        world.edit(|cx| cx.send_to_server(player, "next", &())).unwrap();
        let mode = if forces { ["extra"] } else { ["kit"] };
        assert_eq!([game.run(90).machine.features(), game.guests[0].features()], [mode; 2]);
        assert_eq!(game.guests[1].kind(), forces.then_some(RefusalKind::Packs));
        assert!(
            !forces
                || game.guests[1].end().contains("the server runs `extra` 1.0.0, and the client does not")
        );
    }
}
