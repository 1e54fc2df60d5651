//! Classes of bytes, and small searches that stay in bounds.

/// A set of bytes, as a union of the constants here.
pub type Class = u16;

pub const DIGIT: Class = 1;
const LOWER_HEX: Class = 1 << 1;
const UPPER_HEX: Class = 1 << 2;
pub const LOWER: Class = LOWER_HEX | 1 << 3;
pub const UPPER: Class = UPPER_HEX | 1 << 4;
/// `-` and `_`.
pub const DASH: Class = 1 << 5;
pub const DOT: Class = 1 << 6;
/// `+` and `/`.
pub const SLASH: Class = 1 << 7;
pub const EQUALS: Class = 1 << 8;
pub const TILDE: Class = 1 << 9;
/// Brackets, `,` and `;`, which suggest code.
pub const SYNTAX: Class = 1 << 10;
/// The remaining punctuation, except for quotes and `\`.
pub const SYMBOL: Class = 1 << 11;
pub const QUOTE: Class = 1 << 12;

pub const HEX: Class = DIGIT | LOWER_HEX | UPPER_HEX;
pub const LETTER: Class = LOWER | UPPER;
pub const ALNUM: Class = LETTER | DIGIT;
pub const BASE64: Class = ALNUM | SLASH | EQUALS;
pub const URL_SAFE: Class = ALNUM | DASH;
pub const DOTTED: Class = URL_SAFE | DOT;
/// What keys are made of.
pub const TOKEN: Class = DOTTED | BASE64 | TILDE;
/// What passwords are made of.
pub const WORD: Class = TOKEN | SYNTAX | SYMBOL;

static CLASSES: [Class; 256] = {
    let (mut table, mut byte) = ([0; 256], b'!');
    while byte <= b'~' {
        table[byte as usize] = match byte {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'f' => LOWER_HEX,
            b'A'..=b'F' => UPPER_HEX,
            b'g'..=b'z' => LOWER & !LOWER_HEX,
            b'G'..=b'Z' => UPPER & !UPPER_HEX,
            b'-' | b'_' => DASH,
            b'.' => DOT,
            b'+' | b'/' => SLASH,
            b'=' => EQUALS,
            b'~' => TILDE,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b',' | b';' => SYNTAX,
            b'"' | b'\'' | b'`' => QUOTE,
            b'\\' => 0,
            _ => SYMBOL,
        };
        byte += 1;
    }
    table
};

/// Whether `byte` is in `class`.
#[inline(always)]
pub fn is(byte: u8, class: Class) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// The union of the classes of the bytes.
pub fn classes(bytes: &[u8]) -> Class {
    bytes.iter().fold(0, |all, &byte| all | CLASSES[usize::from(byte)])
}

/// The byte at `index`, or a line feed outside the text.
#[inline(always)]
pub fn at(text: &[u8], index: usize) -> u8 {
    text.get(index).copied().unwrap_or(b'\n')
}

/// The byte before `index`, or a line feed outside the text.
#[inline(always)]
pub fn before(text: &[u8], index: usize) -> u8 {
    at(text, index.wrapping_sub(1))
}

/// The first `count` bytes, or all if there are fewer.
pub fn first(bytes: &[u8], count: usize) -> &[u8] {
    bytes.get(..count).unwrap_or(bytes)
}

/// The last `count` bytes, or all if there are fewer.
pub fn last(bytes: &[u8], count: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(count)..]
}

/// The longest start of `bytes` that is in `class`.
pub fn leading(bytes: &[u8], class: Class) -> &[u8] {
    first(bytes, bytes.iter().position(|&byte| !is(byte, class)).unwrap_or(bytes.len()))
}

/// The longest end of `bytes` that is in `class`.
pub fn trailing(bytes: &[u8], class: Class) -> &[u8] {
    &bytes[bytes.iter().rposition(|&byte| !is(byte, class)).map_or(0, |index| index + 1)..]
}

/// `bytes` without the longest end that is in `class`.
pub fn trim_end(bytes: &[u8], class: Class) -> &[u8] {
    first(bytes, bytes.len() - trailing(bytes, class).len())
}

/// Where `part` first occurs.
pub fn position(bytes: &[u8], part: &[u8]) -> Option<usize> {
    (0..bytes.len()).find(|&i| part.first() == Some(&bytes[i]) && bytes[i..].starts_with(part))
}

/// Whether any of `parts` occurs.
pub fn contains_any(bytes: &[u8], parts: &[&str]) -> bool {
    parts.iter().any(|part| position(bytes, part.as_bytes()).is_some())
}

/// Whether `bytes` starts with any of `starts`.
pub fn starts_with_any(bytes: &[u8], starts: &[&str]) -> bool {
    starts
        .iter()
        .map(|start| start.as_bytes())
        .any(|s| s.first() == bytes.first() && bytes.starts_with(s))
}

/// `bytes` without the first of `ends` that it ends with.
pub fn strip_any<'a>(bytes: &'a [u8], ends: &[&str]) -> Option<&'a [u8]> {
    let ends = ends.iter().map(|end| end.as_bytes());
    ends.filter(|end| end.last() == bytes.last()).find_map(|end| bytes.strip_suffix(end))
}

/// Decodes as much base64, in either alphabet, as is valid and fits in `buffer`.
pub fn decode<'b>(encoded: &[u8], buffer: &'b mut [u8]) -> &'b [u8] {
    let (mut bits, mut count, mut len) = (0u32, 0, 0);
    for &byte in encoded {
        let sextet = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' | b'-' => 62,
            b'/' | b'_' => 63,
            _ => break,
        };
        (bits, count) = (bits << 6 | u32::from(sextet), count + 6);
        if count >= 8 {
            let Some(slot) = buffer.get_mut(len) else { break };
            (count, len) = (count - 8, len + 1);
            *slot = (bits >> count) as u8;
        }
    }
    &buffer[..len]
}
