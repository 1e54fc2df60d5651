//! Random values under names that call for a secret.

use crate::bytes::{self, ALNUM, BASE64, DASH, DIGIT, DOT, EQUALS, LETTER, LOWER, QUOTE, SYMBOL};
use crate::bytes::{SYNTAX, TOKEN, UPPER, WORD, is};
use crate::names::{self, Name, Role};
use crate::{Secret, random};

pub const KEY: &str = "high-entropy-value";
pub const PASSWORD: &str = "password";

const SHORTEST_KEY: usize = 16;
const SHORTEST_PASSWORD: usize = 12;
const LONGEST_PASSWORD: usize = 128;

/// The starts of values that are public, hashed, encrypted, or names of secrets kept elsewhere.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "pk_", "pk.", "pk-", "phc_", "sb_publishable_", "age1", "ssh-",
    "sha1-", "sha256", "sha384", "sha512", "md5", "pbkdf2", "scrypt", "{SHA", "{SSHA", "{bcrypt}",
    "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2", "$pbkdf2", "$scrypt",
    "ENC[", "ENC(", "{cipher}", "AQICAH", "U2FsdGVkX1", "encrypted:", "vault:",
    "arn:", "data:", "env:", "file:", "urn:",
];

/// Parts of templates, URLs, masked values and regular expressions.
const STAND_INS: &[&str] = &["${", "{{", "#{", "://", "***", "...", "a-z", "A-Z", "0-9"];

/// The value at `start`, if its name and its looks make it a secret. It moves `cleared` past a key.
pub fn at(text: &[u8], start: usize, cleared: &mut usize) -> Option<Secret> {
    let rest = &text[start..];
    if !could_start_secret(rest) {
        return None;
    }
    let name = names::before(&text[..start])?;
    if bytes::starts_with_any(rest, HARMLESS) {
        return None;
    }
    let secret = |value: &[u8], kind| Secret { range: start..start + value.len(), kind };
    let key = key(rest);
    if name.role == Role::Password {
        let password = password(&text[..start], rest, &name);
        *cleared = start + password.len();
        if (password.len() > key.len() || key.len() < SHORTEST_KEY) && is_password(password) {
            return Some(secret(password, PASSWORD));
        }
    }
    *cleared = start + key.len();
    let is_whole =
        !matches!(rest[key.len()..], [b'(' | b'[' | b'{' | b'*' | b'@', ..] | [b'.', b'.', ..]);
    // Applications make tokens of this shape by the thousand, and tests are full of them.
    let is_uuid = key.len() == 36 && [8, 13, 18, 23].iter().all(|&index| key[index] == b'-');
    (is_whole && !(is_uuid && name.is_token && !name.is_variable) && is_key(key))
        .then(|| secret(key, KEY))
}

/// A quick test, which spares most code the search for a name.
fn could_start_secret(rest: &[u8]) -> bool {
    let start = bytes::leading(bytes::first(rest, SHORTEST_PASSWORD), WORD);
    start.len() == SHORTEST_PASSWORD
        && start.iter().filter(|byte| b",:".contains(byte)).count() < 3
        && !matches!(start, [b'=' | b'>', ..] | [b'/', b'/', b'/', ..])
}

/// The key at the start of `rest`, with its padding.
fn key(rest: &[u8]) -> &[u8] {
    let len = bytes::trim_end(bytes::leading(rest, TOKEN & !EQUALS), DOT).len();
    &rest[..len + bytes::leading(bytes::first(&rest[len..], 6), EQUALS).len()]
}

