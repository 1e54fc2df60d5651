//! Parts lifted text into the words and operators that brush-parser's grammar takes.
//!
//! Its own tokenizer recurses without a bound, and can loop for ever on a `<<` in an expansion.

use std::rc::Rc;
use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

use super::Result;
use super::lift::{self, BREAKS, Part};
use super::nesting::Nesting;
use super::pieces::{Piece, Quotes, Scanner, is_variable, name_length};

/// Longest first.
const OPERATORS: [&str; 24] = [
    "<<<", "&>>", ";;&", "<<-", "&&", "||", ";;", ";&", "|&", "&>", ">>", ">|", ">&", "<&", "<>",
    "<<", "\n", ";", "&", "|", "(", ")", "<", ">",
];

/// The tokens, and how many of them the parser may read again.
pub fn tokens(text: &str, parts: &mut Vec<Rc<Part>>) -> Result<(Vec<Token>, usize)> {
    let (mut scanner, mut nesting, mut tokens) =
        (Scanner::new(text), Nesting::default(), Vec::new());
    let mut end = Arc::new(SourcePosition { byte_offset: 0, line: 1, column: 1 });
    loop {
        let blank = scanner.rest;
        scanner.rest = blank.trim_start_matches([' ', '\t']);
        let (rest, start) = (scanner.rest, after(&end, scanner.since(blank)));
        if rest.is_empty() {
            return Ok((tokens, nesting.rereads));
        }
        let is_operator =
            rest.starts_with(BREAKS) && OPERATORS.iter().any(|sign| scanner.eat(sign));
        if !is_operator {
            skip_word(&mut scanner)?;
        }
        let raw = scanner.since(rest);
        end = after(&start, raw);
        let span = SourceSpan { start, end: end.clone() };
        // The parser takes `esac)` and `esac | a)` for one more pattern.
        if raw == ")" && nesting.follows_case {
            tokens.push(Token::Operator("\n".into(), span.clone()));
        }
        nesting.take(raw, is_operator)?;
        tokens.push(match is_operator {
            true => Token::Operator(raw.into(), span),
            false => Token::Word(tamed(raw, parts), span),
        });
    }
}

fn after(start: &Arc<SourcePosition>, text: &str) -> Arc<SourcePosition> {
    if text.is_empty() {
        return start.clone();
    }
    let (line, column) = text.chars().fold((start.line, start.column), |(line, column), c| {
        if c == '\n' { (line + 1, 1) } else { (line, column + 1) }
    });
    Arc::new(SourcePosition { byte_offset: start.byte_offset + text.len(), line, column })
}

fn skip_word(scanner: &mut Scanner) -> Result<()> {
    while !scanner.rest.is_empty() && !scanner.rest.starts_with(BREAKS) {
        let start = scanner.rest;
        if let Piece::Text(_) | Piece::Parameter(_) = scanner.piece(Quotes::None, &BREAKS)?
            && scanner.since(start).ends_with(['@', '!', '?', '+', '*'])
            && scanner.eat("(")
        {
            scanner.until(')', Quotes::None)?;
        }
    }
    Ok(())
}

/// A word that means the same, and is safe to parse. The parser backtracks through whatever might be
/// an array's subscript.
fn tamed(word: &str, parts: &mut Vec<Rc<Part>>) -> String {
    let (name, tail) = word.split_at(name_length(word));
    let Some(inner) = tail.strip_prefix('[').filter(|_| is_variable(name)) else {
        return word.into();
    };
    let mut scanner = Scanner::new(inner);
    match scanner.until(']', Quotes::None) {
        Ok(subscript) if !subscript.contains(['$', '(', '[', '\'', '"', '\\']) => word.into(),
        Ok(subscript) if scanner.rest.starts_with('=') || scanner.rest.starts_with("+=") => {
            let mut marker = String::new();
            lift::mark(parts, Part::Word(subscript.into()), &mut marker);
            format!("{name}[\"{marker}\"]{}", scanner.rest)
        }
        _ => format!("''{word}"),
    }
}
