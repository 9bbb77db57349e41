//! netcode's keys and connect tokens, as one line of text each.

use std::fmt;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use playset::Diagnostic;
use playset::sdk::Account;
use renetcode::{ConnectToken, NETCODE_KEY_BYTES, NETCODE_USER_DATA_BYTES, generate_random_bytes};

use super::netcode::{PROTOCOL_ID, unix_time};
use crate::protocol::{bad_name, encode, is_name};

const FORMAT: u32 = 1;
/// netcode's own time-out. Servers and clients go by their own settings instead.
const TIMEOUT_SECONDS: i32 = 15;
/// How the user data of a token with an account starts. That of any other is random.
const ACCOUNT: &[u8] = b"playset-acct1";

/// The secret that a server shares with whatever issues its tokens. `Debug` does not show it.
///
/// ```
/// use std::time::Duration;
/// use playset_net::{PrivateKey, Token};
///
/// let key: PrivateKey = PrivateKey::generate().to_text().parse()?;
/// let token = key.issue("127.0.0.1:7777".parse().unwrap(), Duration::from_secs(300))?;
/// assert!(token.to_text().parse::<Token>().is_ok());
/// # Ok::<(), playset::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct PrivateKey(pub(super) [u8; NETCODE_KEY_BYTES]);

/// Lets one client into one server. It holds that connection's keys, so hand it over in secret.
#[derive(Clone)]
pub struct Token(Box<ConnectToken>);

impl PrivateKey {
    /// A new key, from the system's random numbers.
    pub fn generate() -> Self {
        Self(generate_random_bytes())
    }

    /// The key in a file.
    ///
    /// # Errors
    /// It cannot be read, or holds no key. The error never quotes the file.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        read_file(file.as_ref())
    }

    /// Writes it to a new file that only its owner can read.
    ///
    /// # Errors
    /// The file exists, or cannot be made.
    pub fn write_new(&self, file: impl AsRef<Path>) -> Result<(), Diagnostic> {
        let file = file.as_ref();
        write_secret(file, &self.to_text()).map_err(|error| {
            Diagnostic::error(format!("cannot write a key to {}: {error}", file.display()))
                .help("name a new file in a folder that exists; a key is never overwritten")
        })
    }

    /// The text that `parse` reads.
    pub fn to_text(&self) -> String {
        write("key", &self.0)
    }

    /// A token for the server that clients reach at this address, to be used within `lifetime`.
    ///
    /// # Errors
    /// netcode cannot seal it.
    pub fn issue(&self, server: SocketAddr, lifetime: Duration) -> Result<Token, Diagnostic> {
        self.issue_with(server, lifetime, None)
    }

    /// The same, with who the player is. The client can neither read that nor change it.
    ///
    /// # Errors
    /// The account has no id, has control characters, or with its claims has more than about 240 bytes.
    pub fn issue_for(
        &self,
        server: SocketAddr,
        lifetime: Duration,
        account: &Account,
    ) -> Result<Token, Diagnostic> {
        self.issue_with(server, lifetime, Some(&write_account(account)?))
    }

    fn issue_with(
        &self,
        server: SocketAddr,
        lifetime: Duration,
        user_data: Option<&[u8; NETCODE_USER_DATA_BYTES]>,
    ) -> Result<Token, Diagnostic> {
        let (client, seconds) =
            (u64::from_le_bytes(generate_random_bytes()), lifetime.as_secs().min(1 << 40));
        ConnectToken::generate(
            unix_time(),
            PROTOCOL_ID,
            seconds,
            client,
            TIMEOUT_SECONDS,
            vec![server],
            user_data,
            &self.0,
        )
        .map(|token| Token(Box::new(token)))
        .map_err(|error| Diagnostic::error(format!("cannot make a token: {error}")))
    }
}

