//! Passwords in URLs.

use crate::bytes::{self, DIGIT, DOT, DOTTED, LETTER, LOWER, UPPER, WORD};
use crate::{Secret, assigned, random};

pub const KIND: &str = "url-password";

/// The ends of the names of hosts that only the developer's machine reaches.
const LOCAL: &[&str] = &[".localhost", ".docker.internal", ".local", ".test"];

/// The password at `start`, which follows a colon, in a URL of a remote host.
pub fn password_at(text: &[u8], start: usize) -> Option<Secret> {
    let head = bytes::last(&text[..start - 1], 100);
    let user = head.iter().rev().take_while(|&&b| bytes::is(b, DOTTED) || b"%@+${}".contains(&b));
    head[..head.len() - user.count()].strip_suffix(b"://")?;

    let rest = bytes::first(&text[start..], 300);
    let len = rest.iter().take_while(|&&b| bytes::is(b, WORD) && !b"/,".contains(&b)).count();
    let password = &rest[..rest[..len].iter().rposition(|&byte| byte == b'@')?];
    let host = bytes::leading(&rest[password.len() + 1..], DOTTED);
    let is_secret = is_remote(bytes::trim_end(host, DOT)) && is_real(password);
    is_secret.then_some(Secret { range: start..start + password.len(), kind: KIND })
}

/// A name without a dot is `localhost` or a service of the same Compose file.
fn is_remote(host: &[u8]) -> bool {
    host.contains(&b'.')
        && !bytes::starts_with_any(host, &["127.", "0.0.0.0"])
        && bytes::strip_any(host, LOCAL).is_none()
}

fn is_real(password: &[u8]) -> bool {
    let has = |class| bytes::classes(password) & class != 0;
    let escapes = password.iter().filter(|&&byte| byte == b'%').count();
    password.len() >= 8 + 2 * escapes
        && (has(DIGIT) && has(LETTER) || has(LOWER) && has(UPPER))
        && !assigned::is_stand_in(password)
        && random::is_random(password)
}
