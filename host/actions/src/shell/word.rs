//! A shell word after expansion, parts of which may be unknown.

use crate::glob;

/// What is known of a run of text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Literal,
    /// Unquoted, so its wildcards match files.
    Pattern,
    /// A variable that the command never set, as written. It may be empty.
    Unset,
    /// Some other value that only running the command would show, as written.
    Opaque,
    /// The same, and it carries the shell's [flow](super::Flow) with this index.
    Output(usize),
    /// One that the command does spell out, but that is past a limit.
    Lost,
}

impl Kind {
    fn is_known(self) -> bool {
        matches!(self, Self::Literal | Self::Pattern)
    }
}

/// Starts the name of the parameter that stands for [`Kind::Output`] in code.
pub const OUTPUT_PARAMETER: &str = "__hookcage_output_";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word(Vec<(Kind, String)>);

impl Word {
    pub const EMPTY: Self = Self(Vec::new());

    pub fn new(kind: Kind, text: &str) -> Self {
        let mut word = Self::default();
        word.push(kind, text);
        word
    }

    pub fn literal(text: &str) -> Self {
        Self::new(Kind::Literal, text)
    }

    pub fn pattern(text: &str) -> Self {
        Self::new(Kind::Pattern, text)
    }

    pub fn opaque(text: &str) -> Self {
        Self::new(Kind::Opaque, text)
    }

