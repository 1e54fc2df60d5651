//! The one pass over the text, which picks the few places where a credential could start.

use crate::bytes::{self, ALNUM, DIGIT, HEX, URL_SAFE, WORD, at, before, is};
use crate::{Secret, assigned, formats, private_key, url};

/// The length of the shortest word that can hold a credential.
const SHORTEST: usize = 12;

/// How far the rules that read long values have read without a result.
///
/// They do not start again inside such a stretch, which keeps the time linear.
#[derive(Default)]
struct Cleared {
    formats: usize,
    assigned: usize,
}

/// The credentials in `text`.
pub fn secrets(text: &[u8]) -> Vec<Secret> {
    let (mut found, mut cleared, mut done) = (Vec::new(), Cleared::default(), 0);
    while let Some(hit) = next_hit(text, done) {
        let mut index = hit - bytes::trailing(&text[done..hit], WORD).len();
        let end = hit + bytes::leading(&text[hit..], WORD).len();
        while index + SHORTEST <= end {
            index += escape_len(text, index);
            if let Some(secret) = secret_at(text, index, &mut cleared) {
                index = secret.range.end;
                found.push(secret);
                continue;
            }
            // A shell default or a line of a diff puts a dash right before a value.
            let is_lone_dash = at(text, index) == b'-' && at(text, index + 1) != b'-';
            if !is_lone_dash {
                index += bytes::leading(&text[index..], URL_SAFE).len();
            }
            index += 1;
        }
        done = end.max(found.last().map_or(0, |secret| secret.range.end));
        if before(text, done) == b'N'
            && let Some(key) = private_key::armoured(text, done)
        {
            done = key.range.end;
            found.push(key);
        }
    }
    found
}

/// A digit or capital in the next block of eight bytes that has a digit or two capitals.
///
/// Random text is all but sure to have such a block, and most code and prose has few.
fn next_hit(text: &[u8], from: usize) -> Option<usize> {
    let (blocks, rest) = text[from..].as_chunks();
    for (index, block) in blocks.iter().enumerate() {
        let block = u64::from_le_bytes(*block);
        let (digits, capitals) = (within(block, b'0', b'9'), within(block, b'A', b'Z'));
        let hits = digits | capitals & capitals.wrapping_sub(1);
        if hits != 0 {
            let first = (digits | capitals).trailing_zeros() / 8;
            return Some(from + index * 8 + first as usize);
        }
    }
    let hit = rest.iter().position(|&byte| is(byte, DIGIT | bytes::UPPER))?;
    Some(text.len() - rest.len() + hit)
}

/// The top bit of each byte of `block` that is in the ASCII range `low..=high`.
#[inline(always)]
fn within(block: u64, low: u8, high: u8) -> u64 {
    const ONES: u64 = u64::MAX / 0xff;
    let ascii = block & (ONES * 0x7f);
    let from = |bound: u8| ascii + ONES * u64::from(0x80 - bound);
    from(low) & !from(high + 1) & !block & (ONES * 0x80)
}

/// How many bytes at `index` are the rest of an escape such as `\n`, `%20` or a colour code.
fn escape_len(text: &[u8], index: usize) -> usize {
    match (before(text, index), &text[index..]) {
        (b'\\', [b'n' | b'r' | b't', ..]) => 1,
        (b'\\', [b'u', b'0', b'0', _, _, ..]) => 5,
        (b'%', [b'2' | b'3', low, ..]) if is(*low, HEX) => 2,
        (b'[' | b';', [b'm' | b'K', ..]) if before(text, index - 1) == 0x1b => 1,
        (b'[' | b';', [b'0'..=b'9', b'm', ..]) => 2,
        (b'[' | b';', [b'0'..=b'9', b'0'..=b'9', b'm', ..]) => 3,
        _ => 0,
    }
}

/// The credential that starts at `start`, or whose header does.
fn secret_at(text: &[u8], start: usize, cleared: &mut Cleared) -> Option<Secret> {
    let (previous, byte) = (before(text, start), at(text, start));
    if byte == b'P'
        && let Some(secret) = private_key::putty(text, start)
    {
        return Some(secret);
    }
    if start >= cleared.formats
        && is(byte, ALNUM)
        && let Some(secret) = formats::at(text, start, &mut cleared.formats)
    {
        return Some(secret);
    }
    let follows_name = match previous {
        b':' => !matches!(byte, b':' | b'-') && before(text, start - 1) != b':',
        b'-' => before(text, start - 1) == b':',
        b'=' | b'>' => true,
        _ => !is(previous, WORD),
    };
    if !follows_name {
        return None;
    }
    let in_url = if previous == b':' { url::password_at(text, start) } else { None };
    in_url.or_else(|| {
        (start >= cleared.assigned).then(|| assigned::at(text, start, &mut cleared.assigned))?
    })
}
