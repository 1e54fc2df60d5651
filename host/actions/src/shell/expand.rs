//! Word expansion: quotes, `~`, parameters and command substitution.

use brush_parser::word::{
    self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::lift::{self, Part};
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
        if raw.contains(['$', '\'', '"', '\\', '~']) {
            let pieces = word::parse(raw, &self.options).map_err(Error::syntax)?;
            self.pieces(raw, &pieces, context, &mut fields)?;
        } else if !raw.is_empty() {
            fields.current().push(plain_kind(context), raw);
        }
        Ok(fields.finish())
    }

    fn pieces(
        &mut self,
        raw: &str,
        pieces: &[WordPieceWithSource],
        context: Context,
        fields: &mut Fields,
    ) -> Result<()> {
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            let source = &raw[*start_index..*end_index];
            let values = match piece {
                // The parser hands back an expansion that it cannot read as a plain dollar sign.
                WordPiece::Text(text)
                    if text == "$" && raw[*end_index..].starts_with(['{', '(']) =>
                {
                    return Err(Error::syntax(
                        "it has a parameter expansion that bash does not define",
                    ));
                }
                WordPiece::Text(text) => {
                    fields.current().push(plain_kind(context), text);
                    continue;
                }
                WordPiece::SingleQuotedText(text) => {
                    fields.current().push(Kind::Literal, text);
                    continue;
                }
                WordPiece::AnsiCQuotedText(text) => {
                    fields.current().push(Kind::Literal, &escapes::decode(text));
                    continue;
                }
                WordPiece::EscapeSequence(text) => {
                    fields.current().push(Kind::Literal, &text[1..]);
                    continue;
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    if inner.is_empty() {
                        fields.current();
                    }
                    self.pieces(raw, inner, Context::Quoted, fields)?;
                    continue;
                }
                WordPiece::TildeExpansion(tilde) => {
                    fields.current().append(&self.tilde(tilde, source));
                    continue;
                }
                WordPiece::ParameterExpansion(expression) => self.parameter(expression, source)?,
                WordPiece::ArithmeticExpression(_) => self.opaque(source)?,
                WordPiece::CommandSubstitution(_) | WordPiece::BackquotedCommandSubstitution(_) => {
                    let index = lift::markers(source).next();
                    let index = index.ok_or_else(|| Error::syntax("its quoting is ambiguous"))?;
                    vec![self.substitute(index)?]
                }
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
        let part = self
            .parts
            .get(index)
            .cloned()
            .ok_or_else(|| Error::syntax("its quoting is ambiguous"))?;
        match &*part {
            Part::Command(text) => {
                // `$(< FILE)` is `$(cat FILE)`.
                let is_file = text.trim_start().starts_with('<') && !text.contains("<<");
                let text = if is_file { &format!("cat {text}") } else { text };
                let followed = self.subshell(|shell| shell.lifted(text, &Stream::INHERITED));
                let Stream { text, flow, .. } = self.recover(followed)?;
                Ok(text.map_or_else(|| self.carrier(flow), |text| text.trim_end('\n')))
            }
            Part::Document { body, expands } if *expands && body.contains(['$', '\\']) => {
                self.charge(body.matches(['$', '\\']).count(), body.len())?;
                let pieces = word::parse_heredoc(body, &self.options).map_err(Error::syntax)?;
                let mut fields = Fields::default();
                self.pieces(body, &pieces, Context::Quoted, &mut fields)?;
                Ok(without_last_newline(&Word::join(&fields.finish(), " ")))
            }
            Part::Document { body, .. } => Ok(without_last_newline(&Word::literal(body))),
        }
    }

    fn tilde(&self, tilde: &TildeExpr, source: &str) -> Word {
        let home = Word::literal(self.around.home);
        let variable = match tilde {
            TildeExpr::Home => "HOME",
            TildeExpr::WorkingDir => "PWD",
            TildeExpr::OldWorkingDir => "OLDPWD",
            TildeExpr::UserHome(user) if user == self.around.user() => return home,
            _ => return Word::opaque(source),
        };
        // With HOME unset, bash asks the user database.
        let fallback = if variable == "HOME" { home } else { Word::opaque(source) };
        self.scope.value(variable).unwrap_or(fallback)
    }

    fn parameter(&mut self, expression: &ParameterExpr, source: &str) -> Result<Vec<Word>> {
        use ParameterExpr as E;
        match expression {
            E::Parameter { parameter, indirect: false } => {
                self.substitute_all(source)?;
                let kind = if self.scope.refuses_unset { Kind::Opaque } else { Kind::Unset };
                Ok(self.lookup(parameter, source).unwrap_or_else(|| vec![Word::new(kind, source)]))
            }
            E::UseDefaultValues { parameter, indirect: false, default_value, .. }
            | E::AssignDefaultValues { parameter, indirect: false, default_value, .. } => {
                let default = self.expand_one(default_value.as_deref().unwrap_or_default())?;
                let values = self
                    .lookup(parameter, source)
                    .filter(|values| values.iter().any(|value| !value.is_empty()));
                let values = values.unwrap_or_else(|| {
                    vec![if default.is_empty() { Word::new(Kind::Unset, source) } else { default }]
                });
                if let (E::AssignDefaultValues { .. }, Parameter::Named(name)) =
                    (expression, parameter)
                {
                    self.scope.variable(name).values.clone_from(&values);
                }
                Ok(values)
            }
            E::IndicateErrorIfNullOrUnset { parameter, indirect: false, .. } => {
                let unknown = self.opaque(source)?;
                if let Parameter::Named(name) = parameter
                    && self.scope.get(name).is_none()
                {
                    self.forget(name);
                }
                Ok(self.lookup(parameter, source).unwrap_or(unknown))
            }
            E::RemoveSmallestSuffixPattern {
                parameter,
                indirect: false,
                pattern: Some(suffix),
            } if let Some([value]) = self.lookup(parameter, source).as_deref()
                && let Some(text) = value.known()
                && let Some(end) = without_suffix(&text, suffix) =>
            {
                Ok(vec![value.split_at(end).0])
            }
            _ => self.opaque(source),
        }
    }

    /// A parameter's values, or `None` if the command has not set it.
    fn lookup(&self, parameter: &Parameter, source: &str) -> Option<Vec<Word>> {
        let nth = |values: &[Word], index: usize| Vec::from_iter(values.get(index).cloned());
        let all = |values: &[Word], joined: bool| {
            if joined { vec![Word::join(values, " ")] } else { values.to_vec() }
        };
        let arguments = &self.scope.arguments;
        Some(match parameter {
            Parameter::Named(name) if name == "RANDOM" => vec![Word::opaque(source)],
            Parameter::Named(name)
                if let Some(Ok(index)) = name.strip_prefix(OUTPUT_PARAMETER).map(str::parse) =>
            {
                vec![Word::new(Kind::Output(index), "$(…)")]
            }
            Parameter::Named(name) => nth(self.scope.get(name)?, 0),
            Parameter::NamedWithAllIndices { name, concatenate } => {
                all(self.scope.get(name)?, *concatenate)
            }
            Parameter::NamedWithIndex { name, index } if let Ok(index) = index.parse() => {
                nth(self.scope.get(name)?, index)
            }
            Parameter::Positional(number) => vec![arguments.get(*number as usize - 1)?.clone()],
            Parameter::Special(SpecialParameter::AllPositionalParameters { concatenate }) => {
                all(arguments, *concatenate)
            }
            Parameter::Special(_) | Parameter::NamedWithIndex { .. } => vec![Word::opaque(source)],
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
