//! Credentials that a prefix gives away.

mod table;

use self::table::{FORMATS, Format};
use crate::bytes::{self, ALNUM, BASE64, DASH, DIGIT, DOT, SLASH, URL_SAFE, before, is};
use crate::{Secret, jwt, random};

pub const TELEGRAM: &str = "telegram-bot-token";

/// For each first byte of a prefix, a bit for each second byte.
static STARTS: [u32; 128] = {
    let (mut table, mut formats) = ([0; 128], FORMATS);
    while let [(_, prefix, ..), rest @ ..] = formats {
        table[prefix.as_bytes()[0] as usize] |= 1 << (prefix.as_bytes()[1] % 32);
        formats = rest;
    }
    table
};

/// The kind of every format.
pub fn kinds() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.0)
}

/// The branded credential at `start`. It moves `cleared` past a long value that is not one.
pub fn at(text: &[u8], start: usize, cleared: &mut usize) -> Option<Secret> {
    let rest = &text[start..];
    let secret = match *rest {
        [b'e', b'y', b'J', ..] => jwt::at(text, start, cleared),
        [b'0'..=b'9', b'0'..=b'9', ..] => telegram(text, start),
        [b'b', b'o', b't', b'0'..=b'9', ..] => telegram(text, start + 3),
        [a, b, ..] if STARTS[usize::from(a % 128)] >> (b % 32) & 1 != 0 => FORMATS
            .iter()
            .filter(|(_, prefix, ..)| {
                prefix.as_bytes()[0] == a && rest.starts_with(prefix.as_bytes())
            })
            .find_map(|format| fit(format, text, start, cleared)),
        _ => None,
    };
    secret.filter(|_| !continues_base64(&text[..start]))
}

/// The secret at `start`, where the format's prefix is, if what follows fits the format.
fn fit(format: &Format, text: &[u8], start: usize, cleared: &mut usize) -> Option<Secret> {
    let &(kind, prefix, alphabet, least, greatest) = format;
    let (least, greatest) = (usize::from(least), usize::from(greatest));
    let from = start + prefix.len();
    let run = bytes::leading(bytes::first(&text[from..], greatest + 2), alphabet);
    let body = bytes::trim_end(run, DOT);
    let end = from + body.len();
    if body.len() < least {
        return None;
    }
    *cleared = end;
    let next = bytes::at(text, end);
    if body.len() > greatest || is(next, ALNUM) || next == b'+' {
        return None;
    }
    let has_words = alphabet & DASH != 0;
    let is_real = random::is_random(body) || !has_words && random::may_be_random(body);
    let start = if prefix.ends_with(['/', '=']) { from } else { start };
    is_real.then_some(Secret { range: start..end, kind })
}

/// A bot's number, a colon and its key.
fn telegram(text: &[u8], start: usize) -> Option<Secret> {
    let rest = bytes::first(&text[start..], 60);
    let number = bytes::leading(rest, DIGIT).len();
    let key = bytes::leading(rest[number..].strip_prefix(b":")?, URL_SAFE);
    let fits =
        (8..=12).contains(&number) && (33..=37).contains(&key.len()) && key.starts_with(b"A");
    let range = start..start + number + 1 + key.len();
    (fits && random::is_random(key)).then_some(Secret { range, kind: TELEGRAM })
}

/// Whether `head` ends in the middle of base64, where any prefix turns up by chance.
fn continues_base64(head: &[u8]) -> bool {
    let blob = bytes::trailing(bytes::last(head, 40), BASE64);
    let is_mixed = [bytes::LOWER, bytes::UPPER].iter().all(|case| bytes::classes(blob) & case != 0);
    is(before(head, head.len()), SLASH)
        && blob.len() >= 12
        && is_mixed
        && random::wordiness(blob) < 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::Generator;

    #[test]
    fn every_format_is_missed_less_than_once_in_a_thousand() {
        let mut generator = Generator::new();
        for &(kind, prefix, alphabet, least, greatest) in FORMATS {
            let alphabet = (0..128).filter(|&byte| is(byte, alphabet) && !b".=".contains(&byte));
            let alphabet: String = alphabet.map(char::from).collect();
            let from = 4 + if prefix.ends_with(['/', '=']) { prefix.len() } else { 0 };
            let is_missed = |round: &u16| {
                let len = greatest.min(least + round % 16);
                let text = format!("see {prefix}{}.", generator.string(&alphabet, len.into()));
                crate::find(&text) != [Secret { range: from..text.len() - 1, kind }]
            };
            let missed = (0..10_000).filter(is_missed).count();
            assert!(missed < 10, "{prefix} was missed {missed} times");
        }
    }

    #[test]
    fn every_format_has_a_marker_and_lets_placeholders_pass() {
        for &(kind, prefix, _, least, _) in FORMATS {
            assert!(crate::has_marker(&crate::marker(kind)));
            for filler in ["x", "X", "0", "1234567890", "abcdef", "a1b2c3d4e5f6", "deadbeef"] {
                let text = format!("{prefix}{}", &filler.repeat(100)[..least.into()]);
                assert_eq!(crate::find(&text), [], "{text}");
            }
        }
    }
}
