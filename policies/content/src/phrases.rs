//! Finds banned phrases.

use std::ops::Range;

use serde::Deserialize;

use crate::budget::Budget;
use crate::document::Spot;

#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Phrases(Vec<Phrase>);

#[derive(Clone)]
struct Phrase {
    given: String,
    folded: Vec<char>,
}

impl TryFrom<Vec<String>> for Phrases {
    type Error = &'static str;

    fn try_from(phrases: Vec<String>) -> Result<Self, Self::Error> {
        let phrase = |given: String| {
            let given = Vec::from_iter(given.split_whitespace()).join(" ");
            if given.is_empty() {
                return Err("`banned` has an empty phrase; remove it");
            }
            Ok(Phrase { folded: given.chars().map(fold).collect(), given })
        };
        phrases.into_iter().map(phrase).collect::<Result<_, _>>().map(Self)
    }
}

impl Phrases {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How far before a change a phrase can start and still reach it, with room for indentation.
    pub fn reach(&self) -> usize {
        256 + 16 * self.0.iter().map(|phrase| phrase.folded.len()).max().unwrap_or(0)
    }

    /// The phrases that start within a range of bytes.
    pub fn find(&self, text: &str, range: Range<usize>, budget: &Budget) -> Vec<Spot<'_>> {
        let (mut found, bytes) = (Vec::new(), text.as_bytes());
        if !budget.spend(28 * range.len() + 100_000) {
            return found;
        }
        let (index, mut at, mut last) = (self.by_start(), range.start, b' ');
        for &byte in &bytes[range.start..bytes.len().min(range.end + 1)] {
            let candidates = &index[slot(last, byte)];
            if !candidates.is_empty() && !self.try_at(candidates, text, at, budget, &mut found) {
                return found;
            }
            (at, last) = (at + 1, byte);
        }
        self.try_at(&index[slot(last, b' ')], text, at, budget, &mut found);
        found
    }

    /// Tries the phrases whose second byte would be at `second`. False once fuel is short.
    fn try_at<'a>(
        &'a self,
        candidates: &[usize],
        text: &str,
        second: usize,
        budget: &Budget,
        found: &mut Vec<Spot<'a>>,
    ) -> bool {
        let (at, bytes) = (second.wrapping_sub(1), text.as_bytes());
        let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
        if is_letter(at.wrapping_sub(1)) && is_letter(at) || !text.is_char_boundary(at) {
            return budget.spend(90);
        }
        for phrase in candidates.iter().map(|&index| &self.0[index]) {
            if phrase.is_at(text, at, budget) {
                found.push(Spot { at, text: &phrase.given });
            }
        }
        budget.spend(120)
    }

    /// The phrases that may start with each pair of bytes.
    fn by_start(&self) -> Vec<Vec<usize>> {
        let mut index = vec![Vec::new(); 1024];
        for (number, phrase) in self.0.iter().enumerate() {
            let first = phrase.folded[0];
            let second = phrase.folded.get(1).filter(|second| second.is_ascii_alphanumeric());
            let others = CURLY.iter().filter(|&&(_, plain)| plain == first).map(|pair| pair.0);
            for form in first.to_uppercase().take(1).chain([first]).chain(others) {
                let mut bytes = [0; 4];
                let seconds = match (form.encode_utf8(&mut bytes).len(), second) {
                    (1, Some(&second)) => second as u8..=second as u8,
                    (1, None) => 0..=31,
                    _ => bytes[1]..=bytes[1],
                };
                for second in seconds {
                    let phrases = &mut index[slot(bytes[0], second)];
                    if phrases.last() != Some(&number) {
                        phrases.push(number);
                    }
                }
            }
        }
        index
    }
}

/// The low five bits of a letter are the same in both cases.
#[inline(always)]
fn slot(first: u8, second: u8) -> usize {
    usize::from(first & 31) << 5 | usize::from(second & 31)
}

impl Phrase {
    fn is_at(&self, text: &str, at: usize, budget: &Budget) -> bool {
        let mut rest = text[at..].chars();
        for &wanted in &self.folded {
            let from = rest.as_str();
            budget.spend(if wanted.is_ascii() { 120 } else { 900 });
            if wanted == ' ' {
                rest = after_gap(from).chars();
                let gap = from.len() - rest.as_str().len();
                if gap == 0 || !budget.spend(300 + 60 * gap) {
                    return false;
                }
            } else if rest.next().map(fold) != Some(wanted) {
                return false;
            }
        }
        budget.spend(1000);
        let (first, last) = (self.folded[0], self.folded[self.folded.len() - 1]);
        !joins(first, text[..at].chars().rev()) && !joins(last, rest)
    }
}

/// Skips spaces and at most one line break, with the marks of a quotation or comment after it.
fn after_gap(text: &str) -> &str {
    let is_space = |c: char| c.is_whitespace() && c != '\n';
    let rest = text.trim_start_matches(is_space);
    let next_line = rest.strip_prefix('\n');
    next_line.map_or(rest, |line| line.trim_start_matches(|c| is_space(c) || c == '>' || c == '/'))
}

/// Whether a word goes on beyond its `edge`. `_this_` is emphasis, but `this_one` is one word.
fn joins(edge: char, beyond: impl Iterator<Item = char>) -> bool {
    // Thai, Lao, Chinese and Japanese put no spaces between words.
    let is_word = |c: char| {
        c.is_alphanumeric() && !matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}')
    };
    is_word(edge) && beyond.take(3).find(|&c| c != '_').is_some_and(is_word)
}

const CURLY: [(char, char); 5] = [('’', '\''), ('‘', '\''), ('ʼ', '\''), ('“', '"'), ('”', '"')];

fn fold(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    match CURLY.iter().find(|&&(curly, _)| curly == c) {
        Some(&(_, plain)) => plain,
        None if c == 'ς' => 'σ',
        None => c.to_lowercase().next().unwrap_or(c),
    }
}
