//! Regular expressions in Python's dialect.
//!
//! They are compiled anew for each event, so they run on a backtracking engine, which compiles in
//! microseconds and has look-around and back-references.

mod python;

use std::cell::OnceCell;

use python::Translation;
use regress::{BudgetedMatch, Regex};
use serde::Deserialize;

/// The steps that one search may take: a base, and more for each byte of the text.
const BASE_STEPS: u64 = 200_000;
const STEPS_PER_BYTE: u64 = 3;

/// The bytes of source code, roughly from the most common down.
const COMMON: &[u8] = b" etsarnilocd_.,()pumf/hg\"=b:;y-vwk";

/// What `matches` takes in a [`When`](crate::When).
pub trait Search {
    /// Says what is wrong with it.
    fn check(&self) -> Result<(), String>;
    /// Whether it matches anywhere in a text. It fails if it is not valid, or takes too many steps.
    fn is_in(&self, text: &str) -> Result<bool, String>;
}

/// Refuses `matches`, which spares a policy the engine's 170 KB.
#[derive(Deserialize)]
pub struct NoPattern(#[expect(dead_code, reason = "it only takes the text")] String);

impl Search for NoPattern {
    fn check(&self) -> Result<(), String> {
        Err("this policy has no `matches`; use `contains` or the like".into())
    }

    fn is_in(&self, _: &str) -> Result<bool, String> {
        self.check().map(|()| false)
    }
}

/// What Python's `re.search` looks for. In settings it heeds case, unless it starts with `(?i)`.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    source: String,
    ignores_case: bool,
    /// For a text whose letters are all ASCII. Its clues hold for any text.
    translated: OnceCell<Result<Translation, String>>,
    narrow: OnceCell<Result<Regex, String>>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { source, ignores_case: false, translated: OnceCell::new(), narrow: OnceCell::new() }
    }
}

impl Pattern {
    /// As with `re.IGNORECASE`.
    pub fn ignoring_case(source: &str) -> Self {
        Self { ignores_case: true, ..source.to_owned().into() }
    }

    fn translated(&self) -> Result<&Translation, String> {
        self.translated.get_or_init(|| self.translate(false)).as_ref().map_err(String::clone)
    }

    fn narrow(&self) -> Result<&Regex, String> {
        self.narrow.get_or_init(|| self.compile(self.translated()?)).as_ref().map_err(String::clone)
    }

    fn translate(&self, is_wide: bool) -> Result<Translation, String> {
        python::translate(&self.source, is_wide).map_err(|cause| self.fault(&cause))
    }

    fn compile(
        &self,
        Translation { text, ignores_case, .. }: &Translation,
    ) -> Result<Regex, String> {
        let flags = if self.ignores_case || *ignores_case { "iu" } else { "u" };
        Regex::with_flags(text, flags).map_err(|error| self.fault(&error.text.to_lowercase()))
    }

    fn fault(&self, cause: &str) -> String {
        format!("`{}` is not a valid pattern: {cause}", self.source)
    }
}

impl Search for Pattern {
    fn check(&self) -> Result<(), String> {
        self.narrow().map(drop)
    }

    fn is_in(&self, text: &str) -> Result<bool, String> {
        if !self.translated()?.clues.iter().any(|clue| has_clue(text, clue)) {
            return Ok(false);
        }
        // The classes of all Unicode's letters are slow to compile, and seldom needed.
        let has_other_letters =
            !text.is_ascii() && text.chars().any(|c| !c.is_ascii() && c.is_alphanumeric());
        let regex =
            if has_other_letters { &self.compile(&self.translate(true)?)? } else { self.narrow()? };
        match regex.find_from_budgeted(text, 0, BASE_STEPS + STEPS_PER_BYTE * text.len() as u64) {
            BudgetedMatch::Match(_) => Ok(true),
            BudgetedMatch::NoMatch => Ok(false),
            _ => Err(format!("the pattern `{}` takes too long on this text", self.source)),
        }
    }
}

/// Whether a text has some ASCII in any case. It looks for the rarest byte first.
fn has_clue(text: &str, clue: &str) -> bool {
    let rarity = |(_, byte): &(usize, u8)| {
        COMMON.iter().position(|common| common == byte).unwrap_or(usize::MAX)
    };
    let Some((offset, byte)) = clue.bytes().enumerate().max_by_key(rarity) else { return true };
    memchr::memchr2_iter(byte, byte.to_ascii_uppercase(), text.as_bytes()).any(|at| {
        let found =
            at.checked_sub(offset).and_then(|start| text.as_bytes().get(start..start + clue.len()));
        found.is_some_and(|found| found.eq_ignore_ascii_case(clue.as_bytes()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_as_python_does() {
        for (pattern, matching, other) in [
            (r"rm\s+-rf", "RM  -Rf /", "rm -r"),
            (r"\.env$", "a/.env\n", ".env\nx"),
            (r"^a.b\Z", "a\rb", "a\rb\n"),
            (r"(?m)^b$", "a\nb\nc", "a\rb\rc"),
            (r"(?s)a.b", "a\nb", "ab"),
            (r"(?-i:API)_key", "API_KEY", "api_key"),
            (r"(?x) a \  b  # why", "a b", "ab"),
            (r"git push(?!.*--dry)", "git push", "git push --dry-run"),
            (r"(?<!\w)eval\(", "x = eval(", "literal_eval("),
            (r"(['\x22])a\1", "'a'", "'a\""),
            (r"(?P<w>\w+) (?P=w)\b", "the the", "the they"),
            (r"[]a-c\-]{2}", "]-", "]d"),
            (r"[^]\w.-]", "a b", "a].-"),
            (r"a{,2}b{x}\/\=", "b{x}/=", "bx/="),
            (r"^(?>a+)ab|^c*+c|z", "z", "aab"),
            (r"\bпароль\b", "мой ПАРОЛЬ!", "пароль1"),
            (r"caf\b", "caf", "café"),
            (r"^\w+\d$", "日本٣", "日本"),
            (r"ab?c|xy*|(?#note)q\101", "qa", "bc"),
            (r"^\w+\s.*name(?=s)|z$", "a b names", " b names"),
            (r".*(a|b).*|\d{3,}", "x123", "12 3"),
            (r"abc{0,1}d", "abd", "abc"),
        ] {
            let regex = Pattern::ignoring_case(pattern);
            assert_eq!(
                (regex.is_in(matching), regex.is_in(other)),
                (Ok(true), Ok(false)),
                "{pattern}"
            );
        }
    }

    #[test]
    fn a_bad_or_endless_one_is_an_error() {
        for pattern in ["(a", "a)", "[a", "*a", r"\q", "a\\", "[z-a]", r"\2", "(?P=x)", "(?z)"] {
            assert!(Pattern::ignoring_case(pattern).check().is_err(), "{pattern}");
        }
        let wide = Pattern::ignoring_case(&"a|".repeat(50_000)).check();
        assert!(wide.unwrap_err().ends_with("it has more than 1024 `|`"));
        let endless = Pattern::ignoring_case("(a+)+$").is_in(&("a".repeat(40) + "b"));
        assert!(endless.unwrap_err().contains("too long"));
    }
}
