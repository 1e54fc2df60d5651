//! Tells what a generator made from what a person typed.

use crate::bytes::{self, ALNUM, DASH, DIGIT, DOT, HEX, LETTER, LOWER, UPPER, is};

/// Words that mark a value as made up, when spelt in lower case, in capitals or as a title.
#[rustfmt::skip]
const PLACEHOLDERS: &[&str] = &[
    "changeme", "dummy", "example", "fake", "insert", "invalid", "mock", "passw", "placeholder",
    "redacted", "replace", "sample", "ssw0rd", "test", "xxxxx", "your",
];

/// The starts of keys that their owners publish for everyone to use.
#[rustfmt::skip]
const PUBLISHED: &[&str] = &[
    // The Azurite and Cosmos DB emulators.
    "Eby8vdM02x", "C2y6yDjf5/",
    // The sample of Google Authenticator's key format.
    "JBSWY3DPEH",
    // reCAPTCHA's test pair.
    "6LeIxAcTAA",
    // The signatures of the samples on jwt.io and in RFC 7515.
    "SflKxwRJSM", "KMUFsIDTnF", "TJVA95OrM7", "dozjgNryP4", "NHVaYe26Mb", "dBjftJeZ4C",
    // The sample tokens and client of RFC 6749.
    "2YotnFZFEj", "tGzv3JOkF0", "czZCaGRSa3",
    // Supabase's local stack.
    "N7UND0UgjK", "625729a08b", "850181e465",
    // The first ten accounts of Hardhat and Anvil.
    "ac0974bec3", "59c6995e99", "5de4111afa", "7c85211829", "47e179ec19",
    "8b3a350cf5", "92db14e403", "4bbbf85ce3", "dbda1821b8", "2a871d0798",
    // The sample in GitHub's documentation.
    "16C7e42F29",
];

/// For each letter from `a` to `z`, the letters that often follow it in words and identifiers.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdgiklmnprstuvwy", "aeiloruy", "acehiklortu", "abdeiorsu", "acdefglmnpqrstvwxy", "aefiloru",
    "aehilnru", "aeiot", "abcdefglmnoprstvz", "eos", "ei", "adeilostuy", "abeimopu", "acdefginostuv",
    "bcdfgiklmnoprstuvw", "aehiloprtu", "u", "acdegikmnorstuvy", "acehiopstuy", "aehioprstuy",
    "abceilmnprst", "aei", "aehior", "pt", "nps", "ae",
];

static COMMON_PAIRS: [u32; 26] = {
    let (mut table, mut letter) = ([0; 26], 0);
    while letter < 26 {
        let mut followers = FOLLOWERS[letter].as_bytes();
        while let [follower, rest @ ..] = followers {
            table[letter] |= 1 << (*follower - b'a');
            followers = rest;
        }
        letter += 1;
    }
    table
};

/// The length from which one random part makes a whole value random.
const LONG_PART: usize = 24;

/// Whether `value` looks generated, and is neither a placeholder nor a published key.
pub fn is_random(value: &[u8]) -> bool {
    let mut parts = value.split(|&byte| is(byte, DASH | DOT) || byte == b'/');
    let is_noise = |part: &[u8]| (is_hex(part) || wordiness(part) < 0) && !has_pattern(part);
    (is_noise(value) || parts.any(|part| part.len() >= LONG_PART && is_noise(part)))
        && !is_made_up(value)
}

/// Like [`is_random`], for a value whose shape is already strong evidence.
pub fn may_be_random(value: &[u8]) -> bool {
    wordiness(value) < value.len() as i32 / 2 && !has_pattern(value) && !is_made_up(value)
}

/// Whether `value` is hexadecimal, or a UUID.
pub fn is_hex(value: &[u8]) -> bool {
    value.len() >= 16 && value.iter().all(|&byte| is(byte, HEX) || byte == b'-')
}

/// Positive for words and identifiers, and negative for noise, by about one for each byte.
pub fn wordiness(value: &[u8]) -> i32 {
    let has_lower = bytes::classes(value) & LOWER != 0;
    let score = |a: u8, b: u8| {
        if is(a, LETTER) && is(b, LETTER) {
            let index = |letter: u8| letter.to_ascii_lowercase() - b'a';
            let is_common = COMMON_PAIRS[usize::from(index(a))] >> index(b) & 1 != 0;
            match (is(b, UPPER) && has_lower, is_common) {
                (true, _) if is(a, LOWER) => -1,
                (true, true) => -1,
                (false, true) => 2,
                (_, false) => -3,
            }
        } else if is(a, DIGIT) && is(b, DIGIT) {
            0
        } else if is(a, ALNUM) && is(b, ALNUM) {
            -2
        } else if is(a, DASH | DOT) || is(b, DASH | DOT) {
            1
        } else {
            -i32::from(a != b'/' && b != b'/')
        }
    };
    value.windows(2).fold(0, |sum, pair| score(pair[0], pair[1]).saturating_add(sum))
}

/// Whether `value` counts up, repeats itself or does both in turns, as `a1b2c3` does.
fn has_pattern(value: &[u8]) -> bool {
    let step = |index: usize, back: usize| {
        (value[index] | 0x20).wrapping_sub(bytes::at(value, index.wrapping_sub(back)) | 0x20)
    };
    let is_regular = |back: usize| {
        let steady = (0..value.len()).filter(|&index| step(index, back) <= 1).count();
        steady >= (value.len() / 2 + 2).min(value.len() * 3 / 8 + 6)
    };
    let mut run = 0;
    let counts_up = (0..value.len()).any(|index| {
        run = if step(index, 1) == 1 { run + 1 } else { 0 };
        run >= 6
    });
    let repeats = value.len() > 12 && bytes::position(&value[1..], &value[..6]).is_some();
    counts_up || repeats || is_regular(1) || is_regular(2)
}

/// Whether `value` spells a placeholder or holds a published key.
pub fn is_made_up(value: &[u8]) -> bool {
    let spells = |rest: &[u8], word: &[u8]| {
        let Some(start) = rest.get(..word.len()) else { return false };
        start.eq_ignore_ascii_case(word)
            && (start[1..] == word[1..] || bytes::classes(start) & LOWER == 0)
    };
    let has = |word: &[u8]| {
        (0..value.len()).any(|i| value[i] | 0x20 == word[0] && spells(&value[i..], word))
    };
    bytes::starts_with_any(value.strip_prefix(b"0x").unwrap_or(value), PUBLISHED)
        || PLACEHOLDERS.iter().any(|word| has(word.as_bytes()))
}
