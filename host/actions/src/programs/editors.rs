//! Programs that change files in place, other than the [filters](super::filters).

use hookcage_contract::Unresolved;

use super::Call;
use super::files::{Transfer, carry, cat, read};
use crate::patch::{self, Step};
use crate::shell::{Change, Result, Shell, Stream, Word};

pub fn patch(shell: &mut Shell, call: &Call) -> Result<Stream> {
    match call.args.operands.first() {
        _ if call.args.has_exactly("--dry-run") => {}
        Some(file) => shell.edit([file])?,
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
    let files = names.map(|name| Word::literal(name.strip_prefix("b/").unwrap_or(name)));
    shell.edit(&Vec::from_iter(files))
}

/// `apply_patch [PATCH]`.
pub fn apply_patch(shell: &mut Shell, call: &Call) -> Result<Stream> {
    match call.words.first().or(call.stdin.text.as_ref()) {
        Some(text) if text.is_known() => return apply(shell, &text.text()),
        // A part that is not known could be any header.
        Some(text) => {
            patch::parse(&text.text()).steps.into_iter().try_for_each(|step| take(shell, step))?
        }
        None => {}
    }
    shell.actions.unknown(Unresolved::WriteTarget, "the files of a patch".into());
    Ok(Stream::UNKNOWN)
}

pub fn apply(shell: &mut Shell, text: &str) -> Result<Stream> {
    let patch = patch::parse(text);
    patch.steps.into_iter().try_for_each(|step| take(shell, step))?;
    patch.fault.into_iter().for_each(|cause| shell.actions.unknown(Unresolved::Syntax, cause));
    Ok(Stream::UNKNOWN)
}

fn take(shell: &mut Shell, step: Step) -> Result<()> {
    let home = shell.around.home;
    // The tool itself takes `~` as it is, but the model means home.
    let file = |path: &str| match path.strip_prefix("~/") {
        Some(rest) => Word::literal(&format!("{home}/{rest}")),
        None => Word::literal(path),
    };
    match step {
        Step::Write { path, mode, new, old } => {
            let content = Stream::of(Word::literal(&new));
            shell.write(&file(path), Change { old, ..Change::of(mode, &content) })
        }
        Step::Delete(path) => shell.delete(&file(path), false),
        Step::Move { from, to } => {
            carry(shell, &file(from), &file(to), false, Transfer::Move, false)
        }
    }
}

/// `json -I -f FILE`.
pub fn json(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    match args.value("-f") {
        Some(file) if args.has("-I --in-place") => shell.edit([file]).map(|()| Stream::UNKNOWN),
        file => Ok(Stream::carrying(read(shell, file.cloned().as_slice(), stdin)?.flow)),
    }
}

/// `sd FIND REPLACEMENT FILE…`.
pub fn replace_in(shell: &mut Shell, call: &Call) -> Result<Stream> {
    shell.edit(call.args.operands.iter().skip(2).filter(|_| !call.args.has("-p --preview")))?;
    Ok(Stream::carrying(call.stdin.flow.clone()))
}
