//! Programs that start other programs.

use super::Call;
use crate::shell::{Flow, Result, Shell, Stream, Word};

/// Endings of the names of scripts. A download with another name is taken for a binary.
const SCRIPTS: [&str; 8] = [".sh", ".bash", ".zsh", ".py", ".pl", ".rb", ".js", ".run"];

/// Follows a command, which may start with `--` and with assignments.
pub fn wrap(
    shell: &mut Shell,
    command: &[Word],
    directory: Option<&Word>,
    stdin: &Stream,
) -> Result<Stream> {
    let mut command = command.strip_prefix(&[Word::pattern("--")]).unwrap_or(command);
    if let [option, code] = command
        && ["-c", "--command"].contains(&&*option.text())
    {
        return each_as_code(shell, [code], stdin);
    }
    let mut variables = Vec::new();
    while let Some((first, rest)) = command.split_first()
        && let Some(variable) = first.split_once('=')
    {
        variables.push(variable);
        command = rest;
    }
    // `builtin cd` and `command cd` move this shell.
    if variables.is_empty() && directory.is_none() {
        return shell.run(command, stdin);
    }
    shell.subshell(|shell| {
        variables.into_iter().for_each(|(name, value)| shell.export(&name.text(), value));
        if directory.is_some() {
            shell.cd(directory);
        }
        shell.run(command, stdin)
    })
}

pub fn command(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match args.has("-v -V") {
        true => Ok(super::printers::which(shell, args)
            .map_or(Stream::UNKNOWN, |path| Stream::of(path.line()))),
        false => wrap(shell, &args.operands, None, stdin),
    }
}

/// With no command, `env` prints the environment. The model may see that, but the network may not.
pub fn env(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match (args.value("-S --split-string"), &args.operands[..]) {
        (Some(code), _) => each_as_code(shell, [code], stdin),
        (None, []) => environment(shell),
        (None, command) => wrap(shell, command, args.value("-C --chdir"), stdin),
    }
}

pub fn printenv(shell: &mut Shell, Call { args, .. }: &Call) -> Result<Stream> {
    let named = Vec::from_iter(args.operands.iter().map(|name| shell.variable(&name.text())));
    if named.is_empty() {
        environment(shell)
    } else {
        Ok(Stream::carrying(shell.printed_flow(&named)))
    }
}

fn environment(shell: &mut Shell) -> Result<Stream> {
    let mut output = super::unknown_output(&shell.read(&Word::literal("/proc/self/environ"))?);
    output.flow.join(shell.sourced.clone());
    Ok(output)
}

/// `make`, with recipes that are in the command itself.
pub fn make(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    let from_input = stdin
        .text
        .as_ref()
        .filter(|_| args.value("-f --file").is_some_and(|file| file.text() == "-"));
    let texts =
        args.values("--eval -E").chain(from_input).filter(|_| !args.has_exactly("-n --dry-run"));
    let text = Word::join(texts, "\n").text();
    let recipes = text.lines().filter_map(|line| {
        line.strip_prefix('\t').or_else(|| Some(line.split_once(':')?.1.split_once(';')?.1))
    });
    // Any other variable of make's stays in brackets, where it is an unknown value.
    let as_code = |recipe: &str| {
        Word::literal(
            &recipe
                .trim_start_matches([' ', '@', '-'])
                .replace("$(HOME)", "$HOME")
                .replace("$$", "$"),
        )
    };
    each_as_code(shell, &Vec::from_iter(recipes.map(as_code)), &Stream::UNKNOWN)
}

/// `sudo`, which may start a shell if it is given no command.
pub fn as_another_user(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match &args.operands[..] {
        _ if args.has_exactly("-l --list") => Ok(Stream::UNKNOWN),
        [] => input_as_code(shell, &[], stdin),
        command => wrap(shell, command, args.value("-D --chdir"), stdin),
    }
}

pub fn su(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match args.dashes {
        _ if args.has("-c --command") => each_as_code(shell, args.values("-c --command"), stdin),
        Some(start) => wrap(shell, &args.operands[start..], None, stdin),
        None => input_as_code(shell, &[], stdin),
    }
}

/// A program whose command follows `--`, or is the value of `-c`.
pub fn after_dashes(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match args.dashes {
        Some(start) => wrap(shell, &args.operands[start..], None, stdin),
        None => each_as_code(shell, args.values("-c --command"), stdin),
    }
}

/// `uv run` and its like, which also take the address of a script.
pub fn run(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match args.operands.first() {
        Some(url) if url.is_url() => {
            shell.execute(&Flow::DOWNLOAD, url.text());
            Ok(Stream::UNKNOWN)
        }
        _ => wrap(shell, &args.operands, args.value("--directory --cwd"), stdin),
    }
}

/// `cmake -E`, which has its own `rm`, `copy` and so on.
pub fn cmake(shell: &mut Shell, Call { words, stdin, .. }: &Call) -> Result<Stream> {
    let [flag, verb, rest @ ..] = words else { return Ok(Stream::UNKNOWN) };
    let program: &[&str] = match (&*flag.text(), &*verb.text()) {
        ("-E", "rm" | "remove") => &["rm"],
        ("-E", "remove_directory") => &["rm", "-r"],
        ("-E", "copy") => &["cp"],
        ("-E", "rename") => &["mv"],
        ("-E", "cat") => &["cat"],
        ("-E", "env") => &["env"],
        _ => return Ok(Stream::UNKNOWN),
    };
    shell.run(
        &Vec::from_iter(program.iter().map(|word| Word::literal(word)).chain(rest.iter().cloned())),
        stdin,
    )
}

