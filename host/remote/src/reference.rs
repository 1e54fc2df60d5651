//! The name of something in a registry.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use url::Url;

const SCHEME: &str = "oci://";

pub const DOCKER_HUB: &str = "docker.io";
const DOCKER_HUB_SERVER: &str = "registry-1.docker.io";

/// The longest name of a repository, in characters.
const MAX_NAME: usize = 255;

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
        let is_host = |registry: &str| {
            Self::names_a_registry(text)
                && !registry.ends_with(':')
                && !registry.contains(|c: char| c.is_whitespace() || "@?#%\\".contains(c))
                && Url::parse(&format!("https://{registry}")).is_ok()
        };
        let parts = text.strip_prefix(SCHEME).unwrap_or(text).split_once('/');
        let (registry, rest) = parts.filter(|(registry, _)| is_host(registry)).context(
            "expected REGISTRY/NAME[:TAG] with no https://, such as registry.example.com/team/policy",
        )?;
        let (rest, digest) = split(rest, '@');
        let (repository, tag) = split(rest, ':');
        ensure!(
            repository.len() <= MAX_NAME && repository.split('/').all(is_name),
            "expected REGISTRY/NAME[:TAG], where NAME has at most {MAX_NAME} characters: lower-case \
             letters and digits, joined by `/`, `.`, `_`, `__` or dashes"
        );
        let (registry, repository) = (registry.into(), repository.into());
        let mut reference = Self { registry, repository, tag: None, digest: None };
        if let Some(tag) = tag {
            reference = reference.tagged(tag)?;
        }
        digest.map_or(Ok(reference.clone()), |digest| reference.at(digest))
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
        check_digest(digest)?;
        Ok(Self { digest: Some(digest.into()), ..self.clone() })
    }

    pub(crate) fn tagged(&self, tag: &str) -> Result<Self> {
        ensure!(
            is_tag(tag),
            "{tag:?} cannot be a tag, which has at most 128 letters, digits, `_`, `.` and `-`, and \
             starts with neither of the last two"
        );
        Ok(Self { tag: Some(tag.into()), ..self.clone() })
    }

    pub(crate) fn is_on_docker_hub(&self) -> bool {
        let names = [DOCKER_HUB, "index.docker.io", DOCKER_HUB_SERVER];
        names.iter().any(|name| name.eq_ignore_ascii_case(&self.registry))
    }

    /// The server to ask, and its name for the repository.
    pub(crate) fn location(&self) -> (&str, String) {
        let Self { registry, repository, .. } = self;
        match (self.is_on_docker_hub(), repository.contains('/')) {
            (true, false) => (DOCKER_HUB_SERVER, format!("library/{repository}")),
            (true, true) => (DOCKER_HUB_SERVER, repository.clone()),
            (false, _) => (registry, repository.clone()),
        }
    }

    /// What names its manifest in the repository.
    pub(crate) fn version(&self) -> &str {
        self.digest.as_deref().or(self.tag.as_deref()).unwrap_or("latest")
    }
}

fn split(text: &str, at: char) -> (&str, Option<&str>) {
    text.split_once(at).map_or((text, None), |(start, end)| (start, Some(end)))
}

/// Whether it can stand between the slashes of a repository's name.
fn is_name(part: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_joint = |gap: &str| [".", "_", "__"].contains(&gap) || gap.chars().all(|c| c == '-');
    part.starts_with(is_plain) && part.ends_with(is_plain) && part.split(is_plain).all(is_joint)
}

fn is_tag(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && !text.starts_with(['.', '-'])
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

pub fn check_digest(text: &str) -> Result<()> {
    let is_hex = |hex: &str| hex.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
    ensure!(
        text.strip_prefix("sha256:").is_some_and(|hex| hex.len() == 64 && is_hex(hex)),
        "the digest {:?} is not `sha256:` and 64 lower-case hexadecimal digits",
        format!("{text:.80}")
    );
    Ok(())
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
            "example.com:/a",
            "ex%61mple.com/a",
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

    #[test]
    fn names_tags_and_digests_follow_the_distribution_grammar() {
        let parse = |rest: &str| format!("example.com/{rest}").parse::<Reference>();
        let long = |length| "a".repeat(length);
        for rest in ["a.b_c__d---e/0", "a:_", &long(255), &format!("a:{}", long(128))] {
            assert!(parse(rest).is_ok(), "{rest}");
        }
        for rest in ["_a", "a_", "a-", "a.", "a..b", "a___b", "a._b", "a-.b", "a//b", &long(256)] {
            assert!(parse(rest).unwrap_err().to_string().contains("joined by"), "{rest}");
        }
        for (rest, cause) in [
            ("a:".into(), "cannot be a tag"),
            ("a:1+2".into(), "cannot be a tag"),
            (format!("a:{}", long(129)), "cannot be a tag"),
            (format!("a@sha256:{}", "AB".repeat(32)), "lower-case hexadecimal"),
            (format!("a@sha512:{}", "ab".repeat(64)), "is not `sha256:`"),
        ] {
            assert!(parse(&rest).unwrap_err().to_string().contains(cause), "{rest}");
        }
    }

    #[test]
    fn docker_hub_has_other_names() {
        for (text, server, repository) in [
            ("docker.io/a", DOCKER_HUB_SERVER, "library/a"),
            ("index.docker.io/team/a", DOCKER_HUB_SERVER, "team/a"),
            ("example.com/a", "example.com", "a"),
        ] {
            assert_eq!(text.parse::<Reference>().unwrap().location(), (server, repository.into()));
        }
    }
}
