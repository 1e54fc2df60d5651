//! Backslash escapes, as `$'…'` and `printf` read them.

pub fn decode(text: &str) -> String {
    let mut decoded = String::new();
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        decoded.push_str(plain);
        let (c, length) = escape_at(escape).unwrap_or(('\\', 0));
        decoded.push(c);
        rest = &escape[length..];
    }
    decoded + rest
}

/// The character that the text after a backslash starts with, and how many bytes spell it.
fn escape_at(text: &str) -> Option<(char, usize)> {
    let (radix, start, most) = match text.chars().next()? {
        'n' => return Some(('\n', 1)),
        't' => return Some(('\t', 1)),
        'r' => return Some(('\r', 1)),
        c @ ('\\' | '\'' | '"') => return Some((c, 1)),
        '0'..='7' => (8, 0, 3),
        'x' => (16, 1, 2),
        'u' => (16, 1, 4),
        'U' => (16, 1, 8),
        _ => return None,
    };
    let end = start + text[start..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
    let code = u32::from_str_radix(&text[start..end], radix).ok()?;
    Some((char::from_u32(code)?, end))
}
