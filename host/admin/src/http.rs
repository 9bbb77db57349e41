//! Answers `GET /metrics`, on threads of its own.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const LONGEST_REQUEST: usize = 8 << 10;
const MOST_CALLERS: usize = 32;
const PATIENCE: Duration = Duration::from_secs(3);

type Page = dyn Fn() -> String + Send + Sync;

/// It listens until it is dropped.
pub(crate) struct Endpoint {
    pub address: SocketAddr,
    page: Option<Arc<Page>>,
}

impl Endpoint {
    pub fn bind(address: SocketAddr, page: impl Fn() -> String + Send + Sync + 'static) -> io::Result<Self> {
        let (listener, page) = (TcpListener::bind(address)?, Arc::new(page) as Arc<Page>);
        let (address, weak) = (listener.local_addr()?, Arc::downgrade(&page));
        thread::Builder::new().spawn(move || attend(&listener, &weak))?;
        Ok(Self { address, page: Some(page) })
    }
}

fn attend(listener: &TcpListener, page: &Weak<Page>) {
    for stream in listener.incoming().take_while(|_| page.strong_count() > 0) {
        match stream {
            Ok(stream) if page.weak_count() <= MOST_CALLERS => {
                let page = page.clone();
                _ = thread::Builder::new().spawn(move || answer(stream, &page));
            }
            Ok(_) => {}
            Err(_) => thread::sleep(Duration::from_millis(100)),
        }
    }
}

fn answer(mut stream: TcpStream, page: &Weak<Page>) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let (began, mut bytes, mut length) = (Instant::now(), [0; LONGEST_REQUEST], 0);
    let refusal = loop {
        let read = stream.read(&mut bytes[length..])?;
        length += read;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes[..length]) {
            Ok(httparse::Status::Partial) if read > 0 && began.elapsed() < PATIENCE => {}
            Ok(httparse::Status::Partial) | Err(_) => break Some("400 Bad Request"),
            Ok(_) if request.path.and_then(|path| path.split('?').next()) != Some("/metrics") => {
                break Some("404 Not Found");
            }
            Ok(_) => break (request.method != Some("GET")).then_some("405 Method Not Allowed"),
        }
    };
    let (status, kind, body) = match refusal {
        Some(status) => (status, "text/plain", "ask for GET /metrics\n".to_owned()),
        None => ("200 OK", CONTENT_TYPE, page.upgrade().ok_or(io::ErrorKind::BrokenPipe)?()),
    };
    let head = format!("HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n", body.len());
    stream.write_all(format!("{head}Connection: close\r\n\r\n{body}").as_bytes())
}

impl Drop for Endpoint {
    /// A last caller wakes the thread, which then finds the page gone.
    fn drop(&mut self) {
        self.page = None;
        let mut own = self.address;
        if own.ip().is_unspecified() {
            own.set_ip(if own.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        _ = TcpStream::connect_timeout(&own, Duration::from_millis(100));
    }
}
