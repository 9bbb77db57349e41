//! The prompt, on a real terminal device.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use nix::pty::{Winsize, openpty};
use nix::sys::termios::{LocalFlags, tcgetattr};

use crate::game::{Game, Process};

struct Terminal {
    process: Process,
    keyboard: File,
    device: OwnedFd,
    screen: Receiver<String>,
    unread: String,
}

impl Terminal {
    fn open(game: &Game) -> Self {
        let pair = openpty(&Winsize { ws_row: 40, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        let end = || pair.slave.try_clone().unwrap();
        let child =
            game.playset(&["run"]).env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end()).spawn();
        let keyboard = File::from(pair.master);
        let (mut display, (sender, screen)) = (keyboard.try_clone().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut bytes) {
                let _ = sender.send(String::from_utf8_lossy(&bytes[..length]).into_owned());
            }
        });
        let process = Process(child.unwrap());
        let mut terminal = Self { process, keyboard, device: pair.slave, screen, unread: String::new() };
        terminal.type_and_see("", "main> ");
        terminal
    }

    #[track_caller]
    fn type_and_see(&mut self, keys: &str, wanted: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        while !self.unread.contains(wanted) {
            let more = self.screen.recv_timeout(Duration::from_secs(60));
            self.unread += &more.unwrap_or_else(|_| panic!("no `{wanted}` in {:?}", self.unread));
        }
        self.unread = self.unread.split_once(wanted).unwrap().1.to_owned();
    }

    fn echoes(&self) -> bool {
        tcgetattr(&self.device).unwrap().local_flags.contains(LocalFlags::ECHO)
    }
}

#[test]
fn the_world_ticks_at_the_prompt_and_tab_completes() {
    let game = Game::with_jetpack();
    let mut terminal = Terminal::open(&game);
    terminal.type_and_see("press spa\t\r", "ability fly activated");
    terminal.type_and_see("disa\tj\t\r", "feature jetpack 1.0.0 inactive");
    terminal.type_and_see("\u{4}", "");
    assert_eq!(terminal.process.0.wait().unwrap().code(), Some(0));
    assert!(terminal.echoes());
}

#[test]
fn a_run_that_is_ended_from_outside_gives_the_terminal_back() {
    let game = Game::new();
    let mut terminal = Terminal::open(&game);
    assert!(!terminal.echoes());
    assert_eq!(terminal.process.signal("TERM"), Some(0));
    assert!(terminal.echoes());
}
