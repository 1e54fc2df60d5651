//! Files on a web server.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use ureq::http::StatusCode;
use url::Url;

use crate::Progress;
use crate::http::{self, Call, Client};

/// What the names of a query's tokens and signatures have in them.
const SECRET_WORDS: [&str; 7] = ["token", "key", "secret", "sig", "pass", "credential", "auth"];

/// An `https://` address with no login in it.
#[derive(Clone, Debug)]
pub struct Address(Url);

impl FromStr for Address {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Url::parse(text)?;
        ensure!(url.scheme() == "https", "only https:// and oci:// addresses are fetched");
        let is_secret =
            |key: &str| SECRET_WORDS.iter().any(|word| key.to_lowercase().contains(word));
        ensure!(
            url.username().is_empty()
                && url.password().is_none()
                && !url.query_pairs().any(|(key, _)| is_secret(&key)),
            "the address holds a login, which would end up in the config and the lock; download the module and its .sig, and add the file"
        );
        Ok(Self(url))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Address {
    /// The address whose path goes on with `suffix`.
    #[must_use]
    pub fn with_suffix(&self, suffix: &str) -> Self {
        let mut url = self.0.clone();
        url.set_path(&format!("{}{suffix}", self.0.path()));
        Self(url)
    }

    /// At most `limit` bytes, a whole number of MiB. `None` if the server has no such file.
    pub fn download(&self, limit: usize, progress: Progress) -> Result<Option<Vec<u8>>> {
        let response = Client::new(&self.0).send(Call::Get("*/*"), &self.0, None)?.response;
        match response.status() {
            StatusCode::OK => http::read(response, limit, progress).map(Some),
            StatusCode::NOT_FOUND => Ok(None),
            status => bail!("the server answered {status}"),
        }
    }
}
