//! An index behind a web server on loopback, which can misbehave.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use playset::Progress;
use playset_packaging::{Index, Location};

use super::{Studio, folders, noise};
use crate::game::{Game, PATIENCE};

/// It serves a folder. The first part of a path says how.
pub struct WebServer {
    pub address: String,
    /// Each path that was asked for, with its offset.
    pub requests: Arc<Mutex<Vec<(String, usize)>>>,
}

trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

impl WebServer {
    pub fn start(folder: &str) -> Self {
        Self::over(folder, |stream| Box::new(stream))
    }

    fn over(folder: &str, wrap: fn(TcpStream) -> Box<dyn Stream>) -> Self {
        let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), PathBuf::from(folder));
        let server = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let (requests, address) = (server.requests.clone(), server.address.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (folder, requests, address) = (folder.clone(), requests.clone(), address.clone());
                thread::spawn(move || answer(&mut wrap(stream), folder, &address, &requests));
            }
        });
        server
    }

    pub fn url(&self, manner: &str) -> String {
        format!("http://{}/{manner}", self.address)
    }
}

fn answer(
    stream: &mut dyn Stream,
    folder: PathBuf,
    address: &str,
    requests: &Mutex<Vec<(String, usize)>>,
) -> io::Result<()> {
    let lines =
        BufReader::new(&mut *stream).lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head = lines.collect::<io::Result<Vec<_>>>()?;
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let range = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok());
    requests.lock().unwrap().push((path.to_owned(), range.unwrap_or(0)));
    let (manner, file) = path[1..].split_once('/').unwrap();
    let (bytes, is_archive) = (fs::read(folder.join(file)).unwrap_or_default(), file.ends_with(".zip"));
    let from = range.filter(|_| manner != "breaks").unwrap_or(0);
    let (status, body) = match manner {
        "moved" => (format!("301 Moved\r\nLocation: /moved-again/{file}"), &[][..]),
        "moved-again" => (format!("307 Moved\r\nLocation: http://{address}/plain/{file}"), &[][..]),
        "circle" => (format!("302 Found\r\nLocation: {path}"), &[][..]),
        _ if bytes.is_empty() || manner == "lost" && is_archive => ("404 Not Found".to_owned(), &[][..]),
        _ if from > 0 => (
            format!("206 Partial\r\nContent-Range: bytes {from}-{}/{}", bytes.len() - 1, bytes.len()),
            &bytes[from..],
        ),
        _ => ("200 OK".to_owned(), &bytes[..]),
    };
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
    let is_cut =
        manner == "stalls" || is_archive && (manner == "breaks" || manner == "breaks-once" && from == 0);
    stream.write_all(if is_cut { &body[..body.len() / 2] } else { body })?;
    stream.flush()?;
    if manner == "stalls" {
        stream.read_to_end(&mut Vec::new())?;
    }
    Ok(())
}

fn studio() -> Studio {
    let studio = Studio::new();
    studio.game.write("features/maps-1.0.0/assets/map.png", noise(300_000));
    studio.publish(&[("core@1.0.0", ""), ("maps@1.0.0", "dependencies.core = '1'")]);
    studio
}

#[test]
fn redirects_are_followed_and_a_broken_download_goes_on_where_it_stopped() {
    let studio = studio();
    let server = WebServer::start(&studio.index);
    for manner in ["plain/", "plain/index.json", "moved", "breaks-once"] {
        let player = Game::new();
        player.command(&["install", "maps", "--from", &server.url(manner)]).ok();
        assert!(fs::read(player.root.join("features/maps-1.0.0/assets/map.png")).unwrap() == noise(300_000));
    }
    assert!(server.requests.lock().unwrap().last().unwrap().1 > 150_000);
}

#[test]
fn a_server_that_fails_is_named_and_nothing_is_installed() {
    let (studio, player) = (studio(), Game::new());
    let server = WebServer::start(&studio.index);
    for (manner, words) in
        [("plain/typo", "404"), ("lost", "404"), ("circle", "without end"), ("breaks", "broke off")]
    {
        player
            .command(&["install", "maps", "--from", &server.url(manner)])
            .refused(&[&server.address, words]);
        assert!(folders(&player).is_empty());
    }
}

#[test]
fn a_server_that_stalls_is_given_up_and_can_be_canceled_sooner() {
    let studio = studio();
    let server = WebServer::start(&studio.index);
    let stalls = |patience| [server.url("stalls").parse::<Location>().unwrap().timeout(patience)];
    let error =
        Index::open(stalls(Duration::from_millis(200)), &Progress::default()).unwrap_err().to_string();
    assert!(error.contains("has stalled"), "{error}");

    let (progress, before) = (Progress::default(), server.requests.lock().unwrap().len());
    thread::scope(|scope| {
        let waiting = scope.spawn(|| Index::open(stalls(PATIENCE), &progress));
        while server.requests.lock().unwrap().len() == before {
            thread::sleep(Duration::from_millis(5));
        }
        progress.cancel();
        assert!(waiting.join().unwrap().unwrap_err().to_string().contains("interrupted"));
    });
}

#[test]
#[cfg(feature = "https")]
fn https_needs_a_trusted_certificate_and_never_falls_back_to_http() {
    use rustls::pki_types::pem::PemObject;
    use rustls::pki_types::{CertificateDer, PrivateKeyDer};
    use rustls::{ServerConfig, ServerConnection, StreamOwned};

    fn fixture(file: &str) -> PathBuf {
        crate::game::repository().join("tests/fixtures/tls").join(file)
    }

    let (studio, player) = (studio(), Game::new());
    let server = WebServer::over(&studio.index, |stream| {
        let chain = vec![CertificateDer::from_pem_file(fixture("server.pem")).unwrap()];
        let key = PrivateKeyDer::from_pem_file(fixture("server-key.pem")).unwrap();
        #[allow(deprecated)]
        let config = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .unwrap();
        Box::new(StreamOwned::new(ServerConnection::new(config.into()).unwrap(), stream))
    });
    let install = |manner: &str, authority: PathBuf| {
        let url = server.url(manner).replace("http:", "https:");
        let mut command = player.playset(&["install", "maps", "--json", "--from", &url]);
        crate::game::Printed::of(command.env("SSL_CERT_FILE", authority).output().unwrap())
    };
    install("plain", PathBuf::new()).refused(&["cannot be trusted", "SSL_CERT_FILE"]);
    install("moved", fixture("authority.pem")).refused(&["not secure"]);
    install("plain", fixture("authority.pem")).ok();
    assert_eq!(folders(&player), ["core-1.0.0", "maps-1.0.0"]);
}
