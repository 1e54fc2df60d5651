//! Brace expansion: `a{b,c}` and `{1..3}`.

use std::ops::Range;

use super::pieces::{Quotes, Scanner};
use super::{Error, MAX_NESTING, Result, Shell, Word};

/// A longer run of numbers is left unknown, since which number it is hardly ever matters.
const MAX_SEQUENCE: u64 = 32;

/// The most bytes in a sequence: three numbers of 64 bits, and the dots.
const MAX_SEQUENCE_TEXT: usize = 64;

impl Shell<'_> {
    /// The words, still unexpanded in every other way, that one word stands for.
    pub(super) fn expand_braces(&mut self, raw: &str) -> Result<Vec<String>> {
        if !(raw.contains('{') && (raw.contains(',') || raw.contains(".."))) {
            return Ok(vec![raw.into()]);
        }
        let (mut words, mut done) = (vec![String::new()], 0);
        for (range, members) in groups(raw)? {
            let endings = match members[..] {
                [only] => sequence(only).unwrap_or_default(),
                _ => {
                    let expand = |member: &&str| self.expand_braces(member);
                    members.iter().map(expand).collect::<Result<Vec<_>>>()?.concat()
                }
            };
            words = self.product(&words, &raw[done..range.start], &endings)?;
            done = range.end;
        }
        self.product(&words, &raw[done..], &[String::new()])
    }

    fn product(&mut self, words: &[String], text: &str, endings: &[String]) -> Result<Vec<String>> {
        let mut longer = Vec::new();
        for word in words {
            for ending in endings {
                self.charge(1, word.len() + text.len() + ending.len())?;
                longer.push([word, text, ending].concat());
            }
        }
        Ok(longer)
    }
}

/// The outermost braces that expand, each with what its commas part.
fn groups(raw: &str) -> Result<Vec<(Range<usize>, Vec<&str>)>> {
    // Each brace that is open, with its members so far and where the next one starts.
    let mut open = Vec::<(usize, Vec<&str>, usize)>::new();
    let (mut scanner, mut groups) = (Scanner::new(raw), Vec::<(Range<usize>, _)>::new());
    while !scanner.rest.is_empty() {
        let at = scanner.since(raw).len();
        if scanner.eat("{") {
            open.push((at, Vec::new(), at + 1));
        } else if scanner.eat(",") {
            if let Some((_, members, next)) = open.last_mut() {
                members.push(&raw[std::mem::replace(next, at + 1)..at]);
            }
        } else if !scanner.eat("}") {
            scanner.piece(Quotes::None, &['{', ',', '}'])?;
        } else if let Some((start, mut members, next)) = open.pop()
            && (!members.is_empty() || sequence(&raw[next..at]).is_some())
        {
            if open.len() >= MAX_NESTING {
                return Err(Error::TooDeep);
            }
            members.push(&raw[next..at]);
            groups.truncate(groups.partition_point(|(range, _)| range.start < start));
            groups.push((start..at + 1, members));
        }
    }
    Ok(groups)
}

/// The words of `1..9`, `a..z` or `1..9..2`.
fn sequence(text: &str) -> Option<Vec<String>> {
    let (first, rest) = (text.len() <= MAX_SEQUENCE_TEXT).then_some(text)?.split_once("..")?;
    let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = step.parse::<i64>().ok()?.unsigned_abs().max(1) as usize;
    let run = |start: i64, end: i64| {
        let offsets = (0..=start.abs_diff(end) as i64).step_by(step);
        offsets.map(move |offset| if start <= end { start + offset } else { start - offset })
    };
    if let (&[start], &[end]) = (first.as_bytes(), last.as_bytes())
        && start.is_ascii_alphabetic()
        && end.is_ascii_alphabetic()
    {
        let letter = |code| format!("\\{}", char::from(code as u8));
        return Some(run(start.into(), end.into()).map(letter).collect());
    }
    let (start, end) = (first.parse::<i64>().ok()?, last.parse().ok()?);
    Some(if start.abs_diff(end) >= MAX_SEQUENCE {
        vec![Word::opaque("N").as_code()]
    } else {
        run(start, end).map(|number| number.to_string()).collect()
    })
}
