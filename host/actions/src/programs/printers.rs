//! Programs that print a path, which another command may then write to or delete.

use super::Arguments;
use crate::shell::{FRESH_FOLDER, Shell, Word};

/// What a program would print, without the last newline. `None` if that cannot be told.
pub type Printer = fn(&Shell, &Arguments) -> Option<Word>;

pub fn realpath(shell: &Shell, args: &Arguments) -> Option<Word> {
    Some(shell.absolute(args.operands.first()?))
}

pub fn dirname(_: &Shell, args: &Arguments) -> Option<Word> {
    let (folder, name) = args.operands.first()?.folder_and_name();
    name.is_known().then(|| match folder.text().as_str() {
        "" => Word::literal("."),
        "/" => folder,
        _ => folder.trim_end('/'),
    })
}

pub fn basename(_: &Shell, args: &Arguments) -> Option<Word> {
    let [path] = &args.operands[..] else {
        return None;
    };
    Some(path.folder_and_name().1).filter(|name| name.is_known() && name.glob().is_none())
}

pub fn whoami(shell: &Shell, _: &Arguments) -> Option<Word> {
    Some(Word::literal(shell.around.user()))
}

/// Its name cannot be told, but any fresh one serves as well.
pub fn mktemp(shell: &Shell, args: &Arguments) -> Option<Word> {
    let folder = args.value("-p --tmpdir").or(args.operands.first().filter(|_| !args.has("-t")));
    let is_temporary = folder.is_none_or(|folder| {
        ["/tmp", "/var/tmp", "$TMPDIR", "${TMPDIR"]
            .iter()
            .any(|start| folder.after(start).is_some())
    });
    let start = if args.has("-d --directory") { FRESH_FOLDER } else { "/tmp/tmp.file" };
    is_temporary.then(|| Word::literal(&format!("{start}{}", shell.actions.list.len())))
}

pub fn ls(_: &Shell, args: &Arguments) -> Option<Word> {
    match &args.operands[..] {
        _ if args.has("-l -R") => None,
        [] if !args.has("-d") => Some(Word::pattern("*")),
        paths => (args.has("-d") || paths.iter().all(|path| path.glob().is_some()))
            .then(|| Word::join(paths, "\n")),
    }
}

/// Where a program is cannot be told, but its name can.
pub fn which(_: &Shell, args: &Arguments) -> Option<Word> {
    Some(Word::join([&Word::opaque("$(…)"), args.operands.first()?], "/"))
}

/// `git rev-parse`, asked inside the project where it or its `.git` is.
pub fn rev_parse(shell: &Shell, args: &Arguments) -> Option<Word> {
    let here = shell.absolute(&Word::EMPTY).known()?;
    let project =
        shell.around.project.filter(|project| here.starts_with(&format!("{project}/")))?;
    let is_git = args.has("--git-dir --absolute-git-dir --git-common-dir");
    let ending = is_git.then_some("/.git").or(args.has("--show-toplevel").then_some(""))?;
    Some(Word::literal(&format!("{project}{ending}")))
}
