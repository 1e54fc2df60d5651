//! The bodies of private keys: PEM, OpenSSH, PGP and PuTTY.

use crate::bytes::{self, BASE64, DIGIT, LOWER, SLASH, UPPER, at, before, is};
use crate::{Secret, random};

pub const KIND: &str = "private-key";

/// The least length of a full line of a body.
const LINE: usize = 32;
/// The most bytes between two lines: headers, indentation, quotes, file names and line numbers.
const GAP: usize = 256;

/// The body of the key whose header has the word `BEGIN` right before `index`.
pub fn armoured(text: &[u8], index: usize) -> Option<Secret> {
    bytes::strip_any(&text[..index], &["----BEGIN", "---- BEGIN"])?;
    let label = bytes::first(&text[index..], 40);
    let label = &label[..bytes::position(label, b"----")?];
    bytes::position(label, b"PRIVATE KEY")?;
    body(text, index + label.len() + "----".len(), 60)
}

/// The private lines of the PuTTY file that starts at `start`.
pub fn putty(text: &[u8], start: usize) -> Option<Secret> {
    const LABEL: &[u8] = b"Private-Lines: ";
    let file = bytes::first(&text[start..], 4096);
    let rest = file.strip_prefix(b"PuTTY-User-Key-")?;
    let len = bytes::position(rest, b"PuTTY-").unwrap_or(file.len());
    body(text, start + bytes::position(&file[..len], LABEL)? + LABEL.len(), 40)
}

/// From the first line of base64 after `from` to the last, if they hold at least `least` bytes.
fn body(text: &[u8], from: usize, least: usize) -> Option<Secret> {
    let (mut start, mut end, mut total, mut gap) = (None, from, 0, 0);
    let (mut index, mut short_end) = (from, None);
    while index < text.len() && index - end <= GAP {
        let rest = &text[index..];
        if matches!(rest[0], b'-' | b'P') && bytes::starts_with_any(rest, &["----", "Private-"]) {
            end = short_end.unwrap_or(end);
            break;
        }
        let line = &rest[..line_len(rest)];
        if line.is_empty() {
            index += if matches!(rest, [b'\\', b'n' | b'r' | b't', ..]) { 2 } else { 1 };
            continue;
        }
        let line_end = index + line.len();
        if is_encoded(line) {
            start.get_or_insert(index);
            (gap, end, short_end) = (index - end, line_end, None);
            total += line.len();
        } else if start.is_some() && bytes::classes(line) != SLASH && ends_line(text, line_end) {
            // A short line belongs to the body if the END line follows, or if it lines up.
            if bytes::classes(line) != DIGIT {
                short_end = Some(line_end);
            }
            if index - end <= gap + 1 && before(text, end) != b'=' && gap > 0 {
                (gap, end) = (0, line_end);
            }
        }
        index = line_end;
    }
    let start = start?;
    let is_elided =
        total < 160 && bytes::contains_any(bytes::first(&text[end..], 24), &["...", "…"]);
    let is_made_up = total < 160 && random::is_made_up(&text[start..end]);
    (total >= least && !is_elided && !is_made_up)
        .then_some(Secret { range: start..end, kind: KIND })
}

/// The length of the base64 at the start of `rest`, in which JSON may have escaped each `/`.
fn line_len(rest: &[u8]) -> usize {
    let is_part = |i: usize| is(rest[i], BASE64) || rest[i..].starts_with(b"\\/");
    (0..rest.len()).take_while(|&index| is_part(index)).count()
}

fn is_encoded(line: &[u8]) -> bool {
    let has = |case| bytes::classes(line) & case != 0;
    line.len() >= LINE && has(LOWER) && has(UPPER) && random::wordiness(line) < 0
}

fn ends_line(text: &[u8], end: usize) -> bool {
    b"\r\n\\\"'".contains(&at(text, end))
        || bytes::starts_with_any(&text[end..], &["-----", " -----"])
}
