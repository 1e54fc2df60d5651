//! Programs that read, write, copy and move files.

use hookcage_contract::{Unresolved, WriteMode};

use super::{Arguments, Call};
use crate::LastLink;
use crate::shell::{Change, Result, Shell, Stream, Word};

/// What becomes of a source.
#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Copy,
    Move,
    Link,
}

/// The content of the operands, or else of the input.
pub fn read(shell: &mut Shell, operands: &[Word], stdin: &Stream) -> Result<Stream> {
    if operands.is_empty() {
        return Ok(stdin.clone());
    }
    let mut content = Stream::SILENT;
    for word in operands {
        content.extend(if word.is_stdin() { stdin.clone() } else { shell.read(word)? });
    }
    Ok(content)
}

pub fn cat(shell: &mut Shell, call: &Call) -> Result<Stream> {
    read(shell, &call.args.operands, call.stdin)
}

pub fn tee(shell: &mut Shell, Call { args, stdin, .. }: &Call) -> Result<Stream> {
    let mode = if args.has("-a --append") { WriteMode::Append } else { WriteMode::Replace };
    args.operands.iter().try_for_each(|word| shell.write(word, Change::of(mode, stdin)))?;
    Ok((*stdin).clone())
}

/// Writes `content` to the file, if one is named, or else returns it as the output.
pub fn deliver(shell: &mut Shell, file: Option<&Word>, content: Stream) -> Result<Stream> {
    match file.filter(|word| !["-", "/dev/stdout"].contains(&&*word.text())) {
        Some(word) => {
            shell.write(word, Change::of(WriteMode::Replace, &content)).map(|()| Stream::UNKNOWN)
        }
        None => Ok(content),
    }
}

pub fn sort(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let Stream { text, flow, .. } = cat(shell, call)?;
    // The order of a list of files does not matter.
    let content = Stream::new(
        hookcage_contract::Input::Unknown,
        text.filter(|text| text.exact().is_none()),
        flow,
    );
    deliver(shell, call.args.value("-o --output"), content)
}

pub fn dd(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let file = |key| call.args.operands.iter().rev().find_map(|word| word.after(key));
    let content = Stream::carrying(read(shell, file("if=").as_slice(), call.stdin)?.flow);
    deliver(shell, file("of=").as_ref(), content)
}

pub fn openssl(shell: &mut Shell, Call { words, args, stdin }: &Call) -> Result<Stream> {
    let is_one_of =
        |verbs| args.operands.first().is_some_and(|verb| super::listed(verbs, &verb.text()));
    let has = |flags| words.iter().any(|word| super::listed(flags, &word.text()));
    let flow = read(shell, args.value("-in").cloned().as_slice(), stdin)?.flow;
    let prints_key = is_one_of("rsa ec pkey pkcs8")
        && !has("-pubout -pubin -out")
        && (has("-text") || !has("-noout"));
    let flow = match is_one_of("enc base64") {
        true if has("-d") => flow.decoded(),
        _ if prints_key || is_one_of("base64") => flow,
        _ => flow.masked(),
    };
    deliver(shell, args.value("-out"), Stream::carrying(flow))
}

pub fn chmod(shell: &mut Shell, call: &Call) -> Result<Stream> {
    // A mode such as `-x` looks like an option.
    let dashed = call
        .words
        .iter()
        .find(|word| word.text().starts_with('-') && word.text().ends_with(['r', 'w', 'x']));
    let mut operands = call.args.operands.iter();
    let is_copied = call.args.has("--reference");
    let mode = if is_copied { None } else { dashed.or_else(|| operands.next()) };
    let mode = mode.map(Word::text).unwrap_or_default();
    permit(shell, call, operands, Some(mode))
}

pub fn chown(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let files = call.args.operands.iter().skip(usize::from(!call.args.has("--reference")));
    permit(shell, call, files, None)
}

fn permit<'w>(
    shell: &mut Shell,
    call: &Call,
    mut files: impl Iterator<Item = &'w Word>,
    mode: Option<String>,
) -> Result<Stream> {
    files.try_for_each(|word| shell.permit(word, call.args.has("-R --recursive"), mode.clone()))?;
    Ok(Stream::UNKNOWN)
}

pub fn touch(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let append = |word| shell.write(word, Change::of(WriteMode::Append, &Stream::SILENT));
    call.args.operands.iter().try_for_each(append).map(|()| Stream::SILENT)
}

pub fn shred(shell: &mut Shell, call: &Call) -> Result<Stream> {
    for word in &call.args.operands {
        shell.write(word, Change::new(WriteMode::Replace))?;
        if call.args.has("-u --remove") {
            shell.delete(word, false)?;
        }
    }
    Ok(Stream::UNKNOWN)
}

