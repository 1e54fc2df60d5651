//! Programs that read, write, copy and move files.

use hookcage_contract::{Action, Unresolved, WriteMode};

use super::{Arguments, Effect};
use crate::LastLink;
use crate::shell::{Change, Result, Shell, Stream, Word};

pub fn read(shell: &mut Shell, operands: &[Word]) -> Result<()> {
    let mut files = operands.iter().filter(|word| word.text() != "-");
    files.try_for_each(|word| shell.read(word).map(drop))
}

pub fn filter(shell: &mut Shell, args: &Arguments, script: &str, in_place: &str) -> Result<()> {
    let edits = args.has(in_place);
    // BSD's `sed -i ''` puts an empty backup suffix before the script.
    let operands = args.operands.iter().skip_while(|word| edits && word.is_empty());
    let files: Vec<_> = operands.skip(usize::from(!args.has(script))).cloned().collect();
    if edits {
        files.iter().try_for_each(|word| shell.write(word, Change::new(WriteMode::Edit)))
    } else {
        read(shell, &files)
    }
}

pub fn tee(shell: &mut Shell, args: &Arguments, stdin: &Stream) -> Result<Option<Word>> {
    let mode = if args.has("-a --append") { WriteMode::Append } else { WriteMode::Replace };
    for word in &args.operands {
        shell.write(
            word,
            Change { text: stdin.text.as_ref().and_then(Word::exact), ..Change::new(mode) },
        )?;
    }
    Ok(stdin.text.clone())
}

pub fn output(shell: &mut Shell, args: &Arguments, options: &str) -> Result<()> {
    match args.value(options) {
        Some(word) if word.text() != "-" => shell.write(word, Change::new(WriteMode::Replace)),
        _ => Ok(()),
    }
}

pub fn block_copy(shell: &mut Shell, operands: &[Word]) -> Result<()> {
    for (key, file) in operands.iter().filter_map(|word| word.split_once('=')) {
        match key.text().as_str() {
            "if" => drop(shell.read(&file)?),
            "of" => shell.write(&file, Change::new(WriteMode::Replace))?,
            _ => {}
        }
    }
    Ok(())
}

/// `cp`, `mv` and `ln`: sources, then a destination that may be a folder.
pub fn transfer(shell: &mut Shell, args: &Arguments, effect: Effect) -> Result<()> {
    let here = Word::literal("./");
    let (destination, sources, into_folder) =
        match (args.value("-t --target-directory"), &args.operands[..]) {
            (Some(folder), sources) => (folder, sources, true),
            (None, sources @ [_]) if matches!(effect, Effect::Link) => (&here, sources, true),
            (None, [sources @ .., last]) => {
                let is_folder = sources.len() > 1
                    || last.text().ends_with('/')
                    || shell.absolute(last).known().is_some_and(|path| shell.is_folder(&path));
                (last, sources, is_folder && !args.has("-T --no-target-directory"))
            }
            (None, []) => return Ok(()),
        };
    let write = |shell: &mut Shell, name: Word, source| {
        let target =
            if into_folder { Word::join([destination, &name], "/") } else { destination.clone() };
        // For `ln`, `-n` is about links to folders.
        let only_if_new = args.has("-n --no-clobber") && !matches!(effect, Effect::Link);
        shell.write(&target, Change { source, only_if_new, ..Change::new(WriteMode::Replace) })
    };
    for word in sources {
        let paths = match effect {
            Effect::Move => shell.paths(word, LastLink::Keep, Unresolved::DeleteTarget)?,
            _ => shell.paths(word, LastLink::Follow, Unresolved::ReadTarget)?,
        };
        if paths.is_empty() {
            write(shell, word.folder_and_name().1, None)?;
        }
        for path in paths {
            match effect {
                Effect::Move => shell.move_away(path.clone()),
                Effect::Copy => shell.actions.list.push(Action::Read(path.clone())),
                _ => {}
            }
            write(shell, Word::literal(&path.written).folder_and_name().1, Some(path))?;
        }
    }
    Ok(())
}