/// `nix develop -c COMMAND`.
pub fn nix(shell: &mut Shell, Call { words, stdin, .. }: &Call) -> Result<Stream> {
    let command = words.splitn(2, |word| ["-c", "--command"].contains(&&*word.text())).nth(1);
    wrap(shell, command.unwrap_or_default(), None, stdin)
}

/// A program that gives the rest of its words to a shell, as `watch` does.
pub fn joined(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match &args.operands[..] {
        [code] => each_as_code(shell, [code], stdin),
        command => wrap(shell, command, None, stdin),
    }
}

/// A program that runs each of its operands as shell text.
pub fn each_operand(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    each_as_code(shell, &args.operands, stdin)
}

pub fn each_as_code<'w>(
    shell: &mut Shell,
    codes: impl IntoIterator<Item = &'w Word>,
    stdin: &Stream,
) -> Result<Stream> {
    let mut output = Stream::UNKNOWN;
    for code in codes {
        output.extend(shell.child_shell(&[], |shell| shell.eval(code, stdin))?);
    }
    Ok(output)
}

pub fn input_as_code(shell: &mut Shell, args: &[Word], stdin: &Stream) -> Result<Stream> {
    shell.child_shell(args, |shell| {
        shell.eval_stream(stdin, "standard input".into(), &Stream::UNKNOWN)
    })
}

pub fn shell(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match &args.operands[..] {
        _ if args.has_exactly("-n --version --help") => Ok(Stream::UNKNOWN),
        [code, rest @ ..] if args.has_exactly("-c -Command") => {
            shell.child_shell(rest.get(1..).unwrap_or_default(), |shell| shell.eval(code, stdin))
        }
        [script, rest @ ..] if !args.has("-s") && !script.is_stdin() => {
            shell.start(script, rest, stdin, |shell, _| {
                let code = shell.recall(script).cloned().unwrap_or(Stream::UNKNOWN);
                shell.child_shell(rest, |shell| shell.eval_stream(&code, script.text(), stdin))
            })
        }
        operands => input_as_code(shell, operands, stdin),
    }
}

/// Follows a script that the command itself has written or downloaded, and now starts by its path.
pub fn fresh_script(
    shell: &mut Shell,
    path: &Word,
    args: &[Word],
    stdin: &Stream,
) -> Result<Option<Stream>> {
    let Some(code) = shell.recall(path).cloned() else {
        return Ok(None);
    };
    let is_shell = match code.text.as_ref().map(Word::text) {
        Some(text) => {
            !text.starts_with("#!") || text.lines().next().is_some_and(|line| line.contains("sh"))
        }
        None => SCRIPTS.iter().any(|ending| path.text().to_ascii_lowercase().ends_with(ending)),
    };
    let follow = || shell.child_shell(args, |shell| shell.eval_stream(&code, path.text(), stdin));
    is_shell.then(follow).transpose()
}

pub fn xargs(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    if args.operands.is_empty() {
        return Ok(Stream::carrying(stdin.flow.clone()));
    }
    let placeholder = args.value("-I -J").map(Word::text).filter(|text| !text.is_empty());
    let placeholder = placeholder.or_else(|| args.has("-i --replace").then(|| "{}".into()));
    let by_line = placeholder.is_some() || args.has("-0 --null -d --delimiter");
    let items = items(shell, stdin, by_line);
    for_items(shell, &args.operands, placeholder.as_deref(), &items)
}

pub fn parallel(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    let mut parts = args.operands.split(|word| word.text() == ":::");
    let command = parts.next().unwrap_or_default();
    let given = parts.next().map_or_else(|| items(shell, stdin, true), <[Word]>::to_vec);
    if command.is_empty() {
        return each_as_code(shell, &given, stdin);
    }
    let code = Word::join(command, " ");
    let code = if code.text().contains("{}") {
        code
    } else {
        Word::join([&code, &Word::literal("{}")], " ")
    };
    for_items(shell, &[Word::literal("sh"), Word::literal("-c"), code], Some("{}"), &given)
}

fn items(shell: &mut Shell, stdin: &Stream, by_line: bool) -> Vec<Word> {
    let input = shell.as_word(stdin);
    let mut items = input.split(|c| matches!(c, '\n' | '\0') || !by_line && c.is_whitespace());
    items.retain(|item| !item.is_empty());
    items
}

/// Follows `command` with each item in place of `placeholder`, or else with all of them at its end.
pub fn for_items(
    shell: &mut Shell,
    command: &[Word],
    placeholder: Option<&str>,
    items: &[Word],
) -> Result<Stream> {
    let mut output = Stream::UNKNOWN;
    let mut follow = |shell: &mut Shell, words: &[Word]| {
        shell.subshell(|shell| shell.run(words, &Stream::UNKNOWN)).map(|next| output.extend(next))
    };
    match placeholder {
        None => follow(shell, &[command, items].concat())?,
        Some(placeholder) => {
            let uses: usize =
                command.iter().map(|word| word.text().matches(placeholder).count()).sum();
            for item in items {
                shell.charge(uses, uses.saturating_mul(item.len()))?;
                follow(
                    shell,
                    &Vec::from_iter(command.iter().map(|word| word.replace(placeholder, item))),
                )?;
            }
        }
    }
    Ok(output)
}