    pub fn join<'a>(words: impl IntoIterator<Item = &'a Word>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, word) in words.into_iter().enumerate() {
            joined.push(Kind::Literal, if index == 0 { "" } else { separator });
            joined.append(word);
        }
        joined
    }

    pub fn push(&mut self, kind: Kind, text: &str) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some((last, existing)) if *last == kind => existing.push_str(text),
            _ => self.0.push((kind, text.into())),
        }
    }

    pub fn append(&mut self, other: &Word) {
        other.pieces().for_each(|(kind, text)| self.push(kind, text));
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Kind, &str)> {
        self.0.iter().map(|(kind, text)| (*kind, text.as_str()))
    }

    pub fn len(&self) -> usize {
        self.pieces().map(|(_, text)| text.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_known(&self) -> bool {
        self.pieces().all(|(kind, _)| kind.is_known())
    }

    pub fn is_lost(&self) -> bool {
        self.pieces().any(|(kind, _)| kind == Kind::Lost)
    }

    /// Whether it is how a program is told to read its standard input.
    pub fn is_stdin(&self) -> bool {
        ["-", "/dev/stdin"].contains(&&*self.text())
    }

    pub fn is_url(&self) -> bool {
        let text = self.text();
        text.starts_with("http") && text.contains("://")
    }

    /// Whether it does not depend on the working directory, as far as can be told.
    pub fn is_rooted(&self) -> bool {
        self.pieces().next().is_some_and(|(kind, text)| !kind.is_known() || text.starts_with('/'))
    }

    /// The text, with unknown parts as they were written.
    pub fn text(&self) -> String {
        self.pieces().map(|(_, text)| text).collect()
    }

    pub fn known(&self) -> Option<String> {
        self.is_known().then(|| self.text())
    }

    /// The known start of a path, up to its last slash.
    pub fn known_folder(&self) -> Word {
        let known = self.pieces().take_while(|(kind, _)| kind.is_known());
        self.split_at(
            String::from_iter(known.map(|(_, text)| text)).rfind('/').map_or(0, |end| end + 1),
        )
        .0
    }

    /// The text, if it is known and no pattern stands in it for the names of files.
    pub fn exact(&self) -> Option<String> {
        self.known().filter(|_| self.glob().is_none() && !self.has_extended_glob())
    }

    /// Whether it has one of the patterns that are not expanded here, such as `!(a)`.
    pub fn has_extended_glob(&self) -> bool {
        self.pieces().any(|(kind, text)| {
            kind == Kind::Pattern
                && ["!(", "@(", "+(", "*(", "?("].iter().any(|start| text.contains(start))
        })
    }

    /// The text for another shell to parse. An opaque part becomes a parameter that is opaque too.
    pub fn as_code(&self) -> String {
        let mut code = String::new();
        for (kind, text) in self.pieces() {
            match kind {
                Kind::Opaque | Kind::Lost => code.push_str("${?}"),
                Kind::Output(index) => code.push_str(&format!("${{{OUTPUT_PARAMETER}{index}}}")),
                _ => code.push_str(text),
            }
        }
        code
    }

    /// The pattern, if the word has a wildcard.
    pub fn glob(&self) -> Option<String> {
        let wild =
            |(kind, text): (Kind, &str)| kind == Kind::Pattern && text.contains(['*', '?', '[']);
        self.pieces().any(wild).then(|| {
            let mut pattern = String::new();
            self.pieces()
                .for_each(|(kind, text)| glob::push(&mut pattern, text, kind == Kind::Pattern));
            pattern
        })
    }

    /// The word if its unset variables are empty, unless other parts are unknown too.
    pub fn if_unset(&self) -> Option<Word> {
        let mut word = Self::default();
        self.pieces()
            .filter(|(kind, _)| *kind != Kind::Unset)
            .for_each(|(kind, text)| word.push(kind, text));
        word.is_known().then_some(word)
    }

    /// Splits at a byte offset into [`text`](Self::text).
    pub fn split_at(&self, mut offset: usize) -> (Word, Word) {
        let (mut head, mut tail) = (Self::default(), Self::default());
        for (kind, text) in self.pieces() {
            let (before, after) = text.split_at(offset.min(text.len()));
            offset -= before.len();
            head.push(kind, before);
            tail.push(kind, after);
        }
        (head, tail)
    }

    /// Splits the known parts at each `separator`. Empty fields are kept.
    pub fn split(&self, separator: impl Fn(char) -> bool) -> Vec<Word> {
        let (mut fields, mut field) = (Vec::new(), Self::default());
        for (kind, text) in self.pieces() {
            let known = kind.is_known();
            for (index, part) in text.split(|c| known && separator(c)).enumerate() {
                if index > 0 {
                    fields.push(std::mem::take(&mut field));
                }
                field.push(kind, part);
            }
        }
        fields.push(field);
        fields
    }

    /// Splits at the first `separator`, and leaves it out.
    pub fn split_once(&self, separator: char) -> Option<(Word, Word)> {
        let (head, tail) = self.split_at(self.text().find(separator)?);
        Some((head, tail.split_at(separator.len_utf8()).1))
    }

    /// What follows `prefix`, if the word starts with it.
    pub fn after(&self, prefix: &str) -> Option<Word> {
        self.text().starts_with(prefix).then(|| self.split_at(prefix.len()).1)
    }

    /// A path below this folder whose name is not known.
    pub fn something_below(&self) -> Word {
        Self::join([self, &Self::opaque("…")], "/")
    }

    /// The word and a newline.
    pub fn line(&self) -> Word {
        Self::join([self, &Self::EMPTY], "\n")
    }

    pub fn trim_end(&self, c: char) -> Word {
        self.split_at(self.text().trim_end_matches(c).len()).0
    }

    /// A path's folder, with its slash, and its last name.
    pub fn folder_and_name(&self) -> (Word, Word) {
        let path = self.trim_end('/');
        path.split_at(path.text().rfind('/').map_or(0, |index| index + 1))
    }

    /// Puts `value` wherever the known parts have `placeholder`.
    pub fn replace(&self, placeholder: &str, value: &Word) -> Word {
        let mut word = Self::default();
        for (kind, text) in self.pieces() {
            for (index, part) in text.split(placeholder).enumerate() {
                if index > 0 {
                    word.append(value);
                }
                word.push(kind, part);
            }
        }
        word
    }
}
