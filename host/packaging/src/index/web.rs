//! Reads a file from a web server.

use std::io::{self, Read};
use std::net::IpAddr;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use playset::Progress;
use playset::delivery::Sink;
use playset_catalog::Diagnostic;
use ureq::config::ConfigBuilder;
use ureq::http::{StatusCode, Uri};
use ureq::typestate::AgentScope;
use ureq::{Agent, Error};

use crate::fault::{Outcome, unless_canceled};

/// How soon a wait sees that it has been canceled.
const GLANCE: Duration = Duration::from_millis(20);

/// Gives the sink the file's bytes from this offset on. The waiting is done on another thread, so that canceling
/// takes no longer when the server stalls.
pub(super) fn get(
    url: String,
    from: u64,
    patience: Duration,
    progress: &Progress,
    sink: &mut Sink<'_>,
) -> Outcome {
    let (agent, (sender, parts)) = (agent(&url, patience)?, mpsc::sync_channel(4));
    let work = move || {
        if let Err(error) = stream(&agent, &url, from, &sender) {
            _ = sender.send(Err(explain(error, &url, patience)));
        }
    };
    thread::Builder::new()
        .name("playset-download".to_owned())
        .spawn(work)
        .map_err(|error| Diagnostic::error(format!("no thread can be had: {error}")))?;
    loop {
        unless_canceled(progress)?;
        match parts.recv_timeout(GLANCE) {
            Ok(part) => sink(&part?)?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

fn stream(
    agent: &Agent,
    url: &str,
    from: u64,
    parts: &SyncSender<Result<Vec<u8>, Diagnostic>>,
) -> Result<(), Error> {
    let request = agent.get(url).header("Cache-Control", "no-cache");
    let response =
        if from > 0 { request.header("Range", format!("bytes={from}-")) } else { request }.call()?;
    let is_part = response.status() == StatusCode::PARTIAL_CONTENT;
    let mut body = response.into_body().into_reader();
    if !is_part {
        // Not every server can start in the middle.
        io::copy(&mut body.by_ref().take(from), &mut io::sink())?;
    }
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = body.read(&mut buffer)?;
        if length == 0 || parts.send(Ok(buffer[..length].to_vec())).is_err() {
            return Ok(());
        }
    }
}

fn agent(url: &str, patience: Duration) -> Result<Agent, Diagnostic> {
    let patience = Some(patience);
    let mut config = Agent::config_builder()
        .user_agent(concat!("playset/", env!("CARGO_PKG_VERSION")))
        // No redirect leads from a secure connection to an open one.
        .https_only(url.starts_with("https:"))
        .timeout_resolve(patience)
        .timeout_connect(patience)
        .timeout_per_read(patience)
        .timeout_per_write(patience);
    let uri = url.parse::<Uri>().unwrap_or_default();
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    if host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback()) {
        config = config.proxy(None);
    }
    Ok(with_tls(config)?.build().into())
}

/// It goes by Mozilla's root certificates, or by those in the file that `SSL_CERT_FILE` names.
#[cfg(feature = "https")]
fn with_tls(config: ConfigBuilder<AgentScope>) -> Result<ConfigBuilder<AgentScope>, Diagnostic> {
    use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

    let mut roots = RootCerts::WebPki;
    if let Some(file) = std::env::var_os("SSL_CERT_FILE").filter(|file| !file.is_empty()) {
        let text = playset_catalog::read_text(file)
            .map_err(|error| error.help("SSL_CERT_FILE must name a file of certificates"))?;
        let certificates = parse_pem(text.as_bytes()).filter_map(|item| match item {
            Ok(PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        });
        roots = RootCerts::new_with_certs(&Vec::from_iter(certificates));
    }
    #[allow(deprecated, reason = "the provider with post-quantum key exchange takes minutes to build")]
    let provider = rustls::crypto::ring::default_provider().into();
    let tls = TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(provider);
    Ok(config.tls_config(tls.build()))
}

#[cfg(not(feature = "https"))]
fn with_tls(config: ConfigBuilder<AgentScope>) -> Result<ConfigBuilder<AgentScope>, Diagnostic> {
    Ok(config)
}

fn explain(error: Error, url: &str, patience: Duration) -> Diagnostic {
    const LATER: &str = "check the URL and this machine's connection, or try again later";
    let (problem, help) = match error {
        Error::StatusCode(404 | 410) => {
            ("was not found (404)".to_owned(), "check the URL, and that the whole index has been uploaded")
        }
        Error::StatusCode(code) => (format!("was answered with status {code}"), LATER),
        Error::Timeout(_) => {
            (format!("has stalled: nothing came for {} seconds", patience.as_secs_f32()), LATER)
        }
        Error::TooManyRedirects => ("is redirected without end".to_owned(), "tell whoever keeps that index"),
        Error::RequireHttpsOnly(_) => {
            ("is redirected to an address that is not secure".to_owned(), "tell whoever keeps that index")
        }
        Error::TlsRequired => (
            "needs HTTPS, which this program was built without".to_owned(),
            "turn on the cargo feature `https` of playset-packaging or playset-cli",
        ),
        Error::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            ("broke off before its end".to_owned(), LATER)
        }
        error if error.to_string().contains("certificate") => (
            format!("is on a server that cannot be trusted: {error}"),
            "check this machine's clock; for a private authority, name its certificate in SSL_CERT_FILE",
        ),
        error => (format!("cannot be fetched: {error}"), LATER),
    };
    Diagnostic::error(format!("{url} {problem}")).help(help)
}
