//! Word expansion: quotes, `~`, parameters and command substitution.

use super::lift::{self, Part};
use super::pieces::{Parameter, Piece, Quotes, Scanner, is_variable};
use super::word::{Kind, OUTPUT_PARAMETER};
use super::{Error, Result, Shell, Stream, Word, escapes};

/// The fields that one word expands to, as they are built.
#[derive(Default)]
struct Fields {
    done: Vec<Word>,
    /// `None` until the field has text or a pair of quotes.
    current: Option<Word>,
}

impl Fields {
    fn current(&mut self) -> &mut Word {
        self.current.get_or_insert_default()
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }

    /// Adds the values of an expansion. Unquoted, they split at white space and match files.
    fn add(&mut self, values: &[Word], quoted: bool) {
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                self.end();
            }
            if quoted {
                self.current().append(value);
                continue;
            }
            for (index, field) in value.split(|c| matches!(c, ' ' | '\t' | '\n')).iter().enumerate()
            {
                if index > 0 {
                    self.end();
                }
                for (kind, text) in field.pieces() {
                    self.current()
                        .push(if kind == Kind::Literal { Kind::Pattern } else { kind }, text);
                }
            }
        }
    }

    fn finish(mut self) -> Vec<Word> {
        self.end();
        self.done
    }
}

/// Where a piece stands.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Argument,
    /// Inside double quotes, or where bash neither splits nor matches, as in an assignment.
    Quoted,
}

