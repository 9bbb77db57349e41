//! Asking a server how it stands, without joining.
//!
//! Anybody can forge the sender of a datagram, so an answer is never longer than its question. What does not fit
//! in one is asked for in the next.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use playset::catalog::{Game, Version};
use playset::{Diagnostic, printable};
use serde::{Deserialize, Serialize};

use crate::protocol::{decode, encode};
use crate::udp::open_socket;

/// No datagram of netcode's starts so. The last byte is the version of this exchange.
const QUESTION: &[u8] = b"\xffplayset?1";
const ANSWER: &[u8] = b"\xffplayset!1";
const QUESTION_BYTES: usize = 1200;
/// The most bytes of an answer before its part of the text.
const HEAD_BYTES: usize = ANSWER.len() + 8 + 8 + 5 + 5 + 2;
const MOST_BYTES: usize = 1 << 20;
const RETRY: Duration = Duration::from_millis(250);

/// What a server says of itself to anybody who asks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ServerInfo {
    /// Its game, if that has an id.
    pub game: Option<Game>,
    /// The mode that it runs.
    pub experience: Option<String>,
    /// How many of its places are taken.
    pub clients: usize,
    /// How many it has.
    pub max_clients: usize,
    /// The names of its players, with bots and those who are away.
    pub players: Vec<String>,
    /// The name and version of each pack that it runs.
    pub packs: Vec<(String, Version)>,
}

#[derive(Serialize, Deserialize)]
struct Question {
    /// The answer repeats it.
    nonce: [u8; 8],
    offset: u32,
}

/// A part of a [`ServerInfo`] as JSON, which later releases can add to.
#[derive(Serialize, Deserialize)]
struct Answer {
    nonce: [u8; 8],
    /// Tells the parts of one text from those of a later one.
    digest: [u8; 8],
    offset: u32,
    length: u32,
    part: Vec<u8>,
}

impl ServerInfo {
    /// Asks the UDP server at this address, and waits for up to `timeout`. It needs no token.
    ///
    /// # Errors
    /// No socket can be had, or no whole answer came in time.
    #[doc(alias = "status")]
    pub fn query(server: SocketAddr, timeout: Duration) -> Result<Self, Diagnostic> {
        let failure = |error: std::io::Error| Diagnostic::error(format!("cannot ask {server}: {error}"));
        let socket = open_socket(server).map_err(failure)?;
        socket.set_nonblocking(false).and_then(|()| socket.set_read_timeout(Some(RETRY))).map_err(failure)?;
        let (nonce, started) = (renetcode::generate_random_bytes(), Instant::now());
        let (mut text, mut digest, mut buffer) = (Vec::new(), [0; 8], [0; QUESTION_BYTES]);
        while started.elapsed() < timeout {
            let mut question = [QUESTION, &encode(&Question { nonce, offset: text.len() as u32 })].concat();
            question.resize(QUESTION_BYTES, 0);
            let asked = Instant::now();
            let Ok(length) = socket.send(&question).and_then(|_| socket.recv(&mut buffer)) else {
                // The system may say at once that nobody listens.
                std::thread::sleep(RETRY.saturating_sub(asked.elapsed()));
                continue;
            };
            let answer = buffer[..length].strip_prefix(ANSWER).and_then(decode::<Answer>);
            let Some(answer) = answer.filter(|it| it.nonce == nonce && it.offset as usize == text.len())
            else {
                continue;
            };
            if std::mem::replace(&mut digest, answer.digest) != answer.digest && !text.is_empty() {
                text.clear();
                continue;
            }
            text.extend(answer.part);
            if text.len() >= MOST_BYTES.min(answer.length as usize) {
                return serde_json::from_slice(&text).map_err(|error| {
                    let error = printable(&error.to_string()).to_string();
                    Diagnostic::error(format!("the answer of {server} makes no sense: {error}"))
                        .help("check that it is a Playset server")
                });
            }
        }
        let error = Diagnostic::error(format!("no server answers at {server}"));
        Err(error.help("check the address, that the server runs, and that it answers queries"))
    }
}

pub(crate) fn is_question(datagram: &[u8]) -> bool {
    datagram.starts_with(QUESTION)
}

/// `None` if the question is malformed, or too short for any answer.
pub(crate) fn answer(question: &[u8], info: &ServerInfo) -> Option<Vec<u8>> {
    let (Question { nonce, offset }, _) = postcard::take_from_bytes(question.strip_prefix(QUESTION)?).ok()?;
    let (room, text) = (question.len().checked_sub(HEAD_BYTES)?, serde_json::to_vec(info).ok()?);
    let rest = text.get(offset as usize..).unwrap_or_default();
    let (digest, part) =
        (*blake3::hash(&text).as_bytes().first_chunk()?, rest[..rest.len().min(room)].to_vec());
    Some([ANSWER, &encode(&Answer { nonce, digest, offset, length: text.len() as u32, part })].concat())
}
