//! Finds banned phrases.

use hookcage_sdk::List;
use serde::Deserialize;

use crate::document::{Spot, lines, squeezed};

/// A tree with a branch for each folded character.
#[derive(Default, Deserialize)]
#[serde(from = "List<String>")]
pub struct Phrases {
    /// The phrase that ends here, as it was given.
    pub whole: Option<String>,
    pub branches: Vec<(char, Self)>,
}

impl From<List<String>> for Phrases {
    fn from(given: List<String>) -> Self {
        let mut root = Self::default();
        for phrase in given.iter().map(|phrase| squeezed(phrase)) {
            let end = phrase.chars().map(fold).fold(&mut root, |Self { branches, .. }, c| {
                let at = branches.iter().take_while(|(other, _)| *other != c).count();
                if at == branches.len() {
                    branches.push((c, Self::default()));
                }
                &mut branches[at].1
            });
            end.whole = Some(phrase);
        }
        root
    }
}

impl Phrases {
    /// Only whole words count. `_this_` is emphasis, but `this_one` is one word.
    pub fn find(&self, text: &str) -> Vec<Spot> {
        let (mut found, mut line) = (Vec::new(), lines(text));
        let mut in_word = false;
        for (at, first) in text.char_indices() {
            let was_in_word = in_word;
            in_word = is_word(first) || first == '_' && in_word;
            if was_in_word && in_word || first <= ' ' {
                continue;
            }
            let (mut node, mut rest) = (self, &text[at..]);
            while let Some((c, after)) = next(rest)
                && let Some((_, branch)) = node.branches.iter().find(|(other, _)| *other == c)
            {
                (node, rest) = (branch, after);
                if let Some(phrase) = &node.whole
                    && !(is_word(c) && rest.trim_start_matches('_').starts_with(is_word))
                {
                    found.push((line(at), phrase.clone()));
                }
            }
        }
        found
    }
}

/// Splits off a folded character. Spaces and at most one line break, with the marks of a quotation
/// or comment after it, count as one space.
#[inline(always)]
fn next(text: &str) -> Option<(char, &str)> {
    let first = text.chars().next()?;
    if !first.is_whitespace() {
        return Some((fold(first), &text[first.len_utf8()..]));
    }
    let is_space = |c: char| c.is_whitespace() && c != '\n';
    let is_margin = |c| is_space(c) || c == '>' || c == '/';
    let rest = text.trim_start_matches(is_space);
    Some((' ', rest.strip_prefix('\n').map_or(rest, |line| line.trim_start_matches(is_margin))))
}

/// Thai, Lao, Chinese and Japanese put no spaces between words.
#[inline(always)]
fn is_word(c: char) -> bool {
    match c {
        ..='\x7f' => c.is_ascii_alphanumeric(),
        '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' => false,
        // The first test takes far less fuel, and settles most letters.
        _ => c.is_lowercase() || c.is_alphanumeric(),
    }
}

fn fold(c: char) -> char {
    match c {
        ..='\x7f' => c.to_ascii_lowercase(),
        '’' | '‘' | 'ʼ' => '\'',
        '“' | '”' => '"',
        'ς' => 'σ',
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}
