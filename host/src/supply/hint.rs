//! Suggests what a mistyped name was meant to be.
//!
//! It works on messages in serde's form, "unknown field `a`, expected one of `b`, `c`", which is
//! also how a policy's settings check reports one.

/// The name that a message calls unknown.
pub fn culprit(message: &str) -> Option<&str> {
    message.strip_prefix("unknown ")?.split('`').nth(1)
}

/// The message, with the nearest of the names that it expects.
pub fn with_nearest(message: &str) -> String {
    let nearest = culprit(message).and_then(|given| {
        let expected = message.split('`').skip(3).step_by(2);
        expected.min_by_key(|name| strsim::damerau_levenshtein(given, name))
    });
    nearest.map_or_else(|| message.into(), |name| format!("{message}; the nearest is `{name}`"))
}

/// A message for a `what` named `given`, which is none of `known`.
pub fn unknown<'a>(what: &str, given: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known = Vec::from_iter(known).join("`, `");
    with_nearest(&format!(
        "unknown {what} `{}`, expected one of `{known}`",
        given.replace('`', "'")
    ))
}
