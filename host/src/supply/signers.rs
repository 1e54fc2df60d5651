//! The keys that the user trusts, in OpenSSH's `allowed_signers` format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ssh_key::PublicKey;
use ssh_key::authorized_keys::ConfigOpts;
use ssh_key::public::KeyData;

use super::signature::NAMESPACE;
use crate::files;

const EXPECTED: &str = "expected a name and then a public key";

pub struct Signers {
    path: PathBuf,
    text: String,
    /// The keys that may sign for hookcage, each with its principals.
    trusted: Vec<(String, KeyData)>,
}

impl Signers {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path)?.unwrap_or_default();
        let mut trusted = Vec::new();
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if !line.is_empty() && !line.starts_with('#') {
                trusted.extend(
                    parse_line(line)
                        .with_context(|| format!("{} line {number}", path.display()))?,
                );
            }
        }
        Ok(Self { path: path.into(), text, trusted })
    }

    /// Who the user knows this key as, if they trust it.
    pub fn name_of(&self, key: &KeyData) -> Option<&str> {
        self.trusted.iter().find(|(_, trusted)| trusted == key).map(|(name, _)| name.as_str())
    }

    /// Trusts a key, for hookcage alone, under the name in its comment or else after its `policy`.
    pub fn add(&mut self, key: &PublicKey, policy: &str) -> Result<()> {
        if self.name_of(key.key_data()).is_some() {
            return Ok(());
        }
        let comment = key.comment().as_str_lossy();
        let name: String =
            comment.chars().filter(|&c| c.is_ascii_alphanumeric() || "@._+-".contains(c)).collect();
        let name = if name.is_empty() { format!("author-of-{policy}") } else { name };
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        let bare = PublicKey::from(key.key_data().clone()).to_openssh()?;
        self.text += &format!("{name} namespaces=\"{NAMESPACE}\" {bare}\n");
        self.trusted.push((name, key.key_data().clone()));
        files::write(&self.path, self.text.as_bytes())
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
