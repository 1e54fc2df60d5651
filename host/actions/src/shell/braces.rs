//! Brace expansion: `a{b,c}` and `{1..3}`.

use brush_parser::word::{self, BraceExpressionMember as Member, BraceExpressionOrText as Piece};

use super::{Error, Result, Shell};

/// A longer run of numbers is left unknown, since which number it is hardly ever matters.
const MAX_SEQUENCE: u64 = 32;

impl Shell<'_> {
    /// The words, still unexpanded in every other way, that one word stands for.
    pub(super) fn expand_braces(&mut self, raw: &str) -> Result<Vec<String>> {
        if !(raw.contains('{') && (raw.contains(',') || raw.contains(".."))) {
            return Ok(vec![raw.into()]);
        }
        match word::parse_brace_expansions(raw, &self.options).map_err(Error::syntax)? {
            Some(pieces) => self.product(&pieces),
            None => Ok(vec![raw.into()]),
        }
    }

    fn product(&mut self, pieces: &[Piece]) -> Result<Vec<String>> {
        let mut words = vec![String::new()];
        for piece in pieces {
            let mut endings = Vec::new();
            match piece {
                Piece::Text(text) => endings.push(text.clone()),
                Piece::Expr(members) => {
                    for member in members {
                        endings.extend(self.alternatives(member)?);
                    }
                }
            }
            let mut longer = Vec::new();
            for word in &words {
                for ending in &endings {
                    self.charge(1, word.len() + ending.len())?;
                    longer.push(format!("{word}{ending}"));
                }
            }
            words = longer;
        }
        Ok(words)
    }

    fn alternatives(&mut self, member: &Member) -> Result<Vec<String>> {
        Ok(match *member {
            Member::Child(ref pieces) => self.product(pieces)?,
            Member::NumberSequence { start, end, .. } if start.abs_diff(end) >= MAX_SEQUENCE => {
                vec![super::Word::opaque("N").as_code()]
            }
            Member::NumberSequence { start, end, increment } => {
                sequence(start, end, increment).map(|number| number.to_string()).collect()
            }
            Member::CharSequence { start, end, increment } => {
                let codes = sequence(start as i64, end as i64, increment);
                codes.map(|code| format!("\\{}", char::from(code as u8))).collect()
            }
        })
    }
}

fn sequence(start: i64, end: i64, increment: i64) -> impl Iterator<Item = i64> {
    let offsets =
        (0..=start.abs_diff(end) as i64).step_by(increment.unsigned_abs().max(1) as usize);
    offsets.map(move |offset| if start <= end { start + offset } else { start - offset })
}