impl Token {
    /// The token in a file.
    ///
    /// # Errors
    /// It cannot be read, or holds no token. The error never quotes the file.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        read_file(file.as_ref())
    }

    /// The text that `parse` reads.
    pub fn to_text(&self) -> String {
        let mut bytes = Vec::new();
        self.0.write(&mut bytes).expect("a Vec takes every write");
        write("token", &bytes)
    }

    /// What an open server takes. It does not expire, so that the two clocks need not agree.
    pub(super) fn open(server: SocketAddr) -> Result<Self, Diagnostic> {
        PrivateKey([0; NETCODE_KEY_BYTES]).issue(server, Duration::MAX)
    }

    pub(super) fn for_server(self, server: SocketAddr) -> Result<ConnectToken, Diagnostic> {
        let refusal = |message: String| Err(Diagnostic::error(message).help("ask for a new token"));
        match self.0.server_addresses[0] {
            Some(named) if named != server => {
                refusal(format!("the token is for {named}, and not for {server}"))
            }
            // This machine's clock may be wrong, so any other is left to the server to judge.
            _ if self.0.expire_timestamp == self.0.create_timestamp => {
                refusal("the token has expired".to_owned())
            }
            _ => Ok(ConnectToken { timeout_seconds: -1, ..*self.0 }),
        }
    }
}

impl FromStr for PrivateKey {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        read("key", text)?.try_into().map(Self).map_err(|_| damaged("key"))
    }
}

impl FromStr for Token {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let token = ConnectToken::read(&mut &read("token", text)?[..]).ok();
        let is_whole = |it: &ConnectToken| {
            it.server_addresses[0].is_some() && it.create_timestamp <= it.expire_timestamp
        };
        token.filter(is_whole).map(|token| Self(Box::new(token))).ok_or_else(|| damaged("token"))
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKey").finish_non_exhaustive()
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").field("server", &self.0.server_addresses[0]).finish_non_exhaustive()
    }
}

fn write_account(account: &Account) -> Result<[u8; NETCODE_USER_DATA_BYTES], Diagnostic> {
    let mut texts = account.claims.iter().flat_map(|(key, value)| [key, value]).chain([&account.id]);
    if account.id.is_empty()
        || account.claims.contains_key("")
        || texts.any(|it| it.contains(char::is_control))
    {
        let error = Diagnostic::error("an account needs an id, and each of its claims a key");
        return Err(error.help("give them as text with no control characters"));
    }
    if account.claims.get("name").is_some_and(|name| !is_name(name)) {
        return Err(Diagnostic::error("the claim `name` is no player's name").help(bad_name().message));
    }
    let (bytes, mut data) = ([ACCOUNT, &encode(account)].concat(), [0; NETCODE_USER_DATA_BYTES]);
    let room = data.get_mut(..bytes.len()).ok_or_else(|| {
        let [size, most] = [bytes.len(), NETCODE_USER_DATA_BYTES].map(|bytes| bytes - ACCOUNT.len());
        Diagnostic::error(format!("the account and its claims take {size} bytes, and a token holds {most}"))
            .help("shorten the claims, or look them up by the account on the server")
    })?;
    room.copy_from_slice(&bytes);
    Ok(data)
}

pub(super) fn read_account(user_data: &[u8]) -> Option<Account> {
    postcard::take_from_bytes(user_data.strip_prefix(ACCOUNT)?).ok().map(|(account, _)| account)
}

fn read_file<T: FromStr<Err = Diagnostic>>(file: &Path) -> Result<T, Diagnostic> {
    playset_catalog::read_text(file)?.parse().map_err(|mut fault: Diagnostic| {
        fault.message = format!("{}: {}", file.display(), fault.message);
        fault
    })
}

/// A temporary file is readable by its owner alone, and stays so.
fn write_secret(file: &Path, line: &str) -> io::Result<()> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(draft, "{line}")?;
    draft.persist_noclobber(file).map(drop).map_err(|failure| failure.error)
}

fn write(kind: &str, bytes: &[u8]) -> String {
    format!("playset-{kind}-{FORMAT}:") + &bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()
}

fn read(kind: &str, text: &str) -> Result<Vec<u8>, Diagnostic> {
    let parts = text.trim().strip_prefix(&format!("playset-{kind}-")).and_then(|rest| rest.split_once(':'));
    let (format, digits) = parts.ok_or_else(|| damaged(kind))?;
    if format.parse::<u32>().map_err(|_| damaged(kind))? > FORMAT {
        return Err(Diagnostic::error(format!("a newer Playset made this {kind}")).help("upgrade Playset"));
    }
    let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    (0..digits.len()).step_by(2).map(byte).collect::<Option<_>>().ok_or_else(|| damaged(kind))
}

fn damaged(kind: &str) -> Diagnostic {
    Diagnostic::error(format!("this is not a whole {kind}"))
        .help(format!("a {kind} is one line that starts with `playset-{kind}-{FORMAT}:`"))
}
