//! The keys that the user trusts, in OpenSSH's `allowed_signers` format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ssh_key::public::KeyData;

use super::signature::{NAMESPACE, check_kind, parse_key, spelt};
use crate::files;

const EXPECTED: &str = "expected a name and then a public key";

/// OpenSSH's other options. They are refused, so that no cached plan can outlive a key.
const CONDITIONS: [&str; 3] = ["cert-authority", "valid-after", "valid-before"];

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
        check_kind(key)?;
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

/// `None` for a key that is trusted only for other namespaces, or as nobody.
fn parse_line(line: &str) -> Result<Option<(String, KeyData)>> {
    let (principals, rest) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').context(EXPECTED)?,
        None => split_unquoted(line, char::is_whitespace)?,
    };
    let (mut options, key) = match parse_key(rest) {
        Some(key) => ("", Some(key)),
        None => split_unquoted(rest.trim_start(), char::is_whitespace)
            .map(|(options, rest)| (options, parse_key(rest)))?,
    };
    let (mut is_for_hookcage, mut unsupported) = (true, None);
    while !options.is_empty() {
        let option;
        (option, options) = split_unquoted(options, |c| c == ',')?;
        match option.split_once('=') {
            Some((name, list)) if name.eq_ignore_ascii_case("namespaces") => {
                let inside = list.strip_prefix('"').and_then(|list| list.strip_suffix('"'));
                is_for_hookcage &= is_listed(NAMESPACE, inside.unwrap_or(list));
            }
            _ => unsupported = Some(option),
        }
    }
    if !is_for_hookcage {
        return Ok(None);
    }
    let key = key.context(EXPECTED)?;
    if let Some(option) = unsupported {
        let name = option.split('=').next().unwrap_or_default().to_ascii_lowercase();
        ensure!(CONDITIONS.contains(&&*name), "`{option}` is not one of OpenSSH's options");
        bail!(
            "the option `{option}` is not supported, since no verdict may depend on the clock or a certificate"
        );
    }
    let principals = principals.replace('"', "");
    let mut names = principals.split(',').filter(|name| !name.is_empty() && !name.starts_with('!'));
    let has_name = names.any(|name| is_listed(name, &principals));
    Ok(has_name.then(|| (principals, key.into())))
}

/// Splits at the first separator outside double quotes. `\"` is not one of those.
fn split_unquoted(text: &str, is_separator: fn(char) -> bool) -> Result<(&str, &str)> {
    let mut is_quoted = false;
    for (at, c) in text.char_indices() {
        if c == '"' && !text[..at].ends_with('\\') {
            is_quoted = !is_quoted;
        } else if !is_quoted && is_separator(c) {
            return Ok((&text[..at], &text[at + c.len_utf8()..]));
        }
    }
    ensure!(!is_quoted, "a quote is not closed");
    Ok((text, ""))
}

/// Evaluates one of OpenSSH's pattern lists, in which only `*`, `?` and a leading `!` are special.
fn is_listed(name: &str, list: &str) -> bool {
    let matches = |pattern: &str| {
        let mut glob = String::new();
        for c in pattern.chars() {
            glob.extend(r"\[]{}!".contains(c).then_some('\\').into_iter().chain([c]));
        }
        hookcage_matching::wildcard(&glob, name)
    };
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
            ("dev namespaces=hookcage", true),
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
