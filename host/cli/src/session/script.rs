//! Console lines from a file or a pipe.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use playset_catalog::{Diagnostic, decode_stream, read_text};

use super::incoming::Incoming;
use crate::outcome::Outcome;

/// The most bytes in a line from a pipe, so that endless input cannot fill the memory.
const LONGEST_LINE: u64 = 1 << 20;

/// Starts reading. `-` is standard input. Gives what errors call the script, and its lines.
pub(super) fn open(path: &Path) -> Outcome<(String, Receiver<Incoming>)> {
    let (sender, lines) = mpsc::sync_channel(256);
    let label = if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() };
    let (path, name) = (path.to_owned(), label.clone());
    if path == Path::new("-") {
        thread::spawn(move || stream(Ok(io::stdin()), &name, &sender));
    } else if path.exists() && !path.is_file() && !path.is_dir() {
        thread::spawn(move || stream(File::open(path), &name, &sender));
    } else {
        let text = read_text(path)?;
        thread::spawn(move || {
            text.lines().try_for_each(|line| sender.send(Incoming::Line(line.to_owned())).ok())
        });
    }
    Ok((label, lines))
}

fn stream(pipe: io::Result<impl Read>, label: &str, sender: &SyncSender<Incoming>) {
    let read = || {
        let mut pipe = BufReader::new(decode_stream(pipe?));
        let send = |line: &str| sender.send(Incoming::Line(line.to_owned())).is_ok();
        loop {
            let mut line = Vec::new();
            match pipe.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64 {
                0 => return Ok(()),
                LONGEST_LINE => return Err(io::Error::other("a line is over 1 MiB")),
                _ => {}
            }
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_end_matches(['\r', '\n']);
            if !line.split('\r').all(send) {
                return Ok(());
            }
        }
    };
    if let Err(error) = read() {
        let error =
            Diagnostic::error(format!("cannot read {label}: {error}")).help("give text, one command a line");
        let _ = sender.send(Incoming::Broken(error));
    }
}
