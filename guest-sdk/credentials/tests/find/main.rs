//! What `find` reports, and what it lets pass.

mod found;
mod generator;
mod passed;
mod private_keys;
mod robust;

use generator::Generator;

const HEX: &str = "0123456789abcdef";

/// The letters and digits, and `more`.
fn alnum(more: &str) -> String {
    ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(more.chars()).collect()
}

/// The text and kind of each secret.
fn secrets(text: &str) -> Vec<(&str, &'static str)> {
    let found = hookcage_credentials::find(text);
    found.into_iter().map(|secret| (&text[secret.range], secret.kind)).collect()
}

/// Unpadded URL-safe base64.
fn base64(plain: &str) -> String {
    let alphabet: Vec<_> =
        ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['-', '_']).collect();
    let bits: Vec<_> =
        plain.bytes().flat_map(|byte| (0..8).rev().map(move |i| byte >> i & 1)).collect();
    let sextet = |bits: &[u8]| (0..6).fold(0, |n, i| n * 2 + bits.get(i).unwrap_or(&0));
    bits.chunks(6).map(|bits| alphabet[usize::from(sextet(bits))]).collect()
}

fn jwt(claims: &str, signature: &str) -> String {
    [&base64(r#"{"alg":"HS256"}"#), &base64(claims), signature].join(".")
}
