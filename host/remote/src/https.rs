//! Files on a web server.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use ureq::http::StatusCode;
use url::Url;

use crate::{Progress, http};

/// An `https://` address with no login in it.
#[derive(Clone, Debug)]
pub struct Address(Url);

impl FromStr for Address {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Url::parse(text)?;
        ensure!(url.scheme() == "https", "only https:// and oci:// addresses are fetched");
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "the address holds a login, which would end up in the config and the lock"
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
        let response = http::agent(&self.0).get(self.0.as_str()).call()?;
        match response.status() {
            StatusCode::OK => http::read(response, limit, progress).map(Some),
            StatusCode::NOT_FOUND => Ok(None),
            status => bail!("the server answered {status}"),
        }
    }
}
