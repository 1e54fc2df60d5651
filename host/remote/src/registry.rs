//! The four requests of the OCI distribution protocol that a module needs.

mod login;

use anyhow::{Result, anyhow};
use serde_json::Value;
use ureq::http::StatusCode;
use ureq::http::header::WWW_AUTHENTICATE;
use url::Url;

use crate::http::{self, Answer, Call, Client, Response};
use crate::reference::DOCKER_HUB;
use crate::{Progress, Reference};
use login::Login;

pub const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";

/// A registry may say that a tag is missing if it holds a kind that was not asked for.
const MANIFEST_TYPES: [&str; 4] = [
    MANIFEST_TYPE,
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
];

/// The most characters of a server's reason that are shown.
const MAX_REASON: usize = 300;

#[derive(Debug, thiserror::Error)]
#[error("the registry does not have it")]
struct Missing;

/// One repository of a registry.
pub struct Registry {
    client: Client,
    name: String,
    /// The repository's address, with a slash at its end.
    base: Url,
    /// What a token must allow.
    scope: String,
    /// Known once the registry has asked for it.
    authorization: Option<String>,
}

impl Registry {
    /// `actions` are the protocol's: `pull`, or `pull,push`.
    pub fn of(reference: &Reference, actions: &str) -> Result<Self> {
        let (host, repository) = reference.location();
        let plain = Url::parse(&format!("http://{host}/v2/"))?;
        // As in Docker, only a registry on this machine may do without TLS.
        let is_plain = http::is_local(&plain)
            && Client::new(&plain).agent.get(plain.as_str()).call().is_ok_and(|response| {
                [StatusCode::OK, StatusCode::UNAUTHORIZED].contains(&response.status())
            });
        let scheme = if is_plain { "http" } else { "https" };
        let base = Url::parse(&format!("{scheme}://{host}/v2/{repository}/"))?;
        Ok(Self {
            client: Client::new(&base),
            name: if reference.is_on_docker_hub() { DOCKER_HUB } else { host }.into(),
            base,
            scope: format!("repository:{repository}:{actions}"),
            authorization: None,
        })
    }

    pub fn manifest(&mut self, version: &str) -> Result<Option<Vec<u8>>> {
        let url = self.base.join(&format!("manifests/{version}"))?;
        match self.send(Call::Get(&MANIFEST_TYPES.join(", ")), &url) {
            Err(error) if error.is::<Missing>() => Ok(None),
            answer => http::read_small(answer?.response).map(Some),
        }
    }

    pub fn blob(&mut self, digest: &str, limit: usize, progress: Progress) -> Result<Vec<u8>> {
        let url = self.base.join(&format!("blobs/{digest}"))?;
        http::read(self.send(Call::Get("*/*"), &url)?.response, limit, progress)
    }

    pub fn put_manifest(&mut self, tag: &str, json: &[u8]) -> Result<()> {
        let url = self.base.join(&format!("manifests/{tag}"))?;
        self.send(Call::Put(MANIFEST_TYPE, json), &url).map(drop)
    }

    pub fn put_blob(&mut self, digest: &str, bytes: &[u8]) -> Result<()> {
        let mut url = self.send(Call::Post, &self.base.join("blobs/uploads/")?)?.location()?;
        url.query_pairs_mut().append_pair("digest", digest);
        self.send(Call::Put("application/octet-stream", bytes), &url).map(drop)
    }

    /// Logs in if the registry itself asks. Another server, to which it sends a download or an
    /// upload, neither gets the login nor says where it goes.
    fn send(&mut self, call: Call, url: &Url) -> Result<Answer> {
        let mut answer = self.client.send(call, url, self.authorization.as_deref())?;
        if answer.response.status() == StatusCode::UNAUTHORIZED && self.client.owns(&answer.url) {
            let headers = answer.response.headers().get_all(WWW_AUTHENTICATE);
            let challenges = Vec::from_iter(headers.iter().filter_map(|one| one.to_str().ok()));
            self.authorization =
                Login::find(&self.name).answer(&self.client, &challenges, &self.scope)?;
            answer = self.client.send(call, url, self.authorization.as_deref())?;
        }
        match answer.response.status() {
            status if status.is_success() => Ok(answer),
            StatusCode::NOT_FOUND if matches!(call, Call::Get(_)) => Err(Missing.into()),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if self.client.owns(&answer.url) => {
                Err(Login::find(&self.name).refusal(answer.response))
            }
            _ => Err(anyhow!("{} answered {}", http::server(&answer.url), reason(answer.response))),
        }
    }
}

/// The status of a failure, and on the same line whatever its body gives as the cause.
fn reason(response: Response) -> String {
    let status = response.status();
    let body = http::read_small(response).unwrap_or_default();
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    // A registry has a list of errors, and a token server one in OAuth's form.
    let errors = body["errors"].as_array().map_or(std::slice::from_ref(&body), Vec::as_slice);
    let cause = |error: &Value| {
        let parts = ["code", "message", "detail", "error", "error_description"];
        Vec::from_iter(parts.iter().filter_map(|part| error[part].as_str())).join(": ")
    };
    let causes = Vec::from_iter(errors.iter().map(cause)).join("; ");
    match Vec::from_iter(causes.split_whitespace()).join(" ") {
        causes if causes.is_empty() => status.to_string(),
        causes => format!("{status}: {causes:.MAX_REASON$}"),
    }
}