impl Shell<'_> {
    /// Expands a command's argument into any number of words. Wildcards stay as patterns.
    pub(super) fn expand(&mut self, raw: &str) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        for raw in self.expand_braces(raw)? {
            words.extend(self.fields(&raw, Context::Argument)?);
        }
        Ok(words)
    }

    /// Expands the value of an assignment or a here-string.
    pub(super) fn expand_one(&mut self, raw: &str) -> Result<Word> {
        Ok(Word::join(&self.fields(raw, Context::Quoted)?, " "))
    }

    /// Follows the substitutions in text whose value does not matter.
    pub(super) fn substitute_all(&mut self, raw: &str) -> Result<()> {
        lift::markers(raw).try_for_each(|index| self.substitute(index).map(drop))
    }

    fn fields(&mut self, raw: &str, context: Context) -> Result<Vec<Word>> {
        self.charge(1, raw.len())?;
        let mut fields = Fields::default();
        let rest = match self.tilde(raw) {
            Some((folder, rest)) => {
                fields.current().append(&folder);
                rest
            }
            None => raw,
        };
        self.pieces(rest, Quotes::None, context, &mut fields)?;
        Ok(fields.finish())
    }

    /// Expands text that stands in quotes or in a here-document.
    fn expand_quoted(&mut self, raw: &str, quotes: Quotes) -> Result<Word> {
        let mut fields = Fields::default();
        self.pieces(raw, quotes, Context::Quoted, &mut fields)?;
        Ok(Word::join(&fields.finish(), " "))
    }

    fn pieces(
        &mut self,
        raw: &str,
        quotes: Quotes,
        context: Context,
        fields: &mut Fields,
    ) -> Result<()> {
        let mut scanner = Scanner::new(raw);
        while !scanner.rest.is_empty() {
            let start = scanner.rest;
            let piece = scanner.piece(quotes, &[])?;
            let source = scanner.since(start);
            let values = match piece {
                Piece::Text(text) => {
                    fields.current().push(plain_kind(context), text);
                    continue;
                }
                Piece::Literal(text) | Piece::Quoted(text @ "") => {
                    fields.current().push(Kind::Literal, text);
                    continue;
                }
                Piece::Escaped(text) => {
                    fields.current().push(Kind::Literal, &escapes::decode(text));
                    continue;
                }
                Piece::Quoted(inner) => {
                    self.pieces(inner, Quotes::Double, Context::Quoted, fields)?;
                    continue;
                }
                Piece::Parameter(text) => match Parameter::parse(text)? {
                    Some(parameter) => {
                        self.nested(|shell| shell.parameter(&parameter, source, quotes))?
                    }
                    None => self.opaque(source)?,
                },
                Piece::Arithmetic => self.opaque(source)?,
                Piece::Marker(index) => vec![self.substitute(index)?],
            };
            self.charge(values.len(), values.iter().map(Word::len).sum())?;
            fields.add(&values, context == Context::Quoted);
        }
        Ok(())
    }

    fn opaque(&mut self, source: &str) -> Result<Vec<Word>> {
        self.substitute_all(source)?;
        let has_markers = lift::markers(source).next().is_some();
        Ok(vec![Word::opaque(if has_markers { "$(…)" } else { source })])
    }

    /// The value of a marker.
    fn substitute(&mut self, index: usize) -> Result<Word> {
        let part = self.parts.get(index).cloned().ok_or_else(Error::ambiguous)?;
        match &*part {
            Part::Command(text) => {
                // `$(< FILE)` is `$(cat FILE)`.
                let is_file = text.trim_start().starts_with('<') && !text.contains("<<");
                let text = if is_file { &format!("cat {text}") } else { text };
                self.substitutions += 1;
                let followed = self.subshell(|shell| shell.lifted(text, &Stream::INHERITED));
                self.substitutions -= 1;
                let Stream { text, flow, .. } = self.recover(followed)?;
                Ok(text.map_or_else(|| self.carrier(flow), |text| text.trim_end('\n')))
            }
            Part::Word(raw) => self.nested(|shell| shell.expand_one(raw)),
            Part::Document { body, expands: true } => {
                self.charge(1 + body.matches(['$', '\\']).count(), body.len())?;
                let body = self.nested(|shell| shell.expand_quoted(body, Quotes::Document))?;
                Ok(without_last_newline(&body))
            }
            Part::Document { body, .. } => Ok(without_last_newline(&Word::literal(body))),
        }
    }

    /// The folder that a leading `~` stands for, and the rest of the word.
    fn tilde<'r>(&self, raw: &'r str) -> Option<(Word, &'r str)> {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "._-+".contains(c);
        let rest = raw.strip_prefix('~')?.trim_start_matches(is_in_name);
        let (source, home) = (&raw[..raw.len() - rest.len()], Word::literal(self.around.home));
        let folder = match &source[1..] {
            _ if !rest.is_empty() && !rest.starts_with(['/', ':', ';', '}']) => return None,
            // With HOME unset, bash asks the user database.
            "" => self.scope.value("HOME").or(Some(home)),
            "+" => self.scope.value("PWD"),
            "-" => self.scope.value("OLDPWD"),
            user => (user == self.around.user()).then_some(home),
        };
        Some((folder.unwrap_or_else(|| Word::opaque(source)), rest))
    }

    fn parameter(
        &mut self,
        parameter: &Parameter,
        source: &str,
        quotes: Quotes,
    ) -> Result<Vec<Word>> {
        let Parameter { name, subscript, operation } = *parameter;
        let is_variable = subscript.is_none() && is_variable(name);
        let test = operation.strip_prefix(':').unwrap_or(operation);
        if operation.is_empty() {
            self.substitute_all(source)?;
            let kind = if self.scope.refuses_unset { Kind::Opaque } else { Kind::Unset };
            Ok(self.lookup(parameter, source).unwrap_or_else(|| vec![Word::new(kind, source)]))
        } else if let Some(default) = test.strip_prefix(['-', '=']) {
            self.substitute_all(subscript.unwrap_or_default())?;
            let default = match quotes {
                Quotes::None => self.expand_one(default)?,
                _ => self.expand_quoted(default, Quotes::Double)?,
            };
            let values = self
                .lookup(parameter, source)
                .filter(|values| values.iter().any(|value| !value.is_empty()));
            let values = values.unwrap_or_else(|| {
                vec![if default.is_empty() { Word::new(Kind::Unset, source) } else { default }]
            });
            if is_variable && test.starts_with('=') {
                self.scope.variable(name).values.clone_from(&values);
            }
            Ok(values)
        } else if test.starts_with('?') {
            let unknown = self.opaque(source)?;
            if is_variable && self.scope.get(name).is_none() {
                self.forget(name);
            }
            Ok(self.lookup(parameter, source).unwrap_or(unknown))
        } else if let Some(suffix) = operation.strip_prefix('%').filter(|end| !end.starts_with('%'))
            && let Some([value]) = self.lookup(parameter, source).as_deref()
            && let Some(end) = value.known().and_then(|text| without_suffix(&text, suffix))
        {
            Ok(vec![value.split_at(end).0])
        } else {
            self.opaque(source)
        }
    }

    /// A parameter's values, or `None` if the command has not set it.
    fn lookup(&self, parameter: &Parameter, source: &str) -> Option<Vec<Word>> {
        let nth = |values: &[Word], index: usize| Vec::from_iter(values.get(index).cloned());
        let all = |values: &[Word], sign: &str| {
            if sign == "*" { vec![Word::join(values, " ")] } else { values.to_vec() }
        };
        let arguments = &self.scope.arguments;
        Some(match (parameter.name, parameter.subscript) {
            (sign @ ("@" | "*"), None) => all(arguments, sign),
            (name, None) if let Ok(number @ 1..) = name.parse::<usize>() => {
                vec![arguments.get(number - 1)?.clone()]
            }
            (name, _) if name == "RANDOM" || !is_variable(name) => vec![Word::opaque(source)],
            (name, None)
                if let Some(Ok(index)) = name.strip_prefix(OUTPUT_PARAMETER).map(str::parse) =>
            {
                vec![Word::new(Kind::Output(index), "$(…)")]
            }
            (name, None) => nth(self.scope.get(name)?, 0),
            (name, Some(sign @ ("@" | "*"))) => all(self.scope.get(name)?, sign),
            (name, Some(index)) if let Ok(index) = index.parse() => {
                nth(self.scope.get(name)?, index)
            }
            _ => vec![Word::opaque(source)],
        })
    }
}

fn plain_kind(context: Context) -> Kind {
    if context == Context::Quoted { Kind::Literal } else { Kind::Pattern }
}

/// A here-document stands in a here-string, which adds the last line's newline again.
fn without_last_newline(body: &Word) -> Word {
    body.split_at(body.len() - usize::from(body.text().ends_with('\n'))).0
}

/// The length of `${text%suffix}`, for a suffix that is plain text, or plain text and then `*`.
fn without_suffix(text: &str, suffix: &str) -> Option<usize> {
    let plain = suffix.strip_suffix('*').unwrap_or(suffix);
    if plain.contains(['*', '?', '[', '$', '\\', '\'', '"']) {
        return None;
    }
    let end =
        if plain == suffix { text.strip_suffix(plain).map(str::len) } else { text.rfind(plain) };
    Some(end.unwrap_or(text.len()))
}
