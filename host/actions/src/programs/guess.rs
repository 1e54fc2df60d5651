//! Programs that are not in the table, of which only the commonest conventions are understood.
//!
//! A word may as well name a format or a key, so it counts only if it is plainly a file.

use hookcage_contract::{FileKind, Unresolved, WriteMode};

use super::{Call, unknown_output};
use crate::LastLink;
use crate::options::{self, listed};
use crate::shell::{Change, Result, Shell, Stream, Word};

const OUTPUT: &str = "-o --out --output --outfile --out-file --output-file";

/// Options by which a program edits the files that it is given.
const EDITS: &str = "--in-place --inplace --write --set --del -replace -remove";

/// Subcommands that send the files after them.
const UPLOADS: &str = "upload send share";

/// Options by which a build tool empties the folder of its output.
const CLEARS: &str = "--emptyOutDir --clear --clean";
const FOLDERS: &str = "--outDir --out-dir --output-path --target-dir";

pub fn follow(shell: &mut Shell, words: &[Word], stdin: &Stream) -> Result<Stream> {
    let output = unknown_output(stdin);
    let args = options::sort(words, &[OUTPUT, FOLDERS].join(" "), false);
    for file in args.values(OUTPUT) {
        update(shell, file, Change::of(WriteMode::Replace, &output))?;
    }
    if words.iter().any(|word| listed(EDITS, &word.text())) {
        for file in &args.operands {
            let change = Change::new(WriteMode::Edit);
            if file.after("/").is_some() {
                shell.write(file, change)?
            } else {
                update(shell, file, change)?
            }
        }
    }
    let verb = args.operands.iter().take(3).position(|word| listed(UPLOADS, &word.text()));
    for file in verb.map_or(&[][..], |index| &args.operands[index + 1..]) {
        if is_there(shell, file)? {
            let sent = shell.read(file)?.flow;
            shell.send(&sent);
        }
    }
    if args.has_exactly(CLEARS) {
        args.values(FOLDERS).try_for_each(|folder| empty(shell, folder))?;
    }
    Ok(output)
}

fn is_there(shell: &mut Shell, file: &Word) -> Result<bool> {
    if !file.text().contains(['.', '/']) || shell.absolute(file).exact().is_none() {
        return Ok(false);
    }
    let paths = shell.paths(file, LastLink::Follow, Unresolved::WriteTarget)?;
    Ok(paths.iter().any(|path| path.kind == FileKind::File))
}

fn update(shell: &mut Shell, file: &Word, change: Change) -> Result<()> {
    if is_there(shell, file)? { shell.write(file, change) } else { Ok(()) }
}

fn empty(shell: &mut Shell, folder: &Word) -> Result<()> {
    shell.delete(&Word::join([folder, &Word::pattern("*")], "/"), true)
}

/// `python -m venv --clear FOLDER`.
pub fn venv(shell: &mut Shell, Call { args, .. }: &Call) -> Result<Stream> {
    args.operands
        .iter()
        .filter(|_| args.has("--clear"))
        .try_for_each(|folder| empty(shell, folder))?;
    Ok(Stream::UNKNOWN)
}

/// A subcommand that edits the file in `-f`, or else `.env`.
pub fn edit_env(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let file = call.args.value("-f --file --env-file").cloned().unwrap_or(Word::literal(".env"));
    update(shell, &file, Change::new(WriteMode::Edit)).map(|()| Stream::UNKNOWN)
}

/// `vercel env pull FILE`.
pub fn pull_into(shell: &mut Shell, call: &Call) -> Result<Stream> {
    if let [verb, file] = &call.args.operands[..]
        && verb.text() == "pull"
    {
        update(shell, file, Change::new(WriteMode::Replace))?;
    }
    Ok(Stream::UNKNOWN)
}
