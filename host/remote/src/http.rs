//! What every transfer shares: the client, and its limits.

use std::env;
use std::io::Read;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use ureq::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, LOCATION};
use ureq::http::{Method, Request};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body, Proxy, ProxyProtocol};
use url::{Host, Position, Url};

/// How long a server may stay silent.
const PATIENCE: Duration = Duration::from_secs(30);

/// How long one request may take in all, with its redirects.
const DEADLINE: Duration = Duration::from_secs(600);

const MAX_REDIRECTS: usize = 10;

/// Is told how many bytes have arrived, and how many will if the server says.
pub type Progress<'a> = &'a dyn Fn(u64, Option<u64>);

pub type Response = ureq::http::Response<Body>;

/// A request, less its address.
#[derive(Clone, Copy)]
pub enum Call<'a> {
    /// The media types that are accepted.
    Get(&'a str),
    /// With no body.
    Post,
    /// A media type, and the body.
    Put(&'a str, &'a [u8]),
}

/// A response, and the address that gave it after any redirects.
pub struct Answer {
    pub url: Url,
    pub response: Response,
}

/// A client for one server, and for those that it names.
pub struct Client {
    home: Url,
    /// It follows no redirect.
    pub agent: Agent,
}

impl Client {
    pub fn new(home: &Url) -> Self {
        Self { home: home.clone(), agent: agent(home) }
    }

    /// Whether an address has the scheme, host and port of this server.
    pub fn owns(&self, url: &Url) -> bool {
        url.origin() == self.home.origin()
    }

    /// Checks an address that this server has named. Only what began without TLS may go on so, and
    /// only on this machine.
    pub fn admit(&self, url: &Url) -> Result<()> {
        let may_be_plain = self.home.scheme() == "http" && is_local(url);
        ensure!(
            url.scheme() == "https" || url.scheme() == "http" && may_be_plain,
            "it points to {}://{}, which has no TLS",
            url.scheme(),
            server(url)
        );
        Ok(())
    }

    /// Follows redirects. ureq's own way drops a login even on the same server, and turns a PUT
    /// into a GET. `authorization` goes to no other server.
    pub fn send(&self, call: Call, url: &Url, authorization: Option<&str>) -> Result<Answer> {
        let (mut url, start) = (url.clone(), Instant::now());
        for _ in 0..=MAX_REDIRECTS {
            self.admit(&url)?;
            let is_own = self.owns(&url);
            let agent = if is_own { self.agent.clone() } else { agent(&url) };
            let mut request = Request::builder().uri(&url[..Position::AfterQuery]);
            if let Some(authorization) = authorization.filter(|_| is_own) {
                request = request.header(AUTHORIZATION, authorization);
            }
            let time = DEADLINE.saturating_sub(start.elapsed());
            let response = match call {
                Call::Get(types) => run(&agent, request.header(ACCEPT, types).body(())?, time),
                Call::Post => run(&agent, request.method(Method::POST).body(&[][..])?, time),
                Call::Put(media_type, body) => {
                    let request = request.method(Method::PUT).header(CONTENT_TYPE, media_type);
                    run(&agent, request.body(body)?, time)
                }
            };
            let response = response.with_context(|| format!("cannot reach {}", server(&url)))?;
            let answer = Answer { url, response };
            // The older redirects do not promise that the new place takes the same body.
            url = match (answer.response.status().as_u16(), call) {
                (307 | 308, _) | (301..=303, Call::Get(_)) => answer.location()?,
                _ => return Ok(answer),
            };
        }
        bail!("{} redirects more than {MAX_REDIRECTS} times", server(&self.home))
    }
}

impl Answer {
    /// Where its `Location` points.
    pub fn location(&self) -> Result<Url> {
        let text = self.response.headers().get(LOCATION).map(|text| text.as_bytes());
        text.and_then(|text| self.url.join(str::from_utf8(text).ok()?).ok()).with_context(|| {
            let status = self.response.status();
            format!("{} answered {status} with no usable Location", server(&self.url))
        })
    }
}

fn run(
    agent: &Agent,
    request: Request<impl AsSendBody>,
    time: Duration,
) -> Result<Response, ureq::Error> {
    agent.run(agent.configure_request(request).timeout_global(Some(time)).build())
}

fn agent(server: &Url) -> Agent {
    #[expect(deprecated, reason = "aws-lc, which succeeds it, adds 0.13 ms to every hook call")]
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
    let for_https = ["HTTPS_PROXY", "https_proxy"]
        .into_iter()
        .find_map(|name| Proxy::new(&env::var(name).ok()?).ok());
    Agent::config_builder()
        .user_agent(concat!("hookcage/", env!("CARGO_PKG_VERSION")))
        .max_redirects(0)
        .http_status_as_error(false)
        .proxy(proxy(server, Proxy::try_from_env(), for_https))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE))
        .timeout_per_write(Some(PATIENCE))
        .timeout_global(Some(DEADLINE))
        .build()
        .into()
}

/// `usual` is ureq's choice, which knows `NO_PROXY` but puts `ALL_PROXY` first. That is often a
/// SOCKS proxy, which it then passes by.
fn proxy(server: &Url, usual: Option<Proxy>, for_https: Option<Proxy>) -> Option<Proxy> {
    let is_exempt = |proxy: &Proxy| {
        is_local(server) || server.as_str().parse().is_ok_and(|uri| proxy.is_no_proxy(&uri))
    };
    let usual = usual.filter(|proxy| !is_exempt(proxy))?;
    let is_http =
        |proxy: &Proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
    Some(for_https.filter(is_http).unwrap_or(usual))
}

/// The host and port. The rest of an address may hold a secret.
pub fn server(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// `limit` is a whole number of MiB, in bytes.
pub fn check_size(size: u64, limit: usize) -> Result<()> {
    ensure!(size <= limit as u64, "it is larger than the limit of {} MiB", limit >> 20);
    Ok(())
}

/// Reads a body of at most `limit` bytes, a whole number of MiB.
pub fn read(response: Response, limit: usize, progress: Progress) -> Result<Vec<u8>> {
    let announced = response.body().content_length();
    let (mut body, mut bytes) = (response.into_body().into_reader(), Vec::new());
    loop {
        check_size(announced.unwrap_or_default().max(bytes.len() as u64), limit)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    #[test]
    fn nothing_leaves_this_machine_without_tls() {
        for (home, named, is_admitted) in [
            ("http://localhost:5000", "http://127.0.0.1:5001/token", true),
            ("http://localhost:5000", "https://example.com/token", true),
            ("http://localhost:5000", "http://example.com/token", false),
            ("http://localhost:5000", "ftp://localhost/token", false),
            ("https://example.com", "http://example.com/token", false),
            ("https://example.com", "http://localhost/token", false),
        ] {
            let found = Client::new(&url(home)).admit(&url(named));
            assert_eq!(found.is_ok(), is_admitted, "{home} to {named}");
        }
    }

    #[test]
    fn the_proxy_for_https_comes_first_and_keeps_the_exemptions() {
        let chosen = |server| {
            let all = Proxy::builder(ProxyProtocol::Socks5).port(1080).no_proxy("example.org");
            let for_https = Proxy::new("http://localhost:3128").ok();
            proxy(&url(server), all.build().ok(), for_https).map(|proxy| proxy.port())
        };
        assert_eq!(
            ["https://example.com", "https://example.org", "https://localhost"].map(chosen),
            [Some(3128), None, None]
        );
    }
}
