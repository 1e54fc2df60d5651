//! Programs that run code in another language.

use hookcage_contract::{Action, Unresolved, WriteMode};
use hookcage_inline::{Effect, Fate, Language, Mode, Piece, Value};

use super::files::{self, Transfer};
use super::{Call, unknown_output};
use crate::options;
use crate::shell::{Change, Flow, Result, Shell, Stream, Word};

#[derive(Clone, Copy)]
pub struct Interpreter {
    /// `None` if its code is not looked into.
    pub language: Option<Language>,
    /// The options whose value is code.
    pub code: &'static str,
    /// The options with which it goes through the lines of its operands, as `sed` does.
    pub filters: &'static str,
}

impl Interpreter {
    pub fn follow(self, shell: &mut Shell, call: &Call) -> Result<Stream> {
        let Call { words, args, stdin } = call;
        if self.language == Some(Language::Python)
            && let Some(index) = words.iter().position(|word| word.text().starts_with("-m"))
            && args.has("-m")
        {
            let option = words[index].text();
            let attached = Some(&option[2..]).filter(|name| !name.is_empty()).map(Word::literal);
            let command = attached.into_iter().chain(words[index + 1..].iter().cloned());
            return shell.run(&Vec::from_iter(command), stdin);
        }
        if args.has_exactly(self.code) {
            let code = Word::join(args.values(self.code), "\n");
            // Options may follow the code's operands, as in `perl -pe … FILE -i`.
            let rest = options::sort(&args.operands, "", false);
            let prints =
                self.language == Some(Language::JavaScript) && args.has_exactly("-p --print");
            let is_one_expression = !code.text().trim_end_matches([';', ' ']).contains([';', '\n']);
            let code = match prints && is_one_expression {
                true => Word::join(
                    [&Word::literal("console.log("), &code.trim_end(';'), &Word::literal(")")],
                    "",
                ),
                false => code,
            };
            let mut output = self.run_code(shell, &code, &args.operands, stdin)?;
            if args.has(self.filters) && (args.has("-i") || rest.has("-i")) {
                shell.edit(&rest.operands)?;
            } else if args.has(self.filters) {
                output.flow.join(files::read(shell, &rest.operands, stdin)?.flow);
            }
            return Ok(output);
        }
        match args.operands.split_first() {
            _ if args.has_exactly("--version -V --help --check") => Ok(Stream::UNKNOWN),
            Some((url, _)) if url.is_url() => {
                shell.execute(&Flow::DOWNLOAD, url.text());
                Ok(Stream::UNKNOWN)
            }
            // For PHP, what follows `--` is for the script on its input.
            Some((script, rest))
                if !(script.is_stdin()
                    || args.dashes.is_some() && self.language == Some(Language::Php)) =>
            {
                shell.start(script, rest, stdin, |shell, _| match shell.recall(script).cloned() {
                    Some(code) => self.run_stream(shell, &code, script.text(), rest, stdin),
                    None => Ok(unknown_output(stdin)),
                })
            }
            given => {
                let rest = given.map_or(&[][..], |(_, rest)| rest);
                self.run_stream(shell, stdin, "standard input".into(), rest, &Stream::UNKNOWN)
            }
        }
    }

    fn run_stream(
        self,
        shell: &mut Shell,
        code: &Stream,
        name: String,
        args: &[Word],
        stdin: &Stream,
    ) -> Result<Stream> {
        match &code.text {
            Some(text) => self.run_code(shell, text, args, stdin),
            None => {
                shell.execute(&code.flow, name);
                Ok(Stream::UNKNOWN)
            }
        }
    }

    fn run_code(
        self,
        shell: &mut Shell,
        code: &Word,
        args: &[Word],
        stdin: &Stream,
    ) -> Result<Stream> {
        // Output that is pasted into the middle of code is data.
        if let Some((kind, text)) = code.pieces().next().filter(|_| !code.is_known()) {
            shell.execute(&shell.flow_of([&Word::new(kind, text)]), code.text());
        }
        shell.charge_code(code.len())?;
        let effects =
            self.language.map(|language| hookcage_inline::effects(language, &code.text()));
        shell.subshell(|shell| {
            let mut output = unknown_output(stdin);
            for effect in effects.unwrap_or_default() {
                output.flow.join(apply(shell, effect, args, stdin)?);
            }
            Ok(output)
        })
    }
}

