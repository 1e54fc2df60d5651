//! Programs that change files in place, other than the [filters](super::filters).

use hookcage_contract::WriteMode;

use super::Call;
use super::files::{cat, read};
use crate::shell::{Change, Result, Shell, Stream, Word};

pub fn patch(shell: &mut Shell, call: &Call) -> Result<Stream> {
    match call.args.operands.first() {
        _ if call.args.has_exactly("--dry-run") => {}
        Some(file) => shell.write(file, Change::new(WriteMode::Edit))?,
        None => apply_diff(shell, call.stdin)?,
    }
    Ok(Stream::UNKNOWN)
}

pub fn git_apply(shell: &mut Shell, call: &Call) -> Result<Stream> {
    if !call.args.has_exactly("--cached --check --stat --numstat") {
        let diff = cat(shell, call)?;
        apply_diff(shell, &diff)?;
    }
    Ok(Stream::UNKNOWN)
}

/// Edits the files that a unified diff names, if its text is known.
fn apply_diff(shell: &mut Shell, diff: &Stream) -> Result<()> {
    let text = diff.text.as_ref().map(Word::text).unwrap_or_default();
    let names = text.lines().filter_map(|line| line.strip_prefix("+++ ")?.split('\t').next());
    let mut files = names.map(|name| Word::literal(name.strip_prefix("b/").unwrap_or(name)));
    files.try_for_each(|file| shell.write(&file, Change::new(WriteMode::Edit)))
}

/// `json -I -f FILE`.
pub fn json(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match args.value("-f") {
        Some(file) if args.has("-I --in-place") => {
            shell.write(file, Change::new(WriteMode::Edit)).map(|()| Stream::UNKNOWN)
        }
        file => Ok(Stream::carrying(read(shell, file.cloned().as_slice(), stdin)?.flow)),
    }
}

/// `sd FIND REPLACEMENT FILE…`.
pub fn replace_in(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let mut files = call.args.operands.iter().skip(2).filter(|_| !call.args.has("-p --preview"));
    files.try_for_each(|word| shell.write(word, Change::new(WriteMode::Edit)))?;
    Ok(Stream::carrying(call.stdin.flow.clone()))
}
