//! Programs that start other programs.

use hookcage_contract::Unresolved;

use super::Arguments;
use crate::shell::{Result, Shell, Stream, Word};

pub fn wrap(
    shell: &mut Shell,
    args: &Arguments,
    skip: usize,
    chdir: &str,
    stdin: &Stream,
) -> Result<Option<Word>> {
    let mut command = args.operands.get(skip..).unwrap_or_default();
    let mut variables = Vec::new();
    while let Some((first, rest)) = command.split_first()
        && let Some(variable) = first.split_once('=')
    {
        variables.push(variable);
        command = rest;
    }
    let directory = args.value(chdir);
    // `builtin cd` and `command cd` move this shell.
    if variables.is_empty() && directory.is_none() {
        return Ok(shell.run(command, stdin)?.text);
    }
    shell.subshell(|shell| {
        variables.into_iter().for_each(|(name, value)| shell.export(&name.text(), value));
        if directory.is_some() {
            shell.cd(directory);
        }
        Ok(shell.run(command, stdin)?.text)
    })
}

pub fn shell(shell: &mut Shell, args: &Arguments, stdin: &Stream) -> Result<Option<Word>> {
    let operands = &args.operands[..];
    let reads_input = args.has("-s")
        || operands.first().is_none_or(|first| ["-", "/dev/stdin"].contains(&&*first.text()));
    let output = match (operands, &stdin.text) {
        _ if args.has("-n --version --help") => return Ok(None),
        ([code, rest @ ..], _) if args.has("-c") => {
            shell.child_shell(code, rest.get(1..).unwrap_or_default(), stdin)?
        }
        (_, Some(code)) if reads_input => shell.child_shell(code, operands, &Stream::UNKNOWN)?,
        _ => {
            let script = operands.first().filter(|_| !reads_input);
            shell
                .actions
                .unknown(Unresolved::Program, script.map_or("standard input".into(), Word::text));
            Stream::UNKNOWN
        }
    };
    Ok(output.text)
}

pub fn xargs(shell: &mut Shell, args: &Arguments, stdin: &Stream) -> Result<()> {
    let placeholder = args.value("-I -J").map(Word::text).filter(|text| !text.is_empty());
    let placeholder = placeholder.or_else(|| args.has("-i --replace").then(|| "{}".into()));
    let by_line = placeholder.is_some() || args.has("-0 --null -d --delimiter");
    let input = stdin.text.clone().unwrap_or_else(|| Word::opaque("$(…)"));
    let mut items = input.split(|c| matches!(c, '\n' | '\0') || !by_line && c.is_whitespace());
    items.retain(|item| !item.is_empty());
    match placeholder {
        Some(placeholder) => {
            items.iter().try_for_each(|item| with_each(shell, &args.operands, &placeholder, item))
        }
        None if args.operands.is_empty() => Ok(()),
        None => shell.subshell(|shell| {
            shell.run(&[&args.operands[..], &items].concat(), &Stream::UNKNOWN).map(drop)
        }),
    }
}

/// Follows `command` with `item` in place of each `placeholder`.
pub fn with_each(
    shell: &mut Shell,
    command: &[Word],
    placeholder: &str,
    item: &Word,
) -> Result<()> {
    let uses: usize = command.iter().map(|word| word.text().matches(placeholder).count()).sum();
    shell.charge(uses, uses.saturating_mul(item.len()))?;
    let words: Vec<_> = command.iter().map(|word| word.replace(placeholder, item)).collect();
    shell.subshell(|shell| shell.run(&words, &Stream::UNKNOWN).map(drop))
}