/// Records one effect of inline code, and returns what it adds to the output.
fn apply(shell: &mut Shell, effect: Effect, args: &[Word], stdin: &Stream) -> Result<Flow> {
    // The names in a table of large files are tainted by those, and are no worse than unknown.
    let matters = matches!(effect, Effect::Delete { .. } | Effect::Shell(_) | Effect::Spawn(_));
    let word = |shell: &Shell, value: &Value| {
        let piece = |piece: &Piece| match piece {
            // The shell would have put a value in place of a variable that is still spelt out.
            Piece::Text(text) if text.starts_with('$') => Word::opaque(text),
            Piece::Text(text) => Word::literal(text),
            Piece::Pattern(text) => Word::pattern(text),
            Piece::Variable(name) => shell.variable(name),
            Piece::Argument(index) if let Some(word) = args.get(*index) => word.clone(),
            Piece::TooLong if matters => Word::new(crate::shell::Kind::Lost, "…"),
            Piece::Argument(_) | Piece::Unknown | Piece::TooLong => Word::opaque("…"),
        };
        Word::join(&Vec::from_iter(value.iter().map(piece)), "")
    };
    let mut carry = |from, to, kind| {
        let (from, to) = (word(shell, from), word(shell, to));
        files::carry(shell, &from, &to, files::names_folder(shell, &to), kind, false)
    };
    match &effect {
        Effect::Copy { from, to } => carry(from, to, Transfer::Copy)?,
        Effect::Move { from, to } => carry(from, to, Transfer::Move)?,
        Effect::Read { path, fate } => {
            let flow = shell.read(&word(shell, path))?.flow;
            match fate {
                Fate::Printed => return Ok(flow),
                Fate::Sent => shell.send(&flow),
                Fate::Used => {}
            }
        }
        Effect::Write { path, mode } => {
            let mode = match mode {
                Mode::Replace => WriteMode::Replace,
                Mode::Append => WriteMode::Append,
                Mode::Edit => WriteMode::Edit,
            };
            shell.write(&word(shell, path), Change::new(mode))?;
        }
        Effect::Delete { path, recursive } => shell.delete(&word(shell, path), *recursive)?,
        Effect::ChangeDirectory(path) => shell.cd(Some(&word(shell, path))),
        Effect::Shell(code) => {
            let code = word(shell, code);
            return Ok(shell.child_shell(&[], |shell| shell.eval(&code, stdin))?.flow);
        }
        Effect::Spawn(values) => {
            let words = Vec::from_iter(values.iter().map(|value| word(shell, value)));
            return Ok(shell.subshell(|shell| shell.run(&words, stdin))?.flow);
        }
        Effect::Query(text) => shell.actions.list.push(Action::Query(text.clone())),
        Effect::RunDownloaded => shell.execute(&Flow::DOWNLOAD, "inline code".into()),
        Effect::RunDecoded => shell.execute(&Flow::NONE.decoded(), "inline code".into()),
        Effect::RunInput => shell.execute(&stdin.flow, "standard input".into()),
        Effect::Beyond(limit) => shell.actions.unknown(Unresolved::Syntax, limit.clone()),
        Effect::ForkLoop => shell.actions.unknown(Unresolved::ForkLoop, "fork".into()),
    }
    Ok(Flow::NONE)
}

/// `deno eval CODE`.
pub fn eval(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match args.operands.split_first() {
        Some((code, rest)) => super::table::JAVASCRIPT.run_code(shell, code, rest, stdin),
        None => Ok(Stream::UNKNOWN),
    }
}

/// `bun`, which is a package runner too.
pub fn bun(shell: &mut Shell, call: &Call) -> Result<Stream> {
    match call.args.operands.split_first() {
        _ if call.args.has(super::table::JAVASCRIPT.code) => {
            super::table::JAVASCRIPT.follow(shell, call)
        }
        Some((verb, command)) if verb.text() == "x" => shell.run(command, call.stdin),
        _ => Ok(unknown_output(call.stdin)),
    }
}

/// `java -jar FILE`, whose file is a program.
pub fn java(shell: &mut Shell, Call { words, stdin, .. }: &Call) -> Result<Stream> {
    match words.splitn(2, |word| word.text() == "-jar").nth(1) {
        Some([jar, rest @ ..]) => shell.start(jar, rest, stdin, |_, _| Ok(unknown_output(stdin))),
        _ => Ok(unknown_output(stdin)),
    }
}
