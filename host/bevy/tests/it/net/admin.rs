//! A server that is run through its admin socket.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;

use bevy_app::AppExit;
use playset_bevy::admin::*;
use playset_bevy::net::*;

use super::rig::until;
use crate::game::Game;

#[test]
fn an_operator_lists_the_players_reads_the_metrics_and_drains_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let (socket, metrics) = (folder.path().join("admin"), Metrics::bind("127.0.0.1:0").unwrap());
    let (address, log) = (metrics.address(), std::fs::File::create(folder.path().join("log")).unwrap());
    let operator = Operator::default().admin(Admin::bind(&socket).unwrap()).metrics(metrics);
    let operator = operator.log(Log::start(log, LogConfig::default()));
    let server = Game::online(|app| _ = app.add_plugins(AdminPlugin::default()).insert_resource(operator));
    let mut games = [server, Game::online(|_| ())];
    games[0].queue(Connect::dedicated(Listen::new("127.0.0.1:0").unwrap(), "hero"));
    until(&mut games, |games| games[0].is_in_match());
    games[1].queue(Connect::join(&games[0].address()).name("ann"));
    until(&mut games, |games| games[1].is_in_match());

    let caller = thread::spawn(move || {
        let ctl = |line: &str| {
            let mut text = String::new();
            (Admin::send(&socket, line, |reply| text += &reply.text).unwrap(), text)
        };
        assert!(
            matches!(ctl("players"), (true, text) if text.contains("ann") && text.contains("127.0.0.1:"))
        );
        assert!(matches!(ctl("enable nonesuch"), (false, text) if text.contains("nonesuch")));
        let (mut stream, mut page) = (TcpStream::connect(address).unwrap(), String::new());
        stream
            .write_all(b"GET /metrics HTTP/1.1\r\n\r\n")
            .and_then(|()| stream.read_to_string(&mut page))
            .unwrap();
        assert!(page.contains("playset_clients 1\n"), "{page}");
        assert!(matches!(ctl("disable dash"), (true, text) if text.contains("dash")));
        assert!(matches!(ctl("drain"), (true, text) if !text.is_empty()));
        assert!(ctl("kick ann").0);
    });
    until(&mut games, |_| caller.is_finished());
    caller.join().unwrap();
    until(&mut games, |games| games[0].app.should_exit() == Some(AppExit::Success));
    assert!(games[0].world().is_profiling() && !games[0].world().is_active("dash"));
    drop(games);
    let log = std::fs::read_to_string(folder.path().join("log")).unwrap();
    assert_eq!(log.matches(r#""event":"drain""#).count(), 1, "{log}");
}
