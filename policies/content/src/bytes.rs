//! Searches that take eight bytes a step. Fuel counts instructions, and the same searches in `std`
//! cost several times as many.

use crate::budget::Budget;

const ONES: u64 = u64::MAX / 255;
const LOW: u64 = ONES * 0x7f;

/// The bytes of prose, the most common first.
const COMMON: &str = " etaoinsrlchd\nupmf.g-,bywv";

/// The top bit of each byte of `word` that is `byte`.
#[inline(always)]
pub fn marks(word: u64, byte: u8) -> u64 {
    let rest = word ^ (ONES * u64::from(byte));
    !(((rest & LOW) + LOW) | rest | LOW)
}

/// The first byte from `from` on that `wanted` [`marks`], or else the end.
#[inline(always)]
pub fn seek(text: &str, from: usize, wanted: impl Fn(u64) -> u64) -> usize {
    let mut rest = &text.as_bytes()[from..];
    while let Some((word, after)) = rest.split_first_chunk() {
        let found = wanted(u64::from_le_bytes(*word));
        if found != 0 {
            return text.len() - rest.len() + found.trailing_zeros() as usize / 8;
        }
        rest = after;
    }
    text.len() - rest.len() + rest.iter().take_while(|&&byte| wanted(byte.into()) == 0).count()
}

/// The first `byte` from `from` on, or else the end.
pub fn next(text: &str, from: usize, byte: u8) -> usize {
    seek(text, from, |word| marks(word, byte))
}

/// The end of the first `close` from `from` on, in any ASCII case. It must not start with a letter.
pub fn past(text: &str, mut from: usize, close: &str, budget: &Budget) -> Option<usize> {
    while from < text.len() {
        let start = from;
        from = next(text, from, close.as_bytes()[0]);
        budget.spend(250 + 5 * (from - start)).then_some(())?;
        let here = text.as_bytes().get(from..from + close.len())?;
        if here.eq_ignore_ascii_case(close.as_bytes()) {
            return Some(from + close.len());
        }
        from += 1;
    }
    None
}

/// The start of the first `wanted` from `from` on. It seeks the byte that is likely to be rarest.
pub fn find(text: &str, mut from: usize, wanted: &str, budget: &Budget) -> Option<usize> {
    let rarity = |byte| next(COMMON, 0, byte);
    let (offset, rare) =
        wanted.bytes().enumerate().take(32).max_by_key(|&(_, byte)| rarity(byte))?;
    budget.spend(300 * wanted.len().min(32));
    while from + wanted.len() <= text.len() {
        let at = next(text, from + offset, rare) - offset;
        let pairs = text.as_bytes()[at..].iter().zip(wanted.as_bytes());
        let same = pairs.take_while(|(a, b)| a == b).count();
        budget.spend(220 + 6 * (at - from) + 30 * same).then_some(())?;
        if same == wanted.len() {
            return Some(at);
        }
        from = at + 1;
    }
    None
}

/// How many times `byte` repeats from `from` on.
#[inline(always)]
pub fn run(text: &str, from: usize, byte: u8) -> usize {
    let mut end = from;
    while text.as_bytes().get(end) == Some(&byte) {
        end += 1;
    }
    end - from
}

pub fn line_breaks(text: &[u8]) -> usize {
    let (words, rest) = text.as_chunks();
    let in_words = words.iter().map(|word| marks(u64::from_le_bytes(*word), b'\n').count_ones());
    in_words.sum::<u32>() as usize + rest.iter().filter(|&&byte| byte == b'\n').count()
}

/// How many bytes two texts share at their start, and then at their end, each to within eight.
pub fn shared(one: &str, other: &str, budget: &Budget) -> (usize, usize) {
    budget.spend(5 * one.len().min(other.len()));
    let same = |(a, b): &(&[u8; 8], &[u8; 8])| u64::from_le_bytes(**a) == u64::from_le_bytes(**b);
    let (one, other) = (one.as_bytes(), other.as_bytes());
    let start = 8 * one.as_chunks().0.iter().zip(other.as_chunks().0).take_while(same).count();
    let (one, other) = (one[start..].as_rchunks().1, other[start..].as_rchunks().1);
    (start, 8 * one.iter().rev().zip(other.iter().rev()).take_while(same).count())
}
