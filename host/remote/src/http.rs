//! What every transfer shares: the client, and its limits.

use std::io::Read;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};
use url::{Host, Url};

/// How long a server may stay silent.
const PATIENCE: Duration = Duration::from_secs(30);

/// How long one request may take in all.
const DEADLINE: Duration = Duration::from_secs(600);

/// Is told how many bytes have arrived, and how many will if the server says.
pub type Progress<'a> = &'a dyn Fn(u64, Option<u64>);

pub type Response = ureq::http::Response<Body>;

/// A client for this server. After `https`, it follows no redirect to `http`.
pub fn agent(server: &Url) -> Agent {
    #[expect(deprecated, reason = "aws-lc, which succeeds it, adds 0.13 ms to every hook call")]
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
    Agent::config_builder()
        .user_agent(concat!("hookcage/", env!("CARGO_PKG_VERSION")))
        .https_only(server.scheme() == "https")
        .http_status_as_error(false)
        .proxy(Proxy::try_from_env().filter(|_| !is_local(server)))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .timeout_per_write(Some(PATIENCE))
        .timeout_global(Some(DEADLINE))
        .build()
        .into()
}

pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Reads a body of at most `limit` bytes, a whole number of MiB.
pub fn read(response: Response, limit: usize, progress: Progress) -> Result<Vec<u8>> {
    let announced = response.body().content_length();
    let (mut body, mut bytes) = (response.into_body().into_reader(), Vec::new());
    loop {
        let size = announced.unwrap_or_default().max(bytes.len() as u64);
        ensure!(size <= limit as u64, "it is larger than the limit of {} MiB", limit >> 20);
        progress(bytes.len() as u64, announced);
        let more = (&mut body).take(64 << 10).read_to_end(&mut bytes);
        let whole = announced.map(|total| format!(" of {total}")).unwrap_or_default();
        let stopped = || format!("the download stopped after {}{whole} bytes", bytes.len());
        if more.with_context(stopped)? == 0 {
            return Ok(bytes);
        }
    }
}

/// The same for a manifest, a token or an error.
pub fn read_small(response: Response) -> Result<Vec<u8>> {
    read(response, 4 << 20, &|_, _| ())
}