fn is_key(value: &[u8]) -> bool {
    if value.len() < SHORTEST_KEY {
        return false;
    }
    let classes = bytes::classes(value);
    let has = |class| classes & class != 0;
    let is_path = value.contains(&b'/') && (has(DASH | DOT) || !has(UPPER));
    let extension = bytes::trailing(value, LOWER).len();
    let is_file =
        (2..=4).contains(&extension) && bytes::before(value, value.len() - extension) == b'.';
    let mut members = value.split(|&byte| byte == b'.');
    let is_expression =
        has(DOT) && members.all(|member| random::wordiness(member) >= 0 && !random::is_hex(member));
    let is_name = value.len() < 24 && bytes::contains_any(value, &["Secret", "Token"]);
    let is_address = value.len() == 42 && value.starts_with(b"0x");
    let is_jwt = value.starts_with(b"eyJ") && has(DOT);
    let is_sealed = value.len() > 300 && value.starts_with(b"Ag");
    // Without a digit, only a long value in both cases stands out from abbreviations.
    let is_varied = has(LETTER) && (has(DIGIT) || has(LOWER) && has(UPPER) || value.len() >= 32);
    is_varied
        && !(is_path || is_file || is_expression || is_name || is_address || is_jwt || is_sealed)
        && random::is_random(value)
        && !encodes_words(value)
}

/// Whether `value` is the base64 of something like `user:password`.
fn encodes_words(value: &[u8]) -> bool {
    let mut buffer = [0; 96];
    let plain = bytes::decode(value, &mut buffer).trim_ascii_end();
    let password =
        plain.rsplit(|&byte| byte == b':').find(|part| !part.is_empty()).unwrap_or(plain);
    bytes::classes(value) & !BASE64 == 0
        && plain.iter().all(|byte| matches!(byte, b' '..=b'~'))
        && !(password.len() >= 8 && random::is_random(password))
}

/// The password at the start of `rest`. It is empty if that is code, or the start of a sentence.
fn password<'a>(head: &[u8], rest: &'a [u8], name: &Name) -> &'a [u8] {
    let word = bytes::leading(bytes::first(rest, LONGEST_PASSWORD + 1), WORD);
    let next = bytes::at(rest, word.len());
    let previous = bytes::before(head, head.len());
    if is(previous, QUOTE) {
        return if next == previous || next == b'\\' { word } else { &[] };
    }
    if name.is_variable && previous == b'=' && matches!(next, b'\r' | b'\n') {
        return word.strip_suffix(b";").unwrap_or(word);
    }
    let starts_parameter = |i: usize| {
        let name = bytes::leading(&word[i + 1..], LOWER | DASH).len();
        word[i] == b'&' && name > 1 && bytes::at(word, i + 1 + name) == b'='
    };
    let len = (0..word.len()).find(|&i| is(word[i], SYNTAX) || starts_parameter(i));
    let (value, after) = word.split_at(len.unwrap_or(word.len()));
    let is_code = matches!(after, [b'(' | b'[' | b'{', ..])
        || bytes::contains_any(value, &["&&", "||", "==", "?.", "::"])
        || value.contains(&b'.') && bytes::classes(value) & SYMBOL == 0;
    if is_code { &[] } else { value }
}

fn is_password(value: &[u8]) -> bool {
    let classes = bytes::classes(value);
    let variety = [LOWER, UPPER, DIGIT, WORD & !(ALNUM | DASH | DOT)];
    (SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&value.len())
        && variety.iter().filter(|&&class| classes & class != 0).count() >= 3
        && !is_stand_in(value)
        && !value.starts_with(b"0x")
        && random::wordiness(value) < -4
        && random::is_random(value)
}

/// Whether `value` is a template, a pattern, a path, a URL, escaped text or a password's hash.
pub fn is_stand_in(value: &[u8]) -> bool {
    let is_variable = |name: &[u8]| {
        let classes = bytes::classes(name);
        classes & !(ALNUM | DASH) == 0 && (classes & LOWER == 0 || classes & UPPER == 0)
    };
    match value {
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'[', .., b']'] | [b'%', .., b'%'] => true,
        [b'^', .., b'$'] | [b'$', b'(', ..] | [b'.' | b'~', b'/', ..] => true,
        [b'%', ..] if value.iter().filter(|&&byte| byte == b'%').count() * 4 > value.len() => true,
        [b'$', name @ ..] if is_variable(name) => true,
        [b'$', name @ ..] if bytes::first(name, 14).contains(&b'$') && value.len() >= 30 => true,
        _ => bytes::contains_any(value, STAND_INS),
    }
}