pub fn install(shell: &mut Shell, call: &Call) -> Result<Stream> {
    if !call.args.has("-d --directory") {
        transfer(shell, call.args, Transfer::Copy)?;
    }
    Ok(Stream::UNKNOWN)
}

/// `git show REVISION:FILE`.
pub fn git_show(shell: &mut Shell, call: &Call) -> Result<Stream> {
    let files = call.args.operands.iter().filter_map(|word| Some(word.split_once(':')?.1));
    Ok(Stream::carrying(read(shell, &Vec::from_iter(files), &Stream::UNKNOWN)?.flow))
}

/// `git diff --no-index`, which is `diff`.
pub fn git_diff(shell: &mut Shell, call: &Call) -> Result<Stream> {
    match call.args.has("--no-index") && !call.args.has_exactly("--stat --quiet --name-only") {
        true => Ok(Stream::carrying(cat(shell, call)?.flow)),
        false => Ok(Stream::UNKNOWN),
    }
}

/// Programs that delete the old or the duplicate files in folders.
pub fn prune(shell: &mut Shell, Call { args, .. }: &Call) -> Result<Stream> {
    let is_age = |word: &&Word| word.text().starts_with(|c: char| c.is_ascii_digit());
    let deletes = (args.has("-d --delete") || args.operands.iter().any(|word| is_age(&word)))
        && !args.has("-t --test");
    for folder in args.operands.iter().filter(|word| deletes && !is_age(word)) {
        shell.delete(&folder.something_below(), false)?;
    }
    Ok(Stream::UNKNOWN)
}

pub fn crontab(shell: &mut Shell, call: &Call) -> Result<Stream> {
    if call.args.has("-r") {
        shell.delete(&Word::literal(&format!("/var/spool/cron/{}", shell.around.user())), true)?;
    }
    Ok(Stream::UNKNOWN)
}

/// `cp`, `mv` and `ln`: sources, then a destination that may be a folder.
pub fn transfer(shell: &mut Shell, args: &Arguments, kind: Transfer) -> Result<()> {
    let here = Word::literal("./");
    let (destination, sources, into_folder) =
        match (args.value("-t --target-directory"), &args.operands[..]) {
            (Some(folder), sources) => (folder, sources, true),
            (None, sources @ [_]) if kind == Transfer::Link => (&here, sources, true),
            (None, [sources @ .., last]) => {
                let is_folder = sources.len() > 1 || names_folder(shell, last);
                (last, sources, is_folder && !args.has("-T --no-target-directory"))
            }
            (None, []) => return Ok(()),
        };
    // Unless it is forced, `ln` leaves what is there.
    let only_if_new = match kind {
        Transfer::Link => !args.has("-f --force"),
        _ => args.has("-n --no-clobber"),
    };
    sources
        .iter()
        .try_for_each(|source| carry(shell, source, destination, into_folder, kind, only_if_new))
}

pub fn names_folder(shell: &Shell, word: &Word) -> bool {
    word.text().ends_with('/')
        || shell.absolute(word).known().is_some_and(|path| shell.is_folder(&path))
}

/// Copies, moves or links the files that one word names.
pub fn carry(
    shell: &mut Shell,
    source: &Word,
    destination: &Word,
    into_folder: bool,
    kind: Transfer,
    only_if_new: bool,
) -> Result<()> {
    let target = |name: Word| {
        if into_folder { Word::join([destination, &name], "/") } else { destination.clone() }
    };
    let earlier = Stream::carrying(
        shell.recall(source).map(|content| content.flow.clone()).unwrap_or_default(),
    );
    let paths = match kind {
        Transfer::Move => shell.paths(source, LastLink::Keep, Unresolved::DeleteTarget)?,
        _ => shell.paths(source, LastLink::Follow, Unresolved::ReadTarget)?,
    };
    if paths.is_empty() {
        let mode =
            if source.text() == "/dev/null" { WriteMode::Truncate } else { WriteMode::Replace };
        let change = Change { only_if_new, ..Change::of(mode, &earlier) };
        shell.write(&target(source.folder_and_name().1), change)?;
    }
    for path in paths {
        let mut content = earlier.clone();
        match kind {
            Transfer::Move => shell.move_away(path.clone()),
            Transfer::Copy => content.flow.join(shell.read_path(path.clone())),
            Transfer::Link => {}
        }
        let name = Word::literal(&path.written).folder_and_name().1;
        let change =
            Change { source: Some(path), only_if_new, ..Change::of(WriteMode::Replace, &content) };
        shell.write(&target(name), change)?;
    }
    Ok(())
}
