//! Redirections.

use brush_parser::ast::{
    IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect,
    ProcessSubstitutionKind, SubshellCommand,
};
use hookcage_contract::{Input, WriteMode};

use super::{Change, Error, Flow, Result, Shell, Stream, Word};
use crate::Text;

/// Names for the streams that the model reads.
const TERMINAL: [&str; 3] = ["/dev/stdout", "/dev/stderr", "/dev/tty"];

/// A file that a descriptor is pointed at.
struct Output {
    path: Word,
    mode: WriteMode,
    is_stdout: bool,
}

impl Shell<'_> {
    /// Follows `body` with its input and output redirected.
    pub(super) fn with_redirects<'r>(
        &mut self,
        redirects: impl IntoIterator<Item = &'r IoRedirect>,
        stdin: &Stream,
        body: impl FnOnce(&mut Self, &Stream) -> Result<Stream>,
    ) -> Result<Stream> {
        let (mut input, mut outputs) = (None, Vec::new());
        for redirect in redirects {
            input = self.redirect(redirect, &mut outputs)?.or(input);
        }
        let followed = body(self, input.as_ref().unwrap_or(stdin));
        let mut output = self.recover(followed)?;
        let start = self.actions.list.len();
        for Output { path, mut mode, is_stdout } in outputs {
            let mut content = Stream::UNKNOWN;
            if is_stdout && !TERMINAL.contains(&&*path.text()) {
                content.text = output.text.replace(Word::EMPTY);
                content.flow = std::mem::take(&mut output.flow);
            }
            // The shell empties the file before the program has read it.
            let is_empty = content
                .text
                .as_ref()
                .map_or_else(|| self.comes_from(&content.flow, &path), Word::is_empty);
            if mode == WriteMode::Replace && is_empty {
                mode = WriteMode::Truncate;
            }
            if is_socket(&path) {
                self.send(&content.flow);
            } else {
                self.write(&path, Change::of(mode, &content))?;
            }
        }
        if let Input::Pipe(run) = output.source {
            self.actions.attribute(start, run);
        }
        Ok(output)
    }

    /// Returns the new standard input, if this redirection gives one.
    fn redirect(
        &mut self,
        redirect: &IoRedirect,
        outputs: &mut Vec<Output>,
    ) -> Result<Option<Stream>> {
        let (descriptor, kind, raw) = match redirect {
            IoRedirect::File(
                descriptor,
                kind,
                Target::Filename(word) | Target::Duplicate(word),
            ) => (*descriptor, kind, &word.value),
            IoRedirect::OutputAndError(word, appends) => {
                (None, if *appends { &Kind::Append } else { &Kind::Write }, &word.value)
            }
            IoRedirect::File(_, _, Target::Fd(_)) => return Ok(None),
            IoRedirect::File(_, kind, Target::ProcessSubstitution(direction, command)) => {
                let stream = self.process_substitution(direction, command)?;
                return Ok(matches!(kind, Kind::Read).then_some(stream));
            }
            IoRedirect::HereString(descriptor, word) => {
                let text = self.expand_one(&word.value)?.line();
                let source = Input::Text(self.actions.keep(Text::Plain(text.text())));
                let flow = self.flow_of([&text]);
                return Ok((descriptor.unwrap_or(0) == 0).then_some(Stream::new(
                    source,
                    Some(text),
                    flow,
                )));
            }
            IoRedirect::HereDocument(..) => return Err(Error::ambiguous()),
        };
        let mut input = None;
        for word in self.expand(raw)? {
            let mode = match kind {
                Kind::DuplicateInput => continue,
                Kind::DuplicateOutput
                    if word.text().chars().all(|c| c.is_ascii_digit() || c == '-') =>
                {
                    continue;
                }
                Kind::Read => {
                    let stream = if is_socket(&word) {
                        Stream::carrying(Flow::DOWNLOAD)
                    } else {
                        self.read(&word)?
                    };
                    input = (descriptor.unwrap_or(0) == 0).then_some(stream);
                    continue;
                }
                Kind::Write | Kind::Clobber | Kind::DuplicateOutput => WriteMode::Replace,
                Kind::Append => WriteMode::Append,
                Kind::ReadAndWrite => WriteMode::Edit,
            };
            let is_stdout = descriptor.unwrap_or(1) == 1 && mode != WriteMode::Edit;
            outputs.push(Output { path: self.absolute(&word), mode, is_stdout });
        }
        Ok(input)
    }

    /// Follows `<(…)` or `>(…)`, and returns its output.
    pub(super) fn process_substitution(
        &mut self,
        direction: &ProcessSubstitutionKind,
        command: &SubshellCommand,
    ) -> Result<Stream> {
        let stdin = match direction {
            ProcessSubstitutionKind::Read => Stream::INHERITED,
            ProcessSubstitutionKind::Write => Stream::UNKNOWN,
        };
        self.subshell(|shell| shell.list(&command.list, &stdin))
    }
}

/// Whether it is one of the names by which bash opens a connection.
fn is_socket(path: &Word) -> bool {
    path.after("/dev/tcp/").or_else(|| path.after("/dev/udp/")).is_some()
}
