//! Finds credentials in text.
//!
//! It knows branded tokens, private keys, passwords in URLs, and random values under key-like
//! names. Placeholders and published test keys pass. A credential that is split up or encoded is
//! not found. A search takes linear time, and allocates only for what it finds.

mod assigned;
mod bytes;
pub mod files;
mod formats;
#[cfg(test)]
#[path = "../tests/find/generator.rs"]
mod generator;
mod jwt;
mod names;
mod private_key;
mod random;
mod scan;
mod url;

use std::ops::Range;

/// What every marker starts with.
const MARKER: &str = "[REDACTED by hookcage: ";

/// The kinds that are not in the table of formats.
const KINDS: [&str; 6] =
    [assigned::KEY, assigned::PASSWORD, formats::TELEGRAM, jwt::KIND, private_key::KIND, url::KIND];

/// A credential in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The bytes of the secret value, without its name or quotes.
    pub range: Range<usize>,
    /// A short lower-case id, such as `github-token` or `private-key`.
    pub kind: &'static str,
}

/// The credentials in `text`, in order and not overlapping.
pub fn find(text: &str) -> Vec<Secret> {
    scan::secrets(text.as_bytes())
}

/// The text that stands in for a secret: `[REDACTED by hookcage: KIND]`.
pub fn marker(kind: &str) -> String {
    [MARKER, kind, "]"].concat()
}

/// Whether `text` holds the [`marker`] of a kind that [`find`] reports.
pub fn has_marker(text: &str) -> bool {
    let starts_with_kind = |rest: &str| {
        let mut kinds = KINDS.into_iter().chain(formats::kinds());
        kinds.any(|kind| rest.strip_prefix(kind).is_some_and(|rest| rest.starts_with(']')))
    };
    text.split('[').skip(1).filter_map(|rest| rest.strip_prefix(&MARKER[1..])).any(starts_with_kind)
}

/// The text with a marker in place of each credential.
pub fn redacted(text: &str) -> String {
    marked(text, find(text).into_iter().map(|secret| (secret.range, marker(secret.kind))))
}

/// The text with each mark in place of its range. The ranges come in the order of their starts.
/// Where they overlap, the first mark stands for all that they cover.
pub fn marked(
    text: &str,
    marks: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> String {
    let (mut kept, mut done) = (String::new(), 0);
    for (range, mark) in marks {
        if range.start >= done {
            kept.extend([&text[done..range.start], mark.as_ref()]);
        }
        done = done.max(range.end);
    }
    kept + &text[done..]
}
