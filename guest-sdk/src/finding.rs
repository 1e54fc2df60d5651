//! A policy's objections.

use crate::{Finding, Severity, Subject};

impl Finding {
    /// Refuses the call. The reason should tell the model what to do instead.
    pub fn deny(rule: &str, reason: impl Into<String>) -> Self {
        Self::new(Severity::Deny, rule, reason)
    }

    /// Has the user decide.
    pub fn ask(rule: &str, reason: impl Into<String>) -> Self {
        Self::new(Severity::Ask, rule, reason)
    }

    /// Lets the call through, and shows the reason to the model and the user.
    pub fn warn(rule: &str, reason: impl Into<String>) -> Self {
        Self::new(Severity::Warn, rule, reason)
    }

    /// A finding whose severity is decided at run time.
    pub fn new(severity: Severity, rule: &str, reason: impl Into<String>) -> Self {
        Self { rule: rule.into(), severity, reason: reason.into(), action: None }
    }

    /// Names the action that it is about, so that the user can make an exception for that alone.
    #[must_use]
    pub fn about(self, action: &impl Subject) -> Self {
        Self { action: Some(action.index()), ..self }
    }
}

/// A program's output or the like for a reason: trimmed, and if it has more than `most`
/// characters, without its middle.
pub fn excerpt(text: &str, most: usize) -> String {
    let text = text.trim();
    let head = text.char_indices().nth(most / 2).map(|(at, _)| at);
    let tail = text.char_indices().nth_back(most / 2).map(|(at, _)| at);
    // A word that is cut in two could be a secret that is no longer known for one.
    let is_in_word = |c: char| c.is_ascii_graphic();
    match head.zip(tail).filter(|(head, tail)| head < tail) {
        Some((head, tail)) => {
            let (head, tail) = (&text[..head], &text[tail..]);
            format!("{}…{}", head.trim_end_matches(is_in_word), tail.trim_start_matches(is_in_word))
        }
        None => text.into(),
    }
}
