//! The name of something in a registry.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use url::Url;

const SCHEME: &str = "oci://";

/// `[oci://]REGISTRY/NAME[:TAG][@DIGEST]`. The registry is never implied.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub(crate) registry: String,
    pub(crate) repository: String,
    pub(crate) tag: Option<String>,
    pub(crate) digest: Option<String>,
}

impl FromStr for Reference {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (registry, rest) = text.strip_prefix(SCHEME).unwrap_or(text).split_once('/')?;
            let split = |text: &'_ str, at| match str::split_once(text, at) {
                Some((start, end)) => (String::from(start), Some(String::from(end))),
                None => (text.into(), None),
            };
            let (rest, digest) = split(rest, '@');
            let (repository, tag) = split(&rest, ':');
            let is_name = |part| is_word(part) && !part.contains(char::is_uppercase);
            let is_valid = Self::names_a_registry(text)
                && !registry.contains(['@', '?', '#', '\\'])
                && Url::parse(&format!("https://{registry}")).is_ok()
                && repository.split('/').all(is_name)
                && tag.as_deref().is_none_or(is_word)
                && digest.as_deref().is_none_or(is_digest);
            is_valid.then(|| Self { registry: registry.into(), repository, tag, digest })
        };
        parse().context(
            "expected REGISTRY/NAME[:TAG] with no https:// and the name in lower case, such as \
             registry.example.com/team/policy",
        )
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{SCHEME}{}/{}", self.registry, self.repository)?;
        self.tag.iter().try_for_each(|tag| write!(f, ":{tag}"))?;
        self.digest.iter().try_for_each(|digest| write!(f, "@{digest}"))
    }
}

impl Reference {
    /// Whether the text starts with a host, by Docker's rule.
    pub fn names_a_registry(text: &str) -> bool {
        text.starts_with(SCHEME)
            || text.split_once('/').is_some_and(|(host, _)| {
                host == "localhost" || host.contains(['.', ':']) && !host.starts_with('.')
            })
    }

    /// The same repository, at a manifest's digest.
    pub fn at(&self, digest: &str) -> Result<Self> {
        ensure!(is_digest(digest), "{digest:?} is not a SHA-256 digest");
        Ok(Self { digest: Some(digest.into()), ..self.clone() })
    }

    pub(crate) fn tagged(&self, tag: &str) -> Result<Self> {
        ensure!(is_word(tag), "{tag:?} cannot be a tag");
        Ok(Self { tag: Some(tag.into()), ..self.clone() })
    }

    /// What names its manifest in the repository.
    pub(crate) fn version(&self) -> &str {
        self.digest.as_deref().or(self.tag.as_deref()).unwrap_or("latest")
    }
}

/// Safe as one part of an address.
fn is_word(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && !text.starts_with(['.', '-'])
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

pub(crate) fn is_digest(text: &str) -> bool {
    text.strip_prefix("sha256:")
        .and_then(|hex| hex::decode(hex).ok())
        .is_some_and(|d| d.len() == 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_names_its_registry_and_cannot_leave_its_repository() {
        let digest = format!("sha256:{}", "ab".repeat(32));
        for (text, version) in [
            ("example.com/a/b".into(), "latest"),
            ("oci://localhost:5000/a:V1.0_b".into(), "V1.0_b"),
            ("[::1]:5000/a:1".into(), "1"),
            (format!("example.com/a:1@{digest}"), &*digest),
        ] {
            let reference: Reference = text.parse().unwrap();
            assert_eq!(reference.version(), version);
            assert_eq!(reference.to_string(), format!("oci://{}", text.trim_start_matches(SCHEME)));
        }
        for text in [
            "a/b",
            "example.com",
            "example.com/",
            "example.com/A",
            "example.com/../a",
            "example.com/a:../b",
            "example.com/a?b",
            "example.com/a@sha256:00",
            "user:password@example.com/a",
            "https://example.com/a",
        ] {
            assert!(text.parse::<Reference>().is_err(), "{text}");
        }
    }
}
