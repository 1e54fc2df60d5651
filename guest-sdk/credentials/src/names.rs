//! The name that a value is assigned to, and what it says about the value.

use crate::bytes::{self, ALNUM, DIGIT, DOTTED, LOWER, QUOTE, URL_SAFE, is};

/// What a name says that its value is.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A key or a token, which has little punctuation.
    Key,
    /// A password, which can be shorter and have any punctuation.
    Password,
}

/// A name that calls for a secret.
pub struct Name {
    pub role: Role,
    /// Whether it is spelt as environment variables are.
    pub is_variable: bool,
    pub is_token: bool,
}

// The lists hold the ends of names, in lower case and without separators.

#[rustfmt::skip]
const PASSWORDS: &[&str] = &[
    "pass", "passphrase", "passwd", "password", "pwd", "secret", "secretkey",
];

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "auth", "authorization", "bearer", "credential", "credentials", "keybase", "token",
];

/// What makes a `key` a secret. A variable such as `VENDOR_KEY` needs none of these.
#[rustfmt::skip]
const SECRET_KEYS: &[&str] = &[
    "access", "account", "admin", "anthropic", "api", "app", "application", "auth", "client",
    "consumer", "deploy", "encryption", "functions", "hmac", "jwt", "licence", "license", "master",
    "openai", "priv", "private", "role", "server", "service", "shared", "sign", "signing", "stripe",
    "subscription", "webhook", "write",
];

/// What makes a `key`, a `token` or a `pass` harmless.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "anon", "by", "cache", "cancel", "cancellation", "change", "clientrequest", "com", "continuation",
    "continue", "csrf", "cursor", "dedup", "dedupe", "delta", "foreign", "gpg", "hash", "host",
    "idempotency", "lock", "lookup", "next", "object", "page", "pagination", "partition", "pgp",
    "project", "pub", "resume", "routing", "row", "s3", "site", "skip", "sort", "storage", "sync",
    "websocket", "xsrf",
];

/// What makes a name harmless wherever it stands.
const PUBLIC: &[&str] =
    &["dummy", "encrypted", "example", "fake", "hashed", "mock", "public", "publishable"];

/// What can follow the word that counts, as in `API_KEY_PROD`.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "dev", "hex", "live", "new", "old", "prod", "production", "staging", "str", "string", "value",
];

/// Types, wrappers and schemes, which can stand between a name and its value.
#[rustfmt::skip]
const BETWEEN: &[&str] = &[
    "b", "basic", "bot", "default", "f", "from", "optional", "r", "secretstr", "static", "str",
    "string", "u", "value",
];

/// The name at the end of `head`, which is the text before a value, if it calls for a secret.
pub fn before(head: &[u8]) -> Option<Name> {
    let (mut head, mut is_first) = (bytes::last(head, 200), true);
    for _ in 0..4 {
        let with_gap = head;
        head = strip_gap(with_gap, is_first)?;
        let name = bytes::trailing(bytes::last(head, 64), DOTTED);
        if with_gap[head.len()..] == *b" " && is_prose(name) {
            return None;
        }
        if !BETWEEN.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(name)) {
            return Some(Name {
                role: role(name)?,
                is_variable: is_variable(name),
                is_token: name.ends_with(b"oken"),
            });
        }
        (head, is_first) = (&head[..head.len() - name.len()], false);
    }
    None
}

/// `head` without the operator, quotes and spaces at its end, if they can join a name to a value.
fn strip_gap(head: &[u8], is_first: bool) -> Option<&[u8]> {
    let mut rest = head.strip_suffix(b":-").map_or(head, |rest| &head[..rest.len() + 1]);
    let (mut quotes, mut has_operator, mut needs_operator, mut needs_quotes) = (0, false, false, 0);
    loop {
        match rest {
            [.., b'\\', b'n' | b'r' | b't'] => rest = &rest[..rest.len() - 1],
            [.., byte] if is(*byte, URL_SAFE) => break,
            [.., byte] if is(*byte, QUOTE) => quotes += 1,
            [.., b'=' | b':'] => has_operator = true,
            [.., b'\n'] if is_first && has_operator => return None,
            // Only a quoted value can be on the line after its name.
            [.., b'\n'] if is_first => (needs_operator, needs_quotes) = (true, needs_quotes.max(1)),
            [.., b',' | b'[' | b'&'] if !is_first => {}
            [.., b','] => needs_quotes = 2,
            [.., b'(' | b'|' | b'?'] if !has_operator => needs_quotes = needs_quotes.max(1),
            [.., b' ' | b'\t' | b'\r' | b'\n' | b'\\' | b'>' | b']' | b')' | b'?' | b'*'] => {}
            _ => return None,
        }
        rest = &rest[..rest.len() - 1];
    }
    let is_closing_tag = bytes::trim_end(rest, DOTTED).ends_with(b"</");
    let is_joined = !is_first || quotes >= needs_quotes && (has_operator || !needs_operator);
    (is_joined && !is_closing_tag).then_some(rest)
}

fn role(name: &[u8]) -> Option<Role> {
    let (mut buffer, mut len) = ([0; 64], 0);
    for (slot, byte) in buffer.iter_mut().zip(name.iter().filter(|&&byte| is(byte, ALNUM))) {
        (*slot, len) = (byte.to_ascii_lowercase(), len + 1);
    }
    let whole = bytes::trim_end(&buffer[..len], DIGIT);
    // git's setting of this name holds a fingerprint.
    if name == b"signingkey" || name == b"user.signingkey" {
        return None;
    }
    let whole = bytes::strip_any(whole, QUALIFIERS).unwrap_or(whole);
    let (role, stem) = if let Some(stem) = bytes::strip_any(whole, PASSWORDS) {
        (Role::Password, stem)
    } else if let Some(stem) = bytes::strip_any(whole, KEYS) {
        (Role::Key, stem)
    } else {
        let stem = whole.strip_suffix(b"key")?;
        let is_vendors = is_variable(name) && !stem.is_empty();
        (is_vendors || bytes::strip_any(stem, SECRET_KEYS).is_some())
            .then_some((Role::Key, stem))?
    };
    let can_be_harmless = role == Role::Key || whole.ends_with(b"pass");
    let is_harmless = can_be_harmless && bytes::strip_any(stem, HARMLESS).is_some();
    (!is_harmless && !bytes::contains_any(stem, PUBLIC)).then_some(role)
}

/// Whether `name`, with only a space after it, is more likely a word of a sentence.
fn is_prose(name: &[u8]) -> bool {
    !name.starts_with(b"-")
        && bytes::strip_any(name, &["pass", "auth", "pwd"]).is_some()
        && !name.contains(&b'_')
}

fn is_variable(name: &[u8]) -> bool {
    bytes::classes(bytes::trailing(name, URL_SAFE)) & LOWER == 0
}
