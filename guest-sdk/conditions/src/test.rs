//! Tests of a text.

/// Each holds if it does for one of its texts, or with `Not`, for none. All heed case.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each says what it tests")]
pub enum Test<'a> {
    Contains(&'a [String]),
    NotContains(&'a [String]),
    Equals(&'a [String]),
    NotEquals(&'a [String]),
    StartsWith(&'a [String]),
    EndsWith(&'a [String]),
}

impl Test<'_> {
    /// Whether a text passes.
    pub fn holds(self, text: &str) -> bool {
        let any =
            |all: &[String], test: fn(&str, &str) -> bool| all.iter().any(|one| test(text, one));
        match self {
            Self::Contains(all) => any(all, |text, part| text.contains(part)),
            Self::NotContains(all) => !any(all, |text, part| text.contains(part)),
            Self::Equals(all) => any(all, |text, other| text == other),
            Self::NotEquals(all) => !any(all, |text, other| text == other),
            Self::StartsWith(all) => any(all, |text, start| text.starts_with(start)),
            Self::EndsWith(all) => any(all, |text, end| text.ends_with(end)),
        }
    }
}

/// Whether a text has a phrase as whole words. Give both in lower case to ignore case.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    // Scripts from Thai onwards mostly have no spaces between their words.
    let joins =
        |c: Option<char>| c.is_some_and(|c| (c.is_alphanumeric() || c == '_') && c < '\u{e00}');
    let (starts_word, ends_word) =
        (joins(phrase.chars().next()), joins(phrase.chars().next_back()));
    text.match_indices(phrase).any(|(at, _)| {
        !(starts_word && joins(text[..at].chars().next_back())
            || ends_word && joins(text[at + phrase.len()..].chars().next()))
    })
}

#[test]
fn a_phrase_is_whole_words() {
    assert!(has_phrase("please push.", "push") && has_phrase("in c++17", "c++"));
    assert!(has_phrase("请部署一下", "部署") && has_phrase("请git一下", "git"));
    assert!(!has_phrase("pushy digit", "push") && !has_phrase("pushy digit", "git"));
}
