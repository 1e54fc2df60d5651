//! The four requests of the OCI distribution protocol that a module needs.

mod login;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;
use ureq::Agent;
use ureq::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, LOCATION, WWW_AUTHENTICATE};
use ureq::http::{Method, Request, StatusCode};
use url::Url;

use crate::http::{self, Response};
use crate::{Progress, Reference};
use login::Login;

pub const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";
const BYTES_TYPE: &str = "application/octet-stream";

#[derive(Debug, thiserror::Error)]
#[error("the registry does not have it")]
struct Missing;

/// One repository of a registry.
pub struct Registry {
    agent: Agent,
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
    pub fn of(Reference { registry, repository, .. }: &Reference, actions: &str) -> Result<Self> {
        let host = if registry == "docker.io" { "registry-1.docker.io" } else { registry };
        let plain = Url::parse(&format!("http://{host}/v2/"))?;
        // As in Docker, only a registry on this machine may do without TLS.
        let is_plain = http::is_local(&plain)
            && http::agent(&plain).get(plain.as_str()).call().is_ok_and(|response| {
                [StatusCode::OK, StatusCode::UNAUTHORIZED].contains(&response.status())
            });
        let scheme = if is_plain { "http" } else { "https" };
        let base = Url::parse(&format!("{scheme}://{host}/v2/{repository}/"))?;
        Ok(Self {
            agent: http::agent(&base),
            name: registry.clone(),
            base,
            scope: format!("repository:{repository}:{actions}"),
            authorization: None,
        })
    }

    pub fn manifest(&mut self, version: &str) -> Result<Option<Vec<u8>>> {
        let url = self.base.join(&format!("manifests/{version}"))?;
        match self.send(Method::GET, &url, MANIFEST_TYPE, &[]) {
            Err(error) if error.is::<Missing>() => Ok(None),
            response => http::read_small(response?).map(Some),
        }
    }

    pub fn blob(&mut self, digest: &str, limit: usize, progress: Progress) -> Result<Vec<u8>> {
        let url = self.base.join(&format!("blobs/{digest}"))?;
        http::read(self.send(Method::GET, &url, "*/*", &[])?, limit, progress)
    }

    pub fn put_manifest(&mut self, tag: &str, json: &[u8]) -> Result<()> {
        let url = self.base.join(&format!("manifests/{tag}"))?;
        self.send(Method::PUT, &url, MANIFEST_TYPE, json).map(drop)
    }

    pub fn put_blob(&mut self, digest: &str, bytes: &[u8]) -> Result<()> {
        let uploads = self.base.join("blobs/uploads/")?;
        let started = self.send(Method::POST, &uploads, BYTES_TYPE, &[])?;
        let location = started.headers().get(LOCATION).context("it named no place to upload to")?;
        let mut url = uploads.join(location.to_str()?)?;
        url.query_pairs_mut().append_pair("digest", digest);
        self.send(Method::PUT, &url, BYTES_TYPE, bytes).map(drop)
    }

    /// Logs in if the registry asks. `media_type` is that of the body, or for a GET of the answer.
    fn send(
        &mut self,
        method: Method,
        url: &Url,
        media_type: &str,
        body: &[u8],
    ) -> Result<Response> {
        // An upload may go to another server, which must not get the login.
        let is_own = url.origin() == self.base.origin();
        let attempt = |authorization: Option<&String>| {
            let mut request = Request::builder().method(&method).uri(url.as_str());
            if let Some(authorization) = authorization.filter(|_| is_own) {
                request = request.header(AUTHORIZATION, authorization);
            }
            match method {
                Method::GET => self.agent.run(request.header(ACCEPT, media_type).body(())?),
                _ => self.agent.run(request.header(CONTENT_TYPE, media_type).body(body)?),
            }
            .with_context(|| format!("cannot reach {}", self.name))
        };
        let mut response = attempt(self.authorization.as_ref())?;
        let challenge = response.headers().get(WWW_AUTHENTICATE).filter(|_| is_own);
        if let (StatusCode::UNAUTHORIZED, Some(challenge)) = (response.status(), challenge) {
            let login = Login::find(&self.name);
            self.authorization = login.answer(&self.agent, challenge.to_str()?, &self.scope)?;
            response = attempt(self.authorization.as_ref())?;
        }
        match response.status() {
            status if status.is_success() => Ok(response),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Err(Login::find(&self.name).refusal())
            }
            StatusCode::NOT_FOUND if method == Method::GET => Err(Missing.into()),
            status => {
                let body: Value =
                    serde_json::from_slice(&http::read_small(response)?).unwrap_or_default();
                let message = body["errors"][0]["message"].as_str().unwrap_or("no reason given");
                Err(anyhow!("{} answered {status}: {message:.200}", self.name))
            }
        }
    }
}
