//! The keys that the user trusts, in OpenSSH's `allowed_signers` format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ssh_key::PublicKey;
use ssh_key::authorized_keys::ConfigOpts;
use ssh_key::public::KeyData;

use super::signature::{NAMESPACE, spelt};
use crate::files;

const EXPECTED: &str = "expected a name and then a public key";

pub struct Signers {
    path: PathBuf,
    text: String,
    /// The keys that may sign for hookcage.
    pub trusted: Vec<Signer>,
    is_changed: bool,
}

pub struct Signer {
    /// Its principals.
    pub name: String,
    pub key: KeyData,
    /// Counted from 1.
    line: usize,
}

impl Signers {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, files::read_text(path)?.unwrap_or_default(), false)
    }

    fn parse(path: &Path, text: String, is_changed: bool) -> Result<Self> {
        let mut trusted = Vec::new();
        for (words, line) in text.lines().map(str::trim).zip(1..) {
            if !words.is_empty() && !words.starts_with('#') {
                let found =
                    parse_line(words).with_context(|| format!("{} line {line}", path.display()))?;
                trusted.extend(found.map(|(name, key)| Signer { name, key, line }));
            }
        }
        Ok(Self { path: path.into(), text, trusted, is_changed })
    }

    /// Who the user knows this key as, if they trust it.
    pub fn name_of(&self, key: &KeyData) -> Option<&str> {
        self.trusted.iter().find(|signer| signer.key == *key).map(|signer| signer.name.as_str())
    }

    /// Trusts a key, for hookcage alone, under the first of `names` that has something to spell it with.
    pub fn add(&mut self, key: &KeyData, names: [&str; 2]) -> Result<()> {
        if self.name_of(key).is_some() {
            return Ok(());
        }
        let plain = |name: &str| {
            name.replace(|c: char| !c.is_ascii_alphanumeric() && !"@._+-".contains(c), "")
        };
        let name = names
            .map(plain)
            .into_iter()
            .find(|name| !name.is_empty())
            .context("give the key a name with `--name`")?;
        let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
        let text = format!("{}{gap}{name} namespaces=\"{NAMESPACE}\" {}\n", self.text, spelt(key)?);
        Self::parse(&self.path, text, true).map(|changed| *self = changed)
    }

    /// Drops every line that trusts a key, and keeps the rest as it is.
    pub fn remove(&mut self, key: &KeyData) -> Result<()> {
        let is_kept =
            |line| !self.trusted.iter().any(|signer| signer.line == line && signer.key == *key);
        let lines = self.text.split_inclusive('\n').zip(1..);
        let text = lines.filter_map(|(words, line)| is_kept(line).then_some(words)).collect();
        Self::parse(&self.path, text, true).map(|changed| *self = changed)
    }

    /// The file and its new text, if it has been changed.
    pub fn changed(&self) -> Option<(PathBuf, String)> {
        self.is_changed.then(|| (self.path.clone(), self.text.clone()))
    }
}

/// `None` for a key that is trusted only for other namespaces.
fn parse_line(line: &str) -> Result<Option<(String, KeyData)>> {
    let (principals, rest) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"'),
        None => line.split_once(char::is_whitespace),
    }
    .context(EXPECTED)?;
    let words = Vec::from_iter(rest.split_whitespace());
    let key_at =
        |start: usize| PublicKey::from_openssh(&words.get(start..start + 2)?.join(" ")).ok();
    let (start, key) =
        (0..words.len()).find_map(|start| Some((start, key_at(start)?))).context(EXPECTED)?;
    let options = ConfigOpts::new(words[..start].join(" "))
        .map_err(|_| anyhow!("its options are malformed"))?;
    let mut unsupported = None;
    for option in options.iter() {
        match option.split_once('=') {
            Some((name, list)) if name.eq_ignore_ascii_case("namespaces") => {
                if !allows_hookcage(list.trim_matches('"')) {
                    return Ok(None);
                }
            }
            _ => unsupported = Some(option),
        }
    }
    if let Some(option) = unsupported {
        bail!(
            "the option `{option}` is not supported, since no verdict may depend on the clock or a certificate"
        );
    }
    Ok(Some((principals.into(), key.into())))
}

/// Evaluates one of OpenSSH's pattern lists.
fn allows_hookcage(list: &str) -> bool {
    let matches = |pattern: &str| hookcage_matching::wildcard(pattern, NAMESPACE);
    let (refusals, grants): (Vec<_>, Vec<_>) =
        list.split(',').partition(|pattern| pattern.starts_with('!'));
    grants.into_iter().any(matches) && !refusals.into_iter().any(|pattern| matches(&pattern[1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str =
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILM+rvN+ot98qgEN796jTiQfZfG1KaT0PtFDJ/XFSqti";

    #[test]
    fn a_key_is_trusted_only_for_its_namespaces() {
        for (start, trusted) in [
            ("dev", true),
            ("\"dev team\"\t", true),
            ("dev namespaces=\"git,hookcage\"", true),
            ("dev namespaces=\"hook*\"", true),
            ("dev namespaces=\"git\"", false),
            ("dev namespaces=\"*,!hookcage\"", false),
            ("dev cert-authority,namespaces=\"git\"", false),
        ] {
            assert_eq!(
                parse_line(&format!("{start} {KEY}")).unwrap().is_some(),
                trusted,
                "{start}"
            );
        }
    }

    #[test]
    fn a_restriction_that_cannot_be_honoured_is_an_error() {
        let error = parse_line(&format!("dev valid-before=\"20200101\" {KEY}")).unwrap_err();
        assert!(error.to_string().contains("valid-before"));
    }
}
