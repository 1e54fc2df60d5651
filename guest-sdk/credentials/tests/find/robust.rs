use std::time::{Duration, Instant};

use hookcage_credentials::{find, has_marker};

use crate::{Generator, alnum};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "=", ":", "-", ".", "/", "@", "\"", "'", " ", "\n", "\\", r"\n", r"\u00", "%2", "\x1b[", "[1m", "é",
    "😀", "A1", "1:", "a1=", "eyJ", "eyJ1.", "sk-", "ya29.", "hvs.", "AKIA", "bot1", "token=", "token1=",
    "token1/", "password1=", "PASSWORD1:", "password:\"", "://a1:", "AccountKey=", "Private-Lines: 1",
    "PuTTY-User-Key-", "-----BEGIN PRIVATE KEY-----\n", "-----BEGIN ", "[REDACTED by hookcage: ",
];

#[test]
fn any_mixture_gives_ordered_ranges_on_character_boundaries() {
    let (mut generator, alphabet) = (Generator::new(), alnum("+/_-#"));
    for _ in 0..200_000 {
        let mut text = String::new();
        for _ in 0..generator.below(12) {
            let len = generator.below(4) / 3 * generator.below(80);
            text += PIECES[generator.below(PIECES.len())];
            text += &generator.string(&alphabet, len);
        }
        let mut end = 0;
        for secret in find(&text) {
            assert!(
                secret.range.start >= end && text.get(secret.range.clone()).is_some(),
                "{text}"
            );
            end = secret.range.end;
        }
    }
}

#[test]
fn megabytes_of_one_piece_take_linear_time() {
    for piece in PIECES {
        let (text, start) = (piece.repeat(2_000_000 / piece.len()) + "1", Instant::now());
        assert!(find(&text).is_empty() && !has_marker(&text), "{piece}");
        assert!(start.elapsed() < Duration::from_secs(10), "{piece}");
    }
}
